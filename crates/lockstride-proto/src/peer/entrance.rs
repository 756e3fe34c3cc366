//! A peer's way into its room: the hello, and the token that it comes back with.

use std::time::Duration;

use crate::keys::{PublicKey, Signer};
use crate::text::{InvalidValue, ensure};
use crate::token::SeatToken;
use crate::wire::{Claim, Hello, Holder, Incarnation, Intent, Pledge, Point, Visit, Welcome};

pub(super) struct Entrance {
    /// What it says on each new connection.
    pub(super) hello: Hello,
    /// With the key that comes of it.
    token: Option<(SeatToken, Signer)>,
    /// None until this process has had a welcome.
    incarnation: Option<Incarnation>,
    /// It knows that the token's room has started its match.
    pub(super) has_started: bool,
    /// How far into its first outage a relay has first refused its token.
    pub(super) doubted_since: Option<Duration>,
    aim: Option<PublicKey>,
    relay: Option<(PublicKey, bool)>,
    fallbacks: usize,
    relays_passed: usize,
}

impl Entrance {
    pub(super) fn new(hello: Hello, token: Option<SeatToken>, fallbacks: usize) -> Self {
        let token = token.map(|token| (token, token.signer()));
        Self {
            hello,
            token,
            incarnation: None,
            has_started: false,
            doubted_since: None,
            aim: None,
            relay: None,
            fallbacks,
            relays_passed: 0,
        }
    }

    pub(super) fn token(&self) -> Option<SeatToken> {
        self.token.as_ref().map(|(token, _)| *token)
    }

    pub(super) fn signer(&self) -> Option<&Signer> {
        self.token.as_ref().map(|(_, signer)| signer)
    }

    pub(super) fn was_let_in(&self) -> bool {
        self.incarnation.is_some()
    }

    pub(super) fn relay(&self) -> Option<(PublicKey, bool)> {
        self.relay
    }

    pub(super) fn relays_passed(&self) -> usize {
        self.relays_passed
    }

    pub(super) fn aim_at(&mut self, relay: Option<PublicKey>) {
        self.aim = relay;
    }

    /// Takes a relay's word for its key, unless another was expected. Says whether that is news.
    pub(super) fn take_challenge(&mut self, relay: PublicKey) -> bool {
        self.aim.is_none() && self.aim.replace(relay).is_none()
    }

    /// The hello for a new connection. A token's tag lets its holder in at the relay that made it, so
    /// it goes only where there is nothing better to show.
    pub(super) fn greeting(
        &mut self,
        claims: Vec<Claim>,
        (pledge, mark): (Pledge, Point),
        datagram_bytes: usize,
    ) -> &Hello {
        self.hello.datagram_bytes = datagram_bytes as u32;
        // A relay that has forgotten this peer seats it again as it last sat.
        if !claims.is_empty() {
            self.hello.claims = claims;
        }
        self.hello.visit = self.token.as_ref().map(|(token, signer)| {
            let mut visit = Visit {
                room: token.room,
                member: token.member,
                tag: self
                    .aim
                    .is_none_or(|relay| pledge.holds.is_none() && token.room.family().is_of(relay))
                    .then(|| token.tag()),
                key: signer.key(),
                pass: None,
                incarnation: self.incarnation,
                has_started: self.has_started,
                pledge,
                mark,
            };
            visit.pass = self.aim.map(|relay| signer.sign(&visit.pass_for(relay)));
            visit
        });
        &self.hello
    }

    /// A relay that could name another key would be given passes and votes for that one.
    pub(super) fn check_welcome(&self, welcome: &Welcome) -> Result<(), InvalidValue> {
        let Some(visit) = &self.hello.visit else { return Ok(()) };
        let is_expected = visit.pass.is_none() || self.aim == Some(welcome.relay);
        ensure(is_expected, || "the relay has changed its key".into())?;
        let is_own = |token: SeatToken| self.token().map(|own| own.with_seat(None)) == Some(token);
        ensure(!visit.has_started || welcome.token.is_none_or(is_own), || {
            "the welcome has another token".into()
        })
    }

    /// Who it is from now on; none if it has been let in with no token at all.
    pub(super) fn welcome(
        &mut self,
        token: Option<SeatToken>,
        incarnation: Incarnation,
        relay: (PublicKey, bool),
    ) -> Option<Holder> {
        if let Some(token) =
            token.filter(|&new| self.token().is_none_or(|old| old.with_seat(None) != new))
        {
            self.token = Some((token, token.signer()));
        }
        let (token, signer) = self.token.as_ref()?;
        self.incarnation = Some(incarnation);
        self.relay = Some(relay);
        Some(Holder { member: token.member, incarnation, key: signer.key() })
    }

    /// A hello that named no room has left the choice to the relay.
    pub(super) fn learn_room(&mut self, name: &str) {
        if self.hello.room.is_empty() {
            self.hello.room = name.into();
        }
    }

    /// Its lobby is gone, so it comes as a newcomer.
    pub(super) fn start_over(&mut self) {
        if matches!(self.hello.intent, Intent::QuickMatch(_)) {
            self.hello.room.clear();
        }
        self.token = None;
        self.incarnation = None;
    }

    /// Gives up on a relay that drains. False if there is no fallback left to try.
    pub(super) fn pass_relay(&mut self) -> bool {
        let has_another = self.relays_passed < self.fallbacks;
        self.relays_passed += usize::from(has_another);
        has_another
    }
}
