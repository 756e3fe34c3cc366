//! A small game of heroes under sticks.

use std::time::Duration;

use lockstride::testing::Rig;
use lockstride::{Arena, Game, Id, Seat, Session, SessionBuilder, SetupError, Start, Tick};
use lockstride_sim::{link, seconds};
use serde::{Deserialize, Serialize};

/// What a player holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Pad {
    /// How far its hero goes in a tick.
    pub(crate) stick: [i8; 2],
    /// Whether the button is down.
    pub(crate) fire: bool,
}

/// A command.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Deed {
    /// Holds this from now on.
    Hold(Pad),
    /// Plants a flag.
    Plant,
    /// Pulls a flag up, whoever planted it.
    Pull(Id<Seat>),
    /// Takes the prize, if nobody has.
    Claim,
}

/// What a tick tells the view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sound {
    /// This seat's button has gone down.
    Shot(Seat),
    /// This seat has taken the prize.
    Won(Seat),
}

/// One seat's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Hero {
    /// What its player holds.
    pub(crate) pad: Pad,
    /// Where it is.
    pub(crate) at: [i32; 2],
    /// How many ticks have found its button newly down.
    pub(crate) shots: u32,
    was_firing: bool,
}

/// The state.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Heroes {
    /// By seat.
    pub(crate) heroes: Vec<Hero>,
    /// Each with who planted it.
    pub(crate) flags: Arena<Seat>,
    /// Who has the prize.
    pub(crate) winner: Option<Seat>,
}

impl Game for Heroes {
    const NAME: &str = "heroes";
    const VERSION: u32 = 1;
    type Setup = ();
    type SeatSettings = ();
    type Command = Deed;
    type Event = Sound;
    type Outcome = ();

    fn start(start: &Start<Self>) -> Result<Self, SetupError> {
        Ok(Self { heroes: vec![Hero::default(); start.players().len()], ..Self::default() })
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        STEPS.set(STEPS.get() + 1);
        for (seat, deed) in tick.commands() {
            match *deed {
                Deed::Hold(pad) => self.heroes[seat.index()].pad = pad,
                Deed::Plant => drop(self.flags.insert(seat)),
                Deed::Pull(flag) => drop(self.flags.remove(flag)),
                Deed::Claim if self.winner.is_none() => {
                    self.winner = Some(seat);
                    tick.emit(Sound::Won(seat));
                }
                Deed::Claim => {}
            }
        }
        for (seat, hero) in (0..).map(Seat::new).zip(&mut self.heroes) {
            hero.at = [0, 1].map(|axis| hero.at[axis] + i32::from(hero.pad.stick[axis]));
            if !std::mem::replace(&mut hero.was_firing, hero.pad.fire) && hero.pad.fire {
                hero.shots += 1;
                tick.emit(Sound::Shot(seat));
            }
        }
    }

    fn neutral() -> Option<Deed> {
        Some(Deed::Hold(Pad::default()))
    }
}

thread_local! {
    /// How many steps this thread has computed, of any state.
    pub(crate) static STEPS: std::cell::Cell<u64> = const { std::cell::Cell::new(0) };
}

pub(crate) type Builder = SessionBuilder<Heroes>;

/// A match in full swing, with peer N on seat N. `options` is given each peer's number.
pub(crate) fn playing(
    players: u8,
    text: &str,
    options: impl Fn(u8, Builder) -> Builder,
) -> Rig<Heroes> {
    let mut rig = Rig::new(1);
    for peer in 0..players {
        let open = |builder: Builder, room| {
            options(peer, builder.seats(players).seat(Seat::new(peer))).join_or_create(room, ())
        };
        rig.add(link(text), open).unwrap();
    }
    rig.run_for(seconds(5));
    rig
}

/// Runs for this long, and calls `act` after each frame with that peer's number and session.
pub(crate) fn play(
    rig: &mut Rig<Heroes>,
    time: Duration,
    mut act: impl FnMut(usize, &mut Session<Heroes>),
) {
    let until = rig.now() + time;
    while let Some(peer) = rig.next_frame(until) {
        act(peer, &mut rig[peer]);
    }
}

pub(crate) fn pushing(x: i8) -> Deed {
    Deed::Hold(Pad { stick: [x, 0], fire: false })
}
