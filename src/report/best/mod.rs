//! Renders a study of best play as a page: what each decision is worth, and how to make it.

mod export;
mod playthrough;
mod situations;
mod summary;

pub use export::{csv, json};
pub use playthrough::playthrough;
pub use summary::summary;

use super::page::{Align, Page, TableCell, TextStyle, TextTable};
use super::text::{Theme, display_width, format_count, sanitise, truncate_middle};
use super::units::DisplayUnit;
use crate::check::Query;
use crate::program::GoalKind;
use crate::source::english::{capitalise, join_list};
use crate::study::best::{Assessment, DecisionStudy, GameStudy, OptionUse, RuleOfThumb, Variant};
use crate::study::{Number, format_rounded};

const MAX_OPTIONS_NAMED: usize = 7;
const MAX_OPTION_WIDTH: usize = 40;
/// For output that goes to no terminal.
const MAX_RULE_WIDTH: usize = 100;

/// Formats the values of one game's goal alike.
#[derive(Clone, Copy)]
pub struct GoalFormat(DisplayUnit);

/// Something to say about a decision.
enum Finding<'a> {
    /// A fault in the game's design.
    Flaw(String),
    Remark(String),
    Rule(&'a RuleOfThumb),
    Caveat(String),
}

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
    let (quantity, value) = (format.0.name(), format.value(value.p));
    format!("{goal}. With best play{held}, the {quantity} is {value}{exactly}.")
}

/// Why a figure or a listing is missing. `has_figures` is whether the assessments are shown.
pub fn remarks(study: &GameStudy, query: &Query, has_figures: bool) -> Vec<String> {
    let mut remarks = Vec::new();
    if study.decisions.is_empty() {
        remarks.push("No decision is left to best play here.".into());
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
    page.heading(format!("The {} with one decision made another way{points}", format.0.name()));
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
    let paint = |line: String| theme.paint(TextStyle::Bar.to_ansi(), &sanitise(&line)) + "\n";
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

fn findings<'a>(
    study: &GameStudy,
    decision: &DecisionStudy,
    Assessment { if_random, rule, if_rule, .. }: &'a Assessment,
    format: GoalFormat,
) -> Vec<Finding<'a>> {
    use Finding::{Caveat, Flaw, Remark, Rule};
    let loss = |variant: &Variant| variant.as_ref().ok().map(|value| study.loss(decision, *value));
    let choices = || decision.table.iter().filter(|situation| situation.has_choice());
    let is_always_best = rule.is_always_best && loss(if_rule) == Some(0.0);
    let is_all_alike = || choices().all(|x| x.advice().iter().all(|option| option.is_best));
    let mut found = if choices().next().is_none() {
        return vec![Flaw("A false choice: there is only ever one option.".into())];
    } else if is_always_best && loss(if_random) == Some(0.0) && is_all_alike() {
        return vec![Flaw("A false choice: its options are always worth the same.".into())];
    } else if is_always_best {
        vec![Flaw(format!("A false choice: `{}` is always best.", rule.text))]
    } else {
        vec![Remark(describe_play(decision))]
    };
    let never_best: Vec<_> = decision.never_best().map(show_option).collect();
    if !never_best.is_empty() && (!is_always_best || decision.options.len() > 2) {
        found.push(Flaw(format!("Never best: {}.", list_some(never_best))));
    }
    if !rule.is_pasteable() {
        found.push(Remark("No rule of thumb fits every place where this label is used.".into()));
    } else if let (Some(lost), Some(at_random)) = (loss(if_rule), loss(if_random))
        && decision.table.is_secret()
        && lost > at_random / 2.0
    {
        let lost = format.amount(lost);
        found.extend([
            Remark(
                "No short rule was found that saves half of what random play gives away.".into(),
            ),
            Remark(format!("The best gives away {lost} to a player who knows it.")),
        ]);
    } else if !is_always_best {
        let verdict = match loss(if_rule) {
            None => "A rule of thumb:".into(),
            Some(0.0) => "This rule of thumb does as well:".into(),
            Some(loss) => format!("This rule of thumb gives away {}:", format.amount(loss)),
        };
        found.extend([Remark(verdict), Rule(rule)]);
        if loss(if_rule) != Some(0.0)
            && let unseen @ [_, ..] = &decision.table.unseen_influences()[..]
        {
            let unseen = list_some(unseen.into());
            found.push(Caveat(format!(
                "Best play also turns on {unseen}, which this rule cannot see."
            )));
        }
    }
    found
}

/// `Best play takes stand 28%, lower 47% and both 25% of the time.`
fn describe_play(decision: &DecisionStudy) -> String {
    let mut taken: Vec<_> = decision.options.iter().filter(|option| option.taken > 0.0).collect();
    let total: f64 = taken.iter().map(|option| option.taken).sum();
    if taken.len() > MAX_OPTIONS_NAMED {
        taken.sort_by(|x, y| y.taken.total_cmp(&x.taken));
    }
    let share = |option: &&OptionUse| {
        let share = Number { value: option.taken / total, ..Number::default() };
        format!("{} ({})", show_option(option), share.format_percent(0))
    };
    match &taken[..] {
        [] => "Best play never comes to this choice.".into(),
        [only] => format!("Best play takes {} whenever it comes to this.", show_option(only)),
        _ => format!("Best play takes {}.", list_some(taken.iter().map(share).collect())),
    }
}

fn show_option(option: &OptionUse) -> String {
    truncate_middle(&option.ty.show(&option.option), MAX_OPTION_WIDTH).into_owned()
}

fn list_some(mut items: Vec<String>) -> String {
    if items.len() > MAX_OPTIONS_NAMED {
        let hidden = items.split_off(MAX_OPTIONS_NAMED - 2).len();
        items.push(format!("{hidden} more"));
    }
    join_list(items, "and")
}

/// Lines that can be pasted under the decision. If a row is too wide, each takes two.
fn rule_lines(rule: &RuleOfThumb, theme: Theme) -> Vec<String> {
    let widest = |texts: &mut dyn Iterator<Item = &String>| {
        texts.map(|x| display_width(x)).max().unwrap_or(0)
    };
    let width = widest(&mut rule.rows.iter().map(|(condition, _)| condition));
    let whole = "  usually if  then ".len()
        + width
        + widest(&mut rule.rows.iter().map(|(_, action)| action));
    let (fits, mut lines) = (whole <= theme.width.unwrap_or(MAX_RULE_WIDTH), Vec::new());
    let start = |lines: &[String]| if lines.is_empty() { "  usually" } else { "     else" };
    for (condition, action) in &rule.rows {
        let (test, padding) =
            (format!("{} if {condition}", start(&lines)), width - display_width(condition));
        match fits {
            true => lines.push(format!("{test}{} then {action}", " ".repeat(padding))),
            false => lines.extend([test, format!("       then {action}")]),
        }
    }
    lines.push(format!("{} {}", start(&lines), rule.otherwise));
    lines
}

impl GoalFormat {
    pub fn new(study: &GameStudy) -> Self {
        let first = study.decisions.iter().flat_map(|decision| decision.table.get(0).advice());
        let worths = first.filter_map(|x| x.worth).chain([study.analysis.value.p]);
        Self::for_worths(study.analysis.kind, worths)
    }

    fn for_worths(kind: GoalKind, worths: impl Iterator<Item = f64>) -> Self {
        let (is_mean, scale) = (kind != GoalKind::Chance, worths.map(f64::abs));
        Self(match DisplayUnit::for_values(is_mean, scale.reduce(f64::max).into_iter()) {
            DisplayUnit::Mean { decimals } => DisplayUnit::Mean { decimals: decimals + 1 },
            chance => chance,
        })
    }

    fn is_chance(self) -> bool {
        self.0 == DisplayUnit::Probability
    }

    pub fn value(self, value: f64) -> String {
        let number = Number { value, is_certain: value >= 1.0, ..Number::default() };
        if self.is_chance() { number.format_probability() } else { self.0.number(&number) }
    }

    /// The size of a change, in points for a chance. One that is not 0 never shows as 0.
    fn magnitude(self, change: f64) -> String {
        let (size, decimals) = match self.0 {
            DisplayUnit::Mean { decimals } => (change.abs(), decimals),
            DisplayUnit::Probability => (100.0 * change.abs(), 2),
        };
        match size < 0.5 * 0.1_f64.powi(decimals as i32) {
            true if size >= 1e-6 => format_rounded(size, (-size.log10()).ceil() as usize),
            true => format!("{size:.0e}"),
            false => format_rounded(size, decimals),
        }
    }

    fn change(self, change: f64) -> String {
        match change {
            0.0 => "0".into(),
            _ => format!("{}{}", if change < 0.0 { '-' } else { '+' }, self.magnitude(change)),
        }
    }

    fn amount(self, change: f64) -> String {
        self.magnitude(change) + if self.is_chance() { " points" } else { "" }
    }
}
