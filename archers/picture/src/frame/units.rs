//! The sprites of soldiers and buildings.

use archers_rules::{Kind, UnitView};
use lockstride::Seat;
use lockstride::world::UnitId;

use super::bearing::{bearing, nearest_of};
use super::champions::Champions;
use super::detail::{FIGURES_FROM, REACH};
use super::layers::Layers;
use super::places::Places;
use crate::atlas::keep_sprites;
use crate::image::with_alpha;
use crate::noise::hash;
use crate::sprite::Look;
use crate::{Lens, Scene};

/// From so many pixels a cell, wounded soldiers show their health.
const HEALTH_FROM: f32 = 17.0;
/// Slower than this, in cells a second, a soldier is only being jostled.
const WALKING: f32 = 0.7;
const TURNS_PER_SECOND: f64 = 1.5;
const SELECTED: [u8; 4] = [236, 255, 214, 255];

#[derive(Default)]
pub(super) struct Units {
    /// For each slot, its holder's generation and the bearing that it looks along.
    headings: Vec<(u32, u16)>,
    seconds: f64,
    places: Places,
    champions: Champions,
}

/// What all units of a frame share.
struct Pass<'a> {
    scene: &'a Scene<'a>,
    lens: Lens,
    layers: &'a mut Layers,
    /// The game time, in 256ths of a second.
    clock: u32,
    /// How far a soldier may turn in this frame.
    turn: i16,
    /// Where new soldiers look.
    middle: [f32; 2],
}

impl Units {
    pub(super) fn draw(
        &mut self,
        scene: &Scene,
        lens: Lens,
        selected: &[UnitId],
        layers: &mut Layers,
    ) {
        let (battle, bounds, seconds) = (scene.current, lens.bounds(REACH), scene.seconds());
        let passed = (seconds - std::mem::replace(&mut self.seconds, seconds)).abs();
        let sites = battle.sides().iter().map(|side| side.site().to_f32());
        let mean = |axis: usize| sites.clone().map(|it| it[axis]).sum::<f32>() / sites.len() as f32;
        let mut pass = Pass {
            scene,
            lens,
            layers,
            clock: (seconds * 256.0) as u64 as u32,
            turn: (passed * TURNS_PER_SECOND * 65536.0) as i16,
            middle: [mean(0), mean(1)],
        };
        let colours: Vec<_> =
            (0..battle.sides().len() as u8).map(|it| scene.colour(Seat::new(it)).rgb()).collect();
        self.headings.resize(battle.world().ids().slot_count(), (0, 0));
        self.places.begin_frame(scene);
        self.champions.note(scene);
        let mut selected = selected.iter().peekable();
        for (id, at) in battle.world().positions() {
            if !bounds.contains(at.to_f32()) {
                continue;
            }
            let Some(unit) = battle.unit(id).filter(|unit| scene.shows(unit)) else { continue };
            while selected.next_if(|it| it.index() < id.index()).is_some() {}
            let is_selected = selected.peek() == Some(&&id);
            let (foot, colour) = (
                lens.to_screen(self.places.of(scene, id, at)),
                weathered(colours[unit.seat.index()], id),
            );
            if unit.kind == Kind::Champion {
                let (at, side) = self.champions.draw(scene, lens, &unit, foot, pass.layers);
                pass.health(&unit, at, side, false);
            } else if unit.kind.is_building() {
                pass.building(&unit, foot, colour, is_selected);
            } else if lens.zoom < FIGURES_FROM {
                pass.dot(unit.kind, foot, colour, is_selected);
            } else {
                let look = pass.pose(&unit, &mut self.headings[id.index() as usize]);
                pass.figure(&unit, look, foot, colour, is_selected);
            }
        }
    }
}

impl Pass<'_> {
    /// Archers are paler and knights larger, so that the ranks of a mass can be told apart.
    #[inline]
    fn dot(&mut self, kind: Kind, foot: [f32; 2], colour: [u8; 3], is_selected: bool) {
        let (cells, paleness) = match kind {
            Kind::Archer => (1.1, 36),
            Kind::Pikeman => (1.2, 0),
            _ => (1.6, 8),
        };
        let colour = paler(colour, paleness + if is_selected { 120 } else { 0 });
        self.layers.below.push(Look::Dot.at(foot, (cells * self.lens.zoom).max(1.2) + 0.6, colour));
    }

    /// Turns a soldier towards its target or its way, and gives its look.
    #[inline]
    fn pose(&self, unit: &UnitView, (generation, heading): &mut (u32, u16)) -> Look {
        let (world, kind, at) = (self.scene.current.world(), unit.kind, unit.at.to_f32());
        let towards = |[x, y]: [f32; 2]| [x - at[0], y - at[1]];
        let velocity = world.velocity(unit.id).unwrap_or_default().to_f32();
        let walks = velocity[0] * velocity[0] + velocity[1] * velocity[1] > WALKING * WALKING;
        let target = unit.target.filter(|_| !walks).and_then(|it| world.position(it));
        let way = if walks { Some(velocity) } else { target.map(|it| towards(it.to_f32())) };
        if std::mem::replace(generation, unit.id.generation()) != unit.id.generation() {
            let [x, y] = towards(self.middle);
            let across = if x.abs() * 4.0 > y.abs() { [x, 0.0] } else { [x, y] };
            *heading = bearing(way.unwrap_or(across));
        } else if let Some(way) = way {
            let wanted = bearing(way).wrapping_sub(*heading).cast_signed();
            *heading = heading.wrapping_add_signed(wanted.max(-self.turn).min(self.turn));
        }
        // Each has a beat of its own.
        let clock = self.clock.wrapping_add(hash(0, unit.id.index() as i32, 0));
        let pose = match (walks, target) {
            (true, _) => 1 + (clock / 32) as u16 % Look::STEPS,
            (false, Some(_)) if kind == Kind::Archer => {
                Look::STRIKING + u16::from(clock % 512 < 96)
            }
            (false, Some(_)) => Look::STRIKING + u16::from(clock % 160 < 56),
            (false, None) => 0,
        };
        Look::Soldier { kind, facing: nearest_of(Look::FACINGS, *heading), pose }
    }

    #[inline]
    fn figure(
        &mut self,
        unit: &UnitView,
        look: Look,
        foot: [f32; 2],
        colour: [u8; 3],
        is_selected: bool,
    ) {
        let (zoom, is_knight) = (self.lens.zoom, unit.kind == Kind::Knight);
        // Smaller than life from near, where a crowd would hide its own soldiers, and larger from afar.
        let size = 0.8 * zoom + 2.0;
        self.layers
            .stand(foot, look.at(foot, size, paler(colour, if is_selected { 92 } else { 0 })));
        if is_selected {
            // Larger from afar, where it would vanish under the figures.
            let side =
                zoom * if is_knight { 1.25 } else { 0.85 } + (HEALTH_FROM - zoom).max(0.0) * 0.4;
            self.layers.below.push(Look::Ring.at(foot, side, SELECTED));
        }
        if zoom >= HEALTH_FROM {
            self.health(
                unit,
                [foot[0], foot[1] - size * if is_knight { 1.65 } else { 1.25 }],
                0.7 * zoom,
                is_selected,
            );
        }
    }

    fn building(&mut self, unit: &UnitView, foot: [f32; 2], colour: [u8; 3], is_selected: bool) {
        let (colour, [x, y]) = (with_alpha(colour, 255), foot);
        if unit.kind == Kind::Keep {
            // A landmark from however far.
            let zoom = self.lens.zoom.max(FIGURES_FROM);
            keep_sprites(foot, zoom, colour).for_each(|it| self.layers.stand(foot, it));
            return self.health(unit, [x, y - 5.8 * zoom], (3.0 * zoom).max(36.0), is_selected);
        }
        let zoom = self.lens.zoom;
        let shadow = Look::Puff.at([x + 0.7 * zoom, y + 0.2 * zoom], 3.4 * zoom, [0, 0, 0, 150]);
        self.layers.below.push(shadow);
        let is_cracked = unit.health + unit.health < unit.kind.traits().health;
        let colour = if is_selected { SELECTED } else { colour };
        let mut stand = |look: Look| self.layers.stand(foot, look.at(foot, zoom, colour));
        let (battle, terrain) = (self.scene.current, self.scene.current.world().terrain());
        let top = match unit.kind {
            Kind::Gate => {
                let [column, row] = unit.at.cell();
                let walls = |[right, down]: [i32; 2]| {
                    let is_built = |by: i32| {
                        let [x, y] = [column + right * by, row + down * by];
                        terrain.is_wall(x, y) || battle.world().gate(x, y).is_some()
                    };
                    [-2, 1].into_iter().filter(|&by| is_built(by)).count()
                };
                stand(Look::Gate { faces_south: walls([1, 0]) >= walls([0, 1]) });
                2.2
            }
            Kind::Tower => {
                stand(Look::Wall { is_cracked: false });
                stand(Look::Tower { is_manned: !battle.garrison(unit.id).is_empty() });
                4.0
            }
            _ => {
                stand(Look::Wall { is_cracked });
                1.7
            }
        };
        if zoom >= FIGURES_FROM {
            self.health(unit, [x, y - top * zoom], 1.6 * zoom, is_selected);
        }
    }

    /// A bar for a unit that is wounded, or a selected keep. Its length tells, and not only its colour.
    #[inline]
    fn health(&mut self, unit: &UnitView, at: [f32; 2], side: f32, is_selected: bool) {
        let share = unit.health.to_f32() / unit.kind.traits().health.to_f32();
        if share < 1.0 || is_selected && unit.kind == Kind::Keep {
            let level = ((share * f32::from(Look::LEVELS)) as u16).min(Look::LEVELS - 1);
            let colour = match share {
                ..0.3 => [255, 96, 72, 255],
                0.3..0.6 => [255, 208, 80, 255],
                _ => [150, 236, 130, 255],
            };
            self.layers.above.push(Look::Health { level }.at(at, side, colour));
        }
    }
}

/// Towards white, by so many 256ths.
#[inline]
fn paler([red, green, blue]: [u8; 3], by: u16) -> [u8; 4] {
    let pale = |it: u8| it + ((u16::from(255 - it) * by) >> 8) as u8;
    [pale(red), pale(green), pale(blue), 255]
}

/// Some coats are darker than others, which gives a mass its grain.
#[inline]
fn weathered([red, green, blue]: [u8; 3], id: UnitId) -> [u8; 3] {
    let light = 256 - (id.index().wrapping_mul(0x9E37_79B1) >> 27) * 3 / 2;
    let dim = |it: u8| ((u32::from(it) * light) >> 8) as u8;
    [dim(red), dim(green), dim(blue)]
}
