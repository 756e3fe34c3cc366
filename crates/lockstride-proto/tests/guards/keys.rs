//! Keys and signatures, as `docs/protocol.md` gives them.

use ed25519_dalek::{Signer as _, SigningKey};

use crate::wire::{self, Key, Pledge, Point, Signature, Site, Statement, Token, Visit};

pub(crate) struct Signer(SigningKey);

impl Signer {
    /// Of `stage::relay` with the same number.
    pub(crate) fn of_relay(number: u8) -> Self {
        Self(SigningKey::from_bytes(&blake3::derive_key("lockstride relay key", &[number; 32])))
    }

    pub(crate) fn site(&self, address: &str) -> Site {
        let signature = self.sign(&Statement::Site(address.into()));
        Site { relay: self.key(), address: address.into(), is_public: false, signature }
    }

    pub(crate) fn key(&self) -> Key {
        self.0.verifying_key().to_bytes()
    }

    pub(crate) fn sign(&self, statement: &Statement) -> Signature {
        let signature = self.0.sign(&wire::encode(&("lockstride", statement)));
        [*signature.r_bytes(), *signature.s_bytes()]
    }
}

impl Token {
    pub(crate) fn signer(&self) -> Signer {
        Signer(SigningKey::from_bytes(&blake3::derive_key("lockstride member key", &self.proof)))
    }

    /// A new process's, at the relay that made this token.
    pub(crate) fn visit(&self) -> Visit {
        let tag = blake3::derive_key("lockstride token tag", &self.proof);
        Visit {
            room: self.room,
            member: self.member,
            tag: Some(std::array::from_fn(|i| tag[i])),
            key: self.signer().key(),
            pass: None,
            incarnation: None,
            has_started: false,
            pledge: Pledge::default(),
            mark: Point { term: 0, turn: 0 },
        }
    }

    /// A new process's, at the relay with this key.
    pub(crate) fn visit_to(&self, relay: Key) -> Visit {
        let pass = Statement::Pass { room: self.room, member: self.member, relay };
        Visit { tag: None, pass: Some(self.signer().sign(&pass)), ..self.visit() }
    }
}
