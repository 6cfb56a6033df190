//! Aligns the rows of a house rule's `amend` with the table that they are prepended to.
//!
//! They have a header of their own, so a grid may be amended by plain rows or with its keys in
//! another order, and they may test a key that the table never did.

use super::BodyChecker;
use super::cases::RowKeys;
use super::headers::TableHeader;
use super::tables::RowGroup;
use crate::check::messages::{duplicate, error, format_list, with_suggestion};
use crate::check::rows::cell_name;
use crate::program::{Pattern, PatternTest};
use crate::source::{Diagnostic, Span};
use crate::syntax::tree;

impl<'a> BodyChecker<'_, 'a> {
    /// Checks that an amendment has all the table's columns, since an omitted one has no default.
    pub(super) fn check_amended_header(
        &mut self,
        base_header: &TableHeader,
        amendment: &TableHeader,
    ) -> Option<()> {
        let diagnostic = self
            .check_missing_key(base_header, amendment)
            .or_else(|| self.check_result_columns(base_header, amendment));
        let Some(diagnostic) = diagnostic else { return Some(()) };
        self.report(diagnostic);
        None
    }

    fn check_missing_key(
        &self,
        base_header: &TableHeader,
        amendment: &TableHeader,
    ) -> Option<Diagnostic> {
        let given: Vec<_> =
            amendment.headings().map(|heading| self.normalised_heading(heading)).collect();
        let key = base_header
            .headings()
            .find(|heading| !given.contains(&self.normalised_heading(heading)))?;
        let name = self.snippet(key.span);
        let spans = amendment.results.iter().map(|(_, cell)| cell.span);
        let mut spans = spans.chain(amendment.headings().map(|heading| heading.span));
        Some(
            match spans.find(|&span| self.definitions.suggest(self.snippet(span), [name]).is_some())
            {
                Some(typo) => self.unknown_column_error(typo, base_header),
                None => missing_column_error(name, amendment.span, key.span)
                    .help(format!("Add a column headed `{name}`. A key of `_` takes anything.")),
            },
        )
    }

    fn check_result_columns(
        &self,
        base_header: &TableHeader,
        amendment: &TableHeader,
    ) -> Option<Diagnostic> {
        if amendment.column_key.is_none() {
            for (index, &(position, cell)) in amendment.results.iter().enumerate() {
                let name = cell_name(cell)?;
                let is_known = base_header
                    .column_key
                    .map_or(base_header.result_position(Some(name)).is_some(), |_| index == 0);
                if !is_known {
                    return Some(self.unknown_column_error(cell.span, base_header));
                }
                if amendment.result_position(Some(name)) != Some(position) {
                    let first = amendment.results.iter().find(|x| cell_name(x.1) == Some(name))?.1;
                    return Some(duplicate("column", name, cell.span, first.span));
                }
            }
        }
        let is_given =
            |name| amendment.column_key.is_none() && amendment.result_position(name).is_some();
        let mut needed = base_header.results.iter().filter(|_| self.returns_records(base_header));
        let (_, absent) = needed.find(|(_, cell)| !is_given(cell_name(cell)))?;
        let help = "These rows take the place of the base's, so give them the same header.";
        Some(
            missing_column_error(self.snippet(absent.span), amendment.span, absent.span).help(help),
        )
    }

    fn unknown_column_error(&self, heading: Span, base_header: &TableHeader) -> Diagnostic {
        let results = base_header
            .results
            .iter()
            .filter(|_| base_header.column_key.is_none())
            .map(|(_, x)| x.span);
        let known = base_header.headings().map(|key| key.span).chain(results);
        let known: Vec<_> = known.map(|span| self.snippet(span)).collect();
        let name = self.snippet(heading);
        let message = format!("`{}` has no column `{name}`", self.spec.name);
        let diagnostic = error("not-in-base", message, heading, "not one of its columns")
            .label(base_header.span, "it has these");
        with_suggestion(
            diagnostic,
            heading,
            self.definitions.suggest(name, known.iter().copied()),
            || format!("It has {}. To give it others, `override` it.", format_list(known, "and")),
        )
    }

    /// The distinct keys of all the groups, and for each group the indices of its keys among them.
    /// The base table's come last, where a grid's coverage check expects the column key.
    pub(super) fn merge_headings(
        &self,
        groups: &[RowGroup<'a>],
    ) -> (Vec<&'a tree::Expr>, Vec<Vec<usize>>) {
        let mut all: Vec<(&tree::Expr, String)> = Vec::new();
        let mut key_indices = Vec::new();
        for group in groups {
            let (mut indices, earlier) = (Vec::new(), all.len());
            for heading in group.header.headings() {
                let text = self.normalised_heading(heading);
                let known = (0..earlier).find(|at| all[*at].1 == text && !indices.contains(at));
                indices.push(known.unwrap_or(all.len()));
                all.extend(known.is_none().then_some((heading, text)));
            }
            key_indices.push(indices);
        }
        let added = all.len() - key_indices[0].len();
        all.rotate_right(added);
        key_indices
            .iter_mut()
            .flatten()
            .for_each(|key_index| *key_index = (*key_index + added) % all.len());
        (all.into_iter().map(|(heading, _)| heading).collect(), key_indices)
    }

    /// An amendment is meant to shadow older rows.
    pub(super) fn suppress_shadowed_row_warnings(&mut self, groups: &[RowGroup]) {
        let [_, .., newest] = groups else { return };
        let file = |span| self.definitions.sources.rule_file_span(span).file;
        let is_newest = |span: Span| file(span) == file(newest.header.span);
        self.diagnostics
            .retain(|found| found.code != "unreachable-row" || found.span().is_some_and(is_newest));
    }

    fn normalised_heading(&self, heading: &tree::Expr) -> String {
        match &heading.kind {
            tree::ExprKind::Name(name) => name.clone(),
            tree::ExprKind::Field(owner, field) => {
                format!("{}.{}", self.normalised_heading(owner), field.text)
            }
            _ => self.definitions.sources.text(heading.span).split_whitespace().collect(),
        }
    }
}

/// Expands one group's row to all `width` keys, with wildcards for those that it lacks.
pub fn expand_to_all_keys(
    mut row: RowKeys,
    key_indices: &[usize],
    width: usize,
    is_base: bool,
) -> RowKeys {
    for patterns in &mut row.alternatives {
        let mut all = vec![Pattern(vec![PatternTest::Wildcard]); width];
        patterns
            .drain(..)
            .zip(key_indices)
            .for_each(|(pattern, &key_index)| all[key_index] = pattern);
        *patterns = all;
    }
    RowKeys { column: row.column.filter(|_| is_base), ..row }
}

fn missing_column_error(name: &str, header: Span, base_heading: Span) -> Diagnostic {
    error("missing-column", format!("these rows need a column `{name}`"), header, "in this header")
        .label(base_heading, "the base has this")
}
