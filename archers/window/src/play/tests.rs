//! Skirmishes on virtual time, without a display.

use archers_rules::{Battle, Landscape, Setup};
use lockstride::testing::{Link, Rig};
use lockstride::{Pacing, Seat};
use tempfile::TempDir;

use super::screen::Screen;
use super::*;
use crate::platform::{Opened, Storage};
use crate::predicting::Predicting;
use crate::venue::{Fault, Plan};

struct Game {
    play: Play,
    home: Home,
    now: Duration,
    screen: Screen,
    _folder: TempDir,
}

impl Game {
    fn new(arrangement: Arrangement) -> Self {
        Self::with_fog(arrangement, false)
    }

    fn with_fog(arrangement: Arrangement, has_fog: bool) -> Self {
        let folder = TempDir::new().unwrap();
        let mut home = Home::new(Storage::at(folder.path()), None, None, false);
        let setup = Setup::new(Landscape::Meadow.map(96).unwrap(), 300).fog(has_fog);
        let plan = Plan::Skirmish(Opening::Fresh { setup, seats: 3 }, arrangement);
        let play = Play::new(Venue::open(plan, &mut home).unwrap());
        let mut game =
            Self { play, home, now: Duration::ZERO, screen: Screen::default(), _folder: folder };
        game.run_to(60);
        game
    }

    #[track_caller]
    fn until(&mut self, is_reached: impl Fn(&Play) -> bool) {
        let limit = self.now + Duration::from_secs(60);
        while !is_reached(&self.play) {
            assert!(self.now < limit, "{:?}", self.play.venue.session());
            self.now += Duration::from_millis(20);
            self.play.update(self.now, &self.home);
        }
    }

    #[track_caller]
    fn run_to(&mut self, tick: u64) {
        self.until(|play| play.venue.session().tick() >= tick && play.banner.text.is_none());
    }

    fn shows(&mut self, text: &str) -> bool {
        self.screen.shows(&mut self.play, &mut self.home, text)
    }

    #[track_caller]
    fn press(&mut self, button: &str) -> Option<Go> {
        self.screen.press(&mut self.play, &mut self.home, button)
    }

    fn skirmish(&mut self) -> &mut Skirmish {
        let Venue::Skirmish(skirmish) = &mut self.play.venue else { panic!("it is no skirmish") };
        skirmish
    }

    fn commands_run(&self) -> Vec<u64> {
        let sides = self.play.venue.session().current().unwrap().sides();
        sides.iter().map(|side| side.tally().count()).collect()
    }
}

fn two_peers(pacing: Pacing) -> Arrangement {
    Arrangement { pacing, has_second_peer: true, ..Arrangement::default() }
}

#[test]
fn bots_play_their_seats_in_the_players_own_simulation() {
    let mut game = Game::new(Arrangement::default());
    assert_eq!(game.play.venue.session().local_seats().iter().count(), 3);
    assert!(matches!(game.commands_run()[..], [0, 2..=4, 2..=4]), "{:?}", game.commands_run());
    assert!(!game.skirmish().can_suffer(Fault::Freeze));
}

#[test]
fn a_corrupted_unit_is_named_in_the_report() {
    let mut game = Game::new(two_peers(Pacing::Realtime));
    game.skirmish().inflict(Fault::Corrupt);
    game.until(|play| play.report.is_some());
    let differences = game.play.report.as_ref().unwrap().desync.differences();
    assert!(differences[0].path().starts_with("units.health["), "{differences:?}");
}

#[test]
fn frozen_bots_are_waited_for_by_name_in_strict_pacing() {
    let mut game = Game::new(two_peers(Pacing::Strict));
    game.skirmish().inflict(Fault::Freeze);
    let waiting = "Waiting for Brenna (bot) and Corwin (bot)…";
    game.until(|play| play.banner.text.as_deref() == Some(waiting));
    game.run_to(200);
}

#[test]
fn the_match_goes_on_after_its_relay_is_killed() {
    for arrangement in [Arrangement::default(), two_peers(Pacing::Realtime)] {
        let mut game = Game::new(arrangement);
        game.skirmish().inflict(Fault::KillRelay);
        game.until(|play| play.banner.text.as_ref().is_some_and(|it| it.contains("Reconnecting")));
        game.run_to(200);
    }
}

#[test]
fn another_arrangement_goes_on_from_the_same_tick() {
    let mut game = Game::new(Arrangement::default());
    let (tick, before) = (game.play.venue.session().tick(), game.commands_run());
    game.play.rearrange(two_peers(Pacing::Strict), &mut game.home);
    game.until(|play| play.venue.session().current().is_some());
    assert_eq!(game.play.venue.session().tick(), tick);
    game.run_to(tick + 60);
    assert!(game.commands_run()[1] > before[1] && game.skirmish().can_suffer(Fault::Freeze));
}

#[test]
fn a_match_is_recorded_and_can_be_played_on_from_any_seat() {
    let mut game = Game::new(Arrangement::default());
    let recording = game.play.venue.recording().unwrap().clone();
    game.play.venue.session_mut().leave();
    let Ok(Opened::Replay(replay)) = recording.open().wait() else { panic!("it has no replay") };
    game.play = Play::new(Venue::open(Plan::Replay(replay), &mut game.home).unwrap());
    game.play.venue.session_mut().seek(40).unwrap();
    game.until(|play| play.venue.session().tick() == 40);

    let opening =
        Opening::Saved { save: game.play.venue.session().save().unwrap(), seat: Seat::new(2) };
    let plan = Plan::Skirmish(opening, Arrangement::default());
    game.play = Play::new(Venue::open(plan, &mut game.home).unwrap());
    game.run_to(100);
    assert_eq!(game.play.roster.playing_seat(game.play.venue.session()), Some(Seat::new(2)));
    assert!(game.commands_run()[0] > 0);
}

#[test]
fn the_list_of_replays_marks_a_disputed_match() {
    let mut game = Game::new(Arrangement::default());
    game.play.venue.session_mut().leave();
    let recording = game.home.storage.new_recording().unwrap();
    let setup = Setup::new(Landscape::Meadow.map(96).unwrap(), 100);
    let mut rig = Rig::<Battle>::new(1);
    rig.add(Link::default(), |builder, room| {
        let liar = builder.name("Liar").configure(|battle| drop(battle.tamper()));
        liar.join_or_create(room, setup.clone())
    })
    .unwrap();
    rig.add(Link::default(), |builder, room| recording.attach(builder).join_or_create(room, setup))
        .unwrap();
    rig.run_for(Duration::from_secs(5));
    rig[1].leave();

    let listed = game.home.storage.replays().wait();
    let summaries: Vec<_> = listed.into_iter().map(|it| it.summary.unwrap()).collect();
    assert_eq!(summaries.len(), 2);
    assert!(
        summaries.iter().all(|it| it.contains("DISPUTED") == it.contains("Liar")),
        "{summaries:?}"
    );
}

#[test]
fn the_switch_predicts_ahead_of_a_slow_link_and_a_hidden_window_lets_go() {
    let mut arrangement = two_peers(Pacing::Realtime);
    arrangement.conditions.round_trip_ms = 200;
    let mut game = Game::new(arrangement);
    let ahead = |play: &Play| play.venue.session().frame().tick() - play.venue.session().tick();
    assert_eq!(ahead(&game.play), 0);
    game.home.predicting = Predicting::Always;
    game.until(|play| ahead(play) >= 4 && play.venue.session().stats().rollbacks > 2);

    let is_called =
        |battle: Option<&Battle>| battle.unwrap().champion(Seat::new(0)).unwrap().reins().calls;
    game.play.hold(Reins { calls: true, ..Reins::default() }, &game.home);
    let held_at = game.now;
    game.until(|play| is_called(play.venue.session().frame().current()));
    assert!(game.now - held_at <= Duration::from_millis(100));
    game.until(|play| is_called(play.venue.session().current()));
    game.until(|play| !is_called(play.venue.session().current()));
    assert_eq!(game.commands_run()[0], 0);

    game.home.predicting = Predicting::Never;
    game.until(|play| ahead(play) == 0);
}

#[test]
fn a_pause_outlasts_another_arrangement() {
    let mut game = Game::new(Arrangement::default());
    game.play.venue.session_mut().pause().unwrap();
    let is_paused = |play: &Play| matches!(play.venue.session().status(), Status::Paused { .. });
    game.until(is_paused);
    let tick = game.play.venue.session().tick();
    game.play.rearrange(two_peers(Pacing::Strict), &mut game.home);
    game.until(is_paused);
    // A pause takes a few turns to come back from the relay.
    let paused_at = game.play.venue.session().tick();
    assert!(paused_at <= tick + 10, "{tick} {paused_at}");
    (1..100)
        .for_each(|step| game.play.update(game.now + Duration::from_millis(20) * step, &game.home));
    assert_eq!(game.play.venue.session().tick(), paused_at);
}

#[test]
fn resigning_and_leaving_are_confirmed_and_the_scores_open_again() {
    let mut game = Game::new(Arrangement::default());
    game.press("Menu");
    for choice in ["Resign", "Leave"] {
        assert!(game.press(choice).is_none() && game.press("No").is_none());
    }
    game.run_to(80);
    assert!(!game.shows("DEFEAT") && !game.shows("Scores"));
    game.press("Resign");
    game.press("Yes, resign");
    game.run_to(100);
    assert!(game.shows("DEFEAT"));
    game.press("See the field");
    assert!(!game.shows("DEFEAT"));
    game.press("Menu");
    game.press("Scores");
    assert!(game.shows("DEFEAT"));
    game.press("See the field");
    game.press("Menu");
    game.press("Leave");
    assert!(matches!(game.press("Yes, leave"), Some(Go::Leave)));
}

#[test]
fn the_engines_panel_tells_nothing_of_the_armies_in_fog() {
    for has_fog in [false, true] {
        let mut game = Game::with_fog(Arrangement::default(), has_fog);
        assert!(game.shows("ticks/s"));
        assert_eq!([game.shows(" soldiers · "), game.shows("of state")], [!has_fog; 2]);
    }
}
