//! Sizes and times as people write them in flags: `64KiB`, `90s`.

use std::time::Duration;

const SIZES: &[(&str, u64)] = &[("B", 1), ("KiB", 1 << 10), ("MiB", 1 << 20), ("GiB", 1 << 30)];
const TIMES_MS: &[(&str, u64)] = &[("s", 1000), ("ms", 1), ("m", 60_000), ("h", 3_600_000)];

/// Longer than anything should be waited for, and far from overflowing a clock.
const MAX_TIME: Duration = Duration::from_secs(8760 * 60 * 60);

/// A size in bytes, of at least one.
fn size(text: &str) -> Result<u64, String> {
    match scaled(text, SIZES)? {
        0 => Err("the least is 1 byte".into()),
        bytes => Ok(bytes),
    }
}

pub(super) fn size_32(text: &str, most: u32) -> Result<u32, String> {
    let bytes = u32::try_from(size(text)?).ok().filter(|&bytes| bytes <= most);
    bytes.ok_or_else(|| format!("the most is {most} bytes"))
}

pub(super) fn time(text: &str) -> Result<Duration, String> {
    let time = Duration::from_millis(scaled(text, TIMES_MS)?);
    if time > MAX_TIME { Err("the most is 8760h".into()) } else { Ok(time) }
}

/// Reads a whole number and a unit. A bare number is in the first of `units`.
fn scaled(text: &str, units: &[(&str, u64)]) -> Result<u64, String> {
    let text = text.trim();
    let (digits, unit) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let unit = if unit.is_empty() { units[0].0 } else { unit.trim() };
    let found = units.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit));
    let Some((_, scale)) = found.filter(|_| !digits.is_empty()) else {
        let names: Vec<&str> = units.iter().map(|(name, _)| *name).collect();
        return Err(format!("expected a whole number, then one of {}", names.join(", ")));
    };
    let value = digits.parse::<u64>().ok().and_then(|number| number.checked_mul(*scale));
    value.ok_or_else(|| "the number is too large".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_and_times_read_with_or_without_a_unit() {
        assert_eq!(["9", "64KiB", " 2 mib "].map(size), [Ok(9), Ok(65_536), Ok(2 << 20)]);
        let millis = ["0", "9", "250ms", "2m", "1 h"].map(|text| time(text).unwrap().as_millis());
        assert_eq!(millis, [0, 9000, 250, 120_000, 3_600_000]);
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
