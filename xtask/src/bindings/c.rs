//! Compiles the header, the C sample and the C manual's code strictly, and runs them under valgrind.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::programs;
use crate::shell::{self, Run};
use crate::verdict::report;

pub(crate) const STRICT: [&str; 7] =
    ["-Wall", "-Wextra", "-Werror", "-pedantic", "-Wshadow", "-Wconversion", "-g"];
pub(crate) const INCLUDE: &str = "crates/lockstride-ffi/include";
pub(crate) const SAMPLE: [&str; 3] =
    ["bindings/c/herd.c", "bindings/c/wire.c", "bindings/c/main.c"];
/// What valgrind exits with when it has found something. No program here does.
const FOUND: i32 = 99;

pub(super) fn check() -> Result<bool> {
    for tool in ["gcc", "g++", "valgrind"] {
        if !shell::is_on_path(tool) {
            shell::apt_install(&[tool])?;
        }
    }
    let libraries = programs::debug_folder("lockstride-ffi")?;
    let folder = tempfile::tempdir()?;
    let [sample, sanitized, manual] =
        ["herd", "sanitized", "manual"].map(|it| folder.path().join(it));

    let header = format!("{INCLUDE}/lockstride.h");
    let parses = |compiler, language, standard| {
        succeeds(compile(compiler, standard).args(["-fsyntax-only", "-x", language, &header]))
    };
    let mut has_passed = report("the header is C99", parses("gcc", "c", "-std=c99")?);
    has_passed &= report("the header is C++11", parses("g++", "c++", "-std=c++11")?);

    let build_sample = |program: &Path, flags: &[&str]| {
        let mut build = compile_c(program);
        build.args(flags).args(SAMPLE).arg("-L").arg(&libraries).arg("-llockstride_ffi");
        succeeds(build.arg(format!("-Wl,-rpath,{}", libraries.display())))
    };
    let is_built = build_sample(&sample, &[])? && build_sample(&sanitized, &["-fsanitize=leak"])?;
    if !report("the sample compiles, and gcc's analyser finds nothing", is_built) {
        return Ok(false);
    }
    let plays =
        |mut program: Command, mode| succeeds(program.arg(mode).arg(folder.path().join(mode)));
    let is_clean = plays(valgrind(&sample), "wire")?;
    has_passed &= report("it plays on its own transport, and valgrind finds nothing", is_clean);
    // Under valgrind a TLS handshake can outlast the network's time-outs.
    let is_clean = plays(Command::new(&sanitized), "network")?;
    has_passed &= report("it plays on the network, and LeakSanitizer finds nothing", is_clean);
    let leaked = valgrind(&sample).arg("forget-a-world").output()?;
    let is_found = leaked.status.code() == Some(FOUND)
        && String::from_utf8_lossy(&leaked.stderr).contains("ls_world_create");
    has_passed &= report("valgrind finds a world that it forgets on purpose", is_found);

    let mut build = compile_c(&manual);
    build
        .arg(manual_code(shell::root(), folder.path())?)
        .arg(libraries.join("liblockstride_ffi.a"));
    build.args(["-lm", "-lpthread", "-ldl", "-Wl,--gc-sections,--strip-debug"]);
    let runs = succeeds(&mut build)? && succeeds(&mut valgrind(&manual))?;
    Ok(has_passed & report("the code of docs/c.md runs on the static library", runs))
}

fn compile(compiler: &str, standard: &str) -> Command {
    let mut command = Command::new(compiler);
    command.current_dir(shell::root()).args([standard, "-I", INCLUDE]).args(STRICT);
    command
}

fn compile_c(program: &Path) -> Command {
    let mut command = compile("gcc", "-std=c99");
    command.args(["-fanalyzer", "-o"]).arg(program);
    command
}

/// Memory that is still reachable counts too, as a forgotten handle's is.
fn valgrind(program: &Path) -> Command {
    let mut command = Command::new("valgrind");
    command.args(["--quiet", "--leak-check=full", "--num-callers=40", "--fair-sched=try"]);
    command.args(["--show-leak-kinds=all", "--errors-for-leak-kinds=all"]);
    command.arg(format!("--error-exitcode={FOUND}")).arg(program);
    command
}

fn succeeds(command: &mut Command) -> Result<bool> {
    let output = command.capture()?;
    eprint!("{}", String::from_utf8_lossy(&output.stdout));
    Ok(output.status.success())
}

/// Writes the page's blocks of C, one after the other, into a program that runs its tests and its `main`.
pub(crate) fn manual_code(checkout: &Path, folder: &Path) -> Result<PathBuf> {
    let page = fs::read_to_string(checkout.join("docs/c.md"))?;
    let code: String = page.split("```").filter_map(|block| block.strip_prefix("c\n")).collect();
    ensure!(!code.is_empty(), "docs/c.md has no block of C");
    let tests = code.lines().filter_map(|line| line.strip_prefix("void test_")?.split_once('('));
    let calls: String = tests.map(|(name, _)| format!("test_{name}(); ")).collect();
    let main = format!("#undef main\nint main(void) {{ {calls}return manuals_main(); }}\n");
    let file = folder.join("manual.c");
    fs::write(&file, format!("#define main manuals_main\n{code}{main}"))?;
    Ok(file)
}
