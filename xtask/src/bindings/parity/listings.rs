//! Reads the names out of each language's listing.

use std::collections::BTreeSet;

/// A function, a method, a public field or a variant in Rust.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Item {
    /// The path of its type, or of its module if it has no type.
    pub(super) owner: String,
    pub(super) name: String,
}

/// All that C or C# offers.
pub(super) struct Language {
    pub(super) title: &'static str,
    /// As the table spells them.
    pub(super) names: BTreeSet<String>,
}

pub(super) fn rust(listing: &str, prefix: &str) -> Vec<Item> {
    let mut items = Vec::new();
    let mut last_enum = "";
    for (path, declaration) in listing.lines().filter_map(|line| line.split_once(": ")) {
        let words: Vec<_> = words(declaration.trim_start_matches("#[non_exhaustive] ")).collect();
        let name = match words[..] {
            ["pub", "enum", ..] => {
                last_enum = path;
                continue;
            }
            ["pub", "fn", name, ..] | ["pub", "const", "fn", name, ..] | ["fn", name, ..] => name,
            ["pub", name, ..] if declaration.starts_with(&format!("pub {name}: ")) => name,
            [name, ..] if path == last_enum && name.starts_with(char::is_uppercase) => name,
            _ => continue,
        };
        let path = format!("{prefix}{path}");
        let is_free = path.rsplit("::").next().is_some_and(|it| it.starts_with(char::is_lowercase));
        let owner = if is_free { path.rsplit_once("::").map_or("crate", |it| it.0) } else { &path };
        items.push(Item { owner: owner.into(), name: name.into() });
    }
    items
}

/// Functions, constants, types, and fields as `LsStruct.field`.
pub(super) fn c(header: &str) -> Language {
    let mut names = BTreeSet::new();
    let mut within = None;
    for line in header.lines().filter(|line| !line.trim_start().starts_with(['/', '*'])) {
        if let Some(rest) = line.strip_prefix("typedef struct ") {
            within = words(rest).next();
        } else if line.starts_with('}') {
            within = None;
        } else if let Some(owner) = within {
            let field = line.split('[').next().and_then(|it| words(it).last());
            names.extend(field.map(|field| format!("{owner}.{field}")));
        }
        let is_ours = |word: &&str| ["ls_", "Ls", "LS_"].iter().any(|it| word.starts_with(it));
        names.extend(words(line).filter(is_ours).map(String::from));
    }
    Language { title: "C", names }
}

/// Types, and members as `Type.Member`. A property goes by its own name, and a constructor by `new`.
pub(super) fn csharp(listing: &str) -> Language {
    let mut names = BTreeSet::new();
    for line in listing.lines() {
        let end = line.find(['<', ':', ' ']).unwrap_or(line.len());
        let owner = &line[..end];
        names.insert(owner.to_owned());
        if let Some((_, member)) = line.split_once(": ").filter(|it| !it.0.contains(" is ")) {
            names.extend(member_name(member).map(|name| format!("{owner}.{name}")));
        }
    }
    Language { title: "C#", names }
}

fn member_name(member: &str) -> Option<&str> {
    if member.contains(" is ") {
        return None;
    }
    let declared = member.split(['(', '=']).next()?.trim_end();
    let declared = if declared.ends_with('>') { declared.rsplit_once('<')?.0 } else { declared };
    match words(declared).last()? {
        "ctor" => Some("new"),
        name => ["get_", "add_"].iter().find_map(|it| name.strip_prefix(it)).or(Some(name)),
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
