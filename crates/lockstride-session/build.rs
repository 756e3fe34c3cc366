//! Notes the target and the compiler, which replays and desync reports name.

use std::env;
use std::process::Command;

fn main() {
    let variable = |name| env::var(name).unwrap_or_default();
    let output = Command::new(variable("RUSTC")).arg("--version").output();
    let version = output.ok().and_then(|output| String::from_utf8(output.stdout).ok());
    let compiler =
        version.unwrap_or_default().split_whitespace().take(2).collect::<Vec<_>>().join(" ");
    println!("cargo::rustc-env=LOCKSTRIDE_TARGET={}", variable("TARGET"));
    println!("cargo::rustc-env=LOCKSTRIDE_COMPILER={compiler}, {}", variable("PROFILE"));
    println!("cargo::rerun-if-changed=build.rs");
}
