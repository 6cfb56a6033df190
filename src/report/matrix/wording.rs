//! The labels, number formats and remarks shared by a sweep's tables and its plot.

use crate::check::SweepInput;
use crate::odds::Method;
use crate::program::{Type, Value};
use crate::report::chart::{projection_title, sampling_remark};
use crate::report::text::{display_width, format_count, truncate_middle};
use crate::report::units::DisplayUnit;
use crate::source::english::join_list;
use crate::source::limits::format_thousands;
use crate::study::MetricKind::{Mean, ProbabilityOf};
use crate::study::{CellFailure, Number, SweepGrid, SweepTarget, TargetMiss, value_indices};

const MAX_LABEL_WIDTH: usize = 40;
const MAX_FAILURES: usize = 20;
const MAX_MISSES: usize = 5;

/// Caveats on the whole sweep: the cells that are left out, unresolved mass and sampling.
pub fn remarks(grid: &SweepGrid) -> Vec<String> {
    let probability = Number { value: grid.unresolved, ..Number::default() }.format_probability();
    let cause = if grid.may_diverge { "play may never end" } else { "endless tails were cut" };
    let unresolved =
        format!("Unresolved: {cause}, with a chance of up to {probability} in a cell.");
    let methods = (0..grid.size()).filter_map(|cell| grid.status(cell).ok());
    let samples: Vec<_> = methods.filter(|&method| method != Method::Exact).collect();
    let suffix = if samples.is_sorted_by(|a, b| a == b) { " a cell" } else { " or more a cell" };
    let sampled =
        samples.into_iter().min_by_key(trial_count).and_then(|m| sampling_remark(m, suffix));
    let mut remarks = omission_remarks(grid);
    remarks.extend((grid.unresolved > 0.0).then_some(unresolved));
    let is_luck = sampled.is_some() && grid.ranking.is_some();
    remarks.extend(sampled);
    remarks.extend(
        is_luck.then(|| "Figures within each other's margins may be ranked by luck.".into()),
    );
    remarks
}

fn omission_remarks(grid: &SweepGrid) -> Vec<String> {
    let mut remarks = Vec::from_iter(grid.filter.as_ref().map(|filter| {
        let (kept, total) =
            (format_thousands(filter.kept as u64), format_count(filter.total, "cell"));
        format!("`{}` holds in {kept} of {total}.", filter.condition)
    }));
    let Some(ranking) = &grid.ranking else { return remarks };
    if ranking.tied > 0 {
        let (cells, verb) = (
            format_count(ranking.tied, "more cell"),
            if ranking.tied == 1 { "ties" } else { "tie" },
        );
        let last = if ranking.per.is_empty() { "the last" } else { "the last of a group" };
        remarks.push(format!("{cells} {verb} with {last}."));
    }
    let reasons = ranking.unranked.iter().map(|failure| describe_failure(grid, failure));
    remarks.extend(reasons.take(MAX_MISSES).map(|reason| format!("Not ranked: {reason}")));
    if let others @ 1.. = ranking.unranked.len().saturating_sub(MAX_MISSES) {
        let (others, json) = (format_count(others, "other reason"), grid.shape.vocabulary.json);
        remarks.push(format!("… and {others}, which `{json}` lists."));
    }
    remarks
}

/// `The best 3 of 40 cells, by chance of pinned`, if they are ranked.
pub fn ranking_heading(grid: &SweepGrid) -> Option<String> {
    let ranking = grid.ranking.as_ref()?;
    let (end, figure) = (if ranking.is_best { "best" } else { "worst" }, measure_heading(grid, 0));
    let count = match ranking.count.min(ranking.ranked) {
        1 => String::new(),
        count => format!(" {}", format_thousands(count as u64)),
    };
    let among = match join_list(ranking.per.iter().map(|&at| &grid.inputs[at].name), "and") {
        none if none.is_empty() => format!("of {}", format_count(ranking.ranked, "cell")),
        names => format!("for each {names}"),
    };
    Some(format!("The {end}{count} {among}, by {figure}"))
}

fn trial_count(method: &Method) -> u64 {
    if let Method::Sampled { trials, .. } = method { *trials } else { u64::MAX }
}

/// `press=1 parry=0`
pub fn format_settings(inputs: &[SweepInput], position: usize) -> String {
    setting_strings(inputs, position).join(" ")
}

fn setting_strings(inputs: &[SweepInput], position: usize) -> Vec<String> {
    let choices = inputs.iter().zip(value_indices(inputs, position));
    choices.map(|(input, at)| format!("{}={}", input.name, input_label(input, at))).collect()
}

/// Every measure except those of enum variants that never occur.
pub fn visible_measures(grid: &SweepGrid) -> Vec<usize> {
    let is_visible = |&measure: &usize| {
        !is_variant_measure(grid, measure) || grid.range(measure).is_none_or(|(_, max)| max > 0.0)
    };
    (0..grid.metrics.len()).filter(is_visible).collect()
}

pub fn is_variant_measure(grid: &SweepGrid, measure: usize) -> bool {
    matches!(grid.metrics[measure].kind, ProbabilityOf(Value::Word(_)))
}

/// A measure's name, short enough for a column: `chance of hits >= 3`, or `loser: defender`.
pub fn measure_name(grid: &SweepGrid, measure: usize) -> String {
    let name = &grid.metrics[measure].label;
    let Some(part) = grid.part(measure) else {
        return format!("chance that {}", grid.shape.given.as_deref().unwrap_or_default());
    };
    match (&part.ty, projection_title(part, &grid.shape)) {
        (_, None) => name.clone(),
        (Type::Bool, Some(projection)) => format!("chance of {projection}"),
        (Type::Enum(_), Some(projection)) => format!("{projection}: {name}"),
        (_, Some(projection)) => format!("mean {projection}"),
    }
}

/// A measure's full name, which always says what it is the probability or the mean of.
pub fn measure_heading(grid: &SweepGrid, measure: usize) -> String {
    let Some(part) = grid.part(measure) else { return measure_name(grid, measure) };
    let named = if part.is_root() { grid.shape.of.as_deref() } else { Some(part.name.as_str()) };
    let is_short =
        |text: &&str| display_width(text) <= MAX_LABEL_WIDTH && !text.contains([';', '\n']);
    let topic = grid.shape.text.as_deref().map(str::trim).filter(is_short);
    match (&grid.metrics[measure].kind, named) {
        (Mean, Some(name)) => format!("mean {name}"),
        (Mean, None) => format!("mean of {}", topic.unwrap_or("the result")),
        _ if part.ty == Type::Bool => format!("chance of {}", named.or(topic).unwrap_or("yes")),
        (ProbabilityOf(word), Some(name)) => {
            format!("chance that {name} is {}", part.ty.show(word))
        }
        (ProbabilityOf(word), None) => format!("chance of {}", part.ty.show(word)),
    }
}

/// The unit of each measure.
pub fn display_units(grid: &SweepGrid) -> Vec<DisplayUnit> {
    let unit = |measure: usize| {
        let numbers = (0..grid.size()).filter_map(|cell| grid.number(cell, measure));
        DisplayUnit::for_values(grid.metrics[measure].is_mean(), numbers.map(|number| number.value))
    };
    (0..grid.metrics.len()).map(unit).collect()
}

pub fn format_number(number: &Number, unit: DisplayUnit) -> String {
    number.fraction.as_ref().map_or_else(|| unit.number(number), ToString::to_string)
}

/// The text for a cell that has no value.
pub fn placeholder(grid: &SweepGrid, cell: usize) -> String {
    match grid.status(cell) {
        Ok(_) if grid.unknown_means.binary_search(&cell).is_ok() => "not known".into(),
        Ok(_) => "no mean".into(),
        Err(failure) if failure >= MAX_FAILURES => "fails".into(),
        Err(failure) => format!("fails ({})", failure + 1),
    }
}

/// Explains the marked cells, and lists the series that never reach the target.
pub fn target_remarks(grid: &SweepGrid, target: &SweepTarget) -> Vec<String> {
    let (threshold, mut remarks) = (target.wanted, Vec::new());
    if (0..grid.size()).any(|cell| grid.has_crossing(cell, target)) {
        remarks.push(format!("The marked figures lie at or on either side of {threshold}."));
    }
    let mut targeted = visible_measures(grid);
    targeted.retain(|&measure| target.applies_to(measure));
    let misses: Vec<_> =
        targeted.iter().flat_map(|&measure| grid.find_misses(measure, target)).collect();
    for (is_above, side) in [(false, "below"), (true, "above")] {
        let misses: Vec<_> = misses.iter().filter(|miss| miss.is_above == is_above).collect();
        if !misses.is_empty() {
            let axis = &grid.inputs[target.axis].name;
            let locations = format_misses(grid, target, &misses);
            remarks.push(format!("Stays {side} {threshold} for every {axis} tried{locations}."));
        }
    }
    if remarks.is_empty() {
        remarks.push(format!("No neighbouring figures lie on either side of {threshold}."));
    }
    remarks
}

/// `: parry=2; parry=3`, or an empty string if the sweep has only one series.
fn format_misses(grid: &SweepGrid, target: &SweepTarget, misses: &[&TargetMiss]) -> String {
    let has_others =
        (0..grid.metrics.len()).filter(|&measure| target.applies_to(measure)).count() > 1;
    let location = |miss: &&TargetMiss| {
        let mut settings = setting_strings(&grid.inputs, grid.positions[miss.cell]);
        settings.remove(target.axis);
        let name = has_others.then(|| measure_name(grid, miss.metric));
        let settings = (!settings.is_empty()).then(|| settings.join(" "));
        name.into_iter().chain(settings).collect::<Vec<_>>().join(", with ")
    };
    let mut locations: Vec<_> = misses.iter().take(MAX_MISSES).map(location).collect();
    if misses.len() > MAX_MISSES {
        locations.push(format!("and {}", format_count(misses.len() - MAX_MISSES, "other")));
    }
    if locations[0].is_empty() { String::new() } else { format!(": {}", locations.join("; ")) }
}

pub fn input_label(input: &SweepInput, choice: usize) -> String {
    truncate_middle(&input.label(choice), MAX_LABEL_WIDTH).into_owned()
}

/// One message per distinct error, numbered as in the cells' placeholders.
pub fn failure_messages(grid: &SweepGrid) -> Vec<String> {
    let mut lines = Vec::new();
    for (number, failure) in (1..).zip(grid.failures.all.iter().take(MAX_FAILURES)) {
        lines.push(format!("({number}) {}", describe_failure(grid, failure)));
    }
    if grid.failures.all.len() > MAX_FAILURES {
        let others = format_count(grid.failures.all.len() - MAX_FAILURES, "other reason");
        lines.push(format!("… and {others}, which `{}` lists.", grid.shape.vocabulary.csv));
    }
    lines
}

fn describe_failure(grid: &SweepGrid, failure: &CellFailure) -> String {
    let mut location = format_settings(&grid.inputs, failure.first_position);
    if failure.cell_count > 1 {
        location += &format!(" and {}", format_count(failure.cell_count - 1, "other cell"));
    }
    format!("{location}: {}", failure.message)
}
