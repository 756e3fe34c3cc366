//! The thread that runs a node's endpoint and its connections.

use std::io;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use iroh::Endpoint;
use iroh::endpoint::{Builder, Incoming};
use tokio::runtime::Handle;
use tokio::sync::{oneshot, watch};
use tokio::time::timeout;

/// How long a node that stops waits for its last stream messages to arrive, and then for QUIC's
/// goodbyes.
const FLUSH_TIME: Duration = Duration::from_millis(500);
const GOODBYE_TIME: Duration = Duration::from_millis(200);

/// Dropping it stops the thread, and waits for that.
#[derive(Debug)]
pub(crate) struct Driver {
    pub(crate) endpoint: Endpoint,
    pub(crate) tasks: Tasks,
    stop: Option<oneshot::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

/// Starts tasks that a stopping node waits for.
#[derive(Clone, Debug)]
pub(crate) struct Tasks {
    runtime: Handle,
    /// Each task holds one of its receivers.
    running: watch::Sender<()>,
}

impl Tasks {
    pub(crate) fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        let running = self.running.subscribe();
        self.runtime.spawn(async move {
            task.await;
            drop(running);
        });
    }
}

impl Driver {
    /// Returns once the sockets are bound. `answer` gets everyone who calls.
    pub(crate) fn start(
        builder: Builder,
        answer: impl Fn(Incoming, &Tasks) + Send + 'static,
    ) -> io::Result<Self> {
        let (started, outcome) = mpsc::channel();
        let (stop, stopped) = oneshot::channel();
        // The runtime is made and dropped on the thread, as the caller may be inside another one.
        let run = move || {
            let runtime = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
                Ok(runtime) => runtime,
                Err(error) => return drop(started.send(Err(error))),
            };
            let tasks =
                Tasks { runtime: runtime.handle().clone(), running: watch::Sender::new(()) };
            runtime.block_on(async {
                match builder.bind().await {
                    Ok(endpoint) => {
                        let _ = started.send(Ok((endpoint.clone(), tasks.clone())));
                        serve(&endpoint, &tasks, answer, stopped).await;
                    }
                    Err(error) => drop(started.send(Err(io::Error::other(format!("{error:#}"))))),
                }
            });
            runtime.shutdown_background();
        };
        let thread = thread::Builder::new().name("lockstride-iroh".into()).spawn(run)?;
        let (endpoint, tasks) = outcome.recv().map_err(io::Error::other)??;
        Ok(Self { endpoint, tasks, stop: Some(stop), thread: Some(thread) })
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.stop = None;
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

async fn serve(
    endpoint: &Endpoint,
    tasks: &Tasks,
    answer: impl Fn(Incoming, &Tasks),
    stopped: oneshot::Receiver<()>,
) {
    let accept = async {
        while let Some(incoming) = endpoint.accept().await {
            answer(incoming, tasks);
        }
    };
    tokio::select! {
        _ = stopped => {}
        () = accept => {}
    }
    let _ = timeout(FLUSH_TIME, tasks.running.closed()).await;
    let _ = timeout(GOODBYE_TIME, endpoint.close()).await;
}
