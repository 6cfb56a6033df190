//! Reports a method that a value lacks, and spells what was probably meant.

use super::BodyChecker;
use super::calls::BUILT_INS;
use super::methods::{RETHROW_METHODS, is_method};
use crate::check::messages::{error, format_list, with_suggestion};
use crate::check::types::describe;
use crate::program::{Expr, ExprKind, Op, Type};
use crate::source::{Diagnostic, Fix, Span, help};
use crate::syntax::Precedence;
use crate::syntax::tree::{Argument, Name};

impl BodyChecker<'_, '_> {
    pub fn no_such_method(
        &self,
        owner: &Expr,
        name: &Name,
        args: &[Argument],
        call: Span,
        available: &[&'static str],
    ) -> Diagnostic {
        let (Name { text: method, span }, text) = (name, self.snippet(owner.span));
        let found = describe(&owner.ty);
        let message = format!("{found} has no `.{method}()`");
        let mut diagnostic = error("unknown-method", message, *span, "not one of its methods")
            .label(owner.span, format!("this is {found}"));
        if let ExprKind::Local(local) = owner.kind
            && let Some(&summed_at) = self.inferred.summed_at.get(&self.locals[local.0].span)
        {
            diagnostic =
                diagnostic.label(summed_at, "it is given a number here, so it keeps only totals");
            return diagnostic
                .help(format!("Keep the dice in `{text}`, and the number under a new name."));
        }
        let is_pool = matches!(owner.ty, Type::Pool(_));
        let receiver = self.operand(owner.span, Precedence::Postfix);
        let call_instead = |methods: &str| Fix::replace(call, format!("{receiver}.{methods}"));
        let given = args
            .iter()
            .map(|given| given.value.span)
            .reduce(Span::to)
            .map_or("", |all| self.snippet(all));
        let help = match (&owner.ty, method.as_str()) {
            (Type::Pool(_), "max") => {
                help!("Write {}.", call_instead(&format!("highest({given})")))
            }
            (Type::Pool(_), "min") => help!("Write {}.", call_instead(&format!("lowest({given})"))),
            (Type::Pool(face), "any") => {
                let pattern = if given.is_empty() && **face != Type::Bool { "…" } else { given };
                help!(
                    "Write {}.",
                    self.replace_with_comparison(call, format!("{receiver}.count({pattern}) > 0"))
                )
            }
            (Type::Pool(face), "all") if **face != Type::Bool => {
                let pattern = if given.is_empty() { "…" } else { given };
                help!(
                    "Write {}.",
                    self.replace_with_comparison(
                        call,
                        format!("{receiver}.drop({pattern}).len() == 0")
                    )
                )
            }
            (Type::Pool(_), _) if is_method(method) => help!(
                "Make it a list first: {}.",
                call_instead(&format!("sorted().{method}({given})"))
            ),
            (Type::List(_), "highest" | "lowest") => {
                let (one, order) = if method == "highest" {
                    ("max()", "sorted().reversed()")
                } else {
                    ("min()", "sorted()")
                };
                match given {
                    "" | "1" => help!("Write {}.", call_instead(one)),
                    _ => {
                        let count = self.operand(args[0].value.span, Precedence::Arithmetic);
                        let several = format!(
                            "[items[n] for items in [{receiver}.{order}] for n in 1..{count}].sum()"
                        );
                        help!(
                            "For the total of the {method} {given}, write {}.",
                            Fix::replace(call, several)
                        )
                    }
                }
            }
            (Type::List(_), "last") => help!("Write {}.", call_instead("reversed().first()")),
            (Type::List(_), "keep" | "drop") => help!("Write `[x for x in {receiver} if …]`."),
            (Type::Record(_) | Type::Enum(_), _)
                if !self.scope().callables.contains_key(method.as_str()) =>
            {
                help!(
                    "A field or a column takes no brackets: {}.",
                    call_instead(method).only_if(self.has_field(&owner.ty, method))
                )
            }
            _ if matches!(owner.kind, ExprKind::Op(Op::Add, _)) && is_method(method) => {
                "`+` adds dice up. For unlike dice side by side, make one pool, as in \
                 `pool(2d6, d8).highest()` or `pool(2d6, d8).count(5+)`."
                    .into()
            }
            _ if available.is_empty() && is_method(method) => {
                "Only pools and lists have methods.".into()
            }
            _ if available.is_empty() => {
                let arguments =
                    if given.is_empty() { text.into() } else { format!("{text}, {given}") };
                let exists = self.scope().callables.contains_key(method.as_str())
                    || BUILT_INS.iter().any(|(known, ..)| known == method);
                help!(
                    "A rule or function is written like {}.",
                    Fix::replace(call, format!("{method}({arguments})")).only_if(exists)
                )
            }
            _ => {
                let all =
                    available.iter().chain(RETHROW_METHODS.iter().filter(|_| is_pool)).copied();
                let suggestion = self.definitions.suggest(method, all.clone());
                return with_suggestion(diagnostic, *span, suggestion, || {
                    format!("It has {}.", format_list(all, "and"))
                });
            }
        };
        diagnostic.help(help)
    }
}
