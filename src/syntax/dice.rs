//! Parses dice and their shorthand, and rejects the shorthand that dice tools disagree on.

use super::builder::{Builder, TokenRange};
use super::literals::number_too_large;
use super::token::TokenKind;
use super::tree::{DieTerm, Expr, ExprKind, FaceSpec, Shorthand};
use crate::source::{Diagnostic, Span};

/// Includes the rejected ones. Longest first, for maximal munch.
const SHORTHAND_OPERATORS: [&str; 10] = ["kh", "kl", "dh", "dl", "ro", "rr", "k", "d", "r", "!"];

type Parsed<T> = Result<T, Box<Diagnostic>>;

/// The length of the `d6`, `d%` or `dF` that starts `text`.
pub fn die_length(text: &str) -> usize {
    1 + leading_digits(&text[1..]).len().max(1)
}

/// The length of any shorthand that starts `text`, just after a token of the kind `previous`.
pub fn shorthand_length(previous: TokenKind, text: &str) -> usize {
    let may_follow = match previous {
        TokenKind::Die => true,
        // Here a `d` starts a die: `(n + 1)d6`.
        TokenKind::CloseParen | TokenKind::CloseBrace => {
            !matches!(split_operator(text), Some(("d", ..)))
        }
        _ => false,
    };
    if !may_follow {
        return 0;
    }
    let mut rest = text;
    while let Some((_, _, after)) = split_operator(rest) {
        rest = after;
    }
    let length = text.len() - rest.len();
    let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
    match &text[..length] {
        // Other tools read `d6!p` and `d6!>5` as kinds of explosion.
        taken if taken.ends_with('!') => length + word.max(target_length(rest)),
        taken if taken.ends_with(['r', 'o']) && word == 0 => length + target_length(rest),
        taken if word > 0 && !taken.contains('!') => 0,
        _ => length + word,
    }
}

/// The length of a `>5` or `<=2` that starts `text`.
fn target_length(text: &str) -> usize {
    let Some(rest) = text.strip_prefix(['<', '>']) else { return 0 };
    let rest = rest.strip_prefix('=').unwrap_or(rest);
    text.len() - rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_').len()
}

/// Splits shorthand into its first operator, that operator's number, and the rest.
fn split_operator(text: &str) -> Option<(&'static str, &str, &str)> {
    let mut operators = SHORTHAND_OPERATORS.into_iter();
    let operator =
        operators.find(|operator| text.starts_with(operator) && !text.starts_with("!="))?;
    let number = leading_digits(&text[operator.len()..]);
    Some((operator, number, &text[operator.len() + number.len()..]))
}

fn leading_digits(text: &str) -> &str {
    &text[..text.bytes().take_while(u8::is_ascii_digit).count()]
}

impl Builder<'_> {
    /// Too large a number of sides gives an error node.
    pub fn faces(&self, index: usize) -> FaceSpec {
        let span = self.tokens[index].span;
        match &self.context.slice(span)[1..] {
            "%" => FaceSpec::Sides(100),
            "F" => FaceSpec::Fudge,
            "66" => FaceSpec::D66,
            sides => sides.parse().map(FaceSpec::Sides).unwrap_or_else(|_| {
                self.context.report(number_too_large(span));
                error_faces(span)
            }),
        }
    }

    pub fn die(&self, range: TokenRange, faces: FaceSpec) -> DieTerm {
        let (last, span) = (self.tokens[range.end - 1], self.span(range.clone()));
        if last.kind != TokenKind::Shorthand {
            return DieTerm { faces, shorthand: Vec::new(), span };
        }
        let has_count = range.start > 0 && self.tokens[range.start - 1].kind == TokenKind::Number;
        let dice =
            self.context.excerpt(self.span(range.start - usize::from(has_count)..range.end - 1));
        let max_face = match faces {
            FaceSpec::Sides(sides) => sides.to_string(),
            _ => "…".to_owned(),
        };
        match (ShorthandParser { dice, max_face, span: last.span }).parse(self.context.lexeme(last))
        {
            Ok(shorthand) => DieTerm { faces, shorthand, span },
            Err(error) => {
                self.context.report(*error);
                DieTerm { faces: error_faces(span), shorthand: Vec::new(), span }
            }
        }
    }

    pub fn dice(&self, count: Option<Box<Expr>>, die: DieTerm) -> ExprKind {
        match &die.faces {
            FaceSpec::Computed(sides) if matches!(sides.kind, ExprKind::Error) => ExprKind::Error,
            _ => ExprKind::Dice { count, die: Box::new(die) },
        }
    }
}

fn error_faces(span: Span) -> FaceSpec {
    FaceSpec::Computed(Box::new(Expr { kind: ExprKind::Error, span }))
}

/// Parses the shorthand on one roll. Its errors quote the user's own dice.
struct ShorthandParser {
    /// The dice without the shorthand: `4d6`.
    dice: String,
    max_face: String,
    span: Span,
}

impl ShorthandParser {
    fn parse(&self, text: &str) -> Parsed<Vec<Shorthand>> {
        let mut all = Vec::new();
        let mut rest = text;
        while let Some((operator, number, after)) = split_operator(rest) {
            let target = &after[..target_length(after)];
            let next = self.parse_one(operator, number, target)?;
            if let Some(&previous) = all.last() {
                self.check_order(previous, next)?;
            }
            all.push(next);
            rest = after;
        }
        if rest.is_empty() {
            Ok(all)
        } else {
            Err(self.ambiguity_error("this kind of explosion", self.explosion_help(&self.max_face)))
        }
    }

    fn parse_one(&self, operator: &str, number: &str, target: &str) -> Parsed<Shorthand> {
        let dice = &self.dice;
        let count = match number {
            "" => 1,
            _ => number.parse().map_err(|_| number_too_large(self.span))?,
        };
        let faces = if target.is_empty() { count.to_string() } else { target_to_pattern(target) };
        let (subject, help) = match operator {
            "kh" => return Ok(Shorthand::KeepHighest(count)),
            "kl" => return Ok(Shorthand::KeepLowest(count)),
            "dh" => return Ok(Shorthand::DropHighest(count)),
            "dl" => return Ok(Shorthand::DropLowest(count)),
            "ro" if !number.is_empty() => return Ok(Shorthand::RerollOnce(count)),
            "!" if number.is_empty() && target.is_empty() => return Ok(Shorthand::Explode),
            "!" if target.is_empty() => ("a number after `!`", self.explosion_help(&faces)),
            "!" => (
                "a comparison that touches `!`",
                format!(
                    "Write `{dice}.explode({faces})` to explode on those faces, \
                     or `{dice}! {faces}` to compare the total."
                ),
            ),
            "k" | "d" => {
                let verb = if operator == "k" { "keep" } else { "drop" };
                let mut help = format!(
                    "Write `{dice}{operator}h{count}` to {verb} the highest, \
                     or `{dice}{operator}l{count}` to {verb} the lowest."
                );
                if operator == "d" && count > 1 {
                    help += &format!(" To roll that many d{count}, write `({dice}) d{count}`.");
                }
                ("which dice this picks", help)
            }
            _ => (
                "this kind of re-roll",
                format!(
                    "Write `{dice}.reroll({faces})` to re-roll once, \
                     or `{dice}.reroll_all({faces})` to re-roll until the die shows something else."
                ),
            ),
        };
        let error = self.ambiguity_error(subject, help);
        Err(match target.split_at_checked(1) {
            Some((sign, face)) if !face.starts_with('=') => {
                Box::new(error.note(format!("In Roll20, `{target}` means `{sign}= {face}`.")))
            }
            _ => error,
        })
    }

    /// The valid order is an optional re-roll, then either an explosion or keeps and drops.
    fn check_order(&self, previous: Shorthand, next: Shorthand) -> Parsed<()> {
        use Shorthand::{Explode, RerollOnce};
        let Self { dice, max_face: top, .. } = self;
        match (previous, next) {
            (Explode, Explode) => Err(self.ambiguity_error("`!!`", self.explosion_help(top))),
            (RerollOnce(first), RerollOnce(second)) => Err(self.ambiguity_error(
                "two re-rolls",
                format!("To re-roll either face once, write `{dice}.reroll({first}, {second})`."),
            )),
            (RerollOnce(_), _) => Ok(()),
            (earlier, RerollOnce(face)) => Err(self.ambiguity_error(
                "a re-roll that does not come first",
                format!("Write `{dice}ro{face}{}`.", render_shorthand(earlier)),
            )),
            (Explode, selection) | (selection, Explode) => {
                let selection = equivalent_method(selection);
                Err(self.ambiguity_error(
                    "keeping or dropping dice that explode",
                    format!(
                        "Write `{dice}.explode({top}){selection}` if a die and its extra throws count \
                         as one, or `{dice}.extra({top}){selection}` if each throw is a die of its own."
                    ),
                ))
            }
            _ => Ok(()),
        }
    }

    fn explosion_help(&self, faces: &str) -> String {
        let dice = &self.dice;
        format!(
            "Write `{dice}.explode({faces})` to add each extra throw to its die, \
             or `{dice}.extra({faces})` to make it a die of its own."
        )
    }

    fn ambiguity_error(&self, subject: &str, help: String) -> Box<Diagnostic> {
        let error =
            Diagnostic::error("unclear-dice", format!("dice tools disagree about {subject}"));
        Box::new(error.label(self.span, "this has more than one meaning").help(help))
    }
}

/// `>5` as `> 5`.
fn target_to_pattern(target: &str) -> String {
    let value = target.trim_start_matches(['<', '>', '=']);
    format!("{} {value}", &target[..target.len() - value.len()])
}

fn render_shorthand(shorthand: Shorthand) -> String {
    match shorthand {
        Shorthand::KeepHighest(count) => format!("kh{count}"),
        Shorthand::KeepLowest(count) => format!("kl{count}"),
        Shorthand::DropHighest(count) => format!("dh{count}"),
        Shorthand::DropLowest(count) => format!("dl{count}"),
        Shorthand::RerollOnce(face) => format!("ro{face}"),
        Shorthand::Explode => "!".to_owned(),
    }
}

/// The method that keeps the same dice. For a drop, only the author knows how many should stay.
fn equivalent_method(selection: Shorthand) -> String {
    match selection {
        Shorthand::KeepHighest(count) => format!(".highest({count})"),
        Shorthand::KeepLowest(count) => format!(".lowest({count})"),
        Shorthand::DropHighest(_) => ".lowest(…)".to_owned(),
        _ => ".highest(…)".to_owned(),
    }
}
