//! The least of WebTransport that a relay takes from a client.

use anyhow::{Context, Result, bail, ensure};
use lockstride_proto::{Channel, TransportEvent};
use quinn_proto::{Connection, Dir, Event, StreamEvent, StreamId};
use web_transport_proto::{ConnectRequest, Frame, Settings};

/// A quarter of the id of the request's stream, which is the first.
const SESSION_ID: u8 = 0;

#[derive(Default)]
pub(crate) struct Session {
    stream: Option<StreamId>,
    unread: Vec<u8>,
}

impl Session {
    /// Takes the next thing that has happened.
    pub(crate) fn poll(&mut self, connection: &mut Connection) -> Result<Option<TransportEvent>> {
        while let Some(event) = connection.poll() {
            match event {
                Event::Connected => {
                    self.stream = Some(open(connection)?);
                    return Ok(Some(TransportEvent::Connected));
                }
                Event::Stream(StreamEvent::Readable { id }) if Some(id) == self.stream => {
                    let mut stream = connection.recv_stream(id);
                    let mut chunks = stream.read(true)?;
                    while let Ok(Some(chunk)) = chunks.next(usize::MAX) {
                        self.unread.extend(chunk.bytes);
                    }
                    let _ = chunks.finalize();
                }
                Event::ConnectionLost { reason } => bail!("a connection was lost: {reason}"),
                _ => {}
            }
        }
        if let Some((length, rest)) = self.unread.split_first_chunk()
            && let Some(message) = rest.get(..u32::from_le_bytes(*length) as usize)
        {
            let message = message.to_vec();
            self.unread.drain(..size_of::<u32>() + message.len());
            return Ok(Some(TransportEvent::Message(Channel::Stream, message)));
        }
        let datagram = connection.datagrams().recv();
        Ok(datagram.map(|bytes| TransportEvent::Message(Channel::Datagram, bytes[1..].to_vec())))
    }

    pub(crate) fn send(
        &self,
        connection: &mut Connection,
        channel: Channel,
        message: &[u8],
    ) -> Result<()> {
        if channel == Channel::Datagram {
            let datagram = [&[SESSION_ID], message].concat();
            return Ok(connection.datagrams().send(datagram.into(), true)?);
        }
        let stream = self.stream.context("a message came before its connection")?;
        write(connection, stream, &[&(message.len() as u32).to_le_bytes(), message].concat())
    }
}

/// Sends the settings, the request and the stream's header, without waiting for the answers.
fn open(connection: &mut Connection) -> Result<StreamId> {
    let (mut settings, mut request, mut header) = (Vec::new(), Vec::new(), Vec::new());
    let mut ours = Settings::default();
    ours.enable_webtransport(1);
    ours.encode(&mut settings);
    ConnectRequest::new(url::Url::parse("https://localhost/connect/1")?).encode(&mut request)?;
    Frame::WEBTRANSPORT.encode(&mut header);
    header.push(SESSION_ID);

    let mut open_with = |direction, bytes: &[u8]| {
        let stream = connection.streams().open(direction).context("the relay takes no stream")?;
        write(connection, stream, bytes).map(|()| stream)
    };
    open_with(Dir::Uni, &settings)?;
    open_with(Dir::Bi, &request)?;
    open_with(Dir::Bi, &header)
}

fn write(connection: &mut Connection, stream: StreamId, bytes: &[u8]) -> Result<()> {
    ensure!(connection.send_stream(stream).write(bytes)? == bytes.len(), "a stream is full");
    Ok(())
}
