//! Computing a match's transcript again, from its replay alone.

use lockstride_proto::{Identity, MatchResult, SeatInfo, SeatStatus, Terms, TickInput, Transcript};
use lockstride_replay::{FileError, FileKind, Header, IdentityRecord, MatchFile};

use super::convert;
use crate::origin::Origin;

/// What a file says was played.
pub(super) struct Played {
    pub(super) transcript: Transcript,
    /// Of its last state.
    pub(super) hash: Option<u64>,
    pub(super) begins_with_state: bool,
    /// Whether the seats have once stood just as it lists them. The list comes from a keyframe.
    pub(super) lists_own_players: bool,
}

/// None if the file has no unbroken run of ticks. `neutral` is the digest of the command that the
/// game adds for a seat without a player, which the relay never saw.
pub(super) fn of(file: &MatchFile, neutral: Option<[u8; 32]>) -> Result<Option<Played>, FileError> {
    let header = file.header().filter(|header| header.kind == FileKind::Replay);
    let (Some(header), Some(first)) = (header, file.segments().first()) else { return Ok(None) };
    let entry = first.first_entry();
    let start = file.start(entry)?.map(convert::read_start);
    let saved = if start.is_none() { Some(file.keyframe(entry)?) } else { None };
    let resumed = saved.as_ref().map(|(keyframe, snapshot)| (keyframe.hash, &snapshot[..]));
    let Ok(origin) = Origin::new(&file.setup()?, resumed) else { return Ok(None) };

    let Header { identity, tick_rate, snapshot_interval, .. } = header.clone();
    let IdentityRecord { game, version, rules_revision } = identity;
    let mut transcript = Transcript::new(Terms {
        identity: &Identity { game, version, rules_revision, layout: 0 },
        setup: origin.blob().info(),
        tick_rate,
        snapshot_interval,
        tick: entry.tick,
        start: start.as_ref().map(|it| (it.seed, it.rate, it.seats.iter().collect())),
    });
    let listed: Vec<SeatInfo> = file.seats().iter().cloned().map(convert::read_seat).collect();
    let mut seats = start.as_ref().map_or(Vec::new(), |start| start.seats.clone());
    let mut lists_own_players = start.is_some() && seats == listed;
    let mut hash = None;
    for segment in file.segments() {
        let (from, to) = segment.span();
        if from != transcript.tick {
            return Ok(None);
        }
        if from == to && file.start(segment.first_entry())?.is_none() {
            hash = Some(file.keyframe(segment.first_entry())?.0.hash);
        }
        while transcript.tick < to {
            let Some(mut run) = file.ticks_from(segment, transcript.tick)? else { return Ok(None) };
            while transcript.tick < to && !run.ticks().is_empty() {
                let record = run.next_tick()?;
                hash = record.hash;
                let input = convert::read_tick(record);
                for (seat, info) in &input.seats {
                    // The first tick lists them all, in their order.
                    match seats.get_mut(seat.index()) {
                        Some(known) => known.clone_from(info),
                        None => seats.push(info.clone()),
                    }
                }
                lists_own_players |= !input.seats.is_empty() && seats == listed;
                add(&mut transcript, &input, neutral);
            }
        }
    }

    Ok(Some(Played { transcript, hash, begins_with_state: start.is_none(), lists_own_players }))
}

/// Adds a tick as the relay sealed it. One whose neutral commands are not those that
/// `release_absent` adds spoils the transcript.
fn add(transcript: &mut Transcript, input: &TickInput, neutral: Option<[u8; 32]>) {
    let released = input.seats.iter().filter(|(_, info)| info.status != SeatStatus::Playing);
    let expected: Vec<_> = released
        .filter_map(|(seat, _)| Some((*seat, neutral.filter(|_| input.tick > 0)?)))
        .collect();
    let (sealed, added) =
        input.commands.split_at(input.commands.len().saturating_sub(expected.len()));
    if !added.iter().map(|(seat, command)| (*seat, MatchResult::digest(command))).eq(expected) {
        transcript.digest = [0; 32];
    }
    let seats = input.seats.iter().map(|(seat, info)| (*seat, info));
    transcript.add_tick(input.rate, seats, sealed.iter().map(|(seat, it)| (*seat, &it[..])));
}
