//! An iroh relay, which also tells each player its public address.

use std::fs;
use std::net::IpAddr;
use std::path::PathBuf;

use anyhow::Result;
use iroh_relay::defaults::{DEFAULT_HTTP_PORT, DEFAULT_HTTPS_PORT, DEFAULT_RELAY_QUIC_PORT};
use iroh_relay::server::{CertConfig, QuicConfig, RelayConfig, Server, ServerConfig, TlsConfig};
use rustls::pki_types::PrivatePkcs8KeyDer;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to listen
    ip: IpAddr,
    /// Where to write the certificate
    certificate: PathBuf,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let own = rcgen::generate_simple_self_signed([args.ip.to_string()])?;
    fs::write(&args.certificate, own.cert.pem())?;
    let key = PrivatePkcs8KeyDer::from(own.signing_key.serialize_der());
    let provider = iroh_relay::tls::default_provider();
    let server_config = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(vec![own.cert.der().clone()], key.into())?;

    let mut relay = RelayConfig::new((args.ip, DEFAULT_HTTP_PORT));
    relay.tls =
        Some(TlsConfig::new((args.ip, DEFAULT_HTTPS_PORT), CertConfig::Manual { server_config }));
    let mut config = ServerConfig::default();
    config.relay = Some(relay);
    config.quic = Some(QuicConfig::new((args.ip, DEFAULT_RELAY_QUIC_PORT)));

    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let _server = Server::spawn(config).await?;
        eprintln!("listening");
        std::future::pending().await
    })
}
