//! Judges a trace by the rules and the limits that `scenes/README.md` lists.

use std::fmt;
use std::ops::Range;

use crate::geometry::{deepest_overlaps, distance, packed_radius, region, wall_depth};
use crate::{Expect, Scene, Trace};

// Overlaps are shares of the two radii's sum.
const OVERLAP_P99: f64 = 0.15;
const OVERLAP_P99_PRESSED: f64 = 0.18;
const OVERLAP_MAX: f64 = 0.40;
const OVERLAP_AT_REST: f64 = 0.10;
/// A share of the radius.
const WALL_DEPTH: f64 = 0.02;
/// Times the unit's own speed, between two samples.
const TOP_SPEED: f64 = 1.5;
const ARRIVED: f64 = 0.99;
const AT_REST: f64 = 0.99;
/// To get out from under a new building.
const GRACE_TICKS: u32 = 60;
const REST_TICKS: u32 = 100;
/// A verdict with more findings lists a group's only where they fail.
const MOST_LISTED: usize = 30;

/// One rule, applied.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The rule's name.
    pub rule: String,
    /// What was measured.
    pub value: f64,
    /// Whether that is within the limit.
    pub holds: bool,
}

/// Every rule that applies to a scene.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    /// In the order that they were applied.
    pub findings: Vec<Finding>,
}

impl Verdict {
    /// Whether every rule holds.
    pub fn passed(&self) -> bool {
        self.findings.iter().all(|finding| finding.holds)
    }

    /// What was measured for the rule of this name.
    pub fn value(&self, rule: &str) -> Option<f64> {
        self.findings.iter().find(|finding| finding.rule == rule).map(|finding| finding.value)
    }

    fn add(&mut self, rule: impl Into<String>, value: f64, limits: [f64; 2]) {
        self.findings.push(Finding {
            rule: rule.into(),
            value,
            holds: (limits[0]..=limits[1]).contains(&value),
        });
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_long = self.findings.len() > MOST_LISTED;
        let is_listed = |it: &&Finding| !(is_long && it.holds && it.rule.starts_with("group"));
        for (index, Finding { rule, value, holds }) in
            self.findings.iter().filter(is_listed).enumerate()
        {
            let (separator, failure) =
                (if index == 0 { "" } else { "; " }, if *holds { "" } else { " FAILS" });
            write!(formatter, "{separator}{rule} {}{failure}", (value * 1000.0).round() / 1000.0)?;
        }
        Ok(())
    }
}

/// Applies the rules that every scene has, and those of `expect`.
///
/// # Panics
/// If `expect` names a group that the scene lacks.
pub fn judge(scene: &Scene, expect: &Expect, trace: &Trace) -> Verdict {
    let radii: Vec<f64> = scene.units().map(|(group, _)| group.radius).collect();
    let samples = &trace.samples[..];
    let whole = samples.first().is_some_and(|(tick, _)| *tick == 0)
        && samples.last().is_some_and(|(tick, _)| *tick == scene.ticks)
        && samples.windows(2).all(|pair| pair[1].0 - pair[0].0 <= Trace::LONGEST_GAP)
        && samples.iter().all(|(_, points)| points.len() == radii.len());
    let mut verdict = Verdict::default();
    verdict.findings.push(Finding {
        rule: "samples".into(),
        value: samples.len() as f64,
        holds: whole,
    });
    if whole {
        let (first, last) = (&samples[0].1[..], &samples[samples.len() - 1].1[..]);
        let judge = Judge { scene, expect, samples, first, last, radii };
        judge.movement(&mut verdict);
        judge.outcome(&mut verdict);
        judge.confinement(&mut verdict);
        judge.whereabouts(&mut verdict);
    }
    verdict
}

struct Judge<'a> {
    scene: &'a Scene,
    expect: &'a Expect,
    samples: &'a [(u32, Vec<[f64; 2]>)],
    first: &'a [[f64; 2]],
    last: &'a [[f64; 2]],
    radii: Vec<f64>,
}

impl Judge<'_> {
    /// The rules that hold all the way.
    fn movement(&self, verdict: &mut Verdict) {
        let Self { scene, samples, radii, .. } = self;
        let misplaced =
            largest(scene.units().zip(self.first).map(|((_, start), &at)| distance(start, at)));
        verdict.add("start error", misplaced, [0.0, 0.01]);

        let (mut overlaps, mut depth) = (Vec::new(), 0.0_f64);
        for (tick, points) in samples.iter().filter(|(tick, _)| self.is_calm(*tick)) {
            if !self.expect.slip {
                overlaps.extend(deepest_overlaps(points, radii));
            }
            depth =
                depth.max(largest(points.iter().zip(scene.units()).map(|(&at, (group, _))| {
                    wall_depth(
                        |x, y| scene.is_open(*tick, x, y) && scene.admits(group, x, y),
                        at,
                        group.radius,
                    )
                })));
        }
        let limit = if self.expect.pressed { OVERLAP_P99_PRESSED } else { OVERLAP_P99 };
        if !self.expect.slip {
            verdict.add("overlap p99", percentile(&mut overlaps, 99), [0.0, limit]);
            verdict.add("overlap max", largest(overlaps), [0.0, OVERLAP_MAX]);
        }
        verdict.add("wall depth", depth, [0.0, WALL_DEPTH]);

        let calm =
            samples.windows(2).filter(|pair| self.is_calm(pair[0].0) && self.is_calm(pair[1].0));
        let speeds = calm.flat_map(|pair| {
            let per_second = f64::from(scene.rate) / f64::from(pair[1].0 - pair[0].0);
            let steps = pair[0].1.iter().zip(&pair[1].1).zip(scene.units());
            steps.map(move |((&from, &to), (group, _))| {
                distance(from, to) * per_second / group.speed
            })
        });
        verdict.add("top speed", largest(speeds), [0.0, TOP_SPEED]);
    }

    /// The rules for how it ends.
    fn outcome(&self, verdict: &mut Verdict) {
        let Self { scene, expect, samples, first, last, radii } = self;
        let goal_of = |group: usize| scene.goal_of(group).unwrap_or([f64::NAN; 2]);
        for &group in &expect.arrive {
            let goal = goal_of(group);
            let sharing = (0..scene.groups.len())
                .filter(|&other| goal_of(other) == goal)
                .map(|other| &scene.groups[other]);
            let packed =
                packed_radius(sharing.map(|it| f64::from(it.count) * it.radius.powi(2)).sum());
            let share = mean(self.members(group), |unit| {
                f64::from(distance(last[unit], goal) <= 1.5 * packed + 2.0)
            });
            verdict.add(format!("group {group} arrived"), share, [ARRIVED, 1.0]);
        }
        for (&group, &limits) in &expect.advance {
            let goal = goal_of(group);
            let gained = mean(self.members(group), |unit| {
                distance(first[unit], goal) - distance(last[unit], goal)
            });
            verdict.add(format!("group {group} advance"), gained, limits);
        }
        if let Some(limit) = expect.spread {
            let mut moved: Vec<f64> =
                first.iter().zip(*last).map(|(&from, &to)| distance(from, to)).collect();
            verdict.add("spread p95", percentile(&mut moved, 95), [0.0, limit]);
        }
        if expect.rest {
            let ending =
                &samples[samples.partition_point(|(tick, _)| tick + REST_TICKS < scene.ticks)..];
            let path = |unit: usize| {
                ending
                    .windows(2)
                    .map(|pair| distance(pair[0].1[unit], pair[1].1[unit]))
                    .sum::<f64>()
            };
            verdict.add(
                "at rest",
                mean(0..radii.len(), |unit| f64::from(path(unit) <= 0.05)),
                [AT_REST, 1.0],
            );
            if !expect.pressed {
                verdict.add(
                    "overlap at rest",
                    largest(deepest_overlaps(last, radii)),
                    [0.0, OVERLAP_AT_REST],
                );
            }
        }
    }

    /// The rules for where groups may be.
    fn confinement(&self, verdict: &mut Verdict) {
        let strays = |group, allowed: &dyn Fn([f64; 2]) -> bool| {
            self.members(group)
                .filter(|&unit| self.samples.iter().any(|(_, points)| !allowed(points[unit])))
                .count() as f64
        };
        for (&group, &cell) in &self.expect.inside {
            let pen = region(&self.scene.map, cell);
            verdict.add(
                "escaped",
                strays(group, &|at| pen.contains(&at.map(|it| it.floor() as i32))),
                [0.0; 2],
            );
        }
        for (&group, &area) in &self.expect.within {
            verdict.add("broke through", strays(group, &|at| is_in(area, at)), [0.0; 2]);
        }
        for &group in &self.expect.still {
            verdict.add("holders moved", self.farthest_from_start(group), [0.0, 0.01]);
        }
    }

    /// The rules for where groups end, and how far apart units get.
    fn whereabouts(&self, verdict: &mut Verdict) {
        for (&group, &area) in &self.expect.ends_within {
            let out = self.members(group).filter(|&unit| !is_in(area, self.last[unit])).count();
            verdict.add(format!("group {group} ends elsewhere"), out as f64, [0.0; 2]);
        }
        for (&group, &limit) in &self.expect.home {
            let away = self.farthest_from_start(group);
            verdict.add(format!("group {group} from its posts"), away, [0.0, limit]);
        }
        if let Some(limit) = self.expect.span {
            let spans = self.samples.iter().flat_map(|(_, points)| {
                [0, 1].map(|axis| {
                    let along = || points.iter().map(|at| at[axis]);
                    along().fold(f64::MIN, f64::max) - along().fold(f64::MAX, f64::min)
                })
            });
            verdict.add("span", largest(spans), [0.0, limit]);
        }
    }

    fn farthest_from_start(&self, group: usize) -> f64 {
        largest(self.members(group).map(|unit| distance(self.first[unit], self.last[unit])))
    }

    fn is_calm(&self, tick: u32) -> bool {
        let just_built = |at: u32| at <= tick && tick - at < GRACE_TICKS;
        tick >= self.expect.warmup && !self.scene.blocks.iter().any(|block| just_built(block.tick))
    }

    fn members(&self, group: usize) -> Range<usize> {
        let start = self.scene.groups[..group].iter().map(|it| it.count as usize).sum();
        start..start + self.scene.groups[group].count as usize
    }
}

fn is_in([x0, y0, x1, y1]: [f64; 4], [x, y]: [f64; 2]) -> bool {
    (x0..=x1).contains(&x) && (y0..=y1).contains(&y)
}

fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, f64::max)
}

fn mean(units: Range<usize>, value: impl Fn(usize) -> f64) -> f64 {
    let count = units.len() as f64;
    units.map(value).sum::<f64>() / count
}

/// Not a number if there are no values, which holds no rule.
fn percentile(values: &mut [f64], percent: usize) -> f64 {
    if values.is_empty() {
        return f64::NAN;
    }
    *values.select_nth_unstable_by(values.len() * percent / 100, f64::total_cmp).1
}
