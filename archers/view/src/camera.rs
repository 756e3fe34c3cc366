//! What part of the map is in view.

use archers_picture::{Composer, Lens, Scene};
use archers_rules::Kind;
use eframe::egui::{Pos2, Rect, Ui, Vec2, pos2, vec2};

/// In points for a cell: the closest view, and the closest that a match starts with.
const CLOSEST: f32 = 56.0;
const CLOSEST_AT_FIRST: f32 = 20.0;
/// The farthest view in which a ride begins.
const RIDING: f32 = 18.0;
/// The seconds in which it makes up half of the way to whom it follows.
const FOLLOWING: f32 = 0.15;
/// The points around the armies in the first view.
const MARGIN: Vec2 = vec2(120.0, 90.0);
/// A backdrop is so many cells high.
const BACKDROP_CELLS: f32 = 44.0;

pub(crate) struct Camera {
    /// In points.
    lens: Lens,
    rect: Rect,
    /// The map's width and height.
    cells: Vec2,
    closest: f32,
    /// The armies, which stay in view however the window is resized until the player moves the camera.
    framed: Option<Rect>,
    /// Where a backdrop is heading.
    fighting: Option<Pos2>,
    is_following: bool,
}

impl Camera {
    /// On all the soldiers that the player sees, or with none, on the keeps.
    pub(crate) fn on_armies(scene: &Scene) -> Self {
        let map = scene.setup.map();
        let around = |is_wanted: fn(Kind) -> bool| {
            let units =
                scene.current.units().filter(|unit| is_wanted(unit.kind) && scene.shows(unit));
            let points: Vec<_> = units.map(|unit| Pos2::from(unit.at.to_f32())).collect();
            (!points.is_empty()).then(|| Rect::from_points(&points))
        };
        let cells = vec2(map.width() as f32, map.height() as f32);
        let framed = around(Kind::is_soldier).or_else(|| around(|_| true));
        Self {
            lens: Lens { centre: [0.0; 2], zoom: 1.0, size: [0.0; 2] },
            rect: Rect::ZERO,
            cells,
            closest: CLOSEST,
            framed: framed.or(Some(Rect::from_min_size(Pos2::ZERO, cells))),
            fighting: None,
            is_following: false,
        }
    }

    pub(crate) fn resize(&mut self, rect: Rect, pixels_per_point: f32) {
        (self.rect, self.lens.size) = (rect, rect.size().into());
        self.closest = CLOSEST.min(Composer::MAX_ZOOM / pixels_per_point);
        if let Some(armies) = self.framed {
            self.lens.centre = armies.center().into();
            // Long lines may run off the top and the bottom, so that their soldiers are large enough to see.
            let size =
                vec2(armies.width(), armies.width().clamp(0.56 * armies.height(), armies.height()));
            self.lens.zoom = zoom_to_fit(size, rect.size() - MARGIN).min(CLOSEST_AT_FIRST);
        }
        self.confine();
    }

    pub(crate) fn rect(&self) -> Rect {
        self.rect
    }

    pub(crate) fn lens(&self) -> Lens {
        self.lens
    }

    pub(crate) fn cells(&self) -> Vec2 {
        self.cells
    }

    pub(crate) fn to_screen(&self, point: [f32; 2]) -> Pos2 {
        self.rect.min + Vec2::from(self.lens.to_screen(point))
    }

    pub(crate) fn to_map(&self, at: Pos2) -> [f32; 2] {
        self.lens.to_map((at - self.rect.min).into())
    }

    /// The nearest point of the map, for an order.
    pub(crate) fn on_map(&self, point: [f32; 2]) -> lockstride::Vec2 {
        let inside = Vec2::from(point).clamp(Vec2::splat(0.25), self.cells - Vec2::splat(0.25));
        lockstride::Vec2::from_f32(inside.into())
    }

    pub(crate) fn look_at(&mut self, point: [f32; 2]) {
        (self.lens.centre, self.framed, self.is_following) = (point, None, false);
        self.confine();
    }

    /// Whether it was last moved by [`follow`](Self::follow), zooming aside.
    pub(crate) fn is_following(&self) -> bool {
        self.is_following
    }

    /// Glides towards a point for so many seconds.
    pub(crate) fn follow(&mut self, point: [f32; 2], seconds: f32) {
        let left = (-seconds / FOLLOWING).exp2();
        self.look_at(Pos2::from(point).lerp(self.lens.centre.into(), left).into());
        self.is_following = true;
    }

    /// Begins to follow what is at a point, from near enough to see it fight.
    pub(crate) fn close_in_on(&mut self, point: [f32; 2]) {
        self.lens.zoom = self.lens.zoom.max(RIDING);
        self.follow(point, f32::INFINITY);
    }

    /// Moves the view by so many points.
    pub(crate) fn pan(&mut self, by: Vec2) {
        if by != Vec2::ZERO {
            self.look_at(self.to_map(self.rect.center() + by));
        }
    }

    /// Keeps what is at `pivot` in its place, or whom it follows.
    pub(crate) fn zoom(&mut self, factor: f32, pivot: Pos2) {
        if factor != 1.0 {
            let point = self.to_map(pivot);
            (self.lens.zoom, self.framed) = (self.lens.zoom * factor, None);
            self.confine();
            if !self.is_following {
                self.pan(self.to_screen(point) - pivot);
            }
        }
    }

    /// Drifts towards the arrows that are nearest, and keeps them right of the middle, clear of a menu.
    pub(crate) fn follow_fighting(&mut self, ui: &Ui, scene: &Scene) {
        let start = self.framed.take().map_or(Pos2::ZERO, |armies| armies.center());
        let focus = self.fighting.get_or_insert(start);
        let (mut pull, mut weight) = (Vec2::ZERO, f32::MIN_POSITIVE);
        for arrow in scene.current.arrows().take(500) {
            let way = Pos2::from(arrow.to.to_f32()) - *focus;
            let nearness = (100.0 + way.length_sq()).recip();
            (pull, weight) = (pull + way * nearness, weight + nearness);
        }
        let (time, passed) = ui.input(|input| (input.time as f32, input.stable_dt.min(0.25)));
        *focus += pull / weight * (0.2 * passed);
        self.lens.zoom = self.rect.height() / (BACKDROP_CELLS * Lens::TILT);
        let aside = 0.14 * self.rect.width() / self.lens.zoom.max(1.0);
        let centre =
            pos2(focus.x - aside + 3.0 * (time / 9.0).sin(), focus.y + 5.0 * (time / 13.0).sin());
        self.look_at(centre.into());
    }

    fn confine(&mut self) {
        let farthest = 0.85 * zoom_to_fit(self.cells, self.rect.size());
        self.lens.zoom = self.lens.zoom.max(farthest).min(self.closest);
        self.lens.centre = Vec2::from(self.lens.centre).clamp(Vec2::ZERO, self.cells).into();
    }
}

fn zoom_to_fit(cells: Vec2, points: Vec2) -> f32 {
    (points.max(Vec2::splat(1.0)) / vec2(cells.x, cells.y * Lens::TILT)).min_elem()
}
