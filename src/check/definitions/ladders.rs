//! Checks a ladder's rungs, and ranks its words by their keys.

use rustc_hash::FxHashSet;

use super::{Definitions, EnumInfo};
use crate::check::body::{BodyChecker, FunctionSpec};
use crate::check::coverage::{self, KeyColumn, LadderCoverage, RungPattern};
use crate::check::ir_builders::{constant_pattern, nothing};
use crate::check::messages::{error, format_count};
use crate::check::rows::{TableRows, cell_name, key_column, word_column};
use crate::check::symbol_table::{DefId, DefInfo};
use crate::check::types::{bounds, describe};
use crate::program::{Pattern, Type, Value};
use crate::source::{Fix, help};
use crate::syntax::tree::{Cell, Field, Row};

impl<'a> Definitions<'a> {
    pub fn enum_from_ladder(
        &mut self,
        def: DefId,
        params: &'a [Field],
        table: &TableRows<'a>,
    ) -> Option<EnumInfo<'a>> {
        let DefInfo { name, definition, .. } = self.symbols[def];
        let key = self.ladder_key(def, params)?;
        let columns =
            [key_column(definition, table.header)?, word_column(definition, table.header)];
        self.check_ladder_header(&key, table.header, columns[0])?;
        let rows = self.rows_by_word(table, columns[1]);
        let cells: Vec<_> = rows.iter().map(|(_, row)| &row.cells[columns[0]]).collect();
        let patterns = self.rung_patterns(def, &cells);
        let is_complete =
            table.is_complete && patterns.iter().flatten().count() == table.rows.len();
        let each =
            patterns.into_iter().zip(cells).zip(&rows).map(|((pattern, cell), (word, _))| {
                let pattern = pattern.unwrap_or(Pattern(Vec::new()));
                RungPattern { pattern, word: (*word).into(), span: cell.span }
            });
        let rungs: Vec<_> = each.collect();

        let ascending: Vec<_> =
            coverage::ascending_rung_order(&key.ty, &rungs).iter().map(|&at| rows[at].0).collect();
        let (order, noncontiguous_word) = rank_words(ascending, rows.iter().map(|&(word, _)| word));
        let mut words =
            EnumInfo::new(def.0 as u32, &name.text, &order, noncontiguous_word.is_none());
        words.noncontiguous_word = noncontiguous_word;
        words.columns = self.columns_of(table.header, &columns);
        words.rows = rows.iter().map(|&(word, row)| (words.positions[word], row)).collect();
        let spans = rows.iter().map(|(_, row)| columns.map(|column| row.cells[column].span));
        words.rungs = rungs.iter().map(|rung| rung.pattern.clone()).zip(spans).collect();
        if is_complete {
            let ladder = LadderCoverage { name: name.text.clone(), span: name.span, key, rungs };
            self.diagnostics.extend(coverage::check_ladder(ladder));
        }
        (!rows.is_empty()).then_some(words)
    }

    fn ladder_key(&mut self, def: DefId, params: &'a [Field]) -> Option<KeyColumn> {
        let DefInfo { name, scope, .. } = self.symbols[def];
        let key_error = |span, label| {
            let message = format!("ladder `{}` must take one whole number", name.text);
            let help = format!(
                "Give it one, as in `{}(score: Int)`. For other keys, use a `table`.",
                name.text
            );
            error("ladder-key", message, span, label).help(help)
        };
        let [param] = params else {
            let label = format!("it has {}", format_count(params.len(), "parameter"));
            return self.reject(key_error(name.span, label));
        };
        let ty = match (&param.ty, &param.default) {
            (Some(ty), _) => self.resolve_type(scope, ty),
            (None, default) => {
                let (default, name) = (default.as_ref()?, &param.name.text);
                self.eval_constant(scope, default, None, name, "this default")?.ty
            }
        };
        let label = match ty {
            _ if bounds(&ty).is_some() => {
                return Some(KeyColumn { name: param.name.text.clone(), ty });
            }
            Type::Never => return None,
            Type::Number => "this may be a fraction".into(),
            _ => format!("this is {}", describe(&ty)),
        };
        self.reject(key_error(param.span, label))
    }

    fn check_ladder_header(&mut self, key: &KeyColumn, header: &Row, column: usize) -> Option<()> {
        let name = &key.name;
        let help = format!("Name the key and then the words, as in `| {name} | result |`.");
        let (message, span) = match &header.cells[column] {
            _ if header.cells.len() < 2 => {
                ("this ladder has no column of words".into(), header.span)
            }
            cell if cell_name(cell) == Some(name) => return Some(()),
            cell if cell_name(cell).is_none() => {
                let diagnostic =
                    error("bad-header", "this ladder has no header", header.span, "this is a rung");
                let is_plain =
                    header.cells.len() == 2 && !self.sources.is_in_spreadsheet(header.span);
                let fix =
                    Fix::before(header.span, format!("| {name} | result |\n  ")).only_if(is_plain);
                return self.reject(diagnostic.help(help!("Put {} above it.", fix)));
            }
            cell => (format!("this ladder has no column headed `{name}`"), cell.span),
        };
        self.diagnostics.push(error("bad-header", message, span, "in this header").help(help));
        (header.cells.len() >= 2).then_some(())
    }

    fn rung_patterns(&mut self, def: DefId, cells: &[&'a Cell]) -> Vec<Option<Pattern<Value>>> {
        let (scope, span) = (self.symbols[def].scope, self.symbols[def].name.span);
        let mut patterns = Vec::new();
        let mut lowered = BodyChecker::lower(self, FunctionSpec::hidden(scope, span), |body| {
            let lowered = cells.iter().map(|cell| body.lower_key(cell, &Type::INT));
            patterns = lowered.map(|key| constant_pattern(&key)).collect();
            nothing(span)
        });
        self.take_diagnostics(&mut lowered);
        patterns
    }
}

/// Returns the words by first occurrence in `ascending`, then any absent from it; and the first
/// word that recurs non-adjacently.
fn rank_words<'a>(
    mut ascending: Vec<&'a str>,
    source_order: impl Iterator<Item = &'a str>,
) -> (Vec<&'a str>, Option<&'a str>) {
    ascending.dedup();
    let mut seen = FxHashSet::default();
    let (mut order, repeated): (Vec<_>, Vec<_>) =
        ascending.iter().partition(|word| seen.insert(**word));
    order.extend(source_order.filter(|word| seen.insert(word)));
    (order, repeated.first().copied())
}
