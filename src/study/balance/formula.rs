//! Fits fair costs to a constant plus a weight for each column, by least squares.
//!
//! The QR factors, by modified Gram-Schmidt, need no costs. So columns that depend on one another
//! are found before any fight is solved.

use super::price_list::bad_pricing;
use crate::source::english::quoted_list;
use crate::source::limits::format_count;
use crate::source::{Diagnostic, Vocabulary};

/// A column of which no more than this share is new depends on those before it.
const TOLERANCE: f64 = 1e-9;

/// The price of a type from its columns, which fits the fair costs as nearly as any can.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Formula {
    /// What every type pays.
    pub constant: f64,
    /// Each column, with what one more of it costs. A `yes` is 1.
    pub weights: Vec<(String, f64)>,
}

/// A design matrix, whose first column is all ones, and its factors.
pub struct Design {
    columns: Vec<(String, Vec<f64>)>,
    /// The orthonormal columns of Q.
    basis: Vec<Vec<f64>>,
    /// The columns of R, down to the diagonal.
    triangle: Vec<Vec<f64>>,
}

impl Design {
    /// There is at least one column, which has a number for each type.
    pub fn new(
        columns: Vec<(String, Vec<f64>)>,
        vocabulary: &Vocabulary,
    ) -> Result<Self, Diagnostic> {
        let (count, option) = (columns[0].1.len(), vocabulary.formula);
        if columns.len() >= count {
            let message = format!(
                "{} and a constant depend on one another when there are only {count} types",
                format_count(columns.len(), "column")
            );
            let help = format!("Give `{option}` at most {}, or list more types.", count - 1);
            return Err(bad_pricing(message).help(help));
        }
        let root = (count as f64).sqrt();
        let (basis, triangle) = (vec![vec![1.0 / root; count]], vec![vec![root]]);
        let mut design = Self { columns: Vec::new(), basis, triangle };
        for (name, cells) in columns {
            let (mut parts, rest) = design.project(&cells);
            let (length, noise) = (norm(&rest), TOLERANCE * norm(&cells));
            if length <= noise {
                let weights = design.columns.iter().zip(design.back_substitute(parts).split_off(1));
                let used =
                    weights.filter(|((_, cells), weight)| weight.abs() * norm(cells) > noise);
                let used: Vec<_> = used.map(|((name, _), _)| name).collect();
                let message = match used.is_empty() {
                    true => format!("`{name}` is the same for every type, so it has no price"),
                    false => format!(
                        "`{name}` depends on {} among these types",
                        quoted_list(used, "and")
                    ),
                };
                return Err(bad_pricing(message)
                    .note("The costs cannot show what it is worth by itself.")
                    .help(format!(
                        "Leave it out of `{option}`, or add a type that differs in it."
                    )));
            }
            parts.push(length);
            design.triangle.push(parts);
            design.basis.push(rest.iter().map(|x| x / length).collect());
            design.columns.push((name, cells));
        }
        Ok(design)
    }

    pub fn fit(&self, costs: &[f64]) -> Formula {
        let solved = self.back_substitute(self.project(costs).0);
        let names = self.columns.iter().map(|(name, _)| name.clone());
        Formula { constant: solved[0], weights: names.zip(solved[1..].iter().copied()).collect() }
    }

    /// What the formula charges for one type.
    pub fn price(&self, formula: &Formula, position: usize) -> f64 {
        let terms = self.columns.iter().zip(&formula.weights);
        formula.constant
            + terms.map(|((_, cells), (_, weight))| cells[position] * weight).sum::<f64>()
    }

    /// The vector's coordinates in the basis, and what is left of it.
    fn project(&self, vector: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let (mut parts, mut rest) = (Vec::new(), vector.to_vec());
        for unit in &self.basis {
            let part: f64 = unit.iter().zip(&rest).map(|(x, y)| x * y).sum();
            rest.iter_mut().zip(unit).for_each(|(rest, x)| *rest -= part * x);
            parts.push(part);
        }
        (parts, rest)
    }

    fn back_substitute(&self, mut parts: Vec<f64>) -> Vec<f64> {
        for (at, column) in self.triangle.iter().enumerate().rev() {
            let weight = parts[at] / column[at];
            parts.iter_mut().zip(column).for_each(|(part, x)| *part -= weight * x);
            parts[at] = weight;
        }
        parts
    }
}

fn norm(vector: &[f64]) -> f64 {
    vector.iter().map(|x| x * x).sum::<f64>().sqrt()
}
