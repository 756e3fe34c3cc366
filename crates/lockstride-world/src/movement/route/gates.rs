//! Sends the back of a queue through another gate, where that is quicker than waiting.
//!
//! Times are given as the distance that a unit walks in them.

use super::job::Job;
use super::lattice::{Lattice, samples};
use super::marching::{FEW, Plan};
use super::obstacles::{Disc, Standing};
use super::survey::{Survey, Wanted};
use crate::movement::orders::Order;
use crate::movement::state::State;
use crate::movement::units::flag;
use crate::nav::geometry::{Area, Cell};
use crate::scale::{CELL, Point, distance, is_within};

/// How many nodes ahead a queue's gate is looked for.
const AHEAD: usize = 48;
/// A wider opening than so many nodes is no gate.
const WIDEST: i32 = 24;
/// The most cells to each side in which another gate is looked for.
const FARTHEST: i32 = 192;
/// A shorter wait is never worth a search.
const SHORTEST_WAIT: i64 = 12 * CELL as i64;
/// A gate lets through a crowd at this many quarters of what would fit side by side at full speed.
const THROUGHPUT: i64 = 2;

/// The narrowest place on a way.
#[derive(Clone, Copy)]
struct Gate {
    /// The nodes from one side of it to the other.
    nodes: Area,
    middle: Point,
    width: i64,
}

impl State {
    /// A group weighs its gates as one, and only now and then.
    pub(in crate::movement) fn may_weigh_gates(&self, slot: usize) -> bool {
        let is_due = |order: &Order| {
            order.tally.walkers as usize <= FEW
                || order.rerouted_until.is_none_or(|it| self.has_come(it))
        };
        !self.units.has(slot, flag::FLYING | flag::CHASING)
            && (self.routes.path(slot).is_some() || self.present_order(slot).is_some_and(is_due))
    }

    pub(super) fn weigh_gates(&mut self, job: &mut Job<'_>) {
        if !self.may_weigh_gates(job.slot) {
            return;
        }
        let as_group = self.may_reroute_group(job);
        if self.routes.path(job.slot).is_none() {
            self.pause_rerouting(job);
        }
        let (way, walls) = (self.way_ahead(job.slot, &job.goal), self.ground.walls_for(job.body));
        let lattice = walls.lattice(job.body.gauge);
        let Some(gate) = self.gate_of_queue(job, &lattice, &way) else { return };
        let group = if as_group { self.group_of(job) } else { vec![job.slot] };
        let to_gate = |gate: &Gate, slot: usize| distance(self.units.position(slot), gate.middle);
        let last = group.iter().map(|&member| to_gate(&gate, member)).max().unwrap_or(0);
        let queue = self.queue_at(job, &gate, last);
        let longest_wait = queue.last().map_or(0, |&(_, wait)| wait);
        if longest_wait < SHORTEST_WAIT {
            return;
        }

        let reach = ((longest_wait / 2 + to_gate(&gate, job.slot)) / i64::from(CELL)) as i32 + 16;
        let half = reach.min(FARTHEST);
        let mut obstacles = self.obstacles(job, half * CELL, Standing::Immovable);
        let radius = lattice.frame.pitch();
        obstacles
            .extend(gate.nodes.cells().map(|it| Disc { centre: lattice.frame.centre(it), radius }));
        let survey = Survey::new(walls, job, &way, (half, 1), &obstacles, Wanted::IfInTheWay);
        let Some(bypass) = survey.and_then(|survey| survey.bypass(job, 0)) else { return };
        let other_way = bypass.joined_to(&way);
        let other =
            narrowest(&lattice, job.body.radius, samples(&bypass.points, radius).map(|(_, at)| at));
        let mut other_wait = other
            .and_then(|it| self.queue_at(job, &it, 8 * i64::from(CELL)).pop())
            .map_or(0, |it| it.1);

        // From the front of the queue back, each takes the gate that it gets through sooner.
        let nearer = |slot| other.map_or(0, |other| to_gate(&other, slot) - to_gate(&gate, slot));
        let longer = walls.time_along(&other_way) - walls.time_along(&way) - nearer(job.slot);
        let (mut leavers, mut saved) = (Vec::new(), 0);
        for &(slot, wait) in &queue {
            let is_member = slot == job.slot || group[1..].binary_search(&slot).is_ok();
            let own = (wait - saved).max(to_gate(&gate, slot));
            let walk = to_gate(&gate, slot) + longer + nearer(slot);
            if is_member && walk.max(other_wait + longer.max(0)) + SHORTEST_WAIT / 2 < own {
                leavers.push(slot);
                saved += self.time_in_gate(slot, &gate);
                other_wait += other.map_or(0, |other| self.time_in_gate(slot, &other));
            }
        }
        if leavers.len() > FEW {
            let way = self.group_way(job, other_way);
            let plan = Plan { way: &way, reaches: self.reaches(job.slot), obstacles: &obstacles };
            self.lay_leg(job, &leavers, &plan);
        } else if leavers.contains(&job.slot) {
            self.take_bypass(job, &way, bypass);
        }
    }

    /// The narrowest place on the part of a way that is crowded all along.
    fn gate_of_queue(
        &self,
        job: &mut Job<'_>,
        lattice: &Lattice<'_>,
        way: &[Point],
    ) -> Option<Gate> {
        let near = CELL + 4 * job.body.radius;
        let is_crowded =
            |&at: &Point| self.around(at, near).any(|it| it != job.slot && self.units.walks(it));
        let points = samples(way, lattice.frame.pitch()).map(|(_, at)| at).take(2 * AHEAD);
        let points: Vec<_> = points.take_while(is_crowded).collect();
        job.charge(32 * points.len());
        narrowest(lattice, job.body.radius, points.into_iter())
    }

    /// The allies within `reach` of a gate that head for it, nearest first, each with its wait.
    fn queue_at(&self, job: &mut Job<'_>, gate: &Gate, reach: i64) -> Vec<(usize, i64)> {
        let (units, reach) = (&self.units, reach.min(i64::from(64 * CELL)) as i32 + 1);
        let heads_for_it = |&slot: &usize| {
            let (at, aim) = (units.position(slot), units.aim(slot));
            let along =
                |it: usize| i64::from(aim[it] - at[it]) * i64::from(gate.middle[it] - at[it]);
            units.walks(slot)
                && !units.has(slot, flag::FLYING)
                && self.are_allies(job.slot, slot)
                && is_within(at, gate.middle, reach)
                && along(0) + along(1) > 0
        };
        let mut queue: Vec<_> = (self.around(gate.middle, reach).filter(heads_for_it))
            .map(|slot| (slot, distance(units.position(slot), gate.middle)))
            .collect();
        queue.sort_unstable_by_key(|&(slot, distance)| (distance, slot));
        job.charge(4 * queue.len());
        let mut wait = 0;
        for entry in &mut queue {
            wait += self.time_in_gate(entry.0, gate);
            entry.1 = wait;
        }
        queue
    }

    /// How long a unit keeps the next one waiting at a gate.
    fn time_in_gate(&self, slot: usize, gate: &Gate) -> i64 {
        i64::from(2 * self.units.reach(slot)).pow(2) * 4 / (gate.width * THROUGHPUT)
    }
}

/// The first of `points` where the open ground is narrowest along an axis.
fn narrowest(
    lattice: &Lattice<'_>,
    radius: i32,
    points: impl Iterator<Item = Point>,
) -> Option<Gate> {
    let frame = lattice.frame;
    let across = |node: Cell, axis: usize| {
        let run = |sign: i32| {
            let beside =
                |step: i32| [0, 1].map(|it| node[it] + if it == axis { sign * step } else { 0 });
            beside((1..=WIDEST).take_while(|&step| lattice.has_room(beside(step))).count() as i32)
        };
        Area::at(run(-1)).with(Area::at(run(1)))
    };
    let nodes = points.map(|at| frame.node(at)).filter(|&node| lattice.has_room(node));
    let nodes =
        nodes.flat_map(|node| [across(node, 0), across(node, 1)]).min_by_key(|it| it.count())?;
    let ends = [nodes.min, nodes.end.map(|it| it - 1)].map(|node| frame.centre(node));
    (nodes.count() <= WIDEST as usize).then(|| Gate {
        nodes,
        middle: [0, 1].map(|axis| ends[0][axis].midpoint(ends[1][axis])),
        width: distance(ends[0], ends[1]) + i64::from(CELL.max(2 * radius)),
    })
}
