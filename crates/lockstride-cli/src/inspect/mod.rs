//! `lockstride inspect`: describes any game's replay, save or desync report, without its code.

mod facts;
mod page;
mod signature;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use lockstride_replay::{FileError, MatchFile, read_file};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A replay, a save or a desync report
    file: PathBuf,
    /// Print one JSON object
    #[arg(long, conflicts_with = "html")]
    json: bool,
    /// Write a web page to this file, or print it
    #[arg(long, value_name = "PAGE")]
    html: Option<Option<PathBuf>>,
    #[command(flatten)]
    signature: signature::Flags,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let named = || format!("{:?}", args.file);
    let bytes = match read_file(&args.file) {
        Err(error @ FileError::Io { .. }) => return Err(error.into()),
        other => other.with_context(named)?,
    };
    let (file, problem) = MatchFile::salvage(bytes);
    let signed = signature::Finding::of(&file, &args.signature);
    let text = match &args.html {
        Some(_) => page::html(&file, problem.as_ref(), &signed),
        None if args.json => format!("{}\n", facts::json(&file, problem.as_ref(), &signed)),
        None => facts::text(&file, problem.as_ref(), &signed),
    };
    match args.html.clone().flatten() {
        Some(path) => {
            let is_ours = path.is_file() && read_file(&path).is_ok_and(|bytes| !bytes.is_empty());
            ensure!(!is_ours, "the page would replace {path:?}, which is a Lockstride file");
            std::fs::write(&path, text).with_context(|| format!("can't write {path:?}"))?;
        }
        None => match io::stdout().write_all(text.as_bytes()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
            written => written?,
        },
    }
    match problem {
        None
        | Some(
            FileError::Incomplete { .. }
            | FileError::NewerFormat { .. }
            | FileError::NewerRecord { .. },
        ) => match signed.failure() {
            Some(why) => {
                eprintln!("failed: {why}");
                Ok(ExitCode::FAILURE)
            }
            None => Ok(ExitCode::SUCCESS),
        },
        Some(damage) => Err(damage).with_context(named),
    }
}
