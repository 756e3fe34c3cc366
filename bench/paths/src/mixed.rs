//! The quickest paths across 512 x 512 cells of mixed ground, against the `pathfinding` crate's A*.

use std::time::Duration;

use bench_harness::{Args, Report, Target, cpu_time, ns_each};
use lockstride_math::{Fx, Rng, Vec2, fx};
use lockstride_world::MoveClass;
use lockstride_world::map::{self, Map};
use lockstride_world::nav::{FlowField, Pathfinder, Terrain};

use crate::input::{Cell, centre};
use crate::peer::MixedGrid;

const SIDE: i32 = 512;
const QUERIES: usize = 500;
/// The rivals take turns after so many queries.
const BATCH: usize = 50;

pub(crate) fn measure(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let shares = [(b'G', fx!(1)), (b'.', fx!(0.7)), (b'W', fx!(0.5)), (b'S', fx!(0.25))];
    let class =
        shares.into_iter().fold(MoveClass::nowhere(), |all, (kind, it)| all.speed(kind, it));
    let mut rng = Rng::new(3);
    compare("path_mixed", &countryside(&mut rng)?, &class, report);
    let speckled = paint(|_, _| *rng.choose(b"....GGSSW@").expect("there are letters"))?;
    compare("path_speckled", &speckled, &class, report);
    if let Some(file) = args.map_file("icecrown.map")? {
        let class = class.speed(b'.', Fx::ONE);
        compare("path_icecrown", &Map::load_kinds(file, ".GSW")?, &class, report);
    }
    Ok(())
}

fn compare(name: &str, map: &Map, class: &MoveClass, report: &mut Report) {
    eprintln!("{name}: {QUERIES} queries");
    let (plain, peer) = (Terrain::new(map).for_class(class), MixedGrid::new(map, class));
    let mut rng = Rng::new(4);
    let pairs = std::iter::repeat_with(|| [(); 2].map(|()| [(); 2].map(|()| rng.range(0..SIDE))));
    let has_path = |&[from, to]: &[Cell; 2]| {
        map.is_open(from[0], from[1]) && plain.connected(centre(from), centre(to), Fx::HALF)
    };
    let queries: Vec<_> = pairs.filter(has_path).take(QUERIES).collect();

    // Its first query measures the landmarks, and that counts.
    let guided = plain.clone().with_landmarks(8);
    let (mut finder, mut times) = (Pathfinder::new(), [Duration::ZERO; 3]);
    let mut costs = [const { Vec::new() }; 3];
    for batch in queries.chunks(BATCH) {
        for (rival, terrain) in [&guided, &plain].into_iter().enumerate() {
            let ours = |&[from, to]: &[Cell; 2]| {
                Some(finder.shortest(terrain, centre(from), centre(to), Fx::HALF)?.cost().to_f64())
            };
            times[rival] += cpu_time(|| costs[rival].extend(batch.iter().map(ours)));
        }
        times[2] +=
            cpu_time(|| costs[2].extend(batch.iter().map(|&[from, to]| peer.least_cost(from, to))));
    }
    let ([guided_time, plain_time, their_time], [guided, unguided, theirs]) = (times, costs);
    report.ratio(name, their_time.div_duration_f64(guided_time), Target::AtLeast(10.0));
    for (rival, time) in
        [("ours", guided_time), ("no_landmarks", plain_time), ("astar", their_time)]
    {
        report.figure(&format!("{name}_{rival}"), ns_each(time, QUERIES) / 1e3, "µs per query");
    }
    let [from, to] = queries[0].map(centre);
    let first = cpu_time(|| finder.shortest(&plain.clone().with_landmarks(8), from, to, Fx::HALF));
    report.figure(&format!("{name}_landmarks"), ns_each(first, 1) / 1e6, "ms");
    let field = cpu_time(|| FlowField::new(&plain, to, Fx::HALF));
    report.figure(&format!("{name}_flow_field"), ns_each(field, 1) / 1e6, "ms");
    let agree = guided.iter().chain(&unguided).zip(theirs.iter().cycle()).all(|(ours, least)| {
        ours.zip(*least).is_some_and(|(ours, least)| (0.999 * least..=1.01 * least).contains(&ours))
    });
    report.check(&format!("{name}_costs_agree"), agree);
}

/// Grass with winding swamps, shallows, cliffs and roads.
fn countryside(rng: &mut Rng) -> anyhow::Result<Map> {
    let mut letters = vec![b'.'; (SIDE * SIDE) as usize];
    for (letter, count, steps, widest) in
        [(b'S', 40, 12, 14), (b'W', 25, 20, 9), (b'@', 24, 20, 5), (b'G', 12, 200, 1)]
    {
        for _ in 0..count {
            let mut at = centre([rng.range(0..SIDE), rng.range(0..SIDE)]);
            let mut heading = Vec2::from_angle(rng.angle());
            for _ in 0..steps {
                let (x, y, half) =
                    (at.x.to_int(), at.y.to_int(), rng.range(widest / 2..=widest).max(1));
                for y in (y - half).max(0)..(y + half + 1).min(SIDE) {
                    for x in (x - half).max(0)..(x + half + 1).min(SIDE) {
                        letters[(y * SIDE + x) as usize] = letter;
                    }
                }
                heading = (heading * Fx::from_int(8) + Vec2::from_angle(rng.angle())).normalize();
                at += heading * Fx::from_int(half + 1) / Fx::from_ratio(5, 4);
            }
        }
    }
    paint(|x, y| letters[(y * SIDE as u32 + x) as usize])
}

fn paint(mut letter: impl FnMut(u32, u32) -> u8) -> anyhow::Result<Map> {
    let cell = |x, y| match letter(x, y) {
        b'@' => map::Cell::wall(b'@'),
        kind => map::Cell::ground(kind),
    };
    Ok(Map::from_cells(SIDE as u32, SIDE as u32, cell)?)
}
