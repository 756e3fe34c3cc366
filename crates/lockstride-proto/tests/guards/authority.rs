//! Only a seat's token holder acts for it, and only the owner has the owner's powers.

use lockstride_proto::{
    Audience, Claim, Control, Message, Payload, PeerEvent, Refusal, RoomOptions, Seat, SeatStatus,
    Target,
};

use crate::client::input;
use crate::stage::{PlayerId, Stage, seats};
use crate::wire::{self, Action, BlobInfo, Hello, Input, PeerFrame, PeerMessage, RelayMessage};

fn chat(from: Option<u8>, to: Audience, text: &str) -> Control {
    Control::Say(Message::new(from.map(Seat::new), to, Payload::Chat(text.into())).unwrap())
}

fn statuses(stage: &Stage, player: PlayerId) -> Vec<SeatStatus> {
    stage[player].peer.room().unwrap().seats().map(|seat| seat.status).collect()
}

#[test]
fn a_token_with_any_byte_changed_is_refused_and_its_holder_plays_on() {
    let mut stage = Stage::new();
    let (_, holder) = stage.start(seats(2));
    let real = wire::encode(&stage[holder].token());
    for at in 0..real.len() {
        let mut forged = real.clone();
        forged[at] ^= 1;
        let thief = stage.greet(&Hello::with_token(wire::decode(&forged).unwrap()));
        assert_eq!(stage[thief].refusal(), Some(Refusal::WrongToken), "byte {at}");
    }
    assert!(!stage[holder].is_closed);
}

#[test]
fn a_pass_counts_only_at_the_relay_that_it_names() {
    let mut stage = Stage::new();
    let (_, holder) = stage.start(seats(2));
    let (token, relay) = (stage[holder].token(), stage[holder].welcome().unwrap().relay);
    let thief = stage.greet(&Hello { visit: Some(token.visit_to([9; 32])), ..Hello::join() });
    assert_eq!(stage[thief].refusal(), Some(Refusal::WrongToken));
    assert!(!stage[holder].is_closed);

    let heir = stage.greet(&Hello { visit: Some(token.visit_to(relay)), ..Hello::join() });
    assert_eq!(stage[heir].welcome().unwrap().token, None);
    assert_eq!(stage[holder].refusal(), Some(Refusal::Replaced));
}

#[test]
fn what_the_roster_shows_of_a_player_makes_no_token() {
    let mut stage = Stage::new();
    let (_, client) = stage.start(seats(2));
    let member = stage[client].ledger.as_ref().unwrap().roster.seats[0].holder.unwrap().member;
    let thief = stage.greet(&Hello::with_token(wire::Token { member, ..stage[client].token() }));
    assert_eq!(stage[thief].refusal(), Some(Refusal::WrongToken));
}

#[test]
fn a_token_moves_its_seat_to_the_new_process_and_the_old_one_cannot_take_it_back() {
    let mut stage = Stage::new();
    let (_, old) = stage.start(seats(2));
    let new = stage.greet(&Hello::with_token(stage[old].token()));
    assert_eq!(stage[old].refusal(), Some(Refusal::Replaced));
    let back = stage.greet(&Hello::again(&stage[old]));
    assert_eq!(stage[back].refusal(), Some(Refusal::Replaced));
    assert!(stage[new].welcome().is_some() && !stage[new].is_closed);
}

#[test]
fn a_taken_seat_cannot_be_claimed_even_while_its_player_is_away() {
    let mut stage = Stage::new();
    let (_, away) = stage.start(RoomOptions { late_join: true, ..seats(2) });
    stage.disconnect(away);
    stage.run_ms(35_000);
    let claim = Claim { seat: Some(Seat::new(1)), ..Claim::default() };
    let stranger = stage.greet(&Hello { claims: vec![claim], ..Hello::join() });
    assert_eq!(stage[stranger].refusal(), Some(Refusal::SeatTaken));
}

#[test]
fn inputs_for_another_seat_do_nothing_from_a_player_or_a_spectator() {
    let mut stage = Stage::new();
    let (owner, player) = stage.start(seats(2));
    let spectator = stage.watch_from(player);
    for cheat in [player, spectator] {
        let resign = Input { action: Action::Resign, ..input(0, 9, b"") };
        for forged in [input(0, 0, b"forged"), input(200, 0, b"no such seat"), resign] {
            stage.request(cheat, &PeerMessage::Input(forged.clone()));
            stage.push(cheat, [PeerFrame::Input(forged)]);
        }
    }
    stage.push(player, [PeerFrame::Input(input(1, 0, b"own"))]);
    stage[owner].peer.send(Seat::new(0), b"real".into()).unwrap();
    stage.run_ms(300);
    stage[owner].commands.sort();
    assert_eq!(stage[owner].commands, [(0, b"real".into()), (1, b"own".into())]);
    assert_eq!(statuses(&stage, owner), [SeatStatus::Playing; 2]);
}

#[test]
fn an_input_that_is_sent_again_runs_once() {
    let mut stage = Stage::new();
    let (owner, client) = stage.start(seats(2));
    for _ in 0..3 {
        stage.push(client, [PeerFrame::Input(input(1, 0, b"once"))]);
        stage.request(client, &PeerMessage::Input(input(1, 0, b"once")));
        stage.run_ms(200);
    }
    assert_eq!(stage[owner].commands, [(1, b"once".into())]);
}

#[test]
fn the_owners_powers_are_denied_to_players_and_spectators() {
    let mut stage = Stage::new();
    let options = RoomOptions { start_at: 2, players_may_pause: false, ..seats(3) };
    let (owner, player) = stage.start(options);
    let spectator = stage.greet(&Hello::watch());
    let setup = wire::decode(&wire::encode(&BlobInfo::of(b"another map"))).unwrap();
    let powers = [
        Control::Kick(Target::Seat(Seat::new(0))),
        Control::Ban(Target::Seat(Seat::new(0))),
        Control::Adopt(Seat::new(2)),
        Control::SetSetup(setup),
        Control::Start,
        Control::Speed(800),
        Control::Pause(true),
    ];
    for cheat in [player, spectator] {
        powers.iter().for_each(|power| stage.control(cheat, power.clone()));
        let denials = stage[cheat].denials();
        assert_eq!(denials.len(), powers.len());
        assert!(denials.iter().all(|it| it.starts_with("only the room's owner")), "{denials:?}");
    }
    stage.run_ms(300);
    assert_eq!(stage[owner].peer.tempo(), Some(lockstride_proto::Tempo::new(20)));
    assert_eq!(
        statuses(&stage, owner),
        [SeatStatus::Playing, SeatStatus::Playing, SeatStatus::Open]
    );
}

#[test]
fn a_kicked_players_token_is_dead() {
    let mut stage = Stage::new();
    let (owner, kicked) = stage.start(RoomOptions { late_join: true, ..seats(2) });
    stage[owner].peer.control(Control::Kick(Target::Seat(Seat::new(1)))).unwrap();
    stage.run_ms(200);
    assert_eq!(stage[kicked].refusal(), Some(Refusal::Kicked));
    assert_eq!(statuses(&stage, owner)[1], SeatStatus::Kicked);
    let back = stage.greet(&Hello::with_token(stage[kicked].token()));
    assert_eq!(stage[back].refusal(), Some(Refusal::Kicked));
}

#[test]
fn a_ban_shuts_out_the_address_also_after_a_restart_and_spares_its_other_players() {
    const HOME: u64 = 77;
    let mut stage = Stage::new();
    let owner = stage.add_player(crate::player::config(&seats(3)));
    stage.run_ms(100);
    let [pest, sister] = [(); 2].map(|()| stage.greet_from(HOME, &Hello::join()));
    let lurker = stage.greet_from(HOME, &Hello::watch());
    [pest, sister].into_iter().for_each(|guest| stage.get_ready(guest));
    stage.run_ms(200);
    stage.subscribe(pest);
    stage.subscribe(sister);
    stage[owner].peer.control(Control::Ban(Target::Seat(Seat::new(1)))).unwrap();
    stage.run_ms(500);
    assert_eq!([pest, lurker].map(|id| stage[id].refusal()), [const { Some(Refusal::Kicked) }; 2]);

    let history = stage[sister].hand_back();
    stage.restart_relay();
    let sister = stage.greet_from(HOME, &Hello::again(&stage[sister]));
    history.iter().for_each(|message| stage.request(sister, message));
    stage.run_ms(3000);
    assert!(stage[sister].welcome().is_some() && !stage[sister].is_closed);
    let again = stage.greet_from(HOME, &Hello::watch());
    assert_eq!(stage[again].refusal(), Some(Refusal::Kicked));
    let elsewhere = stage.greet(&Hello::watch());
    assert!(stage[elsewhere].welcome().is_some());
}

#[test]
fn a_token_with_another_rooms_name_is_refused_and_its_holder_plays_on() {
    let mut stage = Stage::new();
    let (_, holder) = stage.start(seats(2));
    let astray =
        stage.greet(&Hello { room: "yard".into(), ..Hello::with_token(stage[holder].token()) });
    assert_eq!(stage[astray].refusal(), Some(Refusal::WrongRoom));
    assert!(!stage[holder].is_closed);
}

#[test]
fn another_layout_is_refused_where_both_builds_give_theirs() {
    let with_layout = |layout, mut hello: Hello| {
        hello.identity.layout = layout;
        hello
    };
    let mut stage = Stage::new();
    stage.greet(&with_layout(1, Hello::create(seats(4))));
    let guests = [0, 1, 2].map(|layout| stage.greet(&with_layout(layout, Hello::join())));
    assert_eq!(guests.map(|id| stage[id].refusal()), [None, None, Some(Refusal::Layout)]);
}

#[test]
fn claiming_the_seat_of_an_owner_that_has_left_gives_no_powers() {
    let mut stage = Stage::new();
    let (owner, away) = stage.start(RoomOptions { late_join: true, ..seats(2) });
    stage[away].is_mute = true;
    stage.run_ms(31_000);
    stage[owner].peer.leave();
    stage.run_ms(200);
    let stranger = stage.greet(&Hello::join());
    stage.control(stranger, Control::Kick(Target::Seat(Seat::new(1))));
    assert_eq!(stage[stranger].denials(), ["only the room's owner can kick"]);
}

#[test]
fn nobody_renames_another_seat() {
    let mut stage = Stage::new();
    stage.greet(&Hello::create(seats(3)));
    let guest = stage.greet(&Hello::join());
    let claim = Claim { seat: Some(Seat::new(0)), name: "Fool".into(), settings: Vec::new() };
    stage.control(guest, Control::Describe(claim));
    assert_eq!(stage[guest].denials(), ["that seat is not yours"]);
}

#[test]
fn chat_carries_its_true_sender_and_reaches_only_its_audience() {
    let mut stage = Stage::new();
    let (owner, player) = stage.start(seats(2));
    let spectator = stage.greet(&Hello::watch());
    let to_owner = Audience::Seats([Seat::new(0)].into_iter().collect());
    stage.control(player, chat(Some(0), to_owner, "I give up"));
    stage.control(spectator, chat(Some(1), Audience::Everyone, "look north"));
    stage.control(spectator, chat(Some(1), to_owner, "look south"));
    stage.run_ms(100);
    let whisper = Message::new(Some(Seat::new(1)), to_owner, Payload::Chat("I give up".into()));
    assert_eq!(stage[owner].events, [PeerEvent::Message(whisper.unwrap())]);
    let is_from_player =
        |reply: &RelayMessage| matches!(reply, RelayMessage::Message(it) if it.from.is_some());
    assert!(!stage[spectator].replies.iter().any(is_from_player));
}

#[test]
fn text_that_would_steer_a_terminal_reaches_no_player_and_no_log() {
    let mut stage = Stage::new();
    let (owner, client) = stage.start(seats(2));
    let escape = "\u{1b}[2J\n";
    let mut line = Message::new(None, Audience::Everyone, Payload::Chat(String::new())).unwrap();
    line.payload = Payload::Chat(escape.into());
    stage.control(client, Control::Say(line));
    let mut game = Hello::join();
    game.identity.game = escape.into();
    let name = Claim { name: "\u{202e}deR".into(), ..Claim::default() };
    let room = Hello { room: escape.into(), ..Hello::create(seats(2)) };
    for hello in [game, room, Hello { claims: vec![name], ..Hello::join() }] {
        let stranger = stage.greet(&hello);
        let refusal = stage[stranger].refusal().unwrap().to_string();
        assert!(refusal.contains("holds the control character"), "{refusal}");
    }
    stage.run_ms(100);
    assert_eq!(stage[client].denials(), ["the chat line holds the control character U+001B"]);
    assert_eq!(stage[owner].events, []);
    assert!(stage.log.len() > 3 && !stage.log.concat().contains(char::is_control));
}

#[test]
fn the_late_hello_of_a_process_that_has_died_does_not_evict_its_heir() {
    let mut stage = Stage::new();
    let (_, first) = stage.start(seats(2));
    let (hello, dead) = (Hello::with_token(stage[first].token()), stage.connect(1));
    stage.run_ms(500);
    let heir = stage.greet(&hello);
    stage.send(dead, lockstride_proto::Channel::Stream, hello.bytes());
    assert_eq!((stage[heir].refusal(), stage[dead].refusal()), (None, Some(Refusal::Replaced)));
}
