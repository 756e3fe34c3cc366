//! A thread that gets a port from the router, keeps it, and gives it back.

mod lease;
mod pcp;
mod route;
mod upnp;

use std::net::SocketAddr;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use self::lease::Lease;
use crate::NoPort;
use crate::reach::Mapping;
use crate::wire::first;

const RETRY_INTERVAL: Duration = Duration::from_secs(60);

/// How long a relay that stops gives the router to take the port back.
const RELEASE_TIME: Duration = Duration::from_millis(500);

/// Dropping it gives the port back.
#[derive(Debug)]
pub(super) struct Mapper {
    mapping: watch::Receiver<Mapping>,
    stop: watch::Sender<bool>,
    thread: Option<JoinHandle<()>>,
}

impl Mapper {
    pub(super) fn start(listening: SocketAddr) -> Self {
        let (report, mapping) = watch::channel(Mapping::Asking);
        let (stop, stopped) = watch::channel(false);
        let thread = thread::Builder::new().name("lockstride-port".into()).spawn(move || {
            let Ok(runtime) = tokio::runtime::Builder::new_current_thread().enable_all().build()
            else {
                return;
            };
            // A request under way is not cut short at once, as it may have mapped a port.
            let overdue = async {
                until_stopped(&stopped).await;
                sleep(RELEASE_TIME).await;
            };
            runtime.block_on(first(keep_mapped(listening, &report, &stopped), overdue));
        });
        Self { mapping, stop, thread: thread.ok() }
    }

    pub(super) fn mapping(&self) -> Mapping {
        let has_thread_failed = self.mapping.has_changed().is_err();
        if has_thread_failed { Mapping::Failed(NoPort::NoAnswer) } else { *self.mapping.borrow() }
    }
}

impl Drop for Mapper {
    fn drop(&mut self) {
        self.stop.send_replace(true);
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

async fn keep_mapped(
    listening: SocketAddr,
    report: &watch::Sender<Mapping>,
    stopped: &watch::Receiver<bool>,
) {
    let mut held: Option<Lease> = None;
    loop {
        let result = match held.take() {
            Some(lease) => lease.renew().await,
            None => Lease::ask(listening).await,
        };
        let (mapping, pause) = match result {
            Ok(lease) => {
                let lease = held.insert(lease);
                (lease.mapping(), lease.time_to_renewal())
            }
            Err(why) => (Mapping::Failed(why), RETRY_INTERVAL),
        };
        if report.send_replace(mapping) != mapping {
            tracing::info!(?mapping, "asked the router for a port");
        }
        if timeout(pause, until_stopped(stopped)).await.is_ok() {
            break;
        }
    }
    if let Some(lease) = held {
        lease.release().await;
    }
}

async fn until_stopped(stopped: &watch::Receiver<bool>) {
    let _ = stopped.clone().wait_for(|&is_stopped| is_stopped).await;
}
