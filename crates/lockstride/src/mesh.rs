//! Host migration over the network.

use lockstride_net::{Client, Contact, RelayUrl};
use lockstride_proto::{RelayLimits, SeatToken, Transport};
use lockstride_replay::HostRecord;
use lockstride_session::{Host, Mesh};

pub(crate) struct NetMesh {
    /// Where the session has entered the match. Nothing goes further afield than that.
    pub(crate) first: RelayUrl,
    /// None for a host, whose relay runs already.
    pub(crate) standby: Option<Standby>,
}

/// How a guest would listen.
#[cfg_attr(target_family = "wasm", expect(dead_code, reason = "a browser can't listen"))]
pub(crate) struct Standby {
    pub(crate) contact: Contact,
    pub(crate) limits: RelayLimits,
    pub(crate) maps_port: bool,
}

impl Mesh for NetMesh {
    fn transport(&mut self, address: &str) -> Option<Box<dyn Transport>> {
        let url: RelayUrl = address.parse().ok()?;
        if self.first.is_loopback() && !url.is_loopback() {
            return None;
        }
        let client = Client::new(url);
        Some(Box::new(match &self.standby {
            Some(standby) => client.beside(&standby.contact),
            None => client,
        }))
    }

    /// It listens at the one address by which it has reached the host.
    #[cfg(not(target_family = "wasm"))]
    fn stand_by(
        &mut self,
        token: SeatToken,
        earlier: Option<&HostRecord>,
    ) -> Option<Box<dyn Host>> {
        use lockstride_net::RelayKeys;

        use crate::hosting::{Listening, NetHost};

        let Standby { contact, limits, maps_port } = self.standby.as_ref()?;
        let maps_port = *maps_port && !self.first.stays_local();
        let start = |address: &str, advertised, keys| {
            let listening = Listening {
                advertised,
                keys,
                limits: limits.clone(),
                maps_port,
                token: Some(token),
                follows: Some(contact.clone()),
            };
            NetHost::start(address, listening).ok()
        };
        let again = match earlier {
            Some(HostRecord::Network { address, advertised, keys }) => RelayKeys::from_bytes(keys)
                .ok()
                .and_then(|keys| start(address, advertised.clone(), keys)),
            _ => None,
        };
        let anew = || {
            let address = std::net::SocketAddr::new(contact.local_ip()?, 0);
            start(&address.to_string(), None, RelayKeys::generate())
        };
        Some(Box::new(again.or_else(anew)?))
    }

    #[cfg(target_family = "wasm")]
    fn stand_by(&mut self, _: SeatToken, _: Option<&HostRecord>) -> Option<Box<dyn Host>> {
        None
    }
}
