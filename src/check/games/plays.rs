//! Writes a question's fixed play, and its condition on situations, into the decisions it reaches.

use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

use super::probes::{ProbeKind, lower_probe};
use super::visibility::{DecisionSite, decision_sites};
use super::{check_games, possible_players};
use crate::check::ast_queries::name_of;
use crate::check::definitions::Definitions;
use crate::check::messages::{error, format_list, with_suggestion};
use crate::check::question::{ParsedPlay, ParsedQuery};
use crate::check::symbol_table::ScopeId;
use crate::program::{Decision, DecisionFault, Expr, ExprKind, FunctionId, Policy, Value};
use crate::source::{Diagnostic, with_stack};
use crate::syntax::tree::{Expr as Ast, Name};

/// What a play is about. The narrower sort later.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Breadth {
    Player,
    Label,
    PlayerAndLabel,
}

/// A play that names some decision: `WHAT` and `HOW`.
type Play<'a> = (&'a Name, &'a Ast);

pub fn apply_plays<'a>(
    defs: &mut Definitions<'a>,
    query: &'a ParsedQuery,
    scope: ScopeId,
    entry: FunctionId,
) {
    if query.plays.is_empty() && query.at.is_none() {
        return;
    }
    check_games(defs);
    if defs.has_errors() {
        return;
    }
    let mut sites = decision_sites(&defs.program, entry);
    let plays: Vec<_> = query.plays.iter().filter_map(|play| resolve(defs, play, &sites)).collect();
    for site in &mut sites {
        match choose_policies(defs, scope, site, &plays) {
            Ok(policies) => site.decision.policies = policies,
            Err(errors) => return defs.diagnostics.extend(errors),
        }
    }
    if let Some(condition) = &query.at {
        set_filters(defs, scope, &mut sites, condition);
    }
    for DecisionSite { function, decision, .. } in &sites {
        install(&mut Arc::make_mut(&mut defs.program.functions[function.0]).body, decision);
    }
}

/// How narrowly `what` names this player's making of this decision, if it does.
fn breadth(what: &str, decision: &Decision, player: &Value) -> Option<Breadth> {
    let (word, label) =
        (decision.player.ty.show(player), String::from_iter(decision.label.trim().nfc()));
    let is_player = |text: &str| text == word || text == format!("{}.{word}", decision.player.ty);
    let is_label = |text: &str| text == label || text == format!("\"{label}\"");
    match what.split_once(':') {
        Some((who, which)) if is_player(who.trim()) && is_label(which.trim()) => {
            Some(Breadth::PlayerAndLabel)
        }
        _ if is_label(what) => Some(Breadth::Label),
        _ => is_player(what).then_some(Breadth::Player),
    }
}

/// Takes the longest `WHAT` that names a decision. A shorter one would leave `=` in an expression.
fn resolve<'a>(
    defs: &mut Definitions,
    play: &'a ParsedPlay,
    sites: &[DecisionSite],
) -> Option<Play<'a>> {
    let is_known = |what: &str| {
        let mut decisions = sites.iter().map(|site| &site.decision);
        decisions
            .any(|x| possible_players(x).iter().any(|player| breadth(what, x, player).is_some()))
    };
    if let Some(reading) = play.readings.iter().rfind(|reading| is_known(&reading.what.text)) {
        defs.diagnostics.extend_from_slice(&reading.errors);
        return reading
            .errors
            .iter()
            .all(|x| !x.is_error())
            .then_some((&reading.what, &reading.how));
    }
    defs.reject(match play.readings.first() {
        Some(reading) => unknown_decision(defs, &reading.what, sites),
        None => error("bad-play", "a play is written `WHAT=HOW`", play.span, "this has no `=`").help(
            "Name a player, a label or `player:label`, then `=`, then `best`, `usual`, `random` \
             or an expression.",
        ),
    })
}

fn unknown_decision(defs: &Definitions, what: &Name, sites: &[DecisionSite]) -> Diagnostic {
    let [mut players, mut labels, mut pairs] = [(); 3].map(|()| Vec::<String>::new());
    let add = |all: &mut Vec<String>, new: String| all.extend((!all.contains(&new)).then_some(new));
    for decision in sites.iter().map(|site| &site.decision) {
        add(&mut labels, decision.label.to_string());
        for player in possible_players(decision).iter().map(|x| decision.player.ty.show(x)) {
            pairs.push(format!("{player}:{}", decision.label));
            add(&mut players, player);
        }
    }
    let message = format!("`{}` is not a player or a decision in this question", what.text);
    let found =
        error("unknown-decision", message, what.span, "nothing of this name chooses or is chosen");
    if sites.is_empty() {
        return found.help("The question has no decisions, so leave this out.");
    }
    let list = |all: &[String]| format_list(all.iter().map(String::as_str), "and");
    let found =
        found.note(format!("Those who choose: {}. The labels: {}.", list(&players), list(&labels)));
    let suggestion =
        defs.suggest(&what.text, players.iter().chain(&labels).chain(&pairs).map(String::as_str));
    with_suggestion(found, what.span, suggestion, || {
        format!("Name one of them, or both, as in `{}`.", pairs[0])
    })
}

/// For each player, the narrowest play that fits; of equals, the last.
fn choose_policies<'a>(
    defs: &mut Definitions<'a>,
    scope: ScopeId,
    site: &DecisionSite,
    plays: &[Play<'a>],
) -> Result<Vec<Policy>, Vec<Diagnostic>> {
    let (decision, mut policies) = (&site.decision, Vec::new());
    let (players, mut lowered) = (possible_players(decision), vec![None; plays.len()]);
    let mut usual = Vec::new();
    for player in &players {
        let fitting = plays
            .iter()
            .enumerate()
            .filter_map(|(at, x)| Some((breadth(&x.0.text, decision, player)?, at)));
        let Some((_, at)) = fitting.max() else { continue };
        let how = plays[at].1;
        let policy = match (name_of(how), lowered[at].take()) {
            (_, Some(policy)) => policy,
            (Some("best"), _) => Policy::Best,
            (Some("usual"), _) => Policy::Usual,
            (Some("random"), _) => Policy::Random,
            _ => Policy::Formula(lower_probe(defs, scope, site, how, ProbeKind::Formula)?),
        };
        usual.extend(matches!(policy, Policy::Usual).then_some(how.span));
        policies.resize(player.as_int() as usize, Policy::Best);
        policies.push(lowered[at].insert(policy).clone());
    }
    // If only some of those who might make it keep to habit, play will show whether one does.
    if decision.habit.is_none() && usual.len() == players.len() {
        let (fault, label) = (DecisionFault::NoHabit, &decision.label);
        let found =
            error(fault.code(), fault.message(label), decision.span, "this has no `usually`")
                .label(usual[0], "but this asks for its habit")
                .help(format!(
                    "Add `usually …` to it, or play it another way too, as in `{label}=best`."
                ));
        return Err(vec![found]);
    }
    Ok(policies)
}

/// A decision that lacks a name gets no filter. It is an error only if all lack the same one.
fn set_filters<'a>(
    defs: &mut Definitions<'a>,
    scope: ScopeId,
    sites: &mut [DecisionSite],
    condition: &'a Ast,
) {
    let mut unknown_to_all: Option<Vec<Diagnostic>> = None;
    for site in sites {
        let lowered = lower_probe(defs, scope, site, condition, ProbeKind::Filter);
        site.decision.filter = lowered.as_ref().ok().cloned();
        let (unknown, others): (Vec<_>, Vec<_>) =
            lowered.err().into_iter().flatten().partition(|found| found.code == "unknown-name");
        if unknown.is_empty() {
            defs.diagnostics.extend(others);
        }
        let start = |found: &Diagnostic| found.span().map(|span| span.start);
        let so_far = unknown_to_all.get_or_insert_with(|| unknown.clone());
        so_far.retain(|found| unknown.iter().any(|other| start(other) == start(found)));
    }
    defs.diagnostics.extend(unknown_to_all.into_iter().flatten());
}

/// Replaces the decision that stands where `new` does.
fn install(expr: &mut Expr, new: &Decision) {
    if let ExprKind::Decide(decisions) = &mut expr.kind {
        decisions.iter_mut().filter(|old| old.span == new.span).for_each(|old| *old = new.clone());
    }
    with_stack(|| expr.for_each_child_mut(&mut |child| install(child, new)));
}
