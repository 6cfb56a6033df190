//! Closure conversion of a template: each swept setting is passed from the entry down to its holes.
//!
//! A function gains only the parameters that it or its callees read, so its memo serves every value
//! of the other settings.

use std::sync::Arc;

use super::{Edit, Hole, Template};
use crate::check::SweepInput;
use crate::check::ir_builders::{choose, constant, equal, op};
use crate::program::{
    Bounds, Expr, ExprKind, FunctionId, Local, LocalId, Op, Program, Type, Value,
};
use crate::source::{Span, with_stack};

impl Template {
    /// One program for every cell, in which `entry`, or the filter, reads all its arguments.
    pub fn with_parameters(&self, entry: FunctionId, inputs: &[SweepInput]) -> Option<Program> {
        let callers = self.callers(entry)?;
        let mut reads = vec![Vec::new(); callers.len()];
        for (position, input) in inputs.iter().enumerate().filter(|x| x.1.is_constant) {
            let is_set = |hole: &&Hole| hole.edits.iter().any(|edit| edit.setting == input.name);
            let mut worklist: Vec<_> =
                self.holes.iter().filter(is_set).map(|hole| hole.function).collect();
            while let Some(FunctionId(id)) = worklist.pop() {
                if reads[id].last() != Some(&position) {
                    reads[id].push(position);
                    worklist.extend(&callers[id]);
                }
            }
        }
        let mut starts: Vec<_> = self.program.functions.iter().map(|x| x.parameter_count).collect();
        for goal in self.program.functions.iter().filter_map(|function| function.goal.as_ref()) {
            starts[goal.objective.0] = self.program[goal.objective].parameter_count - 1;
        }
        let types = inputs.iter().map(narrowest_type).collect();
        let conversion = Conversion { template: self, entry, inputs, types, reads, starts };
        let mut program = self.program.clone();
        for id in (0..callers.len()).filter(|&id| !conversion.reads[id].is_empty()) {
            conversion.convert_function(FunctionId(id), &mut program);
        }
        Some(program)
    }

    /// By function: those that need its parameters. A game and its objective need each other's.
    /// `None` if a goal's player or a formula for play would need some, since neither is passed any.
    fn callers(&self, entry: FunctionId) -> Option<Vec<Vec<FunctionId>>> {
        let (mut callers, mut is_closed) = (vec![Vec::new(); self.program.functions.len()], false);
        for id in self.program.reachable_from(&[entry]) {
            self.program[id].body.walk(&mut |expr| match &expr.kind {
                ExprKind::Call(callee, _) => callers[callee.0].push(id),
                ExprKind::Decide(all) => is_closed |= all.iter().any(|x| x.probes().count() > 0),
                _ => {}
            });
            if let Some(goal) = &self.program[id].goal {
                goal.player.walk(&mut |expr| is_closed |= matches!(expr.kind, ExprKind::Call(..)));
                callers[goal.objective.0].push(id);
                callers[id.0].push(goal.objective);
            }
        }
        (!is_closed).then_some(callers)
    }
}

/// Whole numbers get the bounds of the sweep, for interval analysis.
fn narrowest_type(input: &SweepInput) -> Type {
    let are_whole = input.values.iter().all(|value| matches!(value, Value::Int(_)));
    let each = input.values.iter().filter(|_| are_whole);
    let hull = each.map(|x| Bounds::new(x.as_int(), x.as_int())).reduce(Bounds::hull);
    hull.map_or_else(|| input.ty.clone(), Type::Int)
}

struct Conversion<'a> {
    template: &'a Template,
    entry: FunctionId,
    inputs: &'a [SweepInput],
    types: Vec<Type>,
    /// By function: the positions of the inputs that it or its callees read, in order.
    reads: Vec<Vec<usize>>,
    /// By function: the position of its first new parameter. An objective's result stays last.
    starts: Vec<usize>,
}

impl Conversion<'_> {
    fn convert_function(&self, id: FunctionId, program: &mut Program) {
        let function = Arc::make_mut(&mut program.functions[id.0]);
        let (start, span) = (self.starts[id.0], function.span);
        let local = |&input: &usize| Local { name: None, ty: self.types[input].clone(), span };
        if id == self.entry {
            self.reads[id.0].iter().for_each(|input| function.locals[*input] = local(input));
        } else {
            function.locals.splice(start..start, self.reads[id.0].iter().map(local));
            function.parameter_count += self.reads[id.0].len();
        }
        match self.template.holes.iter().find(|hole| hole.function == id) {
            Some(hole) => function.body = self.hole_value(hole, id, span),
            None => self.convert_expr(&mut function.body, id),
        }
    }

    fn convert_expr(&self, expr: &mut Expr, within: FunctionId) {
        expr.for_each_child_mut(&mut |child| with_stack(|| self.convert_expr(child, within)));
        let holes = &self.template.holes;
        let (hole, span) = (self.template.hole_at(expr).map(|at| &holes[at]), expr.span);
        if let Some(hole) = hole.filter(|hole| hole.column.is_none()) {
            *expr = Expr { ty: expr.ty.clone(), ..self.hole_value(hole, within, span) };
            return;
        }
        match &mut expr.kind {
            ExprKind::Local(local)
            | ExprKind::Assign { local, .. }
            | ExprKind::For { local, .. }
                if within != self.entry && local.0 >= self.starts[within.0] =>
            {
                local.0 += self.reads[within.0].len();
            }
            ExprKind::Call(callee, arguments) => {
                let passed = self.reads[callee.0].iter().map(|&x| self.read(x, within, span));
                arguments.extend((self.starts[callee.0]..).zip(passed));
            }
            _ => {}
        }
    }

    /// The parameter that holds an input. The entry already has one for each.
    fn read(&self, input: usize, within: FunctionId, span: Span) -> Expr {
        let added = self.reads[within.0].partition_point(|&other| other < input);
        let local = match within == self.entry {
            true => input,
            false => self.starts[within.0] + added,
        };
        Expr::new(ExprKind::Local(LocalId(local)), self.types[input].clone(), span)
    }

    /// The constant; or in a column's own function, the cell of the word that it is given.
    fn hole_value(&self, hole: &Hole, within: FunctionId, span: Span) -> Expr {
        let function = &self.template.program[hole.function];
        let ty = &function.result_type;
        let edited = |value: &Value, row: &[usize]| {
            let mut whole = constant(value.clone(), ty.clone(), span);
            for Edit { setting, path, .. } in &hole.edits {
                let input = self.inputs.iter().rposition(|x| x.is_constant && x.name == *setting);
                if let Some((input, fields)) = input.zip(path.strip_prefix(row)) {
                    whole = with_field(whole, fields, self.read(input, within, span));
                }
            }
            whole
        };
        let Some(column) = &hole.column else { return edited(&hole.value, &[]) };
        let word = Expr::new(ExprKind::Local(LocalId(0)), function.locals[0].ty.clone(), span);
        let branch = |row: usize| {
            let swept = constant(Value::Word(row as u32), word.ty.clone(), span);
            (equal(word.clone(), swept, span), edited(&column.values[row], &[row]))
        };
        let branches = hole.edits.iter().map(|edit| branch(edit.path[0])).collect();
        let other = op(Op::Attribute(column.clone()), vec![word], ty.clone(), span);
        choose(branches, other, ty.clone(), span)
    }
}

fn with_field(whole: Expr, path: &[usize], new: Expr) -> Expr {
    let (ty, span) = (whole.ty.clone(), whole.span);
    let (Some((&field, rest)), Type::Record(record)) = (path.split_first(), &ty) else {
        return new;
    };
    let part = op(Op::Field(field), vec![whole.clone()], record.fields[field].ty.clone(), span);
    op(Op::WithField(field), vec![whole, with_field(part, rest, new)], ty, span)
}
