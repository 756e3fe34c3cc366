//! The models of the archer, the pikeman and the knight.
//!
//! Their points are forwards, to the right and up.

use std::f32::consts::TAU;

use archers_rules::Kind;

use super::canvas::{Canvas, Material, Point};
use crate::sprite::Look;

const TEAM: Material = [1.0, 0.0, 0.0];
const PALE_TEAM: Material = [0.88, 0.16, 0.0];
const STEEL: Material = [0.08, 0.84, 0.0];
const SKIN: Material = [0.0, 0.36, 0.66];
const WOOD: Material = [0.0, 0.14, 0.68];
const HIDE: Material = [0.0, 0.06, 0.5];
const DARK: Material = [0.0, 0.1, 0.14];

pub(super) fn alive(canvas: &mut Canvas, kind: Kind, facing: u16, pose: u16) {
    let (stride, lift) = match pose {
        1 => (1.0, 0.0),
        2 => (0.15, 0.05),
        3 => (-1.0, 0.0),
        4 => (-0.15, 0.05),
        _ => (0.0, 0.0),
    };
    let blow = pose.checked_sub(Look::STRIKING).map(f32::from);
    let heading = f32::from(facing) / f32::from(Look::FACINGS) * TAU;
    Figure { canvas, heading, roll: 0.0, lift, stride, blow }.draw(kind);
}

pub(super) fn fallen(canvas: &mut Canvas, kind: Kind, facing: u16, is_down: bool) {
    let heading = (f32::from(facing) + 0.35) / f32::from(Look::FALLEN_FACINGS) * TAU;
    let roll = if is_down { 1.5 } else { 0.75 };
    Figure { canvas, heading, roll, lift: 0.12, stride: 0.7, blow: Some(0.0) }.draw(kind);
}

struct Figure<'a> {
    canvas: &'a mut Canvas,
    heading: f32,
    /// How far it has fallen on its side.
    roll: f32,
    lift: f32,
    /// From -1 to 1.
    stride: f32,
    /// 0 as it draws back and 1 as it strikes; none if it doesn't fight.
    blow: Option<f32>,
}

impl Figure<'_> {
    fn draw(&mut self, kind: Kind) {
        self.canvas.has_outline = true;
        match kind {
            Kind::Archer => self.archer(),
            Kind::Pikeman => self.pikeman(),
            _ => self.knight(),
        }
    }

    /// Slim and hooded, with a bow and a quiver.
    fn archer(&mut self) {
        self.legs(HIDE);
        self.limb([0.0, 0.0, 0.46], [0.0, 0.0, 0.68], [0.16, 0.17], TEAM);
        self.ball([0.0, 0.0, 0.45], 0.168, HIDE);
        self.ball([0.04, 0.0, 0.93], 0.125, SKIN);
        self.limb([-0.02, 0.0, 1.0], [-0.16, 0.0, 1.1], [0.125, 0.04], PALE_TEAM);
        self.limb([-0.2, -0.04, 0.5], [-0.24, 0.12, 0.88], [0.065; 2], HIDE);
        let (grip, hand) = match self.blow {
            Some(loosed) => ([0.48, -0.06, 0.84], [0.02 + 0.2 * loosed, 0.14, 0.78]),
            None => ([0.3, -0.2, 0.58], [-0.12 * self.stride, 0.25, 0.46]),
        };
        self.arm(-1.0, grip);
        self.arm(1.0, hand);
        let stave = [-1.0, -0.55, 0.0, 0.55, 1.0].map(|along: f32| {
            let bend = along * along;
            [grip[0] - 0.2 * bend, grip[1] + 0.14 * along, grip[2] + 0.46 * along]
        });
        stave.windows(2).for_each(|it| self.limb(it[0], it[1], [0.036; 2], [0.0, 0.3, 0.66]));
        let nock = if self.blow == Some(0.0) { hand } else { stave[0] };
        self.limb(stave[0], nock, [0.011; 2], STEEL);
        self.limb(nock, stave[4], [0.011; 2], STEEL);
    }

    /// Stout, with a helmet, a shield and a pike that is twice his height.
    fn pikeman(&mut self) {
        self.legs(DARK);
        self.limb([0.0, 0.0, 0.45], [0.0, 0.0, 0.7], [0.17, 0.2], TEAM);
        self.ball([0.05, 0.0, 0.93], 0.12, SKIN);
        self.limb([-0.01, 0.0, 1.02], [-0.01, 0.0, 1.12], [0.135, 0.05], STEEL);
        self.limb([0.2, -0.22, 0.66], [0.2, -0.2, 0.42], [0.15, 0.09], PALE_TEAM);
        self.ball([0.33, -0.26, 0.62], 0.055, STEEL);
        let (butt, tip, hand) = match self.blow {
            Some(thrust) => {
                let out = 0.3 * thrust;
                ([out - 0.75, 0.24, 0.5], [out + 0.92, 0.1, 0.74], [out + 0.1, 0.2, 0.62])
            }
            None => ([0.1, 0.29, 0.08], [0.36, 0.29, 1.82], [0.19, 0.29, 0.62]),
        };
        self.arm(1.0, hand);
        self.pole(butt, tip);
    }

    /// In armour, on a horse that wears the team's colour.
    fn knight(&mut self) {
        for (forwards, right) in [(0.36, 0.14), (0.36, -0.14), (-0.38, 0.14), (-0.38, -0.14_f32)] {
            let swing = 0.24 * self.stride * (forwards * right).signum();
            self.limb([forwards, right, 0.5], [forwards + swing, right, 0.05], [0.085, 0.05], DARK);
        }
        self.limb([-0.42, 0.0, 0.68], [0.34, 0.0, 0.68], [0.21; 2], HIDE);
        for side in [-0.05, 0.05] {
            self.limb([-0.34, side, 0.66], [0.14, side, 0.64], [0.235; 2], TEAM);
        }
        self.limb([0.42, 0.0, 0.76], [0.64, 0.0, 1.06], [0.17, 0.115], HIDE);
        self.limb([0.66, 0.0, 1.08], [0.9, 0.0, 0.9], [0.115, 0.07], HIDE);
        self.limb([0.36, 0.0, 0.95], [0.58, 0.0, 1.19], [0.05; 2], DARK);
        self.limb([-0.6, 0.0, 0.74], [-0.8, 0.06 * self.stride, 0.36], [0.06, 0.04], DARK);
        for side in [-1.0, 1.0] {
            self.limb([0.0, 0.2 * side, 0.92], [0.1, 0.3 * side, 0.55], [0.08, 0.06], STEEL);
        }
        self.limb([-0.04, 0.0, 1.0], [-0.02, 0.0, 1.2], [0.15, 0.18], TEAM);
        self.ball([0.0, 0.0, 1.45], 0.13, STEEL);
        self.limb([0.0, 0.0, 1.6], [-0.18, 0.0, 1.57], [0.06, 0.08], TEAM);
        self.limb([0.1, -0.24, 1.18], [0.1, -0.26, 0.98], [0.15, 0.07], STEEL);
        match self.blow {
            Some(thrust) => {
                self.pole([0.25 * thrust - 0.5, 0.25, 1.1], [0.25 * thrust + 0.95, 0.14, 0.92])
            }
            None => self.pole([0.0, 0.27, 0.75], [0.5, 0.27, 1.72]),
        }
    }

    fn legs(&mut self, material: Material) {
        let stride = if self.blow.is_some() { 0.6 } else { self.stride };
        for side in [-1.0, 1.0] {
            let foot = [0.2 * stride * side, 0.11 * side, 0.06];
            self.limb([0.0, 0.1 * side, 0.36], foot, [0.085, 0.07], material);
        }
    }

    fn arm(&mut self, side: f32, hand: Point) {
        self.limb([0.0, 0.2 * side, 0.76], hand, [0.085, 0.06], TEAM);
        self.ball(hand, 0.062, SKIN);
    }

    fn pole(&mut self, butt: Point, tip: Point) {
        let socket = crate::image::mix(butt, tip, 0.85);
        self.limb(butt, socket, [0.03; 2], WOOD);
        self.limb(socket, tip, [0.055, 0.015], [0.0, 1.0, 0.0]);
    }

    fn ball(&mut self, at: Point, radius: f32, material: Material) {
        self.limb(at, at, [radius; 2], material);
    }

    fn limb(&mut self, from: Point, to: Point, radii: [f32; 2], material: Material) {
        let ((south, east), (tipped, upright)) = (self.heading.sin_cos(), self.roll.sin_cos());
        let ends = [from, to].map(|[forwards, right, up]| {
            let (right, up) =
                (right * upright + (up - 0.7) * tipped, up * upright - right * tipped * 0.4);
            [forwards * east - right * south, forwards * south + right * east, up + self.lift]
        });
        self.canvas.limb(ends, radii, material);
    }
}
