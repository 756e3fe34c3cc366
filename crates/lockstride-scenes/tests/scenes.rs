//! The scenes, a few of their variants, and the judge itself. The binary runs every variant.
#![expect(clippy::disallowed_types, reason = "traces are in floats")]

use std::path::PathBuf;

use lockstride_scenes::{Block, Case, Run, Trace, Variant, judge};

fn case(name: &str, variant: &str) -> Case {
    let load = |(_, folder): (_, PathBuf)| Case::load(&folder, |it| it == name).unwrap().pop();
    let case = Case::sets().into_iter().find_map(load).unwrap();
    Variant::ALL.iter().find(|it| it.name() == variant).unwrap().of(&case).unwrap()
}

macro_rules! scenes {
    ($($test:ident: $name:literal $variant:literal,)*) => {$(
        #[test]
        fn $test() {
            let verdict = case($name, $variant).check();
            assert!(verdict.passed(), "{verdict}");
        }
    )*};
}

scenes! {
    an_army_crosses_open_ground_and_stands_still: "march" "few",
    an_army_files_through_a_gate: "choke" "few",
    allied_armies_swap_sides: "counterflow" "few",
    allied_armies_pass_in_a_corridor: "corridor" "half",
    allied_armies_pass_at_one_gate: "gate" "few",
    pressure_pushes_nobody_through_a_wall: "pen" "plain",
    a_new_building_traps_nobody: "build" "half",
    small_units_do_not_squash_large_ones_at_a_gate: "mixed" "plain",
    one_rank_holds_a_pass_against_small_fast_units_at_a_low_rate: "line" "tinyfastrate10",
    idle_enemies_are_not_shoved_aside: "foes" "half",
    squads_reach_their_goals_through_idle_allies: "squads" "few",
    units_walk_round_holders: "posts" "hugefastrate60",
    a_stack_spreads_out: "stack" "plain",
    hostile_armies_hold_each_other: "clash" "few",
    walkers_round_corners_where_allies_stand: "corner" "plain",
    squads_walk_round_ranks: "rank" "plain",
    an_army_takes_the_free_gate_when_the_near_one_is_held: "held_gate" "plain",
    an_army_uses_a_second_gate_when_the_queue_is_long: "queue" "plain",
    workers_pass_one_gate_both_ways: "two_way" "plain",
    allies_pass_in_a_lane_one_unit_wide: "lane" "plain",
    idle_allies_step_aside_and_go_back: "street" "plain",
    a_building_puts_units_out_on_their_own_side: "site" "plain",
    squads_sent_onto_a_building_stop_at_their_own_side: "doorstep" "plain",
    fast_units_pass_slow_ones: "overtake" "plain",
    villagers_cross_a_dense_village: "village" "plain",
    clicking_again_costs_no_time: "clicks" "plain",
    an_order_outlasts_a_shut_gate: "shut_gate" "plain",
    units_go_round_a_swamp_and_through_a_strip_of_it: "swamp" "plain",
    a_unit_that_is_pushed_into_a_swamp_gets_out: "swamp" "seed3",
    carts_take_a_longer_road: "road" "plain",
    soldiers_boats_and_hovercraft_share_a_lake: "lake" "plain",
    enemies_plan_round_a_gate: "own_gate" "plain",
}

#[test]
fn the_judge_catches_each_kind_of_fault() {
    type Fault = fn(&mut Trace);
    fn last(trace: &mut Trace) -> &mut Vec<[f64; 2]> {
        &mut trace.samples.last_mut().unwrap().1
    }
    let faults: [(&str, Fault); 9] = [
        ("samples", |trace| drop(trace.samples.remove(3))),
        ("start error", |trace| trace.samples[0].1[0][0] += 0.02),
        ("overlap max", |trace| trace.samples[9].1[2] = trace.samples[9].1[3]),
        ("overlap at rest", |trace| last(trace)[2] = [last(trace)[3][0] + 0.7, last(trace)[3][1]]),
        ("wall depth", |trace| trace.samples[9].1[0][1] = 0.38),
        ("top speed", |trace| trace.samples[9].1[0][0] += 0.6),
        ("group 0 arrived", |trace| last(trace)[0][0] -= 3.0),
        ("at rest", |trace| last(trace)[0][0] += 0.06),
        ("holders moved", |trace| last(trace)[1][0] += 0.02),
    ];
    let Case { scene, expect, .. } = case("posts", "plain");
    let clean = Run::new(&scene).trace(Trace::LONGEST_GAP);
    assert!(judge(&scene, &expect, &clean).passed());
    for (rule, fault) in faults {
        let mut trace = clean.clone();
        fault(&mut trace);
        let verdict = judge(&scene, &expect, &trace);
        assert!(
            verdict.findings.iter().any(|it| it.rule == rule && !it.holds),
            "{rule}: {verdict}"
        );
    }
}

#[test]
fn the_judge_catches_units_that_get_out() {
    for (name, rule) in [("pen", "escaped"), ("foes", "broke through")] {
        let Case { mut scene, expect, .. } = case(name, "few");
        scene.ticks = 14;
        let mut trace = Run::new(&scene).trace(Trace::LONGEST_GAP);
        assert_eq!(judge(&scene, &expect, &trace).value(rule), Some(0.0));
        trace.samples[1].1[0] = [90.0, 30.0];
        assert_eq!(judge(&scene, &expect, &trace).value(rule), Some(1.0));
    }
}

#[test]
fn the_judge_catches_units_on_ground_that_is_not_for_them() {
    let trespasses =
        [("lake", 0, [40.5, 50.5]), ("lake", 25, [10.5, 70.5]), ("own_gate", 25, [44.5, 20.0])];
    for (name, unit, at) in trespasses {
        let Case { mut scene, expect, .. } = case(name, "plain");
        scene.ticks = 14;
        let mut trace = Run::new(&scene).trace(Trace::LONGEST_GAP);
        assert_eq!(judge(&scene, &expect, &trace).value("wall depth"), Some(0.0));
        trace.samples[1].1[unit] = at;
        assert_eq!(judge(&scene, &expect, &trace).value("wall depth"), Some(1.0));
    }
}

#[test]
fn the_judge_measures_where_groups_end_and_how_far_apart_they_get() {
    let Case { mut scene, mut expect, .. } = case("doorstep", "plain");
    scene.ticks = 14;
    expect.ends_within.insert(0, [3.0, 19.0, 5.5, 21.0]);
    expect.home.insert(0, 1.0);
    expect.span = Some(31.0);
    let starts: Vec<_> = scene.units().map(|(_, at)| at).collect();
    let mut trace = Trace { samples: [0, 7, 14].map(|tick| (tick, starts.clone())).into() };
    let findings = |trace: &Trace| {
        let findings = judge(&scene, &expect, trace).findings;
        ["group 0 ends elsewhere", "group 0 from its posts", "span"].map(|rule| {
            findings.iter().find(|it| it.rule == rule).map(|it| (it.value, it.holds)).unwrap()
        })
    };
    assert_eq!(findings(&trace), [(0.0, true), (0.0, true), (31.0, true)]);
    trace.samples[2].1[0][0] -= 1.5;
    assert_eq!(findings(&trace), [(1.0, false), (1.5, false), (32.5, false)]);
}

#[test]
fn a_block_that_ends_leaves_the_walls_and_other_blocks_under_it() {
    let mut scene = case("shut_gate", "plain").scene;
    scene.ticks = 4;
    scene.blocks = vec![
        Block { tick: 0, until: Some(2), area: [29, 17, 32, 22] },
        Block { tick: 1, until: None, area: [30, 21, 31, 22] },
    ];
    let mut run = Run::new(&scene);
    let gate = |run: &Run| [18, 19, 20, 21].map(|y| run.world.terrain().is_wall(30, y));
    run.step();
    run.step();
    assert_eq!(gate(&run), [true; 4]);
    run.step();
    assert_eq!(gate(&run), [true, false, false, true]);
}

#[test]
fn a_repeated_order_points_near_its_goal_as_the_seed_says() {
    let goals = |seed| {
        let mut scene = case("clicks", "plain").scene;
        (scene.ticks, scene.seed) = (20, seed);
        let (mut run, mut goals) = (Run::new(&scene), Vec::new());
        while run.step() {
            let unit = run.world.ids().iter().next().unwrap();
            goals.push(run.world.goals(unit).next().unwrap().to_f64());
        }
        goals.dedup();
        goals
    };
    let first = goals(1);
    assert_eq!((first.len(), first[0]), (4, [500.0, 30.0]));
    let is_near = |[x, y]: &[f64; 2]| (499.0..=501.0).contains(x) && (29.0..=31.0).contains(y);
    assert!(first.iter().all(is_near), "{first:?}");
    assert_eq!(first, goals(1));
    assert_ne!(first, goals(2));
}
