//! What a relay holds is bounded, however old its match is and whatever its clients do.

use lockstride_proto::{Channel, Claim, Control, RelayLimits, Seat};

use crate::client::input;
use crate::stage::{PlayerId, Stage, limits, seats};
use crate::wire::{self, Hello, PeerFrame, RelayFrame};

const KIB: u64 = 1024;

/// Sends a command of this size on every turn.
fn play(stage: &mut Stage, player: PlayerId, seconds: u64, command_bytes: usize) {
    for _ in 0..20 * seconds {
        stage[player].peer.send(Seat::new(0), vec![0; command_bytes]).unwrap();
        stage.run_ms(50);
        stage[player].commands.clear();
    }
}

/// The relay holds no more after the long run than after the short one.
fn assert_flat(memory_after: impl Fn(u64) -> u64, short: u64, long: u64) -> u64 {
    let (early, late) = (memory_after(short), memory_after(long));
    assert!(early > 0 && late <= early + 2 * KIB, "{early} bytes, then {late}");
    late
}

#[test]
fn memory_does_not_grow_with_a_matchs_age() {
    let memory_after = |minutes| {
        let mut stage = Stage::new();
        let (owner, client) = stage.start(seats(3));
        stage.disconnect(client);
        play(&mut stage, owner, 60 * minutes, 40);
        assert!(stage[owner].progress.tick > 1200 * minutes);
        stage.relay_memory()
    };
    // By then the window and the decided votes are full, and every sequence number takes three bytes.
    let memory = assert_flat(memory_after, 25, 75);
    assert!(memory < 2 * u64::from(RelayLimits::default().turn_window_bytes), "{memory}");
}

#[test]
fn memory_does_not_grow_with_a_player_that_stops_reading() {
    let memory_after = |seconds| {
        let mut stage = Stage::with_limits(limits(|limits| limits.turn_window_bytes = 64 * 1024));
        let (owner, deaf) = stage.start(seats(2));
        stage[deaf].is_deaf = true;
        play(&mut stage, owner, seconds, 2000);
        assert!(stage[owner].progress.tick > 20 * seconds && !stage[deaf].is_closed);
        stage.relay_memory()
    };
    // By then the decided votes are at their bound. The long run seals 60 MB.
    let memory = assert_flat(memory_after, 600, 1500);
    assert!(memory < 384 * KIB, "{memory}");
}

#[test]
fn a_player_behind_the_turn_window_is_told_to_take_a_snapshot() {
    let mut stage = Stage::with_limits(limits(|limits| limits.turn_window_bytes = 64 * 1024));
    let (owner, slow) = stage.start(seats(2));
    stage[slow].is_deaf = true;
    play(&mut stage, owner, 3, 2000);
    let back = stage.greet(&Hello::again(&stage[slow]));
    stage[back].ledger = stage[slow].ledger.clone();
    stage.subscribe(back);
    stage.run_ms(50);
    assert_eq!(stage[back].feed, [RelayFrame::Resync { mismatch: None }]);
}

#[test]
fn a_client_that_asks_for_answers_and_reads_none_is_closed() {
    let mut stage = Stage::new();
    stage.start(seats(2));
    let deaf = stage.greet(&Hello::watch());
    stage[deaf].is_deaf = true;
    // Each is answered with a frame of three bytes.
    let wrong = PeerFrame::Subscribe { turn: 0, chain: [9; 32] };
    for _ in 0..40 {
        stage.push(deaf, vec![wrong.clone(); 5000]);
        stage.run_ms(100);
    }
    assert!(stage[deaf].is_closed);
}

#[test]
fn spectators_that_come_vote_and_go_leave_nothing_behind() {
    let memory_after = |visits| {
        let mut stage = Stage::new();
        let (owner, client) = stage.start(seats(2));
        // The pause keeps the first checkpoint's poll open.
        stage[owner].peer.control(Control::Pause(true)).unwrap();
        stage.run_ms(200);
        for _ in 0..visits {
            let spectator = stage.greet(&Hello::watch());
            let hash = Some([1; 8]);
            let vote =
                PeerFrame::Report { turns: 0, tick: 10, tick_cost_us: 0, finished: false, hash };
            stage.push(spectator, [stage[client].subscribe(), vote]);
            stage.disconnect(spectator);
            stage.run_ms(50);
        }
        stage.relay_memory()
    };
    assert_flat(memory_after, 100, 1500);
}

#[test]
fn a_seats_waiting_inputs_are_bounded_in_memory_however_small_they_are() {
    for size in [0, 1000] {
        let mut stage = Stage::new();
        let client =
            stage.greet(&Hello { claims: vec![Claim::default(); 2], ..Hello::create(seats(2)) });
        stage.get_ready(client);
        stage.run_ms(100);
        stage.subscribe(client);
        let command = vec![0; size];
        let refused_at = (0..20_000).find(|&sequence| {
            stage.push(client, [PeerFrame::Input(input(0, sequence, &command))]);
            stage[client].is_closed
        });
        assert!(refused_at > Some(100));
        assert!(stage[client].refusal().unwrap().to_string().contains("unsealed commands"));
        let memory = stage.relay_memory();
        assert!(memory < 256 * KIB, "{memory} bytes for commands of {size}");
    }
}

#[test]
fn pieces_beyond_a_gap_that_never_closes_are_bounded() {
    let mut stage = Stage::new();
    let client = stage.greet(&Hello::create(seats(2)));
    for offset in 1..5000u64 {
        let header = wire::Header { number: offset, ..wire::Header::default() };
        let datagram = [wire::encode(&(header, offset)), vec![0; 1000]].concat();
        stage.send(client, Channel::Datagram, datagram);
    }
    assert!(!stage[client].is_closed);
    let memory = stage.relay_memory();
    assert!(memory < 320 * KIB, "{memory}");
}
