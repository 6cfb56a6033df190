//! Recognises source constructs from the IR that they were lowered to.

use super::Explainer;
use super::formatting::is_identifier_char;
use crate::eval::trace::TraceNode;
use crate::program::{Expr, ExprKind, FunctionKind, Op, PatternOp, SourceTag, Type, Value};
use crate::source::{Span, with_stack};

impl<'a> Explainer<'a> {
    /// Whether this was written as an `if` or as a `match`, as `keyword` says. `and` and `or` lower
    /// to the same IR, and their first operand may start with either keyword.
    pub(super) fn starts_with_keyword(self, keyword: &str, node: &TraceNode) -> bool {
        if !matches!(node.kind(), Some(ExprKind::If { .. })) && !self.is_desugared_block(node) {
            return false;
        }
        let text = self.text(node).trim_start_matches(['(', ' ', '\n']);
        let Some(rest) = text.strip_prefix(keyword) else { return false };
        let after_keyword = node.span().end - rest.len() as u32;
        let contains_keyword = |operand: &TraceNode| {
            operand.span().start < after_keyword && operand.span().end < node.span().end
        };
        !rest.starts_with(is_identifier_char)
            && !node.children.first().is_some_and(contains_keyword)
    }

    /// Whether this is a block that the checker generated for one expression's temporaries.
    pub(super) fn is_desugared_block(self, node: &TraceNode) -> bool {
        let Some(ExprKind::Block(lines)) = node.kind() else { return false };
        let assigns_temporary = |line: &Expr| match line.kind {
            ExprKind::Assign { local, .. } => self.local_name(local).is_none(),
            _ => false,
        };
        lines.len() > 1 && lines[..lines.len() - 1].iter().all(assigns_temporary)
    }

    /// Splits a desugared block into its assignments to temporaries and its final expression.
    pub(super) fn split_temporaries<'n>(
        self,
        node: &'n TraceNode,
    ) -> (&'n [TraceNode<'n>], &'n TraceNode<'n>) {
        let split = node.children.split_last().filter(|_| self.is_desugared_block(node));
        split.map_or((&[], node), |(last, temporaries)| (temporaries, last))
    }

    pub(super) fn is_assignment(self, node: &TraceNode) -> bool {
        match self.split_temporaries(node).1.kind() {
            Some(ExprKind::Assign { local, .. }) => self.local_name(*local).is_some(),
            _ => false,
        }
    }

    pub(super) fn is_call(self, node: &TraceNode) -> bool {
        matches!(self.split_temporaries(node).1.kind(), Some(ExprKind::Call(..)))
    }

    /// The text of a call, up to its arguments.
    pub(super) fn callee_name(self, call: &TraceNode) -> &'a str {
        self.text(call).split('(').next().unwrap_or_default()
    }

    /// Whether a constant was written as a name. The others are literals, or are implied by a part
    /// of a die or by a method, as a limit of 1 is by `.reroll`.
    pub(super) fn is_named_constant(self, constant: &TraceNode) -> bool {
        let (text, span) = (self.text(constant), constant.span());
        let sides = text.strip_prefix(['d', 'D']);
        let is_die = sides.is_some_and(|sides| sides == "F" || sides.starts_with(char::is_numeric));
        let is_method =
            self.sources.text(Span { start: span.end, end: span.end + 1, ..span }) == "(";
        text.starts_with(char::is_alphabetic)
            && text.chars().all(|character| is_identifier_char(character) || character == '.')
            && !(is_die || is_method || matches!(text, "true" | "false"))
    }

    /// Whether this takes more than one step to explain.
    pub(super) fn is_compound(self, node: &TraceNode) -> bool {
        self.starts_with_keyword("if", node)
            || self.starts_with_keyword("match", node)
            || matches!(node.kind(), Some(ExprKind::Block(_))) && !self.is_desugared_block(node)
    }

    /// Whether this only forwards values that are already known.
    pub(super) fn is_passthrough(self, node: &TraceNode) -> bool {
        let core = strip_implicit(node);
        let all_passthrough =
            || with_stack(|| core.children.iter().all(|x| self.is_passthrough(x)));
        match core.kind() {
            Some(ExprKind::Constant(_) | ExprKind::Local(_)) => true,
            Some(ExprKind::Op(Op::MakeRecord | Op::Field(_), _) | ExprKind::Assign { .. }) => {
                all_passthrough()
            }
            _ => self.is_desugared_block(core) && all_passthrough(),
        }
    }
}

/// Strips the wrappers that the checker inserted, such as a bounds check or an implicit sum.
pub fn strip_implicit<'n>(mut node: &'n TraceNode) -> &'n TraceNode<'n> {
    while let [inner] = &node.children[..]
        && match node.kind() {
            Some(ExprKind::Op(Op::CheckBounds(..), _) | ExprKind::Tagged(..)) => true,
            Some(ExprKind::Op(Op::Sum | Op::First, _)) => inner.span() == node.span(),
            _ => false,
        }
    {
        node = inner;
    }
    node
}

pub fn is_statement(node: &TraceNode) -> bool {
    node.expr().is_some_and(|expr| expr.ty == Type::Nothing)
}

pub fn is_dice_expr(node: &TraceNode) -> bool {
    matches!(node.kind(), Some(ExprKind::Roll(_) | ExprKind::Draw { .. } | ExprKind::Of { .. }))
}

pub fn callee_kind(node: &TraceNode) -> Option<FunctionKind> {
    node.as_call().map(|(_, function, _)| function.kind)
}

/// The parameter that receives a call's argument at `index`, in evaluation order.
pub fn parameter_name<'p>(call: &TraceNode<'p>, index: usize) -> Option<&'p str> {
    let ExprKind::Call(_, arguments) = call.kind()? else { return None };
    call.as_call()?.1.locals[arguments.get(index)?.0].name.as_deref()
}

pub fn has_call(node: &TraceNode) -> bool {
    node.as_call().is_some() || with_stack(|| node.children.iter().any(has_call))
}

/// The base of a chain of projections such as `.grade` and `.len()`, or else the node itself.
pub fn projection_base<'n>(mut node: &'n TraceNode) -> &'n TraceNode<'n> {
    while let Some(ExprKind::Op(op, _)) = node.kind()
        && matches!(op, Op::Field(_) | Op::Attribute(_) | Op::Index | Op::Len | Op::First)
        && let Some(base) =
            node.children.first().filter(|base| base.throw_count == node.throw_count)
    {
        node = base;
    }
    node
}

/// Whether this is a local or a constant, or a projection of one.
pub fn is_access(node: &TraceNode) -> bool {
    matches!(projection_base(node).kind(), Some(ExprKind::Local(_) | ExprKind::Constant(_)))
}

/// Whether this reduces many values to one, which a reader would otherwise have to compute.
pub fn is_aggregate(node: &TraceNode) -> bool {
    use Op::{All, Any, Attribute, Beats, Field, First, Index, Len, ListMax, ListMin, Sum};
    matches!(
        node.kind(),
        Some(
            ExprKind::Op(Sum | Len | ListMin | ListMax | Any | All | Beats, _)
                | ExprKind::Op(First | Index | Field(_) | Attribute(_), _)
                | ExprKind::PatternOp(PatternOp::Count, ..)
        )
    )
}

/// Whether this keeps some of a pool's dice and drops the others.
pub fn is_selection(node: &TraceNode) -> bool {
    matches!(
        node.kind(),
        Some(
            ExprKind::Op(Op::KeepHighest | Op::KeepLowest | Op::DropHighest | Op::DropLowest, _)
                | ExprKind::PatternOp(PatternOp::Keep | PatternOp::Drop, ..)
        )
    )
}

/// The conditions that an `If` evaluated, and the branch taken if evaluation got that far.
pub fn split_conditional<'n>(
    choice: &'n TraceNode,
) -> (&'n [TraceNode<'n>], Option<&'n TraceNode<'n>>) {
    let Some(ExprKind::If { branches, .. }) = choice.kind() else { return (&[], None) };
    let conditions = &choice.children[..branches.len().min(choice.children.len())];
    let first_true = conditions.iter().position(|test| test.value != Some(Value::Bool(false)));
    let tried = first_true.map_or(conditions.len(), |position| position + 1);
    (&conditions[..tried], choice.children.get(tried))
}

/// The selected `match` arm or table cell. The nodes evaluated before it go in `tests`.
pub fn selected_arm<'n>(
    mut node: &'n TraceNode<'n>,
    tests: &mut Vec<&'n TraceNode<'n>>,
) -> Option<&'n TraceNode<'n>> {
    loop {
        let (earlier, next) = match node.kind() {
            Some(ExprKind::Tagged(SourceTag::Selected { .. }, _)) => return Some(node),
            Some(ExprKind::If { .. }) => split_conditional(node),
            Some(ExprKind::Block(_) | ExprKind::Op(Op::CheckBounds(..), _)) | None => {
                node.children.split_last().map(|(last, earlier)| (earlier, Some(last)))?
            }
            _ => (std::slice::from_ref(node), None),
        };
        tests.extend(earlier);
        node = next?;
    }
}

/// The length of a `match` up to the brace that opens its arms.
pub fn match_header_len(text: &str) -> usize {
    let opens_die = |offset: usize| {
        let count = text[..offset].strip_suffix(['d', 'D']);
        count.is_some_and(|count| {
            !count.trim_end_matches(char::is_numeric).ends_with(is_identifier_char)
        })
    };
    let mut depth = 0;
    for (offset, character) in text.char_indices() {
        match character {
            '{' if depth == 0 && !opens_die(offset) => return text[..offset].trim_end().len(),
            '{' | '(' | '[' => depth += 1,
            '}' | ')' | ']' => depth -= 1,
            _ => {}
        }
    }
    text.len()
}
