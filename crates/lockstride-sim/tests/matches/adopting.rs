//! A dropped player's seat, while a bot has it and when its player comes back.

use lockstride::{Pacing, Refusal, Seat, SeatStatus, SendError, SessionError};
use lockstride_sim::{Order, Setup, Table, link, millis, seconds};

const LINK: &str = "rtt=60,jitter=10,loss=5";
const LENT: Seat = Seat::new(1);

fn playing(seed: u64, pacing: Pacing) -> Table {
    let mut table = Table::new(seed);
    table.start(&[link(LINK); 3], Setup::default(), |builder| {
        builder.pacing(pacing).drop_timeout(seconds(4))
    });
    table.frames_per_note = 6;
    table.run_for(seconds(2));
    table
}

fn plays(table: &Table, peer: usize, seat: Seat) -> bool {
    let seats = table.session(peer).seats();
    seats.get(seat.index()).is_some_and(|it| it.is_local && it.status == SeatStatus::Playing)
}

/// Has the owner adopt the seat once it is dropped, and give an order for it.
fn adopt(table: &mut Table) {
    table.wait_until(|table| table.session(0).seats()[1].status == SeatStatus::Dropped);
    table.session_mut(0).adopt(LENT).unwrap();
    table.wait_until(|table| plays(table, 0, LENT));
    table.send_as(0, LENT, 0).unwrap();
    table.run_for(seconds(3));
}

#[test]
fn a_dropped_player_takes_its_seat_back_time_and_again_and_each_command_runs_once() {
    for (seed, pacing) in (0..12).zip([Pacing::Realtime, Pacing::Strict].into_iter().cycle()) {
        let mut table = playing(seed, pacing);
        for round in 0..3 {
            let crashes = (seed / 2 + round) % 3 == 0;
            if crashes {
                table.kill(1)
            } else {
                table.rig.set_link(1, link("loss=100"))
            }
            adopt(&mut table);
            if seed % 4 >= 2 {
                table.rig.start_relay();
                table.run_for(millis(seed * 400));
            }
            if crashes {
                table.rejoin(1)
            } else {
                table.rig.set_link(1, link(LINK))
            }
            table.wait_until(|table| !table.session(0).local_seats().contains(LENT));
            table.run_for(seconds(8));
            assert!(plays(&table, 1, LENT), "seed {seed}: {}", table.describe());
            assert_eq!(table.send_as(0, LENT, 0), Err(SendError::NotPlaying(LENT)));
        }
        table.finish();
    }
}

#[test]
fn a_bots_orders_that_were_on_their_way_never_run_later() {
    let mut table = playing(1, Pacing::Realtime);
    table.kill(1);
    adopt(&mut table);
    table.rig.set_link(0, link("loss=100"));
    table.session_mut(0).send_as(LENT, Order::End).unwrap();
    table.rejoin(1);
    table.run_for(seconds(2));
    table.rig.set_link(0, link(LINK));
    table.run_for(seconds(5));
    table.kill(1);
    adopt(&mut table);
    assert_eq!(table.session(0).outcome(), None);
    table.finish();
}

#[test]
fn an_adopter_that_resigns_the_seat_or_leaves_does_not_keep_its_player_out() {
    for leaves in [false, true] {
        let mut table = playing(1, Pacing::Realtime);
        table.kill(1);
        adopt(&mut table);
        if leaves {
            table.session_mut(0).leave()
        } else {
            table.session_mut(0).resign(LENT).unwrap()
        }
        table.run_for(seconds(3));
        table.rejoin(1);
        table.wait_until(|table| plays(table, 1, LENT));
        table.run_for(seconds(1));
        table.finish();
    }
}

#[test]
fn a_kick_ends_the_dropped_players_claim_and_the_bot_plays_on() {
    let mut table = playing(1, Pacing::Realtime);
    table.kill(1);
    adopt(&mut table);
    table.session_mut(0).kick(LENT).unwrap();
    table.run_for(seconds(2));
    table.rejoin(1);
    table.run_for(seconds(3));
    assert_eq!(table.session(1).error(), Some(&SessionError::Refused(Refusal::Kicked)));
    assert!(plays(&table, 0, LENT));
    table.finish();
}
