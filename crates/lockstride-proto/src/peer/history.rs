//! A peer's history: the last state that it knows to be right, and every turn since. From that it
//! repairs itself, comes back after a crash, and lets another peer compute what it has missed.

use std::time::Duration;

use serde_bytes::Bytes;

use super::base::Base;
use super::turns::TurnBuffer;
use super::types::TickInput;
use crate::invariant::Violation;
use crate::text::InvalidValue;
use crate::wire::{
    self, Anchor, Blob, Change, Ledger, OwnState, PeerMessage, Point, Support, Turn,
};

/// After so long without a second witness, or so many bytes of turns, a peer takes its own word
/// for a newer state.
const LONGEST: Duration = Duration::from_secs(600);
const MAX_PAST_BYTES: usize = 8 * 1024 * 1024;
/// More ticks than that time has at the highest rate.
const MAX_INPUTS: u64 = 200_000;

pub(super) struct History {
    base: Base,
    standing: Standing,
    turns: TurnBuffer,
    /// Its state at the start of this anchor period, until the relay announces one.
    proposal: Option<Base>,
    /// The newest that it has heard of, and in which turn.
    announced: Option<(Anchor, u64)>,
    /// The same, of one that another relay could still take back, as no signature has followed it.
    unsigned: Option<(Anchor, u64)>,
    /// Whether the turn that runs ends an anchor period.
    is_period_over: bool,
    /// The newest ledger of the match's own that it has had a signature for, whether or not it has gone
    /// back since.
    mark: Point,
    /// The turn of that ledger, while it has the turn that carries the signature.
    signed_turn: Option<u64>,
    /// Counts the changes other than a turn's coming.
    revision: u64,
}

/// Who vouches for a base.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    /// The turn of this number does, as an anchor.
    Announced(u64),
    /// This peer does.
    Own,
    /// It comes of a state that was taken on trust.
    Copied,
}

/// Turns that a donor has sent, which the relay's ledger has been found to vouch for.
pub(super) struct Supplement {
    /// None if they go on from the receiver's own.
    pub(super) base: Option<Base>,
    blob: Blob,
    turns_at: usize,
}

impl History {
    pub(super) fn new(base: Base, standing: Standing) -> Self {
        Self {
            turns: TurnBuffer::new(base.ledger.clone()),
            base,
            standing,
            proposal: None,
            announced: None,
            unsigned: None,
            is_period_over: false,
            mark: Point::default(),
            signed_turn: None,
            revision: 0,
        }
    }

    /// Starts afresh from another state.
    pub(super) fn replace(&mut self, base: Base, standing: Standing) {
        *self = Self { revision: self.revision + 1, mark: self.mark, ..Self::new(base, standing) };
    }

    pub(super) fn base(&self) -> &Base {
        &self.base
    }

    pub(super) fn turns(&self) -> &TurnBuffer {
        &self.turns
    }

    pub(super) fn is_copy(&self) -> bool {
        self.standing == Standing::Copied
    }

    /// The seal on its base, while no turn that it has announces that.
    pub(super) fn unannounced_seal(&self) -> Option<[u8; 8]> {
        self.base.seal.filter(|_| self.standing == Standing::Own)
    }

    /// Whether its base will be an anchor with one of the next turns.
    pub(super) fn awaits_announcement(&self) -> bool {
        self.unannounced_seal().is_some()
            || self.unsigned.is_some_and(|(anchor, _)| anchor == self.base.anchor())
    }

    /// How many turns it needs to keep to show that its base is an anchor, in a match with a charter.
    pub(super) fn turns_that_prove_base(&self) -> Option<u64> {
        let Standing::Announced(by) = self.standing else { return None };
        self.turns.received().tenure.map(|_| by + 2)
    }

    pub(super) fn mark(&self) -> Point {
        self.mark
    }

    pub(super) fn raise_mark(&mut self, mark: Point) {
        self.mark = self.mark.max(mark);
    }

    /// What a relay needs to go on with the match: the newest ledger that was signed in a term and in a
    /// claim since, the newest of all, and the turns before that.
    pub(super) fn hand_back(&self, first_needed: u64) -> Vec<PeerMessage> {
        let (mut ledger, mut in_term, mut in_claim) = (self.base.ledger.clone(), None, None);
        let turns =
            self.turns.since(ledger.turn).filter(|_| self.turns.received().tenure.is_some());
        for (bytes, tag) in turns {
            let turn: Turn = wire::decode(bytes).expect("it was decoded when it came");
            if let Some(signature) = turn.signature() {
                let signed = Some((Box::new(ledger.clone()), signature));
                if ledger.tenure.is_some_and(|tenure| tenure.term > 0) {
                    in_term = signed;
                    in_claim = None;
                } else {
                    in_claim = signed;
                }
            }
            ledger.follow(bytes, tag).expect("it was followed when it came");
        }
        let since =
            in_claim.as_ref().or(in_term.as_ref()).map_or(u64::MAX, |(ledger, _)| ledger.turn);
        let signed = in_term
            .into_iter()
            .chain(in_claim)
            .map(|(ledger, signature)| PeerMessage::Support(Support::Signed(ledger, signature)));
        signed.chain(self.turns.hand_back(since.min(first_needed))).collect()
    }

    pub(super) fn revision(&self) -> u64 {
        self.revision
    }

    pub(super) fn receive(&mut self, bytes: Vec<u8>, tag: [u8; 8]) -> Result<Turn, InvalidValue> {
        let signer = self.turns.received().tenure;
        let turn = self.turns.receive(bytes, tag)?;

        let ledger = self.turns.received();
        let announced = announced_in(&turn).map(|anchor| (anchor, ledger.turn - 1));
        let announced = if ledger.tenure.is_none() || ledger.turn == 1 {
            announced
        } else {
            let signed = self.unsigned.take_if(|_| turn.signature().is_some());
            self.unsigned = announced.or(self.unsigned);
            signed
        };
        if let Some(tenure) = signer.filter(|_| turn.signature().is_some())
            && tenure.term > 0
        {
            let signed = Point { term: tenure.term, turn: ledger.turn - 1 };
            self.signed_turn = Some(signed.turn);
            self.raise_mark(signed);
            if let Some(own) = self.proposal.take_if(|it| is_alone(&it.ledger)) {
                self.take_own_word(own);
            }
        }
        if let Some((anchor, by)) = announced {
            self.announced = Some((anchor, by));
            if anchor == self.base.anchor() {
                self.standing = Standing::Announced(by);
            } else if let Some(agreed) = self.proposal.take_if(|it| it.anchor() == anchor) {
                self.move_base(agreed, Standing::Announced(by));
            }
        }
        Ok(turn)
    }

    pub(super) fn take_tick(&mut self) -> Option<TickInput> {
        let executed = self.turns.executed();
        let (turn, period) = (executed.turn, executed.room.anchor_period(executed.tick));
        let input = self.turns.take_tick()?;
        let executed = self.turns.executed();
        if executed.turn > turn {
            self.is_period_over = executed.room.anchor_period(executed.tick) > period;
        }
        Some(input)
    }

    /// The relay's status: every seat has so many turns, and a second witness has confirmed the
    /// state of this tick.
    pub(super) fn note_status(&mut self, stable_turns: u64, settled_tick: Option<u64>) {
        self.turns.note_stable(stable_turns);
        if self.is_copy() && settled_tick >= Some(self.base.ledger.tick) {
            self.standing = Standing::Own;
        }
    }

    /// Whether the state as it is now should be given to [`Self::take_state`]. A finished state is
    /// kept only to bound the turns.
    pub(super) fn wants_state(&self, is_finished: bool) -> bool {
        let Some(now) = self.turns.boundary() else { return false };
        let held = self.proposal.as_ref().unwrap_or(&self.base);
        if held.ledger.turn >= now.turn {
            return false;
        }
        let is_announced = self.announced.is_some_and(|(anchor, _)| anchor.turn == now.turn);
        // One that is catching up would save states that it is too late for.
        let period = |ledger: &Ledger| ledger.room.anchor_period(ledger.tick);
        let is_in_time = self.is_period_over && period(now) == period(self.turns.received());
        self.is_too_long() || (!is_finished && (is_announced || is_in_time))
    }

    /// Gives the anchor to propose, if the state needs another's word.
    pub(super) fn take_state(&mut self, state: Base) -> Option<Anchor> {
        let is_alone = is_alone(&state.ledger);
        // Another relay can go on only from a signed ledger, so that must not be behind the base.
        let is_signed =
            self.turns.received().tenure.is_none() || self.signed_turn >= Some(state.ledger.turn);
        let anchor = state.anchor();
        if let Some((_, by)) = self.announced.filter(|&(announced, _)| announced == anchor) {
            self.move_base(state, Standing::Announced(by));
        } else if (is_alone && is_signed) || self.is_too_long() {
            self.take_own_word(state);
        } else {
            self.proposal = Some(state);
            return Some(anchor).filter(|_| !is_alone);
        }
        None
    }

    fn take_own_word(&mut self, state: Base) {
        self.move_base(state, if self.is_copy() { Standing::Copied } else { Standing::Own });
    }

    /// Has the ticks from this one on run again, or from the base if that is later. Says from which.
    pub(super) fn go_back(&mut self, tick: u64) -> u64 {
        let tick = tick.clamp(self.base.ledger.tick, self.turns.next_tick());
        self.turns.go_back(&self.base.ledger, tick);
        self.proposal.take_if(|proposal| proposal.ledger.tick > tick);
        self.is_period_over = false;
        tick
    }

    /// The ledger before this turn, or the base's if that is later. None if no turn follows it.
    pub(super) fn ledger_before(&self, turn: u64) -> Option<Ledger> {
        let turn = turn.max(self.base.ledger.turn);
        (turn < self.turns.received().turn)
            .then(|| self.turns.ledger_before(&self.base.ledger, turn))
    }

    /// Forgets the turns from this ledger on. None of them may have run.
    pub(super) fn cut_off(&mut self, ledger: Ledger) {
        self.announced.take_if(|&mut (_, by)| by >= ledger.turn);
        self.unsigned.take_if(|&mut (_, by)| by >= ledger.turn);
        self.signed_turn.take_if(|&mut turn| turn >= ledger.turn);
        if matches!(self.standing, Standing::Announced(by) if by >= ledger.turn) {
            self.standing = Standing::Own;
        }
        self.turns.cut_off(ledger);
        self.revision += 1;
    }

    /// The inputs from the base to this ledger, if its turns lead there.
    pub(super) fn inputs_up_to(&self, ledger: &Ledger) -> Vec<TickInput> {
        let mut turns = TurnBuffer::new(self.base.ledger.clone());
        let mut inputs = Vec::new();
        let ticks = ledger.tick.saturating_sub(self.base.ledger.tick);
        if self.turns.passes(ledger.turn, &ledger.link.chain) && ticks <= MAX_INPUTS {
            let count = ledger.turn.saturating_sub(self.base.ledger.turn) as usize;
            for (bytes, tag) in self.turns.since(self.base.ledger.turn).take(count) {
                turns.receive(bytes.to_vec(), tag).expect("it was taken when it came");
                inputs.extend(std::iter::from_fn(|| turns.take_tick()));
                turns.forget_before(turns.received().turn);
            }
        }
        inputs
    }

    /// What a peer with this state needs to get to the newest turn: the turns that it lacks, or an
    /// anchor and those since. None if this history has neither.
    pub(super) fn supplement_for(&self, own: Option<OwnState>) -> Option<Blob> {
        let is_vouched_for = matches!(self.standing, Standing::Announced(_))
            || (self.base.is_start() && self.turns.received().turn == 0);
        let (base, from) = match own {
            Some(OwnState::Sound { turn, chain, .. }) if self.turns.passes(turn, &chain) => {
                (None, turn)
            }
            Some(OwnState::Outvoted { checkpoint }) if self.base.ledger.tick < checkpoint => {
                return None;
            }
            _ if is_vouched_for => {
                (Some(Bytes::new(self.base.blob.bytes())), self.base.ledger.turn)
            }
            _ => return None,
        };
        let mut bytes = wire::encode(&base);
        for (turn, tag) in self.turns.since(from) {
            bytes.extend(wire::encode(&(Bytes::new(turn), tag)));
        }
        Some(Blob::new(bytes))
    }

    pub(super) fn check_invariants(&mut self) -> Result<(), Violation> {
        self.turns.check_invariants(&self.base.ledger)
    }

    fn is_too_long(&self) -> bool {
        let now = self.turns.executed();
        let longest = LONGEST.as_secs() * u64::from(now.room.options.tick_rate);
        now.tick - self.base.ledger.tick >= longest || self.turns.past_bytes() > MAX_PAST_BYTES
    }

    fn move_base(&mut self, base: Base, standing: Standing) {
        self.turns.forget_before(base.ledger.turn);
        self.base = base;
        self.standing = standing;
        self.proposal = None;
        self.revision += 1;
    }
}

impl Supplement {
    /// None unless its turns lead to `goal`, from the receiver's `own` ledger or from an anchor
    /// that one of them announces.
    pub(super) fn read(blob: Blob, own: Option<&Ledger>, goal: &Ledger) -> Option<Self> {
        let (base, rest): (Option<&Bytes>, _) = postcard::take_from_bytes(blob.bytes()).ok()?;
        let base = match base {
            Some(bytes) => Some(Base::read(Blob::new(bytes.to_vec()))?),
            None => None,
        };
        let turns_at = blob.bytes().len() - rest.len();
        let mut ledger = base.as_ref().map(|base| &base.ledger).or(own)?.clone();
        // Before the first turn, the ledger is all that there is to the first state.
        let mut unproven =
            base.as_ref().filter(|it| goal.turn > 0 || !it.is_start()).map(Base::anchor);
        let supplement = Self { base, blob, turns_at };
        for (bytes, tag) in supplement.turns() {
            let announced = announced_in(&ledger.follow(bytes, tag).ok()?);
            unproven.take_if(|anchor| Some(*anchor) == announced);
        }
        (ledger == *goal && unproven.is_none()).then_some(supplement)
    }

    /// Each with its tag.
    pub(super) fn turns(&self) -> impl Iterator<Item = (&[u8], [u8; 8])> {
        let mut rest = &self.blob.bytes()[self.turns_at..];
        std::iter::from_fn(move || {
            let ((turn, tag), after): ((&Bytes, _), _) = postcard::take_from_bytes(rest).ok()?;
            rest = after;
            // No longer one fits a frame, which bounds what decoding it allocates.
            (turn.len() <= crate::lane::MAX_FRAME_BYTES).then_some((&turn[..], tag))
        })
    }
}

/// Whether no other player can ever witness a state.
fn is_alone(Ledger { roster, room, .. }: &Ledger) -> bool {
    roster.has_one_peer() && !room.options.late_join && roster.referee.is_none()
}

fn announced_in(turn: &Turn) -> Option<Anchor> {
    turn.changes.iter().find_map(|change| match change {
        Change::Anchor(anchor) => Some(*anchor),
        _ => None,
    })
}
