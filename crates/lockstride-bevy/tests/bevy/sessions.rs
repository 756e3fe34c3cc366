//! Time, commands, errors and run conditions, as sessions come and go.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{Time, Virtual};
use lockstride::{Seat, SeatClaim, SendError, Session};
use lockstride_bevy::{
    ActiveSession, LockstridePlugin, SendCommand, SendFailed, SessionFailed, in_match,
    state_changed,
};

use crate::player::{Player, TICK, solo};
use crate::yard::{Order, Yard, map};

#[derive(Resource, Default)]
struct Count(u32);

fn count(mut count: ResMut<Count>) {
    count.0 += 1;
}

fn counted(player: &mut Player) -> u32 {
    std::mem::take(&mut player.app.world_mut().resource_mut::<Count>().0)
}

#[test]
fn a_key_press_runs_once_whether_its_frame_runs_no_tick_or_five() {
    let mut player = Player::solo();
    player.app.add_systems(Update, |mut colour: Local<u8>, mut keys: MessageWriter<_>| {
        keys.write(SendCommand::<Yard>::new(Order::Plant { colour: *colour }));
        *colour += 1;
    });
    let mut run = Vec::new();
    for ticks in [0, 0, 5, 5, 0, 1].repeat(5) {
        let before = player.session().tick();
        player.frame(TICK * ticks);
        run.push(player.session().tick() - before);
    }
    // A busy machine cuts a frame short now and then.
    assert!(run.contains(&0) && run.contains(&5));
    player.frame(TICK);
    let pressed: Vec<_> = (0..30).map(|colour| (Seat::new(0), Order::Plant { colour })).collect();
    assert_eq!(player.orders_run(), pressed);
}

#[test]
fn the_match_keeps_real_time_while_virtual_time_is_scaled_or_paused() {
    let mut player = Player::solo();
    player.app.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(3.0);
    (0..10).for_each(|_| player.frame(TICK));
    player.app.world_mut().resource_mut::<Time<Virtual>>().pause();
    (0..10).for_each(|_| player.frame(TICK));
    assert_eq!(player.session().tick(), 20);
}

#[test]
fn a_session_that_comes_late_owes_no_ticks() {
    let mut player = Player::new();
    (0..3).for_each(|_| player.frame(Duration::from_secs(60)));
    player.app.insert_resource(ActiveSession::new(solo()));
    (0..3).for_each(|_| player.frame(TICK));
    assert_eq!(player.session().tick(), 2);
}

#[test]
fn a_command_that_cannot_be_sent_comes_back_once_with_its_error() {
    let mut player = Player::new();
    player.send(Order::Finish);
    player.frame(TICK);

    let bot = SeatClaim::new("bot");
    let session = Session::<Yard>::builder().add_seat(bot).solo(map()).unwrap();
    player.app.insert_resource(ActiveSession::new(session));
    let (speech, word) = (Order::Say("a".repeat(70_000)), Order::Say("a".into()));
    player.send(speech.clone());
    for seat in [1, 2].map(Seat::new) {
        player.app.world_mut().write_message(SendCommand::<Yard>::for_seat(seat, word.clone()));
    }
    (0..5).for_each(|_| player.frame(TICK));

    let [early, large, foreign] = player.heard::<SendFailed<Yard>>() else { panic!("not three") };
    assert_eq!((&early.unsent.command, &early.error), (&Order::Finish, &SendError::NotStarted));
    assert!(large.unsent.command == speech && matches!(large.error, SendError::TooLarge { .. }));
    assert_eq!(foreign.unsent.seat, Some(Seat::new(2)));
    assert_eq!(foreign.error, SendError::NotPlaying(Seat::new(2)));
    assert_eq!(player.orders_run(), [(Seat::new(1), word)]);
}

#[test]
fn in_match_lasts_from_the_first_state_to_the_outcome_or_the_leaving() {
    let mut player = Player::new();
    player.app.init_resource::<Count>().add_systems(Update, count.run_if(in_match::<Yard>()));
    player.frame(TICK);
    assert_eq!(counted(&mut player), 0);

    player.app.insert_resource(ActiveSession::new(solo()));
    player.frame(TICK);
    player.obey([Order::Finish]);
    player.frame(TICK);
    assert_eq!(counted(&mut player), 2);

    player.app.insert_resource(ActiveSession::new(solo()));
    player.frame(TICK);
    player.session().leave();
    player.frame(TICK);
    assert_eq!(counted(&mut player), 1);
    assert!(player.heard::<SessionFailed<Yard>>().is_empty());
}

#[test]
fn state_changed_holds_once_for_each_new_state() {
    let mut player = Player::new();
    player.app.init_resource::<Count>().add_systems(Update, count.run_if(state_changed::<Yard>()));
    for _ in 0..2 {
        player.app.insert_resource(ActiveSession::new(solo()));
        (0..3).for_each(|_| player.frame(Duration::ZERO));
        assert_eq!(counted(&mut player), 1);
    }
    (0..12).for_each(|_| player.frame(TICK / 4));
    assert_eq!(counted(&mut player), 3);
    player.app.world_mut().remove_resource::<ActiveSession<Yard>>();
    player.frame(TICK);
    assert_eq!(counted(&mut player), 0);
}

#[test]
#[should_panic(expected = "LockstridePlugin needs Bevy's TimePlugin")]
fn an_app_without_a_clock_is_told_so() {
    App::new().add_plugins(LockstridePlugin::<Yard>::default()).finish();
}
