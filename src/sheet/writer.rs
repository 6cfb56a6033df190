//! The state for rendering one definition: its block, and the dependencies found so far.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::definitions::{EntryId, Modules};
use super::names::{Lexicon, split_identifier};
use super::{BlockOrigin, SheetBlock, SheetCell, SheetNote, SheetRow};
use crate::check::{DeclarationKind, Resolution, ScopeId, name_of, path_of, strip_brackets};
use crate::program::{EnumType, Type};
use crate::source::{FileId, with_stack};
use crate::syntax::DocText;
use crate::syntax::tree::{Argument, Expr, ExprKind, Field, Note};

pub struct Writer<'a> {
    pub modules: &'a Modules<'a>,
    pub lexicon: &'a Lexicon,
    pub module: usize,
    /// Where its docs were written, which decides what `base` means in them.
    pub file: FileId,
    pub params: &'a [Field],
    pub block: SheetBlock,
    pub needs: Dependencies,
    /// Its `-` cells in words, for when its table is not printed.
    pub dashes: Vec<String>,
    /// Whether it met an expression with no short form in English.
    pub is_unreadable: bool,
    /// Whether a part that needs its author's words has none.
    pub lacks_words: bool,
    /// While a modifier's amount is rendered, the calls and fields in all the amounts of its list.
    /// The line's label says whose the amount is, so only what tells these apart is printed.
    pub amount_parts: Vec<&'a Expr>,
}

/// What a block requires the rest of the sheet to explain.
#[derive(Default)]
pub struct Dependencies {
    pub definitions: Vec<EntryId>,
    /// The constants and enums whose values its author's words give.
    pub values: Vec<EntryId>,
    /// The enums whose words are compared by their order.
    pub ordered_enums: FxHashSet<EntryId>,
}

impl<'a> Writer<'a> {
    /// A writer in the scope of the game itself.
    pub fn new(modules: &'a Modules<'a>) -> Self {
        Self {
            modules,
            lexicon: &modules.lexicon,
            module: 0,
            file: modules.model.modules[modules.model.root].file,
            params: &[],
            block: SheetBlock::default(),
            needs: Dependencies::default(),
            dashes: Vec::new(),
            is_unreadable: false,
            lacks_words: false,
            amount_parts: Vec::new(),
        }
    }

    /// A writer for a block that is not one definition's.
    pub fn aggregate(modules: &'a Modules<'a>, title: &str, section: &str) -> Self {
        let mut writer = Self::new(modules);
        (writer.block.id, writer.block.title) = (format!("{section}: {title}"), title.into());
        writer
    }

    /// Also fills in the block's id, title and notes.
    pub fn for_definition(modules: &'a Modules<'a>, def: EntryId) -> Self {
        let entry = modules.entry(def);
        let (params, file) = (entry.inputs(), entry.name.span.file);
        let mut writer = Self { module: def.module, file, params, ..Self::new(modules) };
        writer.block.id = modules.anchor(def);
        let is_house_rule = def.module == 0 && entry.is_house_rule;
        writer.block.origin =
            if is_house_rule { BlockOrigin::HouseRule } else { BlockOrigin::Game };
        writer.block.title = writer.title(def);
        writer.block.subject = modules.lexicon.to_words(&entry.name.text);
        entry.notes.iter().for_each(|note| writer.add_note(note));
        writer
    }

    pub fn add_note(&mut self, note: &Note) {
        let note = SheetNote::new(note.kind, self.expand(&note.text));
        self.block.add_note(note);
    }

    /// The indices of those of a doc's notes that still hold.
    pub fn find_notes(&mut self, doc: &[String]) -> Vec<usize> {
        let found = DocText::new(doc).notes.into_iter().filter_map(|(kind, text)| {
            let note = SheetNote::new(kind, self.expand(&text));
            self.block.notes.iter().position(|other| *other == note)
        });
        found.collect()
    }

    /// What stands for an unreadable expression: a pointer to its line's words, or else `fallback`.
    pub fn defer_to(&mut self, doc: &str, fallback: &str) -> String {
        self.lacks_words |= doc.is_empty();
        if doc.is_empty() { fallback } else { "as stated" }.into()
    }

    pub fn add_remark(&mut self, remark: &str) {
        if self.block.remarks.iter().all(|existing| existing != remark) {
            self.block.remarks.push(remark.into());
        }
    }

    pub fn make_row(&mut self, id: String, cells: Vec<SheetCell>, doc: &[String]) -> SheetRow {
        let (notes, doc) = (self.find_notes(doc), self.render_doc(doc));
        SheetRow { id, cells, doc, notes, ..SheetRow::default() }
    }

    /// A definition's title, on its block and in every reference to it.
    pub fn title(&self, def: EntryId) -> String {
        let name = &self.modules.entry(def).name.text;
        let mut title = self.lexicon.to_title(name);
        // The ladder `Morale` and the rule `morale` would have one title.
        let scope = |module: usize| &self.modules.model.symbols[self.modules.scopes[module]];
        let same_title = scope(def.module).callables.get(&*split_identifier(name).join("_"));
        if self.modules.declaration(def).kind == DeclarationKind::Ladder
            && same_title.is_some_and(|&other| other != def.latest)
        {
            title += " Table";
        }
        let is_shadowed = (0..def.module).any(|x| scope(x).callables.contains_key(&**name));
        match def.override_depth {
            0 if is_shadowed => {
                format!("{} {title}", self.lexicon.to_title(scope(def.module).name))
            }
            0 => title,
            _ if !self.modules.entry(def).is_house_rule => format!("Original {title}"),
            age => format!("{}{title}", "Earlier ".repeat(age)),
        }
    }

    fn scope(&self) -> ScopeId {
        self.modules.scopes[self.module]
    }

    fn resolution(&self, expr: &Expr) -> Option<Resolution> {
        self.modules.model.resolutions.get(&(self.scope(), expr.span)).copied()
    }

    /// The constant or the callee that `name`, `module.name` or `base.name` stands for.
    pub fn definition_of(&self, expr: &Expr) -> Option<EntryId> {
        let Resolution::Definition(def) = self.resolution(expr)? else { return None };
        self.modules.id(def)
    }

    fn written_word(&self, expr: &Expr) -> Option<(&'a EnumType, u32)> {
        let is_word = match (&expr.kind, self.resolution(expr)) {
            (ExprKind::Name(_) | ExprKind::Word(_), None) => true,
            (_, resolution) => matches!(resolution, Some(Resolution::Word)),
        };
        let (ty, position) = self.modules.model.words.get(&(self.scope(), expr.span))?;
        is_word.then_some((ty, *position))
    }

    /// How the word in `expr` was spelt where it was declared, unless as a name.
    pub fn spelling_of(&self, expr: &Expr) -> Option<&'a str> {
        self.written_word(expr).and_then(|(ty, position)| ty.spelling(position))
    }

    /// The word in `word`, `Enum.word` or `module.word`. A local reads as a word too.
    pub fn word_of<'e>(&self, expr: &'e Expr) -> Option<&'e str>
    where
        'a: 'e,
    {
        if let Some((ty, position)) = self.written_word(expr) {
            return Some(&ty.words[position as usize]);
        }
        match (&expr.kind, self.resolution(expr)) {
            (_, Some(Resolution::Definition(_))) => None,
            (ExprKind::Name(name), _) if !self.has_parameter(name) => Some(name),
            (ExprKind::Field(_, word), Some(Resolution::Word)) => Some(&word.text),
            _ => None,
        }
    }

    /// Whether evaluating it may roll dice, draw from a deck or make a decision.
    pub fn may_roll(&self, expr: &Expr) -> bool {
        let mut rolls = match &expr.kind {
            ExprKind::Dice { .. } | ExprKind::Decision(_) => true,
            ExprKind::Call(callee, _) => match self.definition_of(callee) {
                Some(def) => self.modules.rolls_dice(def),
                None => name_of(callee) == Some("draw"),
            },
            _ => false,
        };
        expr.for_each_child(&mut |child| rolls = rolls || with_stack(|| self.may_roll(child)));
        rolls
    }

    pub fn type_of(&self, expr: &Expr) -> Option<&'a Type> {
        self.modules.model.types.get(&expr.span)
    }

    pub fn enum_of(&self, expr: &Expr) -> Option<&'a Arc<EnumType>> {
        if let Type::Enum(ty) = self.type_of(expr)? { Some(ty) } else { None }
    }

    pub fn has_parameter(&self, name: &str) -> bool {
        self.params.iter().any(|param| param.name.text == name)
    }

    /// Whether it is a parameter, or a field of one.
    pub fn is_input(&self, expr: &Expr) -> bool {
        path_of(expr).is_some_and(|path| self.has_parameter(path[0]))
    }

    pub fn source_of(&self, expr: &Expr) -> &'a str {
        self.modules.model.sources.text(expr.span)
    }

    /// The name and arguments, if it is a call of a built-in function.
    pub fn builtin_call(&self, expr: &'a Expr) -> Option<(&'a str, &'a [Argument])> {
        let ExprKind::Call(callee, args) = &strip_brackets(expr).kind else { return None };
        Some((name_of(callee).filter(|_| self.definition_of(callee).is_none())?, args))
    }

    /// The definition of an expression's enum, ladder or record.
    pub fn type_entry(&self, expr: &Expr) -> Option<EntryId> {
        self.modules.type_definition(self.type_of(expr)?)
    }
}
