//! Prints this target's SIMD kernel and then each workload's hash, one `name value` to a line.
//!
//! `cargo xtask cross` runs it on every target and compares the hashes with `pins.txt`.

mod digest;
mod samples;
#[cfg(target_family = "wasm")]
mod wasm;
mod workloads;

#[cfg(target_family = "wasm")]
use wasm::print_line;

fn main() {
    #[cfg(target_family = "wasm")]
    std::panic::set_hook(Box::new(|panic| wasm::print_error(&panic.to_string())));

    print_line(&format!("simd {}", lockstride_world::Simd::active()));
    for workload in workloads::ALL {
        print_line(&workload.line());
    }
}

#[cfg(not(target_family = "wasm"))]
fn print_line(line: &str) {
    println!("{line}");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_workload_gives_its_pinned_hash() {
        let lines: Vec<_> = workloads::ALL.iter().map(workloads::Workload::line).collect();
        let pins = include_str!("../pins.txt").lines().filter(|line| !line.starts_with('#'));
        assert_eq!(
            lines,
            pins.collect::<Vec<_>>(),
            "results changed; if that is meant, run `cargo xtask cross --pin`"
        );
    }
}
