//! Runs the tests in a rule file.
//!
//! The evaluator runs a test with its loaded dice. [`assertion`] evaluates each `expect`, whose
//! numbers are [`lazy_number`]s of any size. [`snapshots`] compares odds with those that a
//! [`snapshot_file`] stores.

mod assertion;
mod changes;
mod interval;
mod lazy_number;
mod snapshot_file;
mod snapshots;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

pub use changes::{SnapshotChange, snapshot_changes};
pub use snapshot_file::SnapshotFile;
pub use snapshots::snapshot_heading;

use super::{CompiledQuestion, ResultShape};
use crate::check::{Checker, CompiledQuery, TestSuite};
use crate::eval::{
    DiceSource, DieRef, EvalError, EvalErrorKind, Evaluator, MixtureStream, ReplayDice,
    StrategyChooser, SuspendedTest, TestHook,
};
use crate::odds::{BestPlay, Plan, Precision};
use crate::program::{
    Expr, ExprKind, Fault, Function, FunctionId, FunctionKind, Local, LocalId, Program, TestOp,
    Type, Value,
};
use crate::source::limits::Limit;
use crate::source::{Cancellation, Diagnostic, Sources, Span};
use assertion::Assertion;
use snapshots::Snapshot;

const MAX_QUESTIONS: Limit =
    Limit { max: 10_000, unit: "chances, means and snapshots in one test" };
const MAX_FACES: Limit = Limit { max: 1_000_000, unit: "faces loaded in one test" };

pub struct TestResult {
    title: String,
    /// Of its title.
    pub span: Span,
    /// Empty if it passed.
    pub failures: Vec<Diagnostic>,
    snapshots: Vec<Snapshot>,
}

/// The state of a running test.
struct TestRun<'p> {
    program: &'p Program,
    sources: &'p Sources,
    cancellation: &'p Cancellation,
    test: &'p Function,
    dice: RefCell<ReplayDice>,
    question_count: Cell<usize>,
    has_asserted: Cell<bool>,
    /// The failed expectations, each recorded once even inside a loop.
    unmet: RefCell<Vec<(Span, Diagnostic)>>,
    snapshots: RefCell<Vec<Snapshot>>,
}

/// Runs each test, collecting its snapshots for a [`SnapshotFile`] to compare or accept.
pub fn run_tests(suite: &TestSuite, checker: &Checker) -> Vec<TestResult> {
    let plan = plan_for_all(suite).with_cancellation(checker.cancellation().clone());
    let best_play = BestPlay::new(&plan);
    let tests = suite.tests.iter().take_while(|_| !checker.cancellation().is_requested());
    tests.map(|&test| run_test(&suite.program, test, &best_play, checker)).collect()
}

/// A plan that reaches every test, so that a game that several of them roll is solved once.
fn plan_for_all(suite: &TestSuite) -> Plan {
    let statement = |kind| Expr::new(kind, Type::Nothing, Span::default());
    let calls = suite.tests.iter().map(|test| statement(ExprKind::Call(*test, Vec::new())));
    let (program, entry) =
        with_script(&suite.program, Vec::new(), statement(ExprKind::Block(calls.collect())));
    Plan::new(&program, entry)
}

/// The program with one more function, which takes no parameters.
fn with_script(program: &Program, locals: Vec<Local>, body: Expr) -> (Program, FunctionId) {
    let function = Function { kind: FunctionKind::Script, locals, ..Function::synthetic(body) };
    let (mut program, entry) = (program.clone(), FunctionId(program.functions.len()));
    program.functions.push(function.into());
    (program, entry)
}

fn run_test(
    program: &Program,
    id: FunctionId,
    best_play: &BestPlay,
    checker: &Checker,
) -> TestResult {
    let (test, sources, cancellation) = (&program[id], checker.sources(), checker.cancellation());
    let (dice, question_count, has_asserted, unmet, snapshots) = Default::default();
    let run = TestRun {
        program,
        sources,
        cancellation,
        test,
        dice,
        question_count,
        has_asserted,
        unmet,
        snapshots,
    };
    let (dice, mixtures) = (&mut &run.dice, &mut MixtureStream::new(0));
    let chooser = &mut StrategyChooser::new(best_play, mixtures);
    let result = Evaluator::new(program, dice, chooser, cancellation).with_hook(&run).run(id, &[]);
    let mut failures: Vec<_> = run.unmet.take().into_iter().map(|(_, unmet)| unmet).collect();
    match result {
        Err(error) => failures.push(to_test_diagnostic(&error)),
        // A failed expectation may have skipped some rolls.
        Ok(_) if failures.is_empty() => failures.extend(run.check_completion()),
        Ok(_) => {}
    }
    let failures =
        failures.into_iter().map(|failure| label_with_test(failure, test.span)).collect();
    let snapshots = run.snapshots.take();
    TestResult { title: test.name.clone(), span: test.span, failures, snapshots }
}

fn to_test_diagnostic(error: &EvalError) -> Diagnostic {
    match error.to_diagnostic() {
        short if short.code == "too-few-dice" => short.help(
            "Give its faces in a `dice` line before it, or ask about its odds with `chance(…)`.",
        ),
        other => other,
    }
}

fn label_with_test(failure: Diagnostic, title: Span) -> Diagnostic {
    failure.label(title, "in this test")
}

impl TestResult {
    pub fn has_snapshots(&self) -> bool {
        !self.snapshots.is_empty()
    }
}

impl<'p> TestHook<'p> for TestRun<'p> {
    fn handle(
        &self,
        paused: &mut SuspendedTest<'_, 'p, '_>,
        probe: TestOp,
        operands: &'p [Expr],
        probe_expr: &'p Expr,
    ) -> Result<Value, EvalError> {
        let unmet = match probe {
            TestOp::LoadFaces | TestOp::LoadRoll => return self.load_dice(paused, probe, operands),
            TestOp::Chance | TestOp::Mean => {
                return Assertion::new(self, paused)
                    .lazy_number(probe_expr)?
                    .to_value(probe_expr.span);
            }
            TestOp::Assert => Assertion::new(self, paused).check_holds(&operands[0])?,
            TestOp::AssertApprox(digits) => {
                Assertion::new(self, paused).check_rounds_to(operands, digits)?
            }
            TestOp::AssertFails => expect_failure(paused, &operands[0])?,
            TestOp::Snapshot => {
                let question = self.compile_question(paused, &operands[0])?;
                let solution = lazy_number::solve_exact(&question, Precision::Floats)?;
                let snapshot =
                    Snapshot::new(probe_expr.span, &solution, &operands[0].ty, self.sources)?;
                self.snapshots.borrow_mut().push(snapshot);
                None
            }
        };
        self.has_asserted.set(true);
        let mut recorded = self.unmet.borrow_mut();
        if let Some(mut unmet) =
            unmet.filter(|_| recorded.iter().all(|(at, _)| *at != probe_expr.span))
        {
            unmet.notes.extend(self.describe_iteration(paused, probe_expr.span));
            recorded.push((probe_expr.span, unmet));
        }
        Ok(Value::Nothing)
    }
}

impl<'p> TestRun<'p> {
    fn load_dice(
        &self,
        paused: &mut SuspendedTest<'_, 'p, '_>,
        probe: TestOp,
        operands: &'p [Expr],
    ) -> Result<Value, EvalError> {
        let (mut faces, mut is_one_roll) = (Vec::new(), probe == TestOp::LoadRoll);
        for operand in operands {
            let value = paused.eval(operand)?;
            match &operand.ty {
                Type::List(face) | Type::Pool(face) if probe == TestOp::LoadFaces => {
                    faces.extend(value.items().iter().map(|item| face.show_source(item)));
                    is_one_roll = true;
                }
                face => faces.push(face.show_source(&value)),
            }
        }
        let mut dice = self.dice.borrow_mut();
        if dice.face_count() + faces.len() > MAX_FACES.max {
            let fault = EvalErrorKind::Fault(Fault::Limit(MAX_FACES));
            return Err(EvalError::new(fault, self.test.span));
        }
        match is_one_roll {
            true => dice.append_group(faces),
            false => dice.append(faces),
        }
        Ok(Value::Nothing)
    }

    /// Wraps `outcome` in a function that captures the current values of the test's locals.
    fn compile_question(
        &self,
        paused: &SuspendedTest,
        outcome: &Expr,
    ) -> Result<CompiledQuestion, EvalError> {
        let (span, ty) = (outcome.span, outcome.ty.clone());
        self.question_count.update(|count| count + 1);
        if self.question_count.get() > MAX_QUESTIONS.max {
            return Err(EvalError::new(EvalErrorKind::Fault(Fault::Limit(MAX_QUESTIONS)), span));
        }
        let mut read = BTreeSet::new();
        outcome.walk(&mut |expr| {
            if let ExprKind::Local(local) = expr.kind {
                read.insert(local);
            }
        });
        let captures = read.into_iter().filter_map(|local| self.capture_local(paused, local, span));
        let steps = captures.chain([outcome.clone()]).collect();
        let body = Expr::new(ExprKind::Block(steps), ty.clone(), span);
        let (program, entry) = with_script(self.program, self.test.locals.clone(), body);
        let (inputs, warnings, assumed, text, of, given, vocabulary) = Default::default();
        Ok(CompiledQuestion {
            compiled: CompiledQuery { filter: None, program, entry, inputs, warnings, assumed },
            shape: ResultShape {
                ty,
                is_tuple: false,
                text,
                of,
                given,
                vocabulary,
                enums: [].into(),
            },
            cancellation: self.cancellation.clone(),
            sources: self.sources.clone(),
        })
    }

    /// An assignment of a local's current value, if it has one.
    fn capture_local(&self, paused: &SuspendedTest, local: LocalId, span: Span) -> Option<Expr> {
        let current =
            Some(&paused.locals()[local.0]).filter(|current| **current != Value::Nothing)?;
        let ty = self.test.locals[local.0].ty.clone();
        let value = Box::new(Expr::new(ExprKind::Constant(current.clone()), ty, span));
        Some(Expr::new(ExprKind::Assign { local, path: Vec::new(), value }, Type::Nothing, span))
    }

    /// Describes the current values of the enclosing `for` loops' variables.
    fn describe_iteration(&self, paused: &SuspendedTest, line: Span) -> Option<String> {
        let mut bindings = Vec::new();
        self.test.body.walk(&mut |expr| {
            if let ExprKind::For { local, .. } = expr.kind
                && (expr.span.start < line.start && line.end <= expr.span.end)
                && let (slot, current) = (&self.test.locals[local.0], &paused.locals()[local.0])
                && let Some(name) = &slot.name
            {
                bindings.push(format!("`{name}` is {}", slot.ty.show(current)));
            }
        });
        (!bindings.is_empty()).then(|| format!("It first happens when {}.", bindings.join(" and ")))
    }

    /// Reports an otherwise passing test that asserted nothing or left dice unused.
    fn check_completion(&self) -> Option<Diagnostic> {
        if !self.has_asserted.get() {
            let error = Diagnostic::error("empty-test", "this test checks nothing");
            return Some(error.help("Add an `expect` or a `snapshot` that it is sure to reach."));
        }
        self.dice.borrow().finish().err().map(|left_over| *left_over)
    }
}

/// A diagnostic if `attempt` does not fail. Only the rules' own failures count.
fn expect_failure<'p>(
    paused: &mut SuspendedTest<'_, 'p, '_>,
    attempt: &'p Expr,
) -> Result<Option<Diagnostic>, EvalError> {
    let error = match paused.eval(attempt) {
        Ok(value) => {
            let unmet = Diagnostic::error("unmet-expectation", "this was expected to fail");
            let label = format!("but it gives {}", attempt.ty.show(&value));
            return Ok(Some(unmet.label(attempt.span, label)));
        }
        Err(error) => error,
    };
    match error.kind() {
        EvalErrorKind::Fault(Fault::Limit(_)) => Err(error),
        EvalErrorKind::Fault(_) | EvalErrorKind::OddsUnavailable { is_rule_fault: true, .. } => {
            Ok(None)
        }
        _ => Err(error),
    }
}

/// Shared, because a test loads more dice while it runs.
impl DiceSource for &RefCell<ReplayDice> {
    fn begin_throws(
        &mut self,
        die: &DieRef,
        count: usize,
        again: bool,
    ) -> Result<(), Box<Diagnostic>> {
        self.borrow_mut().begin_throws(die, count, again)
    }

    fn throw(&mut self, die: &DieRef) -> Result<usize, Box<Diagnostic>> {
        self.borrow_mut().throw(die)
    }
}
