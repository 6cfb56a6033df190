//! The text of a new file: a small game, or a house rule with a test and examples in comments.

use super::{Scaffold, main_rules};
use crate::check::{Checker, ModuleRef, Query};
use crate::odds::Method;
use crate::program::Type;
use crate::source::Diagnostic;
use crate::study::{CompiledQuestion, SolveOptions, leaf_parts};

const GAME_TEMPLATE: &str = include_str!("game.wgr");
const FALLBACK_TEST: &str = "\
test \"a die shows 4 or more half the time\" {
  expect chance(d6 >= 4) == 1/2
}
";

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

    fn file_argument(&self) -> String {
        quote_argument(&self.path.display().to_string())
    }
}

/// Quotes a name for a command line. Control characters would end the enclosing comment.
fn quote_argument(name: &str) -> String {
    let name = name.replace(char::is_control, " ");
    if name.contains(' ') { format!("\"{name}\"") } else { name }
}

/// A test that a rule's likeliest result is still possible, which only a drastic change will fail.
fn modal_outcome_test(checker: &mut Checker, base: &ModuleRef, rule: &str) -> Option<String> {
    let mut compile =
        |text: &str| CompiledQuestion::new(checker, &Query::new(text).module(base.clone())).ok();
    let mut fields = leaf_parts(&compile(rule)?.shape.ty);
    fields.retain(|part| matches!(part.ty, Type::Enum(_) | Type::Bool | Type::Int(_)));
    let field = fields.into_iter().min_by_key(|part| !matches!(part.ty, Type::Enum(_)))?;
    let dot_field = if field.is_root() { String::new() } else { format!(".{}", field.name) };
    let access = format!("{rule}(){dot_field}");
    let solution = compile(&access)?.solve(SolveOptions::DEFAULT, &|_| {}).ok();
    let solution = solution.filter(|solution| solution.method == Method::Exact)?;
    let mode =
        solution.outcomes.iter().max_by(|a, b| a.probability.p.total_cmp(&b.probability.p))?;
    let value = field.ty.show_source(&mode.value);
    let title = field.ty.show(&mode.value).replace('"', "\\\"");
    let prefix = if field.is_root() { String::new() } else { format!("{}: ", field.name) };
    Some(format!(
        "test \"{rule} can still give {prefix}{title}\" {{\n  expect chance({access} == {value}) > 0\n}}\n"
    ))
}
