//! Runs the passes of a step.
//!
//! A unit that is fast for its size takes several steps in a tick. All that are awake take the
//! first. In the later ones the slower units are only in the way, and cost nothing unless one of
//! the fast is near them.

use std::sync::atomic::AtomicUsize;

use super::coast::Coast;
use super::events::{Event, Events};
use super::forces::Forces;
use super::gait::{Gaits, Round, coasting_teams};
use super::motion::Motion;
use super::steer::{Crew, Steer};
use crate::broadphase::{Buckets, Patches, SharedContact, Solver};
use crate::movement::state::State;
use crate::simd::{LANES, Simd};
use crate::workers::Workers;

/// A team's slots are mostly together, and in a throng it steps only every other tick.
const SHARES_A_WORKER: usize = 4;

/// Buffers that a tick fills and no later tick reads.
#[derive(Default)]
pub(crate) struct Stepper {
    /// By slot: the direction in which the unit wants to go, as a pair of `i16`.
    directions: Vec<i32>,
    /// By slot: how far it has to go.
    distances: Vec<i32>,
    contacts: Vec<SharedContact>,
    /// The patches that have units in this step.
    patches: Vec<u32>,
    /// By worker.
    solvers: Vec<Solver>,
    /// These are by share of the slots.
    crews: Vec<Crew>,
    buckets: Vec<Buckets>,
    /// Of steering, of motion and of coasting.
    events: [Vec<Events>; 3],
    gaits: Gaits,
}

impl Stepper {
    /// Takes the units through their step with this `number` in the tick. False if none has one,
    /// but never for the first, in which some may only coast.
    pub(crate) fn step(
        &mut self,
        state: &mut State,
        number: u8,
        workers: &Workers,
        simd: Simd,
    ) -> bool {
        if number > 0 {
            return self.crews.iter().any(|crew| crew.most_steps > number)
                && self.run_passes(state, number, workers, simd);
        }
        self.fit(state.units.x.len(), workers.count());
        if Round::is_due(state.ticks) {
            simd.run(Round { state, gaits: &mut self.gaits });
        }
        self.run_passes(state, number, workers, simd);
        if self.crews.iter().any(|crew| crew.has_coasters) {
            let jobs = Coast::divide(state, self.share(), &mut self.events[2]);
            workers.run(jobs, |job| simd.run(job));
        }
        true
    }

    /// How many slots a share has.
    fn share(&self) -> usize {
        self.directions.len().div_ceil(self.crews.len()).next_multiple_of(LANES).max(LANES)
    }

    fn run_passes(&mut self, state: &mut State, number: u8, workers: &Workers, simd: Simd) -> bool {
        let share = self.share();
        let Self {
            directions, distances, contacts, patches, crews, buckets, solvers, events, ..
        } = self;

        buckets.iter_mut().for_each(|buckets| buckets.clear(state.terrain().last_point()));
        // The pass reads all of the state but these columns, which it writes.
        let mut aims = [&mut state.units.aim_x, &mut state.units.aim_y].map(std::mem::take);
        let [aim_x, aim_y] = aims.each_mut().map(|column| column.chunks_mut(share));
        let outputs =
            aim_x.zip(aim_y).zip(directions.chunks_mut(share).zip(distances.chunks_mut(share)));
        let own = crews.iter_mut().zip(buckets.iter_mut().zip(&mut events[0]));
        let jobs = outputs.zip(own).enumerate().map(
            |(index, (((aim_x, aim_y), (directions, distances)), (crew, (buckets, events))))| {
                Steer {
                    state,
                    number,
                    first: index * share,
                    aim: [aim_x, aim_y],
                    directions,
                    distances,
                    crew,
                    buckets,
                    events,
                }
            },
        );
        workers.run(jobs, |job| simd.run(job));
        [state.units.aim_x, state.units.aim_y] = aims;
        Buckets::list_patches(buckets, patches);
        if patches.is_empty() {
            return false;
        }

        let all_take_part = crews.iter().all(|crew| crew.fewest_steps > number);
        let has_coasters = crews.iter().any(|crew| crew.has_coasters);
        let coasting = if has_coasters { coasting_teams(state.ticks) } else { 0 };
        let model = Forces::new(state, directions, number, all_take_part, coasting);
        let shared = Patches { model, buckets, patches, next: &AtomicUsize::new(0), contacts };
        // A few fast units aren't worth waking the other threads for.
        let helpers = solvers.iter_mut().take(patches.len());
        workers.run(helpers, |solver| solver.solve_all(&shared, simd));

        let jobs = Motion::divide(
            state,
            number,
            share,
            [directions, distances],
            contacts,
            crews,
            &mut events[1],
        );
        workers.run(jobs, |job| simd.run(job));
        true
    }

    /// What the last step left to decide, in an order that the number of threads doesn't change.
    pub(crate) fn events(&mut self) -> impl Iterator<Item = (usize, Event)> {
        let events = self.events.iter_mut().flatten().flat_map(|events| events.0.drain(..));
        events.map(|(slot, event)| (slot as usize, event))
    }

    /// The units that were pushed while they took no part, in this tick's steps.
    pub(crate) fn pushed(&mut self) -> impl Iterator<Item = usize> {
        self.solvers.iter_mut().flat_map(|solver| solver.woken.drain(..)).map(|slot| slot as usize)
    }

    fn fit(&mut self, slots: usize, workers: usize) {
        self.directions.resize(slots, 0);
        self.distances.resize(slots, 0);
        self.contacts.resize_with(slots, SharedContact::default);
        let shares = if workers == 1 { 1 } else { workers * SHARES_A_WORKER };
        self.crews.resize_with(shares, Crew::default);
        self.crews.iter_mut().for_each(Crew::clear);
        self.buckets.resize_with(shares, Buckets::default);
        self.solvers.resize_with(workers, Solver::default);
        self.events.iter_mut().for_each(|events| events.resize_with(shares, Events::default));
    }
}
