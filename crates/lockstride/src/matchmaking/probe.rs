//! Measuring the round trip to several relays at once.

use std::task::Poll;
use std::time::Duration;

use lockstride_proto::Pinger;
use lockstride_session::SessionError;

use crate::limits::MAX_PROBED_RELAYS;
use crate::{IntoRoute, Route};

/// Once one relay is measured, the others get this long. One that needs more is no better.
const GRACE: Duration = Duration::from_secs(1);

/// Measures the round trip to several relays at once, and finds the nearest that takes new rooms.
///
/// A round trip is the shortest of four, and is as exact as the polls are frequent.
#[derive(Debug)]
pub struct RelayProbe {
    relays: Vec<Probed>,
    /// Set when the first relay is measured.
    ends_at: Option<Duration>,
}

#[derive(Debug)]
struct Probed {
    route: Route,
    pinger: Pinger,
    /// None while it is being measured.
    result: Option<Result<Duration, SessionError>>,
}

impl RelayProbe {
    /// For 1 to 32 relays. It connects when it is first polled.
    pub fn new(relays: impl IntoIterator<Item = impl IntoRoute>) -> Result<Self, SessionError> {
        let probed = |route| Probed { route, pinger: Pinger::default(), result: None };
        let routes = relays.into_iter().take(MAX_PROBED_RELAYS + 1).map(IntoRoute::into_route);
        let relays = routes.map(|route| route.map(probed)).collect::<Result<Vec<_>, _>>()?;
        if !(1..=MAX_PROBED_RELAYS).contains(&relays.len()) {
            let why = format!("a probe takes from 1 to {MAX_PROBED_RELAYS} relays");
            return Err(SessionError::Invalid(why));
        }
        Ok(Self { relays, ends_at: None })
    }

    /// Measures, and gives the nearest relay's place in the list once that is known. Of two as near it is
    /// the first. If none will do, the error is the first relay's.
    pub fn poll(&mut self, now: Duration) -> Poll<Result<usize, SessionError>> {
        let is_late = self.ends_at.is_some_and(|end| now >= end);
        self.relays.iter_mut().for_each(|relay| relay.poll(now, is_late));
        if self.relays.iter().any(|relay| matches!(relay.result, Some(Ok(_)))) {
            self.ends_at.get_or_insert(now + GRACE);
        }
        if !is_late && self.relays.iter().any(|relay| relay.result.is_none()) {
            return Poll::Pending;
        }
        Poll::Ready(self.nearest())
    }

    /// Each relay's round trip so far, in their order; none for one that hasn't answered or won't do.
    pub fn round_trips(&self) -> impl ExactSizeIterator<Item = Option<Duration>> {
        self.relays.iter().map(|relay| match relay.result {
            Some(Err(_)) => None,
            _ => relay.pinger.shortest(),
        })
    }

    /// The way to the relay that is the nearest so far, with the room that it was given with.
    pub fn into_nearest(mut self) -> Result<Route, SessionError> {
        self.nearest().map(|place| self.relays.swap_remove(place).route)
    }

    fn nearest(&self) -> Result<usize, SessionError> {
        let measured = self.round_trips().enumerate().filter_map(|(place, it)| Some((it?, place)));
        measured.min().map(|(_, place)| place).ok_or_else(|| {
            let error = self.relays.iter().find_map(|relay| relay.result.clone()?.err());
            error.unwrap_or_else(|| SessionError::Invalid("no relay has answered yet".into()))
        })
    }
}

impl Probed {
    fn poll(&mut self, now: Duration, is_late: bool) {
        let transport = self.route.transport.as_mut();
        if is_late {
            transport.close();
        } else if self.result.is_none()
            && let Poll::Ready(result) = self.pinger.poll(now, transport)
        {
            self.result = Some(result.map_err(|error| SessionError::of_peer(&error)));
        }
    }
}
