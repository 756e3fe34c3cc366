//! Replays, saves and desync reports.

use std::ffi::c_char;
use std::mem::offset_of;

use lockstride::desync::{Desync, Side, Verdict};
use lockstride::state::Layout;
use lockstride::{FileError, FileKind, Replay};
use lockstride_session::{Saved, check_layout};

use crate::error::{Failure, Fallible, LsResult};
use crate::handles::{Kind, ask, call, create};
use crate::memory::{Lent, Loans, array, fill, output, text, write_grown, write_sized};
use crate::types::{from_audience, from_seat, from_seats, to_seat};
use crate::{LsBool, LsBytes, LsDifference, LsHandle, LsListing, LsSeat, LsSeats, listing};

/// A replay, a save or a desync report, in memory. One that was cut off plays up to its last whole
/// chunk, and one that is damaged is refused. What it lends lasts until it is destroyed.
pub type LsFile = LsHandle;

/// A match as it went.
pub const LS_FILE_REPLAY: u32 = 1;
/// One state.
pub const LS_FILE_SAVE: u32 = 2;
/// The ticks that led to a desync, and both sides' states. It plays as a replay does.
pub const LS_FILE_REPORT: u32 = 3;

/// Nothing told the sides of a desync apart, so the one with the lowest seat was kept, and the match
/// is disputed.
pub const LS_VERDICT_UNDECIDED: u32 = 0;
/// More of the players' peers were on the kept side than on any other.
pub const LS_VERDICT_MAJORITY: u32 = 1;
/// The vote was tied, and only the kept side's result repeated when each ran its ticks again.
pub const LS_VERDICT_REPEATED: u32 = 2;
/// The room's referee was on the side that was kept.
pub const LS_VERDICT_REFEREE: u32 = 3;

/// What a file is.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsFileInfo {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// One of `LS_FILE_*`.
    pub kind: u32,
    /// The name of the game that wrote it.
    pub game: *const c_char,
    /// That game's version.
    pub version: u32,
    /// The match's ticks a second.
    pub tick_rate: u32,
    /// How many ticks its first state has run: more than 0 if its writer joined late or loaded a save.
    pub first_tick: u64,
    /// How many ticks its last state has run.
    pub last_tick: u64,
    /// All its bytes, for storing it elsewhere than on a disk.
    pub bytes: LsBytes,
    /// How many seats the match has, for `ls_file_name`.
    pub seat_count: u32,
    /// How many lines of chat it has, for `ls_file_chat`.
    pub chat_count: u32,
    /// Whether it was closed properly, and not cut off.
    pub is_complete: LsBool,
    /// Always 0.
    pub padding: u32,
    /// Whether its match was disputed, so that verifying it fails.
    pub is_disputed: LsBool,
    /// Whether it ends in a fork, so that other players may have another end.
    pub is_fork: LsBool,
}

/// A line of a replay's chat.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsChatLine {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// The sender; `LS_NO_SEAT` for a spectator.
    pub from: LsSeat,
    /// Whom it was for.
    pub to: LsSeats,
    /// How many ticks had run when it came.
    pub tick: u64,
    /// What it said.
    pub text: *const c_char,
}

/// Ticks that a replay's writer has missed, before it loaded another peer's state. Playback takes that state on
/// trust, and verifying fails there.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LsGap {
    /// How many ticks the state before it had run.
    pub from: u64,
    /// How many the loaded one had.
    pub to: u64,
}

/// What the peers found out about a desync. The match went on with the kept side's state, and the
/// repaired side wrote the report.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsDesync {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// How the relay decided: one of `LS_VERDICT_*`.
    pub verdict: u32,
    /// The first tick after which the states are known to differ; 0 too if the first states do.
    pub tick: u64,
    /// The kept side's seats.
    pub kept_seats: LsSeats,
    /// The repaired side's seats; none for a spectator.
    pub repaired_seats: LsSeats,
    /// The kept side's target; empty if it never answered.
    pub kept_platform: *const c_char,
    /// The repaired side's target.
    pub repaired_platform: *const c_char,
    /// The kept side's build; empty if it never answered.
    pub kept_build: *const c_char,
    /// The repaired side's build.
    pub repaired_build: *const c_char,
    /// The findings in words, with a line for each field that differs.
    pub text: *const c_char,
    /// How many differing fields it names, up to 200, for `ls_file_difference`.
    pub difference_count: u32,
    /// The first of the ticks within which those differences arose.
    pub first_tick: u64,
    /// The last of them. It is the same, unless a state was no longer held or not every tick is hashed.
    pub last_tick: u64,
    /// The tick after which the report has both states; -1 if it has none.
    pub compared_tick: i64,
    /// Whether the first states differed, before any tick.
    pub is_from_start: LsBool,
}

/// Reads a file of up to 2,000 MiB from a disk.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_file_read(path: *const c_char, file: *mut LsFile) -> LsResult {
    create(file, || Ok(File::new(Replay::read(text("the path", path)?)?)))
}

/// Reads a file from its bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_file_from_bytes(
    data: *const u8,
    len: usize,
    file: *mut LsFile,
) -> LsResult {
    create(file, || Ok(File::new(Replay::from_bytes(array("the data", data, len)?)?)))
}

/// Writes it to a new file on a disk. If there is one already, that is an error, and it stays as it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_file_write_new(file: LsFile, path: *const c_char) -> LsResult {
    call(file, |file: &mut File| Ok(file.replay.write_new(text("the path", path)?)?))
}

/// Says what a file is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_file_info(file: LsFile, info: *mut LsFileInfo) -> LsResult {
    call(file, |File { replay, loans, .. }: &mut File| {
        write_grown("the LsFileInfo", info, offset_of!(LsFileInfo, is_disputed), || {
            Ok(LsFileInfo {
                size: 0,
                kind: match replay.kind() {
                    FileKind::Save => LS_FILE_SAVE,
                    FileKind::Report => LS_FILE_REPORT,
                    _ => LS_FILE_REPLAY,
                },
                game: loans.text(replay.game()),
                version: replay.version(),
                tick_rate: replay.tick_rate(),
                first_tick: *replay.ticks().start(),
                last_tick: *replay.ticks().end(),
                bytes: replay.as_bytes().into(),
                seat_count: replay.names().len() as u32,
                chat_count: replay.chat().count() as u32,
                is_complete: replay.is_complete().into(),
                padding: 0,
                is_disputed: replay.is_disputed().into(),
                is_fork: replay.is_fork().into(),
            })
        })
    })
}

/// Lends the name of a seat's player.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_file_name(
    file: LsFile,
    seat: LsSeat,
    name: *mut *const c_char,
) -> LsResult {
    ask(file, name, |File { replay, loans, .. }: &mut File| {
        let seat = to_seat(seat)?;
        Ok(loans.text(replay.names().nth(seat.index()).ok_or_else(|| lacks(seat))?))
    })
}

/// Lends the identity of a seat's player; empty for one that came without a ticket.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_file_identity(
    file: LsFile,
    seat: LsSeat,
    identity: *mut *const c_char,
) -> LsResult {
    ask(file, identity, |File { replay, loans, .. }: &mut File| {
        let seat = to_seat(seat)?;
        let identity = replay.identities().nth(seat.index()).ok_or_else(|| lacks(seat))?;
        Ok(loans.text(identity.unwrap_or_default()))
    })
}

/// Gives a line of the chat that the file's writer heard.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_file_chat(file: LsFile, index: u32, line: *mut LsChatLine) -> LsResult {
    call(file, |File { replay, loans, chat }: &mut File| {
        write_sized("the LsChatLine", line, || {
            if chat.0.is_empty() {
                chat.refill(replay.chat().map(|line| {
                    let (from, to) = (from_seat(line.from), from_audience(line.to));
                    LsChatLine { size: 0, from, to, tick: line.tick, text: loans.text(line.text) }
                }));
            }
            chat.0
                .get(index as usize)
                .copied()
                .ok_or_else(|| lacks(format!("line {index} of chat")))
        })
    })
}

/// Gives a replay's gaps, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_file_gaps(
    file: LsFile,
    gaps: *mut LsGap,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(file, |file: &mut File| {
        let all = file.replay.gaps().map(|gap| LsGap { from: gap.start, to: gap.end });
        fill((gaps, capacity, count), all.collect::<Vec<_>>().into_iter())
    })
}

/// Lends the game's setup and state from a save, for migrating those of an older version.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_file_contents(
    file: LsFile,
    setup: *mut LsBytes,
    state: *mut LsBytes,
) -> LsResult {
    call(file, |File { replay, loans, .. }: &mut File| {
        let saved = read_save(replay)?;
        output("the place for the setup", setup)?.write(loans.bytes(saved.setup()));
        output("the place for the state", state)?.write(loans.bytes(saved.state()));
        Ok(())
    })
}

/// Finds a version that should have been raised, before a save is misread. List what
/// `ls_file_contents` gives, as this build reads it and as for `ls_session_save_listed`. If a field has
/// moved or changed its type since, this gives `LS_ERROR_INCOMPATIBLE`. A field may have a new name, and
/// a save that was made without a listing passes.
#[unsafe(no_mangle)]
pub extern "C" fn ls_file_check_layout(file: LsFile, listing: LsListing) -> LsResult {
    call(file, |file: &mut File| {
        Ok(check_layout(&file.replay, &Layout::of_listing(&listing::finish(listing)?))?)
    })
}

/// Gives a desync report's findings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_file_desync(file: LsFile, desync: *mut LsDesync) -> LsResult {
    call(file, |File { replay, loans, .. }: &mut File| {
        write_grown("the LsDesync", desync, offset_of!(LsDesync, first_tick), || {
            let desync = findings(replay)?;
            let [kept, repaired] = [Side::Kept, Side::Repaired].map(|side| desync.side(side));
            Ok(LsDesync {
                size: 0,
                verdict: match desync.verdict() {
                    Verdict::Majority => LS_VERDICT_MAJORITY,
                    Verdict::Repeated => LS_VERDICT_REPEATED,
                    Verdict::Referee => LS_VERDICT_REFEREE,
                    _ => LS_VERDICT_UNDECIDED,
                },
                tick: desync.tick(),
                kept_seats: from_seats(kept.seats()),
                repaired_seats: from_seats(repaired.seats()),
                kept_platform: loans.text(kept.platform()),
                repaired_platform: loans.text(repaired.platform()),
                kept_build: loans.text(kept.build()),
                repaired_build: loans.text(repaired.build()),
                text: loans.text(&desync.to_string()),
                difference_count: desync.differences().len() as u32,
                first_tick: *desync.range().start(),
                last_tick: *desync.range().end(),
                compared_tick: desync.compared_tick().map_or(-1, |tick| tick as i64),
                is_from_start: desync.is_from_start().into(),
            })
        })
    })
}

/// Gives one of the fields that a desync report names, in the order of the state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_file_difference(
    file: LsFile,
    index: u32,
    difference: *mut LsDifference,
) -> LsResult {
    call(file, |File { replay, loans, .. }: &mut File| {
        write_sized("the LsDifference", difference, || {
            let found = findings(replay)?.differences().get(index as usize);
            let found = found.ok_or_else(|| lacks(format!("difference {index}")))?;
            let texts = [found.path(), found.value(Side::Kept), found.value(Side::Repaired)];
            Ok(LsDifference::lend(texts, loans))
        })
    })
}

pub(crate) struct File {
    pub(crate) replay: Replay,
    pub(crate) loans: Loans,
    /// Made once for all the calls that ask for one line each.
    chat: Lent<LsChatLine>,
}

impl Kind for File {
    const NAME: &str = "LsFile";
}

impl File {
    pub(crate) fn new(replay: Replay) -> Self {
        Self { replay, loans: Loans::default(), chat: Lent::default() }
    }
}

pub(crate) fn read_save(file: &Replay) -> Fallible<Saved> {
    match file.kind() {
        FileKind::Save => Ok(Saved::read(file)?),
        found => Err(FileError::not_a_save(found).into()),
    }
}

fn findings(file: &Replay) -> Fallible<&Desync> {
    file.desync().ok_or_else(|| lacks("desync report"))
}

fn lacks(what: impl std::fmt::Display) -> Failure {
    Failure::argument(format!("the file has no {what}"))
}
