//! The oracle for games: expectimax over the whole tree of faces and choices, in exact fractions.
//!
//! The reference evaluator is run once for each leaf. A player's knowledge is the path to his node,
//! so nothing here knows what a situation is, or which names matter.

use std::cell::RefCell;

use dashu_ratio::RBig;

use super::algebra::{Matrix, dot, optimal_mixtures, pure, transpose};
use crate::eval::{
    Advice, Chooser, DiceSource, DieRef, EvalErrorKind, Evaluator, NoChoices, NoDice, Offer,
    OptionAdvice, Situation, Strategy,
};
use crate::explain::{RollResult, roll_untraced};
use crate::program::{FunctionId, Goal, GoalKind, Program, Value};
use crate::property_tests::differential::to_f64;
use crate::source::{Diagnostic, Span};

/// A game tree, solved.
#[derive(Default)]
pub struct SolvedTree {
    /// The value of the game that begins before any die or choice, if one does.
    pub value: Option<RBig>,
    pub decisions: Vec<SolvedDecision>,
    pub leaves: Vec<Leaf>,
}

pub struct Leaf {
    pub rolled: RollResult,
    /// Whether it fails inside a game.
    pub fails_game: bool,
    pub reach: Reach,
}

/// How play comes to a node.
#[derive(Debug)]
pub struct Reach {
    /// Under best play.
    pub probability: RBig,
    /// Whether it takes a poor option only in games that are still under way. A finished game is
    /// only dice to its caller.
    pub is_possible: bool,
    /// The fewest games that are under way at once on the path.
    least_depth: usize,
}

impl Reach {
    const CERTAIN: Self =
        Self { probability: RBig::ONE, is_possible: true, least_depth: usize::MAX };
}

impl SolvedTree {
    /// A place in its leaves and its decisions.
    fn mark(&self) -> (usize, usize) {
        (self.leaves.len(), self.decisions.len())
    }

    fn between(
        &mut self,
        from: (usize, usize),
        to: (usize, usize),
    ) -> impl Iterator<Item = &mut Reach> {
        let leaves = self.leaves[from.0..to.0].iter_mut().map(|leaf| &mut leaf.reach);
        leaves.chain(self.decisions[from.1..to.1].iter_mut().map(|x| &mut x.reach))
    }

    /// Whether any play of any game fails.
    pub fn has_failing_game(&self) -> bool {
        self.leaves.iter().any(|leaf| leaf.fails_game && leaf.reach.is_possible)
    }
}

/// One player's decision at one node.
#[derive(Debug)]
pub struct SolvedDecision {
    pub span: Span,
    pub player: Value,
    pub options: Value,
    pub has_goal: bool,
    /// How many games are under way.
    pub depth: usize,
    /// For each option, worked out exactly and then rounded.
    pub figures: Vec<OptionAdvice>,
    pub reach: Reach,
    /// What each of the strategies under test says here, if it has an answer.
    pub advice: Vec<Option<Advice>>,
}

pub struct Expectimax<'a> {
    pub program: &'a Program,
    pub entry: FunctionId,
    pub arguments: &'a [Value],
    /// Of several optimal mixtures, the one that is nearest to the first strategy's is taken.
    pub strategies: &'a [&'a dyn Strategy],
    pub max_leaves: usize,
}

/// What a run met after its prefix.
enum Event {
    Chance(usize),
    /// One or two, with no worths or plays yet.
    Decisions(Vec<SolvedDecision>, GoalKind),
    BeginGame,
    EndGame(Option<RBig>),
}

impl Expectimax<'_> {
    /// `None` if the tree has too many leaves.
    pub fn solve(&self) -> Option<SolvedTree> {
        let mut tree = SolvedTree::default();
        self.explore(&[], &mut tree)?;
        tree.decisions.retain(|decision| decision.reach.is_possible);
        Some(tree)
    }

    /// Adds the subtree under a path, with probabilities relative to its root. Gives its value in
    /// each game that is under way there, the innermost last.
    fn explore(&self, prefix: &[usize], tree: &mut SolvedTree) -> Option<Vec<RBig>> {
        (tree.leaves.len() < self.max_leaves).then_some(())?;
        let (path, games, events) = Default::default();
        let run = RefCell::new(Run { oracle: self, prefix, path, games, events });
        let (dice, chooser) = (&mut &run, &mut &run);
        let rolled =
            roll_untraced(self.program, self.entry, self.arguments, dice, chooser, &<_>::default());
        let (Run { mut path, events, .. }, mut values) = (run.into_inner(), Vec::new());
        let fails_game = events.iter().any(|event| matches!(event, Event::EndGame(None)));
        let start = tree.mark();
        tree.leaves.push(Leaf { rolled, fails_game, reach: Reach::CERTAIN });
        for event in events.into_iter().rev() {
            let count = match &event {
                Event::BeginGame => {
                    tree.value = values.pop();
                    continue;
                }
                Event::EndGame(payoff) => {
                    for reach in tree.between(start, tree.mark()).filter(|_| payoff.is_some()) {
                        reach.least_depth = reach.least_depth.min(values.len());
                    }
                    values.push(payoff.clone().unwrap_or_default());
                    continue;
                }
                Event::Chance(sides) => *sides,
                Event::Decisions(sides, _) => sides.iter().map(SolvedDecision::count).product(),
            };
            path.pop();
            let depth = values.len();
            let (mut children, mut starts) = (vec![values], vec![start]);
            for branch in 1..count {
                starts.push(tree.mark());
                children.push(self.explore(&[&path[..], &[branch]].concat(), tree)?);
            }
            starts.push(tree.mark());
            let weights = match event {
                Event::Decisions(mut sides, kind) => {
                    let payoffs: Vec<_> = children.iter().map(|x| x[x.len() - 1].clone()).collect();
                    let weights = decide(&mut sides, kind, &payoffs);
                    tree.decisions.extend(sides);
                    weights
                }
                _ => vec![RBig::ONE / RBig::from(count); count],
            };
            for (ends, weight) in starts.windows(2).zip(&weights) {
                for reach in tree.between(ends[0], ends[1]) {
                    reach.probability *= weight;
                    reach.is_possible &= !weight.is_zero() || reach.least_depth >= depth;
                }
            }
            values = transpose(&children).iter().map(|game| dot(game, &weights)).collect();
        }
        Some(values)
    }
}

/// Fills in the worths and plays, and gives the probability of each combination of options.
fn decide(sides: &mut [SolvedDecision], kind: GoalKind, payoffs: &[RBig]) -> Vec<RBig> {
    let rows: Matrix =
        payoffs.chunks(payoffs.len() / sides[0].count()).map(<[_]>::to_vec).collect();
    let tables = [rows.clone(), transpose(&rows)];
    let optimal = |(side, table): (&SolvedDecision, &Matrix)| {
        let sign = RBig::from(if side.has_goal == (kind == GoalKind::Least) { -1 } else { 1 });
        optimal_mixtures(&table.iter().map(|row| row.iter().map(|x| x * &sign).collect()).collect())
    };
    let candidates: Vec<_> = sides.iter().zip(&tables).map(optimal).collect();
    let has_saddle = candidates.iter().all(|mixtures| mixtures[0].contains(&RBig::ONE));
    let mut plays = [pure(0, 1), pure(0, 1)];
    for ((side, mixtures), play) in sides.iter().zip(candidates).zip(&mut plays) {
        let advised = side.advice[0].iter().flat_map(|x| &x.options).filter(|_| !has_saddle);
        let distance = |mixture: &Vec<RBig>| -> f64 {
            advised.clone().zip(mixture).map(|(x, share)| (x.play - to_f64(share)).abs()).sum()
        };
        let nearest = mixtures.into_iter().min_by(|x, y| distance(x).total_cmp(&distance(y)));
        *play = nearest.expect("a matrix game has an optimal mixture");
    }
    for (at, side) in sides.iter_mut().enumerate() {
        let worths: Vec<_> = tables[at].iter().map(|row| dot(row, &plays[1 - at])).collect();
        let value = dot(&worths, &plays[at]);
        let option = |(worth, play): (&RBig, &RBig)| OptionAdvice {
            worth: Some(to_f64(worth)),
            play: to_f64(play),
            is_best: *worth == value,
        };
        side.figures = worths.iter().zip(&plays[at]).map(option).collect();
    }
    plays[0].iter().flat_map(|x| plays[1].iter().map(move |y| x * y)).collect()
}

impl SolvedDecision {
    fn count(&self) -> usize {
        self.options.items().len()
    }
}

/// The dice and the chooser of one run, which follows a prefix and then every first branch.
struct Run<'a> {
    oracle: &'a Expectimax<'a>,
    prefix: &'a [usize],
    path: Vec<usize>,
    /// The games under way, each with the player who has its goal, and its inputs.
    games: Vec<(Goal, Value, Vec<Value>)>,
    events: Vec<Event>,
}

impl Run<'_> {
    fn record(&mut self, event: impl FnOnce(&Self) -> Event) {
        if self.path.len() >= self.prefix.len() {
            let event = event(self);
            self.events.push(event);
        }
    }

    fn branch(&mut self, event: impl FnOnce(&Self) -> Event) -> usize {
        self.record(event);
        let taken = self.prefix.get(self.path.len()).copied().unwrap_or(0);
        self.path.push(taken);
        taken
    }

    fn decisions(&self, situation: &Situation) -> Event {
        let (goal, holder, _) = self.games.last().expect("best play is inside a game");
        let advice: Vec<_> =
            self.oracle.strategies.iter().map(|x| x.advise(situation).ok()).collect();
        let unsolved = |(side, offer): (usize, &Offer)| SolvedDecision {
            span: offer.decision.span,
            player: offer.player.clone(),
            options: offer.options.clone(),
            has_goal: offer.player == *holder,
            depth: self.games.len(),
            figures: Vec::new(),
            reach: Reach::CERTAIN,
            advice: advice.iter().map(|all| Some(all.as_ref()?[side].clone())).collect(),
        };
        let offers = situation.offers.iter().filter(|offer| offer.is_solved);
        Event::Decisions(offers.enumerate().map(unsolved).collect(), goal.kind)
    }
}

impl DiceSource for &RefCell<Run<'_>> {
    fn throw(&mut self, die: &DieRef) -> Result<usize, Box<Diagnostic>> {
        Ok(self.borrow_mut().branch(|_| Event::Chance(die.sides())))
    }
}

impl Chooser for &RefCell<Run<'_>> {
    fn begin_game(&mut self, goal: &Goal, player: &Value, inputs: &[Value]) {
        let mut run = self.borrow_mut();
        run.games.push((goal.clone(), player.clone(), inputs.to_vec()));
        run.record(|_| Event::BeginGame);
    }

    fn end_game(&mut self, result: Option<&Value>) {
        let mut run = self.borrow_mut();
        let (goal, _, inputs) = run.games.pop().expect("a game that ends has begun");
        let payoff = |program, result: &Value| {
            let arguments = [inputs, vec![result.clone()]].concat();
            let payoff = Evaluator::new(program, &mut NoDice, &mut NoChoices, &<_>::default())
                .run(goal.objective, &arguments);
            let (numerator, denominator) = payoff.expect("no goal fails").as_ratio().into_raw();
            RBig::from(numerator) / RBig::from(denominator)
        };
        run.record(|run| Event::EndGame(result.map(|result| payoff(run.oracle.program, result))));
    }

    fn advise(&mut self, situation: &Situation) -> Result<Vec<Advice>, EvalErrorKind> {
        let mut branch = self.borrow_mut().branch(|run| run.decisions(situation));
        let mut advice = Vec::new();
        for offer in situation.offers.iter().rev().filter(|offer| offer.is_solved) {
            let count = offer.options.items().len();
            let option = |at| {
                let is_best = at == branch % count;
                OptionAdvice { worth: None, play: f64::from(u8::from(is_best)), is_best }
            };
            let options = (0..count).map(option).collect();
            advice.insert(0, Advice { has_goal: true, kind: GoalKind::Chance, options });
            branch /= count;
        }
        Ok(advice)
    }

    /// The advice above never mixes, so this is play at random.
    fn draw(&mut self, _: &Offer, weights: &[f64]) -> Result<usize, Box<Diagnostic>> {
        Ok(self.borrow_mut().branch(|_| Event::Chance(weights.len())))
    }
}
