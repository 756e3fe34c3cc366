//! Who may read the metrics.

use std::net::IpAddr;

use http::HeaderMap;

/// What proxies add to a request, beside the headers that start with `X-Forwarded-`.
const PROXY_HEADERS: [&str; 3] = ["forwarded", "via", "x-real-ip"];

/// Who may read `/metrics`, which is served on the port that players use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MetricsAccess {
    /// This machine.
    #[default]
    Loopback,
    /// This machine and private networks.
    Private,
    /// Any address.
    Anyone,
}

impl MetricsAccess {
    /// A request that a proxy has passed on has the proxy's address, and may come from anywhere.
    pub(crate) fn allows(self, ip: IpAddr, headers: &HeaderMap) -> bool {
        let is_proxys =
            |name: &str| PROXY_HEADERS.contains(&name) || name.starts_with("x-forwarded-");
        if headers.keys().any(|name| is_proxys(name.as_str())) {
            return self == Self::Anyone;
        }
        self.allows_client(ip)
    }

    pub(super) fn allows_client(self, ip: IpAddr) -> bool {
        let ip = ip.to_canonical();
        let private = match ip {
            IpAddr::V4(v4) => v4.is_private(),
            IpAddr::V6(v6) => v6.is_unique_local(),
        };
        match self {
            Self::Loopback => ip.is_loopback(),
            Self::Private => ip.is_loopback() || private,
            Self::Anyone => true,
        }
    }
}
