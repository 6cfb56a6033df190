//! Finds the game that a question calls, and its inputs, by evaluating the question up to the call.

use std::sync::Arc;

use crate::check::{PlayerDecision, Query, player_decisions, wants};
use crate::eval::{EvalErrorKind, Evaluator, NoChoices, NoDice};
use crate::program::{
    Expr, ExprKind, Function, FunctionId, FunctionKind, Op, Origin, Program, Type, Value,
};
use crate::source::{Diagnostic, Span, with_stack};
use crate::study::figure::example_figure;
use crate::study::{CompiledQuestion, leaf_parts};

/// The question must be a game, or end by calling one, perhaps by way of other rules that do.
pub fn find_game(
    query: &Query,
    question: &CompiledQuestion,
) -> Result<(FunctionId, Vec<Value>), Diagnostic> {
    let (program, mut current) = (&question.compiled.program, question.compiled.entry);
    let mut chain = Vec::<(FunctionId, Function)>::new();
    while program[current].goal.is_none() {
        let is_repeated = chain.iter().any(|(id, _)| *id == current);
        let Some((callee, cut)) = cut_at_tail_call(program, current).filter(|_| !is_repeated)
        else {
            let mut callers = chain.iter().map(|(id, _)| *id).skip(1).chain([current]);
            let rule = callers.find(|id| program[*id].kind == FunctionKind::Rule);
            return Err(not_a_game_error(query, question, rule.unwrap_or(current)));
        };
        chain.push((current, cut));
        current = callee;
    }
    let mut inputs = Vec::new();
    for (id, cut) in chain {
        let mut shortened = program.clone();
        shortened.functions[id.0] = Arc::new(cut);
        if let Some(span) = first_decision(&shortened, id) {
            return Err(unfixed_inputs_error(&program[current], span, "this is decided first"));
        }
        let arguments =
            Evaluator::new(&shortened, &mut NoDice, &mut NoChoices, &question.cancellation)
                .run(id, &inputs)
                .map_err(|error| match error.kind() {
                    EvalErrorKind::ReplayMismatch(_) => unfixed_inputs_error(
                        &program[current],
                        error.span(),
                        "this is rolled first",
                    ),
                    _ => error.to_diagnostic(),
                })?;
        inputs = arguments.items().to_vec();
    }
    Ok((current, inputs))
}

/// The callee of a function's tail call, and a copy that returns that call's arguments instead.
fn cut_at_tail_call(program: &Program, id: FunctionId) -> Option<(FunctionId, Function)> {
    let mut function = program[id].clone();
    let returns_early = function.body.contains(|expr| matches!(expr.kind, ExprKind::Return(_)));
    let tail = tail_of(&mut function.body);
    let callee = return_arguments(tail, tail.span, program).filter(|_| !returns_early)?;
    Some((callee, function))
}

fn tail_of(mut expr: &mut Expr) -> &mut Expr {
    while expr.origin != Origin::Temporaries
        && matches!(&expr.kind, ExprKind::Block(lines) if !lines.is_empty())
    {
        let ExprKind::Block(lines) = &mut expr.kind else { unreachable!("it is a block") };
        expr = lines.last_mut().expect("the block has a line");
    }
    expr
}

/// Conversions that the checker wraps around a call share its span, and a `return` skips them.
fn return_arguments(expr: &mut Expr, span: Span, program: &Program) -> Option<FunctionId> {
    if let ExprKind::Call(callee, arguments) = &expr.kind
        && expr.span == span
        && program[*callee].kind != FunctionKind::Synthetic
    {
        let (callee, mut arguments) = (*callee, arguments.clone());
        arguments.sort_by_cached_key(|(position, _)| *position);
        let values = arguments.into_iter().map(|(_, value)| value).collect();
        let record = Expr::new(ExprKind::Op(Op::MakeRecord, values), Type::Nothing, span);
        expr.kind = ExprKind::Return(Box::new(record));
        return Some(callee);
    }
    let mut found = None;
    with_stack(|| {
        expr.for_each_child_mut(&mut |child| {
            found = found.or_else(|| return_arguments(child, span, program));
        });
    });
    found
}

fn first_decision(program: &Program, root: FunctionId) -> Option<Span> {
    let mut found = None;
    for id in program.reachable_from(&[root]) {
        program[id].body.walk(&mut |expr| {
            found = found.or(matches!(expr.kind, ExprKind::Decide(_)).then_some(expr.span));
        });
    }
    found
}

fn unfixed_inputs_error(game: &Function, span: Span, label: &str) -> Diagnostic {
    let name = &game.name;
    Diagnostic::error("not-a-game", format!("the inputs of `{name}` must be known before play"))
        .label(span, label)
        .help(format!("Give `{name}` fixed values, or move this inside it, after `wants`."))
}

fn not_a_game_error(query: &Query, question: &CompiledQuestion, id: FunctionId) -> Diagnostic {
    let (program, function) = (&question.compiled.program, &question.compiled.program[id]);
    let subject = match function.kind {
        FunctionKind::Script | FunctionKind::Synthetic => "this".into(),
        _ => format!("`{}`", function.name),
    };
    let decisions = player_decisions(program, id);
    let goal = example_goal(&function.result_type, decisions.first());
    let called = program.reachable_from(&[id]).into_iter().find(|id| program[*id].goal.is_some());
    let help = match (called, decisions.first()) {
        (Some(game), _) => format!("Ask about `{}` itself, which is one.", program[game].name),
        (_, Some(first)) => {
            let line = format!("{} {goal}", wants(&first.player_type.show_source(&first.player)));
            let start = format!("Start it with what one of its players wants, as in `{line}`.");
            match question_as_script(query, function) {
                Some(script) => {
                    format!("{start} Or put that in the question: `'{line}; {script}'`.")
                }
                None => start,
            }
        }
        (_, None) => format!(
            "Start it with what a player wants, as in `you want {goal}`, and give it a decision, \
             as in `again = you choose \"re-roll\"`."
        ),
    };
    Diagnostic::error("not-a-game", format!("{subject} is not a game, so it has no best play"))
        .label(function.span, "its first line does not say what anyone wants")
        .help(help)
}

/// A question about a rule, in a form that can follow a goal. Settings reach only a rule that is
/// asked for by its bare name, so those of its parameters become arguments.
fn question_as_script(query: &Query, rule: &Function) -> Option<String> {
    let text = query.text.as_ref().filter(|_| rule.kind == FunctionKind::Rule)?.trim();
    if text.contains('(') {
        return Some(text.into());
    }
    let argument = |name: &String| {
        let setting = query.settings.iter().rfind(|x| x.path()[0] == name)?;
        Some(format!("{name}: {}", if setting.name == *name { &setting.value } else { "…" }))
    };
    let parameters = rule.locals[..rule.parameter_count].iter().flat_map(|x| &x.name);
    Some(format!("{text}({})", Vec::from_iter(parameters.filter_map(argument)).join(", ")))
}

/// If the result names a player, as a winner, that is taken to be what `decider` wants.
fn example_goal(result: &Type, decider: Option<&PlayerDecision>) -> String {
    let own = decider.and_then(|PlayerDecision { player, player_type, .. }| {
        let part = leaf_parts(result).into_iter().find(|part| part.ty == *player_type)?;
        Some((format!("{} == {}", part.name, player_type.show_source(player)), false))
    });
    let Some((mut figure, is_number)) = own.or_else(|| example_figure(result)) else {
        let is_list = matches!(result, Type::List(_));
        return if is_list { "most result.len()" } else { "most result" }.into();
    };
    // The whole result hides a field of the same name.
    if matches!(result, Type::Record(_)) && figure.split([' ', '.']).next() == Some("result") {
        figure.insert_str(0, "result.");
    }
    if is_number { format!("most {figure}") } else { figure }
}
