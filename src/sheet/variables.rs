//! Classifies and names a definition's parameters and locals.

use super::writer::Writer;
use crate::check::{name_of, path_of, walk};
use crate::program::Type;
use crate::syntax::tree::{Expr, ExprKind::*, Field, TypeKind};

impl<'a> Writer<'a> {
    /// Records every name that a body assigns or iterates with.
    pub fn collect_locals(&mut self, expr: &'a Expr) {
        walk(expr, &mut |part| match &part.kind {
            Assign { target, .. } => {
                self.locals.extend(target.assigned_names());
                self.assigned.extend(target.assigned_names());
            }
            For { name, .. } => _ = self.locals.insert(&name.text),
            Comprehension { generators, .. } => {
                self.locals.extend(generators.iter().map(|(name, _)| name.text.as_str()))
            }
            _ => {}
        });
    }

    /// Whether it is a parameter or a local, or a field of one.
    pub fn is_variable(&self, expr: &Expr) -> bool {
        let is_named = self.definition_of(expr).is_some() || self.word_of(expr).is_some();
        path_of(expr).is_some() && !is_named
    }

    pub fn parameter(&self, expr: &Expr) -> Option<&'a Field> {
        self.params.iter().find(|param| Some(&*param.name.text) == name_of(expr))
    }

    /// Whether it is a record that only carries several results from one step to the next.
    pub fn is_intermediate_record(&self, owner: &Expr) -> bool {
        matches!(self.type_of(owner), Some(Type::Record(_)))
            && match &owner.kind {
                Name(name) => self.assigned.contains(&**name),
                kind => matches!(kind, Call(..)),
            }
            && self.parameter(owner).is_none()
    }

    /// The parameters with the same written type as this one, including itself.
    pub fn same_type_params(&self, param: &Field) -> impl Iterator<Item = &'a Field> {
        let type_text =
            |param: &Field| param.ty.as_ref().map(|ty| self.modules.model.sources.text(ty.span));
        let own = type_text(param);
        self.params.iter().filter(move |other| type_text(other) == own)
    }

    /// Whether it is a parameter whose type no other parameter has.
    pub fn has_unique_type(&self, expr: &Expr) -> bool {
        self.parameter(expr).is_some_and(|param| self.same_type_params(param).count() == 1)
    }

    /// Some names that read well in a call are not nouns, and are replaced.
    pub fn render_variable(&self, name: &str) -> String {
        match self.alias(name) {
            "against" if !self.has_variable("opponent") => "opponent".into(),
            name => self.lexicon.to_words(name),
        }
    }

    pub fn is_numeric_parameter(&self, expr: &Expr) -> bool {
        let ty = self.parameter(expr).and_then(|param| param.ty.as_ref());
        ty.is_some_and(|ty| match &ty.kind {
            TypeKind::Named(path) => matches!(&*path[0].text, "Int" | "Number"),
            kind => matches!(kind, TypeKind::Range(..)),
        })
    }

    pub fn has_variable(&self, name: &str) -> bool {
        self.locals.contains(name) || self.aliases.values().any(|alias| *alias == name)
    }

    /// Whether it is the variable that the sheet calls `name`.
    pub fn is_variable_named(&self, value: &Expr, name: &str) -> bool {
        name_of(value).is_some_and(|own| self.alias(own) == name) && self.is_variable(value)
    }

    fn alias<'n>(&'n self, name: &'n str) -> &'n str {
        self.aliases.get(name).copied().unwrap_or(name)
    }
}
