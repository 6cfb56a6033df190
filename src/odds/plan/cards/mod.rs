//! Lumping: merges the cards that a program cannot tell apart, and the orders of a hand.
//!
//! A flow analysis of the checked tree finds what is observed of each deck's items. Wherever a deck
//! is made, [`flatten`](super::flatten) then maps its cards to representatives of their classes.
//! It also sorts each hand whose order is not observed, and makes a pool of each such comprehension
//! of [like rolls](like_rolls) that is sorted.
//!
//! The [`tracer`] records the [`flows`], their [`unary`] tests and whether a loop reads their
//! [`order`]. Those give the [`classes`].
//!
//! `without` compares whole cards. It observes nothing only if the cards were drawn from that very
//! deck, since the deck then holds as many of their class.

mod classes;
mod flows;
mod like_rolls;
mod order;
mod tracer;
mod unary;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use classes::CardClasses;
use classes::View;
use flows::{Flow, Test};
pub use like_rolls::as_simple_comprehension;
use tracer::Tracer;

use crate::program::{Expr, ExprKind, FunctionId, Op, Program, Type};

/// Expressions are known by their addresses in the program.
#[derive(Default)]
pub struct Lumpings {
    /// What to do to the value of an expression.
    pub classes: FxHashMap<*const Expr, Arc<CardClasses>>,
    /// The comprehensions to roll as pools.
    pub pools: FxHashSet<*const Expr>,
}

pub fn find_lumpings(program: &Program, entry: FunctionId) -> Lumpings {
    let functions = program.reachable_from(&[entry]);
    let (mut draws, mut sorts, mut collects) = (false, false, false);
    for &id in &functions {
        program[id].body.walk(&mut |expr| match expr.kind {
            ExprKind::Draw { .. } => draws = true,
            ExprKind::Op(Op::Sorted, _) => sorts = true,
            ExprKind::Collect(_) => collects = true,
            _ => {}
        });
    }
    if !(draws || sorts && collects) {
        return Lumpings::default();
    }
    let mut tracer = Tracer::new(program, entry);
    functions.into_iter().for_each(|id| tracer.trace_function(id));
    let Tracer { mut flows, lists, decks, locals, sorted, like_rolls, .. } = tracer;
    let cards: Vec<_> = decks.iter().map(|deck| flows.item(*deck)).collect();
    let items: Vec<_> = lists.iter().map(|(_, _, list)| flows.item(*list)).collect();
    flows.settle();
    let [decks, cards, sorted] = [decks, cards, sorted]
        .map(|all| all.into_iter().map(|x| flows.root(x)).collect::<FxHashSet<_>>());

    let (mut lumpings, mut inherited) = (Lumpings::default(), FxHashMap::default());
    // A list that is never sorted is served as well by its running folds.
    for (expr, list) in like_rolls {
        if sorted.contains(&flows.root(list)) && !flows.is_ordered(list) {
            lumpings.pools.insert(expr);
        }
    }
    for ((function, expr, list), item) in lists.into_iter().zip(items) {
        let Type::List(ty) = &expr.ty else { continue };
        if !cards.contains(&flows.root(item)) {
            continue;
        }
        let is_hand = matches!(expr.kind, ExprKind::Draw { .. });
        let (mut view, mut inputs) = (View::Whole, Vec::new());
        if !is_hand && decks.contains(&flows.root(list)) {
            // A card that can reach another call of this function may meet other inputs there.
            let inherited = inherited.entry(function).or_insert_with(|| {
                let parameters = 0..program[function].parameter_count;
                let is_recursive =
                    program.reachable_from(&program[function].callees()).contains(&function);
                let parameters = parameters.filter_map(|at| locals.get(&(function, at)).copied());
                (!is_recursive).then(|| flows.closure(parameters.collect()))
            });
            let mut admits = |flow: Flow, test: &Test| {
                let is_local = inherited.as_ref().is_some_and(|all| !all.contains(&flow));
                let is_known = test.inputs.is_empty() || test.function == function && is_local;
                inputs.extend(test.inputs.iter().filter(|_| is_known));
                is_known
            };
            view = flows.view_of_items(list, ty, &mut admits);
        }
        inputs.sort_unstable();
        inputs.dedup();
        let sorts = !flows.is_ordered(list);
        let is_shuffled = is_hand || matches!(expr.kind, ExprKind::Op(Op::Concat, _));
        if !view.is_whole() || sorts && is_shuffled {
            lumpings.classes.insert(expr, Arc::new(CardClasses { view, inputs, sorts }));
        }
    }
    lumpings
}
