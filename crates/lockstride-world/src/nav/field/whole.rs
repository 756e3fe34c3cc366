//! A whole flow field on demand, outside any budget.

use std::fmt;
use std::sync::Arc;

use lockstride_math::{Fx, Vec2};

use super::build::Build;
use super::tiles::UNIT;
use super::timed::TimedField;
use super::view::{FieldView, Flow};
use crate::nav::geometry::{Area, ONE, Point, Size, narrow, to_point, to_position};
use crate::nav::terrain::Terrain;

/// The way to one goal from everywhere, at any angle: the field that a crowd walks by, built
/// whole and at once. Later edits of the terrain don't change it. On a terrain
/// [for a class](Terrain::for_class) it leads the quickest way.
///
/// ```
/// use lockstride_math::{Fx, Vec2};
/// use lockstride_world::map::Map;
/// use lockstride_world::nav::{FlowField, Terrain};
///
/// let terrain = Terrain::new(&Map::from_fn(30, 10, |_, _| true)?);
/// let field = FlowField::new(&terrain, Vec2::from_ints(25, 5), Fx::HALF).expect("the unit fits");
/// assert_eq!(field.direction(Vec2::from_ints(5, 5)), Some(Vec2::X));
/// assert_eq!(field.distance(Vec2::from_ints(5, 5)), Some(Fx::from_int(20)));
/// # Ok::<(), lockstride_world::map::MapError>(())
/// ```
#[derive(Clone)]
pub struct FlowField {
    terrain: Terrain,
    size: Size,
    target: Point,
    content: Content,
}

#[derive(Clone)]
enum Content {
    Uniform(Build),
    Mixed(Arc<TimedField>),
}

impl FlowField {
    /// The field to `goal`, or to the nearest spot where a unit fits; `None` if it fits nowhere.
    pub fn new(terrain: &Terrain, goal: Vec2, radius: Fx) -> Option<Self> {
        let (size, goal) = (Size::of(narrow(radius)), to_point(goal));
        let target = terrain.plan(goal, goal, size.radius())?.target;
        let content = if let Some(chart) = terrain.chart(size) {
            let field = TimedField::new(&chart.grid, Area::of(terrain.bits()), size.node(target));
            Content::Mixed(Arc::new(field))
        } else {
            let (mut build, _) = Build::new(terrain, 0, target, size);
            build.grow(u32::MAX, |_| false);
            Content::Uniform(build)
        };
        Some(Self { terrain: terrain.clone(), size, target, content })
    }

    /// Where the field leads.
    pub fn target(&self) -> Vec2 {
        to_position(self.target)
    }

    /// The unit vector to walk along, or zero within half a cell of the target on both axes.
    /// Inside a wall it leads out. `None` where no way leads to the target.
    #[inline]
    pub fn direction(&self, position: Vec2) -> Option<Vec2> {
        let flow = self.view().sample(to_point(position))?;
        Some(to_position(flow.direction.map(|v| i32::from(v) * (ONE / UNIT as i32))))
    }

    /// About how far it is to the target; `None` where no way leads there.
    #[inline]
    pub fn distance(&self, position: Vec2) -> Option<Fx> {
        let flow = self.view().sample(to_point(position))?;
        Some(Fx::from_raw(i64::from(flow.distance) * i64::from(ONE / Flow::CELL as i32)))
    }

    #[inline]
    fn view(&self) -> FieldView<'_> {
        match &self.content {
            Content::Uniform(build) => FieldView::new(&self.terrain, self.size, Some(build)),
            Content::Mixed(field) => FieldView::timed(&self.terrain, self.size, field),
        }
    }
}

impl fmt::Debug for FlowField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FlowField").field("target", &self.target()).finish_non_exhaustive()
    }
}
