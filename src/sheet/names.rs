//! Converts identifiers to display text: `light_horse` is "Light horse".

use rustc_hash::{FxHashMap, FxHashSet};

use crate::program::EnumType;
use crate::source::Sources;
use crate::source::english::capitalise;

/// These stay in lower case inside a title.
const MINOR_WORDS: [&str; 14] =
    ["a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with"];

/// An identifier in sentence case.
pub fn humanise(name: &str) -> String {
    capitalise(&Lexicon::default().to_words(name))
}

/// The abbreviations that a game's own prose spells in capitals, such as "VBU" and "DPs".
#[derive(Default)]
pub struct Lexicon(FxHashMap<String, String>);

impl Lexicon {
    pub fn new<'a>(prose: impl Iterator<Item = &'a str>) -> Self {
        const MAX_ABBREVIATION_LENGTH: usize = 4;
        let (mut spellings, mut ordinary) = (FxHashMap::default(), FxHashSet::default());
        // What is in braces or backticks is code, which says nothing of how a word is spelt.
        let outside_braces = prose.flat_map(|text| text.split(['{', '}']).step_by(2));
        let outside_code = outside_braces.flat_map(|text| text.split('`').step_by(2));
        for word in outside_code.flat_map(|text| text.split(|c: char| !c.is_alphanumeric())) {
            let stem = word.strip_suffix('s').unwrap_or(word);
            if (2..=MAX_ABBREVIATION_LENGTH).contains(&stem.len())
                && stem.chars().all(char::is_uppercase)
            {
                spellings.insert(stem.to_lowercase(), stem.to_owned());
                spellings.insert(stem.to_lowercase() + "s", format!("{stem}s"));
            } else {
                ordinary.insert(word.to_lowercase());
            }
        }
        spellings.retain(|lowercase, _| !ordinary.contains(lowercase));
        Self(spellings)
    }

    /// From the doc comments of every file, less their example commands and their references.
    pub fn from_docs(sources: &Sources) -> Self {
        let lines = sources.files().flat_map(|file| file.text.lines());
        let docs = lines.filter_map(|line| Some(line.split_once("##")?.1.trim()));
        Self::new(docs.filter(|doc| !doc.starts_with("wgr ")))
    }

    /// For use inside a sentence.
    pub fn to_words(&self, name: &str) -> String {
        let parts = split_identifier(name);
        let spelt = parts.iter().enumerate().map(|(position, part)| {
            let mut letters = part.chars();
            let is_code = letters.next().is_some() && letters.all(|c| c.is_ascii_digit());
            let is_article = part == "a" && position + 1 < parts.len();
            match self.0.get(part) {
                Some(spelling) => spelling.clone(),
                None if is_code && !is_article => part.to_uppercase(),
                None => part.clone(),
            }
        });
        spelt.collect::<Vec<_>>().join(" ")
    }

    /// Sentence case, for the start of a cell.
    pub fn to_label(&self, name: &str) -> String {
        capitalise(&self.to_words(name))
    }

    /// An enum's word inside a sentence: as its author spelt it, unless that was as a name.
    pub fn word_text(&self, ty: &EnumType, position: u32) -> String {
        ty.spelling(position)
            .map_or_else(|| self.to_words(&ty.words[position as usize]), String::from)
    }

    /// An enum's word at the start of a cell.
    pub fn word_label(&self, ty: &EnumType, position: u32) -> String {
        ty.spelling(position)
            .map_or_else(|| self.to_label(&ty.words[position as usize]), String::from)
    }

    /// Title case, which tells the reader that the definition is on the sheet.
    pub fn to_title(&self, name: &str) -> String {
        let words = self.to_words(name);
        let last = words.matches(' ').count();
        let is_minor = |word, at| MINOR_WORDS.contains(&word) && at < last;
        let each = words.split(' ').zip(0..);
        let each = each.map(|(x, at)| if is_minor(x, at) { x.into() } else { capitalise(x) });
        capitalise(&each.collect::<Vec<_>>().join(" "))
    }
}

/// The words of `light_horse` or `LightHorse`, in lower case unless they are all capitals.
pub fn split_identifier(name: &str) -> Vec<String> {
    let (mut spaced, mut follows_lowercase) = (String::new(), false);
    for letter in name.chars() {
        spaced.extend((follows_lowercase && letter.is_uppercase()).then_some(' '));
        spaced.push(if letter == '_' { ' ' } else { letter });
        follows_lowercase = letter.is_lowercase();
    }
    let lowercase = |part: &str| match part.chars().any(char::is_lowercase) {
        true => part.to_lowercase(),
        false => part.into(),
    };
    spaced.split_whitespace().map(lowercase).collect()
}

/// Plain text as Markdown, for use in a doc.
pub fn escape_doc(text: &str) -> String {
    let escape = |letter: char| letter.is_ascii_punctuation().then_some('\\');
    text.chars().flat_map(|letter| escape(letter).into_iter().chain([letter])).collect()
}

/// "unit’s", "our"
pub fn possessive(owner: &str) -> String {
    match owner {
        "us" => "our".into(),
        "them" => "their".into(),
        "you" => "your".into(),
        _ if owner.ends_with('s') => format!("{owner}’"),
        _ => format!("{owner}’s"),
    }
}

/// A number with a true minus sign.
pub fn format_number(number: impl ToString) -> String {
    number.to_string().replace('-', "−")
}
