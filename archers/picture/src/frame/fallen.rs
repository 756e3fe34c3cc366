//! The dead, who fall, lie for a while and fade, and the rubble of buildings.

use std::collections::VecDeque;

use archers_rules::{Event, Kind};
use lockstride::{CueId, CueStage, GameTime, Playback, Seat};

use super::detail::{FIGURES_FROM, REACH};
use super::layers::Layers;
use crate::image::with_alpha;
use crate::noise::hash;
use crate::scene::seconds;
use crate::sprite::Look;
use crate::{Lens, Scene};

const MAX_BODIES: usize = 4000;
/// In seconds of game time.
const FALLING: f32 = 0.18;
const DUST: f32 = 0.7;
const FADING: f32 = 10.0;
const LYING: f32 = 40.0;

struct Body {
    cue: CueId,
    at: [f32; 2],
    seat: Seat,
    kind: Kind,
    fell: GameTime,
}

/// The oldest first.
#[derive(Default)]
pub(super) struct Fallen(VecDeque<Body>);

impl Fallen {
    pub(super) fn note(&mut self, scene: &Scene) {
        let now = scene.current.now();
        // After a seek backwards, some have yet to fall. A prediction that is given up comes again as confirmed.
        while self.0.pop_back_if(|body| body.fell > now).is_some() {}
        for cue in scene.cues {
            let Event::Fell { seat, kind, at, .. } = cue.event else { continue };
            if cue.stage == CueStage::Cancelled {
                let index = self.0.iter().rposition(|body| body.cue == cue.id);
                index.and_then(|index| self.0.remove(index));
            } else if cue.playback == Playback::Live
                && scene.sees(at)
                && (cue.is_new() || !self.0.iter().rev().any(|body| body.cue == cue.id))
            {
                self.0.push_back(Body { cue: cue.id, at: at.to_f32(), seat, kind, fell: now });
            }
        }
        self.0.drain(..self.0.len().saturating_sub(MAX_BODIES));
        while self.0.pop_front_if(|body| seconds(now - body.fell) > LYING.into()).is_some() {}
    }

    pub(super) fn draw(&self, scene: &Scene, lens: Lens, layers: &mut Layers) {
        let (now, bounds, zoom) = (scene.seconds(), lens.bounds(REACH), lens.zoom);
        for &Body { at, seat, kind, fell, .. } in self.0.iter().filter(|it| bounds.contains(it.at))
        {
            let (foot, age) = (lens.to_screen(at), ((now - seconds(fell)) as f32).max(0.0));
            let is_down = age > FALLING;
            // Dull, so that nobody takes them for the living.
            let dull = |it: u8| if is_down { it / 3 + 30 } else { it };
            let opacity = ((LYING - age) / FADING).min(1.0) * if is_down { 170.0 } else { 255.0 };
            let colour = with_alpha(scene.colour(seat).rgb().map(dull), opacity as u8);
            let facing =
                hash(0, (at[0] * 64.0) as i32, (at[1] * 64.0) as i32) as u16 % Look::FALLEN_FACINGS;
            layers.below.push(match kind {
                _ if kind.is_building() => Look::Rubble.at(foot, zoom, colour),
                _ if zoom < FIGURES_FROM => Look::Dot.at(foot, zoom.max(1.5), colour),
                Kind::Champion => Look::Fallen { kind: Kind::Knight, facing, is_down }.at(
                    foot,
                    1.15 * zoom,
                    colour,
                ),
                _ => Look::Fallen { kind, facing, is_down }.at(foot, 0.85 * zoom, colour),
            });
            if age < DUST {
                let (spread, width) = (age / DUST, (3.0 * kind.traits().radius.to_f32()).min(2.2));
                let colour = [226, 210, 180, (170.0 * (1.0 - spread)) as u8];
                let at = [foot[0], foot[1] - (0.3 + 0.4 * spread) * zoom];
                layers.above.push(Look::Puff.at(at, width * (0.7 + 0.8 * spread) * zoom, colour));
            }
        }
    }
}
