//! `cargo xtask nat`: matches between homes behind routers, in network namespaces of its own.

pub(crate) mod namespace;
mod network;
mod player;

use std::env;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, ensure};

use self::network::{Home, Internet, PCP_LEASE_SECONDS, Router};
use self::player::{Player, Program, agree};
use crate::shell;
use crate::verdict::{Verdict, report};

/// How long guests have to become successors before their host is killed.
const BEFORE_KILL: Duration = Duration::from_secs(6);
/// A host renews its port every minute.
const RENEWAL: Duration = Duration::from_secs(63);
const MAX_STALL_MS: u64 = 8000;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only these cases
    #[arg(value_enum)]
    cases: Vec<Case>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Case {
    Upnp,
    Pcp,
    NatPmp,
    NoPort,
    TwoHosts,
    Housemate,
    Ipv6,
    RouterRestart,
    IrohDirect,
    IrohRelayed,
    IrohMigration,
    MappedMigration,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    ensure!(env::consts::OS == "linux", "this task needs Linux's network namespaces");
    if !["ip", "nft", "miniupnpd"].into_iter().all(shell::is_on_path) {
        // The service is in the package `miniupnpd`, which these don't bring along.
        shell::apt_install(&["iproute2", "nftables", "miniupnpd-nftables"])?;
    }
    let program = Program::build()?;
    let all = <Case as clap::ValueEnum>::value_variants();
    let mut has_passed = true;
    for case in if args.cases.is_empty() { all } else { &args.cases } {
        println!("{case:?}");
        let (program, internet) = (&program, &mut Internet::new()?);
        let checks = match case {
            Case::Upnp => mapped(program, internet, Router::Upnp, "Lockstride"),
            Case::Pcp => mapped(program, internet, Router::Pcp, "PCP"),
            Case::NatPmp => mapped(program, internet, Router::NatPmp, "NAT-PMP"),
            Case::NoPort => no_port(program, internet),
            Case::TwoHosts => two_hosts(program, internet),
            Case::Housemate => housemate(program, internet),
            Case::Ipv6 => ipv6(program, internet),
            Case::RouterRestart => router_restart(program, internet),
            Case::IrohDirect => iroh_direct(program, internet),
            Case::IrohRelayed => iroh_relayed(program, internet),
            Case::IrohMigration => iroh_migration(program, internet),
            Case::MappedMigration => migration(
                program,
                internet,
                [Router::Upnp, Router::Pcp, Router::Upnp],
                "--map-port",
            ),
        };
        has_passed &= checks?.into_iter().all(|has_passed| has_passed);
    }
    Ok(if has_passed { Verdict::Passed } else { Verdict::Failed })
}

fn mapped(
    program: &Program,
    internet: &mut Internet,
    router: Router,
    mark: &str,
) -> Result<Vec<bool>> {
    let home = internet.add_home(router)?;
    let others = [internet.add_home(Router::Plain)?, internet.add_home(Router::Strict)?];
    let mut host = program.play(&home.computer, "--seats 3 --map-port")?;
    let invite = host.tells("invite")?;
    let is_mapped = home.mapped_ports()? == 2 && home.leases().matches(mark).count() == 2;
    if router == Router::Pcp {
        // The guests then come in by a lease that was renewed.
        sleep(Duration::from_secs(2 * PCP_LEASE_SECONDS));
    }
    let by_udp = program.play(&others[0].computer, &format!("--join {invite}"))?;
    let by_tcp = program.play(&others[1].computer, &format!("--join {invite} --websocket"))?;
    let ends = [host.end()?, by_udp.end()?, by_tcp.end()?];
    Ok(vec![
        report(&format!("the router forwards UDP and TCP, listed as {mark:?}"), is_mapped),
        report("a guest plays by UDP", ends[1]["carrier"] == "WebTransport"),
        report("a guest plays by TCP", ends[2]["carrier"] == "WebSocket"),
        agree(&ends),
        report("the ports are given back", home.mapped_ports()? == 0),
    ])
}

fn no_port(program: &Program, internet: &mut Internet) -> Result<Vec<bool>> {
    let mut checks = Vec::new();
    for (router, flags, words) in [
        (Router::Upnp, "", "local network can join."),
        (Router::Plain, "--map-port", "turn on UPnP"),
        (Router::Shared, "--map-port", "behind another one"),
    ] {
        let home = internet.add_home(router)?;
        let reach = program.play(&home.computer, flags)?.tells("reach")?;
        let holds = reach.contains(words) && home.mapped_ports()? == 0;
        checks.push(report(&format!("no port is open, and the host reads {reach:?}"), holds));
    }
    Ok(checks)
}

/// Both want the same port of one router. At the invite's private address, the guest finds a stranger.
fn two_hosts(program: &Program, internet: &mut Internet) -> Result<Vec<bool>> {
    let mut checks = Vec::new();
    for router in [Router::Upnp, Router::Pcp] {
        let (home, away) = (internet.add_home(router)?, internet.add_home(Router::Plain)?);
        let second_computer = home.second_computer()?;
        let mut first = program.play(&second_computer, "--map-port")?;
        first.tells("invite")?;
        let _stranger = program.play(&away.computer, "")?;
        let mut host = program.play(&home.computer, "--map-port")?;
        let flags = format!("--join {}", host.tells("invite")?);
        checks.push(report("each host has ports of its own", home.mapped_ports()? == 4));
        let guest = program.play(&away.computer, &flags)?;
        checks.push(agree(&[host.end()?, guest.end()?]));
    }
    Ok(checks)
}

/// The router doesn't send its own public address back into the home.
fn housemate(program: &Program, internet: &mut Internet) -> Result<Vec<bool>> {
    let home = internet.add_home(Router::Pcp)?;
    let computer = home.second_computer()?;
    let mut host = program.play(&home.computer, "--map-port")?;
    let guest = program.play(&computer, &format!("--join {}", host.tells("invite")?))?;
    Ok(vec![agree(&[host.end()?, guest.end()?])])
}

/// The guest has no IPv4.
fn ipv6(program: &Program, internet: &mut Internet) -> Result<Vec<bool>> {
    let home = internet.add_home(Router::Plain)?;
    let computer = home.second_computer()?;
    home.computer.script("ip addr add 2001:db8::2/64 dev eth0 nodad")?;
    computer.script("ip -4 addr flush dev eth0; ip addr add 2001:db8::3/64 dev eth0 nodad")?;
    let mut host = program.play(&home.computer, "--listen [::]:7451")?;
    let guest = program.play(&computer, &format!("--join {}", host.tells("invite")?))?;
    Ok(vec![agree(&[host.end()?, guest.end()?])])
}

fn router_restart(program: &Program, internet: &mut Internet) -> Result<Vec<bool>> {
    let (mut home, away) = (internet.add_home(Router::Upnp)?, internet.add_home(Router::Plain)?);
    let mut host = program.play(&home.computer, "--map-port")?;
    let invite = host.tells("invite")?;
    home.restart_router()?;
    let has_forgotten = home.mapped_ports()? == 0;
    sleep(RENEWAL);
    let is_back = has_forgotten && home.mapped_ports()? == 2;
    let guest = program.play(&away.computer, &format!("--join {invite}"))?;
    Ok(vec![report("the ports are mapped again", is_back), agree(&[host.end()?, guest.end()?])])
}

fn iroh_direct(program: &Program, internet: &mut Internet) -> Result<Vec<bool>> {
    let (relay, flags) = program.relay(internet)?;
    let homes = [internet.add_home(Router::Plain)?, internet.add_home(Router::Plain)?];
    let (host, mut guests) = gather(program, &homes, &format!("{flags} --seconds 10"))?;
    guests[0].wait_for("carrier: iroh, direct")?;
    drop(relay);
    let ends = [host.end()?, guests.remove(0).end()?];
    let is_direct = ends[1]["carrier"] == "iroh, direct";
    Ok(vec![report("the match is direct, and outlives the relay", is_direct), agree(&ends)])
}

fn iroh_relayed(program: &Program, internet: &mut Internet) -> Result<Vec<bool>> {
    let (_relay, flags) = program.relay(internet)?;
    let homes = [internet.add_home(Router::Strict)?, internet.add_home(Router::Plain)?];
    let (host, mut guests) = gather(program, &homes, &flags)?;
    let ends = [host.end()?, guests.remove(0).end()?];
    Ok(vec![report("the match is relayed", ends[1]["carrier"] == "iroh, relayed"), agree(&ends)])
}

fn iroh_migration(program: &Program, internet: &mut Internet) -> Result<Vec<bool>> {
    let (_relay, flags) = program.relay(internet)?;
    migration(program, internet, [Router::Plain; 3], &flags)
}

fn migration(
    program: &Program,
    internet: &mut Internet,
    routers: [Router; 3],
    flags: &str,
) -> Result<Vec<bool>> {
    let homes = routers.into_iter().map(|router| internet.add_home(router));
    let homes = homes.collect::<Result<Vec<_>>>()?;
    let (mut host, guests) = gather(program, &homes, &format!("{flags} --seconds 12"))?;
    host.wait_for("status: Playing")?;
    sleep(BEFORE_KILL);
    drop(host);
    let ends = guests.into_iter().map(Player::end).collect::<Result<Vec<_>>>()?;
    let has_moved = ends.iter().all(|end| end["moves"] == 1 && end["is_fork"] == false);
    let stall = ends.iter().map(|end| end["stall_ms"].as_u64().unwrap_or(u64::MAX)).max();
    let stall = stall.unwrap_or_default();
    let left_open = homes[1..].iter().map(Home::mapped_ports).sum::<Result<usize>>()?;
    Ok(vec![
        report("the host is killed, and the match moves once, as no fork", has_moved),
        report(&format!("the guests stall {stall} ms, of {MAX_STALL_MS}"), stall <= MAX_STALL_MS),
        agree(&ends),
        report("the guests leave no port open", left_open == 0),
    ])
}

/// A host in the first home, and a guest in each of the others.
fn gather(program: &Program, homes: &[Home], flags: &str) -> Result<(Player, Vec<Player>)> {
    let mut host = program.play(&homes[0].computer, &format!("{flags} --seats {}", homes.len()))?;
    let flags = format!("{flags} --join {}", host.tells("invite")?);
    let guests = homes[1..].iter().map(|home| program.play(&home.computer, &flags));
    Ok((host, guests.collect::<Result<_>>()?))
}
