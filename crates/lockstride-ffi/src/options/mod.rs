//! Saying how a session is to play.

mod journals;
mod keys;
mod open;
mod rooms;

use std::collections::BTreeMap;
use std::ffi::c_char;

use lockstride::net::{Client, RelayKeys, RelayUrl};
use lockstride::state::Layout;
use lockstride::{Plan, Replay, Route};
use lockstride_proto::Claim;
use lockstride_session::RecordTo;

use crate::error::{Failure, Fallible, LS_ERROR_FILE, LsResult, guard};
use crate::file::File;
use crate::handles::{Kind, call, create, with};
use crate::memory::{array, fill, text};
use crate::recording::{Recording, Spool};
use crate::transport::{Shared, Transport};
use crate::types::to_optional_seat;
use crate::{LsFile, LsHandle, LsListing, LsRecording, LsSeat, LsTransport, listing};
pub use journals::*;
pub use keys::*;
pub use open::*;
pub use rooms::*;

/// How a session is to play. It can open any number of sessions, and be destroyed at any time.
pub type LsOptions = LsHandle;

/// Makes the default options for a game.
///
/// The game's name has up to 64 bytes. Raise its version whenever the rules or the layout of any
/// of its bytes change: peers and files of another name or version are refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_options_create(
    game: *const c_char,
    version: u32,
    options: *mut LsOptions,
) -> LsResult {
    create(options, || {
        Ok(Options { game: text("the game's name", game)?.into(), version, ..Options::default() })
    })
}

/// Sets a number. One that is out of range is refused by name, here or by `ls_session_open`.
#[unsafe(no_mangle)]
pub extern "C" fn ls_options_set(options: LsOptions, option: LsOption, value: u64) -> LsResult {
    call(options, |options: &mut Options| {
        keys::set_number(&mut options.defaults(), option, value)?;
        options.numbers.insert(option, value);
        Ok(())
    })
}

/// Sets a text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_options_set_text(
    options: LsOptions,
    option: LsTextOption,
    value: *const c_char,
) -> LsResult {
    call(options, |options: &mut Options| {
        let value = text("the text", value)?;
        keys::set_text(&mut options.defaults(), option, value)?;
        options.texts.insert(option, value.into());
        Ok(())
    })
}

/// Sets bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_options_set_bytes(
    options: LsOptions,
    option: LsBytesOption,
    data: *const u8,
    len: usize,
) -> LsResult {
    call(options, |options: &mut Options| {
        let value = array("the data", data, len)?;
        keys::set_bytes(&mut options.defaults(), option, value)?;
        options.bytes.insert(option, value.into());
        Ok(())
    })
}

/// Takes one more seat, for a bot or a second player at this machine: this one, or with
/// `LS_NO_SEAT` the lowest that is free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_options_add_seat(
    options: LsOptions,
    seat: LsSeat,
    name: *const c_char,
    settings: *const u8,
    settings_len: usize,
) -> LsResult {
    call(options, |options: &mut Options| {
        options.more_claims.push(read_claim(seat, name, settings, settings_len)?);
        Ok(())
    })
}

/// Adds the URL of a relay to go on with if the match's own is out of reach, gone for good or draining.
/// Give all players the same ones in the same order, up to 8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_options_add_fallback(
    options: LsOptions,
    relay_url: *const c_char,
) -> LsResult {
    call(options, |options: &mut Options| {
        options.fallbacks.push(text("the URL", relay_url)?.parse().map_err(Failure::argument)?);
        Ok(())
    })
}

/// The same for a relay that a game's own transport leads to. These come after those with URLs.
#[unsafe(no_mangle)]
pub extern "C" fn ls_options_add_fallback_transport(
    options: LsOptions,
    transport: LsTransport,
) -> LsResult {
    call(options, |options: &mut Options| {
        options.own_fallbacks.push(with(transport, |it: &mut Transport| Ok(it.shared.clone()))?);
        Ok(())
    })
}

/// Sets the file that `LS_OPEN_REPLAY` plays, or the save that a new match goes on from, with its
/// setup, its number of seats and its tick rate. Each player gets the seat that had their
/// `LS_TEXT_NAME`, unless they ask for an `LS_OPTION_SEAT`.
#[unsafe(no_mangle)]
pub extern "C" fn ls_options_set_file(options: LsOptions, file: LsFile) -> LsResult {
    call(options, |options: &mut Options| {
        options.file = Some(with(file, |file: &mut File| Ok(file.replay.clone()))?);
        Ok(())
    })
}

/// Gives the game a fingerprint, so that a version that should have been raised is an error and not
/// a misread. List a blank state, setup and command: only the fields' names, types and order count.
///
/// A room then refuses a build whose listing differs at all, and such a build resumes none of this
/// one's journals. A file is refused if a field has moved, gone, come or changed its type; it may have
/// a new name. A peer or a file without a layout passes. The listing stays the caller's to destroy.
#[unsafe(no_mangle)]
pub extern "C" fn ls_options_set_layout(options: LsOptions, listing: LsListing) -> LsResult {
    call(options, |options: &mut Options| {
        options.layout = Some(Layout::of_listing(&listing::finish(listing)?));
        Ok(())
    })
}

/// Has the session talk through a game's own transport, in place of the network.
#[unsafe(no_mangle)]
pub extern "C" fn ls_options_set_transport(options: LsOptions, transport: LsTransport) -> LsResult {
    call(options, |options: &mut Options| {
        options.transport = Some(with(transport, |it: &mut Transport| Ok(it.shared.clone()))?);
        Ok(())
    })
}

/// Has the session record into memory, in place of the file of `LS_TEXT_RECORD`. Give each session a
/// recording of its own.
#[unsafe(no_mangle)]
pub extern "C" fn ls_options_set_recording(options: LsOptions, recording: LsRecording) -> LsResult {
    call(options, |options: &mut Options| {
        options.recording = Some(with(recording, |it: &mut Recording| Ok(it.spool.clone()))?);
        Ok(())
    })
}

/// Gives the keys for `LS_BYTES_RELAY_KEYS` that a folder keeps, and makes them the first time, in a file
/// that only this user can read. 512 bytes hold them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_relay_keys_load_or_create(
    folder: *const c_char,
    keys: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    guard(|| {
        let kept = RelayKeys::load_or_create(text("the folder", folder)?);
        let kept = kept.map_err(|error| Failure::new(LS_ERROR_FILE, error))?;
        fill((keys, capacity, count), kept.to_bytes().into_iter())
    })
}

/// Makes new keys for `LS_BYTES_RELAY_KEYS`, to store where guests can't get them. 512 bytes hold them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_relay_keys_generate(
    keys: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    guard(|| fill((keys, capacity, count), RelayKeys::generate().to_bytes().into_iter()))
}

#[derive(Default)]
pub(crate) struct Options {
    game: String,
    version: u32,
    numbers: BTreeMap<LsOption, u64>,
    texts: BTreeMap<LsTextOption, String>,
    bytes: BTreeMap<LsBytesOption, Vec<u8>>,
    more_claims: Vec<Claim>,
    fallbacks: Vec<RelayUrl>,
    own_fallbacks: Vec<Shared>,
    properties: BTreeMap<String, String>,
    layout: Option<Layout>,
    file: Option<Replay>,
    transport: Option<Shared>,
    recording: Option<Spool>,
}

impl Kind for Options {
    const NAME: &str = "LsOptions";
}

impl Options {
    pub(crate) fn defaults(&self) -> Plan {
        Plan { claims: vec![Claim::default()], ..Plan::new(&self.game, self.version) }
    }

    pub(crate) fn plan(&self) -> Fallible<Plan> {
        self.apply_to(self.defaults())
    }

    pub(crate) fn apply_to(&self, mut plan: Plan) -> Fallible<Plan> {
        plan.local.identity.layout = self.layout.as_ref().map_or(0, Layout::fingerprint);
        plan.local.layout.clone_from(&self.layout);
        plan.properties.clone_from(&self.properties);
        if self.numbers.get(&LS_OPTION_RANKED).is_some_and(|&value| value != 0) {
            plan.make_ranked();
        }
        self.numbers
            .iter()
            .try_for_each(|(&key, &value)| keys::set_number(&mut plan, key, value))?;
        // The game's folder only gives the defaults of the journals' and the reports'.
        let others = self.texts.iter().filter(|&(&key, _)| key != LS_TEXT_FOLDER);
        for (&key, value) in self.texts.get_key_value(&LS_TEXT_FOLDER).into_iter().chain(others) {
            keys::set_text(&mut plan, key, value)?;
        }
        self.bytes.iter().try_for_each(|(&key, value)| keys::set_bytes(&mut plan, key, value))?;
        plan.claims[0].check().map_err(Failure::argument)?;
        plan.claims.extend_from_slice(&self.more_claims);
        for relay in &self.fallbacks {
            plan.add_fallback(Ok(self.route_to(relay)?));
        }
        if let Some(recording) = &self.recording {
            plan.local.record = Some(RecordTo::writer(recording.clone()));
        }
        Ok(plan)
    }

    /// The way to a relay by the options' transport, or else by this URL.
    pub(crate) fn reach(&self, url: &str) -> Fallible<Route> {
        match &self.transport {
            Some(shared) => Ok(Route::new(shared.attach()?.to_host(), "")),
            None => self.route_to(&url.parse().map_err(Failure::argument)?),
        }
    }

    /// The way to a relay on the network, with the carrier and the CAs that are set.
    fn route_to(&self, invite: &RelayUrl) -> Fallible<Route> {
        let mut client = Client::new(invite.clone());
        if let Some(&carrier) = self.numbers.get(&LS_OPTION_CARRIER) {
            client = client.only(keys::to_carrier(carrier)?);
        }
        if let Some(pem) = self.bytes.get(&LS_BYTES_TRUSTED_CAS) {
            client = client.trust(pem).map_err(Failure::argument)?;
        }
        Ok(Route::by_client(client, invite))
    }
}

pub(crate) unsafe fn read_claim(
    seat: LsSeat,
    name: *const c_char,
    settings: *const u8,
    settings_len: usize,
) -> Fallible<Claim> {
    let claim = Claim {
        seat: to_optional_seat(seat)?,
        name: text("the name", name)?.into(),
        settings: array("the settings", settings, settings_len)?.into(),
    };
    claim.check().map(|()| claim).map_err(Failure::argument)
}
