//! The file that pins the format, as a game sees it.

use lockstride_session::Replay;

const GOLDEN: &[u8] = include_bytes!("../../lockstride-replay/golden/format-1.lockstride");

#[test]
fn a_file_of_format_1_gives_its_chat_and_its_findings() {
    let replay = Replay::from_bytes(GOLDEN).unwrap();
    assert!(replay.chat().map(|line| (line.tick, line.text)).eq([(3, "gg")]));
    assert_eq!(
        replay.desync().unwrap().to_string(),
        "tick 10  units.x[317]  12.5 (peers 0, 2)  12.25 (peer 1)"
    );
}
