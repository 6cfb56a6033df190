//! Builds items and their parts for the grammar's actions.

use super::builder::{Builder, TokenRange};
use super::hints::quoted_name_error;
use super::token::TokenKind;
use super::tree::*;
use super::words::{plain_name, unquote_word};
use crate::source::{Diagnostic, Fix, help};

impl Builder<'_> {
    pub fn doc(&self, range: TokenRange) -> Doc {
        self.docs.doc_for(range)
    }

    pub fn push_item(&mut self, range: TokenRange, kind: ItemKind) {
        let (doc, span) = (self.docs.item_doc(range.clone()), self.span(range.clone()));
        let is_helper = self.qualifiers(range.start).any(|kind| kind == TokenKind::Helper);
        let extent = self.docs.extent(range, span);
        self.tree.items.push(Item { kind, doc, is_helper, extent, span });
    }

    /// The `override` and `helper` that start the line at this token.
    pub fn qualifiers(&self, start: usize) -> impl Iterator<Item = TokenKind> {
        self.tokens[start..].iter().map(|token| token.kind).take_while(|kind| kind.is_qualifier())
    }

    pub fn simple_enum(&self, name: Name, members: Vec<Field>) -> (Name, Definition) {
        if members.is_empty() {
            self.context.report(
                Diagnostic::error("empty-body", format!("enum `{}` has no words", name.text))
                    .label(name.span, "nothing to choose from")
                    .help(format!("List them, as in `enum {} {{ first, second }}`.", name.text)),
            );
            return (name, Definition::Error);
        }
        (name, Definition::Words(members.into_iter().map(|word| self.enum_word(word)).collect()))
    }

    fn enum_word(&self, member: Field) -> EnumWord {
        if !is_bare(&member) && !member.is_error() {
            let word = &member.name.text;
            let error =
                Diagnostic::error("word-with-value", format!("the word `{word}` must stand alone"))
                    .label(member.span, "a word in a list has no type or value");
            self.context.report(error.help(format!(
                "To give words values, write the enum as rows, such as `| name | value |`, \
                 then `| {word} | … |`."
            )));
        }
        match unquote_word(&member.name.text) {
            Some(spelling) => {
                EnumWord { doc: member.doc, ..EnumWord::spelt(&spelling, member.name.span) }
            }
            None => EnumWord { name: member.name, spelling: None, doc: member.doc },
        }
    }

    pub fn record(&self, name: Name, members: Vec<Field>) -> (Name, Definition) {
        (name, Definition::Record(self.check_fields(members)))
    }

    /// Requires a type or a default of each field or parameter.
    pub fn check_fields(&self, mut members: Vec<Field>) -> Vec<Field> {
        for Field { name, .. } in &mut members {
            if let Some(spelling) = unquote_word(&name.text) {
                self.context.report(quoted_name_error(&spelling, name.span));
                name.text = plain_name(&spelling).unwrap_or(spelling);
            }
        }
        for member in members.iter_mut().filter(|member| is_bare(member)) {
            let name = &member.name.text;
            let line = self.context.line_before(member.span).trim_start();
            let help = match line.trim_start_matches("helper ").starts_with("override ") {
                true => format!("Give `{name}` its type from the base, which `wgr show` prints."),
                false => {
                    format!("Give it one, as in `{name}: Int`, `{name}: 0..5` or `{name} = 0`.")
                }
            };
            let message = format!("`{name}` needs a type or a default");
            let error = Diagnostic::error("missing-type", message);
            self.context
                .report(error.label(member.span, "nothing says what this holds").help(help));
            member.default = Some(Expr { kind: ExprKind::Error, span: member.span });
        }
        members
    }

    pub fn member_amendment(&self, members: Vec<Field>) -> Amendment {
        let are_words = members.iter().all(|member| is_bare(member) || member.is_error());
        if are_words && members.iter().any(is_bare) {
            Amendment::Words(members.into_iter().map(|member| self.enum_word(member)).collect())
        } else {
            Amendment::Fields(self.check_fields(members))
        }
    }

    /// `d66` is the only die that is also a type.
    pub fn die_type(&self, index: usize) -> TypeKind {
        let (faces, span) = (self.faces(index), self.tokens[index].span);
        let (low, high) = match faces {
            FaceSpec::Sides(sides) => (1, sides),
            FaceSpec::Fudge => (-1, 1),
            _ => return TypeKind::D66,
        };
        let die = self.context.excerpt(span);
        self.context.report(
            Diagnostic::error("die-as-type", format!("`{die}` is a roll, not a type"))
                .label(span, "a type belongs here")
                .help(help!(
                    "For the numbers that it can show, write {}.",
                    Fix::replace(span, format!("{low}..{high}"))
                )),
        );
        let bound = |value| Some(Box::new(Expr { kind: ExprKind::Int(value), span }));
        TypeKind::Range(bound(low), bound(high))
    }

    pub fn modifier_line(&self, range: TokenRange, kind: ModifierKind) -> ModifierLine {
        ModifierLine { kind, doc: self.doc(range.clone()), span: self.span(range) }
    }

    pub fn rows(&self, range: TokenRange, mut rows: Vec<Row>) -> RowSource {
        if rows.is_empty() {
            let error = Diagnostic::error("empty-body", "there are no rows here");
            let error = error.label(self.span(range.clone()), "a header and rows belong here");
            let help = "Start with a header such as `| score | result |`, then a row to a line.";
            self.context.report(error.help(help));
            rows.push(self.row(range, Vec::new()));
        }
        RowSource::Inline(rows)
    }

    pub fn spreadsheet(
        &self,
        range: TokenRange,
        (path, sheet): (Name, Option<Name>),
        by: Option<Vec<Name>>,
        columns: Option<Vec<Field>>,
    ) -> RowSource {
        let (mut by, mut columns) = (by.unwrap_or_default(), columns.unwrap_or_default());
        // A heading may need quotes, as a word may.
        for name in by.iter_mut().chain(columns.iter_mut().map(|column| &mut column.name)) {
            if let Some(spelling) = unquote_word(&name.text) {
                name.text = spelling;
            }
        }
        let columns = self.check_fields(columns);
        let span = self.span(range);
        RowSource::Spreadsheet(Box::new(SpreadsheetSource { path, sheet, by, columns, span }))
    }

    pub fn row(&self, range: TokenRange, cells: Vec<Cell>) -> Row {
        Row { cells, doc: self.doc(range.clone()), span: self.span(range) }
    }
}

fn is_bare(member: &Field) -> bool {
    member.ty.is_none() && member.default.is_none()
}
