//! Repeatable randomness, for looks.

/// Bits that have nothing to do with those of neighbouring arguments.
#[inline]
pub(crate) fn hash(salt: u32, x: i32, y: i32) -> u32 {
    let mut bits = (x as u32).wrapping_mul(0x9E37_79B1)
        ^ (y as u32).wrapping_mul(0x85EB_CA77)
        ^ salt.wrapping_mul(0xC2B2_AE3D);
    bits = (bits ^ bits >> 15).wrapping_mul(0x2C1B_3C6D);
    bits = (bits ^ bits >> 12).wrapping_mul(0x297A_2D39);
    bits ^ bits >> 15
}

/// The same, from 0 to 1.
#[inline]
pub(crate) fn speckle(salt: u32, x: i32, y: i32) -> f32 {
    (hash(salt, x, y) >> 8) as f32 / (1 << 24) as f32
}

/// Rolling hills about 1 apart, from about -0.7 to 0.7.
#[inline]
pub(crate) fn hills(salt: u32, x: f32, y: f32) -> f32 {
    // Turned, so that the lattice doesn't line up with the map.
    tiled_hills(salt, 0.8 * x + 0.6 * y + 512.3, 0.8 * y - 0.6 * x + 8192.7, 1 << 30)
}

/// Hills that repeat after `period`, a power of two. `x` and `y` aren't negative.
#[inline]
pub(crate) fn tiled_hills(salt: u32, x: f32, y: f32, period: i32) -> f32 {
    let (column, row) = (x as i32, y as i32);
    let (x, y) = (x - column as f32, y - row as f32);
    let slope = |right: i32, down: i32| {
        let bits = hash(salt, (column + right) & (period - 1), (row + down) & (period - 1));
        let (along_x, along_y) = (f32::from(bits as i8), f32::from((bits >> 8) as i8));
        (along_x * (x - right as f32) + along_y * (y - down as f32)) / 100.0
    };
    let blend = |from: f32, to: f32, at: f32| {
        from + (to - from) * at * at * at * (at * (at * 6.0 - 15.0) + 10.0)
    };
    blend(blend(slope(0, 0), slope(1, 0), x), blend(slope(0, 1), slope(1, 1), x), y)
}
