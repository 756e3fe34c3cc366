//! The format, record by record.

use lockstride_state::snapshot;

use super::*;
use crate::container::{Kind, Packer};

const GOLDEN: &[u8] = include_bytes!("../golden/format-1.lockstride");

fn seats() -> Vec<SeatRecord> {
    vec![SeatRecord { name: "Red".into(), settings: vec![3], ..SeatRecord::default() }]
}

fn machine() -> Machine {
    Machine { platform: "z80".into(), build: "first".into() }
}

fn header() -> Header {
    let identity = IdentityRecord { game: "duel".into(), version: 3, rules_revision: 1 };
    Header {
        identity,
        kind: FileKind::Report,
        tick_rate: 20,
        snapshot_interval: 1,
        machine: machine(),
    }
}

fn start() -> StartRecord {
    StartRecord { seed: 9, tick_rate: 20, seats: seats(), hash: Some(5) }
}

fn tick(tick: u64, hash: Option<u64>) -> TickRecord {
    let seats = seats().into_iter().map(|seat| (0, seat)).filter(|_| tick == 1).collect();
    TickRecord { tick, tick_rate: 20, seats, commands: vec![(0, vec![tick as u8; 3])], hash }
}

fn chat() -> MessageRecord {
    MessageRecord { tick: 3, from: None, to: None, body: MessageBody::Chat("gg".into()) }
}

fn keyframe(tick: u64, arrival: Arrival) -> Keyframe {
    Keyframe { tick, hash: 7, seats: seats(), arrival }
}

fn findings() -> Findings {
    let side = |seats| SideRecord { seats, machine: machine() };
    Findings {
        verdict: VerdictRecord::Repeated,
        last_equal: Some(10),
        first_different: 11,
        compared: Some(11),
        sides: [side(0b101), side(0b010)],
        differences: vec![FieldDifference::new("units.x[317]", "12.5", "12.25")],
        has_more: false,
    }
}

/// A file with every kind of record.
fn sample() -> Vec<u8> {
    let mut draft = Draft::new(&header(), b"setup");
    draft.start(&start());
    (0..2).for_each(|number| draft.tick(&tick(number, Some(number))));
    draft.keyframe(&keyframe(2, Arrival::Played), b"played");
    (2..6).for_each(|number| draft.tick(&tick(number, None)));
    draft.message(&chat());
    draft.keyframe(&keyframe(10, Arrival::Loaded { sound_until: Some(4) }), b"loaded");
    draft.tick(&tick(10, None));
    draft.desync(&findings(), Some([b"kept", b"repaired"]));
    draft.end(Some(b"won"));
    draft.into_bytes().unwrap()
}

#[test]
fn a_file_of_format_1_reads_whole() {
    let file = MatchFile::open(GOLDEN.into()).unwrap();
    let segments = file.segments();
    assert_eq!((file.header(), &file.setup().unwrap()[..]), (Some(&header()), &b"setup"[..]));
    assert_eq!(segments.iter().map(Segment::span).collect::<Vec<_>>(), [(0, 4), (10, 11)]);
    assert_eq!(file.start(segments[0].entry_before(1)).unwrap(), Some(start()));
    let played = file.keyframe(segments[0].entry_before(3)).unwrap();
    assert_eq!(played, (keyframe(2, Arrival::Played), b"played".to_vec()));
    let mut ticks = file.ticks_from(&segments[0], 1).unwrap().unwrap();
    assert_eq!(ticks.next_tick().unwrap(), tick(1, Some(1)));
    assert!(file.ticks_from(&segments[0], 4).unwrap().is_none());
    assert_eq!(file.messages(), [chat()]);
    assert_eq!(file.findings(), Some(&findings()));
    assert_eq!(file.desync_state(Side::Repaired).unwrap().unwrap(), b"repaired");
    assert_eq!(file.outcome(), Some(&b"won"[..]));
}

/// Unpacked, as the packed bytes may change with the compressor.
fn records(bytes: &[u8]) -> Vec<(Kind, Vec<u8>)> {
    let mut scanner = container::Scanner::new(bytes).unwrap();
    let places = std::iter::from_fn(|| scanner.next_record().ok());
    places.map(|place| (place.kind, place.unpack(bytes).unwrap())).collect()
}

#[test]
fn this_program_writes_the_records_that_format_1_has_as_it_did() {
    assert_eq!(records(&sample()), records(GOLDEN));
}

#[test]
fn a_record_of_several_chunks_reads_back_and_is_compressed() {
    let setup: Vec<u8> = (0..2_500_000).map(|i| (i % 251) as u8).collect();
    let mut draft = Draft::new(&header(), &setup);
    draft.start(&start());
    let bytes = draft.into_bytes().unwrap();
    assert!(bytes.len() < 50_000);
    assert_eq!(MatchFile::open(bytes).unwrap().setup().unwrap(), setup);
}

#[test]
fn a_file_that_ends_in_zeros_reads_as_if_it_were_cut_off_where_they_begin() {
    let whole = sample();
    let summary = |bytes: Vec<u8>| match MatchFile::open(bytes) {
        Ok(file) => Ok((file.span(), file.is_complete())),
        Err(error) => Err(matches!(error, FileError::Incomplete { .. })),
    };
    for kept in 16..=whole.len() {
        let mut zeroed = whole[..kept].to_vec();
        zeroed.resize(whole.len() + 100, 0);
        // Some of the zeros may be the right bytes.
        let right = whole.iter().zip(&zeroed).take_while(|(one, other)| one == other).count();
        assert_eq!(summary(zeroed), summary(whole[..right].to_vec()), "{kept}");
    }
}

#[test]
fn zeros_hide_no_damage_before_them() {
    let mut bytes = sample();
    let length = bytes.len();
    bytes[length - 2..].fill(0);
    assert!(!MatchFile::open(bytes.clone()).unwrap().is_complete());
    bytes[length - 9] ^= 1;
    assert!(matches!(MatchFile::open(bytes), Err(FileError::Damaged { .. })));
}

#[test]
fn a_loaded_state_that_replaces_the_start_is_a_gap() {
    let gaps = |has_start: bool, loaded: u64| {
        let mut draft = Draft::new(&header(), b"");
        if has_start {
            draft.start(&start());
        }
        draft.keyframe(&keyframe(loaded, Arrival::Loaded { sound_until: None }), b"");
        draft.tick(&tick(loaded, None));
        let file = MatchFile::open(draft.into_bytes().unwrap()).unwrap();
        file.gaps().map(|gap| (gap.start, gap.end)).collect::<Vec<_>>()
    };
    assert_eq!(gaps(true, 30), [(0, 30)]);
    assert_eq!(gaps(false, 0), [(0, 0)]);
    // A late joiner's file claims no more than it has.
    assert_eq!(gaps(false, 30), []);
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let mut bytes = sample();
    bytes[12] = 9;
    let error = MatchFile::open(bytes).err().unwrap().to_string();
    assert_eq!(error, "the file has format 9, and this program reads formats up to 2");
}

#[test]
fn a_record_that_a_later_release_has_added_is_refused_by_name() {
    let mut bytes = Vec::new();
    let mut packer = Packer::new(&mut bytes);
    packer.pack(Kind::End, &[], &mut bytes).unwrap();
    let (chunk, checksum) = (16, bytes.len() - 8);
    bytes[chunk] = 200;
    let head_check = snapshot::hash(&bytes[chunk..][..10]) as u32;
    bytes[chunk + 10..][..4].copy_from_slice(&head_check.to_le_bytes());
    let sum = snapshot::chain(0, snapshot::hash(&bytes[chunk..checksum]));
    bytes[checksum..].copy_from_slice(&sum.to_le_bytes());
    assert!(matches!(MatchFile::open(bytes), Err(FileError::NewerRecord { kind: 200 })));
}

#[test]
fn records_that_are_whole_but_make_no_sense_are_damage() {
    let damage = |add: &dyn Fn(&mut Draft)| {
        let mut draft = Draft::new(&header(), b"");
        add(&mut draft);
        draft.end(None);
        MatchFile::open(draft.into_bytes().unwrap()).err().unwrap().to_string()
    };
    let after_start = |add: &dyn Fn(&mut Draft)| {
        damage(&|draft| {
            draft.start(&start());
            add(draft);
        })
    };
    assert!(damage(&|_| {}).ends_with("the end is malformed: it is out of place"));
    assert!(
        after_start(&|draft| draft.tick(&tick(1, None)))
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

const DISPUTED: &[u8] = include_bytes!("../golden/format-2-disputed.lockstride");
const FORK: &[u8] = include_bytes!("../golden/format-2-fork.lockstride");
const HOSTS_JOURNAL: &[u8] = include_bytes!("../golden/format-1-host.journal");
const JOURNAL: &[u8] = include_bytes!("../golden/format-1.journal");
const JOURNALS_SETUP: &[u8] = include_bytes!("../golden/format-1.setup");

fn dispute() -> DisputeRecord {
    DisputeRecord { tick: 3, sides: vec![(0b01, Some(30)), (0b10, None)] }
}

/// Its writer took ticks 2 and 3 back, and ran them again.
fn disputed_sample() -> Vec<u8> {
    let mut draft = Draft::new(&Header { kind: FileKind::Replay, ..header() }, b"setup");
    draft.start(&start());
    (0..4).for_each(|number| draft.tick(&tick(number, Some(number))));
    draft.rewind(Some(2));
    (2..5).for_each(|number| draft.tick(&tick(number, Some(10 * number))));
    draft.dispute(&dispute());
    draft.end(None);
    draft.into_bytes().unwrap()
}

#[test]
fn a_rewind_takes_ticks_back_and_a_dispute_is_kept() {
    assert_eq!(records(&disputed_sample()), records(DISPUTED));
    let file = MatchFile::open(DISPUTED.into()).unwrap();
    assert_eq!((file.span(), file.gaps().count(), file.dispute()), ((0, 5), 0, Some(&dispute())));
    let hash_of = |tick| {
        file.ticks_from(&file.segments()[0], tick).unwrap().unwrap().next_tick().unwrap().hash
    };
    assert_eq!([0, 1, 2, 3, 4].map(hash_of), [0, 1, 20, 30, 40].map(Some));
}

#[test]
fn a_fork_stays_one() {
    let mut draft = Draft::new(&Header { kind: FileKind::Replay, ..header() }, b"setup");
    draft.start(&start());
    draft.tick(&tick(0, Some(0)));
    draft.fork(true);
    draft.end(None);
    let bytes = draft.into_bytes().unwrap();
    assert_eq!(records(&bytes), records(FORK));
    assert!(MatchFile::open(FORK.into()).unwrap().is_fork());
}

fn cover() -> Cover {
    Cover {
        standby: None,
        protocol: 2,
        identity: header().identity,
        layout: 77,
        token: "token".into(),
        room: "hall".into(),
        ticket: Some("a.b.c".into()),
        invite: Some("https://relay.example/room/hall".into()),
        host: Some(HostRecord::Listener([7; 32])),
        names: vec!["Red".into(), String::new()],
        tick: 200,
        tick_rate: 20,
        stage: RoomStage::Started,
    }
}

fn journal_sample() -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut packer = JournalPacker::begin(&cover(), Some(b"state"), &mut bytes).unwrap();
    [b"one", b"two"].iter().for_each(|entries| packer.add(*entries, &mut bytes).unwrap());
    bytes
}

#[test]
fn a_journal_of_format_1_reads_whole_and_any_cut_of_it_up_to_there() {
    assert_eq!(records(&journal_sample()), records(JOURNAL));
    assert_eq!(records(&JournalPacker::pack_setup(b"setup").unwrap()), records(JOURNALS_SETUP));
    assert!(Cover::read(JOURNAL) == Some(cover()));
    for length in 0..JOURNALS_SETUP.len() {
        assert_eq!(JournalBody::read(&JOURNALS_SETUP[..length], JOURNAL).setup, None);
    }
    let joined = |length| {
        let JournalBody { setup, base, entries } =
            JournalBody::read(JOURNALS_SETUP, &JOURNAL[..length]);
        String::from_utf8([setup.unwrap_or_default(), base.unwrap_or_default(), entries].concat())
            .unwrap()
    };
    let mut bodies: Vec<String> = (0..=JOURNAL.len()).map(joined).collect();
    bodies.dedup();
    assert_eq!(bodies, ["setup", "setupstate", "setupstateone", "setupstateonetwo"]);
}

#[test]
fn a_journal_keeps_what_starts_a_relay_on_the_network_again() {
    let relay = |address: &str, advertised: Option<&str>| HostRecord::Network {
        address: address.into(),
        advertised: advertised.map(Into::into),
        keys: b"keys".into(),
    };
    let host = Some(relay("0.0.0.0:7451", Some("home.example")));
    let cover = Cover { host, standby: Some(relay("[::]:4000", None)), ..cover() };
    let mut bytes = Vec::new();
    JournalPacker::begin(&cover, None, &mut bytes).unwrap();
    assert_eq!(records(&bytes), records(HOSTS_JOURNAL));
    assert!(Cover::read(HOSTS_JOURNAL) == Some(cover));
}
