//! The map and the queries: Aftershock's if they are given, otherwise generated ones.

use bench_harness::Args;
use lockstride_math::{Fx, Rng, Vec2};
use lockstride_world::map::{Map, Scenario};
use lockstride_world::nav::Terrain;

pub(crate) type Cell = [i32; 2];

const SIDE: i32 = 512;
const QUERIES: usize = 600;

pub(crate) fn load(args: &Args) -> anyhow::Result<(Map, Vec<[Cell; 2]>)> {
    let files = args.map_file("Aftershock.map")?.zip(args.map_file("Aftershock.map.scen")?);
    let Some((map, scenario)) = files else { return generate() };
    let map = Map::load(map)?;
    let scenario = Scenario::load(scenario, &map)?;
    let queries: Vec<_> = scenario.queries().iter().map(|query| [query.from, query.to]).collect();
    anyhow::ensure!(!queries.is_empty(), "Aftershock.map.scen holds no query");
    Ok((map, queries))
}

pub(crate) fn centre([x, y]: Cell) -> Vec2 {
    Vec2::from_ints(x, y) + Vec2::splat(Fx::HALF)
}

/// Open ground between long, winding cliffs, as in a strategy game.
fn generate() -> anyhow::Result<(Map, Vec<[Cell; 2]>)> {
    let mut rng = Rng::new(1);
    let cell = |rng: &mut Rng| [rng.range(0..SIDE), rng.range(0..SIDE)];
    let mut terrain = Terrain::new(&Map::from_fn(SIDE as u32, SIDE as u32, |_, _| true)?);
    for _ in 0..36 {
        let (mut at, mut heading) = (centre(cell(&mut rng)), Vec2::from_angle(rng.angle()));
        for _ in 0..40 {
            let (x, y, half) = (at.x.to_int(), at.y.to_int(), rng.range(3..7));
            terrain.block([x - half, y - half, x + half, y + half]);
            heading = (heading * Fx::from_int(5) + Vec2::from_angle(rng.angle())).normalize();
            at += heading * Fx::from_int(4);
        }
    }
    let map = Map::from_fn(SIDE as u32, SIDE as u32, |x, y| !terrain.is_wall(x as i32, y as i32))?;
    let has_path = |&[from, to]: &[Cell; 2]| {
        map.is_open(from[0], from[1]) && terrain.connected(centre(from), centre(to), Fx::HALF)
    };
    let pairs = std::iter::repeat_with(|| [cell(&mut rng), cell(&mut rng)]);
    let queries = pairs.filter(has_path).take(QUERIES).collect();
    Ok((map, queries))
}
