//! Two apps in one match, over a simulated link that loses and delays.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bevy_ecs::system::RunSystemOnce;
use lockstride::testing::Rig;
use lockstride::world::Unit;
use lockstride::{
    Audience, Notice, Pacing, Refusal, Route, Seat, Session, SessionBuilder, SessionError, Status,
    Vec2,
};
use lockstride_bevy::{ActiveSession, SendFailed, SessionFailed, SessionNotice, in_lobby};

use crate::cable::cable;
use crate::player::Player;
use crate::yard::{Flag, Order, Yard, map};

const FRAME: Duration = Duration::from_millis(16);

/// The rig is only the relay and the network: each app updates its own session.
struct Table {
    rig: Rig<Yard>,
    players: Vec<Player>,
}

impl Table {
    fn new() -> Self {
        Self { rig: Rig::new(7), players: Vec::new() }
    }

    fn join(&mut self, builder: SessionBuilder<Yard>) {
        self.join_with_journal(builder.journal_folder(None));
    }

    fn join_with_journal(&mut self, builder: SessionBuilder<Yard>) {
        let room = self.rig.route("rtt=120,jitter=20,loss=5".parse().unwrap());
        let builder = builder.seed(1).report_folder(None);
        self.players.push(Player::with(builder.join_or_create(room, map()).unwrap()));
        self.until(|player| player.session().status() != Status::Connecting);
    }

    fn start(first: SessionBuilder<Yard>, second: SessionBuilder<Yard>) -> Self {
        let mut table = Self::new();
        table.join(first);
        table.join(second);
        table.until(|player| player.session().tick() > 0);
        table
    }

    fn frame(&mut self) {
        self.rig.run_for(FRAME);
        self.players.iter_mut().for_each(|player| player.frame(FRAME));
    }

    /// Plays until this is true of every player.
    #[track_caller]
    fn until(&mut self, mut is_done: impl FnMut(&mut Player) -> bool) {
        let came = (0..2000).any(|_| {
            self.frame();
            self.players.iter_mut().all(&mut is_done)
        });
        assert!(came, "not after 2,000 frames");
    }
}

fn is_in_lobby(player: &mut Player) -> bool {
    player.app.world_mut().run_system_once(in_lobby::<Yard>()).unwrap()
}

fn has_heard(player: &Player, is_wanted: impl Fn(&Notice) -> bool) -> bool {
    player.heard::<SessionNotice<Yard>>().iter().any(|message| is_wanted(&message.notice))
}

#[test]
fn two_apps_play_one_match_to_the_same_hash() {
    for pacing in [Pacing::Realtime, Pacing::Strict] {
        let mut table = Table::new();
        table.join(Session::builder().pacing(pacing));
        assert!(is_in_lobby(&mut table.players[0]));
        table.join(Session::builder());
        table.until(|player| player.session().tick() > 0 && !is_in_lobby(player));

        for (player, row) in table.players.iter_mut().zip([3, 9]) {
            (2..7).for_each(|column| player.send(Order::Enlist(Vec2::from_ints(column, row))));
            player.send(Order::Plant { colour: row as u8 });
        }
        table.until(|player| player.mirrored::<Unit>().len() == 10);
        table.players[1].send(Order::March(Vec2::from_ints(20, 20)));
        table.players[1].session().chat(Audience::Everyone, "follow me").unwrap();
        table.until(|player| player.mirrored::<Unit>().iter().all(|&(.., [x, _])| x > 15.0));
        table.players[0].send(Order::Finish);
        table.until(|it| matches!(it.session().status(), Status::Finished { agreed: true, .. }));

        let [first, second] = &mut table.players[..] else { panic!("not two") };
        assert_eq!(first.session().hash(), second.session().hash());
        assert_eq!(first.orders_run(), second.orders_run());
        for player in [first, second] {
            assert_eq!((player.orders_run().len(), player.mirrored::<Flag>().len()), (14, 2));
            assert!(has_heard(player, |it| matches!(it, Notice::Chat { .. })));
            assert!(player.heard::<SendFailed<Yard>>().is_empty());
        }
    }
}

#[test]
fn a_repair_replaces_an_entity_whose_id_is_now_another_units() {
    let is_first_state = AtomicBool::new(true);
    let spoil =
        move |yard: &mut Yard| yard.is_faulty = is_first_state.swap(false, Ordering::Relaxed);
    let mut table = Table::start(Session::builder(), Session::builder().configure(spoil));
    table.players[0].send(Order::Plant { colour: 1 });
    table.until(|player| player.mirrored::<Flag>().len() == 1);
    let flags = |table: &mut Table| [0, 1].map(|it| table.players[it].mirrored::<Flag>()[0]);
    let [sound, faulty] = flags(&mut table);

    table.until(|player| {
        player.session().current().unwrap().flags.values().all(|flag| flag.colour == 1)
    });
    let [kept, repaired] = flags(&mut table);
    assert_eq!(table.players[1].session().stats().repairs, 1);
    assert!(kept.1 == sound.1 && repaired.0 == faulty.0 && repaired.1 != faulty.1);
    assert_eq!(table.players[1].orders_run().len(), 1, "the tick ran twice, and emitted once");
}

#[test]
fn a_build_that_repeats_its_own_result_is_told_of_as_a_dispute() {
    let liar = Session::builder().configure(|yard: &mut Yard| yard.is_faulty = true);
    let mut table = Table::start(liar, Session::builder());
    table.players[0].send(Order::Plant { colour: 1 });
    table.until(|player| has_heard(player, |it| matches!(it, Notice::Disputed { .. })));
    assert!(table.players.iter_mut().all(|player| player.session().is_disputed()));
}

#[test]
fn a_player_whose_session_is_removed_keeps_the_seat_and_comes_back_by_the_journal() {
    let folder = tempfile::tempdir().unwrap();
    let journaled = || Session::<Yard>::builder().journal_folder(Some(folder.path().into()));
    let mut table = Table::new();
    table.join(Session::builder());
    table.join_with_journal(journaled());
    table.until(|player| player.session().tick() > 0);
    table.players[1].send(Order::Plant { colour: 1 });
    table.until(|player| player.mirrored::<Flag>().len() == 1);
    table.players.pop().unwrap().app.world_mut().remove_resource::<ActiveSession<Yard>>();
    table.until(|player| player.session().tick() > 100);

    table.join_with_journal(journaled().seat_token(journaled().resumable()[0].seat_token()));
    table.until(|player| player.session().tick() > 150 && player.mirrored::<Flag>().len() == 1);
    assert_eq!(table.players[1].session().seat(), Some(Seat::new(1)));
    table.players[1].session().leave();
    assert!(journaled().resumable().is_empty());
}

#[test]
fn a_host_whose_session_has_failed_serves_its_guest_until_it_leaves() {
    let (listener, transport) = cable();
    let builder = || Session::<Yard>::builder().journal_folder(None);
    let host = builder().configure(|yard| yard.is_faulty = true).host_on(listener, map());
    let mut table = Table::new();
    table.players.push(Player::with(host.unwrap()));
    table.until(is_in_lobby);
    table.players.push(Player::with(builder().join(Route::new(transport, "")).unwrap()));
    table.until(|player| player.session().tick() > 0);
    table.players[1].send(Order::Say("hello".into()));
    table.until(|player| player.session().error().is_some() || player.session().tick() > 200);

    let [failure] = table.players[0].heard::<SessionFailed<Yard>>() else { panic!("not one") };
    assert!(matches!(failure.error, SessionError::Panicked { .. }));
    assert_eq!(table.players[1].session().error(), None);
    table.players[0].session().leave();
    table.until(|player| player.session().error().is_some());
    assert_eq!(table.players[1].session().error(), Some(&SessionError::Refused(Refusal::HostQuit)));
}

#[test]
fn a_late_joiner_gets_the_entities_of_the_state_that_it_loads() {
    // A state is loaded only if two players have computed it.
    let first = Session::builder().seats(3).start_at(2).late_join(true);
    let mut table = Table::start(first, Session::builder());
    table.players[0].send(Order::Enlist(Vec2::from_ints(4, 4)));
    table.until(|player| player.session().tick() > 100);
    table.join(Session::builder());
    table.until(|player| player.mirrored::<Unit>().len() == 1);
    assert!(has_heard(&table.players[2], |it| matches!(it, Notice::Loaded { .. })));
}

#[test]
fn a_failure_is_told_once_and_leaves_the_last_state_on_show() {
    let mut table = Table::start(Session::builder(), Session::builder());
    table.players[1].send(Order::Plant { colour: 1 });
    table.until(|player| player.mirrored::<Flag>().len() == 1);
    table.players[0].session().kick(Seat::new(1)).unwrap();
    (0..100).for_each(|_| table.frame());

    let kicked = &mut table.players[1];
    let [failure] = kicked.heard::<SessionFailed<Yard>>() else { panic!("not one") };
    assert_eq!(failure.error, SessionError::Refused(Refusal::Kicked));
    assert_eq!((kicked.orders_run().len(), kicked.mirrored::<Flag>().len()), (1, 1));
}
