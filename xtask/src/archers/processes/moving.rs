//! The cases in which a match outlives its host or its relay.

use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;

use super::room::{Programs, Room, invite_of};
use crate::archers::card::Card;
use crate::archers::{Archers, number, words, worst};

/// Eight seconds of play.
const FLAGS: &str = "--units 200 --ticks 160";
const BEFORE_FAULT: Duration = Duration::from_secs(2);

pub(super) fn host_leaves(programs: &Programs) -> Result<Card> {
    let mut card = Card::new("leave: the host of 4 bots leaves");
    let mut room = Room::hosted(programs, 4, words(FLAGS), "--leave-at 60")?;
    let mut host = room.bots.remove(0);
    card.holds("the host succeeds", host.succeeds()?);
    let mut peers = room.finish(&mut card)?;
    judge(&mut card, &peers, 1.0, 2000.0);
    let run = number(&peers[0], "/commands_run");
    peers.push(host.report()?);
    let sent: f64 = peers.iter().map(|peer| number(peer, "/commands_sent")).sum();
    card.holds("the host's last commands ran too", run == sent);
    Ok(card)
}

pub(super) fn succession(programs: &Programs) -> Result<Card> {
    let mut card =
        Card::new("succession: SIGKILL for the host of 5 bots, and then for its successor");
    let mut room = Room::hosted(programs, 5, words("--units 200 --ticks 200"), "")?;
    room.play_for(BEFORE_FAULT)?;
    drop(room.bots.remove(0));
    let (witness, others) = room.bots.split_first_mut().context("there are no guests")?;
    let successor = witness.wait("a successor", |witness| {
        Ok(std::iter::once(&*witness).chain(&*others).position(|bot| invite_of(bot).is_some()))
    })?;
    sleep(BEFORE_FAULT);
    drop(room.bots.remove(successor));
    room.recording = if successor == 0 { "match-2" } else { "match-1" }.into();
    let peers = room.finish(&mut card)?;
    judge(&mut card, &peers, 2.0, 8000.0);
    Ok(card)
}

pub(super) fn failover(programs: &Programs) -> Result<Card> {
    let mut card = Card::new("failover: SIGKILL for good for the relay of 3 bots with a fallback");
    let peers = with_fallback(programs, &mut card, |room, _| {
        room.relay = None;
        Ok(())
    })?;
    judge(&mut card, &peers, 1.0, 8000.0);
    Ok(card)
}

pub(super) fn drain(programs: &Programs) -> Result<Card> {
    let mut card = Card::new("drain: SIGTERM for the relay of 3 bots with a fallback");
    let peers = with_fallback(programs, &mut card, |room, card| {
        let relay = room.relay.as_mut().context("there is no relay")?;
        relay.signal("TERM")?;
        card.holds("the relay exits by itself", relay.succeeds()?);
        Ok(())
    })?;
    judge(&mut card, &peers, 1.0, 1000.0);
    Ok(card)
}

/// Plays a match whose bots know a second relay, with keys of its own.
fn with_fallback(
    programs: &Programs,
    card: &mut Card,
    fault: impl FnOnce(&mut Room<'_>, &mut Card) -> Result<()>,
) -> Result<Vec<Value>> {
    let elsewhere = Archers::new(&programs.archers)?;
    let (_fallback, url) = programs.relay("0", elsewhere.path("relay"))?;
    let mut room = Room::open(programs, 3, words(&format!("{FLAGS} --fallback {url}")))?;
    room.play_for(BEFORE_FAULT)?;
    fault(&mut room, card)?;
    room.finish(card)
}

fn judge(card: &mut Card, peers: &[Value], moves: f64, stall_ms: f64) {
    let ran_once = |peer: &Value| {
        let sent = number(peer, "/commands_sent");
        sent > 0.0 && number(peer, "/own_commands_run") == sent && peer["commands_in_order"] == true
    };
    card.holds("every command ran once", peers.iter().all(ran_once));
    let has_followed = |peer: &Value| number(peer, "/moves") == moves;
    card.holds(&format!("each bot has made {moves} moves"), peers.iter().all(has_followed));
    card.holds("it is no fork", peers.iter().all(|peer| peer["forked"] == false));
    card.at_most("the longest stall, ms", worst(peers, "/longest_stall_ms"), stall_ms);
}
