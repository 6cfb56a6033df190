//! Words a plot as a form would: `attacker.vbu` is "Attacker: VBU", and `class_a` is "Class A".
//!
//! It works on text, since much of what a plot says is the question as it was typed, or a sentence
//! that the text report shares. What has no plainer reading, such as a script, stays as typed.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::check::{ModuleRef, Setting, SweepInput};
use crate::program::EnumType;
use crate::sheet::{Lexicon, split_title};
use crate::source::english::capitalise;
use crate::source::{Sources, library};
use crate::study::RESULT;
use crate::syntax::words::{is_identifier, is_name, split_outside_quotes, unquote_word};

const COMPARISONS: [(&str, &str); 6] = [
    ("==", "is"),
    ("!=", "is not"),
    (">=", "is at least"),
    ("<=", "is at most"),
    (">", "is above"),
    ("<", "is below"),
];
/// The methods that a form offers for a list, with their labels.
pub const LIST_SUMMARIES: [(&str, &str); 2] = [(".sum()", ", in all"), (".len()", ", how many")];
const CONNECTIVES: [&str; 6] = ["and", "or", "not", "in", "yes", "no"];
/// A longer text is cut short when it is drawn, and is not worth taking apart.
const MAX_LENGTH: usize = 2_000;
const MAX_DEPTH: usize = 8;

pub struct Wording {
    lexicon: Lexicon,
    /// By name: each enum's words, and the free names that stand for a part of an input.
    labels: FxHashMap<String, String>,
    sources: Sources,
}

/// A record, a call or a list, taken apart.
struct Group<'t> {
    name: &'t str,
    /// Each with its name, unless it is a list's item.
    entries: Vec<(Option<&'t str>, &'t str)>,
}

impl Wording {
    pub fn new(sources: &Sources, enums: &[Arc<EnumType>]) -> Self {
        let (lexicon, mut labels) = (Lexicon::from_docs(sources), FxHashMap::default());
        for ty in enums {
            for (at, key) in (0..).zip(&ty.words) {
                labels.entry(key.clone()).or_insert_with(|| lexicon.word_label(ty, at));
            }
        }
        Self { lexicon, labels, sources: sources.clone() }
    }

    /// Learns the free names in a call that are spelt as their place, such as `units_2_dp`.
    pub fn with_places_in(mut self, call: Option<&str>) -> Self {
        let mut worklist = vec![(String::new(), String::new(), call.unwrap_or_default(), 0)];
        while let Some((name, label, text, depth)) = worklist.pop() {
            if name.strip_prefix('_') == Some(text) {
                self.labels.insert(text.into(), label.trim_start_matches(": ").into());
            }
            let group = Group::parse(text).filter(|_| depth < MAX_DEPTH);
            for (number, (field, value)) in (1..).zip(group.into_iter().flat_map(|x| x.entries)) {
                let (step, step_label) = match field {
                    Some(field) => (field.into(), format!(": {}", self.lexicon.to_label(field))),
                    None => (number.to_string(), format!(" {number}")),
                };
                worklist.push((
                    format!("{name}_{step}"),
                    label.clone() + &step_label,
                    value,
                    depth + 1,
                ));
            }
        }
        self
    }

    /// The title that the module's documentation gives it.
    pub fn module(&self, module: &ModuleRef) -> String {
        let name = module.to_string();
        if let ModuleRef::Combined(parts) = module {
            return parts.iter().map(|part| self.module(part)).collect::<Vec<_>>().join(" + ");
        }
        let first = self.text_of(module).and_then(|text| text.lines().next()?.strip_prefix("##"));
        let stem = Path::new(&name).file_stem().unwrap_or_default().to_string_lossy();
        split_title(&stem, &Vec::from_iter(first.map(|line| line.trim().into()))).0
    }

    pub fn text_of(&self, module: &ModuleRef) -> Option<&str> {
        let name = module.to_string();
        match module {
            ModuleRef::Combined(_) => None,
            ModuleRef::Library(_) => library::find(&name).map(|found| found.text),
            ModuleRef::File(_) => self.sources.files().find(|x| x.name == name).map(|x| &*x.text),
        }
    }

    /// An input, a field or an expression, as a heading.
    pub fn name(&self, text: &str) -> String {
        match text.trim() {
            RESULT => capitalise(RESULT),
            text if text.starts_with(RESULT) => capitalise(&self.expression(text)),
            text => self.expression(text),
        }
    }

    /// For use inside a sentence: "Loser is Defender".
    pub fn expression(&self, text: &str) -> String {
        self.reword(text).map_or_else(|| text.into(), |(words, _)| words)
    }

    /// What follows "chance": "that Hits is at least 3", or "of Routed".
    pub fn clause(&self, text: &str) -> String {
        match self.reword(text) {
            Some((words, true)) => format!("that {words}"),
            _ => format!("of {}", self.expression(text)),
        }
    }

    /// A value, either as a setting gives it or as the text report shows it.
    pub fn value(&self, text: &str) -> String {
        self.nested_value(text, &[], 0)
    }

    pub fn input_value(&self, input: &SweepInput, position: usize) -> String {
        self.value(&input.label(position))
    }

    /// The rule that a question asks for, unless it is some other script, and the inputs that it
    /// fixes, whether in a call or by settings.
    pub fn question(
        &self,
        text: Option<&str>,
        settings: &[Setting],
        swept: &[&str],
    ) -> (Option<String>, Vec<String>) {
        let text = text.unwrap_or_default().trim();
        let call = Group::parse(text).filter(|call| is_name(call.name));
        let rule = call.as_ref().map(|call| call.name).or(is_name(text).then_some(text));
        let arguments = call.iter().flat_map(|call| &call.entries);
        let arguments = arguments.map(|(name, value)| (name.unwrap_or_default(), *value));
        let all = arguments.chain(settings.iter().map(|each| (&*each.name, &*each.value)));
        let fixed = all.filter(|(name, value)| !swept.contains(name) && !swept.contains(value));
        let fixed = fixed.map(|(name, value)| (name, self.nested_value(value, swept, 0)));
        let fixed = fixed.filter(|(_, value)| !value.is_empty());
        let fixed = fixed.map(|(name, value)| format!("{} = {value}", self.name(name)));
        (rule.map(|rule| self.lexicon.to_label(rule)), fixed.collect())
    }

    /// Rewords the code in a sentence of the text report: what is in backticks, each `name=value`,
    /// and each name with an underscore.
    pub fn sentence(&self, text: &str) -> String {
        let pieces = text.split('`').enumerate().map(|(at, piece)| match at % 2 {
            0 => self.prose(piece),
            _ => format!("‘{}’", self.expression(piece)),
        });
        pieces.collect()
    }

    fn prose(&self, text: &str) -> String {
        let (mut words, mut follows_setting) = (Vec::<String>::new(), false);
        for word in split_outside_quotes(text, |letter| letter == ' ') {
            let code = word.trim_end_matches([',', '.', ':', ';']);
            let is_path = |path: &str| path.split('.').all(is_name) && !path.ends_with(".wgr");
            let setting = code.split_once('=').filter(|(name, _)| is_path(name));
            words.last_mut().into_iter().for_each(|last| {
                last.extend((follows_setting && setting.is_some()).then_some(','));
            });
            follows_setting = setting.is_some() && code == word;
            let reworded = match setting {
                Some((name, value)) => format!("{} = {}", self.name(name), self.value(value)),
                None if code.contains('_') && is_path(code) => self.path(code),
                None => code.into(),
            };
            words.push(reworded + &word[code.len()..]);
        }
        words.join(" ")
    }

    /// Leaves out the entries that are among the `swept` names.
    fn nested_value(&self, text: &str, swept: &[&str], depth: usize) -> String {
        let text = text.trim();
        let Some(Group { name, entries }) = Group::parse(text).filter(|_| depth < MAX_DEPTH) else {
            return self.word(text);
        };
        if entries.is_empty() {
            return if name.is_empty() { "none".into() } else { self.path(name) };
        }
        let kept = entries.iter().filter(|(_, value)| !swept.contains(value));
        let kept = kept.map(|(field, value)| (field, self.nested_value(value, swept, depth + 1)));
        let kept = kept.filter(|(_, value)| !value.is_empty()).map(|(field, value)| match field {
            Some(field) => format!("{}: {value}", self.lexicon.to_label(field)),
            None => value,
        });
        let inside = kept.collect::<Vec<_>>().join(", ");
        // A call's name matters, and a record's does not.
        match name.starts_with(char::is_lowercase) && !name.contains('.') {
            true => format!("{} ({inside})", self.path(name)),
            false if depth == 0 || inside.is_empty() => inside,
            false => format!("({inside})"),
        }
    }

    /// A spelling stays as it is.
    fn word(&self, text: &str) -> String {
        let bare = text.split_once('.').filter(|(ty, _)| is_type_name(ty));
        let bare = bare.map_or(text, |(_, word)| word);
        match unquote_word(bare) {
            Some(spelling) => spelling,
            None if let Some(label) = self.labels.get(bare) => label.clone(),
            None if is_name(bare) && !bare.contains(char::is_uppercase) => self.path(bare),
            None => text.into(),
        }
    }

    /// `units[2].dp` is "Units 2: DP". An enum's name before a word is dropped, as `result.` is.
    fn path(&self, path: &str) -> String {
        if path == RESULT {
            return format!("the {RESULT}");
        }
        let own = path.split_once('.').filter(|(owner, _)| *owner == RESULT || is_type_name(owner));
        let own = own.map_or(path, |(_, rest)| rest);
        let step = |step: &str| self.lexicon.to_label(&step.replace(['[', ']'], " "));
        let steps = || own.split('.').map(step).collect::<Vec<_>>().join(": ");
        self.labels.get(own).cloned().unwrap_or_else(steps)
    }

    /// The words, and whether they state a comparison. `None` if it is clearer as typed.
    fn reword(&self, text: &str) -> Option<(String, bool)> {
        if text.len() > MAX_LENGTH || text.starts_with("--") {
            return None;
        }
        let (mut words, mut rest, mut depth, mut compares) = (String::new(), text.trim(), 0, false);
        while let Some(first) = rest.chars().next() {
            let comparison = COMPARISONS.iter().find(|(sign, _)| rest.starts_with(sign));
            let length = match first {
                _ if let Some((sign, phrase)) = comparison => {
                    if depth == 0 {
                        (words, compares) = (format!("{} {phrase} ", words.trim_end()), true);
                        rest = rest[sign.len()..].trim_start();
                        continue;
                    }
                    words += sign;
                    sign.len()
                }
                ';' | '=' | '{' | '#' | '\n' => return None,
                '"' => {
                    let length = rest[1..].find('"')? + 2;
                    words += &rest[1..length - 1];
                    length
                }
                _ if first.is_alphanumeric() || first == '_' => {
                    self.reword_path(rest, &mut words)?
                }
                _ => {
                    depth += i32::from("([".contains(first)) - i32::from(")]".contains(first));
                    words.push(first);
                    first.len_utf8()
                }
            };
            rest = &rest[length..];
        }
        Some((words, compares))
    }

    /// Adds the words for the path, number or dice that `text` starts with, and returns its length.
    fn reword_path(&self, text: &str, words: &mut String) -> Option<usize> {
        let is_inside = |letter: char| !letter.is_ascii() || letter.is_ascii_alphanumeric();
        let mut length = 0;
        loop {
            let rest = &text[length..];
            length += rest.find(|x| !is_inside(x) && x != '_' && x != '.').unwrap_or(rest.len());
            let index = text[length..].strip_prefix('[').and_then(|rest| rest.split_once(']'));
            match index.filter(|(number, _)| number.parse::<u32>().is_ok()) {
                Some((number, _)) => length += number.len() + 2,
                None => break,
            }
        }
        let (path, rest) = text.split_at(length);
        let root = path.split(['.', '[']).next().unwrap_or_default();
        let summary = LIST_SUMMARIES.iter().find_map(|(method, label)| {
            Some((text.get(..length + 2)?.strip_suffix(method)?, label))
        });
        match summary {
            _ if ["for", "if", "match"].contains(&path) => return None,
            _ if !is_name(root) || CONNECTIVES.contains(&path) => *words += path,
            Some((list, label)) => {
                *words += &(self.path(list) + label);
                length += 2;
            }
            None if path.strip_suffix('.').is_some_and(is_type_name) && rest.starts_with('"') => {}
            None if rest.starts_with('(') || path.contains("..") => *words += path,
            None => *words += &self.path(path),
        }
        Some(length)
    }
}

fn is_type_name(text: &str) -> bool {
    is_name(text) && text.starts_with(char::is_uppercase)
}

impl<'t> Group<'t> {
    /// `None` unless it is a list, or all its entries have names.
    fn parse(text: &'t str) -> Option<Self> {
        let open = text.find(['(', '[']).filter(|_| text.len() <= MAX_LENGTH)?;
        let (name, is_list) = (&text[..open], text.starts_with('['));
        let inside = text[open + 1..].strip_suffix(if is_list { ']' } else { ')' })?;
        // In `(a) + (b)`, the brackets at the ends are no pair.
        let is_whole = split_outside_quotes(text, |letter| letter == ' ').count() == 1;
        if !is_whole || !(name.is_empty() || name.split('.').all(is_identifier)) {
            return None;
        }
        let entries = split_outside_quotes(inside, |letter| letter == ',').map(str::trim);
        let entries = entries.filter(|entry| !entry.is_empty()).map(|entry| match is_list {
            true => Some((None, entry)),
            false => {
                let (field, value) = entry.split_once(':').filter(|(field, _)| is_name(field))?;
                Some((Some(field), value.trim()))
            }
        });
        Some(Self { name, entries: entries.collect::<Option<_>>()? })
    }
}
