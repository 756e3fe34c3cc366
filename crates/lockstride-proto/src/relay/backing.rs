//! A member's part in moving the match: what it has said, and what it has been told.

use super::lineages::Step;
use crate::keys::Signature;
use crate::wire::{Means, Pledge, Succession, Version};

/// It starts afresh on each connection, but for the means.
#[derive(Default)]
pub(super) struct Backing {
    pub(super) pledge: Pledge,
    pub(super) means: Means,
    pub(super) vote: Option<(u32, Signature)>,
    /// How far it has come in handing in its charter; none once it has.
    pub(super) step: Option<Step>,
    pub(super) asked_term: u32,
    pub(super) told_charter: Option<Version>,
    pub(super) told_sites: Option<Succession>,
    pub(super) told_draining: bool,
}

impl Backing {
    pub(super) fn renew(&mut self, pledge: Pledge) {
        let means = Means { reaches: Vec::new(), ..std::mem::take(&mut self.means) };
        *self = Self { pledge, means, step: Some(Step::default()), ..Self::default() };
    }

    pub(super) fn vote_for(&self, term: u32) -> Option<Signature> {
        self.vote.filter(|vote| vote.0 == term).map(|vote| vote.1)
    }
}
