//! Which way a figure or an arrow points.

/// A direction as a share of a turn from the east towards the south, out of 65,536; to a degree.
#[inline]
pub(super) fn bearing([x, y]: [f32; 2]) -> u16 {
    let slant = (x.abs() - y.abs()) / (x.abs() + y.abs() + 1e-9);
    let quarter = 8192.0 - slant * (10240.0 - 2048.0 * slant * slant);
    let half = if x < 0.0 { 32768.0 - quarter } else { quarter };
    half.copysign(y) as i32 as u16
}

/// The nearest of so many evenly spread directions.
#[inline]
pub(super) fn nearest_of(count: u16, bearing: u16) -> u16 {
    ((u32::from(bearing) * u32::from(count) + (1 << 15)) >> 16) as u16 % count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bearing_is_within_a_degree() {
        for degrees in 0..360_u16 {
            let (y, x) = f32::from(degrees).to_radians().sin_cos();
            let exact = (u32::from(degrees) * 65536 / 360) as u16;
            let error = bearing([3.0 * x, 3.0 * y]).wrapping_sub(exact).cast_signed();
            assert!(error.abs() < 182, "{degrees}: {error}");
        }
    }
}
