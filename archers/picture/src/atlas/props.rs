//! The models of buildings, trees and arrows, and the flat signs.

use std::f32::consts::TAU;

use super::canvas::{Canvas, Material, Point, masonry};
use crate::Lens;
use crate::image::ramp;
use crate::noise::speckle;
use crate::sprite::Look;

const TINT: Material = [1.0, 0.0, 0.0];
const STONE: Material = [0.0, 0.62, 0.17];
const DARK_STONE: Material = [0.0, 0.42, 0.14];
const BARK: Material = [0.0, 0.05, 0.32];
const PLANKS: Material = [0.0, 0.08, 0.62];
const OPENING: Material = [0.0, 0.04, 0.1];
const CORNERS: [[f32; 2]; 4] = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]];

pub(super) fn keep(canvas: &mut Canvas) {
    canvas.block([0.0; 3], 1.75, 1.7, STONE);
    canvas.block([0.0, 0.0, 1.7], 1.45, 0.02, DARK_STONE);
    for along in [-0.75, -0.25, 0.25, 0.75] {
        for [x, y] in [[along, 1.6], [along, -1.6], [1.6, along], [-1.6, along]] {
            canvas.block([x, y, 1.7], 0.15, 0.26, STONE);
        }
    }
    canvas.block([0.0, -0.1, 1.7], 0.85, 2.0, STONE);
    canvas.column([0.0, -0.1, 3.7], 4, [1.45, 0.0], 1.3, TINT, shingles);
    for [x, y] in CORNERS.map(|corner| corner.map(|it| it * 1.55)) {
        canvas.column([x, y, 0.0], 12, [0.64, 0.56], 2.5, STONE, masonry);
        canvas.column([x, y, 2.5], 12, [0.74, 0.0], 1.1, TINT, shingles);
        canvas.cloth(upright([x, y + 0.63, 1.5], 0.07, 0.45), OPENING);
    }
    canvas.cloth(upright([0.0, 1.77, 0.0], 0.42, 0.9), BARK);
    canvas.cloth(upright([0.0, 1.77, 0.9], 0.28, 0.16), BARK);
    for x in [-0.4, 0.4] {
        canvas.cloth(upright([x, 0.77, 2.8], 0.1, 0.45), OPENING);
    }
    canvas.limb([[0.0, -0.1, 4.9], [0.0, -0.1, 6.3]], [0.04; 2], BARK);
    canvas.cloth([[0.0, -0.1, 6.3], [1.3, -0.1, 6.05], [1.3, -0.1, 5.8], [0.0, -0.1, 5.55]], TINT);
}

pub(super) fn wall(canvas: &mut Canvas, is_cracked: bool) {
    // It would fall on the next block.
    canvas.casts_shadows = false;
    let (height, stone) = if is_cracked { (0.9, DARK_STONE) } else { (1.25, STONE) };
    canvas.block([0.0; 3], 1.01, height, stone);
    canvas.block([0.0, 0.0, height], 0.42, 0.03, TINT);
    for [x, y] in CORNERS.into_iter().step_by(if is_cracked { 3 } else { 1 }) {
        canvas.block([x * 0.74, y * 0.74, height], 0.26, 0.32, stone);
    }
}

/// Two posts with doors between them, under a wooden roof.
pub(super) fn gate(canvas: &mut Canvas, faces_south: bool) {
    canvas.casts_shadows = false;
    let at = |along: f32, across: f32, z| {
        if faces_south { [along, across, z] } else { [across, along, z] }
    };
    for along in [-0.82, 0.82] {
        canvas.block(at(along, 0.0, 0.0), 0.2, 1.35, STONE);
    }
    for plank in -2..=2_i16 {
        canvas.column(at(0.25 * f32::from(plank), 0.0, 0.0), 4, [0.16; 2], 1.3, PLANKS, |_| 1.0);
    }
    // Where the doors are seen edge on, only the roof tells it from a wall.
    canvas.column([0.0, 0.0, 1.35], 4, [1.45, 0.55], 0.5, PLANKS, shingles);
    canvas.column([0.0, 0.0, 1.85], 4, [0.55; 2], 0.04, TINT, |_| 1.0);
}

/// The part above a wall's height. Its archers' heads and a flag show that it is manned.
pub(super) fn tower(canvas: &mut Canvas, is_manned: bool) {
    canvas.casts_shadows = false;
    canvas.column([0.0, 0.0, 1.25], 12, [0.74, 0.68], 1.1, STONE, masonry);
    canvas.cloth(upright([0.0, 0.73, 1.4], 0.09, 0.4), OPENING);
    canvas.column([0.0, 0.0, 2.3], 12, [1.3; 2], 0.45, TINT, |_| 1.0);
    canvas.column([0.0, 0.0, 2.75], 12, [1.05; 2], 0.03, PLANKS, |_| 0.8);
    if is_manned {
        for [x, y] in [[-0.35, 0.3], [0.35, 0.35], [0.0, -0.2]] {
            canvas.limb([[x, y, 2.9], [x, y, 3.2]], [0.17; 2], TINT);
            canvas.ball([x, y, 3.45], 0.12, PLANKS);
        }
        canvas.limb([[0.5, -0.3, 2.8], [0.5, -0.3, 4.1]], [0.03; 2], BARK);
        canvas.cloth(
            [[0.5, -0.3, 4.1], [1.25, -0.3, 3.95], [1.25, -0.3, 3.8], [0.5, -0.3, 3.65]],
            TINT,
        );
    }
}

pub(super) fn reeds(canvas: &mut Canvas) {
    for stalk in 0..9 {
        let [x, y, height] = [1, 2, 3].map(|salt| speckle(salt, stalk, 7) - 0.5);
        let tip = [x * 0.8, y * 0.4, 0.65 + 0.25 * height];
        canvas.limb([[x * 0.5, y * 0.4, 0.0], tip], [0.03, 0.018], [0.9 + 0.4 * height, 0.0, 0.1]);
        if stalk % 2 == 0 {
            canvas.limb([[tip[0], tip[1], tip[2] - 0.14], tip], [0.045; 2], BARK);
        }
    }
}

pub(super) fn ruin(canvas: &mut Canvas, variant: u16) {
    canvas.casts_shadows = false;
    let height = 0.45 + 0.2 * f32::from(variant);
    canvas.block([0.0; 3], 0.51, height, [0.55, 0.26, 0.04]);
    let [x, y] = CORNERS[usize::from(variant) % 4];
    canvas.block([x * 0.24, y * 0.24, height], 0.26, 0.2, [0.55, 0.3, 0.04]);
}

pub(super) fn rubble(canvas: &mut Canvas) {
    for stone in 0..22 {
        let [x, y, size] = [1, 2, 3].map(|salt| speckle(salt, stone, 0));
        let base = [x * 1.7 - 0.85, y * 1.7 - 0.85, 0.0];
        canvas.column(base, 5, [0.14 + 0.14 * size, 0.1], 0.1 + 0.2 * size, STONE, masonry);
    }
}

/// The first two are firs.
pub(super) fn tree(canvas: &mut Canvas, variant: u16) {
    let chance = |salt, part| speckle(salt, part, variant.into());
    canvas.limb([[0.0; 3], [0.0, 0.0, 1.1]], [0.13, 0.09], BARK);
    if variant < 2 {
        for tier in 0..5 {
            let (base, radius) = ([0.0, 0.0, 0.45 + 0.4 * tier as f32], 0.85 - 0.14 * tier as f32);
            let needles = [0.56 + 0.06 * tier as f32, 0.0, 0.0];
            canvas.column(
                base,
                7 + variant * 2 + tier % 2,
                [radius, 0.0],
                0.85,
                needles,
                |[x, y, z]| {
                    0.8 + 0.4 * speckle((z * 7.0) as u32, (x * 14.0) as i32, (y * 14.0) as i32)
                },
            );
        }
        return;
    }
    canvas.ball([0.0, 0.0, 1.35], 0.62, [0.5, 0.0, 0.0]);
    for clump in 0..70 {
        let (up, (south, east)) =
            (chance(1, clump) * 1.4 - 0.4, (chance(2, clump) * TAU).sin_cos());
        let out = (1.0 - up * up).sqrt() * (0.6 + 0.16 * chance(3, clump));
        let light = 0.7 + 0.2 * up - 0.26 * east * out + 0.1 * chance(4, clump);
        let at = [east * out, south * out, 1.35 + up * 0.68];
        canvas.ball(at, 0.15 + 0.12 * chance(5, clump), [light, 0.0, 0.07 * up.max(0.0)]);
    }
}

/// Tall grass; the second has stones in it. Both are too low to be taken for obstacles.
pub(super) fn tuft(canvas: &mut Canvas, variant: u16) {
    for blade in 0..26 {
        let [x, y, height] = [1, 2, 3].map(|salt| speckle(salt, blade, variant.into()) - 0.5);
        let (root, tip) = ([x * 0.6, y * 0.5, 0.0], [x * 1.1, y * 0.7, 0.3 + 0.25 * height]);
        canvas.limb([root, tip], [0.035, 0.012], [0.9 + 0.4 * height, 0.0, 0.1]);
        if variant == 1 && blade < 4 {
            canvas.column([x * 0.9, y * 0.8, 0.0], 5, [0.2, 0.12], 0.16, STONE, |_| 0.9);
        }
    }
}

pub(super) fn arrow(canvas: &mut Canvas, direction: u16) {
    let (down, right) = (f32::from(direction) / f32::from(Look::DIRECTIONS) * TAU).sin_cos();
    canvas.paint(|x, y| {
        let (along, across) = (x * right + y * down, (y * right - x * down).abs());
        match along {
            0.26..0.46 if across < (0.46 - along) * 0.4 => [0.0, 1.0, 0.0, 1.0],
            -0.44..-0.24 if across < 0.02 - (along + 0.24) * 0.25 => [0.5, 0.36, 0.0, 1.0],
            -0.44..0.3 if across < 0.024 => [0.0, 0.55, 0.45, 1.0],
            -0.44..0.3 if across < 0.045 => [0.0, 0.0, 0.1, 0.6],
            _ => [0.0; 4],
        }
    });
}

pub(super) fn health(canvas: &mut Canvas, level: u16) {
    let end = 0.84 * f32::from(level + 1) / f32::from(Look::LEVELS) - 0.42;
    canvas.paint(|x, y| match (x.abs(), y.abs()) {
        (..0.42, ..0.05) if x < end => [0.84, 0.0, 0.0, 1.0],
        (..0.46, ..0.09) => [0.0, 0.04, 0.0, 0.85],
        _ => [0.0; 4],
    });
}

pub(super) fn ring(canvas: &mut Canvas) {
    canvas.paint(|x, y| {
        let cover = match x.hypot(y / Lens::TILT) {
            ..0.39 => 0.22,
            0.39..0.47 => 1.0,
            _ => 0.0,
        };
        [0.84 * cover, 0.0, 0.0, cover]
    });
}

pub(super) fn puff(canvas: &mut Canvas) {
    canvas.paint(|x, y| {
        let cover = 1.0 - ramp(0.08, 0.48, x.hypot(y));
        [0.84 * cover, 0.0, 0.0, cover]
    });
}

/// Three points on a band, with a dark edge.
pub(super) fn crown(canvas: &mut Canvas) {
    canvas.paint(|x, y| {
        let from_point = x.abs().min((x.abs() - 0.36).abs());
        let inside = (0.36 - x.abs()).min(0.24 - y).min((y + 0.32 - 1.8 * from_point) / 2.0);
        match inside {
            0.0.. => [0.8 - 0.4 * y, 0.0, 0.0, 1.0],
            -0.06.. => [0.0, 0.0, 0.12, 1.0],
            _ => [0.0; 4],
        }
    });
}

/// A soldier from afar: lit from above, on its shadow.
pub(super) fn dot(canvas: &mut Canvas) {
    canvas.paint(|x, y| match (x.hypot(y + 0.05), (x - 0.05).hypot(y - 0.06)) {
        (..0.38, _) => [0.74 - 0.7 * y, 0.0, 0.0, 1.0],
        (_, ..0.41) => [0.0, 0.0, 0.0, 0.6],
        _ => [0.0; 4],
    });
}

fn shingles([_, _, z]: Point) -> f32 {
    0.84 + 0.2 * (1.0 - (z / 0.22).fract())
}

/// A rectangle that faces south, from the middle of its lower edge.
fn upright([x, y, z]: Point, half_width: f32, height: f32) -> [Point; 4] {
    let (left, right, top) = (x - half_width, x + half_width, z + height);
    [[left, y, z], [right, y, z], [right, y, top], [left, y, top]]
}
