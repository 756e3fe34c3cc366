//! Builds the native library for a platform, and puts it into the package as a plugin for that alone.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{meta, package};
use crate::shell::{self, Run};

/// One of Unity's platforms.
struct Platform {
    /// Rust's name for its system, which a target's triple holds but for `darwin`.
    system: &'static str,
    file: &'static str,
    /// Its key in a plugin's `.meta` file.
    key: &'static str,
    /// Unity's name for it as the editor's system, if it can be that.
    editor: Option<&'static str>,
}

/// Android comes before Linux, as its triples hold both words.
const PLATFORMS: [Platform; 5] = [
    Platform { system: "android", file: SHARED, key: "Android: Android", editor: None },
    Platform { system: "ios", file: "liblockstride_ffi.a", key: "iPhone: iOS", editor: None },
    Platform { system: "linux", file: SHARED, key: "Standalone: Linux64", editor: Some("Linux") },
    Platform {
        system: "macos",
        file: "liblockstride_ffi.dylib",
        key: "Standalone: OSXUniversal",
        editor: Some("OSX"),
    },
    Platform {
        system: "windows",
        file: "lockstride_ffi.dll",
        key: "Standalone: Win64",
        editor: Some("Windows"),
    },
];
const SHARED: &str = "liblockstride_ffi.so";
const ALIGNED: &str = "        Is16KbAligned: true\n";
/// Rust's names and Unity's.
const PROCESSORS: [(&str, &str); 4] =
    [("x86_64", "x86_64"), ("aarch64", "ARM64"), ("armv7", "ARMv7"), ("universal", "AnyCPU")];

pub(super) fn install(target: Option<&str>, is_debug: bool) -> Result<()> {
    let name = target.map_or(format!("{ARCH}-{OS}"), str::to_owned);
    identify(&name)?;
    let built = build(target, is_debug)?;
    println!("{}", place(&package::folder(), &built, &name)?.display());
    Ok(())
}

/// Gives the folder that the library is in.
pub(super) fn build(target: Option<&str>, is_debug: bool) -> Result<PathBuf> {
    let mut cargo = shell::cargo();
    cargo.args(["rustc", "--lib", "--package", package::LIBRARY_CRATE]);
    // iOS links plugins into the game.
    let is_static = target.is_some_and(|target| target.contains("ios"));
    cargo.arg(if is_static { "--crate-type=staticlib" } else { "--crate-type=cdylib" });
    cargo.args((!is_debug).then_some("--release"));
    cargo.args(target.map(|target| format!("--target={target}"))).run()?;
    let profile = if is_debug { "debug" } else { "release" };
    Ok(shell::target_dir().join(target.unwrap_or_default()).join(profile))
}

fn identify(target: &str) -> Result<(&'static Platform, &'static str)> {
    let name = target.replace("darwin", "macos");
    // A simulator's library would take the place of the device's.
    let is_simulator = name.ends_with("-sim") || name == "x86_64-apple-ios";
    ensure!(
        !is_simulator,
        "{name} is for a simulator, and the package holds only a device's library"
    );
    let platform = PLATFORMS.iter().find(|platform| name.contains(platform.system));
    let processor = PROCESSORS.iter().find(|(rust, _)| name.starts_with(rust));
    platform.zip(processor.map(|(_, unity)| *unity)).with_context(|| {
        format!(
            "Unity has no plugins for {name}: choose a target for Windows, macOS, Linux, Android \
             or iOS, on x86_64, aarch64 or armv7"
        )
    })
}

/// Where a package has its plugin for a target.
pub(crate) fn path(package: &Path, target: &str) -> Result<PathBuf> {
    let (platform, cpu) = identify(target)?;
    Ok(package.join(format!("Runtime/Plugins/{}-{cpu}/{}", platform.system, platform.file)))
}

/// Copies the library in the folder `built` there.
pub(crate) fn place(package: &Path, built: &Path, target: &str) -> Result<PathBuf> {
    let ((platform, cpu), plugin) = (identify(target)?, path(package, target)?);
    let draft = plugin.with_file_name(".draft");
    fs::create_dir_all(plugin.with_file_name(""))?;
    // An open editor has the old file mapped, and would crash if that were written over.
    fs::copy(built.join(platform.file), &draft)
        .and_then(|_| fs::rename(&draft, &plugin))
        .with_context(|| format!("cannot write {}; is Unity open?", plugin.display()))?;

    // Android's importer has a spelling of its own, and Unity 6 warns of a library without this mark.
    let (cpu, marks) = match (platform.system, cpu) {
        ("android", "x86_64") => ("X86_64", ALIGNED),
        ("android", "ARM64") => (cpu, ALIGNED),
        _ => (cpu, ""),
    };
    let entry = |key: &str, enabled: u8, settings: &str| {
        format!(
            "  - first:\n      {key}\n    second:\n      enabled: {enabled}\n      settings:\n        \
             CPU: {cpu}\n{settings}"
        )
    };
    let editor_system = platform.editor.unwrap_or("AnyOS");
    let editor = format!("        DefaultValueInitialized: true\n        OS: {editor_system}\n");
    let importer = [
        "PluginImporter:\n  externalObjects: {}\n  serializedVersion: 2\n  platformData:\n".into(),
        entry("Any: ", 0, ""),
        entry("Editor: Editor", platform.editor.is_some().into(), &editor),
        entry(platform.key, 1, marks),
    ];
    meta::write(package, &plugin, &importer.concat())?;
    meta::add_missing(package)?;
    Ok(plugin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plugin_is_placed_for_its_own_platform_with_every_meta_file() {
        let (package, built) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        fs::write(built.path().join(SHARED), "code").unwrap();
        let plugin = place(package.path(), built.path(), "aarch64-linux-android").unwrap();
        assert!(plugin.ends_with("Runtime/Plugins/android-ARM64/liblockstride_ffi.so"));
        let settings = fs::read_to_string(plugin.with_added_extension("meta")).unwrap();
        let words = settings.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(words.contains("Android: Android second: enabled: 1 settings: CPU: ARM64"));
        assert!(words.contains("Editor: Editor second: enabled: 0"));
        meta::check(package.path()).unwrap();
        assert_eq!(identify("aarch64-apple-darwin").unwrap().0.editor, Some("OSX"));
        assert!(identify("aarch64-apple-ios-sim").is_err());
        assert!(identify("wasm32-unknown-unknown").is_err());
    }
}
