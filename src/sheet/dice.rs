//! Renders dice expressions as English.

use super::phrases::Phrase;
use super::writer::Writer;
use crate::program::Type;
use crate::syntax::tree::{DieTerm, Expr, FaceSpec, Shorthand};

impl<'a> Writer<'a> {
    pub fn render_dice(&mut self, count: Option<&'a Expr>, die: &'a DieTerm) -> Phrase {
        let (singular, plural) = self.die_names(&die.faces);
        let mut phrase = match (count, count.and_then(|count| self.constant_int(count))) {
            (None, _) | (_, Some(1)) => Phrase::atomic(singular),
            (_, Some(n)) if singular.starts_with('D') => Phrase::atomic(format!("{n}{singular}")),
            (_, Some(n)) => Phrase::atomic(format!("{n} {plural}")),
            (Some(count), None) => self.render_variable_pool(count, &plural),
        };
        for shorthand in &die.shorthand {
            let how = match shorthand {
                Shorthand::KeepHighest(n) => format!("keeping the highest {n}"),
                Shorthand::KeepLowest(n) => format!("keeping the lowest {n}"),
                Shorthand::DropHighest(n) => format!("dropping the highest {n}"),
                Shorthand::DropLowest(n) => format!("dropping the lowest {n}"),
                Shorthand::RerollOnce(face) => format!("re-rolling each {face} once"),
                Shorthand::Explode => "rolling again and adding on each top face".into(),
            };
            phrase = Phrase::compound(format!("{}, {how}", phrase.text));
        }
        phrase
    }

    /// Dice whose count is not a constant.
    fn render_variable_pool(&mut self, count: &'a Expr, plural: &str) -> Phrase {
        // A count of dice is evidently at least 0, so that limit is omitted.
        let unlimited = match self.builtin_call(count) {
            Some(("max", [a, b])) => self.split_limit(&a.value, &b.value).filter(|x| x.1 == 0),
            _ => None,
        };
        let count = self.operand(unlimited.map_or(count, |(count, _)| count));
        match count.to_lowercase().ends_with("dice") {
            true => Phrase::atomic(format!("{count} ({plural})")),
            false => Phrase::compound(format!("as many {plural} as {count}")),
        }
    }

    /// The die's singular and plural names.
    fn die_names(&mut self, faces: &'a FaceSpec) -> (String, String) {
        let named = |name: String| (format!("D{name}"), format!("D{name}s"));
        let described = |how: String| (format!("a die {how}"), format!("dice {how}"));
        match faces {
            FaceSpec::Sides(66) => described("of 66 sides".into()),
            FaceSpec::Sides(sides) => named(sides.to_string()),
            FaceSpec::D66 => named("66".into()),
            FaceSpec::Fudge => named("F".into()),
            FaceSpec::Computed(list) if matches!(self.type_of(list), Some(Type::List(_))) => {
                described(format!("marked as {}", self.operand(list)))
            }
            FaceSpec::Computed(sides) => match self.constant_int(sides) {
                Some(sides) if sides != 66 => named(sides.to_string()),
                _ => described(format!("of {} sides", self.operand(sides))),
            },
            FaceSpec::Listed(faces) => {
                let faces: Vec<_> = faces.iter().map(|face| self.term(face)).collect();
                described(format!("marked ({})", faces.join(", ")))
            }
        }
    }
}
