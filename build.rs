//! Generates the parser, and the list of standard library modules embedded in the binary.

#![allow(clippy::disallowed_methods, reason = "a build script works on files")]

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=grammar");
    println!("cargo::rerun-if-changed=stdlib");
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("library.rs"), library()?)?;
    lalrpop::Configuration::new().set_in_dir("grammar").process()
}

/// A `Module` for each rule file. Embedding the whole folder would bring in the snapshots too.
fn library() -> Result<String, Box<dyn Error>> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("stdlib");
    let mut modules = String::new();
    for entry in WalkDir::new(&root).sort_by_file_name() {
        let path = entry?.into_path();
        let parts = path.strip_prefix(&root)?.iter().map(|part| part.to_string_lossy());
        let mut parts: Vec<_> = parts.collect();
        if let Some(name) = parts.pop().unwrap_or_default().strip_suffix(".wgr") {
            let folder = parts.join("/");
            modules += &format!(
                "Module {{ name: {name:?}, folder: {folder:?}, text: include_str!({path:?}) }},\n"
            );
        }
    }
    Ok(format!("[\n{modules}]"))
}
