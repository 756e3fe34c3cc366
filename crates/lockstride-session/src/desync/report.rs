//! A report in the making: what this peer held when it was outvoted, and what it learns afterwards.

use lockstride_proto::{Dispute, DisputeSide, MatchStart, Mismatch, Verdict};
use lockstride_replay::limits::MAX_DIFFERENCES;
use lockstride_replay::{
    Arrival, Draft, FieldDifference, Findings, Keyframe, Machine, SeatRecord, SideRecord,
};
use lockstride_state::{Listing, diff};

use super::comparison::{self, Comparison};
use crate::context::Context;
use crate::files::convert;
use crate::machine::{StateMachine, machine};
use crate::request::Request;
use crate::ring::Ring;
use crate::snapshot::Snapshot;

/// It can be written at any stage, with what is known by then.
pub(crate) struct PendingReport {
    mismatch: Mismatch,
    ring: Ring,
    /// The reference peer's, once it has answered or is given up on.
    kept_machine: Option<Machine>,
    stage: Stage,
}

/// A listing is none where the game couldn't read the state.
#[derive(Default)]
enum Stage {
    /// The ticks run again, and each state is held against the wrong one.
    Repeating(Comparison),
    #[default]
    AwaitingComparison,
    Compared(Comparison),
    ListingKept {
        comparison: Comparison,
        kept: Option<Listing>,
    },
    ListingOwn {
        comparison: Comparison,
        kept: Option<Listing>,
        own: Option<Listing>,
    },
    Complete {
        comparison: Comparison,
        listings: Option<[Listing; 2]>,
    },
}

machine!("Report", Stage: Repeating, AwaitingComparison, Compared, ListingKept, ListingOwn, Complete);

impl PendingReport {
    pub(super) fn new(mismatch: Mismatch, ring: Ring) -> Self {
        Self { mismatch, ring, kept_machine: None, stage: Stage::Repeating(Comparison::default()) }
    }

    /// The newest of its states that was right, as far as anyone knows.
    pub(super) fn sound_state(&self) -> Option<&Snapshot> {
        let state = self.ring.state_before(self.mismatch.agreed.max(self.ring.sound()));
        state.filter(|state| state.tick < self.mismatch.checkpoint)
    }

    pub(super) fn note_repeated(&mut self, right: &Snapshot) {
        if let Stage::Repeating(comparison) = &mut self.stage {
            comparison.note_repeated(right, &self.ring);
        }
    }

    /// Gives the hash log to send. A peer that has repaired itself has both sides' states, and only
    /// asks what the other side runs on.
    pub(super) fn end_repair(&mut self, is_repaired: bool) -> Vec<u8> {
        self.stage.change(|stage| match stage {
            Stage::Repeating(comparison) if is_repaired => (Stage::Compared(comparison), ()),
            Stage::Repeating(_) => (Stage::AwaitingComparison, ()),
            later => (later, ()),
        });
        comparison::hash_log(&self.ring, &self.mismatch, !is_repaired)
    }

    /// Gives what each side says of the first state that differs, unless a majority has spoken.
    pub(super) fn take_comparison(&mut self, bytes: Option<&[u8]>) -> Option<Dispute> {
        let comparison =
            bytes.and_then(|bytes| Comparison::read(bytes, &self.ring)).unwrap_or_default();
        self.kept_machine = Some(comparison.machine.clone());
        if !matches!(self.stage, Stage::Repeating(_) | Stage::AwaitingComparison) {
            return None;
        }
        let (tick, kept_hash) = (comparison.first_different, comparison.first_hash);
        self.stage.enter(Stage::Compared(comparison));
        let tick = tick.filter(|_| self.mismatch.verdict != Verdict::Majority)?;
        let kept = DisputeSide { seats: self.mismatch.kept, hash: Some(kept_hash) };
        let own = DisputeSide {
            seats: self.mismatch.seats,
            hash: self.ring.hash_at(tick).map(u64::to_le_bytes),
        };
        Some(Dispute { tick, sides: vec![kept, own] })
    }

    /// Finishes the last request, and says whether the report is complete.
    pub(super) fn advance(&mut self) -> bool {
        self.stage.change(|stage| {
            let next = match stage {
                Stage::Compared(comparison) if comparison.state.is_some() => {
                    Stage::ListingKept { comparison, kept: None }
                }
                Stage::Compared(comparison) => Stage::Complete { comparison, listings: None },
                Stage::ListingKept { comparison, kept } => {
                    Stage::ListingOwn { comparison, kept, own: None }
                }
                Stage::ListingOwn { comparison, kept, own } => {
                    Stage::Complete { comparison, listings: kept.zip(own).map(Into::into) }
                }
                waiting @ (Stage::Repeating(_)
                | Stage::AwaitingComparison
                | Stage::Complete { .. }) => waiting,
            };
            (next, ())
        });
        matches!(self.stage, Stage::Complete { .. }) && self.kept_machine.is_some()
    }

    pub(super) fn request(&mut self) -> Option<Request<'_>> {
        let (snapshot, listing) = match &mut self.stage {
            Stage::ListingKept { comparison, kept } => (comparison.states(&self.ring)?[0], kept),
            Stage::ListingOwn { comparison, own, .. } => (comparison.states(&self.ring)?[1], own),
            _ => return None,
        };
        let game = Context::split(snapshot).map_or(&[][..], |(_, game)| game);
        Some(Request::List(game, listing))
    }

    /// Adds the last agreed state, the ticks since and the findings to a file. `start` is what this
    /// process made its first state from.
    pub(crate) fn write(
        &self,
        draft: &mut Draft,
        machine: &Machine,
        seats: Vec<SeatRecord>,
        start: Option<&MatchStart>,
    ) {
        let findings = self.findings(machine);
        let Some(base) = self.ring.state_before(findings.last_equal) else { return };
        match start {
            // The first states may differ, so whoever plays the report makes its own.
            Some(start) if base.tick == 0 && findings.last_equal.is_none() => {
                draft.start(&convert::store_start(start, None));
            }
            _ => {
                let arrival = Arrival::Loaded { sound_until: None };
                draft.keyframe(
                    &Keyframe { tick: base.tick, hash: base.hash, seats, arrival },
                    &base.bytes,
                );
            }
        }
        let end = findings.compared.unwrap_or(findings.first_different);
        for input in self.ring.inputs(base.tick, end) {
            // The hashes that were wrong are left out, so that the report plays on any machine.
            let is_agreed = Some(input.tick + 1) <= findings.last_equal;
            let hash = if is_agreed { self.ring.hash_at(input.tick + 1) } else { None };
            draft.tick(&convert::store_tick(input, hash));
        }
        draft.desync(&findings, self.states());
    }

    fn comparison(&self) -> Option<&Comparison> {
        match &self.stage {
            Stage::Repeating(_) | Stage::AwaitingComparison => None,
            Stage::Compared(comparison)
            | Stage::ListingKept { comparison, .. }
            | Stage::ListingOwn { comparison, .. }
            | Stage::Complete { comparison, .. } => Some(comparison),
        }
    }

    fn states(&self) -> Option<[&[u8]; 2]> {
        self.comparison()?.states(&self.ring)
    }

    fn findings(&self, machine: &Machine) -> Findings {
        let unanswered = Comparison::default();
        let comparison = self.comparison().unwrap_or(&unanswered);
        // A checkpoint speaks only for the last state that was hashed before it.
        let hashed_before = |tick| Some(self.ring.hashed_before(tick)?.0);
        let first_different =
            comparison.first_different.or(hashed_before(self.mismatch.checkpoint)).unwrap_or(0);
        let last_equal = [comparison.last_equal, self.mismatch.agreed, self.ring.sound()]
            .into_iter()
            .filter_map(|tick| hashed_before(tick?))
            .filter(|&tick| tick < first_different)
            .max();
        let mut differences = self.differences();
        let has_more = differences.len() > MAX_DIFFERENCES;
        differences.truncate(MAX_DIFFERENCES);
        let side = |seats, machine: &Machine| SideRecord {
            seats: convert::store_seats(seats),
            machine: machine.clone(),
        };
        Findings {
            verdict: convert::store_verdict(self.mismatch.verdict),
            last_equal,
            first_different,
            compared: comparison.state.as_ref().map(|&(tick, _)| tick),
            sides: [
                side(self.mismatch.kept, self.kept_machine.as_ref().unwrap_or(&unanswered.machine)),
                side(self.mismatch.seats, machine),
            ],
            differences,
            has_more,
        }
    }

    /// The game's fields that differ, then the engine's.
    fn differences(&self) -> Vec<FieldDifference> {
        let mut found = Vec::new();
        if let Stage::Complete { listings: Some([kept, own]), .. } = &self.stage {
            found.extend(differences_between(kept, own, ""));
        }
        if let Some(states) = self.states()
            && let [Some(kept), Some(own)] = states.map(list_context)
        {
            found.extend(differences_between(&kept, &own, "(engine)."));
        }
        found
    }
}

fn list_context(snapshot: &[u8]) -> Option<Listing> {
    let (context, _) = Context::split(snapshot).ok()?;
    Listing::of(&context).ok()
}

/// One more than a report lists at most, which shows that there are more.
fn differences_between(kept: &Listing, own: &Listing, prefix: &str) -> Vec<FieldDifference> {
    let mut found = Vec::new();
    for field in diff(kept, own, MAX_DIFFERENCES + 1) {
        let path = if field.path().is_empty() { "(state)" } else { field.path() };
        found.push(FieldDifference::new(&format!("{prefix}{path}"), field.left(), field.right()));
    }
    found
}
