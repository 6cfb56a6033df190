//! Renders modifier lists. A line's condition is printed unless its label implies it.

use super::grammar::{is_plural, singular};
use super::names::split_identifier;
use super::writer::Writer;
use super::{SheetCell, SheetRow, TableLayout};
use crate::check::{path_of, strip_brackets};
use crate::source::english::capitalise;
use crate::syntax::tree::{
    BinaryOperator, ComparisonOperator, Expr, ExprKind::*, Modifier, ModifierKind, ModifierLine,
    ModifierOperation,
};

/// A label with one of these may name a variable without asserting it.
const QUALIFIERS: [&str; 14] = [
    "not", "no", "non", "without", "unless", "except", "or", "and", "against", "versus", "out",
    "outside", "off", "beyond",
];
/// With one of these, a label is about the other side.
const OPPONENT_WORDS: [&str; 5] = ["enemy", "target", "foe", "opponent", "their"];

impl<'a> Writer<'a> {
    pub fn write_modifiers(&mut self, lines: &'a [ModifierLine]) {
        let last_line = lines.iter().rposition(|line| matches!(line.kind, ModifierKind::Line(_)));
        let rows = lines.iter().enumerate().filter_map(|(position, line)| {
            let (id, cells) = match &line.kind {
                ModifierKind::Line(modifier) => {
                    (format!("\"{}", modifier.label.text), self.render_modifier(modifier))
                }
                ModifierKind::Cap(range) => {
                    let total = if Some(position) > last_line { "Total" } else { "Total so far" };
                    let cells = [total.into(), self.render_cap(range)?].map(SheetCell::new);
                    ("cap".into(), cells.into())
                }
                ModifierKind::Error => return None,
            };
            let is_cap = matches!(line.kind, ModifierKind::Cap(_));
            Some(SheetRow { is_cap, ..self.make_row(id, cells, &line.doc) })
        });
        let rows = rows.collect();
        self.push_pairs(TableLayout::Pairs, ["Modifier", "Amount"], rows);
    }

    fn render_modifier(&mut self, line: &'a Modifier) -> Vec<SheetCell> {
        let label = line.label.text.to_lowercase();
        let label: Vec<_> = label.split(|c: char| !c.is_alphanumeric()).collect();
        let (mut amount, mut details) = (self.render_amount(line), Vec::new());
        if let Some(count) = &line.per {
            amount += if self.may_roll(&line.amount) { " each (roll once)" } else { " each" };
            // "Long range" and "every two ranks" name a number, but not as the thing to count.
            let start = &label[..label.len().min(split_identifier(last_name(count)).len())];
            let is_implied =
                contains_name(start, last_name(count)) && self.names_variable(&label, count);
            details.extend((!is_implied).then(|| self.render_per(count)));
        }
        let is_informative = |condition: &&Expr| {
            !self.label_implies(&label, condition)
                && (line.operation == ModifierOperation::Multiply
                    || !only_skips_zero(condition, &line.amount))
        };
        if let Some(condition) = line.condition.as_ref().filter(is_informative) {
            details.push(format!("if {}", self.condition(condition)));
        }
        let label = SheetCell::new(capitalise(&line.label.text));
        let label = SheetCell { detail: details.join("; "), ..label };
        vec![label, SheetCell::new(amount)]
    }

    fn render_amount(&mut self, Modifier { operation, amount, .. }: &'a Modifier) -> String {
        let sign = match operation {
            ModifierOperation::Add => '+',
            ModifierOperation::Subtract => '−',
            ModifierOperation::Multiply => {
                self.add_remark("Work from the top: × multiplies the total so far.");
                '×'
            }
        };
        let size = self.operand(amount);
        match size.strip_prefix('−') {
            Some(size) if sign == '+' => format!("−{size}"),
            Some(_) => format!("{sign}({size})"),
            None if size.starts_with(|c: char| c.is_ascii_digit() || c == 'D') => {
                format!("{sign}{size}")
            }
            None => format!("{sign}\u{a0}{size}"),
        }
    }

    /// What a `per` counts.
    fn render_per(&mut self, per: &'a Expr) -> String {
        if let Some([a, b]) = self.match_builtin("max", per)
            && let (Int(0), Binary(more, BinaryOperator::Subtract, less))
            | (Binary(more, BinaryOperator::Subtract, less), Int(0)) = (&a.kind, &b.kind)
        {
            return format!("per point by which {} exceeds {}", self.term(more), self.term(less));
        }
        let counted = self.phrase(strip_brackets(per));
        match &counted.text {
            text if text.starts_with("the number of") => format!("count {text}"),
            text if self.is_variable(per) && is_plural(text) => {
                let article = if matches!(per.kind, Name(_)) { "the " } else { "" };
                format!("for each of {article}{text}")
            }
            _ => format!("per point of {}", counted.as_operand()),
        }
    }

    fn render_cap(&mut self, range: &'a Expr) -> Option<String> {
        let Range(low, high) = &strip_brackets(range).kind else {
            return Some(format!("kept to {}", self.pattern(range, None)));
        };
        let [low, high] = [low, high].map(|end| end.as_deref().map(|end| self.term(end)));
        Some(match (low, high) {
            (Some(low), Some(high)) => format!("at least {low}, at most {high}"),
            (Some(low), None) => format!("at least {low}"),
            (None, high) => format!("at most {}", high?),
        })
    }

    /// Whether the label's words unambiguously state the condition.
    fn label_implies(&self, label: &[&str], condition: &Expr) -> bool {
        let own_words = split_identifier(last_name(condition));
        let is_qualifier =
            |word: &&str| QUALIFIERS.contains(word) && !own_words.iter().any(|x| x == word);
        match &strip_brackets(condition).kind {
            _ if label.iter().any(is_qualifier) => false,
            Binary(left, BinaryOperator::And, right) => {
                self.label_implies(label, left) && self.label_implies(label, right)
            }
            Binary(left, BinaryOperator::Compare(ComparisonOperator::Equal), right) => {
                self.word_of(right).is_some_and(|word| contains_name(label, word))
                    && self.has_clear_owner(label, left)
            }
            _ => self.names_variable(label, condition),
        }
    }

    fn names_variable(&self, label: &[&str], variable: &Expr) -> bool {
        contains_name(label, last_name(variable)) && self.has_clear_owner(label, variable)
    }

    /// Of several parameters of one type, a label is about the first, unless it names another.
    fn has_clear_owner(&self, label: &[&str], variable: &Expr) -> bool {
        let path = path_of(variable).filter(|_| self.is_variable(variable)).unwrap_or_default();
        let own = self.params.iter().find(|param| path.first() == Some(&&*param.name.text));
        let Some(own) = own else { return false };
        let mentions = |name: &str| contains_name(label, name);
        let is_named = |name: &str| mentions(name) || (name == "them" && mentions("enemy"));
        let is_flag = path.len() == 1 && self.type_of(variable).is_none();
        let same_type: Vec<_> = self.same_type_params(own).collect();
        let names_another = same_type[1..].iter().any(|other| is_named(&other.name.text))
            || (same_type.len() > 1 && label.iter().any(|word| OPPONENT_WORDS.contains(word)));
        is_flag || is_named(path[0]) || (same_type[0].name.text == path[0] && !names_another)
    }
}

/// `dp` for `unit.dp`. Empty for anything but a variable.
fn last_name(variable: &Expr) -> &str {
    path_of(variable).and_then(|mut path| path.pop()).unwrap_or_default()
}

/// `+bonus "bonus" if bonus != 0` adds the same without its condition.
fn only_skips_zero(condition: &Expr, amount: &Expr) -> bool {
    matches!(&condition.kind, Binary(left, BinaryOperator::Compare(ComparisonOperator::NotEqual), zero)
        if matches!(zero.kind, Int(0)) && path_of(left).is_some() && path_of(left) == path_of(amount))
}

/// Whether every word of a name is in the label, ignoring plurals.
fn contains_name(label: &[&str], name: &str) -> bool {
    split_identifier(name).iter().all(|part| label.iter().any(|x| singular(x) == singular(part)))
}
