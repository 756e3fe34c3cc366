//! A ticket as a JWT (RFC 7519), signed with Ed25519 (RFC 8037).

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use lockstride_proto::{MAX_SEATS, MAX_TICKET_BYTES, Role, Seat, Ticket, TicketFault};
use ring::signature::{ED25519, Ed25519KeyPair, UnparsedPublicKey};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Number;

use super::pem::PublicKey;

/// A backend sets `nbf` to its own now, and its clock may be ahead of the relay's.
const CLOCK_SLACK_SECONDS: i64 = 30;

#[derive(Deserialize)]
struct Header {
    alg: String,
    /// Extensions that a reader must know. This one knows none.
    crit: Option<IgnoredAny>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Claims {
    pub(super) sub: String,
    pub(super) room: String,
    pub(super) exp: Number,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) nbf: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) seat: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) role: Option<RoleName>,
}

#[derive(Clone, Copy, Deserialize, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(super) enum RoleName {
    Player,
    Spectator,
    Referee,
}

pub(super) fn sign(claims: &impl Serialize, key: &Ed25519KeyPair) -> serde_json::Result<String> {
    let header = BASE64_URL_SAFE_NO_PAD.encode(r#"{"alg":"EdDSA","typ":"JWT"}"#);
    let signed = format!("{header}.{}", BASE64_URL_SAFE_NO_PAD.encode(serde_json::to_vec(claims)?));
    let signature = BASE64_URL_SAFE_NO_PAD.encode(key.sign(signed.as_bytes()));
    Ok(format!("{signed}.{signature}"))
}

/// `now` is in seconds since 1970. No claim is read before the signature has been checked.
pub(super) fn verify(jwt: &str, keys: &[PublicKey], now: i64) -> Result<Ticket, TicketFault> {
    let jwt = jwt.trim();
    if jwt.is_empty() {
        return Err(TicketFault::Missing);
    }
    if jwt.len() > MAX_TICKET_BYTES {
        return Err(TicketFault::Malformed);
    }
    let (header, claims, signature) = match jwt.split('.').collect::<Vec<_>>()[..] {
        [header, claims, signature] => (header, claims, signature),
        [header, claims] => (header, claims, ""),
        _ => return Err(TicketFault::Malformed),
    };
    let Header { alg, crit } = parse(header)?;
    if signature.is_empty() || alg.eq_ignore_ascii_case("none") {
        return Err(TicketFault::Unsigned);
    }
    let signed = &jwt.as_bytes()[..header.len() + 1 + claims.len()];
    let signature = BASE64_URL_SAFE_NO_PAD.decode(signature).unwrap_or_default();
    let has_signed = |key| UnparsedPublicKey::new(&ED25519, key).verify(signed, &signature).is_ok();
    if alg != "EdDSA" || !keys.iter().any(has_signed) {
        return Err(TicketFault::WronglySigned);
    }

    let claims: Claims = parse(claims)?;
    let is_no_seat = claims.seat.is_some_and(|seat| seat >= MAX_SEATS);
    if crit.is_some() || claims.sub.is_empty() || claims.room.is_empty() || is_no_seat {
        return Err(TicketFault::Malformed);
    }
    if claims.nbf.is_some_and(|start| seconds(&start) > now + CLOCK_SLACK_SECONDS) {
        return Err(TicketFault::NotYetValid);
    }
    let mut ticket = Ticket::new(claims.sub, claims.room);
    ticket.seat = claims.seat.map(Seat::new);
    ticket.name = claims.name;
    ticket.role = match claims.role {
        None | Some(RoleName::Player) => Role::Player,
        Some(RoleName::Spectator) => Role::Spectator,
        Some(RoleName::Referee) => Role::Referee,
    };
    ticket.is_expired = now >= seconds(&claims.exp);
    ticket.check().map_err(|_| TicketFault::Malformed)?;
    Ok(ticket)
}

fn parse<T: DeserializeOwned>(part: &str) -> Result<T, TicketFault> {
    let json = BASE64_URL_SAFE_NO_PAD.decode(part).map_err(|_| TicketFault::Malformed)?;
    serde_json::from_slice(&json).map_err(|_| TicketFault::Malformed)
}

/// A JWT's times may have a fraction.
fn seconds(time: &Number) -> i64 {
    time.as_f64().map_or(0, |time| time as i64)
}

#[cfg(test)]
mod tests {
    use ring::signature::KeyPair;
    use serde_json::{Value, json};

    use super::*;

    const NOW: i64 = 1_800_000_000;

    fn key(seed: u8) -> Ed25519KeyPair {
        Ed25519KeyPair::from_seed_unchecked(&[seed; 32]).unwrap()
    }

    /// With the keys 1 and 2.
    fn read(jwt: &str) -> Result<Ticket, TicketFault> {
        verify(jwt, &[1, 2].map(|seed| key(seed).public_key().as_ref().try_into().unwrap()), NOW)
    }

    fn ticket(seed: u8, claim: &str, value: Value) -> String {
        let mut claims = json!({ "sub": "ada", "room": "arena", "exp": NOW + 1 });
        claims[claim] = value;
        sign(&claims, &key(seed)).unwrap()
    }

    fn with_header(header: &str) -> String {
        let good = ticket(1, "seat", json!(0));
        let claims = good.split('.').nth(1).unwrap();
        let signed = format!("{}.{claims}", BASE64_URL_SAFE_NO_PAD.encode(header));
        format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(key(1).sign(signed.as_bytes())))
    }

    #[test]
    fn a_ticket_of_any_of_the_keys_gives_its_claims() {
        let plain = read(&ticket(1, "iss", json!("a studio"))).unwrap();
        assert_eq!((&*plain.identity, &*plain.room), ("ada", "arena"));
        assert_eq!((plain.seat, plain.role, plain.is_expired), (None, Role::Player, false));
        let with = |claim, value| read(&ticket(2, claim, value)).unwrap();
        assert_eq!(with("seat", json!(63)).seat, Some(Seat::new(63)));
        assert_eq!(with("seat", Value::Null), plain);
        assert_eq!(with("name", json!("Åda")).name.as_deref(), Some("Åda"));
        assert_eq!(with("role", json!("referee")).role, Role::Referee);
        assert_eq!(with("nbf", json!(NOW + 30)), plain);
        assert_eq!(with("exp", json!(1_800_000_001.5)), plain);
        assert_eq!(with("exp", json!(u64::MAX)), plain);
        assert!(with("exp", json!(NOW)).is_expired);
    }

    #[test]
    fn each_fault_has_its_name() {
        let good = ticket(1, "seat", json!(0));
        let (signed, signature) = good.rsplit_once('.').unwrap();
        let other = ticket(1, "seat", json!(1));
        let changed = format!("{}.{signature}", other.rsplit_once('.').unwrap().0);
        for (jwt, fault) in [
            (" \n".into(), TicketFault::Missing),
            ("nonsense".into(), TicketFault::Malformed),
            ("é.é.é".into(), TicketFault::Malformed),
            (format!("{good}.more"), TicketFault::Malformed),
            (ticket(1, "name", json!("a".repeat(3000))), TicketFault::Malformed),
            (ticket(1, "exp", Value::Null), TicketFault::Malformed),
            (ticket(1, "sub", json!("")), TicketFault::Malformed),
            (ticket(1, "room", json!(7)), TicketFault::Malformed),
            (ticket(1, "seat", json!(64)), TicketFault::Malformed),
            (ticket(1, "role", json!("admin")), TicketFault::Malformed),
            (with_header(r#"{"alg":"EdDSA","crit":["b64"]}"#), TicketFault::Malformed),
            (with_header(r#"{"alg":"none"}"#), TicketFault::Unsigned),
            (format!("{signed}."), TicketFault::Unsigned),
            (signed.into(), TicketFault::Unsigned),
            (with_header(r#"{"alg":"HS256"}"#), TicketFault::WronglySigned),
            (changed, TicketFault::WronglySigned),
            (ticket(3, "exp", json!(0)), TicketFault::WronglySigned),
            (ticket(1, "nbf", json!(NOW + 31)), TicketFault::NotYetValid),
        ] {
            assert_eq!(read(&jwt), Err(fault), "{jwt}");
        }
    }

    #[test]
    fn no_ticket_that_is_cut_short_or_has_one_letter_changed_passes() {
        let good = ticket(1, "seat", json!(0));
        for place in 0..good.len() {
            let letter = if &good[place..=place] == "A" { "B" } else { "A" };
            assert!(read(&good[..place]).is_err());
            assert!(read(&[&good[..place], letter, &good[place + 1..]].concat()).is_err());
        }
    }
}
