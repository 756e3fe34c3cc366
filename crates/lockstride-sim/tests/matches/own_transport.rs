//! Hosting and joining over a game's own transport: messages alone, with no runtime and no TLS.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use lockstride::net::{
    Address, Channel, ConnectionId, Listener, ListenerEvent, RelaySecret, Transport,
    TransportError, TransportEvent,
};
use lockstride::{Refusal, Route, Save, Seat, Session, SessionError, Status};
use lockstride_sim::{Order, Setup, Tally, millis};

/// Mailboxes, as a platform's messaging service has them. It is the host's end too.
#[derive(Clone, Default)]
struct Post(Arc<Mutex<Mailboxes>>);

#[derive(Default)]
struct Mailboxes {
    host: VecDeque<ListenerEvent>,
    guests: BTreeMap<ConnectionId, VecDeque<TransportEvent>>,
    /// A fault: what this connection carries on this channel from its guest is lost.
    blocked: Option<(ConnectionId, Channel)>,
}

/// The largest unreliable message that the service takes.
const DATAGRAM_BYTES: usize = 500;

struct Guest(Post, ConnectionId);

impl Post {
    fn route(&self) -> Route {
        Route::new(Guest(self.clone(), ConnectionId(0)), "")
    }

    fn deliver(&self, to: ConnectionId, event: TransportEvent) {
        self.0.lock().unwrap().guests.entry(to).or_default().push_back(event);
    }
}

impl Listener for Post {
    fn poll(&mut self) -> Option<ListenerEvent> {
        self.0.lock().unwrap().host.pop_front()
    }

    fn send(&mut self, to: ConnectionId, channel: Channel, message: &[u8]) {
        assert!(channel == Channel::Stream || message.len() <= DATAGRAM_BYTES);
        self.deliver(to, TransportEvent::Message(channel, message.to_vec()));
    }

    fn close(&mut self, connection: ConnectionId) {
        self.deliver(connection, TransportEvent::Closed(TransportError::new("the host hung up")));
    }
}

impl Transport for Guest {
    fn connect(&mut self) {
        let mut boxes = self.0.0.lock().unwrap();
        self.1 = ConnectionId(boxes.guests.len() as u64 + 1);
        boxes.guests.insert(self.1, [TransportEvent::Connected].into());
        boxes.host.push_back(ListenerEvent::Connected(self.1, Address(self.1.0.into())));
    }

    fn send(&mut self, channel: Channel, message: &[u8]) {
        assert!(channel == Channel::Stream || message.len() <= DATAGRAM_BYTES);
        let mut boxes = self.0.0.lock().unwrap();
        if boxes.blocked != Some((self.1, channel)) {
            boxes.host.push_back(ListenerEvent::Message(self.1, channel, message.to_vec()));
        }
    }

    fn max_datagram_bytes(&self) -> usize {
        DATAGRAM_BYTES
    }

    fn poll(&mut self) -> Option<TransportEvent> {
        self.0.0.lock().unwrap().guests.get_mut(&self.1)?.pop_front()
    }

    fn close(&mut self) {
        self.0.0.lock().unwrap().host.push_back(ListenerEvent::Closed(self.1));
    }
}

#[derive(Default)]
struct Party {
    post: Post,
    sessions: Vec<Session<Tally>>,
    now: Duration,
    notes: u32,
}

impl Party {
    /// A host and two guests, in play.
    fn playing() -> Self {
        let mut party = Self::default();
        let host = Session::builder().seats(3).relay_secret(RelaySecret::from_bytes([7; 32]));
        party.sessions.push(host.host_on(party.post.clone(), Setup::default()).unwrap());
        party.run(1);
        for _ in 0..2 {
            party.sessions.push(Session::builder().join(party.post.route()).unwrap());
        }
        party.run(2);
        party
    }

    /// Has everyone who can send a note, and runs for so many seconds.
    fn run(&mut self, seconds: u32) {
        for session in &mut self.sessions {
            let note = Order::Note { sender: self.notes, number: 0, padding: vec![7; 600].into() };
            self.notes += u32::from(session.send(note).is_ok());
        }
        for _ in 0..seconds * 50 {
            self.now += millis(20);
            self.sessions.iter_mut().for_each(|session| drop(session.update(self.now)));
        }
    }

    fn finish(&mut self) {
        self.run(1);
        self.sessions[0].send(Order::End).unwrap();
        let notes = self.notes;
        self.run(2);
        for session in &self.sessions {
            assert!(
                matches!(session.status(), Status::Finished { agreed: true, .. }),
                "{session:?}"
            );
            assert_eq!(session.hash(), self.sessions[0].hash());
            let state = session.current().unwrap();
            assert!((0..notes).all(|sender| state.next[&sender] == 1) && state.slips.is_empty());
        }
    }
}

#[test]
fn a_match_with_a_rejoin_passes_over_a_games_own_transport() {
    let mut party = Party::playing();
    party.run(1);
    let crashed = party.sessions.remove(1);
    let (token, seat) = (crashed.seat_token().unwrap(), crashed.seat());
    crashed.disconnect();
    party.run(3);
    party.sessions.push(Session::builder().seat_token(token).join(party.post.route()).unwrap());
    party.run(2);
    assert_eq!((party.sessions[2].seat(), party.sessions[2].stats().loads), (seat, 0));
    party.finish();
}

#[test]
fn a_connection_is_replaced_when_one_channel_stops_one_way() {
    for (channel, seconds) in [(Channel::Datagram, 3), (Channel::Stream, 21)] {
        let mut party = Party::playing();
        party.post.0.lock().unwrap().blocked = Some((ConnectionId(1), channel));
        party.run(seconds);
        assert_eq!(party.post.0.lock().unwrap().guests.len(), 3, "{channel:?}");
        party.finish();
    }
}

#[test]
fn a_host_that_crashes_gets_its_match_back_from_its_guests() {
    let mut party = Party::playing();
    let host = party.sessions.remove(0);
    let token = host.seat_token().unwrap();
    host.disconnect();
    party.run(3);
    let host = Session::builder().relay_secret(RelaySecret::from_bytes([7; 32])).seat_token(token);
    party.sessions.push(host.host_on(party.post.clone(), Setup::default()).unwrap());
    party.run(8);
    assert_eq!(party.sessions[2].seat(), Some(Seat::new(0)));
    party.finish();
}

#[test]
fn a_host_is_resumed_from_its_journal_without_being_given_its_secret() {
    let folder = tempfile::tempdir().unwrap();
    let builder = || Session::<Tally>::builder().journal_folder(Some(folder.path().into()));
    let mut party = Party::default();
    party.sessions.push(builder().seats(2).host_on(party.post.clone(), Setup::default()).unwrap());
    party.run(1);
    party.sessions.push(Session::builder().join(party.post.route()).unwrap());
    party.run(3);
    drop(party.sessions.remove(0));
    party.run(3);
    let [interrupted] = &builder().resumable()[..] else { panic!("one match") };
    assert!(interrupted.is_hosted() && interrupted.invite().is_none());
    let host = builder().seat_token(interrupted.seat_token());
    party.sessions.push(host.host_on(party.post.clone(), Setup::default()).unwrap());
    party.run(8);
    assert_eq!(party.sessions[1].seat(), Some(Seat::new(0)));
    party.finish();
}

#[test]
fn the_guests_play_on_when_the_hosts_own_rules_fail() {
    let mut party = Party::default();
    let host = Session::builder().seats(3).configure(|state: &mut Tally| state.crash_at(100));
    party.sessions.push(host.host_on(party.post.clone(), Setup::default()).unwrap());
    party.run(1);
    party.sessions.extend((0..2).map(|_| Session::builder().join(party.post.route()).unwrap()));
    party.run(10);
    assert!(matches!(party.sessions[0].error(), Some(SessionError::Panicked { .. })));
    party.sessions[1].send(Order::End).unwrap();
    party.run(2);
    for guest in &party.sessions[1..] {
        assert!(matches!(guest.status(), Status::Finished { agreed: true, .. }), "{guest:?}");
        assert!(guest.tick() > 170 && guest.stats().stalled.is_zero());
    }
}

#[test]
fn when_the_host_quits_each_guest_is_left_with_a_save_to_resume() {
    let mut party = Party::playing();
    party.run(1);
    party.sessions.remove(0).leave();
    let notes = party.notes;
    party.run(1);
    let mut saves = party.sessions.drain(..).map(|guest| {
        assert_eq!(guest.error(), Some(&SessionError::Refused(Refusal::HostQuit)));
        Save::from_bytes(guest.save().unwrap().as_bytes()).unwrap()
    });
    let save = saves.next().unwrap();
    assert_eq!(saves.next().as_ref(), Some(&save));

    let mut resumed = Party { notes, ..Party::default() };
    let host = Session::builder().seat(Seat::new(1)).start_at(2).load(&save).unwrap();
    resumed.sessions.push(host.host_on(resumed.post.clone()).unwrap());
    resumed.run(1);
    resumed
        .sessions
        .push(Session::builder().seat(Seat::new(2)).join(resumed.post.route()).unwrap());
    resumed.run(2);
    resumed.finish();
    assert!(resumed.notes > notes);
}
