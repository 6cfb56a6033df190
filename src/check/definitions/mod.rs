//! Demand-driven, memoised checking of the loaded modules' definitions.
//!
//! Declaration order therefore never matters, and a question pays only for the library rules that
//! it reaches. `None` for a definition means that an error in it has been reported.

mod column_words;
mod columns;
mod constants;
mod enums;
mod functions;
mod ladders;
mod record_names;
mod records;
mod signatures;

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use columns::{CellContent, CellValue, Column};
pub use constants::{Fixed, TypedConstant};
pub use enums::EnumInfo;

pub use records::RecordInfo;
pub use signatures::{Parameter, ParameterDefault, Signature};

use super::body::{LoweredFunction, SemanticInfo};
use super::member_reads::MemberRead;
use super::messages::error;
use super::question::BoundSetting;
use super::suggest::closest_match;
use super::symbol_table::{DefId, DefInfo, SymbolTable};
use super::template::Holes;
use crate::program::{FunctionId, Program};
use crate::source::{Cancellation, Diagnostic, Fix, Sources, Span, help, stack, with_stack};
use crate::syntax::{self, tree::Definition};

/// A suggestion scans every name, so the total is capped for files with very many errors.
const MAX_NAMES_COMPARED: usize = 200_000;

pub struct Definitions<'a> {
    pub sources: &'a Sources,
    pub symbols: &'a SymbolTable<'a>,
    /// The question's settings, since those on constants change the definitions.
    pub settings: &'a [BoundSetting<'a>],
    /// The modifier line that the question omits.
    pub omitted_modifier: Option<Span>,
    pub is_for_best_play: bool,
    /// Only while a sweep's template is being checked.
    pub holes: Option<Holes>,
    pub program: Program,
    pub diagnostics: Vec<Diagnostic>,
    /// Each reference to a definition's values.
    pub references: FxHashSet<(Span, DefId)>,
    /// Each read of an enum's column or a declared record's field.
    pub member_reads: Vec<MemberRead>,
    /// Collected only for an editor or a sheet.
    pub semantic_info: Option<SemanticInfo>,
    pub cancellation: Cancellation,
    /// The functions that work out a parameter's default at each call.
    pub defaults: Vec<FunctionId>,
    /// The question, once its fixed play is in the decisions. Nothing else is run with that play.
    pub played_question: Option<FunctionId>,
    /// The columns with dice, by the function that rolls them.
    pub rolled_columns: FxHashMap<FunctionId, Rc<Column>>,
    functions: functions::FunctionTable,
    signatures: DefMemo<Rc<Signature<'a>>>,
    records: DefMemo<Rc<RecordInfo<'a>>>,
    declared_enums: DefMemo<Rc<EnumInfo<'a>>>,
    /// By type id, including scripts' outcome enums.
    enums_by_id: FxHashMap<u32, Rc<EnumInfo<'a>>>,
    /// As declared, by position in the header.
    columns: DefMemo<Rc<Column>>,
    /// By the position of the last setting applied.
    set_columns: DefMemo<Rc<Column>>,
    column_enums: column_words::ColumnEnums<'a>,
    constants: DefMemo<TypedConstant>,
    names_compared: Cell<usize>,
    /// Once one evaluation hits a limit, no more are attempted: each might take as long.
    has_hit_limit: bool,
    /// The first function that is marked broken, and so must not be run.
    first_broken: Option<Span>,
}

/// A memo table keyed by definition and part number.
type DefMemo<T> = FxHashMap<(DefId, usize), MemoState<T>>;

enum MemoState<T> {
    InProgress,
    Done(Option<T>),
}

impl<'a> Definitions<'a> {
    pub fn new(
        sources: &'a Sources,
        symbols: &'a SymbolTable,
        settings: &'a [BoundSetting],
    ) -> Self {
        Self {
            sources,
            symbols,
            settings,
            omitted_modifier: None,
            is_for_best_play: false,
            holes: None,
            program: Program::default(),
            diagnostics: symbols.diagnostics.clone(),
            references: FxHashSet::default(),
            member_reads: Vec::new(),
            semantic_info: None,
            cancellation: Cancellation::default(),
            played_question: None,
            defaults: Vec::new(),
            functions: functions::FunctionTable::default(),
            signatures: DefMemo::default(),
            records: DefMemo::default(),
            declared_enums: DefMemo::default(),
            enums_by_id: FxHashMap::default(),
            columns: DefMemo::default(),
            set_columns: DefMemo::default(),
            rolled_columns: FxHashMap::default(),
            column_enums: column_words::ColumnEnums::default(),
            constants: DefMemo::default(),
            names_compared: Cell::new(0),
            has_hit_limit: false,
            first_broken: None,
        }
    }

    /// Checks every part of a definition.
    pub fn check(&mut self, def: DefId) {
        let span = self.symbols[def].name.span;
        match self.symbols[def].definition {
            _ if self.cancellation.is_requested() => {}
            Definition::Words(_) | Definition::Enum(_) => self.check_columns(def),
            Definition::Ladder { .. } => {
                self.check_columns(def);
                self.callee(def, span);
            }
            Definition::Record(_) => _ = self.record(def, span),
            Definition::Const { .. } => _ = self.constant(def, span),
            Definition::Error => {}
            _ => _ = self.callee(def, span),
        }
    }

    pub fn take_diagnostics(&mut self, lowered: &mut LoweredFunction) {
        self.diagnostics.append(&mut lowered.diagnostics);
        self.first_broken =
            self.first_broken.or(lowered.has_errors.then_some(lowered.function.span));
    }

    /// Ensures that a broken function always has an error. A diverging expression has the same type
    /// as an error placeholder, so code that depends on it may have been skipped silently.
    pub fn finish(&mut self) {
        if let Some(span) = self.first_broken.filter(|_| !self.has_errors()) {
            let message = "this leans on something that never gives a value";
            let help = "Look for a `fail`, an empty list or a rule that never ends, \
                        standing where a value is needed.";
            self.diagnostics.push(error("no-value", message, span, "somewhere in here").help(help));
        }
    }

    /// The program and its warnings, or all diagnostics if any is an error.
    pub fn into_program(self) -> Result<(Program, Vec<Diagnostic>), Vec<Diagnostic>> {
        let has_errors = self.has_errors();
        let diagnostics = sorted_unique(self.diagnostics);
        if has_errors { Err(diagnostics) } else { Ok((self.program, diagnostics)) }
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// The closest candidate to a misspelt name, while the comparison budget lasts.
    pub fn suggest<'n>(
        &self,
        name: &str,
        names: impl IntoIterator<Item = &'n str>,
    ) -> Option<&'n str> {
        let counted = names.into_iter().inspect(|_| self.names_compared.update(|n| n + 1));
        (self.names_compared.get() <= MAX_NAMES_COMPARED).then(|| closest_match(name, counted))?
    }

    /// Runs `compute` on the first request for `key`, and reports a cyclic dependency.
    fn memoise<T: Clone>(
        &mut self,
        memo: fn(&mut Self) -> &mut DefMemo<T>,
        key: (DefId, usize),
        asked_at: Span,
        compute: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let result = match memo(self).get(&key) {
            Some(MemoState::Done(result)) => return result.clone(),
            Some(MemoState::InProgress) => self.reject(self.cycle_error(key.0, asked_at)),
            None if stack::overflows(1, asked_at) => self.reject(Cancellation::diagnostic()),
            None => {
                memo(self).insert(key, MemoState::InProgress);
                with_stack(|| compute(self))
            }
        };
        memo(self).insert(key, MemoState::Done(result.clone()));
        result
    }

    pub fn cycle_error(&self, def: DefId, asked_at: Span) -> Diagnostic {
        let name = self.symbols[def].name;
        let message = format!("`{}` is defined in terms of itself", name.text);
        let DefInfo { entry, previous, .. } = self.symbols[def];
        let help = match previous.filter(|_| entry.spans[0].contains(asked_at)) {
            Some(old) if self.symbols[old].name != name => {
                help!(
                    "For the base's version, write {}.",
                    Fix::before(asked_at, "base.").amid("", &name.text)
                )
            }
            _ => "Break the circle: write one of the values out in full.".into(),
        };
        error("circular-definition", message, asked_at, format!("this needs `{}`", name.text))
            .label(name.span, "which cannot be worked out without it")
            .help(help)
    }

    pub fn reject<T>(&mut self, diagnostic: Diagnostic) -> Option<T> {
        self.diagnostics.push(diagnostic);
        None
    }
}

/// Removes duplicates, sorts by span, and keeps to the limit on errors in each file.
pub fn sorted_unique(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut seen = FxHashSet::default();
    diagnostics.retain(|x| seen.insert((x.span(), x.code, x.message.clone())));
    diagnostics.sort_by_cached_key(Diagnostic::span);
    let mut errors = FxHashMap::<_, usize>::default();
    diagnostics.retain_mut(|diagnostic| {
        let Some(span) = diagnostic.span().filter(|_| diagnostic.is_error()) else { return true };
        let earlier = *errors.entry(span.file).and_modify(|count| *count += 1).or_default();
        if earlier == syntax::DIAGNOSTIC_LIMIT.max {
            *diagnostic = *syntax::too_many_errors(span);
        }
        earlier <= syntax::DIAGNOSTIC_LIMIT.max
    });
    diagnostics
}
