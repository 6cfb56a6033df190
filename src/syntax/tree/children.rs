//! Traversal of an expression's direct children.

use super::{Expectation, Expr, ExprKind, FaceSpec, TextSegment};

impl Expr {
    /// Visits them in source order.
    pub fn for_each_child<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        let mut visit_all =
            |children: &mut dyn Iterator<Item = &'a Expr>| children.for_each(&mut *visit);
        match &self.kind {
            ExprKind::Int(_)
            | ExprKind::Number(_)
            | ExprKind::Bool(_)
            | ExprKind::Name(_)
            | ExprKind::Wildcard
            | ExprKind::Error => {}
            ExprKind::Parenthesised(child)
            | ExprKind::Field(child, _)
            | ExprKind::Unary(_, child)
            | ExprKind::OrMore(child)
            | ExprKind::ComparisonPattern(_, child)
            | ExprKind::Return(child)
            | ExprKind::Snapshot(child)
            | ExprKind::Expect(Expectation::Holds(child) | Expectation::Fails(child)) => {
                visit(child)
            }
            ExprKind::Index(first, second)
            | ExprKind::Of(first, second)
            | ExprKind::Binary(first, _, second)
            | ExprKind::Assign { target: first, value: second, .. }
            | ExprKind::For { iterable: first, body: second, .. }
            | ExprKind::While { condition: first, body: second }
            | ExprKind::Repeat { body: first, until: second }
            | ExprKind::Expect(Expectation::Approximate { value: first, expected: second }) => {
                visit_all(&mut [&**first, second].into_iter());
            }
            ExprKind::List(all) | ExprKind::Block(all) | ExprKind::LoadDice(all) => {
                visit_all(&mut all.iter())
            }
            ExprKind::Comprehension { item, generators: walks, condition } => {
                let lists = walks.iter().map(|(_, iterable)| iterable);
                visit_all(&mut [&**item].into_iter().chain(lists).chain(condition.as_deref()));
            }
            ExprKind::Record(fields) => visit_all(&mut fields.iter().map(|(_, value)| value)),
            ExprKind::With(record, fields) => {
                visit_all(
                    &mut [&**record].into_iter().chain(fields.iter().map(|(_, value)| value)),
                );
            }
            ExprKind::Call(callee, given) => {
                visit_all(
                    &mut [&**callee].into_iter().chain(given.iter().map(|given| &given.value)),
                );
            }
            ExprKind::Dice { count, die } => {
                let faces = match &die.faces {
                    FaceSpec::Computed(sides) => std::slice::from_ref(&**sides),
                    FaceSpec::Listed(faces) => faces,
                    _ => &[],
                };
                visit_all(&mut count.as_deref().into_iter().chain(faces));
            }
            ExprKind::Range(low, high) => {
                visit_all(&mut low.as_deref().into_iter().chain(high.as_deref()))
            }
            ExprKind::If { condition, then, otherwise } => {
                visit_all(&mut [&**condition, then].into_iter().chain(otherwise.as_deref()));
            }
            ExprKind::Match { subjects, arms, .. } => {
                visit_all(&mut subjects.iter());
                for arm in arms {
                    let patterns = arm.cases.iter().flatten().flatten();
                    visit_all(&mut patterns.chain(&arm.guard).chain([&arm.body]));
                }
            }
            ExprKind::Fail(segments) => {
                visit_all(&mut segments.iter().filter_map(|segment| match segment {
                    TextSegment::Interpolation(value) => Some(value),
                    TextSegment::Literal(_) => None,
                }))
            }
        }
    }
}
