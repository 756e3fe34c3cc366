//! The format, record by record.

use lockstride_proto::{
    Audience, Identity, MatchStart, Message, Payload, Seat, SeatInfo, SeatSet, TickInput, Verdict,
};

use super::*;
use crate::container::{Kind, Packer};

const GOLDEN: &[u8] = include_bytes!("../golden/format-1.lockstride");

fn seats() -> Vec<SeatInfo> {
    vec![SeatInfo { name: "Red".into(), settings: vec![3], ..SeatInfo::default() }]
}

fn machine() -> Machine {
    Machine { platform: "z80".into(), build: "first".into() }
}

fn header() -> Header {
    let identity = Identity { game: "duel".into(), version: 3, rules_revision: 1 };
    Header {
        identity,
        kind: FileKind::Report,
        tick_rate: 20,
        snapshot_interval: 1,
        machine: machine(),
    }
}

fn start() -> StartRecord {
    StartRecord { start: MatchStart { seed: 9, rate: 20, seats: seats() }, hash: Some(5) }
}

fn input(tick: u64) -> TickInput {
    let seats =
        seats().into_iter().map(|info| (Seat::new(0), info)).filter(|_| tick == 1).collect();
    TickInput { tick, rate: 20, seats, commands: vec![(Seat::new(0), vec![tick as u8; 3])] }
}

fn keyframe(tick: u64, arrival: Arrival) -> Keyframe {
    Keyframe { tick, hash: 7, seats: seats(), arrival }
}

fn findings() -> Findings {
    let side = |seats: &[u8]| {
        DesyncSide::new(seats.iter().map(|&n| Seat::new(n)).collect::<SeatSet>(), machine())
    };
    Findings {
        verdict: Verdict::Repeated,
        last_equal: Some(10),
        first_different: 11,
        compared: Some(11),
        sides: [side(&[0, 2]), side(&[1])],
        differences: vec![FieldDifference::new("units.x[317]", "12.5", "12.25")],
        has_more: false,
    }
}

/// A file with every kind of record.
fn sample() -> Vec<u8> {
    let mut draft = Draft::new(&header(), b"setup");
    draft.start(&start());
    (0..2).for_each(|tick| draft.tick(&input(tick), Some(tick)));
    draft.keyframe(&keyframe(2, Arrival::Played), b"played");
    (2..6).for_each(|tick| draft.tick(&input(tick), None));
    draft.message(3, &Message::new(None, Audience::Everyone, Payload::Chat("gg".into())).unwrap());
    draft.keyframe(&keyframe(10, Arrival::Loaded { sound_until: Some(4) }), b"loaded");
    draft.tick(&input(10), None);
    draft.desync(&findings(), Some([b"kept", b"repaired"]));
    draft.end(Some(b"won"));
    draft.into_bytes().unwrap()
}

#[test]
fn a_file_of_format_1_reads_whole() {
    let replay = Replay::from_bytes(GOLDEN).unwrap();
    let (file, segments) = (replay.file(), replay.file().segments());
    assert_eq!((replay.header(), &file.setup().unwrap()[..]), (&header(), &b"setup"[..]));
    assert_eq!(segments.iter().map(Segment::span).collect::<Vec<_>>(), [(0, 4), (10, 11)]);
    assert_eq!(file.start(segments[0].origin_before(1).1).unwrap(), Some(start()));
    let played = file.keyframe(segments[0].origin_before(3).1).unwrap();
    assert_eq!(played, (keyframe(2, Arrival::Played), b"played".to_vec()));
    let mut ticks = file.ticks_from(&segments[0], 1).unwrap().unwrap();
    assert_eq!(ticks.next_tick().unwrap(), (input(1), Some(1)));
    assert!(file.ticks_from(&segments[0], 4).unwrap().is_none());
    assert!(replay.chat().map(|line| (line.tick, line.text)).eq([(3, "gg")]));
    assert_eq!(replay.desync().unwrap().findings(), &findings());
    assert_eq!(
        replay.desync().unwrap().to_string(),
        "tick 10  units.x[317]  12.5 (peers 0, 2)  12.25 (peer 1)"
    );
    assert_eq!(file.desync_state(Side::Repaired).unwrap().unwrap(), b"repaired");
    assert_eq!(file.outcome(), Some(&b"won"[..]));
}

#[test]
fn this_program_writes_the_records_of_format_1() {
    // The packed bytes may change with the compressor.
    let records = |bytes: &[u8]| {
        let mut scanner = container::Scanner::new(bytes).unwrap();
        let places = std::iter::from_fn(|| scanner.next_record().ok());
        places.map(|place| (place.kind, place.unpack(bytes).unwrap())).collect::<Vec<_>>()
    };
    assert_eq!((records(&sample()), FORMAT_VERSION), (records(GOLDEN), 1));
}

#[test]
fn a_record_of_several_chunks_reads_back_and_is_compressed() {
    let setup: Vec<u8> = (0..2_500_000).map(|i| (i % 251) as u8).collect();
    let mut draft = Draft::new(&header(), &setup);
    draft.start(&start());
    let bytes = draft.into_bytes().unwrap();
    assert!(bytes.len() < 50_000);
    assert_eq!(Replay::from_bytes(bytes).unwrap().file().setup().unwrap(), setup);
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let mut bytes = sample();
    bytes[12] = 9;
    let error = Replay::from_bytes(bytes).unwrap_err().to_string();
    assert_eq!(error, "the file has format 9, and this program reads formats up to 1");
}

#[test]
fn records_that_are_whole_but_make_no_sense_are_damage() {
    let damage = |add: &dyn Fn(&mut Draft)| {
        let mut draft = Draft::new(&header(), b"");
        add(&mut draft);
        draft.end(None);
        Replay::from_bytes(draft.into_bytes().unwrap()).unwrap_err().to_string()
    };
    let after_start = |add: &dyn Fn(&mut Draft)| {
        damage(&|draft| {
            draft.start(&start());
            add(draft);
        })
    };
    assert!(damage(&|_| {}).ends_with("the end is malformed: it is out of place"));
    assert!(
        after_start(&|draft| draft.tick(&input(1), None))
            .ends_with("it doesn't follow the tick before")
    );
    assert!(
        after_start(&|draft| draft.keyframe(&keyframe(1, Arrival::Played), b""))
            .ends_with("no ticks lead to it")
    );
    let backwards = Findings { compared: Some(3), ..findings() };
    assert!(
        after_start(&|draft| draft.desync(&backwards, None))
            .ends_with("its ticks are out of order")
    );
    let mut steering = keyframe(0, Arrival::Played);
    steering.seats[0].name = "\u{1b}[2J".into();
    assert!(
        after_start(&|draft| draft.keyframe(&steering, b"")).ends_with("control character U+001B")
    );
}

#[test]
fn a_record_beyond_its_limit_is_not_written() {
    let mut bytes = Vec::new();
    let error = Packer::new(&mut bytes).pack(Kind::Header, &[0; 70_000], &mut bytes).unwrap_err();
    assert_eq!(error.to_string(), "the header is larger than the limit of 65536 bytes");
}

#[test]
fn an_existing_file_is_never_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("match.lockstride");
    write_new(&path, GOLDEN).unwrap();
    assert!(write_new(&path, b"other").unwrap_err().to_string().contains("match.lockstride"));
    assert_eq!(read_file(&path).unwrap(), GOLDEN);
}
