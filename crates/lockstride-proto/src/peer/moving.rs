//! What a session needs of its peer to find the match on another relay. The session has the
//! transports, and so does the looking.

use super::Peer;
use super::allegiance::{Finding, Fork, Prospect, Seniority};
use super::play::Play;
use crate::keys::PublicKey;
use crate::relay::RelaySecret;
use crate::wire::{self, Answer, Greeting, Point, Question, RelayMessage, Site, Whereabouts};

impl Peer {
    /// Whether its match has started, or may have, so that another relay may carry it.
    pub fn may_have_moved(&self) -> bool {
        self.token().is_some() && (self.has_started() || !self.was_let_in())
    }

    /// Whether it has a state that a relay could go on from.
    pub fn has_state(&self) -> bool {
        self.play().is_some()
    }

    /// Whether its match has a charter, without which no other relay can take it over.
    pub fn is_chartered(&self) -> bool {
        self.context.allegiance.carrier().is_some()
    }

    /// The message that asks a relay about the match. It may be sent again and again, and be followed
    /// by this peer's hello. `lead` tells its own relay where it plays.
    pub fn question(&self, lead: Option<Site>) -> Option<Vec<u8>> {
        let (token, term) = (self.token()?, self.context.allegiance.term());
        Some(
            Greeting::Ask(Question::Where { room: token.room, member: token.member, term, lead })
                .encode(),
        )
    }

    /// None if it is no answer to that. With it comes the relay that the answer points to.
    pub fn read_answer(&self, message: &[u8]) -> Option<(Finding, Option<Site>)> {
        let Some(RelayMessage::Answer(Answer::Where { relay, process, whereabouts, lead })) =
            wire::decode(message)
        else {
            return None;
        };
        let prospect = match self.context.allegiance.judge(whereabouts) {
            Prospect::Gathering(_)
                if !self.is_chartered()
                    && !self.context.allegiance.means.has_fallback
                    && self.relay().is_none_or(|(last, _)| last != relay) =>
            {
                Prospect::Nothing
            }
            prospect => prospect,
        };
        let seniority = match whereabouts {
            Whereabouts::Open(Some(tenure)) => Seniority::of(tenure),
            _ => Seniority::default(),
        };
        Some((
            Finding { relay, process, prospect, seniority },
            lead.filter(|site| site.check().is_ok()),
        ))
    }

    /// Says which relay the next connection leads to, if that is known. The peer then shows that
    /// relay its key, and no other.
    pub fn aim_at(&mut self, relay: Option<PublicKey>) {
        self.entrance.aim_at(relay);
    }

    /// The host's site and its successors', the first choice first.
    pub fn sites(&self) -> impl Iterator<Item = &Site> {
        self.context.allegiance.sites()
    }

    /// Whether a player other than its relay's own is named to carry the match.
    pub fn has_successor(&self) -> bool {
        self.context.allegiance.knows_another_site()
    }

    /// The relay with the newest term that this peer knows of.
    pub fn carrier(&self) -> Option<PublicKey> {
        self.context.allegiance.carrier()
    }

    /// The relay of its latest welcome, and whether that is in a player's game.
    pub fn relay(&self) -> Option<(PublicKey, bool)> {
        self.entrance.relay()
    }

    /// Whether it is in a room, on a connection that works.
    pub fn is_connected(&self) -> bool {
        self.context.connection.is_open()
    }

    /// Whether its relay lacks the players to say that it carries the match itself.
    pub fn is_fork(&self) -> bool {
        self.context.allegiance.plays_a_fork(self.is_end_agreed())
    }

    /// Whether the turns that it gets are those of a relay that no vote has confirmed.
    pub fn follows_a_claim(&self) -> bool {
        self.play()
            .and_then(|play| play.turns().received().tenure)
            .is_some_and(|tenure| tenure.term == 0)
    }

    /// Some if the relay that it is connected to has said that it has a fork, or has shown no right to
    /// the match.
    pub fn fork(&self) -> Option<Fork> {
        let tenure = self.play()?.turns().received().tenure?;
        let (relay, _) = self.relay()?;
        let fork = if tenure.relay != relay {
            // No turn tells of a relay that has taken a paused match over.
            Fork::Term(self.term().saturating_sub((self.carrier() != Some(relay)).into()))
        } else if tenure.term > 0 {
            Fork::Term(tenure.term)
        } else {
            Fork::Claim(Seniority::of(tenure))
        };
        let said = self.context.allegiance.is_line_fork().then_some(fork);
        // Whatever term it has named, it has shown none.
        let is_bluff =
            self.context.allegiance.is_proof_overdue() && !matches!(said, Some(Fork::Claim(_)));
        if is_bluff { Some(Fork::Term(0)) } else { said }
    }

    /// The newest term that it knows of.
    pub fn term(&self) -> u32 {
        self.context.allegiance.term()
    }

    /// Whether its relay wants to know which fallbacks it reaches.
    pub fn is_relay_draining(&self) -> bool {
        self.is_connected() && self.context.allegiance.is_draining()
    }

    /// Some if its relay has handed the match on, with the process of the fallback to go to.
    pub fn farewell(&self) -> Option<Option<u64>> {
        self.context.allegiance.farewell
    }

    /// Offers its own relay to carry the match, or takes that back. A site that the protocol can't
    /// carry counts as none.
    pub fn set_site(&mut self, secret: &RelaySecret, address: Option<String>, is_public: bool) {
        let site = &mut self.context.allegiance.means.site;
        if site.as_ref().map(|it| (&it.address, it.is_public))
            != address.as_ref().map(|it| (it, is_public))
        {
            *site = address
                .map(|address| secret.site(address, is_public))
                .filter(|it| it.check().is_ok());
        }
    }

    /// Says which fallbacks would take the match, the first choice first.
    pub fn set_fallbacks_reached(&mut self, processes: Vec<u64>) {
        self.context.allegiance.means.reaches = processes;
    }

    /// Says whether the machine of the match's relay has answered that nothing listens there.
    pub fn set_relay_gone(&mut self, is_gone: bool) {
        self.context.allegiance.is_relay_gone = is_gone;
    }

    /// How many relays have turned it away from a lobby, as they were draining.
    pub fn relays_passed(&self) -> usize {
        self.entrance.relays_passed()
    }

    /// Whether its match could go on without the relay that has it. A player can take it there itself.
    pub(super) fn has_somewhere_to_go(&self) -> bool {
        let means = &self.context.allegiance.means;
        let is_player = self.play().is_some_and(|play| !play.seats().is_empty());
        (self.has_started() && self.has_successor())
            || (is_player && self.is_chartered() && (means.has_fallback || means.site.is_some()))
    }

    pub(super) fn mark(&self) -> Point {
        self.play().map(Play::history).map_or(Point::default(), |history| history.mark())
    }
}
