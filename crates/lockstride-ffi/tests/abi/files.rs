//! Recordings, replays and saves.

use std::ffi::CString;
use std::ptr::null;

use lockstride_ffi::*;

use crate::calls::{bytes, get, ok, refused, share, sized, text};
use crate::game::{END, Peer, Purse, listed, options, options_of, set_path, with_layout};

fn with_file(options: LsOptions, file: LsFile) -> LsOptions {
    ok!(ls_options_set_file(options, file));
    options
}

fn saved() -> (Peer, LsFile) {
    let options = options();
    ok!(ls_options_set_bytes(options, LS_BYTES_SETUP, b"isle".as_ptr(), 4));
    ok!(ls_options_set(options, LS_OPTION_TICK_RATE, 30));
    let mut peer = Peer::open(options, LS_OPEN_SOLO);
    peer.step(7);
    let save = get!(ls_session_save(peer.session, peer.purse.to_bytes().as_ptr(), 16));
    (peer, save)
}

#[test]
fn a_recording_plays_back_seeks_and_finds_other_rules() {
    let _handles = share();
    let folder = tempfile::tempdir().unwrap();
    let path = CString::new(folder.path().join("é.lockstride").to_str().unwrap()).unwrap();
    let recorder = options();
    ok!(ls_options_set_text(recorder, LS_TEXT_RECORD, path.as_ptr()));
    ok!(ls_options_set_text(recorder, LS_TEXT_NAME, c"Ann".as_ptr()));
    let mut played = Peer::open(recorder, LS_OPEN_SOLO);
    played.step(5);
    let early = (played.purse, played.info().hash);
    ok!(ls_session_chat(played.session, LS_EVERYONE, c"gg".as_ptr()));
    played.send(9);
    played.step(20);
    played.send(END);
    played.step(1);
    refused!(ls_session_open(recorder, LS_OPEN_SOLO, null(), &mut 0), LS_ERROR_RECORDING, "record");

    let file = get!(ls_file_read(path.as_ptr()));
    let info = sized!(LsFileInfo, ls_file_info(file));
    assert_eq!(
        (info.kind, info.last_tick, info.is_complete, info.chat_count),
        (LS_FILE_REPLAY, 26, 1, 1)
    );
    assert_eq!([info.game, get!(ls_file_name(file, 0))].map(text), ["purse", "Ann"]);
    assert_eq!(text(sized!(LsChatLine, ls_file_chat(file, 0)).text), "gg");
    refused!(ls_file_write_new(file, path.as_ptr()), LS_ERROR_FILE, "é.lockstride");

    let mut viewer = Peer::open(with_file(options(), file), LS_OPEN_REPLAY);
    viewer.step(26);
    assert_eq!((viewer.purse, viewer.info().hash), (played.purse, played.info().hash));
    assert_eq!(
        (viewer.info().status, bytes(viewer.info().outcome)[0]),
        (LS_STATUS_REPLAY_ENDED, 9)
    );
    viewer.control(LS_CONTROL_SEEK, 5);
    while viewer.frame(0) == LS_OK && viewer.info().status == LS_STATUS_SEEKING {}
    assert_eq!((viewer.purse, viewer.info().hash), early);

    viewer.purse.dice += 1;
    viewer.control(LS_CONTROL_SINGLE_STEP, 0);
    assert_eq!(viewer.frame(0), LS_ERROR_MISMATCH);
}

#[test]
fn a_whisper_is_recorded_only_if_the_game_asks() {
    let _handles = share();
    let folder = tempfile::tempdir().unwrap();
    for (name, lines) in [("shared", 0), ("private", 1)] {
        let (options, path) = (options(), folder.path().join(name));
        let path = CString::new(path.to_str().unwrap()).unwrap();
        ok!(ls_options_set_text(options, LS_TEXT_RECORD, path.as_ptr()));
        if name == "private" {
            ok!(ls_options_set(options, LS_OPTION_RECORD_WHISPERS, 1));
        }
        let mut played = Peer::open(options, LS_OPEN_SOLO);
        played.step(1);
        ok!(ls_session_chat(played.session, 0b1, c"psst".as_ptr()));
        played.step(1);
        played.send(END);
        played.step(1);
        let file = get!(ls_file_read(path.as_ptr()));
        assert_eq!(sized!(LsFileInfo, ls_file_info(file)).chat_count, lines);
    }
}

#[test]
fn a_listed_save_refuses_swapped_fields_and_takes_a_renamed_one() {
    let _handles = share();

    let (peer, unlisted) = saved();
    let (state, listing) = (peer.purse.to_bytes(), listed([c"gold", c"dice"]));
    let save = get!(ls_session_save_listed(peer.session, state.as_ptr(), 16, listing));
    let (renamed, swapped) = (listed([c"coins", c"dice"]), listed([c"dice", c"gold"]));
    ok!(ls_file_check_layout(save, renamed));
    refused!(ls_file_check_layout(save, swapped), LS_ERROR_INCOMPATIBLE, "`dice` has moved");
    ok!(ls_file_check_layout(unlisted, swapped));
}

#[test]
fn a_file_of_another_layout_is_refused_and_one_without_any_opens() {
    let _handles = share();
    let folder = tempfile::tempdir().unwrap();
    let recorder = with_layout(options(), [c"gold", c"dice"]);
    let path = set_path(recorder, LS_TEXT_RECORD, &folder.path().join("replay"));
    let mut peer = Peer::open(recorder, LS_OPEN_SOLO);
    peer.step(3);
    let state = peer.purse.to_bytes();
    let listed_save =
        get!(ls_session_save_listed(peer.session, state.as_ptr(), 16, listed([c"dice", c"gold"])));
    let save = get!(ls_session_save(peer.session, state.as_ptr(), 16));
    ok!(ls_destroy(peer.session));
    let build = |names, file| with_file(with_layout(options(), names), file);

    for (file, how) in [(get!(ls_file_read(path.as_ptr())), LS_OPEN_REPLAY), (save, LS_OPEN_SOLO)] {
        let swapped = build([c"dice", c"gold"], file);
        refused!(
            ls_session_open(swapped, how, null(), &mut 0),
            LS_ERROR_INCOMPATIBLE,
            "`dice` has moved"
        );
        Peer::open(build([c"coins", c"dice"], file), how).step(1);
        Peer::open(with_file(options(), file), how).step(1);
    }
    Peer::open(build([c"dice", c"gold"], saved().1), LS_OPEN_SOLO).step(1);
    let unchecked = build([c"gold", c"dice"], listed_save);
    ok!(ls_options_set(unchecked, LS_OPTION_CHECK_FILE_LAYOUT, 0));
    Peer::open(unchecked, LS_OPEN_SOLO).step(1);
}

#[test]
fn a_match_goes_on_from_a_save_with_the_same_dice() {
    let _handles = share();
    let (mut straight, save) = saved();
    let stored = bytes(sized!(LsFileInfo, ls_file_info(save)).bytes);
    let save = get!(ls_file_from_bytes(stored.as_ptr(), stored.len()));
    let mut loaded = Peer::open(with_file(options(), save), LS_OPEN_SOLO);
    straight.step(10);
    loaded.step(10);
    assert_eq!((loaded.purse, loaded.info().hash), (straight.purse, straight.info().hash));
    assert_eq!((loaded.info().tick, &loaded.setup[..]), (17, &b"isle"[..]));

    let mut rng = lockstride::Rng::new(3);
    assert_eq!(straight.purse.dice, (0..17).map(|_| rng.range(1..=6i64)).sum::<i64>());
    refused!(ls_file_from_bytes(stored.as_ptr(), 3, &mut 0), LS_ERROR_FILE, "");
}

#[test]
fn an_older_save_is_refused_accepted_or_migrated() {
    let _handles = share();
    let (old, save) = saved();
    let [refusing, accepting, migrating] =
        [2; 3].map(|version| with_file(options_of(version), save));
    refused!(
        ls_session_open(refusing, LS_OPEN_SOLO, null(), &mut 0),
        LS_ERROR_INCOMPATIBLE,
        "version 1 of the game, and this is version 2"
    );
    ok!(ls_options_set(accepting, LS_OPTION_OLDEST_VERSION, 1));
    let mut peer = Peer::open(accepting, LS_OPEN_SOLO);
    peer.step(0);
    assert_eq!(peer.purse, old.purse);

    let (mut setup, mut state) = Default::default();
    ok!(ls_file_contents(save, &mut setup, &mut state));
    assert_eq!((bytes(setup), bytes(state)), (b"isle".into(), old.purse.to_bytes()));
    let richer = Purse { gold: 1000, ..old.purse };
    ok!(ls_options_set_bytes(migrating, LS_BYTES_MIGRATED_STATE, richer.to_bytes().as_ptr(), 16));
    ok!(ls_options_set_bytes(migrating, LS_BYTES_SETUP, b"new".as_ptr(), 3));
    let mut peer = Peer::open(migrating, LS_OPEN_SOLO);
    peer.step(0);
    assert_eq!((peer.purse, peer.info().tick, &peer.setup[..]), (richer, 7, &b"new"[..]));

    ok!(ls_options_set_bytes(migrating, LS_BYTES_MIGRATED_STATE, [0].as_ptr(), 1));
    let mut peer = Peer::open(migrating, LS_OPEN_SOLO);
    assert_eq!([peer.frame(0), peer.frame(1)], [LS_ERROR_STATE; 2]);
    assert_eq!(text(peer.info().error_message), "that is no purse");
    assert_eq!(peer.info().has_state, 0);
}
