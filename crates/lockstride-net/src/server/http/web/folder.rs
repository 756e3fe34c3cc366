//! The folder of a game for browsers: which of its files may be sent. tower-http sends them.
//!
//! Files are read as they are asked for, so a new build needs no restart, and on other threads, so
//! a slow disk delays no turn.

use std::ffi::OsStr;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use http::header::{self, HeaderMap, HeaderValue};
use http::{Request, Response};
use percent_encoding::percent_decode_str;
use tokio::task::spawn_blocking;
use tower_http::services::ServeFile;
use tower_http::services::fs::ServeFileSystemResponseBody;

use crate::server::http::page;

pub(super) const INDEX_PATH: &str = "/index.html";

#[derive(Clone, Debug)]
pub(in crate::server) struct WebFolder(Arc<Path>);

impl WebFolder {
    pub(in crate::server) fn new(path: PathBuf) -> Self {
        Self(path.into())
    }

    pub(in crate::server) fn check(&self) -> Result<(), String> {
        match self.find(INDEX_PATH) {
            Some(_) => Ok(()),
            None => Err(format!("{} has no index.html that can be read", self.0.display())),
        }
    }

    /// The answer with the file at a URL's path, if there is one to send.
    pub(super) async fn open(
        &self,
        url_path: &str,
        request: &Request<()>,
        chunk_bytes: usize,
    ) -> Option<Response<ServeFileSystemResponseBody>> {
        let (folder, url_path) = (self.clone(), url_path.to_owned());
        let file = spawn_blocking(move || folder.find(&url_path)).await.ok()??;

        // No ranges and no dates: only a file's tag tells two builds of one second apart.
        let mut narrowed = Request::new(());
        *narrowed.method_mut() = request.method().clone();
        for name in [header::ACCEPT_ENCODING, header::IF_NONE_MATCH] {
            for value in request.headers().get_all(&name) {
                narrowed.headers_mut().append(&name, value.clone());
            }
        }
        let mut response = file.with_buf_chunk_size(chunk_bytes).try_call(narrowed).await.ok()?;
        complete(response.headers_mut());
        Some(response)
    }

    /// A file with its packed copies. An older copy is left from an earlier build.
    fn find(&self, url_path: &str) -> Option<ServeFile> {
        let path = self.0.join(relative(url_path)?);
        let modified = self.modified(&path)?;
        let has_copy = |ending| self.modified(&path.with_added_extension(ending)) >= Some(modified);
        let mut file = ServeFile::new(&path);
        if has_copy("br") {
            file = file.precompressed_br();
        }
        if has_copy("gz") {
            file = file.precompressed_gzip();
        }
        Some(file)
    }

    /// None unless it is an ordinary file that can be read, and no link to one that is hidden or
    /// outside the folder.
    fn modified(&self, path: &Path) -> Option<SystemTime> {
        let (root, path) = (self.0.canonicalize().ok()?, path.canonicalize().ok()?);
        let is_hidden = |name: &OsStr| name.as_encoded_bytes().starts_with(b".");
        if path.strip_prefix(root).ok()?.iter().any(is_hidden) || !path.is_file() {
            return None;
        }
        let metadata = File::open(path).ok()?.metadata().ok()?;
        Some(metadata.modified().unwrap_or(UNIX_EPOCH))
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

fn complete(headers: &mut HeaderMap) {
    headers.remove(header::ACCEPT_RANGES);
    headers.remove(header::LAST_MODIFIED);
    page::add_common_headers(headers);
    // A browser asks each time whether its copy is current: peers must run the same build.
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    headers.insert(header::VARY, HeaderValue::from_static("Accept-Encoding"));
    // A browser would otherwise read text in its locale's encoding.
    if let Some(kind) = headers.get_mut(header::CONTENT_TYPE)
        && kind.as_bytes().starts_with(b"text/")
        && let Ok(as_utf8) =
            HeaderValue::from_bytes(&[kind.as_bytes(), b"; charset=utf-8"].concat())
    {
        *kind = as_utf8;
    }
}
