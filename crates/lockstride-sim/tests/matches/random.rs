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
    // The named ones have rare cases: a match that has moved twice, a player who comes too late with more
    // of it, a host that is its only voter, a player who leaves during a move, an end before the vote,
    // a player without a journal at a relay that the others have left, two moves in one pause, a lone
    // player's second move, a majority whose only relay has a fork of an earlier term, and messages
    // that reach a fork long after their senders have moved.
    for seed in
        (0..12).chain([79, 650, 2202, 4117, 4218, 7101, 10164, 10941, 14836, 14940, 41767, 47675])
    {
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
