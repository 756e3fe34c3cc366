//! How much one import may read, keep and do. A few bytes of a file can ask for any amount of each.

use crate::error::Fallible;

/// Of groups, properties and the like within each other.
pub(super) const MAX_DEPTH: usize = 32;

pub(super) struct Budget {
    pub(super) files: Allowance,
    pub(super) elements: Allowance,
    pub(super) tiles: Allowance,
    /// Each object has its own copy of what its template, its tile and its layer give it.
    pub(super) copied_bytes: Allowance,
    pub(super) steps: Allowance,
}

impl Budget {
    pub(super) fn new() -> Self {
        let allow = |limit, what| Allowance { limit, spent: 0, what };
        Self {
            files: allow(1024, "files and tilesets"),
            elements: allow(500_000, "objects, properties and other elements"),
            tiles: allow(1 << 26, "tiles in its layers"),
            copied_bytes: allow(1 << 26, "bytes of objects and properties"),
            steps: allow(1 << 27, "cells to paint"),
        }
    }
}

pub(super) struct Allowance {
    limit: u64,
    spent: u64,
    what: &'static str,
}

impl Allowance {
    pub(super) fn spend(&mut self, amount: u64) -> Fallible {
        self.spent = self.spent.saturating_add(amount);
        if self.spent > self.limit {
            return Err(format!("the map has more than {} {}", self.limit, self.what));
        }
        Ok(())
    }
}

pub(super) fn check_depth(depth: usize) -> Fallible {
    if depth > MAX_DEPTH {
        return Err(format!("its groups or properties are nested more than {MAX_DEPTH} deep"));
    }
    Ok(())
}
