//! Helps for a tag that is asked for in the wrong way, or from a column that is not typed `Tags`.

use super::BodyChecker;
use super::tags::listed_tags;
use crate::check::messages::error;
use crate::program::{EnumType, Expr, Type};
use crate::source::{Diagnostic, Fix, Help, Span, help};
use crate::syntax::Precedence;
use crate::syntax::tree::Expr as Ast;
use crate::syntax::words::{plain_name, to_identifier, word_source};

/// Each comparison and each unknown column may search a sheet, so only so many cells are looked at.
const MAX_CELLS_SEARCHED: usize = 1_000;

/// A tag that a column has.
struct Tag {
    name: String,
    has_figure: bool,
    /// Gives the column the type `Tags`, if it lacks that.
    declaration: Option<Fix>,
}

impl Tag {
    /// `read` asks for the tag. `None` if the rule does so already.
    fn help(self, read: Option<Fix>) -> Option<Help> {
        let lead = "To read each cell as a list of tags, write";
        Some(match (self.declaration, read) {
            (None, read) => help!("To ask for a tag, write {}.", read?),
            (Some(declaration), None) => help!("{lead} {} after the file's name.", declaration),
            (Some(declaration), Some(read)) => {
                let is_one_file = declaration.span().file == read.span().file;
                help!("{lead} {declaration} after the file's name, and {read} here.")
                    .with(declaration.and(read).only_if(is_one_file))
            }
        })
    }
}

impl BodyChecker<'_, '_> {
    /// For `owner.name` at `span`, where `name` is a tag of `owner` or of one of its columns.
    pub fn tag_field_help(&mut self, owner: &Expr, name: &str, span: Span) -> Option<Help> {
        let text = self.operand(owner.span, Precedence::Postfix);
        if let Some(tag) = self.find_tag(&owner.ty, name) {
            let read = Fix::replace(span, format!("{text}.{}", tag.name));
            let is_read = tag.name == name;
            return tag.help((!is_read).then_some(read));
        }
        let (words, sources) = (self.definitions.enum_of_type(&owner.ty)?, self.sources);
        let key = to_identifier(name);
        words.columns.iter().find_map(|&(heading, at)| {
            // The text is searched first, so that no other column is parsed.
            let rows = words.rows.iter().take(MAX_CELLS_SEARCHED);
            let mut cells = rows.map(|(_, row)| sources.text(row.cells[at].span));
            cells.clone().flat_map(listed_tags).find(|tag| to_identifier(tag.0) == key)?;
            let column = self.definitions.column(&words, (heading, at), span)?;
            let tag = self.find_tag(&column.ty, name)?;
            let read = Fix::replace(span, format!("{text}.{}.{}", word_source(heading), tag.name));
            let is_list = tag.declaration.is_none() || cells.any(is_several);
            tag.help(Some(read)).filter(|_| is_list)
        })
    }

    /// The error for `tag in cell` or `cell == tag` at `span`, or the warning if that is sound but
    /// passes over the cells that list the tag among others.
    pub fn check_tag_test(
        &self,
        (written, cell): (&Ast, &Expr),
        (is_equality, is_negated): (bool, bool),
        span: Span,
    ) -> Option<Diagnostic> {
        if !matches!(&cell.ty, Type::Record(_)) && self.definitions.as_tags(&cell.ty).is_none() {
            return None;
        }
        let text = self.tag_text(written).filter(|text| !is_several(text))?;
        let (name, figure) = listed_tags(text).next()?;
        let tag = self.find_tag(&cell.ty, name)?;
        let found = match &cell.ty {
            Type::Enum(words) if is_equality && words.find(text).is_some() => {
                let has_it = |x| listed_tags(x).any(|x| to_identifier(x.0) == tag.name);
                let list = searched(words).find(|x| is_several(x) && has_it(x))?;
                let message = format!("this matches only a cell that holds `{text}` alone");
                Diagnostic::warning("whole-cell", message)
                    .label(span, format!("`{list}` is another word"))
                    .note("If each cell really is one word, give the column a type of its own.")
            }
            // A misspelt word is likelier than a list, where no cell has one.
            Type::Enum(words) if is_equality && !searched(words).any(is_several) => {
                return None;
            }
            _ => {
                let message = format!("the tag `{text}` is asked for with a dot");
                error("wrong-type", message, span, "this cannot find a tag")
            }
        };
        let read = format!("{}.{}", self.operand(cell.span, Precedence::Postfix), tag.name);
        let read = match (figure, tag.has_figure, is_negated) {
            (Some(figure), _, false) => format!("{read} == {figure}"),
            (Some(figure), _, true) => format!("{read} != {figure}"),
            (None, true, false) => format!("{read} != 0"),
            (None, true, true) => format!("{read} == 0"),
            (None, false, false) => read,
            (None, false, true) => format!("not {read}"),
        };
        Some(found.help(tag.help(Some(Fix::replace(span, read)))?))
    }

    /// The tag that `written` names in cells of type `ty`, or would if they were `Tags`.
    fn find_tag(&self, ty: &Type, written: &str) -> Option<Tag> {
        let name = plain_name(written)?;
        match ty {
            Type::Record(record) if record.tags.is_some() => {
                let field = record.fields.iter().find(|field| field.name == name)?;
                Some(Tag { has_figure: field.ty != Type::Bool, name, declaration: None })
            }
            Type::Enum(words) => {
                let declaration = Some(self.definitions.as_tags(ty)?.clone());
                let tags = searched(words).flat_map(listed_tags);
                let figures = tags.filter(|x| to_identifier(x.0) == name).map(|x| x.1.is_some());
                Some(Tag { has_figure: figures.max()?, name, declaration })
            }
            _ => None,
        }
    }
}

fn searched(words: &EnumType) -> impl Iterator<Item = &str> {
    words.spellings.iter().take(MAX_CELLS_SEARCHED).map(String::as_str)
}

fn is_several(cell: &str) -> bool {
    listed_tags(cell).nth(1).is_some()
}
