//! What there is to say of a file, for people and as JSON. The reader has refused every text with a
//! control character.

use lockstride_proto::Verdict;
use lockstride_replay::{FileError, MatchFile, MessageBody, SeatRecord, Segment, Side};
use lockstride_session::Desync;
use serde_json::{Value, json};

use super::signature::Finding;

pub(super) const SIDES: [Side; 2] = [Side::Kept, Side::Repaired];

/// A name and a value for each thing that could be read.
pub(super) fn rows(
    file: &MatchFile,
    problem: Option<&FileError>,
    signed: &Finding,
) -> Vec<(&'static str, String)> {
    let kind = file.header().map_or("file".into(), |header| header.kind.to_string());
    let mut rows = vec![("file", format!("a {kind} of format {}", file.format_version()))];
    if let Some(identity) = file.identity() {
        let (game, version, revision) = (&identity.game, identity.version, identity.rules_revision);
        rows.push(("game", format!("{game}, version {version}, rules revision {revision}")));
    }
    if let Some(header) = file.header() {
        rows.push(("written on", format!("{}, {}", header.machine.platform, header.machine.build)));
        let ((first, last), rate) = (file.span(), header.tick_rate);
        rows.push(("ticks", format!("{first} to {last}, at {rate} a second")));
        let gaps = file.gaps().map(|gap| format!("{} to {}", gap.start, gap.end));
        rows.extend(
            gaps.take(20)
                .map(|gap| ("skips", format!("{gap}, where its writer loaded another's state"))),
        );
        rows.extend(file.dispute().map(|it| ("disputed", format!("from tick {} on", it.tick))));
        rows.extend(
            file.is_fork().then(|| ("forked", "most of its players were out of reach".into())),
        );
        rows.push(("keyframes", keyframes(file).to_string()));
    }
    let seat = |(number, seat): (usize, &SeatRecord)| {
        let status = format!("{:?}", seat.status).to_lowercase();
        let identity =
            seat.identity.as_ref().map_or(String::new(), |it| format!("  identity {it:?}"));
        ("seat", format!("{number}  {:?}  {status}{identity}", seat.name))
    };
    rows.extend(file.seats().iter().enumerate().map(seat));
    rows.extend((chat_lines(file) > 0).then(|| ("chat", format!("{} lines", chat_lines(file)))));
    rows.extend(file.outcome().map(|_| ("outcome", "the match was played to its end".into())));
    rows.extend(signed.row());
    rows.push(("complete", problem.map_or("yes".into(), |problem| format!("no: {problem}"))));
    rows.extend(Desync::of(file).iter().flat_map(desync_rows));
    rows
}

pub(super) fn text(file: &MatchFile, problem: Option<&FileError>, signed: &Finding) -> String {
    let rows = rows(file, problem, signed)
        .into_iter()
        .map(|(name, value)| format!("{name:<11} {value}\n"));
    rows.chain(Desync::of(file).map(|desync| format!("\n{desync}\n"))).collect()
}

pub(super) fn json(file: &MatchFile, problem: Option<&FileError>, signed: &Finding) -> Value {
    let (identity, header) = (file.identity(), file.header());
    let mut object = json!({
        "format_version": file.format_version(),
        "kind": header.map(|header| header.kind.to_string()),
        "game": identity.map(|identity| &identity.game),
        "version": identity.map(|identity| identity.version),
        "rules_revision": identity.map(|identity| identity.rules_revision),
        "first_tick": file.span().0,
        "ticks": file.span().1,
        "gaps": file.gaps().map(|gap| [gap.start, gap.end]).collect::<Vec<_>>(),
        "disputed": file.dispute().is_some(),
    "forked": file.is_fork(),
        "tick_rate": header.map(|header| header.tick_rate),
        "players": file.seats().len(),
        "names": file.seats().iter().map(|seat| &seat.name).collect::<Vec<_>>(),
        "identities": file.seats().iter().map(|seat| &seat.identity).collect::<Vec<_>>(),
        "keyframes": keyframes(file),
        "chat_lines": chat_lines(file),
        "complete": file.is_complete(),
        "problem": problem.map(ToString::to_string),
    });
    signed.add_to(&mut object);
    if let Some(desync) = &Desync::of(file) {
        object["desync"] = desync_json(desync);
    }
    object
}

fn desync_rows(desync: &Desync) -> Vec<(&'static str, String)> {
    let verdict = match desync.verdict() {
        Verdict::Majority => "more of the players that could vote had the state that was kept",
        Verdict::Referee => "the referee had the state that was kept",
        Verdict::Repeated => "the vote was tied, and only the kept side's result repeated",
        _ => "nothing told the sides apart, so the lowest seat's state was kept",
    };
    let side = |side| {
        let side = desync.side(side);
        match side.platform() {
            "" => format!("{side}, which sent nothing for this report"),
            platform => format!("{side}, on {platform}, {}", side.build()),
        }
    };
    vec![
        ("desync", format!("first seen after tick {}", desync.tick())),
        ("verdict", format!("{}: {verdict}", desync.verdict())),
        ("kept", side(Side::Kept)),
        ("repaired", side(Side::Repaired)),
    ]
}

fn desync_json(desync: &Desync) -> Value {
    let differences = desync.differences().iter();
    let differences = differences
        .map(|field| json!({"path": field.path(), "values": SIDES.map(|side| field.value(side))}));
    let sides = SIDES.map(|side| {
        let side = desync.side(side);
        let seats: Vec<u8> = side.seats().iter().map(|seat| seat.number()).collect();
        json!({"seats": seats, "platform": side.platform(), "build": side.build()})
    });
    json!({
        "tick": desync.tick(),
        "compared_tick": desync.compared_tick(),
        "range": [desync.range().start(), desync.range().end()],
        "verdict": desync.verdict().to_string(),
        "sides": sides,
        "differences": differences.collect::<Vec<_>>(),
        "remarks": desync.remarks(),
    })
}

fn keyframes(file: &MatchFile) -> usize {
    file.segments().iter().map(Segment::keyframes).sum()
}

fn chat_lines(file: &MatchFile) -> usize {
    file.messages().iter().filter(|message| matches!(message.body, MessageBody::Chat(_))).count()
}
