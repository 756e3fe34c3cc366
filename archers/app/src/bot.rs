//! `archers bot`: one seat, over the real network, in real time.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use archers_rules::{Battle, Setup};
use lockstride::game_loop::{Clock, SystemClock};
use lockstride::net::RelayUrl;
use lockstride::{Notice, Refusal, Rng, Session, SessionBuilder, SessionError, Status};

use crate::files::Files;
use crate::output;
use crate::player::Player;
use crate::scenario::Scenario;
use crate::seat_file::SeatFile;

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The URL that the relay printed, or a host's invite
    #[arg(required_unless_present = "host")]
    url: Option<String>,
    /// Host the match at this address instead, such as 127.0.0.1:0, and print its invite
    #[arg(long, value_name = "HOST:PORT", conflicts_with_all = ["url", "room", "seat", "ticket"])]
    host: Option<String>,
    /// Another relay, on which the match goes on if the first is gone for good; may be repeated
    #[arg(long = "fallback", value_name = "URL")]
    fallbacks: Vec<String>,
    /// Leave the match at this tick, as a player who quits
    #[arg(long, value_name = "TICK")]
    leave_at: Option<u64>,
    /// The room to play in. The first to name it creates it, from its own flags
    #[arg(long, value_name = "NAME")]
    room: Option<String>,
    /// Enter with this ticket, which names the room
    #[arg(long, env = "ARCHERS_TICKET", hide_env_values = true, value_name = "JWT")]
    ticket: Option<String>,
    #[command(flatten)]
    scenario: Scenario,
    #[command(flatten)]
    files: Files,
    /// Keeps the seat token, so that the same command rejoins after a crash
    #[arg(long, value_name = "FILE")]
    seat: Option<PathBuf>,
    /// Print the figures as JSON, and nothing else, on standard output
    #[arg(long)]
    json: bool,
}

enum Ending {
    Finished { agreed: bool },
    Left,
}

/// Gives the checks that failed.
pub(crate) fn run(args: &Args) -> Result<Vec<String>> {
    let mut seat_file = args.seat.as_deref().map(SeatFile::open).transpose()?;
    let rejoins_by =
        seat_file.as_ref().filter(|it| it.token().is_some()).map(|it| it.path().to_owned());
    let mut session = open(args, seat_file.as_ref())?;
    let mut player = Player::new(Rng::stream(args.scenario.seed, std::process::id().into()));
    let (clock, bar) = (SystemClock::new(), output::progress(args.scenario.ticks, args.json));
    let (mut is_in_room, mut is_seated) = (false, false);
    if let Some(invite) = session.invite().filter(|_| args.host.is_some()) {
        bar.suspend(|| eprintln!("hosting at {invite}"));
    }
    let mut known_invite = session.invite().map(String::from);
    let ending = loop {
        let now = clock.now();
        match session.update(now).map(|frame| frame.status()) {
            Ok(Status::Finished { agreed, .. }) => {
                player.play(&mut session, now, 0);
                break Ok(Ending::Finished { agreed });
            }
            Ok(status) => bar.set_message(describe(status)),
            Err(error) => break Err(error),
        }
        for news in session.frame().notices().iter().filter_map(news) {
            bar.suspend(|| eprintln!("{news}"));
        }
        if let Some(invite) = session.invite().filter(|&it| Some(it) != known_invite.as_deref()) {
            // As when its machine has changed its network.
            if args.host.is_some() && session.reach().is_some() {
                bar.suspend(|| eprintln!("the invite is now {invite}"));
            }
            known_invite = Some(invite.into());
        }
        if args.leave_at.is_some_and(|tick| session.current().is_some() && session.tick() >= tick) {
            session.leave();
            break Ok(Ending::Left);
        }
        if let Some((file, token)) = seat_file.as_mut().zip(session.seat_token()) {
            file.store(Some(token))?;
        }
        if session.status() == Status::Lobby && !std::mem::replace(&mut is_in_room, true) {
            bar.suspend(|| eprintln!("waiting in the room"));
        }
        if let Some(seat) = session.seat().filter(|_| session.current().is_some() && !is_seated) {
            bar.suspend(|| eprintln!("playing {seat} from tick {}", session.tick()));
            is_seated = true;
        }
        let ticks = session.setup().and_then(Setup::tick_limit);
        let ticks_left = ticks.unwrap_or(u64::MAX).saturating_sub(session.tick());
        player.play(&mut session, now, ticks_left);
        ticks.inspect(|&ticks| bar.set_length(ticks));
        bar.set_position(session.tick());
        clock.sleep(FRAME.saturating_sub(clock.now() - now));
    };
    drop(bar);
    let failure = match ending {
        Err(error @ SessionError::Refused(_)) if !is_seated => {
            return Err(refusal(&error, rejoins_by));
        }
        Err(error) if session.current().is_none() => return Err(refusal(&error, rejoins_by)),
        Err(error) => Some(error.to_string()),
        Ok(ending) => {
            seat_file.as_mut().map_or(Ok(()), |file| file.store(None))?;
            match ending {
                Ending::Left | Ending::Finished { agreed: true } => None,
                _ if session.is_disputed() => {
                    Some("the match is disputed: its replay can show whose state was right".into())
                }
                _ if session.is_fork() => {
                    Some("the match ended as a fork: other players may have another end".into())
                }
                _ => Some("the players did not confirm the same final hash".into()),
            }
        }
    };
    let figures = [player.figures(&session)];
    output::print(&figures[0], &output::peer_table(&figures), args.json)?;
    player.desyncs.iter().for_each(|desync| eprintln!("{desync}"));
    Ok(failure.into_iter().chain(player.mishaps).collect())
}

fn open(args: &Args, seat_file: Option<&SeatFile>) -> Result<Session<Battle>> {
    let url = args.url.as_deref().map(str::parse::<RelayUrl>).transpose()?;
    let mut builder = args.files.reporting(Session::builder().name("bot").keep_previous(false));
    for fallback in &args.fallbacks {
        builder = builder.fallback(fallback.parse::<RelayUrl>().context("--fallback")?);
    }
    args.files.make_report_folder()?;
    let builder = args.ticket.iter().fold(builder, SessionBuilder::ticket);
    let Some(url) = url else {
        let builder = args.scenario.describe(args.files.recording(builder));
        return Ok(builder.host(args.host.as_deref().unwrap_or_default(), args.scenario.setup()?)?);
    };
    let url = args.room.as_deref().map_or(url.clone(), |room| url.with_room(room));
    let Some(token) = seat_file.and_then(SeatFile::token) else {
        let builder = args.scenario.describe(args.files.recording(builder));
        return Ok(builder.join_or_create(url, args.scenario.setup()?)?);
    };
    let files = args.files.after_crash();
    if let Some(path) = files.record.as_ref().filter(|_| files.record != args.files.record) {
        eprintln!("recording into {}", path.display());
    }
    Ok(files.recording(builder).seat_token(token).join(url)?)
}

fn refusal(error: &SessionError, rejoins_by: Option<PathBuf>) -> anyhow::Error {
    match (error, rejoins_by) {
        (SessionError::Refused(Refusal::WrongRoom), Some(path)) => {
            anyhow!("{} is another room's seat file: give this room one of its own", path.display())
        }
        (
            SessionError::Refused(
                Refusal::Kicked | Refusal::Left | Refusal::Diverged | Refusal::MatchOver,
            ),
            Some(path),
        ) => {
            anyhow!("can't rejoin: {error}; delete {} to take a new seat", path.display())
        }
        (SessionError::Refused(Refusal::WrongToken), Some(path)) => {
            let path = path.display();
            anyhow!(
                "can't rejoin: {error}; give the relay its old keys, or delete {path} to take a new seat"
            )
        }
        (SessionError::Refused(_), Some(path)) => {
            anyhow!("can't rejoin with {}: {error}", path.display())
        }
        _ => anyhow!("{error}"),
    }
}

/// What becomes of the match's relay.
fn news(notice: &Notice) -> Option<String> {
    match notice {
        Notice::Moved { invite: Some(invite), is_host: true, .. } => {
            Some(format!("hosting at {invite}"))
        }
        Notice::Moved { invite: Some(invite), .. } => {
            Some(format!("the match has moved to {invite}"))
        }
        Notice::Forked | Notice::Reunited => Some(notice.to_string()),
        _ => None,
    }
}

fn describe(status: Status) -> &'static str {
    match status {
        Status::Connecting => "connecting",
        Status::Lobby => "waiting for the other players",
        Status::Loading { .. } => "loading the match",
        Status::CatchingUp { .. } => "catching up",
        Status::Waiting { .. } => "waiting for a turn",
        Status::Paused { .. } => "paused",
        Status::Reconnecting => "reconnecting",
        Status::Migrating => "moving the match",
        Status::Finishing => "comparing hashes",
        _ => "",
    }
}
