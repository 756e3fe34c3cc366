//! Files that the first release wrote, under revision 1 of the rules, played by a game that makes
//! its map and its world within its requests. It is the `Pen` of `lockstride`'s tests, with the same bytes.

use std::ffi::CString;
use std::path::Path;
use std::ptr::{null, null_mut};

use lockstride::Vec2;
use lockstride_ffi::*;

use crate::calls::{bytes, get, items, list, ok, share, sized};

const SAVED_HASH: u64 = 0x895b_2ad6_72fe_9da5;
const LAST_HASH: u64 = 0xccdd_9983_1af8_5463;

struct Pen {
    session: LsSession,
    gate: u8,
    world: LsWorld,
}

fn c_path(path: &Path) -> CString {
    CString::new(path.to_str().unwrap()).unwrap()
}

fn golden(name: &str) -> LsFile {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../lockstride/tests/api/revisions");
    get!(ls_file_read(c_path(&folder.join(format!("{name}-1.lockstride"))).as_ptr()))
}

fn options_with(file: LsFile) -> LsOptions {
    let options = get!(ls_options_create(c"pen".as_ptr(), 1));
    ok!(ls_options_set_file(options, file));
    options
}

fn map(gate: u8) -> LsMap {
    let is_open = |cell: u32| cell % 24 != 12 || (cell / 24).abs_diff(gate.into()) < 2;
    let cells: Vec<u8> = (0..24 * 16).map(|cell| is_open(cell).into()).collect();
    get!(ls_map_create(24, 16, cells.as_ptr()))
}

/// A world's snapshot starts with it.
fn revision_of(world: LsWorld) -> u32 {
    bytes(get!(ls_world_save(world)))[0].into()
}

fn revision_of_a_new_world() -> u32 {
    revision_of(get!(ls_world_create(map(0), null())))
}

fn revision_of_file(file: LsFile) -> u32 {
    let stored = bytes(sized!(LsFileInfo, ls_file_info(file)).bytes);
    lockstride::Replay::from_bytes(stored).unwrap().header().identity.rules_revision
}

impl Pen {
    fn open(options: LsOptions, how: LsOpen) -> Self {
        Self { session: get!(ls_session_open(options, how, null())), gate: 0, world: 0 }
    }

    fn watch(file: LsFile) -> Self {
        Self::open(options_with(file), LS_OPEN_REPLAY)
    }

    fn info(&self) -> LsSessionInfo {
        sized!(LsSessionInfo, ls_session_info(self.session))
    }

    fn go_to(&mut self, control: LsControl, tick: u64) -> (u64, u64) {
        ok!(ls_session_control(self.session, control, tick));
        while self.info().status == LS_STATUS_SEEKING {
            self.frame();
        }
        (self.info().tick, self.info().hash)
    }

    fn run(&mut self, ticks: u32) {
        self.frame();
        for _ in 0..ticks {
            ok!(ls_session_control(self.session, LS_CONTROL_SINGLE_STEP, 0));
            self.frame();
        }
    }

    fn save(&self) -> LsFile {
        let state = bytes(get!(ls_world_save(self.world)));
        get!(ls_session_save(self.session, state.as_ptr(), state.len()))
    }

    fn frame(&mut self) {
        ok!(ls_session_begin_frame(self.session, 0));
        loop {
            let request = sized!(LsRequest, ls_session_next_request(self.session));
            match request.kind {
                LS_REQUEST_NONE => return,
                LS_REQUEST_PREPARE => self.gate = bytes(request.bytes)[0],
                LS_REQUEST_START => self.start(),
                LS_REQUEST_LOAD => {
                    let LsBytes { data, len } = request.bytes;
                    self.world = get!(ls_world_load(map(self.gate), data, len));
                }
                LS_REQUEST_STEP => self.step(&request),
                LS_REQUEST_SAVE => {
                    let LsBytes { data, len } = get!(ls_world_save(self.world));
                    ok!(ls_session_write(self.session, data, len));
                }
                kind => panic!("request {kind}"),
            }
        }
    }

    fn start(&mut self) {
        self.world = get!(ls_world_create(map(self.gate), null()));
        let spec = LsUnitSpec {
            size: size_of::<LsUnitSpec>() as u32,
            radius: LS_FX_ONE * 3 / 8,
            speed: 2 * LS_FX_ONE,
            ..LsUnitSpec::default()
        };
        let places: Vec<LsVec2> =
            (0..12).map(|sheep| Vec2::from_ints(2 + sheep % 4, 2 + sheep / 4).into()).collect();
        ok!(ls_world_spawn(self.world, &spec, places.as_ptr(), places.len(), null_mut()));
    }

    fn step(&mut self, request: &LsRequest) {
        for command in items(request.commands, request.command_count) {
            let cell = bytes(command.bytes);
            let goal = Vec2::from_ints(cell[0].into(), cell[1].into()).into();
            let flock: Vec<LsUnit> = list!(ls_world_units(self.world));
            ok!(ls_world_order(
                self.world,
                LS_ORDER_MOVE,
                flock.as_ptr(),
                flock.len(),
                goal,
                LS_NO_UNIT
            ));
        }
        ok!(ls_world_step(self.world, &request.span));
    }
}

#[test]
fn a_replay_plays_to_its_old_hashes_from_its_start_and_its_keyframe() {
    let _handles = share();
    let mut pen = Pen::watch(golden("replay"));
    assert_eq!(pen.go_to(LS_CONTROL_PLAY_TO, u64::MAX), (660, LAST_HASH));
    assert_eq!(pen.go_to(LS_CONTROL_SEEK, 60), (60, SAVED_HASH));
    assert_eq!(pen.go_to(LS_CONTROL_SEEK, 660), (660, LAST_HASH));
    assert_eq!(sized!(LsStats, ls_session_stats(pen.session)).loads, 1);
    assert_eq!([revision_of(pen.world), revision_of_file(pen.save())], [1, 1]);
    assert_eq!(revision_of_a_new_world(), ls_rules_revision());
}

#[test]
fn a_report_plays_to_the_state_that_was_kept() {
    let _handles = share();
    for name in ["report", "report-of-start"] {
        let file = golden(name);
        let mut pen = Pen::watch(file);
        pen.go_to(LS_CONTROL_PLAY_TO, u64::MAX);
        let report =
            lockstride::Replay::from_bytes(bytes(sized!(LsFileInfo, ls_file_info(file)).bytes));
        let kept = report.unwrap().file().desync_state(lockstride::desync::Side::Kept);
        assert!(kept.unwrap().unwrap().ends_with(&bytes(get!(ls_world_save(pen.world)))), "{name}");
    }
}

#[test]
fn a_save_goes_on_under_the_newest_rules_and_its_recording_verifies() {
    let _handles = share();
    let folder = tempfile::tempdir().unwrap();
    let path = c_path(&folder.path().join("resumed.lockstride"));
    let options = options_with(golden("save"));
    ok!(ls_options_set_text(options, LS_TEXT_RECORD, path.as_ptr()));
    let mut pen = Pen::open(options, LS_OPEN_SOLO);
    pen.run(40);
    assert_eq!([revision_of(pen.world), revision_of_file(pen.save())], [ls_rules_revision(); 2]);
    ok!(ls_session_leave(pen.session));

    let recording = get!(ls_file_read(path.as_ptr()));
    assert_eq!(revision_of_file(recording), ls_rules_revision());
    assert_eq!(Pen::watch(recording).go_to(LS_CONTROL_PLAY_TO, u64::MAX), (100, pen.info().hash));
}

#[test]
fn the_old_rules_hold_only_on_the_thread_that_has_a_request_out() {
    let _handles = share();
    let (replay, newest) = (Pen::watch(golden("replay")), ls_rules_revision());
    ok!(ls_session_begin_frame(replay.session, 0));
    assert_eq!(revision_of_a_new_world(), newest);
    sized!(LsRequest, ls_session_next_request(replay.session));
    assert_eq!(revision_of_a_new_world(), 1);
    assert_eq!(std::thread::spawn(revision_of_a_new_world).join().unwrap(), newest);

    // A live match's frame within that request has the newest rules, and leaves the old ones in force.
    let mut live = Pen::open(options_with(golden("save")), LS_OPEN_SOLO);
    live.run(1);
    assert_eq!([revision_of(live.world), revision_of_a_new_world()], [newest, 1]);

    // As a garbage collector would.
    std::thread::spawn(move || ok!(ls_destroy(replay.session))).join().unwrap();
    assert_eq!(revision_of_a_new_world(), newest);
}
