//! The checker's input, a query, and its compiled output.

use std::fmt;
use std::path::PathBuf;

use super::ModuleAssumptions;
use crate::program::{FunctionId, Program, Type, Value};
use crate::source::{Diagnostic, Span};

/// Identifies a module's source.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ModuleRef {
    Library(String),
    File(PathBuf),
}

impl fmt::Display for ModuleRef {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Library(name) => name.fmt(out),
            Self::File(path) => path.strip_prefix(".").unwrap_or(path).display().fmt(out),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub module: Option<ModuleRef>,
    /// A script or a rule's bare name. Defaults to the module's own script.
    pub text: Option<String>,
    pub settings: Vec<Setting>,
    /// One maps the outcome; several make it a record with a field named for each one's text.
    pub of: Vec<String>,
    pub given: Option<String>,
    /// The span of a modifier line.
    pub omitted_modifier: Option<Span>,
}

/// `attacker.dp=1`
#[derive(Clone, Debug)]
pub struct Setting {
    pub name: String,
    pub value: String,
}

/// A setting that takes each of several values in turn.
#[derive(Clone, Debug)]
pub struct SweepInput {
    pub name: String,
    pub ty: Type,
    pub values: Vec<Value>,
    /// A constant affects compilation, so the program uses its first value and the entry ignores
    /// its argument. Each other value needs a separate compilation.
    pub is_constant: bool,
    /// For records, each value's source text: `guards` is a better label than its fields.
    pub source_texts: Vec<String>,
}

impl SweepInput {
    /// The setting text that selects the value at `position`.
    pub fn text(&self, position: usize) -> String {
        self.source_texts
            .get(position)
            .cloned()
            .unwrap_or_else(|| self.ty.show(&self.values[position]))
    }
}

#[derive(Clone, Debug)]
pub struct CompiledQuery {
    pub program: Program,
    /// Applies the settings, evaluates the question, then applies `given` and `of`. Takes one
    /// argument per input. Numeric pools in its result are summed, at any depth.
    pub entry: FunctionId,
    pub inputs: Vec<SweepInput>,
    pub warnings: Vec<Diagnostic>,
    pub assumed: Vec<ModuleAssumptions>,
}
