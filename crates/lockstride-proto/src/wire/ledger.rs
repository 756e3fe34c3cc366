//! The ledger: all that a relay knows of a match, as the sum of its turns. Every peer keeps it
//! too, and can hand it back to a relay that has lost it.

use serde::{Deserialize, Serialize};

use super::blob::BlobInfo;
use super::codec::decode;
use super::opening::{Opening, check_saved_names};
use super::roster::{Holder, Roster, SeatRecord};
use super::statement::Statement;
use super::transcript::{Terms, Transcript};
use super::turn::{Change, Tempo, Tenure, Turn};
use crate::ids::RoomId;
use crate::keys::PublicKey;
use crate::options::{Identity, MAX_TICKS_PER_TURN, RoomOptions};
use crate::seat::Seat;
use crate::text::{InvalidValue, MAX_NAME_BYTES, check_text, ensure};

/// No match comes near this many turns or ticks, and sums below it can't overflow.
const MAX_COUNT: u64 = 1 << 48;
/// Enough for a lender and an adopter of every seat.
const MAX_SET_ASIDE: usize = 128;
const MAX_CARRIERS: usize = 128;

/// What a room is. Once its match has started, none of it changes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RoomInfo {
    pub(crate) id: RoomId,
    pub(crate) name: String,
    pub(crate) identity: Identity,
    pub(crate) options: RoomOptions,
    pub(crate) seed: u64,
    pub(crate) setup: BlobInfo,
    pub(crate) opening: Opening,
    /// Who sat where in the save that it resumes; empty for a new match.
    pub(crate) saved_names: Vec<String>,
    pub(crate) command_bytes: u32,
    /// A hash, which any relay can check. Only those who knew the password get to see it.
    pub(crate) password: Option<[u8; 16]>,
}

impl RoomInfo {
    pub(crate) fn hash_password(id: RoomId, password: &str) -> [u8; 16] {
        let hash = blake3::derive_key(
            "lockstride password",
            &[&id.family().0, password.as_bytes()].concat(),
        );
        std::array::from_fn(|i| hash[i])
    }

    pub(crate) fn check(&self) -> Result<(), InvalidValue> {
        check_text("the room's name", &self.name, MAX_NAME_BYTES)?;
        self.identity.check()?;
        self.options.check()?;
        ensure(self.setup.bytes > 0, || "the setup is empty".into())?;
        check_saved_names(&self.saved_names)?;
        Tempo::new(self.opening.rate).check()?;
        let Opening { tick, rate, tick_in_second } = self.opening;
        ensure(tick < MAX_COUNT && tick_in_second < rate, || {
            "the opening tick is out of range".into()
        })
    }
}

/// A point in the chain of turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Link {
    /// Covers every turn so far.
    pub(crate) chain: [u8; 32],
    /// The relay's MAC of the ledger at this point.
    pub(crate) tag: [u8; 8],
}

impl Link {
    pub(crate) fn chain_after(&self, turn: &[u8]) -> [u8; 32] {
        blake3::Hasher::new().update(&self.chain).update(&self.tag).update(turn).finalize().into()
    }
}

/// A sealed turn with the link before it, which the link after it vouches for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PastTurn {
    pub(crate) before: Link,
    #[serde(with = "serde_bytes")]
    pub(crate) turn: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Ledger {
    pub(crate) room: RoomInfo,
    pub(crate) roster: Roster,
    pub(crate) tempo: Tempo,
    /// How often the match has been rebuilt.
    pub(crate) epoch: u32,
    /// The number of the next turn.
    pub(crate) turn: u64,
    /// The number of the next turn's first tick.
    pub(crate) tick: u64,
    pub(crate) tick_in_second: u32,
    /// For each seat, the sequence number after its holder's last sealed command.
    pub(crate) sequences: Vec<u64>,
    pub(crate) set_aside: Vec<SetAside>,
    /// None while the match has no charter.
    pub(crate) tenure: Option<Tenure>,
    /// The latest relays that have had a tenure.
    pub(crate) carriers: Vec<PublicKey>,
    /// The digest of the [`Transcript`] of all its ticks.
    transcript: [u8; 32],
    pub(crate) link: Link,
}

/// How far a process's commands for a seat had come when it lent the seat, or gave it back. If it
/// holds the seat again it goes on from there, so none that it sends again can run twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SetAside {
    seat: Seat,
    holder: Holder,
    sequence: u64,
}

impl Ledger {
    pub(crate) fn new(room: RoomInfo, roster: Roster) -> Self {
        let Opening { tick, rate, tick_in_second } = room.opening;
        let is_new = tick == 0 && room.saved_names.is_empty();
        let seats = roster.seats.iter().map(|record| &record.info).collect();
        let transcript = Transcript::new(Terms {
            identity: &room.identity,
            setup: room.setup,
            tick_rate: room.options.tick_rate,
            snapshot_interval: room.options.snapshot_interval,
            tick,
            start: is_new.then_some((room.seed, rate, seats)),
        });
        Self {
            transcript: transcript.digest,
            sequences: vec![0; roster.seats.len()],
            room,
            roster,
            tempo: Tempo::new(rate),
            epoch: 0,
            turn: 0,
            tick,
            tick_in_second,
            set_aside: Vec::new(),
            tenure: None,
            carriers: Vec::new(),
            link: Link::default(),
        }
    }

    pub(crate) fn check(&self) -> Result<(), InvalidValue> {
        self.room.check()?;
        self.roster.check(self.room.options.seats)?;
        self.tempo.check()?;
        let sound = self.sequences.len() == self.roster.seats.len()
            && self.set_aside.len() <= MAX_SET_ASIDE
            && self.carriers.len() <= MAX_CARRIERS
            && self.turn.max(self.tick) < MAX_COUNT
            && self.tick_in_second < self.tempo.rate;
        ensure(sound, || "the ledger's counters are out of range".into())
    }

    pub(crate) fn transcript(&self) -> Transcript {
        Transcript { tick: self.tick, rate: self.tempo.rate, digest: self.transcript }
    }

    /// The sequence number after this process's last sealed input for a seat; 0 if it has never
    /// held that.
    pub(crate) fn next_sequence(&self, seat: Seat, process: Holder) -> u64 {
        if self.roster.holder(seat) == Some(process) {
            self.sequences[seat.index()]
        } else {
            self.set_aside_for(seat, process).unwrap_or(0)
        }
    }

    /// Whether this process had adopted the seat from a dropped player, and no longer has it.
    pub(crate) fn was_taken_back(&self, seat: Seat, from: Holder) -> bool {
        self.set_aside_for(seat, from).is_some() && self.roster.lender(seat) != Some(from)
    }

    fn set_aside_for(&self, seat: Seat, process: Holder) -> Option<u64> {
        let found = self.set_aside.iter().find(|it| (it.seat, it.holder) == (seat, process));
        found.map(|it| it.sequence)
    }

    /// Says whether [`Ledger::apply`] may be given this turn.
    pub(crate) fn check_turn(&self, turn: &Turn) -> Result<(), InvalidValue> {
        let has = |seat: Seat| {
            ensure(seat.index() < self.sequences.len(), || format!("a turn names {seat}"))
        };
        ensure((1..=MAX_TICKS_PER_TURN).contains(&turn.ticks), || {
            format!("a turn has {} ticks", turn.ticks)
        })?;
        turn.batches.iter().try_for_each(|batch| has(batch.seat))?;
        turn.changes.iter().try_for_each(|change| match change {
            Change::Epoch { turns_kept, .. } => {
                ensure(*turns_kept == self.turn, || "an epoch starts at another turn".into())
            }
            Change::Tempo(tempo) => tempo
                .check()
                .and(ensure(tempo.rate == self.tempo.rate || self.tick_in_second == 0, || {
                    "the tick rate changes within a second".into()
                })),
            Change::Seat(seat, record) => has(*seat).and(record.info.check()),
            Change::Owner(seat) | Change::PausesUsed(seat, _) => has(*seat),
            Change::Offsets(offsets) => {
                let is_sound = offsets.len() == turn.batches.len()
                    && offsets.is_sorted()
                    && offsets.last() < Some(&turn.ticks);
                ensure(is_sound, || "a turn's commands don't fit its ticks".into())
            }
            Change::Break
            | Change::Removed(..)
            | Change::Banned(_)
            | Change::Anchor(_)
            | Change::Tenure(_)
            | Change::Referee(_)
            | Change::Signed(_) => Ok(()),
        })
    }

    /// Refuses a next turn whose signature is not that of the tenure's relay on this ledger.
    pub(crate) fn check_signature(&self, turn: &[u8]) -> Result<(), InvalidValue> {
        let Some(tenure) = self.tenure else { return Ok(()) };
        let signature = decode(turn).as_ref().and_then(Turn::signature);
        let is_right = signature
            .is_none_or(|it| tenure.relay.has_signed(&Statement::Ledger(self).bytes(), it));
        ensure(is_right, || "turns that their relay didn't sign".into())
    }

    /// Checks and applies the next turn, as it came with its tag.
    pub(crate) fn follow(&mut self, bytes: &[u8], tag: [u8; 8]) -> Result<Turn, InvalidValue> {
        let turn = decode(bytes).ok_or_else(|| InvalidValue::new("a malformed turn"))?;
        self.check_turn(&turn)?;
        self.apply(&turn, Link { chain: self.link.chain_after(bytes), tag });
        Ok(turn)
    }

    pub(crate) fn apply(&mut self, turn: &Turn, link: Link) {
        let mut transcript = self.transcript();
        for change in &turn.changes {
            match change {
                Change::Epoch { number, .. } => self.epoch = *number,
                Change::Break | Change::Anchor(_) | Change::Offsets(_) | Change::Signed(_) => {}
                Change::Tenure(tenure) => self.begin_tenure(*tenure),
                Change::Tempo(tempo) => self.tempo = *tempo,
                Change::Seat(seat, record) => {
                    if self.roster.holder(*seat) != record.holder {
                        self.change_holder(*seat, record);
                    }
                    self.roster.seats[seat.index()] = record.clone();
                }
                Change::Owner(seat) => self.roster.owner = *seat,
                Change::Referee(referee) => self.roster.referee = Some(*referee),
                Change::Removed(member, why) => self.roster.note_removal(*member, *why),
                Change::Banned(ban) => self.roster.note_ban(*ban),
                Change::PausesUsed(seat, used) => self.roster.pauses_used[seat.index()] = *used,
            }
        }
        for batch in &turn.batches {
            self.sequences[batch.seat.index()] = batch.next_sequence;
        }
        turn.transcribe(&mut transcript, (self.turn == 0).then_some(&self.roster), 0);
        self.transcript = transcript.digest;
        self.turn += 1;
        self.tick += u64::from(turn.ticks);
        self.tick_in_second = (self.tick_in_second + u32::from(turn.ticks)) % self.tempo.rate;
        self.link = link;
    }

    /// Whether no relay with another key has made or carried the match. Any other may have made it up.
    pub(crate) fn is_all_by(&self, relay: PublicKey) -> bool {
        self.room.id.family().is_of(relay) && self.carriers.iter().all(|&carrier| carrier == relay)
    }

    fn begin_tenure(&mut self, tenure: Tenure) {
        self.tenure = Some(tenure);
        self.carriers.retain(|&relay| relay != tenure.relay);
        if self.carriers.len() >= MAX_CARRIERS {
            self.carriers.remove(0);
        }
        self.carriers.push(tenure.relay);
    }

    /// Has the seat's sequence count for the holder of its new record.
    fn change_holder(&mut self, seat: Seat, new: &SeatRecord) {
        let next = new.holder.map_or(0, |holder| self.next_sequence(seat, holder));
        let sequence = std::mem::replace(&mut self.sequences[seat.index()], next);
        let old = &self.roster.seats[seat.index()];
        let members = [old.holder, new.holder].map(|holder| holder.map(|it| it.member));
        self.set_aside.retain(|it| it.seat != seat || !members.contains(&Some(it.holder.member)));
        if let Some(holder) = old.holder
            && (old.lender.is_some() || new.lender.is_some())
        {
            if self.set_aside.len() >= MAX_SET_ASIDE {
                self.set_aside.remove(0);
            }
            self.set_aside.push(SetAside { seat, holder, sequence });
        }
    }
}
