//! Text and files, and the framing below the protocol.

use std::fmt::{Debug, Display};
use std::str::FromStr;
use std::sync::LazyLock;
use std::time::Duration;

use lockstride::net::{RelayKeys, RelayUrl};
use lockstride::state::snapshot;
use lockstride::world::map::{Map, Scenario};
use lockstride::{Fx, Save, SeatToken, Session};
use lockstride_proto::sim::Link;
use ring::digest::{SHA256, SHA256_OUTPUT_LEN, digest};

use crate::game::Tally;
use crate::matches::assert_plain;
use crate::script::{Script, edited};

const MAP: &str = "type octile\nheight 3\nwidth 4\nmap\n....\n.@T.\n....\n";
const SCENARIO: &str = "version 1\n0\tsmall.map\t4\t3\t0\t0\t3\t2\t5.00000000\n";
const KEYS: &[u8] = include_bytes!("../../crates/lockstride-net/src/tests/format-1.keys");
const REQUEST: &str = "GET /connect/1 HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\n\
    Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";

/// The signature and the format's version.
const SAVE_HEAD_BYTES: usize = 16;

static SAVE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut session = Session::<Tally>::builder().seed(1).solo(7).unwrap();
    play(&mut session);
    session.save().unwrap().to_bytes().unwrap()
});

/// Reads the input as one of the formats.
pub fn formats(input: &[u8]) {
    let mut script = Script(input);
    let choice = script.byte();
    let text = |script: Script<'_>, sample: &str| {
        String::from_utf8_lossy(&script.rest_or_edited(sample.as_bytes())).into_owned()
    };
    let hex = "0123456789abcdef";
    match choice % 12 {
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
        7 => resume(&script.rest_or_edited(&SAVE)),
        8 => resume(&save_with_mended_checksums(script)),
        9 => lockstride_net::fuzzing::http_request(&script.rest_or_edited(REQUEST.as_bytes())),
        10 => lockstride_net::fuzzing::http3_frames(script.0),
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

fn plain<T>(result: Result<T, impl Display>) {
    if let Err(error) = result {
        assert_plain(&error.to_string());
    }
}

/// The real save, with edits to each chunk's content or to its packed form.
fn save_with_mended_checksums(mut script: Script<'_>) -> Vec<u8> {
    let (head, mut rest) = SAVE.split_at(SAVE_HEAD_BYTES);
    let (mut file, mut checksum) = (head.to_vec(), snapshot::hash(head));
    while let Some((&[kind, goes_on, lengths @ ..], after)) = rest.split_first_chunk::<10>() {
        let length = |at: usize| u32::from_le_bytes(lengths.as_chunks().0[at]) as usize;
        let content = lz4_flex::block::decompress(&after[..length(1)], length(0)).unwrap();
        rest = &after[length(1) + size_of::<u64>()..];

        let content = edited(&content, script.run());
        let packed = edited(&lz4_flex::block::compress(&content), script.run());
        let lengths = [content.len(), packed.len()].map(|length| (length as u32).to_le_bytes());
        let chunk = [&[kind, goes_on], lengths.as_flattened(), &packed].concat();
        checksum = snapshot::chain(checksum, snapshot::hash(&chunk));
        file.extend(chunk);
        file.extend(checksum.to_le_bytes());
    }
    file
}

fn resume(file: &[u8]) {
    let Ok(save) = Save::from_bytes(file) else { return };
    match Session::<Tally>::builder().seed(1).resume(&save).and_then(|resumed| resumed.solo()) {
        Ok(mut session) => play(&mut session),
        error => plain(error),
    }
}

fn play(session: &mut Session<Tally>) {
    (0..3).for_each(|frame| plain(session.update(Duration::from_millis(100) * frame)));
}
