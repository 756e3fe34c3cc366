//! A network that lets only TCP through: a port on loopback that passes connections on to a relay,
//! and swallows UDP.

use std::io;
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use anyhow::{Context, Result};

/// Its threads end with the task.
pub(crate) struct TcpOnly {
    address: SocketAddr,
    relay: SocketAddr,
    is_down: Arc<AtomicBool>,
    connections: Arc<Mutex<Vec<TcpStream>>>,
    _silent: UdpSocket,
}

/// A port that is free for TCP may not be for UDP.
const PORT_TRIES: usize = 32;

impl TcpOnly {
    pub(crate) fn to(relay: SocketAddr) -> Result<Self> {
        let bind = || {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
            io::Result::Ok((UdpSocket::bind(listener.local_addr()?)?, listener))
        };
        let (silent, listener) =
            (0..PORT_TRIES).find_map(|_| bind().ok()).context("there is no free port")?;
        let it = Self {
            address: silent.local_addr()?,
            relay,
            is_down: Arc::default(),
            connections: Arc::default(),
            _silent: silent,
        };
        let (connections, is_down) = (it.connections.clone(), it.is_down.clone());
        thread::spawn(move || -> io::Result<()> {
            loop {
                let near = listener.accept()?.0;
                if is_down.load(Ordering::Relaxed) {
                    continue;
                }
                let far = TcpStream::connect(relay)?;
                pour(&near, &far)?;
                pour(&far, &near)?;
                connections.lock().unwrap_or_else(PoisonError::into_inner).push(near);
            }
        });
        Ok(it)
    }

    /// A link to the relay, by way of this network.
    pub(crate) fn reroute(&self, link: &str) -> String {
        link.replace(&self.relay.to_string(), &self.address.to_string())
    }

    /// While it is down, it ends each new connection at once.
    pub(crate) fn set_down(&self, is_down: bool) {
        self.is_down.store(is_down, Ordering::Relaxed);
    }

    /// Ends every connection so far.
    pub(crate) fn cut(&self) {
        for connection in self.connections.lock().unwrap_or_else(PoisonError::into_inner).drain(..)
        {
            let _ = connection.shutdown(Shutdown::Both);
        }
    }
}

fn pour(from: &TcpStream, to: &TcpStream) -> io::Result<()> {
    let (mut from, mut to) = (from.try_clone()?, to.try_clone()?);
    to.set_nodelay(true)?;
    thread::spawn(move || {
        let _ = io::copy(&mut from, &mut to);
        to.shutdown(Shutdown::Write)
    });
    Ok(())
}
