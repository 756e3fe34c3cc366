//! Opening a session: where it plays.

use std::ffi::c_char;

use lockstride::net::Listener;
use lockstride::{Plan, Replay, Route};
use lockstride_proto::Intent;
use lockstride_session::{Match, Origin, check_game, check_layout, other_version};

use super::journals;
use super::{
    LS_BYTES_MIGRATED_STATE, LS_BYTES_SETUP, LS_OPTION_CHECK_FILE_LAYOUT, LS_OPTION_OLDEST_VERSION,
    Options,
};
use crate::error::{Failure, Fallible, LsResult};
use crate::file::read_save;
use crate::handles::{create, with};
use crate::memory::optional_text;
use crate::session::Session;
use crate::transport::{Attachment, Shared};
use crate::{LsOptions, LsSession};

/// Where a session plays: one of `LS_OPEN_*`.
pub type LsOpen = u32;
/// On this machine alone. The seats that it doesn't take stay open. There is no target.
pub const LS_OPEN_SOLO: LsOpen = 1;
/// On a relay that it starts in this process, listening on the target, `host:port`; port 0 is any.
/// Guests need `LsSessionInfo.invite`. With a transport there is no target and no thread: the relay
/// works within the session's frames, and its room has the empty name.
pub const LS_OPEN_HOST: LsOpen = 2;
/// In a room that it makes on a relay elsewhere.
pub const LS_OPEN_CREATE: LsOpen = 3;
/// In a room that it makes if it isn't there.
pub const LS_OPEN_JOIN_OR_CREATE: LsOpen = 4;
/// In a room that is there.
pub const LS_OPEN_JOIN: LsOpen = 5;
/// In a room that is there, without a seat.
pub const LS_OPEN_WATCH: LsOpen = 6;
/// From the options' file, checking each tick against the hash that it has for it. There is no
/// target. The session has no seat, and can pause, step, seek, change its speed and save.
pub const LS_OPEN_REPLAY: LsOpen = 7;
/// Back in a match, from the state and the turns in its journal. The target is an
/// `LsResumable.seat_token`. A host's relay starts again, with its old address and keys. With a
/// transport, set `LS_TEXT_SEAT_TOKEN` instead, and join or host as before.
pub const LS_OPEN_RESUME: LsOpen = 8;
/// In the fullest listed room that has the options' properties, the same match's options and no password, or
/// else in a listed room that it makes. The target is a relay's URL.
pub const LS_OPEN_QUICK_MATCH: LsOpen = 10;

/// Opens a session. It doesn't wait for the network: its frames tell what becomes of the attempt.
///
/// Unless `how` says otherwise, the target is an invite, or with a transport the name of a room.
/// Null is the same as empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_open(
    options: LsOptions,
    how: LsOpen,
    target: *const c_char,
    session: *mut LsSession,
) -> LsResult {
    create(session, || {
        let target = optional_text("the target", target)?.unwrap_or_default();
        with(options, |options: &mut Options| {
            let mut plan = options.plan()?;
            let way = options.way(how, target, &mut plan)?;
            options.open(plan, how, target, way).map(Session::new)
        })
    })
}

/// What a session talks through.
pub(crate) enum Way {
    /// The network, by its target.
    Network,
    /// To a relay on another network.
    Guest(Route),
    /// From guests on another network.
    Host(Box<dyn Listener>),
}

impl Options {
    fn way(&self, how: LsOpen, target: &str, plan: &mut Plan) -> Fallible<Way> {
        let own = self.transport.as_ref().filter(|_| !matches!(how, LS_OPEN_SOLO | LS_OPEN_REPLAY));
        let own = own.map(Shared::attach).transpose()?;
        plan.set_migration(own.as_ref().and_then(Attachment::migration));
        for fallback in &self.own_fallbacks {
            plan.add_fallback(Ok(Route::new(fallback.attach()?.to_host(), "")));
        }
        Ok(match own {
            None => Way::Network,
            Some(own) if how == LS_OPEN_HOST => Way::Host(Box::new(own.listener())),
            Some(own) => Way::Guest(Route::new(own.to_host(), target)),
        })
    }

    pub(crate) fn open(
        &self,
        mut plan: Plan,
        how: LsOpen,
        target: &str,
        way: Way,
    ) -> Fallible<Match> {
        let route = |way| match way {
            Way::Guest(route) => Ok(route),
            Way::Network | Way::Host(_) => {
                self.route_to(&target.parse().map_err(Failure::argument)?)
            }
        };
        let mut origin = || self.origin(&mut plan);
        let opened = match how {
            LS_OPEN_SOLO => {
                let origin = origin()?;
                plan.solo(&origin)
            }
            LS_OPEN_HOST => match (origin()?, way) {
                (origin, Way::Host(listener)) => plan.host_on(listener, &origin),
                (origin, _) => plan.host(target, &origin),
            },
            LS_OPEN_CREATE | LS_OPEN_JOIN_OR_CREATE => {
                let intent =
                    if how == LS_OPEN_CREATE { Intent::Create } else { Intent::JoinOrCreate };
                let origin = origin()?;
                plan.create(route(way)?, intent, &origin)
            }
            LS_OPEN_QUICK_MATCH => {
                let origin = origin()?;
                plan.quick_match(route(way)?, &origin)
            }
            LS_OPEN_JOIN => plan.enter(route(way)?),
            LS_OPEN_WATCH => {
                let name = plan.claims[0].name.clone();
                plan.watch(route(way)?, name)
            }
            LS_OPEN_REPLAY => {
                let file = self.file.as_ref();
                let file =
                    file.ok_or_else(|| Failure::argument("the options have no file to play"))?;
                self.check(file, &plan, self.oldest_version())?;
                self.check_layout(file)?;
                Match::replay(file.clone(), plan.local)
            }
            LS_OPEN_RESUME if !matches!(way, Way::Network) => {
                return Err(Failure::argument(
                    "with a transport, join or host with the match's seat token",
                ));
            }
            LS_OPEN_RESUME => {
                let interrupted = journals::find(&plan, target)?;
                plan.resume(
                    &interrupted
                        .ok_or_else(|| Failure::argument("that match has no journal here"))?,
                )
            }
            _ => return Err(Failure::unknown("LS_OPEN", how)),
        };
        Ok(opened?)
    }

    fn origin(&self, plan: &mut Plan) -> Fallible<Origin> {
        let setup = self.bytes.get(&LS_BYTES_SETUP).map_or(&[][..], Vec::as_slice);
        let Some(file) = &self.file else { return Ok(Origin::new(setup, None)?) };
        let migrated = self.bytes.get(&LS_BYTES_MIGRATED_STATE);
        self.check(file, plan, if migrated.is_some() { 0 } else { self.oldest_version() })?;
        let mut saved = read_save(file)?;
        match migrated {
            Some(state) => saved.migrate(setup, state),
            None => self.check_layout(file)?,
        }
        plan.fit(&saved);
        Ok(saved.origin()?)
    }

    fn check_layout(&self, file: &Replay) -> Fallible {
        match (&self.layout, self.numbers.get(&LS_OPTION_CHECK_FILE_LAYOUT)) {
            (None, _) | (_, Some(0)) => Ok(()),
            (Some(layout), _) => Ok(check_layout(file, layout)?),
        }
    }

    fn oldest_version(&self) -> u32 {
        let oldest = self.numbers.get(&LS_OPTION_OLDEST_VERSION);
        oldest.map_or(self.version, |&oldest| self.version.min(oldest as u32))
    }

    fn check(&self, file: &Replay, plan: &Plan, oldest: u32) -> Fallible {
        check_game(file, &plan.local.identity)?;
        let is_playable = (oldest..=self.version).contains(&file.version());
        if is_playable { Ok(()) } else { Err(other_version(file, self.version).into()) }
    }
}
