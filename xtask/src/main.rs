//! The project's own tasks, one file each.

mod api;
mod archers;
mod bench;
mod bindings;
mod child;
mod conda;
mod cross;
mod e2e;
mod fleet;
mod fuzz;
mod nat;
mod packages;
mod platforms;
mod programs;
mod release;
mod shell;
mod sim;
mod toolchain;
mod unity;
mod upgrade;
mod verdict;
mod web;
mod world;

use std::process::ExitCode;

use clap::Parser;

pub(crate) use self::verdict::Verdict;

/// The project's own tasks. Exit status: 0 done, 1 a check failed, 2 the task could not run.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Compare the public Rust API with its committed listing
    Api(api::Args),
    /// Measure a tick of Archers at 10,000 and 100,000 units
    Armies(archers::armies::Args),
    /// Check latency, stalls and recovery in battles on simulated links
    Battles(archers::battles::Args),
    /// Record the golden replay and save of a new version of Archers
    Golden(archers::golden::Args),
    /// Check matches between a real relay and real bots, which are stopped and killed
    Processes(archers::processes::Args),
    /// Measure us against our peers, in release builds
    Bench(bench::Args),
    /// Check the C ABI's generated files, and play matches from C, C# and Bevy
    Bindings(bindings::Args),
    /// Check that every target gives the pinned hashes
    Cross(cross::Args),
    /// Drive the real game from outside, as a player would
    E2e(e2e::Args),
    /// Check the Helm chart, and relays in a fleet and behind a proxy
    Fleet(fleet::Args),
    /// Fuzz the decoders, one target after another
    Fuzz(fuzz::Args),
    /// Play matches between homes behind routers, in network namespaces (needs root)
    Nat(nat::Args),
    /// Check how crates and modules depend on each other, and metadata and licences
    Packages(packages::Args),
    /// Run the engine under Wine, with no JIT and as on a phone, and type-check it for other systems
    Platforms(platforms::Args),
    /// Install the programs and use the crates from outside the checkout, as a user would
    InstallCheck(packages::install::Args),
    /// Build, pack and check the files of a release, one step at a time
    Release(release::Args),
    /// Build Archers for browsers, into a folder for `lockstride relay --web`
    Web(web::Args),
    /// Check paths against known lengths, and crowds in every scene and variant
    World(world::Args),
    /// Play random matches with random faults, and check agreement, exactly-once and progress
    Sim(sim::Args),
    /// Build the native library into the Unity package
    Unity(unity::Args),
    /// Run the first release's tutorial, examples and samples on today's engine
    Upgrade(upgrade::Args),
}

fn main() -> ExitCode {
    let verdict = match Task::parse() {
        Task::Api(args) => api::run(&args),
        Task::Armies(args) => archers::armies::run(&args),
        Task::Battles(args) => archers::battles::run(&args),
        Task::Golden(args) => archers::golden::run(&args),
        Task::Processes(args) => archers::processes::run(&args),
        Task::Bench(args) => bench::run(&args),
        Task::Bindings(args) => bindings::run(&args),
        Task::Cross(args) => cross::run(&args),
        Task::E2e(args) => e2e::run(&args),
        Task::Fleet(args) => fleet::run(&args),
        Task::Fuzz(args) => fuzz::run(&args),
        Task::Nat(args) => nat::run(&args),
        Task::Packages(args) => packages::run(&args),
        Task::Platforms(args) => platforms::run(&args),
        Task::InstallCheck(args) => packages::install::run(&args),
        Task::Release(args) => release::run(&args),
        Task::Web(args) => web::run(&args),
        Task::World(args) => world::run(&args),
        Task::Sim(args) => sim::run(&args),
        Task::Unity(args) => unity::run(&args),
        Task::Upgrade(args) => upgrade::run(&args),
    };
    match verdict {
        Ok(Verdict::Passed) => ExitCode::SUCCESS,
        Ok(Verdict::Failed) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
