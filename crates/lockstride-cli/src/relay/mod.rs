//! `lockstride relay`: its flags, and its life from listening to draining.

mod agones;
mod limits;
mod log;
mod proxies;
mod stop;

use std::io::Write;
use std::net::{SocketAddr, ToSocketAddrs};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use clap::builder::BoolishValueParser;
use lockstride_net::{CaCertificate, MetricsAccess, RelayKeys, RelayServer, ServerError};
use tracing::{info, warn};

use self::stop::Stop;
use crate::ticket::Verifier;
use crate::units;

/// How often the ticket keys' files are read.
const RELOAD_INTERVAL: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to listen, on both UDP and TCP. 0.0.0.0:7450 serves other machines; port 0 takes any
    /// free port.
    #[arg(long, env = "LOCKSTRIDE_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:7450")]
    listen: String,
    /// The folder that keeps the relay's keys, so that its URL outlives a restart [default:
    /// lockstride/relay in the user's state folder]
    #[arg(long, env = "LOCKSTRIDE_STATE", value_name = "DIR")]
    state: Option<PathBuf>,
    /// The host, and perhaps the port, that players reach the relay at; it goes into the URL.
    #[arg(long, env = "LOCKSTRIDE_ADVERTISE", value_name = "HOST[:PORT]")]
    advertise: Option<String>,
    /// A CA's certificate and its intermediates, as PEM, instead of a self-made one.
    #[arg(long, env = "LOCKSTRIDE_CERT", value_name = "FILE", requires = "key")]
    cert: Option<PathBuf>,
    /// That certificate's private key, as PEM.
    #[arg(long, env = "LOCKSTRIDE_KEY", value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
    /// Serve the game in this folder to browsers, so that an invite is a link. Other machines'
    /// browsers need --cert, or --allow-unencrypted.
    #[arg(long, env = "LOCKSTRIDE_WEB", value_name = "DIR")]
    web: Option<PathBuf>,
    /// Let browsers on other machines play without encryption, for a network that you trust.
    #[arg(long, env = "LOCKSTRIDE_ALLOW_UNENCRYPTED", value_parser = BoolishValueParser::new())]
    allow_unencrypted: bool,
    /// Admit only the holders of tickets that an Ed25519 key in this PEM file has signed. It is read
    /// again when it changes. May be repeated.
    #[arg(long, env = "LOCKSTRIDE_TICKET_KEY", value_name = "FILE")]
    ticket_key: Vec<PathBuf>,
    /// How many threads share the rooms, up to 64 [default: one for each core]
    #[arg(long, env = "LOCKSTRIDE_THREADS", value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Who may read /metrics.
    #[arg(long, env = "LOCKSTRIDE_METRICS_FROM", value_name = "WHO", default_value = "loopback")]
    metrics_from: MetricsFrom,
    /// How long matches may go on after SIGTERM.
    #[arg(long, env = "LOCKSTRIDE_DRAIN_TIME", value_name = "TIME", default_value = "1h")]
    #[arg(value_parser = units::time)]
    drain_time: Duration,
    /// How much to log on standard error.
    #[arg(long, env = "LOCKSTRIDE_LOG", value_name = "LEVEL", default_value = "info")]
    #[arg(ignore_case = true)]
    log: log::Level,
    /// Print the URL, and the key that checks its signatures on replays, as one line of JSON.
    #[arg(long, env = "LOCKSTRIDE_JSON", value_parser = BoolishValueParser::new())]
    json: bool,
    #[command(flatten)]
    agones: agones::Flags,
    #[command(flatten)]
    proxies: proxies::Flags,
    #[command(flatten)]
    limits: limits::Flags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MetricsFrom {
    Loopback,
    Private,
    Anyone,
}

pub(crate) fn run(mut args: Args) -> anyhow::Result<ExitCode> {
    let address = resolve(&args.listen)?;
    ensure!(
        !args.allow_unencrypted || args.cert.is_none(),
        "--allow-unencrypted is for a relay without --cert: give one of them"
    );
    args.proxies.check(args.advertise.is_some())?;
    let state =
        args.state.clone().or_else(|| Some(lockstride_replay::state_folder()?.join("relay")));
    let state = state.context("there is no home folder to keep the keys in: give --state DIR")?;
    let agones = args.agones.open()?;
    let stop = Stop::watch_signals().context("can't watch for signals")?;
    let _log = log::start(args.log).context("can't start the log")?;

    let cores = || std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    let keys = RelayKeys::load_or_create(&state)?;
    let key = keys.secret().public_key().to_string();
    let mut builder = RelayServer::builder(keys)
        .web_server()
        .allow_unencrypted(args.allow_unencrypted)
        .threads(args.threads.unwrap_or_else(cores))
        .limits(args.limits.into())
        .metrics_access(args.metrics_from.into());
    builder = args.proxies.apply(builder);
    let verifier = match &args.ticket_key[..] {
        [] => None,
        paths => Some(Arc::new(Verifier::open(paths)?)),
    };
    if let Some(verifier) = &verifier {
        builder = builder.require_tickets(verifier.clone());
    }
    if let Some(folder) = &args.web {
        let mut secrets = [&state].into_iter().chain(&args.key);
        secrets.try_for_each(|secret| keep_apart(folder, secret))?;
        builder = builder.web(folder);
    }
    if let Some((chain, key)) = args.cert.zip(args.key) {
        builder = builder.certificate(CaCertificate::new(chain, key));
    }
    if let Some(agones) = &agones {
        args.advertise = agones.public_address(args.advertise.as_deref(), &stop);
        if args.advertise.is_none() {
            return Ok(ExitCode::SUCCESS);
        }
    }
    if let Some(host) = &args.advertise {
        builder = builder.advertise(host);
    }
    let server = builder.start(address).map_err(|error| match error {
        ServerError::Unencrypted => anyhow!(
            "{error}: give --web a CA's certificate with --cert and --key, or add \
             --tls-at-proxy if a proxy has one, or --allow-unencrypted for a network that you trust"
        ),
        error => error.into(),
    })?;

    let protocols = if server.has_udp() { "UDP and TCP" } else { "TCP" };
    info!(address = %server.address(), state = %state.display(), relay_key = %key, "listening on {protocols}");
    if args.advertise.is_none() && address.ip().is_loopback() {
        info!("only this machine can connect; --listen 0.0.0.0:PORT serves others");
    } else if args.advertise.is_none() && address.ip().is_unspecified() {
        let host = server.url().host();
        info!("the URL names {host}; if players know this machine otherwise, use --advertise");
    }
    if args.allow_unencrypted {
        warn!(
            "browsers play unencrypted: anyone on their network can read and change what they send"
        );
    }
    let url = server.url().to_string();
    let line = if args.json {
        serde_json::json!({ "url": url, "relay_key": key }).to_string()
    } else {
        url
    };
    writeln!(std::io::stdout(), "{line}").context("can't print the URL")?;

    std::thread::scope(|scope| {
        if let Some(agones) = &agones {
            scope.spawn(|| agones.attend(&server, &stop));
        }
        if let Some(verifier) = &verifier {
            scope.spawn(|| {
                while !stop.has_served_within(RELOAD_INTERVAL) {
                    verifier.reload();
                }
            });
        }
        stop.serve(&server, args.drain_time)
    })?;
    drop(server);
    if let Some(agones) = &agones {
        agones.shut_down();
    }
    info!("stopped");
    Ok(ExitCode::SUCCESS)
}

impl From<MetricsFrom> for MetricsAccess {
    fn from(who: MetricsFrom) -> Self {
        match who {
            MetricsFrom::Loopback => Self::Loopback,
            MetricsFrom::Private => Self::Private,
            MetricsFrom::Anyone => Self::Anyone,
        }
    }
}

/// Refuses to serve a folder that holds a secret.
fn keep_apart(served: &Path, secret: &Path) -> anyhow::Result<()> {
    if let (Ok(folder), Ok(path)) = (served.canonicalize(), secret.canonicalize()) {
        let (served, secret) = (served.display(), secret.display());
        ensure!(!path.starts_with(folder), "--web {served} would publish the keys in {secret}");
    }
    Ok(())
}

/// Reads `HOST:PORT`. Of a name's addresses it takes IPv4, which every client has.
fn resolve(text: &str) -> anyhow::Result<SocketAddr> {
    let found = text.trim().to_socket_addrs().ok();
    found.and_then(|found| found.min_by_key(SocketAddr::is_ipv6)).with_context(|| {
        format!("--listen {text:?} is not an address and a port, such as 0.0.0.0:7450")
    })
}
