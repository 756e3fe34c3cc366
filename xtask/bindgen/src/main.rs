//! Makes a wasm file into an ES module and the wasm that it loads: `lockstride-bindgen WASM DIR NAME`.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [wasm, folder, name] = &arguments[..] else { bail!("give WASM, DIR and NAME") };
    Bindgen::new()
        .input_path(wasm)
        .out_name(&name.to_string_lossy())
        .web(true)?
        .omit_default_module_path(false)
        .remove_name_section(true)
        .generate(folder)
}
