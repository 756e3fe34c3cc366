//! `lockstride path`: shortest paths on a map, checked against a scenario or drawn.
#![expect(
    clippy::disallowed_types,
    clippy::disallowed_methods,
    clippy::float_arithmetic,
    reason = "timing and JSON are outside the simulation"
)]

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::ensure;
use indicatif::ProgressIterator;
use lockstride_math::{Fx, Vec2};
use lockstride_scenes::picture::{Colour, PALETTE, Picture};
use lockstride_scenes::{load_map, parse_kind};
use lockstride_world::MoveClass;
use lockstride_world::map::{Map, Query, Scenario};
use lockstride_world::nav::{FlowField, Path, Pathfinder, Terrain};
use serde::Serialize;

use crate::output::spare_inputs;

/// Scenario files round their lengths.
const TOLERANCE: Fx = Fx::from_ratio(2, 100);

const MISMATCHES_LISTED: usize = 10;

/// On mixed ground, a landmark pays for itself in about so many queries.
const QUERIES_A_LANDMARK: usize = 10;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("queries").args(["scen", "from"]).required(true))]
pub(crate) struct Args {
    /// A Moving AI map, or Tiled's .tmx or .tmj.
    map: PathBuf,
    /// Answer every query of this scenario, and compare it with the file's length.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["to", "radius", "field"])]
    scen: Option<PathBuf>,
    /// The cell to start from.
    #[arg(long, value_name = "X,Y", value_parser = cell, requires = "to", allow_hyphen_values = true)]
    from: Option<[i32; 2]>,
    /// The cell to reach.
    #[arg(long, value_name = "X,Y", value_parser = cell, requires = "from", allow_hyphen_values = true)]
    to: Option<[i32; 2]>,
    /// The unit's radius in cells, at most 8.
    #[arg(long, default_value = "0.5", value_parser = radius, allow_hyphen_values = true)]
    radius: Fx,
    /// Cells of this letter, or of the kind with this number, are crossed at this share of full speed,
    /// and 0 is a wall. Lengths are then the least costs. May be repeated.
    #[arg(long, value_name = "KIND=SHARE", value_parser = speed)]
    speed: Vec<(u8, Fx)>,
    /// Cells that are higher than a neighbour by more than this are walls.
    #[arg(long, value_name = "RISE")]
    slope: Option<u8>,
    /// Draw the paths into this picture: the shortest in blue, and one as walked in red.
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// Also draw the flow field to the goal, in green.
    #[arg(long, requires = "png")]
    field: bool,
    /// Print JSON instead of a table.
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    /// `None` where there is no path.
    lengths: Vec<Option<f64>>,
    mismatches: usize,
    us_per_query: f64,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    for input in args.scen.iter().chain([&args.map]) {
        spare_inputs(args.png.as_deref(), &[input])?;
    }
    let crossed = args.speed.iter().filter(|it| it.1 > Fx::ZERO).map(|it| it.0);
    let map = load_map(&args.map, crossed)?;
    let scenario = args.scen.as_ref().map(|file| Scenario::load(file, &map)).transpose()?;
    let queries = scenario.as_ref().map_or(&[][..], Scenario::queries);
    let single = args.from.zip(args.to).map(<[_; 2]>::from);
    for [x, y] in single.into_iter().flatten() {
        let (width, height) = (map.width(), map.height());
        let inside = (0..width as i32).contains(&x) && (0..height as i32).contains(&y);
        ensure!(inside, "the cell {x},{y} is outside the map, which is {width} x {height}");
    }
    let single = single.map(|ends| ends.map(centre));
    let ends: Vec<_> = queries.iter().map(|q| [q.from, q.to].map(centre)).chain(single).collect();

    let class = MoveClass::anywhere().max_slope(args.slope.unwrap_or(u8::MAX));
    let class =
        args.speed.iter().try_fold(class, |class, &(kind, share)| class.try_speed(kind, share))?;
    let landmarks = (ends.len() / QUERIES_A_LANDMARK).try_into().unwrap_or(u8::MAX);
    let terrain = Terrain::new(&map).for_class(&class).with_landmarks(landmarks);
    let mut finder = Pathfinder::new();
    let started = Instant::now();
    let shortest = |&[from, to]: &[Vec2; 2]| finder.shortest(&terrain, from, to, args.radius);
    let paths: Vec<_> = ends.iter().progress().map(shortest).collect();
    let us_per_query = started.elapsed().as_secs_f64() * 1e6 / ends.len().max(1) as f64;
    let walked = single.and_then(|[from, to]| finder.walk(&terrain, from, to, args.radius));

    if let Some(file) = &args.png {
        let goal = single.filter(|_| args.field).map(|[_, to]| to);
        let field = goal.and_then(|goal| FlowField::new(&terrain, goal, args.radius));
        draw(&terrain, &paths, walked.as_ref(), field.as_ref()).save(file)?;
    }
    // A scenario's lengths are for level ground at full speed.
    let stated = if args.speed.is_empty() && args.slope.is_none() { queries } else { &[] };
    let answers = stated.iter().zip(paths.iter().map(|path| path.as_ref().map(Path::length)));
    let wrong: Vec<_> = answers.filter(|&(query, length)| !agrees(&map, query, length)).collect();
    let mut out = io::stdout().lock();
    if args.json {
        let lengths = paths.iter().map(|path| Some(path.as_ref()?.cost().to_f64())).collect();
        let report = Report { lengths, mismatches: wrong.len(), us_per_query };
        writeln!(out, "{}", serde_json::to_string(&report)?)?;
    } else if single.is_some() {
        describe_single(&mut out, paths[0].as_ref(), walked.as_ref())?;
    } else {
        describe_scenario(&mut out, &paths, &wrong, us_per_query)?;
    }
    Ok(if wrong.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn agrees(map: &Map, query: &Query, length: Option<Fx>) -> bool {
    match length {
        Some(length) => (length - query.length).abs() <= TOLERANCE,
        None => {
            // Dragon Age's scenarios give cells that aren't connected the length 0.
            let is_stated = query.length == Fx::ZERO && query.from != query.to;
            is_stated || [query.from, query.to].iter().any(|&[x, y]| !map.is_open(x, y))
        }
    }
}

fn describe_single(
    out: &mut impl Write,
    shortest: Option<&Path>,
    walked: Option<&Path>,
) -> io::Result<()> {
    writeln!(out, "shortest  {}", length_text(shortest.map(Path::cost)))?;
    let Some(walked) = walked else { return writeln!(out, "walked    the unit fits nowhere") };
    let note = if walked.reaches_goal() { "" } else { ", to the nearest spot in reach" };
    writeln!(out, "walked    {}{note}", length_text(Some(walked.cost())))?;
    let points = walked.points().iter().map(|point| point.to_f64());
    let points: Vec<_> = points.map(|[x, y]| format!("{x:.1},{y:.1}")).collect();
    writeln!(out, "by        {}", points.join("  "))
}

fn describe_scenario(
    out: &mut impl Write,
    paths: &[Option<Path>],
    wrong: &[(&Query, Option<Fx>)],
    us_per_query: f64,
) -> io::Result<()> {
    for &(query, length) in wrong.iter().take(MISMATCHES_LISTED) {
        let [found, stated] = [length, Some(query.length)].map(length_text);
        writeln!(out, "line {}: found {found}, but the file says {stated}", query.line)?;
    }
    writeln!(out, "queries     {}", paths.len())?;
    writeln!(out, "no path     {}", paths.iter().filter(|path| path.is_none()).count())?;
    writeln!(out, "mismatches  {}", wrong.len())?;
    writeln!(out, "per query   {us_per_query:.1} µs")
}

fn length_text(length: Option<Fx>) -> String {
    length.map_or("no path".into(), |length| format!("{:.2}", length.to_f64()))
}

fn draw(
    terrain: &Terrain,
    paths: &[Option<Path>],
    walked: Option<&Path>,
    field: Option<&FlowField>,
) -> Picture {
    let [blue, red, green, ..] = PALETTE;
    let mut picture = Picture::new(terrain);
    picture.walls(terrain, u8::MAX);
    if let Some(field) = field {
        draw_field(&mut picture, terrain, field, green);
    }
    // Many paths are faint, so that the busy ways show.
    let opacity = if paths.len() > 50 { 60 } else { u8::MAX };
    let shortest = paths.iter().flatten().map(|path| (path, blue, opacity));
    for (path, colour, opacity) in shortest.chain(walked.map(|path| (path, red, u8::MAX))) {
        path.points().windows(2).for_each(|leg| picture.line(leg[0], leg[1], colour, opacity));
    }
    for &waypoint in walked.map_or(&[][..], Path::points) {
        picture.dot(waypoint, picture.cells(3), red);
    }
    picture
}

/// Draws the field's direction as an arrow from each point of a lattice.
fn draw_field(picture: &mut Picture, terrain: &Terrain, field: &FlowField, colour: Colour) {
    let spacing = picture.cells(14).ceil();
    let lattice = |cells: u32| (0..cells as i32).step_by(spacing.to_int() as usize);
    for [x, y] in
        lattice(terrain.height()).flat_map(|y| lattice(terrain.width()).map(move |x| [x, y]))
    {
        let from = centre([x, y]);
        if !terrain.is_wall(x, y)
            && let Some(direction) = field.direction(from)
        {
            let head = from + direction * picture.cells(9);
            picture.line(from, head, colour, 160);
            picture.dot(head, picture.cells(1), colour);
        }
    }
}

fn centre([x, y]: [i32; 2]) -> Vec2 {
    Vec2::from_ints(x, y) + Vec2::splat(Fx::HALF)
}

fn cell(text: &str) -> Result<[i32; 2], &'static str> {
    let numbers = |(x, y): (&str, &str)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]);
    text.split_once(',').and_then(numbers).ok_or("expected a column and a row, such as 12,40")
}

fn speed(text: &str) -> Result<(u8, Fx), String> {
    let (kind, share) =
        text.rsplit_once('=').ok_or("expected a letter and a share, such as S=0.25")?;
    let is_known =
        |share: &Fx| *share == Fx::ZERO || (MoveClass::MIN_SHARE..=Fx::ONE).contains(share);
    let share = share.trim().parse().ok().filter(is_known);
    Ok((
        parse_kind(kind.trim())?,
        share.ok_or("expected a share of 0, or from 1/128 (0.008) to 1")?,
    ))
}

fn radius(text: &str) -> Result<Fx, &'static str> {
    let known = |radius: &Fx| (Fx::ZERO..=Fx::from_int(8)).contains(radius);
    text.parse().ok().filter(known).ok_or("expected a number from 0 to 8")
}
