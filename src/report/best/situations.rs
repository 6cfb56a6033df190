//! Lists the situations that a condition picks, with what each option is worth in them.

use std::collections::BTreeSet;

use super::{GoalFormat, title};
use crate::check::Query;
use crate::eval::OptionAdvice;
use crate::odds::SituationName;
use crate::program::Value;
use crate::report::page::{Align, Page, TableCell, TextStyle, TextTable};
use crate::report::text::format_count;
use crate::report::units::format_share;
use crate::source::english::join_list;
use crate::source::limits::format_thousands;
use crate::study::best::{DecisionStudy, GameStudy, Situation};

const MAX_ROWS: usize = 24;
/// With more options than this, each has a row in place of a column.
const MAX_OPTION_COLUMNS: usize = 6;
/// Each situation is given at least this many rows, for its best options.
const MIN_OPTION_ROWS: usize = 3;

pub fn add_listing(page: &mut Page, decision: &DecisionStudy, format: GoalFormat, query: &Query) {
    let (count, condition) =
        (decision.listed.len(), query.at.as_deref().unwrap_or_default().trim());
    if count == 0 {
        return;
    }
    let mut shown: Vec<_> = decision.listed().take(MAX_ROWS).collect();
    let is_offered = |text: &String| shown.iter().any(|x| option_texts(*x).contains(text));
    let options = decision.options.iter().map(|known| known.ty.show(&known.option));
    let options: Vec<_> = options.filter(is_offered).take(MAX_OPTION_COLUMNS + 1).collect();
    let has_option_columns = options.len() <= MAX_OPTION_COLUMNS;
    shown.truncate(if has_option_columns { MAX_ROWS } else { MAX_ROWS / MIN_OPTION_ROWS });

    let (names, mut table) = (varying_names(decision, &shown), TextTable::default());
    table.add_columns(Align::Right, &names);
    table.column(Align::Right, "met");
    table.key_columns = table.columns.len();
    let keys = |situation: Situation| {
        let value = |name: &String| named_values(situation).find(|x| x.0 == *name).map(|x| x.1);
        let values = names.iter().map(|name| value(name).unwrap_or_default());
        values.chain([format_visits(situation.visits())]).map(TableCell::plain).collect::<Vec<_>>()
    };
    let mut is_cut = false;
    if has_option_columns {
        table.add_columns(Align::Right, &options);
        for situation in &shown {
            let (offered, advice) = (option_texts(*situation), situation.advice());
            let cell = |option| {
                Some(worth_cell(&advice[offered.iter().position(|x| x == option)?], format))
            };
            let cells = options.iter().map(|option| cell(option).unwrap_or_default());
            table.rows.push(keys(*situation).into_iter().chain(cells).collect());
        }
    } else {
        table.column(Align::Left, "option");
        table.column(Align::Right, "worth");
        for situation in &shown {
            let (mut keys, most) = (keys(*situation), MAX_ROWS / shown.len());
            is_cut |= situation.options().len() > most;
            for (option, advice) in ranked(*situation, decision).into_iter().take(most) {
                let blanks = vec![TableCell::default(); keys.len()];
                let cells = [TableCell::plain(option), worth_cell(advice, format)];
                table
                    .rows
                    .push(std::mem::replace(&mut keys, blanks).into_iter().chain(cells).collect());
            }
        }
    }
    let situations = format_count(count, "situation");
    let condition = if condition == "yes" { String::new() } else { format!(" where {condition}") };
    page.heading(format!("{}, in {situations}{condition}", title(decision)));
    page.table(table);
    let is_mixed = shown.iter().flat_map(|x| x.advice()).any(is_part_of_mixture);
    let mixed = if is_mixed { ", with how often in brackets" } else { "" };
    page.line(
        TextStyle::Dim,
        format!("Key: * best play{mixed}; met: how many times a game, on average"),
    );
    page.lines(TextStyle::Dim, tally_key(&shown));
    if is_cut || count > shown.len() {
        let what = match count - shown.len() {
            0 => "the worse options".into(),
            more => format!("{} met less often", format_thousands(more as u64)),
        };
        page.line(
            TextStyle::Dim,
            format!("Not shown: {what}. `{}` has all.", query.vocabulary.csv),
        );
    }
}

/// What the options' figures leave out, if anything.
fn tally_key(shown: &[Situation]) -> Option<String> {
    let tallies = BTreeSet::from_iter(shown.iter().flat_map(|x| &x.site().tallies));
    let names = tallies.iter().map(|name| Some(format!("`{}`", name.as_ref()?)));
    let what = match names.collect::<Option<Vec<_>>>() {
        Some(names) if names.is_empty() => return None,
        Some(names) => format!(" in {}", join_list(names, "and")),
        None => String::new(),
    };
    Some(format!("The options' figures leave out what is already tallied{what}."))
}

/// Why a condition lists nothing, if it does not.
pub fn emptiness_remark(study: &GameStudy, condition: &str) -> Option<String> {
    let is_empty = study.decisions.iter().all(|decision| decision.listed.is_empty());
    is_empty.then(|| match study.analysis.filters_tally {
        true => format!(
            "`{condition}` picks no situation, because it reads a tally. A tally only adds to the \
             goal, so it changes no choice and is no part of a situation. Leave it out."
        ),
        false => format!("`{condition}` holds in no situation that any play can reach."),
    })
}

/// The title and the text of each value.
pub fn named_values(situation: Situation<'_>) -> impl Iterator<Item = (String, String)> {
    let named = move |(position, name): (usize, &SituationName)| {
        let (value, ty) = situation.shown(position);
        let is_capped = name.saturates_at.is_some_and(|cap| *value == Value::Int(cap));
        (situation.titles()[position].clone(), ty.show(value) + if is_capped { "+" } else { "" })
    };
    situation.site().names.iter().enumerate().map(named)
}

/// Those that are not the same in all of the decision's situations, as settings are.
fn varying_names(decision: &DecisionStudy, shown: &[Situation]) -> Vec<String> {
    let mut names = Vec::new();
    for (index, titles) in decision.table.titles.iter().enumerate() {
        let Some(first) = shown.iter().find(|x| x.site_index() == index) else { continue };
        for (position, title) in titles.iter().enumerate() {
            let mut others = decision.table.iter().filter(|x| x.site_index() == index);
            let varies = others.any(|other| other.value(position) != first.value(position));
            names.extend((varies && !names.contains(title)).then(|| title.clone()));
        }
    }
    names
}

fn option_texts(situation: Situation) -> Vec<String> {
    situation.options().iter().map(|option| situation.site().option_type.show(option)).collect()
}

/// The best first.
fn ranked<'t>(
    situation: Situation<'t>,
    decision: &DecisionStudy,
) -> Vec<(String, &'t OptionAdvice)> {
    let mut options: Vec<_> = option_texts(situation).into_iter().zip(situation.advice()).collect();
    let worth = |x: &OptionAdvice| x.worth.map_or(f64::MIN, |x| decision.table.direction * x);
    options.sort_by(|(_, x), (_, y)| y.play.total_cmp(&x.play).then(worth(y).total_cmp(&worth(x))));
    options
}

fn is_part_of_mixture(advice: &OptionAdvice) -> bool {
    0.0 < advice.play && advice.play < 1.0
}

fn worth_cell(advice: &OptionAdvice, format: GoalFormat) -> TableCell {
    let mut text = advice.worth.map_or("endless".into(), |worth| format.value(worth));
    if is_part_of_mixture(advice) {
        text += &format!(" ({})", format_share(advice.play, 0));
    }
    TableCell { is_marked: advice.play > 0.0, ..TableCell::plain(text) }
}

fn format_visits(visits: f64) -> String {
    match visits {
        0.0 => "never".into(),
        ..0.001 => "<0.001".into(),
        _ => format!("{visits:.3}"),
    }
}
