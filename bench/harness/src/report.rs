//! An area's results, as a table or as JSON.

use std::fmt;

use serde_json::{Value, json};

/// Named results, in the order in which they were added. A name is unique among all areas.
#[derive(Debug, Default)]
pub struct Report {
    rows: Vec<(String, Row)>,
}

/// The bound that a ratio must keep.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    /// For the peer's cost divided by ours.
    AtLeast(f64),
    /// For our cost divided by a baseline's.
    AtMost(f64),
}

#[derive(Debug)]
enum Row {
    Ratio { value: f64, target: Target },
    Figure { value: f64, unit: String },
    Check { passed: bool },
}

impl Report {
    /// Adds a ratio of two costs from this run. Missing `target` fails the run.
    pub fn ratio(&mut self, name: &str, value: f64, target: Target) {
        self.rows.push((name.to_owned(), Row::Ratio { value, target }));
    }

    /// Adds a measurement that has no target.
    pub fn figure(&mut self, name: &str, value: f64, unit: &str) {
        self.rows.push((name.to_owned(), Row::Figure { value, unit: unit.to_owned() }));
    }

    /// Adds a condition that must hold, such as that both rivals gave the right answer.
    pub fn check(&mut self, name: &str, passed: bool) {
        self.rows.push((name.to_owned(), Row::Check { passed }));
    }

    pub(crate) fn passed(&self) -> bool {
        self.rows.iter().all(|(_, row)| match *row {
            Row::Ratio { value, target } => target.is_met_by(value),
            Row::Figure { .. } => true,
            Row::Check { passed } => passed,
        })
    }

    pub(crate) fn to_json(&self) -> Value {
        let mut all = json!({"ratios": {}, "targets": {}, "figures": {}, "checks": {}});
        for (name, row) in &self.rows {
            match row {
                Row::Ratio { value, target } => {
                    let met = target.is_met_by(*value);
                    all["ratios"][name] = json!(value);
                    all["targets"][name] = match target {
                        Target::AtLeast(bound) => json!({"at_least": bound, "met": met}),
                        Target::AtMost(bound) => json!({"at_most": bound, "met": met}),
                    };
                }
                Row::Figure { value, unit } => {
                    all["figures"][name] = json!({"value": value, "unit": unit});
                }
                Row::Check { passed } => all["checks"][name] = json!(passed),
            }
        }
        all
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        for (name, row) in &self.rows {
            write!(f, "{name:width$}  ")?;
            match row {
                Row::Ratio { value, target } => {
                    let verdict = if target.is_met_by(*value) { "met" } else { "MISSED" };
                    writeln!(f, "{value:>12.3} ×  ({target}: {verdict})")?;
                }
                Row::Figure { value, unit } => writeln!(f, "{value:>12.3} {unit}")?,
                Row::Check { passed } => {
                    writeln!(f, "{:>12}", if *passed { "passed" } else { "FAILED" })?;
                }
            }
        }
        Ok(())
    }
}

impl Target {
    /// A ratio that isn't finite comes from work that was never done, and meets nothing.
    fn is_met_by(self, value: f64) -> bool {
        value.is_finite()
            && match self {
                Self::AtLeast(bound) => value >= bound,
                Self::AtMost(bound) => value <= bound,
            }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AtLeast(bound) => write!(f, "at least {bound}"),
            Self::AtMost(bound) => write!(f, "at most {bound}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ratio_passes_only_when_finite_and_within_its_target() {
        for (value, target, met) in [
            (40.0, Target::AtLeast(40.0), true),
            (39.9, Target::AtLeast(40.0), false),
            (f64::INFINITY, Target::AtLeast(40.0), false),
            (4.0, Target::AtMost(4.0), true),
            (4.1, Target::AtMost(4.0), false),
        ] {
            let mut report = Report::default();
            report.ratio("work", value, target);
            assert_eq!(report.passed(), met, "{value} for {target}");
            assert_eq!(report.to_json()["targets"]["work"]["met"], met);
        }
    }

    #[test]
    fn a_failed_check_fails_the_report() {
        let mut report = Report::default();
        report.check("answers_agree", false);
        assert!(!report.passed());
    }
}
