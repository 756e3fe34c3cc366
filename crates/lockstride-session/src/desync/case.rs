//! A peer's case: what it held when it was found wrong, on the way to a report.

use lockstride_proto::{MatchStart, Mismatch, SeatInfo, SeatSet};
use lockstride_replay::{
    Arrival, DesyncSide, Draft, FieldDifference, Findings, Keyframe, Machine, StartRecord,
};
use lockstride_state::{Listing, diff, snapshot};

use super::evidence::Evidence;
use crate::ring::Ring;
use crate::{Context, Request};

pub(crate) struct Case {
    ruling: Mismatch,
    ring: Ring,
    own_seats: SeatSet,
    /// None until the witness has answered or been given up on.
    evidence: Option<Evidence>,
    /// The kept and the own state's fields, and how many of the two have been asked for.
    listings: [Option<Listing>; 2],
    listings_asked: usize,
}

impl Case {
    pub(crate) fn new(ruling: Mismatch, ring: Ring, own_seats: SeatSet) -> Self {
        Self { ruling, ring, own_seats, evidence: None, listings: [None, None], listings_asked: 0 }
    }

    /// Takes what the witness has said, as far as it fits what this peer knows.
    pub(crate) fn conclude(&mut self, evidence: Option<&[u8]>) {
        let evidence = evidence.and_then(|bytes| snapshot::read::<Evidence>(bytes).ok());
        let fits = |evidence: &Evidence| {
            let Evidence { machine, last_equal, first_different, state } = evidence;
            let is_known = |tick| self.ring.hash_at(tick).is_some();
            machine.check().is_ok()
                && first_different.is_none_or(|first| *last_equal < Some(first) && is_known(first))
                && state.as_ref().is_none_or(|&(tick, _)| {
                    first_different.is_some_and(|first| first <= tick)
                        && self.ring.state_at(tick).is_some()
                })
        };
        self.evidence = Some(evidence.filter(fits).unwrap_or_default());
    }

    /// Whether the game has yet to list a state.
    pub(crate) fn needs_listing(&self) -> bool {
        self.listings_asked < 2 && self.states().is_some()
    }

    /// Whether the report can be written without waiting for anything.
    pub(crate) fn is_ready(&self) -> bool {
        self.evidence.is_some() && !self.needs_listing()
    }

    pub(crate) fn next_request(&mut self) -> Option<Request<'_>> {
        if !self.needs_listing() {
            return None;
        }
        self.listings_asked += 1;
        self.request()
    }

    pub(crate) fn request(&mut self) -> Option<Request<'_>> {
        let (tick, kept) = self.evidence.as_ref()?.state.as_ref()?;
        let side = self.listings_asked.checked_sub(1)?;
        let listing = &mut self.listings[side];
        let state = [kept, &self.ring.state_at(*tick)?.snapshot[..]][side];
        Some(Request::List(Context::split(state).map_or(&[], |(_, game)| game), listing))
    }

    /// Adds the last agreed state, the ticks since and the findings to a report. `start` is what
    /// this process made its first state from.
    pub(crate) fn write(
        &self,
        draft: &mut Draft,
        machine: &Machine,
        seats: Vec<SeatInfo>,
        start: Option<&MatchStart>,
    ) {
        let findings = self.findings(machine);
        let Some(base) = self.ring.state_before(findings.last_equal) else { return };
        match start.filter(|_| base.tick == 0 && findings.last_equal.is_none()) {
            Some(start) => draft.start(&StartRecord { start: start.clone(), hash: None }),
            None => {
                let (tick, hash, arrival) =
                    (base.tick, base.hash, Arrival::Loaded { sound_until: None });
                draft.keyframe(&Keyframe { tick, hash, seats, arrival }, &base.snapshot);
            }
        }
        for input in
            self.ring.inputs(base.tick, findings.compared.unwrap_or(findings.first_different))
        {
            // The hashes that were wrong are left out, so that the report plays on any machine.
            let is_agreed = Some(input.tick + 1) <= findings.last_equal;
            draft.tick(input, self.ring.hash_at(input.tick + 1).filter(|_| is_agreed));
        }
        draft.desync(&findings, self.states());
    }

    /// The kept and the own snapshot of the tick that is compared.
    fn states(&self) -> Option<[&[u8]; 2]> {
        let (tick, kept) = self.evidence.as_ref()?.state.as_ref()?;
        Some([kept, &self.ring.state_at(*tick)?.snapshot])
    }

    fn findings(&self, machine: &Machine) -> Findings {
        let unanswered = Evidence::default();
        let evidence = self.evidence.as_ref().unwrap_or(&unanswered);
        let found_wrong = self.ring.hashed_before(self.ruling.checkpoint);
        let first_different =
            evidence.first_different.or(found_wrong.map(|(tick, _)| tick)).unwrap_or(0);
        let equal =
            [evidence.last_equal, self.ruling.agreed, self.ring.sound()].into_iter().flatten();
        // A checkpoint speaks only for the last state that was hashed before it.
        let equal = equal.filter_map(|tick| self.ring.hashed_before(tick)).map(|(tick, _)| tick);
        let mut differences = self.differences();
        let has_more = differences.len() > Findings::MAX_DIFFERENCES;
        differences.truncate(Findings::MAX_DIFFERENCES);
        Findings {
            verdict: self.ruling.verdict,
            last_equal: equal.filter(|&tick| tick < first_different).max(),
            first_different,
            compared: evidence.state.as_ref().map(|&(tick, _)| tick),
            sides: [
                DesyncSide::new(self.ruling.kept, evidence.machine.clone()),
                DesyncSide::new(self.own_seats, machine.clone()),
            ],
            differences,
            has_more,
        }
    }

    fn differences(&self) -> Vec<FieldDifference> {
        let compare = |prefix: &str, listings: &[Option<Listing>; 2]| {
            let [Some(kept), Some(own)] = listings else { return Vec::new() };
            let found = diff(kept, own, Findings::MAX_DIFFERENCES + 1).into_iter();
            found
                .map(|one| {
                    let path = if one.path().is_empty() { "(state)" } else { one.path() };
                    FieldDifference::new(&format!("{prefix}{path}"), one.left(), one.right())
                })
                .collect()
        };
        let context = |state| Listing::of(&Context::split(state).ok()?.0).ok();
        let contexts = self.states().map(|states| states.map(context)).unwrap_or_default();
        [compare("", &self.listings), compare("(engine).", &contexts)].concat()
    }
}
