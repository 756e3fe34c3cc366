//! `archers referee`: simulates a match without a seat, and says who has won.

use std::time::Duration;

use anyhow::Result;
use archers_rules::{Battle, Outcome, Setup};
use lockstride::game_loop::{Clock, SystemClock};
use lockstride::net::RelayUrl;
use lockstride::{Notice, Session, Status};
use serde::Serialize;

use crate::files::Files;
use crate::output;
use crate::scenario::Scenario;

/// It draws nothing, so a frame a tick is enough.
const FRAME: Duration = Duration::from_millis(25);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The URL that the relay printed
    url: String,
    /// A ticket with the role `referee`, which names the room. Without one it has to make the room
    #[arg(long, env = "ARCHERS_TICKET", hide_env_values = true, value_name = "JWT")]
    ticket: Option<String>,
    /// The room to referee. The first to name it creates it, from its own flags
    #[arg(long, value_name = "NAME")]
    room: Option<String>,
    #[command(flatten)]
    scenario: Scenario,
    #[command(flatten)]
    files: Files,
    /// Print the result as JSON, and nothing else, on standard output
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    /// `won` or `drawn`.
    outcome: &'static str,
    winner: Option<u8>,
    hash: String,
    ticks: u64,
    signature: Option<String>,
    relay_key: Option<String>,
    /// By seat, as their tickets gave them.
    identities: Vec<Option<String>>,
}

/// Gives the checks that failed.
pub(crate) fn run(args: &Args) -> Result<Vec<String>> {
    let mut session = open(args)?;
    let (clock, bar) = (SystemClock::new(), output::progress(args.scenario.ticks, args.json));
    let (mut failures, mut is_in_room) = (Vec::new(), false);
    while !session.status().is_over() {
        let now = clock.now();
        if let Err(error) = session.update(now).map(drop) {
            if session.current().is_none() {
                return Err(error.into());
            }
            failures.push(error.to_string());
        }
        for notice in session.frame().notices() {
            match notice {
                Notice::Desync { .. } => bar.suspend(|| eprintln!("{notice}")),
                Notice::RecordingStopped { .. } => failures.push(notice.to_string()),
                _ => {}
            }
        }
        if session.has_referee() && !std::mem::replace(&mut is_in_room, true) {
            bar.suspend(|| eprintln!("refereeing the room"));
        }
        session.setup().and_then(Setup::tick_limit).inspect(|&ticks| bar.set_length(ticks));
        bar.set_position(session.tick());
        if !matches!(session.status(), Status::CatchingUp { .. }) {
            clock.sleep(FRAME.saturating_sub(clock.now() - now));
        }
    }
    drop(bar);

    let Some(report) = Report::of(&session) else { return Ok(failures) };
    output::print(&report, &report.text(), args.json)?;
    failures
        .extend(report.signature.is_none().then(|| "the relay has not signed the match".into()));
    Ok(failures)
}

fn open(args: &Args) -> Result<Session<Battle>> {
    let url: RelayUrl = args.url.parse()?;
    let url = args.room.as_deref().map_or(url.clone(), |room| url.with_room(room));
    args.files.make_report_folder()?;
    // After a crash it runs the match from the start, so that its recording is whole.
    let builder = Session::builder().referee().journal_folder(None).owner_powers(false);
    let builder = args.ticket.iter().fold(builder, |builder, ticket| builder.ticket(ticket));
    let builder = args.scenario.describe(args.files.recording(args.files.reporting(builder)));
    Ok(builder.join_or_create(url, args.scenario.setup()?)?)
}

impl Report {
    fn of(session: &Session<Battle>) -> Option<Self> {
        let (outcome, winner) = match session.outcome()? {
            Outcome::Won(seat) => ("won", Some(seat.number())),
            Outcome::Drawn => ("drawn", None),
        };
        let signature = session.signature();
        Some(Self {
            outcome,
            winner,
            hash: format!("{:016x}", session.hash()),
            ticks: session.tick(),
            signature: signature.map(|it| it.to_string()),
            relay_key: signature.map(|it| it.relay().to_string()),
            identities: session.seats().into_iter().map(|seat| seat.identity).collect(),
        })
    }

    fn text(&self) -> String {
        let Self { hash, ticks, .. } = self;
        let outcome = self.winner.map_or("drawn".into(), |seat| format!("won by seat {seat}"));
        let signature = self.signature.as_deref().unwrap_or("none");
        format!(
            "outcome    {outcome}\nticks      {ticks}\nhash       {hash}\nsignature  {signature}"
        )
    }
}
