//! Prediction: what a player feels, what it costs, and what the view is told.

use std::time::Duration;

use lockstride::game_loop::{Clock, SystemClock};
use lockstride::testing::Rig;
use lockstride::{
    CueStage, Fate, Notice, Pacing, Replay, Rng, Seat, SeatClaim, SendError, Session, SessionError,
};
use lockstride_sim::{Setup, Table, Tally, Tape, arrive, link, millis, seconds};

use crate::heroes::{Builder, Deed, Heroes, Pad, STEPS, Sound, play, playing, pushing};

fn predicting(_: u8, builder: Builder) -> Builder {
    builder.predict(true)
}

/// Each player changes its stick in one of so many frames. Gives the mean of what peer 0 feels.
fn felt_latency(rig: &mut Rig<Heroes>, time: Duration, frames: u32) -> Duration {
    let (mut rng, mut felt) = (Rng::new(2), Vec::new());
    play(rig, time, |peer, session| {
        if rng.odds(1, frames) {
            session.send(pushing(rng.range(0..100_u32) as i8)).unwrap();
        }
        for notice in session.frame().notices().iter().filter(|_| peer == 0) {
            if let Notice::CommandShown { latency, .. } = notice {
                felt.push(*latency);
            }
        }
    });
    felt.iter().sum::<Duration>() / felt.len() as u32
}

/// The least and the most that peer 0's drawn time advances in a frame, in hundredths of a tick.
#[allow(clippy::float_arithmetic, reason = "it is what is drawn")]
fn strides(rig: &mut Rig<Heroes>, time: Duration) -> (i64, i64) {
    let drawn = |session: &Session<Heroes>| {
        session.frame().tick() as i64 * 100 + (session.frame().alpha() * 100.0) as i64
    };
    let (mut last, mut least, mut most) = (drawn(&rig[0]), i64::MAX, 0);
    play(rig, time, |peer, session| {
        if peer == 0 {
            let stride = drawn(session) - std::mem::replace(&mut last, drawn(session));
            (least, most) = (least.min(stride), most.max(stride));
        }
    });
    (least, most)
}

#[test]
fn six_sticks_at_60_hz_are_drawn_within_a_tick_and_run_where_they_were_predicted() {
    let mut rig = playing(6, "rtt=100,loss=2", |_, builder| builder.predict(true).tick_rate(60));
    let (mut frames, mut awaited, mut late) = ([0_u32; 6], [None; 6], 0);
    play(&mut rig, seconds(20), |peer, session| {
        let (tick, hero) =
            (session.frame().tick(), &session.frame().current().unwrap().heroes[peer]);
        if let Some((stick, _)) = awaited[peer].take_if(|&mut (_, given)| tick > given) {
            late += u32::from(hero.pad.stick[0] != stick);
        }
        let stick = (frames[peer] / 6 % 100) as i8;
        if frames[peer] % 6 == 0 {
            awaited[peer] = Some((stick, tick));
        }
        session.hold(pushing(stick), 0).unwrap();
        frames[peer] += 1;
    });
    assert_eq!(late, 0, "inputs were missing from the next tick that was drawn");
    for stats in (0..6).map(|peer| rig[peer].stats()) {
        assert!(stats.commands_predicted > 190 && stats.rollbacks > 100, "{stats:?}");
        assert!(stats.commands_displaced * 50 <= stats.commands_predicted, "{stats:?}");
    }
}

#[test]
fn an_order_a_second_is_felt_within_50_ms_and_few_ticks_run_again() {
    let mut rig = playing(2, "rtt=130,jitter=15,loss=3", predicting);
    let felt = felt_latency(&mut rig, seconds(60), 60);
    let stats = rig[0].stats();
    println!("{felt:?} {stats:?}");
    assert!(felt <= millis(50), "{felt:?}");
    assert!(stats.rollbacks > 30 && stats.ticks_rerun * 10 <= stats.ticks_run * 6, "{stats:?}");
}

#[test]
fn while_nothing_is_missed_each_tick_is_computed_once_for_any_number_of_local_seats() {
    for pacing in [Pacing::Realtime, Pacing::Strict] {
        let mut rig = Rig::<Heroes>::new(1);
        let open = |builder: Builder, room| {
            builder.pacing(pacing).add_seat(SeatClaim::new("Bo")).predict(true).create(room, ())
        };
        rig.add(link("rtt=100"), open).unwrap();
        rig.run_for(seconds(10));
        let (steps, tick, before) = (STEPS.get(), rig[0].frame().tick(), rig[0].stats());
        play(&mut rig, seconds(10), |_, session| {
            let stick = pushing((session.frame().tick() % 7) as i8);
            session.local_seats().iter().for_each(|seat| session.hold_as(seat, stick, 0).unwrap());
        });
        let stats = rig[0].stats();
        assert_eq!(STEPS.get() - steps, rig[0].frame().tick() - tick, "{pacing:?}: {stats:?}");
        assert!(stats.rollbacks == before.rollbacks && stats.commands_predicted > 350, "{stats:?}");
        assert!(stats.felt_latency <= millis(50), "{pacing:?}: {stats:?}");
    }
}

#[test]
fn a_predicting_peer_records_the_same_replay_as_a_plain_one() {
    let tapes = [Tape::default(), Tape::default()];
    let mut rig = playing(2, "rtt=120,jitter=20,loss=5", |peer, builder| {
        builder.tick_rate(60).predict(peer == 0).record_to(tapes[usize::from(peer)].clone())
    });
    felt_latency(&mut rig, seconds(5), 5);
    let end = rig[0].tick().min(rig[1].tick());
    assert!(rig[0].stats().rollbacks > 20 && rig[1].stats().rollbacks == 0);
    drop(rig);
    let [predicted, plain] = tapes.map(|tape| {
        let replay = Replay::from_bytes(tape.bytes()).unwrap();
        let mut verifier = Session::<Heroes>::builder().replay(&replay).unwrap();
        verifier.play_to(end).unwrap();
        arrive(&mut verifier).unwrap();
        (verifier.tick(), verifier.hash())
    });
    assert_eq!((predicted, plain.0), (plain, end));
}

#[test]
fn the_lead_follows_the_link_and_the_switch_without_a_jump() {
    let mut rig = playing(2, "rtt=50", |_, builder| builder);
    type Change = fn(&mut Rig<Heroes>);
    let changes: [(Change, _); 4] = [
        (|rig| rig[0].set_predicting(true), 1..=3),
        (|rig| rig.set_link(0, link("rtt=200")), 4..=7),
        (|rig| rig.set_link(0, link("rtt=50")), 1..=4),
        (|rig| rig[0].set_predicting(false), 0..=0),
    ];
    for (change, depths) in changes {
        change(&mut rig);
        // A frame is a third of a tick.
        let (least, most) = strides(&mut rig, seconds(12));
        let depth = rig[0].stats().prediction_depth;
        assert!(
            least >= 23 && most <= 43 && depths.contains(&depth),
            "{least} to {most}, at {depth}"
        );
    }
}

#[test]
fn a_pause_holds_the_drawn_state_still_and_a_new_speed_is_followed() {
    let mut rig = playing(2, "rtt=150", predicting);
    rig[1].pause().unwrap();
    assert!(strides(&mut rig, seconds(1)).0 >= 0);
    rig[0].send(pushing(1)).unwrap();
    assert_eq!(strides(&mut rig, seconds(3)), (0, 0));
    rig[1].resume().unwrap();
    let (least, most) = strides(&mut rig, seconds(2));
    assert!(least >= 0 && most <= 43, "{least} to {most}");

    (0..2).for_each(|peer| rig[peer].set_speed(300).unwrap());
    rig.run_for(seconds(3));
    let felt = felt_latency(&mut rig, seconds(5), 10);
    let stats = rig[0].stats();
    assert!(felt <= millis(20) && stats.speed_percent == 300, "{felt:?}");
    assert_eq!(stats.commands_displaced, 0, "{stats:?}");
}

#[test]
fn input_delay_and_the_cap_trade_depth_for_delay() {
    let run = |options: fn(Builder) -> Builder| {
        let mut rig = playing(2, "rtt=300", |_, builder| options(builder.predict(true)));
        let felt = felt_latency(&mut rig, seconds(10), 10);
        let mut depth = 0;
        play(&mut rig, seconds(1), |_, it| depth = depth.max(it.stats().prediction_depth));
        assert_eq!(rig[0].stats().commands_displaced, 0);
        (felt.as_millis() / 50, depth)
    };
    let (full, delayed, capped) =
        (run(|it| it), run(|it| it.input_delay(2)), run(|it| it.max_prediction(3)));
    assert!(full.0 == 0 && full.1 >= 7 && delayed == (2, full.1 - 2), "{full:?} {delayed:?}");
    assert!(capped.1 == 3 && (4..=6).contains(&capped.0), "{capped:?}");

    let refused = Session::<Heroes>::builder().max_prediction(65).solo(()).unwrap_err();
    let reason = "the prediction's depth is 65 ticks, and the limit is 64";
    assert_eq!(refused, SessionError::Invalid(reason.into()));
}

#[test]
fn input_delay_and_the_cap_can_change_in_play() {
    let mut rig = playing(2, "rtt=300", predicting);
    let ticks_felt = |rig: &mut Rig<Heroes>| {
        rig.run_for(seconds(3));
        felt_latency(rig, seconds(5), 10).as_millis() / 50
    };
    assert_eq!(ticks_felt(&mut rig), 0);
    rig[0].set_input_delay(2).unwrap();
    assert_eq!(ticks_felt(&mut rig), 2);

    rig[0].set_max_prediction(3).unwrap();
    assert!(rig[0].set_max_prediction(65).is_err());
    assert!((4..=6).contains(&ticks_felt(&mut rig)));
    assert!(rig[0].stats().prediction_depth <= 3);
}

#[test]
fn a_machine_that_cannot_afford_rollbacks_keeps_up_with_delay_and_recovers() {
    let mut rig = playing(2, "rtt=300", predicting);
    rig.set_tick_cost(0, millis(20));
    felt_latency(&mut rig, seconds(10), 2);
    let stats = rig[0].stats();
    assert!(stats.prediction_depth <= 2 && stats.input_delay >= 4, "{stats:?}");
    assert!(rig[0].tick() + 2 >= rig[1].tick(), "{rig:?}");

    rig.set_tick_cost(0, Duration::ZERO);
    rig.run_for(seconds(8));
    assert!(felt_latency(&mut rig, seconds(2), 2) <= millis(50));
}

/// Peer 1's command runs first, and peer 0 gives its own before it can know.
fn race(rig: &mut Rig<Heroes>, deed: Deed, mut watch: impl FnMut(&mut Session<Heroes>)) {
    rig[1].send(deed).unwrap();
    rig.run_for(millis(100));
    rig[0].send(deed).unwrap();
    play(rig, seconds(2), |peer, session| {
        if peer == 0 {
            watch(session);
        }
    });
}

#[test]
fn a_win_that_was_only_predicted_is_cancelled_and_the_true_one_is_told_once() {
    let mut rig = playing(2, "rtt=300", predicting);
    let (mut cues, mut events) = (Vec::new(), Vec::new());
    race(&mut rig, Deed::Claim, |session| {
        let frame = session.frame();
        assert_ne!(frame.confirmed().unwrap().winner, Some(Seat::new(0)));
        cues.extend(frame.cues().iter().map(|cue| (cue.event, cue.is_new(), cue.stage)));
        events.extend(frame.events().map(|emitted| emitted.event));
    });
    let [mine, theirs] = [0, 1].map(|seat| Sound::Won(Seat::new(seat)));
    let of = |event| cues.iter().filter(move |cue| cue.0 == event);
    assert!(of(mine).map(|cue| cue.2).eq([CueStage::Predicted, CueStage::Cancelled]), "{cues:?}");
    assert_eq!((of(theirs).filter(|cue| cue.1).count(), events), (1, vec![theirs]));
}

#[test]
fn a_command_for_a_predicted_id_waits_for_it_and_never_hits_the_unit_that_got_it_instead() {
    let mut rig = playing(2, "rtt=300", predicting);
    let pull_own = |session: &mut Session<Heroes>| {
        let frame = session.frame();
        let flags = frame.current()?.flags.iter();
        let (flag, _) = flags.rev().find(|(_, seat)| seat.index() == 0)?;
        let sighting = frame.sighting(|state| state.flags.get(flag).is_some())?;
        assert_eq!(sighting.fate(), Fate::Open);
        session.send_after(&sighting, Deed::Pull(flag)).unwrap();
        Some((flag, sighting))
    };
    let (mut picked, mut denials) = (None, 0);
    race(&mut rig, Deed::Plant, |session| {
        picked = picked.take().or_else(|| pull_own(session));
        denials += session
            .frame()
            .notices()
            .iter()
            .filter(|it| matches!(it, Notice::Denied { .. }))
            .count();
    });
    let (flag, sighting) = picked.unwrap();
    assert_eq!(rig[0].send_after(&sighting, Deed::Pull(flag)), Err(SendError::Mispredicted));
    assert_eq!((rig[1].current().unwrap().flags.get(flag), denials), (Some(&Seat::new(1)), 1));

    rig[0].send(Deed::Plant).unwrap();
    rig.run_for(millis(100));
    let (flag, sighting) = pull_own(&mut rig[0]).unwrap();
    rig.run_for(seconds(2));
    let flags = &rig[1].current().unwrap().flags;
    assert_eq!((sighting.fate(), flags.get(flag), flags.len()), (Fate::Confirmed, None, 2));
}

#[test]
fn a_predicted_tick_that_panics_ends_the_session_only_once_it_is_confirmed() {
    let mut table = Table::new(1);
    let route = table.rig.route(link("rtt=200"));
    let builder = Session::<Tally>::builder().seats(1).predict(true).journal_folder(None);
    let mut session =
        builder.configure(|state| state.crash_at(60)).create(route, Setup::default()).unwrap();
    let mut furthest = 0;
    while session.update(table.rig.now()).is_ok() {
        furthest = furthest.max(session.stats().prediction_depth);
        table.rig.run_for(millis(16));
    }
    assert!(furthest >= 4 && session.tick() == 60);
    assert!(matches!(session.error(), Some(SessionError::Panicked { tick: 60, .. })));
}

#[test]
fn a_session_on_its_own_thread_shows_predicted_states_and_passes_cues_on() {
    let (mut rig, clock) = (Rig::<Heroes>::new(1), SystemClock::new());
    let builder = Session::<Heroes>::builder().seats(1).predict(true).journal_folder(None);
    let session = builder.create(rig.route(link("rtt=100")), ()).unwrap();
    let view = |session: &Session<Heroes>, view: &mut (u64, u64)| {
        *view = (session.frame().tick(), session.tick())
    };
    let (mut thread, mut cues) = (session.spawn(view).unwrap(), Vec::new());
    while cues.len() < 2 {
        assert!(clock.now() < seconds(60), "{cues:?}");
        std::thread::sleep(millis(4));
        rig.update(clock.now());
        let (&(drawn, confirmed), time) = thread.latest_with_time();
        assert_eq!(time.tick, drawn);
        if drawn > confirmed + 1 {
            // A machine that is held up may run a press unpredicted, so they go on until one isn't.
            let fire = drawn % 4 < 2;
            thread.hold(Deed::Hold(Pad { stick: [0, 0], fire }), fire.into()).unwrap();
        }
        for cue in thread.cues() {
            if cues.first().map_or(cue.stage == CueStage::Predicted, |&id| id == cue.id) {
                cues.push(cue.id);
            }
        }
    }
}

#[test]
fn commands_show_at_once_again_soon_after_a_long_hiccup() {
    let mut rig = playing(2, "rtt=100", predicting);
    rig.set_link(0, link("rtt=1600"));
    felt_latency(&mut rig, seconds(4), 10);
    rig.set_link(0, link("rtt=100"));
    felt_latency(&mut rig, seconds(10), 10);
    let felt = felt_latency(&mut rig, seconds(3), 10);
    assert!(felt < millis(50), "{felt:?}");
}

#[test]
fn half_a_predicted_tick_that_panicked_leaves_nothing_in_a_confirmed_state() {
    #[derive(Default, serde::Serialize, serde::Deserialize)]
    struct Brittle {
        is_braced: bool,
        leaks: u32,
        /// As a buffer that each whole tick leaves empty, and no copy touches.
        #[serde(skip)]
        is_midway: bool,
    }
    impl Clone for Brittle {
        fn clone(&self) -> Self {
            Self { is_midway: false, ..*self }
        }
        fn clone_from(&mut self, source: &Self) {
            (self.is_braced, self.leaks) = (source.is_braced, source.leaks);
        }
    }
    impl lockstride::Game for Brittle {
        const NAME: &str = "brittle";
        const VERSION: u32 = 1;
        type Setup = ();
        type SeatSettings = ();
        type Command = ();
        type Event = ();
        type Outcome = ();

        fn start(_: &lockstride::Start<Self>) -> Result<Self, lockstride::SetupError> {
            Ok(Self::default())
        }
        fn step(&mut self, tick: &mut lockstride::Tick<Self>) {
            self.leaks += u32::from(std::mem::replace(&mut self.is_midway, true));
            self.is_braced |= tick.commands().len() > 0;
            if tick.number() == 100 && !self.is_braced {
                PANICS.fetch_add(1, Ordering::Relaxed);
                panic!("nobody has braced it");
            }
            self.is_midway = false;
        }
    }
    use std::sync::atomic::{AtomicU32, Ordering};
    static PANICS: AtomicU32 = AtomicU32::new(0);

    let mut rig = Rig::<Brittle>::new(1);
    rig.add(link("rtt=10"), |builder, room| builder.join_or_create(room, ())).unwrap();
    let builder = Session::<Brittle>::builder().predict(true).journal_folder(None);
    let mut session = builder.join_or_create(rig.route(link("rtt=400")), ()).unwrap();
    while session.tick() < 140 {
        session.update(rig.now()).unwrap();
        if rig[0].tick() == 95 {
            rig[0].send(()).unwrap();
        }
        rig.run_for(millis(16));
    }
    assert!(PANICS.load(Ordering::Relaxed) > 0);
    assert_eq!((session.current().unwrap().leaks, session.stats().repairs), (0, 0));
}
