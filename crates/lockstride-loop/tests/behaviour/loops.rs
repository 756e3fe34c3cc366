//! The four loops, as steppers and as runners.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::time::Duration;

use lockstride_loop::{App, Clock, FixedStep, GameLoop, Speed, Step, VirtualClock};

use crate::ms;

/// Notes each call as a letter, and quits after `frames_left` frames.
#[derive(Default)]
struct Recorder {
    clock: VirtualClock,
    render_cost: Duration,
    frames_left: u32,
    blocked: bool,
    calls: String,
    steps: Vec<Duration>,
    alphas: Vec<f32>,
}

impl Recorder {
    fn new(frames: u32, render_cost: Duration) -> Self {
        Self { frames_left: frames, render_cost, ..Self::default() }
    }

    fn run(mut self, game_loop: &mut GameLoop) -> Self {
        game_loop.run(&self.clock.clone(), &mut self);
        self
    }

    fn at(game_loop: &mut GameLoop, times_ms: &[u64]) -> Self {
        let mut app = Self::new(u32::MAX, Duration::ZERO);
        for &now in times_ms {
            assert!(game_loop.frame(ms(now), &mut app).is_continue());
        }
        app
    }

    fn game_time(&self) -> Duration {
        self.steps.iter().sum()
    }
}

impl App for Recorder {
    fn input(&mut self, _: &mut FixedStep) -> ControlFlow<()> {
        self.calls.push('i');
        let Some(left) = self.frames_left.checked_sub(1) else { return ControlFlow::Break(()) };
        self.frames_left = left;
        ControlFlow::Continue(())
    }

    fn can_update(&mut self) -> bool {
        !self.blocked
    }

    fn update(&mut self, step: Step) {
        assert_eq!(step.tick(), self.steps.len() as u64);
        self.calls.push('u');
        self.steps.push(step.duration());
    }

    fn render(&mut self, alpha: f32) {
        self.calls.push('r');
        self.alphas.push(alpha);
        self.clock.advance(self.render_cost);
    }
}

fn all_four() -> [GameLoop; 4] {
    let fixed = GameLoop::fixed(FixedStep::offline(50));
    [GameLoop::unbounded(50), GameLoop::capped(50), GameLoop::variable(), fixed]
}

#[test]
fn every_loop_is_input_then_update_then_render_as_a_stepper_and_as_a_runner() {
    let expected = ["iuriuriur", "iriuriur", "iriuriur", "iriuuriuur"];
    for (game_loop, calls) in all_four().into_iter().zip(expected) {
        let stepped = Recorder::at(&mut game_loop.clone(), &[0, 40, 80]);
        let run = Recorder::new(3, ms(40)).run(&mut game_loop.clone());
        assert_eq!(stepped.calls, calls);
        assert_eq!((run.calls, run.steps), (format!("{calls}i"), stepped.steps));
    }
}

#[test]
fn the_default_is_a_fixed_step_that_renders_freely_with_alpha() {
    let app = Recorder::at(&mut GameLoop::default(), &[0, 5, 10, 25]);
    assert_eq!(app.calls, "iriririur");
    assert_eq!(app.alphas, [0.0, 0.3, 0.6, 0.5]);
}

#[test]
fn the_unbounded_loop_runs_as_fast_as_the_machine() {
    let app = Recorder::new(100, ms(2)).run(&mut GameLoop::unbounded(50));
    assert_eq!((app.game_time(), app.clock.now()), (ms(2_000), ms(200)));
}

#[test]
fn the_capped_loop_sleeps_for_the_rest_of_each_frame() {
    let app = Recorder::new(601, ms(2)).run(&mut GameLoop::capped(60));
    assert_eq!(app.game_time(), ms(10_000));
    assert_eq!(app.clock.now(), ms(10_000) + Duration::from_nanos(16_666_667));
    assert_eq!(app.clock.time_asleep(), app.clock.now() - ms(2) * 601);
}

#[test]
fn the_capped_loop_slows_down_and_never_sleeps_on_a_slow_machine() {
    let app = Recorder::new(101, ms(40)).run(&mut GameLoop::capped(50));
    assert_eq!((app.game_time(), app.clock.time_asleep()), (ms(2_000), Duration::ZERO));
}

#[test]
fn the_capped_loop_keeps_its_rate_when_called_early_or_with_jitter() {
    let early: Vec<_> = (0..=200).map(|count| count * 5).collect();
    assert_eq!(Recorder::at(&mut GameLoop::capped(50), &early).steps.len(), 50);

    let jittery: Vec<_> = (0..=50).map(|count| count * 20 - count % 2).collect();
    assert_eq!(Recorder::at(&mut GameLoop::capped(50), &jittery).steps.len(), 49);
}

#[test]
fn the_capped_loop_sleeps_while_paused_or_blocked() {
    let mut paused = GameLoop::capped(50);
    paused.timing_mut().pause();
    let blocked = Recorder { blocked: true, ..Recorder::new(10, ms(0)) };
    for app in [Recorder::new(10, ms(0)).run(&mut paused), blocked.run(&mut GameLoop::capped(50))] {
        assert_eq!((app.steps.len(), app.clock.time_asleep().as_millis()), (0, 200));
    }
}

#[test]
fn a_clock_that_jumps_back_cannot_lengthen_a_sleep() {
    struct Falling(Cell<Duration>);
    impl Clock for Falling {
        fn now(&self) -> Duration {
            self.0.replace(self.0.get() / 2)
        }
        fn sleep(&self, time: Duration) {
            assert_eq!(time, ms(20));
        }
    }
    let mut app = Recorder::new(5, ms(0));
    GameLoop::capped(50).run(&Falling(Cell::new(ms(1 << 40))), &mut app);
    assert_eq!(app.alphas.len(), 5);
}

#[test]
fn a_variable_step_is_the_frame_time_but_never_zero_or_huge() {
    let mut game_loop = GameLoop::variable();
    let app = Recorder::at(&mut game_loop, &[0, 7, 7, 3, 37, 60_037]);
    assert_eq!(app.steps, [ms(7), ms(30), ms(250)]);
    assert_eq!(game_loop.timing().stats().dropped_time(), ms(59_750));
}

#[test]
fn every_loop_pauses_and_single_steps() {
    for mut game_loop in all_four() {
        game_loop.timing_mut().single_step();
        let app = Recorder::at(&mut game_loop, &[0, 100, 200]);
        assert_eq!(app.calls, "iuririr");
        assert!(app.game_time() > ms(16));
    }
}

#[test]
fn speed_scales_every_loop_that_follows_the_clock() {
    let times: Vec<_> = (0..=200).map(|count| count * 5).collect();
    for mut game_loop in all_four().into_iter().skip(1) {
        game_loop.timing_mut().set_speed(Speed::from_percent(200));
        assert_eq!(Recorder::at(&mut game_loop, &times).game_time(), ms(2_000));
    }
}

#[test]
fn a_blocked_loop_still_reads_input_and_draws() {
    for mut game_loop in all_four() {
        let app = Recorder { blocked: true, ..Recorder::new(3, ms(40)) }.run(&mut game_loop);
        assert_eq!((app.calls.as_str(), &app.alphas[1..]), ("iririri", [1.0; 2].as_slice()));
    }
}
