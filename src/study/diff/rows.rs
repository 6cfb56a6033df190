//! The diff of one rule: a row of odds, before and after, for each combination of inputs.

use std::cmp::Ordering;

use super::{DiffTarget, OddsComparison, PerSide, SearchSummary, SettingAxis};
use crate::check::Setting;
use crate::odds::Solution;
use crate::program::{Type, Value};
use crate::study::ResultShape;

pub struct RuleDiff {
    pub name: String,
    /// What to ask for to run it; `None` for the module's own script.
    pub text: Option<String>,
    pub rolls_dice: bool,
    /// If not, it is the same on both sides, but accepts an added word.
    pub is_affected: bool,
    /// How many of the other compared rules it calls.
    pub(super) callee_count: usize,
    /// The settings that were given one value.
    pub fixed: Vec<Setting>,
    /// The settings that were given several. There is a row for each combination of them.
    pub axes: Vec<SettingAxis>,
    /// A search yields, where they exist: the defaults, the largest change, a failure, a change
    /// that takes fewer settings, the changes that those rows miss, and each added word.
    pub rows: Vec<DiffRow>,
    pub search: Option<SearchSummary>,
}

#[derive(Clone)]
pub struct DiffRow {
    pub origin: RowOrigin,
    pub inputs: Vec<InputValue>,
    pub results: Results,
    /// If both sides have odds.
    pub comparison: Option<OddsComparison>,
    /// The word or constant in the settings that the baseline lacks, and so has no odds for.
    pub new_name: Option<String>,
}

/// How a row's inputs were chosen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RowOrigin {
    Settings,
    Defaults,
    Search,
    /// The search found a changed cell, row or line that the other rows do not come to.
    OtherChange,
    /// The variant has a word that the baseline lacks, so the baseline uses another.
    AddedWord,
}

/// One side's odds, or an error message.
pub type SideResult = Result<(Solution, ResultShape), String>;
type Results = PerSide<SideResult>;

/// An input and its value.
#[derive(Clone)]
pub struct InputValue {
    pub name: String,
    /// The value as a setting would give it.
    pub text: String,
    pub value: Value,
    pub ty: Type,
    /// The value used for the baseline, if it lacks this word.
    pub baseline_value: Option<String>,
}

impl RuleDiff {
    pub(super) fn new(target: &DiffTarget, rows: Vec<DiffRow>) -> Self {
        let (fixed, axes, search) = Default::default();
        let DiffTarget { rolls_dice, is_affected, callee_count, .. } = *target;
        let (name, text) = (target.name(), target.text.clone());
        Self { name, text, rolls_dice, is_affected, callee_count, fixed, axes, rows, search }
    }

    pub fn defaults(&self) -> Option<&DiffRow> {
        self.rows.first().filter(|row| row.origin == RowOrigin::Defaults)
    }

    /// The simplest row that changes: the defaults, else one setting, several, or an added word.
    pub fn primary_row(&self) -> Option<&DiffRow> {
        let searched = |row: &&DiffRow| row.origin == RowOrigin::Search && row.max_change() > 0.0;
        (self.defaults().filter(|row| row.differs()))
            .or_else(|| self.rows.iter().rfind(searched))
            .or_else(|| self.rows.iter().find(|row| row.differs()))
            .or(self.rows.first())
    }

    /// The largest change in any outcome's probability, ignoring the rows of added words.
    pub fn max_change(&self) -> f64 {
        let rows = self.rows.iter().filter(|row| row.origin != RowOrigin::AddedWord);
        rows.map(DiffRow::max_change).fold(0.0, f64::max)
    }

    /// The added word that makes the most difference.
    pub fn added_word(&self) -> Option<&DiffRow> {
        self.rows.iter().find(|row| row.origin == RowOrigin::AddedWord)
    }

    pub(super) fn most_informative_first(&self, other: &Self) -> Ordering {
        other.rank().partial_cmp(&self.rank()).unwrap_or(Ordering::Equal)
    }

    /// Higher for a more informative rule: one whose change occurs in ordinary play, and then one
    /// that calls more of the others.
    fn rank(&self) -> impl PartialOrd + use<> {
        let [defaults, added_word] =
            [self.defaults(), self.added_word()].map(|row| row.map_or(0.0, DiffRow::max_change));
        let is_common = defaults > 0.0 || self.search.iter().any(|x| !x.single_effects.is_empty());
        let kind = (self.rolls_dice, self.is_affected, is_common, self.max_change() > 0.0);
        (kind, self.callee_count, defaults, self.max_change(), added_word)
    }

    /// Whether its source differs, but no row shows how.
    pub(super) fn is_change_hidden(&self) -> bool {
        self.is_affected && !self.rows.iter().any(DiffRow::is_change)
    }

    /// Whether nothing was seen to differ, not even which inputs are allowed.
    pub fn is_unchanged(&self) -> bool {
        !self.rows.iter().any(DiffRow::differs)
    }
}

impl DiffRow {
    pub(super) fn new(origin: RowOrigin, inputs: Vec<InputValue>, results: Results) -> Self {
        let comparison = match &results {
            [Ok(baseline), Ok(variant)] => Some(OddsComparison::new([baseline, variant])),
            _ => None,
        };
        Self { origin, inputs, results, comparison, new_name: None }
    }

    pub fn max_change(&self) -> f64 {
        self.comparison.as_ref().map_or(0.0, OddsComparison::max_change)
    }

    pub fn differs(&self) -> bool {
        self.max_change() > 0.0 || self.one_sided_failure().is_some()
    }

    /// Whether the sides differ at the same inputs.
    pub(super) fn is_change(&self) -> bool {
        self.origin != RowOrigin::AddedWord && self.differs()
    }

    /// The side that fails, and why, if the other does not.
    pub fn one_sided_failure(&self) -> Option<(usize, &str)> {
        match &self.results {
            [Err(reason), Ok(_)] => Some((0, reason)),
            [Ok(_), Err(reason)] => Some((1, reason)),
            _ => None,
        }
    }
}

impl InputValue {
    /// What people read for it.
    pub fn label(&self) -> String {
        let is_literal = self.text == self.ty.show_source(&self.value);
        if is_literal { self.ty.show(&self.value) } else { self.text.clone() }
    }

    pub(super) fn to_setting(&self) -> Setting {
        Setting { name: self.name.clone(), value: self.text.clone() }
    }

    pub(super) fn new(name: &str, value: Value, ty: &Type) -> Self {
        let text = ty.show_source(&value);
        Self { name: name.into(), text, value, ty: ty.clone(), baseline_value: None }
    }
}
