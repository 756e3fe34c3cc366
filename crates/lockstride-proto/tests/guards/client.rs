//! A client written from `docs/protocol.md` alone. It keeps the ledger, and does only as it is told.

use lockstride_proto::{Channel, Refusal, Seat};

use crate::wire::{
    self, Action, Change, Input, LaneWriter, Ledger, Link, PeerFrame, PeerMessage, RelayFrame,
    RelayMessage, SeatRecord, SetAside, Signature, Succession, Token, Turn, Welcome,
};

#[derive(Default)]
pub(crate) struct Client {
    pub(crate) replies: Vec<RelayMessage>,
    /// Every frame but the turns.
    pub(crate) feed: Vec<RelayFrame>,
    /// Each turn with the link before it.
    pub(crate) turns: Vec<(Link, Vec<u8>)>,
    pub(crate) ledger: Option<Ledger>,
    /// The newest that its relay has signed.
    pub(crate) signed: Option<(Ledger, Signature)>,
    pub(crate) is_closed: bool,
    /// It takes in nothing, and so acknowledges nothing.
    pub(crate) is_deaf: bool,
    /// It sends no signs of life.
    pub(crate) is_mute: bool,
    pub(crate) lane: LaneWriter,
    unread: Vec<u8>,
}

impl Client {
    pub(crate) fn receive(&mut self, channel: Channel, message: &[u8]) {
        match channel {
            _ if self.is_deaf => {}
            Channel::Stream => {
                let reply = wire::decode(message).expect("a reply as the manual gives it");
                if let RelayMessage::Start(genesis) = &reply {
                    self.ledger = Some((**genesis).clone());
                }
                self.replies.push(reply);
            }
            Channel::Datagram => self.receive_datagram(message),
        }
    }

    pub(crate) fn welcome(&self) -> Option<&Welcome> {
        self.replies.iter().find_map(|reply| match reply {
            RelayMessage::Welcome(welcome) => Some(&**welcome),
            _ => None,
        })
    }

    pub(crate) fn token(&self) -> Token {
        let token = self.welcome().and_then(|welcome| welcome.token);
        token.unwrap_or_else(|| panic!("no token in {:?}", self.replies))
    }

    /// Why the relay has closed the connection, if it has and said why.
    pub(crate) fn refusal(&self) -> Option<Refusal> {
        match self.replies.last() {
            Some(RelayMessage::Refused(refusal)) if self.is_closed => Some(refusal.clone()),
            _ => None,
        }
    }

    pub(crate) fn denials(&self) -> Vec<&str> {
        let reasons = self.replies.iter().filter_map(|reply| match reply {
            RelayMessage::Denied(reason) => Some(reason.as_str()),
            _ => None,
        });
        reasons.collect()
    }

    pub(crate) fn successions(&self) -> impl DoubleEndedIterator<Item = &Succession> {
        self.replies.iter().filter_map(|reply| match reply {
            RelayMessage::Succession(it) => Some(it),
            _ => None,
        })
    }

    /// The frame that asks for the turns after its ledger.
    pub(crate) fn subscribe(&self) -> PeerFrame {
        let ledger = self.ledger.as_ref().expect("the match has started");
        PeerFrame::Subscribe { turn: ledger.turn, chain: ledger.link.chain }
    }

    /// Its ledger and its turns, as a rebuilding relay wants them.
    pub(crate) fn hand_back(&self) -> Vec<PeerMessage> {
        let ledger =
            PeerMessage::Ledger(Box::new(self.ledger.clone().expect("the match has started")));
        let turns = self.turns.iter().rev().cloned();
        let turns = turns.map(|(before, turn)| PeerMessage::PastTurn { before, turn });
        std::iter::once(ledger).chain(turns).chain([PeerMessage::HandedBack]).collect()
    }

    fn receive_datagram(&mut self, datagram: &[u8]) {
        let (header, offset, payload) = wire::split_datagram(datagram).expect("a datagram");
        let ack = &mut self.lane.header;
        let known = ack.bytes.checked_sub(offset).expect("nothing is lost here");
        let fresh = payload.get(known as usize..).unwrap_or_default();
        (ack.newest, ack.bytes) = (header.number, ack.bytes + fresh.len() as u64);
        self.unread.extend(fresh);
        while let Ok((frame, rest)) = postcard::take_from_bytes::<&[u8]>(&self.unread) {
            let feed = wire::decode(frame).expect("a frame as the manual gives it");
            self.unread = rest.to_vec();
            match feed {
                RelayFrame::Turn { turn, tag } => self.apply(turn, tag),
                other => self.feed.push(other),
            }
        }
    }

    pub(crate) fn apply(&mut self, bytes: Vec<u8>, tag: [u8; 8]) {
        let ledger = self.ledger.as_mut().expect("turns come only when asked for");
        let turn: Turn = wire::decode(&bytes).expect("a turn as the manual gives it");
        let before_turn = ledger.clone();
        let (mut listed, mut offsets) = (Vec::new(), vec![0; turn.batches.len()]);
        for change in turn.changes {
            match change {
                Change::Epoch { number, .. } => ledger.epoch = number,
                Change::Break | Change::Anchor(_) => {}
                Change::Offsets(given) => offsets = given,
                Change::Referee(referee) => ledger.roster.referee = Some(referee),
                Change::Signed(signature) => self.signed = Some((before_turn.clone(), signature)),
                Change::Tenure(tenure) => {
                    ledger.tenure = Some(tenure);
                    let carriers = &mut ledger.carriers;
                    carriers.retain(|&relay| relay != tenure.relay);
                    carriers.drain(..carriers.len().saturating_sub(127));
                    carriers.push(tenure.relay);
                }
                Change::Tempo(tempo) => ledger.tempo = tempo,
                Change::Seat(seat, record) => {
                    if ledger.roster.seats[seat.index()].holder != record.holder {
                        change_holder(ledger, seat, &record);
                    }
                    ledger.roster.seats[seat.index()] = record;
                    listed.push(seat);
                }
                Change::Owner(seat) => ledger.roster.owner = seat,
                Change::Removed(member, why) => {
                    let removed = &mut ledger.roster.removed;
                    removed.drain(..removed.len().saturating_sub(63));
                    removed.push((member, why));
                }
                Change::Banned(ban) => {
                    let bans = &mut ledger.roster.bans;
                    bans.drain(..bans.len().saturating_sub(63));
                    bans.push(ban);
                }
                Change::PausesUsed(seat, used) => ledger.roster.pauses_used[seat.index()] = used,
            }
        }
        transcribe(ledger, listed, turn.ticks, &offsets, &turn.batches);
        for batch in turn.batches {
            ledger.sequences[batch.seat.index()] = batch.next_sequence;
        }
        ledger.turn += 1;
        ledger.tick += u64::from(turn.ticks);
        ledger.tick_in_second = (ledger.tick_in_second + u32::from(turn.ticks)) % ledger.tempo.rate;
        let before = before_turn.link;
        let chain = blake3::hash(&[&before.chain[..], &before.tag, &bytes].concat()).into();
        ledger.link = Link { chain, tag };
        self.turns.push((before, bytes));
    }
}

fn transcribe(
    ledger: &mut Ledger,
    mut listed: Vec<Seat>,
    ticks: u8,
    offsets: &[u8],
    batches: &[wire::Batch],
) {
    if ledger.turn == 0 {
        listed = (0..ledger.room.options.seats).map(Seat::new).collect();
    }
    for tick in 0..ticks {
        let seats: Vec<_> =
            listed.drain(..).map(|seat| (seat, &ledger.roster.seats[seat.index()].info)).collect();
        let due = batches.iter().zip(offsets).filter(|(_, offset)| **offset == tick);
        let commands: Vec<_> =
            due.flat_map(|(batch, _)| batch.commands.iter().map(|it| (batch.seat, it))).collect();
        let input = wire::encode(&(ledger.tempo.rate, seats, commands));
        ledger.transcript = blake3::keyed_hash(&ledger.transcript, &input).into();
    }
}

fn change_holder(ledger: &mut Ledger, seat: Seat, new: &SeatRecord) {
    let (old, list) = (&ledger.roster.seats[seat.index()], &mut ledger.set_aside);
    let found = list.iter().find(|it| it.seat == seat && Some(it.holder) == new.holder);
    let next = found.map_or(0, |it| it.sequence);
    let sequence = std::mem::replace(&mut ledger.sequences[seat.index()], next);
    for holder in [old.holder, new.holder].into_iter().flatten() {
        list.retain(|it| (it.seat, it.holder.member) != (seat, holder.member));
    }
    if let Some(holder) = old.holder.filter(|_| old.lender.or(new.lender).is_some()) {
        list.drain(..list.len().saturating_sub(127));
        list.push(SetAside { seat, holder, sequence });
    }
}

pub(crate) fn input(seat: u8, sequence: u64, command: &[u8]) -> Input {
    Input { seat: Seat::new(seat), sequence, turn: 0, action: Action::Command(command.to_vec()) }
}
