//! The listed costs and the numbers that they buy, checked before any fight is solved.

use std::ops::RangeInclusive;

use super::Pricing;
use super::formula::Design;
use crate::check::{ColumnCells, CompiledQuery, InputFacts, Query, SweepInput, closest_match};
use crate::program::{Bounds, ExprKind, Op, Type, Value};
use crate::source::english::{capitalise, quoted_list};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Sources, Span, Vocabulary};
use crate::study::format_decimal;

const MAX_NUMBER: Limit = Limit { max: 1_000, unit: "figures on a side in a balance" };

pub struct PriceList {
    pub column: String,
    pub points: f64,
    pub costs: Vec<f64>,
    pub pin: usize,
    pub pinned_cost: Value,
    pub inputs: [NumberInput; 2],
    /// The numbers that both inputs allow, since each type fights on both sides.
    pub bounds: Bounds,
    pub design: Option<Design>,
    vocabulary: &'static Vocabulary,
}

/// An input that says how many a side fields.
pub struct NumberInput {
    pub name: String,
    bounds: Bounds,
    parameter: Option<Span>,
}

/// The cost, then the formula's columns.
pub fn wanted_columns(pricing: &Pricing) -> Vec<String> {
    [&pricing.cost].into_iter().chain(&pricing.formula).cloned().collect()
}

/// The query with both numbers swept between `ends`, after its other settings.
pub fn with_numbers(query: &Query, pricing: &Pricing, ends: [i64; 2]) -> Result<Query, Diagnostic> {
    let ([first, second], option) = (&pricing.numbers, query.vocabulary.numbers);
    if first == second {
        return Err(bad_pricing(format!("`{option}` names `{first}` twice"))
            .help("Name the first side's number, and then the second's."));
    }
    if let Some(set) = query.settings.iter().find(|x| pricing.numbers.contains(&x.name)) {
        let message = format!("`{}` has a setting, but the points decide it", set.name);
        let (name, value) = (&set.name, &set.value);
        let help = format!("Leave out `{name}={value}`, or give `{option}` another input.");
        return Err(bad_pricing(message).help(help));
    }
    let range = format!("{}..{}", ends[0], ends[1]);
    Ok(query.clone().set(first, &range).set(second, &range))
}

pub(super) fn bad_pricing(message: String) -> Diagnostic {
    Diagnostic::error("bad-pricing", message)
}

/// To two decimals, unless it is whole.
pub fn format_amount(number: f64) -> String {
    if number.fract() == 0.0 { format!("{number}") } else { format_decimal(number) }
}

impl PriceList {
    /// The inputs are the two sides and then the two numbers.
    pub fn new(
        pricing: &Pricing,
        compiled: &CompiledQuery,
        facts: &[InputFacts],
        sources: &Sources,
        vocabulary: &'static Vocabulary,
    ) -> Result<Self, Diagnostic> {
        let (types, columns, points) =
            (&compiled.inputs[0], wanted_columns(pricing), pricing.points);
        if !(points > 0.0 && points.is_finite()) {
            let message = format!("a side cannot spend {points} points");
            return Err(
                bad_pricing(message).help(format!("Give `{}` more than 0.", vocabulary.points))
            );
        }
        let find = |at: usize, option| find_columns(types, &facts[0], &columns[at], at, option);
        let cost = &find(0, vocabulary.cost)?[0];
        let column = cost.name.clone();
        if !facts[0].columns.contains(&column) {
            let message = format!("`{}` cannot take a cost from tags", vocabulary.cost);
            return Err(bad_pricing(message).help("Give the costs a column of their own."));
        }
        let cells = read_column(types, cost, vocabulary.cost)?;
        if let Some(at) =
            cells.iter().position(|x| matches!(x, Value::Bool(_)) || x.as_float() <= 0.0)
        {
            let (name, cost) = (types.label(at), Type::Number.show(&cells[at]));
            return Err(bad_pricing(format!("the `{column}` of `{name}` is {cost}")).help(
                "Give each type a cost above 0. A guess will do, as a place to start from.",
            ));
        }
        check_cost_is_unread(compiled, &facts[..2], &column, sources)?;
        let pin = pricing.pin.as_deref().map_or(Ok(0), |name| find_type(types, name))?;
        let mut traits = Vec::new();
        for at in 1..columns.len() {
            for found in find(at, vocabulary.formula)? {
                let cells = read_column(types, found, vocabulary.formula)?;
                traits.push((found.name.clone(), cells.iter().map(Value::as_float).collect()));
            }
        }
        let design = (!traits.is_empty()).then(|| Design::new(traits, vocabulary)).transpose()?;

        let number = |at: usize| NumberInput::new(&compiled.inputs[at], &facts[at], vocabulary);
        let inputs = [number(2)?, number(3)?];
        let [first, second] = inputs.each_ref().map(|input| input.bounds);
        let (low, high) = (first.low.max(second.low), first.high.min(second.high));
        let list = Self {
            column,
            costs: cells.iter().map(Value::as_float).collect(),
            pinned_cost: cells[pin].clone(),
            bounds: Bounds::new(low.max(0), high.min(MAX_NUMBER.max as i64)),
            points,
            pin,
            inputs,
            design,
            vocabulary,
        };
        for (at, number) in list.numbers_at(&list.costs).into_iter().enumerate() {
            if !list.range().contains(&number) {
                let (name, bought) = (types.label(at), format_amount(number));
                let message =
                    format!("{points} points buy {bought} of `{name}`, which is out of bounds");
                return Err(list.out_of_bounds(message, number > list.bounds.high as f64));
            }
        }
        Ok(list)
    }

    pub fn range(&self) -> RangeInclusive<f64> {
        self.bounds.low as f64..=self.bounds.high as f64
    }

    /// How many of each type the points buy.
    pub fn numbers_at(&self, costs: &[f64]) -> Vec<f64> {
        // A cost such as 0.1 is not exact as a float, but buys a whole number.
        let snap = |x: f64| if (x - x.round()).abs() <= 1e-14 * x { x.round() } else { x };
        costs.iter().map(|cost| snap(self.points / cost)).collect()
    }

    /// An error that names the inputs whose bounds are in the way.
    pub fn out_of_bounds(&self, message: String, needs_more: bool) -> Diagnostic {
        let end = |bounds: Bounds| if needs_more { bounds.high } else { bounds.low };
        let (limit, points) = (end(self.bounds), self.vocabulary.points);
        let binding: Vec<_> = self.inputs.iter().filter(|x| end(x.bounds) == limit).collect();
        let names = quoted_list(binding.iter().map(|input| &input.name), "and");
        let help = match needs_more {
            true if binding.is_empty() => {
                return MAX_NUMBER
                    .exceeded()
                    .note(capitalise(&message) + ".")
                    .help(format!("Spend fewer `{points}`."));
            }
            true => format!("Widen {names} to more than {limit}, or spend fewer `{points}`."),
            false if limit > 1 => {
                format!("Widen {names} to fewer than {limit}, or spend more `{points}`.")
            }
            false if limit == 1 => format!("Spend more `{points}`, or widen {names} to 0."),
            false => "Leave it out, or give the other types a way to beat it.".into(),
        };
        let places = binding.iter().filter_map(|input| Some((input.parameter?, input)));
        places.fold(Diagnostic::error("out-of-bounds", message).help(help), |error, (at, input)| {
            error.label(at, format!("`{}` is {}", input.name, input.bounds))
        })
    }
}

impl NumberInput {
    fn new(
        input: &SweepInput,
        facts: &InputFacts,
        vocabulary: &Vocabulary,
    ) -> Result<Self, Diagnostic> {
        let (name, option) = (input.name.clone(), vocabulary.numbers);
        if input.is_constant {
            return Err(bad_pricing(format!(
                "`{name}` is a constant, which `{option}` cannot set"
            ))
            .help("Make it a parameter of the rule."));
        }
        let bounds =
            if let Some(Type::Int(bounds)) = facts.declared { bounds } else { Bounds::ANY };
        Ok(Self { name, bounds, parameter: facts.parameter })
    }
}

fn column_kind(types: &SweepInput) -> &'static str {
    if matches!(types.ty, Type::Record(_)) { "field" } else { "column" }
}

/// The column, or the tags, that the name at `position` among those wanted stands for.
fn find_columns<'f>(
    types: &SweepInput,
    facts: &'f InputFacts,
    name: &str,
    position: usize,
    option: &str,
) -> Result<&'f [ColumnCells], Diagnostic> {
    let (kind, found) = (column_kind(types), &facts.cells[position]);
    if found.is_empty() {
        let known = facts.columns.iter().chain(&facts.tags).map(String::as_str);
        let help = match closest_match(name.rsplit('.').next().unwrap_or(name), known) {
            Some(near) => format!("Did you mean `{near}`?"),
            None if facts.columns.is_empty() => {
                format!("Make them an enum with a `{name}` column.")
            }
            None => format!("They have {}.", quoted_list(&facts.columns, "and")),
        };
        return Err(
            bad_pricing(format!("the types have no {kind} `{name}` for `{option}`")).help(help)
        );
    }
    Ok(found)
}

/// Each type's number, or yes or no.
fn read_column(
    types: &SweepInput,
    ColumnCells { name, cells }: &ColumnCells,
    option: &str,
) -> Result<Vec<Value>, Diagnostic> {
    // Filling in a missing cell would not mend a column of words or dice.
    let unfit = cells.iter().position(|cell| {
        !matches!(cell, Ok(Value::Int(_) | Value::Fraction(_) | Value::Bool(_)) | Err(Some(_)))
    });
    if let Some(at) = unfit {
        let mut help = format!("Give it a number, or name another {}.", column_kind(types));
        if matches!((&cells[at], &types.ty), (Ok(Value::Word(_)), Type::Enum(_))) {
            help += " If a spreadsheet's column lists tags, give it the type `Tags`.";
        }
        return Err(bad_pricing(format!("`{}` has no plain number for `{name}`", types.label(at)))
            .note(format!("`{option}` cannot use dice or words."))
            .help(help));
    }
    match cells.iter().find_map(|cell| cell.as_ref().err()?.as_deref()) {
        Some(missing) => {
            Err(missing.clone().note(format!("`{option}` reads `{name}` for every type.")))
        }
        None => Ok(cells.iter().flatten().cloned().collect()),
    }
}

fn find_type(types: &SweepInput, name: &str) -> Result<usize, Diagnostic> {
    let labels: Vec<_> = (0..types.values.len()).map(|at| types.label(at)).collect();
    let word = if let Type::Enum(ty) = &types.ty { ty.find(name.trim_matches('"')) } else { None };
    let by_word = word.and_then(|word| types.values.iter().position(|x| *x == Value::Word(word)));
    by_word.or_else(|| labels.iter().position(|label| label == name)).ok_or_else(|| {
        let help = match closest_match(name, labels.iter().map(String::as_str)) {
            Some(near) => format!("Did you mean `{near}`?"),
            None => format!("The types are {}.", quoted_list(&labels, "and")),
        };
        bad_pricing(format!("`{name}` is not one of the types, so it has no cost to keep"))
            .help(help)
    })
}

/// A fight is solved once for all costs, which would be wrong if it read them.
fn check_cost_is_unread(
    compiled: &CompiledQuery,
    sides: &[InputFacts],
    column: &str,
    sources: &Sources,
) -> Result<(), Diagnostic> {
    let program = &compiled.program;
    let mut reads: Vec<_> = sides.iter().filter_map(|side| side.folded_read).collect();
    let is_side = |ty: &Type| {
        compiled.inputs[..2].iter().any(|side| side.ty.declaration_id() == ty.declaration_id())
    };
    for function in program.reachable_from(&[compiled.entry]) {
        program[function].body.walk(&mut |expr| {
            let ExprKind::Op(op, operands) = &expr.kind else { return };
            let is_cost = match (op, operands.first().map(|owner| &owner.ty)) {
                (Op::Attribute(read), Some(ty)) => read.name == column && is_side(ty),
                // A conversion copies every field, without naming any.
                (Op::Field(at), Some(ty @ Type::Record(record))) => {
                    record.fields[*at].name == column
                        && is_side(ty)
                        && sources.text(expr.span).contains(column)
                }
                _ => false,
            };
            reads.extend(is_cost.then_some(expr.span));
        });
    }
    reads.into_iter().min().map_or(Ok(()), |span| {
        Err(Diagnostic::error("reads-cost", format!("the fight itself reads `{column}`"))
            .label(span, "it is read here")
            .note("A new cost would change the fight, as well as how many are bought.")
            .help("Ask about a rule that is given the numbers, and does not look at the cost."))
    })
}
