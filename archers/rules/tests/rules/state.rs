//! Determinism, and what a snapshot holds.

use archers_rules::{Battle, Board, Command, Formation, Kind, Landscape, Order, Setup, bot};
use lockstride::state::{Listing, diff, snapshot};
use lockstride::testing::sync_test;
use lockstride::{Game, Rng};

use crate::field::{EAST, Field, WEST, at, plain};

fn skirmish() -> Setup {
    Setup::new(Landscape::Fords.map(64).unwrap(), 160).fog(true)
}

#[test]
fn a_battle_passes_the_sync_test() {
    let (mut rng, mut killed, mut walls) = (Rng::new(1), 0, 0);
    sync_test::<Battle>(skirmish(), 500, |tick, battle| {
        let seat = if tick % 20 == 0 { WEST } else { EAST };
        let own: Vec<_> = battle.units().filter(|unit| unit.seat == seat).collect();
        let (one, units) = (*rng.choose(&own).unwrap(), own.iter().map(|unit| unit.id));
        let units = battle.select(units.filter(|_| rng.odds(1, 4)));
        let order = match tick % 100 {
            0 | 10 | 20 | 30 | 60 | 70 => bot::decide(battle, seat, &mut rng),
            1 => Order::Build { from: one.at, to: one.at + at(0, 4) },
            41 => Order::Hold { units },
            44 => Order::Form {
                units,
                formation: Formation::Wedge,
                front: [at(20, 20), at(24, 30)],
                fights: true,
            },
            42 => Order::Move { units, to: one.at, queued: true },
            43 => Order::Attack {
                units,
                target: own.iter().find_map(|it| it.target).unwrap_or(one.id),
            },
            91 => Order::Demolish { walls: units },
            _ => return Vec::new(),
        };
        killed = battle.killed();
        walls += own.iter().filter(|unit| unit.kind == Kind::Wall).count();
        vec![(seat, Command { sequence: tick as u32, order })]
    });
    assert!(killed > 10 && walls > 0, "{killed} killed, {walls} walls");
}

#[test]
fn a_fort_passes_the_sync_test() {
    let pieces = vec![(WEST, Kind::Tower, at(25, 31)), (WEST, Kind::Gate, at(25, 33))];
    let setup = Setup::on(Board { map: Landscape::Meadow.map(64).unwrap(), pieces }, 80).fog(true);
    let mut most_inside = 0;
    sync_test::<Battle>(setup, 300, |tick, battle| {
        let tower = battle.units().find(|unit| unit.kind == Kind::Tower).unwrap().id;
        let units = battle.select(battle.units().map(|unit| unit.id));
        most_inside = most_inside.max(battle.garrison(tower).len());
        let (seat, order) = match tick {
            0 => (WEST, Order::Enter { units, tower }),
            100 => (EAST, Order::AttackMove { units, to: at(20, 33), queued: false }),
            280 => (WEST, Order::Leave { towers: units }),
            _ => return Vec::new(),
        };
        vec![(seat, Command { sequence: 0, order })]
    });
    assert_eq!(most_inside, 8);
}

#[test]
fn a_wound_is_listed_by_its_unit() {
    let setup =
        plain().place(WEST, Kind::Archer, at(60, 32)).place(EAST, Kind::Pikeman, at(66, 32));
    let mut field = Field::new(setup);
    field.hold(EAST);
    let before = Listing::of(field.battle()).unwrap();
    field.run(1);
    let path = format!("units.health[{}]", field.one(EAST, Kind::Pikeman).id.index());
    let differences = diff(&before, &Listing::of(field.battle()).unwrap(), 100);
    let wound = differences.iter().find(|it| it.path() == path).expect("the wound is listed");
    assert_eq!((wound.left(), wound.right()), ("100", "90"));
}

#[test]
fn a_copy_into_a_used_battle_is_exact() {
    let (mut field, mut rng) = (Field::new(skirmish()), Rng::new(1));
    let mut copy = field.battle().clone();
    (0..15).for_each(|_| field.play_bots([WEST, EAST], &mut rng));
    copy.clone_from(field.battle());
    assert_eq!(snapshot::to_vec(&copy).unwrap(), snapshot::to_vec(field.battle()).unwrap());
}

#[test]
fn a_damaged_snapshot_is_refused_or_plays_on() {
    let (mut field, mut rng) = (Field::new(skirmish()), Rng::new(1));
    field.order(WEST, Order::Train { kind: Kind::Knight, count: 5 });
    (0..12).for_each(|_| field.play_bots([WEST, EAST], &mut rng));
    let sound = snapshot::to_vec(field.battle()).unwrap();
    // The world, which comes first, has tests of its own for this.
    let own_part =
        snapshot::to_vec(field.battle().world()).unwrap().len() as u32..sound.len() as u32;
    let (mut refused, mut played) = (0, 0);
    for round in 0..400 {
        let mut bytes = sound.clone();
        let place =
            if round % 2 == 0 { own_part.clone() } else { own_part.end - 900..own_part.end };
        bytes[rng.range(place) as usize] = rng.next_u32() as u8 | 0x70;
        let Ok(mut battle) = snapshot::read::<Battle>(&bytes) else { continue };
        if battle.restore(&skirmish()).is_err() {
            refused += 1;
            continue;
        }
        let builder = lockstride::Session::builder().seats(2);
        let mut field =
            Field::of(builder.configure(move |it: &mut Battle| it.clone_from(&battle)), skirmish());
        field.run(1);
        played += 1;
    }
    assert!(refused > 0 && played > 100, "{refused} refused, {played} played");
}
