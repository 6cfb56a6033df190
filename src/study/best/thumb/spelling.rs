//! How values and a decision's options are written at the place where the decision stands.

use crate::program::{Decision, Expr, ExprKind, Function, FunctionId, Op, Type, Value};
use crate::source::Sources;
use crate::study::CompiledQuestion;
use crate::study::best::features::is_scalar;
use crate::study::best::situations::SituationTable;
use crate::syntax::NormalisedText;

pub struct Spelling<'a> {
    /// `None` if the sites disagree.
    pub option_type: Option<&'a Type>,
    pub source: OptionSource,
    /// The text of the habit, if every site has the same.
    pub habit: Option<String>,
    rules: Vec<&'a Function>,
    sources: &'a Sources,
}

#[derive(Clone, PartialEq)]
pub enum OptionSource {
    /// Its two ends.
    Range(String, String),
    /// A list that is written out.
    Items(Vec<String>),
    /// Any other list, in brackets if a method could not follow it.
    List(String),
    /// The sites disagree.
    Unknown,
}

impl<'a> Spelling<'a> {
    pub fn new(
        table: &'a SituationTable,
        question: &'a CompiledQuestion,
        game: FunctionId,
    ) -> Self {
        let (program, sources) = (&question.compiled.program, &question.sources);
        let (mut rules, mut decisions) = (Vec::new(), Vec::<&Decision>::new());
        for function in program.reachable_from(&[game]).into_iter().map(|id| &program[id]) {
            function.body.walk(&mut |expr| {
                let ExprKind::Decide(all) = &expr.kind else { return };
                for decision in all.iter().filter(|x| table.sites.iter().any(|y| y.span == x.span))
                {
                    rules.push(function);
                    decisions.push(decision);
                }
            });
        }
        let source = unanimous(decisions.iter().map(|x| OptionSource::new(&x.options, sources)));
        let habit = |x: &&Decision| Some(single_line(sources.text(x.habit.as_ref()?.span)));
        Self {
            option_type: table.option_type(),
            source: source.unwrap_or(OptionSource::Unknown),
            habit: unanimous(decisions.iter().map(habit)).flatten(),
            rules,
            sources,
        }
    }

    /// Whether a deciding rule compares `setting` with the name that `amount` starts with, or with
    /// anything worked out from that name. A difference counts as a comparison.
    pub fn compares(&self, amount: &str, setting: &str) -> bool {
        let name = amount.split(['.', '[']).next();
        let has_setting = |side: &Expr| side.contains(|x| self.sources.text(x.span) == setting);
        self.rules.iter().any(|rule| {
            let is_derived = derived_locals(rule, name);
            rule.body.contains(|expr| {
                let ExprKind::Op(Op::Compare(_) | Op::Subtract, sides) = &expr.kind else {
                    return false;
                };
                let mut pairs = sides.iter().zip(sides.iter().rev());
                pairs.any(|(one, other)| reads_any(one, &is_derived) && has_setting(other))
            })
        })
    }

    /// A word is given with its enum if a name of the same type would hide it.
    pub fn value(&self, ty: &Type, value: &Value) -> String {
        let (text, mut locals) =
            (ty.show_source(value), self.rules.iter().flat_map(|rule| &rule.locals));
        match ty {
            Type::Enum(words) if locals.any(|x| x.name.as_ref() == Some(&text) && x.ty == *ty) => {
                format!("{}.{text}", words.name)
            }
            _ => text,
        }
    }

    /// The two sides of a test that an option is offered, if the options are a list that may vary.
    pub fn option_and_list(&self, option: &Value) -> Option<(String, &str)> {
        let OptionSource::List(list) = &self.source else { return None };
        Some((self.value(self.option_type?, option), list))
    }
}

/// Whether showing a value of this type gives wgr of the same type.
pub fn has_literals(ty: &Type) -> bool {
    is_scalar(ty) || matches!(ty, Type::List(item) if has_literals(item))
}

impl OptionSource {
    fn new(options: &Expr, sources: &Sources) -> Self {
        let text = |expr: &Expr| single_line(sources.text(expr.span));
        let operand = |expr: &Expr| {
            let text = text(expr);
            if text.starts_with("if ") { format!("({text})") } else { text }
        };
        match &options.kind {
            ExprKind::Op(Op::Range, ends) => Self::Range(operand(&ends[0]), operand(&ends[1])),
            ExprKind::Op(Op::MakeList, items) => Self::Items(items.iter().map(operand).collect()),
            ExprKind::Constant(list) if has_literals(&options.ty) => {
                Self::List(options.ty.show_source(list))
            }
            _ if is_one_term(&text(options)) => Self::List(text(options)),
            _ => Self::List(format!("({})", text(options))),
        }
    }
}

/// Whether every space in the text is inside brackets.
fn is_one_term(text: &str) -> bool {
    let mut depth = 0;
    text.chars().all(|character| {
        depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
        depth > 0 || character != ' '
    })
}

fn unanimous<T: PartialEq>(mut each: impl Iterator<Item = T>) -> Option<T> {
    let first = each.next()?;
    each.all(|other| other == first).then_some(first)
}

/// An expression's lines joined, without their comments.
pub fn single_line(text: &str) -> String {
    NormalisedText::new(text).display
}

/// For each local, whether it has this name or is assigned from one that is so derived.
fn derived_locals(rule: &Function, name: Option<&str>) -> Vec<bool> {
    let mut is_derived = Vec::from_iter(rule.locals.iter().map(|x| x.name.as_deref() == name));
    rule.body.walk(&mut |expr| {
        if let ExprKind::Assign { local, value, .. } = &expr.kind {
            is_derived[local.0] = is_derived[local.0] || reads_any(value, &is_derived);
        }
    });
    is_derived
}

fn reads_any(expr: &Expr, locals: &[bool]) -> bool {
    expr.contains(|x| matches!(x.kind, ExprKind::Local(local) if locals[local.0]))
}
