//! Clients of each draft of WebTransport, by the HTTP/3 settings that browsers send.

use std::sync::Arc;

use web_transport_proto::{ConnectRequest, ConnectResponse, Setting, Settings, VarInt};

use super::certificates::Ca;
use super::echo::EchoServer;
use super::{ANY_PORT, block_on};
use crate::crypto::provider;
use crate::wire::CONNECT_PATH;
use crate::wire::webtransport::ALPN;
use crate::{RelayKeys, RelayServer};

const DATAGRAMS: u32 = 0x33;
const DRAFT_2: u32 = 0x2b60_3742;
const DRAFT_7: u32 = 0xc671_706a;
const DRAFT_14: u32 = 0x14e9_cd29;
const DRAFT_15: u32 = 0x2c7c_f000;

fn setting(id: u32) -> Setting {
    Setting(VarInt::from_u32(id))
}

/// The relay's settings, if it opens a session for a client with these.
async fn ask(echo: &EchoServer, ca: &Ca, ids: &[u32]) -> Option<Settings> {
    let mut roots = rustls::RootCertStore::empty();
    roots.add(ca.issuer.der().clone()).unwrap();
    let mut tls = rustls::ClientConfig::builder_with_provider(provider().clone())
        .with_protocol_versions(&[&rustls::version::TLS13])
        .unwrap()
        .with_root_certificates(roots)
        .with_no_client_auth();
    tls.alpn_protocols = vec![ALPN.to_vec()];
    let tls = quinn::crypto::rustls::QuicClientConfig::try_from(tls).unwrap();
    let address = (ANY_PORT.ip(), echo.server.url().port()).into();
    let endpoint = quinn::Endpoint::client(ANY_PORT).unwrap();
    let connecting =
        endpoint.connect_with(quinn::ClientConfig::new(Arc::new(tls)), address, "localhost");
    let connection = connecting.unwrap().await.unwrap();

    let mut ours = Settings::default();
    ours.extend(ids.iter().map(|&id| (setting(id), VarInt::from_u32(1))));
    let mut control = connection.open_uni().await.unwrap();
    ours.write(&mut control).await.unwrap();
    let mut their_control = connection.accept_uni().await.ok()?;
    let theirs = Settings::read(&mut their_control).await.ok()?;
    let (mut request, mut response) = connection.open_bi().await.ok()?;
    let url = url::Url::parse(&format!("https://localhost{CONNECT_PATH}")).unwrap();
    ConnectRequest::new(url).write(&mut request).await.ok()?;
    ConnectResponse::read(&mut response).await.ok().map(|_| theirs)
}

#[test]
fn a_client_of_any_draft_gets_a_session_if_it_has_datagrams() {
    let ca = Ca::new();
    let builder = RelayServer::builder(RelayKeys::generate()).certificate(ca.issue("localhost"));
    let echo = EchoServer::with(builder.advertise("localhost"), ANY_PORT);
    block_on(async {
        // The standard will ask a client for datagrams alone.
        for drafts in [&[DRAFT_2][..], &[DRAFT_7], &[DRAFT_14], &[DRAFT_15], &[]] {
            let theirs = ask(&echo, &ca, &[&[DATAGRAMS], drafts].concat()).await;
            let theirs = theirs.unwrap_or_else(|| panic!("{drafts:x?} is refused"));
            // Offered draft 15, Firefox would name another protocol in its request.
            let offered = [DRAFT_2, DRAFT_7, DRAFT_15].map(|id| theirs.contains_key(&setting(id)));
            assert_eq!(offered, [true, true, false]);
        }
        assert!(ask(&echo, &ca, &[DRAFT_7]).await.is_none());
    });
}
