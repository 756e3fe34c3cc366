//! A relay's list of rooms, a page at a time.

use std::task::{Poll, ready};
use std::time::Duration;

use lockstride_proto::{PageRequest, RoomPage};
use lockstride_session::SessionError;

use crate::Route;

/// The [listed](crate::SessionBuilder::listed) rooms of one relay that a game can join.
/// [`SessionBuilder::list_rooms`](crate::SessionBuilder::list_rooms) makes one.
///
/// It has a connection only while it fetches a page.
#[derive(Debug)]
pub struct RoomList {
    relay: Route,
    request: PageRequest,
    /// None while it is being fetched.
    page: Option<Result<RoomPage, SessionError>>,
}

impl RoomList {
    pub(crate) fn new(relay: Route, request: PageRequest) -> Self {
        Self { relay, request, page: None }
    }

    /// Works on the page, and gives it once it has come. It stays until another is asked for, and so does
    /// an error. A relay that is silent for 10 s is an error.
    pub fn poll(&mut self, now: Duration) -> Poll<Result<&RoomPage, SessionError>> {
        let page = match self.page.take() {
            Some(page) => page,
            None => ready!(self.request.poll(now, self.relay.transport.as_mut()))
                .map_err(|error| SessionError::of_peer(&error)),
        };
        Poll::Ready(self.page.insert(page).as_ref().map_err(SessionError::clone))
    }

    /// Asks for the first page anew.
    pub fn refresh(&mut self) {
        self.fetch(None);
    }

    /// Asks for the next page. False if the one that has come is the last, or none has.
    pub fn next_page(&mut self) -> bool {
        let Some(Ok(RoomPage { rooms, has_more: true, .. })) = &self.page else { return false };
        self.fetch(rooms.last().map(|room| room.name.clone()));
        true
    }

    /// The way to the room of this name on its relay, to [`join`](crate::SessionBuilder::join) or watch.
    pub fn into_route(self, room: impl Into<String>) -> Route {
        Route { room: room.into(), ..self.relay }
    }

    fn fetch(&mut self, after: Option<String>) {
        self.request.restart(after);
        self.page = None;
    }
}
