//! A small game behind the ABI: a purse that commands fill and dice add to.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString};
use std::path::Path;
use std::ptr::{null, null_mut};

use lockstride_ffi::*;

use crate::calls::{bytes, get, items, ok, sized, text};

pub(crate) const FRAME_US: u64 = 50_000;
/// The command that ends the match, with the gold as its outcome.
pub(crate) const END: u8 = 0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Purse {
    pub(crate) gold: i64,
    pub(crate) dice: i64,
}

impl Purse {
    pub(crate) fn to_bytes(self) -> Vec<u8> {
        [self.gold.to_le_bytes(), self.dice.to_le_bytes()].concat()
    }

    fn of(bytes: &[u8]) -> Option<Self> {
        let (&[gold, dice], []) = bytes.as_chunks() else { return None };
        Some(Self { gold: i64::from_le_bytes(gold), dice: i64::from_le_bytes(dice) })
    }
}

#[derive(Default)]
pub(crate) struct Peer {
    pub(crate) session: LsSession,
    pub(crate) purse: Purse,
    pub(crate) setup: Vec<u8>,
    /// Those of the start, then each change, with its name and settings.
    pub(crate) players: Vec<(LsSeat, LsSeatStatus, String, Vec<u8>)>,
    /// Each with its text. Their pointers are stale.
    pub(crate) notices: Vec<(LsNotice, String)>,
    pub(crate) report: Option<LsFile>,
    pub(crate) ticks: u64,
    pub(crate) spare_ticks: u32,
    pub(crate) refuses_loads: bool,
    /// Each tick that it has run and that was no repeat.
    pub(crate) told_ticks: Vec<u64>,
    /// In this tick it grants itself gold, however often that runs.
    pub(crate) cheats_in: Option<u64>,
    pub(crate) fails_steps: bool,
    /// Of the players that its rules were told of.
    pub(crate) identities: Vec<String>,
    pub(crate) cues: Vec<LsCue>,
    /// By their numbers. A peer that never asks for prediction has none, and is asked for none.
    pub(crate) predicted: BTreeMap<LsState, Purse>,
    spare: Purse,
}

pub(crate) fn options() -> LsOptions {
    options_of(1)
}

pub(crate) fn options_of(version: u32) -> LsOptions {
    let options = get!(ls_options_create(c"purse".as_ptr(), version));
    ok!(ls_options_set_text(options, LS_TEXT_REPORT_FOLDER, c"".as_ptr()));
    ok!(ls_options_set_text(options, LS_TEXT_JOURNAL_FOLDER, c"".as_ptr()));
    ok!(ls_options_set(options, LS_OPTION_SEED, 3));
    options
}

pub(crate) fn set_path(options: LsOptions, option: LsTextOption, path: &Path) -> CString {
    let path = CString::new(path.to_str().unwrap()).unwrap();
    ok!(ls_options_set_text(options, option, path.as_ptr()));
    path
}

/// A listing of a purse whose two fields have these names.
pub(crate) fn listed(names: [&CStr; 2]) -> LsListing {
    let listing = get!(ls_listing_create());
    for name in names {
        ok!(ls_listing_value(listing, name.as_ptr(), LS_TYPE_I64, [0u8; 8].as_ptr().cast()));
    }
    listing
}

pub(crate) fn with_layout(options: LsOptions, names: [&CStr; 2]) -> LsOptions {
    ok!(ls_options_set_layout(options, listed(names)));
    options
}

impl Peer {
    pub(crate) fn open(options: LsOptions, how: LsOpen) -> Self {
        Self::of(get!(ls_session_open(options, how, null())))
    }

    pub(crate) fn of(session: LsSession) -> Self {
        Self { session, ..Self::default() }
    }

    pub(crate) fn info(&self) -> LsSessionInfo {
        sized!(LsSessionInfo, ls_session_info(self.session))
    }

    pub(crate) fn send(&self, command: u8) {
        ok!(ls_session_send(self.session, LS_NO_SEAT, &command, 1, null_mut()));
    }

    pub(crate) fn control(&self, control: LsControl, value: u64) {
        ok!(ls_session_control(self.session, control, value));
    }

    pub(crate) fn heard(&self, kind: LsNoticeKind) -> Option<&(LsNotice, String)> {
        self.notices.iter().find(|(notice, _)| notice.kind == kind)
    }

    /// Runs so many ticks of a solo match or a replay.
    pub(crate) fn step(&mut self, ticks: u64) {
        assert_eq!(self.frame(0), LS_OK);
        for _ in 0..ticks {
            self.control(LS_CONTROL_SINGLE_STEP, 0);
            assert_eq!(self.frame(0), LS_OK);
        }
    }

    pub(crate) fn frame(&mut self, now_us: u64) -> LsResult {
        ok!(ls_session_begin_frame(self.session, now_us));
        self.take_requests()
    }

    pub(crate) fn take_requests(&mut self) -> LsResult {
        let mut request = LsRequest { size: size_of::<LsRequest>() as u32, ..Default::default() };
        loop {
            let result = unsafe { ls_session_next_request(self.session, &mut request) };
            if request.kind == LS_REQUEST_NONE {
                self.read_notices();
                return result;
            }
            self.serve(&request);
        }
    }

    pub(crate) fn drawn(&self) -> LsDrawn {
        sized!(LsDrawn, ls_session_drawn(self.session))
    }

    pub(crate) fn purse_of(&self, state: LsState) -> Purse {
        if state == LS_STATE_MAIN { self.purse } else { self.predicted[&state] }
    }

    fn read_notices(&mut self) {
        for index in 0..self.drawn().cue_count {
            let cue = sized!(LsCue, ls_session_cue(self.session, index));
            assert_eq!(bytes(cue.event), cue.key.to_le_bytes());
            self.cues.push(cue);
        }
        for index in 0..self.info().notice_count {
            let notice = sized!(LsNotice, ls_session_notice(self.session, index));
            let said = text(notice.text) + str::from_utf8(&bytes(notice.bytes)).unwrap();
            self.notices.push((notice, said));
            if notice.kind == LS_NOTICE_DESYNC_REPORT {
                self.report = Some(get!(ls_session_report(self.session, index)));
            }
        }
    }

    fn serve(&mut self, request: &LsRequest) {
        let (session, given) = (self.session, bytes(request.bytes));
        let source = self.purse_of(request.source);
        if request.kind == LS_REQUEST_CONFIRM {
            return std::mem::swap(
                &mut self.purse,
                self.predicted.get_mut(&request.state).unwrap(),
            );
        }
        let purse = match request.state {
            LS_STATE_MAIN if request.is_spare == 0 => &mut self.purse,
            LS_STATE_MAIN => &mut self.spare,
            state => self.predicted.entry(state).or_default(),
        };
        self.identities
            .extend(items(request.identities, request.player_count).into_iter().map(text));
        let players = items(request.players, request.player_count).into_iter();
        self.players
            .extend(players.map(|it| (it.seat, it.status, text(it.name), bytes(it.settings))));
        match request.kind {
            LS_REQUEST_PREPARE => self.setup = given,
            LS_REQUEST_START => *purse = Purse::default(),
            LS_REQUEST_COPY => *purse = source,
            LS_REQUEST_LOAD => match Purse::of(&given).filter(|_| !self.refuses_loads) {
                Some(loaded) => *purse = loaded,
                None => ok!(ls_session_fail(session, c"that is no purse".as_ptr())),
            },
            LS_REQUEST_STEP if self.fails_steps => {
                ok!(ls_session_fail(session, c"out of dice".as_ptr()));
            }
            LS_REQUEST_STEP => {
                self.told_ticks.extend((request.is_repeat == 0).then_some(request.tick));
                purse.gold += 1000 * i64::from(self.cheats_in == Some(request.tick));
                self.ticks += u64::from(request.is_spare == 0);
                self.spare_ticks += request.is_spare;
                for command in items(request.commands, request.command_count) {
                    match bytes(command.bytes)[0] {
                        END => ok!(ls_session_finish(session, purse.to_bytes().as_ptr(), 8)),
                        gold => purse.gold += i64::from(gold) * i64::from(command.seat + 1),
                    }
                }
                if request.command_count > 0 {
                    ok!(ls_session_emit(session, purse.gold as u64, purse.to_bytes().as_ptr(), 8));
                }
                let thrown: i64 = get!(ls_rng_range(request.rng, 1, 6));
                purse.dice += thrown;
            }
            LS_REQUEST_SAVE => {
                for half in purse.to_bytes().chunks(8) {
                    ok!(ls_session_write(session, half.as_ptr(), 8));
                }
            }
            LS_REQUEST_LIST => {
                let listing = get!(ls_listing_create());
                ok!(ls_listing_begin(listing, c"purse".as_ptr(), LS_GROUP_STRUCT));
                for (name, value) in [c"gold", c"dice"].into_iter().zip(given.chunks(8)) {
                    ok!(ls_listing_value(
                        listing,
                        name.as_ptr(),
                        LS_TYPE_I64,
                        value.as_ptr().cast()
                    ));
                }
                ok!(ls_listing_end(listing));
                ok!(ls_session_provide_listing(session, listing));
                ok!(ls_destroy(listing));
            }
            kind => panic!("request {kind}"),
        }
    }
}
