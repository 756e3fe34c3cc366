//! A desync in any field of a tangled state is found by comparison alone.

use std::collections::BTreeMap;
use std::time::Duration;

use lockstride::desync::Side;
use lockstride::testing::Rig;
use lockstride::{
    Arena, Column, Fx, Game, Notice, Rng, Seat, SetupError, Start, Status, Tick, Vec2,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
struct Realm {
    keep: Keep,
    armies: Vec<Vec<Unit>>,
    scores: BTreeMap<String, i64>,
    ships: Arena<Unit>,
    heights: Column<Fx>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Keep {
    gold: u32,
    gate: Option<(bool, Vec2)>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Unit {
    health: u16,
    order: Order,
}

#[derive(Clone, Serialize, Deserialize)]
enum Order {
    Idle,
    Move { to: Vec2 },
}

impl Game for Realm {
    const NAME: &str = "realm";
    const VERSION: u32 = 1;
    type Setup = ();
    type SeatSettings = ();
    type Command = u32;
    type Event = ();
    type Outcome = ();

    fn start(_: &Start<Self>) -> Result<Self, SetupError> {
        let unit = Unit { health: 9, order: Order::Move { to: Vec2::ZERO } };
        Ok(Self {
            keep: Keep { gold: 0, gate: Some((false, Vec2::ZERO)) },
            armies: (1..6).map(|size| vec![unit.clone(); size]).collect(),
            scores: [("Ada".into(), 1), ("Bo".into(), 2)].into(),
            ships: vec![unit; 5].into_iter().collect(),
            heights: vec![Fx::ONE; 500].into(),
        })
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        self.keep.gold +=
            tick.commands().map(|(_, gold)| gold).sum::<u32>() + tick.rng().range(0..3_u32);
        if tick.number() == 250 {
            tick.finish(());
        }
    }
}

type Change = Box<dyn FnOnce(&mut Realm) + Send + Sync>;

/// A change of one field, and the path that must be the first in the report.
fn random_change(rng: &mut Rng) -> (Change, String) {
    let army = rng.range(0..5_u32) as usize;
    let (unit, cell) = (rng.range(0..=army as u32) as usize, rng.range(0..500_u32) as usize);
    let changes: [(Change, String); 11] = [
        (Box::new(|realm| realm.keep.gold += 1), "keep.gold".into()),
        (Box::new(|realm| realm.keep.gate = None), "keep.gate".into()),
        (Box::new(|realm| realm.keep.gate = Some((true, Vec2::ZERO))), "keep.gate[0]".into()),
        (
            Box::new(move |realm| realm.armies[army][unit].health = 8),
            format!("armies[{army}][{unit}].health"),
        ),
        (
            Box::new(move |realm| realm.armies[army][unit].order = Order::Idle),
            format!("armies[{army}][{unit}].order"),
        ),
        (
            Box::new(move |realm| {
                realm.armies[army][unit].order = Order::Move { to: Vec2::new(Fx::ZERO, Fx::ONE) }
            }),
            format!("armies[{army}][{unit}].order.Move.to.y"),
        ),
        (Box::new(move |realm| realm.armies[army].truncate(army)), format!("armies[{army}]")),
        (Box::new(|realm| realm.scores.extend([("Bo".into(), 3)])), r#"scores["Bo"]"#.into()),
        (Box::new(|realm| realm.scores.extend([("Cy\n".into(), 3)])), r#"scores["Cy\n"]"#.into()),
        (
            Box::new(move |realm| realm.ships.values_mut().nth(army).unwrap().health = 1),
            format!("ships[{army}].health"),
        ),
        (Box::new(move |realm| realm.heights[cell] = Fx::ZERO), format!("heights[{cell}]")),
    ];
    changes.into_iter().nth(rng.range(0..11_u32) as usize).unwrap()
}

#[test]
fn a_random_field_of_a_random_peer_at_a_random_tick_is_named_and_repaired() {
    for seed in 0..60 {
        let (mut rng, mut rig) = (Rng::new(seed), Rig::<Realm>::new(seed));
        let (peers, link) = (rng.range(2..6_u8), "rtt=100,jitter=10,loss=2".parse().unwrap());
        rig.set_frame_rate(30);
        for seat in (0..peers).map(Seat::new) {
            rig.add(link, |builder, room| builder.seats(peers).seat(seat).join_or_create(room, ()))
                .unwrap();
        }
        let (wrong, tick, (change, path)) =
            (rng.range(0..peers), rng.range(0..251), random_change(&mut rng));
        rig.corrupt(wrong.into(), tick, change);

        let mut reports = Vec::new();
        while let Some(peer) = rig.next_frame(Duration::from_secs(20)) {
            let session = rig.session_mut(peer).unwrap();
            for notice in session.frame().notices() {
                if let Notice::DesyncReport { report, .. } = notice {
                    reports.push(report.desync().unwrap().clone());
                }
            }
            if rng.odds(1, 20) {
                let _ = session.send(5);
            }
        }
        let [desync] = &reports[..] else { panic!("seed {seed}: {reports:?}") };
        let found = (
            desync.side(Side::Repaired).seats().first(),
            desync.range(),
            desync.differences()[0].path(),
        );
        assert_eq!(found, (Some(Seat::new(wrong)), tick..=tick, &*path), "seed {seed}:\n{desync}");
        for session in (0..rig.peers()).filter_map(|peer| rig.session(peer)) {
            assert!(
                matches!(session.status(), Status::Finished { agreed: true, .. }),
                "seed {seed}"
            );
            assert_eq!(session.hash(), rig.session(0).unwrap().hash());
        }
    }
}
