//! Differential tests of the exact engine and the sampler against the reference evaluator.
//!
//! The random programs are source text, so the parser and the checker are tested too. The seed is
//! fixed, except in [`long_run`]; `PROPTEST_RNG_SEED` changes it, and `PROPTEST_CASES` (256 unless
//! set) scales the number of programs. Each test prints a [`Tally`] of what it covered and skipped.
//! They are not under `tests/` because they use the engines' internals.

mod differential;
mod games;
mod oracle;
mod programs;
mod replays;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestCaseResult, TestRunner};

use crate::check::{Checker, CompiledQuery, ModuleRef, Query, Setting};
use crate::program::Value;
use crate::source::{Loader, Sources};
use programs::GeneratedCase;

struct CompiledCase<'a> {
    compiled: &'a CompiledQuery,
    sources: &'a Sources,
    /// Each list of arguments that the question is asked with.
    arguments: Vec<[Value; 1]>,
    is_unbounded: bool,
    labels: RefCell<Labels>,
}

impl CompiledCase<'_> {
    /// Counts this program under the label, once.
    fn label(&self, label: impl Into<String>) {
        self.labels.borrow_mut().insert(label.into());
    }
}

/// How many programs were run, and how many of them got each label.
#[derive(Debug, Default)]
struct Tally {
    programs: u32,
    labels: BTreeMap<String, u32>,
}

impl Tally {
    /// The percentage of programs with the label.
    fn percent(&self, label: &str) -> f64 {
        f64::from(100 * self.labels.get(label).unwrap_or(&0)) / f64::from(self.programs)
    }
}

type Labels = BTreeSet<String>;
type Property = fn(&CompiledCase) -> TestCaseResult;

const SEED: u64 = 1;

#[test]
#[ignore = "takes fresh seeds and a long time"]
fn long_run() {
    for round in 0..100 {
        let seed = RandomState::new().hash_one(round);
        for is_unbounded in [false, true] {
            for_each_program(seed, is_unbounded, differential::check_every_plan);
            for_each_program(seed, is_unbounded, replays::check_replays);
        }
        games::check_generated_games(seed);
        games::check_graphs(seed);
    }
}

/// Runs `test` on many programs. `is_unbounded` allows unbounded loops, recursion and dice.
fn for_each_program(seed: u64, is_unbounded: bool, test: Property) -> Tally {
    let (cost, generate) = (if is_unbounded { 8 } else { 4 }, GeneratedCase::new);
    for_each(seed, cost, |tape| generate(tape, is_unbounded), |x| run(x, is_unbounded, test))
}

/// Runs `test` on cases that are made from random tapes. Each stands for `cost` usual cases.
fn for_each<Case: Debug>(
    seed: u64,
    cost: u32,
    generate: impl Fn(&[u8]) -> Case,
    test: impl Fn(&Case) -> Result<Labels, TestCaseError>,
) -> Tally {
    let mut config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    let seed = if let RngSeed::Fixed(given) = config.rng_seed { given } else { seed };
    // Printed first, so that it is known after a hang or a crash too.
    let cases = config.cases;
    println!("PROPTEST_RNG_SEED={seed} PROPTEST_CASES={cases} cargo test --lib property_tests");
    config.cases = cases.div_ceil(cost);
    config.rng_seed = RngSeed::Fixed(seed);
    (config.max_shrink_iters, config.max_shrink_time) = (10_000, 20_000);
    let tapes = proptest::collection::vec(any::<u8>(), 200..1200);
    let cases = tapes.prop_map(|tape| generate(&tape));
    let tally = RefCell::new(Tally::default());
    let outcome = TestRunner::new(config).run(&cases, |case| {
        let labels = test(&case)?;
        for skip in labels.iter().filter(|label| label.starts_with("skipped")) {
            println!("{skip}, in {case:?}");
        }
        let mut tally = tally.borrow_mut();
        tally.programs += 1;
        labels.into_iter().for_each(|x| *tally.labels.entry(x).or_default() += 1);
        Ok(())
    });
    outcome.unwrap_or_else(|disagreement| panic!("with seed {seed}: {disagreement}"));
    println!("{:#?}", tally.borrow());
    tally.take()
}

/// Compiles a case, and gives the labels that `test` put on it.
fn run(
    case: &GeneratedCase,
    is_unbounded: bool,
    test: impl Fn(&CompiledCase) -> TestCaseResult,
) -> Result<Labels, TestCaseError> {
    let mut checker = Checker::new(case);
    let compiled = &checker.compile(&query(case)).map_err(|errors| {
        let first = errors.iter().find(|error| error.is_error());
        let summary = first.map(|x| (&x.message, x.span().map(|at| checker.sources().text(at))));
        TestCaseError::fail(format!("refused: {summary:?}"))
    })?;
    let arguments = compiled.inputs[0].values.iter().map(|n| [n.clone()]).collect();
    let (sources, labels) = (checker.sources(), RefCell::default());
    let case = CompiledCase { compiled, sources, arguments, is_unbounded, labels };
    test(&case).map(|()| case.labels.take())
}

fn query(case: &GeneratedCase) -> Query {
    let query = Query {
        module: Some(ModuleRef::File("generated.wgr".into())),
        text: Some("main".into()),
        settings: vec![Setting { name: "n".into(), value: "1..2".into() }],
        of: case.of.clone(),
        given: case.given.clone(),
        ..Query::default()
    };
    case.plays.iter().fold(query, |query, (what, how)| query.play(what, how))
}

impl Loader for GeneratedCase {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Ok(if path.ends_with("guns.csv") { programs::GUNS } else { &self.text }.into())
    }
}
