//! A peer's transport to a relay on the network.

mod background;
mod dial;
mod trust;

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use lockstride_proto::{Channel, Transport, TransportError, TransportEvent};

use self::background::Background;
use self::dial::Target;
pub use self::trust::TrustError;
use crate::line::{FarEnd, Line};
use crate::{Carrier, RelayUrl};

/// A [`Transport`] to the relay at a URL.
///
/// It tries WebTransport, and falls back to WebSocket when UDP gets no answer. All the clients in
/// a process share one thread, which ends with the last of them. No method blocks, but dropping a
/// client waits up to half a second for its last stream messages to arrive, so that a process can
/// leave a match and exit.
pub struct Client {
    target: Target,
    line: Option<Line>,
    /// What the latest connection that was made ran over.
    carrier: Arc<Mutex<Option<Carrier>>>,
    /// Disconnects when the task of the latest line has ended.
    task: Option<mpsc::Receiver<()>>,
    background: Option<Arc<Background>>,
}

const DROP_WAIT: Duration = Duration::from_millis(500);

impl Client {
    /// Makes a client, which does nothing until [`Transport::connect`]. The URL's room is ignored.
    pub fn new(url: RelayUrl) -> Self {
        let target = Target { url, only: None, extra_roots: Vec::new() };
        Self { target, line: None, carrier: Arc::default(), task: None, background: None }
    }

    /// Uses this carrier and no other.
    #[must_use]
    pub fn only(mut self, carrier: Carrier) -> Self {
        self.target.only = Some(carrier);
        self
    }

    /// Trusts the CAs in this PEM text beside the system's, where the URL pins no key.
    ///
    /// # Errors
    /// If the text holds no certificate, or a malformed one.
    pub fn trust(mut self, pem: &[u8]) -> Result<Self, TrustError> {
        self.target.extra_roots.extend(trust::parse_roots(pem)?);
        Ok(self)
    }

    /// What the latest connection that was made runs over.
    pub fn carrier(&self) -> Option<Carrier> {
        *self.carrier.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Transport for Client {
    fn connect(&mut self) {
        let (line, far_end) = Line::new();
        self.line = Some(line);
        let background = match self.background.take().map_or_else(Background::shared, Ok) {
            Ok(background) => background,
            Err(error) => {
                let reason = format!("could not start the network's thread: {error}");
                return far_end.fail(TransportError::new(reason));
            }
        };
        let (running, task) = mpsc::channel();
        let run = run(self.target.clone(), self.carrier(), self.carrier.clone(), far_end);
        background.spawn(async move {
            run.await;
            // Lets QUIC send its goodbye before a dropped client stops the thread.
            tokio::task::yield_now().await;
            drop(running);
        });
        self.task = Some(task);
        self.background = Some(background);
    }

    fn send(&mut self, channel: Channel, message: &[u8]) {
        if let Some(line) = &self.line {
            line.send(channel, message);
        }
    }

    fn poll(&mut self) -> Option<TransportEvent> {
        self.line.as_mut()?.poll()
    }

    fn close(&mut self) {
        self.line = None;
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.close();
        if let Some(task) = &self.task {
            let _ = task.recv_timeout(DROP_WAIT);
        }
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("url", &self.target.url).finish_non_exhaustive()
    }
}

/// One connection, from dialling to its end.
async fn run(
    target: Target,
    previous: Option<Carrier>,
    carrier: Arc<Mutex<Option<Carrier>>>,
    line: FarEnd,
) {
    let dialled = tokio::select! {
        biased;
        _ = line.upstream().ended() => return,
        dialled = Box::pin(target.dial(previous)) => dialled,
    };
    let error = match dialled {
        Ok(wire) => {
            *carrier.lock().unwrap_or_else(PoisonError::into_inner) = Some(wire.carrier());
            line.set_connected();
            wire.run(line.upstream(), &**line.downstream()).await.into()
        }
        Err(error) => error,
    };
    line.fail(error);
}
