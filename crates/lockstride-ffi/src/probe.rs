//! Finding the nearest of several relays.

use std::ffi::c_char;
use std::task::Poll;
use std::time::Duration;

use lockstride::matchmaking::RelayProbe;

use crate::error::{Failure, Fallible, LsResult};
use crate::handles::{Kind, ask, create, with};
use crate::memory::{array, optional_text, text};
use crate::options::Options;
use crate::{LsHandle, LsOptions};

/// Measures the round trip to several relays at once. Each is the shortest of four, and is as exact as the
/// polls are frequent.
pub type LsProbe = LsHandle;

/// Makes a probe for the URLs of 1 to 32 relays. It connects when it is first polled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_probe_create(
    relay_urls: *const *const c_char,
    count: usize,
    probe: *mut LsProbe,
) -> LsResult {
    create(probe, || {
        let urls = array("the URLs", relay_urls, count)?.iter().map(|&url| text("a URL", url));
        Ok(RelayProbe::new(urls.collect::<Fallible<Vec<_>>>()?)?)
    })
}

/// The same, reaching each relay as a session with the options at its index would: with their carrier and CAs, or
/// by their transport, in which case its URL may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_probe_create_with(
    options: *const LsOptions,
    relay_urls: *const *const c_char,
    count: usize,
    probe: *mut LsProbe,
) -> LsResult {
    create(probe, || {
        let relays =
            array("the options", options, count)?.iter().zip(array("the URLs", relay_urls, count)?);
        let routes = relays.map(|(&options, &url)| {
            let url = optional_text("a URL", url)?.unwrap_or_default();
            with(options, |options: &mut Options| options.reach(url))
        });
        Ok(RelayProbe::new(routes.collect::<Fallible<Vec<_>>>()?)?)
    })
}

/// Measures without waiting: call it once a frame, with the time that a session would get. It gives -1, and
/// in the end the index of the nearest relay that takes new rooms. If none will do, it returns the first
/// relay's error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_probe_poll(probe: LsProbe, now_us: u64, nearest: *mut i32) -> LsResult {
    ask(probe, nearest, |probe: &mut RelayProbe| {
        Ok(match probe.poll(Duration::from_micros(now_us))? {
            Poll::Ready(index) => index as i32,
            Poll::Pending => -1,
        })
    })
}

/// Gives a relay's round trip so far; -1 if it hasn't answered, or won't do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_probe_round_trip(
    probe: LsProbe,
    index: u32,
    round_trip_us: *mut i64,
) -> LsResult {
    ask(probe, round_trip_us, |probe: &mut RelayProbe| {
        let found = probe.round_trips().nth(index as usize);
        let time = found.ok_or_else(|| Failure::argument(format!("there is no relay {index}")))?;
        Ok(time.map_or(-1, |time| i64::try_from(time.as_micros()).unwrap_or(i64::MAX)))
    })
}

impl Kind for RelayProbe {
    const NAME: &str = "LsProbe";
}
