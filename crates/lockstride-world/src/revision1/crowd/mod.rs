//! One tick of the crowd.
//!
//! A tick is one step, or several if some unit is fast for its size. A step is three passes, each of
//! which reads only what the one before it wrote, so that neither the order of units nor their
//! division among threads and lanes can matter:
//!
//! 1. `steer`, by slot: where each unit wants to go. Files a `Record` under each patch of the map
//!    that the unit is in or near.
//! 2. `broadphase`, by patch: sorts the records, finds the pairs and sums their `contact`s.
//! 3. `motion`, by slot: new velocities and positions, clear of `walls`.
//!
//! What changes shared tables is left as an [`Event`], and applied afterwards in the order of slots.

mod contact;
mod heading;
mod motion;
mod steer;
mod touch;
mod tuning;
mod walls;

use std::sync::atomic::AtomicUsize;

pub(crate) use tuning::{FASTEST_STEP, LONGEST_STEP, MOST_STEPS, Paces, Tuning};

use self::contact::Forces;
use self::motion::Motion;
use self::steer::{Signpost, Steer, put_up_signposts};
use crate::UnitId;
use crate::broadphase::{Buckets, Patches, SharedContact, Solver};
use crate::revision1::state::State;
use crate::revision1::units::flag;
use crate::simd::{LANES, Simd};
use crate::workers::Workers;

/// Buffers that a step fills and no later step reads.
#[derive(Default)]
pub(crate) struct Workspace {
    /// By slot: the direction in which the unit wants to go, as a pair of `i16`.
    directions: Vec<i32>,
    /// By slot: how far it has to go.
    distances: Vec<i32>,
    contacts: Vec<SharedContact>,
    signposts: Vec<Signpost>,
    /// The patches that have units awake.
    patches: Vec<u32>,
    /// The rest are by worker.
    buckets: Vec<Buckets>,
    solvers: Vec<Solver>,
    events: Vec<Events>,
}

/// On a cache line of its own, as each thread pushes to one.
#[derive(Default)]
#[repr(align(128))]
struct Events(Vec<(u32, Event)>);

#[derive(Clone, Copy, Debug)]
enum Event {
    /// Doesn't know the way from where it is.
    Unguided,
    /// Has no place in its formation any more.
    BrokeRanks,
    LostPrey,
    Arrived,
    Bumped,
    Stalled,
    ChangedTile,
    Rested,
}

impl Events {
    #[inline]
    fn push(&mut self, slot: usize, event: Event) {
        self.0.push((slot as u32, event));
    }
}

/// Gives the nodes spent on finding the way.
pub(crate) fn tick(
    state: &mut State,
    space: &mut Workspace,
    workers: &Workers,
    simd: Simd,
    rate: u32,
) -> u32 {
    let steps = state.paces.steps(&state.tuning, rate);
    set_step_rate(state, steps * rate);
    let path_work = state.nav.work();
    space.fit(state.units.x.len(), workers.count());
    for _ in 0..steps {
        state.maintain_routes();
        step(state, space, workers, simd);
        state.steps = state.steps.wrapping_add(1);
    }
    path_work
}

/// Velocities are per step, so they change with its length.
fn set_step_rate(state: &mut State, steps_per_second: u32) {
    let old = std::mem::replace(&mut state.steps_per_second, steps_per_second);
    if old != steps_per_second {
        for step in state.units.vx.iter_mut().chain(&mut state.units.vy).filter(|step| **step != 0)
        {
            let scaled = i64::from(*step) * i64::from(old) / i64::from(steps_per_second);
            *step = scaled.clamp((-FASTEST_STEP).into(), FASTEST_STEP.into()) as i32;
        }
    }
}

fn step(state: &mut State, space: &mut Workspace, workers: &Workers, simd: Simd) {
    let Workspace {
        signposts,
        directions,
        distances,
        contacts,
        patches,
        buckets,
        solvers,
        events,
        ..
    } = space;
    let share = directions.len().div_ceil(workers.count()).next_multiple_of(LANES).max(LANES);

    buckets.iter_mut().for_each(|buckets| buckets.clear(state.last_point()));
    put_up_signposts(state, signposts);
    // The pass reads all of the state but this column, which it writes.
    let mut courses = std::mem::take(&mut state.units.course);
    let outputs = courses
        .chunks_mut(share)
        .zip(directions.chunks_mut(share).zip(distances.chunks_mut(share)));
    let jobs = outputs.zip(buckets.iter_mut().zip(events.iter_mut())).enumerate().map(
        |(index, ((courses, (directions, distances)), (buckets, events)))| Steer {
            state,
            signposts,
            first: index * share,
            courses,
            directions,
            distances,
            buckets,
            events,
        },
    );
    workers.run(jobs, |job| simd.run(job));
    state.units.course = courses;
    Buckets::list_patches(buckets, patches);
    if patches.is_empty() {
        return;
    }

    let next = AtomicUsize::new(0);
    let alliances = state.alliances.any().then_some(&state.alliances);
    let model = Forces { state, tuning: state.tuning, alliances };
    let shared = Patches { model, buckets, patches, next: &next, contacts };
    workers.run(solvers.iter_mut(), |solver| solver.solve_all(&shared, simd));
    // Requests go first: they concern the positions that were steered from.
    apply_events(state, events);

    let jobs = Motion::divide(state, share, directions, distances, contacts, events);
    workers.run(jobs, |job| simd.run(job));
    apply_events(state, events);
    for solver in solvers {
        for slot in solver.woken.drain(..) {
            state.tiles.set_awake(&mut state.units, slot as usize, true);
        }
    }
}

fn apply_events(state: &mut State, events: &mut [Events]) {
    for (slot, event) in events.iter_mut().flat_map(|events| events.0.drain(..)) {
        let slot = slot as usize;
        let ordered = state.units.has(slot, flag::ORDERED);
        match event {
            Event::Unguided if ordered => state.guide(slot),
            Event::Arrived if ordered => state.arrive(slot),
            Event::Bumped if ordered => state.reconsider(slot, false),
            Event::Stalled if ordered => state.reconsider(slot, true),
            Event::Unguided | Event::Arrived | Event::Bumped | Event::Stalled => {}
            Event::BrokeRanks => (state.units.offset_x[slot], state.units.offset_y[slot]) = (0, 0),
            Event::LostPrey => state.interrupt(slot, 0, UnitId::NONE),
            Event::ChangedTile => state.tiles.refile(&state.units, slot),
            Event::Rested => state.tiles.set_awake(&mut state.units, slot, false),
        }
    }
}

impl Workspace {
    fn fit(&mut self, slots: usize, workers: usize) {
        self.directions.resize(slots, 0);
        self.distances.resize(slots, 0);
        self.contacts.resize_with(slots, SharedContact::default);
        self.buckets.resize_with(workers, Buckets::default);
        self.solvers.resize_with(workers, Solver::default);
        self.events.resize_with(workers, Events::default);
    }
}
