//! Lowers a ladder look-up. Its rungs were parsed and checked with its definition.

use std::rc::Rc;

use super::BodyChecker;
use super::cases::{RowKeys, lower_first_match};
use crate::check::definitions::EnumInfo;
use crate::check::ir_builders::constant;
use crate::check::messages::error;
use crate::check::symbol_table::DefId;
use crate::program::{Expr, LocalId, Type, Value};

impl<'a> BodyChecker<'_, 'a> {
    pub fn lower_ladder(&mut self, def: DefId) -> Expr {
        let span = self.spec.span;
        let Some(words) = self.definitions.enum_info(def, span) else {
            return self.error_expr(span);
        };
        let Some(effective) = self.effective_words(def, &words) else {
            return self.error_expr(span);
        };
        let subject = self.read_local(LocalId(0), self.locals[0].span);
        let rungs = words.rungs.iter().zip(&words.rows);
        let rungs = rungs.map(|((pattern, [key, cell]), (word, _))| {
            let pattern = pattern.map(|number| {
                let ty = if matches!(number, Value::Int(_)) { Type::INT } else { Type::Number };
                constant(number.clone(), ty, *key)
            });
            let word = effective.positions[&*words.declared.words[*word as usize]];
            let word = constant(Value::Word(word), effective.ty(), *cell);
            (RowKeys::new(vec![pattern], vec![*key], *key), word)
        });
        let (keys, results) = rungs.unzip();
        lower_first_match(&[subject], keys, results, effective.ty(), span)
    }

    /// The enum that a ladder returns. One called through `base` returns its override's enum.
    fn effective_words(&mut self, def: DefId, own: &EnumInfo) -> Option<Rc<EnumInfo<'a>>> {
        let (name, latest) = (self.symbols[def].name, self.symbols[def].latest);
        let effective = self.definitions.enum_info(latest, name.span)?;
        let Some(lost) = own.names().find(|word| !effective.positions.contains_key(word)) else {
            return Some(effective);
        };
        let message = format!("`base.{0}` can give `{lost}`, which `{0}` has lost", name.text);
        let diagnostic = error("unknown-name", message, self.symbols[latest].name.span, "not here")
            .label(name.span, "the base has it");
        self.report(
            diagnostic.help(format!("Keep a rung for `{lost}`, or do without the base's.")),
        );
        None
    }
}
