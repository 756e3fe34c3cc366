//! Entities follow their units. `Player::frame` compares the two after every frame.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use lockstride::world::Unit;
use lockstride::{Replay, Session, Smoothing, Vec2};
use lockstride_bevy::{
    ActiveSession, LockstridePlugin, Mirror, MirrorPlugin, Mirrored, Position, SendCommand,
};

use crate::player::{Player, TICK, solo};
use crate::yard::{Flag, Order, Yard, map};

fn plant(colour: u8) -> Order {
    Order::Plant { colour }
}

fn enlist(x: i32, y: i32) -> Order {
    Order::Enlist(Vec2::from_ints(x, y))
}

fn drawn_xs(player: &mut Player, smoothing: Smoothing) -> [f32; 4] {
    player.app.world_mut().resource_mut::<Mirror<Flag>>().set_smoothing(smoothing);
    [(); 4].map(|()| {
        player.app.update();
        player.mirrored::<Flag>()[0].2[0]
    })
}

#[test]
fn a_unit_is_drawn_between_ticks_as_the_smoothing_says() {
    let mut player = Player::solo();
    player.obey([plant(0)]);
    (0..3).for_each(|_| player.frame(TICK / 4));
    assert_eq!(player.mirrored::<Flag>()[0].2, [0.0, 0.0]);
    assert_eq!(drawn_xs(&mut player, Smoothing::Interpolate), [0.0, 0.25, 0.5, 0.75]);
    assert_eq!(drawn_xs(&mut player, Smoothing::Extrapolate), [2.0, 2.25, 2.5, 2.75]);
    assert_eq!(drawn_xs(&mut player, Smoothing::Off), [3.0; 4]);
}

#[test]
fn a_unit_in_a_reused_slot_has_a_new_entity_and_slides_from_nowhere() {
    let mut player = Player::solo();
    player.obey([plant(1), plant(2), enlist(5, 5)]);
    player.frame(TICK);
    let (flags, walkers) = (player.mirrored::<Flag>(), player.mirrored::<Unit>());

    player.obey([Order::Uproot(flags[0].0), plant(3), Order::Dismiss, enlist(6, 5)]);
    let (new_flags, new_walkers) = (player.mirrored::<Flag>(), player.mirrored::<Unit>());
    assert_eq!((new_flags[0].0.index(), new_flags[0].2), (flags[0].0.index(), [0.0, 0.0]));
    assert_eq!((new_walkers[0].0.index(), new_walkers[0].2), (walkers[0].0.index(), [6.0, 5.0]));
    let world = player.app.world();
    assert!(world.get_entity(flags[0].1).is_err() && world.get_entity(walkers[0].1).is_err());
    assert_eq!(world.resource::<Mirror<Flag>>().entity(flags[0].0), None);
    assert_eq!(new_flags[1].1, flags[1].1);

    player.obey([Order::Uproot(flags[1].0), Order::Dismiss]);
    assert_eq!((player.mirrored::<Flag>().len(), player.mirrored::<Unit>().len()), (1, 0));
}

#[test]
fn a_teleport_is_not_smoothed() {
    let mut player = Player::solo();
    player.obey([enlist(5, 5)]);
    player.obey([Order::Teleport(Vec2::from_ints(20, 5))]);
    assert_eq!(player.mirrored::<Unit>()[0].2, [20.0, 5.0]);
}

#[test]
fn only_a_moving_unit_counts_as_changed() {
    #[derive(Resource, Default)]
    struct Changes(usize);
    let mut player = Player::solo();
    let note = |moved: Query<(), Changed<Position>>, mut changes: ResMut<Changes>| {
        changes.0 = moved.iter().count();
    };
    player.app.init_resource::<Changes>().add_systems(Update, note);
    player.obey([plant(0), enlist(5, 5), enlist(9, 9)]);
    assert_eq!(player.app.world().resource::<Changes>().0, 3);
    player.frame(TICK);
    for _ in 0..7 {
        player.frame(TICK / 3);
        assert_eq!(player.app.world().resource::<Changes>().0, 1);
    }
}

#[test]
fn entities_go_with_their_session_however_it_goes() {
    let planted = |colour| {
        let mut player = Player::solo();
        player.obey([plant(colour)]);
        player.app.world_mut().remove_resource::<ActiveSession<Yard>>().unwrap().into_inner()
    };
    let mut player = Player::with(planted(1));
    let first = player.mirrored::<Flag>()[0];

    player.app.insert_resource(ActiveSession::new(planted(2)));
    player.frame(Duration::ZERO);
    let second = player.mirrored::<Flag>()[0];
    *player.session() = planted(3);
    player.frame(Duration::ZERO);
    let third = player.mirrored::<Flag>()[0];
    assert!(first.0 == second.0 && second.0 == third.0);
    assert!(first.1 != second.1 && second.1 != third.1);

    player.app.world_mut().remove_resource::<ActiveSession<Yard>>();
    player.frame(TICK);
    assert_eq!(player.mirrored::<Flag>(), []);
}

#[test]
fn a_game_may_despawn_an_entity_before_its_unit_goes() {
    let mut player = Player::solo();
    player.obey([plant(0)]);
    let (flag, entity, _) = player.mirrored::<Flag>()[0];
    player.app.world_mut().despawn(entity);
    player.send(Order::Uproot(flag));
    (0..3).for_each(|_| player.app.update());
    assert_eq!(player.app.world().resource::<Mirror<Flag>>().entity(flag), None);
}

#[test]
fn a_unit_without_a_position_has_no_entity_meanwhile() {
    let mut app = App::new();
    let is_hidden = |at: &Vec2| (2..4).contains(&at.x.to_int());
    app.add_plugins((bevy_time::TimePlugin, LockstridePlugin::<Yard>::default()))
        .add_plugins(MirrorPlugin::new(
            |yard: &Yard| &yard.flags,
            move |flags, id| Some(flags[id].at).filter(|at| !is_hidden(at)),
        ))
        .insert_resource(bevy_time::TimeUpdateStrategy::ManualDuration(TICK))
        .insert_resource(ActiveSession::new(solo()));
    app.world_mut().write_message(SendCommand::<Yard>::new(plant(0)));
    let shown = [(); 7].map(|()| {
        app.update();
        app.world_mut().query::<&Mirrored<Flag>>().iter(app.world()).count()
    });
    assert_eq!(shown, [0, 1, 1, 0, 0, 1, 1]);
}

#[test]
fn entities_follow_a_replay_that_seeks_both_ways() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("yard.lockstride");
    let mut recorded = Player::with(Session::builder().record(&path).solo(map()).unwrap());
    for colour in 0..7 {
        recorded.obey([plant(colour), enlist(3 + i32::from(colour), 3)]);
        (0..100).for_each(|_| recorded.frame(TICK));
    }
    drop(recorded);

    let mut viewer = Player::with(Session::builder().replay(&Replay::read(path).unwrap()).unwrap());
    viewer.session().pause().unwrap();
    for (tick, units) in [(650, 7), (150, 2), (250, 3), (0, 0), (600, 6)] {
        viewer.session().seek(tick).unwrap();
        assert!((0..1000).any(|_| {
            viewer.frame(TICK);
            viewer.session().tick() == tick
        }));
        assert_eq!(viewer.mirrored::<Flag>().len(), units);
        assert_eq!(viewer.mirrored::<Unit>().len(), units);
    }
}

#[test]
#[should_panic(expected = "MirrorPlugin needs a LockstridePlugin for bevy::yard::Yard")]
fn a_mirror_without_a_session_to_drive_is_told_so() {
    App::new().add_plugins(MirrorPlugin::new(|yard: &Yard| &yard.flags, |_, _| None)).finish();
}
