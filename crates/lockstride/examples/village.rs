//! A village with workers, a gate, a tower and a ferry: `cargo run --example village`.
//! `docs/village.md` walks through it.

use std::error::Error;

use lockstride::math::GameClock;
use lockstride::world::map::{Cell, Map};
use lockstride::world::{
    Filter, MoveClass, ReportKind, StructureId, StructureSpec, Team, UnitId, UnitSpec, World,
};
use lockstride::{Fx, Vec2, fx};

const WATER: u8 = 1;
const VILLAGERS: Team = Team::new(0);
const RAIDERS: Team = Team::new(1);
/// How near a unit has to be to what it works at, or gets into.
const REACH: Fx = fx!(0.5);
const FAR_BANK: Vec2 = Vec2::from_ints(46, 20);

/// What a unit is on its way to do.
#[derive(Clone, Copy)]
enum Job {
    Gather,
    Deliver,
    Guard,
    Board,
    Sail { passenger: UnitId },
    Rest,
}

struct Village {
    world: World,
    hall: StructureId,
    mine: StructureId,
    tower: StructureId,
    ferry: UnitId,
    /// By each unit's index.
    jobs: Vec<Job>,
    garrison: Vec<UnitId>,
    gold: u32,
}

/// From west to east: the village, its wall with a gap, a meadow, a river, and the far bank.
fn cell(x: u32, y: u32) -> Cell {
    match (x, y) {
        (14, ..10 | 13..) => Cell::wall(0),
        (32..40, _) => Cell::ground(WATER),
        _ => Cell::ground(0),
    }
}

impl Village {
    fn new() -> Result<Self, Box<dyn Error>> {
        let mut world = World::new(&Map::from_cells(48, 24, cell)?);
        let foot = world.add_class(&MoveClass::anywhere().forbid(WATER))?;
        let boat = world.add_class(&MoveClass::nowhere().speed(WATER, Fx::ONE))?;

        let building = |area| StructureSpec::new(area).team(VILLAGERS).ground(foot);
        let hall = world.place(&building([3, 9, 7, 13]))?;
        let mine = world.place(&building([24, 3, 27, 6]))?;
        let tower = world.place(&building([15, 14, 17, 16]))?;
        world.place(&building([14, 10, 15, 13]).gate())?;

        let ferry =
            world.spawn(Vec2::from_ints(33, 20), &UnitSpec::new(fx!(0.9), fx!(2)).class(boat))?;
        let mut village = Self {
            world,
            hall,
            mine,
            tower,
            ferry,
            jobs: Vec::new(),
            garrison: Vec::new(),
            gold: 0,
        };
        village.assign(ferry, Job::Rest);

        let villager = UnitSpec::new(fx!(0.3), fx!(3)).class(foot);
        for job in [Job::Gather, Job::Gather, Job::Gather, Job::Gather, Job::Guard, Job::Board] {
            let door = village.world.free_spot_beside(hall, FAR_BANK, fx!(3), &villager);
            let unit = village.world.spawn(door.ok_or("the hall is hemmed in")?, &villager)?;
            village.assign(unit, job);
        }
        Ok(village)
    }

    fn assign(&mut self, unit: UnitId, job: Job) {
        let index = unit.index() as usize;
        self.jobs.resize(self.jobs.len().max(index + 1), Job::Rest);
        self.jobs[index] = job;
        match job {
            Job::Gather => self.world.approach([unit], self.mine, REACH),
            Job::Deliver => self.world.approach([unit], self.hall, REACH),
            Job::Guard => self.world.approach([unit], self.tower, REACH),
            Job::Board => self.world.approach([unit], self.ferry, REACH),
            Job::Sail { .. } => self.world.order_move([unit], FAR_BANK),
            Job::Rest => {}
        }
    }

    fn arrive(&mut self, unit: UnitId) {
        match self.jobs[unit.index() as usize] {
            Job::Gather => self.assign(unit, Job::Deliver),
            Job::Deliver => {
                self.gold += 10;
                self.assign(unit, Job::Gather);
            }
            Job::Guard => {
                self.world.leave_map(unit);
                self.garrison.push(unit);
            }
            Job::Board => {
                self.world.leave_map(unit);
                self.assign(self.ferry, Job::Sail { passenger: unit });
            }
            Job::Sail { passenger } => {
                let spec = self.world.spec(passenger);
                let shore =
                    spec.and_then(|it| self.world.free_spot_beside(unit, FAR_BANK, fx!(2), &it));
                if let Some(shore) = shore {
                    self.world.enter_map(passenger, shore);
                }
            }
            Job::Rest => {}
        }
    }

    /// A manned tower shoots at the nearest raider, and hits whoever of them is first in line.
    fn shoot(&mut self) -> Option<UnitId> {
        self.garrison.first()?;
        let from = self.world.structure(self.tower)?.centre();
        let raiders = Filter::ANY.team(RAIDERS).except_structure(self.tower);
        let target = self.world.position(self.world.nearest(from, fx!(4), raiders)?)?;
        let victim = self.world.sweep(from, target, fx!(0.1), raiders)?.unit?;
        self.world.remove(victim).then_some(victim)
    }

    fn step(&mut self, clock: &mut GameClock) {
        self.world.step(clock.span());
        clock.advance();
        for report in self.world.reports().to_vec() {
            let is_villager = self.world.team(report.unit) == Some(VILLAGERS);
            // A boat that is sent ashore stops at the bank, and is reported blocked or arrived.
            if is_villager && (report.kind == ReportKind::Arrived || report.unit == self.ferry) {
                self.arrive(report.unit);
            }
        }
    }

    /// A raider makes for the hall.
    fn raid(&mut self) -> Result<UnitId, Box<dyn Error>> {
        let spec = UnitSpec::new(fx!(0.4), fx!(3)).team(RAIDERS);
        let raider = self.world.spawn(Vec2::from_ints(28, 12), &spec)?;
        self.world.approach([raider], self.hall, REACH);
        Ok(raider)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut village, mut clock) = (Village::new()?, GameClock::new(20));
    village.raid()?;
    while clock.tick() < 60 * 20 {
        village.step(&mut clock);
        if let Some(victim) = village.shoot() {
            println!("tick {}: the tower shoots the raider {victim}", clock.tick());
        }
    }
    let settlers = village.world.positions().filter(|(_, at)| at.x > fx!(40)).count();
    println!(
        "{} gold, {} in the tower, {settlers} on the far bank",
        village.gold,
        village.garrison.len()
    );
    Ok(())
}

#[test]
fn the_village_gathers_keeps_the_raider_out_and_crosses_the_river() {
    let (mut village, mut clock) = (Village::new().unwrap(), GameClock::new(20));
    let raider = village.raid().unwrap();
    (0..25 * 20).for_each(|_| village.step(&mut clock));
    assert!(
        village.world.is_blocked(raider) && village.world.position(raider).unwrap().x > fx!(15)
    );
    assert_eq!(village.shoot(), Some(raider));
    // A round trip takes about 13 s, so each of the four workers has made one or two.
    assert!((40..=80).contains(&village.gold), "{} gold", village.gold);
    assert_eq!(village.garrison.len(), 1);
    assert_eq!(village.world.positions().filter(|(_, at)| at.x > fx!(40)).count(), 1);
}
