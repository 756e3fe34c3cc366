//! Which of this machine's addresses others reach it at, now and after it has changed its network.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use tokio::sync::watch;
use tokio::task::spawn_blocking;
use tokio::time::sleep;

use crate::reach::{is_local, source_towards};

/// Set aside for examples, so that only the default route leads there. Nothing is sent to it.
const FAR_AWAY: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::new(203, 0, 113, 1)), 9);
const LOOK_INTERVAL: Duration = Duration::from_secs(2);

/// The addresses for the URL of a relay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct OwnAddresses {
    pub(crate) first: IpAddr,
    /// One on the internet, for a relay that listens on `[::]`.
    pub(crate) ipv6: Option<IpAddr>,
}

/// One address of an interface that is up, and leads to other machines.
#[derive(Clone, Copy)]
pub(crate) struct Interface {
    pub(crate) ip: IpAddr,
    pub(crate) is_point_to_point: bool,
}

impl OwnAddresses {
    /// For a relay that listens on `ip`.
    pub(super) fn find(ip: IpAddr) -> Self {
        if !ip.is_unspecified() {
            return Self { first: ip, ipv6: None };
        }
        let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
        let usable = interfaces
            .iter()
            .filter(|it| it.is_oper_up() && !it.is_loopback() && !it.is_link_local())
            .map(|it| Interface { ip: it.ip(), is_point_to_point: it.is_p2p() });
        Self::choose(ip, usable.collect(), || source_towards(FAR_AWAY))
    }

    /// `default_route` gives the IPv4 address by which the system reaches the internet.
    pub(crate) fn choose(
        listening: IpAddr,
        mut interfaces: Vec<Interface>,
        default_route: impl FnOnce() -> Option<IpAddr>,
    ) -> Self {
        interfaces.retain(|it| listening.is_ipv6() || it.ip.is_ipv4());
        // The adapters of virtual machines and containers look like any other, and may come first.
        let has_choice = interfaces.iter().filter(|it| it.ip.is_ipv4()).count() > 1;
        let default = if has_choice { default_route() } else { None };
        // A VPN is the last resort. `[::]` takes IPv4 too, which more guests have.
        let best = interfaces.iter().min_by_key(|it| {
            (it.is_point_to_point && is_local(it.ip), it.ip.is_ipv6(), Some(it.ip) != default)
        });
        let loopback = match listening {
            IpAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(_) => Ipv6Addr::LOCALHOST.into(),
        };
        let ipv6 = interfaces.iter().map(|it| it.ip).find(|&ip| ip.is_ipv6() && !is_local(ip));
        Self { first: best.map_or(loopback, |it| it.ip), ipv6 }
    }

    /// Keeps `current` true for a relay that listens on `ip`. It never returns.
    pub(super) async fn follow(ip: IpAddr, current: watch::Sender<Self>) {
        loop {
            sleep(LOOK_INTERVAL).await;
            // Windows can take longer to list its adapters than a turn lasts.
            let Ok(found) = spawn_blocking(move || Self::find(ip)).await else { continue };
            // Between two networks there is none, and the last may come back.
            if !found.first.is_loopback() && current.send_replace(found) != found {
                tracing::info!(address = %found.first, "this machine's addresses have changed");
            }
        }
    }
}
