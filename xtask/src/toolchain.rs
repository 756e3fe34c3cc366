//! Finds the compilers and emulators for other targets, or installs them outside the checkout.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::conda;
use crate::shell::{self, Run};

pub(crate) const AARCH64: &str = "aarch64-unknown-linux-gnu";
pub(crate) const WASM32: &str = "wasm32-unknown-unknown";
pub(crate) const WINDOWS: &str = "x86_64-pc-windows-msvc";
pub(crate) const MACOS: &str = "aarch64-apple-darwin";

pub(crate) const ARM_LINKER: &str = "aarch64-linux-gnu-gcc";
pub(crate) const ARM_RUNNER: &str = "qemu-aarch64 -L /usr/aarch64-linux-gnu";

/// A Rust from conda-forge, for where the usual one lacks a target.
struct Fallback {
    version: &'static str,
    targets: &'static [&'static str],
}

/// The oldest Rust that the library crates support, so using it checks that promise too.
const OLDEST: Fallback =
    Fallback { version: "1.94.0", targets: &[AARCH64, WASM32, WINDOWS, MACOS] };

/// The game's window needs a newer one.
const FOR_PAGE: Fallback = Fallback { version: "1.96.0", targets: &[WASM32] };

/// A cargo that builds the library crates for `triple`.
pub(crate) fn cargo_for(triple: &str) -> Result<Command> {
    OLDEST.unless_needless(triple)
}

/// A cargo that builds the whole game for browsers.
pub(crate) fn cargo_for_page() -> Result<Command> {
    FOR_PAGE.unless_needless(WASM32)
}

pub(crate) fn require_arm_tools() -> Result<()> {
    let has_libc = Path::new("/usr/aarch64-linux-gnu/lib/libc.so").exists();
    if shell::is_on_path("qemu-aarch64") && shell::is_on_path(ARM_LINKER) && has_libc {
        return Ok(());
    }
    shell::apt_install(&["qemu-user", "gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross"])
}

pub(crate) fn require_node() -> Result<()> {
    if shell::is_on_path("node") { Ok(()) } else { shell::apt_install(&["nodejs"]) }
}

pub(crate) fn usual_rust_has(triple: &str) -> Result<bool> {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    let folder = rustc.args(["--print", "target-libdir", "--target", triple]).capture()?.stdout;
    Ok(Path::new(String::from_utf8_lossy(&folder).trim()).is_dir())
}

impl Fallback {
    /// The usual cargo if that can build for `triple`, else this one's.
    fn unless_needless(&self, triple: &str) -> Result<Command> {
        let mut cargo = if usual_rust_has(triple)? { shell::cargo() } else { self.cargo(triple)? };
        cargo.env("CARGO_BUILD_TARGET", triple);
        Ok(cargo)
    }

    fn cargo(&self, triple: &str) -> Result<Command> {
        let Self { version, targets } = self;
        let libraries = targets.iter().map(|triple| format!("rust-std-{triple}"));
        let packages = ["rust".to_owned()].into_iter().chain(libraries);
        let packages: Vec<_> = packages.map(|package| format!("{package}={version}")).collect();
        let prefix = conda::prefix(&format!("rust-{version}"), &packages).with_context(|| {
            format!("Rust can't build for {triple} here; run `rustup target add {triple}`")
        })?;
        let bin = prefix.join("bin");
        let path = env::var_os("PATH").unwrap_or_default();
        // A folder of its own, or the two compilers would keep replacing each other's work.
        let target_dir = shell::target_dir().join("cross");

        let mut cargo = Command::new(bin.join("cargo"));
        cargo.current_dir(shell::root());
        cargo.env("RUSTC", bin.join("rustc")).env("CARGO_TARGET_DIR", target_dir);
        cargo.env("PATH", env::join_paths([bin].into_iter().chain(env::split_paths(&path)))?);
        Ok(cargo)
    }
}
