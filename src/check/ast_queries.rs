//! Syntactic queries on unchecked items and expressions.

use crate::source::{Span, with_stack};
use crate::syntax::tree::{Definition, Expr, ExprKind, Item, ItemKind, Name};

/// Visits an expression and its descendants in pre-order.
pub fn walk<'a>(expr: &'a Expr, visit: &mut dyn FnMut(&'a Expr)) {
    visit(expr);
    with_stack(|| expr.for_each_child(&mut |child| walk(child, visit)));
}

/// The first of an expression and its descendants, in pre-order, that passes `test`.
pub fn find(expr: &Expr, test: impl Fn(&Expr) -> bool) -> Option<&Expr> {
    let mut found = None;
    walk(expr, &mut |part| found = found.or_else(|| test(part).then_some(part)));
    found
}

pub fn definitions_in(items: &[Item]) -> impl Iterator<Item = (&Name, &Definition)> {
    items.iter().filter_map(|item| match &item.kind {
        ItemKind::Define { name, definition, .. } => Some((name, definition)),
        _ => None,
    })
}

/// Every bare name in the expressions, in order.
pub fn names_in<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> Vec<&'a str> {
    let mut names = Vec::new();
    exprs.into_iter().for_each(|expr| walk(expr, &mut |inner| names.extend(name_of(inner))));
    names
}

/// Splits unparsable text into possible identifiers.
pub fn names_in_text(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
}

pub fn name_of(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        ExprKind::Name(name) => Some(name),
        _ => None,
    }
}

/// A bare name, or the key of a word that has a spelling.
pub fn key_of(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        ExprKind::Word(word) => Some(&word.key),
        _ => name_of(expr),
    }
}

/// `["unit", "troop", "grade"]` for `unit.troop.grade`.
pub fn path_of(mut expr: &Expr) -> Option<Vec<&str>> {
    let mut path = Vec::new();
    while let ExprKind::Field(owner, field) = &expr.kind {
        path.push(field.text.as_str());
        expr = owner;
    }
    path.push(name_of(expr)?);
    path.reverse();
    Some(path)
}

pub fn strip_brackets(mut expr: &Expr) -> &Expr {
    while let ExprKind::Parenthesised(inner) = &expr.kind {
        expr = inner;
    }
    expr
}

pub fn last_statement(mut body: &Expr) -> &Expr {
    while let ExprKind::Block(statements) = &body.kind
        && let [.., last] = &statements[..]
    {
        body = last;
    }
    body
}

/// The subexpression that an expression's text starts with, if any.
fn leftmost_child(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Field(first, _)
        | ExprKind::Index(first, _)
        | ExprKind::Call(first, _)
        | ExprKind::With(first, _)
        | ExprKind::Of(first, _)
        | ExprKind::Binary(first, ..)
        | ExprKind::Dice { count: Some(first), .. } => Some(first),
        _ => None,
    }
}

/// The expression, then each successive leftmost child.
pub fn left_spine(expr: &Expr) -> impl Iterator<Item = &Expr> {
    std::iter::successors(Some(expr), |expr| leftmost_child(expr))
}

/// The name that an expression's text starts with, as a key's heading does with its parameter.
pub fn leading_name(expr: &Expr) -> Option<&str> {
    left_spine(expr).last().and_then(name_of)
}

/// The expressions in tail position, looking through `if`, `match` and blocks.
#[derive(Default)]
pub struct TailExprs<'a> {
    pub values: Vec<&'a Expr>,
    /// An `if` among them that has no `else`.
    pub missing_else: Option<Span>,
}

impl<'a> TailExprs<'a> {
    pub fn of(exprs: impl IntoIterator<Item = &'a Expr>) -> Self {
        let mut tails = Self::default();
        exprs.into_iter().for_each(|expr| tails.add(expr));
        tails
    }

    fn add(&mut self, expr: &'a Expr) {
        with_stack(|| match &expr.kind {
            ExprKind::Parenthesised(inner) => self.add(inner),
            ExprKind::Block(statements) => {
                statements.last().into_iter().for_each(|last| self.add(last))
            }
            ExprKind::If { then, otherwise, .. } => {
                self.add(then);
                match otherwise {
                    Some(otherwise) => self.add(otherwise),
                    None => self.missing_else = Some(expr.span),
                }
            }
            ExprKind::Match { arms, .. } => arms.iter().for_each(|arm| self.add(&arm.body)),
            ExprKind::Fail(_) | ExprKind::Return(_) | ExprKind::Error => {}
            _ => self.values.push(expr),
        })
    }
}
