//! Finding a match: a relay's list of rooms.

use std::ffi::c_char;
use std::task::Poll;
use std::time::Duration;

use lockstride::Route;
use lockstride::matchmaking::{ListedRoom, RoomList, RoomPage};
use lockstride::net::RelayUrl;

use super::Options;
use crate::error::{Failure, Fallible, LsResult};
use crate::handles::{Kind, call, create, with};
use crate::memory::{Loans, optional_text, output, text, write_sized};
use crate::{LsBool, LsHandle, LsOptions};

/// The listed rooms of one relay that have a free seat, a page at a time. It has a connection only while
/// it fetches a page. What it lends lasts until the next `ls_rooms_fetch`.
pub type LsRooms = LsHandle;

/// How far a list has come with a page.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsRoomPage {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// Whether the page has come.
    pub is_ready: LsBool,
    /// How many rooms it has, up to 32, in the order of their names.
    pub room_count: u32,
    /// Whether another page follows.
    pub has_more: LsBool,
}

/// A listed room. Its texts hold no control characters.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsListedRoom {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// How many properties it has, for `ls_rooms_property`.
    pub property_count: u32,
    /// Its name on the relay.
    pub name: *const c_char,
    /// The target for `LS_OPEN_JOIN`: its invite, or with a transport its name.
    pub invite: *const c_char,
    /// How many seats it has.
    pub seats: u32,
    /// How many of them are taken.
    pub players: u32,
    /// Whether it takes a password to enter.
    pub has_password: LsBool,
    /// Whether its match runs, and takes late players.
    pub has_started: LsBool,
}

/// Sets one of the game's own words for a listed room, such as its map: up to 8, with up to 64 bytes of key
/// and of value. `ls_rooms_open` and `LS_OPEN_QUICK_MATCH` find the rooms that have all of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_options_set_property(
    options: LsOptions,
    key: *const c_char,
    value: *const c_char,
) -> LsResult {
    call(options, |options: &mut Options| {
        options.properties.insert(text("the key", key)?.into(), text("the value", value)?.into());
        Ok(())
    })
}

/// Starts to fetch the first page of the rooms that a session with these options could join. With a
/// transport there is no URL, and the list has the transport until it is destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_rooms_open(
    options: LsOptions,
    relay_url: *const c_char,
    rooms: *mut LsRooms,
) -> LsResult {
    create(rooms, || {
        let url = optional_text("the URL", relay_url)?.unwrap_or_default();
        with(options, |options: &mut Options| {
            let relay = url.parse().ok().filter(|_| options.transport.is_none());
            options.list_rooms(options.reach(url)?, relay)
        })
    })
}

/// Works on the page without waiting: call it once a frame, with the time that a session would get. If the
/// relay can't be reached, or is silent for 10 s, it returns why until the next `ls_rooms_fetch`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_rooms_poll(
    rooms: LsRooms,
    now_us: u64,
    page: *mut LsRoomPage,
) -> LsResult {
    call(rooms, |rooms: &mut Rooms| {
        write_sized("the LsRoomPage", page, || {
            let Poll::Ready(page) = rooms.list.poll(Duration::from_micros(now_us))? else {
                return Ok(LsRoomPage::default());
            };
            if rooms.page != *page {
                rooms.page = page.clone();
            }
            let (room_count, has_more) = (page.rooms.len() as u32, page.has_more.into());
            Ok(LsRoomPage { size: 0, is_ready: true.into(), room_count, has_more })
        })
    })
}

/// Asks for the first page anew, or with `is_next` for the one that follows.
#[unsafe(no_mangle)]
pub extern "C" fn ls_rooms_fetch(rooms: LsRooms, is_next: LsBool) -> LsResult {
    call(rooms, |rooms: &mut Rooms| {
        if is_next == 0 {
            rooms.list.refresh();
        } else if !rooms.list.next_page() {
            return Err(Failure::sequence("no page is known to follow"));
        }
        rooms.page = RoomPage::default();
        rooms.loans.release();
        Ok(())
    })
}

/// Describes a room, by an index below `LsRoomPage.room_count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_rooms_room(
    rooms: LsRooms,
    index: u32,
    room: *mut LsListedRoom,
) -> LsResult {
    call(rooms, |Rooms { page, relay, loans, .. }: &mut Rooms| {
        write_sized("the LsListedRoom", room, || {
            let found = room_at(page, index)?;
            let invite = relay.clone().map(|relay| relay.with_room(&found.name).to_string());
            Ok(LsListedRoom {
                size: 0,
                property_count: found.properties.len() as u32,
                name: loans.text(&found.name),
                invite: loans.text(invite.as_ref().unwrap_or(&found.name)),
                seats: found.seats.into(),
                players: found.players.into(),
                has_password: found.has_password.into(),
                has_started: found.has_started.into(),
            })
        })
    })
}

/// Lends one of a room's properties, in the order of their keys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_rooms_property(
    rooms: LsRooms,
    index: u32,
    property: u32,
    key: *mut *const c_char,
    value: *mut *const c_char,
) -> LsResult {
    call(rooms, |Rooms { page, loans, .. }: &mut Rooms| {
        let Some(found) = room_at(page, index)?.properties.iter().nth(property as usize) else {
            return Err(Failure::argument(format!("the room has no property {property}")));
        };
        output("the place for the key", key)?.write(loans.text(found.0));
        output("the place for the value", value)?.write(loans.text(found.1));
        Ok(())
    })
}

impl Options {
    pub(crate) fn list_rooms(&self, route: Route, relay: Option<RelayUrl>) -> Fallible<Rooms> {
        let list = self.plan()?.list_rooms(route)?;
        Ok(Rooms { list, relay, page: RoomPage::default(), loans: Loans::default() })
    }
}

pub(crate) struct Rooms {
    list: RoomList,
    /// None with a transport.
    relay: Option<RelayUrl>,
    /// Empty until it has come.
    page: RoomPage,
    loans: Loans,
}

impl Kind for Rooms {
    const NAME: &str = "LsRooms";
}

fn room_at(page: &RoomPage, index: u32) -> Fallible<&ListedRoom> {
    let found = page.rooms.get(index as usize);
    found.ok_or_else(|| Failure::argument(format!("the page has no room {index}")))
}
