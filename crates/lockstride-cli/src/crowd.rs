//! `lockstride crowd`: runs a scene, and traces or draws it.
#![expect(
    clippy::disallowed_types,
    clippy::disallowed_methods,
    clippy::float_arithmetic,
    reason = "timing and traces are outside the simulation"
)]

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Context;
use indicatif::ProgressBar;
use lockstride_scenes::{Run, Scene, Trace};
use lockstride_state::snapshot;
use lockstride_world::{Activity, Simd};
use serde::Serialize;

use crate::output::spare_inputs;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A scene: groups of units on a map, in TOML.
    scene: PathBuf,
    /// Write every unit's position to this CSV file.
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Trace the first tick, every Nth and the last.
    #[arg(long, value_name = "N", default_value_t = Trace::LONGEST_GAP, value_parser = clap::value_parser!(u32).range(1..))]
    every: u32,
    /// Draw the tracks, and where the units end up, into this picture.
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// Print JSON instead of a table.
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    hash: String,
    ns_per_unit_tick: f64,
    units: usize,
    /// Units that haven't arrived at the end.
    moving: usize,
    ticks: u32,
    simd: &'static str,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let scene = Scene::load(&args.scene)?;
    for output in [&args.trace, &args.png] {
        spare_inputs(output.as_deref(), &[&args.scene, &scene.map_file])?;
    }
    let mut trace = args.trace.map(TraceFile::create).transpose()?;
    let mut run = Run::new(&scene);
    let mut tracks = args.png.as_ref().map(|_| run.tracks());
    let (progress, mut busy) = (ProgressBar::new(scene.ticks.into()), Duration::ZERO);
    loop {
        if Trace::holds(run.tick(), args.every, scene.ticks) {
            trace.iter_mut().try_for_each(|trace| trace.sample(&run))?;
        }
        tracks.iter_mut().for_each(|tracks| tracks.sample(&run.world));
        let started = Instant::now();
        if !run.step() {
            break;
        }
        busy += started.elapsed();
        progress.inc(1);
    }
    progress.finish_and_clear();
    if let Some((tracks, file)) = tracks.zip(args.png) {
        tracks.finish(&run.world).save(&file)?;
    }

    let world = &run.world;
    let report = Report {
        hash: format!("{:016x}", snapshot::hash(&snapshot::to_vec(world)?)),
        ns_per_unit_tick: busy.as_secs_f64() * 1e9
            / (world.len() as f64 * f64::from(scene.ticks)).max(1.0),
        units: world.len(),
        moving: world
            .ids()
            .iter()
            .filter(|&id| world.activity(id) == Some(Activity::Moving))
            .count(),
        ticks: scene.ticks,
        simd: Simd::active().name(),
    };
    let mut out = io::stdout().lock();
    if args.json {
        writeln!(out, "{}", serde_json::to_string(&report)?)?;
    } else {
        writeln!(out, "units  {}, {} of them still on their way", report.units, report.moving)?;
        writeln!(out, "ticks  {}", report.ticks)?;
        writeln!(
            out,
            "time   {:.1} ns per unit per tick ({})",
            report.ns_per_unit_tick, report.simd
        )?;
        writeln!(out, "hash   {}", report.hash)?;
    }
    Ok(ExitCode::SUCCESS)
}

struct TraceFile {
    path: PathBuf,
    out: BufWriter<File>,
}

impl TraceFile {
    fn create(path: PathBuf) -> anyhow::Result<Self> {
        let file =
            File::create(&path).with_context(|| format!("can't write {}", path.display()))?;
        Ok(Self { path, out: BufWriter::new(file) })
    }

    fn sample(&mut self, run: &Run<'_>) -> anyhow::Result<()> {
        let (tick, out) = (run.tick(), &mut self.out);
        let mut write = || {
            if tick == 0 {
                writeln!(out, "tick,unit,x,y")?;
            }
            for (id, at) in run.world.positions() {
                writeln!(out, "{tick},{},{},{}", id.index(), at.x, at.y)?;
            }
            out.flush()
        };
        write().with_context(|| format!("can't write {}", self.path.display()))
    }
}
