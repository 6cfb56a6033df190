//! Matches the words of an amendment to its base's, however each of the two spells them.
//!
//! A word that the base has keeps the base's key and spelling, and a new word never takes a plain
//! name from an old one.

use rustc_hash::FxHashMap;

use crate::check::rows::{cell_name, spelt_words, word_header, word_heading};
use crate::source::Sources;
use crate::syntax::tree::{Amendment, CellKind, Definition, ExprKind, RowSource, Word};
use crate::syntax::words::{find_word, settle_keys, to_identifier};

/// The base's words, by the letters and figures of their spellings.
struct BaseWords(FxHashMap<String, Vec<Word>>);

/// A copy of an enum's or a ladder's amendment, whose words have their final keys.
pub fn align_words(
    base: &Definition,
    amendment: &Amendment,
    sources: &Sources,
) -> Option<Amendment> {
    let (known, mut aligned) = (BaseWords::new(base, sources)?, amendment.clone());
    let mut words = Vec::new();
    match &mut aligned {
        Amendment::Words(added) => {
            for word in added {
                let Some(spelling) = &mut word.spelling else { continue };
                known.align(&mut word.name.text, spelling);
                words.push((&mut word.name.text, Some(&**spelling)));
            }
        }
        Amendment::Rows(RowSource::Inline(rows)) => {
            let (header, rows) = rows.split_first_mut()?;
            let heading = word_heading(base);
            let column =
                header.cells.iter().position(|cell| cell_name(cell) == heading).unwrap_or(0);
            for cell in rows.iter_mut().filter_map(|row| row.cells.get_mut(column)) {
                let CellKind::Entries(entries) = &mut cell.kind else { continue };
                let [entry] = &mut entries[..] else { continue };
                if let ExprKind::Name(name) = &entry.kind
                    && let Some(old) = known.with_key(name).filter(|old| old.spelling != old.key)
                {
                    entry.kind = ExprKind::Word(Box::new(old.clone()));
                }
                if let ExprKind::Word(word) = &mut entry.kind {
                    let Word { key, spelling } = &mut **word;
                    known.align(key, spelling);
                    words.push((key, Some(&**spelling)));
                }
            }
        }
        _ => return None,
    }
    settle_keys(&mut words);
    Some(aligned)
}

impl BaseWords {
    fn new(base: &Definition, sources: &Sources) -> Option<Self> {
        if !matches!(base, Definition::Words(_)) {
            word_header(base)?;
        }
        let mut words = FxHashMap::<_, Vec<Word>>::default();
        for (key, spelling) in spelt_words(base, sources) {
            let alike = words.entry(to_identifier(key)).or_default();
            // A ladder may have a word on several rungs.
            if alike.iter().all(|other| other.key != key) {
                alike.push(Word {
                    key: key.into(),
                    spelling: spelling.unwrap_or_else(|| key.into()),
                });
            }
        }
        Some(Self(words))
    }

    fn with_key(&self, key: &str) -> Option<&Word> {
        self.0.get(&to_identifier(key))?.iter().find(|word| word.key == key)
    }

    fn align(&self, key: &mut String, spelling: &mut String) {
        let Some(alike) = self.0.get(&to_identifier(spelling)) else { return };
        let each = (0..).zip(alike).map(|(at, word)| (at, &*word.key, &*word.spelling));
        match find_word(spelling, each) {
            Some(at) => Word { key: *key, spelling: *spelling } = alike[at as usize].clone(),
            None => key.clone_from(spelling),
        }
    }
}
