//! Words the lines that a roll said: fills in their braces, and places their asides.
//!
//! Invariant: every die that was thrown, and every choice that was neither forced nor a habit, is in
//! a brace or an aside, unless the story says that something is left out.

use std::rc::Rc;

use super::decisions::{choice_verb, story_worth};
use super::house_rule_name;
use super::step::{ExplanationStep, StepKind, StepPart, Steps};
use super::story_values::{ValueWriter, describe_addend, describe_total, display_roll_fact};
use crate::eval::provenance::{Fact, FactKind, Shadowed};
use crate::eval::story::{Facts, HEAD_LINES, SaidLine, Story};
use crate::eval::trace::{Manner, TracedChoice};
use crate::program::{Decision, Program, SayPart, Type, Value};
use crate::source::english::capitalise;
use crate::source::limits::format_count;
use crate::source::{Sources, Span};

/// An aside shows no more rolls and choices than this.
const MAX_FACTS_SHOWN: usize = 20;
/// What ends a clause, apart from punctuation.
const CLAUSE_STARTS: [&str; 5] = [" and ", " but ", " (", " – ", " — "];

/// A part of a line, with its braces filled in.
enum Piece<'p> {
    Text(&'p str),
    Plural(&'p str),
    Value { parts: Vec<StepPart>, aside: Option<String>, is_figure: bool },
}

struct Teller<'a, 'p> {
    program: &'p Program,
    sources: &'a Sources,
    /// The totals and choices whose asides have been given.
    explained: Vec<Rc<Fact<'p>>>,
    /// The facts that are the whole of some brace.
    braced: Vec<&'a Rc<Fact<'p>>>,
}

/// A step for each line. Empty if nothing was said.
pub fn tell<'p>(story: &Story<'p>, program: &'p Program, sources: &Sources) -> Steps {
    let Some(last) = story.lines.back() else { return Vec::new() };
    let braced = story.lines.iter().flat_map(braced_facts).collect();
    let mut teller = Teller { program, sources, explained: Vec::new(), braced };
    // A later line may show a die, so every brace is filled in before any die goes in an aside.
    let mut lines: Steps = story.lines.iter().map(|line| teller.fill(line)).collect();
    for (line, said) in lines.iter_mut().zip(&story.lines) {
        let aside = teller.unshown(&said.facts, line);
        append_aside(line, aside);
    }
    if story.is_cut_short() {
        lines.push(ExplanationStep::gap("the rest is too long to tell", last.span));
    } else {
        let mut ending = ExplanationStep::new(StepKind::Line, Vec::new(), last.span);
        let aside = teller.unshown(&story.untold, &mut ending);
        match lines.last_mut() {
            Some(line) if aside.is_empty() => {
                line.house_rule = line.house_rule.take().or(ending.house_rule);
            }
            _ => {
                ending.append([StepPart::text("Then ")].into_iter().chain(aside));
                ending.append([StepPart::text(".")]);
                lines.push(ending);
            }
        }
    }
    if story.left_out > 0 {
        let text = format!("{} left out", format_count(story.left_out, "line"));
        lines.insert(HEAD_LINES, ExplanationStep::gap(&text, last.span));
    }
    lines
}

fn braced_facts<'a, 'p>(said: &'a SaidLine<'p>) -> impl Iterator<Item = &'a Rc<Fact<'p>>> {
    said.values.iter().flatten().flat_map(|value| &value.provenance.facts)
}

impl<'p> Teller<'_, 'p> {
    fn fill(&mut self, said: &SaidLine<'p>) -> ExplanationStep {
        let mut line = ExplanationStep::new(StepKind::Line, Vec::new(), said.span);
        self.mark(&mut line, said.span);
        let pieces = said.parts.iter().zip(&said.values).map(|(part, value)| match part {
            SayPart::Text(text) => Piece::Text(text),
            SayPart::Plural { one, other, number } => {
                let number = said.values[*number].as_ref();
                let is_one = number.is_some_and(|number| number.value == Value::Int(1));
                Piece::Plural(if is_one { one } else { other })
            }
            SayPart::Value(expr) => self.fill_brace(value.as_ref(), &expr.ty, said, &mut line),
        });
        let pieces: Vec<_> = pieces.collect();
        arrange(&pieces, &mut line);
        line
    }

    fn fill_brace(
        &mut self,
        value: Option<&Shadowed<'p>>,
        ty: &Type,
        said: &SaidLine<'p>,
        line: &mut ExplanationStep,
    ) -> Piece<'p> {
        let is_figure = ty.is_number() || matches!(ty, Type::Pool(_));
        let Some(value) = value else {
            return Piece::Value { parts: vec![StepPart::text("?")], aside: None, is_figure };
        };
        let mut asides = Vec::new();
        for fact in value.provenance.facts.iter().chain(&value.provenance.chosen) {
            let is_explained = self.explained.iter().any(|old| Rc::ptr_eq(old, fact));
            asides.extend(match &fact.kind {
                _ if is_explained => None,
                FactKind::Total(lines) => {
                    lines.iter().for_each(|applied| self.mark(line, applied.span));
                    describe_total(lines)
                }
                FactKind::Choice { decision, choice, .. } => story_worth(decision, choice),
                FactKind::Roll(_) | FactKind::HouseRule(_) => continue,
            });
            fact.is_shown.set(true);
            self.explained.push(fact.clone());
        }
        for fact in &value.provenance.addends {
            let FactKind::Total(lines) = &fact.kind else { continue };
            // A brace may work the same total out afresh.
            let is_repeated = braced_facts(said).any(|other| {
                matches!(&other.kind, FactKind::Total(x) if describe_total(x) == describe_total(lines))
            });
            let mut told = self.explained.iter().chain(self.braced.iter().copied());
            if !is_repeated && !told.any(|other| Rc::ptr_eq(other, fact)) {
                lines.iter().for_each(|applied| self.mark(line, applied.span));
                asides.extend(describe_addend(lines));
                fact.is_shown.set(true);
                self.explained.push(fact.clone());
            }
        }
        let parts = ValueWriter::write(self.program, value, ty);
        Piece::Value { parts, aside: (!asides.is_empty()).then(|| asides.join("; ")), is_figure }
    }

    /// The rolls and choices that no brace shows. Marks `line` if a house rule had a part in them.
    fn unshown(&self, facts: &Facts<'p>, line: &mut ExplanationStep) -> Vec<StepPart> {
        let (mut parts, mut previous_verb, mut count) = (Vec::new(), "", 0);
        for fact in facts.kept.iter().filter(|fact| !fact.is_shown.get()) {
            let (verb, shown) = match &fact.kind {
                FactKind::HouseRule(span) => {
                    self.mark(line, *span);
                    continue;
                }
                FactKind::Total(lines) => {
                    lines.iter().for_each(|applied| self.mark(line, applied.span));
                    continue;
                }
                FactKind::Roll(roll) => {
                    let verb = if roll.is_draw { "drew " } else { "rolled " };
                    (verb, display_roll_fact(self.program, roll))
                }
                FactKind::Choice { choice, .. }
                    if choice.manner == Manner::Habit || choice.options.items().len() == 1 =>
                {
                    continue;
                }
                FactKind::Choice { decision, player, choice } => {
                    ("", self.describe_choice(decision, player, choice))
                }
            };
            count += 1;
            if count <= MAX_FACTS_SHOWN {
                parts.push(StepPart::Text(match count {
                    1 => verb.into(),
                    _ if verb == previous_verb && !verb.is_empty() => ", ".into(),
                    _ => format!("; {verb}"),
                }));
                parts.extend(shown);
                previous_verb = verb;
            }
        }
        if count > MAX_FACTS_SHOWN || facts.is_cut_short {
            let separator = if count == 0 { "" } else { "; " };
            parts.push(StepPart::Text(format!("{separator}more left out")));
        }
        parts
    }

    /// `red chooses "attack": 2`, and what that was worth.
    fn describe_choice(
        &self,
        decision: &Decision,
        player: &Value,
        choice: &TracedChoice,
    ) -> Vec<StepPart> {
        let who = decision.player.ty.to_prose().show(player);
        let lead = format!("{who} {} \"{}\": ", choice_verb(&who), decision.label);
        let taken = Shadowed::unknown(choice.options.items()[choice.position].clone());
        let mut parts = vec![StepPart::Text(lead)];
        parts.extend(ValueWriter::write(self.program, &taken, decision.options.ty.item()));
        parts.extend(story_worth(decision, choice).map(|x| StepPart::Text(format!(", {x}"))));
        parts
    }

    fn mark(&self, line: &mut ExplanationStep, span: Span) {
        if line.house_rule.is_none() {
            line.house_rule = house_rule_name(self.program, self.sources, span);
        }
    }
}

/// Writes the pieces out. An aside waits for the end of its clause, unless another figure or aside
/// comes first, to which it might then seem to belong.
fn arrange(pieces: &[Piece], line: &mut ExplanationStep) {
    let mut waiting: Option<&String> = None;
    let mut given = Vec::new();
    let mut flush = |waiting: &mut Option<&String>, line: &mut ExplanationStep| {
        if let Some(aside) = waiting.take().filter(|aside| !given.contains(*aside)) {
            given.push(aside.clone());
            line.append([StepPart::text(" "), StepPart::Aside(aside.clone())]);
        }
    };
    for (position, piece) in pieces.iter().enumerate() {
        match piece {
            Piece::Text(text) => {
                let (clause, rest) = text.split_at(clause_end(text).unwrap_or(text.len()));
                line.append([StepPart::text(clause)]);
                if !rest.is_empty() {
                    flush(&mut waiting, line);
                }
                line.append([StepPart::text(rest)]);
                continue;
            }
            Piece::Plural(form) => line.append([StepPart::text(*form)]),
            Piece::Value { parts, aside, .. } => {
                let mut parts = parts.clone();
                if let Some(StepPart::Text(first) | StepPart::Value(first)) = parts.first_mut()
                    && starts_sentence(&line.parts)
                {
                    *first = capitalise(first);
                }
                line.append(parts);
                waiting = aside.as_ref().or(waiting);
            }
        }
        if must_give_way(&pieces[position + 1..]) {
            flush(&mut waiting, line);
        }
    }
    flush(&mut waiting, line);
}

/// Whether the rest of the clause has a figure or an aside, with no plural before it.
fn must_give_way(rest: &[Piece]) -> bool {
    let verdict = rest.iter().find_map(|piece| match piece {
        Piece::Text(text) => clause_end(text).map(|_| false),
        Piece::Plural(_) => Some(false),
        Piece::Value { aside, is_figure, .. } => (*is_figure || aside.is_some()).then_some(true),
    });
    verdict == Some(true)
}

fn clause_end(text: &str) -> Option<usize> {
    text.char_indices().map(|(offset, _)| offset).find(|&offset| {
        let rest = &text[offset..];
        let after = rest.strip_prefix([',', ';', ':', '.', '!', '?', ')']);
        after.is_some_and(|after| !after.starts_with(char::is_alphanumeric))
            || CLAUSE_STARTS.iter().any(|start| rest.starts_with(start))
    })
}

fn starts_sentence(before: &[StepPart]) -> bool {
    match before {
        [] => true,
        [StepPart::Text(text)] if !text.contains(char::is_alphanumeric) => true,
        [.., StepPart::Text(text)] => {
            text.ends_with(' ') && text.trim_end().ends_with(['.', '!', '?'])
        }
        _ => false,
    }
}

/// Puts an aside in brackets before the line's closing punctuation.
fn append_aside(line: &mut ExplanationStep, aside: Vec<StepPart>) {
    if aside.is_empty() {
        return;
    }
    let mut closing = String::new();
    if let Some(StepPart::Text(text)) = line.parts.last_mut() {
        closing = text.split_off(text.trim_end_matches(['.', '!', '?', ':', ' ']).len());
    }
    line.parts.retain(|part| !matches!(part, StepPart::Text(text) if text.is_empty()));
    let opening = match line.parts.pop_if(|last| matches!(last, StepPart::Aside(_))) {
        Some(StepPart::Aside(earlier)) => format!("({earlier}; "),
        _ => " (".into(),
    };
    line.append([StepPart::Text(opening)].into_iter().chain(aside));
    line.append([StepPart::Text(format!("){closing}"))]);
}
