//! The lobby, and all else that happens outside the simulation.

use lockstride::{
    Audience, Game, Notice, Refusal, Seat, SeatStatus, SendError, Session, SessionError,
    SetupError, Start, Status, Tick,
};
use lockstride_sim::{Setup, Table, link, millis, seconds};
use serde::{Deserialize, Serialize};

/// Three seats, of which Ann and Ben have two, waiting for Ann to start.
fn lobby() -> Table {
    let mut table = Table::new(1);
    let setup = Setup { map: vec![1; 100_000].into(), ..Setup::default() };
    table.add(link("rtt=60,loss=5"), |builder, room| {
        builder.seats(3).start_at(0).name("Ann").settings(1).create(room, setup)
    });
    table.run_for(seconds(2));
    table.add(link("rtt=60,loss=5"), |builder, room| builder.name("Ben").ready(false).join(room));
    table.run_for(seconds(3));
    table
}

pub(crate) fn denials(table: &Table, peer: usize) -> Vec<&str> {
    let notices = table.diary(peer).notices.iter();
    notices
        .filter_map(
            |(_, notice)| {
                if let Notice::Denied { reason, .. } = notice { Some(&**reason) } else { None }
            },
        )
        .collect()
}

fn heard(table: &Table, peer: usize) -> Vec<String> {
    let line = |(_, notice): &(_, Notice)| match notice {
        Notice::Chat { from, text, .. } => Some(format!("{:?} {text}", from.map(Seat::number))),
        Notice::Message { from, bytes, .. } => {
            Some(format!("{:?} {bytes:?}", from.map(Seat::number)))
        }
        _ => None,
    };
    table.diary(peer).notices.iter().filter_map(line).collect()
}

#[test]
fn names_settings_readiness_and_the_setup_reach_everyone_and_then_the_game() {
    let mut table = lobby();
    assert_eq!(table.session(1).setup(), table.session(0).setup());
    assert_eq!(table.send(1, 0), Err(SendError::NotStarted));
    table.session_mut(0).start().unwrap();
    table.session_mut(1).set_player(Seat::new(1), "Bea", 7).unwrap();
    table.run_for(seconds(2));
    assert_eq!(denials(&table, 0), ["seat 1 is not ready"]);
    let seats = table.session(0).seats();
    let seen = seats
        .iter()
        .map(|seat| (&*seat.name, seat.settings, seat.is_ready, seat.is_owner, seat.is_local));
    assert!(seen.eq([
        ("Ann", 1, true, true, true),
        ("Bea", 7, false, false, false),
        ("", 0, false, false, false)
    ]));

    table.session_mut(1).set_ready(true);
    table.run_for(seconds(1));
    assert_eq!(table.session(1).status(), Status::Lobby);
    table.session_mut(0).start().unwrap();
    table.finish();
    assert_eq!(table.state(1).players, [("Ann".into(), 1), ("Bea".into(), 7), ("".into(), 0)]);
    assert_eq!(table.session(1).seats()[2].status, SeatStatus::Open);
}

#[test]
fn a_new_setup_is_sent_to_everyone_and_takes_back_their_readiness() {
    let mut table = lobby();
    table.session_mut(1).set_ready(true);
    table.run_for(seconds(1));
    let setup = Setup { map: vec![2; 50_000].into(), ..Setup::default() };
    table.session_mut(1).set_setup(&Setup::default()).unwrap();
    table.session_mut(0).set_setup(&setup).unwrap();
    table.run_for(seconds(3));
    assert_eq!(denials(&table, 1), ["only the room's owner can change the setup"]);
    assert!(table.sessions().all(|(_, session)| session.setup() == Some(&setup)));
    assert!(!table.session(0).seats()[1].is_ready);
}

#[test]
fn a_guest_is_ready_again_when_the_setup_goes_back_before_it_has_fetched_the_new_one() {
    let (first, second) = (Setup::default(), Setup { map: noise(300_000), ..Setup::default() });
    for wait in [0, 30, 80, 200, 1000] {
        let mut table = Table::new(wait);
        let slow = link("rtt=60,kbps=256");
        table.add(link("rtt=20"), |builder, room| builder.start_at(0).create(room, first.clone()));
        table.run_for(seconds(1));
        table.add(slow, |builder, room| builder.join(room));
        table.wait_until(|table| table.session(0).seats()[1].is_ready);
        table.session_mut(0).set_setup(&second).unwrap();
        table.run_for(millis(wait));
        table.session_mut(0).set_setup(&first).unwrap();
        table.run_for(seconds(90));
        table.session_mut(0).start().unwrap();
        table.finish();
        assert_eq!(table.session(1).setup(), Some(&first));
    }
}

fn noise(bytes: usize) -> serde_bytes::ByteBuf {
    let mut rng = lockstride::Rng::new(1);
    (0..bytes).map(|_| rng.next_u32() as u8).collect::<Vec<_>>().into()
}

/// Each taken seat's name, and whether it owns the room.
fn seated(table: &Table, peer: usize) -> Vec<(String, bool)> {
    let seats = table.session(peer).seats().into_iter().filter(|seat| seat.is_taken);
    seats.map(|seat| (seat.name, seat.is_owner)).collect()
}

#[test]
fn an_owner_that_reloads_in_the_lobby_keeps_its_seat_the_room_and_the_setup() {
    let mut table = lobby();
    let before = seated(&table, 1);
    table.kill(0);
    table.run_for(seconds(10));
    table.rejoin(0);
    table.run_for(seconds(5));
    assert_eq!([seated(&table, 0), seated(&table, 1)], [before.clone(), before]);
    assert_eq!(table.session(0).setup().unwrap().map.len(), 100_000);
    table.session_mut(1).set_ready(true);
    table.run_for(seconds(1));
    table.session_mut(0).start().unwrap();
    table.finish();
}

#[test]
fn an_owner_that_reloads_alone_keeps_the_room_and_gives_it_a_setup_again() {
    let setup = Setup { state_bytes: 9, ..Setup::default() };
    for brings_setup in [false, true] {
        let mut table = Table::new(1);
        table.add(link("rtt=60"), |builder, room| builder.create(room, Setup::default()));
        table.run_for(seconds(1));
        let token = table.session(0).seat_token().unwrap();
        table.kill(0);
        table.run_for(seconds(5));
        table.add(link("rtt=60"), |builder, room| builder.join(room));
        table.run_for(seconds(5));
        let owner = table.add(link("rtt=60"), |builder, room| match brings_setup {
            true => builder.seat_token(token).create(room, setup.clone()),
            false => builder.seat_token(token).join(room),
        });
        if !brings_setup {
            table.run_for(seconds(60));
            table.session_mut(owner).set_setup(&setup).unwrap();
        }
        table.finish();
        assert_eq!(table.session(owner).seat(), Some(Seat::new(0)));
        assert_eq!(table.session(1).setup(), Some(&setup));
    }
}

#[test]
fn an_owner_that_stays_away_from_the_lobby_loses_it_after_the_drop_timeout() {
    let mut table = lobby();
    table.kill(0);
    table.run_for(seconds(70));
    assert_eq!(seated(&table, 1), [("Ben".into(), true)]);
}

#[test]
fn a_lobby_outlives_its_relay_with_its_owner_seats_setup_and_password() {
    for (sleeper, sleep) in [(0, 0), (0, 5), (0, 20), (1, 5), (1, 20)] {
        let mut table = Table::new(sleep);
        table.add(link("rtt=200"), |builder, room| {
            let builder = builder.seats(3).start_at(0).seat(Seat::new(2)).name("Ann");
            builder.password("sesame").create(room, Setup::default())
        });
        table.run_for(seconds(2));
        table
            .add(link("rtt=20"), |builder, room| builder.name("Ben").password("sesame").join(room));
        let setup = Setup { state_bytes: 9, ..Setup::default() };
        table.session_mut(0).set_setup(&setup).unwrap();
        table.run_for(seconds(2));
        for _ in 0..2 {
            table.rig.start_relay();
            table.rig.freeze(sleeper, seconds(sleep));
            table.run_for(seconds(sleep + 6));
        }
        for peer in [0, 1] {
            assert_eq!(seated(&table, peer), [("Ben".into(), false), ("Ann".into(), true)]);
        }
        let stranger = table.add(link(""), |builder, room| builder.join(room));
        table.add(link(""), |builder, room| builder.password("sesame").join(room));
        table.run_for(seconds(2));
        let refusal = SessionError::Refused(Refusal::WrongPassword);
        assert_eq!(table.session(stranger).error(), Some(&refusal));
        table.kill(stranger);
        table.session_mut(0).start().unwrap();
        table.finish();
        assert_eq!(table.session(3).setup(), Some(&setup));
    }
}

#[test]
fn equal_names_are_told_apart_among_players_and_spectators() {
    let mut table = lobby();
    table.add(link(""), |builder, room| builder.name("Ann").join(room));
    table.run_for(seconds(1));
    table.session_mut(1).set_player(Seat::new(1), "ann ", 0).unwrap();
    table.session_mut(0).set_player(Seat::new(0), "Ann", 5).unwrap();
    table.run_for(seconds(2));
    table.add(link(""), |builder, room| builder.name("Ann").watch(room));
    table.run_for(seconds(2));
    let names: Vec<_> = seated(&table, 2).into_iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["Ann", "ann (3)", "Ann (2)"]);
    assert_eq!(table.session(0).spectators()[0].name, "Ann (4)");
}

#[test]
fn only_the_owner_can_kick_and_ownership_passes_on() {
    let mut table = Table::playing(3, link("rtt=60"), |builder| builder);
    table.session_mut(1).kick(Seat::new(2)).unwrap();
    table.run_for(seconds(1));
    assert_eq!(denials(&table, 1), ["only the room's owner can kick"]);
    table.session_mut(0).leave();
    table.run_for(seconds(1));
    table.session_mut(1).kick(Seat::new(2)).unwrap();
    table.run_for(seconds(1));
    assert_eq!(table.session(2).error(), Some(&SessionError::Refused(Refusal::Kicked)));
    table.finish();
    let statuses = table.state(1).seat_changes.iter().map(|&(.., status)| status);
    assert!(statuses.eq([SeatStatus::Left, SeatStatus::Kicked]));
}

#[test]
fn a_seat_that_is_kicked_in_the_lobby_is_free_again() {
    let mut table = lobby();
    table.session_mut(0).kick(Seat::new(1)).unwrap();
    table.run_for(seconds(2));
    assert_eq!(table.session(1).error(), Some(&SessionError::Refused(Refusal::Kicked)));
    assert!(!table.session(0).seats()[1].is_taken);
}

#[test]
fn a_password_keeps_strangers_out() {
    let mut table = Table::new(1);
    table.add(link(""), |builder, room| {
        builder.password("swordfish").create(room, Setup::default())
    });
    table.run_for(seconds(1));
    table.add(link(""), |builder, room| builder.join(room));
    table.add(link(""), |builder, room| builder.password("herring").watch(room));
    table.add(link(""), |builder, room| builder.password("swordfish").join(room));
    table.run_for(seconds(1));
    let refused = SessionError::Refused(Refusal::WrongPassword);
    assert!(
        [1, 2, 3].map(|peer| table.session(peer).error()) == [Some(&refused), Some(&refused), None]
    );
}

#[test]
fn chat_and_messages_reach_all_or_named_seats_and_spectators_reach_no_player() {
    let mut table = Table::playing(3, link("rtt=60,loss=5"), |builder| builder);
    let spectator = table.add(link("rtt=60"), |builder, room| builder.watch(room));
    table.run_for(seconds(3));
    let allies = Audience::Seats([Seat::new(2)].into_iter().collect());
    table.session_mut(0).chat(Audience::Everyone, "<b>gl hf</b>").unwrap();
    table.session_mut(0).send_message(allies, &[4, 2]).unwrap();
    table.run_for(seconds(2));
    table.session_mut(spectator).chat(Audience::Everyone, "behind you").unwrap();
    table.run_for(seconds(2));
    let (greeting, ping) = ("Some(0) <b>gl hf</b>", "Some(0) [4, 2]");
    assert_eq!(heard(&table, 0), [greeting, ping]);
    assert_eq!(heard(&table, 1), [greeting]);
    assert_eq!(heard(&table, 2), [greeting, ping]);
    assert_eq!(heard(&table, spectator), [greeting, "None behind you"]);
}

#[test]
fn chat_is_bounded_in_length_and_rate_and_free_of_control_characters() {
    let mut table = Table::playing(2, link(""), |builder| builder);
    let session = table.session_mut(0);
    assert!(session.chat(Audience::Everyone, "\u{1b}[2J").is_err());
    assert!(
        session
            .chat(Audience::Everyone, &"a".repeat(1025))
            .unwrap_err()
            .to_string()
            .contains("1024")
    );
    let sent = (0..100).take_while(|_| session.chat(Audience::Everyone, "spam").is_ok()).count();
    assert_eq!(sent, 40);
    table.finish();
    assert_eq!(heard(&table, 1).len(), 40);
}

#[test]
fn only_the_owner_pauses_where_players_may_not() {
    let mut table = Table::playing(2, link(""), |builder| builder.players_may_pause(false));
    table.session_mut(1).pause().unwrap();
    table.run_for(seconds(1));
    assert_eq!(denials(&table, 1), ["only the room's owner can pause or resume"]);
    assert_eq!(table.session(0).status(), Status::Playing);
}

#[derive(Clone, Serialize, Deserialize)]
struct Other<const VERSION: u32>;

impl<const VERSION: u32> Game for Other<VERSION> {
    const NAME: &str = if VERSION == 1 { "chess" } else { "tally" };
    const VERSION: u32 = VERSION;
    type Setup = ();
    type SeatSettings = ();
    type Command = ();
    type Event = ();
    type Outcome = ();

    fn start(_: &Start<Self>) -> Result<Self, SetupError> {
        Ok(Self)
    }

    fn step(&mut self, _: &mut Tick<Self>) {}
}

fn refusal_of<G: Game>(table: &mut Table) -> String {
    let mut session = Session::<G>::builder().join(table.rig.route(link("rtt=40"))).unwrap();
    for _ in 0..100 {
        table.run_for(millis(20));
        if let Err(error) = session.update(table.rig.now()) {
            return error.to_string();
        }
    }
    panic!("it was let in");
}

#[test]
fn another_game_or_version_is_refused_by_name() {
    let mut table = lobby();
    assert_eq!(
        refusal_of::<Other<1>>(&mut table),
        r#"the room plays the game "tally", and this is "chess""#
    );
    assert_eq!(
        refusal_of::<Other<2>>(&mut table),
        "the room plays version 1 of the game, and this is version 2"
    );
}

#[test]
fn a_player_who_chose_a_seat_gets_that_one_again_after_losing_its_connection() {
    let mut table = Table::new(1);
    table.add(link(""), |builder, room| builder.seats(3).create(room, Setup::default()));
    table.run_for(seconds(1));
    table.add(link(""), |builder, room| builder.seat(Seat::new(2)).join(room));
    table.run_for(seconds(1));
    table.rig.set_link(1, link("loss=100"));
    table.run_for(seconds(100));
    assert!(!table.session(0).seats()[2].is_taken);
    table.rig.set_link(1, link(""));
    table.wait_until(|table| table.session(1).status() == Status::Lobby);
    assert_eq!(table.session(1).seat(), Some(Seat::new(2)));
}
