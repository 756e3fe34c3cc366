//! `cargo xtask install-check`: uses the last commit from outside the checkout, as a user would.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use super::workspace::{self, is_published};
use crate::Verdict;
use crate::child::Running;
use crate::shell::{self, Run};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only these parts
    #[arg(value_enum)]
    parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Part {
    /// `cargo install --git` gives programs that play a battle, and a match through a relay
    Programs,
    /// A new project plays with the engine from the git URL
    Git,
    /// Every crate passes `cargo package`, and a new project plays with those files
    Packaged,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let all = <Part as clap::ValueEnum>::value_variants();
    let url = format!("file://{}", shell::root().display());
    let mut verdict = Verdict::Passed;
    for part in if args.parts.is_empty() { all } else { &args.parts } {
        let folder = TempDir::new()?;
        let result = match part {
            Part::Programs => programs(folder.path(), &url),
            Part::Git => project(folder.path(), &format!("{{ git = {url:?} }}"), ""),
            Part::Packaged => packaged(folder.path()),
        };
        match result {
            Ok(()) => println!("{part:?}: passed"),
            Err(error) => {
                println!("{part:?}: FAILED: {error:#}");
                verdict = Verdict::Failed;
            }
        }
    }
    Ok(verdict)
}

/// Runs in `folder`, and shares only its build products with the checkout, to save time.
fn cargo(folder: &Path) -> Command {
    let mut cargo = shell::cargo();
    cargo.current_dir(folder).env("CARGO_TARGET_DIR", shell::target_dir());
    cargo
}

fn programs(folder: &Path, url: &str) -> Result<()> {
    let packages = ["archers", "lockstride-cli"];
    cargo(folder).args(["install", "--locked", "--root=.", "--git", url]).args(packages).run()?;
    let program = |name: &str, arguments: &str| {
        let mut command = Command::new(folder.join("bin").join(name));
        command.current_dir(folder).args(arguments.split(' ')).arg("--json");
        command
    };
    let battle =
        Running::start("battle", &mut program("archers", "battle --ticks 200"))?.report()?;
    ensure_agreement(battle["peers"].as_array().context("the battle has no peers")?)?;

    let mut relay = Running::start(
        "relay",
        &mut program("lockstride", "relay --listen 127.0.0.1:0 --state keys"),
    )?;
    let relay_url = relay.report()?["url"].as_str().context("the relay has no URL")?.to_owned();
    let bot = format!("bot {relay_url} --room check --players 2 --ticks 100 --reports reports");
    let start = || Running::start("bot", &mut program("archers", &bot));
    let mut bots = [start()?, start()?];
    ensure_agreement(&[bots[0].report()?, bots[1].report()?])
}

fn ensure_agreement(peers: &[Value]) -> Result<()> {
    let [one, other] = peers else { anyhow::bail!("there are {} peers, not 2", peers.len()) };
    ensure!(one["commands_run"].as_u64() > Some(0), "no command has run: {one}");
    ensure!(one["hash"].is_string() && one["hash"] == other["hash"], "{one} differs from {other}");
    Ok(())
}

fn packaged(folder: &Path) -> Result<()> {
    let packages = workspace::packages()?;
    let names: Vec<_> = packages.iter().filter(|it| is_published(it)).map(|it| &it.name).collect();
    let selection = names.iter().map(|name| format!("--package={name}"));
    shell::cargo().args(["package", "--locked"]).args(selection).run()?;

    let mut patches = String::from("\n[patch.crates-io]\n");
    for name in names {
        let unpacked = format!("{name}-{}", env!("CARGO_PKG_VERSION"));
        let file = shell::target_dir().join("package").join(format!("{unpacked}.crate"));
        Command::new("tar").arg("-xzf").arg(file).current_dir(folder).run()?;
        patches += &format!("{name} = {{ path = \"../{unpacked}\" }}\n");
    }
    project(folder, &format!("{:?}", env!("CARGO_PKG_VERSION")), &patches)
}

/// Makes a project of the tutorial's game, with `lockstride = source`, and has its tests play.
fn project(folder: &Path, source: &str, patches: &str) -> Result<()> {
    let (tutorial, project) = (shell::root().join("tutorial"), folder.join("towers"));
    for file in ["src", "tests"].into_iter().flat_map(|it| files(&tutorial.join(it))) {
        let copy = project.join(file.strip_prefix(&tutorial)?);
        fs::create_dir_all(copy.parent().context("a file is in a folder")?)?;
        fs::copy(&file, copy)?;
    }
    let manifest = format!(
        "[package]\nname = \"towers\"\nedition = \"2024\"\n\n[dependencies]\nlockstride = {source}\n\
         serde = {{ version = \"1\", features = [\"derive\"] }}\n{patches}"
    );
    fs::write(project.join("Cargo.toml"), manifest)?;
    let output = cargo(&project).args(["test", "--tests"]).capture()?;
    let printed = String::from_utf8_lossy(&output.stdout);
    ensure!(output.status.success(), "its tests fail:\n{printed}");
    ensure!(printed.contains("... ok"), "it has run no test:\n{printed}");
    Ok(())
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}
