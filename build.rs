//! Generates the parser, and the list of library modules that is embedded in the program.

#![allow(clippy::disallowed_methods, reason = "a build script works on files")]

#[path = "src/source/library/scan.rs"]
mod scan;

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=grammar");
    println!("cargo::rerun-if-env-changed=WGR_LIVE_STDLIB");
    println!("cargo::rustc-check-cfg=cfg(live_stdlib)");
    if is_stdlib_live()? {
        println!("cargo::rustc-cfg=live_stdlib");
    } else {
        println!("cargo::rerun-if-changed=stdlib");
        fs::write(Path::new(&env::var("OUT_DIR")?).join("library.rs"), embedded_library()?)?;
    }
    lalrpop::Configuration::new().set_in_dir("grammar").process()
}

/// A debug build in a checkout, where `.cargo/config.toml` sets the variable, reads `stdlib/` when
/// it runs, so that editing a game recompiles nothing. Every other build is self-contained.
fn is_stdlib_live() -> Result<bool, env::VarError> {
    Ok(env::var("WGR_LIVE_STDLIB").is_ok_and(|value| value == "1")
        && env::var("PROFILE")? == "debug"
        && env::var("TARGET")? == env::var("HOST")?)
}

/// A `Module` for each rule file. Embedding the whole folder would bring in the snapshots too.
fn embedded_library() -> Result<String, Box<dyn Error>> {
    let files = scan::rule_files(&Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("stdlib"))?;
    let modules = files.iter().map(|(name, folder, path)| {
        format!("Module {{ name: {name:?}, folder: {folder:?}, text: include_str!({path:?}) }},\n")
    });
    Ok(format!("vec![\n{}]", modules.collect::<String>()))
}
