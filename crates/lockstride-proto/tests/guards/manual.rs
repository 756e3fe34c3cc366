//! `docs/protocol.md` gives the real types and the real bytes.

use lockstride_proto::{
    Audience, Channel, Claim, Control, Dispute, DisputeSide, Ending, Identity, Limited, ListedRoom,
    MatchResult, Message, Mismatch, Opening, Pacing, PauseBudget, Payload, PlayerReport, Refusal,
    RoomOptions, RoomPage, Seat, SeatInfo, SeatStatus, SignedResult, SlowMachine, Target, Tempo,
    TicketFault, Transcript, Verdict,
};
use serde::de::value::Error;
use serde::de::{Deserialize, Deserializer, Error as _, Visitor};

use crate::player;
use crate::stage::{Direction, Stage, seats};
use crate::wire::*;

const MANUAL: &str = include_str!("../../../../docs/protocol.md");

/// The blocks fenced as `bytes`. Each starts with its direction and channel, and in each further
/// line the words start after two spaces.
fn examples() -> impl Iterator<Item = (Direction, Channel, Vec<u8>)> {
    MANUAL.split("```bytes\n").skip(1).map(|block| {
        let mut lines = block.lines().take_while(|&line| line != "```");
        let title = lines.next().unwrap();
        let direction = if title.starts_with("peer →") { Direction::Up } else { Direction::Down };
        let channel = if title.ends_with("datagram") { Channel::Datagram } else { Channel::Stream };
        let digits = lines.flat_map(|line| line.split("  ").next().unwrap().split_whitespace());
        (direction, channel, digits.map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect())
    })
}

#[test]
fn the_example_is_what_a_real_peer_and_a_real_relay_say() {
    let mut stage = Stage::new();
    stage.transcript = Some(Vec::new());
    let mut config = player::config(&seats(1));
    config.claims[0].name = "Ann".into();
    let player = stage.add_player(config);
    stage.run_ms(200);
    stage[player].peer.send(Seat::new(0), b"go".into()).unwrap();
    stage.run_ms(100);
    stage[player].peer.leave();
    stage.run_ms(50);

    let real = stage.transcript.unwrap();
    let listing: String = real.iter().map(|message| format!("{message:02x?}\n")).collect();
    let mut rest = real.iter();
    let found = examples().take_while(|example| rest.any(|message| message == example)).count();
    assert_eq!(found, examples().count(), "example {found} is not among:\n{listing}");
    assert!(found >= 8, "{listing}");
}

/// Checks a type's definition in the manual against the names that serde has for it.
struct Proofreader;

impl Proofreader {
    fn check(kind: &str, name: &str, parts: impl Iterator<Item = String>) -> Error {
        let start = format!("\n{kind} {name} {{");
        let (_, rest) = MANUAL.split_once(&start).unwrap_or_else(|| panic!("{name} is missing"));
        let ends =
            ["\nstruct ", "\nenum ", "\n```"].map(|end| rest.find(end).unwrap_or(rest.len()));
        let mut definition = &rest[..ends.into_iter().min().unwrap()];
        for part in parts {
            let found = definition.split_once(&part);
            definition = found.unwrap_or_else(|| panic!("{name} lacks{part}, or has it early")).1;
        }
        Error::custom("checked")
    }
}

impl<'de> Deserializer<'de> for Proofreader {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::custom("neither a struct nor an enum"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &str,
        fields: &[&str],
        _: V,
    ) -> Result<V::Value, Error> {
        Err(Self::check("struct", name, fields.iter().map(|field| format!(" {field}:"))))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &str,
        variants: &[&str],
        _: V,
    ) -> Result<V::Value, Error> {
        let numbered =
            variants.iter().enumerate().map(|(number, name)| format!(" {number} {name}"));
        Err(Self::check("enum", name, numbered))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map identifier ignored_any
    }
}

#[test]
fn every_type_has_its_fields_in_order_and_its_variants_by_number() {
    macro_rules! proofread {
        ($($name:ident)*) => {
            $(assert_eq!($name::deserialize(Proofreader).unwrap_err().to_string(), "checked");)*
        };
    }
    proofread! {
        Action Audience Removal Batch BlobInfo Change RoomInfo Claim Control RelayFrame Header Hello Identity
        Incarnation PeerFrame Intent Ledger Limited Link Lobby Message Opening Input Pacing Payload
        PlayerReport Refusal RelayMessage PeerMessage RoomOptions RoomSpec Roster Mismatch SeatInfo SeatRecord
        SeatStatus SlowMachine Tempo Token Turn Verdict BlobKind Welcome
        LobbySeal PauseBudget SetAside Target Visit
        Ending MatchResult SignedResult Transcript
        Anchor Dispute DisputeSide OwnState SealedDispute Warrant
        Greeting Question Answer Search RoomPage ListedRoom TicketFault Whereabouts Holder Statement
        Charter Handover Means Pledge Point SignedCharter Site Succession Support Tenure Version Voter
    }
}
