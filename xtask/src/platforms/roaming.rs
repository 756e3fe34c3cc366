//! Real bots whose machines change their addresses, in network namespaces of this task's own.

use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use anyhow::Result;

use super::bot::{Match, finish, invite_of, wait_for_play};
use crate::child::Running;
use crate::nat::namespace::Namespace;
use crate::verdict::report;
use crate::{programs, shell};

/// In which guests reconnect, and become successors.
const SETTLING: Duration = Duration::from_secs(6);

/// Three bots on a switch. The first hosts.
struct Lan {
    bots: Vec<Running>,
    machines: Vec<Namespace>,
    invite: String,
    _switch: Namespace,
    _game: Match,
}

pub(super) fn check() -> Result<bool> {
    if !shell::is_on_path("ip") {
        shell::apt_install(&["iproute2"])?;
    }
    let archers = programs::debug("archers", "archers")?;

    let mut lan = Lan::play(&archers)?;
    let is_default = lan.invite.starts_with("https://192.168.1.10:");
    let mut has_passed = report("the invite has the default route's address", is_default);
    lan.change_address(1)?;
    lan.change_address(2)?;
    sleep(SETTLING);
    drop(lan.bots.remove(0));
    let what = "both guests change their networks, and then outlive their host";
    has_passed &= finish(what, &mut lan.bots)?.0;

    let mut lan = Lan::play(&archers)?;
    lan.change_address(0)?;
    Ok(has_passed & finish("the host changes its network", &mut lan.bots)?.0)
}

impl Lan {
    fn play(archers: &Path) -> Result<Self> {
        let (switch, game) = (Namespace::new()?, Match::new(3, 30)?);
        switch.script("ip link add lan up type bridge")?;
        let mut machines = Vec::new();
        for number in 0..3 {
            let machine = Namespace::new()?;
            // A virtual adapter that leads nowhere, and is listed first.
            machine.script(
                "ip link add virtual up type veth peer name nowhere
                 ip link set nowhere up
                 ip addr add 172.20.0.1/16 dev virtual",
            )?;
            switch.wire(&format!("port{number}"), &machine, "eth0")?;
            switch.script(&format!("ip link set port{number} master lan"))?;
            machine.script(&joining(10 + number))?;
            machines.push(machine);
        }
        // The kernel takes up to a second to call a new cable up.
        sleep(Duration::from_millis(1500));
        let mut bots = vec![game.bot(machines[0].command(archers), "--host 0.0.0.0:0")?];
        let invite = invite_of(&mut bots[0])?;
        for machine in &machines[1..] {
            bots.push(game.bot(machine.command(archers), &invite)?);
        }
        wait_for_play(&mut bots)?;
        sleep(SETTLING);
        Ok(Self { bots, machines, invite, _switch: switch, _game: game })
    }

    /// With a second of no network in between.
    fn change_address(&self, machine: usize) -> Result<()> {
        let script = format!("ip addr flush dev eth0; sleep 1; {}", joining(20 + machine));
        self.machines[machine].script(&script)
    }
}

fn joining(number: usize) -> String {
    format!("ip addr add 192.168.1.{number}/24 dev eth0; ip route add default via 192.168.1.1")
}
