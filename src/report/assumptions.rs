//! The note that follows a result which depends on assumed values.

use crate::check::ModuleAssumptions;

const MAX_NAMES: usize = 3;

/// One line naming the definitions with assumed values, if there are any, and where to read more.
pub fn assumptions_note(assumed: &[ModuleAssumptions]) -> Option<String> {
    let (module, start) = (&assumed.first()?.module, assumptions_clause(assumed, &str::to_owned)?);
    Some(format!("{start}: see `wgr show {module}`."))
}

/// `Rests on assumed values in a, b, c and 2 more`, with each name as `label` gives it.
pub fn assumptions_clause(
    assumed: &[ModuleAssumptions],
    label: &dyn Fn(&str) -> String,
) -> Option<String> {
    let module = &assumed.first()?.module;
    let mut definitions = Vec::new();
    for ModuleAssumptions { module: owner, names } in assumed {
        let prefix = if owner == module { String::new() } else { label(owner) + " " };
        definitions.extend(names.is_empty().then(|| label(owner)));
        definitions.extend(names.iter().map(|name| prefix.clone() + &label(name)));
    }
    let more = definitions.split_off(definitions.len().min(MAX_NAMES)).len();
    let more = if more == 0 { String::new() } else { format!(" and {more} more") };
    Some(format!("Rests on assumed values in {}{more}", definitions.join(", ")))
}
