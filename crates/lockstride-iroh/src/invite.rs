//! How to reach a node, as text: `iroh://KEY/via/RELAY/at/IP:PORT`.

use std::fmt;
use std::net::SocketAddr;
use std::str::FromStr;

use iroh::{EndpointAddr, EndpointId, RelayMap, RelayUrl, TransportAddr};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const SCHEME: &str = "iroh://";
/// What host migration carries.
const MAX_BYTES: usize = 1024;
const MAX_ADDRESSES: usize = 6;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b':');

/// A node's key, its relay, and up to six of its addresses.
///
/// It reads `iroh://KEY[/via/RELAY][/at/IP:PORT]…`, and needs no quoting in a shell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invite {
    key: EndpointId,
    relay: Option<RelayUrl>,
    addresses: Vec<SocketAddr>,
}

/// What is wrong with an invite.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InviteError {
    /// There is more text, or there are more addresses, than any invite has.
    #[error("the invite is longer than {MAX_BYTES} bytes, or has over {MAX_ADDRESSES} addresses")]
    TooLong,
    /// It doesn't start with `iroh://`.
    #[error("that is not an invite: use the whole of it, from iroh:// on")]
    Scheme,
    /// Its key is cut short or mistyped.
    #[error("the key in the invite is damaged: was it copied whole?")]
    Key,
    /// This part is neither a relay nor an address.
    #[error("the invite has {0:?} where only /via/RELAY and /at/IP:PORT may stand")]
    Part(String),
    /// Nothing follows the key.
    #[error("the invite has neither a relay nor an address: was it copied whole?")]
    Nowhere,
}

impl Invite {
    /// None while the node has neither a relay nor an address.
    pub(crate) fn of(node: &EndpointAddr) -> Option<Self> {
        let relay = node.relay_urls().next().cloned();
        let addresses: Vec<_> = node.ip_addrs().copied().take(MAX_ADDRESSES).collect();
        (relay.is_some() || !addresses.is_empty()).then_some(Self {
            key: node.id,
            relay,
            addresses,
        })
    }

    pub(crate) fn relay(&self) -> Option<&RelayUrl> {
        self.relay.as_ref()
    }

    /// Leaves out a relay that is not among the `chosen`, so that an invite can't make a game call it.
    pub(crate) fn target(&self, chosen: &RelayMap) -> EndpointAddr {
        let relay = self.relay.clone().filter(|relay| chosen.contains(relay));
        let direct = self.addresses.iter().copied().map(TransportAddr::Ip);
        EndpointAddr::from_parts(self.key, direct.chain(relay.map(TransportAddr::Relay)))
    }

    fn add_part(&mut self, name: &str, value: &str) -> Option<()> {
        let value = percent_decode_str(value).decode_utf8().ok()?;
        match name {
            "via" if self.relay.is_none() => self.relay = Some(value.parse().ok()?),
            "at" => self.addresses.push(value.parse().ok()?),
            _ => return None,
        }
        Some(())
    }
}

impl fmt::Display for Invite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{SCHEME}{}", self.key)?;
        if let Some(relay) = &self.relay {
            write!(f, "/via/{}", utf8_percent_encode(relay.as_str(), ESCAPED))?;
        }
        for address in &self.addresses {
            write!(f, "/at/{}", utf8_percent_encode(&address.to_string(), ESCAPED))?;
        }
        Ok(())
    }
}

impl FromStr for Invite {
    type Err = InviteError;

    /// Reads an invite as people paste it: wrapped over lines, or in quotes.
    fn from_str(text: &str) -> Result<Self, InviteError> {
        if text.len() > MAX_BYTES {
            return Err(InviteError::TooLong);
        }
        let text = text.replace(|c: char| c.is_whitespace() || "\u{feff}\u{200b}".contains(c), "");
        let text = text.trim_matches(['<', '>', '"', '\'', '`', '“', '”']);
        let rest = match text.split_at_checked(SCHEME.len()) {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case(SCHEME) => rest,
            _ => return Err(InviteError::Scheme),
        };
        let mut parts = rest.trim_end_matches('/').split('/');
        let key = parts.next().unwrap_or_default().to_ascii_lowercase();
        let key = key.parse().map_err(|_| InviteError::Key)?;

        let mut invite = Self { key, relay: None, addresses: Vec::new() };
        while let Some(name) = parts.next() {
            let value = parts.next().unwrap_or_default();
            invite
                .add_part(name, value)
                .ok_or_else(|| InviteError::Part(format!("/{name}/{value}")))?;
        }
        match invite.addresses.len() {
            0 if invite.relay.is_none() => Err(InviteError::Nowhere),
            0..=MAX_ADDRESSES => Ok(invite),
            _ => Err(InviteError::TooLong),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key() -> EndpointId {
        iroh::SecretKey::from_bytes(&[7; 32]).public()
    }

    fn whole() -> String {
        format!("iroh://{}/via/https:%2F%2Fa.example%2F/at/10.0.0.1:7/at/%5B::1%5D:8", key())
    }

    #[test]
    fn an_invite_reads_back_however_it_is_pasted() {
        let text = whole();
        let wrapped = format!("\u{feff}{}\r\n  {}\r\n", &text[..30], &text[30..]);
        for pasted in [text.clone(), format!(" <{text}/> "), wrapped] {
            assert_eq!(pasted.parse::<Invite>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn a_damaged_invite_says_how() {
        let start = format!("iroh://{}", key());
        for (text, error) in [
            ("https://a".into(), InviteError::Scheme),
            (start[..40].into(), InviteError::Key),
            (start.clone(), InviteError::Nowhere),
            (format!("{start}/at/10.0.0"), InviteError::Part("/at/10.0.0".into())),
            (format!("{start}{}", "/at/10.0.0.1:7".repeat(7)), InviteError::TooLong),
            ("x".repeat(2000), InviteError::TooLong),
        ] {
            assert_eq!(text.parse::<Invite>(), Err(error));
        }
    }

    #[test]
    fn only_a_relay_that_the_game_chose_is_dialled() {
        let invite: Invite = whole().parse().unwrap();
        for (chosen, relays) in [("https://a.example", 1), ("https://b.example", 0)] {
            let target = invite.target(&RelayMap::try_from_iter([chosen]).unwrap());
            assert_eq!((target.relay_urls().count(), target.ip_addrs().count()), (relays, 2));
        }
    }
}
