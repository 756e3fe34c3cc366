//! The relay's listening TCP socket, which is opened again if the system takes it away.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;
use tokio::time::sleep;

use super::sockets::{bind_tcp, reopen};
use crate::udp::MAX_FAILURES;

const SHORTAGE_PAUSE: Duration = Duration::from_millis(250);

pub(super) struct Listener {
    /// None while it is lost.
    socket: Option<TcpListener>,
    address: SocketAddr,
    /// A system takes both sockets at once, and a listener need not show it.
    udp_lost: Rc<Notify>,
}

impl Listener {
    pub(super) fn new(socket: std::net::TcpListener, udp_lost: Rc<Notify>) -> io::Result<Self> {
        let address = socket.local_addr()?;
        Ok(Self { socket: Some(TcpListener::from_std(socket)?), address, udp_lost })
    }

    pub(super) async fn accept(&mut self) -> (TcpStream, SocketAddr) {
        loop {
            if let Some(socket) = &self.socket {
                tokio::select! {
                    biased;
                    () = self.udp_lost.notified() => {}
                    accepted = until_lost(|| socket.accept(), sleep) => {
                        if let Some(connection) = accepted {
                            return connection;
                        }
                    }
                }
            }
            // The old one has to give up its port first.
            self.socket = None;
            let open = || TcpListener::from_std(bind_tcp(self.address)?);
            self.socket = Some(reopen("TCP", open, sleep).await);
        }
    }
}

/// The next connection; none if the socket is lost.
pub(crate) async fn until_lost<T, A, S>(
    mut accept: impl FnMut() -> A,
    sleep: impl Fn(Duration) -> S,
) -> Option<T>
where
    A: Future<Output = io::Result<T>>,
    S: Future<Output = ()>,
{
    let mut failures = 0;
    while failures < MAX_FAILURES {
        match accept().await {
            Ok(connection) => return Some(connection),
            Err(error) if is_shortage(&error) => {
                tracing::warn!("can't accept a TCP connection: {error}");
                sleep(SHORTAGE_PAUSE).await;
            }
            // One failure is that of a connection that was given up while it waited.
            Err(_) => failures += 1,
        }
    }
    None
}

/// The process is out of file descriptors or memory, which a new socket would not mend.
fn is_shortage(error: &io::Error) -> bool {
    // WSAEMFILE and WSAENOBUFS, or ENFILE and EMFILE.
    let codes = if cfg!(windows) { [10024, 10055] } else { [23, 24] };
    error.kind() == ErrorKind::OutOfMemory || codes.map(Some).contains(&error.raw_os_error())
}
