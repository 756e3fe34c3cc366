//! The changes that variants are made of. One that gives `None` makes no sense for the scene.

use lockstride_math::{Fx, Rng};
use lockstride_world::UnitSpec;
use lockstride_world::map::Map;

use crate::geometry::{deepest_overlaps, wall_depth};
use crate::{Case, Group, Scene};

/// The radius of the armies' usual unit, which variants name theirs by.
pub(super) const USUAL_RADIUS: f64 = 0.4;
/// The fewest units that count as an army.
pub(super) const ARMY: u32 = 100;
/// How far a seed moves a start at most, on each axis.
const JITTER: Fx = Fx::from_ratio(2, 5);

/// Moves every place that the case names to `place` of it, on a new map of `size` whose cells are
/// as their `source` was.
fn remap(
    case: &mut Case,
    size: [i32; 2],
    source: impl Fn([i32; 2]) -> [i32; 2],
    place: impl Fn([f64; 2]) -> [f64; 2],
) -> Option<()> {
    let Case { scene, expect, .. } = case;
    let cell = |x, y| {
        let [x, y] = source([x as i32, y as i32]);
        scene.map.cell(x, y)
    };
    scene.map = Map::from_cells(size[0] as u32, size[1] as u32, cell).ok()?;
    let area = |[x0, y0, x1, y1]: [f64; 4]| {
        let (a, b) = (place([x0, y0]), place([x1, y1]));
        [a[0].min(b[0]), a[1].min(b[1]), a[0].max(b[0]), a[1].max(b[1])]
    };
    scene.groups.iter_mut().for_each(|group| group.goal = group.goal.map(&place));
    scene.orders.iter_mut().for_each(|order| order.goal = place(order.goal));
    let blocks = scene.blocks.iter_mut().map(|block| &mut block.area);
    for cells in blocks.chain(scene.gates.iter_mut().map(|gate| &mut gate.area)) {
        *cells = area(cells.map(f64::from)).map(|it| it as i32);
    }
    expect
        .within
        .values_mut()
        .chain(expect.ends_within.values_mut())
        .for_each(|within| *within = area(*within));
    expect
        .inside
        .values_mut()
        .for_each(|cell| *cell = place(cell.map(|it| f64::from(it) + 0.5)).map(|it| it as i32));
    Some(())
}

pub(super) fn mirror(case: &mut Case) -> Option<()> {
    let size = case.scene.size();
    let place = |[x, y]: [f64; 2]| [f64::from(size[0]) - x, y];
    case.scene.groups.iter_mut().for_each(|group| centre_on(group, place(centre(group))));
    remap(case, size, |[x, y]| [size[0] - 1 - x, y], place)
}

pub(super) fn transpose(case: &mut Case) -> Option<()> {
    for group in &mut case.scene.groups {
        group.columns = group.shape()[1];
        group.origin.reverse();
    }
    let [width, height] = case.scene.size();
    remap(case, [height, width], |[x, y]| [y, x], |[x, y]| [y, x])
}

pub(super) fn slant(case: &mut Case, degrees: f64) -> Option<()> {
    let ([width, height], scene) = (case.scene.size(), &mut case.scene);
    // Groups keep their rows, so the clash of two wide fronts would start as a heap.
    if has_walls(scene) || case.expect.pressed {
        return None;
    }
    let (side, (sin, cos)) = (width + height, degrees.to_radians().sin_cos());
    let place = |[x, y]: [f64; 2]| {
        let (x, y) = (x - f64::from(width) / 2.0, y - f64::from(height) / 2.0);
        [x * cos - y * sin, x * sin + y * cos]
            .map(|it| ((it + f64::from(side) / 2.0) * 1024.0).round() / 1024.0)
    };
    scene.groups.iter_mut().for_each(|group| centre_on(group, place(centre(group))));
    remap(case, [side; 2], |_| [0, 0], place)
}

/// Enlarges the map with the units, so that what fitted still does.
pub(super) fn magnify(case: &mut Case, times: i32) -> Option<()> {
    let factor = f64::from(times);
    for group in &mut case.scene.groups {
        group.origin = group.origin.map(|it| it * factor);
        group.spacing *= factor;
        group.radius = (group.radius * factor).min(UnitSpec::MAX_RADIUS.to_f64());
    }
    case.expect.advance.values_mut().for_each(|limits| *limits = limits.map(|it| it * factor));
    case.expect.spread = case.expect.spread.map(|it| it * factor);
    case.expect.span = case.expect.span.map(|it| it * factor);
    case.expect.home.values_mut().for_each(|it| *it *= factor);
    stretch(case, factor);
    let size = case.scene.size().map(|it| it * times);
    remap(case, size, |cell| cell.map(|it| it / times), |at| at.map(|it| it * factor))
}

/// Leaves the map as it is, as thin walls can't shrink. Ranks that bar a pass get more units.
pub(super) fn shrink_units(case: &mut Case, factor: f64) {
    for group in &mut case.scene.groups {
        let (middle, [columns, rows]) = (centre(group), group.shape());
        if group.goal.is_none() && case.expect.pressed {
            let more = |count: u32| if count == 1 { 1 } else { (f64::from(count) / factor) as u32 };
            (group.columns, group.count) = (more(columns), more(columns) * more(rows));
        }
        group.spacing *= factor;
        group.radius *= factor;
        centre_on(group, middle);
    }
}

/// Gives the walkers that are smaller this radius, on the same map. A gate then takes fewer
/// abreast, and those farther apart, so the time grows with a unit's area.
pub(super) fn widen_walkers(case: &mut Case, radius: f64) -> Option<()> {
    let (scene, mut growth) = (&mut case.scene, 1.0_f64);
    let before = crowding(scene);
    for number in 0..scene.groups.len() {
        if scene.goal_of(number).is_some() && scene.groups[number].radius < radius {
            growth = growth.max(radius / scene.groups[number].radius);
            scene.groups[number].radius = radius;
        }
    }
    // How far an army advances before it is stopped depends on its depth.
    if growth == 1.0 || crowding(scene) > before || !case.expect.advance.is_empty() {
        return None;
    }
    if has_walls(scene) {
        stretch(case, growth * growth);
    }
    Some(())
}

/// Moves each start a little, where there is room. Ranks that stand stay, as they may bar a pass.
pub(super) fn jitter(case: &mut Case, seed: u64) {
    let (scene, mut rng) = (&mut case.scene, Rng::new(seed));
    let before = crowding(scene);
    scene.seed = seed;
    for number in 0..scene.groups.len() {
        let Group { origin, count, .. } = scene.groups[number];
        if count == 1 || scene.goal_of(number).is_some() {
            scene.groups[number].origin = origin.map(|it| it + rng.range(-JITTER..JITTER).to_f64());
            if crowding(scene) > before {
                scene.groups[number].origin = origin;
            }
        }
    }
}

/// How many units start in a wall or in each other.
fn crowding(scene: &Scene) -> usize {
    let (radii, starts): (Vec<_>, Vec<_>) = scene.units().map(|(it, at)| (it.radius, at)).unzip();
    let depths =
        scene.units().map(|(it, at)| wall_depth(|x, y| scene.admits(it, x, y), at, it.radius));
    depths.chain(deepest_overlaps(&starts, &radii)).filter(|&share| share > 0.001).count()
}

/// Or gates, or ground of more than one kind.
fn has_walls(scene: &Scene) -> bool {
    let [width, height] = scene.size();
    let differs = |x, y| !scene.map.is_open(x, y) || scene.map.cell(x, y) != scene.map.cell(0, 0);
    !scene.gates.is_empty() || (0..height).any(|y| (0..width).any(|x| differs(x, y)))
}

pub(super) fn contrast(case: &mut Case, kinds: [[f64; 2]; 2]) -> Option<()> {
    let is_large = |group: &Group| group.radius > 2.0 * USUAL_RADIUS;
    let groups = &mut case.scene.groups;
    if !groups.iter().any(is_large) || groups.iter().any(|group| group.goal.is_none()) {
        return None;
    }
    for group in groups {
        [group.radius, group.speed] = kinds[usize::from(is_large(group))];
    }
    Some(())
}

pub(super) fn recruit(case: &mut Case, factor: f64) -> Option<()> {
    let (scene, pressed) = (&mut case.scene, case.expect.pressed);
    for group in
        scene.groups.iter_mut().filter(|it| it.count >= ARMY && (it.goal.is_some() || !pressed))
    {
        let (middle, shape) = (centre(group), group.shape());
        let [columns, rows] = shape.map(|it| (f64::from(it) * factor.sqrt()).round() as u32);
        (group.columns, group.count) = (columns, columns * rows);
        centre_on(group, middle);
    }
    let fits = scene.units().all(|(group, at)| {
        [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]].iter().all(|corner| {
            let [x, y] =
                [0, 1].map(|axis| (at[axis] + corner[axis] * group.radius * 0.99).floor() as i32);
            scene.admits(group, x, y)
        })
    });
    stretch(case, if pressed { 1.0 } else { factor.max(1.0) });
    fits.then_some(())
}

/// Makes everything take `factor` times as many ticks.
pub(super) fn stretch(case: &mut Case, factor: f64) {
    let stretched = |ticks: u32| (f64::from(ticks) * factor).round() as u32;
    // The last 100 ticks are for showing that all stand still, at any speed and rate.
    let ending = if case.expect.rest { 100 } else { 0 };
    case.scene.ticks = stretched(case.scene.ticks.saturating_sub(ending)) + ending;
    case.expect.warmup = stretched(case.expect.warmup);
    for block in &mut case.scene.blocks {
        block.tick = stretched(block.tick);
        block.until = block.until.map(|until| stretched(until).max(block.tick + 1));
    }
    for order in &mut case.scene.orders {
        order.tick = stretched(order.tick);
        order.every = order.every.map(|every| stretched(every).max(1));
    }
}

fn centre(group: &Group) -> [f64; 2] {
    [0, 1].map(|axis| group.origin[axis] + group.spacing * f64::from(group.shape()[axis] - 1) / 2.0)
}

fn centre_on(group: &mut Group, middle: [f64; 2]) {
    let old = centre(group);
    group.origin = [0, 1].map(|axis| group.origin[axis] + middle[axis] - old[axis]);
}
