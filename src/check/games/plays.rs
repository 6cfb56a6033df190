//! Writes a question's fixed play, and its condition on situations, into the decisions it reaches.

use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

use super::probes::{ProbeKind, lower_probe};
use super::visibility::{DecisionSite, decision_sites};
use super::{check_games, decisions_in, possible_players};
use crate::check::ast_queries::name_of;
use crate::check::definitions::Definitions;
use crate::check::messages::{error, format_list};
use crate::check::question::{ParsedPlay, ParsedQuery, PlayReading, play_divisions};
use crate::check::suggest::closest_match;
use crate::check::symbol_table::ScopeId;
use crate::program::{Decision, DecisionFault, Expr, ExprKind, FunctionId, Policy, Program, Value};
use crate::source::{Diagnostic, with_stack};
use crate::syntax::tree::Expr as Ast;
use crate::syntax::words::unquote_word;

/// What a play is about. The narrower sort later.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Breadth {
    Player,
    Label,
    PlayerAndLabel,
}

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
    let (decisions, mut plays) =
        (Vec::from_iter(sites.iter().map(|site| &site.decision)), Vec::new());
    for play in &query.plays {
        if let Some(reading) = resolve(play, &decisions) {
            defs.diagnostics.extend_from_slice(&reading.errors);
            plays.push(reading);
        } else if !query.allows_idle_plays {
            let what = play.readings.first().map(|reading| &reading.what);
            let found = unknown_decision(what.map(|what| &*what.text), &decisions);
            defs.diagnostics.push(found.label(what.map_or(play.span, |x| x.span), "in this play"));
        }
    }
    if defs.has_errors() {
        return;
    }
    // A play reaches an outsider only if it names nobody else, since the names may be alike by chance.
    let own = Vec::from_iter(sites.iter().filter(|x| !x.is_outsider).map(|site| &site.decision));
    let spare = Vec::from_iter(plays.iter().copied().filter(|x| !is_known(&x.what.text, &own)));
    for site in &mut sites {
        match choose_policies(defs, scope, site, if site.is_outsider { &spare } else { &plays }) {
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
    defs.played_question = Some(entry);
}

/// How narrowly `what` names this player's making of this decision, if it does.
fn breadth(what: &str, decision: &Decision, player: &Value) -> Option<Breadth> {
    let (ty, label) = (&decision.player.ty, String::from_iter(decision.label.trim().nfc()));
    let is_player = |text: &str| {
        let bare = text.strip_prefix(&format!("{ty}.")).unwrap_or(text);
        let word = unquote_word(bare).unwrap_or_else(|| bare.into());
        word == ty.show_key(player) || word == ty.show(player)
    };
    let is_label = |text: &str| text == label || text == format!("\"{label}\"");
    match what.split_once(':') {
        Some((who, which)) if is_player(who.trim()) && is_label(which.trim()) => {
            Some(Breadth::PlayerAndLabel)
        }
        _ if is_label(what) => Some(Breadth::Label),
        _ => is_player(what).then_some(Breadth::Player),
    }
}

fn is_known(what: &str, decisions: &[&Decision]) -> bool {
    decisions
        .iter()
        .any(|x| possible_players(x).iter().any(|player| breadth(what, x, player).is_some()))
}

/// Takes the longest `WHAT` that names a decision. A shorter one would leave `=` in an expression.
fn resolve<'a>(play: &'a ParsedPlay, decisions: &[&Decision]) -> Option<&'a PlayReading> {
    play.readings.iter().rfind(|reading| is_known(&reading.what.text, decisions))
}

/// For a study that compares programs: a play has to name a decision in one of them.
pub fn check_play_is_known(play: &str, programs: &[&Program]) -> Result<(), Diagnostic> {
    let functions = programs.iter().flat_map(|program| &program.functions);
    let decisions: Vec<_> = functions.flat_map(|function| decisions_in(function)).collect();
    let is_valid = play_divisions(play).any(|(what, _)| is_known(&what, &decisions));
    let what = play_divisions(play).next().map(|(what, _)| what);
    if is_valid { Ok(()) } else { Err(unknown_decision(what.as_deref(), &decisions)) }
}

/// `what` is `None` if the play has no `=`.
fn unknown_decision(what: Option<&str>, decisions: &[&Decision]) -> Diagnostic {
    let Some(what) = what else {
        return Diagnostic::error("bad-play", "a play is written `WHAT=HOW`").help(
            "Name a player, a label or `player:label`, then `=`, then `best`, `usual`, `random` \
             or an expression.",
        );
    };
    let [mut players, mut labels, mut pairs] = [(); 3].map(|()| Vec::<String>::new());
    let add = |all: &mut Vec<String>, new: String| all.extend((!all.contains(&new)).then_some(new));
    for decision in decisions {
        add(&mut labels, decision.label.to_string());
        for player in possible_players(decision).iter().map(|x| decision.player.ty.show(x)) {
            pairs.push(format!("{player}:{}", decision.label));
            add(&mut players, player);
        }
    }
    let message = format!("`{what}` is not a player or a decision in this question");
    let found = Diagnostic::error("unknown-decision", message);
    let Some(example) = pairs.first() else {
        return found.help("The question has no decisions, so leave this out.");
    };
    let [who, which] = [&players, &labels].map(|all| format_list(all, "and"));
    let known = players.iter().chain(&labels).chain(&pairs).map(String::as_str);
    found.note(format!("Those who choose: {who}. The labels: {which}.")).help(
        match closest_match(what, known) {
            Some(near) => format!("Did you mean `{near}`?"),
            None => format!("Name a player, a label or both, as in `{example}`."),
        },
    )
}

/// For each player, the narrowest play that fits; of equals, the last.
fn choose_policies<'a>(
    defs: &mut Definitions<'a>,
    scope: ScopeId,
    site: &DecisionSite,
    plays: &[&'a PlayReading],
) -> Result<Vec<Policy>, Vec<Diagnostic>> {
    let (decision, mut policies) = (&site.decision, Vec::new());
    let (players, mut lowered) = (possible_players(decision), vec![None; plays.len()]);
    let mut usual = Vec::new();
    for player in &players {
        let fitting = plays
            .iter()
            .enumerate()
            .filter_map(|(at, x)| Some((breadth(&x.what.text, decision, player)?, at)));
        let Some((_, at)) = fitting.max() else { continue };
        let how = &plays[at].how;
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
    for site in sites.iter_mut().filter(|site| !site.is_outsider) {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::{Checker, Query};
    use crate::source::Loader;

    struct NoFiles;

    impl Loader for NoFiles {
        fn read(&self, _: &std::path::Path) -> std::io::Result<Vec<u8>> {
            Err(std::io::ErrorKind::NotFound.into())
        }
    }

    /// The labels of the decisions that get a filter, or the code of the first error.
    fn filtered(condition: &str) -> Result<String, &'static str> {
        let text = "you want result; x = d6; a = you choose \"a\"; y = d6; a and you choose \"b\"";
        let query =
            Query { text: Some(text.into()), at: Some(condition.into()), ..Query::default() };
        let first_error = |all: Vec<Diagnostic>| all.iter().find(|x| x.is_error()).unwrap().code;
        let program = Checker::new(&NoFiles).compile(&query).map_err(first_error)?.program;
        let decisions = program.functions.iter().flat_map(|function| decisions_in(function));
        Ok(decisions.filter(|x| x.filter.is_some()).map(|x| &*x.label).collect())
    }

    #[test]
    fn a_condition_picks_among_the_decisions_that_have_its_names() {
        assert_eq!(filtered("x > 3"), Ok("ab".into()));
        assert_eq!(filtered("x > y"), Ok("b".into()));
        assert_eq!(filtered("y > z"), Err("unknown-name"));
        assert_eq!(filtered("x + y"), Err("wrong-type"));
        assert_eq!(filtered("x > d6"), Err("rolls-dice"));
    }
}
