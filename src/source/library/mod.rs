//! The standard library: the modules under `stdlib/`, embedded in the binary.
//!
//! A module is identified by its file stem, whatever folder it is in. Lookup parses nothing.

#[cfg(live_files)]
mod scan;

use std::sync::LazyLock;

use super::english::capitalise;

#[derive(Clone, Copy, Debug)]
pub struct Module {
    pub name: &'static str,
    /// `mechanisms`, or `games/` and a period.
    pub folder: &'static str,
    pub text: &'static str,
}

/// The listing order: games by period, then the shared mechanisms.
const FOLDERS: [&str; 6] = [
    "games/ancient",
    "games/pike_and_shot",
    "games/horse_and_musket",
    "games/twentieth_century",
    "games/any_period",
    "mechanisms",
];

impl Module {
    /// Its folder as a heading: `Pike and shot`.
    pub fn category(&self) -> String {
        capitalise(&self.folder.rsplit('/').next().unwrap_or_default().replace('_', " "))
    }
}

pub fn find(name: &str) -> Option<Module> {
    modules().iter().find(|module| module.name == name).copied()
}

/// Every module, by folder and then by name.
pub fn modules() -> &'static [Module] {
    static MODULES: LazyLock<Vec<Module>> = LazyLock::new(|| {
        let mut modules = load();
        let rank = |folder| FOLDERS.iter().take_while(|&&known| known != folder).count();
        modules.sort_by_cached_key(|module| (rank(module.folder), module.folder, module.name));
        modules
    });
    &MODULES
}

#[cfg(not(live_files))]
fn load() -> Vec<Module> {
    include!(concat!(env!("OUT_DIR"), "/library.rs"))
}

#[cfg(live_files)]
#[expect(clippy::disallowed_methods, reason = "only a maintainer's debug build reads the disk")]
fn load() -> Vec<Module> {
    const MOVED: &str = "a debug build needs its checkout's stdlib/";
    let files = scan::rule_files(concat!(env!("CARGO_MANIFEST_DIR"), "/stdlib").as_ref());
    let read = |(name, folder, path): (String, String, _)| {
        let text = std::fs::read_to_string(path).expect(MOVED).leak();
        Module { name: name.leak(), folder: folder.leak(), text }
    };
    files.expect(MOVED).into_iter().map(read).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_module_hides_another_of_its_name() {
        for module in modules() {
            assert_eq!(find(module.name).map(|found| found.folder), Some(module.folder));
        }
    }
}
