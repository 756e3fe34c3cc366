//! The first random towns, and later ones that have shown a fault. The binary runs as many as it is asked to.

use lockstride_scenes::{Town, judge_town};

const HARD: [u64; 9] = [2439, 8653, 9048, 12559, 14906, 16196, 17166, 17257, 17827];

#[test]
fn in_random_towns_every_unit_that_has_a_way_arrives() {
    let fault = |seed| judge_town(&Town::random(seed)).err().map(|it| format!("town {seed}: {it}"));
    let faults: Vec<_> = (0..200).chain(HARD).filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
