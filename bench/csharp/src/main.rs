//! The crowd's step from C#, with positions read back, against the same step from Rust; and the
//! managed garbage of a steady frame. The C# half is `bindings/unity/Dotnet~/Tests/Programs/Bench.cs`.
//!
//! Both sides step a bare world: neither takes the snapshot that a session adds to each tick.

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use bench_harness::{Report, Target, cpu_time, ns_each};
use lockstride_math::{GameClock, Vec2, fx};
use lockstride_world::map::Map;
use lockstride_world::{Team, UnitSpec, World};

const UNITS: i32 = 10_000;
const ROUNDS: usize = 120;
const TICKS_A_ROUND: usize = 5;

fn main() -> std::process::ExitCode {
    bench_harness::run(|_args, report| {
        measure(report, "dotnet", &given("BENCH_CSHARP_DOTNET")?)?;
        measure(report, "mono", "mono".as_ref())
    })
}

fn measure(report: &mut Report, name: &str, runtime: &OsStr) -> Result<()> {
    let (mut csharp, mut world) = (CSharp::start(runtime)?, armies()?);
    let mut clock = GameClock::new(20);
    let (mut rust_time, mut csharp_time) = (Duration::ZERO, Duration::ZERO);
    // They take turns at the same ticks, so that both meet the same changes in the machine's speed.
    for _ in 0..ROUNDS {
        csharp_time += Duration::from_nanos(csharp.ask(&format!("step {TICKS_A_ROUND}"))?);
        rust_time += cpu_time(|| {
            for _ in 0..TICKS_A_ROUND {
                world.step(clock.span());
                clock.advance();
            }
        });
    }
    let sum = world.positions().map(|(_, at)| (at.x.raw() + 3 * at.y.raw()) as u64).sum::<u64>();
    report.check(&format!("csharp_{name}_same_positions"), csharp.ask("sum")? == sum);
    for (side, time) in [("time", csharp_time), ("rust_time", rust_time)] {
        let cost = ns_each(time, UNITS as usize * ROUNDS * TICKS_A_ROUND);
        report.figure(&format!("csharp_{name}_{side}"), cost, "ns per unit per tick");
    }
    let ratio = csharp_time.div_duration_f64(rust_time);
    report.ratio(&format!("csharp_{name}_step"), ratio, Target::AtMost(1.2));
    let garbage = csharp.ask("garbage")?;
    report.figure(&format!("csharp_{name}_garbage"), garbage as f64, "bytes in 600 frames");
    report.check(&format!("csharp_{name}_makes_no_garbage"), garbage == 0);
    Ok(())
}

/// Two armies that march at each other, as in `March.Deploy` in C#.
fn armies() -> Result<World> {
    let mut world = World::new(&Map::from_fn(256, 128, |_, _| true)?);
    for side in 0..2 {
        let spec = UnitSpec::new(fx!(0.4), fx!(3)).team(Team::new(side as u8));
        let places =
            (0..UNITS / 2).map(|i| Vec2::from_ints(10 + side * 186 + i / 100, 14 + i % 100));
        let army = places.map(|at| world.spawn(at, &spec)).collect::<Result<Vec<_>, _>>()?;
        world.order_move(army, Vec2::from_ints(220 - side * 184, 64));
    }
    Ok(world)
}

fn given(variable: &str) -> Result<OsString> {
    env::var_os(variable).context("run this with `cargo xtask bench csharp`, which builds the C#")
}

/// The other process, which answers each line with a number.
struct CSharp {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl CSharp {
    fn start(runtime: &OsStr) -> Result<Self> {
        let mut command = Command::new(runtime);
        command.arg(given("BENCH_CSHARP_PROGRAM")?).arg("bench");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(child.stdout.take().context("no output")?);
        Ok(Self { child, answers })
    }

    fn ask(&mut self, question: &str) -> Result<u64> {
        writeln!(self.child.stdin.as_mut().context("no input")?, "{question}")?;
        let mut answer = String::new();
        self.answers.read_line(&mut answer)?;
        answer.trim().parse().with_context(|| format!("C# answered {question:?} with {answer:?}"))
    }
}

impl Drop for CSharp {
    /// Waiting closes its input, which ends it.
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}
