//! An app that predicts, 200 ms from the relay, against one beside it that doesn't.

use std::time::Duration;

use bevy_app::Update;
use bevy_ecs::prelude::*;
use lockstride::testing::Rig;
use lockstride::world::Unit;
use lockstride::{CueId, CueStage, Id, SendError, Session, Vec2};
use lockstride_bevy::{ActiveSession, GameCue, SendCommand, SendFailed};

use crate::player::Player;
use crate::yard::{Flag, Order, Yard, map};

const FRAME: Duration = Duration::from_millis(10);

struct Duel {
    rig: Rig<Yard>,
    far: Player,
    near: Player,
}

impl Duel {
    fn new(far: Player) -> Self {
        let mut duel = Self { rig: Rig::new(7), far, near: Player::new() };
        for (player, link, predicts) in
            [(&mut duel.far, "rtt=200", true), (&mut duel.near, "rtt=0", false)]
        {
            let builder = Session::<Yard>::builder().predict(predicts).journal_folder(None);
            let session = builder.join_or_create(duel.rig.route(link.parse().unwrap()), map());
            player.app.insert_resource(ActiveSession::new(session.unwrap()));
        }
        duel.until(|far| far.session().tick() > 60);
        assert!(duel.far.session().stats().prediction_depth >= 4);
        duel
    }

    fn frames(&mut self, count: usize) {
        for _ in 0..count {
            self.rig.run_for(FRAME);
            self.far.frame(FRAME);
            self.near.frame(FRAME);
        }
    }

    #[track_caller]
    fn until(&mut self, mut is_done: impl FnMut(&mut Player) -> bool) {
        let came = (0..1000).any(|_| {
            self.frames(1);
            is_done(&mut self.far)
        });
        assert!(came, "not after 1,000 frames");
    }

    /// The far player plants a flag and sees it, while this order of the other's is on its way to run first.
    fn plant_after(&mut self, order: Order) -> (Id<Flag>, Entity) {
        self.far.send(Order::Plant { colour: 1 });
        self.until(|far| !far.mirrored::<Flag>().is_empty());
        self.near.send(order);
        assert!(self.far.session().frame().confirmed().unwrap().flags.is_empty());
        let (id, entity, _) = self.far.mirrored::<Flag>()[0];
        (id, entity)
    }

    fn finish(&mut self) {
        self.frames(60);
        self.near.send(Order::Finish);
        self.frames(80);
        assert!(self.far.session().outcome().is_some() && self.far.session().stats().rollbacks > 0);
        assert_eq!(self.far.session().hash(), self.near.session().hash());
        assert_eq!(self.far.orders_run(), self.near.orders_run());
    }
}

fn identifying() -> Player {
    Player::mirroring(|flags| flags.identify(|yard, id| yard.flags[id].colour))
}

#[test]
fn an_id_that_a_rollback_gives_to_another_unit_gets_another_entity_and_no_command() {
    for far in [Player::new(), identifying()] {
        let mut duel = Duel::new(far);
        let (id, entity) = duel.plant_after(Order::Plant { colour: 2 });
        let sighting = duel.far.session().frame().sighting(|yard| yard.flags.contains(id)).unwrap();
        let uproot = SendCommand::<Yard>::new(Order::Uproot(id)).after(sighting);
        duel.far.app.world_mut().write_message(uproot.clone());
        duel.until(|far| far.mirrored::<Flag>().len() == 2);
        assert_eq!(duel.far.session().frame().current().unwrap().flags[id].colour, 2);
        assert!(duel.far.app.world().get_entity(entity).is_err());
        duel.far.app.world_mut().write_message(uproot);
        duel.finish();
        assert_eq!(duel.far.mirrored::<Flag>().len(), 2);
        assert_eq!(duel.far.heard::<SendFailed<Yard>>()[0].error, SendError::Mispredicted);
    }
}

#[test]
fn an_identified_unit_keeps_its_entity_and_its_cue_through_a_rollback() {
    let mut duel = Duel::new(identifying());
    let (_, entity) = duel.plant_after(Order::Say("boo".into()));
    duel.finish();
    assert_eq!(duel.far.mirrored::<Flag>()[0].1, entity);
    let cues = duel.far.heard::<GameCue<Yard>>().iter().map(|it| &it.cue);
    let cues: Vec<_> = cues.filter(|cue| cue.event.1 == Order::Plant { colour: 1 }).collect();
    let [first, last] = cues[..] else { panic!("{cues:?}") };
    assert_eq!(
        (first.stage, last.stage, first.id),
        (CueStage::Predicted, CueStage::Confirmed, last.id)
    );
}

#[test]
fn a_unit_that_a_rollback_moves_glides_there() {
    let mut duel = Duel::new(Player::new());
    duel.far.send(Order::Enlist(Vec2::from_ints(5, 5)));
    duel.frames(60);
    let (_, entity, mut last) = duel.far.mirrored::<Unit>()[0];
    duel.near.send(Order::Teleport(Vec2::from_ints(8, 5)));
    for _ in 0..100 {
        duel.frames(1);
        let (_, same, at) = duel.far.mirrored::<Unit>()[0];
        assert!(same == entity && (0.0..0.4).contains(&(at[0] - last[0])), "{last:?} to {at:?}");
        last = at;
    }
    assert_eq!(last, [8.0, 5.0]);
}

#[derive(Resource, Default)]
struct Sounds {
    playing: Vec<CueId>,
}

fn steer(mut orders: MessageWriter<SendCommand<Yard>>) {
    let (pad, buttons) = (Order::Plant { colour: 1 }, 0);
    orders.write(SendCommand::new(pad).held(buttons));
}

fn sound(mut cues: MessageReader<GameCue<Yard>>, mut sounds: ResMut<Sounds>) {
    for GameCue { cue, .. } in cues.read() {
        if cue.is_new() {
            sounds.playing.push(cue.id);
        } else if cue.stage == CueStage::Cancelled {
            sounds.playing.retain(|&id| id != cue.id);
        }
    }
}

#[test]
fn what_is_held_in_every_frame_runs_once_and_sounds_once() {
    let mut duel = Duel::new(Player::new());
    duel.far.app.init_resource::<Sounds>().add_systems(Update, (steer, sound));
    duel.frames(60);
    assert_eq!(duel.near.mirrored::<Flag>().len(), 1);
    assert_eq!(duel.far.app.world().resource::<Sounds>().playing.len(), 1);
}
