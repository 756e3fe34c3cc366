//! What a target printed, and how that differs from the pinned hashes.

use std::fs;

use anyhow::{Context, Result};

use crate::shell;

const PINS: &str = "crates/cross-check/pins.txt";
const PINS_HEADER: &str =
    "# Each workload's hash on every target. Written by `cargo xtask cross --pin`.";

/// Workloads and their hashes, in the order in which they run.
type Hashes = Vec<(String, String)>;

/// One run of the workloads.
pub(super) struct Results {
    target: String,
    wanted_kernel: String,
    used_kernel: Option<String>,
    hashes: Hashes,
    finished: bool,
}

/// The hashes that every run must give.
pub(super) struct Pins {
    source: String,
    hashes: Hashes,
}

impl Results {
    pub(super) fn new(target: &str, wanted_kernel: &str, printed: &str, finished: bool) -> Self {
        let mut hashes = parse(printed);
        let kernel_line = hashes.iter().position(|(name, _)| name == "simd");
        let used_kernel = kernel_line.map(|line| hashes.remove(line).1);
        let (target, wanted_kernel) = (target.to_owned(), wanted_kernel.to_owned());
        Self { target, wanted_kernel, used_kernel, hashes, finished }
    }

    pub(super) fn label(&self) -> String {
        format!("{}, {}", self.target, self.wanted_kernel)
    }

    /// One line for each thing that is wrong, which names the target and the workload.
    pub(super) fn faults(&self, pins: &Pins) -> Vec<String> {
        let (label, source) = (self.label(), &pins.source);
        let Some(used) = &self.used_kernel else {
            return vec![format!("{label}: did not build or start; see the messages above")];
        };
        let mut faults = Vec::new();
        if *used != self.wanted_kernel {
            faults.push(format!("{label}: ran the {used} kernel instead"));
        }
        for (name, hash) in &self.hashes {
            match hash_of(&pins.hashes, name) {
                Some(pin) if pin == hash => {}
                Some(pin) => {
                    faults.push(format!("{label}: {name} gave {hash}; {source} has {pin}"))
                }
                None => faults.push(format!("{label}: {name} gave {hash}; {source} has none")),
            }
        }
        let mut not_run =
            pins.hashes.iter().filter(|(name, _)| hash_of(&self.hashes, name).is_none());
        if self.finished {
            faults.extend(not_run.map(|(name, _)| format!("{label}: {name} did not run")));
        } else {
            let workload = not_run.next().map_or("a workload", |(name, _)| name);
            faults.push(format!("{label}: crashed in {workload}"));
        }
        faults
    }
}

impl Pins {
    pub(super) fn read() -> Result<Self> {
        let text = fs::read_to_string(shell::root().join(PINS))
            .with_context(|| format!("cannot read {PINS}"))?;
        Ok(Self { source: PINS.to_owned(), hashes: parse(&text) })
    }

    pub(super) fn of(run: &Results) -> Self {
        Self { source: run.label(), hashes: run.hashes.clone() }
    }

    pub(super) fn write(&self) -> Result<()> {
        let lines = self.hashes.iter().map(|(name, hash)| format!("{name} {hash}\n"));
        let text = format!("{PINS_HEADER}\n{}", lines.collect::<String>());
        fs::write(shell::root().join(PINS), text)
            .with_context(|| format!("cannot write {PINS}"))?;
        println!("pinned {} workloads in {PINS}", self.hashes.len());
        Ok(())
    }
}

/// Whether there are runs, and nothing is wrong with them but perhaps the pins.
pub(super) fn all_agree(runs: &[Results]) -> bool {
    runs.first()
        .map(Pins::of)
        .is_some_and(|pins| runs.iter().all(|run| run.faults(&pins).is_empty()))
}

fn parse(text: &str) -> Hashes {
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    let pairs = lines.filter_map(|line| line.trim().split_once(' '));
    pairs.map(|(name, value)| (name.to_owned(), value.trim().to_owned())).collect()
}

fn hash_of<'a>(hashes: &'a Hashes, workload: &str) -> Option<&'a String> {
    hashes.iter().find_map(|(name, hash)| (name == workload).then_some(hash))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn faults(printed: &str, finished: bool) -> Vec<String> {
        let pins =
            Pins { source: "pins".to_owned(), hashes: parse("# note\r\nfx 01\r\nrng 02\r\n") };
        Results::new("arm", "neon", printed, finished).faults(&pins)
    }

    #[test]
    fn only_the_pinned_hashes_from_the_wanted_kernel_pass() {
        assert_eq!(faults("simd neon\nfx 01\nrng 02\n", true), [""; 0]);
        for (printed, finished, fault) in [
            ("simd neon\nfx 01\nrng 09\n", true, "arm, neon: rng gave 09; pins has 02"),
            ("simd neon\nfx 01\nrng 02\nnew 03\n", true, "arm, neon: new gave 03; pins has none"),
            ("simd scalar\nfx 01\nrng 02\n", true, "arm, neon: ran the scalar kernel instead"),
            ("simd neon\nfx 01\n", true, "arm, neon: rng did not run"),
            ("simd neon\nfx 01\n", false, "arm, neon: crashed in rng"),
            ("", false, "arm, neon: did not build or start; see the messages above"),
        ] {
            assert_eq!(faults(printed, finished), [fault]);
        }
    }

    #[test]
    fn runs_that_differ_from_each_other_do_not_agree() {
        let run = |hash| Results::new("arm", "neon", &format!("simd neon\nfx {hash}"), true);
        assert!(all_agree(&[run(1), run(1)]));
        assert!(!all_agree(&[run(1), run(2)]));
    }
}
