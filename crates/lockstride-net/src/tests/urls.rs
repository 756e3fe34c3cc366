//! Reading and writing relays' URLs.

use proptest::prelude::*;

use crate::{RelayUrl, UrlError};

const PIN: &str = "00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff";

fn parse(text: &str) -> Result<RelayUrl, UrlError> {
    text.parse()
}

#[test]
fn a_url_reads_back_as_it_was_written() {
    for text in [
        "https://relay.example.com".to_owned(),
        "https://relay.example.com:8443/room/a%2Fb".to_owned(),
        format!("https://127.0.0.1:7450/key/{PIN}"),
        format!("http://127.0.0.1:443/key/{PIN}/room/a"),
        format!("https://[::1]:7450/key/{PIN}/room/caf%C3%A9"),
    ] {
        assert_eq!(parse(&text).unwrap().to_string(), text);
    }
    let url = parse("https://[::1]/room/caf%C3%A9").unwrap();
    assert_eq!((url.host(), url.port(), url.room()), ("::1", 443, Some("café")));
    assert_eq!(parse(&format!("http://a/key/{PIN}")).unwrap().port(), 80);
}

#[test]
fn an_invite_with_a_key_holds_up_to_four_addresses() {
    let start = format!("https://203.0.113.7:7450/key/{PIN}");
    let text = format!("{start}/at/192.168.1.2:7451/at/%5B2001:db8::1%5D:7451/room/a");
    let url = parse(&text).unwrap();
    assert_eq!(url.to_string(), text);
    let hosts: Vec<_> = url.split().iter().map(RelayUrl::authority).collect();
    assert_eq!(hosts, ["203.0.113.7:7450", "192.168.1.2:7451", "[2001:db8::1]:7451"]);
    assert_eq!(parse(&text.replace("%5B", "[").replace("%5D", "]")), Ok(url));

    assert_eq!(parse(&format!("{start}/at/a:1/at/a:2/at/a:3/at/a:4")), Err(UrlError::Addresses));
    assert_eq!(parse("https://relay.example.com/at/a:1"), Err(UrlError::Addresses));
    assert_eq!(parse(&format!("{start}/at/10.0.0.1")), Err(UrlError::Port(String::new())));
    assert_eq!(parse(&format!("{start}/at/")), Err(UrlError::Host(String::new())));
}

#[test]
fn an_invite_is_only_as_local_as_its_widest_address() {
    for (other, is_loopback, stays_local) in [
        ("[::1]", true, true),
        ("192.168.0.2", false, true),
        ("100.64.0.1", false, true),
        ("[fd00::1]", false, true),
        ("100.128.0.1", false, false),
        ("[2001:db8::1]", false, false),
        ("example.com", false, false),
    ] {
        let url = parse(&format!("https://localhost:1/key/{PIN}/at/{other}:1")).unwrap();
        assert_eq!((url.is_loopback(), url.stays_local()), (is_loopback, stays_local), "{other}");
    }
}

#[test]
fn a_pasted_url_reads_as_the_clean_one() {
    let clean = format!("https://example.com:7450/key/{PIN}/room/Big%20Room");
    for pasted in [
        format!("  {clean}\r\n"),
        format!("\u{feff}\t{clean}\u{a0}"),
        format!("<{clean}>"),
        format!("\"{clean}\""),
        format!("{clean}/"),
        format!("{clean}?utm_source=chat#top"),
        format!("{}\r\n   {}", &clean[..40], &clean[40..]),
        format!("HTTPS://Example.COM:7450/key/{}/room/Big Room", PIN.to_uppercase()),
    ] {
        assert_eq!(parse(&pasted), parse(&clean), "{pasted:?}");
    }
}

#[test]
fn an_error_names_what_is_wrong() {
    let cases = [
        (" \n".to_owned(), UrlError::Empty),
        ("x".repeat(5000), UrlError::TooLong),
        ("127.0.0.1:7450".into(), UrlError::Scheme("127.0.0.1:7450".into())),
        ("wss://a".into(), UrlError::Scheme("wss://a".into())),
        ("http://a/room/b".into(), UrlError::KeyMissing),
        ("https://".into(), UrlError::Host(String::new())),
        ("https://me@a".into(), UrlError::Host("me@a".into())),
        ("https://::1".into(), UrlError::Host("::1".into())),
        ("https://10.0.0.256".into(), UrlError::Host("10.0.0.256".into())),
        ("https://a:0".into(), UrlError::Port("0".into())),
        ("https://a:65536".into(), UrlError::Port("65536".into())),
        (format!("https://a/key/{}", &PIN[..60]), UrlError::KeyLength(60)),
        ("https://a/key".into(), UrlError::KeyLength(0)),
        (format!("https://a/key/{}…", &PIN[..20]), UrlError::KeyDigit('…')),
        ("https://a/room".into(), UrlError::Room(String::new())),
        ("https://a/room/x%2".into(), UrlError::Room("x%2".into())),
        ("https://a/room/%ff".into(), UrlError::Room("%ff".into())),
        ("https://a/lobby/1".into(), UrlError::Path("/lobby".into())),
        ("https://a/room/1/room/2".into(), UrlError::Path("/room".into())),
    ];
    for (text, error) in cases {
        assert_eq!(parse(&text), Err(error), "{text}");
    }
    assert!(!parse("\u{1b}[2J").unwrap_err().to_string().contains('\u{1b}'));
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn any_room_survives_an_invite_that_a_shell_leaves_alone(room in "(?s).{1,40}") {
        let invite = parse(&format!("https://a:1/key/{PIN}")).unwrap().with_room(&room);
        let text = invite.to_string();
        prop_assert!(text.chars().all(|c| c.is_ascii_alphanumeric() || ":/%-_".contains(c)));
        prop_assert_eq!(parse(&text), Ok(invite));
    }

    #[test]
    fn whatever_is_accepted_prints_as_itself(
        text in r"https://[a1.:\[\]é-]{0,7}(/(room|key|é)?/[a%2é ]{0,4}){0,2}",
    ) {
        if let Ok(url) = parse(&text) {
            prop_assert_eq!(parse(&url.to_string()), Ok(url));
        }
    }
}

#[test]
fn each_secret_room_has_128_new_bits() {
    let relay: RelayUrl = "https://relay.example.com/room/old".parse().unwrap();
    let [first, second] = [(); 2].map(|()| relay.with_secret_room());
    assert_ne!(first, second);
    assert_eq!(first.room().map(str::len), Some(32));
    assert_eq!(first.with_room("old"), relay);
}
