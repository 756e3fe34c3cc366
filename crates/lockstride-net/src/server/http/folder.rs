//! The folder of a game for browsers: finding a file in it, and sending that.
//!
//! Files are read as they are asked for, so a new build needs no restart, and on other threads, so
//! a slow disk delays no turn.

use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use percent_encoding::percent_decode_str;
use tokio::io::AsyncWriteExt;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use super::Request;
use super::page::{PLAIN_TEXT, Page};
use crate::wire::websocket::Duplex;

pub(super) const INDEX_PATH: &str = "/index.html";

/// A download ends if a chunk takes longer than its time.
const CHUNK_BYTES: u64 = 64 * 1024;
const CHUNK_TIME: Duration = Duration::from_secs(20);

/// The content encodings, best first, each with what a packed copy adds to its file's name.
const ENCODINGS: [(&str, &str); 2] = [("br", "br"), ("gzip", "gz")];

pub(crate) struct WebFolder(PathBuf);

/// A request for a file.
pub(super) struct Download {
    folder: Arc<WebFolder>,
    path: String,
    encodings: Vec<(&'static str, &'static str)>,
    known_tags: String,
    head_only: bool,
}

struct Found {
    file: File,
    metadata: Metadata,
}

impl WebFolder {
    pub(crate) fn open(path: PathBuf) -> Result<Self, String> {
        let folder = Self(path);
        match relative(INDEX_PATH).and_then(|index| folder.find(&index)) {
            Some(_) => Ok(folder),
            None => Err(format!("{} has no index.html that can be read", folder.0.display())),
        }
    }

    pub(super) fn download(self: &Arc<Self>, path: &str, request: &Request<'_>) -> Download {
        Download {
            folder: self.clone(),
            path: path.to_owned(),
            encodings: ENCODINGS.into_iter().filter(|(name, _)| request.accepts(name)).collect(),
            known_tags: request.if_none_match.to_owned(),
            head_only: request.is_head(),
        }
    }

    /// Opens an ordinary file, unless a link leads to one that is hidden or outside the folder.
    fn find(&self, relative: &Path) -> Option<Found> {
        let root = self.0.canonicalize().ok()?;
        let path = root.join(relative).canonicalize().ok()?;
        let is_hidden = |name: &OsStr| name.as_encoded_bytes().starts_with(b".");
        let is_open_to_all = !path.strip_prefix(root).ok()?.iter().any(is_hidden);
        let file = File::open(Some(path).filter(|it| is_open_to_all && it.is_file())?).ok()?;
        Some(Found { metadata: file.metadata().ok()?, file })
    }
}

impl Download {
    pub(super) async fn send(self, stream: &mut impl Duplex) -> io::Result<()> {
        let head_only = self.head_only;
        let (page, body) = spawn_blocking(move || self.answer()).await?;
        let (mut chunk, mut body) = (page.to_bytes(head_only), body.filter(|_| !head_only));
        while !chunk.is_empty() {
            timeout(CHUNK_TIME, stream.write_all(&chunk)).await??;
            chunk.clear();
            let Some(mut rest) = body else { break };
            let read = move || {
                rest.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk).map(|_| (chunk, Some(rest)))
            };
            (chunk, body) = spawn_blocking(read).await??;
        }
        timeout(CHUNK_TIME, stream.shutdown()).await?
    }

    fn answer(&self) -> (Page, Option<io::Take<File>>) {
        let found = relative(&self.path).and_then(|name| Some((self.folder.find(&name)?, name)));
        let Some((plain, name)) = found else { return (Page::not_found(), None) };
        let packed = self.encodings.iter().find_map(|&(encoding, extension)| {
            let packed = self.folder.find(&name.with_added_extension(extension))?;
            // An older one is left from an earlier build.
            (packed.modified() >= plain.modified()).then_some((packed, Some(encoding)))
        });
        let (found, encoding) = packed.unwrap_or((plain, None));

        let bytes = found.metadata.len();
        let tag = format!("\"{:x}-{bytes:x}\"", found.modified().as_nanos());
        let is_known = self.known_tags.contains(&tag);
        // A browser asks each time whether its copy is current: peers must run the same build.
        let page = Page::head(if is_known { "304 Not Modified" } else { "200 OK" })
            .with("Cache-Control", "no-cache")
            .with("ETag", &tag)
            .with("Vary", "Accept-Encoding");
        if is_known {
            return (page, None);
        }
        let page = page
            .with("Content-Type", content_type(&name))
            .with("Content-Length", &bytes.to_string());
        let page = encoding.iter().fold(page, |page, name| page.with("Content-Encoding", name));
        (page, Some(found.file.take(bytes)))
    }
}

impl Found {
    fn modified(&self) -> Duration {
        let time = self.metadata.modified().unwrap_or(UNIX_EPOCH);
        time.duration_since(UNIX_EPOCH).unwrap_or_default()
    }
}

/// A URL's path as one within a folder. No name in it may be hidden, or mean more than a name on
/// any system.
fn relative(url_path: &str) -> Option<PathBuf> {
    let path = percent_decode_str(url_path).decode_utf8().ok()?;
    let is_name = |name: &&str| {
        !name.is_empty()
            && !name.starts_with('.')
            && !name.contains(|c: char| c.is_control() || c == '\\' || c == ':')
    };
    path.strip_prefix('/')?.split('/').map(|name| Some(name).filter(is_name)).collect()
}

fn content_type(path: &Path) -> &'static str {
    match &*path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase() {
        "html" => "text/html; charset=utf-8",
        "js" | "mjs" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "txt" => PLAIN_TEXT,
        "wasm" => "application/wasm",
        "json" => "application/json",
        "webmanifest" => "application/manifest+json",
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "webp" => "image/webp",
        "avif" => "image/avif",
        "svg" => "image/svg+xml",
        "ico" => "image/vnd.microsoft.icon",
        "ogg" | "opus" => "audio/ogg",
        "mp3" => "audio/mpeg",
        "wav" => "audio/wav",
        "mp4" => "video/mp4",
        "webm" => "video/webm",
        "ttf" => "font/ttf",
        "otf" => "font/otf",
        "woff" => "font/woff",
        "woff2" => "font/woff2",
        _ => "application/octet-stream",
    }
}
