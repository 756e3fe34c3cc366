//! Draws into a 160 × 120 framebuffer while another thread reads it, and counts the torn frames.
//!
//! `cargo run -p lockstride-loop --example tearing`
//!
//! Every frame is of one colour, so a frame that is read with two colours is torn.

use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

const WIDTH: usize = 160;
const HEIGHT: usize = 120;
const FRAMES_READ: usize = 300;

/// Atomic pixels let two threads share one buffer without undefined behaviour; it still tears.
struct Framebuffer(Vec<AtomicU32>);

impl Framebuffer {
    fn new() -> Self {
        Self((0..WIDTH * HEIGHT).map(|_| AtomicU32::new(0)).collect())
    }

    fn draw(&self, colour: u32) {
        for (y, row) in self.0.chunks(WIDTH).enumerate() {
            row.iter().for_each(|pixel| pixel.store(colour, Relaxed));
            if y == HEIGHT / 2 {
                // Drawing takes time, and the display gets its turn meanwhile even on one core.
                thread::sleep(Duration::from_micros(200));
            }
        }
    }

    fn is_torn(&self) -> bool {
        let colour = self.0[0].load(Relaxed);
        self.0.iter().any(|pixel| pixel.load(Relaxed) != colour)
    }
}

impl Clone for Framebuffer {
    fn clone(&self) -> Self {
        Self(self.0.iter().map(|pixel| AtomicU32::new(pixel.load(Relaxed))).collect())
    }
}

/// Calls `draw` with new colours on a thread, while this one looks at frames. Gives how many it
/// drew, and how many of those looked at were torn.
fn race(mut draw: impl FnMut(u32) + Send, mut is_torn: impl FnMut() -> bool) -> (u32, usize) {
    let done = AtomicBool::new(false);
    thread::scope(|scope| {
        let drawing = scope.spawn(|| {
            let mut drawn = 0;
            while !done.load(Relaxed) {
                drawn += 1;
                draw(drawn);
            }
            drawn
        });
        let mut torn = 0;
        for _ in 0..FRAMES_READ {
            thread::sleep(Duration::from_millis(1));
            torn += usize::from(is_torn());
        }
        done.store(true, Relaxed);
        (drawing.join().expect("drawing doesn't panic"), torn)
    })
}

fn main() -> ExitCode {
    let shared = Framebuffer::new();
    let one_buffer = race(|colour| shared.draw(colour), || shared.is_torn());

    let (mut writer, mut reader) = lockstride_loop::handoff(Framebuffer::new());
    let draw_and_publish = |colour| {
        writer.stale_mut().draw(colour);
        writer.publish();
    };
    let handoff = race(draw_and_publish, || reader.latest().is_torn());

    println!("            frames drawn  frames read  torn");
    for (name, (drawn, torn)) in [("one buffer", one_buffer), ("hand-off", handoff)] {
        println!("{name:<10} {drawn:>13} {FRAMES_READ:>12} {torn:>5}");
    }
    if one_buffer.1 > 0 && handoff.1 == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
