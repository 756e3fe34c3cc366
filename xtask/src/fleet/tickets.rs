//! The case `tickets`: a real relay, and real bots whose tickets OpenSSL has signed.

use std::collections::BTreeSet;
use std::fs;

use anyhow::Result;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use super::rig::{Rig, agreed_hash, match_flags, output, system};
use crate::archers::card::Card;
use crate::child::Running;

/// In seconds since 1970.
const YEAR_2100: u64 = 4_102_444_800;

pub(super) fn run(rig: &Rig) -> Result<Card> {
    let mut card = Card::new("tickets: signed by OpenSSL");
    for key in ["old", "new"] {
        openssl(rig, &format!("genpkey -algorithm ed25519 -out {key}.key"))?;
        openssl(rig, &format!("pkey -in {key}.key -pubout -out {key}.pub"))?;
    }
    fs::copy(rig.path("old.pub"), rig.path("ticket.pub"))?;
    let (mut relay, url) = rig.relay(0, "--ticket-key ticket.pub --log debug")?;
    let start = |role: &'static str, flags: &str| {
        let words = format!("{role} {url} --json --reports reports {} {flags}", match_flags(100));
        Running::start(role, &mut rig.archers(&words))
    };

    let good = sign(rig, "old", json!({}))?;
    let claims = good.split('.').nth(1).unwrap_or_default();
    let unsigned = format!("{}.{claims}.", BASE64_URL_SAFE_NO_PAD.encode(r#"{"alg":"none"}"#));
    let bad = [
        ("no", "--room arena".into()),
        ("an expired", format!("--ticket {}", sign(rig, "old", json!({ "exp": 1 }))?)),
        ("an early", format!("--ticket {}", sign(rig, "old", json!({ "nbf": YEAR_2100 }))?)),
        ("an unsigned", format!("--ticket {unsigned}")),
        ("a wrongly signed", format!("--ticket {}", sign(rig, "new", json!({}))?)),
        ("a malformed", format!("--ticket {}", sign(rig, "old", json!({ "role": "king" }))?)),
        ("another room's", format!("--room elsewhere --ticket {good}")),
    ];
    let mut reasons = BTreeSet::new();
    for (kind, flags) in &bad {
        let reason = refusal(start("bot", flags)?)?;
        card.holds(&format!("a bot with {kind} ticket is refused"), reason.is_some());
        reasons.insert(reason);
    }
    card.holds("each for a reason of its own", reasons.len() == bad.len());

    fs::copy(rig.path("new.pub"), rig.path("next.pub"))?;
    fs::rename(rig.path("next.pub"), rig.path("ticket.pub"))?;
    relay.wait_for("read the ticket keys anew")?;
    let retired = refusal(start("bot", &format!("--ticket {good}"))?)?;
    card.holds("so is one whose key has been retired", retired.is_some());

    let enter = |role, claims| start(role, &format!("--ticket {}", sign(rig, "new", claims)?));
    let mut referee = enter("referee", json!({ "sub": "referee", "role": "referee" }))?;
    let mut first = enter("bot", json!({ "seat": 1 }))?;
    first.wait_for("waiting in the room")?;
    let mut bots = [first, enter("bot", json!({ "sub": "grace", "seat": 0 }))?];
    let hash = agreed_hash(&mut bots)?;
    let seats = [bots[0].report()?["seat"].take(), bots[1].report()?["seat"].take()];
    card.holds("the new key's holders get their seats", seats == [1, 0]);
    let is_agreed = referee.succeeds()? && hash == Some(referee.report()?["hash"].take());
    card.holds("the referee reaches their hash", is_agreed);
    // Every JWT starts so, as base64 of `{"`.
    card.holds("no ticket is in the relay's log", !relay.said().contains("eyJ"));
    Ok(card)
}

/// What a bot says last, if it ends for its ticket without having played.
fn refusal(mut bot: Running) -> Result<Option<String>> {
    let is_refused = bot.end()?.code() == Some(2);
    let reason = bot.said().lines().last().map(String::from);
    Ok(reason.filter(|reason| is_refused && reason.contains("ticket")))
}

/// Ada's ticket to the arena, with these claims added or changed.
fn sign(rig: &Rig, key: &str, changes: Value) -> Result<String> {
    let mut claims = json!({ "sub": "ada", "room": "arena", "exp": YEAR_2100 });
    for (name, value) in changes.as_object().into_iter().flatten() {
        claims[name] = value.clone();
    }
    let parts = [json!({ "alg": "EdDSA" }), claims];
    let signed = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    fs::write(rig.path("signed"), &signed)?;
    openssl(rig, &format!("pkeyutl -sign -inkey {key}.key -rawin -in signed -out signature"))?;
    Ok(format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(fs::read(rig.path("signature"))?)))
}

fn openssl(rig: &Rig, words: &str) -> Result<String> {
    output(&mut system(rig.folder.path(), "openssl", words)?)
}
