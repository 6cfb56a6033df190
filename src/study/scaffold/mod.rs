//! Generates a new rule file: a small game, or a house rule with examples drawn from its base.
//!
//! Each example is validated against the base, alone and with the earlier examples, so that the
//! file still checks and passes its test when it is uncommented.

mod examples;

use std::io;
use std::path::Path;

use super::{CompiledQuestion, SolveOptions, leaf_parts, run_tests};
use crate::check::{Checker, DeclarationKind, ModuleRef, ModuleSnapshot, Query};
use crate::odds::Method;
use crate::program::Type;
use crate::source::{Diagnostic, Loader, Sources, Span};

const GAME_TEMPLATE: &str = include_str!("game.wgr");
/// The number of candidates tried for each example, and for the test.
const MAX_CANDIDATES: usize = 12;
const FALLBACK_TEST: &str = "\
test \"a die shows 4 or more half the time\" {
  expect chance(d6 >= 4) == 1/2
}
";

/// A file that is about to be written.
pub struct Scaffold<'a> {
    pub loader: &'a dyn Loader,
    pub path: &'a Path,
}

impl Scaffold<'_> {
    pub fn render_game(&self) -> String {
        GAME_TEMPLATE.replace("FILE", &self.file_argument())
    }

    /// `extends_path` is the base's name relative to the new file's folder.
    pub fn render_house_rule(
        &self,
        checker: &mut Checker,
        base: &ModuleRef,
        extends_path: &str,
    ) -> Result<String, Vec<Diagnostic>> {
        let snapshot = checker.snapshot(base)?;
        let (name, base_name) = (self.file_argument(), quote_argument(&base.to_string()));
        let head = format!(
            "## Our house rules for {base_name}.\n\n\
             # To use an example below, take the first `# ` off each of its lines. Then try:\n#\n\
             #   wgr diff {base_name} {name}\n#   wgr test {name}\n\nextends {extends_path}\n"
        );
        let mut tests =
            main_rules(&snapshot).filter_map(|rule| modal_outcome_test(checker, base, rule));
        let test = tests.find(|test| self.is_valid(&format!("{head}{test}")));
        let test = test.as_deref().unwrap_or(FALLBACK_TEST);
        let chosen = self.select_examples(&snapshot, checker.sources(), &head, test);
        let commented = |(_, example): &(_, String)| -> String {
            example.lines().map(|line| format!("\n# {line}")).chain(["\n".into()]).collect()
        };
        let examples: String = chosen.iter().map(commented).collect();
        Ok(format!("{head}{examples}\n{test}"))
    }

    /// For each kind of change, its title and an example that is valid between `head` and `test`.
    pub fn select_examples(
        &self,
        base: &ModuleSnapshot,
        sources: &Sources,
        head: &str,
        test: &str,
    ) -> Vec<(&'static str, String)> {
        let (mut chosen, mut accepted) = (Vec::new(), String::new());
        for (kind, candidates) in
            examples::EXAMPLE_KINDS.into_iter().zip(examples::candidates(base, sources))
        {
            let is_valid = |example: &String| {
                let is_valid_with =
                    |others: &str| self.is_valid(&format!("{head}{others}{example}{test}"));
                is_valid_with("") && (accepted.is_empty() || is_valid_with(&accepted))
            };
            if let Some(example) = candidates.into_iter().take(MAX_CANDIDATES).find(is_valid) {
                accepted += &example;
                chosen.push((kind, example));
            }
        }
        chosen
    }

    fn file_argument(&self) -> String {
        quote_argument(&self.path.display().to_string())
    }

    /// Whether the file would pass its test with this text, with no warnings of its own.
    fn is_valid(&self, text: &str) -> bool {
        let draft = DraftLoader { scaffold: self, text };
        let mut checker = Checker::new(&draft);
        let Ok(suite) = checker.suite(&ModuleRef::File(self.path.into())) else { return false };
        let is_own = |span: Span| checker.sources().file(span.file).text == text;
        !suite.warnings.iter().flat_map(|warning| &warning.labels).any(|label| is_own(label.span))
            && run_tests(&suite, &checker).iter().all(|test| test.failures.is_empty())
    }
}

/// A loader that also serves the unwritten file.
struct DraftLoader<'a> {
    scaffold: &'a Scaffold<'a>,
    text: &'a str,
}

impl Loader for DraftLoader<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let is_new = path.file_name() == self.scaffold.path.file_name();
        self.scaffold
            .loader
            .read(path)
            .or_else(|e| if is_new { Ok(self.text.into()) } else { Err(e) })
    }
}

/// Quotes a name for a command line. Control characters would end the enclosing comment.
fn quote_argument(name: &str) -> String {
    let name = name.replace(char::is_control, " ");
    if name.contains(' ') { format!("\"{name}\"") } else { name }
}

/// The rules that need no settings: those with dice first, then those that reach most functions.
pub fn main_rules(snapshot: &ModuleSnapshot) -> impl Iterator<Item = &str> {
    let rules = snapshot.callables().filter(|declaration| {
        declaration.kind == DeclarationKind::Rule && declaration.has_all_defaults()
    });
    let mut names: Vec<_> = rules.map(|rule| rule.name.as_str()).collect();
    let priority =
        |name: &str| (snapshot.rolls_dice(name), snapshot.reachable_functions(name).len());
    names.sort_by_cached_key(|name| std::cmp::Reverse(priority(name)));
    names.into_iter().take(MAX_CANDIDATES)
}

/// A test that a rule's likeliest result is still possible, which only a drastic change will fail.
fn modal_outcome_test(checker: &mut Checker, base: &ModuleRef, rule: &str) -> Option<String> {
    let mut compile = |text: &str| {
        let query =
            Query { module: Some(base.clone()), text: Some(text.into()), ..Query::default() };
        CompiledQuestion::new(checker, &query).ok()
    };
    let mut fields = leaf_parts(&compile(rule)?.shape.ty);
    fields.retain(|part| matches!(part.ty, Type::Enum(_) | Type::Bool | Type::Int(_)));
    let field = fields.into_iter().min_by_key(|part| !matches!(part.ty, Type::Enum(_)))?;
    let access = match field.is_root() {
        true => format!("{rule}()"),
        false => format!("{rule}().{}", field.name),
    };
    let solution = compile(&access)?.solve(SolveOptions::DEFAULT, &|_| {}).ok();
    let solution = solution.filter(|solution| solution.method == Method::Exact)?;
    let mode =
        solution.outcomes.iter().max_by(|a, b| a.probability.p.total_cmp(&b.probability.p))?;
    let value = field.ty.show(&mode.value);
    let prefix = if field.is_root() { String::new() } else { format!("{}: ", field.name) };
    Some(format!(
        "test \"{rule} can still give {prefix}{value}\" {{\n  expect chance({access} == {value}) > 0\n}}\n"
    ))
}
