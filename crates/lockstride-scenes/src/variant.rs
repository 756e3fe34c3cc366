//! Makes scenes like a given one, in other directions and with other sizes, speeds, counts and rates.
//!
//! Limits stay as they are. Only what describes the scene changes with it: its length in ticks, and
//! the places and distances that its rules name.

use lockstride_world::UnitSpec;
use lockstride_world::map::Map;

use crate::{Case, Group};

/// The radius and the speed of the scenes' usual unit, which variants name theirs by.
const USUAL_RADIUS: f64 = 0.4;
const USUAL_SPEED: f64 = 3.0;

/// One change to a scene.
#[derive(Clone, Copy, Debug)]
enum Change {
    /// Swaps left and right.
    Mirror,
    /// Turns everything by so many right angles.
    Turn(u32),
    /// Turns the groups' places and goals by so many degrees, on a map that has no walls.
    Slant(f64),
    /// Gives the usual unit this radius, and the others theirs in proportion.
    Radius(f64),
    Speed(f64),
    /// In a scene with two sizes, gives the small units and the large each a radius and a speed.
    Contrast([[f64; 2]; 2]),
    /// Multiplies the size of each army.
    Count(f64),
    Rate(u32),
}

/// A named list of changes.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    name: &'static str,
    changes: &'static [Change],
}

impl Variant {
    /// The scene as it is, and every variant of it.
    pub const ALL: &[Self] = {
        use Change::{Contrast, Count, Mirror, Radius, Rate, Slant, Speed, Turn};
        const fn variant(name: &'static str, changes: &'static [Change]) -> Variant {
            Variant { name, changes }
        }
        &[
            variant("plain", &[]),
            variant("mirrored", &[Mirror]),
            variant("turned90", &[Turn(1)]),
            variant("turned180", &[Turn(2)]),
            variant("turned270mirrored", &[Turn(3), Mirror]),
            variant("slanted30", &[Slant(30.0)]),
            variant("slanted135", &[Slant(135.0)]),
            variant("tiny", &[Radius(0.25)]),
            variant("large", &[Radius(0.8), Speed(6.0), Turn(3)]),
            variant("huge", &[Count(0.3), Radius(2.0), Speed(8.0)]),
            variant("hugeslow", &[Count(0.1), Radius(2.0), Mirror]),
            variant("slow", &[Count(0.5), Speed(1.5)]),
            variant("brisk", &[Speed(3.35), Turn(1)]),
            variant("quick", &[Speed(5.0), Mirror]),
            variant("fast", &[Speed(8.0)]),
            variant("largefast", &[Contrast([[0.4, 3.0], [1.5, 8.0]])]),
            variant("smallfast", &[Count(0.7), Contrast([[0.25, 8.0], [1.7, 2.0]])]),
            variant("few", &[Count(0.1)]),
            variant("half", &[Count(0.5), Turn(2)]),
            variant("many", &[Count(1.4)]),
            variant("rate10", &[Rate(10)]),
            variant("rate30", &[Rate(30), Turn(3)]),
            variant("rate60", &[Count(0.6), Rate(60)]),
            variant("tinyfastrate10", &[Count(0.5), Radius(0.25), Speed(8.0), Rate(10)]),
            variant("hugefastrate60", &[Count(0.15), Radius(2.0), Speed(8.0), Rate(60), Turn(1)]),
        ]
    };

    /// What the variant is called.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The variant of `case`, called `CASE-VARIANT`, unless it makes no sense for that scene.
    pub fn of(&self, case: &Case) -> Option<Case> {
        let mut case = Case { name: format!("{}-{}", case.name, self.name), ..case.clone() };
        for change in self.changes {
            match *change {
                Change::Mirror => mirror(&mut case)?,
                Change::Turn(times) => (0..times)
                    .try_for_each(|_| transpose(&mut case).and_then(|()| mirror(&mut case)))?,
                Change::Slant(degrees) => slant(&mut case, degrees)?,
                Change::Radius(radius) if radius < USUAL_RADIUS => {
                    shrink_units(&mut case, radius / USUAL_RADIUS)
                }
                Change::Radius(radius) => {
                    magnify(&mut case, (radius / USUAL_RADIUS).round() as i32)?
                }
                Change::Speed(speed) => {
                    case.scene
                        .groups
                        .iter_mut()
                        .for_each(|group| group.speed *= speed / USUAL_SPEED);
                    stretch(&mut case, USUAL_SPEED / speed);
                }
                Change::Contrast(kinds) => contrast(&mut case, kinds)?,
                Change::Count(factor) => recruit(&mut case, factor)?,
                Change::Rate(rate) => {
                    let old = std::mem::replace(&mut case.scene.rate, rate);
                    stretch(&mut case, f64::from(rate) / f64::from(old));
                }
            }
        }
        Some(case)
    }
}

/// Moves every place that the case names to `place` of it, on a new map of `size` whose cells are
/// open where their `source` was.
fn remap(
    case: &mut Case,
    size: [i32; 2],
    source: impl Fn([i32; 2]) -> [i32; 2],
    place: impl Fn([f64; 2]) -> [f64; 2],
) -> Option<()> {
    let Case { scene, expect, .. } = case;
    let is_open = |x, y| {
        let [x, y] = source([x as i32, y as i32]);
        scene.map.is_open(x, y)
    };
    scene.map = Map::from_fn(size[0] as u32, size[1] as u32, is_open).ok()?;
    let area = |[x0, y0, x1, y1]: [f64; 4]| {
        let (a, b) = (place([x0, y0]), place([x1, y1]));
        [a[0].min(b[0]), a[1].min(b[1]), a[0].max(b[0]), a[1].max(b[1])]
    };
    scene.groups.iter_mut().for_each(|group| group.goal = group.goal.map(&place));
    scene
        .blocks
        .iter_mut()
        .for_each(|block| block.area = area(block.area.map(f64::from)).map(|it| it as i32));
    expect.within.values_mut().for_each(|within| *within = area(*within));
    expect
        .inside
        .values_mut()
        .for_each(|cell| *cell = place(cell.map(|it| f64::from(it) + 0.5)).map(|it| it as i32));
    Some(())
}

fn mirror(case: &mut Case) -> Option<()> {
    let size = case.scene.size();
    let place = |[x, y]: [f64; 2]| [f64::from(size[0]) - x, y];
    case.scene.groups.iter_mut().for_each(|group| centre_on(group, place(centre(group))));
    remap(case, size, |[x, y]| [size[0] - 1 - x, y], place)
}

fn transpose(case: &mut Case) -> Option<()> {
    for group in &mut case.scene.groups {
        group.columns = group.shape()[1];
        group.origin.reverse();
    }
    let [width, height] = case.scene.size();
    remap(case, [height, width], |[x, y]| [y, x], |[x, y]| [y, x])
}

fn slant(case: &mut Case, degrees: f64) -> Option<()> {
    let ([width, height], scene) = (case.scene.size(), &mut case.scene);
    let is_open = (0..height).all(|y| (0..width).all(|x| scene.map.is_open(x, y)));
    // Groups keep their rows, so the clash of two wide fronts would start as a heap.
    if !is_open || case.expect.pressed {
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
fn magnify(case: &mut Case, times: i32) -> Option<()> {
    let factor = f64::from(times);
    for group in &mut case.scene.groups {
        group.origin = group.origin.map(|it| it * factor);
        group.spacing *= factor;
        group.radius = (group.radius * factor).min(UnitSpec::MAX_RADIUS.to_f64());
    }
    case.expect.advance.values_mut().for_each(|limits| *limits = limits.map(|it| it * factor));
    case.expect.spread = case.expect.spread.map(|it| it * factor);
    stretch(case, factor);
    let size = case.scene.size().map(|it| it * times);
    remap(case, size, |cell| cell.map(|it| it / times), |at| at.map(|it| it * factor))
}

/// Leaves the map as it is, as thin walls can't shrink. Ranks that bar a pass get more units.
fn shrink_units(case: &mut Case, factor: f64) {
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

fn contrast(case: &mut Case, kinds: [[f64; 2]; 2]) -> Option<()> {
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

fn recruit(case: &mut Case, factor: f64) -> Option<()> {
    let (scene, pressed) = (&mut case.scene, case.expect.pressed);
    for group in
        scene.groups.iter_mut().filter(|it| it.count >= 100 && (it.goal.is_some() || !pressed))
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
            scene.map.is_open(x, y)
        })
    });
    stretch(case, if pressed { 1.0 } else { factor.max(1.0) });
    fits.then_some(())
}

/// Makes everything take `factor` times as many ticks.
fn stretch(case: &mut Case, factor: f64) {
    let stretched = |ticks: u32| (f64::from(ticks) * factor).round() as u32;
    // The last 100 ticks are for showing that all stand still, at any speed and rate.
    let ending = if case.expect.rest { 100 } else { 0 };
    case.scene.ticks = stretched(case.scene.ticks.saturating_sub(ending)) + ending;
    case.expect.warmup = stretched(case.expect.warmup);
    case.scene.blocks.iter_mut().for_each(|block| block.tick = stretched(block.tick));
}

fn centre(group: &Group) -> [f64; 2] {
    [0, 1].map(|axis| group.origin[axis] + group.spacing * f64::from(group.shape()[axis] - 1) / 2.0)
}

fn centre_on(group: &mut Group, middle: [f64; 2]) {
    let old = centre(group);
    group.origin = [0, 1].map(|axis| group.origin[axis] + middle[axis] - old[axis]);
}
