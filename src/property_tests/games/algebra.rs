//! Exact linear algebra for the oracles. It shares no code and no method with the game solver.

use dashu_ratio::RBig;

pub type Matrix = Vec<Vec<RBig>>;

pub fn sum(terms: impl IntoIterator<Item = RBig>) -> RBig {
    terms.into_iter().fold(RBig::ZERO, |total, term| total + term)
}

pub fn dot(left: &[RBig], right: &[RBig]) -> RBig {
    sum(left.iter().zip(right).map(|(x, y)| x * y))
}

pub fn transpose(matrix: &Matrix) -> Matrix {
    (0..matrix[0].len()).map(|at| matrix.iter().map(|row| row[at].clone()).collect()).collect()
}

/// The mixture that is sure to take one of `count` options.
pub fn pure(position: usize, count: usize) -> Vec<RBig> {
    (0..count).map(|other| RBig::from(u8::from(other == position))).collect()
}

/// Gauss-Jordan elimination. Each row ends in its right-hand side. `None` if it is singular.
pub fn solve_linear(mut rows: Matrix) -> Option<Vec<RBig>> {
    for column in 0..rows.len() {
        let found = (column..rows.len()).find(|row| !rows[*row][column].is_zero())?;
        rows.swap(column, found);
        let pivot: Vec<_> = rows[column].iter().map(|x| x / &rows[column][column]).collect();
        for row in rows.iter_mut().filter(|row| !row[column].is_zero()) {
            let factor = row[column].clone();
            row.iter_mut().zip(&pivot).for_each(|(cell, x)| *cell -= &factor * x);
        }
        rows[column] = pivot;
    }
    rows.into_iter().map(|mut row| row.pop()).collect()
}

/// The extreme optimal mixtures of a player who picks a row and maximises, the pure ones first.
///
/// Each equalises as many columns as it uses rows (Shapley and Snow), so all such pairs are tried.
pub fn optimal_mixtures(payoffs: &Matrix) -> Vec<Vec<RBig>> {
    let (height, columns) = (payoffs.len(), transpose(payoffs));
    let mut mixtures: Vec<_> = (0..height).map(|row| pure(row, height)).collect();
    for size in 2..=height.min(columns.len()) {
        for used in subsets(height, size) {
            for equalised in subsets(columns.len(), size) {
                let equation = |column: &usize| {
                    let terms = used.iter().map(|row| payoffs[*row][*column].clone());
                    terms.chain([RBig::NEG_ONE, RBig::ZERO]).collect()
                };
                let total = [vec![RBig::ONE; size], vec![RBig::ZERO, RBig::ONE]].concat();
                let system = equalised.iter().map(equation).chain([total]).collect();
                let Some(shares) = solve_linear(system) else { continue };
                let mut mixture = vec![RBig::ZERO; height];
                used.iter().zip(shares).for_each(|(row, share)| mixture[*row] = share);
                mixtures.extend(Some(mixture).filter(|x| x.iter().all(|p| *p >= RBig::ZERO)));
            }
        }
    }
    let guarantee = |mixture: &Vec<RBig>| columns.iter().map(|x| dot(x, mixture)).min();
    let value = mixtures.iter().map(guarantee).max().flatten();
    mixtures.retain(|mixture| guarantee(mixture) == value);
    mixtures
}

fn subsets(count: usize, size: usize) -> impl Iterator<Item = Vec<usize>> {
    let masks = (0..1_u32 << count).filter(move |mask| mask.count_ones() as usize == size);
    masks.map(move |mask| (0..count).filter(|member| mask >> member & 1 == 1).collect())
}
