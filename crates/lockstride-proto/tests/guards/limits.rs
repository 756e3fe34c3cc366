//! Every limit holds at its default and at another value, and is refused before any time passes.

use std::time::Duration;

use lockstride_proto::{
    Audience, Channel, Claim, ConnectionId, Control, Identity, Limited, MAX_DATAGRAM_BYTES,
    MAX_STREAM_MESSAGE_BYTES, Message, PROTOCOL_VERSION, Payload, Refusal, RelayLimits,
    RoomOptions, Seat, SendError,
};

use crate::client::input;
use crate::player;
use crate::stage::{Stage, limits, seats};
use crate::wire::{self, Hello, Intent, PeerFrame, RelayMessage};

const KIB: usize = 1024;

/// The stated default with the limits that have it, then another value with those that have that.
fn cases<T: Copy>(default: T, other: T, field: fn(&mut RelayLimits) -> &mut T) -> [(T, Stage); 2] {
    [(default, Stage::new()), (other, Stage::with_limits(limits(|limits| *field(limits) = other)))]
}

/// `limit` tries get in, and the next is refused by name.
fn assert_admits(
    stage: &mut Stage,
    (what, limit): (Limited, u32),
    mut attempt: impl FnMut(&mut Stage, u32) -> ConnectionId,
) -> Vec<ConnectionId> {
    let admitted: Vec<_> = (0..limit).map(|number| attempt(stage, number)).collect();
    assert!(admitted.iter().all(|&id| !stage[id].is_closed));
    let extra = attempt(stage, limit);
    assert_eq!(stage[extra].refusal(), Some(Refusal::Limit { what, limit: limit.into() }));
    admitted
}

fn create_room(number: u32) -> Hello {
    Hello { room: number.to_string(), ..Hello::create(seats(2)) }
}

#[test]
fn a_match_has_64_players_and_256_spectators_and_no_more() {
    let mut stage = Stage::new();
    let players: Vec<_> = (0..64).map(|_| stage.add_player(player::config(&seats(64)))).collect();
    stage[players[0]].peer.set_ready(false);
    stage.run_ms(100);
    let extra = stage.greet(&Hello::join());
    assert_eq!(stage[extra].refusal(), Some(Refusal::RoomFull));
    let watch = |stage: &mut Stage, _| stage.greet(&Hello::watch());
    let spectators = assert_admits(&mut stage, (Limited::Spectators, 256), watch);

    stage[players[0]].peer.set_ready(true);
    stage.run_ms(200);
    spectators.iter().for_each(|&spectator| stage.subscribe(spectator));
    for &player in &players {
        let seat = stage[player].peer.room().unwrap().mine().first().unwrap();
        stage[player].peer.send(seat, vec![seat.number()]).unwrap();
    }
    stage.run_ms(1500);
    assert_eq!(stage[players[0]].commands.len(), 64);
    assert!(players.iter().all(|&it| stage[it].commands == stage[players[0]].commands));
    for spectator in spectators {
        assert_eq!(stage[spectator].ledger.as_ref().unwrap().sequences, [1; 64]);
    }
}

#[test]
fn fewer_players_and_spectators_can_be_set() {
    let mut stage =
        Stage::with_limits(limits(|it| (it.players_per_room, it.spectators_per_room) = (4, 2)));
    let large = stage.greet(&Hello::create(seats(5)));
    assert_eq!(stage[large].refusal(), Some(Refusal::Limit { what: Limited::Players, limit: 4 }));
    stage.greet(&Hello::create(seats(4)));
    assert_admits(&mut stage, (Limited::Spectators, 2), |stage, _| stage.greet(&Hello::watch()));
}

#[test]
fn a_room_or_a_claim_of_65_seats_is_refused() {
    let mut stage = Stage::with_limits(limits(|limits| limits.players_per_room = 100));
    let greedy = Hello { claims: vec![Claim::default(); 65], ..Hello::join() };
    for hello in [Hello::create(seats(65)), greedy] {
        let client = stage.greet(&hello);
        assert!(stage[client].refusal().unwrap().to_string().contains("65"));
    }
}

#[test]
fn a_command_at_the_limit_runs_and_a_longer_one_is_refused_at_both_ends() {
    for (limit, mut stage) in cases(65_536, 100, |limits| &mut limits.command_bytes) {
        let (owner, client) = stage.start(seats(2));
        let (most, too_long) = (vec![7; limit as usize], vec![7; limit as usize + 1]);
        let refused = stage[owner].peer.send(Seat::new(0), too_long.clone());
        let Err(SendError::TooLarge { bytes, limit: named, .. }) = refused else {
            panic!("{refused:?}")
        };
        assert_eq!((bytes, named), (u64::from(limit) + 1, limit));
        stage.push(client, [PeerFrame::Input(input(1, 0, &most))]);
        stage.run_ms(1000);
        stage.push(client, [PeerFrame::Input(input(1, 1, &too_long))]);
        assert!(stage[client].refusal().unwrap().to_string().contains("a command of"));
        stage.run_ms(500);
        assert!(stage[owner].commands == [(1, most)]);
    }
}

#[test]
fn commands_beyond_the_rate_wait_and_delay_no_other_seat() {
    for (rate, mut stage) in cases(65_536, 16_384, |limits| &mut limits.command_bytes_per_second) {
        let (flooder, other) = stage.start(seats(2));
        // With the 8 bytes that each is charged, these are 6 seconds' worth.
        let (per_second, size) = (rate as usize / KIB, KIB - 8);
        for _ in 0..6 * per_second {
            stage[flooder].peer.send(Seat::new(0), vec![0; size]).unwrap();
        }
        stage.run_ms(3000);
        // A second's worth may go at once.
        let ran = stage[flooder].commands.len();
        assert!((3 * per_second..=4 * per_second + 1).contains(&ran), "{ran} ran at {rate}");
        stage.push(other, [PeerFrame::Input(input(1, 0, b"prompt"))]);
        stage.run_ms(100);
        assert!(stage[flooder].commands.contains(&(1, b"prompt".into())));
        stage.run_ms(3000);
        assert_eq!(stage[flooder].commands.len(), 6 * per_second + 1);
    }
}

#[test]
fn a_setup_over_the_limit_is_refused_from_its_stated_size() {
    for (limit, mut stage) in cases(256 << 20, 1000, |limits| &mut limits.snapshot_bytes) {
        let sized = |bytes| {
            let mut hello = Hello::create(seats(2));
            let Intent::Create(spec) = &mut hello.intent else { unreachable!() };
            spec.setup.bytes = bytes;
            (wire::decode(&wire::encode(&spec.setup)).unwrap(), hello)
        };
        let refusal = Refusal::Limit { what: Limited::SnapshotBytes, limit };
        for bytes in [limit + 1, u64::MAX] {
            let maker = stage.greet(&sized(bytes).1);
            assert_eq!(stage[maker].refusal(), Some(refusal.clone()));
        }
        let owner = stage.greet(&sized(limit).1);
        stage.control(owner, Control::SetSetup(sized(limit + 1).0));
        assert_eq!(stage[owner].denials(), [refusal.to_string()]);
    }
}

#[test]
fn rooms_are_limited_in_all_and_per_address_and_a_closed_one_frees_its_place() {
    for (limit, mut stage) in cases(1024, 3, |limits| &mut limits.rooms) {
        let create = |stage: &mut Stage, number| stage.greet(&create_room(number));
        assert_admits(&mut stage, (Limited::Rooms, limit), create);
    }
    for (limit, mut stage) in cases(16, 2, |limits| &mut limits.rooms_per_address) {
        let create = |stage: &mut Stage, number| stage.greet_from(1, &create_room(number));
        let makers = assert_admits(&mut stage, (Limited::RoomsPerAddress, limit), create);
        let neighbour = stage.greet_from(2, &create_room(100));
        stage.request(makers[0], &wire::PeerMessage::Leave);
        stage.run_ms(50);
        let again = stage.greet_from(1, &create_room(101));
        assert!(stage[neighbour].welcome().is_some() && stage[again].welcome().is_some());
    }
}

#[test]
fn connections_are_limited_in_all_and_per_address_and_a_closed_one_frees_its_place() {
    for (limit, mut stage) in cases(4096, 5, |limits| &mut limits.connections) {
        let connect = |stage: &mut Stage, number: u32| stage.connect(number.into());
        assert_admits(&mut stage, (Limited::Connections, limit), connect);
    }
    for (limit, mut stage) in cases(128, 3, |limits| &mut limits.connections_per_address) {
        let connect = |stage: &mut Stage, _| stage.connect(1);
        let open = assert_admits(&mut stage, (Limited::ConnectionsPerAddress, limit), connect);
        stage.disconnect(open[0]);
        let (neighbour, again) = (stage.connect(2), stage.connect(1));
        assert!(!stage[neighbour].is_closed && !stage[again].is_closed);
    }
}

#[test]
fn after_too_many_wrong_passwords_an_address_learns_nothing_for_a_minute() {
    for (limit, mut stage) in cases(10, 2, |limits| &mut limits.password_tries_per_address) {
        let with = |password: &str, hello| Hello { password: Some(password.into()), ..hello };
        stage.greet(&with("sesame", Hello::create(seats(8))));
        for guess in 0..limit {
            // Spectators need the password too, and giving none is a wrong try.
            let hello = if guess == 0 { Hello::watch() } else { with("barley", Hello::join()) };
            let guesser = stage.greet_from(1, &hello);
            assert_eq!(stage[guesser].refusal(), Some(Refusal::WrongPassword));
        }
        stage.run_ms(59_000);
        let locked = Refusal::Limit { what: Limited::PasswordTries, limit: limit.into() };
        for password in ["barley", "sesame"] {
            let guesser = stage.greet_from(1, &with(password, Hello::join()));
            assert_eq!(stage[guesser].refusal(), Some(locked.clone()));
        }
        let neighbour = stage.greet_from(2, &with("sesame", Hello::join()));
        stage.run_ms(1000);
        let forgiven = stage.greet_from(1, &with("sesame", Hello::join()));
        assert!(stage[neighbour].welcome().is_some() && stage[forgiven].welcome().is_some());
    }
}

#[test]
fn a_silent_connection_and_then_its_empty_room_end_after_the_idle_time() {
    let seconds = Duration::from_secs;
    for (idle, mut stage) in cases(seconds(60), seconds(5), |limits| &mut limits.idle_time) {
        let client = stage.greet(&Hello::create(seats(1)));
        stage.get_ready(client);
        stage.run_ms(100);
        stage[client].is_mute = true;
        let nearly = idle.as_millis() as u64 - 1500;
        stage.run_ms(nearly);
        assert!(!stage[client].is_closed);
        stage.run_ms(2500);
        assert!(stage[client].is_closed);
        stage.run_ms(nearly);
        assert_eq!(stage.relay.metrics().rooms, 1);
        stage.run_ms(2500);
        assert_eq!((stage.relay.metrics().rooms, stage.relay.next_wake()), (0, None));
    }
}

#[test]
fn a_connection_without_a_hello_ends_after_10_seconds_whatever_else_it_sends() {
    let mut stage = Stage::new();
    let client = stage.connect(1);
    stage.run_ms(9000);
    assert!(!stage[client].is_closed);
    stage.run_ms(2000);
    assert!(stage[client].is_closed);
}

#[test]
fn a_flood_of_chat_or_of_datagrams_ends_only_its_sender() {
    let mut stage = Stage::new();
    let (owner, talker) = stage.start(seats(2));
    let line = Message::new(None, Audience::Everyone, Payload::Chat("spam".into())).unwrap();
    (0..100).for_each(|_| stage.control(talker, Control::Say(line.clone())));
    assert_eq!(
        stage[talker].refusal(),
        Some(Refusal::Limit { what: Limited::Messages, limit: 10 })
    );

    let flooder = stage.greet(&Hello::watch());
    for _ in 0..20_001 {
        let datagram = stage[flooder].lane.datagram(&[]);
        stage.send(flooder, Channel::Datagram, datagram);
    }
    assert_eq!(
        stage[flooder].refusal(),
        Some(Refusal::Limit { what: Limited::Messages, limit: 5000 })
    );
    stage.run_ms(100);
    assert_eq!((stage[owner].events.len(), stage[owner].peer.error()), (80, None));
}

#[test]
fn a_malformed_or_overlong_message_ends_its_connection() {
    let mut stage = Stage::new();
    stage.start(seats(2));
    let datagram = |rest: &[u8]| [&[1, 0, 0, 0, 0], rest].concat();
    for (what, channel, message) in [
        ("an empty message", Channel::Stream, Vec::new()),
        ("an unknown request", Channel::Stream, vec![99]),
        ("a trailing byte", Channel::Stream, vec![10, 0]),
        ("a length beyond the end", Channel::Stream, vec![5, 0, 0, 0xff, 0xff, 0xff, 0xff, 0x0f]),
        ("a long message", Channel::Stream, vec![0; MAX_STREAM_MESSAGE_BYTES + 1]),
        ("a long datagram", Channel::Datagram, vec![0; MAX_DATAGRAM_BYTES + 1]),
        ("an ack of an unsent datagram", Channel::Datagram, vec![1, 100, 0, 0, 0]),
        ("an ack of unsent bytes", Channel::Datagram, vec![1, 0, 0, 0, 100]),
        ("an offset beyond the window", Channel::Datagram, datagram(&[0xff, 0xff, 0x7f, 0])),
        ("a frame of 256 MiB", Channel::Datagram, datagram(&[0, 0xff, 0xff, 0xff, 0x7f])),
        ("an unknown frame", Channel::Datagram, datagram(&[0, 1, 99])),
    ] {
        let client = stage.greet(&Hello::watch());
        stage.send(client, channel, message);
        assert!(matches!(stage[client].refusal(), Some(Refusal::Invalid(_))), "{what}");
    }
}

#[test]
fn another_protocol_is_refused_by_its_number_alone() {
    let mut stage = Stage::new();
    let client = stage.connect(1);
    stage.send(client, Channel::Stream, vec![99, 0xff, 0xff]);
    assert_eq!(
        stage[client].refusal(),
        Some(Refusal::Protocol { relay: PROTOCOL_VERSION, peer: 99 })
    );
}

#[test]
fn another_game_version_or_rules_revision_is_refused_by_name() {
    let mut stage = Stage::new();
    stage.greet(&Hello::create(seats(2)));
    let ours = player::identity;
    for (identity, words) in [
        (Identity { game: "chess".into(), ..ours() }, "the game \"duel\", and this is \"chess\""),
        (Identity { version: 2, ..ours() }, "version 1 of the game, and this is version 2"),
        (Identity { rules_revision: 3, ..ours() }, "revision 1, and this game by revision 3"),
    ] {
        for hello in [Hello::join(), Hello::watch()] {
            let client = stage.greet(&Hello { identity: identity.clone(), ..hello });
            let refusal = stage[client].refusal().unwrap().to_string();
            assert!(refusal.ends_with(words), "{refusal}");
        }
    }
}

#[test]
fn no_options_make_a_room_seal_turns_without_pause() {
    let mut stage = Stage::new();
    let options = RoomOptions { tick_rate: 240, ticks_per_turn: Some(1), ..seats(2) };
    let (owner, _) = stage.start(options);
    stage[owner].peer.control(Control::Speed(800)).unwrap();
    stage.run_ms(200);
    let before = stage.relay.metrics().turns_sealed;
    stage.run_ms(1000);
    let turns = stage.relay.metrics().turns_sealed - before;
    assert!((100..=300).contains(&turns), "{turns} turns in a second");
}

#[test]
fn a_spectator_cannot_have_the_lobby_sent_to_everyone_again_and_again() {
    let mut stage = Stage::new();
    let owner = stage.greet(&Hello::create(seats(2)));
    stage.run_ms(200);
    stage[owner].replies.clear();
    for _ in 0..10 {
        let spectator = stage.greet(&Hello::watch());
        stage.get_ready(spectator);
        stage.run_ms(100);
        stage.disconnect(spectator);
    }
    assert!(!stage[owner].replies.iter().any(|reply| matches!(reply, RelayMessage::Lobby(_))));
}
