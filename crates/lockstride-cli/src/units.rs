//! Sizes and times as people write them in flags: `64KiB`, `90s`.

use std::time::Duration;

use bytesize::ByteSize;

/// Not `KB` and its kin, which are 1,000 bytes to some and 1,024 to others.
const SIZE_UNITS: [&str; 4] = ["B", "KiB", "MiB", "GiB"];
const TIME_UNITS: [&str; 4] = ["s", "ms", "m", "h"];

/// Longer than anything should be waited for, and far from overflowing a clock.
const MAX_TIME: Duration = Duration::from_secs(8760 * 60 * 60);

/// A size in bytes, of at least one.
fn size(text: &str) -> Result<u64, String> {
    match with_unit(text, SIZE_UNITS)?.parse::<ByteSize>()?.as_u64() {
        0 => Err("the least is 1 byte".into()),
        // `ByteSize` saturates.
        u64::MAX => Err("the number is too large".into()),
        bytes => Ok(bytes),
    }
}

pub(crate) fn size_32(text: &str, most: u32) -> Result<u32, String> {
    let bytes = u32::try_from(size(text)?).ok().filter(|&bytes| bytes <= most);
    bytes.ok_or_else(|| format!("the most is {most} bytes"))
}

pub(crate) fn time(text: &str) -> Result<Duration, String> {
    let time = humantime::parse_duration(&with_unit(text, TIME_UNITS)?);
    let time = time.map_err(|error| error.to_string())?;
    if time > MAX_TIME { Err("the most is 8760h".into()) } else { Ok(time) }
}

/// Holds a flag to the units that the manual gives. A bare number gets the first.
fn with_unit(text: &str, units: [&str; 4]) -> Result<String, String> {
    // To humantime, `M` is a month.
    let text = text.trim().to_ascii_lowercase();
    match text.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start() {
        "" => Ok(text + units[0]),
        unit if units.iter().any(|known| known.eq_ignore_ascii_case(unit)) => Ok(text),
        _ => Err(format!("expected a whole number, then one of {}", units.join(", "))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_and_times_read_with_or_without_a_unit() {
        assert_eq!(["9", "64KiB", " 2 mib "].map(size), [Ok(9), Ok(65_536), Ok(2 << 20)]);
        let millis = ["0", "9", "250ms", "2m", "1 h"].map(|text| time(text).unwrap().as_millis());
        assert_eq!(millis, [0, 9000, 250, 120_000, 3_600_000]);
        assert_eq!(time("2M"), time("2m"));
    }

    #[test]
    fn what_is_unclear_or_out_of_range_is_refused() {
        for text in ["", "0", "KiB", "-1", "1.5MiB", "64KB", "99999999999999GiB", "é"] {
            assert!(size(text).is_err(), "{text}");
        }
        assert!(size_32("65KiB", 65_536).is_err() && size_32("4GiB", u32::MAX).is_err());
        assert!(time("1d").is_err() && time("8761h").is_err());
    }
}
