//! The cryptography that clients and the server share, all of it ring's.

use std::sync::{Arc, LazyLock};

use ring::digest::{SHA256, digest};
use rustls::crypto::CryptoProvider;
use rustls::crypto::ring::kx_group::{SECP256R1, SECP384R1, X25519};

/// TLS's algorithms. They are named here because a game may install another default provider.
pub(crate) fn provider() -> &'static Arc<CryptoProvider> {
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but is small to build")]
    static PROVIDER: LazyLock<Arc<CryptoProvider>> = LazyLock::new(|| {
        // A client offers the first. P-384 would hold a relay's turns up far longer for each handshake.
        let kx_groups = vec![X25519, SECP256R1, SECP384R1];
        Arc::new(CryptoProvider { kx_groups, ..rustls::crypto::ring::default_provider() })
    });
    &PROVIDER
}

pub(crate) fn sha256(bytes: &[u8]) -> [u8; 32] {
    let hash = digest(&SHA256, bytes);
    std::array::from_fn(|i| hash.as_ref()[i])
}
