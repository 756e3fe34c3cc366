//! The relay's thread, from its start to its orderly end.
//!
//! It accepts connections and answers HTTP. With one shard it does all the rest too. With more, as
//! many workers do that, and any of them may run any connection or shard.

use std::io;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use quinn::Endpoint;
use tokio::net::TcpListener;
use tokio::runtime;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::{LocalSet, spawn_local};
use tokio::time::timeout;

use super::certificate::Certificates;
use super::http::{HttpServer, Site};
use super::hub::Hub;
use super::message::ThreadMessage;
use super::service::Service;
use super::sockets::Sockets;
use super::{MetricsAccess, RelayKeys, local, quic};
use crate::RelayUrl;
use crate::wire::{websocket, webtransport};

/// How long a stopping relay waits for its last stream messages to arrive.
const FLUSH_TIME: Duration = Duration::from_secs(1);

/// How long it then gives QUIC to say goodbye.
const GOODBYE_TIME: Duration = Duration::from_millis(20);

/// How many threads may read the files that browsers ask for.
const FILE_THREADS: usize = 2;

pub(super) struct Setup {
    pub(super) url: RelayUrl,
    pub(super) http: HttpServer,
    pub(super) sockets: Sockets,
    pub(super) certificates: Arc<Certificates>,
    /// One for each thread that carries connections.
    pub(super) shards: Vec<Box<dyn Service>>,
    pub(super) keys: RelayKeys,
    pub(super) idle_time: Duration,
    pub(super) metrics_access: MetricsAccess,
}

impl Setup {
    pub(super) fn spawn(self) -> io::Result<(UnboundedSender<ThreadMessage>, JoinHandle<()>)> {
        let (messages, inbox) = unbounded_channel();
        let (started, outcome) = mpsc::channel();
        // The runtime is made and dropped on the thread, as the caller may be inside another one.
        let thread = thread::Builder::new().name("lockstride-relay".into()).spawn(move || {
            let result = self.run(inbox, || drop(started.send(Ok(()))));
            let _ = started.send(result);
        })?;
        outcome.recv().map_err(io::Error::other)??;
        Ok((messages, thread))
    }

    fn run(
        self,
        messages: UnboundedReceiver<ThreadMessage>,
        started: impl FnOnce(),
    ) -> io::Result<()> {
        let mut runtime = match self.shards.len() {
            1 => runtime::Builder::new_current_thread(),
            _ => runtime::Builder::new_multi_thread(),
        };
        runtime.worker_threads(self.shards.len()).thread_name("lockstride-work");
        let runtime = runtime.max_blocking_threads(FILE_THREADS).enable_all().build()?;
        LocalSet::new().block_on(&runtime, async {
            let Sockets { tcp, udp, .. } = self.sockets;
            let listener = TcpListener::from_std(tcp)?;
            let endpoint = quic::endpoint(udp, &self.keys, &self.certificates, self.idle_time)?;
            let hub = Arc::new(Hub::new(self.shards));
            let site = Site {
                hub: hub.clone(),
                tls: self.certificates.tls_config(websocket::ALPN).into(),
                metrics_access: self.metrics_access,
                url: self.url,
                certificates: self.certificates,
            };
            started();
            let tcp = self.http.accept_all(listener, site);
            serve(&hub, tcp, &endpoint, messages).await;

            let _ = timeout(FLUSH_TIME, hub.close_all()).await;
            endpoint.close(webtransport::H3_NO_ERROR, b"");
            let _ = timeout(GOODBYE_TIME, endpoint.wait_idle()).await;
            Ok(())
        })
    }
}

/// Runs until it is asked to stop.
async fn serve(
    hub: &Arc<Hub>,
    tcp: impl Future<Output = ()>,
    endpoint: &Endpoint,
    messages: UnboundedReceiver<ThreadMessage>,
) {
    tokio::select! {
        biased;
        () = hub.keep_time() => {}
        () = answer(messages, hub) => {}
        () = quic::accept_all(endpoint, hub) => {}
        () = tcp => {}
    }
}

async fn answer(mut messages: UnboundedReceiver<ThreadMessage>, hub: &Arc<Hub>) {
    while let Some(message) = messages.recv().await {
        match message {
            ThreadMessage::Connect(line) => drop(spawn_local(local::serve(line, hub.clone()))),
            ThreadMessage::Drain => hub.drain(),
            ThreadMessage::Metrics(reply) => drop(reply.send(hub.metrics())),
            ThreadMessage::Stop | ThreadMessage::Quit => {
                // The host's own peer may have sent its last words just before this.
                tokio::task::yield_now().await;
                if matches!(message, ThreadMessage::Quit) {
                    hub.quit();
                }
                return;
            }
        }
    }
}
