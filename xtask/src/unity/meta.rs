//! The `.meta` file beside each file and folder of the package. Unity ignores what has none, and
//! users' scenes refer to the GUID in it, so one that is committed never changes.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// Writes the `.meta` file of an asset in the package, with these lines after its GUID.
pub(super) fn write(package: &Path, asset: &Path, importer: &str) -> Result<()> {
    let text = format!("fileFormatVersion: 2\nguid: {}\n{importer}", guid(package, asset)?);
    fs::write(of(asset), text).with_context(|| format!("cannot write {}", of(asset).display()))
}

pub(crate) fn add_missing(package: &Path) -> Result<()> {
    for asset in entries(package)?.iter().filter(|path| !is_meta(path) && !of(path).exists()) {
        let folder = if asset.is_dir() { "folderAsset: yes\n" } else { "" };
        write(package, asset, &format!("{folder}{}:\n  externalObjects: {{}}\n", importer(asset)))?;
    }
    Ok(())
}

/// That every asset has one, that none is left over, and that no GUID is used twice.
pub(crate) fn check(package: &Path) -> Result<()> {
    let mut guids = BTreeSet::new();
    for path in entries(package)? {
        let shown = path.display();
        if is_meta(&path) {
            ensure!(path.with_extension("").exists(), "{shown} has no asset: move or remove it");
            let guid = fs::read_to_string(&path)?.lines().nth(1).map(str::to_owned);
            ensure!(guids.insert(guid), "{shown} has another file's GUID");
        } else {
            ensure!(of(&path).exists(), "{shown} has no .meta: run `cargo xtask unity --refresh`");
        }
    }
    Ok(())
}

/// All that Unity imports: it skips hidden names and those that end in `~`, but a sample's files
/// are copied into a project.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name == "Samples~" {
            for sample in fs::read_dir(&path)? {
                found.extend(entries(&sample?.path())?);
            }
        } else if !name.starts_with('.') && !name.ends_with('~') {
            found.extend(if path.is_dir() { entries(&path)? } else { Vec::new() });
            found.push(path);
        }
    }
    Ok(found)
}

fn importer(asset: &Path) -> &'static str {
    match asset.extension().and_then(|extension| extension.to_str()) {
        _ if asset.ends_with("package.json") => "PackageManifestImporter",
        Some("cs") => "MonoImporter",
        Some("asmdef") => "AssemblyDefinitionImporter",
        Some("md" | "xml") => "TextScriptImporter",
        _ => "DefaultImporter",
    }
}

/// FNV-1a of the path, so that a plugin has the same GUID wherever it is built.
fn guid(package: &Path, asset: &Path) -> Result<String> {
    let path = asset.strip_prefix(package)?.to_string_lossy().replace('\\', "/");
    let hash = format!("{path} of lockstride")
        .bytes()
        .fold(0x6c62_272e_07bb_0142_62b8_2175_6295_c58d_u128, |hash, byte| {
            (hash ^ u128::from(byte)).wrapping_mul(1 << 88 | 0x13b)
        });
    Ok(format!("{hash:032x}"))
}

fn of(asset: &Path) -> PathBuf {
    asset.with_added_extension("meta")
}

fn is_meta(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "meta")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_meta_file_that_is_missing_copied_or_left_over_is_found() {
        let folder = tempfile::tempdir().unwrap();
        let (package, problem) = (folder.path(), || check(folder.path()).unwrap_err().to_string());
        fs::create_dir_all(package.join("Samples~/One")).unwrap();
        let (script, sample) = (package.join("A.cs"), package.join("Samples~/One/B.cs"));
        [&script, &sample].iter().try_for_each(|path| fs::write(path, "")).unwrap();
        assert!(problem().contains("has no .meta"));
        add_missing(package).unwrap();
        check(package).unwrap();
        fs::copy(of(&script), of(&sample)).unwrap();
        assert!(problem().contains("another file's GUID"));
        fs::remove_file(sample).unwrap();
        assert!(problem().contains("has no asset"));
    }
}
