//! Effect analysis: finds dice and decisions where only a fixed value can stand.

use super::{calls_in, decisions_in, function_ids};
use crate::check::messages::error;
use crate::program::{Decision, Expr, ExprKind, FunctionId, Program, Type};
use crate::source::{Diagnostic, Span};

/// For one kind of effect, an expression that has it in each function or in one that it calls.
struct Effect<'p> {
    is_direct: fn(&Expr) -> bool,
    witnesses: Vec<Option<&'p Expr>>,
}

impl<'p> Effect<'p> {
    /// Propagates from callees to callers, in time linear in the program.
    fn new(program: &'p Program, is_direct: fn(&Expr) -> bool, enters_games: bool) -> Self {
        let count = program.functions.len();
        let mut effect = Self { is_direct, witnesses: vec![None; count] };
        let (mut callers, mut worklist) = (vec![Vec::new(); count], Vec::new());
        for id in function_ids(program).filter(|&id| enters_games || program[id].goal.is_none()) {
            calls_in(&program[id].body).iter().for_each(|(callee, _)| callers[callee.0].push(id));
            worklist.extend(effect.find(&program[id].body).map(|witness| (id, witness)));
        }
        while let Some((id, witness)) = worklist.pop() {
            effect.witnesses[id.0].get_or_insert(witness);
            worklist.extend(callers[id.0].drain(..).map(|caller| (caller, witness)));
        }
        effect
    }

    fn find(&self, start: &'p Expr) -> Option<&'p Expr> {
        let mut found = None;
        start.walk(&mut |expr| {
            found = found.or(match expr.kind {
                ExprKind::Call(callee, _) => self.witnesses[callee.0],
                _ => (self.is_direct)(expr).then_some(expr),
            });
        });
        found
    }
}

pub fn check_effects(program: &Program, defaults: &[FunctionId]) -> Vec<Diagnostic> {
    let is_open = |x: &Expr| x.throws() || matches!(x.kind, ExprKind::Decide(_));
    let open = Effect::new(program, is_open, true);
    // To its caller a game is only dice, which a habit and a default may roll.
    let decides = Effect::new(program, |x| matches!(x.kind, ExprKind::Decide(_)), false);
    let mut found = Vec::new();
    let mut forbid = |witness: Option<&Expr>, what: &str, span: Span, help: &str| {
        found.extend(witness.map(|witness| match &witness.kind {
            ExprKind::Decide(all) => misplaced_decision(what, span, &all[0]),
            _ => {
                let error = error(
                    "rolls-dice",
                    format!("{what} may not roll dice"),
                    span,
                    "this has to stay fixed",
                );
                let is_inside = span.contains(witness.span);
                if is_inside {
                    error
                } else {
                    error.label(witness.span, "but it is left to chance here")
                }
                .help(help)
            }
        }));
    };
    for function in &program.functions {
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
