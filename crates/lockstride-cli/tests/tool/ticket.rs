//! `lockstride ticket`, and key files as people save them.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::tempdir;

/// A key that OpenSSL made, and tickets of it that last until 2100.
const KEY: &str = "-----BEGIN PUBLIC KEY-----\n\
    MCowBQYDK2VwAyEAWbLcYEsf3F9UMWJvLFH5q0R/zRdEKIYK8fyYakjELzk=\n-----END PUBLIC KEY-----\n";
const BY_OPENSSL: &str = "eyJhbGciOiJFZERTQSJ9.eyJzdWIiOiJhZGEiLCJyb29tIjoiYXJlbmEiLCJleHAiOjQxMDI0NDQ4MDA\
    sInNlYXQiOjF9.-eMf3KRKMB1oMKNSJJGB9_AqKmTDBtwNQlJlog8wk49YHN3469QWrrQxFOSzWLz0_F\
    uHMYWnHygz8SoeboyKCw";
const BY_PYJWT: &str = "eyJhbGciOiJFZERTQSIsImtpZCI6IjEiLCJ0eXAiOiJKV1QifQ.eyJzdWIiOiJhZGEiLCJyb29tIjoiY\
    XJlbmEiLCJleHAiOjQxMDI0NDQ4MDAsIm5iZiI6MTcwMDAwMDAwMCwibmFtZSI6Ilx1MDBjNWRhIiwic\
    m9sZSI6InNwZWN0YXRvciJ9.4qkpnQhUDcC2NMPpUwBebZWTZCazlFlino5SVYiAnSEk67KJQ6-hfnP1\
    YFwMRQQxWHyiRN86eee3i8pROY13CQ";
const X25519_KEY: &str = "-----BEGIN PUBLIC KEY-----\n\
    MCowBQYDK2VuAyEA/vxIKc3eS+TQ6dujLtxrYxwoQg0Bi8RAmV/pF/zg8h0=\n-----END PUBLIC KEY-----\n";

/// The exit status, and all that it prints.
fn ticket(folder: &Path, words: &str) -> (i32, String) {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_lockstride"));
    let output = command.current_dir(folder).arg("ticket").args(words.split(' ')).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), text.trim_end().into())
}

fn check(key_file: impl AsRef<[u8]>, jwt: &str) -> (i32, String) {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("key.pem"), key_file).unwrap();
    ticket(folder.path(), &format!("check --key key.pem {jwt}"))
}

#[test]
fn tickets_of_openssl_and_of_a_jwt_library_are_read() {
    for (jwt, seat, name, role) in
        [(BY_OPENSSL, Some(1), None, "player"), (BY_PYJWT, None, Some("Åda"), "spectator")]
    {
        let claims: Value = check(KEY, jwt).1.parse().unwrap();
        let expected =
            json!({ "sub": "ada", "room": "arena", "seat": seat, "name": name, "role": role });
        assert_eq!(claims, expected);
    }
}

#[test]
fn its_keys_sign_tickets_that_only_they_pass_and_are_never_written_over() {
    let folder = tempdir().unwrap();
    let run = |words: &str| ticket(folder.path(), words);
    assert_eq!((run("keys a.key a.pub").0, run("keys b.key b.pub").0), (0, 0));
    assert_eq!((run("keys a.key c.pub").0, run("keys c.key a.pub").0), (2, 2));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 4);
    #[cfg(unix)]
    {
        let metadata = fs::metadata(folder.path().join("a.key")).unwrap();
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&metadata) & 0o777, 0o600);
    }

    let (_, jwt) = run("sign --key a.key --sub ada --room arena --role referee");
    let (status, claims) = run(&format!("check --key b.pub --key a.pub {jwt}"));
    assert!(status == 0 && claims.contains(r#""role":"referee""#), "{claims}");
    let (status, why) = run(&format!("check --key b.pub {jwt}"));
    assert!(status == 1 && why.contains("wrongly signed") && !why.contains(&jwt), "{why}");
    let (_, stale) = run("sign --key a.key --sub ada --room arena --valid-for 0s");
    assert_eq!(run(&format!("check --key a.pub {stale}")), (1, "the ticket is expired".into()));

    assert!(run(&format!("check --key a.key {jwt}")).1.contains("it holds a private key"));
    assert!(
        run("sign --key a.pub --sub ada --room arena").1.contains("no unencrypted PRIVATE KEY")
    );
}

#[test]
fn a_key_file_reads_however_it_was_saved() {
    let utf_16 = format!("\u{feff}{KEY}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let other = KEY.replace(&KEY[50..54], "AAAA");
    for file in [
        format!("\u{feff}{}", KEY.replace('\n', "\r\n")).into_bytes(),
        format!("# since May\n  {}", KEY.replace('\n', " \n  ")).into_bytes(),
        format!("{}\u{feff}{}", other.trim_end(), KEY.trim_end()).into_bytes(),
        utf_16,
    ] {
        assert_eq!(check(&file, BY_OPENSSL).0, 0, "{}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn a_bad_key_file_is_refused_with_its_name_and_the_cause() {
    for (file, cause) in [
        (String::new(), "no BEGIN PUBLIC KEY line"),
        (format!("{KEY}{}", &KEY[..60]), "cut short"),
        (KEY.replace("MCow", "M!ow"), "damaged"),
        (format!("{KEY}{X25519_KEY}"), "key 2 is not an Ed25519 key"),
        (KEY.replace("PUBLIC KEY", "CERTIFICATE"), "not a PUBLIC KEY"),
        (KEY.repeat(17), "more than 16 keys"),
        (KEY.repeat(1000), "larger than"),
    ] {
        let (status, why) = check(file, BY_OPENSSL);
        assert!(status == 2 && why.contains("key.pem") && why.contains(cause), "{why}");
    }
}
