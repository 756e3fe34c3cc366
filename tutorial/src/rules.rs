//! The state and its step. Every peer runs this, and must get the same bits.

use std::collections::BTreeMap;

use lockstride::{Arena, Fx, Game, GameTime, Seat, SetupError, Start, Tick, Timer, Vec2, fx};
use serde::{Deserialize, Serialize};

use crate::{Cell, Level};

/// The gold that a tower takes to build. Selling it gives half back.
pub const TOWER_COST: u32 = 10;
const BOUNTY: u32 = 2;
const RANGE: Fx = fx!(2.5);
const RELOAD: GameTime = GameTime::from_millis(500);

/// The whole state of a match.
#[derive(Clone, Serialize, Deserialize)]
pub struct Towers {
    /// The creeps on the road.
    pub creeps: Arena<Creep>,
    /// The towers, by where they stand.
    pub towers: BTreeMap<Cell, Tower>,
    /// Each player's gold.
    pub gold: BTreeMap<Seat, u32>,
    /// How many more creeps the gate can take.
    pub lives: u8,
    /// How many creeps have left their lair.
    pub released: u16,
}

/// An attacker.
#[derive(Clone, Serialize, Deserialize)]
pub struct Creep {
    /// Where it is, in cells.
    pub at: Vec2,
    /// The hits that it can still take.
    pub health: u16,
    speed: Fx,
    next_cell: u8,
}

/// A defender.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tower {
    /// Who built it, and gets its bounties.
    pub owner: Seat,
    reload: Timer,
}

/// What a player orders.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    /// Build a tower here.
    Build(Cell),
    /// Sell the player's own tower here.
    Sell(Cell),
}

/// What the players are told.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// This seat's command did nothing, for this reason.
    Refused(Seat, &'static str),
    /// A creep has reached the gate.
    Breach,
}

/// All players win or lose together.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    /// The gate has outlasted the creeps.
    Won,
    /// It has fallen.
    Lost,
}

impl Game for Towers {
    const NAME: &str = "towers";
    const VERSION: u32 = 1;
    type Setup = Level;
    type SeatSettings = ();
    type Command = Command;
    type Event = Event;
    type Outcome = Outcome;

    fn check(level: &Level) -> Result<(), SetupError> {
        match level.road.len() {
            2..=200 => Ok(()),
            cells => Err(SetupError::new(format!("a road has 2 to 200 cells, not {cells}"))),
        }
    }

    fn start(start: &Start<Self>) -> Result<Self, SetupError> {
        Ok(Self {
            creeps: Arena::new(),
            towers: BTreeMap::new(),
            gold: start.players().iter().map(|player| (player.seat, 3 * TOWER_COST)).collect(),
            lives: 5,
            released: 0,
        })
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        for (seat, &command) in tick.commands() {
            if let Err(reason) = self.obey(seat, command, tick.setup()) {
                tick.emit(Event::Refused(seat, reason));
            }
        }
        self.release(tick);
        self.walk(tick);
        self.shoot(tick);
        if self.lives == 0 {
            tick.finish(Outcome::Lost);
        } else if self.released == tick.setup().creeps && self.creeps.is_empty() {
            tick.finish(Outcome::Won);
        }
    }
}

impl Towers {
    fn obey(&mut self, seat: Seat, command: Command, level: &Level) -> Result<(), &'static str> {
        let gold = self.gold.entry(seat).or_default();
        match command {
            Command::Build(cell) => {
                if !level.is_grass(cell) || self.towers.contains_key(&cell) {
                    return Err("that is no free grass");
                }
                *gold = gold.checked_sub(TOWER_COST).ok_or("you lack the gold")?;
                self.towers.insert(cell, Tower { owner: seat, reload: Timer::STOPPED });
            }
            Command::Sell(cell) => {
                if self.towers.get(&cell).is_none_or(|tower| tower.owner != seat) {
                    return Err("you have no tower there");
                }
                *gold = gold.saturating_add(TOWER_COST / 2);
                self.towers.remove(&cell);
            }
        }
        Ok(())
    }

    fn release(&mut self, tick: &mut Tick<Self>) {
        let level = tick.setup();
        if tick.every(GameTime::from_secs(1)) && self.released < level.creeps {
            self.released += 1;
            self.creeps.insert(Creep {
                at: level.road[0].centre(),
                health: 3 + self.released / 2,
                speed: tick.rng().range(fx!(1.5)..fx!(2.5)),
                next_cell: 1,
            });
        }
    }

    fn walk(&mut self, tick: &mut Tick<Self>) {
        self.creeps.retain(|_, creep| {
            let Some(goal) = tick.setup().road.get(usize::from(creep.next_cell)) else {
                self.lives = self.lives.saturating_sub(1);
                tick.emit(Event::Breach);
                return false;
            };
            creep.at = creep.at.move_towards(goal.centre(), tick.per_second(creep.speed));
            creep.next_cell += u8::from(creep.at == goal.centre());
            true
        });
    }

    fn shoot(&mut self, tick: &Tick<Self>) {
        for (cell, tower) in &mut self.towers {
            if !tower.reload.is_ready(tick.now()) {
                continue;
            }
            let in_range =
                self.creeps.iter_mut().filter(|(_, c)| c.at.is_within(cell.centre(), RANGE));
            let Some((id, creep)) = in_range.max_by_key(|(_, creep)| creep.next_cell) else {
                continue;
            };
            tower.reload = Timer::once(tick.now(), RELOAD);
            creep.health = creep.health.saturating_sub(1);
            if creep.health == 0 {
                self.creeps.remove(id);
                let gold = self.gold.entry(tower.owner).or_default();
                *gold = gold.saturating_add(BOUNTY);
            }
        }
    }
}
