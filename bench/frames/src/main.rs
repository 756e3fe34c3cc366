//! Shows that a steady frame allocates nothing in the loop or the buffers, and that flips cost the
//! same for any amount of state.

use std::hint::black_box;
use std::ops::ControlFlow;
use std::process::ExitCode;
use std::time::Duration;

use bench_harness::{Report, Target, compare, cpu_time, ns_each};
use lockstride_loop::{
    App, Blend, Buffered, DoubleBuffer, EventQueue, FixedStep, Flipper, FrameReader, FrameWriter,
    GameLoop, InputQueue, Step, VirtualClock, handoff, pair_by_id,
};

const UNITS: usize = 1_000;
const FRAMES: usize = 2_000;

/// Frame times that make a 60 Hz loop run no tick, one and several.
const FRAME_MS: [u64; 5] = [4, 17, 3, 70, 9];

/// A game that uses every buffer and queue in every frame.
struct Game {
    clock: VirtualClock,
    frames_left: usize,
    keys: InputQueue<f32>,
    events: EventQueue<u64>,
    positions: DoubleBuffer<Vec<[f32; 2]>>,
    flipper: Flipper,
    hits: Vec<Buffered<u32>>,
    writer: FrameWriter<Vec<[f32; 2]>>,
    reader: FrameReader<Vec<[f32; 2]>>,
}

impl Game {
    fn new(units: usize) -> Self {
        let positions = vec![[0.0; 2]; units];
        let (writer, reader) = handoff(positions.clone());
        Self {
            clock: VirtualClock::new(),
            frames_left: 0,
            keys: InputQueue::new(),
            events: EventQueue::new(),
            positions: DoubleBuffer::new(positions),
            flipper: Flipper::new(),
            hits: vec![Buffered::new(0); units],
            writer,
            reader,
        }
    }

    fn play(&mut self, game_loop: &mut GameLoop, frames: usize) {
        self.frames_left = frames;
        game_loop.run(&self.clock.clone(), self);
    }
}

impl App for Game {
    fn input(&mut self, timing: &mut FixedStep) -> ControlFlow<()> {
        if self.frames_left == 0 {
            return ControlFlow::Break(());
        }
        self.frames_left -= 1;
        self.keys.push(0.25).expect("ticks empty the queue");
        black_box(timing.stats().frame_time_percentile(99));
        ControlFlow::Continue(())
    }

    fn update(&mut self, step: Step) {
        let push: f32 = self.keys.drain().sum();
        self.positions.split_copied().1.iter_mut().for_each(|[x, _]| *x += push);
        self.positions.swap();
        self.hits.iter_mut().for_each(|hits| *hits.next_mut(&self.flipper) += 1);
        self.flipper.flip();
        self.events.record(step.tick(), step.playback(), 0..8);
        self.writer.publish_copy(self.positions.current());
    }

    fn render(&mut self, alpha: f32) {
        let previous = self.positions.previous().iter().enumerate();
        for (_, motion) in pair_by_id(previous, self.reader.latest().iter().enumerate()) {
            black_box(Blend::new(alpha).unit(motion));
        }
        black_box(self.events.drain().count());
        self.clock.advance(Duration::from_millis(FRAME_MS[self.frames_left % FRAME_MS.len()]));
    }
}

fn count_allocations(report: &mut Report) {
    let (mut warming, mut steady) = (0, 0);
    let loops = [GameLoop::unbounded(60), GameLoop::capped(60), GameLoop::variable()];
    for mut game_loop in loops.into_iter().chain([GameLoop::default()]) {
        let mut game = Game::new(UNITS);
        warming += allocation_counter::measure(|| game.play(&mut game_loop, 100)).count_total;
        steady += allocation_counter::measure(|| game.play(&mut game_loop, FRAMES)).count_total;
    }
    report.figure("frame_allocations", steady as f64, "in 2,000 steady frames of each loop");
    // The queues grow in the first frames, which shows that the counter counts.
    report.check("steady_frame_allocates_nothing", steady == 0 && warming > 0);
}

fn time_frames(report: &mut Report) {
    let frames = 100 * FRAMES;
    let time = cpu_time(|| Game::new(0).play(&mut GameLoop::default(), frames));
    report.figure("frame_overhead", ns_each(time, frames), "ns a frame, with no units");
}

fn time_flips(report: &mut Report) {
    fn flip_often(game: &mut Game) {
        for _ in 0..1_000_000 {
            black_box(game.positions.split_stale());
            game.positions.swap();
            game.flipper.flip();
        }
    }
    let (mut large, mut small) = (Game::new(1_000_000), Game::new(1));
    let costs = compare(15, || flip_often(&mut large), || flip_often(&mut small));
    report.ratio("flip_million_units_vs_one", costs.slowdown(), Target::AtMost(2.0));
}

fn main() -> ExitCode {
    bench_harness::run(|_, report| {
        count_allocations(report);
        time_frames(report);
        time_flips(report);
        Ok(())
    })
}
