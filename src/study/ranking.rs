//! Keeps the cells of a sweep with the greatest or the least figure, as they are solved.
//!
//! The candidates are sorted and cut back whenever they double, so memory follows the number that
//! are wanted. Figures that differ only by rounding tie, and ties keep the order of the sweep.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::num::NonZeroU64;

use super::figure::{has_figure, no_figure_error};
use super::metric::{CellFailure, Failures, Metric};
use super::number::{ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE};
use super::{Number, ResultPart, Sweep, SweepCell, leaf_parts, value_indices};
use crate::check::SweepInput;
use crate::program::Type;
use crate::source::english::quoted_list;
use crate::source::{Diagnostic, Vocabulary};

/// How many candidates may gather beyond twice those that are wanted.
const SPARE_CANDIDATES: usize = 64;

/// How the cells were ranked, and what became of those that are not shown.
#[derive(Clone)]
pub struct Ranking {
    pub is_best: bool,
    pub count: usize,
    /// The positions of the inputs that have a ranking for each of their values.
    pub per: Vec<usize>,
    /// How many cells have a figure.
    pub ranked: usize,
    /// How many are left out, though they tie with the last that is kept.
    pub tied: usize,
    /// The reasons why the other cells have no figure.
    pub unranked: Vec<CellFailure>,
}

pub struct Ranker {
    ranking: Ranking,
    part: ResultPart,
    metric: Metric,
    /// By the indices of the values of `per`.
    groups: BTreeMap<Vec<usize>, Vec<Candidate>>,
    failures: Failures,
}

struct Candidate {
    cell: SweepCell,
    figure: Number,
    slack: f64,
    /// How many cells were cut that tie with it.
    cut_ties: usize,
}

/// What a request asks of the ranking.
pub struct RankingOptions<'a> {
    pub best: Option<NonZeroU64>,
    pub worst: Option<NonZeroU64>,
    pub per: &'a [String],
    pub has_target: bool,
}

impl RankingOptions<'_> {
    /// Finds options that cannot go together.
    pub fn check(&self, vocabulary: &Vocabulary) -> Result<(), Diagnostic> {
        let Vocabulary { best, worst, per, target, .. } = vocabulary;
        let clash = |first, second, reason: &str| {
            let message = format!("`{first}` cannot go with `{second}`");
            let help = format!("{reason}, so leave one of them out.");
            Err(Diagnostic::error("options-clash", message).help(help))
        };
        let no_neighbours = "A ranked list has no neighbouring cells to mark";
        match (self.best, self.worst) {
            (Some(_), Some(_)) => clash(best, worst, "A list is ranked from one end"),
            (Some(_), _) if self.has_target => clash(best, target, no_neighbours),
            (_, Some(_)) if self.has_target => clash(worst, target, no_neighbours),
            (None, None) if !self.per.is_empty() => {
                let message = format!("`{per}` needs `{best}` or `{worst}`");
                let help = format!("Say how many cells to keep for each value, as in `{best} 1`.");
                Err(Diagnostic::error("options-clash", message).help(help))
            }
            _ => Ok(()),
        }
    }
}

impl Ranker {
    /// `None` if no ranking is asked for. Of several `of` figures, the first is ranked.
    pub fn new(sweep: &Sweep, options: &RankingOptions) -> Result<Option<Self>, Diagnostic> {
        let Some(count) = options.best.or(options.worst) else { return Ok(None) };
        let ty = match &sweep.shape.ty {
            Type::Record(figures) if sweep.shape.is_tuple => &figures.fields[0].ty,
            whole => whole,
        };
        if !matches!(&leaf_parts(ty)[..], [only] if has_figure(&only.ty)) {
            return Err(no_figure_error(ty, "rank the cells"));
        }
        let find = |name: &String| find_input(sweep, name.trim());
        let mut per = options.per.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        per.sort_unstable();
        per.dedup();
        let parts = leaf_parts(&sweep.shape.ty);
        let (metric, part) = (Metric::for_parts(&parts[..1]).remove(0), parts[0].clone());
        let (count, is_best) =
            (count.get().try_into().unwrap_or(usize::MAX), options.best.is_some());
        let ranking = Ranking { is_best, count, per, ranked: 0, tied: 0, unranked: Vec::new() };
        let (groups, failures) = Default::default();
        Ok(Some(Self { ranking, part, metric, groups, failures }))
    }

    pub fn push(&mut self, cell: SweepCell, inputs: &[SweepInput]) {
        let solution = match &cell.solution {
            Ok(solution) => self.part.marginal(solution),
            Err(error) => {
                self.failures.add(&error.message, cell.position);
                return;
            }
        };
        let Some(figure) = self.metric.evaluate(&solution) else {
            let reason =
                if solution.is_mean_unknown() { "its mean is not known" } else { "it has no mean" };
            self.failures.add(reason, cell.position);
            return;
        };
        let is_rough = self.metric.is_mean() || solution.truncated.is_some();
        let slack = if is_rough { ABSOLUTE_TOLERANCE } else { 0.0 };
        let key = self.ranking.group_of(inputs, cell.position);
        let group = self.groups.entry(key).or_default();
        group.push(Candidate { cell, figure, slack, cut_ties: 0 });
        self.ranking.ranked += 1;
        if group.len() / 2 > self.ranking.count.saturating_add(SPARE_CANDIDATES) {
            self.ranking.cut_back(group);
        }
    }

    /// The cells that are kept, with their ranks: group by group, and the first in rank first.
    pub fn finish(self) -> (Ranking, Vec<SweepCell>) {
        let (mut ranking, mut cells) = (self.ranking, Vec::new());
        for mut group in self.groups.into_values() {
            ranking.cut_back(&mut group);
            ranking.tied += group.last().map_or(0, |last| last.cut_ties);
            cells.extend(group.into_iter().map(|candidate| candidate.cell));
        }
        (Ranking { unranked: self.failures.all, ..ranking }, cells)
    }
}

impl Ranking {
    fn group_of(&self, inputs: &[SweepInput], position: usize) -> Vec<usize> {
        let indices = value_indices(inputs, position).enumerate();
        indices.filter(|(input, _)| self.per.contains(input)).map(|(_, index)| index).collect()
    }

    /// Sorts and ranks a group, and drops all but the first `count`.
    fn cut_back(&self, group: &mut Vec<Candidate>) {
        group.sort_by(|a, b| if self.is_best { b.compare(a) } else { a.compare(b) });
        let mut start = 0;
        while start < group.len().min(self.count) {
            let rest = &mut group[start..];
            let length = rest.iter().take_while(|other| other.ties_with(&rest[0])).count();
            let tie = &mut rest[..length];
            tie.sort_by_cached_key(|candidate| candidate.cell.position);
            let (kept, mut cut_ties) = (length.min(self.count - start), 0);
            for candidate in &mut *tie {
                candidate.cell.rank = Some(start + 1);
                cut_ties += std::mem::take(&mut candidate.cut_ties);
            }
            tie[kept - 1].cut_ties = cut_ties + length - kept;
            start += length;
        }
        group.truncate(self.count);
    }
}

impl Candidate {
    fn compare(&self, other: &Self) -> Ordering {
        let (ours, theirs) = (&self.figure, &other.figure);
        match (&ours.fraction, &theirs.fraction) {
            (Some(ours), Some(theirs)) => ours.cmp(theirs),
            _ => ours.value.total_cmp(&theirs.value),
        }
    }

    fn ties_with(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.figure.value, other.figure.value);
        let tolerance = self.slack.max(other.slack) + RELATIVE_TOLERANCE * ours.abs();
        let are_exact = self.figure.fraction.is_some() && other.figure.fraction.is_some();
        self.compare(other).is_eq() || (!are_exact && (ours - theirs).abs() <= tolerance)
    }
}

fn find_input(sweep: &Sweep, name: &str) -> Result<usize, Diagnostic> {
    sweep.inputs.iter().position(|input| input.name == name).ok_or_else(|| {
        let names = quoted_list(sweep.inputs.iter().map(|input| &input.name), "or");
        let help = match names.is_empty() {
            true => format!("Give it several values, as in `{name}=1..3`."),
            false => format!("Name a setting that has several values: {names}."),
        };
        let message =
            format!("`{}` names `{name}`, which is not swept", sweep.shape.vocabulary.per);
        Diagnostic::error("bad-setting", message).help(help)
    })
}
