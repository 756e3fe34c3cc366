//! Trying all of a relay's addresses together, and what their failures add up to.
//!
//! A private address leads to another machine in every other home. So neither a wrong key nor a
//! refusal at one address says anything of the relay.

use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use lockstride_proto::TransportError;

use super::target::Target;

/// IPv4 goes first, as a successor listens where it has connected from, and routers map only IPv4.
const IPV6_DELAY: Duration = Duration::from_millis(250);

/// An address that has failed is tried again while others are silent, as its relay may be starting.
const RETRY_PAUSE: Duration = Duration::from_millis(100);

/// The first connection, and its target's place. `proven` is the place that last led to the relay.
pub(super) async fn first_to_connect<'a, T, D, S>(
    targets: &'a [Target],
    proven: Option<usize>,
    dial: impl Fn(&'a Target) -> D,
    sleep: impl Fn(Duration) -> S,
) -> Result<(usize, T), TransportError>
where
    D: Future<Output = Result<T, TransportError>>,
    S: Future<Output = ()>,
{
    let attempt = |place: usize, delay: Option<Duration>| {
        let (pause, dialled) = (delay.map(&sleep), dial(&targets[place]));
        async move {
            if let Some(pause) = pause {
                pause.await;
            }
            (place, dialled.await)
        }
    };
    let mut attempts = FuturesUnordered::new();
    for (place, target) in targets.iter().enumerate() {
        let waits = place > 0 && target.url.host().contains(':');
        attempts.push(attempt(place, waits.then_some(IPV6_DELAY)));
    }

    let mut failures = vec![None; targets.len()];
    while let Some((place, result)) = attempts.next().await {
        let error = match result {
            Ok(connection) => return Ok((place, connection)),
            Err(error) if error.is_refusal() && proven == Some(place) => return Err(error),
            Err(error) => error,
        };
        let may_pass = !error.is_permanent();
        failures[place] = Some(error);
        if failures.iter().all(Option::is_some) {
            break;
        }
        if may_pass {
            attempts.push(attempt(place, Some(RETRY_PAUSE)));
        }
    }
    Err(sum(&failures.into_iter().flatten().collect::<Vec<_>>()))
}

fn sum(failures: &[TransportError]) -> TransportError {
    let reason = failures.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ");
    if failures.iter().all(TransportError::is_permanent) {
        TransportError::permanent(reason)
    } else if failures.iter().all(TransportError::is_refusal) {
        TransportError::refused(reason)
    } else {
        TransportError::new(reason)
    }
}
