//! The colours that players choose in the lobby. They change no result.

use serde::{Deserialize, Serialize};

/// A team colour. Players with any of the three kinds of colour blindness can tell all eight apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Colour {
    Blue,
    Red,
    Yellow,
    White,
    Pink,
    Sky,
    Black,
    Purple,
}

impl Colour {
    /// Every colour, in the order that seats get them.
    pub const ALL: [Self; 8] = [
        Self::Blue,
        Self::Red,
        Self::Yellow,
        Self::White,
        Self::Pink,
        Self::Sky,
        Self::Black,
        Self::Purple,
    ];

    /// Its name, with a capital.
    pub fn name(self) -> &'static str {
        ["Blue", "Red", "Yellow", "White", "Pink", "Sky", "Black", "Purple"][self as usize]
    }

    /// Its red, green and blue, in sRGB.
    pub fn rgb(self) -> [u8; 3] {
        match self {
            Self::Blue => [20, 100, 230],
            Self::Red => [212, 48, 22],
            Self::Yellow => [250, 226, 50],
            Self::White => [246, 246, 246],
            Self::Pink => [214, 104, 160],
            Self::Sky => [110, 198, 255],
            Self::Black => [40, 38, 46],
            Self::Purple => [90, 30, 140],
        }
    }

    /// Each seat's colour, from what each wished for. The lower seat gets a colour that two want,
    /// and the rest get those that are left. They repeat only once all eight are taken.
    pub fn assign(wishes: impl IntoIterator<Item = Option<Self>>) -> Vec<Self> {
        let mut granted = Vec::new();
        for wish in wishes {
            granted.push(wish.filter(|_| !granted.contains(&wish)));
        }
        let free = Self::ALL.into_iter().filter(|&it| !granted.contains(&Some(it)));
        let mut spare = free.chain(Self::ALL.into_iter().cycle());
        granted.iter().filter_map(|wish| wish.or_else(|| spare.next())).collect()
    }
}
