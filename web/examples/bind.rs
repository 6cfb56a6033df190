//! Writes the JavaScript that loads the engine, as the `wasm-bindgen` command would.
//!
//! That command must be of exactly the library's version, and is several times as slow to build as
//! this, the only part of it that `web/build` needs.

use std::env;
use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

#[allow(clippy::disallowed_methods, reason = "it is a command")]
fn main() -> Result<(), Box<dyn Error>> {
    let [_, module, folder] = &env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: bind MODULE.wasm FOLDER".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).web(true)?.typescript(true).remove_producers_section(true);
    Ok(bindgen.generate(folder)?)
}
