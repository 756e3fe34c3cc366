//! A referee, and its signed replay.

use std::ffi::CString;
use std::ptr::null;

use lockstride_ffi::*;

use crate::calls::{get, ok, refused, share, sized, text};
use crate::game::{END, options};
use crate::table::Table;

#[test]
fn a_referee_outranks_both_players_and_its_recording_is_signed() {
    let _handles = share();
    let folder = tempfile::tempdir().unwrap();
    let path = CString::new(folder.path().join("match.lockstride").to_str().unwrap()).unwrap();
    let referee = options();
    ok!(ls_options_set(referee, LS_OPTION_REFEREE, 1));
    refused!(ls_session_open(referee, LS_OPEN_SOLO, null(), &mut 0), LS_ERROR_ARGUMENT, "referee");
    ok!(ls_options_set_text(referee, LS_TEXT_RECORD, path.as_ptr()));
    let mut table = Table::host(referee);
    table.add(options(), LS_OPEN_JOIN);
    table.add(options(), LS_OPEN_JOIN);
    table.run_until(|peers| peers.iter().all(|peer| peer.info().tick > 10));
    let has_referee: LsBool = get!(ls_session_has_referee(table.peers[1].session));
    assert_eq!(has_referee, 1);
    assert_eq!(text(sized!(LsSignature, ls_session_signature(table.peers[0].session)).text), "");

    let right = table.peers[0].purse.gold;
    table.peers[1..].iter_mut().for_each(|peer| peer.purse.gold += 100);
    table.run_until(|peers| peers.iter().all(|peer| peer.info().tick > 60));
    table.peers[1].send(END);
    table.run_until(|peers| peers.iter().all(|peer| peer.info().status == LS_STATUS_FINISHED));
    assert!(table.peers.iter().all(|peer| peer.purse.gold < right + 100));

    let signed = sized!(LsSignature, ls_session_signature(table.peers[1].session));
    let (signature, key) = (text(signed.text), CString::new(text(signed.relay_key)).unwrap());
    let file = get!(ls_file_read(path.as_ptr()));
    let mut checked = sized!(LsSignature, ls_file_check_signature(file, key.as_ptr(), null()));
    assert_eq!((text(checked.text), checked.is_refereed, checked.witnesses), (signature, 1, 0));
    let (other, room) = (CString::new("0".repeat(64)).unwrap(), c"other".as_ptr());
    let mut check = |key, room| unsafe { ls_file_check_signature(file, key, room, &mut checked) };
    refused!(check(other.as_ptr(), null()), LS_ERROR_FILE, "another relay");
    refused!(check(key.as_ptr(), room), LS_ERROR_FILE, "another room");
    refused!(check(room, null()), LS_ERROR_ARGUMENT, "64 hexadecimal digits");
}
