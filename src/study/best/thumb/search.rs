//! Fits a cost-sensitive decision list: greedy insertion of rules, then coordinate descent.
//!
//! It minimises the loss over a sample plus a price on complexity, so nothing is pruned afterwards.
//! A rule's condition is a conjunction of tests that maximises the sum of the gains inside it. Each
//! test is found from histograms, in time that goes with the sample's size times its columns.

use crate::source::{Cancellation, Diagnostic};

/// With the default, a dozen rows.
const MAX_RULES: usize = 11;
const MAX_TESTS: usize = 3;
/// How many actions are tried as the default, and as each new rule's.
const DEFAULTS_TRIED: usize = 2;
const ACTIONS_TRIED: usize = 4;
/// With a larger sample, new rules are tried only at the two ends of the list.
const MAX_ROWS_FOR_ALL_POSITIONS: usize = 400;
const MAX_PASSES: usize = 3;
/// The complexity of a rule with no tests, where a test of a plain name is 1.
const RULE_COST: f64 = 1.0;

pub struct Problem {
    pub columns: Vec<Column>,
    /// By action, then by row of the sample.
    pub losses: Vec<Vec<f64>>,
    pub action_costs: Vec<f64>,
    /// The loss that one unit of complexity must save.
    pub price: f64,
}

pub struct Column {
    /// For each row of the sample, the rank of its value.
    pub codes: Vec<u8>,
    pub tests: Vec<Test>,
}

/// Whether a column's code lies in a range, or if negated outside it.
#[derive(Clone, Copy, PartialEq)]
pub struct Test {
    /// The caller's own.
    pub id: usize,
    pub column: usize,
    pub codes: (u8, u8),
    pub is_negated: bool,
    pub cost: f64,
}

/// The first rule whose tests all hold gives the action.
#[derive(Clone, PartialEq)]
pub struct DecisionList {
    pub rules: Vec<Rule>,
    pub default: usize,
}

#[derive(Clone, PartialEq)]
pub struct Rule {
    pub tests: Vec<Test>,
    pub action: usize,
}

/// Rows of the sample, each with a number.
type Rows = Vec<(usize, f64)>;

impl Problem {
    pub fn fit(&self, cancellation: &Cancellation) -> Result<DecisionList, Diagnostic> {
        let mut starts: Vec<_> = (0..self.losses.len())
            .map(|default| DecisionList { rules: Vec::new(), default })
            .map(|list| (self.objective(&list), list))
            .collect();
        starts.sort_by(|x, y| x.0.total_cmp(&y.0));
        let mut best = starts[0].clone();
        for (_, mut list) in starts.into_iter().take(DEFAULTS_TRIED) {
            for _ in 0..2 * MAX_RULES {
                cancellation.check()?;
                let Some((position, rule)) = self.best_insertion(&list) else { break };
                list.rules.insert(position, rule);
                self.refit(&mut list);
            }
            let objective = self.objective(&list);
            if objective < best.0 - self.tolerance() {
                best = (objective, list);
            }
        }
        Ok(best.1)
    }

    pub fn loss(&self, list: &DecisionList) -> f64 {
        self.reaching(list, 0).iter().map(|(_, loss)| loss).sum()
    }

    pub fn complexity(&self, list: &DecisionList) -> f64 {
        let cost = |rule: &Rule| RULE_COST + self.action_costs[rule.action] + cost_of(&rule.tests);
        list.rules.iter().map(cost).sum::<f64>() + self.action_costs[list.default]
    }

    fn objective(&self, list: &DecisionList) -> f64 {
        self.loss(list) + self.price * self.complexity(list)
    }

    /// Less than any difference in complexity, and more than rounding error.
    fn tolerance(&self) -> f64 {
        1e-3 * self.price
    }

    fn holds(&self, tests: &[Test], row: usize) -> bool {
        tests.iter().all(|test| {
            let code = self.columns[test.column].codes[row];
            (test.codes.0 <= code && code <= test.codes.1) != test.is_negated
        })
    }

    fn within(&self, tests: &[Test], rows: &Rows) -> Rows {
        rows.iter().copied().filter(|(row, _)| self.holds(tests, *row)).collect()
    }

    /// The rows that no rule before `position` takes, each with its loss.
    fn reaching(&self, list: &DecisionList, position: usize) -> Rows {
        let loss = |row: usize| {
            let taker = list.rules.iter().position(|rule| self.holds(&rule.tests, row));
            let action = taker.map_or(list.default, |at| list.rules[at].action);
            taker.is_none_or(|at| at >= position).then(|| (row, self.losses[action][row]))
        };
        (0..self.losses[0].len()).filter_map(loss).collect()
    }

    /// What each row would save by an action, leaving out those that it does not change.
    fn gains(&self, reaching: &Rows, action: usize) -> Rows {
        let gains = reaching.iter().map(|&(row, loss)| (row, loss - self.losses[action][row]));
        gains.filter(|(_, gain)| *gain != 0.0).collect()
    }

    fn best_action(&self, rows: &Rows) -> usize {
        let objective = |action: usize| {
            let loss: f64 = rows.iter().map(|(row, _)| self.losses[action][*row]).sum();
            (action, loss + self.price * self.action_costs[action])
        };
        let each = (0..self.losses.len()).map(objective);
        each.reduce(|best, x| if x.1 < best.1 - self.tolerance() { x } else { best })
            .map_or(0, |x| x.0)
    }

    fn best_insertion(&self, list: &DecisionList) -> Option<(usize, Rule)> {
        let (count, mut best) = (list.rules.len(), (self.tolerance(), None));
        let is_small = self.losses[0].len() <= MAX_ROWS_FOR_ALL_POSITIONS;
        let positions = (0..=count).rev().filter(|at| is_small || *at == 0 || *at == count);
        for position in positions.filter(|_| count < MAX_RULES) {
            let reaching = self.reaching(list, position);
            let overhead = |action: usize| self.price * (RULE_COST + self.action_costs[action]);
            let bound = |action: usize| {
                let gains = reaching.iter().map(|(row, loss)| loss - self.losses[action][*row]);
                (gains.filter(|gain| *gain > 0.0).sum::<f64>() - overhead(action), action)
            };
            let mut bounds: Vec<_> = (0..self.losses.len()).map(bound).collect();
            bounds.sort_by(|x, y| y.0.total_cmp(&x.0));
            for (bound, action) in bounds.into_iter().take(ACTIONS_TRIED) {
                if bound - self.price <= best.0 {
                    break;
                }
                let gains = self.gains(&reaching, action);
                for start in [Vec::new(), self.enclose_gains(&gains)] {
                    let (gain, tests) = self.ascend(&gains, start);
                    if gain - overhead(action) > best.0 + self.tolerance() && !tests.is_empty() {
                        best = (gain - overhead(action), Some((position, Rule { tests, action })));
                    }
                }
            }
        }
        best.1
    }

    /// Fits each rule again in turn, given the others, and drops one that does not pay.
    fn refit(&self, list: &mut DecisionList) {
        for _ in 0..MAX_PASSES {
            let before = list.clone();
            for position in (0..list.rules.len()).rev() {
                let tests = list.rules.remove(position).tests;
                let reaching = self.reaching(list, position);
                let action = self.best_action(&self.within(&tests, &reaching));
                let (gain, tests) = self.ascend(&self.gains(&reaching, action), tests);
                if tests.is_empty() && gain > 0.0 {
                    list.rules.truncate(position);
                    list.default = action;
                } else if gain > self.price * (RULE_COST + self.action_costs[action]) {
                    list.rules.insert(position, Rule { tests, action });
                }
            }
            list.default = self.best_action(&self.reaching(list, list.rules.len()));
            if *list == before {
                break;
            }
        }
    }

    /// Two tests that part the gains from the losses, weighing each kind alike. They are a start
    /// where the gains lie in a corner, so that no one test pays by itself.
    fn enclose_gains(&self, gains: &Rows) -> Vec<Test> {
        let (mut rows, mut tests) = (gains.clone(), Vec::new());
        for _ in 0..2 {
            let won: f64 = rows.iter().map(|(_, gain)| gain.max(0.0)).sum();
            let lost: f64 = rows.iter().map(|(_, gain)| -gain.clamp(-won, 0.0)).sum();
            let balance =
                |gain: f64| if gain < 0.0 { gain.max(-won) * won / lost.max(won) } else { gain };
            let balanced = rows.iter().map(|&(row, gain)| (row, balance(gain))).collect();
            tests.extend(self.best_test(&balanced).1);
            rows = self.within(&tests, &rows);
        }
        tests
    }

    /// Replaces, drops or adds one test at a time. Gives the gain inside them, less their price.
    fn ascend(&self, gains: &Rows, mut tests: Vec<Test>) -> (f64, Vec<Test>) {
        let inside: f64 = self.within(&tests, gains).iter().map(|(_, gain)| gain).sum();
        let (mut best, mut slot, mut unchanged) = (inside - self.price * cost_of(&tests), 0, 0);
        for _ in 0..MAX_PASSES * MAX_TESTS {
            let mut others = tests.clone();
            if slot < others.len() {
                others.remove(slot);
            }
            let (gain, test) = self.best_test(&self.within(&others, gains));
            let gain = gain - self.price * cost_of(&others);
            unchanged += 1;
            if gain > best + self.tolerance() {
                others.splice(slot.min(others.len())..slot.min(others.len()), test);
                (best, tests, unchanged) = (gain, others, usize::from(test.is_some()));
            }
            let slots = MAX_TESTS.min(tests.len() + 1);
            if unchanged >= slots {
                break;
            }
            slot = (slot + 1) % slots;
        }
        (best, tests)
    }

    /// The test with the greatest gain inside it, less its price; or none, if that is better.
    fn best_test(&self, gains: &Rows) -> (f64, Option<Test>) {
        let total: f64 = gains.iter().map(|(_, gain)| gain).sum();
        let mut best = (total, None);
        for Column { codes, tests } in &self.columns {
            let mut below = [0.0; 257];
            for &(row, gain) in gains {
                below[usize::from(codes[row]) + 1] += gain;
            }
            let last = tests.iter().map(|test| usize::from(test.codes.1)).max().unwrap_or(0);
            (0..=last).for_each(|code| below[code + 1] += below[code]);
            for test in tests {
                let inside =
                    below[usize::from(test.codes.1) + 1] - below[usize::from(test.codes.0)];
                let gain = if test.is_negated { total - inside } else { inside };
                if gain - self.price * test.cost > best.0 + self.tolerance() {
                    best = (gain - self.price * test.cost, Some(*test));
                }
            }
        }
        best
    }
}

fn cost_of(tests: &[Test]) -> f64 {
    tests.iter().map(|test| test.cost).sum()
}
