//! Archers in Firefox: a match against a native bot on each carrier, and the ways back into one.

use std::path::Path;

use anyhow::Result;

use super::pages;
use crate::archers::card::Card;
use crate::e2e::page::{self, LONG_MATCH, TICKS};
use crate::e2e::{Browser, Firefox, Room, TcpOnly, Terms};
use crate::web;

pub(super) fn check() -> Result<bool> {
    let game = web::build_quick()?;
    let firefox = &mut Firefox::start()?;
    let mut misses = webtransport(firefox, &game)?.print();
    misses += websocket(firefox, &game)?.print();
    misses += closed_tab(firefox, &game)?.print();
    misses += pages::addresses(firefox, "firefox", &game)?.print();
    misses += pages::outage(firefox, "firefox", &game)?.print();
    Ok(misses == 0)
}

fn webtransport(firefox: &mut Firefox, game: &Path) -> Result<Card> {
    let mut card = Card::new("firefox: a match against a bot over WebTransport, and its replay");
    let mut room = Room::open(&Terms::for_page(game, TICKS))?;
    firefox.open(&format!("{}?autopilot&probe", room.invite))?;
    page::play(firefox, &mut card, &room, "WebTransport")?;
    let end = page::finish(firefox, &mut card, &mut room)?;
    page::visit_again(firefox, &room)?;
    page::download_and_open(firefox, &mut card, &end)?;
    Ok(card)
}

fn websocket(firefox: &mut Firefox, game: &Path) -> Result<Card> {
    let mut card = Card::new("firefox: a match against a bot without UDP");
    let mut room = Room::open(&Terms::for_page(game, TICKS))?;
    let network = TcpOnly::to(room.address)?;
    firefox.open(&format!("{}?autopilot&probe", network.reroute(&room.invite)))?;
    page::play(firefox, &mut card, &room, "WebSocket")?;
    page::finish(firefox, &mut card, &mut room)?;
    Ok(card)
}

fn closed_tab(firefox: &mut Firefox, game: &Path) -> Result<Card> {
    let mut card = Card::new("firefox: a guest closes the tab");
    let room = Room::open(&Terms::for_page(game, LONG_MATCH))?;
    firefox.open(&format!("{}?autopilot&probe&name=Ada", room.invite))?;
    page::close_and_return(firefox, &mut card, &room)?;
    page::check_errors(firefox, &mut card);
    Ok(card)
}
