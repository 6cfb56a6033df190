//! A rule's steps: its author's words, or else one sentence if it is a single roll or look-up.

use super::ProcedureStep;
use super::names::escape_doc;
use super::writer::Writer;
use crate::check::{DeclarationKind, strip_brackets, walk};
use crate::syntax::tree::{BinaryOperator, ComparisonOperator, Expr, ExprKind::*, File};

/// A longer sentence needs an author.
const MAX_SENTENCE_LENGTH: usize = 130;

impl<'a> Writer<'a> {
    pub fn write_rule(&mut self, body: &'a Expr) {
        let all = self.modules.tree(self.module, body.span.file).map_or(&[][..], |x| &x.docs);
        let start = all.partition_point(|doc| doc.anchor < body.span.start);
        let inside = all[start..].iter().take_while(|doc| doc.anchor < body.span.end);
        // One that trails the rule's first or last line is the rule's own doc.
        let is_step = |start: u32, anchor: u32| {
            start < body.span.end
                && !(anchor == body.span.start && start > anchor && matches!(body.kind, Block(_)))
        };
        let docs = inside.filter(|doc| is_step(doc.span.start, doc.anchor)).collect();
        self.write_worded_steps(std::slice::from_ref(body), docs);
        match &body.kind {
            Block(statements) => self.write_sentence(statements),
            _ => self.write_sentence(std::slice::from_ref(body)),
        }
    }

    pub fn write_script(&mut self, tree: &'a File) {
        let is_outside_items = |at| tree.items.iter().all(|item| !item.extent.contains(at));
        for note in tree.notes.iter().filter(|x| !x.is_file_level && is_outside_items(x.span)) {
            self.add_note(note);
        }
        let is_in_script = |anchor: u32| {
            tree.script.iter().any(|line| line.span.range().contains(&(anchor as usize)))
        };
        let docs = tree.docs.iter().filter(|doc| is_in_script(doc.anchor)).collect();
        self.write_worded_steps(&tree.script, docs);
        self.write_sentence(&tree.script);
    }

    /// Words a rule that has no steps yet, if that reads well.
    fn write_sentence(&mut self, statements: &'a [Expr]) {
        if !self.block.steps.is_empty() {
            return;
        }
        let acts: Vec<_> = statements.iter().filter(|x| !is_aside(x)).collect();
        let [only] = acts[..] else { return self.lacks_words = true };
        let sentence = self.if_plain(|writer| {
            let sentence = writer.sentence(strip_brackets(only));
            sentence.filter(|text| text.chars().count() <= MAX_SENTENCE_LENGTH)
        });
        self.lacks_words = sentence.is_none();
        self.block.is_generated = sentence.is_some();
        let step = |text: String| ProcedureStep { text: escape_doc(&text), ..Default::default() };
        self.block.steps.extend(sentence.map(step));
    }

    fn sentence(&mut self, expr: &'a Expr) -> Option<String> {
        use {ComparisonOperator::NotEqual, DeclarationKind::*};
        match &expr.kind {
            Call(callee, args)
                if let Some(def) = self.definition_of(callee)
                    && matches!(self.modules.declaration(def).kind, Ladder | Table) =>
            {
                let mut rolls = args.iter().filter(|given| has_dice(&given.value));
                let key = if let [only] = &args[..] { only } else { rolls.next()? };
                let (key, rest) = (&key.value, self.arguments(def, args, Some(&key.value)));
                let table = self.reference(def);
                if args.len() > 1 && rolls.next().is_some() {
                    return None;
                }
                Some(format!("Look up {} on {table}{rest}.", self.text(key)))
            }
            Call(callee, faces) if let Some((dice, "count")) = pool_method(callee) => {
                let (dice, faces) = (self.text(dice), self.faces(faces));
                Some(format!("Roll {dice}, and count each that shows {faces}."))
            }
            Binary(roll, BinaryOperator::Compare(how), score)
                if has_dice(roll) && !has_dice(score) && *how != NotEqual =>
            {
                let roll = self.text(roll);
                Some(format!("Roll {roll}, needing {}.", self.relation(*how, score, None)))
            }
            Dice { .. } | Binary(_, BinaryOperator::Add | BinaryOperator::Subtract, _) => {
                has_dice(expr).then(|| format!("Roll {}.", self.text(expr)))
            }
            _ => None,
        }
    }
}

/// The dice and the method's name, in `3d6.count`.
pub fn pool_method(callee: &Expr) -> Option<(&Expr, &str)> {
    let Field(dice, method) = &callee.kind else { return None };
    matches!(strip_brackets(dice).kind, Dice { .. }).then_some((dice, &method.text))
}

/// Whether a statement only tells a story, or guards against what is not allowed.
fn is_aside(statement: &Expr) -> bool {
    match &statement.kind {
        If { condition, then, otherwise: None } => !has_dice(condition) && is_aside(then),
        Block(statements) => statements.iter().all(is_aside),
        kind => matches!(kind, Say(_) | Fail(_)),
    }
}

fn has_dice(expr: &Expr) -> bool {
    let mut found = false;
    walk(expr, &mut |part| found |= matches!(part.kind, Dice { .. }));
    found
}
