//! What a frame draws, and where.

use std::time::Duration;

use archers_picture::{Atlas, Composer, Lens, Sprite, Terrain};
use archers_rules::{Battle, Command, Event, Kind, Order, Reins};
use archers_view::Scene;
use lockstride::game_loop::Smoothing;
use lockstride::{Blend, CueStage, DrawTime, Playback, Seat, Session};

use crate::desk::{ENEMY, OWN, at, scene, session, squad, step};

const LENS: Lens = Lens { centre: [48.0, 24.0], zoom: 20.0, size: [1920.0, 800.0] };

fn sprites(composer: &mut Composer, scene: &Scene) -> Vec<Sprite> {
    let terrain = Terrain::new(scene.setup.map(), scene.current);
    composer.prepare(scene, &terrain, LENS, &[]).to_vec()
}

fn soldiers(scene: &Scene) -> Vec<Sprite> {
    let mut all = sprites(&mut Composer::default(), scene);
    all.retain(|sprite| sprite.tile < Atlas::SOLDIERS);
    all
}

fn order(session: &mut Session<Battle>, order: Order) {
    session.send(Command { sequence: 0, order }).unwrap();
}

#[test]
fn motion_is_interpolated_extrapolated_or_drawn_as_it_is() {
    let mut session = session(squad());
    let battle = session.current().unwrap();
    let knight = battle.units().find(|unit| unit.kind == Kind::Knight).unwrap().id;
    let units = battle.select([knight]);
    order(&mut session, Order::Move { units, to: at(50, 24), queued: false });
    (0..20).for_each(|_| drop(step(&mut session)));
    let scene = scene(&session, None);
    let drawn = |smoothing, alpha| {
        let all = soldiers(&Scene { blend: Blend::with_smoothing(smoothing, alpha), ..scene });
        all.iter().filter(|it| it.colour[2] > it.colour[0]).map(|it| it.at[0]).fold(0.0, f32::max)
    };
    let [before, now] =
        [scene.previous, scene.current].map(|it| it.unit(knight).unwrap().at.x.to_f32());
    let (stride, newest) = ((now - before) * LENS.zoom, drawn(Smoothing::Off, 0.25));
    assert!(stride > 2.0);
    assert!((drawn(Smoothing::Interpolate, 0.25) - (newest - 0.75 * stride)).abs() < 0.01);
    assert!((drawn(Smoothing::Extrapolate, 0.25) - (newest + 0.25 * stride)).abs() < 0.01);
}

/// A knight at the enemy's archer, who falls within ten seconds.
fn duel() -> Session<Battle> {
    session(squad().place(ENEMY, Kind::Archer, at(39, 24)))
}

#[test]
fn a_recruit_does_not_slide_from_its_slots_last_holder() {
    let mut session = duel();
    let before = session.current().unwrap().clone();
    (0..200).for_each(|_| drop(step(&mut session)));
    order(&mut session, Order::Train { kind: Kind::Archer, count: 1 });
    (0..20).for_each(|_| drop(step(&mut session)));
    let scene = Scene { previous: &before, blend: Blend::new(0.0), ..scene(&session, None) };
    let recruit = scene.current.units().find(|unit| before.unit(unit.id).is_none()).unwrap();
    let last = before.units().find(|unit| unit.id.index() == recruit.id.index()).unwrap();
    let near = last.at + at(1, 0);
    assert_eq!(scene.place(recruit.id, near), near.to_f32());
    let keep = before.units().next().unwrap();
    assert_eq!(scene.place(keep.id, at(60, 40)), [60.0, 40.0], "a leap isn't smoothed");
}

#[test]
fn the_dead_lie_there_until_a_seek_goes_back_before_their_fall() {
    let (mut session, start) = (duel(), duel());
    let mut events = (0..200).map(|_| step(&mut session)).find(|it| !it.is_empty()).unwrap();
    assert!(matches!(events[0].event, Event::Fell { .. }));
    events[0].playback = Playback::Live;
    let (later, earlier, mut composer) =
        (scene(&session, None), scene(&start, None), Composer::default());
    let without = sprites(&mut composer, &later).len();
    assert!(sprites(&mut composer, &Scene { cues: &events, ..later }).len() > without);
    assert!(sprites(&mut composer, &later).len() > without);
    sprites(&mut composer, &earlier);
    assert_eq!(sprites(&mut composer, &later).len(), without);
}

#[test]
fn soldiers_are_drawn_from_back_to_front_and_the_fog_hides_only_enemies() {
    let session = session(squad().place(OWN, Kind::Archer, at(30, 10)).fog(true));
    let count = |seat: Option<Seat>| soldiers(&scene(&session, seat)).len();
    assert_eq!([None, Some(OWN), Some(ENEMY)].map(count), [6, 5, 1]);
    let mut archers = soldiers(&scene(&session, None));
    let side = archers[0].side;
    archers.retain(|it| it.side == side);
    assert!(archers.len() == 4 && archers.is_sorted_by_key(|it| it.at[1]));
}

#[test]
fn a_predicted_fall_or_blow_shows_once_and_is_taken_back_if_it_is_cancelled() {
    let mut striker = session(squad());
    order(&mut striker, Order::Ride(Reins { calls: true, strikes: true, ..Reins::default() }));
    for mut session in [duel(), striker] {
        let mut cue = (0..200).find_map(|_| step(&mut session).pop()).unwrap();
        cue.playback = Playback::Live;
        let (scene, mut composer) = (scene(&session, None), Composer::default());
        let mut count = |stage: Option<CueStage>| {
            cue.stage = stage.unwrap_or(cue.stage);
            let cues = &[cue][..usize::from(stage.is_some())];
            sprites(&mut composer, &Scene { cues, ..scene }).len()
        };
        let without = count(None);
        let with = count(Some(CueStage::Predicted));
        assert!(with > without);
        assert_eq!(count(Some(CueStage::Cancelled)), without);
        assert_eq!([CueStage::Predicted, CueStage::Confirmed].map(|it| count(Some(it))), [with; 2]);
    }
}

#[test]
fn a_unit_that_a_rollback_moves_glides_to_its_new_place() {
    let [wrong, right] = [50, 52].map(|x| {
        session(archers_rules::Setup::new(squad().map().clone(), 0).place(
            OWN,
            Kind::Archer,
            at(x, 24),
        ))
    });
    let mut composer = Composer::default();
    let mut drawn = |session, ms, rollbacks| {
        let prediction = Some(DrawTime::new(0, 1.0, Duration::from_millis(ms), rollbacks));
        let all = sprites(&mut composer, &Scene { prediction, ..scene(session, None) });
        all.iter().find(|it| it.tile < Atlas::SOLDIERS).unwrap().at[0] / LENS.zoom
    };
    let from = drawn(&wrong, 0, 0);
    assert!((drawn(&right, 60, 1) - from - 1.0).abs() < 0.01);
    assert!((drawn(&right, 1000, 1) - from - 2.0).abs() < 0.01);
}
