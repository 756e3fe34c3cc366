//! The flags for a relay behind a proxy.

use std::net::IpAddr;

use anyhow::ensure;
use clap::builder::BoolishValueParser;
use ipnet::IpNet;
use lockstride_net::RelayServerBuilder;
use tracing::warn;

#[derive(clap::Args)]
#[group(id = "proxies")]
pub(super) struct Flags {
    /// A proxy whose X-Forwarded-For and X-Forwarded-Proto are believed: an address, or a network
    /// such as 10.0.0.0/8. Repeat it, or list several with commas.
    #[arg(long, env = "LOCKSTRIDE_TRUSTED_PROXY", value_name = "NETWORK")]
    #[arg(value_delimiter = ',', value_parser = network)]
    trusted_proxy: Vec<IpNet>,
    /// --advertise names a trusted proxy that shows a CA's certificate, so the URL pins no key.
    #[arg(long, env = "LOCKSTRIDE_TLS_AT_PROXY", value_parser = BoolishValueParser::new())]
    tls_at_proxy: bool,
}

impl Flags {
    pub(super) fn check(&self, is_advertised: bool) -> anyhow::Result<()> {
        ensure!(
            !self.tls_at_proxy || (is_advertised && !self.trusted_proxy.is_empty()),
            "--tls-at-proxy needs --advertise with the proxy's name, and --trusted-proxy with its \
             address"
        );
        Ok(())
    }

    pub(super) fn apply(self, builder: RelayServerBuilder) -> RelayServerBuilder {
        if let Some(network) = self.trusted_proxy.iter().find(|it| it.prefix_len() == 0) {
            warn!("--trusted-proxy {network} lets whoever reaches this port claim any address");
        }
        builder.trusted_proxies(self.trusted_proxy).tls_at_proxy(self.tls_at_proxy)
    }
}

fn network(text: &str) -> Result<IpNet, &'static str> {
    let text = text.trim();
    let address = text.parse::<IpAddr>().map(IpNet::from);
    address
        .or_else(|_| text.parse())
        .map_err(|_| "it is neither an IP address nor a network such as 10.0.0.0/8")
}
