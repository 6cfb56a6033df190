//! The names that can be read at each decision, by definite-assignment analysis.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{call_cycles, calls_in, played_by};
use crate::program::{Decision, Expr, ExprKind, Function, FunctionId, LocalId, Program, Type};
use crate::source::with_stack;

/// One `chooses` in one function.
pub struct DecisionSite {
    pub function: FunctionId,
    pub decision: Decision,
    /// The function's own names, and its callers' as `game.blues`.
    pub names: BTreeMap<String, (FunctionId, LocalId)>,
    /// In a `secretly`, the name of the other choice.
    pub secret: Option<String>,
    /// Whether it is reached only by games between other players, or from outside the play.
    pub is_outsider: bool,
}

/// The state of each local at one point of a function.
#[derive(Clone)]
struct Assignments {
    is_definite: Vec<bool>,
    /// Whether any earlier code assigns it.
    is_possible: Vec<bool>,
}

/// Every decision that `entry` reaches, in source order.
pub fn decision_sites(program: &Program, entry: FunctionId) -> Vec<DecisionSite> {
    let (reachable, mut sites) = (program.reachable_from(&[entry]), Vec::new());
    let games = reachable.iter().filter(|&&id| program[id].goal.is_some());
    let mut callers = FxHashMap::<_, Vec<_>>::default();
    for caller in FxHashSet::from_iter(games.flat_map(|&game| played_by(program, game))) {
        let callees = calls_in(&program[caller].body).into_iter().map(|(callee, _)| callee);
        callees
            .filter(|&x| program[x].joins_game())
            .for_each(|x| callers.entry(x).or_default().push(caller));
    }
    let mut players = FxHashMap::<_, Vec<_>>::default();
    for &root in reachable.iter().filter(|&&id| id == entry || program[id].goal.is_some()) {
        let own = program[root].goal.as_ref().map(|goal| &goal.player.ty);
        played_by(program, root)
            .into_iter()
            .for_each(|id| players.entry(id).or_default().push(own));
    }
    let cycles = call_cycles(program).into_iter().enumerate();
    let cycle_of: FxHashMap<_, _> =
        cycles.flat_map(|(at, all)| all.into_iter().map(move |id| (id, at))).collect();
    for &function in &reachable {
        let mut inherited = None;
        scan(&program[function], &mut |expr, state| {
            let ExprKind::Decide(decisions) = &expr.kind else { return };
            let inherited = inherited
                .get_or_insert_with(|| caller_names(program, function, &callers, &cycle_of));
            let mut names = inherited.clone();
            for (name, local) in named_locals(&program[function], &state.is_definite) {
                names.insert(name.into(), (function, local));
            }
            for (position, decision) in decisions.iter().enumerate() {
                let secret = match &expr.ty {
                    Type::Record(both) if decisions.len() == 2 => {
                        Some(both.fields[1 - position].name.clone())
                    }
                    _ => None,
                };
                let mut around = players.get(&function).into_iter().flatten();
                sites.push(DecisionSite {
                    is_outsider: !around.any(|x| x.is_none_or(|ty| *ty == decision.player.ty)),
                    function,
                    decision: decision.clone(),
                    names: names.clone(),
                    secret,
                });
            }
        });
    }
    sites.sort_by_cached_key(|site| site.decision.span);
    sites
}

/// A caller's name is visible if some call that leads to `deciding` has it. At each other call it
/// must not exist yet, so that no engine can read a stale value or a placeholder for it.
fn caller_names(
    program: &Program,
    deciding: FunctionId,
    callers: &FxHashMap<FunctionId, Vec<FunctionId>>,
    cycle_of: &FxHashMap<FunctionId, usize>,
) -> BTreeMap<String, (FunctionId, LocalId)> {
    let (mut leading, mut worklist) = (std::collections::BTreeSet::new(), vec![deciding]);
    while let Some(id) = worklist.pop() {
        if leading.insert(id) {
            worklist.extend(callers.get(&id).into_iter().flatten());
        }
    }
    let mut names = BTreeMap::new();
    for &caller in &leading {
        let function = &program[caller];
        let [mut is_held, mut is_unsure] = [(); 2].map(|()| vec![false; function.locals.len()]);
        scan(function, &mut |expr, state| {
            // A recursive call is a jump, which leaves its caller's names behind.
            if let ExprKind::Call(callee, _) = expr.kind
                && leading.contains(&callee)
                && cycle_of[&callee] != cycle_of[&caller]
            {
                for (local, &is_definite) in state.is_definite.iter().enumerate() {
                    is_held[local] |= is_definite;
                    is_unsure[local] |= state.is_possible[local] && !is_definite;
                }
            }
        });
        is_held.iter_mut().zip(is_unsure).for_each(|(is_held, is_unsure)| *is_held &= !is_unsure);
        for (name, local) in named_locals(function, &is_held) {
            names.insert(format!("{}.{name}", function.name), (caller, local));
        }
    }
    names
}

/// In order of declaration, so a loop's name comes after any that it shadows.
fn named_locals<'f>(
    function: &'f Function,
    is_wanted: &[bool],
) -> impl Iterator<Item = (&'f str, LocalId)> {
    let wanted = function.locals.iter().enumerate().filter(|(at, _)| is_wanted[*at]);
    wanted.filter_map(|(at, local)| Some((local.name.as_deref()?, LocalId(at))))
}

/// Visits each expression, with the state once its operands have been evaluated.
fn scan(function: &Function, visit: &mut dyn FnMut(&Expr, &Assignments)) {
    let is_definite: Vec<_> =
        (0..function.locals.len()).map(|at| at < function.parameter_count).collect();
    Assignments { is_possible: is_definite.clone(), is_definite }.run(&function.body, visit);
}

impl Assignments {
    fn run(&mut self, expr: &Expr, visit: &mut dyn FnMut(&Expr, &Self)) {
        with_stack(|| match &expr.kind {
            ExprKind::If { branches, otherwise } => {
                let mut ends = Vec::new();
                for (condition, body) in branches {
                    self.run(condition, visit);
                    ends.push(self.run_optional(None, body, visit));
                }
                self.run(otherwise, visit);
                for end in ends {
                    self.is_definite.iter_mut().zip(end).for_each(|(all, one)| *all &= one);
                }
            }
            ExprKind::For { local, body, .. } => {
                expr.for_each_child(&mut |child| match std::ptr::eq(child, &**body) {
                    true => _ = self.run_optional(Some(*local), body, visit),
                    false => self.run(child, visit),
                })
            }
            ExprKind::While { condition: first, body }
            | ExprKind::Of { count: first, item: body } => {
                self.run(first, visit);
                self.run_optional(None, body, visit);
            }
            // What its parts assign is theirs alone.
            ExprKind::Decide(_) => {}
            _ => expr.for_each_child(&mut |child| self.run(child, visit)),
        });
        visit(expr, self);
        if let ExprKind::Assign { local, .. } = expr.kind {
            self.assign(local);
        }
        // Play goes no further, so this path rules nothing out where it would join another.
        if expr.ty == Type::Never {
            self.is_definite.fill(true);
        }
    }

    /// Runs code that may be skipped, and returns what is definite at its end.
    fn run_optional(
        &mut self,
        bound: Option<LocalId>,
        body: &Expr,
        visit: &mut dyn FnMut(&Expr, &Self),
    ) -> Vec<bool> {
        let before = self.is_definite.clone();
        bound.into_iter().for_each(|local| self.assign(local));
        self.run(body, visit);
        std::mem::replace(&mut self.is_definite, before)
    }

    fn assign(&mut self, local: LocalId) {
        (self.is_definite[local.0], self.is_possible[local.0]) = (true, true);
    }
}
