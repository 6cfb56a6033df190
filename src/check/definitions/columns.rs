//! The columns of enums and ladders, whose cells are plain values, dice or missing.
//!
//! Equal cells are checked once and share one [`CellValue`], so the cost of a column follows its
//! distinct cells and not its rows. A cell with dice becomes a function with no parameters.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Definitions, EnumInfo, Fixed};
use crate::check::body::{BodyChecker, ColumnAccess, FunctionSpec, LoweredFunction, PoolInfo};
use crate::check::coverage::narrowest_type;
use crate::check::ir_builders::constant_value;
use crate::check::messages::error;
use crate::check::question::apply_cell_setting;
use crate::check::symbol_table::{DefId, DefInfo, ScopeId};
use crate::check::types::{join, without_bounds};
use crate::program::{Expr, ExprKind, Function, FunctionId, Op, Type, Value};
use crate::source::{Diagnostic, Span, limits, with_stack};
use crate::syntax::tree::{self, Cell, CellKind, DeferredColumn, TypeKind};

pub struct Column {
    /// For a field of the cells, a path: `keywords.rapid_fire`.
    pub name: String,
    /// The heading.
    pub span: Span,
    /// The type that the block after `from` gives it.
    pub declared: Option<Type>,
    pub ty: Type,
    /// The distinct cells.
    pub values: Vec<CellValue>,
    /// For each word, its cell's position in `values`, or the error for reading a missing cell.
    pub cells: Vec<Result<usize, Arc<Diagnostic>>>,
    /// Built at the first read.
    pub access: OnceCell<ColumnAccess>,
    fields: RefCell<FxHashMap<usize, Rc<Self>>>,
}

#[derive(Clone)]
pub struct CellValue {
    pub content: CellContent,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone)]
pub enum CellContent {
    Plain(Value),
    Rolled(FunctionId),
    /// A record with dice in some field. Reading one field rolls no other.
    Fields(Vec<CellValue>),
}

/// `Err(None)` means that the error was already reported.
type CheckedCell = Result<CellValue, Option<Diagnostic>>;

impl Column {
    pub fn new(
        (name, span): (String, Span),
        declared: Option<Type>,
        values: Vec<CellValue>,
        cells: Vec<Result<usize, Arc<Diagnostic>>>,
    ) -> Rc<Self> {
        let joined = values.iter().map(|x| x.ty.clone()).reduce(|x, y| join(&x, &y).unwrap_or(x));
        // The cells' own bounds are the narrower.
        let ty = match (&declared, joined) {
            (None | Some(Type::Int(_)), Some(joined)) => joined,
            _ => declared.clone().unwrap_or(Type::INT),
        };
        let (access, fields) = Default::default();
        Rc::new(Self { name, span, declared, ty, values, cells, access, fields })
    }

    /// `None` if the cell is missing.
    pub fn cell(&self, word: u32) -> Option<&CellValue> {
        Some(&self.values[*self.cells[word as usize].as_ref().ok()?])
    }

    /// The column of one field of each cell, unless some cell rolls for its whole record.
    pub fn field(&self, position: usize) -> Option<Rc<Self>> {
        if let Some(known) = self.fields.borrow().get(&position) {
            return Some(known.clone());
        }
        let Type::Record(record) = &self.ty else { return None };
        let values = self.values.iter().map(|value| value.field(position));
        let heading = (format!("{}.{}", self.name, record.fields[position].name), self.span);
        let declared = Some(record.fields[position].ty.clone());
        let declared = declared.filter(|ty| !matches!(ty, Type::Pool(_)));
        let field =
            Self::new(heading, declared, values.collect::<Option<_>>()?, self.cells.clone());
        self.fields.borrow_mut().insert(position, field.clone());
        Some(field)
    }
}

impl CellValue {
    pub fn plain(&self) -> Option<&Value> {
        if let CellContent::Plain(value) = &self.content { Some(value) } else { None }
    }

    pub fn field(&self, position: usize) -> Option<Self> {
        match (&self.content, &self.ty) {
            (CellContent::Fields(fields), _) => Some(fields[position].clone()),
            (CellContent::Plain(value), Type::Record(record)) => Some(Self {
                content: CellContent::Plain(value.items()[position].clone()),
                ty: record.fields[position].ty.clone(),
                span: self.span,
            }),
            _ => None,
        }
    }

    pub fn from_fields(fields: Vec<Self>, ty: Type, span: Span) -> Self {
        let plain: Option<_> = fields.iter().map(|field| field.plain().cloned()).collect();
        let content = plain.map(|values| CellContent::Plain(Value::Record(values)));
        Self { content: content.unwrap_or(CellContent::Fields(fields)), ty, span }
    }
}

impl<'a> Definitions<'a> {
    /// Checks the columns written between bars. A spreadsheet's are checked only when read.
    pub fn check_columns(&mut self, def: DefId) {
        let span = self.symbols[def].name.span;
        let Some(words) = self.enum_info(def, span) else { return };
        for &column in &words.columns {
            if deferred_columns(&words, column.1).next().is_none() {
                self.column(&words, column, span);
            }
        }
    }

    /// One of `words.columns`, after any settings on its cells.
    pub fn column(
        &mut self,
        words: &EnumInfo<'a>,
        column: (&str, usize),
        use_span: Span,
    ) -> Option<Rc<Column>> {
        self.column_before(self.settings.len(), words, column, use_span)
    }

    /// The column as the settings before the one at `position` leave it.
    pub fn column_before(
        &mut self,
        position: usize,
        words: &EnumInfo<'a>,
        column: (&str, usize),
        use_span: Span,
    ) -> Option<Rc<Column>> {
        let def = words.def();
        self.references.insert((use_span, def));
        let Some(last) = self.settings[..position].iter().rposition(|x| x.sets(def, column.0))
        else {
            let compute = |defs: &mut Self| defs.declared_column(words, column);
            return self.memoise(|defs| &mut defs.columns, (def, column.1), use_span, compute);
        };
        self.memoise(
            |defs| &mut defs.set_columns,
            (def, last),
            use_span,
            |defs| {
                let before = defs.column_before(last, words, column, use_span)?;
                apply_cell_setting(defs, last, words, &before)
            },
        )
    }

    /// A column that has been checked already, which an unread one of a spreadsheet has not.
    pub fn checked_column(&self, words: &EnumInfo, column: usize) -> Option<Rc<Column>> {
        match self.columns.get(&(words.def(), column))? {
            super::MemoState::Done(column) => column.clone(),
            super::MemoState::InProgress => None,
        }
    }

    /// The column with dice that `read` reads, and the word that picks the row.
    pub fn rolled_read<'e>(&self, read: &'e Expr) -> Option<(&Column, &'e Expr)> {
        let ExprKind::Call(roller, arguments) = &read.kind else { return None };
        let column = self.rolled_columns.get(roller)?;
        let ExprKind::Op(_, operands) = &arguments.first()?.1.kind else { return None };
        Some((column, operands.first()?))
    }

    /// The cell with dice that `read` rolls, if its row is a constant.
    pub(super) fn known_cell(&self, read: &Expr) -> Option<Span> {
        let (column, word) = self.rolled_read(read)?;
        Some(column.cell(constant_value(word)?.as_int() as u32)?.span)
    }

    /// A cell may read other columns.
    fn declared_column(
        &mut self,
        words: &EnumInfo<'a>,
        (name, column): (&str, usize),
    ) -> Option<Rc<Column>> {
        let DefInfo { name: owner, scope, .. } = self.symbols[words.def()];
        let (mut declared, mut is_sound, mut has_tags) = (None, true, false);
        let mut sheets: Vec<_> = deferred_columns(words, column).collect();
        sheets.dedup_by(|one, other| std::ptr::eq(*one, *other));
        for sheet in sheets {
            let found = &sheet.parsed().diagnostics;
            is_sound &= !found.iter().any(Diagnostic::is_error);
            self.diagnostics.extend(found.iter().cloned());
            let written = sheet.declaration.as_ref().and_then(|field| field.ty.as_ref());
            has_tags |= written.is_some_and(|ty| self.is_tags(scope, ty));
            declared = declared
                .or_else(|| self.column_words(scope, sheet))
                .or_else(|| Some(self.resolve_type(scope, written.filter(|_| !has_tags)?)));
        }
        if !is_sound || declared == Some(Type::Never) {
            return None;
        }
        let (distinct, by_row) = self.distinct_cells(words, column);
        let spec = FunctionSpec::hidden(scope, owner.span);
        let checked = self.check_cells(spec, &distinct, name, (declared.as_ref(), has_tags))?;
        let mut values = Vec::new();
        let positions = checked.into_iter().map(|cell| {
            values.push(cell?);
            Ok(values.len() - 1)
        });
        let positions: Vec<_> = positions.collect();
        let by_row = by_row.into_iter().map(|cell| positions[cell?].clone());
        let cells = self.cells_by_word(words, (name, column), &values, by_row.collect())?;
        Some(Column::new((name.into(), owner.span), declared, values, cells))
    }

    /// Those of `words.columns` that are typed `Tags`.
    pub fn tag_columns(&mut self, words: &EnumInfo<'a>, use_span: Span) -> Vec<Rc<Column>> {
        let scope = self.symbols[words.def()].scope;
        let columns = words.columns.iter().filter_map(|&column| {
            let sheets = deferred_columns(words, column.1);
            let mut types = sheets.filter_map(|sheet| sheet.declaration.as_ref()?.ty.as_ref());
            types.any(|ty| self.is_tags(scope, ty)).then(|| self.column(words, column, use_span))?
        });
        columns.collect()
    }

    /// Whether the type is `Tags`, whose fields the cells decide.
    fn is_tags(&self, scope: ScopeId, written: &tree::Type) -> bool {
        matches!(&written.kind, TypeKind::Named(path)
            if matches!(&path[..], [only] if only.text == "Tags"))
            && !self.symbols.scope_at(scope, written.span).types.contains_key("Tags")
    }

    /// The cells that differ, and each row's position among them.
    fn distinct_cells(
        &self,
        words: &EnumInfo<'a>,
        column: usize,
    ) -> (Vec<&'a Cell>, Vec<Result<usize, Arc<Diagnostic>>>) {
        let (mut distinct, mut seen) = (Vec::new(), FxHashMap::default());
        let by_row = words.rows.iter().map(|(_, row)| {
            let cell = row.cells[column].read();
            if let CellKind::Missing(error) = &cell.kind {
                return Err(Arc::new((**error).clone()));
            }
            // An editor asks about the names in each cell between bars.
            let is_apart =
                self.semantic_info.is_some() && !self.sources.is_in_spreadsheet(cell.span);
            let key = (cell.span.file, self.sources.text(cell.span), is_apart.then_some(cell.span));
            Ok(*seen.entry(key).or_insert_with(|| {
                distinct.push(cell);
                distinct.len() - 1
            }))
        });
        let by_row = by_row.collect();
        (distinct, by_row)
    }

    /// A spreadsheet's cell that cannot be worked out is missing, so that the other rows work.
    fn check_cells(
        &mut self,
        spec: FunctionSpec,
        cells: &[&'a Cell],
        name: &str,
        declared: (Option<&Type>, bool),
    ) -> Option<Vec<Result<CellValue, Arc<Diagnostic>>>> {
        let mut lowered_cells = Vec::new();
        let mut lowered = BodyChecker::lower(self, spec, |body| {
            let list;
            (lowered_cells, list) = body.lower_column_cells(cells, name, declared);
            list
        });
        self.take_diagnostics(&mut lowered);
        let LoweredFunction { function: list, has_errors: false, .. } = lowered else {
            return None;
        };
        let (mut checked, mut room) = (Vec::new(), limits::CONSTANT_SIZE.max);
        for cell in lowered_cells {
            let span = cell.0.span;
            checked.push(match self.cell_value(&list, cell) {
                Ok(value) => Ok(value),
                Err(Some(error)) if self.sources.is_in_spreadsheet(span) && !self.has_hit_limit => {
                    Err(Arc::new(error))
                }
                Err(error) => return self.reject(error?),
            });
            let plain = checked.last().and_then(|cell| cell.as_ref().ok()?.plain());
            // A spreadsheet's size is limited already.
            let size =
                plain.filter(|_| !self.sources.is_in_spreadsheet(span)).map_or(0, |x| x.size(room));
            let Some(left) = room.checked_sub(size) else {
                let too_much = limits::CONSTANT_SIZE.exceeded();
                return self.reject(too_much.label(list.span, "this holds too much"));
            };
            room = left;
        }
        Some(checked)
    }

    /// Evaluates `cell`, or makes a function of it if it rolls. It uses the locals of `owner`.
    pub fn cell_value(&mut self, owner: &Function, (cell, pool): (Expr, PoolInfo)) -> CheckedCell {
        let (ty, span) = (narrowest_type(&cell), cell.span);
        let rolls = match cell.kind {
            ExprKind::Constant(value) => {
                return Ok(CellValue { content: CellContent::Plain(value), ty, span });
            }
            _ => self.rolls_dice(&cell, Fixed::COLUMN)?,
        };
        if rolls && let ExprKind::Op(Op::MakeRecord, fields) = cell.kind {
            let fields = fields
                .into_iter()
                .map(|x| with_stack(|| self.cell_value(owner, (x, PoolInfo::UNKNOWN))));
            return Ok(CellValue::from_fields(fields.collect::<Result<_, _>>()?, ty, span));
        }
        let function = Function {
            kind: owner.kind,
            locals: owner.locals.clone(),
            result_type: ty.clone(),
            house_overrides: owner.house_overrides.clone(),
            ..Function::synthetic(cell)
        };
        let content = match rolls {
            true => CellContent::Rolled(self.add_checked_function(function, pool)),
            false => CellContent::Plain(self.evaluate(function, Fixed::COLUMN)?),
        };
        Ok(CellValue { content, ty, span })
    }

    /// A word on several rungs must have the same cell on each that has one.
    fn cells_by_word(
        &mut self,
        words: &EnumInfo,
        (name, column): (&str, usize),
        values: &[CellValue],
        by_row: Vec<Result<usize, Arc<Diagnostic>>>,
    ) -> Option<Vec<Result<usize, Arc<Diagnostic>>>> {
        let mut cells = vec![None; words.declared.words.len()];
        let sources = self.sources;
        let show = |cell: &CellValue| match cell.plain() {
            Some(value) => without_bounds(&cell.ty).show(value),
            None => sources.text(cell.span).to_lowercase().replace(' ', ""),
        };
        for (&(word, row), cell) in words.rows.iter().zip(by_row) {
            let span = row.cells[column].span;
            match (&cells[word as usize], &cell) {
                (None, _) | (Some((Err(_), _)), Ok(_)) => cells[word as usize] = Some((cell, span)),
                (Some((Ok(first), first_span)), Ok(second)) => {
                    let [here, there] = [*second, *first].map(|at| show(&values[at]));
                    if here != there {
                        let word = &words.declared.words[word as usize];
                        let message = format!("the rungs for `{word}` disagree about `{name}`");
                        let help = format!(
                            "Give both the same `{name}`, or give one rung a word of its own."
                        );
                        self.diagnostics.push(
                            error("attribute-clash", message, span, format!("here it is {here}"))
                                .label(*first_span, format!("here it is {there}"))
                                .help(help),
                        );
                    }
                }
                (Some(_), Err(_)) => {}
            }
        }
        cells.into_iter().map(|slot| Some(slot?.0)).collect()
    }
}

/// For each row that comes from a spreadsheet, the column that its cell is in.
fn deferred_columns<'a>(
    words: &EnumInfo<'a>,
    column: usize,
) -> impl Iterator<Item = &'a DeferredColumn> {
    words.rows.iter().filter_map(move |&(_, row)| row.cells[column].deferred_column())
}
