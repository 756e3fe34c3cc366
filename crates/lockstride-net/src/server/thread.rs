//! The relay's thread, from its start to its orderly end.

use std::io;
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use quinn::Endpoint;
use tokio::net::TcpListener;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::{LocalSet, spawn_local};
use tokio::time::timeout;

use super::certificate::Certificates;
use super::http::{HttpServer, Site};
use super::hub::{Hub, Service};
use super::message::ThreadMessage;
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
    pub(super) service: Box<dyn Service>,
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
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        let runtime = runtime.max_blocking_threads(FILE_THREADS).enable_all().build()?;
        LocalSet::new().block_on(&runtime, async {
            let Sockets { tcp, udp, .. } = self.sockets;
            let listener = TcpListener::from_std(tcp)?;
            let endpoint = quic::endpoint(udp, &self.keys, &self.certificates, self.idle_time)?;
            let hub = Rc::new(Hub::new(self.service));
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
    hub: &Rc<Hub>,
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

async fn answer(mut messages: UnboundedReceiver<ThreadMessage>, hub: &Rc<Hub>) {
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
