//! `wants`: a game's goal, lowered to a function of the game's inputs and its result.

use super::{BodyChecker, FunctionSpec, TypeConstraint};
use crate::check::ast_queries::{key_of, path_of, walk};
use crate::check::messages::{error, wants};
use crate::check::types::has_sum;
use crate::program::{EnumType, Expr, FunctionKind, Goal, GoalKind, LocalId, Type};
use crate::source::{Diagnostic, Fix, Help, Span, help};
use crate::syntax::Precedence;
use crate::syntax::tree::{self, Expr as Ast, ExprKind};

/// The name of each objective function. No rule can have it.
pub const GOAL_NAME: &str = "the goal";

impl<'a> BodyChecker<'_, 'a> {
    /// If the statements start with a goal, keeps it and returns the others.
    pub fn take_goal(&mut self, statements: &'a [Ast]) -> Option<&'a [Ast]> {
        let (Ast { kind: ExprKind::Goal(goal), span }, play) = statements.split_first()? else {
            return None;
        };
        if play.is_empty() {
            return None;
        }
        self.goal = Some((goal, *span));
        Some(play)
    }

    pub fn report_misplaced_goal(&mut self, span: Span) -> Expr {
        self.has_unlowered_code = true;
        let diagnostic = match (self.goal, self.spec.kind) {
            (Some((_, first)), _) => {
                error("two-goals", "a game has only one goal", span, "this is a second")
                    .label(first, "this is the first")
                    .help("Keep one line. Every other player wants the opposite.")
            }
            (None, FunctionKind::Rule | FunctionKind::Script) => {
                let message = "a goal is a game's first line, and the play follows it";
                error("misplaced-goal", message, span, "out of place").help(format!(
                    "Start the rule or script with `{}`, and end it with the result.",
                    self.snippet(span)
                ))
            }
            _ => {
                error("misplaced-goal", "only a rule or a script has a goal", span, "out of place")
                    .help("Make this the first line of the rule that plays the game.")
            }
        };
        self.emit_error(diagnostic)
    }

    /// Lowers the goal that the body started with, once the type of its result is known.
    pub fn lower_goal(&mut self, result: &Type) -> Option<Goal> {
        let (ast, span) = self.goal?;
        if *result == Type::Never && self.has_errors {
            return None;
        }
        let spec = FunctionSpec {
            name: GOAL_NAME.into(),
            is_question: self.spec.is_question,
            ..FunctionSpec::hidden(self.spec.scope, span)
        };
        let (inputs, mut player) = (&self.locals[..self.parameter_count], None);
        let mut lowered = BodyChecker::lower(self.definitions, spec, |body| {
            for input in inputs {
                let (name, ty) = (input.name.unwrap_or("_"), input.info.ty.clone());
                body.declare_local(name, input.span, ty, TypeConstraint::SameBaseType);
                body.parameter_count += 1;
            }
            let outcome = body.declare_anonymous_parameter(result.clone(), span);
            player = Some(body.lower_goal_player(&ast.player));
            body.bind_outcome(outcome, result);
            body.prescan([&ast.objective]);
            let value = body.in_value_context("a goal", |body| body.lower_objective(ast, outcome));
            if !body.has_errors && !body.locals[outcome.0].is_read && *result != Type::Never {
                body.report(body.fixed_goal_warning(ast, outcome));
            }
            value
        });
        for (input, is_read) in
            self.locals.iter_mut().zip(&lowered.parameters_read).take(self.parameter_count)
        {
            input.is_read |= is_read;
            input.is_overwritten &= !is_read;
        }
        self.has_errors |= lowered.has_errors;
        self.diagnostics.append(&mut lowered.diagnostics);
        let objective = self.definitions.add_function(lowered);
        Some(Goal { player: player?, kind: ast.kind, objective, span })
    }

    /// The engine reads the player from the inputs alone, so it may need no temporary.
    fn lower_goal_player(&mut self, player: &'a Ast) -> Expr {
        if path_of(player).is_some() || matches!(player.kind, tree::ExprKind::Word(_)) {
            return self.lower_player(player);
        }
        let diagnostic =
            error("not-a-player", "a goal starts with a player", player.span, "not one");
        self.emit_error(
            diagnostic.help("Write `you`, a word of an enum, or an input that holds one."),
        )
    }

    fn lower_objective(&mut self, goal: &'a tree::Goal, outcome: LocalId) -> Expr {
        let value = self.lower_subject(&goal.objective);
        let (wants, text) =
            (wants(self.snippet(goal.player.span)), self.snippet(goal.objective.span));
        let is_count = value.ty.is_number() || has_sum(&value.ty);
        let aim = |word: &str| {
            Fix::before(goal.objective.span, format!("{word} "))
                .amid(&format!("{wants} "), &format!(" {text}"))
        };
        let (message, help) = match (goal.kind, &value.ty) {
            (_, Type::Never) | (GoalKind::Chance, Type::Bool) => return value,
            (GoalKind::Most | GoalKind::Least, _) if is_count => return value,
            (GoalKind::Chance, _) if is_count => (
                "a number is wanted high or low",
                help!("Write {}, {} or `{wants} {text} >= …`.", aim("most"), aim("least")),
            ),
            (_, Type::Bool) => (
                "`most` and `least` take a number, and this is yes or no",
                self.chance_goal_help(goal),
            ),
            (_, Type::Enum(words)) => (
                "a goal is a condition or a number, and this is a word",
                match self.locals[outcome.0].is_read {
                    true => Help::from(format!(
                        "Compare it, as in `{wants} {text} == {}`.",
                        words.sources().last().unwrap_or_default()
                    )),
                    false => match self.goal_on_word(
                        goal,
                        goal.objective.span,
                        |x| x == &**words,
                        outcome,
                    ) {
                        Some(fix) => help!("Compare the result with it: {}.", fix),
                        None => Help::from(format!(
                            "Have the result give a word of `{}`, and compare them, as in \
                             `{wants} result == {text}`.",
                            words.name
                        )),
                    },
                },
            ),
            (GoalKind::Chance, _) => return self.coerce(value, &Type::Bool, "a goal"),
            _ => return self.coerce(value, &Type::Number, "what a player wants most or least of"),
        };
        self.emit_error(
            error("wrong-type", message, goal.objective.span, "in this goal").help(help),
        )
    }

    /// A goal that reads only inputs and constants is met or missed whatever anyone chooses.
    fn fixed_goal_warning(&self, goal: &tree::Goal, outcome: LocalId) -> Diagnostic {
        let (mut input, mut on_word) = (None, None);
        walk(&goal.objective, &mut |part| {
            let Some(key) = key_of(part) else { return };
            let has_word = |words: &EnumType| words.words.iter().any(|word| word == key);
            if self.lookup_local(key).is_some_and(|local| local.0 < outcome.0) {
                input = input.or(Some(key));
            } else if on_word.is_none() {
                on_word = self.goal_on_word(goal, part.span, has_word, outcome);
            }
        });
        let fix = on_word.unwrap_or_else(|| self.goal_on_result(goal, outcome));
        let mut help = help!("Say what is wanted of the result, as in {}.", fix);
        let mut label = "this is settled before play begins".to_owned();
        if let Some(name) = input {
            label = format!("this reads `{name}` as it was at the start");
            help = help.then(format!(
                "To aim at `{name}` as it ends, make it part of the result: `({name}: {name}, …)`."
            ));
        }
        Diagnostic::warning("fixed-goal", "this goal never reads the result, so no play changes it")
            .label(goal.objective.span, label)
            .help(help)
    }

    /// The result and its fields, as a goal names them.
    fn result_parts(&self, outcome: LocalId) -> Vec<(&str, &Type)> {
        match &self.locals[outcome.0].info.ty {
            Type::Record(record) => {
                let fields = record.fields.iter().map(|field| match &*field.name {
                    "result" => ("result.result", &field.ty),
                    name => (name, &field.ty),
                });
                fields.collect()
            }
            ty => vec![("result", ty)],
        }
    }

    /// The goal that a part of the result is the word at `word`, if some part's enum `fits`.
    fn goal_on_word(
        &self,
        goal: &tree::Goal,
        word: Span,
        fits: impl Fn(&EnumType) -> bool,
        outcome: LocalId,
    ) -> Option<Fix> {
        let mut parts = self.result_parts(outcome).into_iter();
        let (part, _) = parts.find(|(_, ty)| matches!(ty, Type::Enum(words) if fits(words)))?;
        Some(self.replace_goal(goal, &format!("{part} == {}", self.snippet(word))))
    }

    /// A goal on some part of the result, of the same kind as `goal` if there is one.
    fn goal_on_result(&self, goal: &tree::Goal, outcome: LocalId) -> Fix {
        let extreme = if goal.kind == GoalKind::Least { "least" } else { "most" };
        let aims = self.result_parts(outcome).into_iter().filter_map(|(name, ty)| match ty {
            Type::Bool => Some((true, name.to_owned())),
            Type::Enum(_) => Some((true, format!("{name} == …"))),
            _ => (ty.is_number() || has_sum(ty)).then(|| (false, format!("{extreme} {name}"))),
        });
        let aim = aims.min_by_key(|(is_chance, _)| *is_chance != (goal.kind == GoalKind::Chance));
        self.replace_goal(goal, &aim.map_or("result == …".into(), |(_, text)| text))
    }

    fn replace_goal(&self, goal: &tree::Goal, aim: &str) -> Fix {
        let wants = wants(self.snippet(goal.player.span));
        Fix::replace(goal.player.span.to(goal.objective.span), format!("{wants} {aim}"))
    }

    /// The goal on a condition that `most` or `least` of it stands for.
    fn chance_goal_help(&self, goal: &tree::Goal) -> Help {
        let span = goal.objective.span;
        let (extreme, condition) = match goal.kind {
            GoalKind::Least => {
                ("least", format!("not {}", self.operand(span, Precedence::Arithmetic)))
            }
            _ => ("greatest", self.snippet(span).into()),
        };
        help!("For the {extreme} chance of it, write {}.", self.replace_goal(goal, &condition))
    }
}
