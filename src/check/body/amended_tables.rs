//! Aligns the rows of a house rule's `amend` with the table that they are prepended to.
//!
//! They have a header of their own, so a grid may be amended by plain rows or with its keys in
//! another order, and they may test a key that the table never did.

use super::BodyChecker;
use super::cases::RowKeys;
use super::headers::Header;
use super::tables::RowGroup;
use crate::check::messages::{duplicate, error, format_list, with_suggestion};
use crate::check::rows::cell_name;
use crate::program::{Pattern, PatternTest};
use crate::source::{Diagnostic, Span};
use crate::syntax::tree::{self, Expr as Ast};

impl<'a> BodyChecker<'_, 'a> {
    /// Checks that an amendment has all the table's columns, since an omitted one has no default.
    pub fn check_amendment(&mut self, base: &Header, amendment: &Header) -> Option<()> {
        let missing_key = self.check_missing_key(base, amendment);
        let diagnostic = missing_key.or_else(|| self.check_result_columns(base, amendment));
        let Some(diagnostic) = diagnostic else { return Some(()) };
        self.report(diagnostic);
        None
    }

    fn check_missing_key(&self, base: &Header, amendment: &Header) -> Option<Diagnostic> {
        let given: Vec<_> = amendment.headings().map(|heading| self.key_name(heading)).collect();
        let key = base.headings().find(|heading| !given.contains(&self.key_name(heading)))?;
        let name = self.snippet(key.span);
        let spans = amendment.results.iter().map(|(_, cell)| cell.span);
        let mut spans = spans.chain(amendment.headings().map(|heading| heading.span));
        if let Some(typo) =
            spans.find(|&x| self.definitions.suggest(self.snippet(x), [name]).is_some())
        {
            return Some(self.unknown_column_error(typo, base));
        }
        let help = format!("Add a column headed `{name}`. A key of `_` takes anything.");
        Some(missing_column_error(name, amendment.span, key.span).help(help))
    }

    fn check_result_columns(&self, base: &Header, amendment: &Header) -> Option<Diagnostic> {
        if amendment.column_key.is_none() {
            for (index, &(position, cell)) in amendment.results.iter().enumerate() {
                let name = cell_name(cell)?;
                let is_known = base
                    .column_key
                    .map_or(base.result_position(Some(name)).is_some(), |_| index == 0);
                if !is_known {
                    return Some(self.unknown_column_error(cell.span, base));
                }
                if amendment.result_position(Some(name)) != Some(position) {
                    let first = amendment.results.iter().find(|x| cell_name(x.1) == Some(name))?.1;
                    return Some(duplicate("column", name, cell.span, first.span));
                }
            }
        }
        let is_given =
            |name| amendment.column_key.is_none() && amendment.result_position(name).is_some();
        let mut needed = base.results.iter().filter(|_| self.returns_records(base));
        let (_, absent) = needed.find(|(_, cell)| !is_given(cell_name(cell)))?;
        let help = "These rows take the place of the base's, so give them the same header.";
        let missing = missing_column_error(self.snippet(absent.span), amendment.span, absent.span);
        Some(missing.help(help))
    }

    fn unknown_column_error(&self, heading: Span, base: &Header) -> Diagnostic {
        let results = base.results.iter().filter(|_| base.column_key.is_none()).map(|x| x.1.span);
        let known = base.headings().map(|key| key.span).chain(results);
        let known: Vec<_> = known.map(|span| self.snippet(span)).collect();
        let name = self.snippet(heading);
        let message = format!("`{}` has no column `{name}`", self.spec.name);
        let diagnostic = error("not-in-base", message, heading, "not one of its columns")
            .label(base.span, "it has these");
        let near = self.definitions.suggest(name, known.iter().copied());
        with_suggestion(diagnostic, heading, near, || {
            format!("It has {}. To give it others, `override` it.", format_list(known, "and"))
        })
    }

    /// The distinct keys of all the groups, and for each group the indices of its keys among them.
    /// The base table's come last, where a grid's coverage check expects the column key.
    pub fn merge_headings(&self, groups: &[RowGroup<'a>]) -> (Vec<&'a Ast>, Vec<Vec<usize>>) {
        let mut all: Vec<(&Ast, String)> = Vec::new();
        let mut key_indices = Vec::new();
        for group in groups {
            let (mut indices, earlier) = (Vec::new(), all.len());
            for heading in group.header.headings() {
                let text = self.key_name(heading);
                let known = (0..earlier).find(|at| all[*at].1 == text && !indices.contains(at));
                indices.push(known.unwrap_or(all.len()));
                all.extend(known.is_none().then_some((heading, text)));
            }
            key_indices.push(indices);
        }
        let added = all.len() - key_indices[0].len();
        all.rotate_right(added);
        key_indices.iter_mut().flatten().for_each(|at| *at = (*at + added) % all.len());
        (all.into_iter().map(|(heading, _)| heading).collect(), key_indices)
    }

    /// An amendment is meant to shadow older rows.
    pub fn suppress_shadowed_row_warnings(&mut self, groups: &[RowGroup]) {
        let [_, .., newest] = groups else { return };
        let file = |span| self.sources.rule_file(span);
        let is_newest = |span: Span| file(span) == file(newest.header.span);
        self.diagnostics
            .retain(|found| found.code != "unreachable-row" || found.span().is_some_and(is_newest));
    }

    fn key_name(&self, heading: &Ast) -> String {
        match &heading.kind {
            tree::ExprKind::Name(name) => name.clone(),
            tree::ExprKind::Field(owner, field) => {
                format!("{}.{}", self.key_name(owner), field.text)
            }
            _ => self.sources.text(heading.span).split_whitespace().collect(),
        }
    }
}

/// Expands one group's row to all `width` keys, with wildcards for those that it lacks.
pub fn pad_keys(mut row: RowKeys, indices: &[usize], width: usize, is_base: bool) -> RowKeys {
    for patterns in &mut row.alternatives {
        let mut all = vec![Pattern(vec![PatternTest::Wildcard]); width];
        patterns.drain(..).zip(indices).for_each(|(pattern, &at)| all[at] = pattern);
        *patterns = all;
    }
    RowKeys { column: row.column.filter(|_| is_base), ..row }
}

fn missing_column_error(name: &str, header: Span, base_heading: Span) -> Diagnostic {
    error("missing-column", format!("these rows need a column `{name}`"), header, "in this header")
        .label(base_heading, "the base has this")
}
