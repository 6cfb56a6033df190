//! Tests that long jobs poll for cancellation as they go, by counting polls against work.

use std::sync::{Arc, Mutex, atomic::AtomicU64, atomic::Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::{budget::POLL_WORK, *};
use crate::check::{Checker, Query, Setting};
use crate::odds::{Precision::Floats, Precision::Fractions, row_set::RowSet, sample};
use crate::source::{Cancellation, Loader};

struct NoFiles;

impl Loader for NoFiles {
    fn read(&self, _: &std::path::Path) -> std::io::Result<Vec<u8>> {
        Err(std::io::ErrorKind::NotFound.into())
    }
}

fn plan(text: &str, hook: impl Fn() -> bool + Send + Sync + 'static) -> Plan {
    let query = Query { text: Some(text.into()), ..Query::default() };
    let compiled = Checker::new(&NoFiles).compile(&query).unwrap();
    Plan::new(&compiled.program, compiled.entry)
        .with_cancellation(Cancellation::default().when(hook))
}

#[test]
fn a_game_that_is_too_large_names_what_grows() {
    let text = "you want most result\npot = 0\n\
                while (you choose \"again\") { face = d6; if face == 1 then return 0; pot += face }\npot";
    let plan = plan(text, || false);
    let mut solver = ExactSolver::new(&plan, Floats);
    solver.set_budget(1_000_000);
    let Err(SolveError::Game(error)) = solver.solve(&[]) else { panic!("it was not refused") };
    assert!(error.to_diagnostic().help.unwrap().contains("`pot`"));
}

/// Each spends most of its work in one job that is charged in advance.
const QUESTIONS: [(&str, Precision); 7] = [
    ("1000d20", Floats),
    ("200d20", Fractions),
    ("(d500 * 2) + (d500 * 3)", Floats),
    ("30d10 + 30d12", Fractions),
    ("(60d6).highest(30).sum()", Fractions),
    ("x = 600d6\nx.count(6) > x.count(5)", Floats),
    ("x = d90000\nx * x > 9", Floats),
];

#[test]
fn every_method_polls_in_step_with_its_work_and_stops_at_any_poll() {
    for (text, precision) in QUESTIONS {
        let (polls, last) = (Arc::new(AtomicU64::new(0)), Arc::new(AtomicU64::new(u64::MAX)));
        let (counted, stop) = (Arc::clone(&polls), Arc::clone(&last));
        let plan = plan(text, move || counted.fetch_add(1, Relaxed) == stop.load(Relaxed));

        let mut solver = ExactSolver::new(&plan, precision);
        let solution = solver.solve(&[]).unwrap();
        let spent = solver.fractions.as_ref().map_or(solver.spent(), |x| x.budget.spent());
        let count = polls.swap(0, Relaxed);
        assert!(spent > 8 * POLL_WORK && count > spent / POLL_WORK / 3, "{text}: {count}, {spent}");

        last.store(count / 2, Relaxed);
        let mut solver = ExactSolver::new(&plan, precision);
        assert!(matches!(solver.solve(&[]), Err(SolveError::Cancelled)), "{text}");
        assert_eq!(polls.load(Relaxed), count / 2 + 1, "{text}: it went on");
        assert_eq!(solver.solve(&[]).unwrap(), solution, "{text}: the memo was spoilt");
    }
}

#[test]
fn a_job_that_cannot_fit_is_refused_before_its_work() {
    let questions = [
        ("10000d6.sorted()", Floats),
        ("100000d1000", Floats),
        ("100000d{1, 1000, 1000000}", Floats),
        ("1000d100.extra(2+)", Floats),
        ("d50000 * d50000", Floats),
        ("x = d50000\nx * x * d50000", Fractions),
        ("20000d6", Fractions),
    ];
    for (text, precision) in questions {
        let polls = Arc::new(AtomicU64::new(0));
        let counted = Arc::clone(&polls);
        let plan = plan(text, move || counted.fetch_add(1, Relaxed) > MAX_WORK / POLL_WORK / 50);
        let result = ExactSolver::new(&plan, precision).solve(&[]);
        assert!(matches!(result, Err(SolveError::OverBudget)), "{text}: {polls:?}");
    }
}

#[test]
fn a_hasty_budget_drops_only_what_shows_no_end_and_may_be_told_to_persist() {
    let solve = |text: &str, persists: bool| {
        let (plan, mut is_doubted) = (plan(text, || false), false);
        let mut solver = ExactSolver::new(&plan, Floats);
        solver.budget = Budget::default().hasty(100_000);
        let result = solver.solve_persisting(&[], || {
            is_doubted = true;
            persists
        });
        (result.ok().map(|solution| solution.outcomes.len()), is_doubted)
    };
    assert_eq!(solve("x = 1\nwhile x > 0 { x += 3 * d2 - 4 }\nx", false), (None, true));
    assert_eq!(solve("x = 0\nfor _ in 1..1000000 { x += d6 }\nx", false), (None, true));
    // From 100 to 600.
    assert_eq!(solve("x = 0\nfor _ in 1..100 { x += d6 }\nx", false), (Some(501), false));
    // 9,000 or 9,001.
    assert_eq!(solve("x = 0\nwhile x < 9000 { x += d2 }\nx", true), (Some(2), true));
}

#[test]
fn a_long_table_costs_the_logarithm_of_its_length_to_look_up() {
    let work = |rows: u64| {
        let arms: String = (1..=rows).map(|row| format!("{row} => {}\n", row % 7)).collect();
        let plan = plan(&format!("match d{rows} {{\n{arms}}}"), || false);
        let mut solver = ExactSolver::new(&plan, Floats);
        assert_eq!(solver.solve(&[]).unwrap().outcomes.len(), 7);
        solver.spent()
    };
    assert!(work(3000) < 20 * work(300));
}

#[test]
fn an_answer_does_not_depend_on_what_was_solved_before() {
    let settings = vec![Setting { name: "n".into(), value: "1..40".into() }];
    let text = Some("x = 0\nfor i in 1..n { x = max(x, (10 * i) d6) }\nx > 500".into());
    let compiled = Checker::new(&NoFiles).compile(&Query { text, settings, ..Query::default() });
    let compiled = compiled.unwrap();
    let plan = Plan::new(&compiled.program, compiled.entry);
    let new_solver = || {
        let mut solver = ExactSolver::new(&plan, Floats);
        solver.set_budget(1_000_000);
        solver
    };
    let answer = |solver: &mut ExactSolver, n| solver.solve(&[Value::Int(n)]).ok();
    let alone: Vec<_> = (1..12).map(|n| answer(&mut new_solver(), n)).collect();
    assert!(alone[0].is_some() && alone[10].is_none(), "the budget must matter");
    let mut shared = new_solver();
    assert_eq!((1..12).map(|n| answer(&mut shared, n)).collect::<Vec<_>>(), alone);
}

#[test]
fn a_tail_that_grows_steadily_needs_no_second_pass() {
    let count = "n = 0\nwhile d6 > 2 { n += 1 }\nn";
    let nested = "n = 0\nwhile d6 > 5 { while d6 > 5 { n += 1 } }\nn";
    for text in ["d6!", "10d6! - d6!", "d6! / 2", "9d6.extra(6).count(5+)", count, nested] {
        let plan = plan(text, || false);
        let mut solver = ExactSolver::new(&plan, Floats);
        let solution = solver.solve(&[]).unwrap();
        assert!(solution.mean().is_some() && solution.truncated > Some(1e-17), "{text}");
        assert!(!plan.exact_code().may_fail_in_tail, "{text}");
    }
}

#[test]
fn a_long_sort_is_stable() {
    let key = |position: usize| position * 7919 % 1000;
    let mut expected: Vec<_> = (0..20_000).collect();
    expected.sort_by_key(|position| key(*position));
    let order = Budget::default().argsort(0..20_000, &|x, y| key(x).cmp(&key(y)));
    assert_eq!(order.unwrap(), expected);
}

#[test]
fn rows_keep_their_positions_while_a_large_index_grows() {
    let mut rows = RowSet::new(1);
    for number in 0..300_000 {
        assert_eq!([number, number / 3].map(|x| rows.intern(&[x]) as i64), [number, number / 3]);
    }
}

/// `cargo test --release --lib longest_gap -- --ignored --nocapture`
#[test]
#[ignore = "a benchmark"]
#[expect(clippy::disallowed_methods, reason = "it measures time")]
fn longest_gap_between_polls() {
    let workloads = include_str!("../../../benches/cancellation.wgr").split("\n\n");
    for text in workloads.skip(1) {
        let [floats, fractions, sampled] = [Some(Floats), Some(Fractions), None].map(|precision| {
            let (start, gaps) = (Instant::now(), Arc::new(Mutex::new([Duration::ZERO; 2])));
            let shared = Arc::clone(&gaps);
            let plan = plan(text, move || {
                let ([last, longest], now) = (&mut *shared.lock().unwrap(), start.elapsed());
                (*longest, *last) = (now.saturating_sub(*last).max(*longest), now);
                now.as_secs() >= 3
            });
            let _answer = match precision {
                Some(precision) => ExactSolver::new(&plan, precision).solve(&[]),
                None => sample(&plan, &[], 1_000_000, 1, &|_| {}),
            };
            // The last gap includes stopping, and freeing the solver.
            plan.cancellation.is_requested();
            gaps.lock().unwrap()[1].as_millis()
        });
        let name = text.lines().next().unwrap_or_default();
        println!("floats {floats:4} ms, fractions {fractions:4} ms, sampled {sampled:4} ms {name}");
    }
}
