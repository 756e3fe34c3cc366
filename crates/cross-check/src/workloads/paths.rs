//! Paths, flow fields and rays for several radii, on a map whose walls change.

use lockstride_math::{Rng, fx};
use lockstride_world::nav::{FlowField, Pathfinder, Terrain};

use crate::digest::Digest;
use crate::samples;

pub(super) fn run(digest: &mut Digest) {
    let mut terrain = Terrain::new(&samples::map());
    let (mut pathfinder, mut rng) = (Pathfinder::new(), Rng::new(4));
    for radius in [fx!(0.25), fx!(0.5), fx!(1), fx!(2)] {
        let field = FlowField::new(&terrain, samples::point(&mut rng), radius);
        for _ in 0..100 {
            let [from, to] = [(); 2].map(|()| samples::point(&mut rng));
            let shortest = pathfinder.shortest(&terrain, from, to, radius);
            for path in [shortest, pathfinder.walk(&terrain, from, to, radius)] {
                digest.add(path.as_ref().map(|path| (path.points(), path.length())));
            }
            digest.add(field.as_ref().map(|field| (field.direction(from), field.distance(from))));
            digest.add((terrain.ray(from, to), terrain.line_of_sight(from, to)));
            digest.add((terrain.can_walk(from, to, radius), terrain.connected(from, to, radius)));
        }
        let [x, y] = [(); 2].map(|()| rng.range(0..90));
        terrain.block([x, y, x + 30, y + 3]);
        terrain.open([y, x, y + 9, x + 9]);
    }
}
