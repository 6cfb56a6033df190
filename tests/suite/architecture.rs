//! Checks the source against `docs/architecture.md`.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

const PAGE: &str = include_str!("../../docs/architecture.md");

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The folders of the page's table, from the top.
fn folders() -> Vec<&'static str> {
    PAGE.lines()
        .filter_map(|line| Some(line.strip_prefix("| `src/")?.split_once("/`")?.0))
        .collect()
}

fn rust_files(folder: &str) -> impl Iterator<Item = (PathBuf, String)> {
    let paths =
        WalkDir::new(root().join(folder)).into_iter().map(|entry| entry.unwrap().into_path());
    let paths = paths.filter(|path| path.extension().is_some_and(|ending| ending == "rs"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
}

#[test]
fn each_folder_uses_only_those_above_it() {
    let folders = folders();
    let on_disk = fs::read_dir(root().join("src")).unwrap().map(|entry| entry.unwrap().path());
    assert_eq!(on_disk.filter(|path| path.is_dir()).count(), folders.len());
    for (rank, folder) in folders.iter().enumerate() {
        for (path, text) in rust_files(&format!("src/{folder}")) {
            let used = folders[rank + 1..].iter().find(|x| text.contains(&format!("crate::{x}")));
            assert_eq!(used, None, "{} uses a folder below its own", path.display());
        }
    }
}

const FRONT_ENDS: [&str; 5] = ["cli", "lsp", "question.rs", "serve", "workbench"];

#[test]
fn front_ends_reach_the_checker_and_the_engines_only_through_the_api() {
    for front_end in FRONT_ENDS {
        for (path, text) in rust_files(&format!("src/{front_end}")) {
            let inner = [
                "check", "eval", "explain", "ide", "odds", "study", "{check", "{eval", "{odds",
                "{study",
            ];
            let has_editor = matches!(front_end, "lsp" | "workbench");
            let mut banned = inner.iter().filter(|name| !has_editor || **name != "ide");
            let used = banned.find(|name| text.contains(&format!("crate::{name}")));
            assert_eq!(used, None, "{} goes round `api`", path.display());
        }
    }
}

#[test]
fn the_core_names_no_flag() {
    let promised = include_str!("../promised/options.txt").split_whitespace();
    let flags: Vec<_> = promised.filter(|word| word.starts_with("--")).collect();
    assert!(flags.contains(&"--trials"));
    // The random programs print themselves as commands, to be run again by hand.
    let exempt = FRONT_ENDS.into_iter().chain(["api/flags.rs", "property_tests"]);
    for (path, text) in rust_files("src") {
        if !exempt.clone().any(|name| path.starts_with(root().join("src").join(name))) {
            let named = flags.iter().find(|flag| text.contains(**flag));
            assert_eq!(named, None, "{} should take it from a `Vocabulary`", path.display());
        }
    }
}

#[test]
fn one_file_does_all_the_writing() {
    let writers = [
        "fs::write",
        "fs::copy",
        "fs::rename",
        "fs::remove_",
        "fs::create_dir",
        "fs::hard_link",
        "set_permissions",
        "File::create",
        "File::options",
        "OpenOptions",
        "tempfile::",
    ];
    for (path, text) in rust_files("src").filter(|(path, _)| !path.ends_with("cli/write.rs")) {
        let used = writers.iter().find(|name| text.contains(**name));
        assert_eq!(used, None, "{} should call `write_file`", path.display());
    }
}

#[test]
fn each_file_opens_by_saying_what_it_is() {
    for (path, text) in rust_files("src").chain(rust_files("tests/suite")) {
        assert!(text.starts_with("//! "), "{} has no header", path.display());
    }
}

#[test]
fn the_page_names_only_paths_that_exist() {
    let quoted = PAGE.split('`').skip(1).step_by(2);
    let tops = ["src/", "tests/", "grammar/", "stdlib/", "docs/"];
    let paths: Vec<_> = quoted.filter(|x| tops.iter().any(|top| x.starts_with(top))).collect();
    assert!(paths.len() > 20);
    for path in paths {
        assert!(root().join(path).exists(), "there is no {path}");
    }
}
