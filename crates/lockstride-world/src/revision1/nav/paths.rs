//! The paths of single units: searched in the order of asking, as the budget allows.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::history::{History, Version};
use crate::AttachError;
use crate::map::BitGrid;
use crate::nav::budget::Budget;
use crate::nav::geometry::{Area, Cell, Point, Size, onto};
use crate::nav::jump::{JumpSearch, Progress};
use crate::nav::pathfinder::waypoints;
use crate::nav::ray::{disc_hits, disc_passes};
use crate::nav::room::Room;
use crate::nav::smooth::Smoother;
use crate::nav::terrain::Terrain;
use crate::shared::Shared;

/// What setting up a search and storing its result cost, in nodes.
const BEGIN_COST: u32 = 48;

/// Names a path from its request until its release.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct PathId(u32);

/// The waypoints after the start. The last is the goal or the nearest spot that can be reached;
/// there are none if the unit fits nowhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route<'a> {
    Pending,
    Ready(&'a [Point]),
    /// An edit has cut the path, or may have opened a way to a goal that it doesn't reach.
    Outdated(&'a [Point]),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Paths {
    next_id: PathId,
    found: Shared<BTreeMap<PathId, Found>>,
    waiting: Shared<BTreeMap<PathId, Request>>,
    /// The order of `waiting`. It may also name paths that have been released since.
    queue: Shared<VecDeque<PathId>>,
    search: Option<Search>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Request {
    from: Point,
    goal: Point,
    size: Size,
}

#[derive(Clone, Serialize, Deserialize)]
struct Found {
    /// The start and the waypoints.
    points: Shared<Vec<Point>>,
    size: Size,
    reaches_goal: bool,
    outdated: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct Search {
    id: PathId,
    request: Request,
    version: Version,
    start: Cell,
    target: Point,
    /// The nodes of budget that it has had. It is done when they cover its whole cost.
    paid: u32,
    /// Follows from the fields above, so clones share it, however far each has paid.
    #[serde(skip)]
    worker: Option<Arc<Mutex<Worker>>>,
}

struct Worker {
    open: Arc<BitGrid>,
    room: Room,
    jumps: JumpSearch,
    smoother: Option<Smoother>,
    points: Option<Vec<Point>>,
}

impl Paths {
    pub(super) fn request(&mut self, from: Point, goal: Point, size: Size) -> PathId {
        let mut id = self.next_id;
        while self.has(id) {
            id.0 = id.0.wrapping_add(1);
        }
        self.next_id = PathId(id.0.wrapping_add(1));
        self.waiting.edit().insert(id, Request { from, goal, size });
        self.queue.edit().push_back(id);
        id
    }

    pub(super) fn release(&mut self, id: PathId) {
        if self.found.contains_key(&id) {
            self.found.edit().remove(&id);
        } else if self.waiting.contains_key(&id) {
            self.waiting.edit().remove(&id);
            if self.queue.len() > 2 * self.waiting.len() {
                self.queue.edit().retain(|id| self.waiting.contains_key(id));
            }
        }
        self.search.take_if(|search| search.id == id);
    }

    pub(super) fn has(&self, id: PathId) -> bool {
        self.found.contains_key(&id)
            || self.waiting.contains_key(&id)
            || self.search.as_ref().is_some_and(|search| search.id == id)
    }

    pub(super) fn route(&self, id: PathId) -> Route<'_> {
        let Some(found) = self.found.get(&id) else { return Route::Pending };
        let points = found.points.get(1..).unwrap_or_default();
        if found.outdated { Route::Outdated(points) } else { Route::Ready(points) }
    }

    pub(super) fn oldest_version(&self) -> Option<Version> {
        self.search.as_ref().map(|search| search.version)
    }

    pub(super) fn edited(&mut self, area: Area, opened: bool) {
        let concerned = |path: &Found| {
            let cut = |leg: &[Point]| disc_hits(area, leg[0], leg[1], path.size.radius());
            !path.outdated
                && if opened { !path.reaches_goal } else { path.points.windows(2).any(cut) }
        };
        if self.found.values().any(concerned) {
            self.found.edit().values_mut().for_each(|path| path.outdated |= concerned(path));
        }
    }

    pub(super) fn work(&mut self, terrain: &Terrain, version: Version, budget: &mut Budget) {
        while budget.left() > 0 {
            if let Some(search) = &mut self.search {
                let Some(found) = search.advance(terrain, version, budget) else { return };
                self.found.edit().insert(search.id, found);
                self.search = None;
            } else if self.queue.is_empty() {
                return;
            } else if let Some(id) = self.queue.edit().pop_front()
                && let Some(request) = self.waiting.edit().remove(&id)
            {
                self.begin(id, request, terrain, version, budget);
            }
        }
    }

    pub(super) fn restore(
        &mut self,
        terrain: &Terrain,
        history: &History,
    ) -> Result<(), AttachError> {
        let on_map = |point: &Point| onto(terrain.bits(), *point) == *point;
        let mut queued: Vec<PathId> = self.queue.iter().copied().collect();
        queued.sort_unstable();
        let sound = self.found.values().all(|path| path.points.iter().all(on_map))
            && self.waiting.iter().all(|(id, request)| {
                on_map(&request.from) && on_map(&request.goal) && queued.binary_search(id).is_ok()
            });
        if !sound {
            return Err(AttachError::Damaged("a path"));
        }
        if let Some(search) = &mut self.search {
            let Request { from, size, .. } = search.request;
            let (open, room) = history.at(search.version, terrain, size)?;
            if !(on_map(&from)
                && room.rows.get(search.start)
                && room.rows.get(size.node(search.target)))
            {
                return Err(AttachError::Damaged("the search for a path"));
            }
            search.attach(open, room);
        }
        Ok(())
    }

    fn begin(
        &mut self,
        id: PathId,
        request: Request,
        terrain: &Terrain,
        version: Version,
        budget: &mut Budget,
    ) {
        let Request { from, goal, size } = request;
        budget.spend(BEGIN_COST);
        let Some(plan) = terrain.plan(from, goal, size.radius()) else {
            let points = Shared::default();
            self.found
                .edit()
                .insert(id, Found { points, size, reaches_goal: false, outdated: false });
            return;
        };
        budget.spend(plan.cost);
        let (start, target) = (plan.start, plan.target);
        let search = Search { id, request, version, start, target, paid: 0, worker: None };
        self.search
            .insert(search)
            .attach(Arc::clone(terrain.bits()), terrain.layer(size).room.clone());
    }
}

impl Search {
    fn attach(&mut self, open: Arc<BitGrid>, room: Room) {
        let mut jumps = JumpSearch::default();
        jumps.begin(self.start, room.size.node(self.target));
        let mut worker = Worker { open, room, jumps, smoother: None, points: None };
        worker.run(self.request.from, self.target, self.paid);
        self.worker = Some(Arc::new(Mutex::new(worker)));
    }

    fn advance(&mut self, now: &Terrain, version: Version, budget: &mut Budget) -> Option<Found> {
        let Request { from, goal, size } = self.request;
        let mut worker = self.worker.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner);
        let limit = self.paid.saturating_add(budget.left());
        worker.run(from, self.target, limit);
        let paid = worker.cost().clamp(self.paid, limit);
        budget.spend(paid - self.paid);
        self.paid = paid;
        let mut points = worker.points.clone().filter(|_| worker.cost() <= paid)?;
        if points.len() == 1 {
            points.push(self.target);
        }
        let reaches_goal = size.node(self.target) == size.node(goal);
        let cut = |leg: &[Point]| {
            !now.disc_passes(leg[0], leg[1], size.radius())
                && disc_passes(&worker.open, leg[0], leg[1], size.radius())
        };
        let outdated = version != self.version && (!reaches_goal || points.windows(2).any(cut));
        Some(Found { points: Shared::new(points), size, reaches_goal, outdated })
    }
}

impl Worker {
    fn cost(&self) -> u32 {
        self.jumps.cost.saturating_add(self.smoother.as_ref().map_or(0, |smoother| smoother.cost))
    }

    /// Works until it is done or has cost more than `limit`.
    fn run(&mut self, from: Point, target: Point, limit: u32) {
        let size = self.room.size;
        while self.points.is_none() && self.cost() <= limit {
            if let Some(smoother) = &mut self.smoother {
                self.points = smoother.step(&self.open);
            } else if let Progress::Done(turns) = self.jumps.step(&self.room) {
                let points = waypoints(from, &turns, target, size);
                self.smoother = Some(Smoother::new(points, size.radius()));
            }
        }
    }
}
