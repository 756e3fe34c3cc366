//! No page escapes the compiler, and no link leads nowhere.

use std::fs;
use std::path::{Path, PathBuf};

use crate::excerpts::blocks;

pub(crate) fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Each page's path from the top of the checkout, and its text.
pub(crate) fn pages() -> Vec<(String, String)> {
    let names = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    let paths = names.map(|name| format!("docs/{}", name.display()));
    let paths = paths.chain(["README.md", "CHANGELOG.md"].map(String::from));
    let read = |path: String| (path.clone(), fs::read_to_string(root().join(path)).unwrap());
    paths.filter(|path| path.ends_with(".md")).map(read).collect()
}

fn links(text: &str) -> impl Iterator<Item = &str> {
    let targets = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
    targets.filter(|target| !target.contains("://"))
}

fn anchors(text: &str) -> Vec<String> {
    let headings = text.lines().filter(|line| line.starts_with('#'));
    let words = headings.map(|line| line.trim_start_matches('#').trim().to_lowercase());
    let is_kept = |letter: &char| letter.is_alphanumeric() || "-_".contains(*letter);
    words.map(|words| words.replace(' ', "-").chars().filter(is_kept).collect()).collect()
}

#[test]
fn every_page_with_rust_code_is_compiled() {
    for (path, text) in pages() {
        let is_checked = super::COMPILED.contains(&path.as_str())
            || blocks(&text)
                .iter()
                .all(|it| it.source.is_some() || !it.language.starts_with("rust"));
        assert!(
            is_checked,
            "add {path} to crates/manual/src/lib.rs, or say whence its code is quoted"
        );
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for (path, text) in pages() {
        let page = root().join(&path);
        for link in links(&text) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{path} links to {link}, which is no file");
            let has_anchor =
                || anchors(&fs::read_to_string(&target).unwrap()).contains(&anchor.into());
            assert!(
                anchor.is_empty() || has_anchor(),
                "{path} links to {link}, which is no heading"
            );
        }
    }
}

#[test]
fn the_index_links_to_every_page() {
    let index = fs::read_to_string(root().join("docs/README.md")).unwrap();
    for (path, _) in pages() {
        let Some(name) = path.strip_prefix("docs/").filter(|&name| name != "README.md") else {
            continue;
        };
        assert!(links(&index).any(|link| link == name), "docs/README.md doesn't link to {name}");
    }
}
