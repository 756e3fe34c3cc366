//! The relay signs a finished match, and a replay that says anything else fails that signature.

use lockstride::net::{PublicKey, RelayLimits};
use lockstride::{Pacing, Replay, SeatSet, SessionBuilder, SignatureError, SlowMachine};
use lockstride_replay::{
    Arrival, Draft, Header, Keyframe, SignatureRecord, StartRecord, StatusRecord, TickRecord,
};
use lockstride_sim::{Death, Lie, Order, Ranked, Table, Tally, Tape, link, millis, seconds};

const GOLDEN: &[u8] =
    include_bytes!("../../../lockstride-replay/golden/format-2-signed.lockstride");
const GOLDEN_KEY: &str = "36fe39330c191be1559d075c166de4ea82ee65b5bf38ca602ae7e23e0b500c4f";

type Builder = SessionBuilder<Tally>;
type Change = fn(&mut Parts);

/// Three players in play, of whom the last leaves, so that the game adds its neutral command.
fn played(options: fn(Builder) -> Builder) -> Ranked {
    let mut ranked = Ranked::new(1, RelayLimits::default(), move |it| options(it.seats(3)));
    for _ in 0..3 {
        ranked.add_player(link("rtt=60"), None);
    }
    ranked.run_for(seconds(2));
    ranked.rig[2].leave();
    ranked.run_for(seconds(1));
    ranked
}

/// A file's records, to change and to write again with the right checksums.
#[derive(Clone)]
struct Parts {
    header: Header,
    setup: Vec<u8>,
    start: StartRecord,
    ticks: Vec<TickRecord>,
    keyframe: Option<Keyframe>,
    signature: Option<SignatureRecord>,
    outcome: Vec<u8>,
}

impl Parts {
    fn of(replay: &Replay) -> Self {
        let (file, segment) = (replay.file(), &replay.file().segments()[0]);
        let tick = |tick| file.ticks_from(segment, tick).unwrap().unwrap().next_tick().unwrap();
        Self {
            header: replay.header().clone(),
            setup: file.setup().unwrap(),
            start: file.start(segment.first_entry()).unwrap().unwrap(),
            ticks: (0..*replay.ticks().end()).map(tick).collect(),
            keyframe: None,
            signature: file.signature().copied(),
            outcome: file.outcome().unwrap().into(),
        }
    }

    fn write(&self) -> Replay {
        let mut draft = Draft::new(&self.header, &self.setup);
        draft.start(&self.start);
        self.ticks.iter().for_each(|tick| draft.tick(tick));
        self.keyframe.iter().for_each(|keyframe| draft.keyframe(keyframe, &[]));
        self.signature.iter().for_each(|signature| draft.signature(signature));
        draft.end(Some(&self.outcome));
        Replay::from_bytes(draft.into_bytes().unwrap()).unwrap()
    }

    fn with_commands(&mut self) -> &mut TickRecord {
        self.ticks.iter_mut().find(|tick| !tick.commands.is_empty()).unwrap()
    }

    fn leaving(&mut self) -> &mut TickRecord {
        let has_it =
            |it: &&mut TickRecord| it.seats.iter().any(|it| it.1.status == StatusRecord::Left);
        self.ticks.iter_mut().find(has_it).unwrap()
    }
}

#[test]
fn every_players_recording_has_the_same_signature_however_the_turns_were_cut() {
    let options: [fn(Builder) -> Builder; 4] = [
        |builder| builder,
        |builder| builder.ticks_per_turn(9).predict(true),
        |builder| builder.pacing(Pacing::Strict).snapshot_interval(7),
        |builder| builder.slow_machine(SlowMachine::LowersRateTo(10)),
    ];
    for options in options {
        let mut ranked = played(options);
        ranked.rig.set_tick_cost(1, millis(60));
        ranked.run_for(seconds(4));
        ranked.finish_by(0);
        for peer in 0..2 {
            let signed = ranked.replay(peer).check_signature(ranked.rig.relay_key()).unwrap();
            assert_eq!(Some(signed), ranked.rig[0].signature());
            assert_eq!(signed.witnesses().to_string(), "seats 0, 1");
            assert!(signed.is_of_room("rig") && !signed.is_of_room("other"));
        }
    }
}

#[test]
fn a_replay_with_anything_changed_fails_its_signature() {
    let mut ranked = played(|builder| builder);
    ranked.finish_by(0);
    let (parts, key) = (Parts::of(&ranked.replay(0)), ranked.rig.relay_key());
    parts.write().check_signature(key).unwrap();

    let changes: [(&str, Change); 21] = [
        ("commands differ", |it| *it.with_commands().commands[0].1.last_mut().unwrap() ^= 1),
        ("commands differ", |it| it.with_commands().commands[0].0 ^= 1),
        ("commands differ", |it| drop(it.with_commands().commands.pop())),
        ("commands differ", |it| it.ticks[0].commands.push((0, vec![1]))),
        ("commands differ", |it| it.leaving().commands.last_mut().unwrap().1[1] = 5),
        ("commands differ", |it| drop(it.leaving().commands.pop())),
        ("commands differ", |it| drop(it.ticks.pop())),
        ("commands differ", |it| it.ticks[9].tick_rate = 10),
        ("seed", |it| it.start.seed ^= 1),
        ("setup", |it| it.setup[0] ^= 1),
        ("setup", |it| it.header.identity.version += 1),
        ("players", |it| it.start.seats[1].name = "Eve".into()),
        ("players", |it| it.ticks[0].seats[1].1.identity = Some("eve".into())),
        ("other players", |it| {
            let mut seats = it.start.seats.clone();
            seats[0].identity = Some("eve".into());
            let tick = it.ticks.len() as u64;
            it.keyframe = Some(Keyframe { tick, hash: 0, seats, arrival: Arrival::Played });
        }),
        ("other players", |it| {
            let (tick, seats) = (
                it.ticks.len() as u64,
                it.ticks[0].seats[..1].iter().map(|seat| seat.1.clone()).collect(),
            );
            it.keyframe = Some(Keyframe { tick, hash: 0, seats, arrival: Arrival::Played });
        }),
        ("other players", |it| {
            let (tick, mut seats) = (it.ticks.len() as u64, it.start.seats.clone());
            seats[0].status = it.leaving().seats[0].1.status;
            it.keyframe = Some(Keyframe { tick, hash: 0, seats, arrival: Arrival::Played });
        }),
        ("last hash", |it| it.ticks.last_mut().unwrap().hash = Some(1)),
        ("outcome", |it| it.outcome[0] ^= 1),
        ("forged", |it| it.signature.as_mut().unwrap().witnesses = None),
        ("forged", |it| it.signature.as_mut().unwrap().signature[1][0] ^= 1),
        ("no signature", |it| it.signature = None),
    ];
    for (number, (expected, change)) in changes.into_iter().enumerate() {
        let mut changed = parts.clone();
        change(&mut changed);
        let error = changed.write().check_signature(key).unwrap_err().to_string();
        assert!(error.contains(expected), "change {number}: {error}");
    }
    let stranger = Ranked::new(2, RelayLimits::default(), |builder| builder).rig.relay_key();
    let error = parts.write().check_signature(stranger).unwrap_err();
    assert!(matches!(error, SignatureError::OtherRelay(signer) if signer == key));
}

#[test]
fn a_relay_that_restarts_in_the_match_and_at_its_end_signs_it_all() {
    let mut ranked = played(|builder| builder);
    ranked.rig.start_relay();
    ranked.run_for(seconds(5));
    ranked.rig[0].send(Order::End).unwrap();
    ranked.wait_until(|rig| rig[0].outcome().is_some());
    ranked.rig.start_relay();
    ranked.wait_until(|rig| rig[0].status().is_over());
    ranked.replay(0).check_signature(ranked.rig.relay_key()).unwrap();
}

#[test]
fn a_recording_that_begins_late_has_the_signature_and_cannot_show_it_right() {
    let mut ranked = played(|builder| builder);
    ranked.run_for(seconds(10));
    ranked.end(1, Death::Killed);
    ranked.restart(1);
    ranked.run_for(seconds(3));
    ranked.finish_by(0);
    assert_eq!(ranked.rig[1].signature(), Some(ranked.rig[0].signature().unwrap()));
    let error = ranked.replay(1).check_signature(ranked.rig.relay_key()).unwrap_err();
    assert!(matches!(error, SignatureError::Partial), "{error}");
}

#[test]
fn a_dispute_cannot_be_taken_out_of_a_signed_replay() {
    let mut ranked = Ranked::new(1, RelayLimits::default(), |builder| builder);
    for lie in [None, Some(Lie { from: 20, every: None })] {
        ranked.add_player(link("rtt=60"), lie);
    }
    ranked.run_for(seconds(8));
    ranked.finish_by(0);
    let (replay, key) = (ranked.replay(0), ranked.rig.relay_key());
    assert!(replay.is_disputed() && replay.check_signature(key).is_ok());
    let error = Parts::of(&replay).write().check_signature(key).unwrap_err();
    assert!(error.to_string().ends_with("it hides a dispute"), "{error}");
}

#[test]
fn a_match_that_resumes_a_save_is_signed_with_that_state() {
    let mut table = Table::playing(1, link("rtt=20"), |builder| builder);
    table.run_for(seconds(2));
    let (save, tape) = (table.session(0).save().unwrap(), Tape::default());
    let mut table = Table::new(2);
    table.add(link("rtt=20"), |it, room| it.record_to(tape.clone()).load(&save)?.create(room));
    table.run_for(seconds(2));
    table.finish();
    let replay = Replay::from_bytes(tape.bytes()).unwrap();
    assert_eq!(*replay.ticks().start(), save.tick());
    replay.check_signature(table.rig.relay_key()).unwrap();
}

#[test]
fn the_signature_of_the_file_that_pins_the_format_holds() {
    let key: PublicKey = GOLDEN_KEY.parse().unwrap();
    let signed = Replay::from_bytes(GOLDEN).unwrap().check_signature(key).unwrap();
    assert!(signed.is_of_room("rig") && signed.witnesses() != SeatSet::EMPTY);
}
