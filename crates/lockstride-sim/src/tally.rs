//! A game that does nothing but note what reaches it.

use std::collections::BTreeMap;

use lockstride::{Fx, Game, GameTime, Seat, SeatStatus, SetupError, Start, Tick};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// What is fixed for a match.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    /// How many random bytes the state carries, to make its snapshot large.
    pub state_bytes: u32,
    /// Bytes that only have to reach every peer.
    pub map: ByteBuf,
}

/// A command.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Order {
    /// One of a sender's numbered notes. A sender is one process's time on one seat.
    Note {
        /// Who sent it.
        sender: u32,
        /// How many it sent before.
        number: u32,
        /// Bytes that make it as large as wanted.
        padding: ByteBuf,
    },
    /// Ends the match.
    End,
    /// What its seat holds from now on.
    Hold(u8),
}

/// What a tick tells its peer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    /// This seat's note has run.
    Ran(Seat),
}

/// When a lying build changes its state. It does the same when it runs a tick again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lie {
    /// In this tick.
    pub from: u64,
    /// And then in every so many.
    pub every: Option<u64>,
}

/// What a machine's build does that the rules don't. It is no part of the state.
#[derive(Clone, Copy, Debug, Default, Eq)]
struct Build {
    lie: Option<Lie>,
    crashes_at: Option<u64>,
}

impl PartialEq for Build {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// For each sender, the number that its next note must have.
    pub next: BTreeMap<u32, u32>,
    /// The tick, sender and number of each note that came out of turn.
    pub slips: Vec<(u64, u32, u32)>,
    /// The bytes of all notes' padding.
    pub padding_bytes: u64,
    /// The name and settings that each seat's player started or came with.
    pub players: Vec<(String, u8)>,
    /// Every change of a seat, with its tick.
    pub seat_changes: Vec<(u64, Seat, SeatStatus)>,
    /// Every tick rate, with the tick and the game time from which it held.
    pub rates: Vec<(u64, GameTime, u32)>,
    /// Game time in seconds, as the sum of every tick's share of 1 a second.
    pub seconds: Fx,
    /// Depends on the order of all notes, and on the match's random numbers.
    pub digest: u64,
    /// What each seat holds, unless that is 0.
    pub held: BTreeMap<Seat, u8>,
    /// Set only by a corruption or a lie.
    pub is_tainted: bool,
    ballast: ByteBuf,
    #[serde(skip)]
    build: Build,
}

impl Tally {
    /// Makes this machine's build a lying one.
    pub fn lie(&mut self, lie: Lie) {
        self.build.lie = Some(lie);
    }

    /// Makes this machine's build panic in this tick.
    pub fn crash_at(&mut self, tick: u64) {
        self.build.crashes_at = Some(tick);
    }
}

impl Game for Tally {
    const NAME: &str = "tally";
    const VERSION: u32 = 1;
    type Setup = Setup;
    type SeatSettings = u8;
    type Command = Order;
    type Event = Event;
    /// The seat that ended it.
    type Outcome = Seat;

    fn start(start: &Start<Self>) -> Result<Self, SetupError> {
        let mut rng = start.rng();
        let ballast = (0..start.setup().state_bytes).map(|_| rng.next_u32() as u8);
        let players = start.players().iter().map(|player| (player.name.clone(), player.settings));
        Ok(Self {
            players: players.collect(),
            ballast: ballast.collect::<Vec<_>>().into(),
            ..Self::default()
        })
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        for (seat, order) in tick.commands() {
            let Order::Note { sender, number, padding } = order else {
                match *order {
                    Order::Hold(0) => drop(self.held.remove(&seat)),
                    Order::Hold(value) => drop(self.held.insert(seat, value)),
                    _ => tick.finish(seat),
                }
                continue;
            };
            if self.next.insert(*sender, number + 1).unwrap_or(0) != *number {
                self.slips.push((tick.number(), *sender, *number));
            }
            self.padding_bytes += padding.len() as u64;
            self.digest = self.digest.rotate_left(7) ^ u64::from(*sender) ^ tick.rng().next_u64();
            tick.emit(Event::Ran(seat));
        }
        for player in tick.seat_changes() {
            self.seat_changes.push((tick.number(), player.seat, player.status));
            self.players[player.seat.index()] = (player.name.clone(), player.settings);
        }
        if let Some(Lie { from, every }) = self.build.lie
            && let Some(since) = tick.number().checked_sub(from)
            && since.is_multiple_of(every.unwrap_or(0))
        {
            self.digest = self.digest.wrapping_add(1);
            self.is_tainted = true;
        }
        assert_ne!(Some(tick.number()), self.build.crashes_at, "this build crashes");
        let rate = tick.span().rate();
        if self.rates.last().is_none_or(|&(.., last)| last != rate) {
            self.rates.push((tick.number(), tick.now(), rate));
        }
        self.seconds += tick.per_second(Fx::ONE);
    }

    fn neutral() -> Option<Order> {
        Some(Order::Hold(0))
    }
}
