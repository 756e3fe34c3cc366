//! The sprites of champions: a crowned rider on a golden ring, his charge and his blows.

use std::f32::consts::TAU;

use archers_rules::{Event, Kind, UnitView};
use lockstride::{CueId, CueStage, Playback, Seat};

use super::bearing::{bearing, nearest_of};
use super::layers::Layers;
use crate::image::with_alpha;
use crate::sprite::Look;
use crate::{Lens, Scene};

const GOLD: [u8; 3] = [255, 214, 84];
const DUST: [u8; 3] = [240, 226, 196];
/// However far away, he is drawn as from so many pixels a cell.
const LEAST_ZOOM: f32 = 11.0;
/// The seconds in which a blow goes round him, and in which each part of its trail fades.
const SWEEP: f32 = 0.15;
const GLOW: f32 = 0.25;
const SPARKS: u16 = 36;

struct Blow {
    cue: CueId,
    seat: Seat,
    /// The drawn time when it was first heard of.
    seconds: f64,
}

#[derive(Default)]
pub(super) struct Champions {
    blows: Vec<Blow>,
}

impl Champions {
    pub(super) fn note(&mut self, scene: &Scene) {
        let seconds = scene.seconds();
        for cue in scene.cues {
            let Event::Struck { seat, .. } = cue.event else { continue };
            if cue.stage == CueStage::Cancelled {
                self.blows.retain(|blow| blow.cue != cue.id);
            } else if cue.is_new() && cue.playback == Playback::Live {
                self.blows.push(Blow { cue: cue.id, seat, seconds });
            }
        }
        self.blows.retain(|blow| (seconds - blow.seconds).abs() < (SWEEP + GLOW).into());
    }

    /// Gives the place and the width of his bar of health.
    pub(super) fn draw(
        &self,
        scene: &Scene,
        lens: Lens,
        unit: &UnitView,
        foot: [f32; 2],
        layers: &mut Layers,
    ) -> ([f32; 2], f32) {
        let (world, seconds) = (scene.current.world(), scene.seconds());
        let heading = world.facing(unit.id).unwrap_or_default().to_radians().to_f32();
        let is_charging = scene.current.champion(unit.seat).is_some_and(|it| it.is_charging());
        let blow = self.blows.iter().rfind(|blow| blow.seat == unit.seat);
        let age = blow.map(|blow| (seconds - blow.seconds) as f32);
        let [x, y] = world.velocity(unit.id).unwrap_or_default().to_f32();
        let is_moving = x.hypot(y) > 1.0;
        let beat = (seconds * 12.0) as u64 as u16;
        let pose = match age {
            Some(age) => Look::STRIKING + u16::from(age < SWEEP),
            None if is_charging => Look::STRIKING + beat % 2,
            None if is_moving => 1 + beat % Look::STEPS,
            None => 0,
        };
        let facing = nearest_of(Look::FACINGS, bearing([heading.cos(), heading.sin()]));
        let look = Look::Soldier { kind: Kind::Knight, facing, pose };
        let (zoom, colour) = (lens.zoom.max(LEAST_ZOOM), scene.colour(unit.seat).rgb());
        // No sprite may be over 255 pixels.
        let size = (1.45 * zoom + 3.0).min(94.0);
        let around = |angle: f32, cells: f32| {
            [
                foot[0] + angle.cos() * cells * zoom,
                foot[1] + angle.sin() * cells * zoom * Lens::TILT,
            ]
        };

        // All is over the crowd, so that he is never lost in it.
        layers.above.push(Look::Ring.at(foot, 2.8 * zoom, with_alpha(GOLD, 255)));
        for back in (1..=8_u8).rev().filter(|_| is_charging && is_moving) {
            let (at, opacity) = (around(heading, -0.55 * f32::from(back)), 230 - 24 * back);
            let width = (1.2 + 0.15 * f32::from(back + (beat as u8).wrapping_add(back) % 3)) * zoom;
            layers.above.push(Look::Puff.at(at, width, with_alpha(DUST, opacity)));
            if back % 3 == 0 {
                layers.above.push(look.at(at, size, with_alpha(colour, opacity / 2)));
            }
        }

        layers.above.push(look.at(foot, size, with_alpha(colour, 255)));
        let reach = Kind::Champion.range(Kind::Archer).to_f32() * lens.zoom / zoom;
        for share in (0..SPARKS).map(|spark| f32::from(spark) / f32::from(SPARKS)) {
            let faded = age.map(|age| (age - share * SWEEP) / GLOW);
            let Some(faded) = faded.filter(|it| (0.0..1.0).contains(it)) else { continue };
            let [x, y] = around(heading + share * TAU, reach - 0.2);
            let colour = [255, 250, (230.0 - 170.0 * faded) as u8, (255.0 * (1.0 - faded)) as u8];
            layers.above.push(Look::Puff.at(
                [x, y - 0.4 * zoom],
                (1.3 - 0.6 * faded) * zoom,
                colour,
            ));
        }
        let above = |heights: f32| [foot[0], foot[1] - heights * size];
        layers.above.push(Look::Crown.at(above(1.85), 0.7 * size, with_alpha(GOLD, 255)));
        (above(2.3), 1.2 * size)
    }
}
