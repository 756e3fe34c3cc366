//! Who can reach a host.

use std::fmt;

/// Who can reach a host, as far as it knows: a firewall may still be in the way. It displays as a
/// sentence for the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reach {
    /// It listens on loopback.
    ThisMachine,
    /// It has a private address, and hasn't asked the router for a port.
    LocalNetwork,
    /// It has asked the router for a port, and waits for the answer.
    Asking,
    /// The router has mapped a port, or the host has a public address or name.
    Internet,
    /// It got no port, so the local network is all. It asks again every minute.
    NoPort(NoPort),
}

/// Why a host got no port from its router. It displays as advice for the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NoPort {
    /// The address that it listens on has no IPv4 router.
    NoRouter,
    /// The router answers none of PCP, NAT-PMP and UPnP.
    NoAnswer,
    /// The router has said no.
    Refused,
    /// The router's own address is private: it is behind another, often the provider's.
    SharedAddress,
    /// The game was built without the feature `port-mapping`.
    NotBuiltIn,
}

impl fmt::Display for Reach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LOCAL: &str = "Only players on your local network can join.";
        match self {
            Self::ThisMachine => f.write_str("Only players on this computer can join."),
            Self::LocalNetwork => f.write_str(LOCAL),
            Self::Asking => f.write_str("Asking your router to let players on the internet join."),
            Self::Internet => f.write_str("Players on the internet can join."),
            Self::NoPort(why) => write!(f, "{LOCAL} {why}"),
        }
    }
}

impl fmt::Display for NoPort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoRouter => {
                "No router was found: check your connection, turn off any VPN, or let another \
                 player host."
            }
            Self::NoAnswer => {
                "Your router doesn't answer: turn on UPnP in its settings, or let another player \
                 host."
            }
            Self::Refused => {
                "Your router refused to open a port: allow UPnP for this computer in its \
                 settings, or let another player host."
            }
            Self::SharedAddress => {
                "Your router is behind another one, perhaps your provider's: ask for a public \
                 IPv4 address, or let another player host."
            }
            Self::NotBuiltIn => "This game can't ask a router for a port: use a relay instead.",
        })
    }
}
