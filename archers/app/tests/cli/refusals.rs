//! Bad input gives one message that names its cause, and exit status 2.

use std::fs;

use crate::{archers, assert_refused};

#[test]
fn a_missing_or_malformed_map_is_named_with_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("field.map");
    assert_refused(archers("battle --map").arg(&path), &["field.map"]);
    assert_refused(archers("battle --map").arg(folder.path()), &[]);
    fs::write(&path, "type octile\nheight 2\nwidth 3\nmap\n...\n.?.\n").unwrap();
    assert_refused(archers("battle --map").arg(&path), &["field.map", "6", "'?'"]);
    fs::write(&path, [0xff, 0, 0x80]).unwrap();
    assert_refused(archers("battle --map").arg(&path), &["field.map"]);
}

#[test]
fn more_units_than_fit_are_refused_with_the_number_that_does() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cell.map");
    fs::write(&path, format!("type octile\nheight 8\nwidth 8\nmap\n{}", "........\n".repeat(8)))
        .unwrap();
    let parts = ["cell.map", "33 units don't fit", "room for 32"];
    assert_refused(archers("battle --units 33 --map").arg(&path), &parts);
    assert_refused(&mut archers("battle --units 4000000000"), &["--units", "2000000"]);
}

#[test]
fn a_bad_flag_is_named() {
    for (flags, cause) in [
        ("--players 0", "--players"),
        ("--players 65", "--players"),
        ("--ticks 0", "--ticks"),
        ("--threads 0", "--threads"),
        ("--pacing brisk", "realtime, strict"),
        ("--landscape moon", "meadow, fords, ruins"),
        ("--link ping=3", "\"ping\" is no key"),
        ("--link loss=100", "didn't start on this link"),
        ("--fault melt:0@1+1", "freeze:PEER@TICK+SECONDS"),
        ("--fault kill:2@1+1", "there is no peer 2"),
        ("--no-keyframes", "--record"),
        ("--ticks 50 --fault relay@50+1", "only 50 ticks"),
    ] {
        assert_refused(&mut archers(&format!("battle {flags}")), &[cause]);
    }
}
