//! Renders a study of best play as a page: what each decision is worth, and how to make it.

mod export;
mod findings;
mod goal_format;
mod playthrough;
mod situations;
mod summary;

pub use export::{csv, json};
pub use playthrough::playthrough;
pub use summary::summary;

use super::page::{Align, Page, TableCell, TextStyle, TextTable};
use super::text::{Theme, format_count};
use crate::check::{Query, wants};
use crate::source::english::{capitalise, join_list};
use crate::study::best::{Assessment, DecisionStudy, GameStudy, Variant};
use findings::{Finding, findings, rule_lines};
use goal_format::GoalFormat;

/// With a condition on situations, they take the place of the decisions' summaries.
pub fn page(study: &GameStudy, query: &Query, theme: Theme) -> Page {
    let (mut page, format) = (Page::default(), GoalFormat::new(study));
    page.line(TextStyle::Bold, headline(study, query));
    if query.at.is_some() {
        study.decisions.iter().for_each(|x| situations::add_listing(&mut page, x, format, query));
    } else if !study.decisions.is_empty() {
        add_worths(&mut page, study, format);
        study.decisions.iter().for_each(|x| add_decision(&mut page, study, x, format, theme));
    }
    page.blank_line();
    page.lines(TextStyle::Plain, remarks(study, query, query.at.is_none()));
    page
}

/// `In duel, red wants result. With best play, the chance is 41.20%.`
pub fn headline(study: &GameStudy, query: &Query) -> String {
    let (format, value) = (GoalFormat::new(study), &study.analysis.value);
    let goal = match &study.name {
        Some(name) => format!("In {name}, {}", study.goal),
        None => capitalise(&study.goal),
    };
    let held = match &query.plays[..] {
        [] => String::new(),
        plays => format!(" but for {}", join_list(plays.iter().map(|x| format!("`{x}`")), "and")),
    };
    let exactly = value.fraction.as_ref().map(|x| format!(" (exactly {x})")).unwrap_or_default();
    let (quantity, value) = (format.quantity(), format.value(value.p));
    format!("{goal}. With best play{held}, the {quantity} is {value}{exactly}.")
}

/// Why a figure or a listing is missing. `has_figures` is whether the assessments are shown.
pub fn remarks(study: &GameStudy, query: &Query, has_figures: bool) -> Vec<String> {
    let mut remarks = Vec::new();
    if study.decisions.is_empty() {
        remarks.push("No decision is left to best play here.".into());
        if let Some(first) = study.outsiders.first() {
            let who = join_list(study.outsiders.iter().map(|x| format!("`{x}`")), "and");
            remarks.push(format!(
                "The decisions of {who} followed their habits, since the goal is someone else's."
            ));
            remarks.push(format!("To have them made well, write `{} …`.", wants(first)));
        }
    } else if let Some(condition) = &query.at {
        remarks.extend(situations::emptiness_remark(study, condition.trim()));
    }
    for decision in study.decisions.iter().filter(|_| has_figures) {
        let Some(assessment) = &decision.assessment else { continue };
        for (way, variant) in ways(assessment) {
            let (Some(Err(reason)), title) = (variant, title(decision)) else { continue };
            remarks.push(format!("There is no figure for {title} {way}: {reason}."));
        }
    }
    if study.analysis.is_truncated {
        remarks.push("Dice that can go on for ever are cut where under 1e-12 is left.".into());
    }
    remarks
}

/// `"re-roll" for red`, or with one player just `"re-roll"`.
pub fn title(decision: &DecisionStudy) -> String {
    match (&decision.table.label, decision.table.player_spelling.as_str()) {
        (label, "you") => format!("\"{label}\""),
        (label, player) => format!("\"{label}\" for {player}"),
    }
}

fn ways(assessment: &Assessment) -> [(&'static str, Option<&Variant>); 3] {
    [
        ("by rule of thumb", Some(&assessment.if_rule)),
        ("by habit", assessment.if_usual.as_ref()),
        ("at random", Some(&assessment.if_random)),
    ]
}

fn add_worths(page: &mut Page, study: &GameStudy, format: GoalFormat) {
    let rows = || study.decisions.iter().filter_map(|x| Some((x, ways(x.assessment.as_ref()?))));
    let mut table = TextTable { key_columns: 1, ..TextTable::default() };
    table.column(Align::Left, "decision");
    rows().for_each(|(decision, _)| table.add_row([title(decision)]));
    for (position, (way, _)) in rows().flat_map(|(_, ways)| ways).take(3).enumerate() {
        let change = |decision: &DecisionStudy, variant: Option<&Variant>| {
            let loss = study.loss(decision, *variant?.as_ref().ok()?);
            Some(format!("({})", format.change(-decision.table.direction * loss)))
        };
        let changes: Vec<_> = rows().map(|(x, ways)| change(x, ways[position].1)).collect();
        let width = changes.iter().flatten().map(String::len).max().unwrap_or(0);
        let cell = |(variant, change): (Option<&Variant>, Option<String>)| {
            TableCell::plain(match (variant, change) {
                (Some(Ok(value)), Some(change)) => {
                    format!("{} {change:>width$}", format.value(*value))
                }
                (Some(_), _) => "no figure".into(),
                (None, _) => "-".into(),
            })
        };
        let variants = || rows().map(|(_, ways)| ways[position].1);
        if variants().any(|variant| variant.is_some()) {
            table.fill_column(Align::Right, way, variants().zip(changes).map(cell).collect());
        }
    }
    let points = if format.is_chance() { " (change in points)" } else { " (change)" };
    page.heading(format!("The {} with one decision made another way{points}", format.quantity()));
    page.table(table);
}

fn add_decision(
    page: &mut Page,
    study: &GameStudy,
    decision: &DecisionStudy,
    format: GoalFormat,
    theme: Theme,
) {
    let Some(assessment) = &decision.assessment else { return };
    let situations = format_count(decision.table.count(), "situation");
    page.heading(format!("{}, in {situations}", title(decision)));
    let paint = |line: String| theme.paint(TextStyle::Bar.to_ansi(), &line) + "\n";
    for finding in findings(study, decision, assessment, format) {
        match finding {
            Finding::Flaw(text) => page.line(TextStyle::Error, text),
            Finding::Remark(text) => page.line(TextStyle::Plain, text),
            Finding::Caveat(text) => page.line(TextStyle::Dim, text),
            Finding::Rule(rule) => {
                page.preformatted(rule_lines(rule, theme).into_iter().map(paint).collect());
            }
        }
    }
}
