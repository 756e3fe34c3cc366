//! A small internet, and homes behind routers on it. No cable leads to this machine's own network.

use std::fs;

use anyhow::Result;
use tempfile::TempDir;

use super::namespace::Namespace;
use crate::child::Running;

/// miniupnpd maps no port on the addresses that are set aside for tests.
const PUBLIC: &str = "11.0.0";
const PROVIDERS_OWN: &str = "100.64.0";

/// What a PCP router grants, so that a match outlasts several leases.
pub(super) const PCP_LEASE_SECONDS: u64 = 4;

pub(super) struct Internet {
    pub(super) namespace: Namespace,
    homes: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Router {
    /// Keeps a sender's port number, and lets only answers in.
    Plain,
    /// Takes a random port for each destination, so that no hole can be punched.
    Strict,
    Upnp,
    Pcp,
    NatPmp,
    /// Has UPnP, but no public address.
    Shared,
}

/// Every home has the same private addresses, as real ones often do.
pub(super) struct Home {
    pub(super) computer: Namespace,
    kind: Router,
    daemon: Option<Running>,
    router: Namespace,
    folder: TempDir,
}

impl Internet {
    pub(super) fn new() -> Result<Self> {
        let namespace = Namespace::new()?;
        let address = Self::server_address();
        namespace
            .script(&format!("ip link add net up type bridge; ip addr add {address}/24 dev net"))?;
        Ok(Self { namespace, homes: 0 })
    }

    pub(super) fn server_address() -> String {
        format!("{PUBLIC}.1")
    }

    pub(super) fn add_home(&mut self, kind: Router) -> Result<Home> {
        self.homes += 1;
        let router = Namespace::new()?;
        let line = format!("home{}", self.homes);
        self.namespace.wire(&line, &router, "wan")?;
        self.namespace.script(&format!("ip link set {line} master net"))?;
        let network = if kind == Router::Shared { PROVIDERS_OWN } else { PUBLIC };
        router.script(&format!(
            "ip addr add {network}.{}/24 dev wan
             ip link add lan up type bridge
             ip addr add 192.168.1.1/24 dev lan
             echo 1 > /proc/sys/net/ipv4/ip_forward",
            10 + self.homes
        ))?;
        let computer = plug_in(&router, 2)?;
        router.nft(&kind.rules())?;
        let folder = TempDir::new()?;
        let daemon = kind.start_daemon(&router, &folder)?;
        Ok(Home { computer, kind, daemon, router, folder })
    }
}

fn plug_in(router: &Namespace, number: u8) -> Result<Namespace> {
    let (computer, socket) = (Namespace::new()?, format!("lan{number}"));
    router.wire(&socket, &computer, "eth0")?;
    router.script(&format!("ip link set {socket} master lan"))?;
    computer.script(&format!(
        "ip addr add 192.168.1.{number}/24 dev eth0; ip route add default via 192.168.1.1"
    ))?;
    Ok(computer)
}

impl Home {
    pub(super) fn second_computer(&self) -> Result<Namespace> {
        plug_in(&self.router, 3)
    }

    /// The router forgets every port.
    pub(super) fn restart_router(&mut self) -> Result<()> {
        self.daemon = None;
        self.router.nft("flush ruleset")?;
        self.router.nft(&self.kind.rules())?;
        self.folder = TempDir::new()?;
        self.daemon = self.kind.start_daemon(&self.router, &self.folder)?;
        Ok(())
    }

    /// How many ports the router forwards.
    pub(super) fn mapped_ports(&self) -> Result<usize> {
        Ok(self.router.nft("list chain inet router mapped")?.matches("dnat").count())
    }

    /// The router's own list of them, which tells by which protocol each was asked for.
    pub(super) fn leases(&self) -> String {
        fs::read_to_string(self.folder.path().join("leases")).unwrap_or_default()
    }
}

impl Router {
    fn rules(self) -> String {
        let ports = if self == Self::Strict { "fully-random" } else { "" };
        // miniupnpd can't turn PCP off alone. So it is shown a version that it doesn't know, and
        // its complaint is given NAT-PMP's version, as from an older router.
        let (asked, answered) = match self {
            Self::NatPmp => (
                "udp dport 5351 @th,64,8 2 @th,64,8 set 9;",
                "udp sport 5351 @th,64,8 2 @th,64,8 set 0;",
            ),
            _ => ("", ""),
        };
        format!(
            "table inet router {{
                chain mapped {{ }}
                chain allowed {{ }}
                chain leaving {{ }}
                chain prerouting {{ type nat hook prerouting priority -100; jump mapped; }}
                chain postrouting {{
                    type nat hook postrouting priority 100; jump leaving; oifname wan masquerade {ports};
                }}
                chain forward {{
                    type filter hook forward priority 0; jump allowed; iifname wan ct state new drop;
                }}
                chain input {{ type filter hook input priority 0; iifname wan ct state new drop; {asked} }}
                chain output {{ type filter hook output priority 0; {answered} }}
            }}"
        )
    }

    fn start_daemon(self, router: &Namespace, folder: &TempDir) -> Result<Option<Running>> {
        let (upnp, pcp) = match self {
            Self::Plain | Self::Strict => return Ok(None),
            Self::Upnp | Self::Shared => ("yes", "no"),
            Self::Pcp | Self::NatPmp => ("no", "yes"),
        };
        let path = |name| folder.path().join(name);
        let settings = [
            "ext_ifname=wan",
            "listening_ip=lan",
            "ipv6_disable=yes",
            "secure_mode=yes",
            "uuid=00000000-0000-4000-8000-000000000001",
            "upnp_table_name=router",
            "upnp_nat_table_name=router",
            "upnp_forward_chain=allowed",
            "upnp_nat_chain=mapped",
            "upnp_nat_postrouting_chain=leaving",
            "min_lifetime=1",
            &format!("max_lifetime={PCP_LEASE_SECONDS}"),
            &format!("enable_upnp={upnp}"),
            &format!("enable_natpmp={pcp}"),
            &format!("lease_file={}", path("leases").display()),
        ];
        fs::write(path("settings"), settings.join("\n") + "\n")?;
        let mut command = router.command("miniupnpd");
        command.arg("-d").arg("-f").arg(path("settings")).arg("-P").arg(path("pid"));
        let mut daemon = Running::start("router", &mut command)?;
        daemon.wait_for(if upnp == "yes" { "HTTP listening" } else { "Listening for NAT-PMP" })?;
        Ok(Some(daemon))
    }
}
