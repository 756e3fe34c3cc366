//! What can keep a relay from starting.

use std::io;
use std::net::SocketAddr;

use crate::UrlError;

/// Why a relay could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ServerError {
    /// The address is in use, is not this machine's, or is not allowed.
    #[error("can't listen on {address}: {cause}")]
    Listen {
        /// What was asked for.
        address: SocketAddr,
        /// What the system said.
        cause: io::Error,
    },
    /// What was to be advertised is not `HOST` or `HOST:PORT`.
    #[error("can't advertise that address: {0}")]
    Advertised(UrlError),
    /// A CA's certificate or its key is missing, damaged, or not for this relay.
    #[error("can't use the certificate: {0}")]
    Certificate(String),
    /// The folder to serve is missing, or holds no page.
    #[error("can't serve the game: {0}")]
    Web(String),
    /// A game was to be served to other machines, with neither a CA's certificate nor leave to do
    /// without.
    #[error("browsers on other machines don't accept a self-made certificate")]
    Unencrypted,
    /// The system refused a thread or another resource.
    #[error("can't start the relay: {0}")]
    System(io::Error),
}
