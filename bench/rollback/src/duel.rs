//! The small game on GGRS and on us. GGRS reads the clock itself, so both run in real time, and take
//! turns within each frame. Our cost includes the relay's, and comparing hashes, which GGRS doesn't.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bench_harness::{Report, Target, cpu_time};

use crate::game::{PLAYERS, Pitch, stick};
use crate::peer::Player;
use crate::table::Table;

const RATE: u32 = 60;
const WARM_UP_FRAMES: u32 = 3 * RATE;
const FRAMES: u32 = 10 * RATE;

/// Of all players together.
#[derive(Clone, Copy, Default)]
struct Totals {
    cost: Duration,
    ticks: u64,
    steps: u64,
    bytes_up: u64,
}

struct Rivals {
    table: Table<Pitch>,
    players: Vec<Player>,
    ours: Totals,
    relay_cost: Duration,
    ggrs: Totals,
}

impl Rivals {
    fn play_ours(&mut self, frame: u32) -> Result<()> {
        let now = Duration::from_secs(1) * frame / RATE;
        self.relay_cost += self.table.serve(now);
        for (player, session) in self.table.sessions.iter_mut().enumerate() {
            let (stick, mut result) = (stick(player, frame), Ok(()));
            self.ours.cost += cpu_time(|| {
                // It is refused only until the match has started.
                let _ = session.hold(stick, 0);
                result = session.update(now).map(drop);
            });
            result?;
        }
        Ok(())
    }

    fn play_ggrs(&mut self, frame: u32) -> Result<()> {
        for (number, player) in self.players.iter_mut().enumerate() {
            let (stick, mut result) = (stick(number, frame), Ok(()));
            self.ggrs.cost += cpu_time(|| result = player.play_frame(stick));
            result?;
        }
        Ok(())
    }

    fn play(&mut self, frames: std::ops::Range<u32>) -> Result<[Totals; 2]> {
        let began = Instant::now();
        (self.ours, self.ggrs, self.relay_cost) = Default::default();
        for (count, frame) in (1..).zip(frames) {
            let due = began + Duration::from_secs(1) * count / RATE;
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
            // Whoever goes first after a sleep finds the caches cold.
            let mut turns = [Self::play_ours, Self::play_ggrs];
            turns.rotate_left(frame as usize % 2);
            turns.iter().try_for_each(|play| play(self, frame))?;
        }
        for (session, player) in self.table.sessions.iter().zip(&self.players) {
            let (ticks, stats) = (session.frame().tick(), session.stats());
            self.ours.ticks += ticks;
            self.ours.steps += ticks + stats.ticks_rerun;
            self.ours.bytes_up += stats.bytes_up;
            self.ggrs.ticks += player.tick();
            self.ggrs.steps += player.steps;
            self.ggrs.bytes_up += player.bytes_up();
        }
        Ok([self.ours, self.ggrs])
    }
}

pub(crate) fn measure(report: &mut Report) -> Result<()> {
    let table = Table::new(PLAYERS as u8, "rtt=100,loss=2", (), |_, builder| {
        builder.tick_rate(RATE).predict(true)
    })?;
    let mut players = Player::all(RATE)?;
    let began = Instant::now();
    while !players.iter().all(Player::is_running) {
        ensure!(began.elapsed() < Duration::from_secs(10), "GGRS's sessions did not synchronise");
        players.iter_mut().for_each(Player::poll);
        std::thread::sleep(Duration::from_millis(10));
    }
    let (ours, ggrs, relay_cost) = Default::default();
    let mut rivals = Rivals { table, players, ours, ggrs, relay_cost };
    let before = rivals.play(0..WARM_UP_FRAMES)?;
    let after = rivals.play(WARM_UP_FRAMES..WARM_UP_FRAMES + FRAMES)?;

    let frames = f64::from(FRAMES) * PLAYERS as f64;
    let each = |field: fn(Totals) -> u64| {
        [0, 1].map(|it| (field(after[it]) - field(before[it])) as f64 / frames)
    };
    let (ticks, steps) = (each(|it| it.ticks), each(|it| it.steps));
    let bytes = each(|it| it.bytes_up).map(|it| it * f64::from(RATE));
    let [ours, ggrs, relay] =
        [after[0].cost, after[1].cost, rivals.relay_cost].map(|it| it.as_secs_f64() * 1e6 / frames);
    report.check("rollback_players_kept_60_hz", ticks.iter().all(|it| (it - 1.0).abs() < 0.02));
    report.ratio("rollback_ggrs", ggrs / (ours + relay), Target::AtLeast(1.0));
    report.figure("rollback_ours", ours, "µs a player and frame");
    report.figure("rollback_ours_relay", relay, "µs a player and frame");
    report.figure("rollback_peer_ggrs", ggrs, "µs a player and frame");
    report.figure("rollback_steps_ours", steps[0], "steps a frame");
    report.figure("rollback_steps_peer_ggrs", steps[1], "steps a frame");
    report.ratio("rollback_upload_ggrs", bytes[1] / bytes[0], Target::AtLeast(3.0));
    report.figure("rollback_upload_ours", bytes[0], "B/s a player");
    report.figure("rollback_upload_peer_ggrs", bytes[1], "B/s a player");

    let stats = rivals.table.sessions.iter().map(|session| session.stats());
    let displaced =
        stats.map(|it| 100.0 * it.commands_displaced as f64 / it.commands_predicted as f64);
    report.figure(
        "rollback_displaced",
        displaced.fold(0.0, f64::max),
        "% of the worst seat's commands",
    );
    Ok(())
}
