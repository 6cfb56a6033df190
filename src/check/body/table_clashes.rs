//! Finds the cases of a table to which two combined house rules give different results.
//!
//! The rows are tried in an order that has every file before those that it extends. That order is
//! immaterial if, wherever rows of unrelated files overlap, they agree or a later change covers them.

use super::BodyChecker;
use super::cases::{RowKeys, coverage_cases};
use crate::check::coverage::{CaseMatrix, KeyColumn, Overlaps, narrowest_type};
use crate::check::house_rules::{Combiner, Fingerprint, cell_fingerprint, fingerprint};
use crate::program::{Expr, Type};
use crate::source::limits::COVERAGE_STEPS;
use crate::source::{FileId, Span};
use crate::syntax::tree::Cell;

/// Past this many in one table, the rest wait until these are settled.
const MAX_CLASHES: usize = 5;
/// Comparing two rows is this much cheaper than a step of a coverage check.
const PAIRS_PER_STEP: usize = 20;

/// A row, or a cell of a grid, as it is written.
struct WrittenCase {
    file: FileId,
    /// Each key's pattern.
    keys: Vec<Fingerprint>,
    results: Vec<Fingerprint>,
    span: Span,
}

impl BodyChecker<'_, '_> {
    /// `results` holds the cells of each of `rows`, in one order of columns.
    pub fn check_table_clashes(
        &mut self,
        subjects: &[Expr],
        rows: &[RowKeys],
        results: &[Vec<&Cell>],
    ) {
        if self.has_errors || subjects.iter().any(|subject| subject.ty == Type::Never) {
            return;
        }
        let (sources, scope) = (self.sources, self.scope());
        let written = rows.iter().zip(results).map(|(row, cells)| {
            let span = cells.iter().map(|cell| cell.span).reduce(Span::to).unwrap_or(row.span);
            let operands = row.alternatives.iter().flatten().map(|pattern| {
                let shape = format!("{:?}", pattern.map(|_| ()));
                let operands = pattern.operands().flat_map(|x| fingerprint(x.span, sources));
                operands.chain([shape]).collect()
            });
            WrittenCase {
                file: sources.rule_file(row.span),
                keys: operands.collect(),
                results: cells.iter().map(|cell| cell_fingerprint(cell, sources)).collect(),
                span,
            }
        });
        let written: Vec<_> = written.collect();
        let column =
            |x: &Expr| KeyColumn { name: self.snippet(x.span).into(), ty: narrowest_type(x) };
        let keys = subjects.iter().map(column).collect();
        let cases =
            CaseMatrix { table: None, span: self.spec.span, keys, rows: coverage_cases(rows) };
        let (overlaps, name) = (Overlaps::new(&cases), &self.spec.name);
        let builds_on = |x: usize, y: usize| scope.sees(written[x].file, written[y].file);
        let (mut found, mut steps) = (Vec::new(), 0);
        'rows: for first in 0..rows.len() {
            let rivals = (first + 1..rows.len()).filter(|&second| {
                !builds_on(first, second)
                    && written[first].results != written[second].results
                    && overlaps.may_overlap([first, second])
            });
            steps += rows.len() / PAIRS_PER_STEP;
            for second in rivals {
                steps += second;
                if steps > COVERAGE_STEPS.max {
                    break;
                }
                let pair = [first, second];
                let mut earlier: Vec<_> = (0..second).collect();
                earlier.retain(|&at| pair.iter().any(|&row| at < row && builds_on(at, row)));
                // Keys that are not constants cover nothing, except the same keys.
                let repeats =
                    |&at: &usize| pair.iter().any(|&x| written[at].keys == written[x].keys);
                if earlier.iter().any(repeats) {
                    continue;
                }
                earlier.retain(|&at| pair.iter().all(|&row| overlaps.may_overlap([at, row])));
                let Some(case) = overlaps.uncovered(pair, &earlier) else { continue };
                let Some(module) = scope.combiner(pair.map(|at| written[at].file)) else {
                    continue;
                };
                let places = [second, first].map(|at| {
                    (written[at].span, format!("this gives `{}`", self.snippet(written[at].span)))
                });
                let when = if case.is_empty() { case } else { format!(" when {case}") };
                let combiner = Combiner { module, sources };
                let advice = format!("give those cases their result, in `amend {name} {{ … }}`");
                let error = combiner.error(&format!("table `{name}`{when}"), places);
                found.push(error.help(combiner.help(&advice)));
                if found.len() == MAX_CLASHES {
                    break 'rows;
                }
            }
            if steps > COVERAGE_STEPS.max {
                let error = COVERAGE_STEPS.exceeded().label(self.spec.span, "too many cases");
                found.push(error.help("Let each house rule give only the rows that it changes."));
                break;
            }
        }
        self.report_all(found);
    }
}
