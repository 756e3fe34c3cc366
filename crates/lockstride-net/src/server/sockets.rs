//! The relay's two sockets, and the address at which others reach them.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, UdpSocket};

use socket2::{Domain, Socket, Type};

use crate::reach::is_local;

/// Holds a burst of packets from every connection at once. The system may grant less.
const UDP_BUFFER_BYTES: usize = 4 * 1024 * 1024;
const TCP_BACKLOG: i32 = 1024;

/// How many ports to try when the system chooses, as one that is free for TCP may not be for UDP.
const FREE_PORT_TRIES: u32 = 32;

/// A TCP and a UDP socket on one port number.
pub(super) struct Sockets {
    pub(super) tcp: TcpListener,
    pub(super) udp: UdpSocket,
    pub(super) address: SocketAddr,
}

impl Sockets {
    pub(super) fn bind(address: SocketAddr) -> io::Result<Self> {
        let mut tries_left = if address.port() == 0 { FREE_PORT_TRIES } else { 0 };
        loop {
            match Self::bind_once(address) {
                Err(error) if error.kind() == io::ErrorKind::AddrInUse && tries_left > 0 => {
                    tries_left -= 1;
                }
                result => return result,
            }
        }
    }

    fn bind_once(address: SocketAddr) -> io::Result<Self> {
        let tcp = open(address, Type::STREAM)?;
        // Lets a restart reuse the port at once. On Windows it would let two relays share it.
        #[cfg(unix)]
        tcp.set_reuse_address(true)?;
        tcp.bind(&address.into())?;
        tcp.listen(TCP_BACKLOG)?;
        let tcp = TcpListener::from(tcp);
        let address = tcp.local_addr()?;

        let udp = open(address, Type::DGRAM)?;
        let _ = udp.set_recv_buffer_size(UDP_BUFFER_BYTES);
        let _ = udp.set_send_buffer_size(UDP_BUFFER_BYTES);
        udp.bind(&address.into())?;
        Ok(Self { tcp, udp: udp.into(), address })
    }
}

/// The address to put in the URL of a relay that listens on `ip`.
pub(super) fn reachable_at(ip: IpAddr) -> IpAddr {
    if !ip.is_unspecified() {
        return ip;
    }
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    let usable = interfaces.iter().filter(|interface| {
        interface.is_oper_up() && !interface.is_loopback() && !interface.is_link_local()
    });
    // `[::]` takes IPv4 too, which more guests have. A tunnel is the last resort.
    let best = usable
        .filter(|interface| ip.is_ipv6() || interface.ip().is_ipv4())
        .min_by_key(|interface| (interface.is_p2p(), interface.ip().is_ipv6()));
    let loopback: IpAddr =
        if ip.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() };
    best.map_or(loopback, if_addrs::Interface::ip)
}

/// An IPv6 address on the internet, for a relay that listens on `[::]`.
pub(super) fn public_ipv6(ip: IpAddr) -> Option<IpAddr> {
    if ip != Ipv6Addr::UNSPECIFIED {
        return None;
    }
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    let up = interfaces.iter().filter(|interface| interface.is_oper_up());
    up.map(if_addrs::Interface::ip).find(|&ip| ip.is_ipv6() && !is_local(ip))
}

fn open(address: SocketAddr, kind: Type) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(address), kind, None)?;
    socket.set_nonblocking(true)?;
    if address.is_ipv6() {
        let _ = socket.set_only_v6(false);
    }
    Ok(socket)
}
