//! Between a running match's types and the file's. A change of the protocol stops here.

use lockstride_proto::{
    self as wire, Audience, Dispute, Identity, MatchStart, Seat, SeatInfo, SeatSet, SeatStatus,
    TickInput, Verdict,
};
use lockstride_replay::{
    DisputeRecord, IdentityRecord, SeatRecord, StartRecord, StatusRecord, TickRecord,
    VerdictRecord, limits,
};

// A file must be able to hold whatever a match can. Raising a limit beyond these takes a new format.
const _: () = {
    assert!(wire::MAX_SEATS as usize <= limits::MAX_SEATS);
    assert!(wire::MAX_TICK_RATE <= limits::MAX_TICK_RATE);
    assert!(wire::MAX_NAME_BYTES <= limits::MAX_NAME_BYTES);
    assert!(wire::MAX_IDENTITY_BYTES <= limits::MAX_IDENTITY_BYTES);
    assert!(wire::MAX_SETTINGS_BYTES <= limits::MAX_SETTINGS_BYTES);
    assert!(wire::MAX_MESSAGE_BYTES <= limits::MAX_MESSAGE_BYTES);
    assert!(wire::MAX_SEATS as usize * wire::QUEUED_COMMANDS <= limits::MAX_COMMANDS);
    assert!(wire::MAX_BLOB_BYTES <= limits::MAX_RECORD_BYTES);
};

pub(crate) fn store_identity(identity: &Identity) -> IdentityRecord {
    let Identity { game, version, rules_revision, .. } = identity.clone();
    IdentityRecord { game, version, rules_revision }
}

pub(crate) fn store_start(start: &MatchStart, hash: Option<u64>) -> StartRecord {
    let seats = start.seats.iter().map(store_seat).collect();
    StartRecord { seed: start.seed, tick_rate: start.rate, seats, hash }
}

pub(crate) fn read_start(record: StartRecord) -> MatchStart {
    let seats = record.seats.into_iter().map(read_seat).collect();
    MatchStart { seed: record.seed, rate: record.tick_rate, seats }
}

pub(crate) fn store_tick(input: &TickInput, hash: Option<u64>) -> TickRecord {
    TickRecord {
        tick: input.tick,
        tick_rate: input.rate,
        seats: input.seats.iter().map(|(seat, info)| (seat.number(), store_seat(info))).collect(),
        commands: input
            .commands
            .iter()
            .map(|(seat, bytes)| (seat.number(), bytes.clone()))
            .collect(),
        hash,
    }
}

pub(crate) fn read_tick(record: TickRecord) -> TickInput {
    let TickRecord { tick, tick_rate, seats, commands, .. } = record;
    TickInput {
        tick,
        rate: tick_rate,
        seats: seats
            .into_iter()
            .map(|(seat, record)| (Seat::new(seat), read_seat(record)))
            .collect(),
        commands: commands.into_iter().map(|(seat, bytes)| (Seat::new(seat), bytes)).collect(),
        is_repeat: false,
    }
}

pub(crate) fn store_seat(info: &SeatInfo) -> SeatRecord {
    SeatRecord {
        status: store_status(info.status),
        name: info.name.clone(),
        settings: info.settings.clone(),
        identity: info.identity.clone(),
    }
}

pub(crate) fn read_seat(record: SeatRecord) -> SeatInfo {
    let status = match record.status {
        StatusRecord::Open => SeatStatus::Open,
        StatusRecord::Playing => SeatStatus::Playing,
        StatusRecord::Resigned => SeatStatus::Resigned,
        StatusRecord::Left => SeatStatus::Left,
        StatusRecord::Dropped => SeatStatus::Dropped,
        StatusRecord::Kicked => SeatStatus::Kicked,
    };
    SeatInfo { status, name: record.name, settings: record.settings, identity: record.identity }
}

pub(crate) fn store_status(status: SeatStatus) -> StatusRecord {
    match status {
        SeatStatus::Open => StatusRecord::Open,
        SeatStatus::Playing => StatusRecord::Playing,
        SeatStatus::Resigned => StatusRecord::Resigned,
        SeatStatus::Left => StatusRecord::Left,
        SeatStatus::Dropped => StatusRecord::Dropped,
        SeatStatus::Kicked => StatusRecord::Kicked,
        _ => unreachable!("the file format has no word for a seat that is {status}"),
    }
}

pub(crate) fn store_seats(seats: SeatSet) -> u64 {
    seats.iter().map(|seat| 1 << seat.number()).sum()
}

pub(crate) fn read_seats(bits: u64) -> SeatSet {
    (0..u64::BITS as u8).filter(|number| bits >> number & 1 == 1).map(Seat::new).collect()
}

pub(crate) fn store_dispute(dispute: &Dispute) -> DisputeRecord {
    let sides =
        dispute.sides.iter().map(|it| (store_seats(it.seats), it.hash.map(u64::from_le_bytes)));
    DisputeRecord { tick: dispute.tick, sides: sides.collect() }
}

pub(crate) fn store_audience(audience: Audience) -> Option<u64> {
    match audience {
        Audience::Everyone => None,
        Audience::Seats(seats) => Some(store_seats(seats)),
        _ => unreachable!("the file format has no word for the audience {audience:?}"),
    }
}

pub(crate) fn read_audience(seats: Option<u64>) -> Audience {
    seats.map_or(Audience::Everyone, |bits| Audience::Seats(read_seats(bits)))
}

pub(crate) fn store_verdict(verdict: Verdict) -> VerdictRecord {
    match verdict {
        Verdict::Majority => VerdictRecord::Majority,
        Verdict::Repeated => VerdictRecord::Repeated,
        Verdict::Undecided => VerdictRecord::Undecided,
        Verdict::Referee => VerdictRecord::Referee,
        _ => unreachable!("the file format has no word for the verdict {verdict}"),
    }
}

pub(crate) fn read_verdict(verdict: VerdictRecord) -> Verdict {
    match verdict {
        VerdictRecord::Majority => Verdict::Majority,
        VerdictRecord::Repeated => Verdict::Repeated,
        VerdictRecord::Undecided => Verdict::Undecided,
        VerdictRecord::Referee => Verdict::Referee,
    }
}

#[cfg(test)]
mod tests {
    use lockstride_state::snapshot;

    use super::*;

    /// Tries every variant that the protocol can carry, so a new one fails here first.
    #[test]
    fn every_status_verdict_and_audience_of_the_protocol_is_stored_and_read_back() {
        let mut found = 0;
        for variant in 0..100 {
            if let Ok(status) = snapshot::read::<SeatStatus>(&[variant]) {
                let info =
                    SeatInfo { status, name: "Ann".into(), settings: vec![1], identity: None };
                assert_eq!(read_seat(store_seat(&info)), info);
                found += 1;
            }
            if let Ok(verdict) = snapshot::read::<Verdict>(&[variant]) {
                assert_eq!(read_verdict(store_verdict(verdict)), verdict);
                found += 1;
            }
            for bytes in [&[variant][..], &[variant, 0b101]] {
                if let Ok(audience) = snapshot::read::<Audience>(bytes) {
                    assert_eq!(read_audience(store_audience(audience)), audience);
                    found += 1;
                }
            }
        }
        assert_eq!(found, 6 + 4 + 2);
        assert_eq!(store_seats(read_seats(u64::MAX)), u64::MAX);
    }

    #[test]
    fn a_file_allows_the_same_letters_as_the_protocol() {
        for letter in '\0'..='\u{ffff}' {
            let is_sent = wire::check_text("", letter.encode_utf8(&mut [0; 4]), 4).is_ok();
            assert_eq!(limits::is_allowed_in_text(letter), is_sent, "{letter:?}");
        }
    }
}
