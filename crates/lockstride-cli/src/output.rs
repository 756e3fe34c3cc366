//! Keeps a command from writing over what it reads.

use std::path::Path;

use anyhow::ensure;

/// Refuses an `output` that is one of the `inputs`, however its path is spelt.
pub(crate) fn spare_inputs(output: Option<&Path>, inputs: &[&Path]) -> anyhow::Result<()> {
    let Some(output) = output.and_then(|path| path.canonicalize().ok()) else { return Ok(()) };
    for input in inputs {
        let is_same = input.canonicalize().is_ok_and(|input| input == output);
        ensure!(!is_same, "the output would replace the input {}", input.display());
    }
    Ok(())
}
