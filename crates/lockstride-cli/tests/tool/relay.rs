//! `lockstride relay` as a process: its output, its settings, its signals and its errors.

#![allow(clippy::disallowed_methods, reason = "processes run on real time")]

use std::path::Path;
use std::time::{Duration, Instant};

use lockstride_net::waiting::eventually;
use lockstride_net::{Carrier, Client, RelayUrl};
use lockstride_proto::{
    Blob, Claim, Identity, Intent, Opening, Peer, PeerConfig, PeerError, PeerTask, Progress,
    Refusal, RoomOptions, RoomSpec, Transport, TransportEvent,
};
use tempfile::tempdir;

use crate::process::{Running, relay};

/// A peer in a match for two, with no game behind it.
struct Player {
    peer: Peer,
    client: Client,
    origin: Instant,
    ticks: u64,
}

impl Player {
    fn new(client: Client, room: &str) -> Self {
        let (options, setup) = (RoomOptions::default(), Blob::new(vec![7; 300_000]));
        let opening = Opening { tick: 0, rate: options.tick_rate, tick_in_second: 0 };
        let config = PeerConfig {
            identity: Identity { game: "test".into(), version: 1, rules_revision: 1, layout: 0 },
            room: room.into(),
            password: None,
            ticket: None,
            intent: Intent::JoinOrCreate(RoomSpec::new(options, None, &setup, opening)),
            setup: Some(setup),
            claims: vec![Claim::default()],
            spectator_name: String::new(),
            token: None,
            ready: true,
            reconnect_timeout: Duration::from_secs(30),
            fallbacks: 0,
            follows_successors: false,
            is_referee: false,
        };
        Self { peer: Peer::new(config).unwrap(), client, origin: Instant::now(), ticks: 0 }
    }

    /// Two players in a running match, the second on the fallback.
    fn pair(url: &RelayUrl) -> [Self; 2] {
        let clients = [Client::new(url.clone()), Client::new(url.clone()).only(Carrier::WebSocket)];
        let mut players = clients.map(|client| Self::new(client, "match"));
        play(&mut players, 5);
        players
    }

    fn frame(&mut self) {
        self.peer.receive_from(self.origin.elapsed(), &mut self.client);
        while let Some(task) = self.peer.next_task() {
            if let PeerTask::Start(_) = task {
                self.peer.note_progress(Progress::default());
            }
        }
        while self.peer.take_tick().is_some() {
            self.ticks += 1;
            self.peer.note_progress(Progress { tick: self.ticks, ..Progress::default() });
        }
        self.peer.send_to(&mut self.client);
    }
}

/// Plays until every player has run this many more ticks.
#[track_caller]
fn play(players: &mut [Player], ticks: u64) {
    let goal = players.iter().map(|player| player.ticks).max().unwrap() + ticks;
    eventually(|| {
        for player in &mut *players {
            player.frame();
            assert_eq!(player.peer.error(), None);
        }
        players.iter().all(|player| player.ticks >= goal).then_some(())
    });
}

#[test]
fn a_killed_relay_comes_back_at_the_same_url_and_its_match_goes_on() {
    let state = tempdir().unwrap();
    let first = Running::start(&mut relay(state.path()));
    let url = first.url.clone();
    let mut players = Player::pair(&url);
    drop(first);

    let listen = format!("127.0.0.1:{}", url.port());
    let again = Running::start(relay(state.path()).args(["--listen", &listen]));
    assert_eq!(again.url, url);
    play(&mut players, 20);
    assert_eq!((again.metric("rebuilds_total"), again.metric("matches")), (1, 1));
    assert!(again.metric("turn_lateness_seconds_count") > 0);
    assert!(again.get("/healthz").starts_with("HTTP/1.1 200 "));
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_state_folder_the_keys_go_into_the_users() {
    let home = tempdir().unwrap();
    let mut command = relay(home.path());
    command.env_remove("LOCKSTRIDE_STATE").env_remove("XDG_STATE_HOME").env("HOME", home.path());
    let _running = Running::start(&mut command);
    assert!(home.path().join(".local/state/lockstride/relay/relay.keys").is_file());
}

#[test]
fn every_flag_has_the_environment_variable_of_its_name_and_a_line_in_the_manual() {
    let help = relay(Path::new("unused")).arg("-h").output().unwrap().stdout;
    let help = String::from_utf8(help).unwrap();
    let flags = help.lines().filter_map(|line| line.trim().strip_prefix("--")?.split(' ').next());
    let flags: Vec<&str> = flags.collect();
    assert!(flags.len() >= 21, "{help}");
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
    let pages = ["relay-reference.md", "limits.md"];
    let manual = pages.map(|page| std::fs::read_to_string(docs.join(page)).unwrap()).concat();
    for flag in flags {
        let variable = format!("LOCKSTRIDE_{}=", flag.to_uppercase().replace('-', "_"));
        assert!(help.contains(&variable), "{variable}");
        assert!(manual.contains(&format!("`--{flag}")), "{flag}");
    }
}

#[test]
fn a_limit_from_the_environment_is_enforced() {
    let state = tempdir().unwrap();
    let running = Running::start(relay(state.path()).env("LOCKSTRIDE_CONNECTIONS", "1"));
    let mut first = running.client(Carrier::WebSocket);
    let mut second = running.client(Carrier::WebTransport);
    eventually(|| matches!(second.poll(), Some(TransportEvent::Closed(_))).then_some(()));
    assert_eq!(first.poll(), None);
    assert_eq!(running.metric("refusals_total"), 1);
}

#[test]
fn the_log_tells_of_rooms_and_only_at_debug_of_addresses() {
    for (level, has_addresses) in [("info", false), ("debug", true)] {
        let state = tempdir().unwrap();
        let path = state.path().join("log");
        let log = std::fs::File::create(&path).unwrap();
        let running = Running::logging_to(log, relay(state.path()).args(["--log", level]));
        let _players = Player::pair(&running.url);
        let has_start = |log: &String| log.contains("started with 2 peers");
        let log = eventually(|| std::fs::read_to_string(&path).ok().filter(has_start));
        assert_eq!(log.contains("from=127.0.0.1:"), has_addresses, "{log}");
        assert!(!log.contains('\u{1b}'), "a file gets no colours");
    }
}

#[test]
fn bad_input_gives_one_message_that_names_it_and_status_2() {
    let (state, damaged) = (tempdir().unwrap(), tempdir().unwrap());
    let keys = damaged.path().join("relay.keys");
    std::fs::write(&keys, "lockstride keys\n").unwrap();
    let running = Running::start(&mut relay(state.path()));
    let taken = format!("127.0.0.1:{}", running.url.port());
    let (folder, file) = (damaged.path().to_str().unwrap(), keys.to_str().unwrap());

    for (flags, words) in [
        (&["--listen", "7450"][..], "not an address and a port"),
        (&["--listen", &taken], "can't listen on"),
        (&["--state", folder], "relay.keys: the keys are damaged"),
        (&["--state", file], "can't keep the relay's keys"),
        (&["--advertise", "a b"], "\"a b\" is not a host name"),
        (&["--cert", "chain.pem"], "--key"),
        (&["--cert", "missing.pem", "--key", file], "missing.pem"),
        (&["--web", "missing"], "missing has no index.html"),
        (&["--web", state.path().to_str().unwrap()], "would publish the keys"),
        (&["--web", folder, "--advertise", "relay.test"], "--allow-unencrypted"),
        (&["--allow-unencrypted", "--cert", file, "--key", file], "give one of them"),
        (&["--trusted-proxy", "10.0.0.1,10.0.0.0/33"], "neither an IP address nor a network"),
        (&["--tls-at-proxy", "--trusted-proxy", "::1"], "needs --advertise"),
        (&["--tls-at-proxy", "--advertise", "relay.test"], "--trusted-proxy"),
        (&["--ticket-key", file], "no BEGIN PUBLIC KEY line"),
        (&["--agones"], "AGONES_SDK_HTTP_PORT; it is not set"),
        (&["--players-per-room", "65"], "1..=64"),
        (&["--command-bytes", "1MiB"], "the most is 65536 bytes"),
        (&["--snapshot-bytes", "1GiB"], "the most is 268435456 bytes"),
        (&["--idle-time", "soon"], "--idle-time"),
    ] {
        let output = relay(state.path()).args(flags).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2), "{flags:?}: {message}");
        assert!(output.stdout.is_empty());
        assert!(message.starts_with("error: ") && message.contains(words), "{flags:?}: {message}");
        assert_eq!(message.matches("error:").count(), 1, "{message}");
    }
}

#[test]
#[cfg(unix)]
fn an_idle_relay_exits_cleanly_on_either_signal_and_tells_its_clients() {
    for signal in ["TERM", "INT"] {
        let state = tempdir().unwrap();
        let mut running = Running::start(&mut relay(state.path()));
        let mut client = running.client(Carrier::WebTransport);
        running.signal(signal);
        assert_eq!(running.exit_code(), Some(0));
        assert!(matches!(eventually(|| client.poll()), TransportEvent::Closed(_)));
    }
}

#[test]
#[cfg(unix)]
fn a_draining_relay_refuses_new_rooms_and_exits_when_its_match_is_over() {
    let state = tempdir().unwrap();
    let mut running = Running::start(&mut relay(state.path()));
    let mut players = Player::pair(&running.url);
    running.signal("TERM");
    eventually(|| (running.metric("draining") == 1).then_some(()));

    let mut late = Player::new(Client::new(running.url.clone()), "another");
    let error = eventually(|| {
        play(&mut players, 1);
        late.frame();
        late.peer.error().cloned()
    });
    assert_eq!(error, PeerError::Refused(Refusal::Draining));
    play(&mut players, 10);

    for mut player in players {
        player.peer.leave();
        player.peer.send_to(&mut player.client);
    }
    assert_eq!(running.exit_code(), Some(0));
}

#[test]
#[cfg(unix)]
fn a_drain_ends_at_its_time_limit_or_a_second_signal() {
    for (drain_time, second_signal) in [("1s", false), ("1h", true)] {
        let state = tempdir().unwrap();
        let mut running = Running::start(relay(state.path()).args(["--drain-time", drain_time]));
        let mut players = Player::pair(&running.url);
        running.signal("TERM");
        if second_signal {
            eventually(|| (running.metric("draining") == 1).then_some(()));
            running.signal("TERM");
        }
        let status = eventually(|| {
            players.iter_mut().for_each(Player::frame);
            running.child.try_wait().unwrap()
        });
        assert_eq!(status.code(), Some(0));
        // They wait for a restart.
        assert!(players.iter().all(|player| player.peer.error().is_none()));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn floods_leave_the_relays_memory_as_it_was() {
    let state = tempdir().unwrap();
    let running = Running::start(&mut relay(state.path()));
    let peak_kib = || -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", running.child.id()));
        let status = status.unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        line.trim().trim_end_matches(" kB").parse().unwrap()
    };
    let flood = |carrier, bytes: u64| {
        let (goal, mut client) =
            (running.metric("received_bytes_total") + bytes, running.client(carrier));
        eventually(|| {
            if let Some(TransportEvent::Closed(_)) = client.poll() {
                client.connect();
            }
            (0..200).for_each(|_| client.send(lockstride_proto::Channel::Datagram, &[0; 1024]));
            (running.metric("received_bytes_total") >= goal).then_some(())
        });
    };
    let carriers = [Carrier::WebTransport, Carrier::WebSocket];
    carriers.into_iter().for_each(|carrier| flood(carrier, 1 << 20));
    let before = peak_kib();
    carriers.into_iter().for_each(|carrier| flood(carrier, 8 << 20));
    let growth = peak_kib() - before;
    assert!(growth < 4096, "it grew by {growth} KiB");
}
