//! What a simulated link is like.

use std::str::FromStr;
use std::time::Duration;

use lockstride_math::Fx;

const MAX_DELAY_MS: i32 = 60_000;

/// One peer's link to the relay, the same each way. The default is perfect.
///
/// It also parses from text such as `rtt=100,jitter=10,loss=2,kbps=28.8`, with any of the keys
/// `rtt` and `jitter` (ms), `loss`, `reorder` and `duplicate` (percent), `burst` (packets), `kbps` and
/// `datagram` (bytes).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Link {
    pub(super) round_trip: Duration,
    pub(super) jitter: Duration,
    pub(super) loss_ppm: u32,
    pub(super) burst: u32,
    pub(super) reorder_ppm: u32,
    pub(super) duplicate_ppm: u32,
    pub(super) bits_per_second: Option<u64>,
    pub(super) datagram_bytes: Option<usize>,
}

/// Text that doesn't describe a link.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LinkError(String);

impl Link {
    pub(super) fn cut(self) -> Self {
        Self { loss_ppm: 1_000_000, ..self }
    }

    pub(super) fn is_cut(&self) -> bool {
        self.loss_ppm >= 1_000_000
    }

    /// Each fault as the worse of the two has it.
    pub(super) fn worst_with(self, other: Self) -> Self {
        Self {
            round_trip: self.round_trip.max(other.round_trip),
            jitter: self.jitter.max(other.jitter),
            loss_ppm: self.loss_ppm.max(other.loss_ppm),
            burst: self.burst.max(other.burst),
            reorder_ppm: self.reorder_ppm.max(other.reorder_ppm),
            duplicate_ppm: self.duplicate_ppm.max(other.duplicate_ppm),
            bits_per_second: self.bits_per_second.into_iter().chain(other.bits_per_second).min(),
            datagram_bytes: self.datagram_bytes.into_iter().chain(other.datagram_bytes).min(),
        }
    }

    /// The time there and back.
    #[must_use]
    pub fn round_trip(self, round_trip: Duration) -> Self {
        Self { round_trip, ..self }
    }

    /// Each packet comes up to this much sooner or later.
    #[must_use]
    pub fn jitter(self, jitter: Duration) -> Self {
        Self { jitter, ..self }
    }

    /// The share of packets that are lost.
    #[must_use]
    pub fn loss_percent(self, percent: Fx) -> Self {
        Self { loss_ppm: ppm(percent), ..self }
    }

    /// Losses come in runs of this mean length, with the same share lost in all.
    #[must_use]
    pub fn burst(self, packets: u32) -> Self {
        Self { burst: packets, ..self }
    }

    /// The share of datagrams that are held back, by up to 100 ms.
    #[must_use]
    pub fn reorder_percent(self, percent: Fx) -> Self {
        Self { reorder_ppm: ppm(percent), ..self }
    }

    /// The share of datagrams that come twice.
    #[must_use]
    pub fn duplicate_percent(self, percent: Fx) -> Self {
        Self { duplicate_ppm: ppm(percent), ..self }
    }

    /// The bandwidth, counting 60 bytes of headers for each packet.
    #[must_use]
    pub fn bits_per_second(self, bits: u64) -> Self {
        Self { bits_per_second: Some(bits.max(1)), ..self }
    }

    /// Datagrams of more than so many bytes are lost, and neither end is told.
    #[must_use]
    pub fn datagram_bytes(self, bytes: usize) -> Self {
        Self { datagram_bytes: Some(bytes), ..self }
    }

    fn with(self, key: &str, text: &str) -> Result<Self, LinkError> {
        let number = |least: i32, most: i32, unit: &str| {
            let value = text.parse::<Fx>().ok();
            value
                .filter(|value| (Fx::from_int(least)..=Fx::from_int(most)).contains(value))
                .ok_or_else(|| {
                    LinkError(format!(
                        "{key} is {text:?}, and must be from {least} to {most} {unit}"
                    ))
                })
        };
        let time =
            || number(0, MAX_DELAY_MS, "ms").map(|ms| Duration::from_micros(scaled(ms, 1000)));
        Ok(match key.to_ascii_lowercase().as_str() {
            "rtt" => self.round_trip(time()?),
            "jitter" => self.jitter(time()?),
            "loss" => self.loss_percent(number(0, 100, "percent")?),
            "burst" => self.burst(scaled(number(1, 1000, "packets")?, 1) as u32),
            "reorder" => self.reorder_percent(number(0, 100, "percent")?),
            "duplicate" => self.duplicate_percent(number(0, 100, "percent")?),
            "kbps" => self.bits_per_second(scaled(number(1, 100_000_000, "kbit/s")?, 1000)),
            "datagram" => self.datagram_bytes(scaled(number(0, 65_535, "bytes")?, 1) as usize),
            _ => {
                let known = "rtt, jitter, loss, burst, reorder, duplicate, kbps and datagram";
                return Err(LinkError(format!("{key:?} is no key of a link: those are {known}")));
            }
        })
    }
}

impl FromStr for Link {
    type Err = LinkError;

    fn from_str(text: &str) -> Result<Self, LinkError> {
        let mut parts = text.split(',').map(str::trim).filter(|part| !part.is_empty());
        parts.try_fold(Self::default(), |link, part| match part.split_once('=') {
            Some((key, value)) => link.with(key.trim(), value.trim()),
            None => {
                Err(LinkError(format!("{part:?} has no value: write a link as rtt=100,loss=2")))
            }
        })
    }
}

/// Rounds `value` × `factor`, for a value that isn't negative.
fn scaled(value: Fx, factor: u64) -> u64 {
    (value.raw().unsigned_abs() * factor + Fx::ONE.raw().unsigned_abs() / 2) >> 16
}

fn ppm(percent: Fx) -> u32 {
    scaled(percent.clamp(Fx::ZERO, Fx::from_int(100)), 10_000) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_parses_with_decimals_blanks_and_any_case() {
        let link: Link = " RTT = 100, jitter=2.5,loss=0.1,kbps=28.8,".parse().unwrap();
        assert_eq!(link.round_trip, Duration::from_millis(100));
        assert_eq!(link.jitter, Duration::from_micros(2500));
        assert_eq!((link.loss_ppm, link.bits_per_second), (1000, Some(28_800)));
    }

    #[test]
    fn a_bad_link_names_its_cause() {
        let error = |text: &str| text.parse::<Link>().unwrap_err().to_string();
        assert!(error("ping=3").contains("\"ping\" is no key"));
        assert!(error("loss=101").contains("from 0 to 100 percent"));
        assert!(error("rtt=fast").contains("rtt is \"fast\""));
        assert!(error("loss=2,5").contains("\"5\" has no value"));
    }
}
