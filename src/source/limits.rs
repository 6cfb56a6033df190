//! Resource limits, so that no input can exhaust time or memory.

use thousands::Separable;

use super::{Diagnostic, Refusal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    pub max: usize,
    /// What is counted, to follow the number: "dice in a pool".
    pub unit: &'static str,
}

pub const FILE_SIZE: Limit = Limit { max: 8_000_000, unit: "bytes in a file" };
pub const SHEET_SIZE: Limit = Limit { max: 32_000_000, unit: "bytes in a spreadsheet's export" };
pub const UNPACKED_SIZE: Limit = Limit { max: 128_000_000, unit: "bytes of markup in a workbook" };
pub const SHEET_CELLS: Limit = Limit { max: 4_000_000, unit: "cells in a spreadsheet" };
pub const HOUSE_RULES: Limit = Limit { max: 1_000, unit: "house rules on top of one another" };
pub const NESTING: Limit = Limit { max: 500, unit: "levels of brackets, blocks and operators" };
pub const DICE: Limit = Limit { max: 100_000, unit: "dice in a pool" };
pub const SIDES: Limit = Limit { max: 1_000_000, unit: "sides on a die" };
pub const LIST_LENGTH: Limit = Limit { max: 100_000, unit: "items in a list" };
pub const FIELDS: Limit = Limit { max: 10_000, unit: "fields in a record, however deep" };
pub const CONSTANT_SIZE: Limit = Limit { max: 1_000_000, unit: "values inside one constant" };
pub const VALUE_DEPTH: Limit = Limit { max: 64, unit: "lists and records inside one another" };
pub const WIDENINGS: Limit = Limit { max: 30, unit: "times that a type can grow" };
pub const CALL_DEPTH: Limit = Limit { max: 2_000, unit: "rules calling one another" };
pub const BROWSER_DEPTH: Limit = Limit { max: 1_600, unit: "levels of depth in a browser" };
pub const GAME_CALLS: Limit =
    Limit { max: 300, unit: "calls to rules with decisions in a game, counting each route to one" };
pub const ROLL_STEPS: Limit =
    Limit { max: if cfg!(fuzzing) { 50_000 } else { 20_000_000 }, unit: "steps in one roll" };
pub const BRACE_STEPS: Limit = Limit {
    max: if cfg!(fuzzing) { 50_000 } else { 200_000 },
    unit: "steps in one brace of a `say`",
};
pub const STORY_STEPS: Limit = Limit {
    max: if cfg!(fuzzing) { 50_000 } else { 5_000_000 },
    unit: "steps in telling one roll's story",
};
pub const ANSWER_VALUES: Limit =
    Limit { max: 16_000_000, unit: "values in all the results together" };
pub const COVERAGE_STEPS: Limit =
    Limit { max: 10_000_000, unit: "steps in checking one table or match" };

impl Limit {
    /// The error, to which the caller adds a span.
    pub fn exceeded(self) -> Diagnostic {
        let (max, unit) = (format_thousands(self.max as u64), self.unit);
        Diagnostic::refused(Refusal::Limit, format!("this passes the limit of {max} {unit}"))
    }
}

/// `1 cell` or `1,200 cells`.
pub fn format_count(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", format_thousands(count as u64), if count == 1 { "" } else { "s" })
}

/// `1234567` as `1,234,567`.
pub fn format_thousands(number: u64) -> String {
    number.separate_with_commas()
}
