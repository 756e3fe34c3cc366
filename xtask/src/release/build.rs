//! Builds one platform's archive: `bin/`, `include/`, and a folder in `lib/` for each processor.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::folder::{self, Folder};
use super::platform::{self, Platform};
use super::{binary, notices};
use crate::shell::{self, Run};

const LIBRARY: &str = "lockstride-ffi";
const TOOLS: [&str; 2] = ["lockstride-cli", "archers"];

/// Android 7, the first with `getifaddrs`.
const ANDROID_API: u32 = 24;
/// The first with the Network framework.
const OLDEST_IOS: &str = "12.0";
/// What `Editor/PlayerBuild.cs` adds to a game's Xcode project, after what Unity links itself.
const IOS_LINKS: [&str; 5] = ["-framework", "Foundation", "-framework", "Network", "-lresolv"];

pub(super) fn run(platform: Platform, is_debug: bool, out: &Folder) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let root = scratch.path().join(folder::archive_root(platform));
    for &slot in platform.slots() {
        let targets = platform::targets(slot);
        let built = targets.iter().map(|target| compile(platform, target, is_debug));
        let built = built.collect::<Result<Vec<_>>>()?;
        let libraries = root.join("lib").join(slot);
        for (names, into) in
            [(platform.libraries(), &libraries), (platform.tools(), &root.join("bin"))]
        {
            names.iter().try_for_each(|name| gather(&built, name, into))?;
        }
        let plugin = libraries.join(platform.libraries()[0]);
        binary::check(&plugin, slot)?;
        if platform == Platform::Ios {
            link_as_a_game_would(&plugin, scratch.path())?;
        }
        fs::write(libraries.join(notices::FILE), notices::of(&[LIBRARY], targets[0])?)?;
        if !platform.tools().is_empty() {
            fs::write(root.join("bin").join(notices::FILE), notices::of(&TOOLS, targets[0])?)?;
        }
    }
    let header = shell::root().join("crates/lockstride-ffi/include/lockstride.h");
    folder::copy(&header, &root.join("include/lockstride.h"))?;
    for name in ["CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT"] {
        folder::copy(&shell::root().join(name), &root.join(name))?;
    }
    folder::pack(&root, &out.archive(platform))
}

/// Gives the folder that the files are in.
fn compile(platform: Platform, target: &str, is_debug: bool) -> Result<PathBuf> {
    // Naming this machine's own target would only compile everything a second time.
    let is_own =
        Command::new("rustc").args(["--print", "host-tuple"]).capture()?.stdout.trim_ascii()
            == target.as_bytes();
    let cargo = |verb: &str| -> Result<Command> {
        let mut cargo = shell::cargo();
        cargo.args([verb, "--locked"]).args((!is_debug).then_some("--release"));
        cargo.args((!is_own).then(|| format!("--target={target}")));
        match platform {
            Platform::Android => use_ndk(&mut cargo, target)?,
            Platform::Ios => _ = cargo.env("IPHONEOS_DEPLOYMENT_TARGET", OLDEST_IOS),
            Platform::Macos => _ = cargo.env("MACOSX_DEPLOYMENT_TARGET", "11.0"),
            Platform::Windows | Platform::Linux => {}
        }
        Ok(cargo)
    };
    if !platform.tools().is_empty() {
        cargo("build")?.args(TOOLS.map(|name| format!("--package={name}"))).run()?;
    }
    let mut library = cargo("rustc")?;
    library.args(["--lib", "--package", LIBRARY]);
    library.args(match platform {
        Platform::Ios => &["--crate-type=staticlib"][..],
        // A symbol that an old Android lacks would otherwise show only as the game loads.
        Platform::Android => {
            &["--crate-type=cdylib,staticlib", "--", "-Clink-arg=-Wl,--no-undefined"]
        }
        // Its name would otherwise be its path on this machine.
        Platform::Macos => &[
            "--crate-type=cdylib,staticlib",
            "--",
            "-Clink-arg=-Wl,-install_name,@rpath/liblockstride_ffi.dylib",
        ],
        Platform::Windows | Platform::Linux => &["--crate-type=cdylib,staticlib"],
    });
    library.run()?;
    let profile = if is_debug { "debug" } else { "release" };
    Ok(shell::target_dir().join(if is_own { "" } else { target }).join(profile))
}

fn use_ndk(cargo: &mut Command, target: &str) -> Result<()> {
    let ndk = env::var_os("ANDROID_NDK_HOME").context("set ANDROID_NDK_HOME to Android's NDK")?;
    ensure!(cfg!(unix), "build for Android on Linux or macOS");
    let host = if cfg!(target_os = "macos") { "darwin-x86_64" } else { "linux-x86_64" };
    let tools = Path::new(&ndk).join("toolchains/llvm/prebuilt").join(host).join("bin");
    let clang = tools.join(format!("{}{ANDROID_API}-clang", target.replace("armv7", "armv7a")));
    ensure!(clang.exists(), "{} is missing: is ANDROID_NDK_HOME right?", clang.display());
    let name = target.replace('-', "_");
    cargo.env(format!("CARGO_TARGET_{}_LINKER", name.to_uppercase()), &clang);
    cargo.env(format!("CC_{name}"), clang).env(format!("AR_{name}"), tools.join("llvm-ar"));
    Ok(())
}

/// Copies a file that was built for one processor, or joins those for several.
fn gather(built: &[PathBuf], name: &str, into: &Path) -> Result<()> {
    if let [only] = built {
        return folder::copy(&only.join(name), &into.join(name));
    }
    fs::create_dir_all(into)?;
    let parts = built.iter().map(|folder| folder.join(name));
    Command::new("lipo").arg("-create").args(parts).arg("-output").arg(into.join(name)).run()
}

/// A static library doesn't say what it needs, so a new dependency would break only users' builds.
fn link_as_a_game_would(library: &Path, scratch: &Path) -> Result<()> {
    let mut clang = Command::new("xcrun");
    clang.args(["--sdk", "iphoneos", "clang", "-dynamiclib", "-arch", "arm64"]);
    clang.arg(format!("-miphoneos-version-min={OLDEST_IOS}")).args(IOS_LINKS);
    clang.args(["-Wl,-u,_ls_abi_version", "-Wl,-u,_ls_session_begin_frame"]).arg(library);
    clang.arg("-o").arg(scratch.join("game.dylib")).run()
}
