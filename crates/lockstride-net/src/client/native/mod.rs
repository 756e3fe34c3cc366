//! A client on this process's own sockets.

mod background;
mod dial;
mod trust;

use std::sync::{Arc, mpsc};
use std::time::Duration;

use lockstride_proto::TransportError;
pub(super) use tokio::time::sleep;

use self::background::Background;
pub(super) use self::dial::Dialer;
pub use self::trust::TrustError;
use crate::line::FarEnd;

/// Runs a client's connections on the shared thread. Dropping it waits for the latest to end.
#[derive(Default)]
pub(super) struct Tasks {
    /// Disconnects when the latest task has ended.
    latest: Option<mpsc::Receiver<()>>,
    background: Option<Arc<Background>>,
}

const DROP_WAIT: Duration = Duration::from_millis(500);

impl Tasks {
    pub(super) fn spawn<F>(&mut self, line: FarEnd, run: impl FnOnce(FarEnd) -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let background = match self.background.take().map_or_else(Background::shared, Ok) {
            Ok(background) => background,
            Err(error) => {
                let reason = format!("could not start the network's thread: {error}");
                return line.fail(TransportError::new(reason));
            }
        };
        let ((running, latest), run) = (mpsc::channel(), run(line));
        background.spawn(async move {
            run.await;
            // Lets QUIC send its goodbye before a dropped client stops the thread.
            tokio::task::yield_now().await;
            drop(running);
        });
        (self.latest, self.background) = (Some(latest), Some(background));
    }
}

impl Drop for Tasks {
    fn drop(&mut self) {
        if let Some(latest) = &self.latest {
            let _ = latest.recv_timeout(DROP_WAIT);
        }
    }
}
