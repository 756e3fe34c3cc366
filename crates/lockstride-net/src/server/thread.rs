//! The relay's thread, from its start to its orderly end.
//!
//! It accepts connections and answers HTTP. With one shard it does all the rest too. With more, as
//! many workers do that, and any of them may run any connection or shard.

use std::future::pending;
use std::io;
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tokio::runtime;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::{Notify, watch};
use tokio::task::{LocalSet, spawn_local};
use tokio::time::timeout;

use super::certificate::Certificates;
use super::http::{HttpServer, Site};
use super::hub::Hub;
use super::interfaces::OwnAddresses;
use super::listener::Listener;
use super::message::ThreadMessage;
use super::quic::Quic;
use super::service::Service;
use super::sockets::Sockets;
use super::{MetricsAccess, RelayKeys, local};
use crate::RelayUrl;
use crate::wire::websocket;

/// How long a stopping relay waits for its last stream messages to arrive.
const FLUSH_TIME: Duration = Duration::from_secs(1);

/// How many threads may read the files that browsers ask for.
const FILE_THREADS: usize = 2;

pub(super) struct Setup {
    pub(super) url: RelayUrl,
    pub(super) http: HttpServer,
    pub(super) sockets: Sockets,
    /// Some if the URL is to follow this machine to other networks.
    pub(super) own_addresses: Option<watch::Sender<OwnAddresses>>,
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
            let Sockets { tcp, udp, address } = self.sockets;
            let udp_lost = Rc::new(Notify::new());
            let listener = Listener::new(tcp, udp_lost.clone())?;
            let quic =
                udp.map(|udp| Quic::new(udp, &self.keys, &self.certificates, self.idle_time));
            let mut quic = quic.transpose()?;
            if let Some(current) = self.own_addresses {
                spawn_local(OwnAddresses::follow(address.ip(), current));
            }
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
            let udp = async {
                match &mut quic {
                    Some(quic) => quic.serve(&hub, &udp_lost).await,
                    None => pending().await,
                }
            };
            serve(&hub, tcp, udp, messages).await;

            let _ = timeout(FLUSH_TIME, hub.close_all()).await;
            if let Some(quic) = quic {
                quic.close().await;
            }
            Ok(())
        })
    }
}

/// Runs until it is asked to stop.
async fn serve(
    hub: &Arc<Hub>,
    tcp: impl Future<Output = ()>,
    udp: impl Future<Output = ()>,
    messages: UnboundedReceiver<ThreadMessage>,
) {
    tokio::select! {
        biased;
        () = hub.keep_time() => {}
        () = answer(messages, hub) => {}
        () = udp => {}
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
