//! Makes scenes like a given one, in other directions and with other sizes, speeds, counts and rates.
//!
//! Limits stay as they are. Only what describes the scene changes with it: its length in ticks, and
//! the places and distances that its rules name.

mod changes;

use self::changes::{
    ARMY, USUAL_RADIUS, contrast, jitter, magnify, mirror, recruit, shrink_units, slant, stretch,
    transpose, widen_walkers,
};
use crate::Case;

/// The speed of the armies' usual unit, which variants name theirs by.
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
    /// Gives the walkers this radius, and leaves the map as it is.
    Stout(f64),
    Speed(f64),
    /// In a scene with two sizes, gives the small units and the large each a radius and a speed.
    Contrast([[f64; 2]; 2]),
    /// Multiplies the size of each army.
    Count(f64),
    /// Leaves out the scenes that have no army.
    ArmiesOnly,
    /// Moves the starts a little, and gives repeated orders other points.
    Seed(u64),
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
        use Change::{
            ArmiesOnly, Contrast, Count, Mirror, Radius, Rate, Seed, Slant, Speed, Stout, Turn,
        };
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
            variant("stout", &[Stout(0.45)]),
            variant("large", &[Radius(0.8), Speed(6.0), Turn(3)]),
            variant("huge", &[Count(0.3), Radius(2.0), Speed(8.0)]),
            variant("hugeslow", &[Count(0.1), Radius(2.0), Mirror]),
            variant("slow", &[Count(0.5), Speed(1.5)]),
            variant("brisk", &[Speed(3.35), Turn(1)]),
            variant("quick", &[Speed(5.0), Mirror]),
            variant("fast", &[Speed(8.0)]),
            variant("largefast", &[Contrast([[0.4, 3.0], [1.5, 8.0]])]),
            variant("smallfast", &[Count(0.7), Contrast([[0.25, 8.0], [1.7, 2.0]])]),
            variant("few", &[ArmiesOnly, Count(0.1)]),
            variant("half", &[ArmiesOnly, Count(0.5), Turn(2)]),
            variant("many", &[ArmiesOnly, Count(1.4)]),
            variant("rate10", &[Rate(10)]),
            variant("rate30", &[Rate(30), Turn(3)]),
            variant("rate60", &[Count(0.6), Rate(60)]),
            variant("tinyfastrate10", &[Count(0.5), Radius(0.25), Speed(8.0), Rate(10)]),
            variant("hugefastrate60", &[Count(0.15), Radius(2.0), Speed(8.0), Rate(60), Turn(1)]),
            variant("seed1", &[Seed(1)]),
            variant("seed2", &[Seed(2), Turn(1), Speed(4.0)]),
            variant("seed3", &[Seed(3), Mirror, Rate(16)]),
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
                Change::Stout(radius) => widen_walkers(&mut case, radius)?,
                Change::Seed(seed) => jitter(&mut case, seed),
                Change::ArmiesOnly => _ = case.scene.groups.iter().find(|it| it.count >= ARMY)?,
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
