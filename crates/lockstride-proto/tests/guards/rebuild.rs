//! A restarted relay takes back only the history that it sealed itself, and the newest of that.

use lockstride_proto::{ConnectionId, Control, Refusal, RoomOptions, Seat, Target};

use crate::client::input;
use crate::player;
use crate::stage::{Stage, seats};
use crate::wire::{self, Hello, PeerFrame, PeerMessage, RelayFrame, RelayMessage};

/// Has the process that was on `old` come back and send these.
fn hand_back(stage: &mut Stage, old: ConnectionId, requests: &[PeerMessage]) -> ConnectionId {
    let new = stage.greet(&Hello::again(&stage[old]));
    assert_eq!(stage[new].replies, [RelayMessage::Rebuilding]);
    requests.iter().for_each(|request| stage.request(new, request));
    new
}

/// A room that one client plays alone, with one command sealed.
fn play_alone(stage: &mut Stage, hello: &Hello) -> ConnectionId {
    let client = stage.greet(hello);
    stage.get_ready(client);
    stage.run_ms(100);
    stage.subscribe(client);
    stage.push(client, [PeerFrame::Input(input(0, 0, b"build"))]);
    stage.run_ms(300);
    client
}

#[test]
fn a_ledger_with_any_byte_changed_is_refused() {
    let mut stage = Stage::new();
    let client = play_alone(&mut stage, &Hello::create(seats(1)));
    let real = wire::encode(&stage[client].hand_back()[0]);
    stage.restart_relay();
    for at in 1..real.len() {
        let mut forged = real.clone();
        forged[at] ^= 1;
        let forger = hand_back(&mut stage, client, &[]);
        stage.send(forger, lockstride_proto::Channel::Stream, forged);
        assert!(matches!(stage[forger].refusal(), Some(Refusal::Invalid(_))), "byte {at}");
    }
    let honest = stage[client].hand_back();
    let back = hand_back(&mut stage, client, &honest);
    stage.run_ms(3000);
    assert!(stage[back].welcome().is_some_and(|welcome| welcome.started));
}

#[test]
fn a_ledger_of_another_room_is_refused() {
    let mut stage = Stage::new();
    let client = play_alone(&mut stage, &Hello::create(seats(1)));
    let elsewhere =
        play_alone(&mut stage, &Hello { room: "yard".into(), ..Hello::create(seats(1)) });
    let foreign = stage[elsewhere].hand_back();
    stage.restart_relay();
    let forger = hand_back(&mut stage, client, &foreign);
    assert!(matches!(stage[forger].refusal(), Some(Refusal::Invalid(_))));
}

#[test]
fn a_changed_turn_is_passed_to_nobody() {
    for is_changed in [false, true] {
        let mut stage = Stage::new();
        let client = play_alone(&mut stage, &Hello::create(seats(1)));
        let mut history = stage[client].hand_back();
        for request in history.iter_mut().filter(|_| is_changed) {
            if let PeerMessage::PastTurn { turn, .. } = request
                && turn.ends_with(b"build")
            {
                *turn.last_mut().unwrap() = b't';
            }
        }
        stage.restart_relay();
        hand_back(&mut stage, client, &history);
        stage.run_ms(3000);

        let back = stage.greet(&Hello::watch());
        stage[back].ledger = stage[client].replies.iter().find_map(|reply| match reply {
            RelayMessage::Start(genesis) => Some((**genesis).clone()),
            _ => None,
        });
        stage.subscribe(back);
        stage.run_ms(100);
        if is_changed {
            assert_eq!(stage[back].feed, [RelayFrame::Resync { mismatch: None }]);
            assert_eq!(stage[back].turns, []);
        } else {
            assert!(stage[back].turns.starts_with(&stage[client].turns));
        }
    }
}

#[test]
fn an_old_ledger_that_comes_first_undoes_neither_turns_nor_a_kick() {
    let mut stage = Stage::new();
    let (owner, cheat) = stage.start(seats(2));
    let old = stage[cheat].hand_back();
    stage[owner].peer.send(Seat::new(0), b"attack".into()).unwrap();
    stage[owner].peer.control(Control::Kick(Target::Seat(Seat::new(1)))).unwrap();
    stage.run_ms(1000);

    stage[owner].is_frozen = true;
    stage.restart_relay();
    let back = hand_back(&mut stage, cheat, &old);
    stage.run_ms(20_000);
    let tick = stage[owner].progress.tick;
    stage[owner].is_frozen = false;
    stage.run_ms(3000);
    assert_eq!(stage[back].refusal(), Some(Refusal::Kicked));
    assert!(stage[owner].progress.tick > tick + 20);
    assert_eq!((stage[owner].loads, &stage[owner].commands[..]), (0, &[(0, b"attack".into())][..]));
}

#[test]
fn a_ledger_from_before_the_others_joined_waits_for_them() {
    let options = RoomOptions { late_join: true, start_at: 2, ..seats(3) };
    let mut stage = Stage::new();
    let cheats = [stage.greet(&Hello::create(options.clone())), stage.greet(&Hello::join())];
    cheats.iter().for_each(|&cheat| stage.get_ready(cheat));
    stage.run_ms(100);
    let old = stage[cheats[0]].hand_back();
    cheats.iter().for_each(|&cheat| stage.subscribe(cheat));
    // Stands in for a snapshot: it takes the ledger from a player, and reports having caught up.
    let late = stage.greet(&Hello::join());
    stage[late].ledger = stage[cheats[0]].ledger.clone();
    stage.subscribe(late);
    stage.run_ms(500);
    let newest = stage[late].hand_back();

    stage.restart_relay();
    for cheat in cheats {
        hand_back(&mut stage, cheat, &old);
    }
    stage.run_ms(1500);
    let back = hand_back(&mut stage, late, &newest);
    stage.run_ms(3000);
    stage[back].ledger = stage[late].ledger.clone();
    stage.subscribe(back);
    stage.run_ms(100);
    assert_eq!(stage[back].feed.first(), Some(&RelayFrame::Subscribed));
}

#[test]
fn a_spectator_alone_cannot_bring_a_match_back() {
    let mut stage = Stage::new();
    let owner = stage.add_player(player::config(&seats(1)));
    stage[owner].peer.set_ready(false);
    stage.run_ms(100);
    let spectator = stage.greet(&Hello::watch());
    stage[owner].peer.set_ready(true);
    stage.run_ms(200);
    let history = stage[spectator].hand_back();
    stage[owner].is_frozen = true;
    stage.restart_relay();
    let back = hand_back(&mut stage, spectator, &history);
    stage.run_ms(11_000);
    assert_eq!(stage[back].refusal(), Some(Refusal::MatchGone));
    assert_eq!(stage.relay.metrics().rooms, 0);
}

/// A newcomer makes a room of the match's name on a relay that has run for so long, and then the
/// match is handed back. Says whether the name leads to the match, and how the newcomer fared.
fn take_the_name_first(uptime_ms: u64) -> (bool, Option<Refusal>) {
    let mut stage = Stage::new();
    let client = play_alone(&mut stage, &Hello::create(seats(1)));
    let history = stage[client].hand_back();
    stage.restart_relay();
    let newcomer = stage.greet(&Hello::create(seats(2)));
    stage.run_ms(uptime_ms);
    hand_back(&mut stage, client, &history);
    stage.run_ms(3000);
    let guest = stage.greet(&Hello::watch());
    (stage[guest].token().room == stage[client].token().room, stage[newcomer].refusal())
}

#[test]
fn a_rebuilt_match_gets_its_invite_back_from_a_newcomer() {
    assert_eq!(take_the_name_first(1000), (true, Some(Refusal::RoomExists)));
}

#[test]
fn a_match_that_is_handed_back_long_after_the_restart_takes_no_name() {
    assert_eq!(take_the_name_first(20 * 60_000), (false, None));
}

fn lobby_of(stage: &Stage, client: ConnectionId) -> PeerMessage {
    PeerMessage::Lobby(Box::new(stage[client].welcome().unwrap().lobby.clone()))
}

#[test]
fn a_lobby_with_another_owner_written_in_is_refused() {
    let mut stage = Stage::new();
    stage.greet(&Hello::create(seats(3)));
    let guest = stage.greet(&Hello::join());
    let mut forged = stage[guest].welcome().unwrap().lobby.clone();
    forged.roster.owner = Seat::new(1);
    stage.restart_relay();
    let forger = hand_back(&mut stage, guest, &[PeerMessage::Lobby(Box::new(forged))]);
    assert!(matches!(stage[forger].refusal(), Some(Refusal::Invalid(_))));
}

#[test]
fn an_old_lobby_gives_way_to_the_match_that_was_started_from_it() {
    let mut stage = Stage::new();
    let (owner, other) = stage.start(seats(2));
    let old = [lobby_of(&stage, other), PeerMessage::HandedBack];
    stage[owner].is_frozen = true;
    stage.restart_relay();
    let back = hand_back(&mut stage, other, &old);
    stage.run_ms(11_000);
    assert!(stage[back].welcome().is_some_and(|welcome| !welcome.started));

    let tick = stage[owner].progress.tick;
    stage[owner].is_frozen = false;
    stage.run_ms(33_000);
    assert!(stage[owner].progress.tick > tick + 20 && stage[owner].loads == 0);
    assert!(stage[back].is_closed);
    let again = stage.greet(&Hello::again(&stage[back]));
    assert!(stage[again].welcome().is_some_and(|welcome| welcome.started));
}

#[test]
fn an_old_ledger_of_the_rebuilt_match_itself_does_not_take_it_back() {
    let mut stage = Stage::new();
    let [first, second] = [Hello::create(seats(2)), Hello::join()].map(|hello| stage.greet(&hello));
    [first, second].into_iter().for_each(|client| stage.get_ready(client));
    stage.run_ms(100);
    [first, second].into_iter().for_each(|client| stage.subscribe(client));
    stage.run_ms(300);
    stage.restart_relay();
    let [rebuilder, cheat] = [first, second].map(|old| {
        let requests = stage[old].hand_back();
        let new = hand_back(&mut stage, old, &requests);
        stage[new].ledger = stage[old].ledger.clone();
        new
    });
    stage.run_ms(100);
    stage.subscribe(cheat);
    stage.request(rebuilder, &PeerMessage::Leave);
    stage.run_ms(500);
    let old = stage[cheat].ledger.clone().unwrap();
    assert_eq!(old.roster.removed.len(), 1);

    stage.run_ms(1000);
    let fetch = PeerMessage::Fetch { kind: wire::BlobKind::State, damaged: false, own: None };
    stage.request(cheat, &fetch);
    stage.request(cheat, &PeerMessage::Ledger(Box::new(old)));
    stage.run_ms(100);
    assert!(
        !stage[cheat].is_closed
            && stage[cheat].feed.contains(&RelayFrame::Resync { mismatch: None })
    );
}
