//! Who may read the metrics.

use std::net::IpAddr;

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
    pub(crate) fn allows(self, ip: IpAddr) -> bool {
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
