//! Real bots whose machines change their addresses, in network namespaces of this task's own.

use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use anyhow::Result;

use super::bot::{Match, finish, finish_after_kill, invite_of, said_after, wait_for_play};
use crate::child::Running;
use crate::nat::namespace::Namespace;
use crate::verdict::report;
use crate::{programs, shell};

/// In which guests reconnect, and become successors.
const SETTLING: Duration = Duration::from_secs(6);

/// Bots on a switch. The first hosts.
struct Lan {
    bots: Vec<Running>,
    machines: Vec<Namespace>,
    invite: String,
    _switch: Namespace,
    game: Match,
}

pub(super) fn check() -> Result<bool> {
    if !shell::is_on_path("ip") {
        shell::apt_install(&["iproute2"])?;
    }
    let archers = programs::debug("archers", "archers")?;

    let mut lan = Lan::play(&archers, 3)?;
    let is_default = lan.invite.starts_with("https://192.168.1.10:");
    let mut has_passed = report("the invite has the default route's address", is_default);
    lan.change_address(1)?;
    lan.change_address(2)?;
    sleep(SETTLING);
    drop(lan.bots.remove(0));
    let what = "both guests change their networks, and then outlive their host";
    has_passed &= finish(what, &mut lan.bots)?;

    let mut lan = Lan::play(&archers, 3)?;
    lan.change_address(0)?;
    has_passed &= finish("the host of three changes its network", &mut lan.bots)?;

    let mut lan = Lan::play(&archers, 2)?;
    lan.change_address(0)?;
    let start = "https://192.168.1.20:";
    let rest = said_after(&mut lan.bots[0], &format!("the invite is now {start}"))?;
    let invite = format!("{start}{rest}");
    lan.bots.truncate(1);
    let guest =
        lan.game.bot(lan.machines[1].command(&archers), &format!("{invite} --seat seat-1"))?;
    lan.bots.push(guest);
    Ok(has_passed
        & finish_after_kill(
            "the host of two does, and its guest takes the new invite",
            &mut lan.bots,
        )?
        .0)
}

impl Lan {
    fn play(archers: &Path, players: usize) -> Result<Self> {
        let (switch, game) = (Namespace::new()?, Match::new(players, 30)?);
        switch.script("ip link add lan up type bridge")?;
        let mut machines = Vec::new();
        for number in 0..players {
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
        for (number, machine) in machines.iter().enumerate().skip(1) {
            let place = format!("{invite} --seat seat-{number}");
            bots.push(game.bot(machine.command(archers), &place)?);
        }
        wait_for_play(&mut bots)?;
        sleep(SETTLING);
        Ok(Self { bots, machines, invite, _switch: switch, game })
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
