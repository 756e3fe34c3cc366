//! What a case can have any browser do.
#![allow(clippy::disallowed_methods, reason = "a browser runs in real time")]

use std::fs;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::desktop::{Point, point};

pub(super) const PATIENCE: Duration = Duration::from_secs(75);
const POLL: Duration = Duration::from_millis(100);
/// The window's state, without what is long, and the page's words if they cover it.
const REPORT: &str = "({
    ...JSON.parse(document.querySelector('canvas')?.dataset.report ?? '{}'),
    soldiers: null,
    catch_up: null,
    born: performance.timeOrigin,
    address: location.href,
    words: document.querySelector('main:not([hidden])')?.innerText,
})";

/// A browser with one tab at a time, of about 1280 by 720 pixels.
pub(crate) trait Browser {
    fn open(&mut self, link: &str) -> Result<()>;

    /// Closes the tab, and goes on in an empty one.
    fn replace_tab(&mut self) -> Result<()>;

    /// The value of a JavaScript expression or of its promise, or else what the browser says of it.
    fn evaluate(&mut self, expression: &str) -> Result<Result<Value, Value>>;

    fn click(&mut self, at: Point) -> Result<()>;

    /// A PNG, in Base64.
    fn picture(&mut self) -> Result<Value>;

    /// What the page has thrown or logged as an error, and what its security policy has blocked.
    fn errors(&self) -> Vec<String>;

    /// The folder that it downloads into.
    fn downloads(&self) -> PathBuf;

    fn run(&mut self, expression: &str) -> Result<Value> {
        self.until("a script", expression, &|_| true)
    }

    /// Waits until a JavaScript expression has a value that `is_reached` accepts, and gives it.
    fn until(
        &mut self,
        what: &str,
        expression: &str,
        is_reached: &dyn Fn(&Value) -> bool,
    ) -> Result<Value> {
        let start = Instant::now();
        loop {
            // A question that a reload overtakes fails, and is put again to the new page.
            let (Ok(last) | Err(last)) = match self.evaluate(expression)? {
                Ok(value) if is_reached(&value) => return Ok(value),
                answer => answer,
            };
            ensure!(
                start.elapsed() < PATIENCE,
                "waited in vain for {what}: {last} {:#?}",
                self.errors()
            );
            sleep(POLL);
        }
    }

    /// Waits for a report of the game's probe.
    fn report(&mut self, what: &str, is_reached: &dyn Fn(&Value) -> bool) -> Result<Value> {
        self.until(what, REPORT, is_reached)
    }

    /// Waits for one of the game's buttons to stand still, and clicks it.
    fn press(&mut self, button: &str) -> Result<()> {
        let what = format!("a button {button:?}");
        let mut last = self.report(&what, &|it| it["buttons"].get(button).is_some())?;
        loop {
            let next = self.report(&what, &|it| {
                it["frames"] != last["frames"] && it["buttons"].get(button).is_some()
            })?;
            if next["buttons"][button] == last["buttons"][button] {
                return self
                    .click(point(&next["buttons"][button]).context("the button has no place")?);
            }
            last = next;
        }
    }

    fn screenshot(&mut self, path: &Path) -> Result<()> {
        let png = BASE64_STANDARD.decode(self.picture()?.as_str().unwrap_or_default())?;
        fs::write(path, png).with_context(|| format!("cannot write {}", path.display()))
    }
}
