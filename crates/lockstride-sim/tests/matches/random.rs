//! A few of the random matches that `cargo xtask sim` plays by the hundred.

use lockstride_sim::{play_moving, play_random};

#[test]
fn random_matches_with_random_faults_heal() {
    // The named ones have rare races: a connection lost at the end, a crash before the journal's first
    // write, a dispute after a long wait, and a hash that comes during a tie.
    for seed in (0..40).chain([58764, 66644, 81200, 82222]) {
        if let Err(failure) = play_random(seed, |_| {}) {
            panic!("seed {seed}: {failure}");
        }
    }
}

#[test]
fn random_matches_outlive_their_hosts_and_relays() {
    // Each has had a rare case, such as a match that moves twice, a latecomer with more of it, a host
    // that is its only voter, or the messages of a process that has long died or moved.
    let rare =
        [79, 650, 2202, 4117, 4218, 7101, 10164, 10941, 14836, 14940, 41767, 47675, 55571, 62275];
    for seed in (0..12).chain(rare) {
        if let Err(failure) = play_moving(seed, |_| {}) {
            panic!("seed {seed}: {failure}");
        }
    }
}

#[test]
fn a_seed_gives_the_same_match_each_time() {
    let play = |seed| play_random(seed, |_| {}).unwrap();
    assert_eq!(play(3), play(3));
    assert_ne!(play(3).hash, play(4).hash);
    assert_eq!(play_moving(3, |_| {}), play_moving(3, |_| {}));
}
