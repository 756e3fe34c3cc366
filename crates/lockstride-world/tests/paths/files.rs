//! Map and scenario files, however they were saved, and the stored form of a map.

use lockstride_math::Fx;
use lockstride_state::snapshot;
use lockstride_world::map::{Cell, Map, Scenario};

const MAP: &str = "type octile\nheight 2\nwidth 4\nmap\n.G@T\nSOW.\n";
const SCENARIO: &str = "version 1\n0\tmy maps/a.map\t4\t2\t0\t1\t1\t0\t2.5\n";

fn map() -> Map {
    Map::parse(MAP).unwrap()
}

fn as_people_save(text: &str) -> [String; 8] {
    [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        format!("\u{feff}{text}"),
        text.replace('\n', " \t\n"),
        format!("\n{text}\n\n"),
        text.trim_end().into(),
        text.to_uppercase(),
        text.to_lowercase(),
    ]
}

#[test]
fn letters_are_ground_or_wall() {
    let map = map();
    let open: Vec<_> = (0..8).filter(|index| map.is_open(index % 4, index / 4)).collect();
    assert_eq!((map.width(), map.height(), open), (4, 2, vec![0, 1, 4, 7]));
    assert!(!map.is_open(-1, 0) && !map.is_open(0, 2) && !map.is_open(i32::MAX, i32::MIN));
    assert_eq!(Map::parse(&map.to_string()).unwrap(), map);
}

#[test]
fn a_map_reads_the_same_however_it_was_saved() {
    let swapped = MAP.replace("height 2\nwidth 4", "width\t4\nheight  2");
    for text in as_people_save(MAP).into_iter().chain([swapped]) {
        assert_eq!(Map::parse(&text).unwrap(), map(), "{text:?}");
    }
}

#[test]
fn a_scenario_reads_the_same_however_it_was_saved() {
    let spaced = SCENARIO.replace('\t', " ").replace("version 1", "version 1.0");
    for text in as_people_save(SCENARIO).into_iter().chain([spaced]) {
        let scenario = Scenario::parse(&text, &map()).unwrap();
        let queries: Vec<_> = scenario.queries().iter().map(|q| (q.from, q.to, q.length)).collect();
        assert_eq!(queries, [([0, 1], [1, 0], Fx::from_ratio(5, 2))], "{text:?}");
    }
}

#[test]
fn a_fault_in_a_map_is_named_with_its_line() {
    for (good, bad, message) in [
        ("SOW.", "SOW", "line 6: the row has 3 cells, but the width is 4"),
        ("SOW.", "SOW..", "line 6: the row has 5 cells, but the width is 4"),
        (".G@T", ".G\u{1b}T", "line 5: unknown letter '\\u{1b}' in column 3"),
        ("SOW.\n", "", "line 5: the map ends after 1 rows, but the height is 2"),
        ("SOW.\n", "SOW.\n....", "line 7: there are more rows than the height of 2"),
        ("width 4", "width 4097", "line 3: the width is 4097, but must be from 1 to 4096"),
        ("height 2", "height 99999999999", "line 2: the height is 99999999999, but"),
        ("height 2", "height 0", "line 2: the height is 0, but"),
        ("height 2", "height -2", "line 2: expected a whole number, found \"-2\""),
        ("height 2", "width 2", "line 3: the width is given twice"),
        ("height 2\n", "", "line 3: the height is missing"),
        ("octile", "hex", "line 1: expected `type octile`"),
        (MAP, "", "the line `map` is missing"),
    ] {
        let error = Map::parse(&MAP.replace(good, bad)).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn a_fault_in_a_scenario_is_named_with_its_line() {
    for (good, bad, message) in [
        ("version 1", "version 2", "line 1: expected `version 1`"),
        ("\t4\t2", "\t2\t4", "line 2: the query is for a map of 2 x 4, but this one is 4 x 2"),
        ("1\t0\t2.5", "4\t0\t2.5", "line 2: the cell 4,0 is outside the map"),
        ("2.5", "2,5", "line 2: expected a length such as 7.41, found \"2,5\""),
        ("0\tmy maps/a.map\t", "", "line 2: expected bucket, map, width"),
    ] {
        let error = Scenario::parse(&SCENARIO.replace(good, bad), &map()).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn a_grid_past_the_limit_is_refused_before_any_cell_is_asked_for() {
    assert!(Map::from_fn(u32::MAX, 1, |_, _| unreachable!()).is_err());
    assert!(Map::from_fn(1, 4097, |_, _| unreachable!()).is_err());
}

#[test]
fn a_map_is_stored_as_bits_and_checked_when_read() {
    let bytes = snapshot::to_vec(&map()).unwrap();
    assert_eq!(bytes, [0, 4, 2, 2, 0b0011, 0b1001]);
    assert_eq!(snapshot::read::<Map>(&bytes).unwrap(), map());
    let other_version = &[2, 4, 2, 2, 3, 9][..];
    let (too_short, bit_past_the_edge) = (&[0, 4, 2, 1, 3][..], &[0, 4, 2, 2, 3, 25][..]);
    let too_wide = &[0, 0xff, 0xff, 0xff, 0xff, 0x0f, 2, 0][..];
    for bytes in [other_version, too_short, bit_past_the_edge, too_wide] {
        assert!(snapshot::read::<Map>(bytes).is_err(), "{bytes:?}");
    }
}

#[test]
fn the_digest_depends_on_every_cell_and_on_the_size() {
    let digest =
        |width, wall| Map::from_fn(width, 3, |x, y| x < 3 && y * 3 + x != wall).unwrap().digest();
    let mut digests: Vec<_> = (0..10).flat_map(|wall| [digest(3, wall), digest(4, wall)]).collect();
    digests.sort_unstable();
    digests.dedup();
    assert_eq!(digests.len(), 20);
}

#[test]
fn letters_are_kinds_where_asked_for() {
    for text in as_people_save(MAP) {
        let map = Map::parse_kinds(&text, ".gW").unwrap();
        let row = |y| [0, 1, 2, 3].map(|x| map.cell(x, y));
        let (ground, wall) = (Cell::ground, Cell::wall);
        assert_eq!(row(0), [ground(b'.'), ground(b'G'), wall(b'@'), wall(b'T')]);
        assert_eq!(row(1), [wall(b'S'), wall(b'O'), ground(b'W'), ground(b'.')]);
    }
    let with_road = MAP.replace('G', "R");
    assert_eq!(Map::parse_kinds(&with_road, "R").unwrap().kind(1, 0), b'R');
    assert_eq!(Map::parse_kinds(&with_road, ".").unwrap_err().line(), Some(5));
}

#[test]
fn a_map_with_kinds_or_heights_is_stored_as_version_1() {
    let cell = |x: u32, _| if x == 0 { Cell::wall(7) } else { Cell::ground(0).at_elevation(9) };
    let map = Map::from_cells(2, 1, cell).unwrap();
    let bytes = include_bytes!("version-1.bytes");
    assert_eq!(snapshot::to_vec(&map).unwrap(), bytes);
    assert_eq!(snapshot::read::<Map>(bytes).unwrap(), map);
    assert_eq!(map.digest(), 18_186_233_874_461_107_211);
    assert!(snapshot::read::<Map>(&[1, 2, 1, 1, 2, 1, 7, 0]).is_err(), "one kind for two cells");

    let mut rng = lockstride_math::Rng::new(1);
    let cells: Vec<_> = (0..130 * 70)
        .map(|_| Cell::ground(rng.range(0..3)).at_elevation(rng.range(0..=255)))
        .collect();
    let large = Map::from_cells(130, 70, |x, y| cells[(y * 130 + x) as usize]).unwrap();
    let read: Map = snapshot::read(&snapshot::to_vec(&large).unwrap()).unwrap();
    assert!((0..).zip(cells).all(|(index, cell)| read.cell(index % 130, index / 130) == cell));
}

#[test]
fn only_kinds_and_heights_that_are_not_0_make_a_map_another() {
    let of = |cell| Map::from_cells(2, 2, |_, _| cell).unwrap();
    assert_eq!(of(Cell::ground(0)), Map::from_fn(2, 2, |_, _| true).unwrap());
    let [flat, kind, high] = [Cell::ground(0), Cell::ground(1), Cell::ground(0).at_elevation(1)]
        .map(|it| of(it).digest());
    assert!(flat != kind && kind != high && high != flat);
}
