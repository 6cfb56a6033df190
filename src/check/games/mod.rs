//! The rules for decisions and goals that need the whole call graph, so are checked last.
//!
//! They are the invariants in [`crate::program::Decision`] that one body cannot show: [`effects`]
//! and [`recursion`] check them, once [`overrides`] has settled whose goal each game is played for.
//! [`plays`] then writes the question's fixed play into the decisions, with each formula lowered by
//! [`probes`] over the names that [`visibility`] finds.

mod effects;
mod overrides;
mod plays;
mod probes;
mod recursion;
mod visibility;

pub use effects::misplaced_decision;
pub use plays::{apply_plays, check_play_is_known};

use rustc_hash::FxHashSet;

use super::ModuleRef;
use super::definitions::Definitions;
use super::ir_builders::constant_value;
use super::messages::{error, wants};
use crate::program::scc::Components;
use crate::program::{
    Decision, Expr, ExprKind, Function, FunctionId, FunctionKind, Policy, Program, Type, Value,
};
use crate::source::Diagnostic;

pub fn check_games(defs: &mut Definitions) {
    let has_goals = defs.program.functions.iter().any(|function| function.goal.is_some());
    if defs.has_errors() || !(has_goals || has_decisions(&defs.program)) {
        return;
    }
    overrides::replace_goals(defs);
    let in_use = functions_in_use(defs);
    let games =
        Vec::from_iter(in_use.iter().copied().filter(|&id| defs.program[id].goal.is_some()));
    let mut found = recursion::check_recursion(&mut defs.program, &games, defs.sources);
    let program = &defs.program;
    found.extend(effects::check_effects(program, &in_use, &defs.defaults));
    found.extend(games.iter().filter_map(|&game| check_players(program, game)));
    defs.diagnostics.extend(found);
}

/// All but those of the library that nothing else calls. So a game that the library gains cannot
/// fault a house rule that never plays it.
fn functions_in_use(defs: &Definitions) -> Vec<FunctionId> {
    if let Some(entry) = defs.played_question {
        return defs.program.reachable_from(&[entry]);
    }
    let layers = defs.symbols.scopes.iter().flat_map(|scope| &scope.layers);
    let library = layers.filter(|layer| matches!(layer.module_ref, ModuleRef::Library(_)));
    let (library, program) = (FxHashSet::from_iter(library.map(|x| x.file)), &defs.program);
    let is_root = |&id: &FunctionId| {
        matches!(program[id].kind, FunctionKind::Script | FunctionKind::Test)
            || !library.contains(&program[id].span.file)
    };
    program.reachable_from(&Vec::from_iter(function_ids(program).filter(is_root)))
}

/// A decision that is reached from a game, whether or not it has a habit.
pub fn decision_of_game(program: &Program, id: FunctionId) -> Option<&Decision> {
    program[id].goal.as_ref()?;
    program.reachable_from(&[id]).into_iter().flat_map(|id| decisions_in(&program[id])).next()
}

pub fn has_decisions(program: &Program) -> bool {
    program.functions.iter().any(|function| !decisions_in(function).is_empty())
}

/// The different labels of the decisions that a function reaches, in source order.
pub fn labels_reached(program: &Program, root: FunctionId) -> Vec<String> {
    let reached = program.reachable_from(&[root]).into_iter();
    let mut decisions: Vec<_> = reached.flat_map(|id| decisions_in(&program[id])).collect();
    decisions.sort_by_cached_key(|decision| decision.span);
    let (labels, mut seen) = (decisions.iter().map(|x| &*x.label), FxHashSet::default());
    labels.filter(|label| seen.insert(*label)).map(String::from).collect()
}

/// One player's making of the decisions with one label.
pub struct PlayerDecision {
    pub player: Value,
    pub player_type: Type,
    pub label: String,
    /// Whether each of them has one.
    pub has_habit: bool,
}

/// Those that a function reaches and that are part of its play, in source order.
pub fn player_decisions(program: &Program, root: FunctionId) -> Vec<PlayerDecision> {
    let mut found = Vec::<PlayerDecision>::new();
    for site in visibility::decision_sites(program, root).iter().filter(|site| !site.is_outsider) {
        let Decision { label, player: who, habit, .. } = &site.decision;
        for player in possible_players(&site.decision) {
            let is_same = |known: &&mut PlayerDecision| {
                (&known.player, &known.player_type, &*known.label) == (&player, &who.ty, &**label)
            };
            match found.iter_mut().find(is_same) {
                Some(known) => known.has_habit &= habit.is_some(),
                None => found.push(PlayerDecision {
                    player,
                    player_type: who.ty.clone(),
                    label: label.to_string(),
                    has_habit: habit.is_some(),
                }),
            }
        }
    }
    found
}

/// Those who keep to their habits in a game because they are not among its players, as written.
pub fn outsiders(program: &Program, game: FunctionId) -> Vec<String> {
    let (own, mut found) = (program[game].goal.as_ref().map(|goal| &goal.player.ty), Vec::new());
    let decisions = played_by(program, game).into_iter().flat_map(|x| decisions_in(&program[x]));
    for decision in decisions.filter(|x| Some(&x.player.ty) != own) {
        for player in possible_players(decision) {
            let name = decision.player.ty.show_source(&player);
            if matches!(decision.policy(&player), Policy::Best) && !found.contains(&name) {
                found.push(name);
            }
        }
    }
    found
}

/// Finds a decision that the question reaches with nothing to say how it is made.
pub fn check_playable(program: &Program, entry: FunctionId) -> Option<Diagnostic> {
    let functions = played_by(program, entry);
    let is_unplayed = |decision: &&Decision| {
        let is_left = |player: &Value| matches!(decision.policy(player), Policy::Best);
        decision.habit.is_none() && possible_players(decision).iter().all(is_left)
    };
    let decision = functions.iter().flat_map(|&id| decisions_in(&program[id])).find(is_unplayed)?;
    let asked =
        functions.iter().map(|&id| &program[id]).find(|x| x.kind != FunctionKind::Synthetic);
    let player = decision.player.ty.show_source(&possible_players(decision)[0]);
    let wants = wants(&player);
    let goal = match asked.map(|asked| &asked.result_type) {
        Some(Type::Bool) => "result",
        Some(Type::Int(_) | Type::D66 | Type::Number | Type::Pool(_)) => "most result",
        Some(Type::Enum(_)) => "result == …",
        _ => "…",
    };
    let place = match asked {
        Some(rule) if rule.kind == FunctionKind::Rule => format!("`{}`", rule.name),
        _ => "the script".into(),
    };
    let message = format!("nothing says how \"{}\" is chosen", decision.label);
    Some(error("no-goal", message, decision.span, "this has no goal around it, and no habit").help(
        format!(
            "For best play, start {place} with a line such as `{wants} {goal}`. For a habit, \
             add `usually …` to the decision."
        ),
    ))
}

/// `decision` is not made by a word of the same enum as `other`.
pub fn mixed_players(decision: &Decision, other: &Expr) -> Diagnostic {
    let describe = |player: &Expr| match &player.ty {
        Type::Enum(players) if players.words == ["you"] => "this is `you`, who plays alone".into(),
        ty => format!("this is a word of `{ty}`"),
    };
    let message = format!("\"{}\" is chosen by someone who is not in this game", decision.label);
    error("mixed-players", message, decision.player.span, describe(&decision.player))
        .label(other.span, describe(other))
        .help("Take all of a game's players from one enum. A rule can take its player as an input.")
}

/// An outsider from another file keeps to a habit. In the goal's own file, one is taken for a slip.
fn check_players(program: &Program, game: FunctionId) -> Option<Diagnostic> {
    let player = &program[game].goal.as_ref()?.player;
    let mut decisions =
        played_by(program, game).into_iter().flat_map(|x| decisions_in(&program[x]));
    let is_excused = |x: &Decision| x.habit.is_some() && x.span.file != player.span.file;
    decisions.find(|x| x.player.ty != player.ty && !is_excused(x)).map(|x| mixed_players(x, player))
}

fn function_ids(program: &Program) -> impl Iterator<Item = FunctionId> + use<> {
    (0..program.functions.len()).map(FunctionId)
}

/// The strongly connected components of the call graph.
fn call_cycles(program: &Program) -> Vec<Vec<FunctionId>> {
    let edges = |id: FunctionId| program[id].callees().iter().map(|x| x.0 as u32).collect();
    let edges: Vec<Vec<u32>> = function_ids(program).map(edges).collect();
    let ids = |members: &[u32]| members.iter().map(|&id| FunctionId(id as usize)).collect();
    Components::tarjan(edges.len(), |id| &edges[id]).iter().map(ids).collect()
}

/// `root`, and then the functions whose decisions belong to it, nearest first.
fn played_by(program: &Program, root: FunctionId) -> Vec<FunctionId> {
    let (mut found, mut seen, mut next) = (vec![root], FxHashSet::from_iter([root]), 0);
    while let Some(&caller) = found.get(next) {
        let callees = calls_in(&program[caller].body).into_iter().map(|(callee, _)| callee);
        found.extend(callees.filter(|&x| program[x].joins_game() && seen.insert(x)));
        next += 1;
    }
    found
}

fn calls_in(body: &Expr) -> Vec<(FunctionId, &Expr)> {
    let mut calls = Vec::new();
    body.walk(&mut |expr| {
        if let ExprKind::Call(callee, _) = expr.kind {
            calls.push((callee, expr));
        }
    });
    calls
}

fn decisions_in(function: &Function) -> Vec<&Decision> {
    let mut decisions = Vec::new();
    function.body.walk(&mut |expr| {
        if let ExprKind::Decide(all) = &expr.kind {
            decisions.extend(all);
        }
    });
    decisions
}

fn possible_players(decision: &Decision) -> Vec<Value> {
    match (constant_value(&decision.player), &decision.player.ty) {
        (None, Type::Enum(players)) => players.values().collect(),
        (player, _) => player.into_iter().cloned().collect(),
    }
}
