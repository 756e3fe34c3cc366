//! QUIC's UDP socket.
//!
//! quinn's own insists on options that Wine lacks, and reads for ever from a socket that the system
//! has taken away, as iOS does to a suspended app. This one does without the options, and reports
//! such a loss. The endpoint then ends, and all its connections with it.

use std::io::{self, ErrorKind, IoSliceMut};
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use quinn::udp::{RecvMeta, Transmit, UdpSocketState};
use quinn::{AsyncUdpSocket, Endpoint, EndpointConfig, ServerConfig, TokioRuntime, UdpPoller};
use socket2::{Domain, Socket, Type};
use sync_wrapper::SyncWrapper;
use tokio::io::Interest;
use tokio::net::UdpSocket;

/// A socket that fails so many times in a row is lost.
pub(crate) const MAX_FAILURES: u32 = 16;

#[derive(Debug)]
pub(crate) struct Udp {
    socket: UdpSocket,
    /// Batches, ECN, and the address that a packet came to. None where the system lacks one of them.
    options: Option<UdpSocketState>,
}

/// Lets one connection wait for room in the socket.
#[derive(Debug)]
struct Poller {
    udp: Arc<Udp>,
    /// tokio wakes any number of futures, but only one caller of `poll_send_ready`.
    room: Option<SyncWrapper<BoxFuture<'static, io::Result<()>>>>,
}

/// A socket that doesn't block, and takes IPv4 too if it is for IPv6.
pub(crate) fn new_socket(address: SocketAddr, kind: Type) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(address), kind, None)?;
    socket.set_nonblocking(true)?;
    if address.is_ipv6() {
        let _ = socket.set_only_v6(false);
    }
    Ok(socket)
}

impl Udp {
    /// The socket must not block.
    pub(crate) fn new(socket: std::net::UdpSocket) -> io::Result<Self> {
        let options = UdpSocketState::new((&socket).into())
            .inspect_err(|error| tracing::debug!("using a plain UDP socket: {error}"));
        Ok(Self { socket: UdpSocket::from_std(socket)?, options: options.ok() })
    }

    #[cfg(test)]
    pub(crate) fn plain(socket: std::net::UdpSocket) -> io::Result<Self> {
        Ok(Self { socket: UdpSocket::from_std(socket)?, options: None })
    }

    pub(crate) fn into_endpoint(
        self,
        config: EndpointConfig,
        server: Option<ServerConfig>,
    ) -> io::Result<Endpoint> {
        Endpoint::new_with_abstract_socket(config, server, Arc::new(self), Arc::new(TokioRuntime))
    }

    /// Calls `read` until it gives something, there is nothing to read, or the socket is lost.
    pub(crate) fn poll_read(
        &self,
        context: &mut Context<'_>,
        mut read: impl FnMut() -> io::Result<usize>,
    ) -> Poll<io::Result<usize>> {
        let (mut failures, mut was_empty) = (0, false);
        loop {
            // This also yields once the task has had its share, which bounds the loop.
            ready!(self.socket.poll_recv_ready(context))?;
            // A socket that was shut down stays readable, with nothing to read.
            if was_empty && self.is_shut_down() {
                return Poll::Ready(Err(lost("it was shut down")));
            }
            match read() {
                Ok(count) => return Poll::Ready(Ok(count)),
                Err(error) if error.kind() == ErrorKind::WouldBlock => was_empty = true,
                Err(error) if is_about_one_packet(&error) => {}
                Err(error) => {
                    failures += 1;
                    if failures == MAX_FAILURES {
                        return Poll::Ready(Err(lost(error)));
                    }
                }
            }
        }
    }

    fn is_shut_down(&self) -> bool {
        let state = self.socket.ready(Interest::READABLE).now_or_never();
        matches!(state, Some(Ok(state)) if state.is_read_closed())
    }

    fn read(&self, buffers: &mut [IoSliceMut<'_>], metas: &mut [RecvMeta]) -> io::Result<usize> {
        if let Some(options) = &self.options {
            let read = || options.recv((&self.socket).into(), buffers, metas);
            return self.socket.try_io(Interest::READABLE, read);
        }
        let (len, addr) = self.socket.try_recv_from(&mut buffers[0])?;
        metas[0] = RecvMeta { addr, len, stride: len, ecn: None, dst_ip: None };
        Ok(1)
    }
}

impl AsyncUdpSocket for Udp {
    fn create_io_poller(self: Arc<Self>) -> Pin<Box<dyn UdpPoller>> {
        Box::pin(Poller { udp: self, room: None })
    }

    fn try_send(&self, transmit: &Transmit<'_>) -> io::Result<()> {
        if let Some(options) = &self.options {
            let send = || options.send((&self.socket).into(), transmit);
            return self.socket.try_io(Interest::WRITABLE, send);
        }
        match self.socket.try_send_to(transmit.contents, transmit.destination) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => Err(error),
            // Any other failure, as between two networks, is a lost packet to QUIC.
            _ => Ok(()),
        }
    }

    fn poll_recv(
        &self,
        context: &mut Context<'_>,
        buffers: &mut [IoSliceMut<'_>],
        metas: &mut [RecvMeta],
    ) -> Poll<io::Result<usize>> {
        self.poll_read(context, || self.read(buffers, metas))
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    fn max_transmit_segments(&self) -> usize {
        self.options.as_ref().map_or(1, UdpSocketState::max_gso_segments)
    }

    fn max_receive_segments(&self) -> usize {
        self.options.as_ref().map_or(1, UdpSocketState::gro_segments)
    }

    fn may_fragment(&self) -> bool {
        self.options.as_ref().is_none_or(UdpSocketState::may_fragment)
    }
}

impl UdpPoller for Poller {
    fn poll_writable(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let Self { udp, room } = self.get_mut();
        // Nearly always there is room, and that costs no allocation.
        if room.is_none() && udp.socket.try_io(Interest::WRITABLE, || Ok(())).is_ok() {
            return Poll::Ready(Ok(()));
        }
        let waiting = room.get_or_insert_with(|| {
            let udp = udp.clone();
            SyncWrapper::new(Box::pin(async move { udp.socket.writable().await }))
        });
        let result = ready!(waiting.get_mut().poll_unpin(context));
        *room = None;
        Poll::Ready(result)
    }
}

/// Windows reports an oversized packet, and each ICMP error, as a failed read. Anyone can send those.
fn is_about_one_packet(error: &io::Error) -> bool {
    const WSAEMSGSIZE: i32 = 10040;
    const WSAENETRESET: i32 = 10052;
    const WSAECONNRESET: i32 = 10054;
    matches!(error.raw_os_error(), Some(WSAEMSGSIZE | WSAENETRESET | WSAECONNRESET))
}

/// Of a kind that quinn doesn't pass over.
fn lost(why: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("the UDP socket is lost: {why}"))
}
