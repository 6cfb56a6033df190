//! Records types and name resolutions for each expression in one file, for the editor.

use rustc_hash::FxHashMap;

use super::{BodyChecker, Expected};
use crate::check::ast_queries::{left_spine, name_of, names_in};
use crate::program::{Expr, ExprKind, Type};
use crate::source::{FileId, Span};
use crate::syntax::tree;

/// Each map is keyed by expression span. A later pass overwrites an earlier one's entries.
#[derive(Default)]
pub struct SemanticInfo {
    pub file: FileId,
    pub types: FxHashMap<Span, Type>,
    pub expected_types: FxHashMap<Span, Type>,
    pub local_declarations: FxHashMap<Span, Span>,
    /// Dice expressions, with any methods, that read no local; true if they use any other name.
    pub rolls: FxHashMap<Span, bool>,
}

impl BodyChecker<'_, '_> {
    pub(super) fn record_semantic_info(
        &mut self,
        ast: &tree::Expr,
        value: &Expr,
        expected: Expected,
    ) {
        let span = ast.span;
        let Some(mut info) = self.definitions.semantic_info.take_if(|info| info.file == span.file)
        else {
            return;
        };
        info.types.insert(span, value.ty.clone());
        info.expected_types.extend(expected.ty().map(|ty| (span, ty.clone())));
        if let (Some(_), ExprKind::Local(local)) = (name_of(ast), &value.kind) {
            info.local_declarations.insert(span, self.locals[local.0].span);
        }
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
        self.definitions.semantic_info = Some(info);
    }
}

fn is_roll(expr: &tree::Expr) -> bool {
    use tree::ExprKind::{Call, Dice, Field};
    let start = left_spine(expr).find(|part| !matches!(part.kind, Call(..) | Field(..)));
    start.is_some_and(|start| matches!(start.kind, Dice { .. }))
}
