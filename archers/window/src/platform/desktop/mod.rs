//! The desktop: its window, files that the player names, and hosting.

mod storage;

use std::path::{Path, PathBuf};

use archers_rules::{Battle, Setup};
use eframe::egui::{DroppedFileHandle, Ui, ViewportBuilder};
use lockstride::net::{RelayKeys, RelayUrl};
use lockstride::world::map::Map;
use lockstride::{FileError, Replay, Session, SessionBuilder, SessionError};

use super::{NamedMap, Opened, Pending, Wanted};
use crate::home::Home;
use crate::stored::Hosted;
use crate::{App, Options, theme, widgets};
pub(crate) use storage::{Recording, Storage, TicketSlot};

pub(crate) const CAN_HOST: bool = true;

/// Opens the game's window, and returns when it is closed. An error says why there can be none.
pub fn open_window(options: Options) -> Result<(), String> {
    let is_named = |variable| std::env::var_os(variable).is_some_and(|it| !it.is_empty());
    if cfg!(all(unix, not(target_os = "macos"))) && !is_named("DISPLAY") {
        return Err("there is no display".into());
    }
    let viewport = ViewportBuilder::default()
        .with_inner_size(theme::WINDOW)
        .with_min_inner_size(theme::WINDOW / 2.0);
    let native = eframe::NativeOptions { viewport, ..Default::default() };
    eframe::run_native("Archers", native, Box::new(|it| Ok(Box::new(App::new(it, options)))))
        .map_err(|error| format!("the display can't be used ({error})"))
}

/// Starts a relay, and notes in `hosted` what makes the same one again.
pub(crate) fn host(
    builder: SessionBuilder<Battle>,
    hosted: &mut Hosted,
    setup: Setup,
) -> Result<Session<Battle>, SessionError> {
    let keys = RelayKeys::from_bytes(&hosted.keys).unwrap_or_else(|_| RelayKeys::generate());
    hosted.keys = keys.to_bytes();
    let builder = match hosted.advertised.trim() {
        "" => builder,
        name => builder.advertise(name),
    };
    let session = builder.relay_keys(keys).host(&hosted.address, setup)?;
    let url = session.invite().and_then(|invite| invite.parse::<RelayUrl>().ok());
    if let Some((host, url)) = hosted.address.strip_suffix(":0").zip(url) {
        hosted.address = format!("{host}:{}", url.port());
    }
    Ok(session)
}

pub(crate) fn can_copy() -> bool {
    true
}

/// A field for a file's path, which opens it.
pub(crate) fn file_field(
    ui: &mut Ui,
    home: &mut Home,
    path: &mut String,
    what: &str,
    wanted: Wanted,
) {
    widgets::from_right(ui, |ui| {
        let is_clicked = widgets::button(ui, "Open").clicked();
        let field = widgets::field(ui, path, &format!("Path of {what}, or drop it"), 4096);
        if (is_clicked || widgets::is_entered(&field)) && !path.trim().is_empty() {
            home.open(open(typed_path(path), wanted));
        }
    });
}

pub(crate) fn open_dropped(
    file: DroppedFileHandle,
    wanted: Wanted,
) -> Pending<Result<Opened, String>> {
    open(file.path().into(), wanted)
}

fn open(path: PathBuf, wanted: Wanted) -> Pending<Result<Opened, String>> {
    beside(move || match wanted {
        Wanted::Replay => read_replay(&path).map(Opened::Replay),
        Wanted::Map => {
            let map = Map::load(&path).map_err(|error| error.to_string())?;
            Ok(Opened::Map(NamedMap { name: file_name(&path), map }))
        }
    })
}

fn read_replay(path: &Path) -> Result<Replay, String> {
    Replay::read(path).map_err(|error| match error {
        FileError::Io { cause, .. } => format!("{}: {cause}", path.display()),
        _ => format!("{}: {error}", path.display()),
    })
}

/// A path as people type or paste it: in quotes, or from their home folder.
fn typed_path(text: &str) -> PathBuf {
    let text = text.trim().trim_matches(['"', '\'']);
    match text.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => text.strip_prefix("file://").unwrap_or(text).into(),
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

fn beside<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Pending<T> {
    let (pending, finish) = Pending::new();
    std::thread::spawn(move || finish(work()));
    pending
}
