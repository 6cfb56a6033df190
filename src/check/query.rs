//! The checker's input, a query, and its compiled output.
//!
//! `ModuleRef`, `Query` and `Setting` are part of the public API.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{ModuleAssumptions, normalise_path};
use crate::program::{FunctionId, Program, Type, Value};
use crate::source::paths::to_portable;
use crate::source::{Diagnostic, Span, Vocabulary};
use crate::syntax::words::is_identifier;

/// Where a module's text comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ModuleRef {
    /// One of the modules that come with wgr, such as `impetus`.
    Library(String),
    /// A rule file, which the loader supplies.
    File(PathBuf),
    /// A game and house rules for it, in any order, as if a file extended them all.
    Combined(Vec<ModuleRef>),
}

impl ModuleRef {
    /// The same module, with clean paths and no combination inside another.
    pub(crate) fn normalised(&self) -> Self {
        match self {
            Self::Library(_) => self.clone(),
            Self::File(path) => Self::File(normalise_path(path)),
            Self::Combined(_) => {
                Self::Combined(self.parts().into_iter().map(Self::normalised).collect())
            }
        }
    }

    /// The line with which a file in the current folder extends it.
    pub(crate) fn extends_line(&self) -> String {
        format!("extends {}", self.extends_operand())
    }

    /// What follows the `extends` of that line.
    pub(crate) fn extends_operand(&self) -> String {
        let operands = self.parts().into_iter().map(|part| match part {
            Self::File(path) => format!("\"{}\"", to_portable(path).replace('"', "\\\"")),
            library => library.to_string(),
        });
        operands.collect::<Vec<_>>().join(", ")
    }

    fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Combined(parts) => parts.iter().flat_map(Self::parts).collect(),
            single => vec![single],
        }
    }
}

impl fmt::Display for ModuleRef {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Library(name) => name.fmt(out),
            Self::File(path) => path.strip_prefix(".").unwrap_or(path).display().fmt(out),
            Self::Combined(parts) => {
                parts.iter().map(Self::to_string).collect::<Vec<_>>().join(" + ").fmt(out)
            }
        }
    }
}

/// What a roll, odds, a sweep, a diff or an impact is about.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Query {
    /// The module whose names are in scope.
    pub module: Option<ModuleRef>,
    /// A script or a rule's bare name. Defaults to the module's own script.
    pub text: Option<String>,
    /// Values for parameters, their fields, constants and free names.
    pub settings: Vec<Setting>,
    /// Expressions that map the outcome, which they see as `result`. Several give a list.
    pub of: Vec<String>,
    /// A condition that an outcome must meet to be counted.
    pub given: Option<String>,
    /// Play that is held fixed while the rest is solved, each as `WHAT=HOW`: see [`Self::play`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub plays: Vec<String>,
    /// Whether a play may name no decision, as it may in one of the programs that a study compares.
    #[serde(skip)]
    pub(crate) allows_idle_plays: bool,
    /// Whether it asks for best play, for which a game's inputs may not roll dice.
    #[serde(skip)]
    pub(crate) is_for_best_play: bool,
    /// The condition that picks a game's situations to list.
    #[serde(skip)]
    pub(crate) at: Option<String>,
    /// The condition that picks a sweep's cells.
    #[serde(skip)]
    pub(crate) filter: Option<String>,
    /// The span of a modifier line to leave out.
    #[serde(skip)]
    pub(crate) omitted_modifier: Option<Span>,
    #[serde(skip)]
    pub(crate) vocabulary: &'static Vocabulary,
}

/// A name and its value, such as `attacker.dp` and `1`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Setting {
    /// A parameter, a field of one, a constant, a cell such as `lasgun.range`, or a free name.
    pub name: String,
    /// An expression; for a sweep or a diff also a range, a list or `all`.
    pub value: String,
}

impl Setting {
    /// The parts of its name. A row's spelling is one part, with or without its quotes, which a
    /// shell takes off: `7.62mm MG.range` has two.
    pub(crate) fn path(&self) -> Vec<&str> {
        let name = &*self.name;
        if let (Some(open), Some(close)) = (name.find('"'), name.rfind("\"."))
            && open < close
            && (open == 0 || name[..open].ends_with('.'))
        {
            let (before, after) =
                (name[..open].split_terminator('.'), name[close + 2..].split('.'));
            return before.chain([&name[open..=close]]).chain(after).collect();
        }
        let names = name.rsplit('.').take_while(|part| is_identifier(part)).count();
        let mut path: Vec<_> = name.rsplitn(names + 1, '.').collect();
        path.reverse();
        path
    }

    /// Whether its name is a path, and not the start of a script.
    #[cfg(feature = "cli")]
    pub(crate) fn has_path(&self) -> bool {
        let path = self.path();
        let is_row = |part: &str| {
            let is_quoted = part.len() > 2 && part.starts_with('"') && part.ends_with('"');
            is_quoted || !(part.trim().is_empty() || part.contains(['"', '{', '[', '#', '\n']))
        };
        path.split_last()
            .is_some_and(|(last, rest)| is_identifier(last) && rest.iter().all(|x| is_row(x)))
    }
}

/// A setting that takes each of several values in turn.
#[derive(Clone, Debug)]
pub struct SweepInput {
    pub name: String,
    pub ty: Type,
    pub values: Vec<Value>,
    /// A constant or a cell affects compilation, so the program uses its first value and the entry ignores
    /// its argument. Each other value needs a [`Template`](super::Template), or a compilation of its own.
    pub is_constant: bool,
    /// For records, each value's source text: `guards` is a better label than its fields.
    pub source_texts: Vec<String>,
}

impl SweepInput {
    /// What people read for the value at `position`.
    pub fn label(&self, position: usize) -> String {
        self.source_texts
            .get(position)
            .cloned()
            .unwrap_or_else(|| self.ty.show(&self.values[position]))
    }

    /// The setting text that selects the value at `position`.
    pub fn text(&self, position: usize) -> String {
        self.source_texts
            .get(position)
            .cloned()
            .unwrap_or_else(|| self.ty.show_source(&self.values[position]))
    }
}

#[derive(Clone, Debug)]
pub struct CompiledQuery {
    pub program: Program,
    /// Applies the settings, evaluates the question, then applies `given` and `of`. Takes one
    /// argument per input. Numeric pools in its result are summed, at any depth.
    pub entry: FunctionId,
    /// Whether a sweep keeps a cell. It takes the entry's arguments, and rolls no dice.
    pub filter: Option<FunctionId>,
    pub inputs: Vec<SweepInput>,
    pub warnings: Vec<Diagnostic>,
    pub assumed: Vec<ModuleAssumptions>,
}
