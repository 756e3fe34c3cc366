//! One session's link to the relay, on which the hostile side's messages can be altered or made up.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use lockstride_proto::{
    Channel, ConnectionId, Listener, ListenerEvent, Migration, PeerOutput, Transport,
    TransportEvent,
};

use crate::script::edited;
use crate::wire::{self, BlobInfo, BlobKind, LaneWriter, Lobby, RelayMessage, Warrant};

/// A session's end of a line. Clones share it.
#[derive(Clone, Default)]
pub(crate) struct Socket {
    pub(crate) incoming: Arc<Mutex<VecDeque<TransportEvent>>>,
    pub(crate) outgoing: Arc<Mutex<Vec<PeerOutput>>>,
}

/// What is done to one connection.
#[derive(Default)]
pub(crate) struct Line<'a> {
    pub(crate) connection: Option<ConnectionId>,
    /// How many of the next datagrams, either way, are lost.
    pub(crate) losses: u8,
    /// For the hostile side's next message on this channel.
    pub(crate) edits: Option<(Channel, &'a [u8])>,
    /// For the next blob that the relay passes on. Its digest is mended.
    pub(crate) blob_edits: Option<&'a [u8]>,
    /// Made-up frames have put the lane's offsets out of step with the real sender's, so the real
    /// one's datagrams no longer pass, nor does it get any.
    is_seized: bool,
    lane: LaneWriter,
    lobby: Option<Lobby>,
    held_download: Option<(BlobKind, u32, BlobInfo, Warrant)>,
}

impl Line<'_> {
    /// Whether a real datagram gets through. What the victim has sent is noted, to acknowledge it.
    pub(crate) fn passes(&mut self, datagram: &[u8], is_hostile: bool) -> bool {
        if let Some((header, offset, payload)) = wire::split_datagram(datagram) {
            let (lane, end) = (&mut self.lane, offset + payload.len() as u64);
            if !is_hostile {
                lane.header.newest = header.number;
                lane.header.bytes = lane.header.bytes.max(end);
            } else if !self.is_seized {
                (lane.header.number, lane.offset) = (header.number, lane.offset.max(end));
            }
        }
        let is_lost = self.losses > 0;
        self.losses = self.losses.saturating_sub(1);
        !(is_lost || self.is_seized)
    }

    pub(crate) fn is_seized(&self) -> bool {
        self.is_seized
    }

    /// The datagrams that put this frame next on the hostile side's lane, so many times.
    pub(crate) fn forge(&mut self, frame: Vec<u8>, times: usize) -> Vec<Vec<u8>> {
        self.is_seized = true;
        self.lane.frames(std::iter::repeat_n(frame, times))
    }

    pub(crate) fn keep_alive(&mut self) -> Vec<u8> {
        self.lane.datagram(&[])
    }

    /// What becomes of one of the hostile side's messages.
    pub(crate) fn alter(&mut self, channel: Channel, message: Vec<u8>) -> Vec<u8> {
        match self.edits.take_if(|(wanted, _)| *wanted == channel) {
            Some((_, edits)) => edited(&message, edits),
            None => message,
        }
    }

    /// What a relay that swaps blobs sends in place of this reply. Blobs here have one chunk.
    pub(crate) fn swap_blob(&mut self, message: Vec<u8>) -> Vec<Vec<u8>> {
        match (wire::decode(&message), self.blob_edits, self.held_download.clone()) {
            (Some(RelayMessage::Welcome(welcome)), ..) => self.lobby = Some(welcome.lobby),
            (Some(RelayMessage::Download(wanted, blob, info, warrant)), Some(_), _) => {
                self.held_download = Some((wanted, blob, info, warrant));
                return Vec::new();
            }
            (
                Some(RelayMessage::Chunk(packed)),
                Some(edits),
                Some((wanted, blob, info, warrant)),
            ) => {
                (self.blob_edits, self.held_download) = (None, None);
                let real = lz4_flex::block::decompress(&packed, info.bytes as usize);
                return self.offer(
                    wanted,
                    blob,
                    warrant,
                    &edited(&real.unwrap_or_default(), edits),
                );
            }
            _ => {}
        }
        vec![message]
    }

    fn offer(&self, wanted: BlobKind, blob: u32, warrant: Warrant, bytes: &[u8]) -> Vec<Vec<u8>> {
        let info = BlobInfo::of(bytes);
        let lobby = self.lobby.clone().filter(|_| blob == wire::SETUP_BLOB).map(|mut lobby| {
            lobby.room.setup = info;
            RelayMessage::Lobby(Box::new(lobby))
        });
        let download = [
            RelayMessage::Download(wanted, blob, info, warrant),
            RelayMessage::Chunk(lz4_flex::block::compress(bytes)),
        ];
        lobby.into_iter().chain(download).map(|reply| wire::encode(&reply)).collect()
    }
}

/// A network on which a session can offer a relay, and nobody reaches it.
pub(crate) struct Nowhere;

impl Migration for Nowhere {
    fn address(&mut self) -> Option<String> {
        Some("nowhere".into())
    }

    fn listen(&mut self) -> Option<Box<dyn Listener>> {
        Some(Box::new(Self))
    }

    fn transport(&mut self, _: &str) -> Option<Box<dyn Transport>> {
        Some(Box::new(Socket::default()))
    }
}

impl Listener for Nowhere {
    fn poll(&mut self) -> Option<ListenerEvent> {
        None
    }

    fn send(&mut self, _: ConnectionId, _: Channel, _: &[u8]) {}

    fn close(&mut self, _: ConnectionId) {}
}

impl Transport for Socket {
    fn connect(&mut self) {
        self.incoming.lock().unwrap().clear();
        self.outgoing.lock().unwrap().push(PeerOutput::Connect);
    }

    fn send(&mut self, channel: Channel, message: &[u8]) {
        self.outgoing.lock().unwrap().push(PeerOutput::Send(channel, message.to_vec()));
    }

    fn poll(&mut self) -> Option<TransportEvent> {
        self.incoming.lock().unwrap().pop_front()
    }

    fn close(&mut self) {
        self.outgoing.lock().unwrap().push(PeerOutput::Close);
    }
}
