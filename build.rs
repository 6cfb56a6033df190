//! Generates the parser, and the lists of embedded files: the library, and the workbench's page.

#![allow(clippy::disallowed_methods, reason = "a build script works on files")]

#[path = "src/source/library/scan.rs"]
mod scan;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

const PAGE: &str = "src/workbench/page";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=grammar");
    println!("cargo::rerun-if-env-changed=WGR_LIVE_FILES");
    println!("cargo::rustc-check-cfg=cfg(live_files)");
    if are_files_live()? {
        println!("cargo::rustc-cfg=live_files");
    } else {
        println!("cargo::rerun-if-changed=stdlib");
        let out = PathBuf::from(env::var("OUT_DIR")?);
        fs::write(out.join("library.rs"), embedded_library()?)?;
        if env::var_os("CARGO_FEATURE_CLI").is_some() {
            println!("cargo::rerun-if-changed={PAGE}");
            fs::write(out.join("page.rs"), embedded_page()?)?;
        }
    }
    lalrpop::Configuration::new().set_in_dir("grammar").process()
}

/// A debug build in a checkout, where `.cargo/config.toml` sets the variable, reads those files when
/// it runs, so that editing one recompiles nothing. Every other build is self-contained.
fn are_files_live() -> Result<bool, env::VarError> {
    Ok(env::var("WGR_LIVE_FILES").is_ok_and(|value| value == "1")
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

/// The name and the text of each of the page's files.
fn embedded_page() -> Result<String, Box<dyn Error>> {
    let (page, mut entries) =
        (Path::new(&env::var("CARGO_MANIFEST_DIR")?).join(PAGE), String::new());
    for entry in walkdir::WalkDir::new(&page).sort_by_file_name() {
        let path = entry?.into_path();
        if ["html", "css", "svg", "js"].iter().any(|x| path.extension().is_some_and(|y| y == *x)) {
            let name = path.strip_prefix(&page)?.to_string_lossy().replace('\\', "/");
            entries += &format!("({name:?}, include_str!({path:?})),\n");
        }
    }
    Ok(format!("&[\n{entries}]"))
}
