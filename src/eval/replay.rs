//! A dice source that replays faces rolled on a real table or loaded by a test.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::dice::{DiceSource, DieFaces, DieRef, ReplayResult};
use crate::program::{Type, Value};
use crate::source::Diagnostic;
use crate::source::limits::format_count;
use crate::syntax::words::{split_outside_quotes, tidy_spelling, unquote_word};

const MAX_FACES_LISTED: usize = 12;

/// Yields faces in input order: numbers, words, and for a `draw` the item drawn.
#[derive(Clone, Debug, Default)]
pub struct ReplayDice {
    faces: Vec<InputFace>,
    used: usize,
    /// How many rolls have begun.
    rolls: usize,
}

#[derive(Clone, Debug)]
struct InputFace {
    text: String,
    /// The index range of the bracketed group that contains it.
    group: Option<Range<usize>>,
}

impl ReplayDice {
    pub fn new(input: &str) -> Self {
        let mut dice = Self::default();
        dice.append(split_faces(input));
        dice
    }

    /// Adds faces for later rolls to take.
    pub fn append(&mut self, faces: impl IntoIterator<Item = impl Into<String>>) {
        self.faces
            .extend(faces.into_iter().map(|text| InputFace { text: text.into(), group: None }));
    }

    /// Adds the faces of exactly one roll. Its rethrows may follow inside the group or after it.
    pub fn append_group(&mut self, faces: impl IntoIterator<Item = impl Into<String>>) {
        let start = self.faces.len();
        self.append(faces);
        let group = start..self.faces.len();
        self.faces[start..].iter_mut().for_each(|face| face.group = Some(group.clone()));
    }

    pub fn face_count(&self) -> usize {
        self.faces.len()
    }

    /// Checks that the next `count` faces do not straddle a bracket.
    fn check_groups(&self, die: &DieRef, count: usize, is_rethrow: bool) -> ReplayResult {
        let batch = self.used..self.used + count;
        let mut groups = self.faces[self.used..].iter().take(count).flat_map(|face| &face.group);
        let Some(group) = groups.next() else { return Ok(()) };
        let opens_here = group.start == batch.start || is_rethrow && group.start < batch.start;
        if opens_here && batch.end <= group.end {
            return Ok(());
        }
        let faces = self.format_range(group.clone());
        let message = if group.start < batch.start && !is_rethrow {
            let (roll, taken) = (self.rolls - 1, format_count(batch.start - group.start, "face"));
            format!("roll {roll} took {taken}, but was given [{faces}]")
        } else {
            let taken = format_count(count, "face");
            format!("roll {} takes {taken}, but was given [{faces}]", self.rolls)
        };
        let error = Diagnostic::error("dice-group", message)
            .label(die.span, format!("this is roll {}", self.rolls))
            .help("Put each roll's faces in brackets of their own, or leave the brackets out.");
        Err(Box::new(error))
    }

    /// Detects a total given in place of individual faces, as in `7` for `2d6`.
    fn check_for_total(&self, die: &DieRef, count: usize) -> ReplayResult {
        let next = self.faces.get(self.used).and_then(|face| face.text.parse::<usize>().ok());
        let (DieFaces::Numbered(sides), Some(total)) = (&die.faces, next) else { return Ok(()) };
        let is_alone = self.used + 1 == self.faces.len();
        let is_total = (2..=MAX_FACES_LISTED).contains(&count)
            && (count..=count.saturating_mul(*sides)).contains(&total)
            && (total > *sides || is_alone && self.used == 0);
        if !is_total {
            return Ok(());
        }
        let faces: Vec<_> = (0..count)
            .map(|at| (total / count + usize::from(count - at <= total % count)).to_string())
            .collect();
        let help = format!("Give each die and not their total, as in `{}`.", faces.join(","));
        let error = match total > *sides {
            true => Self { used: self.used + 1, ..self.clone() }
                .impossible_face_error(die, &total.to_string()),
            false => self.too_few_error(die, count, false),
        };
        Err(Box::new(error.help(help)))
    }

    fn too_few_error(&self, die: &DieRef, count: usize, is_rethrow: bool) -> Box<Diagnostic> {
        let (roll, left) = (self.rolls, self.faces.len() - self.used);
        let (needed, missing) = (format_count(count, "face"), format_count(count - left, "face"));
        let purpose = if is_rethrow { " for its further throws" } else { "" };
        let left = if left == 0 { "none".into() } else { format!("only {left}") };
        let message =
            format!("too few dice: roll {roll} needs {needed}{purpose}, with {left} left");
        let error = Diagnostic::error("too-few-dice", message)
            .label(die.span, format!("this is roll {roll}"))
            .help(format!("Add {missing} for this roll, then any for later ones."));
        Box::new(error)
    }

    fn impossible_face_error(&self, die: &DieRef, text: &str) -> Box<Diagnostic> {
        let (roll, place) = (self.rolls, self.used);
        let possible = match die.faces {
            DieFaces::Numbered(sides) => format!("1 to {sides}"),
            DieFaces::Listed(faces) | DieFaces::Deck(faces) => {
                let mut faces = faces.to_vec();
                faces.sort();
                faces.dedup();
                format_faces(faces.iter().map(|face| die.ty.show_source(face)))
            }
        };
        let (verb, holds) = match die.faces {
            DieFaces::Deck(_) => ("draw", "what is left of this deck is"),
            _ => ("show", "this die shows"),
        };
        let message = format!("roll {roll} cannot {verb} `{text}`");
        let help = format!(
            "Check face number {place} of those given. Dice fall left to right and top to \
             bottom, with a roll's first throws before its re-rolls."
        );
        let error = Diagnostic::error("impossible-face", message);
        Box::new(error.label(die.span, format!("{holds} {possible}")).help(help))
    }

    fn format_range(&self, range: Range<usize>) -> String {
        format_faces(self.faces[range].iter().map(|face| face.text.clone()))
    }
}

impl DiceSource for ReplayDice {
    fn begin_throws(&mut self, die: &DieRef, count: usize, is_rethrow: bool) -> ReplayResult {
        self.rolls += usize::from(!is_rethrow);
        self.check_groups(die, count, is_rethrow)?;
        self.check_for_total(die, count)?;
        if self.used + count > self.faces.len() {
            return Err(self.too_few_error(die, count, is_rethrow));
        }
        Ok(())
    }

    fn throw(&mut self, die: &DieRef) -> ReplayResult<usize> {
        let given = self.faces.get(self.used).ok_or_else(|| self.too_few_error(die, 1, false))?;
        self.used += 1;
        let position = match die.faces {
            DieFaces::Numbered(sides) => {
                let face = normalise_face(&given.text).parse().ok();
                face.filter(|face| (1..=sides).contains(face)).map(|face| face - 1)
            }
            DieFaces::Listed(faces) | DieFaces::Deck(faces) => {
                find_face(faces, die.ty, &given.text)
            }
        };
        position.ok_or_else(|| self.impossible_face_error(die, &given.text))
    }

    fn finish(&self) -> ReplayResult {
        let (used, given) = (self.used, self.faces.len());
        if used == given {
            return Ok(());
        }
        let taken = match self.rolls {
            0 => "nothing is rolled".into(),
            last => {
                format!("{given} were given, but roll {last} is the last and ends at face {used}")
            }
        };
        let unused = self.format_range(used..given);
        let error = Diagnostic::error("too-many-dice", format!("too many dice: {taken}"))
            .note(format!("Left over: {unused}."))
            .help(format!("Take {} off the end.", format_count(given - used, "face")));
        Err(Box::new(error))
    }
}

/// Splits faces at commas or spaces. A record or a list keeps its brackets, and a word its quotes.
pub fn split_faces(input: &str) -> impl Iterator<Item = &str> {
    let faces =
        split_outside_quotes(input, |character| character == ',' || character.is_whitespace());
    faces.filter(|face| !face.is_empty())
}

/// The position of the face that the text stands for.
pub fn find_face(faces: &[Value], ty: &Type, text: &str) -> Option<usize> {
    if let Type::Enum(words) = ty {
        let word =
            Value::Word(words.find(&unquote_word(text).unwrap_or_else(|| tidy_spelling(text)))?);
        return faces.iter().position(|face| *face == word);
    }
    let wanted = normalise_face(text);
    faces.iter().position(|face| normalise_face(&ty.show_source(face)) == wanted)
}

/// The canonical spelling of a face: `1` for `+1`, `yes` for `true`.
fn normalise_face(text: &str) -> String {
    let characters = text.nfc().filter(|character| !character.is_whitespace());
    let text: String = characters.map(|c| if matches!(c, '−' | '–') { '-' } else { c }).collect();
    match (text.parse::<i64>(), text.as_str()) {
        (Ok(number), _) => number.to_string(),
        (_, "true") => "yes".into(),
        (_, "false") => "no".into(),
        _ => text,
    }
}

pub(super) fn format_faces(faces: impl ExactSizeIterator<Item = String>) -> String {
    let more = faces.len().saturating_sub(MAX_FACES_LISTED);
    let first = faces.take(MAX_FACES_LISTED).collect::<Vec<_>>().join(", ");
    if more == 0 { first } else { format!("{first} and {more} more") }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Span;

    /// Throws batches of d6, where a negative count means a wave of re-rolls.
    fn replay(groups: &[&[&str]], batches: &[isize]) -> Result<(), String> {
        let die = DieRef { faces: DieFaces::Numbered(6), ty: &Type::INT, span: Span::default() };
        let mut dice = ReplayDice::default();
        groups.iter().for_each(|group| dice.append_group(group.iter().copied()));
        let thrown = batches.iter().try_for_each(|count| {
            dice.begin_throws(&die, count.unsigned_abs(), *count < 0)?;
            (0..count.abs()).try_for_each(|_| dice.throw(&die).map(drop))
        });
        thrown.and_then(|()| dice.finish()).map_err(|mismatch| mismatch.message)
    }

    #[test]
    fn re_rolls_may_share_their_rolls_brackets_or_have_their_own() {
        assert_eq!(replay(&[&["1", "4", "6"], &["2"]], &[2, -1, 1]), Ok(()));
        assert_eq!(replay(&[&["1", "4"], &["6"], &["2"]], &[2, -1, 1]), Ok(()));
    }

    #[test]
    fn brackets_check_the_size_of_each_roll() {
        let groups: &[&[&str]] = &[&["1", "4"], &["6", "2"]];
        let error = |batches| replay(groups, batches).unwrap_err();
        assert_eq!(error(&[3, 1]), "roll 1 takes 3 faces, but was given [1, 4]");
        assert_eq!(error(&[1, 3]), "roll 1 took 1 face, but was given [1, 4]");
    }
}
