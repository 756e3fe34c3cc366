//! Which units are at a point or in a box of the screen.

use archers_picture::Scene;
use archers_rules::{Kind, UnitView};
use eframe::egui::{Pos2, Rect, vec2};
use lockstride::Vec2;
use lockstride::world::{Filter, UnitId};

use crate::camera::Camera;

/// A click may miss by so many points.
const LEEWAY: f32 = 5.0;
/// No unit is drawn further from its foot, in cells.
const TALLEST: f32 = 6.0;

pub(super) fn own_at(scene: &Scene, camera: &Camera, at: Pos2) -> Option<UnitView> {
    unit_at(scene, camera, at, |unit| Some(unit.seat) == scene.seat && unit.kind != Kind::Champion)
}

pub(super) fn own_tower_at(scene: &Scene, camera: &Camera, at: Pos2) -> Option<UnitView> {
    unit_at(scene, camera, at, |unit| Some(unit.seat) == scene.seat && unit.kind == Kind::Tower)
}

pub(super) fn enemy_at(scene: &Scene, camera: &Camera, at: Pos2) -> Option<UnitView> {
    let is_seen = |unit: &UnitView| scene.side().is_some_and(|side| side.sees(unit.at));
    unit_at(scene, camera, at, |unit| Some(unit.seat) != scene.seat && is_seen(unit))
}

/// The player's soldiers in a box, or if it holds none, their walls, gates and towers.
pub(super) fn boxed(scene: &Scene, camera: &Camera, rect: Rect) -> Vec<UnitId> {
    let soldiers = own_in(scene, camera, rect, Kind::is_soldier);
    if soldiers.is_empty() { own_in(scene, camera, rect, Kind::is_block) } else { soldiers }
}

/// The player's units whose foot or chest is in a box.
pub(super) fn own_in(
    scene: &Scene,
    camera: &Camera,
    rect: Rect,
    is_wanted: impl Fn(Kind) -> bool,
) -> Vec<UnitId> {
    let feet = rect.with_max_y(rect.max.y + 0.5 * camera.lens().zoom);
    let units = standing_in(scene, camera, feet);
    units
        .filter(|unit| Some(unit.seat) == scene.seat && is_wanted(unit.kind))
        .map(|unit| unit.id)
        .collect()
}

pub(super) fn army(scene: &Scene) -> Vec<UnitId> {
    let own = scene.current.units().filter(|unit| Some(unit.seat) == scene.seat);
    own.filter(|unit| unit.kind.is_soldier()).map(|unit| unit.id).collect()
}

/// The unit whose body a point is nearest the middle of.
fn unit_at(
    scene: &Scene,
    camera: &Camera,
    at: Pos2,
    is_wanted: impl Fn(&UnitView) -> bool,
) -> Option<UnitView> {
    let zoom = camera.lens().zoom;
    let miss = |unit: &UnitView| {
        let (height, radius) = match unit.kind {
            Kind::Archer | Kind::Pikeman => (0.45, 0.55),
            Kind::Knight => (0.65, 0.8),
            Kind::Champion => (1.0, 1.2),
            Kind::Wall | Kind::Gate => (0.5, 1.3),
            Kind::Tower => (1.3, 1.8),
            Kind::Keep => (1.3, 3.0),
        };
        let body = camera.to_screen(scene.place(unit.id, unit.at)) - vec2(0.0, height * zoom);
        body.distance(at) / (radius * zoom + LEEWAY)
    };
    let near = standing_in(scene, camera, Rect::from_pos(at).expand(TALLEST * zoom + LEEWAY));
    let hits =
        near.filter(is_wanted).map(|unit| (miss(&unit), unit)).filter(|(miss, _)| *miss <= 1.0);
    hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, unit)| unit)
}

fn standing_in<'a>(
    scene: &Scene<'a>,
    camera: &Camera,
    rect: Rect,
) -> impl Iterator<Item = UnitView> + use<'a> {
    let [first, last] = [rect.min, rect.max].map(|corner| Vec2::from_f32(camera.to_map(corner)));
    let (battle, mut found) = (scene.current, Vec::new());
    battle.world().units_in_box(first, last, Filter::ANY, &mut found);
    found.into_iter().filter_map(move |id| battle.unit(id))
}
