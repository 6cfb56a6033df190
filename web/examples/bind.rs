//! Writes the JavaScript that loads the engine, as the `wasm-bindgen` command would, and the engine
//! both plain and compressed.
//!
//! That command must be of exactly the library's version, and is several times as slow to build as
//! this, the only part of it that `web/build` needs.

#![allow(clippy::disallowed_methods, reason = "it is a command")]

use std::error::Error;
use std::io::Write;
use std::path::Path;
use std::{env, fs};

use lzma_rust2::{CheckType, XzOptions, XzWriter};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, module, folder] = &env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: bind MODULE.wasm FOLDER".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).web(true)?.typescript(true).remove_producers_section(true);
    bindgen.remove_name_section(true).generate(folder)?;

    let folder = Path::new(folder);
    let compressed = compress(&fs::read(folder.join("wgr_web_bg.wasm"))?)?;
    Ok(fs::write(folder.join("wgr_web_bg.wasm.xz"), compressed)?)
}

/// xz makes the engine a quarter smaller than gzip does.
fn compress(bytes: &[u8]) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut options = XzOptions::with_preset(6);
    // The page's decoder has no other check.
    options.set_check_sum_type(CheckType::Crc32);
    // WebAssembly has no alignment for position bits to model.
    (options.lzma_options.pb, options.lzma_options.lc) = (0, 4);
    options.lzma_options.nice_len = 273;
    let mut writer = XzWriter::new(Vec::new(), options)?;
    writer.write_all(bytes)?;
    Ok(writer.finish()?)
}
