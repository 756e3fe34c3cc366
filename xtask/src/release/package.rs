//! Packs the Unity package, with a plugin from each platform's archive.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::folder::{self, Folder, PACKAGE_ROOT, VERSION};
use super::platform::Platform;
use super::{binary, notices};
use crate::shell;
use crate::unity::{meta, package, plugin};

/// What a developer's checkout has built, and the package's own tests.
const LEFT_OUT: [&str; 5] = [
    "Runtime/Plugins",
    "Runtime/Plugins.meta",
    "Dotnet~/Tests",
    "Dotnet~/EditorTests",
    "Dotnet~/api.txt",
];

pub(super) fn run(platforms: &[Platform], tag: Option<&str>, out: &Folder) -> Result<()> {
    check_version(tag)?;
    let scratch = tempfile::tempdir()?;
    let root = scratch.path().join(PACKAGE_ROOT);
    copy_sources(Path::new(""), &root)?;
    folder::copy(&shell::root().join("CHANGELOG.md"), &root.join("CHANGELOG.md"))?;
    for &platform in platforms {
        folder::unpack(&out.archive(platform), scratch.path())?;
        for slot in platform.slots() {
            let built = scratch.path().join(folder::archive_root(platform)).join("lib").join(slot);
            let placed = plugin::place(&root, &built, slot)?;
            binary::check(&placed, slot)?;
            folder::copy(&built.join(notices::FILE), &placed.with_file_name(notices::FILE))?;
        }
    }
    meta::add_missing(&root)?;
    meta::check(&root)?;
    folder::pack(&root, &out.package())
}

fn check_version(tag: Option<&str>) -> Result<()> {
    let manifest: Value =
        serde_json::from_slice(&fs::read(package::folder().join("package.json"))?)?;
    let unitys = &manifest["version"];
    ensure!(unitys == VERSION, "package.json has the version {unitys}, and Cargo.toml {VERSION}");
    if let Some(tag) = tag {
        ensure!(tag == format!("v{VERSION}"), "the tag is {tag}, and the version {VERSION}");
    }
    Ok(())
}

fn copy_sources(within: &Path, root: &Path) -> Result<()> {
    for entry in fs::read_dir(package::folder().join(within))? {
        let entry = entry?;
        let path = within.join(entry.file_name());
        if LEFT_OUT.iter().any(|it| path == Path::new(it)) {
            continue;
        }
        if entry.file_type()?.is_dir() {
            copy_sources(&path, root)?;
        } else {
            folder::copy(&entry.path(), &root.join(path))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;

    use super::*;

    #[test]
    fn the_package_has_a_plugin_for_each_platform_or_is_not_made() {
        let scratch = tempfile::tempdir().unwrap();
        let out = Folder::new(scratch.path().join("out")).unwrap();
        let all = Platform::value_variants();
        for &platform in all {
            let missing = run(all, None, &out).unwrap_err().to_string();
            assert!(
                missing.contains(&format!("{}.tar.gz is missing", platform.name())),
                "{missing}"
            );
            let root = scratch.path().join(folder::archive_root(platform));
            for slot in platform.slots() {
                let built = root.join("lib").join(slot);
                fs::create_dir_all(&built).unwrap();
                fs::write(built.join(platform.libraries()[0]), binary::tests::sound(slot)).unwrap();
                fs::write(built.join(notices::FILE), "").unwrap();
            }
            folder::pack(&root, &out.archive(platform)).unwrap();
        }
        assert!(run(all, Some("v0.0.0"), &out).unwrap_err().to_string().contains("the tag is"));
        assert!(!out.package().exists());

        run(all, Some(&format!("v{VERSION}")), &out).unwrap();
        folder::unpack(&out.package(), scratch.path()).unwrap();
        let root = scratch.path().join(PACKAGE_ROOT);
        assert!(root.join("link.xml.meta").exists() && !root.join("Dotnet~/Tests").exists());
        for (file, platform, cpu, is_in_editor) in [
            ("windows-x86_64/lockstride_ffi.dll", "Standalone: Win64", "x86_64", true),
            ("macos-AnyCPU/liblockstride_ffi.dylib", "Standalone: OSXUniversal", "AnyCPU", true),
            ("linux-x86_64/liblockstride_ffi.so", "Standalone: Linux64", "x86_64", true),
            ("android-ARM64/liblockstride_ffi.so", "Android: Android", "ARM64", false),
            ("android-ARMv7/liblockstride_ffi.so", "Android: Android", "ARMv7", false),
            ("android-x86_64/liblockstride_ffi.so", "Android: Android", "X86_64", false),
            ("ios-ARM64/liblockstride_ffi.a", "iPhone: iOS", "ARM64", false),
        ] {
            let meta =
                fs::read_to_string(root.join(format!("Runtime/Plugins/{file}.meta"))).unwrap();
            let words = meta.split_whitespace().collect::<Vec<_>>().join(" ");
            assert!(
                words.contains(&format!("{platform} second: enabled: 1 settings: CPU: {cpu}")),
                "{meta}"
            );
            assert_eq!(words.contains("Editor: Editor second: enabled: 1"), is_in_editor, "{meta}");
        }
    }
}
