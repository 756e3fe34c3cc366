//! Output under WebAssembly, which has none of its own: `run-wasm.mjs` supplies these imports.

#![expect(unsafe_code, reason = "this is the FFI to the host")]

// SAFETY: the host only reads the given range of our memory, and checks its bounds.
#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn write_output(text: *const u8, len: usize);
    safe fn write_error(text: *const u8, len: usize);
}

pub(crate) fn print_line(line: &str) {
    write_output(line.as_ptr(), line.len());
}

pub(crate) fn print_error(line: &str) {
    write_error(line.as_ptr(), line.len());
}
