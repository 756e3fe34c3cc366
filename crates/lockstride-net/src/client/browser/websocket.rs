//! Messages over the browser's WebSocket, which has no flow control of its own.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::future::{pending, poll_fn};
use std::pin::pin;
use std::rc::Rc;
use std::task::Poll;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::task::AtomicWaker;
use js_sys::{ArrayBuffer, Function, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{BinaryType, Event, MessageEvent, WebSocket};

use super::{hidden, js};
use crate::pipe::Pipe;
use crate::wire::framing::Deframer;
use crate::wire::tagged::{self, MAX_MESSAGE_BYTES};
use crate::wire::{Fault, first};

/// What the browser may hold unsent. The rest waits in the pipe, where datagrams can pass it.
const MAX_UNSENT_BYTES: u32 = 64 * 1024;

/// The browser doesn't say when it has sent, so it is asked this often while it holds too much.
const UNSENT_CHECK: Duration = Duration::from_millis(5);

/// An open WebSocket.
pub(in crate::client) struct Socket {
    socket: WebSocket,
    events: Rc<Events>,
    _handler: Closure<dyn Fn(Event)>,
}

/// The socket's events. They can't pile up: its task takes each before the browser gives the next.
#[derive(Default)]
struct Events {
    queue: RefCell<VecDeque<Event>>,
    task: AtomicWaker,
}

impl Socket {
    pub(super) async fn connect(url: &str) -> Result<Self, Fault> {
        let (socket, events) = (WebSocket::new(url)?, Rc::<Events>::default());
        socket.set_binary_type(BinaryType::Arraybuffer);
        let heard = events.clone();
        let handler = Closure::<dyn Fn(Event)>::new(move |event| {
            heard.queue.borrow_mut().push_back(event);
            heard.task.wake();
            hidden::note_arrival();
        });
        listen(&socket, Some(handler.as_ref().unchecked_ref()));
        let socket = Self { socket, events, _handler: handler };
        match socket.next_event().await.type_().as_str() {
            "open" => Ok(socket),
            // A page is told no more than this.
            _ => Err(Fault::Broken("it doesn't answer, or the browser doesn't trust it".into())),
        }
    }

    /// Only the reader reports a lost connection, as messages may be waiting before it.
    pub(super) async fn run(&self, outgoing: &Pipe, inbox: &Pipe) -> Fault {
        let write = async {
            let sink = futures_util::sink::unfold((), |(), message| self.send(message));
            let _ = tagged::write_all(&mut pin!(sink), outgoing).await;
            // The relay answers with its own close once it has read this far.
            let _ = self.socket.close();
            pending().await
        };
        let read = async {
            let mut deframer = Deframer::default();
            loop {
                if let Err(fault) = read(&self.next_event().await, &mut deframer, inbox) {
                    return fault;
                }
            }
        };
        first(write, read).await
    }

    async fn send(&self, message: Vec<u8>) -> Result<(), JsValue> {
        while self.socket.buffered_amount() > MAX_UNSENT_BYTES {
            js::sleep(UNSENT_CHECK).await;
        }
        // A copy, as the browser refuses a view of memory that threads share.
        self.socket.send_with_js_u8_array(&Uint8Array::from(&message[..]))
    }

    async fn next_event(&self) -> Event {
        poll_fn(|context| {
            self.events.task.register(context.waker());
            self.events.queue.borrow_mut().pop_front().map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        listen(&self.socket, None);
        let _ = self.socket.close();
    }
}

fn listen(socket: &WebSocket, handler: Option<&Function>) {
    socket.set_onopen(handler);
    socket.set_onmessage(handler);
    socket.set_onclose(handler);
}

fn read(event: &Event, deframer: &mut Deframer, inbox: &Pipe) -> Result<(), Fault> {
    let data = event.dyn_ref::<MessageEvent>().ok_or(Fault::Closed)?.data();
    let buffer: ArrayBuffer = data.dyn_into().map_err(|_| Fault::Broken("it sent text".into()))?;
    if buffer.byte_length() as usize > MAX_MESSAGE_BYTES {
        return Err(Fault::TooLong);
    }
    // The relay can't be made to wait, so a full inbox ends the connection.
    let delivered =
        tagged::read(&Uint8Array::new(&buffer).to_vec(), deframer, inbox).now_or_never();
    delivered.unwrap_or_else(|| Err(Fault::Broken("too much was waiting to be read".into())))
}
