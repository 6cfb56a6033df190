//! Generates rules that hold many independent values at once, in lists or in variables.

use super::{GeneratedCase, ProgramGenerator, templates};

/// Statements that declare `row`, a list of whole numbers.
const ROWS: &[&str] = &[
    "row = [d2 for _ in 1..6]",
    "row = [d2 - 1 for _ in 1..n + 4]",
    "row = [d2 for _ in 1..d2 + 2]",
    "row = [top for top in [d3 for _ in 1..4] if top != 2]",
    "row = [[d2 for _ in 1..d2].sum() for _ in 1..d2]",
    "row = [[one for one in inner].sum() * [3 - one for one in inner].max() \
     for inner in [[d2 for _ in 1..d2] for _ in 1..d2]]",
    "row = [2 for _ in 1..7]\nif d3 > 1 { for at in 1..7 { row[at] -= d2 - 1 } }",
    "row = [d2 for _ in 1..5]\nfor at in 1..5 { if row[at] == 2 then row[at] = d2 + at }",
    "row = [d2, 1, d2, 0, d2]\nif d2 == 1 then row[2] = d3 else row = row.reversed()",
    "row = [d2, d2, 3].rest()\nfor at in 1..n { row = row + [d2 * at] }",
    "row = [floor(2 / mod(d2 + n, 3)) for _ in 1..6]\n\
     for at in 1..6 { row[at] = mod(7, mod(row[at] * at + n, 5)) }",
    "row = [floor(4 / (d2 + mod(n, 2) * n)) for _ in 1..7]\n\
     for at in 1..7 { row[at] = floor(12 / (row[at] - 5 * (n - 1))) }",
    "squad = [Unit(hp: d2) for _ in 1..5]\n\
     for at in 1..5 { if squad[at].hp > 1 then squad[at].hp -= d2 }\n\
     row = [one.hp for one in squad]",
];

/// Each makes two passes that may fail, so that it pays to swap their steps. When `n` is 2, a swap
/// could hide the first pass's fault behind the second's.
const FALLIBLE_ROWS: &[&str] = &[
    "row = [floor(4 / (d2 * (8 - at - n))) for at in 1..6]\n\
     for at in 1..6 { row[at] = mod(7, (row[at] + 1) * (2 - n)) }",
    "row = [mod(5, d2 + 7 - at - n) for at in 1..6]\n\
     for at in 1..6 { row[at] = floor(6 / (row[at] + 2 - n)) }",
];

/// Statements that read `row`, and add to `tally`.
const READERS: &[&str] = &[
    "tally += [item * 2 for item in row].sum()",
    "for item in row { if item > 1 then tally += item else tally = tally * 2 }",
    "for _ in 1..d2 { for item in row { tally += item } }",
    "for _ in 1..2 { tally += [item + 1 for item in row].sum() }",
    "while tally < [1 + abs(item) for item in row].sum() { tally += 2 }",
    "tally += (2 of [item - 1 for item in row].sum()).sum()",
    "copy = row\nfor item in copy { tally += item }",
    "tally += row.count($fixed_pattern)",
    "tally += if d2 == 1 then [item - 1 for item in row].sum() else ([0] + row).max()",
    "tally += [item for item in [top + n for top in row if top > 1]].count(3)",
    "if n in row then tally += row.len()",
];

impl GeneratedCase {
    /// A rule that builds a list, and uses it once or twice.
    pub fn with_list(tape: &[u8]) -> Self {
        let mut generator = ProgramGenerator::new(tape);
        let rows = if generator.flip(15) { FALLIBLE_ROWS } else { ROWS };
        let mut lines = vec![generator.fill_one(rows), "tally = 0".into()];
        for _ in 0..=generator.below(2) {
            lines.push(generator.fill_one(READERS));
        }
        let (prelude, body) = (templates::PRELUDE, lines.join("\n"));
        let text = format!("{prelude}rule main(n: Int) {{\n{body}\ntally\n}}");
        Self { text, ..Self::default() }
    }
}
