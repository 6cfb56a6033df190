//! Recognises an expression that is a pure function of one scalar, its *subject*: `c == 1`,
//! `min(c, 10)` or `c.rank.value`. It may also read parameters that are never assigned.

use crate::program::{Expr, ExprKind, LocalId, Op, PatternOp, Type};
use crate::source::with_stack;

/// Stands for the subject in a test.
pub const SUBJECT: LocalId = LocalId(usize::MAX);

/// Larger expressions are taken apart, which keeps the search linear.
const MAX_SIZE: usize = 400;

pub struct Unary<'a> {
    pub subject: &'a Expr,
    /// A copy of the expression that reads [`SUBJECT`].
    pub test: Expr,
    pub inputs: Vec<LocalId>,
}

/// `is_fixed` says whether a local keeps one value throughout a call.
pub fn as_unary<'a>(expr: &'a Expr, is_fixed: &dyn Fn(LocalId) -> bool) -> Option<Unary<'a>> {
    let (mut operands, mut room) = (Vec::new(), MAX_SIZE);
    let only_passes = matches!(
        expr.kind,
        ExprKind::Tagged(..) | ExprKind::Block(_) | ExprKind::Op(Op::CheckBounds(..), _)
    );
    if !is_scalar(&expr.ty) || only_passes || !is_pure(expr) {
        return None;
    }
    collect_operands(expr, &mut operands, &mut room)?;
    let input = |operand: &Expr| root(operand).filter(|local| is_fixed(*local));
    let subject = *operands.iter().find(|x| input(x).is_none()).or(operands.first())?;
    let others = operands.iter().filter(|operand| !is_same(operand, subject));
    let inputs = others.map(|operand| input(operand)).collect::<Option<_>>()?;
    let mut test = expr.clone();
    replace_subject(expr, &mut test, subject);
    is_scalar(&subject.ty).then_some(Unary { subject, test, inputs })
}

pub fn is_scalar(ty: &Type) -> bool {
    matches!(ty, Type::Int(_) | Type::D66 | Type::Number | Type::Bool | Type::Enum(_))
}

/// Whether it is a step that a test may take.
fn is_pure(expr: &Expr) -> bool {
    let is_plain = |x: &Expr| is_scalar(&x.ty) || matches!(x.kind, ExprKind::Constant(_));
    match &expr.kind {
        ExprKind::Op(_, operands) => is_scalar(&expr.ty) && operands.iter().all(is_plain),
        ExprKind::PatternOp(PatternOp::Matches, subject, _) => is_plain(subject),
        ExprKind::If { .. } | ExprKind::Tagged(..) => is_scalar(&expr.ty),
        ExprKind::Block(statements) => is_scalar(&expr.ty) && statements.len() == 1,
        _ => false,
    }
}

/// The outermost parts that are neither constants nor pure steps.
fn collect_operands<'a>(expr: &'a Expr, found: &mut Vec<&'a Expr>, room: &mut usize) -> Option<()> {
    *room = room.checked_sub(1)?;
    let mut fits = Some(());
    match expr.kind {
        ExprKind::Constant(_) => {}
        _ if is_pure(expr) => expr.for_each_child(&mut |child| {
            fits = fits.and_then(|()| with_stack(|| collect_operands(child, found, room)));
        }),
        _ => found.push(expr),
    }
    fits
}

fn replace_subject(original: &Expr, copy: &mut Expr, subject: &Expr) {
    if is_same(original, subject) {
        copy.kind = ExprKind::Local(SUBJECT);
    } else if is_pure(original) {
        let mut children = Vec::new();
        original.for_each_child(&mut |child| children.push(child));
        let mut children = children.into_iter();
        copy.for_each_child_mut(&mut |copy| {
            let original = children.next();
            original.into_iter().for_each(|x| with_stack(|| replace_subject(x, copy, subject)));
        });
    }
}

/// The local of which this is a field, or the whole.
fn root(expr: &Expr) -> Option<LocalId> {
    match &expr.kind {
        ExprKind::Local(local) => Some(*local),
        ExprKind::Op(Op::Field(_), whole) => with_stack(|| root(&whole[0])),
        _ => None,
    }
}

/// Whether they are one expression, or read the same place or constant.
pub fn is_same(one: &Expr, other: &Expr) -> bool {
    use ExprKind::{Constant, Local};
    std::ptr::eq(one, other)
        || match (&one.kind, &other.kind) {
            (Local(x), Local(y)) => x == y,
            (Constant(x), Constant(y)) => x == y,
            (ExprKind::Op(Op::Field(x), one), ExprKind::Op(Op::Field(y), other)) => {
                x == y && with_stack(|| is_same(&one[0], &other[0]))
            }
            _ => false,
        }
}
