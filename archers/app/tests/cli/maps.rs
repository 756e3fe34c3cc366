//! Maps from designers' tools.

use std::fs;
use std::path::Path;

use archers_rules::{Board, Ground, Kind};

use crate::{archers, assert_refused};

const CROSSING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../maps/crossing.tmx");

#[test]
fn the_sample_map_has_its_ground_and_its_forts_and_bots_fight_on_it() {
    let Board { map, pieces } = archers_maps::load(Path::new(CROSSING)).unwrap();
    let grounds =
        [(64, 40), (62, 14), (60, 30), (50, 56), (28, 66)].map(|(x, y)| Ground::of(map.kind(x, y)));
    assert_eq!(grounds, [Ground::Road, Ground::Ford, Ground::Water, Ground::Swamp, Ground::Forest]);
    assert_eq!(map.elevation(42, 18), 8);
    let count = |kind| pieces.iter().filter(|piece| piece.1 == kind).count();
    assert_eq!([Kind::Keep, Kind::Wall, Kind::Gate, Kind::Tower].map(count), [2, 28, 4, 4]);

    let output =
        archers("battle --units 200 --ticks 600 --json --map").arg(CROSSING).output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(output.status.success() && report["units_killed"].as_u64() > Some(0), "{report}");
}

#[test]
fn a_tiled_map_that_cannot_be_played_is_refused_with_the_file_and_the_cause() {
    assert_refused(archers("battle --players 3 --map").arg(CROSSING), &["crossing.tmx", "seat 2"]);
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (folder.path().join("COPY.TMX"), fs::read_to_string(CROSSING).unwrap());
    fs::write(&path, text.replace(r#"value="1""#, r#"value="one""#)).unwrap();
    assert_refused(archers("battle --map").arg(&path), &["ground.tsx", "can't be read"]);
    fs::copy(Path::new(CROSSING).with_file_name("ground.tsx"), folder.path().join("ground.tsx"))
        .unwrap();
    assert_refused(archers("battle --map").arg(&path), &["COPY.TMX", "object 6", "\"one\""]);
}
