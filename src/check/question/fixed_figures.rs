//! Warns of an `of` or a `given` that no die can change, which is seldom what was meant.

use crate::check::ast_queries::{path_of, walk};
use crate::check::body::BodyChecker;
use crate::check::definitions::Fixed;
use crate::check::messages::format_list;
use crate::program::{Expr, ExprKind, LocalId, Type};
use crate::source::{Diagnostic, Fix, Span, help};
use crate::syntax::tree;

/// `figure` is `script` lowered, and `result` holds the outcome of the question.
pub fn warn_if_fixed(
    body: &mut BodyChecker,
    script: &[tree::Expr],
    figure: &Expr,
    result: LocalId,
) {
    let reads_result =
        figure.contains(|part| matches!(part.kind, ExprKind::Local(x) if x == result));
    if reads_result || body.has_errors() || !is_deterministic(body, figure) {
        return;
    }
    let ty = body.peek_local(result, figure.span).ty;
    let fields: Vec<_> = match &ty {
        Type::Record(record) => record.fields.iter().map(|field| &*field.name).collect(),
        _ => Vec::new(),
    };
    // `Loser` for `loser`, or `attacker.losses` for `attacker_losses`.
    let mut fix = None;
    for statement in script {
        walk(statement, &mut |part| {
            if let (None, Some(path)) = (&fix, path_of(part)) {
                let (joined, names) = (path.join("_"), || fields.iter().copied().chain(["result"]));
                let same = names().find(|field| path.len() > 1 && *field == joined);
                let near = same.or_else(|| body.definitions.suggest(&joined, names()));
                fix = near.map(|field| Fix::replace(part.span, field));
            }
        });
    }
    let help = match fix {
        Some(fix) => help!("For what the dice decide, write {}.", fix),
        None if fields.is_empty() => "What the dice decide is called `result`.".into(),
        None => format!("What the dice decide is in {}.", format_list(fields, "and")).into(),
    };
    let span = script.iter().map(|statement| statement.span).reduce(Span::to);
    let warning = Diagnostic::warning("fixed-figure", "no die touches this")
        .label(span.unwrap_or(figure.span), "this is known before anything is rolled");
    body.report(warning.help(help));
}

pub fn is_deterministic(body: &mut BodyChecker, expr: &Expr) -> bool {
    body.definitions.require_deterministic(expr, Fixed::Setting).is_ok()
}
