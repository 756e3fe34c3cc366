//! `lockstride ticket`: makes keys and tickets, and checks them as a relay does.

mod jwt;
mod pem;
mod verifier;

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use clap::builder::NonEmptyStringValueParser;
use lockstride_proto::{MAX_SEATS, MAX_TICKET_BYTES, Role, Seat, TicketFault, TicketReader};
use ring::rand::{SystemRandom, generate};
use ring::signature::{Ed25519KeyPair, KeyPair};
use serde_json::json;

use self::jwt::{Claims, RoleName};
pub(crate) use self::verifier::Verifier;
use crate::units;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Makes an Ed25519 key pair, as two new PEM files.
    Keys {
        /// The key that signs tickets. It stays with your backend.
        private: PathBuf,
        /// The key that checks them.
        public: PathBuf,
    },
    /// Prints a ticket.
    Sign(Sign),
    /// Prints a ticket's claims as JSON, or says what is wrong with it and exits with 1.
    Check {
        /// A file with one or more public keys, as PEM. May be repeated.
        #[arg(long, value_name = "FILE", required = true)]
        key: Vec<PathBuf>,
        /// The ticket [default: standard input]
        ticket: Option<String>,
    },
}

#[derive(clap::Args)]
pub(crate) struct Sign {
    /// The private key, as PEM.
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// Who the holder is, in your accounts.
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    sub: String,
    /// The room that it opens.
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    room: String,
    /// The holder's seat, from 0 [default: any]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..i64::from(MAX_SEATS)))]
    seat: Option<u8>,
    /// The name that the others see.
    #[arg(long)]
    name: Option<String>,
    /// What the holder enters as [default: player]
    #[arg(long)]
    role: Option<RoleName>,
    /// How long it lets its holder in.
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = units::time)]
    valid_for: Duration,
}

pub(crate) fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Keys { private, public } => make_keys(&private, &public)?,
        Command::Sign(args) => sign(args)?,
        Command::Check { key, ticket } => return check(&Verifier::open(&key)?, ticket),
    }
    Ok(ExitCode::SUCCESS)
}

fn make_keys(private: &Path, public: &Path) -> Result<()> {
    let seed = generate(&SystemRandom::new()).map_err(|_| anyhow!("there is no randomness"))?;
    let seed: [u8; 32] = seed.expose();
    let pair = Ed25519KeyPair::from_seed_unchecked(&seed).expect("any 32 bytes are a key");
    write_new(private, &pem::private_text(&seed), 0o600)?;
    write_new(public, &pem::public_text(pair.public_key().as_ref()), 0o644)
        .inspect_err(|_| drop(std::fs::remove_file(private)))
}

/// A key that is in use is never written over.
fn write_new(path: &Path, text: &str, _mode: u32) -> Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, _mode);
    let file = options.write(true).create_new(true).open(path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| format!("can't make {}", path.display()))
}

fn sign(args: Sign) -> Result<()> {
    let Sign { key, sub, room, seat, name, role, valid_for } = args;
    let exp = verifier::now().saturating_add_unsigned(valid_for.as_secs()).into();
    let claims = Claims { sub, room, exp, nbf: None, seat, name, role };
    let ticket = jwt::sign(&claims, &pem::read_private(&key)?)?;
    ensure!(ticket.len() <= MAX_TICKET_BYTES, "a ticket has {MAX_TICKET_BYTES} bytes at most");
    Ok(writeln!(std::io::stdout(), "{ticket}")?)
}

fn check(verifier: &Verifier, jwt: Option<String>) -> Result<ExitCode> {
    let jwt = jwt.map_or_else(read_input, Ok).context("can't read the ticket")?;
    let fault = match verifier.read(&jwt) {
        Ok(ticket) if ticket.is_expired => TicketFault::Expired,
        Ok(ticket) => {
            let role = match ticket.role {
                Role::Player => RoleName::Player,
                Role::Spectator => RoleName::Spectator,
                Role::Referee => RoleName::Referee,
            };
            let claims = json!({
                "sub": ticket.identity,
                "room": ticket.room,
                "seat": ticket.seat.map(Seat::number),
                "name": ticket.name,
                "role": role,
            });
            writeln!(std::io::stdout(), "{claims}")?;
            return Ok(ExitCode::SUCCESS);
        }
        Err(fault) => fault,
    };
    let why = match fault {
        TicketFault::Missing => "missing",
        TicketFault::Malformed => "malformed: it must be a JWT with sub, room and exp",
        TicketFault::Unsigned => "unsigned",
        TicketFault::WronglySigned => "wrongly signed: it needs EdDSA, and one of these keys",
        TicketFault::NotYetValid => "not yet valid",
        TicketFault::Expired => "expired",
        _ => "refused",
    };
    eprintln!("the ticket is {why}");
    Ok(ExitCode::FAILURE)
}

fn read_input() -> std::io::Result<String> {
    let mut bytes = Vec::new();
    std::io::stdin().take(4 * MAX_TICKET_BYTES as u64).read_to_end(&mut bytes)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
