//! Compares a baseline and a variant of a game: first their source, and then their odds.
//!
//! The sides are checked separately, so their enums and records may differ. Inputs and outcomes are
//! therefore matched by name, and never by position.
//!
//! [`changes`] compares the sources, and [`targets`] picks the affected rules. Each is compared at
//! the given [`settings`], or else by a [`search`] of its inputs; both produce [`rows`].
//! The search starts from [`leads`], which cheap rolls find by working towards the [`sites`] of change.

mod axes;
mod callers;
mod changes;
mod comparison;
mod dependence;
mod elements;
#[cfg(test)]
mod idle_inputs;
mod leads;
mod local_search;
mod moves;
mod paired_rolls;
mod record_lists;
mod rows;
mod search;
mod settings;
mod side_by_side;
mod sites;
mod space;
mod targets;

pub use changes::{ChangeKind, SourceChange};
pub use comparison::{Delta, OddsComparison, PartDeltas, PartKind};
pub use elements::ElementKind;
pub use local_search::{MAX_EVALUATIONS, SearchSummary};
pub use rows::{DiffRow, InputValue, RowOrigin, RuleDiff, SideResult};
pub use settings::SettingAxis;
pub use side_by_side::{RuleColumns, SideBySide, SideBySideRow};

use std::convert::Infallible;
use std::iter::zip;

use super::question::first_error;
use super::{Progress, ProgressCallback, SolveOptions, parallel};
use crate::check::{Checker, ModuleRef, ModuleSnapshot, Query, Setting, check_play_is_known};
use crate::source::Diagnostic;
use space::SearchSpace;
use targets::DiffTarget;

/// The name under which a module's script is listed among its rules.
pub const SCRIPT: &str = "script";

/// The baseline's, then the variant's.
type PerSide<T> = [T; 2];

pub struct Diff {
    /// The names as the user gave them.
    pub modules: PerSide<String>,
    pub query: Query,
    pub changes: Vec<SourceChange>,
    /// The most informative come first.
    pub rules: Vec<RuleDiff>,
    /// Affected rules that could not be compared, each with the reason.
    pub skipped: Vec<(String, String)>,
    pub warnings: Vec<Diagnostic>,
}

type Sides = PerSide<DiffSide>;

/// The baseline or the variant.
struct DiffSide {
    subject: ModuleRef,
    snapshot: ModuleSnapshot,
}

impl Diff {
    /// `query` names no module. If it has no text, it is applied to every affected rule.
    pub fn new(
        checker: &mut Checker,
        subjects: PerSide<ModuleRef>,
        query: &Query,
        on_progress: ProgressCallback,
    ) -> Result<Self, Vec<Diagnostic>> {
        let (mut diff, sides) = Self::from_sources(checker, subjects, query)?;
        check_plays(checker, &sides, query)?;
        diff.compare_rules(checker, &sides, on_progress)?;
        Ok(diff)
    }

    fn compare_rules(
        &mut self,
        checker: &mut Checker,
        sides: &Sides,
        on_progress: ProgressCallback,
    ) -> Result<(), Vec<Diagnostic>> {
        let query = &self.query;
        let mut targets = match &query.text {
            Some(text) => vec![DiffTarget::new(Some(text))],
            None => targets::affected(checker, sides, self),
        };
        if query.text.is_none() && query.settings.is_empty() {
            targets.extend(targets::accepting_added_words(sides, &targets));
        }
        let comparer = RuleComparer { sides, targets: &targets, query, on_progress };
        let mut failures;
        (self.rules, failures) = match query.settings.is_empty() {
            true => comparer.compare_by_search(checker),
            false => comparer.compare_at_settings(checker),
        };
        // A query that fits no rule is an error. If it fits some, the others are skipped.
        if let Some((_, errors)) = failures.pop_if(|_| !is_general(query) && self.rules.is_empty())
        {
            return Err(errors);
        }
        self.skipped = failures.into_iter().map(|(name, all)| (name, first_error(&all))).collect();
        self.rules.sort_by(RuleDiff::most_informative_first);
        Ok(())
    }

    /// Only the query's own rule or script, at its settings or else its defaults, with no search.
    pub fn at_settings(
        checker: &mut Checker,
        subjects: PerSide<ModuleRef>,
        query: &Query,
        options: SolveOptions,
        on_progress: ProgressCallback,
    ) -> Result<Self, Vec<Diagnostic>> {
        let (mut diff, sides) = Self::from_sources(checker, subjects, query)?;
        check_plays(checker, &sides, query)?;
        let target = DiffTarget::new(query.text.as_deref());
        diff.rules.push(settings::compare(checker, &sides, &target, query, options, on_progress)?);
        Ok(diff)
    }

    /// The source changes, with no rule compared yet.
    fn from_sources(
        checker: &mut Checker,
        subjects: PerSide<ModuleRef>,
        query: &Query,
    ) -> Result<(Self, Sides), Vec<Diagnostic>> {
        let modules = subjects.each_ref().map(ModuleRef::to_string);
        let [base, variant] = subjects;
        let sides = [DiffSide::new(checker, base)?, DiffSide::new(checker, variant)?];

        let [base, variant] = sides.each_ref().map(|side| &side.snapshot);
        let mut warnings = base.warnings.clone();
        warnings.extend(variant.warnings.iter().filter(|w| !base.warnings.contains(w)).cloned());
        let changes = changes::diff_sources([base, variant], checker.sources());
        let (rules, skipped) = Default::default();
        Ok((Self { modules, query: query.clone(), changes, rules, skipped, warnings }, sides))
    }
}

/// A target's name, and why it cannot be compared.
type Failure = (String, Vec<Diagnostic>);

struct RuleComparer<'a> {
    sides: &'a Sides,
    targets: &'a [DiffTarget],
    query: &'a Query,
    on_progress: ProgressCallback<'a>,
}

impl RuleComparer<'_> {
    fn compare_at_settings(&self, checker: &mut Checker) -> (Vec<RuleDiff>, Vec<Failure>) {
        let Self { sides, targets, query, on_progress } = *self;
        let (mut rules, mut failures) = (Vec::new(), Vec::new());
        for target in targets {
            let options = SolveOptions::DEFAULT;
            match settings::compare(checker, sides, target, query, options, on_progress) {
                Ok(rule) => rules.push(rule),
                Err(errors) => failures.push((target.name(), errors)),
            }
        }
        (rules, failures)
    }

    fn compare_by_search(&self, checker: &mut Checker) -> (Vec<RuleDiff>, Vec<Failure>) {
        let (mut spaces, mut failures) = (Vec::new(), Vec::new());
        for target in self.targets {
            match SearchSpace::new(checker, self.sides, target, self.query) {
                Ok(space) => spaces.push(space),
                Err(_) if !target.is_affected => {}
                // A query that compiles on only one side still shows that side's result.
                Err(_) if self.query.text.is_some() => return self.compare_at_settings(checker),
                Err(errors) => failures.push((target.name(), errors)),
            }
        }
        let total_weight = spaces.iter().map(search::budget_weight).sum();
        let mut rules = self.search_all(&spaces, total_weight);
        callers::retry(&self.sides[1].snapshot, &spaces, &mut rules);

        // Lists' items come last, since their many fields would dilute the search of other inputs.
        let hidden = zip(&spaces, &mut rules).filter(|(_, rule)| rule.is_change_hidden());
        let widened = hidden.filter_map(|(space, rule)| {
            Some((SearchSpace::with_lists(checker, self.sides, space.target, self.query)?, rule))
        });
        let (spaces, widened): (Vec<_>, Vec<_>) = widened.unzip();
        zip(widened, self.search_all(&spaces, total_weight)).for_each(|(rule, new)| *rule = new);

        let is_inconclusive =
            |rule: &RuleDiff| rule.search.as_ref().is_some_and(|search| search.is_over_budget);
        rules.retain(|rule| rule.is_affected || !rule.is_unchanged() || is_inconclusive(rule));
        (rules, failures)
    }

    fn search_all(&self, spaces: &[SearchSpace], total_weight: u64) -> Vec<RuleDiff> {
        let make_worker = || |job: usize| search::run(&spaces[job], total_weight);
        let (total, mut rules) = (spaces.len() as u64, Vec::new());
        let Ok(()) = parallel::map_ordered(spaces.len(), make_worker, |rule| {
            rules.push(rule);
            (self.on_progress)(Progress { done: rules.len() as u64, total, unit: "rules" });
            Ok::<_, Infallible>(())
        });
        rules
    }
}

/// Whether the query asks for nothing in particular, so that it need not fit any rule.
fn is_general(Query { text, given, of, settings, .. }: &Query) -> bool {
    text.is_none() && given.is_none() && of.is_empty() && settings.is_empty()
}

/// A play applies wherever it fits, since a house rule may add or drop a decision.
fn check_plays(
    checker: &mut Checker,
    sides: &[DiffSide],
    query: &Query,
) -> Result<(), Vec<Diagnostic>> {
    if query.plays.is_empty() {
        return Ok(());
    }
    // A snapshot holds neither the module's script nor the question's.
    let target = DiffTarget::new(query.text.as_deref());
    let ask =
        |side: &DiffSide| checker.compile(&side.query(&target, query, query.settings.clone()));
    let asked: Vec<_> = sides.iter().map(ask).collect();
    let snapshots = sides.iter().map(|side| &side.snapshot.program);
    let programs: Vec<_> = snapshots.chain(asked.iter().flatten().map(|x| &x.program)).collect();
    query
        .plays
        .iter()
        .try_for_each(|play| check_play_is_known(play, &programs))
        .map_err(|error| vec![error])
}

impl DiffSide {
    fn new(checker: &mut Checker, subject: ModuleRef) -> Result<Self, Vec<Diagnostic>> {
        Ok(Self { snapshot: checker.snapshot(&subject)?, subject })
    }

    fn query(&self, target: &DiffTarget, template: &Query, settings: Vec<Setting>) -> Query {
        let (module, text) = (Some(self.subject.clone()), target.text.clone());
        Query { module, text, settings, allows_idle_plays: true, ..template.clone() }
    }
}
