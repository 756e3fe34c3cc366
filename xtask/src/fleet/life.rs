//! The case `life`: two relays with the chart's own flags, from their start to their shutdown.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use super::agones::{Agones, GameServer, Sidecar};
use super::chart::{self, RELEASE};
use super::nginx;
use super::rig::{Rig, agreed_hash, command, free_ports, items, match_flags, output, text};
use super::schemas::Schemas;
use crate::archers::card::Card;
use crate::child::Running;
use crate::{conda, shell};

/// Long enough for all that happens during the matches.
const TICKS: u32 = 400;

struct Fleet<'a> {
    rig: &'a Rig,
    agones: Agones,
    relays: Vec<Running>,
    /// nginx stands before the allocator, and asks for a client's certificate as Agones does.
    allocator_port: u16,
    _nginx: Running,
}

struct Match {
    url: Value,
    bots: Vec<Running>,
    backend: Running,
}

pub(super) fn run(schemas: &Path, rig: &Rig) -> Result<Card> {
    let mut card = Card::new("life: 2 relays of 2 rooms, the example backend, bots and referees");
    let mut fleet = Fleet::start(rig, Schemas::read(schemas)?)?;
    for index in 0..2 {
        fleet.relays[index].wait_for("waiting for Agones' sidecar")?;
        fleet.agones.cluster().servers[index].sidecar = Sidecar::Working;
        fleet.until(index, "being ready", |server| server.state() == "Ready")?;
    }

    let mut matches = [fleet.play()?, fleet.play()?, fleet.play()?];
    let urls = matches.each_ref().map(|it| it.url.as_str().and_then(|url| url.split_once("/key/")));
    card.holds("one relay is filled before the next", urls[0] == urls[1] && urls[1] != urls[2]);
    let pins = urls.map(|url| url.map(|(_, pin)| pin));
    card.holds("both have the Secret's key", pins[0].is_some() && pins[0] == pins[2]);
    for bot in matches.iter_mut().flat_map(|it| &mut it.bots) {
        bot.wait_for("playing seat")?;
    }
    let counts: Vec<_> = fleet.agones.cluster().servers.iter().map(|it| it.count).collect();
    card.holds("each room is counted once", counts == [2, 1]);

    fleet.agones.cluster().servers[0].sidecar = Sidecar::Failing;
    fleet.relays[0].wait_for("HTTP 503")?;
    fleet.relays[1].signal("TERM")?;
    fleet.until(1, "giving up its capacity", |server| server.capacity == 0)?;
    let refusal = output(&mut fleet.backend()?).err().map(|error| error.to_string());
    let is_refused = refusal.is_some_and(|why| why.contains("no relay has a room free"));
    card.holds("a full or draining relay gets no match", is_refused);
    let pings = {
        let server = &mut fleet.agones.cluster().servers[0];
        server.sidecar = Sidecar::Working;
        server.pings
    };
    fleet.until(0, "health pings after an outage", |server| server.pings > pings)?;

    for (index, during) in ["a sidecar's outage", "the same", "SIGTERM"].into_iter().enumerate() {
        let hash = agreed_hash(&mut matches[index].bots)?;
        card.holds(&format!("bots agree, through {during}"), hash.is_some());
        let verdict = matches[index].backend.line(1)?["verdict"].take();
        let is_whole = verdict.get("outcome").is_some() && !verdict["signature"].is_null();
        card.holds(
            "the backend has a verdict on that hash",
            is_whole && verdict.get("hash") == hash.as_ref(),
        );
    }
    card.holds("the drained relay exits with 0", fleet.relays[1].succeeds()?);
    card.holds("and so does the emptied one", fleet.relays[0].succeeds()?);

    let cluster = fleet.agones.cluster();
    let is_whole = |it: &GameServer| it.states == ["Scheduled", "Ready", "Allocated", "Shutdown"];
    card.holds("each was ready, allocated and shut down", cluster.servers.iter().all(is_whole));
    card.note("calls checked against Agones' schemas", f64::from(cluster.calls));
    cluster.faults.iter().for_each(|fault| eprintln!("{fault}"));
    card.at_most("calls that were wrong", cluster.faults.len() as f64, 0.0);
    Ok(card)
}

impl<'a> Fleet<'a> {
    fn start(rig: &'a Rig, schemas: Schemas) -> Result<Self> {
        let values = "relay.rooms=2,relay.waitSeconds=20,autoscaler.spareRooms=2";
        let resources = chart::render(rig.folder.path(), values)?;
        let fleet = chart::resource(&resources, "Fleet")?;
        let container = &fleet["spec"]["template"]["spec"]["template"]["spec"]["containers"][0];
        let mount = text(&container["volumeMounts"][0]["mountPath"])?;
        output(&mut rig.lockstride("keys secret"))?;
        output(&mut rig.lockstride("ticket keys ticket.key secret/ticket.pub"))?;

        let agones = Agones::new(schemas);
        let [allocator_port, ports @ ..] = free_ports::<3>()?;
        let directives = format!(
            "ssl_verify_client on; ssl_client_certificate ca.pem;
            location / {{ proxy_pass http://127.0.0.1:{}; }}",
            agones.start_allocator()?
        );
        let nginx = nginx::start(rig.folder.path(), allocator_port, &directives)?;
        let mut relays = Vec::new();
        for port in ports {
            let mut relay = rig.lockstride("");
            for flag in items(&container["args"]) {
                match text(flag)? {
                    flag if flag.starts_with("--listen") => {
                        relay.arg(format!("--listen=127.0.0.1:{port}"))
                    }
                    flag => relay.arg(flag.replace(mount, "secret")),
                };
            }
            relay.env("AGONES_SDK_HTTP_PORT", agones.add_server(fleet, port)?.to_string());
            relays.push(Running::start("relay", &mut relay)?);
        }
        Ok(Self { rig, agones, relays, allocator_port, _nginx: nginx })
    }

    fn until(
        &mut self,
        index: usize,
        what: &str,
        holds: impl Fn(&GameServer) -> bool,
    ) -> Result<()> {
        let agones = &self.agones;
        self.relays[index].wait(what, |_| Ok(holds(&agones.cluster().servers[index]).then_some(())))
    }

    fn backend(&self) -> Result<Command> {
        let prefix = conda::prefix("pyjwt-2.15.1", &["pyjwt=2.15.1", "cryptography"])?;
        let words = format!(
            "--allocator https://127.0.0.1:{} --ca ca.pem --cert leaf.pem --key leaf.key
            --fleet {RELEASE} --ticket-key ticket.key ada grace",
            self.allocator_port
        );
        let mut backend = command(self.rig.folder.path(), prefix.join("bin/python"), "");
        backend.arg(shell::root().join("deploy/backend/backend.py")).args(words.split_whitespace());
        Ok(backend)
    }

    fn play(&self) -> Result<Match> {
        let flags = format!("--reports reports {}", match_flags(TICKS));
        let referee = format!("'{}' referee {flags}", self.rig.program("archers").display());
        let mut backend = Running::start("backend", self.backend()?.args(["--referee", &referee]))?;
        let mut answer = backend.line(0)?;
        let bot = |player: &str| {
            let (url, ticket) = (text(&answer["url"])?, text(&answer["tickets"][player])?);
            let words = format!("bot {url} --ticket {ticket} --json {flags}");
            Running::start("bot", &mut self.rig.archers(&words))
        };
        Ok(Match { bots: vec![bot("ada")?, bot("grace")?], url: answer["url"].take(), backend })
    }
}
