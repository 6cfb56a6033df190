//! Settings that take several values in turn: a range, a comma list or `all`.

use super::call_frame::ValueSource;
use super::cell_settings::has_dice;
use super::settings::{BoundSetting, SettingTarget, evaluate_setting};
use crate::check::ast_queries::name_of;
use crate::check::body::{BodyChecker, Expected};
use crate::check::definitions::{Definitions, TypedConstant};
use crate::check::ir_builders::{constant, int, op, pattern_op};
use crate::check::messages::error;
use crate::check::query::SweepInput;
use crate::check::types::{self, describe, item_type, list_of, without_bounds};
use crate::program::{
    Bounds, ComparisonOperator, EnumType, Expr, Op, Pattern, PatternOp, Type, Value, d66_faces,
};
use crate::source::{Sources, Span};
use crate::syntax::DashedPair;
use crate::syntax::tree::{self, ExprKind};

pub enum SettingSweep {
    /// The setting has one value.
    Single,
    /// The list of its values. Their bounds are checked cell by cell.
    Values(TypedConstant),
    Broken,
}

impl SettingSweep {
    /// For the question's setting at `position`.
    pub fn evaluate(definitions: &mut Definitions, position: usize) -> Self {
        let setting = &definitions.settings[position];
        if !Self::is_sweep(definitions, setting) {
            return Self::Single;
        }
        let target = setting.target_type(definitions);
        if sweeps_dice(setting) {
            let texts = evaluate_as_texts(definitions, position, target.as_ref());
            return texts.map_or(Self::Broken, Self::Values);
        }
        let values = evaluate_setting(definitions, position, |body, _| {
            let lists = setting
                .values
                .iter()
                .map(|entry| entry_values(body, entry, setting, target.as_ref()));
            let lists = lists.collect();
            let (lists, ty) = body.unify(lists, "values");
            concat_balanced(lists, &ty, setting.span())
        });
        match values {
            Some(values) if values.value.items().is_empty() => {
                let message = format!("`{}` is given no values", setting.name);
                let help =
                    format!("Write a range from low to high, as in `{}=1..6`.", setting.name);
                definitions.diagnostics.push(
                    error("empty-sweep", message, setting.span(), "this is empty").help(help),
                );
                Self::Broken
            }
            Some(values) => Self::Values(values),
            None => Self::Broken,
        }
    }

    pub fn is_sweep(definitions: &mut Definitions, setting: &BoundSetting) -> bool {
        match setting.values {
            [tree::Expr { kind: ExprKind::Range(..), .. }] => {
                !matches!(setting.target_type(definitions), Some(Type::List(_)))
            }
            [only] => name_of(only) == Some("all") || DashedPair::new(only).is_some(),
            _ => true,
        }
    }

    pub fn first_value(&self, setting: &BoundSetting) -> ValueSource {
        let first = |all: &TypedConstant| {
            Some(constant(
                all.value.items().first()?.clone(),
                item_type(&all.ty)?.clone(),
                setting.span(),
            ))
        };
        match self {
            Self::Single => ValueSource::Ast,
            Self::Values(all) => first(all).map_or(ValueSource::Broken, ValueSource::Value),
            Self::Broken => ValueSource::Broken,
        }
    }

    pub fn into_input(self, setting: &BoundSetting, sources: &Sources) -> Option<SweepInput> {
        let Self::Values(TypedConstant { value, ty }) = self else { return None };
        let is_explicit_list = setting.values.len() == value.items().len()
            && matches!(item_type(&ty)?, Type::Record(_));
        let typed = setting.values.iter().filter(|_| is_explicit_list);
        let source_texts = match item_type(&ty)? {
            Type::Enum(texts) if sweeps_dice(setting) => texts.words.clone(),
            _ => typed.map(|entry| sources.text(entry.span).into()).collect(),
        };
        Some(SweepInput {
            source_texts,
            name: setting.name.into(),
            ty: item_type(&ty)?.clone(),
            values: value.items().into(),
            is_constant: setting.is_constant(),
        })
    }
}

fn sweeps_dice(setting: &BoundSetting) -> bool {
    matches!(setting.target, SettingTarget::Cell(_)) && setting.values.iter().any(has_dice)
}

/// Dice are not values, so the entries of `lasgun.d=1..2,d3` become the words of an enum.
fn evaluate_as_texts(
    definitions: &mut Definitions,
    position: usize,
    target: Option<&Type>,
) -> Option<TypedConstant> {
    let (setting, mut texts) = (&definitions.settings[position], Vec::new());
    for entry in setting.values {
        if has_dice(entry) {
            texts.push(definitions.sources.text(entry.span).into());
            continue;
        }
        let TypedConstant { value, ty } = evaluate_setting(definitions, position, |body, _| {
            entry_values(body, entry, setting, target)
        })?;
        texts.extend(value.items().iter().map(|item| ty.item().show_source(item)));
    }
    let texts = EnumType::new(u32::MAX, setting.name, texts, false);
    let value = Value::List(texts.values().collect());
    Some(TypedConstant { value, ty: list_of(Type::Enum(texts.into())) })
}

/// The list that one entry of a comma list stands for.
fn entry_values<'a>(
    body: &mut BodyChecker<'_, 'a>,
    entry: &'a tree::Expr,
    setting: &BoundSetting,
    target: Option<&Type>,
) -> Expr {
    let (span, kind) = (entry.span, target.map(without_bounds));
    let ends = match &entry.kind {
        ExprKind::Name(name) if name == "all" => [None, None],
        ExprKind::Range(low, high) if !matches!(kind, Some(Type::List(_))) => {
            [low, high].map(Option::as_deref)
        }
        _ if let Some(dashed) = DashedPair::new(entry) => match dashed.to_range() {
            Some(_) if kind != Some(Type::Number) => dashed.sorted_ends().map(Some),
            _ => return body.report_ambiguous_dash(dashed, kind.as_ref().unwrap_or(&Type::Number)),
        },
        _ => {
            let one = match &kind {
                // A constant that was whole may be given fractions.
                Some(Type::Int(_)) if setting.target != SettingTarget::Parameter => {
                    body.lower_expr(entry, Expected::Any)
                }
                // So may a column of dice.
                Some(Type::Pool(_)) if matches!(setting.target, SettingTarget::Cell(_)) => {
                    body.lower_expr(entry, Expected::Any)
                }
                None => body.lower_expr(entry, Expected::Any),
                Some(kind) => body.lower_expr_as(entry, kind, &format!("`{}`", setting.name)),
            };
            return body.build_list(vec![one], "values", span);
        }
    };
    let end_type = kind.filter(|kind| matches!(kind, Type::Enum(_) | Type::Bool | Type::Never));
    let end_type = end_type.unwrap_or(Type::INT);
    let ends = ends.map(|end| Some(body.lower_expr_as(end?, &end_type, "each end of a range")));
    match (ends, target) {
        (_, Some(Type::Never)) => body.error_expr(span),
        (ends, Some(ty @ (Type::Enum(_) | Type::Bool | Type::D66))) => finite_range(ty, ends, span),
        ([low, high], _) => {
            let bounds = target.and_then(types::bounds).unwrap_or(Bounds::ANY);
            let bound = |end: i64, open| (end != open).then(|| int(end, span));
            match (low.or(bound(bounds.low, i64::MIN)), high.or(bound(bounds.high, i64::MAX))) {
                (Some(low), Some(high)) => op(Op::Range, vec![low, high], list_of(Type::INT), span),
                _ => unbounded_sweep_error(body, setting.name, target, span),
            }
        }
    }
}

/// The values of an enum, `Bool` or `D66` between the optional ends.
fn finite_range(ty: &Type, ends: [Option<Expr>; 2], span: Span) -> Expr {
    let all = match ty {
        Type::Enum(declared) => declared.values().collect(),
        Type::Bool => [false, true].map(Value::Bool).into(),
        _ => d66_faces().map(Value::Int).collect(),
    };
    let limits = [ComparisonOperator::AtLeast, ComparisonOperator::AtMost].into_iter().zip(ends);
    let patterns =
        limits.filter_map(|(comparison, end)| Some(Pattern::from_comparison(comparison, end?)));
    patterns.fold(constant(Value::List(all), list_of(ty.clone()), span), |list, pattern| {
        pattern_op(PatternOp::Keep, list, pattern, list_of(ty.clone()), span)
    })
}

fn unbounded_sweep_error(
    body: &mut BodyChecker,
    name: &str,
    target: Option<&Type>,
    span: Span,
) -> Expr {
    let (label, help) = match target {
        Some(Type::Record(record)) if !record.fields.is_empty() => (
            format!("`{name}` is a record"),
            format!(
                "Sweep one field, as in `{name}.{}=all`, or list the values.",
                record.fields[0].name
            ),
        ),
        Some(ty) if !ty.is_number() => (
            format!("`{name}` is {}", describe(ty)),
            "List the values, with commas between them.".into(),
        ),
        _ => (
            format!("`{name}` has no bounds here"),
            format!("Give both ends, as in `{name}=1..6`."),
        ),
    };
    let message = format!("there is no end to the values of `{name}`");
    body.emit_error(error("bad-setting", message, span, label).help(help))
}

/// Concatenates the lists as a balanced tree, so that a long comma list has logarithmic depth.
fn concat_balanced(mut lists: Vec<Expr>, ty: &Type, span: Span) -> Expr {
    if lists.len() <= 1 {
        return lists.pop().unwrap_or_else(|| op(Op::MakeList, Vec::new(), ty.clone(), span));
    }
    let later = lists.split_off(lists.len() / 2);
    op(
        Op::Concat,
        vec![concat_balanced(lists, ty, span), concat_balanced(later, ty, span)],
        ty.clone(),
        span,
    )
}
