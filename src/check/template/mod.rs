//! A sweep's program checked once, with a *hole* wherever it reads a swept constant or column.
//!
//! A hole is a call to a function that fails. So the checker can assume nothing of its value beyond
//! its type, and a constant, key or bound that needs the value does not check. The holes then become
//! [`parameters`], for one program that serves every cell; or they are filled, for a cell's own
//! program with constants, which the engine can fold as it would for the cell alone.

mod parameters;

use std::sync::Arc;

use super::body::PoolInfo;
use super::definitions::{Column, Definitions, TypedConstant};
use super::ir_builders::{constant, op};
use super::question::swept_paths;
use super::symbol_table::DefId;
use super::types::{field_named, without_bounds};
use super::{CompiledQuery, SweepInput};
use crate::program::{
    Attribute, Expr, ExprKind, Function, FunctionId, Local, Op, PatternOp, Program, Type, Value,
};
use crate::source::{Span, with_stack};

/// The code of the fault that a hole raises. It spoils the template, so no user sees it.
pub const HOLE_FAULT: &str = "hole";

#[derive(Default)]
pub struct Holes {
    all: Vec<Hole>,
    /// Whether the checker needed a swept value.
    pub is_spoilt: bool,
}

struct Hole {
    /// A constant, or an enum with the position of a column.
    owner: (DefId, Option<usize>),
    function: FunctionId,
    /// With each sweep at its first value. A column is the list of its cells.
    value: Value,
    column: Option<Arc<Attribute>>,
    edits: Vec<Edit>,
}

/// A swept setting, and the part of a hole's value that it sets.
struct Edit {
    setting: String,
    path: Vec<usize>,
    ty: Type,
}

pub struct Template {
    program: Program,
    pub entry: FunctionId,
    pub filter: Option<FunctionId>,
    holes: Vec<Hole>,
    /// The functions that have a hole.
    readers: Vec<usize>,
}

impl Definitions<'_> {
    /// The hole for a read of a constant, if it is swept and a template is being checked.
    pub fn constant_hole(&mut self, def: DefId, found: &TypedConstant, span: Span) -> Option<Expr> {
        self.holes.as_ref()?;
        let function = self.hole((def, None), (None, &found.ty), span, |defs| {
            let paths = swept_paths(defs, def, None)?.into_iter();
            let edits = paths.map(|(name, path)| edit(name, Vec::new(), &found.ty, &path));
            Some((found.value.clone(), None, edits.collect::<Option<_>>()?))
        })?;
        Some(Expr::new(ExprKind::Call(function, Vec::new()), found.ty.clone(), span))
    }

    /// The same for a read of the column at `position`. It has no attribute if it has dice.
    pub fn column_hole(
        &mut self,
        (def, position): (DefId, usize),
        (column, attribute): (&Column, Option<Arc<Attribute>>),
        word: &Expr,
        span: Span,
    ) -> Option<Expr> {
        let ty = column.declared.clone().unwrap_or_else(|| without_bounds(&column.ty));
        let function = self.hole((def, Some(position)), (Some(&word.ty), &ty), span, |defs| {
            let (paths, words) =
                (swept_paths(defs, def, Some(&column.name))?, defs.enum_info(def, span)?);
            let edits = paths.into_iter().map(|(name, path)| {
                edit(name, vec![words.find(path[0])? as usize], &ty, &path[2..])
            });
            let edits: Vec<_> = edits.collect::<Option<_>>()?;
            let cells = attribute.as_ref().map(|x| Value::List(x.values[..].into()));
            Some((cells.or(edits.is_empty().then_some(Value::Nothing))?, attribute, edits))
        })?;
        Some(Expr::new(ExprKind::Call(function, vec![(0, word.clone())]), ty, span))
    }

    /// `describe` gives `None` if the settings cannot be followed, and no edits if none is swept.
    fn hole(
        &mut self,
        owner: (DefId, Option<usize>),
        (word, ty): (Option<&Type>, &Type),
        span: Span,
        describe: impl FnOnce(&mut Self) -> Option<Description>,
    ) -> Option<FunctionId> {
        if let Some(known) = self.holes.as_ref()?.all.iter().find(|hole| hole.owner == owner) {
            return Some(known.function);
        }
        let description = describe(self);
        self.holes.as_mut()?.is_spoilt |= description.is_none();
        let (value, column, edits) = description.filter(|x| !x.2.is_empty())?;
        let locals = Vec::from_iter(word.map(|word| Local { name: None, ty: word.clone(), span }));
        let body = Expr::new(ExprKind::Fail(HOLE_FAULT, Vec::new()), Type::Never, span);
        let function = Function {
            parameter_count: locals.len(),
            locals,
            result_type: ty.clone(),
            ..Function::synthetic(body)
        };
        let function = self.add_checked_function(function, PoolInfo::UNKNOWN);
        self.holes.as_mut()?.all.push(Hole { owner, function, value, column, edits });
        Some(function)
    }
}

/// A [`Hole`]'s `value`, `column` and `edits`.
type Description = (Value, Option<Arc<Attribute>>, Vec<Edit>);

fn edit(name: &str, mut path: Vec<usize>, mut ty: &Type, fields: &[&str]) -> Option<Edit> {
    for field in fields {
        let Type::Record(record) = ty else { return None };
        let (position, inner) = field_named(record, field)?;
        path.push(position);
        ty = inner;
    }
    Some(Edit { setting: name.into(), path, ty: ty.clone() })
}

impl Template {
    /// `None` unless every cell would check alone, and mean the same.
    pub(super) fn new(compiled: CompiledQuery, holes: Holes) -> Option<Self> {
        let CompiledQuery { program, entry, filter, inputs, .. } = compiled;
        let mut template = Self { program, entry, filter, holes: holes.all, readers: Vec::new() };
        let fits = |input: &SweepInput| {
            let mut edits = template.holes.iter().flat_map(|hole| &hole.edits);
            let is_plain = matches!(input.ty, Type::Int(_) | Type::Number | Type::Bool);
            let admits = |ty: &Type| input.values.iter().all(|x| ty.is_type_of(x) && ty.admits(x));
            // The bounds of what is never read are not known here.
            is_plain && edits.any(|edit| edit.setting == input.name && admits(&edit.ty))
        };
        let mut is_sound = !holes.is_spoilt && inputs.iter().filter(|x| x.is_constant).all(fits);
        let mut readers = Vec::new();
        for (position, function) in template.program.functions.iter().enumerate() {
            function.body.walk(&mut |expr| {
                is_sound &= !template.is_judged_by_value(expr);
                readers.extend(template.hole_at(expr).map(|_| position));
            });
        }
        readers.dedup();
        template.readers = readers;
        is_sound.then_some(template)
    }

    pub fn result_type(&self) -> &Type {
        &self.program[self.entry].result_type
    }

    fn hole_at(&self, expr: &Expr) -> Option<usize> {
        let ExprKind::Call(callee, _) = expr.kind else { return None };
        self.holes.iter().position(|hole| hole.function == callee)
    }

    /// Whether a hole stands where the checker rejects some constants: in a key, a cap, a loop's
    /// condition, a decision, or dice that might be thrown again for ever.
    fn is_judged_by_value(&self, expr: &Expr) -> bool {
        let mut parts = Vec::new();
        match &expr.kind {
            ExprKind::PatternOp(PatternOp::Matches, _, pattern) => parts.extend(pattern.operands()),
            ExprKind::Op(Op::Clamp, operands) => parts.extend(&operands[1..]),
            ExprKind::Repeat { until, .. } => parts.push(&**until),
            ExprKind::Decide(_) => expr.for_each_child(&mut |child| parts.push(child)),
            ExprKind::Roll(roll) => {
                let mut rethrows = roll.reroll.iter().chain(roll.explosion.iter().map(|x| &x.1));
                if rethrows.any(|rethrow| rethrow.limit.is_none()) {
                    expr.for_each_child(&mut |child| parts.push(child));
                    parts.retain(|part| !std::ptr::eq(*part, &roll.count));
                }
            }
            _ => {}
        }
        parts.into_iter().any(|part| self.folds_from_hole(part) == Some(true))
    }

    /// If the expression is a constant once the holes are filled, whether it has any.
    fn folds_from_hole(&self, expr: &Expr) -> Option<bool> {
        let mut has_hole = Some(self.hole_at(expr).is_some());
        if has_hole == Some(false) && !matches!(expr.kind, ExprKind::Constant(_) | ExprKind::Op(..))
        {
            return None;
        }
        expr.for_each_child(&mut |child| {
            has_hole = has_hole.and_then(|x| Some(x | with_stack(|| self.folds_from_hole(child))?));
        });
        has_hole
    }

    /// The program in which each swept setting, by name, has this value.
    pub fn fill(&self, settings: &[(&str, &Value)]) -> Program {
        let filling = |hole: &Hole| {
            let mut value = hole.value.clone();
            for Edit { setting, path, .. } in &hole.edits {
                let new = settings.iter().filter(|(name, _)| name == setting);
                value = new.fold(value, |value, (_, new)| with_part(&value, path, new));
            }
            let Some(column) = &hole.column else { return Filling::Constant(value) };
            let (name, missing) = (column.name.clone(), column.missing.clone());
            Filling::Column(Arc::new(Attribute { name, values: value.items().to_vec(), missing }))
        };
        let (fillings, mut program) =
            (self.holes.iter().map(filling).collect::<Vec<_>>(), self.program.clone());
        for &reader in &self.readers {
            self.fill_expr(&mut Arc::make_mut(&mut program.functions[reader]).body, &fillings);
        }
        program
    }

    /// Fills the holes, and folds what they make constant. Returns whether there were any.
    fn fill_expr(&self, expr: &mut Expr, fillings: &[Filling]) -> bool {
        let mut has_hole = false;
        expr.for_each_child_mut(&mut |child| {
            has_hole |= with_stack(|| self.fill_expr(child, fillings))
        });
        let filling = self.hole_at(expr).map(|hole| &fillings[hole]);
        let (ty, span) = (expr.ty.clone(), expr.span);
        *expr = match (filling, &mut expr.kind) {
            (Some(Filling::Constant(value)), _) => constant(value.clone(), ty, span),
            (Some(Filling::Column(column)), ExprKind::Call(_, word)) => {
                op(Op::Attribute(column.clone()), word.drain(..).map(|x| x.1).collect(), ty, span)
            }
            (_, ExprKind::Op(operation, operands)) if has_hole => {
                op(operation.clone(), std::mem::take(operands), ty, span)
            }
            _ => return has_hole,
        };
        true
    }
}

enum Filling {
    Constant(Value),
    Column(Arc<Attribute>),
}

fn with_part(whole: &Value, path: &[usize], new: &Value) -> Value {
    let Some((&position, rest)) = path.split_first() else { return new.clone() };
    let mut parts = whole.items().to_vec();
    parts[position] = with_part(&parts[position], rest, new);
    if let Value::List(_) = whole { Value::List(parts.into()) } else { Value::Record(parts.into()) }
}
