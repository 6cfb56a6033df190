//! Parses the shorthand after a die, such as `kh3`, and rejects what dice tools disagree on.

use super::literals::number_too_large;
use super::token::TokenKind;
use super::tree::Shorthand;
use crate::source::{Diagnostic, Fix, Help, Span, help};

/// Includes the rejected ones. Longest first, for maximal munch.
const SHORTHAND_OPERATORS: [&str; 10] = ["kh", "kl", "dh", "dl", "ro", "rr", "k", "d", "r", "!"];

type Parsed<T> = Result<T, Box<Diagnostic>>;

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
pub fn split_operator(text: &str) -> Option<(&'static str, &str, &str)> {
    let mut operators = SHORTHAND_OPERATORS.into_iter();
    let operator =
        operators.find(|operator| text.starts_with(operator) && !text.starts_with("!="))?;
    let number = leading_digits(&text[operator.len()..]);
    Some((operator, number, &text[operator.len() + number.len()..]))
}

pub fn leading_digits(text: &str) -> &str {
    &text[..text.bytes().take_while(u8::is_ascii_digit).count()]
}

/// Parses the shorthand on one roll. Its errors quote the user's own dice.
pub struct ShorthandParser<'a> {
    /// The dice without the shorthand: `4d6`.
    pub dice: String,
    /// How many they are, if that is written as a number.
    pub count: Option<i64>,
    pub max_face: String,
    /// The shorthand, and its span.
    pub text: &'a str,
    pub span: Span,
    /// The span of the dice and the shorthand.
    pub whole: Span,
}

/// The shorthand on each side of the part that an error is about.
#[derive(Clone, Copy)]
struct Around<'a> {
    before: &'a str,
    after: &'a str,
}

impl ShorthandParser<'_> {
    pub fn parse(&self) -> Parsed<Vec<Shorthand>> {
        let (mut all, mut rest, mut earlier) = (Vec::new(), self.text, "");
        while let Some((operator, number, after)) = split_operator(rest) {
            let before = &self.text[..self.text.len() - rest.len()];
            // The error for `!!` comes first, and takes any target with it.
            let (target, after) = after.split_at(if before.ends_with('!') && operator == "!" {
                0
            } else {
                target_length(after)
            });
            let next = self.parse_one(operator, number, target, Around { before, after })?;
            if let Some(&previous) = all.last() {
                self.check_order(previous, next, Around { before: earlier, after })?;
            }
            all.push(next);
            (rest, earlier) = (after, before);
        }
        if rest.is_empty() {
            return Ok(all);
        }
        let help = self.explosion_help(&self.max_face, Around { before: earlier, after: "" });
        Err(self.ambiguity_error("this kind of explosion", help))
    }

    fn parse_one(
        &self,
        operator: &str,
        number: &str,
        target: &str,
        around: Around,
    ) -> Parsed<Shorthand> {
        let Around { before, after } = around;
        let count = match number {
            "" => 1,
            _ => number.parse().map_err(|_| number_too_large(self.span))?,
        };
        let faces = if target.is_empty() { count.to_string() } else { target_to_pattern(target) };
        let respell = |middle: String| {
            Fix::replace(self.whole, format!("{}{before}{middle}{after}", self.dice))
        };
        let method = |name| self.with_methods(format!(".{name}({faces})"), around);
        let (subject, help) = match operator {
            "kh" => return Ok(Shorthand::KeepHighest(count)),
            "kl" => return Ok(Shorthand::KeepLowest(count)),
            "dh" => return Ok(Shorthand::DropHighest(count)),
            "dl" => return Ok(Shorthand::DropLowest(count)),
            "ro" if !number.is_empty() => return Ok(Shorthand::RerollOnce(count)),
            "!" if number.is_empty() && target.is_empty() => return Ok(Shorthand::Explode),
            "!" if target.is_empty() => ("a number after `!`", self.explosion_help(&faces, around)),
            "!" => {
                let (sign, value) = target
                    .split_at(target.len() - target.trim_start_matches(['<', '>', '=']).len());
                let total = respell(format!("! {sign} {value}"));
                (
                    "a comparison that touches `!`",
                    help!(
                        "Write {} to explode on those faces, or {} to compare the total.",
                        method("explode"),
                        total
                    ),
                )
            }
            "k" | "d" => {
                let verb = if operator == "k" { "keep" } else { "drop" };
                let [high, low] = ["h", "l"].map(|end| respell(format!("{operator}{end}{count}")));
                let mut help =
                    help!("Write {} to {verb} the highest, or {} to {verb} the lowest.", high, low);
                if operator == "d" && count > 1 {
                    let counted = Fix::replace(
                        self.whole,
                        format!("({}{before}) d{count}{after}", self.dice),
                    );
                    help = help.then(help!("To roll that many d{count}, write {}.", counted));
                }
                ("which dice this picks", help)
            }
            _ => (
                "this kind of re-roll",
                help!(
                    "Write {} to re-roll once, or {} to re-roll until the die shows something else.",
                    method("reroll"),
                    method("reroll_all")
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
    fn check_order(&self, previous: Shorthand, next: Shorthand, around: Around) -> Parsed<()> {
        use Shorthand::{Explode, RerollOnce};
        let (Self { dice, max_face: top, .. }, Around { before, after }) = (self, around);
        let (subject, help) = match (previous, next) {
            (Explode, Explode) => {
                let (target, after) = after.split_at(target_length(after));
                let faces = if target.is_empty() { top.clone() } else { target_to_pattern(target) };
                ("`!!`", self.explosion_help(&faces, Around { before, after }))
            }
            (RerollOnce(first), RerollOnce(second)) => {
                let fix = self.with_methods(format!(".reroll({first}, {second})"), around);
                ("two re-rolls", help!("To re-roll either face once, write {}.", fix))
            }
            (RerollOnce(_), _) => return Ok(()),
            (earlier, RerollOnce(face)) => {
                let spelling =
                    format!("{dice}ro{face}{before}{}{after}", render_shorthand(earlier));
                (
                    "a re-roll that does not come first",
                    help!("Write {}.", Fix::replace(self.whole, spelling)),
                )
            }
            (Explode, selection) | (selection, Explode) => {
                let after = format!("{}{after}", render_shorthand(selection));
                let [one, own] = ["explode", "extra"].map(|name| {
                    self.with_methods(format!(".{name}({top})"), Around { before, after: &after })
                });
                (
                    "keeping or dropping dice that explode",
                    help!(
                        "Write {} if a die and its extra throws count as one, or {} if each throw is a \
                         die of its own.",
                        one,
                        own
                    ),
                )
            }
            _ => return Ok(()),
        };
        Err(self.ambiguity_error(subject, help))
    }

    fn explosion_help(&self, faces: &str, around: Around) -> Help {
        let [one, own] =
            ["explode", "extra"].map(|name| self.with_methods(format!(".{name}({faces})"), around));
        help!(
            "Write {} to add each extra throw to its die, or {} to make it a die of its own.",
            one,
            own
        )
    }

    /// The dice with the method `middle` and the shorthand around it, as methods in the valid order.
    fn with_methods(&self, middle: String, Around { before, after }: Around) -> Fix {
        // Extra dice leave it open how many a drop keeps.
        let mut count = self.count.filter(|_| !middle.starts_with(".extra"));
        let mut methods = vec![middle];
        for mut rest in [before, after] {
            while let Some((operator, number, later)) = split_operator(rest) {
                let number = number.parse().unwrap_or(1);
                let kept = if operator.starts_with('d') {
                    count.map(|count| count.saturating_sub(number))
                } else {
                    Some(number)
                };
                let shown = kept.map_or("…".into(), |kept| kept.to_string());
                if operator == "!" && methods[0].starts_with(".ex") {
                    rest = later;
                    continue;
                }
                methods.push(match operator {
                    "k" | "kh" | "d" | "dl" => format!(".highest({shown})"),
                    "kl" | "dh" => format!(".lowest({shown})"),
                    "ro" => format!(".reroll({number})"),
                    "!" => format!(".explode({})", self.max_face),
                    _ => format!(".reroll_all({number})"),
                });
                count = if operator.starts_with(['k', 'd']) { kept } else { count };
                rest = later;
            }
            methods.extend((!rest.is_empty()).then(|| "…".into()));
        }
        methods.sort_by_cached_key(|method| {
            (!method.starts_with(".reroll"), !method.starts_with(".ex"))
        });
        Fix::replace(self.whole, format!("{}{}", self.dice, methods.concat()))
    }

    fn ambiguity_error(&self, subject: &str, help: Help) -> Box<Diagnostic> {
        let error =
            Diagnostic::error("unclear-dice", format!("dice tools disagree about {subject}"));
        Box::new(error.label(self.span, "this has more than one meaning").help(help))
    }
}

/// The pattern for a target such as `>5`, which in Roll20 includes the 5.
pub fn target_to_pattern(target: &str) -> String {
    let value = target.trim_start_matches(['<', '>', '=']);
    match &target[..1] {
        ">" if leading_digits(value) == value => format!("{value}+"),
        sign => format!("{sign}= {value}"),
    }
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
