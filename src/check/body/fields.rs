//! Field access, enum attributes, qualified names and indexing.

use super::methods::{RETHROW_METHODS, is_method};
use super::{BodyChecker, Expected, Resolution};
use crate::check::ast_queries::name_of;
use crate::check::ir_builders::{constant_value, op};
use crate::check::messages::{error, format_list, unknown_name, with_suggestion, wrong_type};
use crate::check::symbol_table::{DefId, ModuleScope};
use crate::check::types::{describe, field_named, item_type};
use crate::program::{Expr, Op, Type};
use crate::source::{Diagnostic, Help, Span, help, library};
use crate::syntax::Precedence;
use crate::syntax::tree::{Definition, Expr as Ast, ExprKind, Name};
use crate::syntax::words::{unquote_word, word_source};

impl<'a> BodyChecker<'_, 'a> {
    pub fn lower_field(&mut self, owner: &'a Ast, name: &Name, span: Span, hint: Expected) -> Expr {
        // A play reads a calling rule's name as `game.blues`.
        let caller = name_of(owner).filter(|_| self.spec.is_question);
        if let Some(binding) = caller.and_then(|x| self.names.get(&format!("{x}.{}", name.text))) {
            return self.read_binding(binding, span);
        }
        let bare = name_of(owner).filter(|owner| !self.is_value_in_scope(owner, span));
        if let Some(module) = bare.and_then(|owner| self.resolve_module(owner, span)) {
            let Some(module) = module else { return self.error_expr(span) };
            let scope = &self.symbols[module];
            // A constant records itself instead.
            self.record_resolution(span, Resolution::Word);
            let found = self.resolve_module_value(scope, &name.text, span, hint);
            return found.unwrap_or_else(|| self.report_not_in_module(scope, name, span));
        }
        if let Some(def) = self.resolve_enum(owner) {
            self.record_resolution(span, Resolution::Word);
            return self.lower_qualified_word(def, name, span);
        }
        if let Some(stranger) = bare.filter(|owner| {
            self.is_undeclared(owner, span)
                && !self.is_suppressed(owner)
                && self.similar_name(owner).is_none()
                && library::find(owner).is_none()
        }) && let Some(help) = self.misplaced_field_help(name, span, hint)
        {
            return self.emit_error(unknown_name(stranger, owner.span).help(help));
        }
        let (written, owner) = (owner, self.lower_receiver(owner));
        if let Some(words) = self.definitions.enum_of_type(&owner.ty)
            && let Some(column) = words.column_called(&name.text)
        {
            // A constant may be set to another row, so only a word names one outright.
            let word = constant_value(&owner).map(|word| word.as_int() as u32);
            let last = match &written.kind {
                ExprKind::Field(_, last) => Some(&*last.text),
                _ => name_of(written),
            };
            let is_named = matches!(written.kind, ExprKind::Word(_))
                || last.is_some_and(|last| words.positions.get(last).copied() == word);
            return self.lower_column_read(&words, column, (owner, is_named), span);
        }
        self.project_field(owner, name, span, hint)
    }

    /// Lowers what precedes a dot, diagnosing a module that was not imported.
    pub fn lower_receiver(&mut self, owner: &'a Ast) -> Expr {
        let unknown = name_of(owner)
            .filter(|name| self.is_undeclared(name, owner.span) && !self.is_suppressed(name));
        let Some(name) = unknown.filter(|name| self.resolve_module(name, owner.span).is_none())
        else {
            return self.lower_expr(owner, Expected::Any);
        };
        let diagnostic = unknown_name(name, owner.span);
        let modules = library::modules().iter().map(|module| module.name);
        let types = self.scope().types.keys().copied();
        let diagnostic = if library::find(name).is_some() {
            diagnostic.help(help!("Add {} at the top of the file.", self.import(owner.span, name)))
        } else if let Some(suggestion) =
            self.definitions.suggest(name, modules.filter(|_| self.spec.is_question).chain(types))
            && self.definitions.suggest(name, self.names.names()).is_none()
        {
            with_suggestion(diagnostic, owner.span, Some(suggestion), String::new)
        } else {
            return self.lower_expr(owner, Expected::Any);
        };
        self.suppressed_names.insert(name);
        self.emit_error(diagnostic)
    }

    /// Whether the name is a constant, or a local that has already been declared.
    pub fn is_value_in_scope(&self, name: &str, span: Span) -> bool {
        self.names.get(name).is_some() || self.scope_at(span).constants.contains_key(name)
    }

    /// The enum or ladder that `Troop` or `impetus.Troop` names.
    fn resolve_enum(&self, path: &Ast) -> Option<DefId> {
        let (scope, name) = match &path.kind {
            ExprKind::Name(name) if !self.is_value_in_scope(name, path.span) => {
                (self.scope_at(path.span), name)
            }
            ExprKind::Field(module, name) => {
                let module =
                    name_of(module).filter(|module| !self.is_value_in_scope(module, path.span))?;
                (&self.symbols[self.resolve_module(module, path.span)??], &name.text)
            }
            _ => return None,
        };
        let def = *scope.types.get(name.as_str())?;
        (!matches!(self.symbols[def].definition, Definition::Record(_))).then_some(def)
    }

    pub fn lower_qualified_word(&mut self, def: DefId, name: &Name, span: Span) -> Expr {
        let Some(words) = self.definitions.enum_info(def, span) else {
            return self.error_expr(span);
        };
        if let Some(word) = self.resolve_word(&words.ty(), &name.text, span) {
            return word;
        }
        if self.symbols[self.symbols[def].scope].suppresses(&name.text) {
            return self.error_expr(span);
        }
        let message = format!("`{}` has no word `{}`", words.declared.name, name.text);
        let diagnostic = error("unknown-name", message, name.span, "not one of its words");
        let suggestion = match unquote_word(&name.text) {
            Some(spelling) => self.similar_spelling(&words.declared, &spelling),
            None => self.definitions.suggest(&name.text, words.names()).map(word_source),
        };
        let all = || format!("Its words are {}.", format_list(words.sources(), "and"));
        self.emit_error(with_suggestion(diagnostic, name.span, suggestion.as_deref(), all))
    }

    pub fn report_not_in_module(&mut self, scope: &ModuleScope, name: &Name, span: Span) -> Expr {
        let Name { text, span: name_span } = name;
        if scope.suppresses(text) {
            return self.error_expr(span);
        }
        if scope.callables.contains_key(text.as_str()) {
            let message = format!("`{text}` is not a value");
            let help = format!("Write `{}(…)`, with brackets.", self.snippet(span));
            return self.emit_error(
                error("unknown-name", message, span, "this has to be called").help(help),
            );
        }
        let ModuleScope { callables, constants, types, words, .. } = scope;
        let known =
            callables.keys().chain(constants.keys()).chain(types.keys()).chain(words.keys());
        let suggestion = self.definitions.suggest(text, known.copied());
        let message = format!("module `{}` has nothing called `{text}` to use here", scope.name);
        let diagnostic = error("unknown-name", message, *name_span, "not found there");
        self.emit_error(with_suggestion(diagnostic, *name_span, suggestion, || {
            let mut rules: Vec<_> = callables.keys().copied().collect();
            rules.sort_unstable();
            format!("It can be asked for {}.", format_list(rules, "or"))
        }))
    }

    fn project_field(&mut self, owner: Expr, name: &Name, span: Span, hint: Expected) -> Expr {
        let found = match &owner.ty {
            Type::Never => return owner,
            Type::Record(record) => field_named(record, &name.text)
                .map(|(at, ty)| (*ty != Type::Never).then(|| (at, ty.clone()))),
            _ => None,
        };
        match found {
            Some(Some((at, ty))) => {
                self.record_house_default(&owner, at, &ty, span);
                self.definitions.record_member_read(&owner, &name.text, span);
                let from_column = self.try_read_column_field(&owner, at, span);
                return from_column.unwrap_or_else(|| op(Op::Field(at), vec![owner], ty, span));
            }
            Some(None) => {}
            None if self.scope().suppresses(&name.text) => {}
            None => {
                let found = self.field_error(&owner.ty, owner.span, name, hint);
                // A word such as `attacker` is easily taken for the unit that it stands for.
                let is_word = matches!(owner.ty, Type::Enum(_)) && constant_value(&owner).is_some();
                let help = match is_word {
                    _ if let Some(help) = self.tag_field_help(&owner, &name.text, span) => {
                        Some(help)
                    }
                    _ if matches!(owner.ty, Type::Record(_) | Type::List(_) | Type::Pool(_)) => {
                        None
                    }
                    true if found.fixes.is_empty() => self.misplaced_field_help(name, span, hint),
                    _ => self.owner_help(&name.text, span),
                };
                self.report(match help {
                    Some(help) => found.help(help),
                    None => found,
                });
            }
        }
        self.poison(owner)
    }

    /// For `x.name` at `span`, where `x` is not what has the field.
    fn misplaced_field_help(&self, name: &Name, span: Span, hint: Expected) -> Option<Help> {
        self.owner_help(&name.text, span)
            .or_else(|| self.new_condition_help(&name.text, span, hint))
    }

    pub fn report_unknown_field(&mut self, ty: &Type, owner: Span, name: &Name) {
        match self.scope().suppresses(&name.text) {
            true => self.has_errors = true,
            false => self.report(self.field_error(ty, owner, name, Expected::Any)),
        }
    }

    fn field_error(&self, ty: &Type, owner: Span, name: &Name, hint: Expected) -> Diagnostic {
        let (Name { text, span }, words) = (name, self.definitions.enum_of_type(ty));
        let (what, known): (_, Vec<&str>) = match (ty, &words) {
            (Type::Record(ty), _) => ("field", ty.fields.iter().map(|x| &*x.name).collect()),
            (_, Some(words)) => ("column", words.column_names().collect()),
            _ => ("field", Vec::new()),
        };
        let message = format!("`{}` has no {what} `{text}`", self.snippet(owner));
        let diagnostic = error("unknown-field", message, *span, format!("not a {what} of it"))
            .label(owner, format!("this is {}", describe(ty)));
        let suggestion = self.definitions.suggest(text, known.iter().copied());
        with_suggestion(diagnostic, *span, suggestion, || match item_type(ty) {
            Some(_) if is_method(text) => {
                let needs_values =
                    matches!(text.as_str(), "count" | "keep" | "drop" | "beats" | "without")
                        || RETHROW_METHODS.contains(&text.as_str());
                let call = self.wrap(*span, "", if needs_values { "(…)" } else { "()" });
                help!("Write {}, with brackets.", call.amid(".", ""))
            }
            Some(Type::Record(_)) => help!("For each item's, write `[x.{text} for x in …]`."),
            _ if known.is_empty() => help!("It has no {what}s at all; take `.{text}` out."),
            _ => {
                let all =
                    Help::from(format!("It has {}.", format_list(known.iter().copied(), "and")));
                match self.new_field_help(ty, text, *span, hint) {
                    Some(addition) => all.then(addition),
                    None => all,
                }
            }
        })
    }

    pub fn lower_index(&mut self, list: &'a Ast, index: &'a Ast, span: Span) -> Expr {
        let list = self.lower_expr(list, Expected::Any);
        let index = self.lower_int(index, "an item's number");
        match self.require_list(&list, "numbered") {
            Some(item) => op(Op::Index, vec![list, index], item, span),
            None => self.poison(list),
        }
    }

    /// Reports an error unless `list` is a list. `used` names the operation: "walked".
    pub fn require_list(&mut self, list: &Expr, used: &str) -> Option<Type> {
        let diagnostic = match &list.ty {
            Type::List(item) => return Some((**item).clone()),
            Type::Never => return Some(Type::Never),
            Type::Pool(_) => {
                let message = format!("a pool's dice are in no order, so they cannot be {used}");
                error("pool-not-list", message, list.span, "this is a pool").help(help!(
                    "For a list from low to high, write {}.",
                    self.append(list.span, ".sorted()")
                ))
            }
            other => {
                let help = match other {
                    Type::Int(_) => {
                        let (before, after) =
                            if used == "numbered" { ("(1..", ")") } else { ("1..", "") };
                        help!(
                            "For the numbers up to it, write {}.",
                            self.wrap_operand(list.span, Precedence::Arithmetic, before, after)
                        )
                    }
                    _ => "Give a list, such as `[1, 2, 3]`.".into(),
                };
                wrong_type(format!("only a list can be {used}"), list).help(help)
            }
        };
        self.report(diagnostic);
        None
    }
}
