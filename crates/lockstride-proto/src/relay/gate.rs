//! The limits on connections, rooms and password tries, in all and for each address.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::invariant;
use crate::invariant::Violation;
use crate::limits::RelayLimits;
use crate::refusal::{Limited, Refusal};
use crate::transport::Address;

const PASSWORD_PERIOD: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Gate {
    connections: u64,
    rooms: u64,
    /// Holds only addresses with a connection, a room or a wrong password in the last period.
    addresses: BTreeMap<Address, Usage>,
}

#[derive(Default)]
struct Usage {
    connections: u64,
    rooms: u64,
    wrong_passwords: u64,
    forgiven_at: Duration,
}

impl Gate {
    pub(super) fn add_connection(
        &mut self,
        from: Address,
        limits: &RelayLimits,
    ) -> Result<(), Refusal> {
        Limited::Connections.check(self.connections + 1, limits.connections)?;
        let usage = self.addresses.entry(from).or_default();
        Limited::ConnectionsPerAddress
            .check(usage.connections + 1, limits.connections_per_address)?;
        usage.connections += 1;
        self.connections += 1;
        Ok(())
    }

    pub(super) fn remove_connection(&mut self, from: Address) {
        self.addresses.entry(from).and_modify(|usage| usage.connections -= 1);
        self.connections -= 1;
    }

    pub(super) fn add_room(&mut self, maker: Address, limits: &RelayLimits) -> Result<(), Refusal> {
        Limited::Rooms.check(self.rooms + 1, limits.rooms)?;
        let usage = self.addresses.entry(maker).or_default();
        Limited::RoomsPerAddress.check(usage.rooms + 1, limits.rooms_per_address)?;
        usage.rooms += 1;
        self.rooms += 1;
        Ok(())
    }

    pub(super) fn remove_room(&mut self, maker: Address) {
        self.addresses.entry(maker).and_modify(|usage| usage.rooms -= 1);
        self.rooms -= 1;
    }

    pub(super) fn has_place_for_room(&self, limits: &RelayLimits) -> bool {
        self.rooms < limits.rooms.into()
    }

    /// Past the limit a right password is refused too, or the limit would tell nothing less.
    pub(super) fn try_password(
        &mut self,
        from: Address,
        is_right: bool,
        now: Duration,
        limits: &RelayLimits,
    ) -> Result<(), Refusal> {
        let usage = self.addresses.entry(from).or_default();
        if now >= usage.forgiven_at {
            usage.wrong_passwords = 0;
        }
        Limited::PasswordTries
            .check(usage.wrong_passwords + 1, limits.password_tries_per_address)?;
        if is_right {
            return Ok(());
        }
        if usage.wrong_passwords == 0 {
            usage.forgiven_at = now + PASSWORD_PERIOD;
        }
        usage.wrong_passwords += 1;
        Err(Refusal::WrongPassword)
    }

    pub(super) fn sweep(&mut self, now: Duration) {
        self.addresses
            .retain(|_, usage| usage.connections + usage.rooms > 0 || now < usage.forgiven_at);
    }

    /// Holds the counts against the address of each connection, and of each room's maker.
    pub(super) fn check_invariants(
        &self,
        connections: &[Address],
        rooms: &[Address],
        limits: &RelayLimits,
    ) -> Result<(), Violation> {
        invariant!(
            (self.connections, self.rooms) == (connections.len() as u64, rooms.len() as u64),
            "a relay's connections or rooms are miscounted"
        );
        invariant!(
            self.connections <= limits.connections.into() && self.rooms <= limits.rooms.into(),
            "a relay has {} connections and {} rooms",
            self.connections,
            self.rooms
        );
        let mut counts = BTreeMap::<Address, (u64, u64)>::new();
        connections.iter().for_each(|&address| counts.entry(address).or_default().0 += 1);
        rooms.iter().for_each(|&address| counts.entry(address).or_default().1 += 1);
        for (address, usage) in &self.addresses {
            invariant!(
                (usage.connections, usage.rooms)
                    == counts.get(address).copied().unwrap_or_default()
                    && usage.connections <= limits.connections_per_address.into()
                    && usage.rooms <= limits.rooms_per_address.into(),
                "an address is miscounted, or is beyond its limits"
            );
        }
        Ok(())
    }
}
