//! Follows a path through imports and re-exports to the module that defines what it names.

use std::collections::BTreeSet;

use super::source::Module;

/// What a path names within its crate. Each holds a module's index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Named<'a> {
    Module(usize),
    Item(usize, &'a str),
}

/// The item that `path` names in module `from`, with the module that defines it: none if it is
/// another crate's, a local or a module, and several if it differs by `cfg`.
pub(super) fn definitions<'a>(
    modules: &'a [Module],
    from: usize,
    path: &'a [String],
) -> Vec<(usize, &'a str)> {
    let mut resolver = Resolver { modules, open: BTreeSet::new() };
    let items = resolver.resolve(from, path).into_iter().filter_map(|named| match named {
        Named::Item(module, name) => Some((module, name)),
        Named::Module(_) => None,
    });
    items.collect()
}

struct Resolver<'a> {
    modules: &'a [Module],
    /// The look-ups under way, as imports may lead back to where they started.
    open: BTreeSet<(usize, &'a str)>,
}

impl<'a> Resolver<'a> {
    fn resolve(&mut self, from: usize, path: &'a [String]) -> BTreeSet<Named<'a>> {
        let mut named = BTreeSet::from([Named::Module(from)]);
        for segment in path {
            let scopes = modules_among(&named);
            // The rest of the path is an item's variant, method or constant.
            if scopes.is_empty() {
                break;
            }
            named = scopes.into_iter().flat_map(|scope| self.look_up(scope, segment)).collect();
        }
        named
    }

    fn look_up(&mut self, scope: usize, name: &'a str) -> BTreeSet<Named<'a>> {
        let module = &self.modules[scope];
        match name {
            "crate" => return [Named::Module(0)].into(),
            "self" => return [Named::Module(scope)].into(),
            "super" => return module.parent.map(Named::Module).into_iter().collect(),
            _ => {}
        }
        let children = module.children.iter().filter(|(child, _)| child == name);
        let mut named: BTreeSet<_> = children.map(|&(_, child)| Named::Module(child)).collect();
        if module.defined.contains(name) {
            named.insert(Named::Item(scope, name));
        }
        if !self.open.insert((scope, name)) {
            return named;
        }
        let mut is_bound = !named.is_empty();
        for (_, path) in module.imports.iter().filter(|(bound, _)| bound == name) {
            named.extend(self.resolve(scope, path));
            is_bound = true;
        }
        if !is_bound {
            for glob in &module.globs {
                for source in modules_among(&self.resolve(scope, glob)) {
                    named.extend(self.look_up(source, name));
                }
            }
        }
        self.open.remove(&(scope, name));
        named
    }
}

fn modules_among(named: &BTreeSet<Named<'_>>) -> Vec<usize> {
    let modules = named.iter().filter_map(|named| match named {
        Named::Module(module) => Some(*module),
        Named::Item(..) => None,
    });
    modules.collect()
}
