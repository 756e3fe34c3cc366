//! A member's part in moving the match: what it has said, and what it has been told.

use crate::keys::Signature;
use crate::text::InvalidValue;
use crate::wire::{Handover, MAX_HANDOVERS, Means, Pledge, Succession, Version};

/// It starts afresh on each connection, but for the means.
#[derive(Default)]
pub(super) struct Backing {
    pub(super) pledge: Pledge,
    pub(super) means: Means,
    pub(super) vote: Option<(u32, Signature)>,
    /// Those that lead to the charter which it is about to hand in; none once it has.
    pub(super) handovers: Option<Vec<Handover>>,
    pub(super) asked_term: u32,
    pub(super) told_charter: Option<Version>,
    pub(super) told_sites: Option<Succession>,
    pub(super) told_draining: bool,
}

impl Backing {
    pub(super) fn renew(&mut self, pledge: Pledge) {
        let means = Means { reaches: Vec::new(), ..std::mem::take(&mut self.means) };
        *self = Self { pledge, means, handovers: Some(Vec::new()), ..Self::default() };
    }

    pub(super) fn take_handover(&mut self, handover: Handover) -> Result<(), InvalidValue> {
        handover.check_size()?;
        if let Some(handovers) = self.handovers.as_mut().filter(|it| it.len() < MAX_HANDOVERS) {
            handovers.push(handover);
        }
        Ok(())
    }

    pub(super) fn vote_for(&self, term: u32) -> Option<Signature> {
        self.vote.filter(|vote| vote.0 == term).map(|vote| vote.1)
    }
}
