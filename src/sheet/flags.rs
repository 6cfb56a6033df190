//! Renders boolean variables as clauses, from the doc comment where the name reads poorly.

use super::grammar::{flag_sentence, is_predicate, starts_with_verb, with_predicate};
use super::writer::{Writer, parameters};
use crate::syntax::DocText;
use crate::syntax::tree::{Expr, Field};

const MAX_DOC_CLAUSE_LENGTH: usize = 60;
const PRONOUNS: [&str; 6] = ["it", "its", "he", "his", "him", "this"];

impl<'a> Writer<'a> {
    /// "charging", "not charging"
    pub fn render_flag(&mut self, name: &'a Expr, holds: bool) -> String {
        let words = self.text(name);
        let param = self.parameter(name).filter(|x| !self.assigned.contains(&*x.name.text));
        match holds {
            true => param.and_then(doc_clause).unwrap_or(words),
            false if starts_with_verb(&words) => flag_sentence("", &words, false, false),
            false => format!("not {words}"),
        }
    }

    /// "unit is not in cover"
    pub fn field_flag(&mut self, owner: &'a Expr, field: &str, holds: bool) -> String {
        let (type_def, is_attribute) = (self.type_entry(owner), self.enum_of(owner).is_some());
        self.needs.definitions.extend(type_def.filter(|_| is_attribute));
        self.is_too_complex |= self.is_intermediate_record(owner);
        let (subject, words) = (self.operand(owner), self.lexicon.to_words(field));
        if self.is_parted_cell(owner) {
            return format!("{words} is {}in {subject}", if holds { "" } else { "not " });
        }
        let fields = type_def.filter(|_| !is_attribute && !is_predicate(&words));
        let fields = fields.map_or(&[][..], |def| parameters(&self.modules.entry(def).definition));
        let doc_clause =
            fields.iter().find(|declared| declared.name.text == field).and_then(doc_clause);
        let is_impersonal = |text: &str| !text.split(' ').any(|word| PRONOUNS.contains(&word));
        match doc_clause.as_deref().and_then(|clause| Some((clause, clause.split_once(' ')?))) {
            Some((_, ("it" | "he", rest))) if is_impersonal(rest) && starts_with_any_verb(rest) => {
                with_predicate(&subject, rest, holds)
            }
            Some((clause, _)) if holds && is_impersonal(clause) && self.has_unique_type(owner) => {
                clause.into()
            }
            _ => flag_sentence(&subject, &words, is_attribute, holds),
        }
    }
}

/// After "it", a word in -s is a verb. "It also fires" and "it charged" are left alone.
fn starts_with_any_verb(words: &str) -> bool {
    let is_negative = words.split(' ').any(|word| matches!(word, "no" | "not"));
    let first = words.split(' ').next().unwrap_or_default();
    !is_negative && (starts_with_verb(words) || (first.ends_with('s') && first != "always"))
}

/// The clause after "Whether" in a field's doc, if it is short and simple.
fn doc_clause(named: &Field) -> Option<String> {
    let doc = DocText::new(&named.doc).text();
    let clause = doc.strip_prefix("Whether ")?.strip_suffix('.')?;
    let is_simple = clause.chars().all(|c| c.is_alphanumeric() || " -'’".contains(c))
        && !clause.split(' ').any(|word| matches!(word, "and" | "or"));
    (is_simple && clause.len() <= MAX_DOC_CLAUSE_LENGTH).then(|| clause.into())
}
