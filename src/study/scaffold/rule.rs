//! Makes a file's script into a rule, whose inputs are the plain values that it starts by naming.

use super::Scaffold;
use crate::source::FileId;
use crate::syntax::tree::{Expr, ExprKind};
use crate::syntax::{format, parse};

/// Tried in turn, as the file may use any of them.
const NAMES: [&str; 4] = ["attack", "fight", "my_rule", "my_next_rule"];

impl Scaffold<'_> {
    /// `None` if the file has no script, or no such rule checks.
    pub fn script_as_rule(&self, text: &str) -> Option<String> {
        let (tree, _) = parse(FileId::default(), text);
        let (last, rest) = tree.script.split_last()?;
        let (start, end) = (tree.script[0].span.range().start, last.span.range().end);
        let end = text.get(end..)?.find('\n').map_or(text.len(), |rest| end + rest);
        let most = rest.iter().take_while(|statement| is_setting(statement)).count();
        let candidate = |name: &str, count: usize| {
            let split = tree.script[count].span.range().start;
            let (inputs, body) =
                (inputs(text, &tree.script[..count], split)?, text.get(split..end)?);
            let (before, after) = (text.get(..start)?, text.get(end..)?);
            let whole = format!("{before}rule {name}({inputs}) {{\n{body}\n}}{after}");
            let whole = format(FileId::default(), &whole).ok()?;
            self.errors(&whole).0.is_empty().then_some(whole)
        };
        [most, 0].into_iter().find_map(|count| NAMES.iter().find_map(|x| candidate(x, count)))
    }
}

/// The statements, which reach as far as `end`, as a list of inputs.
fn inputs(text: &str, statements: &[Expr], end: usize) -> Option<String> {
    let starts = statements.iter().skip(1).map(|next| next.span.range().start).chain([end]);
    let piece = |(statement, next): (&Expr, usize)| {
        let span = statement.span.range();
        Some((text.get(span.clone())?, text.get(span.end..next)?))
    };
    let pieces = statements.iter().zip(starts).map(piece).collect::<Option<Vec<_>>>()?;
    if !pieces.iter().any(|(_, gap)| gap.contains('#')) {
        return Some(pieces.iter().map(|(input, _)| *input).collect::<Vec<_>>().join(", "));
    }
    // Each keeps its line, and so its comment.
    let lines =
        pieces.iter().map(|(input, gap)| format!("{input},{}", gap.trim_start_matches(';')));
    Some(format!("\n{}\n", lines.collect::<String>().trim_end()))
}

/// Whether it is such as `press = 1`.
fn is_setting(statement: &Expr) -> bool {
    let ExprKind::Assign { target, operator: None, value } = &statement.kind else { return false };
    let plain = match &value.kind {
        ExprKind::Unary(_, operand) => &operand.kind,
        kind => kind,
    };
    matches!(target.kind, ExprKind::Name(_))
        && matches!(plain, ExprKind::Int(_) | ExprKind::Number(_) | ExprKind::Bool(_))
}
