//! The exact fixed point of linearly recursive rules, such as `if d6 > 4 then yes else not duel()`.
//!
//! If no path recurses twice, the distribution of each call on a cycle is an affine function of the
//! others'. Evaluating it on a point mass at each of their outcomes gives a linear system, with one
//! unknown for each outcome of each call. Non-linear recursion may have irrational solutions, and
//! is rejected.

use std::collections::BTreeMap;
use std::rc::Rc;

use dashu_base::{Gcd, UnsignedAbs};
use dashu_int::UBig;
use dashu_ratio::RBig;

use super::markov::ChainComponent;
use super::memo::Cycle;
use super::prelude::*;
use crate::odds::plan::SpannedFault;
use crate::odds::row_set::RowSet;

/// A call with more results than this is assumed to have infinite support.
const MAX_SUPPORT: usize = 1000;
/// The outcome of a call that fails. Any other is a position among its results.
const FAILURE: i64 = -1;

/// A vector without its zeros.
type Sparse = BTreeMap<usize, RBig>;

struct Unknowns {
    /// For each call, the rows that it has been seen to give.
    results: Vec<RowSet>,
    /// A call and an outcome for each unknown.
    outcomes: RowSet,
    error: Option<Rc<SpannedFault>>,
}

impl<W: Weight> Engine<'_, W> {
    /// The distribution of each of the cycle's calls.
    pub fn solve_fixed_point(&mut self, cycle: &Cycle) -> Result<Vec<Distribution<W>>> {
        let count = cycle.calls.len();
        let widths = cycle.calls.iter().map(|call| self.code.kernels[call.kernel].width);
        let results = widths.map(RowSet::new).collect();
        let mut unknowns = Unknowns { results, outcomes: RowSet::new(2), error: None };

        // `direct` is what each call gives without recursing. `calls` is the chance that it does.
        let (mut direct, mut calls) = (Vec::new(), vec![Sparse::new(); count]);
        let mut callers = vec![Vec::new(); count];
        for (call, chances) in calls.iter_mut().enumerate() {
            let base = self.evaluate_assuming(cycle, call, &[])?;
            for callee in self.memo.estimates_read(cycle) {
                let fails = Rc::new(unknowns.point_mass(callee, FAILURE));
                let failing = self.evaluate_assuming(cycle, call, &[(callee, fails)])?;
                chances.insert(callee, failure_chance(&failing) - failure_chance(&base));
                callers[callee].push(call);
            }
            direct.push(unknowns.tabulate(call, &base, &mut self.budget)?);
        }
        let mut effects = Vec::new();
        while effects.len() < unknowns.outcomes.len() {
            let (callee, outcome) = unknowns.get(effects.len());
            if unknowns.results[callee].len() > MAX_SUPPORT {
                return Err(EngineError::InfiniteSupport(cycle.span));
            }
            let assumed = [(callee, Rc::new(unknowns.point_mass(callee, outcome)))];
            let mut effect = Sparse::new();
            for &call in &callers[callee] {
                let found = self.evaluate_assuming(cycle, call, &assumed)?;
                effect.extend(unknowns.tabulate(call, &found, &mut self.budget)?);
                direct[call].iter().for_each(|(at, p)| *effect.entry(*at).or_default() -= p);
            }
            effect.retain(|_, p| !p.is_zero());
            effects.push(effect);
        }
        let solution = unknowns.solve(&direct, effects, calls, &mut self.budget)?;

        // Only an affine map takes each multiple of the solution to a point on the same line.
        for share in [RBig::ONE, RBig::ONE / RBig::from(2)] {
            let estimate =
                |call| (call, Rc::new(unknowns.distribution(call, &solution[call], &share)));
            let assumed: Vec<_> = (0..count).map(estimate).collect();
            for call in 0..count {
                let found = self.evaluate_assuming(cycle, call, &assumed)?;
                let expected = solution[call].iter().map(|(at, p)| {
                    let direct = direct[call].get(at).cloned().unwrap_or_default();
                    (*at, (p - &direct) * &share + direct)
                });
                if unknowns.tabulate(call, &found, &mut self.budget)? != expected.collect() {
                    return Err(EngineError::InfiniteSupport(cycle.span));
                }
            }
        }
        Ok((0..count)
            .map(|call| unknowns.distribution(call, &solution[call], &RBig::ONE))
            .collect())
    }
}

impl Unknowns {
    fn get(&self, unknown: usize) -> (usize, i64) {
        let pair = self.outcomes.get(unknown);
        (pair[0] as usize, pair[1])
    }

    /// The probability of each of a call's outcomes. New ones become unknowns.
    fn tabulate<W: Weight>(
        &mut self,
        call: usize,
        from: &Distribution<W>,
        budget: &mut Budget,
    ) -> Result<Sparse> {
        let mut probabilities = Sparse::new();
        self.error = self.error.take().or_else(|| from.error.clone());
        let rows = from.iter().map(|(row, weight)| (self.results[call].intern(row) as i64, weight));
        for (outcome, weight) in rows.chain(from.abort_weight(Abort::Failed).map(|x| (FAILURE, x)))
        {
            budget.spend(8, multiply_cost(weight.words(), from.scale().words()))?;
            let unknown = self.outcomes.intern(&[call as i64, outcome]);
            *probabilities.entry(unknown).or_default() += to_fraction(weight, from);
        }
        Ok(probabilities)
    }

    /// The probabilities of each call's outcomes.
    ///
    /// An outcome may affect many callers, so its effects can sum to more than 1. Weighting each
    /// call by its expected visits, when all are entered once, makes the system a Markov chain.
    fn solve(
        &self,
        direct: &[Sparse],
        mut effects: Vec<Sparse>,
        mut calls: Vec<Sparse>,
        budget: &mut Budget,
    ) -> Result<Vec<Sparse>> {
        let call_of: Vec<_> = (0..effects.len()).map(|unknown| self.get(unknown).0).collect();
        // Calls with no outcome always diverge, and would be visited without end.
        let mut ends = vec![false; calls.len()];
        call_of.iter().for_each(|call| ends[*call] = true);
        calls.iter_mut().for_each(|callees| callees.retain(|callee, _| ends[*callee]));
        let visits = solve_flow(&vec![RBig::ONE; calls.len()], &calls, budget)?;

        let mut inflow = vec![RBig::ZERO; effects.len()];
        direct.iter().flatten().for_each(|(at, p)| inflow[*at] = p * &visits[call_of[*at]]);
        for (effect, callee) in effects.iter_mut().zip(&call_of) {
            let words = visits[*callee].denominator().words();
            budget.spend(8 * effect.len(), multiply_cost(words, words))?;
            effect.iter_mut().for_each(|(at, p)| *p *= &visits[call_of[*at]] / &visits[*callee]);
        }
        let mut solution = vec![Sparse::new(); calls.len()];
        for (unknown, flow) in solve_flow(&inflow, &effects, budget)?.into_iter().enumerate() {
            solution[call_of[unknown]].insert(unknown, flow / &visits[call_of[unknown]]);
        }
        Ok(solution)
    }

    fn point_mass<W: Weight>(&self, call: usize, outcome: i64) -> Distribution<W> {
        match outcome {
            FAILURE => Distribution::aborted(self.results[call].width(), Abort::Failed, None),
            result => Distribution::point_mass(self.results[call].get(result as usize)),
        }
    }

    /// The call's outcomes in ascending order, with this share of their probabilities. The rest of
    /// the mass is divergent.
    fn distribution<W: Weight>(&self, call: usize, of: &Sparse, share: &RBig) -> Distribution<W> {
        let results = &self.results[call];
        let (mut distribution, mut rest) = (Distribution::new(results.width()), RBig::ONE);
        let ratio = |p: &RBig| W::ratio(p.numerator().unsigned_abs(), p.denominator().clone());
        let row = |unknown| usize::try_from(self.get(unknown).1).ok().map(|at| results.get(at));
        let outcomes: BTreeMap<_, _> = of.iter().map(|(at, p)| (row(*at), p * share)).collect();
        for (row, probability) in outcomes {
            let (weight, scale) = ratio(&probability);
            let mass = Mass(&W::ONE, &weight, &scale);
            match row {
                Some(row) => distribution.add(row, mass),
                None => distribution.abort(Abort::Failed, self.error.as_ref(), mass),
            }
            rest -= probability;
        }
        if rest > RBig::ZERO {
            let (weight, scale) = ratio(&rest);
            distribution.abort(Abort::Divergent, None, Mass(&W::ONE, &weight, &scale));
        }
        distribution
    }
}

/// The total mass that passes through each state of a chain that all mass leaves in the end.
fn solve_flow(inflow: &[RBig], transitions: &[Sparse], budget: &mut Budget) -> Result<Vec<RBig>> {
    if inflow.is_empty() {
        return Ok(Vec::new());
    }
    let weight = |p: &RBig, scale: &UBig| (p * scale).into_parts().0.unsigned_abs();
    let inflow_scale = common_denominator(inflow.iter(), budget)?;
    let (mut component, mut scales) = (ChainComponent::default(), Vec::new());
    for (state, (row, inflow)) in transitions.iter().zip(inflow).enumerate() {
        let scale = common_denominator(row.values(), budget)?;
        let weights = row.iter().map(|(target, p)| (*target as u32, weight(p, &scale)));
        let mut weights: Vec<_> = weights.collect();
        component.exit_weights.push(&scale - Weight::sum(weights.iter().map(|(_, x)| x)));
        weights.retain(|(target, _)| *target as usize != state);
        component.transitions.push(weights);
        component.inflow.push(weight(inflow, &inflow_scale));
        scales.push(scale);
    }
    let (visits, denominator) = UBig::solve_component(&component, budget)?;
    let denominator = denominator * inflow_scale;
    let fraction = |(visits, scale): (UBig, UBig)| {
        budget.progress(8 * multiply_cost(visits.words(), denominator.words()))?;
        Ok(RBig::from_parts((visits * scale).into(), denominator.clone()))
    };
    visits.into_iter().zip(scales).map(fraction).collect()
}

fn common_denominator<'p>(of: impl Iterator<Item = &'p RBig>, budget: &mut Budget) -> Result<UBig> {
    of.map(RBig::denominator).try_fold(UBig::ONE, |scale, denominator| {
        budget.spend(8, multiply_cost(scale.words(), denominator.words()))?;
        Ok(&scale / (&scale).gcd(denominator) * denominator)
    })
}

fn failure_chance<W: Weight>(distribution: &Distribution<W>) -> RBig {
    let weight = distribution.abort_weight(Abort::Failed);
    weight.map(|weight| to_fraction(weight, distribution)).unwrap_or_default()
}

fn to_fraction<W: Weight>(weight: &W, distribution: &Distribution<W>) -> RBig {
    weight.to_probability(distribution.scale()).fraction.unwrap_or_default()
}
