//! Anybody can sign a pass. That gets them no room, no name and little memory, at a standby relay or a
//! fallback.

use lockstride_proto::{Channel, Limited, Refusal, Relay, RelayLimits, RelaySecret};

use crate::keys::Signer;
use crate::moving::{chartered, claimed, made_up};
use crate::stage::{Stage, limits, relay, seats};
use crate::wire::{
    Answer, Greeting, Handover, Hello, Means, PeerMessage, Pledge, Question, RelayMessage, Support,
    Token, Version, Whereabouts,
};

fn ask(token: Token) -> Vec<u8> {
    let lead = Some(Signer::of_relay(66).site("a trap"));
    Greeting::Ask(Question::Where { room: token.room, member: token.member, term: 1, lead }).bytes()
}

#[test]
fn a_standby_relay_makes_no_room_and_takes_no_other_match() {
    let (stage, owner, client) = chartered(2);
    let mut standby = Stage::new();
    standby.move_to(relay(2).into_host(stage[owner].peer.token()));
    let maker = standby.greet(&Hello::create(seats(2)));
    assert_eq!(standby[maker].refusal(), Some(Refusal::NoSuchRoom));
    let (own, other) = (stage[client].token(), Token { room: [9; 16], ..stage[client].token() });
    let mover = standby.bring(other, Pledge::default(), &[]);
    assert_eq!(standby[mover].refusal(), Some(Refusal::WrongToken));
    assert_eq!(standby.relay.metrics().rooms, 0);

    // Nor does a question change whom it serves, or where it points.
    let asker = standby.connect(1);
    for (token, expected) in [(other, Whereabouts::Unwilling), (own, Whereabouts::Gathering(0))] {
        standby.send(asker, Channel::Stream, ask(token));
        let Some(RelayMessage::Answer(Answer::Where { whereabouts, lead, .. })) =
            standby[asker].replies.pop()
        else {
            panic!("no answer");
        };
        assert_eq!((whereabouts, lead), (expected, None));
    }
}

#[test]
fn strangers_open_no_room_with_a_real_charter_and_any_ledger() {
    let (stage, _, client) = chartered(2);
    let mut fallback = Stage::new();
    fallback.move_to(relay(2));
    let strangers: Vec<_> = (0..4)
        .map(|number| {
            let stranger = made_up(stage[client].token(), number);
            let mut ledger = stage[client].ledger.clone().unwrap();
            let holder = ledger.roster.seats[0].holder.as_mut().unwrap();
            holder.member = stranger.member;
            holder.key = stranger.signer().key();
            let mut testimony = stage[client].testimony();
            if number > 0 {
                testimony.splice(1.., claimed(ledger));
            }
            fallback.bring(stranger, stage[client].pledge(), &testimony)
        })
        .collect();
    fallback.run_ms(35_000);
    assert!(strangers.iter().all(|&it| fallback[it].refusal() == Some(Refusal::MatchGone)));
    assert_eq!(fallback.relay.metrics().rebuilds, 0);
}

#[test]
fn a_crowd_of_strangers_keeps_no_player_out_and_takes_little_memory() {
    let (mut stage, owner, client) = chartered(3);
    stage.move_to(relay(2));
    let charter = [PeerMessage::Support(Support::Charter(stage[client].charter()))];
    for number in 0..400 {
        stage.bring(made_up(stage[client].token(), number), Pledge::default(), &charter);
    }
    assert_eq!(stage.relay.metrics().connections, 320);
    stage.run_ms(2000);
    assert_eq!((stage[owner].peer.term(), stage[owner].peer.is_fork()), (2, false));
    let memory = stage.relay_memory();
    assert!(memory < 1 << 20, "{memory}");
}

#[test]
fn a_handover_that_nobody_voted_for_is_refused_before_another_can_follow() {
    let (mut stage, _, client) = chartered(2);
    stage.move_to(relay(2));
    for (votes, words) in [(128, "never voted for"), (129, "too many voters")] {
        let votes = vec![([0; 8], [[0; 32]; 2]); votes];
        let handover = Handover { base: stage[client].charter(), term: 2, relay: [0; 32], votes };
        let stranger = stage.bring(made_up(stage[client].token(), 0), Pledge::default(), &[]);
        stage.support(stranger, Support::Handover(Box::new(handover)));
        let refusal = stage[stranger].refusal().unwrap().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}

#[test]
fn a_stranger_cannot_have_a_room_given_up_while_its_players_are_silent() {
    let (mut stage, owner, client) = chartered(2);
    stage[owner].is_frozen = true;
    stage[client].is_mute = true;
    stage.run_ms(2000);
    let later = Pledge { holds: Some(Version { term: 9, revision: 0 }), promise: 9 };
    let stranger = stage.bring(made_up(stage[client].token(), 0), later, &[]);
    assert_eq!(stage[stranger].refusal(), Some(Refusal::WrongToken));
    assert!(!stage[client].is_closed);
}

/// A match of the room "hall" is brought to a relay that has a lobby of that name.
fn move_in(limits: RelayLimits) -> (Option<Refusal>, bool) {
    let mut own = Stage::new();
    let player =
        own.greet(&Hello::create(lockstride_proto::RoomOptions { start_at: 1, ..seats(4) }));
    own.get_ready(player);
    own.run_ms(100);
    own.subscribe(player);
    own.support(player, Support::Means(Means { has_fallback: true, ..Means::default() }));
    own.run_ms(500);

    let mut stage = Stage::new();
    stage.move_to(Relay::new(RelaySecret::from_bytes([2; 32]), [2; 32], limits));
    let maker = stage.greet(&Hello::create(seats(2)));
    let mover = stage.bring(own[player].token(), own[player].pledge(), &own[player].testimony());
    stage.run_ms(500);
    let invited = stage.greet(&Hello::watch());
    assert!(!stage[maker].is_closed && stage[invited].token().room == stage[maker].token().room);
    (stage[mover].refusal(), stage[mover].welcome().is_some())
}

#[test]
fn a_match_that_moves_in_takes_no_rooms_name() {
    assert_eq!(move_in(RelayLimits::default()), (None, true));
}

#[test]
fn a_match_that_moves_in_is_held_to_the_relays_limits() {
    let (refusal, _) = move_in(limits(|limits| limits.players_per_room = 2));
    assert_eq!(refusal, Some(Refusal::Limit { what: Limited::Players, limit: 2 }));
    let (refusal, _) = move_in(limits(|limits| limits.command_bytes = 100));
    assert!(refusal.unwrap().to_string().contains("limit is 100"));
}

#[test]
fn questions_are_limited_in_rate_and_buy_a_connection_no_time() {
    let (mut stage, _, client) = chartered(2);
    let question = ask(stage[client].token());
    let [eager, patient] = [1, 2].map(|address| stage.connect(address));
    (0..100).for_each(|_| stage.send(eager, Channel::Stream, question.clone()));
    assert_eq!(stage[eager].refusal(), Some(Refusal::Limit { what: Limited::Messages, limit: 20 }));
    assert_eq!(stage[eager].replies.len(), 41);
    for _ in 0..11 {
        stage.send(patient, Channel::Stream, question.clone());
        stage.run_ms(1000);
    }
    assert!(stage[patient].is_closed && stage[patient].replies.len() >= 10);
}

#[test]
fn votes_and_means_are_limited_in_rate() {
    let vote = Support::Vote { term: 2, signature: [[0; 32]; 2] };
    for support in [vote, Support::Means(Means::default())] {
        let (mut stage, _, client) = chartered(2);
        (0..100).for_each(|_| stage.support(client, support.clone()));
        assert!(matches!(
            stage[client].refusal(),
            Some(Refusal::Limit { what: Limited::Messages, .. })
        ));
    }
}
