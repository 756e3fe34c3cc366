//! Opens the session that the command line asks for, and plays it in the terminal.

mod input;
mod screen;

use std::error::Error;
use std::process::ExitCode;
use std::time::Duration;

use lockstride::game_loop::{Clock, SystemClock};
use lockstride::{Frame, Notice, Replay, Session};
use towers::{Event, Level, Outcome, Towers};

const USAGE: &str = "usage: towers [--record FILE] solo | host ADDRESS | join INVITE | replay FILE";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let Err(error) = open(&arguments).and_then(run) else { return ExitCode::SUCCESS };
    eprintln!("{error}");
    ExitCode::FAILURE
}

fn open(mut arguments: &[&str]) -> Result<Session<Towers>, Box<dyn Error>> {
    let mut builder = Session::builder();
    if let ["--record", file, rest @ ..] = arguments {
        (builder, arguments) = (builder.record(file), rest);
    }
    Ok(match *arguments {
        ["solo"] => builder.solo(Level::default())?,
        ["host", address] => builder.seats(2).host(address, Level::default())?,
        ["join", invite] => builder.join(invite)?,
        ["replay", file] => builder.replay(&Replay::read(file)?)?,
        _ => return Err(USAGE.into()),
    })
}

fn run(mut session: Session<Towers>) -> Result<(), Box<dyn Error>> {
    screen::open(&session.invite().map(|it| format!("towers join {it}")).unwrap_or_default());
    let played = play(&mut session);
    screen::close();
    let result = match session.outcome() {
        Some(Outcome::Won) => "The gate has held",
        Some(Outcome::Lost) => "The gate has fallen",
        None => "No result",
    };
    println!("{result} at tick {}, with hash {:016x}.", session.tick(), session.hash());
    played
}

fn play(session: &mut Session<Towers>) -> Result<(), Box<dyn Error>> {
    let (clock, lines) = (SystemClock::new(), input::lines());
    let mut news = input::HELP.to_owned();
    while !session.status().is_over() {
        for line in lines.try_iter() {
            news = input::obey(&line, session).err().map(|it| it.to_string()).unwrap_or_default();
            screen::prompt();
        }
        let frame = session.update(clock.now())?;
        news = latest_news(&frame).unwrap_or(news);
        screen::draw(&frame, &news)?;
        clock.sleep(Duration::from_millis(30));
    }
    Ok(())
}

fn latest_news(frame: &Frame<Towers>) -> Option<String> {
    let events = frame.events().filter_map(|emitted| match emitted.event {
        Event::Refused(seat, reason) => (Some(seat) == frame.seat()).then_some(reason),
        Event::Breach => Some("a creep is through the gate"),
    });
    let notices = frame.notices().iter().filter(|it| !matches!(it, Notice::CommandRan { .. }));
    events.map(String::from).chain(notices.map(Notice::to_string)).last()
}
