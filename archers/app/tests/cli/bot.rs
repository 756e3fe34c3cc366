//! `archers bot`, against a relay that the test hosts on loopback.

use std::fs;
use std::thread;
use std::time::Duration;

use archers_rules::{Battle, Landscape, Setup};
use lockstride::game_loop::{Clock, SystemClock};
use lockstride::{Session, Status};

use crate::{archers, assert_is_peer, assert_refused, json};

const TICKS: u64 = 80;

/// A match that waits for one more player, and its invite.
fn host() -> (Session<Battle>, String) {
    let setup = Setup::new(Landscape::Meadow.map(64).unwrap(), 40).ticks(TICKS);
    let session = Session::builder().host("127.0.0.1:0", setup).unwrap();
    let invite = session.invite().unwrap().to_owned();
    (session, invite)
}

/// Keeps the host playing for as long as `guest` runs.
fn serve<T: Send>(host: &mut Session<Battle>, guest: impl FnOnce() -> T + Send) -> T {
    let clock = SystemClock::new();
    thread::scope(|scope| {
        let guest = scope.spawn(guest);
        while !guest.is_finished() {
            host.update(clock.now()).unwrap();
            clock.sleep(Duration::from_millis(10));
        }
        guest.join().unwrap()
    })
}

#[test]
fn a_bot_plays_the_rooms_match_to_the_same_hash() {
    let ((mut host, invite), folder) = (host(), tempfile::tempdir().unwrap());
    let mut command = archers("bot --seat seat");
    let peer = serve(&mut host, || json(command.arg(invite).current_dir(&folder)));
    assert_is_peer(&peer, TICKS);
    assert!(matches!(host.status(), Status::Finishing | Status::Finished { agreed: true, .. }));
    assert_eq!(peer["hash"], format!("{:016x}", host.hash()));
    assert_eq!(peer["commands_sent"], host.current().unwrap().sides()[1].tally().count());
    assert_eq!(fs::read(folder.path().join("seat")).unwrap(), b"", "a used token is not kept");
}

#[test]
fn a_wrong_url_or_a_relay_that_has_gone_is_refused() {
    assert_refused(&mut archers("bot nonsense --room a"), &["\"nonsense\" is not an invite"]);
    let (_, invite) = host();
    assert_refused(
        archers("bot --fallback nonsense").arg(&invite),
        &["--fallback", "not an invite"],
    );
    assert_refused(&mut archers("bot --host nowhere"), &["\"nowhere\" is no address"]);
    assert_refused(archers("bot --room a").arg(invite), &["can't reach the relay"]);
}

#[test]
fn a_file_that_holds_no_seat_token_is_refused_and_kept() {
    let ((_host, invite), folder) = (host(), tempfile::tempdir().unwrap());
    let notes = folder.path().join("notes.txt");
    fs::write(&notes, "buy arrows").unwrap();
    assert_refused(archers("bot --seat").arg(&notes).arg(&invite), &["notes.txt is no seat file"]);
    assert_eq!(fs::read_to_string(&notes).unwrap(), "buy arrows");
    let nowhere = folder.path().join("missing/seat");
    assert_refused(archers("bot --seat").arg(nowhere).arg(&invite), &["can't write", "seat"]);
}

#[test]
fn a_token_of_another_relay_is_refused_with_the_way_out() {
    let ((mut earlier, _), (mut host, invite)) = (host(), host());
    let clock = SystemClock::new();
    while earlier.seat_token().is_none() {
        earlier.update(clock.now()).unwrap();
        clock.sleep(Duration::from_millis(1));
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, format!("{}\r\n", earlier.seat_token().unwrap())).unwrap();
    let mut command = archers("bot --seat");
    command.arg(file.path()).arg(invite);
    serve(&mut host, || assert_refused(&mut command, &["can't rejoin", "delete"]));
}

#[test]
fn another_rooms_seat_file_is_refused_and_its_player_stays() {
    let (mut host, invite) = host();
    let clock = SystemClock::new();
    while host.seat_token().is_none() {
        host.update(clock.now()).unwrap();
        clock.sleep(Duration::from_millis(1));
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    let token = host.seat_token().unwrap().to_string();
    fs::write(&file, &token).unwrap();
    let mut command = archers("bot --room elsewhere --seat");
    command.arg(file.path()).arg(invite);
    serve(&mut host, || assert_refused(&mut command, &["another room's seat file"]));
    assert_eq!(host.status(), Status::Lobby);
    assert_eq!(fs::read_to_string(&file).unwrap(), token);
}

#[test]
fn a_referee_without_a_ticket_is_refused_in_a_room_that_it_has_not_made() {
    let (mut host, invite) = host();
    serve(&mut host, || assert_refused(archers("referee").arg(invite), &["a referee's ticket"]));
}
