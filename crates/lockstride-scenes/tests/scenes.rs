//! The scenes, a few of their variants, and the judge itself. The binary runs every variant.
#![expect(clippy::disallowed_types, reason = "traces are in floats")]

use lockstride_scenes::{Case, Run, Trace, Variant, judge};

fn case(name: &str, variant: &str) -> Case {
    let case = Case::load(&Case::folder(), |it| it == name).unwrap().pop().unwrap();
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
