//! Makes an invite of what a player has pasted or typed.

use lockstride::net::{RelayUrl, UrlError};

/// Reads an invite, a link that has lost its `http://`, or the name of a room on `own_relay`.
pub(crate) fn invite(text: &str, own_relay: Option<&str>) -> Result<RelayUrl, String> {
    let own: Option<RelayUrl> = own_relay.and_then(|it| it.parse().ok());
    let url = match (text.parse::<RelayUrl>(), own) {
        (Err(UrlError::Scheme(rest)), own) if is_link(&rest, own.as_ref()) => {
            let plain = format!("http://{rest}").parse::<RelayUrl>().ok();
            // Only the page's own relay is known to do without TLS.
            match plain.filter(|it| Some(it.with_room("")) == own) {
                Some(url) => Ok(url),
                None => format!("https://{rest}").parse(),
            }
        }
        (Err(UrlError::Scheme(name)), Some(own)) if !name.contains("://") => {
            Ok(own.with_room(&name))
        }
        (read, _) => read,
    };
    let url = url.map_err(|error| error.to_string())?;
    match url.room() {
        Some(_) => Ok(url),
        None => Err("this names a relay, and no room on it: was the invite copied whole?".into()),
    }
}

/// Whether it is a spectator's link, as the address bar of one shows it.
pub(crate) fn asks_to_watch(text: &str) -> bool {
    let query = text.split_once('?').map_or("", |(_, query)| query);
    query
        .split(['&', '#'])
        .any(|part| part.split(|it: char| !it.is_alphabetic()).next() == Some("watch"))
}

fn is_link(text: &str, own: Option<&RelayUrl>) -> bool {
    let names_own = own.is_some_and(|own| text.starts_with(&format!("{}:", own.host())));
    !text.contains("://") && (names_own || text.contains("/key/") || text.contains("/room/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn relay(scheme: &str) -> String {
        format!("{scheme}127.0.0.1:7450/key/{}", "ab".repeat(32))
    }

    #[test]
    fn an_invite_without_its_scheme_leads_to_the_same_room() {
        let (own, bare) = (relay("http://"), relay("") + "/room/a%20b");
        let read = |text: &str, own| invite(text, own).unwrap().to_string();
        for text in [&bare, &format!(" \"{bare}\"\n"), &format!("{bare}?watch"), "a b"] {
            assert_eq!(read(text, Some(&own)), format!("http://{bare}"));
        }
        assert_eq!(read(&bare, None), format!("https://{bare}"));
        assert_eq!(read("example.com/room/a", Some(&own)), "https://example.com/room/a");
    }

    #[test]
    fn an_invite_that_is_cut_before_its_room_is_never_taken_for_a_rooms_name() {
        let own = relay("http://");
        for whole in [relay("http://") + "/room/", relay("") + "/room/"] {
            for end in whole.find(":7450").unwrap() + 1..=whole.len() {
                for own in [Some(&*own), None] {
                    assert!(invite(&whole[..end], own).is_err(), "{}", &whole[..end]);
                }
            }
        }
        for cut in [&relay("")[..40], &relay(""), &own[..40], &own] {
            assert!(invite(cut, Some(&own)).unwrap_err().contains("copied whole?"), "{cut}");
        }
    }

    #[test]
    fn only_the_query_says_that_a_link_is_for_watching() {
        assert!(
            ["a?watch", "a?watch=", "a?name=Bo&watch\n", "<a?watch>"]
                .into_iter()
                .all(asks_to_watch)
        );
        assert!(!["a/room/watch", "a?name=watch", "a?watched"].into_iter().any(asks_to_watch));
    }
}
