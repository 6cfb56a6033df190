//! Deals a pool inside the one loop that reads it, with what is left of it in the loop's state.

use std::mem::take;

use rustc_hash::FxHashSet;

use super::cursor::Cursor;
use super::emitter::{Emitter, comparing, count_of};
use super::induction::Definitions;
use super::reads::{Read, Reads};
use super::{Group, LazyPool};
use crate::odds::plan::ir::{IrBlock, IrOp, IrStep, Loop};
use crate::odds::plan::operation::ValueOp;
use crate::odds::plan::{Aggregate, PoolView, Primitive, Repr, Var, Variables};
use crate::program::ComparisonOperator::{self, AtLeast, AtMost, Equal, Greater, Less};
use crate::program::{Bounds, Op, PatternTest};
use crate::source::with_stack;

/// A loop that compares the pool only with a face that moves by one each time. The state gains the
/// number of each group's dice that lie ahead of that face.
///
/// The first test of a `while` stands before its loop, so the face before the first may be read there.
pub fn deal_by_face(
    block: &mut IrBlock,
    whole: Var,
    pool: &LazyPool,
    variables: &mut Variables,
) -> Option<()> {
    let mut before = Reads::trace(block, whole)?;
    let from = before.reads.last()?.position;
    let later = before.reads.extract_if(.., |read| read.position == from).count();
    let (path, step) = sole_loop(block, from, whole, &FxHashSet::default())?;
    let IrOp::Loop(loop_op) = &step.op else { return None };
    let inside = Reads::trace(&loop_op.body, whole).filter(|x| x.reads.len() == later)?;
    let definitions = Definitions::new(block, variables);
    let face = sole_face(&inside, &definitions).filter(|_| pool.repr == Repr::Int)?;
    let slope = definitions.slope(face, loop_op).filter(|slope| slope.abs() == 1)?;
    let start = match loop_op.state.contains(&face) {
        true => 0,
        false => 1 + loop_op.body.steps.iter().position(|step| step.outputs.contains(&face))?,
    };
    let mut opening = None;
    if let Some(read) = before.reads.first() {
        let first = sole_face(&before, &definitions)?;
        let is_defined = first.is_constant
            || block.free_vars().contains(&first)
            || block.steps[..read.position].iter().any(|step| step.outputs.contains(&first));
        let expected = definitions.before_loop(face, slope, &loop_op.state, &step.arguments);
        (is_defined && definitions.linear(first) == expected).then_some(())?;
        opening = Some((read.position, first));
    }

    let mut emitter = Emitter::new(pool, variables);
    let states: Vec<_> =
        pool.groups.iter().map(|_| emitter.variables.fresh(Repr::Int, Bounds::ANY)).collect();
    let reach = |emitter: &mut Emitter, group: &Group, face: Var| {
        let reached = comparing(if slope > 0 { AtLeast } else { AtMost }, face);
        emitter.draw_one(group, None, count_of(&[reached]))
    };
    let (mut insertions, mut ahead) = (Vec::new(), states.clone());
    let mut initial = vec![emitter.variables.int(-1); states.len()];
    if let Some((position, first)) = opening {
        let all: Vec<_> = pool.groups.iter().map(|x| reach(&mut emitter, x, first)).collect();
        initial = emit_face(&mut emitter, &before, (first, slope), &all);
        insertions.push((position, emitter.take_steps()));
    } else {
        for (group, state) in pool.groups.iter().zip(&mut ahead) {
            let (is_first, known) = (emitter.compare_to(Less, *state, 0), *state);
            *state = emitter.branch(is_first, |x| vec![reach(x, group, face)], |_| vec![known])[0];
        }
    }
    let next = emit_face(&mut emitter, &inside, (face, slope), &ahead);
    let carried: Vec<_> = (0..states.len())
        .map(|x| Carried { initial: initial[x], state: states[x], next: next[x] })
        .collect();
    edit_loop(block, &path, |loop_op, arguments| {
        inside.replace(&mut loop_op.body, vec![(start, emitter.take_steps())]);
        carry(loop_op, arguments, &carried);
    });
    before.replace(block, insertions);
    Some(())
}

/// The number that all these reads compare the dice with.
fn sole_face(reads: &Reads, definitions: &Definitions) -> Option<Var> {
    let mut faces = reads.reads.iter().map(|read| as_comparison(read).map(|(.., face)| face));
    let face = faces.next()?.filter(|face| face.repr == Repr::Int)?;
    let linear = definitions.linear(face);
    faces.all(|other| other.is_some_and(|x| definitions.linear(x) == linear)).then_some(face)
}

/// Deals a face from the dice of each group that are not behind it, and answers the reads. Gives
/// how many of each are ahead of it.
fn emit_face(emitter: &mut Emitter, reads: &Reads, at: (Var, i128), undealt: &[Var]) -> Vec<Var> {
    let (face, slope) = at;
    let behind = [comparing(if slope > 0 { Less } else { Greater }, face)];
    let (mut ahead, mut showing) = (Vec::new(), Vec::new());
    for (group, &count) in emitter.pool.groups.iter().zip(undealt) {
        let (left, here) = (Group { count, ..group.clone() }, count_of(&[comparing(Equal, face)]));
        let dealt = emitter.draw_one(&left, Some(&behind), here);
        ahead.push(emitter.primitive(Primitive::Subtract, count, dealt));
        showing.push(dealt);
    }
    let showing = emitter.sum(showing);
    for (read, (op, keeps, _)) in reads.reads.iter().filter_map(|x| Some((x, as_comparison(x)?))) {
        let passes = |offset: i128| op.holds(&offset, &0) == keeps;
        let mut terms = Vec::from_iter(passes(0).then_some(showing));
        terms.extend(ahead.iter().filter(|_| passes(slope)));
        if passes(-slope) {
            let (size, reached) = (emitter.size(), emitter.sum(undealt.iter().copied()));
            terms.push(emitter.primitive(Primitive::Subtract, size, reached));
        }
        let mut value = emitter.sum(terms);
        if read.statistic.aggregate == Aggregate::Sum {
            value = emitter.primitive(Primitive::Multiply, value, face);
        }
        emitter.define(read.out, value);
    }
    ahead
}

/// A count of the dice that compare so with a face, or a sum of those equal to it: the comparison,
/// whether it keeps them, and the face.
fn as_comparison(read: &Read) -> Option<(ComparisonOperator, bool, Var)> {
    let [PoolView::Filter { pattern, keeps }] = &read.statistic.views[..] else { return None };
    let [PatternTest::Compare(op, face)] = pattern.0[..] else { return None };
    let is_count = read.statistic.aggregate == Aggregate::Count;
    (is_count || op == Equal && *keeps).then_some((op, *keeps, face))
}

/// A loop that takes the sorted dice one by one, from either end. The state gains a [`Cursor`].
pub fn deal_in_order(
    block: &mut IrBlock,
    roll: usize,
    whole: Var,
    pool: &LazyPool,
    variables: &mut Variables,
) -> Option<()> {
    (block.steps[roll].op.pools()[0].yields_sorted() && pool.repr == Repr::Int).then_some(())?;
    let reversal =
        block.steps.iter().find(|step| step.is(&Op::Reversed) && step.arguments == [whole]);
    let (list, from_top) = (reversal.map_or(whole, |step| step.outputs[0]), reversal.is_some());
    (!from_top || block.reader_counts()[&whole] == 1).then_some(())?;
    let mut lengths = FxHashSet::<Var>::default();
    block.walk(&mut |step| {
        if step.is(&Op::Len) && step.arguments == [list] {
            lengths.extend(&step.outputs);
        }
    });
    let (path, step) = sole_loop(block, 0, list, &lengths)?;
    let IrOp::Loop(loop_op) = &step.op else { return None };
    let definitions = Definitions::new(block, variables);
    let (mut items, mut is_in_step) = (FxHashSet::default(), true);
    loop_op.body.walk(&mut |read| {
        if read.is(&Op::Index) && read.arguments[0] == list {
            items.insert(read.outputs[0]);
            is_in_step &=
                definitions.counts_iterations(read.arguments[1], loop_op, &step.arguments);
        }
    });
    let mut rest = loop_op.body.clone();
    rest.remove_steps(&items.union(&lengths).copied().collect());
    (is_in_step && !items.is_empty() && !rest.free_vars().contains(&list)).then_some(())?;
    let counts = pool.groups.iter().map(|group| group.count);
    let sizes = lengths.iter().copied().chain(counts.clone()).collect();
    let least = counts.map(|count| variables.bounds(count).low.max(0)).fold(0, i64::saturating_add);
    let is_within =
        |last| variables.bounds(last).high <= least || definitions.is_at_most(last, &sizes);
    let counter = loop_op.state.last().copied().filter(|counter| {
        loop_op.last.is_some_and(is_within)
            && definitions.counts_iterations(*counter, loop_op, &step.arguments)
    });

    let mut emitter = Emitter::new(pool, variables);
    let (cursor, carried) = emit_next_die(&mut emitter, counter, from_top);
    for item in sorted(&items) {
        emitter.define(item, cursor.face);
    }
    let mut body = rest;
    if counter.is_none() {
        body = loop_op.body.clone();
        keep_checks(&mut body, &items, &mut Emitter::new(pool, emitter.variables));
        body.remove_steps(&lengths);
    }
    body.steps.splice(..0, emitter.take_steps());
    edit_loop(block, &path, |loop_op, arguments| {
        loop_op.body = body;
        carry(loop_op, arguments, &carried);
    });
    block.remove_steps(&lengths.iter().copied().chain(from_top.then_some(list)).collect());
    for length in sorted(&lengths) {
        let size = emitter.size();
        emitter.define(length, size);
    }
    block.steps.splice(roll + 1..roll + 1, emitter.take_steps());
    Some(())
}

/// Advances by one die. Without a `counter` that stays within the pool, the state gains one, and
/// the cursor stops at the last die.
fn emit_next_die(
    emitter: &mut Emitter,
    counter: Option<Var>,
    from_top: bool,
) -> (Cursor, Vec<Carried>) {
    let start = Cursor::start(emitter, from_top);
    let (initial, states) = (start.vars(), emitter.variables.fresh_like_each(&start.vars()));
    let (before, mut carried) = (start.with_vars(&states), Vec::new());
    let next = match counter {
        Some(counter) => before.advance(emitter, counter).vars(),
        None => {
            let (state, size) = (emitter.variables.fresh(Repr::Int, Bounds::ANY), emitter.size());
            let has_more = emitter.primitive(Primitive::Compare(Less), state, size);
            let next = emitter.primitive(Primitive::Add, state, has_more);
            carried.push(Carried { initial: emitter.variables.int(0), state, next });
            emitter.branch(has_more, |x| before.advance(x, next).vars(), |_| before.vars())
        }
    };
    let each =
        (0..next.len()).map(|x| Carried { initial: initial[x], state: states[x], next: next[x] });
    carried.extend(each);
    (start.with_vars(&next), carried)
}

/// Leaves of each read only its failure past the last die, which any list of that length gives.
fn keep_checks(block: &mut IrBlock, items: &FxHashSet<Var>, emitter: &mut Emitter) {
    for mut step in take(&mut block.steps) {
        step.update_blocks(|inner| keep_checks(inner, items, emitter));
        if step.outputs.first().is_some_and(|out| items.contains(out)) {
            let (index, size) = (step.arguments[1], emitter.size());
            let is_past = emitter.primitive(Primitive::Compare(Greater), index, size);
            let fail = |emitter: &mut Emitter| {
                let ends = vec![emitter.variables.int(1), size];
                let list = emitter.value_op(ValueOp::Op(Op::Range), ends, Repr::Interned);
                let unused = emitter.variables.fresh_like_each(&step.outputs);
                emitter.steps.push(step.with_op(step.op.clone(), vec![list, index], unused));
                Vec::new()
            };
            emitter.branch(is_past, fail, |_| Vec::new());
            block.steps.extend(emitter.take_steps());
        } else {
            block.steps.push(step);
        }
    }
}

fn sorted(vars: &FxHashSet<Var>) -> Vec<Var> {
    let mut vars = Vec::from_iter(vars.iter().copied());
    vars.sort_unstable_by_key(|var| var.register);
    vars
}

/// A variable that a loop's state gains.
struct Carried {
    initial: Var,
    state: Var,
    next: Var,
}

/// They go first, since a `for` keeps its counter last.
fn carry(loop_op: &mut Loop, arguments: &mut Vec<Var>, carried: &[Carried]) {
    arguments.splice(..0, carried.iter().map(|x| x.initial));
    loop_op.state.splice(..0, carried.iter().map(|x| x.state));
    loop_op.body.results.splice(1..1, carried.iter().map(|x| x.next));
    loop_op.controls_exit.splice(..0, carried.iter().map(|_| true));
}

/// The way to a nested step: its position, after the position and side of each enclosing branch.
type Path = Vec<usize>;

/// The only loop whose body reads `var`, if it runs at most once and nothing outside it reads
/// `var` but the steps before `from`, and those that define `ignored`.
fn sole_loop<'a>(
    mut block: &'a IrBlock,
    mut from: usize,
    var: Var,
    ignored: &FxHashSet<Var>,
) -> Option<(Path, &'a IrStep)> {
    let mut path = Path::new();
    loop {
        let mut readers =
            block.steps.iter().enumerate().skip(take(&mut from)).filter(|(_, step)| {
                step.free_vars.contains(&var) && !step.outputs.iter().any(|x| ignored.contains(x))
            });
        let (position, step) = readers.next().filter(|_| readers.next().is_none())?;
        (!block.results.contains(&var) && !step.arguments.contains(&var)).then_some(())?;
        path.push(position);
        let sides = match &step.op {
            IrOp::Loop(_) => return Some((path, step)),
            IrOp::If(sides) => sides,
            _ => return None,
        };
        let [then, otherwise] = sides.each_ref().map(|side| side.free_vars().contains(&var));
        (then != otherwise).then(|| path.push(otherwise.into()))?;
        block = &sides[usize::from(otherwise)];
    }
}

/// Edits the loop at the end of a path, and its initial state.
fn edit_loop(block: &mut IrBlock, path: &[usize], edit: impl FnOnce(&mut Loop, &mut Vec<Var>)) {
    let step = &mut block.steps[path[0]];
    match &mut step.op {
        IrOp::If(sides) => with_stack(|| edit_loop(&mut sides[path[1]], &path[2..], edit)),
        IrOp::Loop(loop_op) => edit(loop_op, &mut step.arguments),
        _ => {}
    }
    step.reanalyse();
}
