//! Whole matches through the public interface, over real sockets on loopback and in real time.

use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{io, thread};

use lockstride::game_loop::{Clock, SystemClock};
use lockstride::net::{Carrier, Client, RelayKeys, RelayUrl};
use lockstride::{
    Column, Game, Pacing, Refusal, Route, Session, SessionBuilder, SessionError, SetupError, Start,
    Status, Tick,
};
use lockstride_net::RelayServer;
use serde::{Deserialize, Serialize};

const ANY_PORT: &str = "127.0.0.1:0";
const CARRIERS: [Carrier; 2] = [Carrier::WebTransport, Carrier::WebSocket];
/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

static CLOCK: LazyLock<SystemClock> = LazyLock::new(SystemClock::new);

/// Players give gifts, until one gives nothing. Its outcome is each gift's seat and size.
#[derive(Clone, Serialize, Deserialize)]
struct Gifts {
    setup_sum: u32,
    given: Vec<(u8, u32)>,
}

type Player = Session<Gifts>;

impl Game for Gifts {
    const NAME: &str = "gifts";
    const VERSION: u32 = 1;
    type Setup = Column<u32>;
    type SeatSettings = ();
    type Command = Column<u8>;
    type Event = ();
    type Outcome = Vec<(u8, u32)>;

    fn start(start: &Start<Self>) -> Result<Self, SetupError> {
        let setup_sum = start.setup().iter().fold(0, |sum, &value| value.wrapping_add(sum));
        Ok(Self { setup_sum, given: Vec::new() })
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        for (seat, gift) in tick.commands() {
            match gift.len() as u32 {
                0 => tick.finish(self.given.clone()),
                size => self.given.push((seat.number(), size)),
            }
        }
    }
}

fn builder() -> SessionBuilder<Gifts> {
    Session::builder().tick_rate(60)
}

/// 400 kB that don't compress: more than a download's window.
fn setup() -> Column<u32> {
    let mut rng = lockstride::Rng::new(1);
    (0..100_000).map(|_| rng.next_u64() as u32).collect()
}

fn over(carrier: Carrier, invite: &str) -> Route {
    let url: RelayUrl = invite.parse().unwrap();
    Route::new(Client::new(url.clone()).only(carrier), url.room().unwrap_or_default())
}

/// Plays frames until this holds for every session.
#[track_caller]
fn play_until(sessions: &mut [Player], is_done: impl Fn(&Player) -> bool) {
    let deadline = CLOCK.now() + PATIENCE;
    while !sessions.iter().all(&is_done) {
        assert!(CLOCK.now() < deadline, "{sessions:?}");
        // An error stays in its session.
        sessions.iter_mut().for_each(|session| drop(session.update(CLOCK.now())));
        let failed = sessions.iter().find(|it| it.error().is_some() && !is_done(it));
        assert_eq!(failed.and_then(Session::error), None);
        thread::sleep(Duration::from_millis(8));
    }
}

fn error_of(session: Result<Player, SessionError>) -> SessionError {
    let mut sessions = [session.unwrap()];
    play_until(&mut sessions, |session| session.error().is_some());
    sessions[0].error().unwrap().clone()
}

/// Adds a session, and plays until it is in the room, so that seats go in order.
#[track_caller]
fn admit(sessions: &mut Vec<Player>, session: Result<Player, SessionError>) {
    sessions.push(session.unwrap());
    play_until(sessions, |session| !session.seats().is_empty());
}

/// A hosting session that is in its room, and its invite.
fn host(session: Result<Player, SessionError>) -> (Vec<Player>, String) {
    let mut sessions = Vec::new();
    admit(&mut sessions, session);
    let invite = sessions[0].invite().unwrap().to_owned();
    (sessions, invite)
}

/// Has one session give a gift, and plays until all have seen it.
#[track_caller]
fn give(sessions: &mut [Player], giver: usize, size: u32) {
    play_until(sessions, |session| session.tick() > 0);
    sessions[giver].send((0..size).map(|byte| byte as u8).collect()).unwrap();
    let has_come = |game: &Gifts| game.given.iter().any(|&(_, given)| given == size);
    play_until(sessions, |session| session.current().is_some_and(has_come));
}

/// Ends the match, which must then have had these gifts, once each, on every peer.
#[track_caller]
fn finish(sessions: &mut [Player], gifts: &[(u8, u32)]) {
    sessions[0].send(Column::default()).unwrap();
    play_until(sessions, |session| matches!(session.status(), Status::Finished { .. }));
    for session in &*sessions {
        assert!(matches!(session.status(), Status::Finished { agreed: true, .. }));
        assert_eq!(session.outcome().unwrap(), gifts);
        assert_eq!((session.tick(), session.hash()), (sessions[0].tick(), sessions[0].hash()));
        assert_eq!(session.stats().repairs, 0);
    }
}

/// A port of our own on which UDP goes unanswered, with the TCP socket that `take_tcp` has there.
fn port_without_udp<T>(take_tcp: impl Fn() -> (u16, T)) -> (u16, T, UdpSocket) {
    let both = |(port, tcp)| Some((port, tcp, UdpSocket::bind(("127.0.0.1", port)).ok()?));
    std::iter::repeat_with(take_tcp).take(100).find_map(both).expect("a free port")
}

/// A port of our own that passes TCP on to this one, with its UDP socket.
fn forward_tcp(relay_port: u16) -> (u16, UdpSocket) {
    let (port, firewall, udp) = port_without_udp(|| {
        let listener = TcpListener::bind(ANY_PORT).unwrap();
        (listener.local_addr().unwrap().port(), listener)
    });
    thread::spawn(move || {
        for outer in firewall.incoming().map_while(Result::ok) {
            let Ok(inner) = TcpStream::connect(("127.0.0.1", relay_port)) else { return };
            let copies = [(outer.try_clone().unwrap(), inner.try_clone().unwrap()), (inner, outer)];
            for (mut from, mut to) in copies {
                to.set_nodelay(true).unwrap();
                thread::spawn(move || (io::copy(&mut from, &mut to), to.shutdown(Shutdown::Write)));
            }
        }
    });
    (port, udp)
}

#[test]
fn a_host_and_a_guest_on_each_carrier_play_to_the_same_end_in_both_pacings() {
    for pacing in [Pacing::Realtime, Pacing::Strict] {
        let (mut sessions, invite) =
            host(builder().seats(3).pacing(pacing).host(ANY_PORT, setup()));
        for carrier in CARRIERS {
            admit(&mut sessions, builder().join(over(carrier, &invite)));
        }
        let gifts = [(0, 1), (1, 60_000), (2, 60_001)];
        gifts.iter().for_each(|&(seat, size)| give(&mut sessions, seat.into(), size));
        finish(&mut sessions, &gifts);
    }
}

#[test]
fn a_guest_whose_udp_is_blocked_plays_over_websocket_by_itself() {
    let (mut sessions, invite) = host(builder().host(ANY_PORT, setup()));
    let relay_port = invite.parse::<RelayUrl>().unwrap().port();
    let (port, udp) = forward_tcp(relay_port);
    let invite = invite.replacen(&format!(":{relay_port}/"), &format!(":{port}/"), 1);
    admit(&mut sessions, builder().join(&invite));
    give(&mut sessions, 1, 5);
    finish(&mut sessions, &[(1, 5)]);
    udp.set_nonblocking(true).unwrap();
    assert!(udp.recv(&mut [0; 2048]).is_ok(), "WebTransport is tried first");
}

#[test]
fn a_guest_whose_path_starts_to_drop_large_packets_goes_over_to_websocket() {
    static LARGEST: AtomicUsize = AtomicUsize::new(usize::MAX);
    // With migration the guest would learn the host's own port, and go round the narrow path.
    let hosting = builder().host_migration(false);
    let (mut sessions, invite) = host(hosting.host(ANY_PORT, Column::default()));
    let relay_port = invite.parse::<RelayUrl>().unwrap().port();
    let (port, udp) = forward_tcp(relay_port);
    udp.set_read_timeout(Some(Duration::from_secs(5))).unwrap();
    thread::spawn(move || {
        let relay = SocketAddr::from(([127, 0, 0, 1], relay_port));
        let (mut packet, mut guest) = ([0; 2048], relay);
        while let Ok((length, from)) = udp.recv_from(&mut packet) {
            guest = if from == relay { guest } else { from };
            if length <= LARGEST.load(Ordering::Relaxed) {
                let _ = udp.send_to(&packet[..length], if from == relay { guest } else { relay });
            }
        }
    });

    let invite = invite.replacen(&format!(":{relay_port}/"), &format!(":{port}/"), 1);
    admit(&mut sessions, builder().join(&invite));
    give(&mut sessions, 1, 2001);
    LARGEST.store(872, Ordering::Relaxed);
    give(&mut sessions, 1, 2002);
    assert_eq!(sessions[1].stats().carrier, Some("WebSocket"));
    finish(&mut sessions, &[(1, 2001), (1, 2002)]);
}

#[test]
fn a_crashed_guest_rejoins_on_the_other_carrier_and_a_spectator_comes_late() {
    let (mut sessions, invite) = host(builder().host(ANY_PORT, setup()));
    admit(&mut sessions, builder().join(over(Carrier::WebTransport, &invite)));
    give(&mut sessions, 1, 1);

    let crashed = sessions.remove(1);
    let token = crashed.seat_token().unwrap().to_string();
    crashed.disconnect();
    give(&mut sessions, 0, 2);
    let heir = builder().seat_token(token.parse().unwrap());
    admit(&mut sessions, heir.join(over(Carrier::WebSocket, &invite)));
    admit(&mut sessions, builder().watch(&invite));
    give(&mut sessions, 1, 3);
    finish(&mut sessions, &[(1, 1), (0, 2), (1, 3)]);
    assert_eq!(sessions.iter().map(|it| it.stats().loads).collect::<Vec<_>>(), [0, 0, 1]);
}

#[test]
fn a_match_outlives_its_relay() {
    let keys = RelayKeys::generate();
    let relay = RelayServer::builder(keys.clone()).start(ANY_PORT.parse().unwrap()).unwrap();
    let (address, invite) = (relay.address(), relay.url().with_room("Friday night").to_string());
    let mut sessions = Vec::new();
    for carrier in CARRIERS {
        admit(&mut sessions, builder().join_or_create(over(carrier, &invite), setup()));
    }
    give(&mut sessions, 0, 1);

    drop(relay);
    sessions[1].send([0; 2].into_iter().collect()).unwrap();
    let relay = RelayServer::builder(keys).start(address).unwrap();
    play_until(&mut sessions, |session| session.current().unwrap().given.len() == 2);
    finish(&mut sessions, &[(0, 1), (1, 2)]);
    assert_eq!(relay.metrics().unwrap().rebuilds, 1);
}

#[test]
fn a_host_that_quits_without_migration_leaves_its_guests_a_save_to_play_on_from() {
    let (mut sessions, invite) =
        host(builder().host_migration(false).seats(3).host(ANY_PORT, setup()));
    for carrier in CARRIERS {
        admit(&mut sessions, builder().join(over(carrier, &invite)));
    }
    give(&mut sessions, 2, 1);
    sessions.remove(0).leave();
    let has_quit = SessionError::Refused(Refusal::HostQuit);
    play_until(&mut sessions, |session| session.error() == Some(&has_quit));

    let save = sessions[0].save().unwrap();
    let (mut sessions, invite) = host(builder().start_at(2).load(&save).unwrap().host(ANY_PORT));
    admit(&mut sessions, builder().join(&invite));
    play_until(&mut sessions, |session| session.status() == Status::Playing);
    give(&mut sessions, 1, 2);
    finish(&mut sessions, &[(2, 1), (1, 2)]);
}

/// Plays for long enough that every guest has offered itself, and the host has named its successors.
fn settle(sessions: &mut [Player]) {
    play_until(sessions, |session| session.tick() > 60);
}

#[test]
fn a_host_goes_and_comes_back_as_its_successors_guest() {
    let (mut sessions, invite) = host(builder().seats(3).host(ANY_PORT, Column::default()));
    (0..2).for_each(|_| admit(&mut sessions, builder().join(&invite)));
    give(&mut sessions, 0, 1);
    settle(&mut sessions);
    let first = sessions.remove(0);
    let token = first.seat_token().unwrap();
    first.disconnect();
    give(&mut sessions, 1, 2);
    play_until(&mut sessions, |session| session.invite() != Some(&invite));

    let invite = sessions[0].invite().unwrap().to_owned();
    admit(&mut sessions, builder().seat_token(token).join(&invite));
    give(&mut sessions, 2, 3);
    assert_eq!(sessions.iter().filter(|session| session.reach().is_some()).count(), 1);
    assert_eq!(sessions[2].reach(), None);
    finish(&mut sessions, &[(0, 1), (2, 2), (0, 3)]);
    assert!(!sessions.iter().any(Session::is_fork));
}

#[test]
fn rooms_on_several_threads_keep_their_names_through_a_restart_with_fewer() {
    const ROOMS: usize = 6;
    let keys = RelayKeys::generate();
    let start = |threads: usize, address| {
        let builder = RelayServer::builder(keys.clone()).threads(threads.try_into().unwrap());
        builder.start(address).unwrap()
    };
    let relay = start(4, ANY_PORT.parse().unwrap());
    let (address, url) = (relay.address(), relay.url().clone());
    let invites: Vec<_> =
        (0..ROOMS).map(|room| url.with_room(&room.to_string()).to_string()).collect();
    let mut sessions = Vec::new();
    for invite in &invites {
        for carrier in CARRIERS {
            admit(
                &mut sessions,
                builder().join_or_create(over(carrier, invite), Column::default()),
            );
        }
    }
    play_until(&mut sessions, |session| session.tick() > 0);
    let metrics = relay.metrics().unwrap();
    assert_eq!([metrics.matches, metrics.connections], [ROOMS, 2 * ROOMS].map(|it| it as u64));

    // Strangers take the names before the players are back, mostly on other threads than theirs.
    drop(relay);
    let relay = start(3, address);
    let mut strangers = Vec::new();
    for invite in &invites {
        admit(&mut strangers, builder().create(invite, Column::default()));
    }
    for (room, pair) in (1..).zip(sessions.chunks_mut(2)) {
        pair[1].send((0..room).collect()).unwrap();
    }
    play_until(&mut sessions, |session| session.current().unwrap().given.len() == 1);
    for (room, pair) in (1..).zip(sessions.chunks_mut(2)) {
        finish(pair, &[(1, room)]);
    }
    let name_is_taken = SessionError::Refused(Refusal::RoomExists);
    play_until(&mut strangers, |session| session.error() == Some(&name_is_taken));
    assert_eq!(relay.metrics().unwrap().rebuilds, ROOMS as u64);
}

#[test]
fn a_wrong_url_key_room_or_password_gives_one_error_that_names_it() {
    let (_host, invite) = host(builder().password("sesame").host(ANY_PORT, setup()));
    let malformed = builder().join(invite.replace("https", "ftp")).unwrap_err();
    assert!(matches!(malformed, SessionError::Invalid(_)));
    assert!(malformed.to_string().contains("https://"), "{malformed}");

    let (address, _) = invite.split_once("/key/").unwrap();
    let wrong_key = error_of(builder().join(format!("{address}/key/{}", "0".repeat(64))));
    assert!(matches!(&wrong_key, SessionError::Unreachable(error) if error.is_permanent()));
    assert!(wrong_key.to_string().contains("key"), "{wrong_key}");

    let wrong_room = error_of(builder().join(format!("{invite}0")));
    assert_eq!(wrong_room, SessionError::Refused(Refusal::NoSuchRoom));
    let wrong_password = error_of(builder().password("barley").join(&invite));
    assert_eq!(wrong_password, SessionError::Refused(Refusal::WrongPassword));
}

#[test]
fn a_hosts_invite_holds_a_secret_that_is_new_for_each_room_and_lasts_through_crashes() {
    let keys = RelayKeys::generate();
    let hosting = || builder().relay_keys(keys.clone()).start_at(0);
    let (_, earlier) = host(hosting().host(ANY_PORT, setup()));
    let (mut sessions, invite) = host(hosting().host(ANY_PORT, setup()));
    let url: RelayUrl = invite.parse().unwrap();
    for guess in ["", earlier.parse::<RelayUrl>().unwrap().room().unwrap()] {
        let stranger = error_of(builder().watch(url.with_room(guess)));
        assert_eq!(stranger, SessionError::Refused(Refusal::NoSuchRoom));
    }

    admit(&mut sessions, builder().join(&invite));
    for has_started in [false, true] {
        play_until(&mut sessions, |session| {
            session.seats().iter().all(|it| it.is_ready) || has_started
        });
        let crashed = sessions.remove(0);
        let token = crashed.seat_token().unwrap();
        crashed.disconnect();
        let address = format!("127.0.0.1:{}", url.port());
        sessions.insert(0, hosting().seat_token(token).host(&address, setup()).unwrap());
        assert_eq!(sessions[0].invite(), Some(&*invite));
        if !has_started {
            play_until(&mut sessions, |session| {
                let seats = session.seats();
                session.status() == Status::Lobby && seats.iter().all(|seat| seat.is_ready)
            });
            sessions[0].start().unwrap();
        }
        give(&mut sessions, 1, 1 + u32::from(has_started));
    }
    finish(&mut sessions, &[(1, 1), (1, 2)]);
}

#[test]
fn a_relay_that_is_not_there_gives_one_error_that_names_its_address() {
    // A connected socket holds its port without listening on it, so nothing else can answer there.
    let elsewhere = TcpListener::bind(ANY_PORT).unwrap();
    let (port, _tcp, _udp) = port_without_udp(|| {
        let socket = TcpStream::connect(elsewhere.local_addr().unwrap()).unwrap();
        (socket.local_addr().unwrap().port(), socket)
    });
    let invite = format!("https://127.0.0.1:{port}/key/{}", "0".repeat(64));
    let error = error_of(builder().join(&invite));
    assert!(matches!(error, SessionError::Unreachable(_)), "{error}");
    assert!(error.to_string().contains(&format!("127.0.0.1:{port}")), "{error}");
}

#[test]
fn a_guest_cannot_make_rooms_of_its_own_on_a_hosts_machine() {
    let (_host, invite) = host(builder().host(ANY_PORT, setup()));
    let error = error_of(builder().create(format!("{invite}-mine"), setup()));
    assert_eq!(error, SessionError::Refused(Refusal::NoSuchRoom));
}
