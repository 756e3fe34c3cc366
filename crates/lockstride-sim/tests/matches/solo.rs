//! A match on one machine, and a session on a thread of its own.

use std::time::Duration;

use lockstride::{Save, Session, SessionBuilder, Status};
use lockstride_sim::{Order, Setup, Tally, millis, seconds};

fn note(number: u32) -> Order {
    Order::Note { sender: 0, number, padding: Vec::new().into() }
}

fn solo(builder: SessionBuilder<Tally>) -> Session<Tally> {
    let mut session = builder.seed(5).solo(Setup::default()).unwrap();
    session.update(Duration::ZERO).unwrap();
    session
}

#[test]
fn a_command_and_its_event_are_delivered_once_whether_a_frame_runs_no_tick_or_five() {
    let (mut session, mut now) = (solo(Session::builder()), Duration::ZERO);
    let mut ticks_and_events = Vec::new();
    for (number, frame_time) in (0..).zip([10, 10, 230, 10, 240]) {
        session.send(note(number)).unwrap();
        now += millis(frame_time);
        let frame = session.update(now).unwrap();
        ticks_and_events.push((frame.tick(), frame.events().len()));
    }
    assert_eq!(ticks_and_events, [(0, 0), (0, 0), (5, 3), (5, 0), (10, 2)]);
    assert_eq!(session.current().unwrap().slips, []);
}

#[test]
fn a_frame_has_the_last_two_states_and_how_far_to_draw_between_them() {
    let mut session = solo(Session::builder());
    let frame = session.update(millis(175)).unwrap();
    let seconds = [frame.previous(), frame.current()].map(|state| state.unwrap().seconds.raw());
    assert_eq!((seconds, frame.alpha()), ([6553, 9830], 0.5));

    let mut without = solo(Session::builder().keep_previous(false));
    let frame = without.update(millis(175)).unwrap();
    assert_eq!(frame.previous(), frame.current());
}

#[test]
fn a_solo_match_pauses_steps_speeds_up_and_drops_lost_time() {
    let mut session = solo(Session::builder());
    session.pause().unwrap();
    assert!(matches!(session.update(seconds(1)).unwrap().status(), Status::Paused { .. }));
    session.single_step().unwrap();
    assert_eq!(session.update(seconds(2)).unwrap().tick(), 1);
    session.resume().unwrap();
    session.set_speed(400).unwrap();
    assert_eq!(session.update(millis(2100)).unwrap().tick(), 9);
    session.set_speed(100).unwrap();
    session.update(seconds(3600)).unwrap();
    assert!(session.update(seconds(3600)).unwrap().tick() <= 14);
}

#[test]
fn a_resumed_save_plays_on_as_if_it_had_never_stopped() {
    let mut straight = solo(Session::builder());
    straight.send(note(0)).unwrap();
    straight.update(millis(150)).unwrap();
    let save = Save::from_bytes(straight.save().unwrap().as_bytes()).unwrap();
    let mut resumed = Session::<Tally>::builder().load(&save).unwrap().solo().unwrap();
    resumed.update(millis(150)).unwrap();
    for session in [&mut straight, &mut resumed] {
        session.send(note(1)).unwrap();
        session.update(millis(350)).unwrap();
    }
    assert_eq!((resumed.tick(), resumed.hash()), (7, straight.hash()));
}

#[test]
fn an_option_out_of_range_is_refused_by_name() {
    let error =
        |builder: SessionBuilder<Tally>| builder.solo(Setup::default()).unwrap_err().to_string();
    assert_eq!(
        error(Session::builder().seats(65)),
        "the number of seats is 65, and must be from 1 to 64"
    );
    assert_eq!(
        error(Session::builder().tick_rate(0)),
        "the tick rate is 0, and must be from 1 to 240"
    );
    assert!(error(Session::builder().name("a\nb")).contains("control character"));
}

#[test]
fn a_session_runs_on_its_own_thread_behind_a_hand_off() {
    let session = solo(Session::builder().tick_rate(240));
    let make_view = |session: &Session<Tally>, view: &mut (u64, Option<Tally>)| {
        *view = (session.hash(), session.current().cloned());
    };
    let mut thread = session.spawn(make_view).unwrap();
    (0..100).for_each(|number| thread.send(note(number)).unwrap());
    thread.send(Order::End).unwrap();
    for _ in 0..6000 {
        if matches!(thread.status(), Status::Finished { .. }) {
            break;
        }
        std::thread::sleep(millis(10));
    }
    let (hash, state) = thread.latest().0.clone();
    assert_eq!((state.unwrap().next[&0], thread.events().count()), (100, 100));
    assert_eq!(thread.stop().hash(), hash);
}
