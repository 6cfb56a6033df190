//! A question whose two swept inputs list the same types, compiled for any matchup.

use super::Pricing;
use super::fights::Fight;
use super::price_list::{PriceList, wanted_columns, with_numbers};
use crate::check::{Checker, CompiledQuery, InputFacts, ModuleAssumptions, Query, SweepInput};
use crate::odds::Plan;
use crate::program::Value;
use crate::source::english::quoted_list;
use crate::source::limits::Limit;
use crate::source::{Cancellation, Diagnostic};
use crate::study::ResultShape;
use crate::study::figure::is_mean_figure;
use crate::study::specialise::specialise;

const MAX_TYPES: Limit = Limit { max: 100, unit: "types to balance" };

pub struct Roster {
    pub sides: [SweepInput; 2],
    /// Those of the first side.
    pub facts: InputFacts,
    pub warnings: Vec<Diagnostic>,
    pub assumed: Vec<ModuleAssumptions>,
    pub(super) shape: ResultShape,
    pub(super) is_mean: bool,
    pub(super) price_list: Option<PriceList>,
    pub(super) cancellation: Cancellation,
    /// Each type's position among the second side's values.
    second_positions: Vec<usize>,
    /// One for each combination of the sides that are constants.
    plans: Vec<Plan>,
}

impl Roster {
    pub fn new(
        checker: &mut Checker,
        query: &Query,
        pricing: Option<&Pricing>,
    ) -> Result<Self, Vec<Diagnostic>> {
        // The numbers are swept too, so that the entry takes them. Their bounds are not yet known.
        let trial = pricing.map_or(Ok(query.clone()), |x| with_numbers(query, x, [1, 2]));
        let mut query = trial.map_err(|error| [error])?;
        let columns = pricing.map(wanted_columns).unwrap_or_default();
        let (mut compiled, facts) = checker.compile_with_facts(&query, &columns)?;
        let side_count = compiled.inputs.len().saturating_sub(2 * pricing.iter().len());
        let sides = two_sides(&compiled.inputs[..side_count]).map_err(|error| [error])?;
        let second_positions = match_types(&sides, &facts).map_err(|error| [error])?;
        let shape = ResultShape::new(&query, &compiled);
        let note = format!("It must be the success of the first side, `{}`.", sides[0].name);
        let is_mean = is_mean_figure(&shape.ty, "a side").map_err(|error| [error.note(note)])?;

        let read = |x| PriceList::new(x, &compiled, &facts, checker.sources(), query.vocabulary);
        let price_list = pricing.map(read).transpose().map_err(|error| [error])?;
        if let Some((pricing, list)) = pricing.zip(price_list.as_ref()) {
            query.settings.truncate(query.settings.len() - 2);
            let ends = [list.bounds.low, list.bounds.high];
            query = with_numbers(&query, pricing, ends).map_err(|error| [error])?;
            compiled = checker.compile(&query)?;
        }
        let plans = specialise(checker, &query, &compiled, &shape, None)
            .and_then(|plans| plans.into_iter().collect::<Result<Vec<_>, _>>())
            .map_err(|error| [error])?;
        let cancellation = checker.cancellation().clone();
        let CompiledQuery { warnings, assumed, .. } = compiled;
        Ok(Self {
            facts: facts[0].clone(),
            sides,
            warnings,
            assumed,
            shape,
            is_mean,
            price_list,
            cancellation,
            second_positions,
            plans,
        })
    }

    pub(super) fn len(&self) -> usize {
        self.sides[0].values.len()
    }

    /// The plan that serves a fight, and its arguments.
    pub(super) fn locate(&self, Fight { types, numbers }: Fight) -> (&Plan, Vec<Value>) {
        let (mut plan, mut arguments) = (0, Vec::new());
        for (side, at) in self.sides.iter().zip([types[0], self.second_positions[types[1]]]) {
            match side.is_constant {
                true => plan = plan * self.len() + at,
                false => arguments.push(side.values[at].clone()),
            }
        }
        arguments.extend(self.price_list.iter().flat_map(|_| numbers.map(Value::Int)));
        (&self.plans[plan], arguments)
    }

    /// The settings that ask for this fight alone.
    pub(super) fn settings(&self, Fight { types, numbers }: Fight) -> String {
        let sides = self.sides.iter().zip(types);
        let sides = sides.map(|(side, at)| format!("{}={}", side.name, self.sides[0].text(at)));
        let inputs = self.price_list.iter().flat_map(|list| list.inputs.iter().zip(numbers));
        let numbers = inputs.map(|(input, number)| format!("{}={number}", input.name));
        sides.chain(numbers).collect::<Vec<_>>().join(" ")
    }
}

fn two_sides(inputs: &[SweepInput]) -> Result<[SweepInput; 2], Diagnostic> {
    let names = quoted_list(inputs.iter().map(|input| &input.name), "and");
    let both = "Give each side the types to compare, as in `ours=all theirs=all`.";
    let (message, help) = match inputs {
        [first, second] => return Ok([first.clone(), second.clone()]),
        [] => ("there are no sides to balance".into(), both),
        [_] => (format!("only {names} lists several types, so it has no opponent"), both),
        _ => (
            format!("{names} each have several values, but a fight has two sides"),
            "Give one value to each setting that is not a side.",
        ),
    };
    Err(Diagnostic::error("bad-sides", message).help(help))
}

/// Each of the first side's types' position in the second's. A record goes by its name.
fn match_types(sides: &[SweepInput; 2], facts: &[InputFacts]) -> Result<Vec<usize>, Diagnostic> {
    let error = |message: String, side: usize, label: &str| {
        Diagnostic::error("bad-sides", message).label(facts[side].span, label)
    };
    if sides.iter().any(|side| side.values.len() > MAX_TYPES.max) {
        return Err(MAX_TYPES.exceeded().help("List some of them, with commas between."));
    }
    let names: [Vec<_>; 2] =
        sides.each_ref().map(|side| (0..side.values.len()).map(|at| side.label(at)).collect());
    for (side, other) in [(0, 1), (1, 0)] {
        let (own, name, other_name) = (&names[side], &sides[side].name, &sides[other].name);
        if let Some(twice) = (1..own.len()).find(|at| own[..*at].contains(&own[*at])) {
            let message = format!("`{name}` lists `{}` twice", own[twice]);
            return Err(error(message, side, "in this list").help("List each type once."));
        }
        let missing: Vec<_> = own.iter().filter(|name| !names[other].contains(name)).collect();
        if !missing.is_empty() {
            let message = format!("`{name}` and `{other_name}` list different types");
            let label = format!("this lacks {}", quoted_list(missing, "and"));
            return Err(error(message, other, &label)
                .note(
                    "Each type fights each other from both sides, so that going first cancels out.",
                )
                .help("Give both sides the same types, in any order."));
        }
    }
    if names[0].len() < 2 {
        let message = format!("`{}` has no other type to be balanced against", names[0][0]);
        return Err(error(message, 0, "this is one type").help("List two types or more."));
    }
    Ok(names[0].iter().filter_map(|name| names[1].iter().position(|x| x == name)).collect())
}
