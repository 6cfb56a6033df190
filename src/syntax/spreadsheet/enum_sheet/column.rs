//! Parses one column of an enum's sheet: fits each cell to what the column holds.

use rustc_hash::FxHashMap;

use super::advice::Advisor;
use super::content::{self, Content};
use super::reading::{CellReader, Reading, part_of};
use super::{EnumSheet, RuleNames, tags};
use crate::source::{Diagnostic, Span};
use crate::syntax::context::ParseContext;
use crate::syntax::spreadsheet::numbers::DecimalStyle;
use crate::syntax::spreadsheet::{
    SpreadsheetVocabulary, bare_figure, judge_dice_codes, judge_fractions,
};
use crate::syntax::tree::{
    Argument, Cell, CellKind, Expr, ExprKind, Name, ParsedColumn, Type, TypeKind, Word,
};
use crate::syntax::words::{is_name, word_source};

/// Why a cell gives no value.
enum Gap {
    /// A stand-in may replace it.
    Missing(Option<Box<Diagnostic>>),
    Unclear(Box<Diagnostic>),
}

struct ColumnParser<'a> {
    reader: CellReader<'a>,
    advisor: Advisor<'a>,
    names: &'a RuleNames,
    stand_in: Option<&'a Expr>,
    /// The first unit at each position within a cell.
    units: FxHashMap<usize, (Span, String)>,
    /// Memoised by the cell's text.
    values: FxHashMap<&'a str, Expr>,
    /// The first spelling of each word, by its lower case.
    spellings: FxHashMap<String, Word>,
    /// Whether some figure is not a multiplier, so that `x2` does not fit.
    has_plain_figure: bool,
    mixed_units: Option<Diagnostic>,
}

pub fn parse(sheet: &EnumSheet, column: usize) -> ParsedColumn {
    let (heading, names) = (&sheet.headings[column], sheet.names());
    let declaration = heading.declaration.as_ref();
    let ty = declaration.and_then(|field| field.ty.as_ref());
    let stand_in = declaration.and_then(|field| field.default.as_ref());
    let context = ParseContext::new(heading.span.file, &sheet.file.text);
    let vocabulary = SpreadsheetVocabulary {
        item_name: String::new(),
        parameters: Vec::new(),
        items: &names.items,
        declared: &names.declared,
    };
    let declared = ty.map(|ty| content::declared(ty, names));
    let style = decimal_style(sheet, column, declared);
    let mut reader = CellReader::new(&context, &vocabulary, names, style);
    let readings: Vec<_> = sheet.cells(column).map(|(span, _)| reader.read(span)).collect();
    let content = match declared {
        Some(Content::Truths { .. }) => content::truths(&reader, &readings),
        Some(declared) => declared,
        None => content::infer(sheet, column, &reader, &readings, stand_in),
    };
    let mut parser = ColumnParser {
        reader,
        advisor: Advisor { sheet, column, context: &context },
        names,
        stand_in,
        units: FxHashMap::default(),
        values: FxHashMap::default(),
        spellings: FxHashMap::default(),
        has_plain_figure: readings.iter().any(|x| matches!(x, Reading::Figure(_, u) if u != "x")),
        mixed_units: None,
    };
    let highest_score = highest_score(sheet, column);
    let example = parser.example(content, &readings, highest_score);
    let mut doubt = None;
    let each = sheet.cells(column).zip(readings).enumerate();
    let cells = each.map(|(row, ((span, _), reading))| {
        let shared = parser.advisor.shared_name(row).map(|error| Gap::Unclear(error.into()));
        let is_replaced = stand_in.is_some() && matches!(reading, Reading::Blank);
        let gap = shared.or(is_replaced.then_some(Gap::Missing(None)));
        let kind = match (gap.map_or_else(|| parser.value(content, reading, span), Err), stand_in) {
            (Ok(value), _) => CellKind::Entries(vec![value]),
            (Err(Gap::Missing(cause)), Some(value)) => {
                if doubt.is_none() && cause.is_none() {
                    doubt = parser.advisor.doubtful_stand_in(row, &content.wanted());
                }
                CellKind::Entries(vec![value.clone()])
            }
            (Err(Gap::Unclear(error) | Gap::Missing(Some(error))), _) => CellKind::Missing(error),
            (Err(Gap::Missing(None)), None) => {
                let error = parser.advisor.missing(row, &content.wanted(), example.as_ref());
                CellKind::Missing(error.into())
            }
        };
        Cell { kind, span }
    });
    let mut cells: Vec<_> = cells.collect();
    let supplies_words = matches!(content, Content::OwnWords);
    if supplies_words {
        add_stand_in_word(&mut cells, names);
    }
    let as_tags =
        (supplies_words && ty.is_none()).then(|| parser.advisor.declare(Some("Tags"), None));
    let mut diagnostics = Vec::from_iter(parser.advisor.shared_heading().or(parser.mixed_units));
    if diagnostics.is_empty() && declared.is_none() && matches!(content, Content::Figures { .. }) {
        let advisor = parser.advisor;
        let fractions = judge_fractions(sheet.cells(column));
        diagnostics.extend(fractions.map(|found| advisor.with_fraction_help(found)));
        let codes = judge_dice_codes(sheet.cells(column));
        diagnostics.extend(codes.map(|found| advisor.with_dice_help(found)));
    }
    diagnostics.extend(doubt);
    ParsedColumn { cells, diagnostics, supplies_words, as_tags }
}

/// The highest figure of a column that holds scores to roll, such as `4+`, in half its cells or more.
fn highest_score(sheet: &EnumSheet, column: usize) -> Option<u32> {
    let is_digit = |character: char| character.is_ascii_digit();
    let score = |text: &str| {
        let start = text.find(is_digit)?;
        let after = text[start..].trim_start_matches(is_digit);
        let is_score = text.starts_with(['≥', '>'])
            || start == 0
                && after.trim_start().strip_prefix('+').is_some_and(|x| {
                    !x.trim_start().starts_with(|c| is_digit(c) || c == 'd' || c == 'D')
                });
        text[start..text.len() - after.len()].parse().ok().filter(|_| is_score)
    };
    let cells = sheet.cells(column).map(|(_, text)| text).filter(|text| text.contains(is_digit));
    let scores = cells.clone().filter_map(|x| x.split('/').filter_map(|x| score(x.trim())).max());
    scores.clone().max().filter(|_| 2 * scores.count() >= cells.count())
}

/// A stand-in such as `none` is one more of the column's own words.
fn add_stand_in_word(cells: &mut [Cell], names: &RuleNames) {
    for cell in cells {
        if let CellKind::Entries(entries) = &mut cell.kind
            && let [Expr { kind, .. }] = &mut entries[..]
            && let ExprKind::Name(name) = kind
            && !names.constants.contains(name)
        {
            *kind = ExprKind::Word(Word { key: name.clone(), spelling: name.clone() }.into());
        }
    }
}

/// What takes the place of the dash in `-/4/6`. A list that is too short repeats its last item.
fn part_of_stand_in<'e>(
    stand_in: &'e Expr,
    position: usize,
    fields: &[String],
) -> Option<&'e Expr> {
    let is_wanted = |name: &Name| fields.get(position) == Some(&name.text);
    match &stand_in.kind {
        ExprKind::List(items) => items.get(position).or(items.last()),
        ExprKind::Record(values) => values.iter().find(|x| is_wanted(&x.0)).map(|x| &x.1),
        ExprKind::Call(_, arguments) if !fields.is_empty() => {
            let named = arguments.iter().find(|x| x.name.as_ref().is_some_and(is_wanted));
            named.or(arguments.get(position).filter(|x| x.name.is_none())).map(|x| &x.value)
        }
        _ => None,
    }
}

fn record_name(ty: &Type) -> Option<&str> {
    if let TypeKind::Named(path) = &ty.kind { Some(&path.first()?.text) } else { None }
}

/// The column's own notation. Only a doubtful number makes the rest of the sheet worth a look.
fn decimal_style(sheet: &EnumSheet, column: usize, declared: Option<Content>) -> DecimalStyle {
    let doubtful = |(_, text): (Span, &str)| {
        text.split([',', '.'])
            .skip(1)
            .any(|x| x.bytes().take_while(u8::is_ascii_digit).count() == 3)
    };
    if !sheet.cells(column).any(doubtful) {
        return DecimalStyle::Unknown;
    }
    if matches!(declared, Some(Content::Figures { are_whole: true })) {
        return DecimalStyle::Whole;
    }
    let figures = sheet.figures(column);
    // A spreadsheet that shows `950` would not show a decimal as `1,250`, with a spare nought.
    let has_bare_number = figures.clone().any(|x| x.bytes().all(|byte| byte.is_ascii_digit()));
    let has_spare_nought = figures.clone().any(|x| x.contains(',') && x.ends_with('0'));
    let otherwise = match sheet.decimal_style() {
        DecimalStyle::CommaSeparated if has_bare_number && has_spare_nought => {
            DecimalStyle::Observed('.')
        }
        style => style,
    };
    DecimalStyle::infer(figures, otherwise)
}

impl ColumnParser<'_> {
    /// A stand-in that would suit the column, and what the help must add about it.
    fn example(
        &self,
        content: Content,
        readings: &[Reading],
        highest_score: Option<u32>,
    ) -> Option<(String, &'static str)> {
        // As a score to roll, 0 would always succeed.
        let (figure, remark) = match (content, highest_score) {
            (Content::Figures { .. }, Some(..=6)) => ("7", ", a score that a d6 cannot roll"),
            (Content::Figures { .. } | Content::List | Content::Record(_), Some(_)) => {
                ("…", ", with a score too high to roll")
            }
            _ => ("0", ""),
        };
        let value = match content {
            Content::Figures { .. } => Some(figure.into()),
            Content::Truths { .. } => Some("no".into()),
            Content::OwnWords => Some("none".into()),
            Content::Words(_) => {
                let declared = content::texts(readings).find(|word| self.reader.is_word(&word.key));
                declared.map(|word| word_source(&word.key))
            }
            Content::List => Some(format!("[{figure}]")),
            Content::Record(ty) => {
                let fields: Vec<_> =
                    self.fields(ty).iter().map(|x| format!("{x}: {figure}")).collect();
                Some(format!("{}({})", record_name(ty).unwrap_or_default(), fields.join(", ")))
            }
            Content::Tags => None,
        };
        Some((value?, remark))
    }

    fn value(&mut self, content: Content, reading: Reading, span: Span) -> Result<Expr, Gap> {
        let text = self.reader.text(span);
        if let Some(known) = self.values.get(text) {
            return Ok(known.clone());
        }
        let value = self.fit(content, reading, span)?;
        self.values.insert(text, value.clone());
        Ok(value)
    }

    fn fit(&mut self, content: Content, reading: Reading, span: Span) -> Result<Expr, Gap> {
        let value = |kind| Ok(Expr { kind, span });
        match (content, reading) {
            (_, Reading::Failed(error)) => Err(Gap::Missing(Some(error))),
            (Content::Tags, _) => value(tags::read(&mut self.reader, span).map_err(Gap::Unclear)?),
            (Content::Truths { has_only_ticks: true, .. }, Reading::Blank) => {
                value(ExprKind::Bool(false))
            }
            (_, Reading::Blank) => Err(Gap::Missing(None)),
            (Content::OwnWords, _) => {
                let word = self.reader.word(span);
                let first = self.spellings.entry(word.spelling.to_lowercase()).or_insert(word);
                value(ExprKind::Word(first.clone().into()))
            }
            (
                Content::Figures { .. } | Content::Record(_),
                Reading::Expression(Expr { kind: ExprKind::Range(..), .. }),
            ) => Err(Gap::Missing(None)),
            (_, Reading::Expression(expression)) => Ok(expression),
            (Content::Words(known), _) => {
                let word = self.reader.word(span);
                match known {
                    Some((_, words))
                        if !words.contains(&word.key) && !words.contains(&word.spelling) =>
                    {
                        Err(Gap::Missing(None))
                    }
                    _ if is_name(&word.key) && known.is_none() => value(ExprKind::Name(word.key)),
                    _ => value(ExprKind::Word(word.into())),
                }
            }
            (Content::List, reading) => value(ExprKind::List(self.parts(reading, span, &[])?)),
            (Content::Record(ty), reading) => {
                let parts = self.parts(reading, span, &self.fields(ty))?;
                value(self.record(ty, parts).ok_or(Gap::Missing(None))?)
            }
            (_, Reading::Unclear(error)) => Err(Gap::Unclear(error)),
            (Content::Truths { .. }, Reading::Truth(truth)) => value(ExprKind::Bool(truth)),
            (Content::Truths { has_real_tick, .. }, Reading::Text(word)) => {
                let truth = content::mark(&self.reader, &word, has_real_tick);
                value(ExprKind::Bool(truth.ok_or(Gap::Missing(None))?))
            }
            (
                Content::Truths { .. },
                Reading::Figure(Expr { kind: ExprKind::Int(n @ 0..=1), .. }, _),
            ) => value(ExprKind::Bool(n == 1)),
            (Content::Figures { are_whole }, Reading::Figure(figure, unit)) => match figure.kind {
                _ if unit == "x" && self.has_plain_figure => Err(Gap::Missing(None)),
                ExprKind::Number(_) if are_whole => Err(Gap::Missing(None)),
                _ if are_whole && self.reader.text(figure.span).contains('/') => {
                    Err(Gap::Unclear(self.advisor.several_figures(span).into()))
                }
                _ => Ok(self.with_unit(0, figure, unit)),
            },
            (Content::Figures { .. }, Reading::Text(_)) => {
                let bare = bare_figure(self.reader.text(span)).map(|bytes| part_of(span, bytes));
                let figure = bare.and_then(|bare| self.reader.figure(bare));
                self.fit(content, figure.ok_or(Gap::Missing(None))?, span)
            }
            (Content::Figures { .. }, Reading::Figures) => {
                Err(Gap::Unclear(self.advisor.several_figures(span).into()))
            }
            _ => Err(Gap::Missing(None)),
        }
    }

    /// Notes the unit of the figure at this position in its cell.
    fn with_unit(&mut self, position: usize, figure: Expr, unit: String) -> Expr {
        if !unit.is_empty() && self.mixed_units.is_none() {
            let first = self.units.entry(position).or_insert_with(|| (figure.span, unit.clone()));
            if first.1 != unit {
                let both = [(first.0, &*first.1), (figure.span, &*unit)];
                self.mixed_units = Some(self.advisor.mixed_units(both));
            }
        }
        figure
    }

    fn parts(&mut self, whole: Reading, cell: Span, fields: &[String]) -> Result<Vec<Expr>, Gap> {
        let parts = self.reader.parts(cell).ok_or(Gap::Missing(None)).and_then(|parts| {
            let each = parts.into_iter().enumerate();
            each.map(|(position, span)| match self.reader.read(span) {
                Reading::Figure(figure, unit) => Ok(self.with_unit(position, figure, unit)),
                Reading::Expression(expression) => Ok(expression),
                Reading::Blank => {
                    let part = self.stand_in.and_then(|x| part_of_stand_in(x, position, fields));
                    part.cloned().ok_or(Gap::Missing(None))
                }
                Reading::Text(word) if self.reader.is_word(&word.key) => {
                    Ok(Expr { kind: ExprKind::Word(word.into()), span })
                }
                Reading::Unclear(error) => Err(Gap::Unclear(error)),
                _ => Err(Gap::Missing(None)),
            })
            .collect()
        });
        match (parts, whole) {
            (Err(_), Reading::Unclear(error)) => Err(Gap::Unclear(error)),
            (parts, _) => parts,
        }
    }

    fn fields(&self, record: &Type) -> Vec<String> {
        match &record.kind {
            TypeKind::Record(fields) => fields.iter().map(|(name, _)| name.text.clone()).collect(),
            _ => record_name(record)
                .and_then(|x| self.names.records.get(x))
                .cloned()
                .unwrap_or_default(),
        }
    }

    /// `None` unless there is a value for each field.
    fn record(&self, ty: &Type, values: Vec<Expr>) -> Option<ExprKind> {
        match &ty.kind {
            TypeKind::Record(fields) if fields.len() == values.len() => {
                let names = fields.iter().map(|(name, _)| name.clone());
                Some(ExprKind::Record(names.zip(values).collect()))
            }
            TypeKind::Named(path) => {
                let Name { text, span } = path.first()?.clone();
                let fields = self.names.records.get(&text).filter(|x| x.len() == values.len())?;
                let arguments = fields.iter().zip(values).map(|(field, value)| Argument {
                    name: Some(Name { text: field.clone(), span: value.span }),
                    value,
                });
                let arguments = arguments.collect();
                Some(ExprKind::Call(Expr { kind: ExprKind::Name(text), span }.into(), arguments))
            }
            _ => None,
        }
    }
}
