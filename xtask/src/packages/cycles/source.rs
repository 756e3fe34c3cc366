//! Reads a crate's source: its modules, and the names that each defines, imports and mentions.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Ident, Item, ItemUse, UseTree, Visibility};

/// A path as it is written, such as `super::hub::Hub`.
pub(super) type Segments = Vec<String>;

/// Modules are known by their index in a crate's list, which starts with its root.
#[derive(Default)]
pub(super) struct Module {
    pub(super) file: PathBuf,
    pub(super) parent: Option<usize>,
    pub(super) children: Vec<(String, usize)>,
    pub(super) defined: BTreeSet<String>,
    /// What each `use` binds. A name may come twice, under different `cfg`s.
    pub(super) imports: Vec<(String, Segments)>,
    pub(super) globs: Vec<Segments>,
    /// The paths in its code and in its private `use`s. A re-export alone mentions nothing.
    pub(super) mentions: BTreeSet<Segments>,
}

/// Every module below a crate's root, for any target and features, but for its unit tests.
pub(super) fn read_crate(root: &Path) -> Result<Vec<Module>> {
    let mut modules = Vec::new();
    add_module(&mut modules, None, root, &root.with_file_name(""), &parse(root)?)?;
    Ok(modules)
}

fn parse(file: &Path) -> Result<Vec<Item>> {
    let failed = || format!("cannot read {}", file.display());
    let text = fs::read_to_string(file).with_context(failed)?;
    Ok(syn::parse_file(&text).with_context(failed)?.items)
}

/// `folder` is where the files of its children are.
fn add_module(
    modules: &mut Vec<Module>,
    parent: Option<usize>,
    file: &Path,
    folder: &Path,
    items: &[Item],
) -> Result<usize> {
    let index = modules.len();
    modules.push(Module { file: file.into(), parent, ..Module::default() });
    for item in items {
        let Item::Mod(child) = item else {
            modules[index].defined.extend(defined_name(item).map(Ident::to_string));
            modules[index].visit_item(item);
            continue;
        };
        if is_for_tests(&child.attrs) {
            continue;
        }
        let name = child.ident.to_string();
        let folder = folder.join(&name);
        let added = match &child.content {
            Some((_, items)) => add_module(modules, Some(index), file, &folder, items)?,
            None => {
                let flat = folder.with_extension("rs");
                let file = if flat.is_file() { flat } else { folder.join("mod.rs") };
                add_module(modules, Some(index), &file, &folder, &parse(&file)?)?
            }
        };
        modules[index].children.push((name, added));
    }
    Ok(index)
}

fn defined_name(item: &Item) -> Option<&Ident> {
    match item {
        Item::Const(it) => Some(&it.ident),
        Item::Enum(it) => Some(&it.ident),
        Item::Fn(it) => Some(&it.sig.ident),
        Item::Macro(it) => it.ident.as_ref(),
        Item::Static(it) => Some(&it.ident),
        Item::Struct(it) => Some(&it.ident),
        Item::Trait(it) => Some(&it.ident),
        Item::Type(it) => Some(&it.ident),
        Item::Union(it) => Some(&it.ident),
        _ => None,
    }
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    let conditions = attributes.iter().filter(|it| it.path().is_ident("cfg"));
    conditions.filter_map(|it| it.parse_args::<Ident>().ok()).any(|it| it == "test")
}

impl Module {
    fn add_use(&mut self, tree: &UseTree, mut path: Segments, is_private: bool) {
        let (last, alias) = match tree {
            UseTree::Path(it) => {
                path.push(it.ident.to_string());
                return self.add_use(&it.tree, path, is_private);
            }
            UseTree::Group(it) => {
                for tree in &it.items {
                    self.add_use(tree, path.clone(), is_private);
                }
                return;
            }
            UseTree::Glob(_) => return self.globs.push(path),
            UseTree::Name(it) => (&it.ident, None),
            UseTree::Rename(it) => (&it.ident, Some(it.rename.to_string())),
        };
        if last != "self" {
            path.push(last.to_string());
        }
        // A trait is used without being named again.
        if is_private {
            self.mentions.insert(path.clone());
        }
        if let Some(name) = alias.or_else(|| path.last().cloned()) {
            self.imports.push((name, path));
        }
    }

    /// Finds the paths in a macro's tokens, which have no syntax tree.
    fn add_tokens(&mut self, tokens: TokenStream) {
        let mut path = Segments::new();
        // The punctuation since the last word.
        let mut marks = String::new();
        for token in tokens {
            match token {
                TokenTree::Punct(mark) => {
                    marks.push(mark.as_char());
                    continue;
                }
                TokenTree::Ident(word) if marks == "::" => path.push(word.to_string()),
                TokenTree::Ident(word) => {
                    self.mentions.insert(std::mem::take(&mut path));
                    let is_field = marks.ends_with('.') && !marks.ends_with("..");
                    if !is_field {
                        path.push(word.to_string());
                    }
                }
                TokenTree::Group(group) => self.add_tokens(group.stream()),
                TokenTree::Literal(_) => {}
            }
            marks.clear();
        }
        self.mentions.insert(path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &ItemUse) {
        if !is_for_tests(&item.attrs) {
            self.add_use(&item.tree, Vec::new(), matches!(item.vis, Visibility::Inherited));
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.mentions.insert(path.segments.iter().map(|it| it.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.add_tokens(call.tokens.clone());
    }
}
