//! Shortest paths and flow fields against the `pathfinding` crate, and what an edit costs.

mod input;
mod mixed;
mod peer;

use std::time::Duration;

use bench_harness::{Report, Target, compare, cpu_time, ns_each};
use input::{Cell, centre};
use lockstride_math::{Fx, Rng, Vec2};
use lockstride_world::map::Map;
use lockstride_world::nav::{FlowField, Pathfinder, Terrain};

/// The rivals take turns after so many queries, so that both meet the same machine.
const BATCH: usize = 100;

const FIELDS: usize = 5;

fn main() -> std::process::ExitCode {
    bench_harness::run(|args, report| {
        let (map, queries) = input::load(args)?;
        let (terrain, peer) = (Terrain::new(&map), peer::Grid::new(&map));
        eprintln!("{} queries", queries.len());
        paths(&terrain, &peer, &queries, report);
        eprintln!("{FIELDS} flow fields");
        fields(&terrain, &peer, &queries, report);
        mixed::measure(args, report)?;
        edits(&map, report)
    })
}

fn paths(terrain: &Terrain, peer: &peer::Grid, queries: &[[Cell; 2]], report: &mut Report) {
    let mut finder = Pathfinder::new();
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    let [mut our_time, mut their_time, mut walk_time] = [Duration::ZERO; 3];
    for batch in queries.chunks(BATCH) {
        let ends = || batch.iter().map(|ends| ends.map(centre));
        let shortest = |[from, to]: [Vec2; 2]| finder.shortest(terrain, from, to, Fx::HALF);
        our_time += cpu_time(|| ours.extend(ends().map(shortest)));
        their_time +=
            cpu_time(|| theirs.extend(batch.iter().map(|&[from, to]| peer.shortest(from, to))));
        let walk = |[from, to]: [Vec2; 2]| finder.walk(terrain, from, to, Fx::HALF);
        walk_time += cpu_time(|| ends().map(walk).collect::<Vec<_>>());
    }
    report.ratio("path", their_time.div_duration_f64(our_time), Target::AtLeast(150.0));
    for (name, time) in
        [("path_ours", our_time), ("path_astar", their_time), ("path_smoothed", walk_time)]
    {
        report.figure(name, ns_each(time, queries.len()) / 1e3, "µs per query");
    }
    let agree = ours.iter().zip(theirs).all(|(ours, theirs)| {
        ours.as_ref().zip(theirs).is_some_and(|(a, b)| (a.length().to_f64() - b).abs() < 0.001)
    });
    report.check("path_lengths_agree", agree);
}

fn fields(terrain: &Terrain, peer: &peer::Grid, queries: &[[Cell; 2]], report: &mut Report) {
    let cells: Vec<Cell> = (0..terrain.height() as i32)
        .flat_map(|y| (0..terrain.width() as i32).map(move |x| [x, y]))
        .filter(|&[x, y]| !terrain.is_wall(x, y))
        .collect();
    let positions: Vec<Vec2> = cells.iter().copied().map(centre).collect();
    let ([mut our_time, mut their_time, mut sample_time], mut agree) = ([Duration::ZERO; 3], true);
    for index in 0..FIELDS {
        let [_, goal] = queries[index * queries.len() / FIELDS];
        let ours = || FlowField::new(terrain, centre(goal), Fx::HALF).expect("the goal is open");
        let costs = compare(5, ours, || peer.field(goal));
        our_time += costs.ours;
        their_time += costs.peer;
        let (field, theirs) = (ours(), peer.field(goal));
        sample_time += cpu_time(|| {
            positions
                .iter()
                .filter_map(|&at| field.direction(at))
                .fold(0, |all, way| all ^ way.x.raw())
        });
        // A way at any angle is up to 8% shorter than one of steps, and is found less exactly.
        agree &= cells.iter().all(|&cell| match (field.distance(centre(cell)), theirs(cell)) {
            (Some(ours), Some(steps)) => {
                (0.91 * steps..=1.03 * steps + 2.0).contains(&ours.to_f64())
            }
            (ours, steps) => ours.is_none() && steps.is_none(),
        });
    }
    report.ratio("flow_field", their_time.div_duration_f64(our_time), Target::AtLeast(20.0));
    report.figure("flow_field_ours", ns_each(our_time, FIELDS) / 1e6, "ms");
    report.figure("flow_field_dijkstra", ns_each(their_time, FIELDS) / 1e6, "ms");
    report.figure("flow_field_sample", ns_each(sample_time, FIELDS * cells.len()), "ns");
    report.check("flow_field_distances_agree", agree);
}

/// Places 3 x 3 walls on the map repeated to larger sizes, each while a clone is held for drawing,
/// and asks for the regions of two sizes of unit.
fn edits(map: &Map, report: &mut Report) -> anyhow::Result<()> {
    const WALLS: usize = 200;
    for (width, height) in [(1024, 768), (4096, 4096)] {
        let is_open = |x, y| map.is_open((x % map.width()) as i32, (y % map.height()) as i32);
        let mut terrain = Terrain::new(&Map::from_fn(width, height, is_open)?);
        let mut rng = Rng::new(2);
        let mut place = || {
            let _drawn = terrain.clone();
            let [x, y] =
                std::iter::repeat_with(|| [width, height].map(|side| rng.range(0..side as i32)))
                    .find(|&[x, y]| !terrain.is_wall(x, y))
                    .expect("the map has ground");
            terrain.block([x, y, x + 3, y + 3]);
            [Fx::HALF, Fx::ONE]
                .map(|radius| terrain.connected(centre([x, y]), centre([x - 2, y]), radius))
        };
        // The first edit also makes what the later ones reuse.
        place();
        let time = cpu_time(|| (0..WALLS).map(|_| place()).collect::<Vec<_>>());
        report.figure(&format!("wall_on_{width}x{height}"), ns_each(time, WALLS) / 1e3, "µs");
    }
    Ok(())
}
