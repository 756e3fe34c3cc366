//! Pipes, framing, and the bytes that the manual gives for them.

use std::convert::Infallible;

use lockstride_proto::{Channel, MAX_STREAM_MESSAGE_BYTES};
use proptest::prelude::*;
use tokio_tungstenite::tungstenite::Message;

use super::block_on;
use crate::pipe::{DATAGRAM_BACKLOG_BYTES, Ending, Pipe};
use crate::wire::framing::{Deframer, frame};
use crate::wire::{Fault, websocket};

fn drained(pipe: &Pipe) -> Vec<(Channel, Vec<u8>)> {
    std::iter::from_fn(|| pipe.pop().ok().flatten()).collect()
}

#[test]
fn a_full_pipe_keeps_the_newest_datagrams() {
    let pipe = Pipe::default();
    for number in 0..10_000u32 {
        pipe.push(Channel::Datagram, number.to_le_bytes().repeat(250));
    }
    let kept = drained(&pipe);
    assert!((DATAGRAM_BACKLOG_BYTES / 2..=DATAGRAM_BACKLOG_BYTES).contains(&(kept.len() * 1000)));
    assert_eq!(kept.last().unwrap().1[..4], 9999u32.to_le_bytes());
}

#[test]
fn empty_messages_cannot_pile_up() {
    let pipe = Pipe::default();
    (0..100_000).for_each(|_| pipe.push(Channel::Stream, Vec::new()));
    assert_eq!(pipe.pop(), Err(Ending::Overflowed));
}

#[test]
fn a_closed_pipe_gives_what_it_holds_in_the_order_of_arrival() {
    let pipe = Pipe::default();
    let sent =
        [(Channel::Stream, vec![1]), (Channel::Datagram, vec![2]), (Channel::Stream, vec![3])];
    sent.iter().for_each(|(channel, message)| pipe.push(*channel, message.clone()));
    pipe.close();
    pipe.push(Channel::Stream, vec![4]);
    assert_eq!(drained(&pipe), sent);
    assert_eq!(pipe.pop(), Err(Ending::Closed));
}

/// The WebSocket messages that `pipe` gives, with `meanwhile` called after each.
fn websocket_messages(pipe: &Pipe, meanwhile: impl Fn(usize)) -> Vec<Vec<u8>> {
    let mut sent = Vec::new();
    let sink = futures_util::sink::unfold((), |(), message: Message| {
        sent.push(message.into_data().to_vec());
        meanwhile(sent.len());
        std::future::ready(Ok::<(), Infallible>(()))
    });
    block_on(websocket::write_all(&mut Box::pin(sink), pipe)).unwrap();
    sent
}

#[test]
fn websocket_messages_are_as_the_manual_gives_them() {
    let pipe = Pipe::default();
    pipe.push(Channel::Stream, vec![0xaa, 0xbb]);
    pipe.push(Channel::Datagram, vec![0xcc]);
    pipe.close();
    let expected = [vec![0, 0xcc], vec![1, 2, 0, 0, 0, 0xaa, 0xbb], vec![]];
    assert_eq!(websocket_messages(&pipe, |_| {}), expected);
}

#[test]
fn a_datagram_passes_a_stream_message_that_is_half_sent() {
    let pipe = Pipe::default();
    pipe.push(Channel::Stream, vec![9; 10_000]);
    let sent = websocket_messages(&pipe, |count| {
        if count == 1 {
            pipe.push(Channel::Datagram, vec![7]);
            pipe.close();
        }
    });
    let tags: Vec<u8> = sent.iter().filter_map(|message| message.first().copied()).collect();
    assert_eq!(tags, [1, 0, 1, 1]);
}

#[test]
fn a_length_over_the_limit_is_refused_from_its_header() {
    let header = (MAX_STREAM_MESSAGE_BYTES as u32 + 1).to_le_bytes();
    assert_eq!(Deframer::default().next(&mut &header[..]), Err(Fault::TooLong));
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn messages_survive_being_cut_anywhere(
        messages in prop::collection::vec(prop::collection::vec(any::<u8>(), 0..20), 0..8),
        piece_bytes in 1..30usize,
    ) {
        let bytes: Vec<u8> = messages.iter().flat_map(|message| frame(message)).collect();
        let (mut deframer, mut read) = (Deframer::default(), Vec::new());
        for mut piece in bytes.chunks(piece_bytes) {
            read.extend(std::iter::from_fn(|| deframer.next(&mut piece).unwrap()));
        }
        prop_assert_eq!(read, messages);
    }
}
