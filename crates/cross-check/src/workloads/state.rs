//! Snapshots of every container under churn, with the state restored from its bytes every tick.

use std::collections::BTreeMap;

use lockstride_math::{Angle, Fx, Rng, Vec2};
use lockstride_state::{Arena, Column, Id, IdSet, Listing, snapshot};
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::samples;

#[derive(Serialize, Deserialize)]
struct State {
    rng: Rng,
    units: Arena<Unit>,
    health: Column<Fx>,
    teams: Column<u8>,
    cells: Column<i32>,
    targets: Column<Id<Unit>>,
    selected: IdSet<Unit>,
    scores: BTreeMap<String, i128>,
}

#[derive(Serialize, Deserialize)]
enum Unit {
    Idle,
    Facing(Angle),
    Walking { path: Vec<Vec2>, after: Option<Id<Unit>> },
}

pub(super) fn run(digest: &mut Digest) {
    let mut state = State {
        rng: Rng::new(3),
        units: Arena::new(),
        health: Column::new(),
        teams: Column::new(),
        cells: Column::new(),
        targets: Column::new(),
        selected: IdSet::default(),
        scores: BTreeMap::new(),
    };
    for tick in 0..100 {
        state.step(tick);
        let bytes = snapshot::to_vec(&state).expect("the state can be serialised");
        // The hash has its own code for each class of lengths, and vector code for the longest.
        for len in [tick, tick * 3, bytes.len()] {
            digest.add(snapshot::hash(&bytes[..len]));
        }
        state = snapshot::read(&bytes).expect("a snapshot can be read back");
        digest.add(state.selected.to_vec(&state.units));
    }
    // Peers on different targets compare their listings after a desync.
    digest.add(Listing::of(&state).expect("the state can be listed").to_bytes());
}

impl State {
    fn step(&mut self, tick: usize) {
        self.units.retain(|_, _| !self.rng.odds(1, 20));
        for _ in 0..self.rng.range(20..60) {
            self.create_unit();
        }
        let share = self.rng.fraction();
        let selected = self.units.ids().filter(|_| self.rng.chance(share));
        self.selected = IdSet::new(&self.units, selected);
        *self.scores.entry(format!("équipe {}", tick % 7)).or_default() -=
            i128::from(self.rng.next_u64()) << 40;
    }

    fn create_unit(&mut self) {
        let rng = &mut self.rng;
        let target = self.units.id_at(rng.range(0..500));
        let id = self.units.insert(match rng.range(0..5) {
            0 => Unit::Idle,
            1 => Unit::Facing(rng.angle()),
            len => {
                let path = (0..len).map(|_| Vec2::new(samples::any_number(rng), rng.fraction()));
                Unit::Walking { path: path.collect(), after: target }
            }
        });
        self.health.put(id, samples::any_number(rng));
        self.teams.put(id, rng.range(0..=u8::MAX));
        self.cells.put(id, rng.next_u32() as i32);
        self.targets.put(id, target.unwrap_or(Id::NONE));
    }
}
