//! Keeping a relay's keys.

use std::fs;

use crate::crypto::sha256;
use crate::{KeysError, RelayKeys};

#[test]
fn keys_are_made_once_even_by_starts_that_race() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path().join("new/state");
    let loaded = std::thread::scope(|scope| {
        [(); 4]
            .map(|()| scope.spawn(|| RelayKeys::load_or_create(&folder).unwrap().to_bytes()))
            .map(|start| start.join().unwrap())
    });
    let stored = fs::read(folder.join("relay.keys")).unwrap();
    assert!(loaded.iter().all(|bytes| *bytes == stored));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    assert_ne!(stored, RelayKeys::generate().to_bytes());

    #[cfg(unix)]
    for (path, mode) in [(folder.join("relay.keys"), 0o600), (folder, 0o700)] {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o777, mode);
    }
}

#[test]
fn keys_cut_or_changed_at_any_byte_are_refused() {
    let bytes = RelayKeys::generate().to_bytes();
    for at in 0..bytes.len() {
        assert!(matches!(RelayKeys::from_bytes(&bytes[..at]), Err(KeysError::Damaged)));
        let mut changed = bytes.clone();
        changed[at] ^= 2;
        let error = RelayKeys::from_bytes(&changed).unwrap_err();
        assert!(matches!((at, error), (..16, KeysError::NotKeys) | (16.., KeysError::Damaged)));
    }
}

#[test]
fn a_newer_or_damaged_file_is_named_and_left_as_it_is() {
    let mut newer = b"lockstride keys\n\x02\x00anything".to_vec();
    newer.extend(sha256(&newer));
    for (bytes, cause) in [(newer, "in format 2"), (Vec::new(), "damaged")] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("relay.keys");
        fs::write(&path, &bytes).unwrap();
        let message = RelayKeys::load_or_create(folder.path()).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains(path.to_str().unwrap()), "{message}");
        assert_eq!(fs::read(&path).unwrap(), bytes);
    }
}

#[test]
fn keys_in_the_first_format_keep_their_pin() {
    let keys = RelayKeys::from_bytes(include_bytes!("format-1.keys")).unwrap();
    let pin: String = keys.pin().0.iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(pin, "51778fb38f625d5173787afc28a4422716ceddf474ec332e7c20a50973fc5d3d");
}
