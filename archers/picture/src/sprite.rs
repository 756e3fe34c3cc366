//! One square of the atlas on the screen, and which squares there are.

use archers_rules::Kind;

/// A vertex for `GL_POINTS`. It has no padding.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Sprite {
    /// Its middle, in pixels from the view's top left.
    pub at: [f32; 2],
    /// Its square of the atlas, counted row by row.
    pub tile: u16,
    /// Its side, in sixteenths of a pixel.
    pub side: u16,
    /// The colour of its tinted parts, and its opacity.
    pub colour: [u8; 4],
}

/// What a sprite shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Look {
    Soldier {
        kind: Kind,
        facing: u16,
        pose: u16,
    },
    Fallen {
        kind: Kind,
        facing: u16,
        is_down: bool,
    },
    Arrow {
        direction: u16,
    },
    Health {
        level: u16,
    },
    Tree {
        variant: u16,
    },
    Ruin {
        variant: u16,
    },
    Tuft {
        variant: u16,
    },
    Reeds,
    Wall {
        is_cracked: bool,
    },
    /// In a wall that runs east and west, or else north and south.
    Gate {
        faces_south: bool,
    },
    Tower {
        is_manned: bool,
    },
    Rubble,
    Ring,
    Puff,
    Dot,
    Crown,
}

impl Look {
    pub(crate) const FACINGS: u16 = 12;
    /// Standing is pose 0. Then come the steps of a walk, and the two halves of a blow.
    pub(crate) const STEPS: u16 = 4;
    pub(crate) const STRIKING: u16 = 1 + Self::STEPS;
    const POSES: u16 = Self::STRIKING + 2;
    pub(crate) const FALLEN_FACINGS: u16 = 4;
    pub(crate) const DIRECTIONS: u16 = 32;
    pub(crate) const LEVELS: u16 = 12;
    pub(crate) const VARIANTS: u16 = 6;

    pub(crate) const FALLEN: u16 = 3 * Self::FACINGS * Self::POSES;
    const ARROWS: u16 = Self::FALLEN + 3 * Self::FALLEN_FACINGS * 2;
    const HEALTH: u16 = Self::ARROWS + Self::DIRECTIONS;
    const TREES: u16 = Self::HEALTH + Self::LEVELS;
    const RUINS: u16 = Self::TREES + Self::VARIANTS;
    const OTHERS: u16 = Self::RUINS + Self::VARIANTS;

    pub(crate) fn all() -> Vec<Self> {
        let mut all =
            vec![Self::Reeds, Self::Rubble, Self::Ring, Self::Puff, Self::Dot, Self::Crown];
        all.extend([false, true].map(|is_cracked| Self::Wall { is_cracked }));
        all.extend([false, true].map(|faces_south| Self::Gate { faces_south }));
        all.extend([false, true].map(|is_manned| Self::Tower { is_manned }));
        all.extend([0, 1].map(|variant| Self::Tuft { variant }));
        for kind in Kind::SOLDIERS {
            for facing in 0..Self::FACINGS {
                all.extend((0..Self::POSES).map(|pose| Self::Soldier { kind, facing, pose }));
            }
            for facing in 0..Self::FALLEN_FACINGS {
                all.extend([false, true].map(|is_down| Self::Fallen { kind, facing, is_down }));
            }
        }
        all.extend((0..Self::DIRECTIONS).map(|direction| Self::Arrow { direction }));
        all.extend((0..Self::LEVELS).map(|level| Self::Health { level }));
        for variant in 0..Self::VARIANTS {
            all.extend([Self::Tree { variant }, Self::Ruin { variant }]);
        }
        all
    }

    #[inline]
    pub(crate) fn tile(self) -> u16 {
        match self {
            Self::Soldier { kind, facing, pose } => {
                (kind as u16 * Self::FACINGS + facing) * Self::POSES + pose
            }
            Self::Fallen { kind, facing, is_down } => {
                Self::FALLEN
                    + (kind as u16 * Self::FALLEN_FACINGS + facing) * 2
                    + u16::from(is_down)
            }
            Self::Arrow { direction } => Self::ARROWS + direction,
            Self::Health { level } => Self::HEALTH + level,
            Self::Tree { variant } => Self::TREES + variant,
            Self::Ruin { variant } => Self::RUINS + variant,
            Self::Wall { is_cracked } => Self::OTHERS + u16::from(is_cracked),
            Self::Rubble => Self::OTHERS + 2,
            Self::Ring => Self::OTHERS + 3,
            Self::Puff => Self::OTHERS + 4,
            Self::Dot => Self::OTHERS + 5,
            Self::Tuft { variant } => Self::OTHERS + 6 + variant,
            Self::Reeds => Self::OTHERS + 8,
            Self::Crown => Self::OTHERS + 13,
            Self::Gate { faces_south } => Self::OTHERS + 9 + u16::from(faces_south),
            Self::Tower { is_manned } => Self::OTHERS + 11 + u16::from(is_manned),
        }
    }

    #[inline]
    pub(crate) fn framing(self) -> Framing {
        let (side, middle) = match self {
            Self::Soldier { kind: Kind::Archer, .. } => (2.0, [0.06, -0.5]),
            Self::Soldier { .. } => (2.7, [0.0, -0.68]),
            Self::Fallen { .. } | Self::Rubble => (3.0, [0.0, -0.35]),
            Self::Tree { .. } => (3.4, [0.45, -0.95]),
            Self::Tuft { .. } | Self::Reeds => (1.6, [0.05, -0.15]),
            Self::Ruin { .. } => (2.5, [0.0, -0.65]),
            Self::Wall { .. } => (3.4, [0.0, -0.7]),
            Self::Gate { .. } => (3.5, [0.0, -0.85]),
            // A sprite has up to 3.5 cells, so a tower is a top that stands on a wall's block.
            Self::Tower { .. } => (3.5, [0.0, -2.15]),
            Self::Arrow { .. }
            | Self::Health { .. }
            | Self::Ring
            | Self::Puff
            | Self::Dot
            | Self::Crown => (1.0, [0.0; 2]),
        };
        Framing { side, middle }
    }

    /// With its foot at a point of the screen, and `zoom` pixels to its cell.
    #[inline]
    pub(crate) fn at(self, [x, y]: [f32; 2], zoom: f32, colour: [u8; 4]) -> Sprite {
        let Framing { side, middle } = self.framing();
        let at = [x + middle[0] * zoom, y + middle[1] * zoom];
        Sprite { at, tile: self.tile(), side: (side * zoom * 16.0) as u16, colour }
    }
}

/// The square that a model is drawn in, in cells on the screen.
#[derive(Clone, Copy)]
pub(crate) struct Framing {
    pub(crate) side: f32,
    /// From the model's foot.
    pub(crate) middle: [f32; 2],
}
