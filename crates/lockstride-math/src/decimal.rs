//! `Fx` to and from decimal text, with no float in between.

use core::fmt::{self, Write};
use core::str::FromStr;

use crate::Fx;

/// An [`Fx`] constant, read from a decimal literal at compile time and rounded to the nearest step.
///
/// ```
/// use lockstride_math::{Fx, fx};
///
/// const RANGE: Fx = fx!(-1_000.25);
/// assert_eq!(RANGE, Fx::from_ratio(-4001, 4));
/// ```
///
/// A literal that is out of range doesn't compile:
///
/// ```compile_fail
/// const FAR: lockstride_math::Fx = lockstride_math::fx!(200_000_000_000_000.0);
/// ```
#[macro_export]
macro_rules! fx {
    ($number:literal) => {
        const {
            match $crate::Fx::from_decimal(::core::stringify!($number)) {
                ::core::result::Result::Ok(value) => value,
                ::core::result::Result::Err(_) => {
                    ::core::panic!("fx! takes a plain decimal of magnitude below 2^47, like -1.5")
                }
            }
        }
    };
}

/// Why text is not an [`Fx`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseFxError {
    /// The text holds no digit.
    #[error("no digits: expected a decimal number such as -1.5")]
    NoDigits,
    /// A character doesn't belong in a decimal number.
    #[error("unexpected character at byte {0}: expected a decimal number such as -1.5")]
    Unexpected(usize),
    /// The number lies outside [`Fx::MIN`] to [`Fx::MAX`].
    #[error("out of range: the magnitude must be below 140737488355328")]
    OutOfRange,
}

/// Every step is a whole number of 10^-16, and every half step of 10^-17.
const DIGITS: u32 = Fx::FRAC_BITS;

impl Fx {
    /// The value nearest to a decimal of any length, such as `-12.5`, `+.5` or `1_000`.
    /// White space around it is ignored. This is `str::parse`, for constants.
    pub const fn from_decimal(text: &str) -> Result<Self, ParseFxError> {
        let bytes = text.as_bytes().trim_ascii_end();
        let mut at = bytes.len() - bytes.trim_ascii_start().len();
        let negative = at < bytes.len() && bytes[at] == b'-';
        if negative || (at < bytes.len() && bytes[at] == b'+') {
            at += 1;
        }
        let (mut whole, mut fraction, mut place) = (0u64, 0u64, 10u64.pow(DIGITS));
        let (mut seen_digit, mut seen_point) = (false, false);
        while at < bytes.len() {
            match bytes[at] {
                byte @ b'0'..=b'9' => {
                    let digit = (byte - b'0') as u64;
                    if seen_point {
                        fraction += digit * place;
                        place /= 10;
                    } else {
                        whole = whole.saturating_mul(10).saturating_add(digit);
                    }
                    seen_digit = true;
                }
                b'.' if !seen_point => seen_point = true,
                b'_' if seen_digit => {}
                _ => return Err(ParseFxError::Unexpected(at)),
            }
            at += 1;
        }
        if !seen_digit {
            return Err(ParseFxError::NoDigits);
        }
        let half_steps = fraction / 5u64.pow(DIGITS + 1);
        let raw = ((whole as i128) << Self::FRAC_BITS) + half_steps.div_ceil(2) as i128;
        match Self::checked(if negative { -raw } else { raw }) {
            Some(value) => Ok(value),
            None => Err(ParseFxError::OutOfRange),
        }
    }
}

impl FromStr for Fx {
    type Err = ParseFxError;

    fn from_str(text: &str) -> Result<Self, ParseFxError> {
        Self::from_decimal(text)
    }
}

/// Prints the exact value, which parses back to itself. A precision, as in `{:.2}`, rounds it,
/// and counts as 48 if it is larger.
impl fmt::Display for Fx {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let magnitude = self.raw().unsigned_abs();
        let exact_digits = DIGITS.saturating_sub(magnitude.trailing_zeros());
        let shown = formatter.precision().map_or(exact_digits, |digits| digits.min(48) as u32);
        let digits = shown.min(DIGITS);
        let scale = 10u128.pow(digits);
        let scaled = (u128::from(magnitude) * scale + (1 << 15)) >> Self::FRAC_BITS;

        let mut text = Text { bytes: [0; 64], len: 0 };
        write!(text, "{}", scaled / scale)?;
        if shown > 0 {
            write!(text, ".{:01$}", scaled % scale, digits as usize)?;
            (digits..shown).try_for_each(|_| text.write_char('0'))?;
        }
        let text = core::str::from_utf8(&text.bytes[..text.len]).map_err(|_| fmt::Error)?;
        formatter.pad_integral(self.raw() >= 0 || scaled == 0, "", text)
    }
}

impl fmt::Debug for Fx {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// Room for 15 digits, the point and 48 more: padding needs the whole text at once.
struct Text {
    bytes: [u8; 64],
    len: usize,
}

impl Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let end = self.len + text.len();
        self.bytes.get_mut(self.len..end).ok_or(fmt::Error)?.copy_from_slice(text.as_bytes());
        self.len = end;
        Ok(())
    }
}
