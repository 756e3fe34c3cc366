//! One tick: the layers in turn.

use super::contact::{Event, Stepper};
use super::orders::{Goal, Purpose};
use super::pacing::Throttles;
use super::route::Planner;
use super::state::State;
use super::traffic::{LEVEL, touch};
use super::units::{Guide, flag};
use crate::simd::Simd;
use crate::workers::Workers;

/// Buffers that a tick fills and no later tick reads.
#[derive(Default)]
pub(crate) struct Workspace {
    planner: Planner,
    stepper: Stepper,
    throttles: Throttles,
}

/// Gives the nodes spent on finding the way.
pub(crate) fn tick(
    state: &mut State,
    Workspace { planner, stepper, throttles }: &mut Workspace,
    workers: &Workers,
    simd: Simd,
    rate: u32,
) -> u32 {
    state.reports.clear();
    state.set_rate(rate);
    state.advance_evictions();
    state.sweep_waits();
    state.drop_edited_lines();
    let path_work = planner.work(state);
    state.lead_formations(throttles);
    state.lead_drivers(throttles);
    state.turn_units(throttles);
    for number in 0.. {
        if !stepper.step(state, number, workers, simd) {
            break;
        }
        stepper.events().for_each(|(slot, event)| decide(state, slot, number, event));
    }
    throttles.lift(&mut state.units);
    // They take part from the next tick on, so that the steps of this one are as it began.
    stepper.pushed().for_each(|slot| state.stir(slot));
    state.reports.sort_by_key(|report| report.unit.index());
    state.ticks = state.ticks.wrapping_add(1);
    path_work
}

fn decide(state: &mut State, slot: usize, number: u8, event: Event) {
    match event {
        Event::ChangedTile => state.tiles.refile(&state.units, slot),
        Event::Rested if state.units.walks(slot) => {}
        Event::Rested => state.tiles.set_awake(&mut state.units, slot, false),
        Event::InWall => state.evict_anywhere(slot),
        // An earlier event may have ended its walk.
        _ if !state.units.walks(slot) => {}
        Event::Stalled(touches) if state.units.guide(slot) == Guide::Led => {
            state.stall_while_led(slot, touches)
        }
        _ if state.units.guide(slot) == Guide::Led => {}
        _ => match state.goal(slot) {
            // One that approaches has arrived only if it is in range when the tick is over.
            Some(goal)
                if goal.purpose == Purpose::Approach
                    && number + 1 < state.units.steps[slot]
                    && goal.holds(state.units.position(slot), 0) =>
            {
                if matches!(event, Event::Stalled(_)) {
                    state.units.set(slot, flag::SLIPPING, false);
                }
                state.review(slot, &goal);
            }
            Some(goal) => decide_on_the_way(state, slot, &goal, event),
            None => state.lose_target(slot),
        },
    }
}

fn decide_on_the_way(state: &mut State, slot: usize, goal: &Goal, event: Event) {
    let touches = match event {
        Event::Stalled(touches) => return state.escalate(slot, goal, touches),
        Event::Bumped(touches) => {
            let is_at_barrier = touches & (touch::BARRIER | touch::OPPOSED) == touch::BARRIER;
            return state.bump(slot, goal, is_at_barrier);
        }
        Event::Slowed => return state.mind_footing(slot, goal),
        Event::Disordered => return state.close_ranks(slot, goal),
        Event::Near(touches) => touches,
        _ => 0,
    };
    state.review(slot, goal);
    // One that is still stepping aside isn't back at its post.
    let is_yielding = state.units.has(slot, flag::DISPLACED) && state.units.turn[slot] > 0;
    let level =
        if touches & touch::ARRIVED_MATE == 0 { 0 } else { state.units.tried[slot] / LEVEL };
    if !is_yielding && state.is_near_enough(slot, goal, touches, level) {
        state.arrive(slot, goal);
    }
}
