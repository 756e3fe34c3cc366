//! The C# tests on Mono with everything compiled ahead of time. As under IL2CPP, code that needs to be
//! made while the program runs then fails.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::programs;
use crate::shell::{self, Run};
use crate::unity::dotnet::TestProgram;
use crate::verdict::report;

const MONO: &str = "/usr/lib/mono/4.5";
/// Mono sets aside a fixed number of each kind of stub, and the tests need more.
const AHEAD_OF_TIME: &str = "--aot=full,ntrampolines=32768,nrgctx-trampolines=32768,\
    nimt-trampolines=4096,ngsharedvt-trampolines=4096";
/// What the tests load of Mono's own.
const ASSEMBLIES: [&str; 9] = [
    "mscorlib.dll",
    "Facades/netstandard.dll",
    "System.dll",
    "System.Core.dll",
    "System.Xml.dll",
    "System.Configuration.dll",
    "System.Security.dll",
    "System.Numerics.dll",
    "Mono.Security.dll",
];

pub(super) fn check() -> Result<bool> {
    let program = TestProgram::build(programs::debug_folder("lockstride-ffi")?)?;
    let tests = program.path();
    let folder = shell::target_dir().join("no-jit");
    fs::create_dir_all(&folder)?;

    let mut assemblies = ASSEMBLIES.map(|name| Path::new(MONO).join(name)).to_vec();
    for entry in fs::read_dir(tests.parent().context("the tests have no folder")?)? {
        let path = entry?.path();
        assemblies.extend(path.extension().is_some_and(|it| it == "dll").then_some(path.clone()));
    }
    let mut stale = Vec::new();
    for assembly in assemblies {
        let copy = folder.join(assembly.file_name().unwrap_or_default());
        let bytes = fs::read(&assembly).with_context(|| format!("cannot read {assembly:?}"))?;
        // Mono's own take long to compile and seldom change. Ours may inline each other.
        let is_current = assembly.starts_with(MONO)
            && copy.with_added_extension("so").exists()
            && fs::read(&copy).is_ok_and(|old| old == bytes);
        if !is_current {
            let _ = fs::remove_file(copy.with_added_extension("so"));
            fs::write(&copy, bytes)?;
            stale.push(copy);
        }
    }

    let mono = || {
        let mut mono = Command::new("mono");
        mono.current_dir(shell::root()).envs(program.environment()).env("MONO_PATH", &folder);
        mono
    };
    for assembly in stale {
        let compiled = mono().arg(AHEAD_OF_TIME).arg(&assembly).output()?;
        let said = String::from_utf8_lossy(&compiled.stderr);
        ensure!(compiled.status.success(), "Mono cannot compile {assembly:?}: {said}");
    }
    let tests = folder.join(tests.file_name().unwrap_or_default());
    let has_passed = mono().arg("--full-aot").arg(tests).arg("test").capture()?.status.success();
    Ok(report("the C# tests pass on Mono with no JIT", has_passed))
}
