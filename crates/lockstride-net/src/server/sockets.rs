//! Opening the relay's two sockets, and opening one again that the system has taken away.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpListener, UdpSocket};
use std::time::Duration;

use socket2::Type;

use crate::random::random;
use crate::udp::new_socket;

/// Holds a burst of packets from every connection at once. The system may grant less.
const UDP_BUFFER_BYTES: usize = 4 * 1024 * 1024;
const TCP_BACKLOG: i32 = 1024;
/// How many ports to try for port 0, as one that is free for TCP may not be for UDP.
const FREE_PORT_TRIES: u32 = 32;
/// From here on, ports belong to no service.
const FIRST_DYNAMIC_PORT: u16 = 0xC000;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// A TCP and a UDP socket on one port number.
pub(crate) struct Sockets {
    pub(crate) tcp: TcpListener,
    /// None where the system allows no UDP.
    pub(crate) udp: Option<UdpSocket>,
    pub(crate) address: SocketAddr,
}

impl Sockets {
    pub(crate) fn bind(address: SocketAddr) -> io::Result<Self> {
        Self::bind_with(address, bind_udp)
    }

    pub(crate) fn bind_with(
        wanted: SocketAddr,
        mut bind_udp: impl FnMut(SocketAddr) -> io::Result<UdpSocket>,
    ) -> io::Result<Self> {
        let mut both = |address| {
            let tcp = bind_tcp(address)?;
            let address = tcp.local_addr()?;
            io::Result::Ok((tcp, bind_udp(address), address))
        };
        let (mut tcp, mut udp, mut address) = both(wanted)?;
        for _ in 0..if wanted.port() == 0 { FREE_PORT_TRIES } else { 0 } {
            if !udp.as_ref().is_err_and(is_about_the_port) {
                break;
            }
            // Windows reserves ports for UDP by the hundred, and would offer the next one each time.
            let mut elsewhere = wanted;
            elsewhere.set_port(u16::from_le_bytes(random()) | FIRST_DYNAMIC_PORT);
            if let Ok(other) = both(elsewhere) {
                (tcp, udp, address) = other;
            }
        }
        let udp = match udp {
            Ok(udp) => Some(udp),
            // Players would be sent to the other program.
            Err(error) if error.kind() == ErrorKind::AddrInUse => return Err(error),
            Err(error) => {
                tracing::warn!("serving TCP alone, as UDP can't listen on {address}: {error}");
                None
            }
        };
        Ok(Self { tcp, udp, address })
    }
}

pub(crate) fn bind_tcp(address: SocketAddr) -> io::Result<TcpListener> {
    let tcp = new_socket(address, Type::STREAM)?;
    // Lets a restart reuse the port at once. On Windows it would let two relays share it.
    #[cfg(unix)]
    tcp.set_reuse_address(true)?;
    tcp.bind(&address.into())?;
    tcp.listen(TCP_BACKLOG)?;
    Ok(tcp.into())
}

pub(crate) fn bind_udp(address: SocketAddr) -> io::Result<UdpSocket> {
    let udp = new_socket(address, Type::DGRAM)?;
    let _ = udp.set_recv_buffer_size(UDP_BUFFER_BYTES);
    let _ = udp.set_send_buffer_size(UDP_BUFFER_BYTES);
    udp.bind(&address.into())?;
    Ok(udp.into())
}

/// Tries until it succeeds, as the address may be gone or the port taken for a while. It pauses
/// before the first try too, in case each new socket is lost at once.
pub(crate) async fn reopen<T, S: Future<Output = ()>>(
    what: &str,
    mut open: impl FnMut() -> io::Result<T>,
    sleep: impl Fn(Duration) -> S,
) -> T {
    tracing::warn!("the system has closed the {what} socket; opening it again");
    let mut pause = FIRST_PAUSE;
    loop {
        sleep(pause).await;
        match open() {
            Ok(socket) => {
                tracing::info!("listening on {what} again");
                return socket;
            }
            Err(error) => tracing::debug!("can't listen on {what} yet: {error}"),
        }
        pause = (2 * pause).min(LONGEST_PAUSE);
    }
}

fn is_about_the_port(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::AddrInUse | ErrorKind::PermissionDenied)
}
