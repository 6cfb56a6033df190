//! Calls, and the frame that each one has on the evaluator's stack.

use rustc_hash::FxHashMap;

use super::error::{EvalError, EvalErrorKind};
use super::evaluator::{Evaluator, Flow, Unwind, fault_at};
use super::loops::Collection;
use super::trace::Event;
use crate::program::{Expr, ExprId, ExprKind, Fault, FramePart, FunctionId, FunctionKind, Value};
use crate::source::{limits, stack};

#[derive(Default)]
pub(super) struct CallFrame {
    pub function: Option<FunctionId>,
    pub call: Option<ExprId>,
    pub locals: Vec<Value>,
    /// The lists and pools that are being collected, innermost last.
    pub collected: Vec<Collection>,
    /// The rest of what a player may need to see. It is kept only inside a game.
    pub parts: Option<FxHashMap<FramePart, Value>>,
    /// Who has the goal, if this is a game's own frame.
    pub goal_player: Option<Value>,
    /// Whether it is working out a default, a cell, a narration or a part of a decision.
    pub is_aside: bool,
    /// Calls made by a synthetic function have no call site to report.
    is_user_defined: bool,
}

impl CallFrame {
    pub fn keep(&mut self, part: FramePart, value: &Value) {
        if let Some(parts) = &mut self.parts {
            parts.insert(part, value.clone());
        }
    }
}

impl<'p> Evaluator<'p, '_> {
    pub(super) fn eval_call(
        &mut self,
        id: FunctionId,
        args: &'p [(usize, Expr)],
        call: &Expr,
    ) -> Flow {
        let (function, span) = (&self.program[id], call.span);
        let mut values = vec![Value::Nothing; function.parameter_count];
        for (position, argument) in args {
            values[*position] = self.eval(argument)?;
        }
        if self.callers.len() > limits::CALL_DEPTH.max {
            return Err(fault_at(span)(Fault::Limit(limits::CALL_DEPTH)));
        }
        if stack::overflows(1, span) {
            return Err(Unwind::error(EvalErrorKind::Cancelled, span));
        }
        self.charge(function.locals.len(), span)?;
        self.invoke(id, values, Some(call)).map_err(Unwind::Error)
    }

    pub(super) fn invoke(
        &mut self,
        id: FunctionId,
        mut locals: Vec<Value>,
        call: Option<&Expr>,
    ) -> Result<Value, EvalError> {
        let function = &self.program[id];
        let call_site = call.filter(|_| self.frame.is_user_defined).map(|call| call.span);
        let is_aside = function.goal.is_none()
            && (self.frame.is_aside || call.is_some() && !function.joins_game());
        let parts = match function.goal {
            Some(_) => Some((0..).map(FramePart::Input).zip(locals.clone()).collect()),
            None => self.frame.parts.as_ref().filter(|_| !is_aside).map(|_| FxHashMap::default()),
        };
        if let Some(shadow) = &mut self.shadow {
            let passed = match call.map(|call| &call.kind) {
                Some(ExprKind::Call(_, passed)) => &passed[..],
                _ => &[],
            };
            shadow.enter(function, passed, &locals);
        }
        locals.resize(function.locals.len(), Value::Nothing);
        let is_user_defined = function.kind != FunctionKind::Synthetic;
        let is_named = is_user_defined
            && !matches!(
                function.kind,
                FunctionKind::Script | FunctionKind::Test | FunctionKind::Column
            );
        let frame = CallFrame {
            function: Some(id),
            call: call.map(ExprId::of),
            locals,
            collected: Vec::new(),
            parts,
            goal_player: None,
            is_aside,
            is_user_defined,
        };
        self.callers.push(std::mem::replace(&mut self.frame, frame));
        self.trace.open(Event::Body(function));
        let flow = match &function.goal {
            Some(goal) => self.play_game(function, goal),
            None => self.eval(&function.body),
        };
        let result = match flow {
            Ok(value) | Err(Unwind::Return(value)) => Ok(value),
            Err(Unwind::Error(x)) if is_named => Err(x.with_frame(&function.name, call_site)),
            Err(Unwind::Error(error)) => Err(error),
        };
        self.trace.close(result.as_ref().ok());
        self.shadow.iter_mut().for_each(|shadow| shadow.leave(result.as_ref().ok()));
        let callee = std::mem::replace(&mut self.frame, self.callers.pop().unwrap_or_default());
        if function.kind == FunctionKind::Script {
            self.script_locals = callee.locals;
        }
        result
    }
}
