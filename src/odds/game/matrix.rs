//! Solves a zero-sum matrix game: by a saddle point if it has one, else by the simplex method.
//!
//! Bland's rule picks the pivots, so the method ends, and floats and fractions reach the same one
//! of several optimal mixtures. A pivot costs rows × columns.

use super::field::Field;
use crate::odds::exact::prelude::*;

/// In floats, a tableau entry this small is rounding error. The payoffs are scaled to 0..1.
const PIVOT_TOLERANCE: f64 = 1e-12;

/// Optimal mixed strategies, and what they are worth to the maximiser, who picks the row.
#[derive(Clone, Debug)]
pub struct Equilibrium<F> {
    pub value: F,
    pub rows: Vec<F>,
    pub columns: Vec<F>,
}

/// `payoffs` holds the rows one after another.
pub fn solve<F: Field>(
    payoffs: &[F],
    width: usize,
    noise: f64,
    budget: &mut Budget,
) -> Result<Equilibrium<F>> {
    budget.spend(4 * payoffs.len(), payoffs[0].cost())?;
    if let Some(pure) = saddle_point(payoffs, width, noise) {
        return Ok(pure);
    }
    let (low, high) = (least(payoffs.iter()), greatest(payoffs.iter()));
    let range = high.minus(low);
    let mut tableau = Tableau::new(payoffs.iter().map(|x| x.minus(low).over(&range)), width);
    while let Some((row, column)) = tableau.next_pivot() {
        budget.spend(2 * tableau.cells.len(), tableau.cells[tableau.cells.len() - 1].cost())?;
        tableau.pivot(row, column);
    }
    let (rows, columns, total) = tableau.solution();
    let mut value = range.over(&total);
    value.add(low);
    Ok(Equilibrium { value: value.without_noise(4.0 * low.to_float().abs()), rows, columns })
}

fn least<'a, F: Field>(values: impl Iterator<Item = &'a F>) -> &'a F {
    values.reduce(|x, y| if y < x { y } else { x }).expect("a matrix is not empty")
}

fn greatest<'a, F: Field>(values: impl Iterator<Item = &'a F>) -> &'a F {
    values.reduce(|x, y| if y > x { y } else { x }).expect("a matrix is not empty")
}

/// The first row and the first column that are optimal by themselves, if any are.
fn saddle_point<F: Field>(payoffs: &[F], width: usize, noise: f64) -> Option<Equilibrium<F>> {
    let floors: Vec<_> = payoffs.chunks(width).map(|row| least(row.iter())).collect();
    let ceilings: Vec<_> =
        (0..width).map(|column| greatest(payoffs[column..].iter().step_by(width))).collect();
    let (floor, ceiling) = (greatest(floors.iter().copied()), least(ceilings.iter().copied()));
    floor.ties_with(ceiling, noise).then_some(())?;
    let row = floors.iter().position(|x| x.ties_with(floor, noise))?;
    let column = ceilings.iter().position(|x| x.ties_with(ceiling, noise))?;
    let pure = |count, chosen| (0..count).map(move |x| if x == chosen { F::ONE } else { F::ZERO });
    Some(Equilibrium {
        value: payoffs[row * width + column].clone(),
        rows: pure(floors.len(), row).collect(),
        columns: pure(width, column).collect(),
    })
}

/// The condensed tableau of "maximise Σy subject to Ay ≤ 1", with the bounds in its last column and
/// the objective in its last row.
struct Tableau<F> {
    cells: Vec<F>,
    /// The variable of each row and of each column. The matrix's columns are numbered first.
    basic: Vec<usize>,
    non_basic: Vec<usize>,
}

impl<F: Field> Tableau<F> {
    fn new(payoffs: impl Iterator<Item = F>, width: usize) -> Self {
        let mut cells = Vec::new();
        for (position, payoff) in payoffs.enumerate() {
            cells.push(payoff);
            cells.extend(((position + 1) % width == 0).then_some(F::ONE));
        }
        let basic = (width..width + cells.len() / (width + 1)).collect();
        cells.extend(std::iter::repeat_n(F::ONE.negated(), width).chain([F::ZERO]));
        Self { cells, basic, non_basic: (0..width).collect() }
    }

    fn at(&self, row: usize, column: usize) -> &F {
        &self.cells[row * (self.non_basic.len() + 1) + column]
    }

    fn is_positive(number: &F) -> bool {
        number.exceeds(&F::ZERO, PIVOT_TOLERANCE)
    }

    fn next_pivot(&self) -> Option<(usize, usize)> {
        let (height, width) = (self.basic.len(), self.non_basic.len());
        let improving = (0..width).filter(|&x| Self::is_positive(&self.at(height, x).negated()));
        let column = improving.min_by_key(|&column| self.non_basic[column])?;
        let limits = (0..height).filter(|&row| Self::is_positive(self.at(row, column)));
        let limits = limits.map(|row| (row, self.at(row, width).over(self.at(row, column))));
        let tightest = limits.reduce(|best, next| {
            let is_tighter = best.1.exceeds(&next.1, PIVOT_TOLERANCE / 100.0);
            let is_tied = !next.1.exceeds(&best.1, PIVOT_TOLERANCE / 100.0);
            if is_tighter || is_tied && self.basic[next.0] < self.basic[best.0] {
                next
            } else {
                best
            }
        });
        Some((tightest?.0, column))
    }

    fn pivot(&mut self, row: usize, column: usize) {
        let (stride, pivot) = (self.non_basic.len() + 1, self.at(row, column).clone());
        self.cells[row * stride + column] = F::ONE;
        let scaled: Vec<_> =
            self.cells[row * stride..][..stride].iter().map(|x| x.over(&pivot)).collect();
        for (index, cells) in self.cells.chunks_mut(stride).enumerate() {
            if index == row {
                cells.clone_from_slice(&scaled);
                continue;
            }
            let factor = std::mem::replace(&mut cells[column], F::ZERO).negated();
            cells.iter_mut().zip(&scaled).for_each(|(cell, x)| cell.add_product(&factor, x));
        }
        std::mem::swap(&mut self.basic[row], &mut self.non_basic[column]);
    }

    /// The row mixture from the dual solution, the column mixture from the primal, and the optimum.
    fn solution(&self) -> (Vec<F>, Vec<F>, F) {
        let (height, width) = (self.basic.len(), self.non_basic.len());
        let (mut rows, mut columns) = (vec![F::ZERO; height], vec![F::ZERO; width]);
        for (column, &variable) in self.non_basic.iter().enumerate() {
            if let Some(row) = variable.checked_sub(width) {
                rows[row] = self.at(height, column).clone();
            }
        }
        for (row, &variable) in self.basic.iter().enumerate().filter(|(_, x)| **x < width) {
            columns[variable] = self.at(row, width).clone();
        }
        (normalised(rows), normalised(columns), self.at(height, width).clone())
    }
}

fn normalised<F: Field>(mut weights: Vec<F>) -> Vec<F> {
    let mut total = F::ZERO;
    for weight in &mut weights {
        if !F::IS_EXACT && weight.to_float() < PIVOT_TOLERANCE / 100.0 {
            *weight = F::ZERO;
        }
        total.add(weight);
    }
    weights.iter().map(|weight| weight.over(&total)).collect()
}

#[cfg(test)]
mod tests {
    use dashu_ratio::RBig;
    use proptest::prelude::*;

    use super::*;

    fn solved<F: Field>(payoffs: &[i64], width: usize) -> Equilibrium<F> {
        let payoffs: Vec<_> =
            payoffs.iter().map(|&x| F::from_ratio(i128::from(x).into())).collect();
        solve(&payoffs, width, 1e-14, &mut Budget::default()).unwrap()
    }

    proptest! {
        /// By the minimax theorem, mixtures that each guarantee the value are optimal.
        #[test]
        fn each_mixture_guarantees_the_value(
            width in 1..6_usize,
            height in 1..6_usize,
            cells in prop::collection::vec(-3..4_i64, 25),
        ) {
            let cells = &cells[..width * height];
            let exact = solved::<RBig>(cells, width);
            let payoff = |row: usize, column: usize| RBig::from(cells[row * width + column]);
            let sum = |terms: &mut dyn Iterator<Item = RBig>| terms.fold(RBig::ZERO, |x, y| x + y);
            for mixture in [&exact.rows, &exact.columns] {
                prop_assert!(mixture.iter().all(|p| *p >= RBig::ZERO));
                prop_assert_eq!(sum(&mut mixture.iter().cloned()), RBig::ONE);
            }
            for column in 0..width {
                let mut terms = (0..height).map(|row| payoff(row, column) * &exact.rows[row]);
                prop_assert!(sum(&mut terms) >= exact.value);
            }
            for row in 0..height {
                let mut terms = (0..width).map(|x| payoff(row, x) * &exact.columns[x]);
                prop_assert!(sum(&mut terms) <= exact.value);
            }
            let floats = solved::<f64>(cells, width);
            let found = floats.rows.iter().chain(&floats.columns).chain([&floats.value]);
            let wanted = exact.rows.iter().chain(&exact.columns).chain([&exact.value]);
            prop_assert!(found.zip(wanted).all(|(x, y)| (x - Field::to_float(y)).abs() < 1e-9));
        }
    }
}
