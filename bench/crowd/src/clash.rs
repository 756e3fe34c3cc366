//! Plays the scene `clash` on each crowd, on one thread, and judges all by the same rules.

use std::time::Duration;

use anyhow::Context;
use bench_harness::{Report, Target, cpu_time, ns_each};
use lockstride_scenes::{Case, Run, Trace, judge};

use crate::dodgy::Dodgy;
use crate::rapier::Rapier;

/// A simulation of a scene on an open map.
pub(crate) trait Crowd {
    /// Steers and moves every unit for one tick.
    fn tick(&mut self);
    fn positions(&self) -> Vec<[f64; 2]>;
}

impl Crowd for Run<'_> {
    fn tick(&mut self) {
        self.step();
    }

    fn positions(&self) -> Vec<[f64; 2]> {
        Run::positions(self)
    }
}

pub(crate) fn measure(report: &mut Report) -> anyhow::Result<()> {
    let case = Case::load(&Case::folder(), |name| name == "clash")?
        .pop()
        .context("no scene is called clash")?;
    let scene = &case.scene;
    let crowds: [(&str, Box<dyn Crowd>); 3] = [
        ("ours", Box::new(Run::new(scene))),
        ("rapier", Box::new(Rapier::new(scene))),
        ("dodgy", Box::new(Dodgy::new(scene))),
    ];
    let mut rivals = crowds.map(|(name, crowd)| {
        let trace = Trace { samples: vec![(0, crowd.positions())] };
        (name, crowd, trace, Duration::ZERO)
    });

    // They take turns, so that all meet the same changes in the machine's speed.
    let ticks: Vec<u32> = (1..=scene.ticks).collect();
    for stretch in ticks.chunks(30) {
        eprint!("\rclash: tick {} of {}", stretch[0] - 1, scene.ticks);
        for (_, crowd, trace, time) in &mut rivals {
            for &tick in stretch {
                *time += cpu_time(|| crowd.tick());
                if Trace::holds(tick, Trace::LONGEST_GAP, scene.ticks) {
                    trace.samples.push((tick, crowd.positions()));
                }
            }
        }
    }
    eprintln!();

    for (name, _, trace, time) in &rivals {
        let verdict = judge(scene, &case.expect, trace);
        let value = |rule| verdict.value(rule).unwrap_or(f64::NAN);
        let cost = ns_each(*time, scene.units().count() * scene.ticks as usize);
        report.figure(&format!("crowd_{name}_time"), cost, "ns per unit per tick");
        report.figure(&format!("crowd_{name}_overlap_p99"), value("overlap p99"), "of two radii");
        report.figure(&format!("crowd_{name}_overlap_max"), value("overlap max"), "of two radii");
        let advance = f64::midpoint(value("group 0 advance"), value("group 1 advance"));
        report.figure(&format!("crowd_{name}_advance"), advance, "cells");
        if *name == "ours" {
            report.check("crowd_passes_clash", verdict.passed());
        }
    }
    let [ours, rapier, dodgy] = rivals.map(|(.., time)| time);
    report.ratio("crowd_rapier", rapier.div_duration_f64(ours), Target::AtLeast(60.0));
    report.ratio("crowd_dodgy", dodgy.div_duration_f64(ours), Target::AtLeast(30.0));
    Ok(())
}
