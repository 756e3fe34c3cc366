//! Grows a listing's tree, one node at a time.

use std::collections::BTreeMap;

use serde::Serialize;

use super::node::{Node, Tree, UNNAMED, Value};
use crate::snapshot::{Error, ErrorKind, MAX_DEPTH};

/// The tree of whatever a snapshot of `state` holds.
pub(crate) fn tree_of<T: Serialize + ?Sized>(state: &T) -> Result<Tree, Error> {
    let mut writer = Writer::default();
    state.serialize(&mut writer)?;
    writer.finish()
}

/// Appends nodes, for the builder and for serde alike.
#[derive(Default)]
pub(super) struct Writer {
    pub(super) tree: Tree,
    name_numbers: BTreeMap<Box<str>, u32>,
    /// The indices of the nodes that are begun and not yet ended.
    pub(super) open: Vec<usize>,
    next_name: u32,
}

impl Writer {
    pub(super) fn name_next(&mut self, name: &str) -> Result<(), Error> {
        self.expect_no_name()?;
        self.next_name = self.number(name);
        Ok(())
    }

    pub(super) fn add(&mut self, value: Value) {
        let name = std::mem::replace(&mut self.next_name, UNNAMED);
        self.tree.nodes.push(Node { name, descendants: 0, value });
    }

    pub(super) fn begin(&mut self, value: Value) -> Result<(), Error> {
        if self.open.len() == MAX_DEPTH {
            return Err(ErrorKind::TooDeep.into());
        }
        self.open.push(self.tree.nodes.len());
        self.add(value);
        Ok(())
    }

    pub(super) fn begin_variant(&mut self, name: &str) -> Result<(), Error> {
        let name = self.number(name);
        self.begin(Value::Variant(name))
    }

    pub(super) fn end(&mut self) -> Result<(), Error> {
        self.expect_no_name()?;
        if let Some(index) = self.open.pop() {
            self.tree.nodes[index].descendants =
                u32::try_from(self.tree.nodes.len() - index - 1)
                    .map_err(|_| Error::invalid("a listing holds at most 2^32 values"))?;
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<Tree, Error> {
        if !self.open.is_empty() {
            return Err(Error::invalid("a `begin` has no matching `end`"));
        }
        Ok(self.tree)
    }

    fn expect_no_name(&self) -> Result<(), Error> {
        match self.next_name {
            UNNAMED => Ok(()),
            name => {
                Err(Error::invalid(format_args!("field `{}` has no value", self.tree.name(name))))
            }
        }
    }

    fn number(&mut self, name: &str) -> u32 {
        self.name_numbers.get(name).copied().unwrap_or_else(|| {
            self.tree.names.push(name.to_owned());
            let number = self.tree.names.len() as u32;
            self.name_numbers.insert(name.into(), number);
            number
        })
    }
}
