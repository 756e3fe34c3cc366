//! The flags that describe a match.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use archers_rules::{Battle, Landscape, Setup};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;
use lockstride::limits::MAX_SEATS;
use lockstride::{Pacing, SessionBuilder};

/// A week of play.
const MAX_TICKS: u64 = 7 * 24 * 60 * 60 * 20;

#[derive(clap::Args)]
pub(crate) struct Scenario {
    /// A map to play on, instead of a built-in one: Tiled's .tmx or .tmj, a .png, or Moving AI's
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// A built-in map; it grows with the armies
    #[arg(long, value_name = "NAME", default_value = "meadow", conflicts_with = "map")]
    #[arg(value_parser = landscape(), ignore_case = true)]
    landscape: Landscape,
    /// How many players there are
    #[arg(long, value_name = "N", default_value_t = 2)]
    #[arg(value_parser = value_parser!(u8).range(1..=i64::from(MAX_SEATS)))]
    pub(crate) players: u8,
    /// How many soldiers there are at the start, in all
    #[arg(long, value_name = "N", default_value_t = 1000)]
    #[arg(value_parser = value_parser!(u32).range(0..=i64::from(Setup::MAX_SOLDIERS)))]
    pub(crate) units: u32,
    /// How many ticks the match runs, at 20 a second
    #[arg(long, value_name = "N", default_value_t = 1200)]
    #[arg(value_parser = value_parser!(u64).range(1..=MAX_TICKS))]
    pub(crate) ticks: u64,
    /// The seed of all randomness
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub(crate) seed: u64,
    /// Whether a turn waits for every player (strict) or for nobody (realtime)
    #[arg(long, default_value = "realtime", value_parser = pacing(), ignore_case = true)]
    pacing: Pacing,
    /// Play with fog of war
    #[arg(long)]
    fog: bool,
}

impl Scenario {
    /// Loads the map, and checks that the armies fit.
    pub(crate) fn setup(&self) -> Result<Setup> {
        let board = match &self.map {
            // A map's error already names its file.
            Some(path) => archers_maps::load(path).map_err(|error| anyhow!("{error}"))?,
            None => self.landscape.map(Landscape::side_for(self.units))?.into(),
        };
        let setup = Setup::on(board, self.units).ticks(self.ticks).fog(self.fog);
        setup.check(self.players).map_err(|error| match &self.map {
            Some(path) => anyhow!("{}: {error}", path.display()),
            None => anyhow!("{error}"),
        })?;
        Ok(setup)
    }

    pub(crate) fn describe(&self, builder: SessionBuilder<Battle>) -> SessionBuilder<Battle> {
        // A spectator would see through the fog.
        builder.seats(self.players).seed(self.seed).pacing(self.pacing).spectators(!self.fog)
    }
}

fn landscape() -> impl TypedValueParser<Value = Landscape> {
    PossibleValuesParser::new(Landscape::ALL.map(Landscape::name)).try_map(|name| {
        let named = Landscape::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(&name));
        named.ok_or("there is no such map")
    })
}

fn pacing() -> impl TypedValueParser<Value = Pacing> {
    PossibleValuesParser::new(["realtime", "strict"]).map(|name| {
        if name.eq_ignore_ascii_case("strict") { Pacing::Strict } else { Pacing::Realtime }
    })
}
