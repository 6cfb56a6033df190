//! Warns where `of` or `given` seems to mean an input that a result field shadows.

use super::ParsedQuery;
use crate::check::ast_queries::{name_of, walk};
use crate::check::body::BodyChecker;
use crate::program::Type;
use crate::source::Diagnostic;
use crate::syntax::tree::ExprKind;

/// Warns only if both `x` and `result.x` appear, which suggests they are meant to differ.
/// Must be called before the result's fields are bound.
pub fn warn_shadowed_inputs(body: &mut BodyChecker, parsed: &ParsedQuery, result: &Type) {
    let Type::Record(record) = result else { return };
    let (mut bare, mut qualified) = (Vec::new(), Vec::new());
    for text in parsed.of.iter().flat_map(|(_, of)| of).chain(parsed.given.iter().flatten()) {
        walk(text, &mut |expr| match &expr.kind {
            ExprKind::Name(name) => bare.push((name, expr.span)),
            ExprKind::Field(receiver, field) if name_of(receiver) == Some("result") => {
                qualified.push(&field.text);
            }
            _ => {}
        });
    }
    for name in record.fields.iter().map(|field| &field.name) {
        if body.lookup_local(name).is_some()
            && qualified.contains(&name)
            && let Some(&(_, span)) = bare.iter().find(|(used, _)| *used == name)
        {
            let message = format!("`{name}` here is the result's field, not the input");
            let help = format!(
                "For the input, end the settings with `old_{name}={name}`, and write `old_{name}`."
            );
            let warning = Diagnostic::warning("field-hides-input", message);
            body.report(warning.label(span, format!("the same as `result.{name}`")).help(help));
        }
    }
}
