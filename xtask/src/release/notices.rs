//! The licences of the crates in a built file, most of which ask to be passed on with it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cargo_metadata::MetadataCommand;

use crate::shell::{self, Run};

pub(super) const FILE: &str = "NOTICES.md";

/// Lists the crates that these packages use on a target, and then gives each text once.
pub(super) fn of(packages: &[&str], target: &str) -> Result<String> {
    let mut tree = shell::cargo();
    tree.args([
        "tree",
        "--locked",
        "--prefix=none",
        "--edges=normal,no-proc-macro",
        "--target",
        target,
    ]);
    let tree = tree.args(packages.iter().map(|name| format!("--package={name}"))).capture()?;
    ensure!(tree.status.success(), "`cargo tree` failed");
    let tree = String::from_utf8(tree.stdout)?;
    let used: BTreeSet<Vec<&str>> =
        tree.lines().map(|line| line.split(' ').take(2).collect()).collect();

    let mut metadata = MetadataCommand::new();
    metadata.current_dir(shell::root()).other_options([format!("--filter-platform={target}")]);
    let mut page =
        "# Third-party notices\n\nThese files hold Rust's standard library (MIT OR Apache-2.0), \
                    and these crates. The source of each is at crates.io.\n\n"
            .to_owned();
    let mut holders = BTreeMap::<String, BTreeSet<String>>::new();
    for package in metadata.exec().context("cargo metadata")?.packages {
        let (name, version) = (package.name.as_str(), format!("v{}", package.version));
        if package.source.is_some() && used.contains(&vec![name, &version]) {
            let licence = package.license.as_deref().unwrap_or("see below");
            writeln!(page, "- {name} {version}: {licence}")?;
            for text in texts(package.manifest_path.with_file_name("").as_ref())? {
                holders.entry(text).or_default().insert(name.to_owned());
            }
        }
    }
    for (text, names) in holders {
        write!(page, "\n## {}\n\n````text\n{text}\n````\n", Vec::from_iter(names).join(", "))?;
    }
    Ok(page)
}

/// Those of a crate, and of the fonts that it brings.
fn texts(folder: &Path) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
        let is_licence =
            ["LICEN", "COPYING", "COPYRIGHT", "NOTICE"].iter().any(|it| name.starts_with(it))
                || (folder.ends_with("fonts") && name.ends_with(".TXT"));
        if path.is_dir() && (is_licence || name == "FONTS") {
            found.extend(texts(&path)?);
        } else if is_licence {
            found.push(String::from_utf8_lossy(&fs::read(path)?).trim().replace('\r', ""));
        }
    }
    Ok(found)
}
