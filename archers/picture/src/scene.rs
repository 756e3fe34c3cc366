//! What the battlefield is given to show in one frame.

use archers_rules::{Battle, Colour, Event, Kind, Setup, Side, UnitView};
use lockstride::world::UnitId;
use lockstride::{Blend, Cue, DrawTime, Frame, GameTime, Seat, Vec2};

/// Nobody walks further in a tick, in cells.
const LONGEST_STEP: f32 = 4.0;

/// One frame of a match.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    /// The match's setup.
    pub setup: &'a Setup,
    /// The state one tick before the newest, or the newest again.
    pub previous: &'a Battle,
    /// The newest state, which may be a predicted one.
    pub current: &'a Battle,
    /// The newest state that no rollback will change. Orders name only its units, as any other id may become another unit's.
    pub confirmed: &'a Battle,
    /// How to draw from the one to the other.
    pub blend: Blend,
    /// How many ticks the newest state has run.
    pub tick: u64,
    /// How many the confirmed one has.
    pub confirmed_tick: u64,
    /// What smoothing a rollback takes; none if there can be no rollback.
    pub prediction: Option<DrawTime>,
    /// The seat that is played; none for a spectator, who sees all and orders nothing.
    pub seat: Option<Seat>,
    /// Each seat's colour, by seat.
    pub colours: &'a [Colour],
    /// What has been predicted, confirmed or cancelled since the last frame.
    pub cues: &'a [Cue<Event>],
}

impl<'a> Scene<'a> {
    /// A session's frame, as a spectator sees it. None until its match has started.
    pub fn of(frame: &Frame<'a, Battle>) -> Option<Self> {
        let (previous, current) = frame.states()?;
        let (tick, confirmed_tick) = (frame.tick(), frame.confirmed_tick());
        Some(Self {
            setup: frame.setup()?,
            previous,
            current,
            confirmed: frame.confirmed()?,
            blend: frame.blend(),
            tick,
            confirmed_tick,
            prediction: (tick > confirmed_tick).then(|| frame.draw_time()),
            seat: None,
            colours: &[],
            cues: frame.cues(),
        })
    }

    /// The champion of the seat that is played, while he is on the field.
    pub fn champion(&self) -> Option<UnitView> {
        self.current.unit(self.current.champion(self.seat?)?.unit()?)
    }

    /// The side of the seat that is played.
    pub fn side(&self) -> Option<&'a Side> {
        self.current.sides().get(self.seat?.index())
    }

    /// A seat's colour.
    #[inline]
    pub fn colour(&self, seat: Seat) -> Colour {
        let by_default = || Colour::ALL[seat.index() % Colour::ALL.len()];
        self.colours.get(seat.index()).copied().unwrap_or_else(by_default)
    }

    /// Whether the fog lets the player see a unit. A keep stays known once it has been found.
    #[inline]
    pub fn shows(&self, unit: &UnitView) -> bool {
        let Some(fog) = self.side().and_then(Side::fog) else { return true };
        Some(unit.seat) == self.seat
            || fog.is_visible(unit.at)
            || unit.kind == Kind::Keep && fog.is_explored(unit.at)
    }

    /// Where a unit that is `at` in the newest state is drawn.
    #[inline]
    pub fn place(&self, id: UnitId, at: Vec2) -> [f32; 2] {
        self.motion(id, at).0
    }

    /// The same, and how far it moves in a tick.
    #[inline]
    pub(crate) fn motion(&self, id: UnitId, at: Vec2) -> ([f32; 2], [f32; 2]) {
        // Ids are never given twice, so a recruit doesn't slide from where its slot's last holder fell.
        let (before, at) = (self.previous.world().position(id).unwrap_or(at).to_f32(), at.to_f32());
        let step = [at[0] - before[0], at[1] - before[1]];
        let has_jumped = step[0].abs().max(step[1].abs()) > LONGEST_STEP;
        let (step, ahead) = (if has_jumped { [0.0; 2] } else { step }, self.blend.factor() - 1.0);
        ([at[0] + step[0] * ahead, at[1] + step[1] * ahead], step)
    }

    /// The game time that is drawn, in seconds.
    pub fn seconds(&self) -> f64 {
        let [before, now] = [self.previous, self.current].map(|it| seconds(it.now()));
        before + (now - before) * f64::from(self.blend.factor())
    }

    pub(crate) fn sees(&self, point: Vec2) -> bool {
        self.side().is_none_or(|side| side.sees(point))
    }
}

pub(crate) fn seconds(time: GameTime) -> f64 {
    time.as_nanos() as f64 / 1e9
}
