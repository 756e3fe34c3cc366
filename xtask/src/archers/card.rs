//! Figures beside their targets.

use std::fmt::{self, Write};

use serde_json::Value;

use super::{agree, number, total};
use crate::Verdict;

/// The results of one case.
pub(crate) struct Card {
    text: String,
    misses: usize,
}

impl Card {
    pub(crate) fn new(title: impl fmt::Display) -> Self {
        Self { text: format!("{title}\n"), misses: 0 }
    }

    pub(crate) fn at_most(&mut self, what: &str, figure: f64, limit: f64) {
        self.judge(what, &shown(figure), &format!("at most {limit}"), figure <= limit);
    }

    pub(crate) fn at_least(&mut self, what: &str, figure: f64, limit: f64) {
        self.judge(what, &shown(figure), &format!("at least {limit}"), figure >= limit);
    }

    pub(crate) fn holds(&mut self, what: &str, is_true: bool) {
        self.judge(what, if is_true { "yes" } else { "no" }, "yes", is_true);
    }

    /// A figure that has no target.
    pub(crate) fn note(&mut self, what: &str, figure: f64) {
        self.line("", what, &shown(figure), "");
    }

    /// The checks that `archers battle` made itself.
    pub(crate) fn audit(&mut self, report: &Value) {
        let passed = report["failures"].as_array().is_some_and(Vec::is_empty);
        self.holds("same hash, every command once", passed && agree(super::peers(report), "hash"));
    }

    /// That every command that any of these peers sent has run on each.
    pub(crate) fn none_lost(&mut self, peers: &[Value]) {
        let sent = total(peers, "/commands_sent");
        let all_ran = sent > 0.0 && peers.iter().all(|peer| number(peer, "/commands_run") == sent);
        self.holds(&format!("all {sent} commands ran"), all_ran);
    }

    /// Prints it, and gives how many targets it missed.
    pub(crate) fn print(self) -> usize {
        println!("{}", self.text);
        self.misses
    }

    fn judge(&mut self, what: &str, figure: &str, target: &str, is_met: bool) {
        self.misses += usize::from(!is_met);
        self.line(if is_met { "ok" } else { "MISS" }, what, figure, target);
    }

    fn line(&mut self, mark: &str, what: &str, figure: &str, target: &str) {
        let line = format!("  {mark:<4}  {what:<40} {figure:>9}  {target}");
        let _ = writeln!(self.text, "{}", line.trim_end());
    }
}

pub(crate) fn verdict(misses: usize) -> Verdict {
    match misses {
        0 => println!("Every target is met."),
        _ => println!("Targets missed: {misses}."),
    }
    if misses == 0 { Verdict::Passed } else { Verdict::Failed }
}

fn shown(figure: f64) -> String {
    if figure.is_nan() { "none".into() } else { ((figure * 1000.0).round() / 1000.0).to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_that_is_over_under_or_missing_is_a_miss() {
        let mut card = Card::new("case");
        card.at_most("met", 2.0, 2.0);
        card.at_least("met", 2.0, 2.0);
        assert_eq!(card.misses, 0);
        card.at_most("over", 2.1, 2.0);
        card.at_least("under", 1.9, 2.0);
        card.at_most("missing", f64::NAN, 2.0);
        card.holds("untrue", false);
        assert_eq!(card.misses, 4);
    }
}
