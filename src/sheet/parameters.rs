//! Documents a definition's parameters in its block.

use super::SheetBlock;
use super::definitions::{EntryId, Modules};
use super::keys::format_bounds;
use super::writer::{Dependencies, Writer};
use crate::check::DeclarationKind;
use crate::program::Type;
use crate::source::english::capitalise;
use crate::syntax::DocText;

/// Adds the docs of the parameters that the block uses, and the defaults that callers rely on.
pub fn document(
    block: &mut SheetBlock,
    modules: &Modules,
    def: EntryId,
    dependencies: &Dependencies,
    is_referenced: bool,
) {
    let (mut writer, kind) = (Writer::for_definition(modules, def), modules.declaration(def).kind);
    let steps: String = block.steps.iter().map(|step| step.text.to_lowercase()).collect();
    for param in writer.params.iter().filter(|_| kind != DeclarationKind::Record) {
        let mut doc = DocText::to_markdown(&param.doc);
        let (name, default) =
            (capitalise(&writer.render_variable(&param.name.text)), writer.render_default(param));
        let is_omitted = dependencies.defaults.contains(&(def, param.name.text.clone()));
        if is_omitted {
            doc += &format!(" Unless already given, {default}.");
        }
        block.fine_print.push((format!("{name}, unless given, is"), default));
        let is_used = !block.tables.is_empty()
            || (is_referenced && block.steps.is_empty())
            || steps.contains(&name.to_lowercase())
            || is_omitted;
        block.terms.extend((is_used && !doc.is_empty()).then(|| (name, doc.trim().into())));
    }
    for input in &modules.declaration(def).inputs {
        if let Type::Int(bounds) = input.ty {
            let name = modules.lexicon.to_label(&input.name);
            block.fine_print.push((format!("{name} may be"), format_bounds(bounds)));
        }
    }
}
