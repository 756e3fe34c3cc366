//! Ed25519 keys: what lets one machine vouch for something to another that shares no secret with it.

use std::fmt;
use std::str::FromStr;

use ed25519_dalek::{Signer as _, SigningKey, VerifyingKey};
use serde::{Deserialize, Serialize};

use crate::text::{InvalidValue, from_hex};

/// What a relay's signatures are checked with. As text it is 64 hexadecimal digits.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PublicKey(pub(crate) [u8; 32]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Signature(pub(crate) [[u8; 32]; 2]);

#[derive(Clone)]
pub(crate) struct Signer(SigningKey);

impl Signer {
    pub(crate) fn derive(purpose: &str, secret: &[u8]) -> Self {
        Self(SigningKey::from_bytes(&blake3::derive_key(purpose, secret)))
    }

    pub(crate) fn key(&self) -> PublicKey {
        PublicKey(self.0.verifying_key().to_bytes())
    }

    pub(crate) fn sign(&self, statement: &[u8]) -> Signature {
        let signature = self.0.sign(statement);
        Signature([*signature.r_bytes(), *signature.s_bytes()])
    }
}

impl PublicKey {
    #[doc(hidden)]
    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    #[doc(hidden)]
    pub fn to_bytes(self) -> [u8; 32] {
        self.0
    }

    pub(crate) fn has_signed(self, statement: &[u8], Signature([r, s]): Signature) -> bool {
        let signature = ed25519_dalek::Signature::from_components(r, s);
        VerifyingKey::from_bytes(&self.0)
            .is_ok_and(|it| it.verify_strict(statement, &signature).is_ok())
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for PublicKey {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let bytes = from_hex(text.trim());
        bytes.map(Self).ok_or_else(|| InvalidValue::new("a relay's key has 64 hexadecimal digits"))
    }
}
