//! Reads the files that the player drops on the page or chooses.

use archers_rules::Board;
use eframe::egui::DroppedFileHandle;
use js_sys::Uint8Array;
use lockstride::Replay;
use lockstride::world::map::Map;
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

use super::script::{self, MAX_BYTES, beside, reason};
use crate::platform::files::{NamedMap, Opened, Pending, Wanted};

pub(crate) fn open_dropped(
    file: DroppedFileHandle,
    wanted: Wanted,
) -> Pending<Result<Opened, String>> {
    beside(async move { open(file.web_file().ok_or("that is no file")?, wanted).await })
}

/// Opens the browser's dialogue, which it allows only just after a click.
pub(crate) fn open_chosen(wanted: Wanted) -> Pending<Result<Opened, String>> {
    let endings = match wanted {
        Wanted::Replay => ".lockstride",
        Wanted::Map => ".tmx,.tmj,.png,.map",
    };
    beside(async move {
        match script::choose(endings).await {
            Some(file) => open(&file, wanted).await,
            None => Ok(Opened::Nothing),
        }
    })
}

async fn open(file: &File, wanted: Wanted) -> Result<Opened, String> {
    let name = file.name();
    match wanted {
        Wanted::Replay => read_replay(file).await.map(Opened::Replay),
        Wanted::Map => {
            let board = read_map(&name, &bytes(file).await?)?;
            Ok(Opened::Map(NamedMap { name, board }))
        }
    }
}

pub(super) async fn read_replay(file: &File) -> Result<Replay, String> {
    Replay::from_bytes(bytes(file).await?).map_err(|error| format!("{}: {error}", file.name()))
}

fn read_map(name: &str, bytes: &[u8]) -> Result<Board, String> {
    match archers_maps::from_file(name, bytes) {
        Some(board) => board.map_err(|error| error.to_string()),
        None => Map::parse(&encoding_rs::UTF_8.decode(bytes).0)
            .map(Board::from)
            .map_err(|error| format!("{name}: {error}")),
    }
}

async fn bytes(file: &File) -> Result<Vec<u8>, String> {
    if file.size() > MAX_BYTES as f64 {
        return Err(format!("{}: a page opens up to 128 MiB", file.name()));
    }
    match JsFuture::from(file.array_buffer()).await {
        Ok(buffer) => Ok(Uint8Array::new(&buffer).to_vec()),
        Err(thrown) => Err(format!("{}: {}", file.name(), reason(thrown))),
    }
}
