//! Finds source files that import each other in a circle.
//!
//! A file imports another if it names an item that the other defines, by whatever re-exports. So a
//! parent that only declares and re-exports its children imports none of them.

mod names;
mod source;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use cargo_metadata::Package;

use crate::shell;

/// It only plays stored replays, and must not change.
const FROZEN: &str = "crates/lockstride-world/src/revision1";

/// For each file, the files that it imports, and the names that it takes from each.
type Imports = BTreeMap<PathBuf, BTreeMap<PathBuf, BTreeSet<String>>>;

pub(super) fn faults(packages: &[Package]) -> Result<Vec<String>> {
    let mut faults = Vec::new();
    for target in packages.iter().flat_map(|package| &package.targets) {
        if !target.is_test() {
            faults.extend(crate_faults(shell::root(), target.src_path.as_std_path())?);
        }
    }
    Ok(faults)
}

fn crate_faults(checkout: &Path, crate_root: &Path) -> Result<Vec<String>> {
    let imports = imports(checkout, crate_root)?;
    Ok(circles(&imports).iter().map(|circle| describe(circle, &imports)).collect())
}

fn imports(checkout: &Path, crate_root: &Path) -> Result<Imports> {
    let modules = source::read_crate(crate_root)?;
    let mut imports = Imports::new();
    for (index, module) in modules.iter().enumerate() {
        let file = module.file.strip_prefix(checkout)?;
        if file.starts_with(FROZEN) {
            continue;
        }
        for path in &module.mentions {
            for (definer, name) in names::definitions(&modules, index, path) {
                let other = modules[definer].file.strip_prefix(checkout)?;
                if other != file {
                    let of_file = imports.entry(file.into()).or_default();
                    of_file.entry(other.into()).or_default().insert(name.into());
                }
            }
        }
    }
    Ok(imports)
}

/// The groups of files that all lead to each other.
fn circles(imports: &Imports) -> BTreeSet<Vec<&Path>> {
    let reach: BTreeMap<_, _> =
        imports.keys().map(|file| (file.as_path(), reached_from(file, imports))).collect();
    let circles = reach.iter().map(|(file, reached)| {
        let leads_back = |other: &&Path| reach.get(other).is_some_and(|it| it.contains(file));
        reached.iter().copied().filter(leads_back).collect::<Vec<_>>()
    });
    circles.filter(|circle| !circle.is_empty()).collect()
}

fn reached_from<'a>(start: &'a Path, imports: &'a Imports) -> BTreeSet<&'a Path> {
    let mut reached = BTreeSet::new();
    let mut waiting = vec![start];
    while let Some(file) = waiting.pop() {
        for other in imports.get(file).into_iter().flat_map(BTreeMap::keys) {
            if reached.insert(other.as_path()) {
                waiting.push(other);
            }
        }
    }
    reached
}

fn describe(circle: &[&Path], imports: &Imports) -> String {
    let mut lines = vec![format!("{} files import each other in a circle:", circle.len())];
    for &file in circle {
        for (other, names) in &imports[file] {
            if circle.contains(&other.as_path()) {
                let names = names.iter().cloned().collect::<Vec<_>>().join(", ");
                lines.push(format!("  {} -> {}: {names}", file.display(), other.display()));
            }
        }
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// The first file is the crate's root.
    fn faults_of(files: &[(&str, &str)]) -> Vec<String> {
        let checkout = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = checkout.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        crate_faults(checkout.path(), &checkout.path().join(files[0].0)).unwrap()
    }

    /// `a` uses `b`, and the root re-exports both.
    fn faults_with_b(code: &str) -> Vec<String> {
        faults_of(&[
            ("lib.rs", "mod a; mod b; pub use a::{A, A as Alias}; pub use b::*;"),
            ("a.rs", "pub struct A(crate::B);"),
            ("b/mod.rs", &format!("pub struct B; {code}")),
        ])
    }

    #[test]
    fn a_planted_circle_is_found_however_it_is_written() {
        for code in [
            "use crate::a::A;",
            "use crate::Alias as _;",
            "use crate::a::{self}; fn f(_: a::A) {}",
            "use super::*; fn f(_: Vec<A>) {}",
            "fn f() { use crate::A; }",
            "fn f() { crate::A::new(); }",
            "fn f() { assert!(0 < crate::A::new()); }",
            "macro_rules! m { () => { $crate::A } }",
            "mod inline { use super::super::A; }",
        ] {
            assert_eq!(faults_with_b(code).len(), 1, "{code}");
        }
    }

    #[test]
    fn re_exports_tests_and_namesakes_make_no_circle() {
        for code in [
            "",
            "pub use crate::A;",
            "#[cfg(test)] mod tests { use crate::A; }",
            "use super::*; use other::A; fn f(a: A) { assert!(a.Alias); }",
        ] {
            assert_eq!(faults_with_b(code), [""; 0], "{code}");
        }
    }

    #[test]
    fn a_long_circle_is_told_without_the_files_that_only_use_it() {
        let faults = faults_of(&[
            ("lib.rs", "mod a; mod b; mod user; pub use a::A; pub struct Root(A);"),
            ("a.rs", "pub struct A(crate::b::B);"),
            ("b.rs", "pub struct B(crate::Root);"),
            ("user.rs", "use crate::A;"),
        ]);
        let told = "3 files import each other in a circle:\n  \
                    a.rs -> b.rs: B\n  b.rs -> lib.rs: Root\n  lib.rs -> a.rs: A";
        assert_eq!(faults, [told]);
    }
}
