//! `chooses` and `secretly`. What needs the whole call graph is checked in [`crate::check::games`].

use std::sync::Arc;

use super::{BodyChecker, Expected};
use crate::check::ast_queries::{find, key_of, name_of, strip_brackets};
use crate::check::ir_builders::{assign, constant, constant_value, nothing, op, sequence};
use crate::check::messages::{duplicate, error, format_list};
use crate::check::symbol_table::{DefId, ModuleScope};
use crate::check::types::{describe, list_of, record_of, without_bounds};
use crate::program::{
    Decision, DecisionFault, EnumType, Expr, ExprKind, FieldType, Op, Origin, Type, Value,
};
use crate::source::english::capitalise;
use crate::source::{Diagnostic, Span, help};
use crate::syntax::tree::{self, BinaryOperator, Expr as Ast};
use crate::syntax::words::word_source;

/// One line of a `secretly`: `name = decision`.
struct SecretLine<'a> {
    name: &'a str,
    target: Span,
    decision: &'a tree::Decision,
    value: &'a Ast,
}

impl<'a> BodyChecker<'_, 'a> {
    pub fn lower_decision(&mut self, ast: &'a tree::Decision, span: Span, hint: Expected) -> Expr {
        let decision = self.build_decision(ast, span, hint);
        let ty = decision.options.ty.item().clone();
        Expr::new(ExprKind::Decide(vec![decision]), ty, span)
    }

    fn build_decision(&mut self, ast: &'a tree::Decision, span: Span, hint: Expected) -> Decision {
        let label: Arc<str> = ast.label.text.as_str().into();
        if label.trim().is_empty() {
            let found = error("empty-label", "this decision has no label", ast.label.span, "empty");
            self.report(found.help("Name it as the rulebook does, as in `\"re-roll\"`."));
        }
        self.in_value_context("a part of a decision", |this| {
            let (player, options) = (this.lower_player(&ast.player), this.lower_options(ast, hint));
            // A habit that is out of bounds is reported as not being an option.
            let ty = without_bounds(options.ty.item());
            let what = format!("the habit for \"{label}\"");
            let habit = ast.habit.as_ref().map(|habit| this.lower_expr_as(habit, &ty, &what));
            Decision { label, player, options, habit, policies: Vec::new(), filter: None, span }
        })
    }

    fn lower_options(&mut self, ast: &'a tree::Decision, hint: Expected) -> Expr {
        let Some(options) = &ast.options else {
            let both = Value::List([false, true].map(Value::Bool).into());
            return constant(both, list_of(Type::Bool), ast.label.span);
        };
        let has_words = |ty: &&Type| ty.contains(&|part| matches!(part, Type::Enum(_)));
        let hint = hint.ty().filter(has_words).cloned().map(list_of);
        if hint.is_none() {
            self.report_undeclared_options(options, &ast.label.text);
        }
        let list = self.lower_expr(options, Expected::of(hint.as_ref()));
        match self.require_list(&list, "chosen from") {
            Some(Type::Never) if !self.has_errors => {
                let fault = DecisionFault::NoOptions;
                let found = error(fault.code(), fault.message(&ast.label.text), list.span, "empty");
                self.emit_error(found.help("List the options, as in `from [1, 2, 3]`."))
            }
            Some(_) => list,
            None => self.poison(list),
        }
    }

    /// If the options are a list of words that no enum has, reports one error: a missing `enum`.
    fn report_undeclared_options(&mut self, options: &'a Ast, label: &str) {
        let tree::ExprKind::List(items) = &options.kind else { return };
        let is_new = |item: &Ast| match &item.kind {
            tree::ExprKind::Name(name) => {
                self.is_undeclared(name, item.span) && self.similar_name(name).is_none()
            }
            tree::ExprKind::Word(word) => self.scope().possible_owners(&word.spelling).is_empty(),
            _ => false,
        };
        let keys = Vec::from_iter(items.iter().filter(|x| is_new(x)).filter_map(key_of));
        let is_known = |key: &&str| self.is_suppressed(key) || self.assigned.contains(key);
        if keys.len() < items.len().max(2) || keys.iter().any(is_known) {
            return;
        }
        let words = Vec::from_iter(items.iter().map(|item| self.snippet(item.span)));
        let is_plain = !label.is_empty() && label.bytes().all(|x| x.is_ascii_lowercase());
        let name = capitalise(if is_plain { label } else { "choice" });
        let fix = self.declare(options.span, &format!("enum {name} {{ {} }}", words.join(", ")));
        let fix = fix.only_if(!self.scope().types.contains_key(&*name));
        let message = format!("the words {} are not declared", format_list(&words, "and"));
        let found = error("unknown-name", message, options.span, "no enum has these");
        self.report(found.help(help!("Declare them: {}.", fix)));
        self.suppressed_names.extend(keys);
    }

    /// Reports `you choose "shoot" or "charge"`, which takes the first option for a label.
    pub fn report_options_as_label(&mut self, ast: &'a Ast) -> Option<Expr> {
        let (mut first, mut others) = (ast, Vec::new());
        while let tree::ExprKind::Binary(left, BinaryOperator::Or, right) = &first.kind
            && let tree::ExprKind::Word(word) = &right.kind
        {
            others.push(word);
            first = left;
        }
        let tree::ExprKind::Decision(decision) = &first.kind else { return None };
        let label = &decision.label;
        let spellings = others.iter().rev().map(|word| &word.spelling);
        let words =
            Vec::from_iter([&label.text].into_iter().chain(spellings).map(|x| word_source(x)));
        let start = self.snippet(Span { end: label.span.start, ..first.span }).trim_end();
        self.suppressed_names.extend(others.iter().map(|word| &*word.key).chain([&*label.text]));
        self.has_unlowered_code = true;
        let message = "the text after `choose` names the decision, and is not an option";
        Some(self.emit_error(error("wrong-type", message, ast.span, "this lists options").help(
            format!(
                "Declare the options, as in `enum Action {{ {} }}`, and write `{start} \"action\" from Action`.",
                words.join(", ")
            ),
        )))
    }

    /// A name that holds no word gives way to a word of that spelling, or to the built-in `you`.
    pub fn lower_player(&mut self, ast: &'a Ast) -> Expr {
        let (name, span) = (name_of(ast).unwrap_or_default(), ast.span);
        let held = match (self.names.get(name), self.scope_at(span).constants.get(name)) {
            (Some(binding), _) => Some(self.type_of_binding(binding)),
            (None, Some(&def)) => self.definitions.constant(def, span).map(|found| found.ty),
            (None, None) => None,
        };
        let word = self.players_called(name, span).map(|x| self.definitions.named_type(x, span));
        let holds_word = matches!(held, Some(Type::Enum(_)));
        if name == "you" && !holds_word && !self.is_word(name, span) {
            let words = vec![name.into()];
            let you = EnumType::new(u32::MAX, name, words, false);
            return constant(Value::Word(0), Type::Enum(you.into()), span)
                .with_origin(Origin::Name);
        }
        if holds_word && word.is_some() && held != word {
            self.lint_shadowed_word(ast, Expected::Any);
        }
        if !name.is_empty()
            && word.is_none()
            && self.is_undeclared(name, span)
            && !self.is_suppressed(name)
            && self.similar_name(name).is_none()
        {
            self.suppressed_names.insert(name);
            let message = format!("there is no player called `{name}`");
            let help = format!(
                "Declare the players, as in `enum Player {{ {name}, … }}`, or write `you`."
            );
            return self
                .emit_error(error("unknown-name", message, span, "not declared").help(help));
        }
        let player = self.lower_expr(ast, Expected::of(word.as_ref().filter(|_| !holds_word)));
        if matches!(player.ty, Type::Enum(_)) || player.ty == Type::Never && self.has_errors {
            return player;
        }
        let message = format!("`{}` is not a player", self.snippet(span));
        let help = "A player is `you` or a word of an enum, such as `enum Player { red, blue }`.";
        let label = format!("this is {}", describe(&player.ty));
        self.report(error("not-a-player", message, span, label).help(help));
        self.poison(player)
    }

    /// The only enum with this word: the module's own, or failing that a used module's. One that a
    /// later house rule declares is passed over, so that it cannot take its base's decisions.
    fn players_called(&self, name: &str, span: Span) -> Option<DefId> {
        let scope = self.scope_at(span);
        let owners = |of: &ModuleScope| of.words.get(name).cloned().unwrap_or_default();
        let mut found = self.symbols.likeliest(scope, &owners(scope), span);
        found.retain(|&def| self.symbols.is_in_sight(scope, def, span));
        if found.is_empty() {
            found.extend(scope.modules.values().flatten().flat_map(|&x| owners(&self.symbols[x])));
        }
        found.first().copied().filter(|first| found.iter().all(|def| def == first))
    }

    pub fn lower_secretly(&mut self, block: &'a Ast, span: Span) -> Expr {
        let statements = if let tree::ExprKind::Block(all) = &block.kind { &all[..] } else { &[] };
        let parsed: Vec<_> = statements.iter().map(SecretLine::new).collect();
        let [Some(first), Some(second)] = &parsed[..] else {
            let lowered = self.lower_expr(block, Expected::Statement);
            let odd = statements.iter().zip(&parsed).find(|(_, line)| line.is_none());
            if !self.has_unparsed_code {
                self.report(bad_secretly(odd.map_or(span, |(statement, _)| statement.span)));
            }
            return lowered;
        };
        if first.name == second.name {
            self.report(duplicate("name", first.name, second.target, first.target));
        } else {
            self.reject_peeking(first, second);
            self.reject_peeking(second, first);
        }
        let lines = [first, second];
        let decisions = lines.map(|x| self.build_decision(x.decision, x.value.span, Expected::Any));
        self.report_all(check_opponents(&decisions));

        let types = decisions.each_ref().map(|decision| decision.options.ty.item().clone());
        let field = |(line, ty): (&&SecretLine, &Type)| FieldType {
            name: line.name.into(),
            ty: ty.clone(),
        };
        let ty = record_of(lines.iter().zip(&types).map(field).collect());
        let both = self.new_temporary(ty.clone(), span);
        let decide = Expr::new(ExprKind::Decide(decisions.into()), ty, span);
        let mut statements = vec![assign(both, decide, span)];
        for (position, (line, ty)) in lines.into_iter().zip(types).enumerate() {
            let at = line.value.span;
            let choice = op(Op::Field(position), vec![self.read_local(both, at)], ty, at);
            statements.push(self.lower_name_assignment(line.name, line.target, choice));
        }
        sequence(statements, nothing(span), span)
    }

    fn reject_peeking(&mut self, line: &SecretLine<'a>, other: &SecretLine<'a>) {
        let Some(read) = find(line.value, |x| name_of(x) == Some(other.name)) else { return };
        let (label, name) = (&line.decision.label.text, other.name);
        self.suppressed_names.insert(name);
        let message = format!("\"{label}\" is chosen in secret, so it cannot see `{name}`");
        self.report(
            error("reads-secret", message, read.span, "this looks at the other choice")
                .label(other.target, "which is shown only when the block ends")
                .help(format!(
                    "To answer the other choice, take both out of `secretly`. For the last \
                     round's, copy it first, as in `last_{name} = {name}`."
                )),
        );
    }
}

impl<'a> SecretLine<'a> {
    fn new(statement: &'a Ast) -> Option<Self> {
        let tree::ExprKind::Assign { target, operator: None, value } = &statement.kind else {
            return None;
        };
        let value = strip_brackets(value);
        let tree::ExprKind::Decision(decision) = &value.kind else { return None };
        Some(Self { name: name_of(target)?, target: target.span, decision, value })
    }
}

fn bad_secretly(span: Span) -> Diagnostic {
    let message = "`secretly` holds two decisions, each with a name, and nothing else";
    error("bad-secretly", message, span, "not of that form").help(
        "Write `secretly { a = red chooses \"…\"; b = blue chooses \"…\" }`, and put other \
         lines before or after it.",
    )
}

/// Players held in different names can be told apart only in play.
fn check_opponents([first, second]: &[Decision; 2]) -> Option<Diagnostic> {
    let (ours, theirs) = (&first.player, &second.player);
    if ours.ty == Type::Never || theirs.ty == Type::Never {
        return None;
    } else if ours.ty != theirs.ty {
        return Some(crate::check::games::mixed_players(second, ours));
    }
    let is_same = match (&ours.kind, &theirs.kind) {
        (ExprKind::Local(ours), ExprKind::Local(theirs)) => ours == theirs,
        _ => constant_value(ours).is_some_and(|ours| Some(ours) == constant_value(theirs)),
    };
    let fault = DecisionFault::SamePlayer;
    is_same.then(|| {
        error(fault.code(), fault.message(&second.label), theirs.span, "the same player")
            .label(ours.span, "as this one")
            .help("Give the two choices to different players, or take them out of `secretly`.")
    })
}
