//! Sizes the stack that Rust keeps in linear memory, so that the browser's own is the one to bind.

use std::env;

const STACK_BYTES: usize = 8 << 20;

#[allow(clippy::disallowed_methods, reason = "Cargo speaks to a build script by variables")]
fn main() {
    if env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        println!("cargo::rustc-link-arg-cdylib=-zstack-size={STACK_BYTES}");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
