//! Ways that a game finds for itself, on a copy of the terrain: exact paths, many paths, and flow fields.

use lockstride::Fx;
use lockstride::world::nav::{FlowField, Pathfinder, Terrain};

use super::crowd::Crowd;
use super::ground::terrain_for;
use super::ways::give_path;
use crate::error::{Failure, LsResult};
use crate::handles::{Kind, ask, call, create, tell, with};
use crate::memory::{optional_output, write_sized};
use crate::{LsBool, LsFx, LsHandle, LsPath, LsUnitSpec, LsVec2, LsWorld};

/// A world's terrain as it stood, for one kind of unit. It isn't state, and doesn't follow the world.
pub type LsPathfinder = LsHandle;

/// The way to one goal from everywhere, on a pathfinder's terrain as it stood.
pub type LsFlowField = LsHandle;

/// What a flow field says at one point.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsFlow {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// Whether any way leads from there to the target. The fields below are 0 otherwise.
    pub has_way: LsBool,
    /// The unit vector to walk along; 0 within half a cell of the target. Inside a wall it leads out.
    pub direction: LsVec2,
    /// About how far it is.
    pub distance: LsFx,
}

/// Makes a pathfinder for a unit with the radius, the team and the movement class of `spec`. Up to 8 `landmarks`
/// make it several times as fast on mixed ground, for 16 bytes a cell and a search across the map each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_pathfinder_create(
    world: LsWorld,
    spec: *const LsUnitSpec,
    landmarks: u8,
    pathfinder: *mut LsPathfinder,
) -> LsResult {
    create(pathfinder, || {
        with(world, |Crowd { world, .. }: &mut Crowd| {
            let (terrain, radius) = terrain_for(world, spec)?;
            let terrain = terrain.clone().with_landmarks(landmarks);
            Ok(Searcher { terrain, radius, pathfinder: Pathfinder::new() })
        })
    })
}

/// As `ls_world_set_area`, for the pathfinder alone: to see where ways would lead after such a change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_pathfinder_set_area(
    pathfinder: LsPathfinder,
    x0: i32,
    y0: i32,
    x1: i32,
    y1: i32,
    is_open: LsBool,
    changed: *mut LsBool,
) -> LsResult {
    tell(pathfinder, changed, |Searcher { terrain, .. }: &mut Searcher| {
        let edit = if is_open == 0 { Terrain::block } else { Terrain::open };
        Ok(edit(terrain, [x0, y0, x1, y1]).into())
    })
}

/// As `ls_world_find_path_for`. With `is_shortest`, it is the cheapest path of straight and diagonal steps that
/// cuts no corner, and has no points unless it reaches the goal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_pathfinder_find(
    pathfinder: LsPathfinder,
    from: LsVec2,
    to: LsVec2,
    is_shortest: LsBool,
    path: *mut LsPath,
    cost: *mut LsFx,
    points: *mut LsVec2,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(pathfinder, |Searcher { terrain, radius, pathfinder }: &mut Searcher| {
        let find = if is_shortest == 0 { Pathfinder::walk } else { Pathfinder::shortest };
        let found = find(pathfinder, terrain, from.into(), to.into(), *radius);
        if let Some(cost) = optional_output("the place for the cost", cost)? {
            cost.write(found.as_ref().map_or(0, |found| found.cost().raw()));
        }
        give_path(found.as_ref(), path, (points, capacity, count))
    })
}

/// Makes the field to `goal`, or to the nearest spot where the unit fits. It is an error if it fits nowhere.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_flow_field_create(
    pathfinder: LsPathfinder,
    goal: LsVec2,
    field: *mut LsFlowField,
) -> LsResult {
    create(field, || {
        with(pathfinder, |Searcher { terrain, radius, .. }: &mut Searcher| {
            let field = FlowField::new(terrain, goal.into(), *radius);
            field.ok_or_else(|| Failure::argument("the unit fits nowhere on this terrain"))
        })
    })
}

/// Gives where a field leads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_flow_field_target(field: LsFlowField, target: *mut LsVec2) -> LsResult {
    ask(field, target, |field: &mut FlowField| Ok(field.target().into()))
}

/// Gives the way on from a point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_flow_field_at(
    field: LsFlowField,
    point: LsVec2,
    flow: *mut LsFlow,
) -> LsResult {
    call(field, |field: &mut FlowField| {
        write_sized("the LsFlow", flow, || {
            let way = field.direction(point.into()).zip(field.distance(point.into()));
            Ok(way.map_or_else(LsFlow::default, |(direction, distance)| LsFlow {
                size: 0,
                has_way: true.into(),
                direction: direction.into(),
                distance: distance.raw(),
            }))
        })
    })
}

struct Searcher {
    terrain: Terrain,
    radius: Fx,
    pathfinder: Pathfinder,
}

impl Kind for Searcher {
    const NAME: &str = "LsPathfinder";
}

impl Kind for FlowField {
    const NAME: &str = "LsFlowField";
}
