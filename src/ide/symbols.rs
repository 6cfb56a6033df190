//! Editor symbols: every named entity, with its span, its doc and a one-line signature.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::check::DeclarationKind::{self, *};
use crate::check::{
    Declaration, DefId, Definitions, FieldInfo, describe_definition, word_column, word_rows,
};
use crate::program::{Program, Type};
use crate::report::text::truncate_middle;
use crate::source::{FileId, Sources, Span};
use crate::syntax::tree::{Definition, EnumWord, File, ItemKind, ModifierKind, ModifierLine};
use crate::syntax::words::{is_name, tidy_spelling, word_source};
use crate::syntax::{DocText, NormalisedText};

/// A constant's value can be of any length.
const MAX_HEADING_LEN: usize = 400;

#[derive(Clone)]
pub struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
    /// Where its name is declared. `None` for built-ins.
    pub span: Option<Span>,
    /// The span of the whole item.
    pub extent: Option<Span>,
    /// Such as `rule volley(dice: Int = 4) -> Int`.
    pub heading: String,
    pub doc: DocText,
    pub ty: Type,
    /// For a word, how its author spelt it.
    pub spelling: Option<String>,
    /// Its parameters, fields, words, columns and labels, or a module's definitions.
    pub members: Vec<Rc<Symbol>>,
    /// Whether it can be called with no arguments.
    pub has_all_defaults: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SymbolKind {
    Declared(DeclarationKind),
    Module,
    Amendment,
    Test,
    Parameter,
    Field,
    Word,
    Label,
    Local,
    BuiltIn,
    Keyword,
}

impl Symbol {
    pub(super) fn new(name: &str, kind: SymbolKind, span: Option<Span>) -> Self {
        Self {
            name: name.into(),
            kind,
            span,
            extent: None,
            heading: name.into(),
            doc: DocText::default(),
            ty: Type::Never,
            spelling: None,
            members: Vec::new(),
            has_all_defaults: false,
        }
    }

    pub(super) fn with_type(name: &str, kind: SymbolKind, span: Option<Span>, ty: &Type) -> Self {
        let heading = if *ty == Type::Never { name.into() } else { format!("{name}: {ty}") };
        Self { heading, ty: ty.clone(), ..Self::new(name, kind, span) }
    }

    pub fn short_heading(&self) -> String {
        truncate_middle(&self.heading, MAX_HEADING_LEN).into_owned()
    }

    /// Whether it is a label, or a word that has no plain name.
    pub(super) fn needs_quotes(&self) -> bool {
        self.kind == SymbolKind::Label || self.kind == SymbolKind::Word && !is_name(&self.name)
    }

    pub(super) fn is_callable(&self) -> bool {
        matches!(self.kind, SymbolKind::Declared(kind) if !matches!(kind, Const | Enum))
    }

    pub(super) fn members_of_kind(&self, kinds: &[SymbolKind]) -> Vec<Rc<Self>> {
        self.members.iter().filter(|member| kinds.contains(&member.kind)).cloned().collect()
    }
}

pub fn definition_symbol(defs: &mut Definitions, def: DefId) -> Symbol {
    let info = defs.symbols[def];
    let symbol =
        |kind| Symbol::new(&info.name.text, SymbolKind::Declared(kind), Some(info.name.span));
    let Some(decl) = describe_definition(defs, def) else { return symbol(Rule) };
    let mut members = input_symbols(&decl, info.definition);
    let word = |x: &EnumWord| {
        word_symbol(
            &decl,
            [&x.name.text, x.spelling.as_ref().unwrap_or(&x.name.text)],
            x.name.span,
            &x.doc,
        )
    };
    let label = |line| label_symbol(line, defs.sources);
    match info.definition {
        Definition::Words(list) => members.extend(list.iter().map(word)),
        Definition::Modifiers { lines, .. } => members.extend(lines.iter().filter_map(label)),
        other => members.extend(row_symbols(defs, &decl, other).unwrap_or_default()),
    }
    for member in &mut members {
        defs.expand_doc(info.scope, info.name.span.file, &mut member.doc);
    }
    let symbol = symbol(decl.kind);
    Symbol {
        heading: format_heading(&decl),
        members: members.into_iter().map(Rc::new).collect(),
        has_all_defaults: info.definition.parameters().is_some() && decl.has_all_defaults(),
        doc: decl.doc,
        ty: decl.ty,
        ..symbol
    }
}

fn format_heading(decl: &Declaration) -> String {
    let inputs = decl.inputs.iter().map(format_field).collect::<Vec<_>>().join(", ");
    let rest = match (decl.kind, &decl.ty, &decl.value) {
        (_, ty, Some(value)) => format!(" = {}", ty.show_source(value)),
        (Enum, Type::Enum(ty), _) => {
            format!(" {{ {} }}", ty.sources().collect::<Vec<_>>().join(", "))
        }
        (Enum | Const, ..) => String::new(),
        (Record, ..) => format!(" {{ {inputs} }}"),
        (Ladder | Modifiers, ..) | (_, Type::Never, _) => format!("({inputs})"),
        (_, ty, _) => format!("({inputs}) -> {ty}"),
    };
    let goal = decl.goal.as_ref().map(|goal| format!(" {{ {goal}; … }}")).unwrap_or_default();
    format!("{} {}{rest}{goal}", decl.kind.keyword(), decl.name)
}

fn format_field(input: &FieldInfo) -> String {
    let default = input.default.as_ref().map(|default| format!(" = {}", default.text));
    format!("{}: {}{}", input.name, input.type_text, default.unwrap_or_default())
}

fn input_symbols(decl: &Declaration, definition: &Definition) -> Vec<Symbol> {
    let (kind, written) = match definition {
        Definition::Record(fields) => (SymbolKind::Field, &fields[..]),
        _ => (SymbolKind::Parameter, definition.parameters().unwrap_or_default()),
    };
    let mut written = written.iter();
    let inputs = decl.inputs.iter().map(|input| {
        let span = written.find(|field| field.name.text == input.name).map(|field| field.name.span);
        let symbol = Symbol::with_type(&input.name, kind, span, &input.ty);
        Symbol { heading: format_field(input), doc: input.doc.clone(), ..symbol }
    });
    inputs.collect()
}

fn word_symbol(
    owner: &Declaration,
    [name, spelling]: [&str; 2],
    span: Span,
    doc: &[String],
) -> Symbol {
    let (heading, doc) = (format!("{}.{}", owner.name, word_source(name)), DocText::new(doc));
    Symbol {
        heading,
        doc,
        spelling: Some(spelling.into()),
        ..Symbol::with_type(name, SymbolKind::Word, Some(span), &owner.ty)
    }
}

/// The words and the columns of an enum or a ladder.
fn row_symbols(defs: &mut Definitions, of: &Declaration, ast: &Definition) -> Option<Vec<Symbol>> {
    let (words, header) = (defs.enum_of_type(&of.ty)?, word_rows(ast)?.first()?);
    let checked =
        words.columns.iter().map(|&(name, at)| (name, at, defs.checked_column(&words, at)));
    let checked: Vec<_> = checked.collect();
    let columns = checked.iter().filter_map(|(name, at, column)| {
        let ty = column.as_ref().map_or(&Type::Never, |column| &column.ty);
        Some(Symbol::with_type(name, SymbolKind::Field, Some(header.cells.get(*at)?.span), ty))
    });
    let listed = words.rows.iter().filter_map(|&(position, row)| {
        let (position, cell) = (position as usize, row.cells.get(word_column(ast, header))?);
        let mut symbol = word_symbol(
            of,
            [words.declared.words.get(position)?, &words.declared.spellings[position]],
            cell.span,
            &row.doc,
        );
        let cells = checked.iter().filter_map(|(name, at, column)| {
            let typed = tidy_spelling(defs.sources.text(row.cells.get(*at)?.span));
            let value = match column.as_ref().map(|x| (x, x.cell(position as u32))) {
                Some((column, Some(cell))) if let Some(value) = cell.plain() => {
                    column.ty.show_source(value)
                }
                Some((_, None)) => "missing".into(),
                _ if typed.is_empty() => return None,
                _ => typed.replace("\"\"", "\""),
            };
            Some(format!("{name}: {value}"))
        });
        for (number, cell) in cells.enumerate() {
            symbol.heading += &format!("{} {cell}", if number == 0 { "  #" } else { "," });
        }
        Some(symbol)
    });
    Some(listed.chain(columns).collect())
}

fn label_symbol(line: &ModifierLine, sources: &Sources) -> Option<Symbol> {
    let ModifierKind::Line(modifier) = &line.kind else { return None };
    Some(Symbol {
        heading: NormalisedText::new(sources.text(line.span)).display,
        doc: DocText::new(&line.doc),
        ..Symbol::new(&modifier.label.text, SymbolKind::Label, Some(modifier.label.span))
    })
}

pub fn local_symbols(program: &Program, file: FileId) -> Vec<Rc<Symbol>> {
    let all = program.functions.iter().flat_map(|function| &function.locals);
    let own = all.filter(|local| local.span.file == file).filter_map(|local| {
        let name = local.name.as_ref().filter(|name| *name != "_")?;
        Some(Rc::new(Symbol::with_type(name, SymbolKind::Local, Some(local.span), &local.ty)))
    });
    let mut own: Vec<_> = own.collect();
    own.sort_by_cached_key(|local| local.span);
    own
}

/// Each `wants` line in the file, with the names that only it sees: `result` and its fields.
pub fn goal_symbols(program: &Program, file: FileId) -> Vec<(Span, Vec<Rc<Symbol>>)> {
    let games = program.functions.iter().filter_map(|game| {
        let line = game.goal.as_ref().map(|goal| goal.span).filter(|line| line.file == file)?;
        let fields = if let Type::Record(ty) = &game.result_type { &ty.fields[..] } else { &[] };
        let fields = fields.iter().map(|field| (&*field.name, &field.ty));
        let symbol =
            |(name, ty)| Rc::new(Symbol::with_type(name, SymbolKind::Local, Some(game.span), ty));
        Some((
            line,
            [("result", &game.result_type)].into_iter().chain(fields).map(symbol).collect(),
        ))
    });
    games.collect()
}

/// A file's definitions, amendments and tests, each with only the members inside its own span.
pub fn item_symbols(tree: &File, defs: &[Rc<Symbol>], sources: &Sources) -> Vec<Rc<Symbol>> {
    let by_span: FxHashMap<_, _> = defs.iter().map(|existing| (existing.span, existing)).collect();
    let items = tree.items.iter().filter(|item| !item.is_implicit()).filter_map(|item| {
        let (name, kind) = match &item.kind {
            ItemKind::Define { name, .. } => (name, SymbolKind::Declared(Rule)),
            ItemKind::Amend { name, .. } => (name, SymbolKind::Amendment),
            ItemKind::Test { title, .. } => (title, SymbolKind::Test),
            ItemKind::Use { .. } | ItemKind::Extends(_) => return None,
        };
        let mut symbol = match by_span.get(&Some(name.span)) {
            Some(existing) => Symbol::clone(existing),
            None => Symbol {
                heading: sources.text(Span { end: name.span.end, ..item.span }).into(),
                ..Symbol::new(&name.text, kind, Some(name.span))
            },
        };
        symbol.members.retain(|member| member.span.is_some_and(|span| item.span.contains(span)));
        Some(Rc::new(Symbol { extent: Some(item.extent.to(name.span)), ..symbol }))
    });
    items.collect()
}
