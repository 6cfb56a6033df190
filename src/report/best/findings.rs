//! What there is to say about a decision: its flaws, how best play makes it, and its rule of thumb.

use super::GoalFormat;
use crate::report::text::{Theme, display_width, truncate_middle};
use crate::source::english::join_list;
use crate::study::Number;
use crate::study::best::{Assessment, DecisionStudy, GameStudy, OptionUse, RuleOfThumb, Variant};

const MAX_OPTIONS_NAMED: usize = 7;
const MAX_OPTION_WIDTH: usize = 40;
/// For output that goes to no terminal.
const MAX_RULE_WIDTH: usize = 100;

/// Something to say about a decision.
pub enum Finding<'a> {
    /// A fault in the game's design.
    Flaw(String),
    Remark(String),
    Rule(&'a RuleOfThumb),
    Caveat(String),
}

pub fn findings<'a>(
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
    let scope = if study.has_inputs { " with these inputs" } else { "" };
    let false_choice = |reason: &str| vec![Flaw(format!("A false choice{scope}: {reason}."))];
    let mut found = if choices().next().is_none() {
        return false_choice("there is only ever one option");
    } else if is_always_best && loss(if_random) == Some(0.0) && is_all_alike() {
        return false_choice("its options are always worth the same");
    } else if is_always_best {
        false_choice(&format!("`{}` is always best", rule.text))
    } else {
        vec![Remark(describe_play(decision))]
    };
    let never_best: Vec<_> = decision.never_best().map(show_option).collect();
    if !never_best.is_empty() && (!is_always_best || decision.options.len() > 2) {
        found.push(Flaw(format!("Never best{scope}: {}.", list_some(never_best))));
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
            None => format!("A rule of thumb{scope}:"),
            Some(0.0) => format!("This rule of thumb does as well{scope}:"),
            Some(loss) => format!("This rule of thumb gives away {}{scope}:", format.amount(loss)),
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
pub fn rule_lines(rule: &RuleOfThumb, theme: Theme) -> Vec<String> {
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
