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

fn denials(table: &Table, peer: usize) -> Vec<&str> {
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
