//! Going back into a hosted room, on loopback.

use archers_rules::{Landscape, Setup};
use lockstride::net::{RelayKeys, RelayUrl};
use lockstride::{Pacing, Seat, Status};
use tempfile::TempDir;
use web_time::Instant;

use super::*;
use crate::platform::Storage;

fn home(folder: &TempDir) -> Home {
    Home::new(Storage::at(folder.path()), Some("Ann".into()), None, false)
}

fn setup() -> Setup {
    Setup::new(Landscape::Meadow.map(96).unwrap(), 100)
}

fn host(opening: Opening, home: &mut Home) -> Venue {
    let site =
        Site::Here { address: "127.0.0.1:0".into(), advertised: String::new(), maps_port: false };
    let room = Room {
        site,
        opening,
        pacing: Pacing::Realtime,
        watching: Watching::Always,
        has_fog: false,
    };
    Venue::open(Plan::Host(room), home).unwrap()
}

/// `clock` is when the test began.
#[track_caller]
fn until(venue: &mut Venue, clock: Instant, is_reached: impl Fn(&Session<Battle>) -> bool) {
    until_with(venue, None, clock, is_reached);
}

#[track_caller]
fn until_with(
    venue: &mut Venue,
    mut other: Option<&mut Venue>,
    clock: Instant,
    is_reached: impl Fn(&Session<Battle>) -> bool,
) {
    while !is_reached(venue.session()) {
        let session = venue.session();
        assert!(clock.elapsed().as_secs() < 30 && session.error().is_none(), "{session:?}");
        std::thread::sleep(Duration::from_millis(5));
        venue.update(clock.elapsed());
        other.iter_mut().for_each(|other| other.update(clock.elapsed()));
    }
}

fn is_in_lobby(session: &Session<Battle>) -> bool {
    session.status() == Status::Lobby
}

#[test]
fn a_closed_host_comes_back_by_its_invite_and_only_leaving_ends_that() {
    let (folder, clock) = (TempDir::new().unwrap(), Instant::now());
    let home = &mut home(&folder);
    let mut venue = host(Opening::Fresh { setup: setup(), seats: 2 }, home);
    until(&mut venue, clock, is_in_lobby);
    venue.session_mut().start().unwrap();
    until(&mut venue, clock, |it| it.tick() >= 3);
    let (invite, tick) = (venue.session().invite().unwrap().to_owned(), venue.session().tick());
    assert!(Interrupted::list(&home.storage).is_empty(), "another window is offered this seat");
    drop(venue);
    assert!(folder.path().join("journals").is_dir() && !folder.path().join("tickets").exists());

    let mut venue = Venue::open(Plan::Join(invite.clone()), home).unwrap();
    until(&mut venue, clock, |it| it.tick() >= tick);
    assert!(venue.is_host() && venue.session().invite() == Some(&invite));
    venue.session_mut().leave();
    drop(venue);
    assert!(Interrupted::list(&home.storage).is_empty());
}

#[test]
fn a_ticket_of_the_first_release_leads_back_and_gives_way_to_a_journal() {
    let (folder, clock) = (TempDir::new().unwrap(), Instant::now());
    let keys = RelayKeys::generate();
    let stored_keys = keys.to_bytes();
    let builder = Session::builder().journal_folder(None).relay_keys(keys).start_at(0);
    let relay = builder.host("127.0.0.1:0", setup()).unwrap();
    let mut first = Venue::Online(Box::new(Online::new(relay, None)));
    until(&mut first, clock, is_in_lobby);
    let invite = first.session().invite().unwrap().to_owned();
    let guest = Session::builder().journal_folder(None).join(&invite).unwrap();
    let mut guest = Venue::Online(Box::new(Online::new(guest, None)));
    until(&mut guest, clock, is_in_lobby);
    let address = format!("127.0.0.1:{}", invite.parse::<RelayUrl>().unwrap().port());
    let ticket = serde_json::json!({
        "version": 1,
        "invite": invite,
        "token": first.session().seat_token(),
        "hosted": { "address": address, "advertised": "", "keys": stored_keys },
    });
    drop(first);
    let path = folder.path().join("tickets/match-00001.json");
    std::fs::create_dir(path.parent().unwrap()).unwrap();
    std::fs::write(&path, ticket.to_string()).unwrap();

    let home = &mut home(&folder);
    let mut venue = Venue::open(Plan::Join(invite.clone()), home).unwrap();
    until_with(&mut venue, Some(&mut guest), clock, is_in_lobby);
    assert!(venue.is_host() && venue.session().invite() == Some(&invite) && !path.exists());
    drop(venue);
    assert!(matches!(Interrupted::list(&home.storage)[..], [Interrupted::Journal(_)]));
}

#[test]
fn a_hosted_save_tells_who_sat_where() {
    let (folder, clock) = (TempDir::new().unwrap(), Instant::now());
    let builder =
        Session::<Battle>::builder().name("Bo").add_seat(lockstride::SeatClaim::new("Ann"));
    let mut solo = builder.solo(setup()).unwrap();
    solo.update(Duration::ZERO).unwrap();
    let opening = Opening::Saved { save: solo.save().unwrap(), seat: Seat::new(1) };
    let mut venue = host(opening, &mut home(&folder));
    until(&mut venue, clock, is_in_lobby);
    let seats = venue.session().seats();
    let seats: Vec<_> = seats.iter().map(|it| (&it.saved_name[..], it.is_local)).collect();
    assert_eq!(seats, [("Bo", false), ("Ann", true)]);
    assert!(matches!(venue, Venue::Online(online) if online.terms() == Terms::Saved));
}

#[test]
fn a_guest_hosts_once_the_host_has_left() {
    let (folders, clock) = ([(); 2].map(|()| TempDir::new().unwrap()), Instant::now());
    let mut first = host(Opening::Fresh { setup: setup(), seats: 2 }, &mut home(&folders[0]));
    until(&mut first, clock, is_in_lobby);
    let invite = first.session().invite().unwrap().to_owned();
    let mut guest = Venue::open(Plan::Join(invite.clone()), &mut home(&folders[1])).unwrap();
    guest.session_mut().set_ready(true);
    until_with(&mut first, Some(&mut guest), clock, |it| it.seats().iter().all(|it| it.is_ready));
    first.session_mut().start().unwrap();
    until_with(&mut guest, Some(&mut first), clock, |it| it.tick() >= 20);
    assert!(first.is_host() && !guest.is_host());

    first.session_mut().leave();
    until(&mut guest, clock, |it| it.tick() >= 30);
    assert!(guest.is_host() && !guest.session().is_fork());
    assert_ne!(guest.session().invite(), Some(&*invite));
}
