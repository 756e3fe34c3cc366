//! What a WebSocket's binary message holds: a tag, then a datagram or a piece of the stream.

use futures_util::{Sink, SinkExt};
use lockstride_proto::{Channel, MAX_DATAGRAM_BYTES};

use super::framing::{Deframer, frame};
use super::{Fault, Inbox};
use crate::pipe::Pipe;

const DATAGRAM_TAG: u8 = 0;
const STREAM_TAG: u8 = 1;

/// The stream goes in pieces of at most this size, so that datagrams can pass between them.
pub(crate) const PIECE_BYTES: usize = 4096;
pub(crate) const MAX_MESSAGE_BYTES: usize = 1 + PIECE_BYTES;

/// Delivers what one message holds or completes.
pub(crate) async fn read(
    bytes: &[u8],
    deframer: &mut Deframer,
    inbox: &impl Inbox,
) -> Result<(), Fault> {
    match bytes.split_first() {
        Some((&DATAGRAM_TAG, datagram)) => {
            if datagram.len() <= MAX_DATAGRAM_BYTES {
                inbox.deliver(Channel::Datagram, datagram.to_vec()).await;
            }
            Ok(())
        }
        Some((&STREAM_TAG, piece)) => deframer.feed(piece, inbox).await,
        _ => Err(Fault::Broken("it sent a message with an unknown tag".into())),
    }
}

/// Sends all that comes through `outgoing`, datagrams first.
pub(crate) async fn write_all<S, M>(sink: &mut S, outgoing: &Pipe) -> Result<(), S::Error>
where
    S: Sink<M> + Unpin,
    M: From<Vec<u8>>,
{
    let tagged = |tag: u8, bytes: &[u8]| [&[tag], bytes].concat();
    while outgoing.filled().await {
        let framed = outgoing.pop_on(Channel::Stream).map(|message| frame(&message));
        let mut pieces = framed.as_deref().unwrap_or_default().chunks(PIECE_BYTES);
        loop {
            let message = match outgoing.pop_on(Channel::Datagram) {
                Some(datagram) => tagged(DATAGRAM_TAG, &datagram),
                None => match pieces.next() {
                    Some(piece) => tagged(STREAM_TAG, piece),
                    None => break,
                },
            };
            sink.send(message.into()).await?;
        }
    }
    Ok(())
}
