//! Plays the same ten game seconds with each of the four loops, on three virtual machines.
//!
//! `cargo run -p lockstride-loop --example loops`

#![allow(clippy::disallowed_types, clippy::float_arithmetic, reason = "floats are only printed")]

use std::ops::ControlFlow;
use std::time::Duration;

use lockstride_loop::{App, Clock, FixedStep, GameLoop, Step, VirtualClock};

const RATE: u32 = 60;
const GAME_LENGTH: Duration = Duration::from_secs(10);

/// What each phase costs on a machine.
#[derive(Clone, Copy)]
struct Machine {
    name: &'static str,
    update_us: u64,
    render_us: u64,
    /// Added to every 30th frame.
    hitch_us: u64,
}

const MACHINES: [Machine; 3] = [
    Machine { name: "slow", update_us: 5_000, render_us: 30_000, hitch_us: 0 },
    Machine { name: "fast", update_us: 500, render_us: 2_000, hitch_us: 0 },
    Machine { name: "stuttering", update_us: 2_000, render_us: 6_000, hitch_us: 150_000 },
];

/// A bouncing ball in integers, so that only the lengths of the steps can change where it ends.
#[derive(Clone, Copy, PartialEq)]
struct Ball {
    height_um: i64,
    um_per_s: i64,
}

impl Ball {
    fn fall(&mut self, time: Duration) {
        let over_time = |per_second: i64| per_second * time.as_nanos() as i64 / 1_000_000_000;
        self.um_per_s -= over_time(9_810_000);
        self.height_um += over_time(self.um_per_s);
        if self.height_um < 0 {
            *self = Self { height_um: -self.height_um, um_per_s: -self.um_per_s };
        }
    }
}

struct Game {
    machine: Machine,
    clock: VirtualClock,
    ball: Ball,
    game_time: Duration,
    frames_drawn: u64,
}

impl App for Game {
    fn input(&mut self, _: &mut FixedStep) -> ControlFlow<()> {
        if self.can_update() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    fn can_update(&mut self) -> bool {
        self.game_time < GAME_LENGTH
    }

    fn update(&mut self, step: Step) {
        // A variable step may reach past the end; every run must stop at the same game time.
        let time = step.duration().min(GAME_LENGTH - self.game_time);
        self.ball.fall(time);
        self.game_time += time;
        self.clock.advance(Duration::from_micros(self.machine.update_us));
    }

    fn render(&mut self, _alpha: f32) {
        self.frames_drawn += 1;
        let hitch_us = if self.frames_drawn.is_multiple_of(30) { self.machine.hitch_us } else { 0 };
        self.clock.advance(Duration::from_micros(self.machine.render_us + hitch_us));
    }
}

fn play(game_loop: &GameLoop, machine: Machine) -> Game {
    let clock = VirtualClock::new();
    let ball = Ball { height_um: 10_000_000, um_per_s: 0 };
    let mut game =
        Game { machine, clock: clock.clone(), ball, game_time: Duration::ZERO, frames_drawn: 0 };
    game_loop.clone().run(&clock, &mut game);
    game
}

fn main() {
    println!("loop       machine     game speed  frames drawn  time asleep  ball height  results");
    for (name, game_loop) in [
        ("unbounded", GameLoop::unbounded(RATE)),
        ("capped", GameLoop::capped(RATE)),
        ("variable", GameLoop::variable()),
        ("fixed", GameLoop::fixed(FixedStep::offline(RATE))),
    ] {
        let games = MACHINES.map(|machine| play(&game_loop, machine));
        let identical = games.iter().all(|game| game.ball == games[0].ball);
        assert_eq!(identical, name != "variable", "only a variable step depends on the machine");
        for game in games {
            println!(
                "{name:<10} {:<10} {:>10.2}× {:>13} {:>10.2} s {:>10.6} m  {}",
                game.machine.name,
                game.game_time.div_duration_f64(game.clock.now()),
                game.frames_drawn,
                game.clock.time_asleep().as_secs_f64(),
                game.ball.height_um as f64 / 1e6,
                if identical { "identical" } else { "different" },
            );
        }
    }
}
