//! A state with every shape that serde has.

use std::collections::BTreeMap;

use lockstride_math::{Angle, Fx, GameTime, Rng, Vec2, fx};
use lockstride_state::{Arena, Column, Id, IdSet};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct State {
    pub(crate) units: Arena<Unit>,
    pub(crate) crowd: Crowd,
    pub(crate) scores: BTreeMap<String, Gold>,
    pub(crate) log: Vec<u32>,
    pub(crate) selected: IdSet<Unit>,
    pub(crate) rng: Rng,
    pub(crate) rest: (bool, char, (), i8, u16, i128, u128, GameTime),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Crowd {
    pub(crate) x: Column<Fx>,
    pub(crate) goal: Column<Vec2>,
    pub(crate) target: Column<Id<Unit>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Unit {
    pub(crate) order: Order,
    pub(crate) facing: Option<Angle>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Order {
    Idle,
    Attack(Id<Unit>),
    Build(u8, u8),
    Move { to: Vec2 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Gold(pub(crate) i64);

/// The id that the unit in `slot` of [`state`] was given.
pub(crate) fn unit(slot: u32) -> Id<Unit> {
    Id::new(slot, 1)
}

pub(crate) fn state() -> State {
    let to = Vec2::from_ints(3, 4);
    let orders = [Order::Idle, Order::Attack(unit(0)), Order::Build(1, 2), Order::Move { to }];
    let mut units = Arena::from_iter(orders.map(|order| Unit { order, facing: Some(Angle::ZERO) }));
    let dead = units.insert(Unit { order: Order::Idle, facing: None });
    units.remove(dead);
    State {
        selected: IdSet::new(&units, [0, 2, 3].map(unit)),
        units,
        crowd: Crowd {
            x: vec![fx!(12.5); 2].into(),
            goal: vec![to].into(),
            target: vec![Id::NONE].into(),
        },
        scores: [("Ada".into(), Gold(5)), ("Bo".into(), Gold(-7))].into(),
        log: vec![10, 20, 30],
        rng: Rng::new(1),
        rest: (true, 'é', (), -1, u16::MAX, i128::MIN, u128::MAX, GameTime::MAX),
    }
}

/// A type that nests as deep as its input says.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Chain(pub(crate) Option<Box<Chain>>);

pub(crate) fn chain(links: usize) -> Chain {
    (0..links).fold(Chain(None), |inner, _| Chain(Some(Box::new(inner))))
}
