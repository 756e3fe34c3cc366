//! What a peer gives and believes, whatever a relay that wants its match says.

use std::time::Duration;

use lockstride_proto::{
    Blob, Channel, JournalCursor, PeerConfig, PeerError, PeerOutput, Recovered, TransportError,
    TransportEvent,
};

use crate::keys::Signer;
use crate::moving::chartered;
use crate::player::{self, Player, SETUP};
use crate::stage::{relay, seats};
use crate::wire::{
    self, Change, Charter, Handover, LaneWriter, PeerMessage, Point, RelayFrame, RelayMessage,
    SignedCharter, Statement, Succession, Support, Token, Turn, Version, Welcome,
};

const FAR: Point = Point { term: 1, turn: u64::MAX };

/// The honest owner of a match of three, whose next relays are this test.
struct Voter {
    player: Player,
    now: Duration,
    lane: LaneWriter,
    welcome: Welcome,
    charter: SignedCharter,
    /// Of another voter, who is in league with those relays.
    accomplice: Token,
}

impl Voter {
    fn new() -> Self {
        let (mut stage, owner, client) = chartered(3);
        let holder = stage[client].ledger.as_ref().unwrap().roster.seats[0].holder.unwrap();
        let real = stage[client].welcome().unwrap().clone();
        Self {
            player: std::mem::replace(&mut stage[owner], Player::new(player::config(&seats(3)))),
            now: stage.now,
            lane: LaneWriter::default(),
            welcome: Welcome {
                token: None,
                incarnation: holder.incarnation,
                started: true,
                ..real
            },
            charter: stage[client].charter(),
            accomplice: stage[client].token(),
        }
    }

    /// Connects to the relay of this number, and is welcomed.
    fn meet(&mut self, number: u8) {
        self.connect(number);
        let welcome = Welcome { relay: Signer::of_relay(number).key(), ..self.welcome.clone() };
        self.hear(&RelayMessage::Welcome(Box::new(welcome)));
    }

    fn connect(&mut self, number: u8) {
        let peer = &mut self.player.peer;
        peer.handle(self.now, TransportEvent::Closed(TransportError::new("cut")));
        peer.aim_at(Some(relay(number).key()));
        self.frame();
        self.lane = LaneWriter::default();
        self.player.peer.handle(self.now, TransportEvent::Connected);
    }

    fn hear(&mut self, message: &RelayMessage) -> Vec<u32> {
        self.player
            .peer
            .handle(self.now, TransportEvent::Message(Channel::Stream, wire::encode(message)));
        self.frame()
    }

    fn tell(&mut self, succession: Succession) -> Vec<u32> {
        self.hear(&RelayMessage::Succession(succession))
    }

    fn canvass(&mut self, term: u32) -> Vec<u32> {
        self.tell(Succession::Canvass { base: self.charter.charter.version, term, from: FAR })
    }

    fn feed(&mut self, frame: RelayFrame) {
        for datagram in self.lane.frames([wire::encode(&frame)]) {
            self.player.peer.handle(self.now, TransportEvent::Message(Channel::Datagram, datagram));
        }
        self.frame();
    }

    /// Gives the terms that it has voted for.
    fn frame(&mut self) -> Vec<u32> {
        self.now += Duration::from_millis(250);
        let sign_of_life = TransportEvent::Message(Channel::Datagram, self.lane.datagram(&[]));
        self.player.peer.handle(self.now, sign_of_life);
        self.player.frame(self.now);
        let outputs = std::iter::from_fn(|| self.player.peer.poll_output());
        let votes = outputs.filter_map(|output| match output {
            PeerOutput::Send(Channel::Stream, bytes) => match wire::decode(&bytes)? {
                PeerMessage::Support(Support::Vote { term, .. }) => Some(term),
                _ => None,
            },
            PeerOutput::Send(Channel::Datagram, bytes) => {
                let (header, offset, payload) = wire::split_datagram(&bytes)?;
                let ack = &mut self.lane.header;
                ack.newest = header.number;
                ack.bytes = ack.bytes.max(offset + payload.len() as u64);
                None
            }
            _ => None,
        });
        votes.collect()
    }

    /// Has relay 2 show a hand-over with these voters' votes, and its own charter.
    fn show_handover(&mut self, base: SignedCharter, voters: &[Token]) {
        let (successor, room) = (Signer::of_relay(2), self.accomplice.room);
        let vote = Statement::Vote { room, term: 2, relay: successor.key() };
        let votes = voters.iter().map(|it| (it.member, it.signer().sign(&vote))).collect();
        let version = Version { term: 2, revision: 0 };
        let charter = Charter { relay: successor.key(), version, ..base.charter.clone() };
        self.tell(Succession::Handover(Box::new(Handover {
            base,
            term: 2,
            relay: successor.key(),
            votes,
        })));
        self.tell(Succession::Charter(sign(&successor, charter)));
    }

    fn own_token(&self) -> Token {
        let text = self.player.peer.token().unwrap().to_string();
        let digits = text.strip_prefix("lockstride-seat-1-").unwrap();
        let bytes = (0..40).map(|at| u8::from_str_radix(&digits[2 * at..][..2], 16).unwrap());
        wire::decode(&bytes.collect::<Vec<_>>()).unwrap()
    }

    #[track_caller]
    fn assert_objects(&self, words: &str) {
        let error = self.player.peer.error();
        assert!(
            matches!(error, Some(PeerError::Protocol(it)) if it.to_string().contains(words)),
            "{error:?}"
        );
    }
}

fn sign(relay: &Signer, charter: Charter) -> SignedCharter {
    SignedCharter { signature: relay.sign(&Statement::Charter(charter.clone())), charter }
}

#[test]
fn a_voter_gives_a_term_to_one_relay_and_none_that_is_earlier() {
    let mut voter = Voter::new();
    for (relay, term, votes) in
        [(2, 3, true), (3, 3, false), (3, 2, false), (2, 3, true), (3, 4, true), (2, 3, false)]
    {
        voter.meet(relay);
        assert_eq!(
            voter.canvass(term),
            Vec::from_iter(votes.then_some(term)),
            "relay {relay}, term {term}"
        );
    }
}

#[test]
fn a_vote_waits_for_the_journal_and_binds_the_next_process() {
    let mut voter = Voter::new();
    let mut cursor = JournalCursor::default();
    let mut journal = voter.player.peer.journal_update(&mut cursor).unwrap();
    voter.player.peer.note_journaled(Some(journal.turns));
    voter.meet(2);
    assert_eq!(voter.canvass(2), []);
    journal.entries.extend(voter.player.peer.journal_update(&mut cursor).unwrap().entries);
    assert_eq!(voter.frame(), []);
    voter.player.peer.note_journaled(Some(journal.turns));
    assert_eq!(voter.frame(), [2]);

    voter.player =
        Player::new(PeerConfig { token: voter.player.peer.token(), ..player::config(&seats(3)) });
    let setup = Blob::new(SETUP.into());
    voter.player.peer.recover(Recovered {
        setup,
        base: journal.base,
        entries: journal.entries,
        has_started: true,
    });
    voter.meet(3);
    assert_eq!(voter.canvass(2), []);
    assert_eq!(voter.canvass(3), [3]);
}

#[test]
fn a_voter_backs_no_history_that_lacks_its_signed_turns_and_no_older_charter() {
    let mut voter = Voter::new();
    let mut charter = voter.charter.charter.clone();
    let older = charter.version;
    charter.version.revision += 1;
    let base = charter.version;
    voter.meet(1);
    voter.tell(Succession::Charter(sign(&Signer::of_relay(1), charter)));
    voter.meet(2);
    assert_eq!(voter.tell(Succession::Canvass { base: older, term: 2, from: FAR }), []);
    assert_eq!(
        voter.tell(Succession::Canvass { base, term: 2, from: Point { term: 1, turn: 20 } }),
        []
    );
    assert_eq!(voter.tell(Succession::Canvass { base, term: 2, from: FAR }), [2]);
}

#[test]
fn a_peer_believes_a_handover_only_with_the_votes_of_most_of_the_real_voters() {
    let mut voter = Voter::new();
    voter.meet(2);
    voter.show_handover(voter.charter.clone(), &[voter.accomplice, voter.own_token()]);
    assert_eq!((voter.player.peer.term(), voter.player.peer.error()), (2, None));

    for case in 0..5 {
        let mut voter = Voter::new();
        voter.meet(2);
        let (real, cheat, own) = (voter.charter.clone(), voter.accomplice, voter.own_token());
        let mut alone = real.charter.clone();
        alone.voters.retain(|it| it.member == cheat.member);
        let successor = Signer::of_relay(2);
        match case {
            0 => voter.show_handover(real, &[cheat]),
            1 => voter.show_handover(real, &[cheat, cheat]),
            2 => voter.show_handover(real, &[cheat, Token { member: own.member, ..cheat }]),
            3 => voter.show_handover(SignedCharter { charter: alone, ..real }, &[cheat]),
            _ => voter.show_handover(
                sign(&successor, Charter { relay: successor.key(), ..alone }),
                &[cheat],
            ),
        }
        voter.assert_objects("the match's players never");
        assert_eq!(voter.player.peer.term(), 1);
    }
}

#[test]
fn a_relay_that_shows_no_charter_is_a_fork_whatever_it_says() {
    for is_confirmed in [false, true] {
        let mut voter = Voter::new();
        voter.meet(2);
        voter.feed(RelayFrame::Subscribed);
        if is_confirmed {
            voter.show_handover(voter.charter.clone(), &[voter.accomplice, voter.own_token()]);
        }
        for _ in 0..22 {
            let players = Vec::new();
            voter.feed(RelayFrame::Status {
                result: None,
                stable_turns: 0,
                agreed_tick: None,
                settled_tick: None,
                is_fork: false,
                players,
            });
        }
        assert!(voter.player.peer.is_connected());
        assert_eq!(voter.player.peer.is_fork(), !is_confirmed);
    }
}

#[test]
fn a_turn_with_a_false_signature_is_refused() {
    let mut voter = Voter::new();
    voter.meet(2);
    voter.feed(RelayFrame::Subscribed);
    let tick = voter.player.progress.tick;
    let turn = Turn { ticks: 1, changes: vec![Change::Signed([[1; 32]; 2])], batches: Vec::new() };
    voter.feed(RelayFrame::Turn { turn: wire::encode(&turn), tag: [0; 8] });
    voter.assert_objects("didn't sign");
    assert_eq!(voter.player.progress.tick, tick);
}

#[test]
fn a_successor_gets_no_pass_for_another_relay_and_replaces_no_token() {
    let other = Signer::of_relay(3).key();
    for case in 0..3 {
        let mut voter = Voter::new();
        let token = voter.player.peer.token();
        voter.connect(2);
        let welcome = Welcome { relay: Signer::of_relay(2).key(), ..voter.welcome.clone() };
        let (message, words) = match case {
            0 => (RelayMessage::Challenge(other), "no welcome"),
            1 => (
                RelayMessage::Welcome(Box::new(Welcome { relay: other, ..welcome })),
                "changed its key",
            ),
            _ => (
                RelayMessage::Welcome(Box::new(Welcome {
                    token: Some(voter.accomplice),
                    ..welcome
                })),
                "another token",
            ),
        };
        voter.hear(&message);
        voter.assert_objects(words);
        assert_eq!(voter.player.peer.token(), token);
    }
}

#[test]
fn a_peer_takes_a_bounded_number_of_handovers_and_only_four_signed_sites() {
    let mut voter = Voter::new();
    voter.meet(2);
    let handover =
        Handover { base: voter.charter.clone(), term: 2, relay: [0; 32], votes: Vec::new() };
    for _ in 0..=128 {
        assert_eq!(voter.player.peer.error(), None);
        voter.tell(Succession::Handover(Box::new(handover.clone())));
    }
    voter.assert_objects("too many hand-overs");

    let site = Signer::of_relay(2).site("here");
    let borrowed = wire::Site { relay: Signer::of_relay(3).key(), ..site.clone() };
    for (sites, words) in [(vec![site; 5], "too many successors"), (vec![borrowed], "didn't sign")]
    {
        let mut voter = Voter::new();
        voter.meet(2);
        voter.tell(Succession::Sites { sites, is_confirmed: true });
        voter.assert_objects(words);
    }
}
