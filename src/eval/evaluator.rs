//! The tree-walking interpreter, which gives each IR node its semantics, within a step budget.

use super::calls::CallFrame;
use super::chooser::Chooser;
use super::dice::DiceSource;
use super::error::{EvalError, EvalErrorKind};
use super::face::{Choices, Face};
use super::provenance::Shadowed;
use super::shadow::Shadow;
use super::test_hook::TestHook;
use super::trace::{Event, Trace, TracedThrow};
use crate::program::{
    Expr, ExprId, ExprKind, Fault, FramePart, FunctionId, LocalId, MessagePart, Op, PathStep,
    Pattern, Program, Type, Value,
};
use crate::source::{Cancellation, Sources, Span, limits, stack};

/// Cancellation is polled once in this many steps.
const POLL_INTERVAL: usize = 4096;

/// Is told of each expression once it is evaluated, with its value unless it failed or returned.
type Observer<'d> = &'d mut dyn FnMut(&Expr, Option<&Value>);

pub struct Evaluator<'p, 'd> {
    pub(super) program: &'p Program,
    pub(super) dice: &'d mut dyn DiceSource,
    pub(super) thrown: Vec<(Value, &'p Type)>,
    pub(super) tracks_dice: bool,
    pub trace: Trace<'p>,
    /// Present while a story is being told.
    pub(super) shadow: Option<Box<Shadow<'p>>>,
    pub(super) steps_left: usize,
    pub(super) hook: Option<&'d dyn TestHook<'p>>,
    observer: Option<Observer<'d>>,
    pub script_locals: Vec<Value>,
    cancellation: &'d Cancellation,
    pub(super) chooser: &'d mut dyn Chooser,
    pub choices: Choices,
    pub(super) frame: CallFrame,
    /// Outermost first.
    pub(super) callers: Vec<CallFrame>,
}

/// A non-local exit from an expression.
pub(super) enum Unwind {
    Return(Value),
    Error(EvalError),
}

impl Unwind {
    pub fn error(kind: EvalErrorKind, span: Span) -> Self {
        Self::Error(EvalError::new(kind, span))
    }
}

pub(super) type Flow<T = Value> = Result<T, Unwind>;

/// Attaches a span to a fault.
pub(super) fn fault_at(span: Span) -> impl Fn(Fault) -> Unwind {
    move |fault| Unwind::error(EvalErrorKind::Fault(fault), span)
}

impl<'p, 'd> Evaluator<'p, 'd> {
    pub fn new(
        program: &'p Program,
        dice: &'d mut dyn DiceSource,
        chooser: &'d mut dyn Chooser,
        cancellation: &'d Cancellation,
    ) -> Self {
        Self {
            program,
            dice,
            thrown: Vec::new(),
            tracks_dice: program.tracks_dice,
            trace: Trace::disabled(),
            shadow: None,
            steps_left: limits::ROLL_STEPS.max,
            hook: None,
            observer: None,
            script_locals: Vec::new(),
            cancellation,
            frame: CallFrame::default(),
            callers: Vec::new(),
            chooser,
            choices: Choices::default(),
        }
    }

    pub fn with_hook(self, hook: &'d dyn TestHook<'p>) -> Self {
        Self { hook: Some(hook), ..self }
    }

    /// The roll fails once it has taken `max_steps` more steps.
    pub fn with_observer(self, observer: Observer<'d>, max_steps: usize) -> Self {
        Self { observer: Some(observer), steps_left: self.steps_left.min(max_steps), ..self }
    }

    /// Traces a roll of `entry`.
    pub fn with_trace(self, entry: FunctionId) -> Self {
        // A later line at the prompt may re-roll a pool. But a game's pools must match its strategy's.
        let tracks_dice = self.tracks_dice || !self.program.reaches_game(entry);
        Self { trace: Trace::enabled(), tracks_dice, ..self }
    }

    /// Evaluates narrations too, if the program has any.
    pub fn with_story(self, sources: &'p Sources) -> Self {
        let shadow = self.program.has_narration.then(|| Shadow::new(self.program, sources).into());
        Self { shadow, ..self }
    }

    pub fn run(&mut self, id: FunctionId, arguments: &[Value]) -> Result<Value, EvalError> {
        let program = self.program;
        if self.cancellation.is_requested() {
            return Err(EvalError::new(EvalErrorKind::Cancelled, program[id].span));
        }
        let result = self.invoke(id, arguments.to_vec(), None);
        result.map_err(|error| error.with_replay(self.faces(), self.choices.clone()))
    }

    pub fn steps_taken(&self) -> usize {
        limits::ROLL_STEPS.max - self.steps_left
    }

    pub fn faces(&self) -> Vec<Face> {
        self.thrown.iter().map(|(value, ty)| Face::new(value, ty)).collect()
    }

    pub(super) fn eval(&mut self, expr: &'p Expr) -> Flow {
        self.eval_as(Event::Expr, expr)
    }

    fn eval_as(&mut self, event: fn(&'p Expr) -> Event<'p>, expr: &'p Expr) -> Flow {
        match self.shadow {
            None => self.eval_traced(event, expr),
            Some(_) => self.eval_told(event, expr),
        }
    }

    pub(super) fn record_throw(&mut self, throw: TracedThrow) {
        self.shadow.iter_mut().for_each(|shadow| shadow.throws.push(throw.clone()));
        self.trace.record_throw(throw);
    }

    pub(super) fn eval_traced(&mut self, event: fn(&'p Expr) -> Event<'p>, expr: &'p Expr) -> Flow {
        self.charge(1, expr.span)?;
        self.trace.open(event(expr));
        let result = match &expr.kind {
            ExprKind::Constant(_) | ExprKind::Local(_) => self.eval_kind(expr),
            _ => stack::with_levels(3, || self.eval_kind(expr)),
        };
        if let Ok(value) = &result {
            self.frame.keep(FramePart::Operand(ExprId::of(expr)), value);
            debug_assert!(expr.ty.is_type_of(value), "{value:?} is not of the type of {expr:?}");
        }
        if let Some(observer) = &mut self.observer {
            observer(expr, result.as_ref().ok());
        }
        self.trace.close(result.as_ref().ok());
        result
    }

    /// The larger arms are never inlined, to keep this frame small: a browser has little stack.
    fn eval_kind(&mut self, expr: &'p Expr) -> Flow {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Constant(value) => Ok(value.clone()),
            ExprKind::Local(local) => Ok(self.frame.locals[local.0].clone()),
            ExprKind::Op(op, operands) => {
                let operands = self.eval_all(operands)?;
                self.apply(op, &operands, span)
            }
            ExprKind::PatternOp(op, subject, pattern) => {
                let (subject, pattern) = (self.eval(subject)?, self.eval_pattern(pattern)?);
                self.charge(value_size(&subject).saturating_mul(pattern.0.len()), span)?;
                Ok(op.apply(&subject, &pattern))
            }
            ExprKind::Call(function, arguments) => self.eval_call(*function, arguments, expr),

            ExprKind::Roll(roll) => self.eval_roll(roll, expr),
            ExprKind::Alter(alteration) => self.eval_alteration(alteration, expr),
            ExprKind::Of { count, item } => self.eval_of(count, item, expr),
            ExprKind::Decide(decisions) => self.eval_decisions(decisions, expr),
            ExprKind::Draw { deck, count } => self.eval_draw(deck, count.as_deref(), span),

            ExprKind::Block(lines) => lines.iter().try_fold(Value::Nothing, |_, x| self.eval(x)),
            ExprKind::Assign { local, path, value } => self.store(*local, path, value, span),
            ExprKind::If { branches, otherwise } => {
                let value = self.eval_if(branches, otherwise)?;
                Ok(if expr.ty == Type::Nothing { Value::Nothing } else { value })
            }
            ExprKind::For { local, iterable, body } => self.eval_for(expr, *local, iterable, body),
            ExprKind::While { condition, body } => self.run_loop(|this| {
                let continues = this.eval(condition)?.is_true();
                if continues {
                    this.eval(body)?;
                }
                Ok(continues)
            }),
            ExprKind::Repeat { body, until } => self.run_loop(|this| {
                this.eval(body)?;
                Ok(!this.eval(until)?.is_true())
            }),
            ExprKind::Collect(body) => self.collect(expr, false, |this| this.eval(body).map(drop)),
            ExprKind::Yield(item) => self.eval_yield(item, span),
            ExprKind::Return(value) => Err(Unwind::Return(self.eval(value)?)),
            ExprKind::Fail(code, parts) => {
                let message = self.eval_message(parts)?;
                Err(fault_at(span)(Fault::ExplicitFail { code, message }))
            }
            ExprKind::Discard => Err(Unwind::error(EvalErrorKind::Discarded, span)),
            ExprKind::TestOp(op, operands) => self.eval_test(*op, operands, expr),
            ExprKind::Tagged(_, inner) => self.eval(inner),
        }
    }

    pub(super) fn eval_all(&mut self, exprs: &'p [Expr]) -> Flow<Vec<Value>> {
        exprs.iter().map(|expr| self.eval(expr)).collect()
    }

    pub(super) fn eval_pattern(&mut self, pattern: &'p Pattern<Expr>) -> Flow<Pattern<Value>> {
        pattern.try_map(|operand| self.eval(operand))
    }

    pub(super) fn charge(&mut self, steps: usize, span: Span) -> Flow<()> {
        let before = self.steps_left;
        self.steps_left = before.saturating_sub(steps);
        if steps > before {
            return Err(fault_at(span)(Fault::Limit(limits::ROLL_STEPS)));
        }
        let is_due = before / POLL_INTERVAL != self.steps_left / POLL_INTERVAL;
        if is_due && self.cancellation.is_requested() {
            return Err(Unwind::error(EvalErrorKind::Cancelled, span));
        }
        Ok(())
    }

    /// Charges for every item that the operation may touch. Construction is charged too, so the
    /// step budget bounds the size of any value, however many of its parts are shared.
    #[inline(never)]
    fn apply(&mut self, op: &Op, operands: &[Value], span: Span) -> Flow {
        if !matches!(op, Op::Field(_) | Op::Index | Op::Len | Op::First) {
            operands.iter().try_for_each(|operand| self.charge(value_size(operand), span))?;
        }
        let value = op.apply(operands).map_err(fault_at(span))?;
        if matches!(op, Op::Range | Op::Repeat | Op::Subsets) {
            self.charge(value_size(&value), span)?;
        }
        Ok(value)
    }

    #[inline(never)]
    fn store(&mut self, local: LocalId, path: &'p [PathStep], value: &'p Expr, span: Span) -> Flow {
        if let Some(shadow) = self.shadow.as_mut().filter(|_| !path.is_empty()) {
            let value = self.frame.locals[local.0].clone();
            shadow.operands.push(Shadowed { value, provenance: shadow.local(local) });
        }
        let mut indexes = Vec::new();
        for step in path {
            indexes.push(match step {
                PathStep::Field(_) => Value::Nothing,
                PathStep::Index(index) => self.eval(index)?,
            });
        }
        let mut new = self.eval(value)?;

        // Go down the path to the part that changes, then rebuild each level around the new one.
        let mut part = self.frame.locals[local.0].clone();
        let mut levels = Vec::new();
        for (step, index) in path.iter().zip(indexes) {
            let inner = match step {
                PathStep::Field(field) => part.items()[*field].clone(),
                PathStep::Index(_) => {
                    self.apply(&Op::Index, &[part.clone(), index.clone()], span)?
                }
            };
            levels.push((step, index, std::mem::replace(&mut part, inner)));
        }
        for (step, index, whole) in levels.into_iter().rev() {
            new = match step {
                PathStep::Field(field) => {
                    self.apply(&Op::WithField(*field), &[whole, new], span)?
                }
                PathStep::Index(_) => self.apply(&Op::WithItem, &[whole, index, new], span)?,
            };
        }
        self.frame.locals[local.0] = new;
        Ok(Value::Nothing)
    }

    fn eval_if(&mut self, branches: &'p [(Expr, Expr)], otherwise: &'p Expr) -> Flow {
        for (condition, body) in branches {
            if self.eval_as(Event::Condition, condition)?.is_true() {
                return self.eval_as(Event::Branch, body);
            }
        }
        self.eval_as(Event::Branch, otherwise)
    }

    #[inline(never)]
    fn eval_message(&mut self, parts: &'p [MessagePart]) -> Flow<String> {
        let mut message = String::new();
        for part in parts {
            match part {
                MessagePart::Text(text) => message += text,
                MessagePart::Value(expr) => {
                    let value = self.eval(expr)?;
                    self.charge(value_size(&value), expr.span)?;
                    message += &expr.ty.show(&value);
                }
            }
        }
        Ok(message)
    }
}

/// How many values this one is made of, itself included.
pub(super) fn value_size(value: &Value) -> usize {
    1 + value.size(limits::ROLL_STEPS.max)
}
