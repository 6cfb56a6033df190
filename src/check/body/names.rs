//! Resolves a bare name to a local, a constant, an enum word, or an enum used as a list.

use super::{BodyChecker, Expected, Resolution};
use crate::check::ast_queries::{TailExprs, last_statement, name_of, names_in_text};
use crate::check::definitions::EnumInfo;
use crate::check::ir_builders::constant;
use crate::check::messages::{ambiguous_word, error, format_list};
use crate::check::symbol_table::{DefId, ModuleScope, ScopeId};
use crate::check::types::{join, list_of};
use crate::program::{Expr, Type, Value};
use crate::source::{Diagnostic, Fix, Help, Span, help};
use crate::syntax::tree::{self, Definition, Expr as Ast};
use crate::syntax::words::unquote_word;

impl<'a> BodyChecker<'_, 'a> {
    pub fn lower_name(&mut self, name: &'a str, span: Span, expected: Expected) -> Expr {
        let word = expected.ty().and_then(|ty| self.resolve_word(ty, name, span));
        if let Some(binding) = self.names.get(name) {
            let local_type = self.type_of_binding(binding);
            return match word {
                Some(word) if word.ty != local_type => word,
                _ => self.read_binding(binding, span),
            };
        }
        let is_assigned_later = self.assigned.contains(name);
        // In a loop, the name would seem to hold its value from the previous iteration.
        if is_assigned_later && self.loop_depth > 0 && word.is_none() && !self.is_word(name, span) {
            return self.report_unknown_name(name, span, expected);
        }
        match self.resolve_module_value(self.scope_at(span), name, span, expected) {
            Some(value) => value,
            None => self.report_unknown_name(name, span, expected),
        }
    }

    /// A constant, a word, or the list of an enum's words.
    pub fn resolve_module_value(
        &mut self,
        scope: &'a ModuleScope,
        name: &str,
        span: Span,
        expected: Expected,
    ) -> Option<Expr> {
        if let Some(spelling) = unquote_word(name) {
            return self.find_spelt_word(scope, &spelling, span, expected);
        }
        let word = expected.ty().and_then(|ty| self.resolve_word(ty, name, span));
        if let Some(&def) = scope.constants.get(name) {
            if let Some(word) = word.as_ref().filter(|_| !self.may_be_word(def)) {
                return Some(word.clone());
            }
            return Some(match (self.definitions.constant(def, span), word) {
                (Some(found), Some(word)) if found.ty != word.ty => word,
                (Some(found), _) => {
                    self.record_resolution(span, Resolution::Definition(def));
                    self.record_house_constant(def, &found, span);
                    let hole = self.definitions.constant_hole(def, &found, span);
                    hole.unwrap_or_else(|| constant(found.value, found.ty, span))
                }
                (None, _) => self.error_expr(span),
            });
        }
        if word.is_some() {
            return word;
        }
        let owners = scope.words.get(name).map(|all| self.symbols.likeliest(scope, all, span));
        match owners.as_deref() {
            Some(&[def]) => {
                let ty = self.definitions.named_type(def, span);
                Some(self.resolve_word(&ty, name, span).unwrap_or_else(|| self.error_expr(span)))
            }
            Some(_) if expected.ty() == Some(&Type::Never) => Some(self.error_expr(span)),
            Some(owners) => Some(self.emit_error(self.ambiguous_word_error(name, owners, span))),
            None => match scope.types.get(name) {
                Some(&def) => self.enum_as_list(def, span),
                None => self.resolve_column_value(scope, name, span),
            },
        }
    }

    /// A word that a spreadsheet's column supplies, or the list of such a column's words.
    fn resolve_column_value(
        &mut self,
        scope: &ModuleScope,
        name: &str,
        span: Span,
    ) -> Option<Expr> {
        let scope = self.symbols[scope.definitions().next()?].scope;
        if let Some(ty) = self.definitions.column_words_called(scope, name) {
            return self.definitions.enum_of_type(&ty).map(|words| word_list(&words, span));
        }
        match &self.definitions.column_words_with(scope, name)[..] {
            [] => None,
            [ty] => self.resolve_word(ty, name, span),
            several => {
                let help = "Compare it with a column, or give it to a parameter that has a type.";
                Some(self.emit_error(ambiguous_word(name, several, span).help(help)))
            }
        }
    }

    /// False if the constant is clearly a record or a number. This is decided syntactically, since
    /// `const guards = Unit(troop: guards)` does not depend on itself.
    fn may_be_word(&self, def: DefId) -> bool {
        let Definition::Const { value, .. } = self.symbols[def].definition else {
            return true;
        };
        matches!(
            value.kind,
            tree::ExprKind::Name(_) | tree::ExprKind::Word(_) | tree::ExprKind::Field(..)
        ) && name_of(value) != Some(&self.symbols[def].name.text)
    }

    fn enum_as_list(&mut self, def: DefId, span: Span) -> Option<Expr> {
        if matches!(self.symbols[def].definition, Definition::Record(_)) {
            return None;
        }
        let Some(words) = self.definitions.enum_info(def, span) else {
            return Some(self.error_expr(span));
        };
        Some(word_list(&words, span))
    }

    /// `name` is a key, or a spelling in quotes.
    pub fn resolve_word(&self, ty: &Type, name: &str, span: Span) -> Option<Expr> {
        if let Some(spelling) = unquote_word(name) {
            return self.resolve_spelling(ty, &spelling, span);
        }
        let position = *self.definitions.enum_of_type(ty)?.positions.get(name)?;
        Some(constant(Value::Word(position), ty.clone(), span))
    }

    pub fn is_word(&self, name: &str, span: Span) -> bool {
        self.scope_at(span).words.contains_key(name)
    }

    /// Whether the name is a constant, or a local assigned anywhere in the body.
    pub fn is_variable(&self, name: &str, span: Span) -> bool {
        self.names.get(name).is_some()
            || self.assigned.contains(name)
            || self.scope_at(span).constants.contains_key(name)
    }

    pub fn is_undeclared(&self, name: &str, span: Span) -> bool {
        !self.is_variable(name, span)
            && !self.is_word(name, span)
            && !self.scope_at(span).types.contains_key(name)
    }

    /// Whether this is a word or a bare name that a sibling's type may resolve.
    pub fn may_need_hint(&self, expr: &Ast) -> bool {
        matches!(expr.kind, tree::ExprKind::Word(_))
            || name_of(expr).is_some_and(|name| {
                !self.is_variable(name, expr.span) || self.symbols.has_word(name)
            })
    }

    /// `Some(None)` if the module could not be loaded.
    pub fn resolve_module(&self, name: &str, span: Span) -> Option<Option<ScopeId>> {
        let library = self.symbols.libraries.get(name).filter(|_| self.spec.is_question);
        self.scope().module(name, span.file).or(library.map(|&scope| Some(scope)))
    }

    /// The hint for values that must share a type: the expected type, or else the only enum that
    /// has all the words among them.
    pub fn sibling_hint(&mut self, values: &[&'a Ast], expected: Expected) -> Option<Type> {
        if let Expected::Hint(ty) = expected {
            return Some(ty.clone());
        }
        let mut owners = values.iter().filter_map(|value| {
            let scope = self.scope_at(value.span);
            let owners = match &value.kind {
                tree::ExprKind::Word(word) => {
                    self.spelling_owners(scope, &word.spelling, value.span)
                }
                _ => scope
                    .words
                    .get(name_of(value).filter(|name| !self.is_variable(name, value.span))?)?
                    .clone(),
            };
            (!owners.is_empty()).then_some((owners, value.span))
        });
        let (mut shared, span) = owners.next()?;
        owners.for_each(|(others, _)| shared.retain(|def| others.contains(def)));
        let [def] = self.symbols.likeliest(self.scope_at(span), &shared, span)[..] else {
            return None;
        };
        Some(self.definitions.named_type(def, span))
    }

    /// As `sibling_hint`, for the branches of a conditional or the cells of a column.
    pub fn branch_hint(
        &mut self,
        branches: impl IntoIterator<Item = &'a Ast>,
        expected: Expected,
    ) -> Option<Type> {
        let values = TailExprs::of(branches).values;
        let shared = self.sibling_hint(&values, expected).or_else(|| self.column_hint(&values));
        if shared.is_none() {
            self.report_undeclared_words(&values);
            self.report_undeclared_spellings(&values);
        }
        shared
    }

    /// The enum of a spreadsheet's column, if it has all these undeclared names as words.
    fn column_hint(&mut self, values: &[&'a Ast]) -> Option<Type> {
        let undeclared = |x: &&'a Ast| name_of(x).filter(|name| self.is_undeclared(name, x.span));
        let names: Vec<_> = values.iter().filter_map(undeclared).collect();
        let mut types = self.definitions.column_words_with(self.spec.scope, names.first()?);
        types.retain(|ty| names.iter().all(|x| self.resolve_word(ty, x, self.spec.span).is_some()));
        types.pop().filter(|_| types.is_empty())
    }

    /// If every branch is a name and several are unknown, reports one error: a missing `enum`.
    fn report_undeclared_words(&mut self, values: &[&'a Ast]) {
        let names: Option<Vec<_>> = values.iter().map(|value| name_of(value)).collect();
        let (Some(mut names), Some(&&Ast { span, .. })) = (names, values.first()) else { return };
        let mut seen = rustc_hash::FxHashSet::default();
        names.retain(|name| !self.is_variable(name, span) && seen.insert(*name));
        let is_new = |name: &&str| {
            self.is_undeclared(name, span)
                && !self.is_suppressed(name)
                && self.similar_name(name).is_none()
        };
        if names.iter().copied().filter(|name| is_new(name)).count() < 2 {
            return;
        }
        let all: Vec<_> = names.iter().map(|&name| name.to_owned()).collect();
        let undeclared: Vec<_> =
            all.iter().filter(|name| self.is_undeclared(name, span)).cloned().collect();
        self.report_missing_enum(&undeclared, &all, span);
        self.suppressed_names.extend(names);
    }

    /// `all` are the words of some branches, as written, and `span` is the first of them.
    pub fn report_missing_enum(&mut self, undeclared: &[String], all: &[String], span: Span) {
        let message = format!("the words {} are not declared", format_list(undeclared, "and"));
        let fix = self.declare(span, &format!("enum Outcome {{ {} }}", all.join(", ")));
        let help =
            help!("Declare them: {}.", fix.only_if(!self.scope().types.contains_key("Outcome")));
        let label = "only the last `if` or `match` of a script may make up words";
        self.report(error("unknown-name", message, span, label).help(help));
    }

    /// Warns of a branch that could be an enum word or a local, when no type disambiguates it.
    pub fn lint_shadowed_word(&mut self, branch: &'a Ast, expected: Expected) {
        let last = last_statement(branch);
        let Some(name) = name_of(last) else { return };
        let (Some(binding), Some(owners)) =
            (self.names.get(name), self.scope_at(last.span).words.get(name))
        else {
            return;
        };
        let local_type = self.type_of_binding(binding);
        let is_either = |ty| {
            self.resolve_word(ty, name, last.span).is_some() && join(ty, &local_type).is_some()
        };
        if expected.ty().is_some_and(|ty| !is_either(ty)) {
            return;
        }
        let word = format!("{}.{name}", self.symbols[owners[0]].name.text);
        let message = format!("`{name}` here is the name set earlier, not the word `{word}`");
        let warning = Diagnostic::warning("name-hides-word", message)
            .label(last.span, "this could be either")
            .label(self.locals[binding.0.0].span, "it is taken to be this")
            .help(match self.resolve_word(&local_type, name, last.span) {
                Some(_) => help!(
                    "For the word write {}; otherwise give `{name}` another name.",
                    Fix::replace(last.span, &word)
                ),
                None => {
                    help!("Give `{name}` another name, or say whose word it is, as in `{word}`.")
                }
            });
        self.report(warning);
    }

    /// The help for source in which a local shadows an enum word that `wanted` contains.
    pub fn shadowed_word_help(&self, text: Span, wanted: &Type) -> Option<Help> {
        let source = self.sources.text(text);
        names_in_text(source).find_map(|name| {
            self.names.get(name)?;
            let start = text.start as usize + (name.as_ptr().addr() - source.as_ptr().addr());
            let span = Span::new(text.file, start, start + name.len());
            let (before, after) = self.surroundings(span);
            let is_alone = !before.ends_with('.') && !after.starts_with([':', '.']);
            let owner = &self.symbols[*self.scope().words.get(name)?.first()?].name.text;
            (is_alone && wanted.contains(&|part| self.resolve_word(part, name, text).is_some()))
                .then(|| {
                    help!(
                        "`{name}` alone is the name set earlier. For the word, write {}.",
                        Fix::replace(span, format!("{owner}.{name}"))
                    )
                })
        })
    }

    pub fn ambiguous_word_error(&self, name: &str, owners: &[DefId], span: Span) -> Diagnostic {
        let owners: Vec<_> = owners.iter().map(|&def| &*self.symbols[def].name.text).collect();
        // In `module.word`, the enum's name goes between the two.
        let unquoted = self.sources.text(span).split(['"', '“', '„']).next().unwrap_or_default();
        let written = unquoted.rsplit_once('.');
        let module = written.map_or(String::new(), |(module, _)| format!("{module}."));
        let help = Help::write_one_of(
            owners.iter().map(|owner| Fix::replace(span, format!("{module}{owner}.{name}"))),
        );
        ambiguous_word(name, owners, span).help(help)
    }
}

fn word_list(words: &EnumInfo, span: Span) -> Expr {
    constant(Value::List(words.declared.values().collect()), list_of(words.ty()), span)
}
