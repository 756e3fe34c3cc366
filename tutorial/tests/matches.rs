//! The rules are deterministic, a match survives a bad link, and its recording plays back.

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use lockstride::testing::{Rig, sync_test};
use lockstride::{Replay, Seat, Session, Status};
use towers::{Cell, Command, Event, Level, Outcome, TOWER_COST, Towers};

/// A player that builds beside the road whenever it has the gold, on a side of its own.
fn bot(seat: Seat, state: &Towers) -> Option<Command> {
    let (columns, y) = if seat == Seat::new(0) { (1..13, 3) } else { (14..26, 5) };
    let free = columns.map(|x| Cell { x, y }).find(|cell| !state.towers.contains_key(cell))?;
    (state.gold[&seat] >= TOWER_COST).then_some(Command::Build(free))
}

#[test]
fn the_rules_are_deterministic() {
    sync_test::<Towers>(Level::default(), 1000, |tick, state| {
        let seat = Seat::new((tick % 2) as u8);
        bot(seat, state).map(|command| (seat, command)).into_iter().collect()
    });
}

#[test]
fn two_players_win_on_a_bad_link() -> Result<(), Box<dyn Error>> {
    let mut rig = Rig::<Towers>::new(1);
    for _ in 0..2 {
        let link = "rtt=200,jitter=40,loss=10".parse()?;
        rig.add(link, |builder, room| builder.join_or_create(room, Level::default()))?;
    }
    for _second in 0..60 {
        rig.run_for(Duration::from_secs(1));
        for peer in 0..2 {
            let session = rig.session_mut(peer).unwrap();
            let playing =
                session.seat().zip(session.current()).filter(|_| session.outcome().is_none());
            if let Some(command) = playing.and_then(|(seat, state)| bot(seat, state)) {
                session.send(command)?;
            }
        }
    }
    for session in [rig.session(0).unwrap(), rig.session(1).unwrap()] {
        assert_eq!(session.outcome(), Some(&Outcome::Won));
        assert!(matches!(session.status(), Status::Finished { agreed: true, .. }));
    }
    Ok(())
}

/// Plays on virtual time until the session is over, and gives its events.
fn play_out(session: &mut Session<Towers>) -> Result<Vec<Event>, Box<dyn Error>> {
    let mut events = Vec::new();
    for frame in 0..10_000 {
        let frame = session.update(Duration::from_millis(50 * frame))?;
        events.extend(frame.events().map(|emitted| emitted.event));
        if frame.status().is_over() {
            return Ok(events);
        }
    }
    Err("the match doesn't end".into())
}

#[test]
fn a_recording_plays_back_to_the_same_hash() -> Result<(), Box<dyn Error>> {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("towers.lockstride");
    std::fs::remove_file(&path).ok();
    let mut session = Session::builder().record(&path).solo(Level::default())?;
    session.send(Command::Build(Cell { x: 5, y: 3 }))?;
    let events = play_out(&mut session)?;

    let mut replay = Session::builder().replay(&Replay::read(&path)?)?;
    assert_eq!(play_out(&mut replay)?, events);
    assert_eq!((replay.hash(), replay.outcome()), (session.hash(), Some(&Outcome::Lost)));
    Ok(())
}

#[test]
fn a_command_that_breaks_the_rules_is_refused() -> Result<(), Box<dyn Error>> {
    let mut session = Session::builder().solo(Level::default())?;
    session.send(Command::Sell(Cell { x: 0, y: 0 }))?;
    for (x, y) in [(0, 2), (200, 0), (0, 0), (0, 0), (1, 0), (2, 0), (3, 0)] {
        session.send(Command::Build(Cell { x, y }))?;
    }
    let (no_tower, no_grass) = ("you have no tower there", "that is no free grass");
    let reasons = [no_tower, no_grass, no_grass, no_grass, "you lack the gold"];
    assert_eq!(play_out(&mut session)?[..5], reasons.map(|why| Event::Refused(Seat::new(0), why)));
    assert_eq!(session.current().unwrap().towers.len(), 3);
    Ok(())
}

#[test]
fn a_level_without_a_road_is_refused() {
    let error = Session::<Towers>::builder().solo(Level { road: vec![], creeps: 1 }).unwrap_err();
    assert_eq!(error.to_string(), "a road has 2 to 200 cells, not 0");
}
