//! HTTP for a relay that stands alone, by hyper: the relay's own pages, and a game's files.

mod folder;
mod game;
mod proxies;

use std::cell::Cell;
use std::convert::Infallible;
use std::io;
use std::rc::Rc;
use std::time::Duration;

use http::header::RETRY_AFTER;
use http::{Request, Response, StatusCode};
use http_body_util::{BodyExt, Either};
use hyper::body::{Body, Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::Notify;
use tokio::task::spawn_local;
use tokio::time::sleep;

pub(in crate::server) use self::folder::WebFolder;
use self::game::Route;
pub(in crate::server) use self::proxies::Proxies;
use super::page::{self, MAX_HEAD_BYTES, Page};
use super::routes::{self, Caller, Site};
use crate::server::gate::{Gate, Pass};
use crate::wire::Fault;
use crate::wire::websocket::{self, Duplex, Socket};

const MAX_DOWNLOADS: usize = 256;
pub(crate) const MAX_DOWNLOADS_PER_ADDRESS: usize = 32;

/// A download ends if a chunk takes longer than its time.
const CHUNK_BYTES: usize = 64 * 1024;
const CHUNK_TIME: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, Default)]
pub(in crate::server) struct WebSettings {
    pub(in crate::server) folder: Option<WebFolder>,
    pub(in crate::server) proxies: Proxies,
}

#[derive(Clone)]
pub(super) struct WebServer {
    settings: Rc<WebSettings>,
    /// Downloads are counted apart, so that they can't keep players out.
    downloads: Gate,
}

/// One connection's request and its answer.
struct Exchange {
    server: WebServer,
    site: Rc<Site>,
    /// The other end of the connection, and once the request is read, whoever sent that.
    caller: Cell<Caller>,
    is_websocket: Cell<bool>,
    download: Cell<Option<Pass>>,
    /// Notified when a download starts, and for each of its chunks.
    progress: Notify,
}

impl WebServer {
    pub(super) fn new(settings: WebSettings) -> Self {
        let downloads = Gate::new(MAX_DOWNLOADS, MAX_DOWNLOADS_PER_ADDRESS);
        Self { settings: Rc::new(settings), downloads }
    }

    pub(super) async fn answer(
        &self,
        site: Rc<Site>,
        stream: Box<dyn Duplex>,
        caller: Caller,
    ) -> Result<Option<(Socket, Caller)>, Fault> {
        let exchange = Rc::new(Exchange {
            server: self.clone(),
            site,
            caller: Cell::new(caller),
            is_websocket: Cell::new(false),
            download: Cell::new(None),
            progress: Notify::new(),
        });
        let mut running = Box::pin(exchange.clone().run(stream));
        tokio::select! {
            result = &mut running => return result,
            () = exchange.progress.notified() => {}
        }
        // A download may take longer than a handshake, so it goes on by itself.
        spawn_local(async move {
            let result = tokio::select! {
                result = running => result.map(drop),
                () = exchange.stall() => Err(Fault::Broken("it has stalled".into())),
            };
            if let Err(fault) = result {
                tracing::debug!(from = %exchange.caller.get().ip, "a download failed: {fault}");
            }
        });
        Ok(None)
    }
}

impl Exchange {
    async fn run(
        self: Rc<Self>,
        stream: Box<dyn Duplex>,
    ) -> Result<Option<(Socket, Caller)>, Fault> {
        // To hyper, a request that is too long ends early. It then closes the connection.
        let (reader, writer) = tokio::io::split(stream);
        let bounded = tokio::io::join(reader.take(MAX_HEAD_BYTES), writer);
        let exchange = self.clone();
        let service = service_fn(move |request| exchange.clone().respond(request));
        let connection = http1::Builder::new()
            .half_close(true)
            .max_buf_size(CHUNK_BYTES)
            .title_case_headers(true)
            .auto_date_header(false)
            .serve_connection(TokioIo::new(bounded), service);
        let parts = connection.without_shutdown().await.map_err(Fault::broken)?;

        let (reader, writer) = parts.io.into_inner().into_inner();
        let mut stream = reader.into_inner().unsplit(writer);
        if self.is_websocket.get() {
            let socket = websocket::accepted(stream, parts.read_buf.into()).await;
            return Ok(Some((socket, self.caller.get())));
        }
        stream.shutdown().await.map_err(Fault::broken)?;
        Ok(None)
    }

    async fn respond(
        self: Rc<Self>,
        request: Request<Incoming>,
    ) -> Result<Response<Either<String, impl Body<Data = Bytes, Error = io::Error>>>, Infallible>
    {
        let request = request.map(drop);
        let WebSettings { folder, proxies } = &*self.server.settings;
        let caller = proxies.client(self.caller.get(), request.headers());
        self.caller.set(caller);
        let page = match (self.site.route(&request, caller), folder) {
            (Some(page), _) => page,
            (None, None) => routes::without_game(request.uri().path()),
            (None, Some(folder)) => match game::route(&self.site.url, request.uri(), caller) {
                Route::Page(page) => page,
                Route::File(path) => match self.download(folder, path, &request).await {
                    Ok(file) => return Ok(file.map(Either::Right)),
                    Err(refusal) => refusal,
                },
            },
        };
        self.is_websocket.set(page.status() == StatusCode::SWITCHING_PROTOCOLS);
        Ok(page.map(Either::Left))
    }

    async fn download(
        self: &Rc<Self>,
        folder: &WebFolder,
        path: &str,
        request: &Request<()>,
    ) -> Result<Response<impl Body<Data = Bytes, Error = io::Error> + use<>>, Page> {
        let Some(pass) = self.server.downloads.enter(Some(self.caller.get().ip.into())) else {
            let busy = page::text(StatusCode::SERVICE_UNAVAILABLE, "The relay is busy. Try again.");
            return Err(page::with(busy, RETRY_AFTER, "5"));
        };
        self.download.set(Some(pass));
        self.progress.notify_one();
        let file = folder.open(path, request, CHUNK_BYTES).await.ok_or_else(page::not_found)?;
        let exchange = self.clone();
        Ok(file.map(|body| body.inspect_frame(move |_| exchange.progress.notify_one())))
    }

    /// Ends once a download has made no progress for too long.
    async fn stall(&self) {
        loop {
            tokio::select! {
                () = self.progress.notified() => {}
                () = sleep(CHUNK_TIME) => return,
            }
        }
    }
}
