//! Finding a match among the listed rooms: the pages of the list, and quick match.

use super::context::Context;
use super::guest::Guest;
use super::room::Room;
use crate::listing::{ListedRoom, MAX_PAGE_ROOMS, Properties, RoomPage};
use crate::options::{Identity, RoomOptions};
use crate::wire::{Intent, RoomSpec, Search, seat_claims};

/// The first page of what a search finds among these rooms.
pub(super) fn page<'a>(rooms: impl Iterator<Item = &'a Room>, search: &Search) -> RoomPage {
    let is_found = |room: &&Room| {
        Some(&room.info().name) > search.after.as_ref()
            && is_open_to(room, &search.game, &search.wanted)
    };
    let mut found: Vec<&Room> = rooms.filter(is_found).collect();
    found.sort_unstable_by_key(|room| &room.info().name);
    RoomPage {
        has_more: found.len() > MAX_PAGE_ROOMS,
        rooms: found.into_iter().take(MAX_PAGE_ROOMS).map(describe).collect(),
    }
}

/// The name of the fullest room that a newcomer's quick match fits. A lobby goes before a running match.
pub(super) fn best_fit<'a>(
    rooms: impl Iterator<Item = &'a Room>,
    context: &Context,
    guest: &Guest,
) -> Option<String> {
    let (Intent::QuickMatch(spec), None) = (&guest.hello.intent, guest.hello.visit) else {
        return None;
    };
    let fitting = rooms.filter(|room| fits(room, spec, context, guest));
    let best = fitting.max_by_key(|room| (!room.has_started(), room.roster().taken_seats().len()));
    best.map(|room| room.info().name.clone())
}

/// Turns a newcomer's quick match into a hello for that room, or with none for a new one.
pub(super) fn settle(context: &mut Context, guest: &mut Guest, found: Option<String>) {
    let hello = &mut guest.hello;
    if let (Intent::QuickMatch(spec), None) = (&hello.intent, hello.visit) {
        hello.intent = Intent::JoinOrCreate(spec.clone());
        hello.room =
            found.unwrap_or_else(|| format!("quick-{:016x}", u64::from_le_bytes(context.random())));
    }
}

fn is_open_to(room: &Room, game: &Identity, wanted: &Properties) -> bool {
    let info = room.info();
    let has_all = |listed: &Properties| wanted.iter().all(|(key, it)| listed.get(key) == Some(it));
    info.options.listing.as_ref().is_some_and(has_all)
        && info.identity.admit(game).is_ok()
        && room.takes_players()
}

/// All the options must be the same, or a stranger's room could give its owner a hold over a player who
/// has asked for a ranked match. So could a referee that nobody knows.
fn fits(room: &Room, spec: &RoomSpec, context: &Context, guest: &Guest) -> bool {
    let (info, roster, hello) = (room.info(), room.roster(), &guest.hello);
    let unlisted = |options: &RoomOptions| RoomOptions { listing: None, ..options.clone() };
    spec.options.listing.as_ref().is_some_and(|wanted| is_open_to(room, &hello.identity, wanted))
        && info.password.is_none()
        && roster.referee.is_none()
        && unlisted(&info.options) == unlisted(&spec.options)
        && seat_claims(&hello.claims, info.options.seats, roster.taken_seats(), &[]).is_ok()
        && !roster.bans.contains(&context.secret.ban(info.id, guest.address))
}

fn describe(room: &Room) -> ListedRoom {
    let info = room.info();
    ListedRoom {
        name: info.name.clone(),
        properties: info.options.listing.clone().unwrap_or_default(),
        seats: info.options.seats,
        players: room.roster().taken_seats().len() as u8,
        has_password: info.password.is_some(),
        has_started: room.has_started(),
    }
}
