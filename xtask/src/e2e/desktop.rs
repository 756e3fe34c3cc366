//! The game's window on a display of its own, with a mouse and keys to work it and its probe to read.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;
use tempfile::TempDir;

use super::display::Display;
use crate::child::Running;
use crate::shell::Run;

/// A place in the window, in pixels.
pub(crate) type Point = [f64; 2];

pub(super) struct Desktop {
    pub(super) game: Running,
    display: Display,
    folder: TempDir,
}

impl Desktop {
    /// Starts `archers` with these words. With no window manager, its window is at the top left.
    pub(super) fn open(archers: &Path, words: &[&str]) -> Result<Self> {
        let (display, folder) = (Display::start()?, TempDir::new()?);
        let mut game = Command::new(archers);
        game.arg("--probe").arg(folder.path().join("probe.json")).args(words);
        game.env("DISPLAY", &display.name).env("WINIT_X11_SCALE_FACTOR", "1");
        game.env("ARCHERS_HOME", folder.path()).env("LOCKSTRIDE_REPORTS", folder.path());
        Ok(Self { game: Running::start("window", &mut game)?, display, folder })
    }

    /// Waits for a report of the probe that `is_reached` accepts, and gives it.
    pub(super) fn until(
        &mut self,
        what: &str,
        is_reached: impl Fn(&Value) -> bool,
    ) -> Result<Value> {
        let probe = self.folder.path().join("probe.json");
        let read = || serde_json::from_slice::<Value>(&fs::read(&probe).ok()?).ok();
        self.game.wait(what, |_| Ok(read().filter(&is_reached))).with_context(|| {
            let report = read().unwrap_or_default();
            let shown = ["screen", "status", "tick", "error", "problem", "selected"];
            shown.map(|key| format!("{key}: {}", report[key])).join(", ")
        })
    }

    /// Waits until the window has drawn all that has been done to it, however slow its frames are.
    pub(super) fn settle(&mut self) -> Result<Value> {
        let before = self.until("a frame", |_| true)?["frames"].as_u64();
        // The first new report may be of a frame that began earlier.
        let next = self.until("a frame", |it| it["frames"].as_u64() > before)?["frames"].as_u64();
        self.until("a frame", |it| it["frames"].as_u64() > next.map(|frames| frames + 1))
    }

    pub(super) fn press(&mut self, button: &str) -> Result<()> {
        self.until(&format!("a button {button:?}"), |it| it["buttons"].get(button).is_some())?;
        let at = point(&self.settle()?["buttons"][button]).context("the button has gone")?;
        self.click(at, "1")
    }

    /// Button 1 is the left one, and 3 the right.
    pub(super) fn click(&mut self, at: Point, button: &str) -> Result<()> {
        self.point_at(at)?;
        self.xdotool(&["click", button])
    }

    pub(super) fn drag(&mut self, from: Point, to: Point) -> Result<()> {
        self.point_at(from)?;
        self.xdotool(&["mousedown", "1"])?;
        self.point_at(to)?;
        self.xdotool(&["mouseup", "1"])
    }

    /// `action` is `key`, `keydown` or `keyup`.
    pub(super) fn key(&mut self, action: &str, key: &str) -> Result<()> {
        self.xdotool(&[action, key])
    }

    /// With no window manager, nothing else gives it the keyboard.
    pub(super) fn focus(&mut self) -> Result<()> {
        self.xdotool(&["search", "--name", "Archers", "windowfocus"])
    }

    fn point_at(&mut self, [x, y]: Point) -> Result<()> {
        self.xdotool(&["mousemove", &x.round().to_string(), &y.round().to_string()])
    }

    fn xdotool(&mut self, words: &[&str]) -> Result<()> {
        Command::new("xdotool").env("DISPLAY", &self.display.name).args(words).run()?;
        self.settle().map(drop)
    }
}

pub(super) fn point(value: &Value) -> Option<Point> {
    Some([value[0].as_f64()?, value[1].as_f64()?])
}
