//! Differential tests of the exact engine and the sampler against the reference evaluator.
//!
//! The random programs are source text, so the parser and the checker are tested too. The seed is
//! fixed; `PROPTEST_CASES` (256 unless set) scales the number of programs, and `PROPTEST_RNG_SEED`
//! selects others. They are not under `tests/` because they use the engines' internals.

mod differential;
mod oracle;
mod programs;
mod replays;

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
}

/// Runs `test` on many programs. `is_unbounded` allows unbounded loops, recursion and dice.
fn for_each_program(is_unbounded: bool, test: impl Fn(&CompiledCase) -> TestCaseResult) {
    let mut config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    // A program costs far more than the usual case, and an unbounded one more still.
    config.cases = config.cases.div_ceil(if is_unbounded { 16 } else { 4 });
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config.max_shrink_iters = 10_000;
    let tapes = proptest::collection::vec(any::<u8>(), 200..1200);
    let cases = tapes.prop_map(|tape| GeneratedCase::new(&tape, is_unbounded));
    let outcome = TestRunner::new(config).run(&cases, |case| {
        let mut checker = Checker::new(&case);
        let compiled = checker.compile(&query(&case));
        let compiled = compiled.map_err(|errors| {
            let first = errors.iter().find(|error| error.is_error());
            let summary = first
                .map(|error| (&error.message, error.span().map(|at| checker.sources().text(at))));
            TestCaseError::fail(format!("refused: {summary:?}"))
        })?;
        let arguments = compiled.inputs[0].values.iter().map(|n| [n.clone()]).collect();
        test(&CompiledCase { compiled: &compiled, sources: checker.sources(), arguments })
    });
    if let Err(disagreement) = outcome {
        panic!("{disagreement}");
    }
}

fn query(case: &GeneratedCase) -> Query {
    Query {
        module: Some(ModuleRef::File("generated.wgr".into())),
        text: Some("main".into()),
        settings: vec![Setting { name: "n".into(), value: "1..2".into() }],
        of: case.of.clone(),
        given: case.given.clone(),
        ..Query::default()
    }
}

impl Loader for GeneratedCase {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Ok(self.text.clone().into_bytes())
    }
}
