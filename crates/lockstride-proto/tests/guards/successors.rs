//! A relay takes a match over only by its players' votes, and only with the past that they have had.

use std::collections::BTreeSet;

use lockstride_proto::{Channel, ConnectionId, MAX_ADDRESS_BYTES, Refusal, RelaySecret, Seat};

use crate::keys::Signer;
use crate::moving::{chartered, claimed, made_up};
use crate::player;
use crate::stage::{Direction, PlayerId, Stage, relay, seats};
use crate::wire::{
    self, Batch, Greeting, Hello, Means, PeerMessage, Pledge, RelayFrame, Site, Statement,
    Succession, Support, Token, Turn,
};

/// Its own past stands, and it goes on.
#[track_caller]
fn assert_plays_on(stage: &mut Stage, player: PlayerId) {
    stage.run_ms(3000);
    let tick = stage[player].progress.tick;
    stage.run_ms(1000);
    let player = &stage[player];
    assert!(player.progress.tick > tick + 10, "{:?} {:#?}", player.peer.error(), stage.log);
    assert_eq!((player.loads, &player.commands[..]), (0, &[(0, b"build".into())][..]));
}

fn offer(stage: &mut Stage, id: ConnectionId, site: Site) {
    stage.support(
        id,
        Support::Means(Means { site: Some(site), has_fallback: true, reaches: Vec::new() }),
    );
}

#[test]
fn most_voters_move_a_match_to_a_relay_with_other_keys() {
    let (mut stage, owner, _) = chartered(3);
    stage.move_to(relay(2));
    assert_plays_on(&mut stage, owner);
    let peer = &stage[owner].peer;
    assert_eq!((peer.term(), peer.carrier(), peer.is_fork()), (2, Some(relay(2).key()), false));
}

#[test]
fn one_guest_gets_only_a_fork_of_a_match_whose_relay_the_others_hear() {
    for players in [2, 3] {
        let (mut stage, owner, cheat) = chartered(players);
        let mut elsewhere = Stage::new();
        elsewhere.move_to(relay(2));
        let mut testimony = stage[cheat].testimony();
        testimony.insert(0, PeerMessage::Support(Support::RelayIsGone));
        let (token, pledge) = (stage[cheat].token(), stage[cheat].pledge());
        let alone = elsewhere.bring(token, pledge, &testimony);
        elsewhere[alone].is_mute = true;
        while elsewhere[alone].welcome().is_none() {
            assert!(elsewhere.now.as_secs() < 40, "{:?}", elsewhere.log);
            // As a peer answers the relay's repeats.
            elsewhere.request(alone, &PeerMessage::HandedBack);
            elsewhere.run_ms(250);
        }
        elsewhere[alone].is_mute = false;
        elsewhere[alone].ledger = stage[cheat].signed.clone().map(|(ledger, _)| ledger);
        elsewhere.subscribe(alone);
        let vote = Statement::Vote { room: token.room, term: 2, relay: Signer::of_relay(2).key() };
        elsewhere.support(alone, Support::Vote { term: 2, signature: token.signer().sign(&vote) });
        elsewhere.run_ms(5000);
        let forks: BTreeSet<_> = elsewhere[alone]
            .feed
            .iter()
            .filter_map(|frame| match frame {
                RelayFrame::Status { is_fork, .. } => Some(*is_fork),
                _ => None,
            })
            .collect();
        assert_eq!(forks, [true].into());
        assert!(elsewhere[alone].successions().all(|it| matches!(it, Succession::Sites { .. })));

        stage.support(cheat, Support::Pledge(Pledge { promise: u32::MAX, ..pledge }));
        assert_plays_on(&mut stage, owner);
        assert_eq!((stage[owner].peer.term(), stage[owner].peer.is_fork()), (1, false));
    }
}

#[test]
fn a_vote_counts_only_with_its_voters_signature_for_that_relay_and_term() {
    let (mut stage, owner, old) = chartered(2);
    stage.move_to(relay(2));
    let voter = stage.follow(old, &stage[old].testimony());
    stage.run_ms(1000);
    assert!(stage[voter].successions().any(|it| matches!(it, Succession::Canvass { term: 2, .. })));
    let token = stage[old].token();
    let stranger = made_up(token, 1);
    for (signer, term, relay, after) in
        [(stranger, 2, 2, 1), (token, 3, 2, 1), (token, 2, 3, 1), (token, 2, 2, 2)]
    {
        let vote = Statement::Vote { room: token.room, term, relay: Signer::of_relay(relay).key() };
        stage.support(voter, Support::Vote { term: 2, signature: signer.signer().sign(&vote) });
        stage.run_ms(200);
        assert_eq!(stage[owner].peer.term(), after);
    }
}

#[test]
fn a_charter_a_signed_ledger_or_a_handover_with_any_byte_changed_is_refused() {
    let (mut stage, _, cheat) = chartered(3);
    let mut proofs = stage[cheat].testimony()[..2].to_vec();
    stage.move_to(relay(2));
    stage.run_ms(2000);
    let spectator = stage.greet(&Hello::watch());
    stage.run_ms(200);
    let Some(Succession::Handover(handover)) = stage[spectator].successions().next().cloned()
    else {
        panic!("no hand-over in {:?}", stage[spectator].replies);
    };
    proofs.push(PeerMessage::Support(Support::Handover(handover)));
    stage.move_to(relay(3));
    for proof in proofs {
        let real = wire::encode(&proof);
        for at in 2..real.len() {
            let mut forged = real.clone();
            forged[at] ^= 1;
            let forger = stage.follow(cheat, &[]);
            stage.send(forger, Channel::Stream, forged);
            assert!(
                matches!(stage[forger].refusal(), Some(Refusal::Invalid(_))),
                "byte {at} of {proof:?}"
            );
        }
        let honest = stage.follow(cheat, &[proof]);
        assert!(!stage[honest].is_closed);
    }
}

#[test]
fn a_turn_that_one_guest_has_added_since_the_last_signature_runs_nowhere() {
    for players in [2, 3] {
        let (mut stage, owner, cheat) = chartered(players);
        let batch =
            Batch { seat: Seat::new(0), next_sequence: 2, commands: vec![b"give up".into()] };
        let turn = Turn { ticks: 1, changes: Vec::new(), batches: vec![batch] };
        stage[cheat].apply(wire::encode(&turn), [0; 8]);
        stage.move_to(relay(2));
        stage.follow(cheat, &stage[cheat].testimony());
        assert_plays_on(&mut stage, owner);
    }
}

#[test]
fn a_fork_that_one_guest_has_signed_is_not_believed_whatever_strangers_say() {
    let (mut stage, owner, cheat) = chartered(2);
    let mut ledger = stage[cheat].ledger.clone().unwrap();
    stage.move_to(relay(2));
    let charter = PeerMessage::Support(Support::Charter(stage[cheat].charter()));
    stage.follow(cheat, &[vec![charter], claimed(ledger.clone())].concat());
    for number in 0..4 {
        let stranger = made_up(stage[cheat].token(), number);
        let holder = ledger.roster.seats[0].holder.as_mut().unwrap();
        holder.member = stranger.member;
        holder.key = stranger.signer().key();
        stage.bring(stranger, Pledge::default(), &claimed(ledger.clone()));
    }
    assert_plays_on(&mut stage, owner);
}

#[test]
fn a_relays_own_ledger_lends_no_trust_to_one_that_follows_it() {
    let (mut stage, _, cheat) = chartered(2);
    let ledger = stage[cheat].ledger.clone().unwrap();
    stage.restart_relay();
    let own = PeerMessage::Ledger(Box::new(ledger.clone()));
    let forger = stage.follow(cheat, &[vec![own], claimed(ledger)].concat());
    assert!(matches!(stage[forger].refusal(), Some(Refusal::Invalid(_))));
}

#[test]
fn nothing_that_a_successor_is_shown_opens_a_seat_at_another_relay() {
    let (mut stage, owner, cheat) = chartered(3);
    stage.transcript = Some(Vec::new());
    stage.move_to(relay(2));
    stage.run_ms(2000);
    let sent = stage
        .transcript
        .take()
        .unwrap()
        .into_iter()
        .filter(|it| (it.0, it.1) == (Direction::Up, Channel::Stream));
    let hellos: Vec<_> = sent
        .filter_map(|(.., bytes)| match wire::decode::<(u32, Greeting)>(&bytes)? {
            (_, Greeting::Hello(hello)) => Some(*hello),
            _ => None,
        })
        .collect();
    assert_eq!(hellos.len(), 2);
    for number in [1, 3] {
        let mut other = Stage::new();
        other.move_to(relay(number));
        for hello in &hellos {
            let thief = other.greet(hello);
            assert_eq!(other[thief].refusal(), Some(Refusal::WrongToken));
        }
    }

    let member = hellos[0].visit.as_ref().unwrap().member;
    let thief = stage.bring(Token { member, ..stage[cheat].token() }, Pledge::default(), &[]);
    assert_eq!(stage[thief].refusal(), Some(Refusal::WrongToken));
    assert_plays_on(&mut stage, owner);
}

#[test]
fn guests_learn_the_addresses_of_three_successors_and_none_on_a_dedicated_relay() {
    for (is_hosted, expected) in [(true, &["0", "1", "2", "host"][..]), (false, &[])] {
        let mut stage = Stage::new();
        if is_hosted {
            stage.relay = relay(1).into_host(None);
            stage.is_hosted = true;
        }
        let host = stage.add_player(player::config(&seats(7)));
        stage[host].peer.set_site(&RelaySecret::from_bytes([1; 32]), Some("host".into()), false);
        stage.run_ms(100);
        let guests: Vec<_> = (0..6).map(|_| stage.greet(&Hello::join())).collect();
        let site = |number: u8| Signer::of_relay(10 + number).site(&number.to_string());
        for (number, &guest) in (0..).zip(&guests) {
            offer(&mut stage, guest, site(number));
            stage.get_ready(guest);
        }
        stage.run_ms(500);
        // One that isn't named tries to have the list reshuffled.
        for _ in 0..4 {
            stage.support(guests[5], Support::Means(Means::default()));
            stage.run_ms(200);
            offer(&mut stage, guests[5], site(5));
            stage.run_ms(200);
        }
        assert!(stage[host].peer.is_chartered());
        let lists = guests.iter().flat_map(|&guest| stage[guest].successions());
        let learnt: BTreeSet<_> = lists
            .flat_map(|it| match it {
                Succession::Sites { sites, .. } => &sites[..],
                _ => &[],
            })
            .map(|site| site.address.as_str())
            .collect();
        assert_eq!(Vec::from_iter(learnt), expected);
    }
}

#[test]
fn a_site_is_refused_with_anothers_key_or_an_address_that_is_too_long_or_no_text() {
    let own = Signer::of_relay(2);
    for (site, words) in [
        (
            Site { relay: Signer::of_relay(3).key(), ..own.site("mine") },
            "an address that its relay",
        ),
        (own.site(&"a".repeat(MAX_ADDRESS_BYTES + 1)), "1024"),
        (own.site("\u{1b}[2J"), "U+001B"),
    ] {
        let mut stage = Stage::new();
        let (_, guest) = stage.start(seats(2));
        offer(&mut stage, guest, own.site(&"a".repeat(MAX_ADDRESS_BYTES)));
        assert!(!stage[guest].is_closed);
        offer(&mut stage, guest, site);
        let refusal = stage[guest].refusal().unwrap().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}
