//! Nodes on loopback, with no relay.

use std::thread::sleep;
use std::time::{Duration, Instant};

use lockstride::net::{
    Channel, ConnectionId, Listener, ListenerEvent, MAX_DATAGRAM_BYTES, MAX_STREAM_MESSAGE_BYTES,
    Migration, Transport, TransportEvent,
};
use lockstride_iroh::{Node, StartError};

fn node() -> Node {
    Node::builder().bind(([127, 0, 0, 1], 0).into()).start().unwrap()
}

#[track_caller]
fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(30), "it never happened");
        sleep(Duration::from_millis(2));
    }
}

/// Connects as host migration does. Only the two ends keep their nodes alive.
fn pair() -> (Box<dyn Listener>, ConnectionId, Box<dyn Transport>) {
    let mut host = node();
    let mut listener = host.listen().unwrap();
    let mut guest = Migration::transport(&mut node(), &eventually(|| host.address())).unwrap();
    guest.connect();
    assert_eq!(eventually(|| guest.poll()), TransportEvent::Connected);
    let ListenerEvent::Connected(id, _) = eventually(|| listener.poll()) else { panic!() };
    (listener, id, guest)
}

#[test]
fn the_longest_messages_cross_both_ways_on_both_channels() {
    let (mut listener, id, mut guest) = pair();
    for (channel, length) in [
        (Channel::Datagram, MAX_DATAGRAM_BYTES),
        (Channel::Stream, MAX_STREAM_MESSAGE_BYTES),
        (Channel::Stream, 0),
    ] {
        let message: Vec<u8> = (0..length).map(|i| (i % 251) as u8).collect();
        guest.send(channel, &message);
        assert_eq!(
            eventually(|| listener.poll()),
            ListenerEvent::Message(id, channel, message.clone())
        );
        listener.send(id, channel, &message);
        assert_eq!(eventually(|| guest.poll()), TransportEvent::Message(channel, message));
    }
    assert_eq!(guest.carrier_name(), Some("iroh, direct"));
}

#[test]
fn the_last_words_of_a_guest_arrive_before_its_end() {
    let (mut listener, id, mut guest) = pair();
    guest.send(Channel::Stream, b"bye");
    drop(guest);
    assert_eq!(
        eventually(|| listener.poll()),
        ListenerEvent::Message(id, Channel::Stream, b"bye".into())
    );
    assert_eq!(eventually(|| listener.poll()), ListenerEvent::Closed(id));
}

#[test]
fn a_guest_that_was_sent_away_hears_why_and_can_return_under_a_new_id() {
    let (mut listener, id, mut guest) = pair();
    listener.send(id, Channel::Stream, b"full");
    listener.close(id);
    assert_eq!(
        eventually(|| guest.poll()),
        TransportEvent::Message(Channel::Stream, b"full".into())
    );
    assert!(matches!(eventually(|| guest.poll()), TransportEvent::Closed(_)));
    assert_eq!(eventually(|| listener.poll()), ListenerEvent::Closed(id));

    guest.connect();
    assert!(
        matches!(eventually(|| listener.poll()), ListenerEvent::Connected(new, _) if new != id)
    );
}

#[test]
fn a_guest_that_does_not_read_is_dropped() {
    let (mut listener, id, _guest) = pair();
    for _ in 0..32 {
        listener.send(id, Channel::Stream, &[0; MAX_STREAM_MESSAGE_BYTES]);
    }
    assert_eq!(eventually(|| listener.poll()), ListenerEvent::Closed(id));
}

#[test]
fn a_node_that_does_not_listen_refuses() {
    let idle = node();
    drop(idle.listener());
    let mut guest = node().transport(&eventually(|| idle.invite()));
    guest.connect();
    let TransportEvent::Closed(error) = eventually(|| guest.poll()) else { panic!("it connected") };
    assert!(error.is_refusal(), "{error}");
}

#[test]
fn wrong_settings_are_named() {
    assert!(matches!(Node::builder().relay("example.com:443").start(), Err(StartError::Relay(_))));
    assert!(matches!(Node::builder().trust(b"hello").start(), Err(StartError::Trust(_))));
}
