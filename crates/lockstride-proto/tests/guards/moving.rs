//! What the tests of a match that moves share: a match with a charter, and what a guest can say of it.

use lockstride_proto::{ConnectionId, Seat};

use crate::client::Client;
use crate::keys::Signer;
use crate::stage::{PlayerId, Stage, seats};
use crate::wire::{
    Hello, Ledger, Means, PeerMessage, Pledge, Point, SignedCharter, Statement, Succession,
    Support, Tenure, Token, Visit,
};

/// A match on relay 1, in which an honest owner has run a command. Seat 1 is the client's.
pub(crate) fn chartered(players: u8) -> (Stage, PlayerId, ConnectionId) {
    let mut stage = Stage::new();
    let (owner, client) = stage.start(seats(players));
    stage[owner].peer.send(Seat::new(0), b"build".into()).unwrap();
    stage.support(client, Support::Means(Means { has_fallback: true, ..Means::default() }));
    stage.run_ms(3500);
    assert!(stage[owner].peer.is_chartered());
    (stage, owner, client)
}

/// A token that no relay has made, for a member that no roster lists.
pub(crate) fn made_up(real: Token, number: u64) -> Token {
    Token { room: real.room, member: number.to_le_bytes(), proof: [7; 16] }
}

/// A ledger of a claim by relay 66, which says that it is the match's own for a long way yet.
pub(crate) fn claimed(mut ledger: Ledger) -> Vec<PeerMessage> {
    let forger = Signer::of_relay(66);
    ledger.turn += 1000;
    let from = Point { term: 1, turn: ledger.turn };
    ledger.tenure = Some(Tenure { relay: forger.key(), term: 0, from });
    ledger.carriers.push(forger.key());
    let ledger = Box::new(ledger);
    let signature = forger.sign(&Statement::Ledger(ledger.clone()));
    let signed = PeerMessage::Support(Support::Signed(ledger.clone(), signature));
    vec![signed, PeerMessage::Ledger(ledger), PeerMessage::HandedBack]
}

impl Client {
    pub(crate) fn charter(&self) -> SignedCharter {
        let newest = self.successions().rev().find_map(|it| match it {
            Succession::Charter(charter) => Some(charter.clone()),
            _ => None,
        });
        newest.expect("a charter has come")
    }

    pub(crate) fn pledge(&self) -> Pledge {
        Pledge { holds: Some(self.charter().charter.version), promise: 0 }
    }

    /// All that it hands to a relay that takes over a match in its first term.
    pub(crate) fn testimony(&self) -> Vec<PeerMessage> {
        let (ledger, signature) = self.signed.clone().expect("a signature has come");
        let proofs =
            [Support::Charter(self.charter()), Support::Signed(Box::new(ledger), signature)];
        proofs.into_iter().map(PeerMessage::Support).chain(self.hand_back()).collect()
    }
}

impl Stage {
    pub(crate) fn support(&mut self, id: ConnectionId, support: Support) {
        self.request(id, &PeerMessage::Support(support));
    }

    /// Says hello with a pass for the relay that is there now, and sends these.
    pub(crate) fn bring(
        &mut self,
        token: Token,
        pledge: Pledge,
        messages: &[PeerMessage],
    ) -> ConnectionId {
        let relay = crate::wire::decode(&crate::wire::encode(&self.relay.key())).unwrap();
        let visit = Visit { has_started: true, pledge, ..token.visit_to(relay) };
        let id = self.greet(&Hello { visit: Some(visit), ..Hello::join() });
        messages.iter().for_each(|message| self.request(id, message));
        id
    }

    /// The same, for a client that was in the match.
    pub(crate) fn follow(&mut self, old: ConnectionId, messages: &[PeerMessage]) -> ConnectionId {
        self.bring(self[old].token(), self[old].pledge(), messages)
    }
}
