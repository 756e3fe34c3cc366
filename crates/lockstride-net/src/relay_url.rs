//! A relay's URL, which is also an invite: `https://HOST:PORT/key/PIN/room/NAME`.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr};
use std::str::FromStr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::reach::is_local;

/// Where a relay is and how to recognise it; with a room, an invite.
///
/// It reads `https://HOST[:PORT][/key/PIN][/room/NAME]`. `PIN` is the SHA-256 of the relay's public
/// key in hex; without one, the relay must show a CA's certificate for `HOST`. The room is
/// percent-encoded, so that the whole needs no quoting in a shell.
///
/// After a pin, up to three parts `/at/HOST:PORT` name other addresses of the same relay, such as
/// the one inside its home. A client tries them all.
///
/// A relay that serves a game to browsers without a CA's certificate has a URL with `http://` and a
/// pin. Outside a browser, a client still uses TLS with it, and checks the pin.
///
/// ```
/// use lockstride_net::RelayUrl;
///
/// let relay: RelayUrl = "https://relay.example.com".parse()?;
/// let invite = relay.with_room("Friday night");
/// assert_eq!(invite.to_string(), "https://relay.example.com/room/Friday%20night");
/// assert_eq!(invite.room(), Some("Friday night"));
/// # Ok::<(), lockstride_net::UrlError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RelayUrl {
    host: String,
    port: u16,
    /// Only a URL with a pin has any: nothing else would show that they are the same relay.
    other_addresses: Vec<(String, u16)>,
    pin: Option<KeyPin>,
    room: Option<String>,
    /// Whether browsers do without TLS on TCP. Only a URL with a pin does.
    is_http: bool,
}

/// What is wrong with an invite, or a relay's URL.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UrlError {
    /// There is no text.
    #[error("the invite is empty")]
    Empty,
    /// There is more text than any URL has.
    #[error("the invite is longer than {MAX_URL_BYTES} bytes")]
    TooLong,
    /// It starts with something other than `https://` or `http://`.
    #[error("{0:?} is not an invite: use the whole of it, from https:// or http:// on")]
    Scheme(String),
    /// It starts with `http://`, and has no key.
    #[error("an invite with http:// needs its /key/ part: was it copied whole?")]
    KeyMissing,
    /// The host is neither a name nor an IP address.
    #[error("{0:?} is not a host name or an IP address (IPv6 goes in brackets)")]
    Host(String),
    /// The port is not a number from 1 to 65535.
    #[error("{0:?} is not a port from 1 to 65535")]
    Port(String),
    /// The key has this many characters instead of 64.
    #[error("the key in the invite has {0} characters instead of 64: was it copied whole?")]
    KeyLength(usize),
    /// The key holds this character.
    #[error("the key in the invite holds {0:?}, which is not a hexadecimal digit")]
    KeyDigit(char),
    /// The room is empty or wrongly encoded.
    #[error("the room {0:?} in the invite is not a percent-encoded name")]
    Room(String),
    /// The path holds something other than a key, addresses and a room.
    #[error("the invite has {0:?} where only /key/PIN, /at/HOST:PORT and /room/NAME may stand")]
    Path(String),
    /// It has too many `/at/` parts, or has them without a key.
    #[error(
        "an invite may have up to {MAX_OTHER_ADDRESSES} /at/ parts, and only with a /key/ part"
    )]
    Addresses,
}

/// The SHA-256 of a public key's SubjectPublicKeyInfo.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct KeyPin(pub(crate) [u8; 32]);

const HTTPS: &str = "https://";
const HTTP: &str = "http://";
pub(crate) const HTTPS_PORT: u16 = 443;
const HTTP_PORT: u16 = 80;
const MAX_URL_BYTES: usize = 2048;
const MAX_OTHER_ADDRESSES: usize = 3;
/// A shell would take an IPv6 address's brackets for a pattern.
const ESCAPED_IN_ADDRESS: &AsciiSet = &AsciiSet::EMPTY.add(b'[').add(b']');
const ESCAPED_IN_ROOM: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

impl RelayUrl {
    /// The host's name or IP address, without brackets.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// The port, which is the same for UDP and TCP.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// The room that it invites to.
    pub fn room(&self) -> Option<&str> {
        self.room.as_deref()
    }

    /// An invite to a room on the same relay. An empty name gives the relay's own URL.
    #[must_use]
    pub fn with_room(&self, room: &str) -> Self {
        Self { room: (!room.is_empty()).then(|| room.to_owned()), ..self.clone() }
    }

    /// An invite to a room on the same relay, with a new random name that nobody can guess.
    #[must_use]
    pub fn with_secret_room(&self) -> Self {
        self.with_room(&hex(&crate::random::random::<16>()))
    }

    pub(crate) fn new(host: String, port: u16, pin: Option<KeyPin>, is_http: bool) -> Self {
        Self { host, port, other_addresses: Vec::new(), pin, room: None, is_http }
    }

    /// Adds an address, unless it is known or the URL can't hold it.
    pub(crate) fn add_address(&mut self, host: String, port: u16) {
        let is_known = self.addresses().any(|known| known == (&host, port));
        if !is_known && self.pin.is_some() && self.other_addresses.len() < MAX_OTHER_ADDRESSES {
            self.other_addresses.push((host, port));
        }
    }

    /// A URL for each address, with only that one.
    pub(crate) fn split(&self) -> Vec<Self> {
        let alone = |(host, port): (&str, _)| Self::new(host.into(), port, self.pin, self.is_http);
        self.addresses().map(alone).collect()
    }

    fn addresses(&self) -> impl Iterator<Item = (&str, u16)> {
        let others = self.other_addresses.iter().map(|(host, port)| (host.as_str(), *port));
        std::iter::once((self.host(), self.port)).chain(others)
    }

    pub(crate) fn is_http(&self) -> bool {
        self.is_http
    }

    /// Whether it names only the machine that reads it.
    #[doc(hidden)]
    pub fn is_loopback(&self) -> bool {
        self.has_only(|ip| ip.to_canonical().is_loopback())
    }

    /// Whether all its addresses are loopback or private. Any name but `localhost` may be public.
    #[doc(hidden)]
    pub fn stays_local(&self) -> bool {
        self.has_only(is_local)
    }

    fn has_only(&self, is_fit: fn(IpAddr) -> bool) -> bool {
        self.addresses().all(|(host, _)| host == "localhost" || host.parse().is_ok_and(is_fit))
    }

    /// The scheme and the authority.
    pub(crate) fn origin(&self) -> String {
        format!("{}{}", if self.is_http { HTTP } else { HTTPS }, self.authority())
    }

    pub(crate) fn pin(&self) -> Option<KeyPin> {
        self.pin
    }

    /// `HOST[:PORT]`. With a pin it may follow either scheme, so it always has its port.
    pub(crate) fn authority(&self) -> String {
        let host =
            if self.host.contains(':') { format!("[{}]", self.host) } else { self.host.clone() };
        if self.port == HTTPS_PORT && self.pin.is_none() {
            host
        } else {
            format!("{host}:{}", self.port)
        }
    }
}

impl fmt::Display for RelayUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.origin())?;
        if let Some(KeyPin(pin)) = &self.pin {
            write!(f, "/key/{}", hex(pin))?;
        }
        for other in self.split().iter().skip(1) {
            write!(f, "/at/{}", utf8_percent_encode(&other.authority(), ESCAPED_IN_ADDRESS))?;
        }
        match &self.room {
            Some(room) => write!(f, "/room/{}", utf8_percent_encode(room, ESCAPED_IN_ROOM)),
            None => Ok(()),
        }
    }
}

impl FromStr for RelayUrl {
    type Err = UrlError;

    /// Reads a URL as people paste it: wrapped over lines, in quotes, or with a query that a
    /// messenger has added.
    fn from_str(text: &str) -> Result<Self, UrlError> {
        if text.len() > MAX_URL_BYTES {
            return Err(UrlError::TooLong);
        }
        let text = unwrap_pasted(text);
        if text.is_empty() {
            return Err(UrlError::Empty);
        }
        let after = |scheme: &str| {
            let (start, rest) = text.split_at_checked(scheme.len())?;
            start.eq_ignore_ascii_case(scheme).then_some(rest)
        };
        let (rest, is_http, default_port) = match (after(HTTPS), after(HTTP)) {
            (Some(rest), _) => (rest, false, HTTPS_PORT),
            (_, Some(rest)) => (rest, true, HTTP_PORT),
            _ => return Err(UrlError::Scheme(text)),
        };
        let rest = rest.split(['?', '#']).next().unwrap_or_default();
        let mut parts = rest.trim_end_matches('/').split('/');
        let (host, port) = parse_authority(parts.next().unwrap_or_default())?;

        let mut url = Self::new(host, port.unwrap_or(default_port), None, is_http);
        let mut others = Vec::new();
        while let Some(name) = parts.next() {
            let value = parts.next().unwrap_or_default();
            match &*name.to_ascii_lowercase() {
                "key" if url.pin.is_none() => url.pin = Some(KeyPin(parse_hash(value)?)),
                "at" => others.push(parse_address(value)?),
                "room" if url.room.is_none() => url.room = Some(parse_room(value)?),
                _ => return Err(UrlError::Path(format!("/{name}"))),
            }
        }
        if is_http && url.pin.is_none() {
            return Err(UrlError::KeyMissing);
        }
        if others.len() > MAX_OTHER_ADDRESSES || (!others.is_empty() && url.pin.is_none()) {
            return Err(UrlError::Addresses);
        }
        for (host, port) in others {
            url.add_address(host, port);
        }
        Ok(url)
    }
}

/// Reads what follows `/at/`.
fn parse_address(text: &str) -> Result<(String, u16), UrlError> {
    let (host, port) = parse_authority(&percent_decode_str(text).decode_utf8_lossy())?;
    Ok((host, port.ok_or(UrlError::Port(String::new()))?))
}

/// Reads `HOST[:PORT]`.
pub(crate) fn parse_authority(text: &str) -> Result<(String, Option<u16>), UrlError> {
    let (host, port) = match text.rsplit_once(':') {
        Some((host, port)) if host.ends_with(']') || !host.contains([':', '[']) => {
            (host, Some(port))
        }
        _ => (text, None),
    };
    let host = parse_host(host).ok_or_else(|| UrlError::Host(host.to_owned()))?;
    let port = port.map(|port| match port.parse() {
        Ok(number) if number != 0 => Ok(number),
        _ => Err(UrlError::Port(port.to_owned())),
    });
    Ok((host, port.transpose()?))
}

fn parse_host(text: &str) -> Option<String> {
    if let Some(inner) = text.strip_prefix('[') {
        return Some(inner.strip_suffix(']')?.parse::<Ipv6Addr>().ok()?.to_string());
    }
    let is_label = |label: &str| {
        (1..64).contains(&label.len())
            && !label.starts_with('-')
            && !label.ends_with('-')
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    };
    let name = text.strip_suffix('.').unwrap_or(text);
    let ends_in_number = name.rsplit('.').next()?.bytes().all(|byte| byte.is_ascii_digit());
    let valid = if ends_in_number {
        text.parse::<IpAddr>().is_ok_and(|ip| ip.is_ipv4())
    } else {
        name.len() <= 253 && name.split('.').all(is_label)
    };
    valid.then(|| text.to_ascii_lowercase())
}

pub(crate) fn hex(hash: &[u8]) -> String {
    hash.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(crate) fn parse_hash(text: &str) -> Result<[u8; 32], UrlError> {
    let digits = text
        .chars()
        .map(|digit| digit.to_digit(16).map(|value| value as u8).ok_or(UrlError::KeyDigit(digit)))
        .collect::<Result<Vec<u8>, _>>()?;
    if digits.len() != 64 {
        return Err(UrlError::KeyLength(digits.len()));
    }
    Ok(std::array::from_fn(|i| digits[2 * i] << 4 | digits[2 * i + 1]))
}

fn parse_room(text: &str) -> Result<String, UrlError> {
    // An escape that was cut short would otherwise name another room.
    let escapes_are_whole = text.split('%').skip(1).all(|after| {
        after.as_bytes().get(..2).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
    });
    match percent_decode_str(text).decode_utf8() {
        Ok(room) if escapes_are_whole && !room.is_empty() => Ok(room.into_owned()),
        _ => Err(UrlError::Room(text.to_owned())),
    }
}

/// Joins the lines and drops what surrounds the URL. A space within a line stays: it may belong to
/// a room's name that a browser showed decoded.
fn unwrap_pasted(text: &str) -> String {
    let visible = text.replace(['\u{feff}', '\u{200b}'], "");
    let joined: String = visible.split(['\n', '\r']).map(str::trim).collect();
    let pairs = [('<', '>'), ('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”')];
    let inner =
        pairs.iter().find_map(|&(open, close)| joined.strip_prefix(open)?.strip_suffix(close));
    inner.unwrap_or(&joined).trim().to_owned()
}
