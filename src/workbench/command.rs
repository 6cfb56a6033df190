//! The command line that asks the same question as a request.

use super::context::RequestContext;
use crate::api::{ModuleRef, Pricing, Query, normalise_path};
use crate::report::diff::shell_quote;
use crate::source::paths::to_portable;

impl RequestContext<'_> {
    /// The equivalent command, to be run in the server's working directory.
    pub fn command_line(&self, subcommand: &str, modules: &[ModuleRef], query: &Query) -> String {
        let word = |module: &ModuleRef| match (module, self.folder) {
            (ModuleRef::File(path), Some(folder)) => {
                to_portable(&normalise_path(&folder.join(path)))
            }
            _ => module.to_string(),
        };
        let (mut named, mut with) = (Vec::new(), Vec::new());
        for module in modules {
            match module {
                // `--with` would change both sides of a diff. Side by side, they are also together.
                ModuleRef::Combined(parts) if modules.len() > 1 => {
                    named.extend(parts[1..].iter().map(word));
                }
                ModuleRef::Combined(parts) => {
                    named.push(word(&parts[0]));
                    with.extend(parts[1..].iter().flat_map(|part| ["--with".into(), word(part)]));
                }
                single => named.push(word(single)),
            }
        }
        let settings = query.settings.iter().map(|each| format!("{}={}", each.name, each.value));
        let options = [("--of", query.of.first()), ("--given", query.given.as_ref())];
        let plays = query.plays.iter().map(|play| ("--play", Some(play)));
        let options = options
            .into_iter()
            .chain(plays)
            .filter_map(|(name, text)| Some([name.into(), text?.clone()]));
        let words = named
            .into_iter()
            .chain(query.text.clone())
            .chain(settings)
            .chain(with)
            .chain(options.flatten());
        let words: Vec<_> = words.map(|word| shell_quote(&word)).collect();
        format!("wgr {subcommand} {}", words.join(" "))
    }
}

/// Each with a space before it.
pub fn pricing_options(pricing: &Pricing) -> impl Iterator<Item = String> {
    let options = [
        ("--cost", pricing.cost.clone()),
        ("--points", pricing.points.to_string()),
        ("--numbers", pricing.numbers.join(",")),
        ("--pin", pricing.pin.clone().unwrap_or_default()),
        ("--formula", pricing.formula.join(",")),
    ];
    let given = options.into_iter().filter(|(_, value)| !value.is_empty());
    given.map(|(name, value)| format!(" {name} {}", shell_quote(&value)))
}
