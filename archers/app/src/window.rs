//! Opening the game's window, in a build that has one.

use std::path::PathBuf;

use lockstride::Replay;

/// What the window shows first.
#[cfg_attr(not(feature = "window"), expect(dead_code, reason = "there is no window to read it"))]
pub(crate) enum Start {
    Menu,
    Join(String),
    Watch(String),
    Replay(Replay),
}

#[derive(clap::Args)]
pub(crate) struct Invite {
    /// The invite that the host's lobby shows, or a relay's URL with a room
    pub(crate) invite: String,
}

/// For the tests that drive the window.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Keep what the window shows in this file, as JSON
    #[arg(long, value_name = "FILE", hide = true)]
    probe: Option<PathBuf>,
    /// Let a bot play the window's seat
    #[arg(long, hide = true)]
    autopilot: bool,
}

/// Returns when the window is closed. An error says why there can be none.
#[cfg(feature = "window")]
pub(crate) fn open(start: Start, args: &Args) -> Result<(), String> {
    use archers_window::{Launch, Observer, Options};

    let launch = match start {
        Start::Menu => Launch::Menu,
        Start::Join(invite) => Launch::Join(invite),
        Start::Watch(invite) => Launch::Watch(invite),
        Start::Replay(replay) => Launch::Replay(replay),
    };
    let probe = args.probe.clone().map(|path| -> Observer {
        // The reader never sees half a report.
        let draft = path.with_added_extension("draft");
        Box::new(move |report| {
            if let Err(error) =
                std::fs::write(&draft, report).and_then(|()| std::fs::rename(&draft, &path))
            {
                eprintln!("can't write {}: {error}", path.display());
            }
        })
    });
    archers_window::open_window(Options {
        launch,
        probe,
        autopilot: args.autopilot,
        ..Options::default()
    })
}

#[cfg(not(feature = "window"))]
pub(crate) fn open(_: Start, _: &Args) -> Result<(), String> {
    Err("this build has no feature `window`".into())
}
