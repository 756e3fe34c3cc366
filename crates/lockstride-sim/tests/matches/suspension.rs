//! An app is suspended for minutes. Its clock jumps, as when it was in the background, or stands still,
//! as when its phone slept.

use std::time::Duration;

use lockstride::testing::Rig;
use lockstride::{Pacing, SeatStatus, Status};
use lockstride_sim::{Carriage, Setup, Table, Tally, link, millis, seconds};

type Suspend = fn(&mut Rig<Tally>, usize, Duration);

const CLOCKS: [(&str, Suspend); 2] = [("jumps", Rig::freeze), ("stops", Rig::put_to_sleep)];
const LINK: &str = "rtt=60,jitter=5,loss=1";
const AWAY: Duration = Duration::from_secs(150);

fn playing(carriage: Carriage, players: usize, pacing: Pacing) -> Table {
    let mut table = Table::new(1);
    table.set_carriage(carriage);
    table.rig.set_frame_rate(20);
    table.start(&vec![link(LINK); players], Setup::default(), |builder| builder.pacing(pacing));
    table.frames_per_note = 20;
    table.run_for(seconds(3));
    table
}

/// All play the match itself again, with orders as quick as ever, and then end it together.
#[track_caller]
fn assert_all_are_back(mut table: Table, case: &str) {
    table.run_for(seconds(15));
    let since = table.rig.now();
    table.frames_per_note = 2;
    table.run_for(seconds(3));
    for (peer, session) in table.sessions() {
        let is_back = session.status() == Status::Playing
            && !session.is_fork()
            && session.seats().iter().all(|seat| seat.status == SeatStatus::Playing);
        assert!(is_back, "{case}: {}", table.describe());
        let latency = table.diary(peer).mean_latency_since(since);
        assert!(latency < millis(500), "{case}: peer {peer} has a latency of {latency:?}");
    }
    table.finish();
}

fn suspend_each_way(carriage: Carriage, players: usize, pacing: Pacing, sleepers: &[usize]) {
    for (clock, suspend) in CLOCKS {
        let mut table = playing(carriage, players, pacing);
        sleepers.iter().for_each(|&peer| suspend(&mut table.rig, peer, AWAY));
        table.run_for(AWAY);
        assert_all_are_back(table, &format!("{pacing:?}, and its clock {clock}"));
    }
}

#[test]
fn a_guest_comes_back_in_either_pacing() {
    for pacing in [Pacing::Realtime, Pacing::Strict] {
        suspend_each_way(Carriage::Hosted, 2, pacing, &[1]);
    }
}

#[test]
fn a_host_comes_back_to_the_match_that_has_moved() {
    suspend_each_way(Carriage::Hosted, 3, Pacing::Realtime, &[0]);
}

#[test]
fn a_host_comes_back_to_its_only_guest() {
    suspend_each_way(Carriage::Hosted, 2, Pacing::Realtime, &[0]);
}

#[test]
fn all_players_come_back_at_once() {
    for carriage in [Carriage::Hosted, Carriage::OneRelay] {
        suspend_each_way(carriage, 2, Pacing::Realtime, &[0, 1]);
    }
}

#[test]
fn a_host_that_went_to_send_its_invite_still_has_its_lobby() {
    for (clock, suspend) in CLOCKS {
        let mut rig = Rig::<Tally>::new(1);
        rig.set_frame_rate(20);
        let opened = rig.add_host(link(LINK), |builder, listener| {
            builder.seats(3).host_on(listener, Setup::default())
        });

        let host = opened.unwrap();
        rig.run_for(seconds(1));
        rig.add(link(LINK), |builder, invite| builder.join(invite)).unwrap();
        rig.run_for(seconds(2));
        suspend(&mut rig, host, AWAY);
        rig.run_for(AWAY + seconds(1));
        rig.add(link(LINK), |builder, invite| builder.join(invite)).unwrap();
        let all_play = |rig: &Rig<Tally>| (0..3).all(|peer| rig[peer].status() == Status::Playing);
        assert!(rig.run_until(seconds(15), all_play), "its clock {clock}: {rig:?}");
    }
}
