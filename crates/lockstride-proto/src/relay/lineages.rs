//! The hand-overs and charters that a rebuild's guests bring. Each hand-over is checked as it comes and
//! kept once, so more guests cost no more memory, and no message costs more than one check.

use crate::ids::RoomId;
use crate::text::{InvalidValue, ensure};
use crate::wire::{Handover, Lineage, MAX_HANDOVERS, SignedCharter};

/// Room for a match's own, and for those of relays that were confirmed and got nowhere.
const MAX_KEPT: usize = 2 * MAX_HANDOVERS;

pub(super) struct Lineages {
    room: RoomId,
    /// Each with the one before it.
    handovers: Vec<(Step, Handover)>,
    newest: Option<Lineage>,
}

/// How far one guest has come: the last hand-over that it has given, if any.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Step(Option<usize>);

impl Lineages {
    pub(super) fn new(room: RoomId) -> Self {
        Self { room, handovers: Vec::new(), newest: None }
    }

    pub(super) fn newest(&self) -> Option<&Lineage> {
        self.newest.as_ref()
    }

    pub(super) fn take_handover(
        &mut self,
        after: Step,
        new: Handover,
    ) -> Result<Step, InvalidValue> {
        new.check_size()?;
        let is_same = |(before, old): &(Step, Handover)| {
            (*before, old.term, old.relay) == (after, new.term, new.relay)
        };
        if let Some(known) = self.handovers.iter().position(is_same) {
            return Ok(Step(Some(known)));
        }
        let fits = self.handovers.len() < MAX_KEPT && self.back_from(after).count() < MAX_HANDOVERS;
        ensure(fits, || "too many hand-overs".into())?;
        new.check(self.room, self.back_from(after).next())?;
        self.handovers.push((after, new));
        Ok(Step(Some(self.handovers.len() - 1)))
    }

    pub(super) fn take_charter(
        &mut self,
        after: Step,
        new: SignedCharter,
    ) -> Result<(), InvalidValue> {
        new.check(self.room, self.back_from(after).next())?;
        if Some(new.charter.version) > self.newest().map(Lineage::version) {
            let mut handovers: Vec<_> = self.back_from(after).cloned().collect();
            handovers.reverse();
            self.newest = Some(Lineage::of_checked(handovers, new));
        }
        Ok(())
    }

    fn back_from(&self, step: Step) -> impl Iterator<Item = &Handover> {
        let at = |step: Step| step.0.map(|index| &self.handovers[index]);
        std::iter::successors(at(step), move |(before, _)| at(*before)).map(|(_, it)| it)
    }
}
