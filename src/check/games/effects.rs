//! Effect analysis: finds dice and decisions where only a fixed value can stand.

use super::{calls_in, decision_of_game, decisions_in, function_ids};
use crate::check::messages::{error, misplaced_dice};
use crate::program::{Decision, Expr, ExprKind, FunctionId, Program, Type};
use crate::source::{Diagnostic, Span};

/// What may not stand in some place.
#[derive(Clone, Copy)]
enum Witness<'p> {
    Dice(Span),
    Decision(&'p Decision),
}

/// For one kind of effect, a witness of it in each function or in one that it calls.
struct Effect<'p> {
    direct: fn(&Expr) -> Option<Witness<'_>>,
    witnesses: Vec<Option<Witness<'p>>>,
}

impl<'p> Effect<'p> {
    /// Propagates from callees to callers, in time linear in the program.
    fn new(
        program: &'p Program,
        direct: fn(&Expr) -> Option<Witness<'_>>,
        enters_games: bool,
    ) -> Self {
        let count = program.functions.len();
        let mut witnesses = vec![None; count];
        let (mut callers, mut worklist) = (vec![Vec::new(); count], Vec::new());
        for id in function_ids(program).filter(|&id| enters_games || program[id].goal.is_none()) {
            calls_in(&program[id].body).iter().for_each(|(callee, _)| callers[callee.0].push(id));
            let mut own = None;
            program[id].body.walk(&mut |expr| own = own.or(direct(expr)));
            let own = own.or_else(|| decision_of_game(program, id).map(Witness::Decision));
            worklist.extend(own.map(|witness| (id, witness)));
        }
        while let Some((id, witness)) = worklist.pop() {
            witnesses[id.0].get_or_insert(witness);
            worklist.extend(callers[id.0].drain(..).map(|caller| (caller, witness)));
        }
        Self { direct, witnesses }
    }

    /// A rule that `start` calls may follow a habit, but `start` itself may hold no decision.
    fn find(&self, start: &'p Expr) -> Option<Witness<'p>> {
        let mut found = None;
        start.walk(&mut |expr| {
            found = found.or(match &expr.kind {
                ExprKind::Call(callee, _) => self.witnesses[callee.0],
                ExprKind::Decide(all) => Some(Witness::Decision(&all[0])),
                _ => (self.direct)(expr),
            });
        });
        found
    }
}

fn dice_or_open_decision(expr: &Expr) -> Option<Witness<'_>> {
    let dice = expr.throws().then_some(Witness::Dice(expr.span));
    dice.or(expr.open_decision().map(Witness::Decision))
}

fn decision_without_habit(expr: &Expr) -> Option<Witness<'_>> {
    let ExprKind::Decide(all) = &expr.kind else { return None };
    all.iter().find(|decision| decision.habit.is_none()).map(Witness::Decision)
}

pub fn check_effects(
    program: &Program,
    in_use: &[FunctionId],
    defaults: &[FunctionId],
) -> Vec<Diagnostic> {
    let open = Effect::new(program, dice_or_open_decision, true);
    // To its caller a game is only dice, which a habit and a default may roll.
    let decides = Effect::new(program, decision_without_habit, false);
    let mut found = Vec::new();
    let mut forbid = |witness: Option<Witness>, what: &str, span: Span, help: &str| {
        found.extend(witness.map(|witness| match witness {
            Witness::Decision(decision) => misplaced_decision(what, span, decision),
            Witness::Dice(dice) => {
                misplaced_dice(what, span, (!span.contains(dice)).then_some(dice)).help(help)
            }
        }));
    };
    for function in in_use.iter().map(|&id| &program[id]) {
        if let Some(goal) = &function.goal {
            let objective = &program[goal.objective].body;
            let help = "Roll them in the game, and make what they decide part of its result.";
            forbid(open.find(objective), "a goal", objective.span, help);
        }
        for Decision { label, player, options, habit, .. } in decisions_in(function) {
            let help = "Roll on an earlier line, give the roll a name, and use the name here.";
            // To roll each of a list of dice first would let the player pick among their faces.
            let help_for_options = match options.ty.item() {
                Type::Pool(_) => {
                    "To pick which dice to roll, choose from an enum's words, and roll in a `match` on the choice. To pick among rolls that are seen, name each on an earlier line."
                }
                _ => help,
            };
            for (part, what, help) in
                [(player, "player", help), (options, "options", help_for_options)]
            {
                forbid(open.find(part), &format!("the {what} for \"{label}\""), part.span, help);
            }
            if let Some(habit) = habit {
                forbid(decides.find(habit), &format!("the habit for \"{label}\""), habit.span, "");
            }
        }
    }
    for default in defaults.iter().map(|&id| &program[id]) {
        forbid(decides.find(&default.body), "a default", default.span, "");
    }
    found
}

/// `what`, at `span`, leads to `decision`.
pub fn misplaced_decision(what: &str, span: Span, decision: &Decision) -> Diagnostic {
    let message = format!("{what} may not depend on a decision");
    let label = format!("\"{}\" is chosen here", decision.label);
    let diagnostic = match span.contains(decision.span) {
        true => error("misplaced-decision", message, decision.span, label),
        false => error("misplaced-decision", message, span, "this leads to one")
            .label(decision.span, label),
    };
    diagnostic
        .help("Make the decision on a line of its own in a rule, and use its value from there.")
}
