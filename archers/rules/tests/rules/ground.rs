//! What roads, swamps, forests and hills do.

use archers_rules::{Ground, Kind, Landscape, Setup};
use lockstride::world::map::{Cell, Map};
use lockstride::{Fx, fx};

use crate::field::{EAST, Field, WEST, at};

/// Of 128 by 64 cells, with no armies.
fn land(cell: impl Fn(u32, u32) -> Cell) -> Setup {
    Setup::new(Map::from_cells(128, 64, cell).unwrap(), 0)
}

#[test]
fn every_built_in_map_has_all_its_kinds_and_hills_without_a_cliff() {
    for landscape in Landscape::ALL {
        let map = landscape.map(192).unwrap();
        let cells = || (1..192).flat_map(|y| (1..192).map(move |x| (x, y)));
        let has =
            |ground| cells().filter(|&(x, y)| Ground::of(map.kind(x, y)) == ground).count() > 100;
        assert!(
            [Ground::Road, Ground::Forest, Ground::Swamp].into_iter().all(has),
            "{landscape:?}"
        );
        assert_eq!(has(Ground::Ford), landscape == Landscape::Fords);
        assert!(cells().any(|(x, y)| map.elevation(x, y) >= 4), "{landscape:?}");
        let step = |(x, y)| {
            [(x - 1, y), (x, y - 1)]
                .map(|it| map.elevation(x, y).abs_diff(map.elevation(it.0, it.1)))
        };
        assert!(cells().flat_map(step).all(|step| step <= 3), "{landscape:?}");
        assert!(cells().all(|(x, y)| map.cell(x, y) == map.cell(191 - y, x)));
    }
}

#[test]
fn each_kind_of_ground_has_its_pace() {
    let paces = [
        (Ground::Road, 10),
        (Ground::Grass, 8),
        (Ground::Forest, 6),
        (Ground::Ford, 5),
        (Ground::Swamp, 4),
    ];
    for (ground, tenths) in paces {
        let setup = land(|x, _| if x == 0 { Ground::Road } else { ground }.cell());
        let mut field = Field::new(setup.place(WEST, Kind::Pikeman, at(40, 10)));
        field.walk(WEST, at(80, 10), false);
        field.run(10);
        let (walked, wanted) =
            (field.one(WEST, Kind::Pikeman).at.x - fx!(40), fx!(2.4) * Fx::from_int(tenths));
        assert!((walked - wanted).abs() < fx!(0.8), "{walked} cells on {ground:?}");
    }
}

#[test]
fn soldiers_go_round_a_swamp_and_a_cliff() {
    let is_in_the_way = |x, y| (50..70).contains(&x) && (6..14).contains(&y);
    for obstacle in [Ground::Swamp.cell(), Ground::Grass.cell().at_elevation(4)] {
        let setup = land(|x, y| if is_in_the_way(x, y) { obstacle } else { Ground::Grass.cell() });
        let mut field = Field::new(setup.place(WEST, Kind::Pikeman, at(44, 10)));
        field.walk(WEST, at(76, 10), false);
        let has_arrived = field.run_until(17, |field| {
            let place = field.one(WEST, Kind::Pikeman).at;
            assert!(!place.is_within(at(60, 10), fx!(3)), "{obstacle:?}");
            place.is_within(at(76, 10), fx!(1))
        });
        assert!(has_arrived, "{obstacle:?}");
    }
}

#[test]
fn arrows_hit_harder_downhill_and_less_in_a_forest() {
    let (grass, forest) = (Ground::Grass.cell(), Ground::Forest.cell());
    let hill = grass.at_elevation(2);
    for (from, to, wound) in
        [(hill, grass, 15), (grass, hill, 10), (grass, forest, 5), (forest, grass, 10)]
    {
        let setup =
            land(|x, _| if x < 64 { from } else { to }).place(WEST, Kind::Archer, at(60, 10));
        let mut field = Field::new(setup.place(EAST, Kind::Pikeman, at(66, 10)));
        field.hold(EAST);
        field.run(1);
        assert_eq!(field.wound(field.one(EAST, Kind::Pikeman).id), Fx::from_int(wound));
    }
}

#[test]
fn under_fog_a_forest_hides_soldiers_from_archers_unless_those_are_on_a_hill() {
    for (height, is_seen) in [(0, false), (3, true)] {
        let setup = land(|x, _| match x {
            ..60 => Ground::Grass.cell().at_elevation(height),
            62..70 => Ground::Forest.cell(),
            _ => Ground::Grass.cell(),
        });
        let setup = setup.fog(true).place(WEST, Kind::Archer, at(58, 10));
        let mut field = Field::new(setup.place(EAST, Kind::Pikeman, at(67, 10)));
        field.hold(EAST);
        field.run(2);
        let hider = field.one(EAST, Kind::Pikeman);
        assert_eq!(
            (field.side(WEST).sees(hider.at), field.wound(hider.id) > Fx::ZERO),
            (is_seen, is_seen)
        );
    }
}

#[test]
fn an_enemy_hidden_in_a_forest_does_not_keep_archers_from_one_in_the_open() {
    let setup = land(|x, _| if x >= 62 { Ground::Forest.cell() } else { Ground::Grass.cell() });
    let setup = setup.fog(true).place(WEST, Kind::Archer, at(60, 10));
    let setup = setup.place(EAST, Kind::Pikeman, at(67, 10)).place(EAST, Kind::Knight, at(52, 10));
    let mut field = Field::new(setup);
    field.hold(EAST);
    field.run(2);
    assert!(!field.side(WEST).sees(field.one(EAST, Kind::Pikeman).at));
    assert!(field.wound(field.one(EAST, Kind::Knight).id) > Fx::ZERO);
}
