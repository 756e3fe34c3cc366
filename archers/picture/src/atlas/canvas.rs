//! A small renderer of lit solids and their shadows.
//!
//! Models are in cells: x to the east, y to the south and z up.

use std::f32::consts::TAU;
use std::ops::Range;

use crate::image::{byte, mix, ramp};
use crate::noise::speckle;
use crate::sprite::Framing;
use crate::{Image, Lens};

pub(super) type Point = [f32; 3];
/// How much it has of each of the atlas's three colours.
pub(super) type Material = [f32; 3];

/// The screen's cells for one of height. It is more than the tilt gives, so that figures stand tall.
const RISE: f32 = 0.85;
/// Towards the sun, in the world and on the screen (right, down, out).
const SUN: Point = [-0.6, 0.3, 0.74];
const SUN_ON_SCREEN: Point = [-0.55, -0.45, 0.7];
/// Where the shadow of something a cell high falls.
const SHADOW: [f32; 2] = [0.45, 0.14];
const SHADOW_COVER: f32 = 0.36;
/// In cells.
const OUTLINE: f32 = 0.03;
/// Samples along a pixel's side.
const FINE: usize = 2;

#[derive(Clone, Copy)]
struct Sample {
    nearness: f32,
    channels: [f32; 4],
}

const EMPTY: Sample = Sample { nearness: f32::MIN, channels: [0.0; 4] };

pub(super) struct Canvas {
    side: usize,
    samples: Vec<Sample>,
    /// The least and the most column and row that have been drawn on.
    touched: [[usize; 2]; 2],
    framing: Framing,
    pub(super) casts_shadows: bool,
    /// Whether limbs get a dark line round them, which parts a figure from its neighbours in a crowd.
    pub(super) has_outline: bool,
}

impl Canvas {
    pub(super) fn new(pixels: usize) -> Self {
        let (side, framing) = (pixels * FINE, Framing { side: 1.0, middle: [0.0; 2] });
        let samples = vec![EMPTY; side * side];
        Self {
            side,
            samples,
            touched: [[side, 0]; 2],
            framing,
            casts_shadows: true,
            has_outline: false,
        }
    }

    /// Starts a model.
    pub(super) fn frame(&mut self, framing: Framing) {
        (self.framing, self.casts_shadows, self.has_outline) = (framing, true, false);
    }

    /// Puts the model on `sheet` with its top left at a pixel, and leaves the canvas empty.
    pub(super) fn move_to(&mut self, sheet: &mut Image, [left, top]: [usize; 2]) {
        let touched = std::mem::replace(&mut self.touched, [[self.side, 0]; 2]);
        let [columns, rows] = touched.map(|[least, most]| least / FINE..most.div_ceil(FINE));
        for y in rows {
            for x in columns.clone() {
                let mut sum = [0.0; 4];
                for part in 0..FINE * FINE {
                    let index = (y * FINE + part / FINE) * self.side + x * FINE + part % FINE;
                    let sample = std::mem::replace(&mut self.samples[index], EMPTY);
                    (0..4).for_each(|it| sum[it] += sample.channels[it]);
                }
                *sheet.at_mut(left + x, top + y) = sum.map(|it| byte(it / (FINE * FINE) as f32));
            }
        }
    }

    /// Sets each sample's channels from its place on the screen, in cells from the foot.
    pub(super) fn paint(&mut self, channels: impl Fn(f32, f32) -> [f32; 4]) {
        let (side, Framing { side: cells, middle }) = (self.side, self.framing);
        self.touched = [[0, side]; 2];
        for (index, sample) in self.samples.iter_mut().enumerate() {
            let at = |it: usize| ((it as f32 + 0.5) / side as f32 - 0.5) * cells;
            sample.channels = channels(at(index % side) + middle[0], at(index / side) + middle[1]);
        }
    }

    pub(super) fn ball(&mut self, at: Point, radius: f32, material: Material) {
        self.limb([at; 2], [radius; 2], material);
    }

    /// A rod with round ends, each of its own radius.
    pub(super) fn limb(&mut self, ends: [Point; 2], radii: [f32; 2], material: Material) {
        let radii = radii.map(|it| it * self.scale());
        if self.casts_shadows {
            self.sweep(ends.map(|it| self.project(shadow_of(it))), radii, |sample, _, _| {
                darken(sample)
            });
        }
        let ends = ends.map(|it| self.project(it));
        if self.has_outline {
            // A little wider and well behind, so that it shows only round the whole.
            let (width, behind) = (OUTLINE * self.scale(), 0.3 * self.scale());
            self.sweep(ends, radii.map(|it| it + width.min(it / 2.0)), |sample, _, nearness| {
                if nearness - behind > sample.nearness {
                    *sample = shaded(material, 0.16, nearness - behind);
                }
            });
        }
        self.sweep(ends, radii, |sample, normal, nearness| {
            if nearness > sample.nearness {
                let lit = dot(normal, SUN_ON_SCREEN).max(0.0);
                let light = (0.4 + 0.62 * lit) * (0.75 + 0.25 * ramp(0.1, 0.55, normal[2]));
                *sample = shaded(material, light, nearness);
            }
        });
    }

    /// A convex face that looks towards `normal`. `pattern` gives the brightness of each point.
    fn face(
        &mut self,
        corners: [Point; 4],
        normal: Point,
        material: Material,
        pattern: fn(Point) -> f32,
    ) {
        let light = 0.48 + 0.62 * dot(normal, SUN).max(0.0) / dot(normal, normal).sqrt();
        for triangle in [[0, 1, 2], [0, 2, 3]].map(|it| it.map(|corner| corners[corner])) {
            if self.casts_shadows {
                self.fill(triangle.map(|it| self.project(shadow_of(it))), |sample, _| {
                    darken(sample)
                });
            }
            let projected = triangle.map(|it| self.project(it));
            self.fill(projected, |sample, weights| {
                let nearness = dot(weights, projected.map(|it| it[2]));
                if nearness > sample.nearness {
                    let at = [0, 1, 2].map(|axis| dot(weights, triangle.map(|it| it[axis])));
                    *sample = shaded(material, light * pattern(at), nearness);
                }
            });
        }
    }

    /// A box of masonry, from the middle of its base.
    pub(super) fn block(&mut self, base: Point, half_side: f32, height: f32, material: Material) {
        self.column(base, 4, [half_side * 2_f32.sqrt(); 2], height, material, masonry);
    }

    /// A prism or a cone of so many `sides`, with a radius at its base and one at its top.
    pub(super) fn column(
        &mut self,
        [x, y, z]: Point,
        sides: u16,
        [below, above]: [f32; 2],
        height: f32,
        material: Material,
        pattern: fn(Point) -> f32,
    ) {
        let top = z + height;
        for side in 0..sides {
            let turn = |by: f32| ((f32::from(side) + by) * TAU / f32::from(sides)).sin_cos();
            let corner = |by, radius: f32, z| [x + turn(by).1 * radius, y + turn(by).0 * radius, z];
            let [left, right] = [-0.5, 0.5].map(|by| corner(by, above, top));
            let normal = [turn(0.0).1 * height, turn(0.0).0 * height, below - above];
            let wall = [corner(-0.5, below, z), corner(0.5, below, z), right, left];
            self.face(wall, normal, material, pattern);
            self.face([left, right, [x, y, top], left], [0.0, 0.0, 1.0], material, pattern);
        }
    }

    /// A flat cloth, which is as bright from any side.
    pub(super) fn cloth(&mut self, corners: [Point; 4], material: Material) {
        self.face(corners, [-0.3, 0.6, 0.6], material, |_| 1.0);
    }

    /// Samples for a cell.
    fn scale(&self) -> f32 {
        self.side as f32 / self.framing.side
    }

    /// The column, the row and the nearness, all in samples.
    fn project(&self, [x, y, z]: Point) -> Point {
        let (scale, half, [left, top]) =
            (self.scale(), self.side as f32 / 2.0, self.framing.middle);
        let down = y * Lens::TILT - z * RISE;
        [(x - left) * scale + half, (down - top) * scale + half, (y * 0.6 + z * 1.1) * scale]
    }

    /// The columns and rows within `margin` of the box round `points`.
    fn touch(&mut self, points: &[Point], margin: f32) -> [Range<usize>; 2] {
        [0, 1].map(|axis| {
            let along = points.iter().map(|it| it[axis]);
            let least = (along.clone().fold(f32::MAX, f32::min) - margin) as usize;
            let most = ((along.fold(f32::MIN, f32::max) + margin + 1.0) as usize).min(self.side);
            let touched = &mut self.touched[axis];
            *touched = [touched[0].min(least), touched[1].max(most)];
            least..most
        })
    }

    /// Visits the samples of a projected limb, with the normal and the nearness at each.
    fn sweep(
        &mut self,
        [from, to]: [Point; 2],
        radii: [f32; 2],
        visit: impl Fn(&mut Sample, Point, f32),
    ) {
        let [columns, rows] = self.touch(&[from, to], radii[0].max(radii[1]));
        let way = [to[0] - from[0], to[1] - from[1], 0.0];
        let per_length = 1.0 / dot(way, way).max(1e-6);
        for row in rows {
            for column in columns.clone() {
                let (x, y) = (column as f32 + 0.5, row as f32 + 0.5);
                let along =
                    (dot([x - from[0], y - from[1], 0.0], way) * per_length).clamp(0.0, 1.0);
                let (core, radius) =
                    (mix(from, to, along), radii[0] + (radii[1] - radii[0]) * along);
                let (right, down) = (x - core[0], y - core[1]);
                let inside = radius * radius - right * right - down * down;
                if inside > 0.0 {
                    let (out, sample) =
                        (inside.sqrt(), &mut self.samples[row * self.side + column]);
                    visit(sample, [right / radius, down / radius, out / radius], core[2] + out);
                }
            }
        }
    }

    /// Visits the samples of a projected triangle, with each corner's weight.
    fn fill(&mut self, corners @ [a, b, c]: [Point; 3], visit: impl Fn(&mut Sample, Point)) {
        let area = |p: Point, q: Point, r: Point| {
            (q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0])
        };
        let whole = area(a, b, c);
        if whole.abs() < 1e-3 {
            return;
        }
        let [columns, rows] = self.touch(&corners, 0.0);
        for row in rows {
            for column in columns.clone() {
                let at = [column as f32 + 0.5, row as f32 + 0.5, 0.0];
                let weights =
                    [area(at, b, c) / whole, area(a, at, c) / whole, area(a, b, at) / whole];
                if weights.iter().all(|&it| it > -1e-4) {
                    visit(&mut self.samples[row * self.side + column], weights);
                }
            }
        }
    }
}

/// Courses of stones, each of its own shade.
pub(super) fn masonry([x, y, z]: Point) -> f32 {
    let course = z / 0.27 + 0.45;
    let along = (x + 64.0) / 0.46 + course.floor() * 0.5;
    let across = (y + 64.0) / 0.46 + 0.3;
    let stone = speckle(course as u32, along as i32, across as i32);
    let is_joint = course.fract() < 0.13 || along.fract() < 0.06;
    (0.86 + 0.24 * stone) * if is_joint { 0.76 } else { 1.0 }
}

fn shaded(material: Material, light: f32, nearness: f32) -> Sample {
    let [tinted, steel, leather] = material;
    Sample { nearness, channels: [tinted * light, steel * light, leather * light, 1.0] }
}

fn darken(sample: &mut Sample) {
    sample.channels[3] = sample.channels[3].max(SHADOW_COVER);
}

fn shadow_of([x, y, z]: Point) -> Point {
    [x + z * SHADOW[0], y + z * SHADOW[1], 0.0]
}

fn dot(a: Point, b: Point) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
