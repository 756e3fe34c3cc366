//! The first random towns. The binary runs as many as it is asked to.

use lockstride_scenes::{Town, judge_town};

#[test]
fn in_random_towns_every_unit_that_has_a_way_arrives() {
    let fault = |seed| judge_town(&Town::random(seed)).err().map(|it| format!("town {seed}: {it}"));
    let faults: Vec<_> = (0..200).filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
