//! `archers replay`: showing a recorded match, or playing it without a window.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use archers_rules::Battle;
use lockstride::{FileError, Replay, Session, SessionError, Status};
use serde::Serialize;

use crate::output;
use crate::window::{self, Start};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A replay, a save or a desync report
    file: PathBuf,
    /// Play every tick, to the end or to the tick sought, and check every stored hash; a gap or a dispute fails
    #[arg(long)]
    verify: bool,
    /// Go to the state that has run so many ticks, from the keyframe before it
    #[arg(long, value_name = "TICK")]
    seek: Option<u64>,
    /// Save the state that is reached into this new file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Print the figures as JSON, and nothing else, on standard output
    #[arg(long)]
    json: bool,
}

/// The names are the JSON keys.
#[derive(Serialize)]
struct Report {
    tick: u64,
    hash: String,
    ticks_simulated: u64,
    complete: bool,
    first_tick: u64,
    gaps: Vec<[u64; 2]>,
    disputed: bool,
    forked: bool,
}

/// Gives the checks that failed.
pub(crate) fn run(args: &Args, window: &window::Args) -> Result<Vec<String>> {
    let name = args.file.display();
    let replay = Replay::read(&args.file).map_err(|error| named(&args.file, &error))?;
    let builder = Session::<Battle>::builder().keep_previous(false);
    let mut session = builder.replay(&replay).map_err(|error| anyhow!("{name}: {error}"))?;
    if !args.verify && args.seek.is_none() {
        ensure!(
            !args.json && args.save.is_none(),
            "--json and --save need --verify or --seek TICK"
        );
        let shown = window::open(Start::Replay(replay), window).map(|()| Vec::new());
        return shown
            .map_err(|why| anyhow!("there is no window, as {why}: use --verify or --seek TICK"));
    }
    let (first, last) = replay.ticks().into_inner();
    let goal = args.seek.unwrap_or(last);
    ensure!(
        replay.ticks().contains(&goal),
        "{name} has no tick {goal}: it runs from {first} to {last}"
    );
    let gap = replay.gaps().find(|gap| gap.start < goal && goal < gap.end);
    if let Some(gap) = gap.filter(|_| !args.verify) {
        bail!("{name} has no tick {goal}: it skips from {} to {}", gap.start, gap.end);
    }
    if args.verify && first > 0 {
        eprintln!("{name} begins at tick {first}, with a state that can't be verified");
    }
    if replay.is_fork() {
        eprintln!("{name} ends in a fork: other players may have another end");
    }
    if !replay.is_complete() {
        eprintln!("{name} is incomplete: its match went on beyond tick {last}");
    }

    // The last state can follow a gap in which no tick is missing.
    if args.verify { session.play_to(args.seek.unwrap_or(u64::MAX)) } else { session.seek(goal) }?;
    let failure = match arrive(&mut session, goal, args.json) {
        Ok(()) => None,
        Err(
            error @ (SessionError::Mismatch { .. }
            | SessionError::Gap { .. }
            | SessionError::Disputed { .. }
            | SessionError::Panicked { .. }),
        ) => Some(format!("{name}: {error}")),
        Err(error) => return Err(anyhow!("{name}: {error}")),
    };
    if let Some(path) = args.save.as_ref().filter(|_| failure.is_none()) {
        session.save()?.write_new(path).map_err(|error| named(path, &error))?;
    }
    let (tick, hash) = (session.tick(), format!("{:016x}", session.hash()));
    let ticks_simulated = session.stats().ticks_run;
    let verdict = if args.verify && failure.is_none() { "; every stored hash matches" } else { "" };
    let text =
        format!("tick {tick}, hash {hash}, after {ticks_simulated} ticks simulated{verdict}");
    let gaps = replay.gaps().map(|gap| [gap.start, gap.end]).collect();
    let complete = replay.is_complete();
    let report = Report {
        tick,
        hash,
        ticks_simulated,
        complete,
        first_tick: first,
        gaps,
        disputed: replay.is_disputed(),
        forked: replay.is_fork(),
    };
    output::print(&report, &text, args.json)?;
    Ok(failure.into_iter().collect())
}

/// Time stands still meanwhile, so that the replay plays no further.
fn arrive(session: &mut Session<Battle>, goal: u64, is_quiet: bool) -> Result<(), SessionError> {
    let bar = output::progress(goal, is_quiet);
    while matches!(session.update(Duration::ZERO)?.status(), Status::Seeking { .. }) {
        bar.set_position(session.tick());
    }
    Ok(())
}

fn named(path: &Path, error: &FileError) -> anyhow::Error {
    match error {
        FileError::Io { cause, .. } => anyhow!("{}: {cause}", path.display()),
        _ => anyhow!("{}: {error}", path.display()),
    }
}
