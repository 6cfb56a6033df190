//! The constructs allowed only in tests: `dice`, `expect`, `snapshot`, `chance` and `mean`.

use super::{BodyChecker, Expected};
use crate::check::ast_queries::{name_of, strip_brackets};
use crate::check::definitions::Fixed;
use crate::check::ir_builders::{nothing, sequence};
use crate::check::messages::error;
use crate::program::{DecimalFormat, Expr, ExprKind, FunctionKind, TestOp, Type};
use crate::source::Span;
use crate::syntax::tree::{self, Argument, Expectation, Expr as Ast};

impl<'a> BodyChecker<'_, 'a> {
    pub fn lower_test(&mut self, ast: &'a Ast) -> Expr {
        self.prescan([ast]);
        sequence(vec![self.lower_expr(ast, Expected::Statement)], nothing(ast.span), ast.span)
    }

    pub fn lower_loaded_dice(&mut self, entries: &'a [Ast], span: Span) -> Expr {
        self.in_test_statement("a `dice` line", span, |this| {
            let loads = entries.iter().map(|entry| {
                let (load, faces) = match &entry.kind {
                    tree::ExprKind::List(faces) => (TestOp::LoadRoll, &faces[..]),
                    _ => (TestOp::LoadFaces, std::slice::from_ref(entry)),
                };
                let faces = faces.iter().map(|face| this.lower_loaded_face(face));
                test_op(load, faces.collect(), entry.span)
            });
            sequence(loads.collect(), nothing(span), span)
        })
    }

    /// A face is matched by its spelling, so a word may belong to any enum in any module.
    fn lower_loaded_face(&mut self, face: &'a Ast) -> Expr {
        let word = name_of(face).filter(|name| !self.is_variable(name, face.span));
        let owner = self.symbols.scopes.iter().find_map(|scope| match &face.kind {
            tree::ExprKind::Word(word) => {
                self.spelling_owners(scope, &word.spelling, face.span).first().copied()
            }
            _ => scope.words.get(word?)?.first().copied(),
        });
        let ty = owner.map(|def| self.definitions.named_type(def, face.span));
        let value = self.lower_expr(face, Expected::of(ty.as_ref()));
        self.require_no_dice(value, Fixed::Named("a `dice` line"))
    }

    pub fn lower_expect(&mut self, expectation: &'a Expectation, span: Span) -> Expr {
        self.in_test_statement("an `expect`", span, |this| {
            this.is_in_expect = true;
            let (operation, operands) = match expectation {
                Expectation::Holds(claim) => {
                    let claim = this.lower_expr_as(claim, &Type::Bool, "what is expected");
                    (TestOp::Assert, vec![claim])
                }
                Expectation::Fails(attempt) => {
                    (TestOp::AssertFails, vec![this.lower_expr(attempt, Expected::Any)])
                }
                Expectation::Approximate { value, expected: figure } => {
                    let value = this.lower_expr_as(value, &Type::Number, "what comes before `~`");
                    let format = this.parse_precision(figure);
                    let figure = this.lower_expr(figure, Expected::Any);
                    (TestOp::AssertApprox(format), vec![value, figure])
                }
            };
            this.is_in_expect = false;
            test_op(operation, operands, span)
        })
    }

    fn parse_precision(&mut self, figure: &Ast) -> DecimalFormat {
        let unsigned = match &figure.kind {
            tree::ExprKind::Unary(_, unsigned) => unsigned,
            _ => figure,
        };
        let digits = DecimalFormat::parse(self.sources.text(unsigned.span));
        if digits.is_none() && !matches!(unsigned.kind, tree::ExprKind::Error) {
            let message = "`~` needs a figure whose digits say how near is near enough";
            let diagnostic = error("bad-figure", message, figure.span, "not written in digits");
            self.report(
                diagnostic.help("Write one such as `2.67` or `55.6%`, or compare with `==`."),
            );
        }
        digits.unwrap_or_default()
    }

    pub fn lower_snapshot(&mut self, question: &'a Ast, span: Span) -> Expr {
        self.in_test_statement("a `snapshot`", span, |this| {
            let outcome = this.lower_expr(question, Expected::Any);
            let question_span = strip_brackets(question).span;
            test_op(TestOp::Snapshot, vec![this.sum_pools(outcome)], question_span)
        })
    }

    /// `chance(…)` or `mean(…)`, inside an `expect`.
    pub fn lower_odds(&mut self, name: &str, args: &'a [Argument], span: Span) -> Expr {
        let (operation, ty, usage) = match name {
            "chance" => (TestOp::Chance, Type::Bool, "chance(condition)"),
            _ => (TestOp::Mean, Type::Number, "mean(number)"),
        };
        if !self.check_arity(name, args, 1..=1, usage, span) {
            return self.recover_call(args, span);
        }
        self.is_in_expect = false;
        let what = format!("what `{name}` is given");
        let question = self.in_value_context("`chance` or `mean`", |this| {
            this.lower_expr_as(&args[0].value, &ty, &what)
        });
        self.is_in_expect = true;
        Expr::new(ExprKind::TestOp(operation, vec![question]), Type::Number, span)
    }

    /// Checks a construct allowed only as a statement of a test. `what` names it: "an `expect`".
    fn in_test_statement(
        &mut self,
        what: &'static str,
        span: Span,
        check: impl FnOnce(&mut Self) -> Expr,
    ) -> Expr {
        if self.spec.kind == FunctionKind::Test && self.names.value_context.is_none() {
            return self.in_value_context(what, check);
        }
        let message = format!("{what} cannot stand inside a value");
        let diagnostic = error("misplaced-test-line", message, span, "not a line of the test");
        self.emit_error(diagnostic.help("Give it a line of its own in the test."))
    }
}

fn test_op(operation: TestOp, operands: Vec<Expr>, span: Span) -> Expr {
    Expr::new(ExprKind::TestOp(operation, operands), Type::Nothing, span)
}
