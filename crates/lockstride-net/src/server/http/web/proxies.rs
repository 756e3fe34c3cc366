//! Who has really sent a request that a trusted proxy passes on.

use std::net::{IpAddr, SocketAddr};

use http::HeaderMap;
use ipnet::IpNet;

use crate::server::http::routes::Caller;

/// The proxies whose `X-Forwarded-For` and `X-Forwarded-Proto` are believed.
#[derive(Clone, Debug, Default)]
pub(in crate::server) struct Proxies(pub(in crate::server) Vec<IpNet>);

impl Proxies {
    pub(in crate::server::http) fn contains(&self, ip: IpAddr) -> bool {
        self.0.iter().any(|network| network.contains(&ip) || network.contains(&ip.to_canonical()))
    }

    /// Each proxy adds the address that called it, on the right. So all that stands left of the
    /// first stranger is that stranger's own word.
    pub(super) fn client(&self, peer: Caller, headers: &HeaderMap) -> Caller {
        if !self.contains(peer.ip) {
            return peer;
        }
        let (mut client, mut proxies_passed) = (peer, 0);
        for entry in from_the_right(headers, "x-forwarded-for") {
            let Some(ip) = parse_address(entry) else {
                client.is_named_by_proxy = false;
                break;
            };
            (client.ip, client.is_named_by_proxy) = (ip, true);
            if !self.contains(ip) {
                break;
            }
            proxies_passed += 1;
        }
        // Some proxies add their scheme to a list, and most keep a single one.
        let schemes = from_the_right(headers, "x-forwarded-proto");
        if let Some(scheme) = schemes.take(proxies_passed + 1).last() {
            client.has_tls = [&b"https"[..], b"wss"].iter().any(|s| scheme.eq_ignore_ascii_case(s));
        }
        client
    }
}

/// As bytes, so that what a client has put on the left can't spoil the proxy's entry.
fn from_the_right<'a>(headers: &'a HeaderMap, name: &str) -> impl Iterator<Item = &'a [u8]> {
    let lines = headers.get_all(name).into_iter().rev();
    lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b',')).map(<[u8]>::trim_ascii)
}

/// Some balancers add the client's port.
fn parse_address(entry: &[u8]) -> Option<IpAddr> {
    let text = str::from_utf8(entry).ok()?;
    let with_port = text.parse().map(|address: SocketAddr| address.ip());
    with_port.or_else(|_| text.trim_matches(['[', ']']).parse()).ok()
}

#[cfg(test)]
mod tests {
    use http::HeaderValue;

    use super::*;

    fn client(peer: &str, addresses: &[&str], scheme: &str) -> (String, bool, bool) {
        let proxies = Proxies(vec!["10.0.0.0/8".parse().unwrap(), "fd00::/8".parse().unwrap()]);
        let mut headers = HeaderMap::new();
        for line in addresses {
            headers.append("x-forwarded-for", HeaderValue::from_bytes(line.as_bytes()).unwrap());
        }
        headers.insert("x-forwarded-proto", scheme.parse().unwrap());
        let peer = Caller { ip: peer.parse().unwrap(), has_tls: false, is_named_by_proxy: false };
        let client = proxies.client(peer, &headers);
        (client.ip.to_string(), client.is_named_by_proxy, client.has_tls)
    }

    #[test]
    fn the_client_is_the_rightmost_hop_that_is_no_proxy() {
        for (lines, expected, is_named) in [
            (&["203.0.113.9"][..], "203.0.113.9", true),
            (&["127.0.0.1, 203.0.113.9"], "203.0.113.9", true),
            (&["127.0.0.1", "203.0.113.9 ,10.0.0.2", "fd00::2"], "203.0.113.9", true),
            (&["é\", 203.0.113.9:4711"], "203.0.113.9", true),
            (&["[2001:db8::1]:4711"], "2001:db8::1", true),
            (&["[2001:db8::1]"], "2001:db8::1", true),
            (&["10.0.0.3, 10.0.0.2"], "10.0.0.3", true),
            (&["127.0.0.1, unknown, 10.0.0.2"], "10.0.0.2", false),
            (&[""], "::ffff:10.0.0.1", false),
            (&[], "::ffff:10.0.0.1", false),
        ] {
            let found = client("::ffff:10.0.0.1", lines, "https");
            assert_eq!(found, (expected.into(), is_named, true), "{lines:?}");
        }
    }

    #[test]
    fn the_scheme_is_the_one_that_the_outermost_proxy_saw() {
        for (addresses, schemes, has_tls) in [
            ("203.0.113.9", "HTTPS", true),
            ("203.0.113.9", "https, http", false),
            ("203.0.113.9, 10.0.0.2", "https, http", true),
            ("203.0.113.9, 10.0.0.2", "wss", true),
        ] {
            assert_eq!(client("10.0.0.1", &[addresses], schemes).2, has_tls, "{schemes}");
        }
    }

    #[test]
    fn a_strangers_headers_count_for_nothing() {
        let found = client("203.0.113.9", &["10.0.0.1"], "https");
        assert_eq!(found, ("203.0.113.9".into(), false, false));
    }
}
