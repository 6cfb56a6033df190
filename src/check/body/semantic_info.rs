//! Records what each name resolves to and each expression's type, for the editor and the sheet.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{BodyChecker, Expected};
use crate::check::ast_queries::{left_spine, name_of, names_in};
use crate::check::symbol_table::{DefId, ScopeId};
use crate::program::{EnumType, Expr, ExprKind, Type, Value};
use crate::source::{FileId, Span};
use crate::syntax::tree::{self, Expr as Ast};

/// Each map is keyed by expression span. A later pass overwrites an earlier one's entries.
#[derive(Default)]
pub struct SemanticInfo {
    /// In every file. A house rule resolves its base's text anew, so the key includes the scope.
    pub resolutions: FxHashMap<(ScopeId, Span), Resolution>,
    /// In every file, the enum and the position of each word that is written out.
    pub words: WrittenWords,
    /// The file that the other maps describe.
    pub file: Option<FileId>,
    pub types: FxHashMap<Span, Type>,
    pub expected_types: FxHashMap<Span, Type>,

    /// Dice expressions, with any methods, that read no local; true if they use any other name.
    pub rolls: FxHashMap<Span, bool>,
}

pub type WrittenWords = FxHashMap<(ScopeId, Span), (Arc<EnumType>, u32)>;

#[derive(Clone, Copy)]
pub enum Resolution {
    /// With the span of its declaration.
    Local(Span),
    /// A constant, or what a call calls.
    Definition(DefId),
    /// A word or a list of words, named through its enum or its module.
    Word,
}

impl BodyChecker<'_, '_> {
    pub fn record_resolution(&mut self, name: Span, resolution: Resolution) {
        if let Some(info) = &mut self.definitions.semantic_info {
            info.resolutions.insert((self.spec.scope, name), resolution);
        }
    }

    pub fn record_word(&mut self, word: &Expr) {
        if let Some(info) = &mut self.definitions.semantic_info
            && let (ExprKind::Constant(Value::Word(at)), Type::Enum(ty)) = (&word.kind, &word.ty)
        {
            info.words.insert((self.spec.scope, word.span), (ty.clone(), *at));
        }
    }

    pub fn record_semantic_info(&mut self, ast: &Ast, value: &Expr, expected: Expected) {
        let span = ast.span;
        if let tree::ExprKind::Name(_) | tree::ExprKind::Word(_) | tree::ExprKind::Field(..) =
            ast.kind
        {
            self.record_word(value);
        }
        if let (Some(_), ExprKind::Local(local)) = (name_of(ast), &value.kind) {
            self.record_resolution(span, Resolution::Local(self.locals[local.0].span));
        }
        let info = self.definitions.semantic_info.as_mut();
        let Some(info) = info.filter(|info| info.file == Some(span.file)) else { return };
        info.types.insert(span, value.ty.clone());
        info.expected_types.extend(expected.ty().map(|ty| (span, ty.clone())));

        let is_local = |name: &&str| self.names.get(name).is_some() || self.assigned.contains(name);
        if is_roll(ast) {
            let names = names_in([ast]);
            if !names.iter().any(is_local) {
                info.rolls.insert(span, !names.is_empty());
            } else if let tree::ExprKind::Dice { die, .. } = &ast.kind
                && !matches!(die.faces, tree::FaceSpec::Computed(_) | tree::FaceSpec::Listed(_))
                && die.shorthand.is_empty()
            {
                // Whatever the count, the distribution of one die is known.
                info.rolls.insert(die.span, false);
            }
        }
    }
}

fn is_roll(expr: &Ast) -> bool {
    use tree::ExprKind::{Call, Dice, Field};
    let start = left_spine(expr).find(|part| !matches!(part.kind, Call(..) | Field(..)));
    start.is_some_and(|start| matches!(start.kind, Dice { .. }))
}
