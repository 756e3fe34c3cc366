//! Text, keys and maps, and the framing below the protocol.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use lockstride::net::{RelayKeys, RelayUrl};
use lockstride::world::map::{Map, Scenario};
use lockstride::{Fx, SeatToken};
use lockstride_proto::sim::Link;
use ring::digest::{SHA256, SHA256_OUTPUT_LEN, digest};

use crate::script::Script;
use crate::text::plain;

const MAP: &str = "type octile\nheight 3\nwidth 4\nmap\n....\n.@T.\n....\n";
const SCENARIO: &str = "version 1\n0\tsmall.map\t4\t3\t0\t0\t3\t2\t5.00000000\n";
const KEYS: &[u8] = include_bytes!("../../crates/lockstride-net/src/tests/format-1.keys");
const REQUEST: &str = "GET /connect/1 HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\n\
    Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";

/// Reads the input as one of the formats.
pub fn formats(input: &[u8]) {
    let mut script = Script(input);
    let choice = script.byte();
    let text = |script: Script<'_>, sample: &str| {
        String::from_utf8_lossy(&script.rest_or_edited(sample.as_bytes())).into_owned()
    };
    let hex = "0123456789abcdef";
    match choice % 10 {
        0 => {
            let sample = format!("https://[::1]:7450/key/{}/room/a%20b", hex.repeat(4));
            reads_back::<RelayUrl>(&text(script, &sample));
        }
        1 => {
            reads_back::<SeatToken>(&text(script, &format!("lockstride-seat-1-{}", hex.repeat(5))))
        }
        2 => reads_back::<Fx>(&text(script, "-12.5")),
        3 => drop(text(script, "rtt=100,jitter=10,loss=2,kbps=28.8").parse::<Link>()),
        4 => plain(Map::parse(&text(script, MAP))),
        5 => plain(Scenario::parse(&text(script, SCENARIO), &Map::parse(MAP).unwrap())),
        6 => {
            let mut bytes = script.rest_or_edited(&KEYS[..KEYS.len() - SHA256_OUTPUT_LEN]);
            plain(RelayKeys::from_bytes(&bytes));
            bytes.extend(digest(&SHA256, &bytes).as_ref());
            plain(RelayKeys::from_bytes(&bytes));
        }
        7 => lockstride_net::fuzzing::http_request(&script.rest_or_edited(REQUEST.as_bytes())),
        8 => lockstride_net::fuzzing::http3_frames(script.0),
        _ => {
            let messages = std::iter::from_fn(|| (!script.0.is_empty()).then(|| script.run()));
            lockstride_net::fuzzing::websocket_messages(messages);
        }
    }
}

/// What is accepted prints as text that reads as the same.
fn reads_back<T: FromStr<Err: Display> + Display + Debug + PartialEq>(text: &str) {
    match text.parse::<T>() {
        Ok(value) => assert_eq!(value.to_string().parse().ok(), Some(value)),
        error => plain(error),
    }
}
