//! Lowers each of a module's tests to a function with no parameters.

use rustc_hash::FxHashMap;

use super::body::{BodyChecker, FunctionSpec};
use super::definitions::Definitions;
use super::messages::duplicate;
use super::symbol_table::ScopeId;
use crate::program::{FunctionId, FunctionKind, Program};
use crate::source::Diagnostic;

/// An error-free module and its own tests, in source order.
pub struct TestSuite {
    pub program: Program,
    /// Each function's name and span are its test's title.
    pub tests: Vec<FunctionId>,
    pub warnings: Vec<Diagnostic>,
}

pub fn check_tests(defs: &mut Definitions, scope: ScopeId) -> Vec<FunctionId> {
    let mut titles = FxHashMap::default();
    let symbols = defs.symbols;
    let tests = symbols[scope].tests.iter().map(|&(title, ast)| {
        // Snapshots are keyed by title.
        if let Some(first) = titles.insert(&title.text, title.span) {
            defs.diagnostics.push(duplicate("test title", &title.text, title.span, first));
        }
        let (name, kind) = (title.text.clone(), FunctionKind::Test);
        let spec = FunctionSpec { name, kind, ..FunctionSpec::hidden(scope, title.span) };
        let lowered = BodyChecker::lower(defs, spec, |body| body.lower_test(ast));
        defs.add_function(lowered)
    });
    tests.collect()
}
