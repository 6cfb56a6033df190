//! The state for rendering one definition: name resolution, and the dependencies found so far.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::inlining::InlineBinding;
use super::module_set::{DefinitionId, SheetModules, SheetNamespace};
use super::names::{Lexicon, split_identifier};
use super::{BlockOrigin, SheetBlock, SheetCell, SheetRow};
use crate::check::{DeclarationKind, ModuleLayer, name_of};
use crate::program::{EnumType, Type};
use crate::source::with_stack;
use crate::syntax::DocText;
use crate::syntax::tree::{Assumption, Definition, Expr, ExprKind, Field};

pub struct SheetWriter<'a> {
    pub modules: &'a SheetModules,
    pub lexicon: &'a Lexicon,
    pub module: usize,
    pub params: &'a [Field],
    pub locals: FxHashSet<&'a str>,
    /// The locals that a statement assigns.
    pub assigned: FxHashSet<&'a str>,
    /// Locals that are renamed after the result field that they are returned in.
    pub aliases: FxHashMap<&'a str, &'a str>,
    pub block: SheetBlock,
    pub dependencies: SheetDependencies,
    /// Whether it met a construct with no natural English form, such as list indexing.
    pub is_too_complex: bool,
    /// Inside an inlined rule: its bindings, and the depth of inlining.
    pub inline_bindings: FxHashMap<&'a str, InlineBinding>,
    pub inline_depth: usize,
}

/// What a block requires the rest of the sheet to explain.
#[derive(Default)]
pub struct SheetDependencies {
    pub definitions: Vec<DefinitionId>,
    /// The parameters that a call leaves to their defaults.
    pub defaults: FxHashSet<(DefinitionId, String)>,
    /// The enums whose words are compared by their order.
    pub ordered_enums: FxHashSet<DefinitionId>,
}

impl SheetDependencies {
    pub fn extend(&mut self, more: Self) {
        self.definitions.extend(more.definitions);
        self.defaults.extend(more.defaults);
        self.ordered_enums.extend(more.ordered_enums);
    }
}

impl<'a> SheetWriter<'a> {
    /// A writer for the game's script.
    pub fn new(modules: &'a SheetModules) -> Self {
        Self {
            modules,
            lexicon: &modules.lexicon,
            module: 0,
            params: &[],
            locals: FxHashSet::default(),
            assigned: FxHashSet::default(),
            aliases: FxHashMap::default(),
            block: SheetBlock::default(),
            dependencies: SheetDependencies::default(),
            is_too_complex: false,
            inline_bindings: FxHashMap::default(),
            inline_depth: 0,
        }
    }

    /// Also fills in the block's id, title, doc and assumptions.
    pub fn for_definition(modules: &'a SheetModules, def: DefinitionId) -> Self {
        let entry = modules.entry(def);
        let params = parameters(&entry.definition);
        let locals = params.iter().map(|param| param.name.text.as_str()).collect();
        let mut writer = Self { module: def.module, params, locals, ..Self::new(modules) };
        let module_name =
            if def.module == 0 { "" } else { &modules.loaded[def.module].layers[0].name };
        let is_type = matches!(entry.definition, Definition::Words(_) | Definition::Enum(_));
        writer.block.id =
            format!("{module_name} {} {is_type} {}", entry.name.text, def.override_depth);
        let is_house_rule = def.module == 0 && entry.layer > 0;
        writer.block.origin =
            if is_house_rule { BlockOrigin::HouseRule } else { BlockOrigin::Game };
        writer.block.title = writer.title(def);
        writer.block.doc = DocText::to_markdown(&entry.doc);
        writer.add_assumptions(&entry.assumptions);
        writer
    }

    /// Adds notes to the block, and returns their indices.
    pub fn add_assumptions(&mut self, notes: &[Assumption]) -> Vec<usize> {
        let existing = &mut self.block.notes;
        let indices = notes.iter().map(|Assumption { text, .. }| {
            existing.iter().position(|same| same == text).unwrap_or_else(|| {
                existing.push(text.clone());
                existing.len() - 1
            })
        });
        indices.collect()
    }

    pub fn add_remark(&mut self, remark: &str) {
        if self.block.remarks.iter().all(|existing| existing != remark) {
            self.block.remarks.push(remark.into());
        }
    }

    /// A row that refers to those of its doc's assumptions that still hold.
    pub fn make_row(&self, id: String, cells: Vec<SheetCell>, doc: &[String]) -> SheetRow {
        let assumed = DocText::new(doc).assumptions;
        let notes =
            assumed.iter().filter_map(|text| self.block.notes.iter().position(|x| x == text));
        SheetRow {
            id,
            cells,
            doc: DocText::to_markdown(doc),
            notes: notes.collect(),
            ..SheetRow::default()
        }
    }

    /// A definition's title, on its block and in every reference to it.
    pub fn title(&self, def: DefinitionId) -> String {
        let name = &self.modules.entry(def).name.text;
        let mut title = self.lexicon.to_title(name);
        // The ladder `Morale` and the rule `morale` would have one title.
        let same_title =
            self.modules.find(def.module, SheetNamespace::Call, &split_identifier(name).join("_"));
        if self.modules.declaration(def).kind == DeclarationKind::Ladder
            && same_title.is_some_and(|same_title| same_title.position != def.position)
        {
            title += " Table";
        }
        let is_shadowed =
            (0..def.module).any(|x| self.modules.find(x, SheetNamespace::Call, name).is_some());
        let module_name = &self.modules.loaded[def.module].snapshot.description.name;
        match def.override_depth {
            0 if is_shadowed => format!("{} {title}", self.lexicon.to_title(module_name)),
            0 => title,
            _ if self.modules.entry(def).layer == 0 => format!("Original {title}"),
            age => format!("{}{title}", "Earlier ".repeat(age)),
        }
    }

    /// Resolves `name`, `module.name` or `base.name` to a definition.
    pub fn resolve(&self, expr: &Expr, namespace: SheetNamespace) -> Option<DefinitionId> {
        match &expr.kind {
            ExprKind::Name(name)
                if namespace == SheetNamespace::Call || !self.locals.contains(&**name) =>
            {
                self.modules.find(self.module, namespace, name)
            }
            ExprKind::Field(owner, name) => {
                let def = self.modules.find(self.resolve_module(owner)?, namespace, &name.text)?;
                if def.module != self.module {
                    return Some(def);
                }
                let layer = self.layer_of(expr);
                let age = self.modules.entry(def).versions().position(|x| x.layer < layer)?;
                Some(DefinitionId { override_depth: age, ..def })
            }
            _ => None,
        }
    }

    /// A name that is also an enum word is ambiguous, unless its type shows it to be the constant.
    pub fn resolve_constant(&self, expr: &Expr) -> Option<DefinitionId> {
        let def = self.resolve(expr, SheetNamespace::Value)?;
        let declared = self.modules.declaration(def);
        let is_word =
            self.modules.loaded.iter().any(|module| module.words.contains(&declared.name));
        let is_constant =
            !is_word || (self.enum_of(expr).is_none() && self.type_of(expr).is_some());
        is_constant.then_some(def)
    }

    /// Resolves `word`, `Enum.word` or `module.word` to an enum word.
    pub fn resolve_word<'e>(&self, expr: &'e Expr) -> Option<&'e str> {
        let word = match &expr.kind {
            ExprKind::Name(name) if !self.locals.contains(&**name) => name,
            ExprKind::Field(owner, word)
                if self.resolve_module(owner).is_some()
                    || self.resolve(owner, SheetNamespace::Type).is_some() =>
            {
                &word.text
            }
            _ => return None,
        };
        self.resolve_constant(expr).is_none().then_some(word)
    }

    fn resolve_module(&self, expr: &Expr) -> Option<usize> {
        let name = name_of(expr).filter(|name| !self.locals.contains(name))?;
        let used = self.modules.loaded[self.module].uses.get(name).copied();
        used.or((name == "base" && self.layer_of(expr) > 0).then_some(self.module))
    }

    /// Which of the module's files contains it. An amended definition spans several, and `base`
    /// resolves differently in each.
    fn layer_of(&self, expr: &Expr) -> usize {
        let holds =
            |layer: &ModuleLayer| layer.tree.items.iter().any(|x| x.span.file == expr.span.file);
        self.modules.loaded[self.module].layers.iter().position(holds).unwrap_or(0)
    }

    /// Whether evaluating it may roll dice or draw from a deck.
    pub fn may_roll(&self, expr: &Expr) -> bool {
        let mut rolls = match &expr.kind {
            ExprKind::Dice { .. } => true,
            ExprKind::Call(callee, _) => match self.resolve(callee, SheetNamespace::Call) {
                Some(def) => self.modules.rolls_dice(def),
                None => name_of(callee) == Some("draw"),
            },
            _ => false,
        };
        expr.for_each_child(&mut |child| rolls = rolls || with_stack(|| self.may_roll(child)));
        rolls
    }

    pub fn type_of(&self, expr: &Expr) -> Option<&'a Type> {
        self.modules.loaded[self.module].types.get(&expr.span)
    }

    pub fn enum_of(&self, expr: &Expr) -> Option<&'a Arc<EnumType>> {
        if let Type::Enum(ty) = self.type_of(expr)? { Some(ty) } else { None }
    }

    /// The definition of an expression's enum, ladder or record.
    pub fn type_definition_of(&self, expr: &Expr) -> Option<DefinitionId> {
        self.modules.type_definition(self.module, self.type_of(expr)?)
    }
}

/// The parameters of a callable. A record's are its fields.
pub fn parameters(definition: &Definition) -> &[Field] {
    match definition {
        Definition::Record(fields) => fields,
        _ => definition.parameters().unwrap_or_default(),
    }
}
