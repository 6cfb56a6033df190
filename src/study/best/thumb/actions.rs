//! What a row of a rule of thumb does: one formula, or for a secret choice several shared out on a die.

use super::formulas::Formula;
use super::spelling::{OptionSource, Spelling};
use crate::study::best::sample::Sample;
use crate::study::best::situations::Situation;

/// Every way to share a d6 among this many formulas is tried.
const MAX_ON_A_D6: usize = 5;
/// The mixtures of this many situations, the most often met, are also rounded to each of the dice.
const MAX_ROUNDED: usize = 6;
const DICE: [(usize, f64); 6] = [(6, 0.0), (10, 0.8), (8, 1.0), (12, 1.2), (20, 2.0), (100, 10.0)];
const MAX_PARTS: usize = 8;
/// What each formula after the first adds to the cost.
const PART_COST: f64 = 0.6;

#[derive(PartialEq)]
pub struct Action {
    /// Each formula with its number of faces. If there are none, each option is as likely.
    parts: Vec<(usize, usize)>,
    pub cost: f64,
}

pub fn actions(formulas: &[Formula], sample: &Sample, spelling: &Spelling) -> Vec<Action> {
    let pure = (0..formulas.len()).map(|formula| Action::new(vec![(formula, 1)], 0.0, formulas));
    let mut actions: Vec<_> = pure.collect();
    let is_mixed = |x: &Situation| x.advice().iter().filter(|option| option.play > 0.0).count() > 1;
    if actions.is_empty() || !sample.situations.iter().any(is_mixed) {
        return actions;
    }
    let ranked = rank_by_coverage(formulas, sample);
    let mut shares = Vec::new();
    share_faces(&ranked[..ranked.len().min(MAX_ON_A_D6)], 6, &mut Vec::new(), &mut shares);
    let mut mixtures: Vec<_> = shares.into_iter().map(|parts| (parts, 0.0)).collect();
    let mut rows: Vec<_> =
        (0..sample.weights.len()).filter(|x| is_mixed(&sample.situations[*x])).collect();
    rows.sort_by(|x, y| sample.weights[*y].total_cmp(&sample.weights[*x]));
    for row in rows.into_iter().take(MAX_ROUNDED) {
        let formula = |option: usize| {
            let mut each = ranked.iter().copied().chain(0..formulas.len());
            each.find(|formula| formulas[*formula].picks[row] == Some(option))
        };
        for (sides, cost) in DICE {
            let faces = round_to_faces(sample.situations[row], sides).into_iter().enumerate();
            let parts = faces.filter(|x| x.1 > 0).map(|(at, faces)| Some((formula(at)?, faces)));
            mixtures.extend(parts.collect::<Option<_>>().map(|parts| (parts, cost)));
        }
    }
    mixtures.retain(|(parts, _)| (2..=MAX_PARTS).contains(&parts.len()));
    actions.extend(mixtures.into_iter().map(|(parts, cost)| Action::new(parts, cost, formulas)));
    if spelling.source != OptionSource::Unknown {
        actions.push(Action { parts: Vec::new(), cost: 1.5 });
    }
    actions
}

/// A few formulas, each of which accounts for the most of best play that those before it leave.
fn rank_by_coverage(formulas: &[Formula], sample: &Sample) -> Vec<usize> {
    let play = |(x, weight): (Situation, f64)| {
        x.advice()
            .iter()
            .map(|option| if x.has_choice() { weight * option.play } else { 0.0 })
            .collect()
    };
    let (mut left, mut ranked): (Vec<Vec<f64>>, _) =
        (sample.iter().map(play).collect(), Vec::new());
    while ranked.len() < MAX_PARTS {
        let covered = |formula: &Formula| -> f64 {
            formula.picks.iter().zip(&left).filter_map(|(pick, left)| Some(left[(*pick)?])).sum()
        };
        let each = formulas.iter().map(covered).enumerate().filter(|(_, covered)| *covered > 0.0);
        let Some((best, _)) = each.reduce(|x, y| if y.1 > x.1 { y } else { x }) else { break };
        for (pick, left) in formulas[best].picks.iter().zip(&mut left) {
            pick.iter().for_each(|pick| left[*pick] = 0.0);
        }
        ranked.push(best);
    }
    ranked
}

fn share_faces(
    formulas: &[usize],
    faces: usize,
    parts: &mut Vec<(usize, usize)>,
    found: &mut Vec<Vec<(usize, usize)>>,
) {
    match formulas.split_first() {
        _ if faces == 0 => found.push(parts.clone()),
        None => {}
        Some((first, rest)) => {
            for taken in 1..=faces {
                parts.push((*first, taken));
                share_faces(rest, faces - taken, parts, found);
                parts.pop();
            }
            share_faces(rest, faces, parts, found);
        }
    }
}

/// Each option's faces, by the largest remainder method.
fn round_to_faces(situation: Situation, sides: usize) -> Vec<usize> {
    let exact: Vec<_> = situation.advice().iter().map(|x| x.play * sides as f64).collect();
    let mut faces: Vec<_> = exact.iter().map(|share| *share as usize).collect();
    let mut order: Vec<_> = (0..faces.len()).collect();
    order.sort_by(|x, y| exact[*y].fract().total_cmp(&exact[*x].fract()));
    let spare = sides.saturating_sub(faces.iter().sum());
    order.into_iter().take(spare).for_each(|option| faces[option] += 1);
    faces
}

impl Action {
    fn new(mut parts: Vec<(usize, usize)>, die_cost: f64, formulas: &[Formula]) -> Self {
        parts.sort_by_cached_key(|(formula, _)| {
            formulas[*formula].picks.iter().flatten().sum::<usize>()
        });
        let costs = parts.iter().map(|(formula, _)| formulas[*formula].cost + PART_COST);
        Self { cost: costs.sum::<f64>() - PART_COST + die_cost, parts }
    }

    pub fn is_pure(&self) -> bool {
        self.parts.len() == 1
    }

    fn sides(&self) -> usize {
        self.parts.iter().map(|(_, faces)| faces).sum()
    }

    /// Fills `mixture` with options' positions and their probabilities, given what each formula
    /// picks. `None` if one picks nothing.
    pub fn mix(
        &self,
        situation: Situation,
        pick: impl Fn(usize) -> Option<usize>,
        mixture: &mut Vec<(usize, f64)>,
    ) -> Option<()> {
        let count = if self.parts.is_empty() { situation.options().len() } else { 0 };
        mixture.clear();
        mixture.extend((0..count).map(|option| (option, 1.0 / count as f64)));
        for (formula, faces) in &self.parts {
            let (option, share) = (pick(*formula)?, *faces as f64 / self.sides() as f64);
            match mixture.iter_mut().find(|(known, _)| *known == option) {
                Some((_, known)) => *known += share,
                None => mixture.push((option, share)),
            }
        }
        Some(())
    }

    pub fn text(&self, formulas: &[Formula], spelling: &Spelling) -> String {
        let mut thrown = 0;
        let arm = |&(formula, faces): &(usize, usize)| {
            thrown += faces;
            let first = if faces > 1 { format!("{}..", thrown + 1 - faces) } else { String::new() };
            format!("{first}{thrown} => {}", formulas[formula].text)
        };
        match (&self.parts[..], &spelling.source) {
            ([(only, _)], _) => formulas[*only].text.clone(),
            ([], OptionSource::Range(low, high)) => format!("draw([x for x in {low}..{high}])"),
            ([], OptionSource::Items(items)) => format!("draw([{}])", items.join(", ")),
            ([], OptionSource::List(list)) => format!("draw({list})"),
            (parts, _) => {
                let arms: Vec<_> = parts.iter().map(arm).collect();
                format!("match d{} {{ {} }}", self.sides(), arms.join("; "))
            }
        }
    }
}
