//! A headless Chromium with one tab at a time, worked through its DevTools pipe.

#![allow(clippy::disallowed_methods, reason = "a browser runs in real time")]

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::desktop::Point;
use super::driver::{Browser, PATIENCE};
use crate::shell;

const PROGRAMS: [&str; 3] = ["chromium", "chromium-browser", "google-chrome"];

/// It reaches loopback alone, and draws without a GPU. Its sandbox doesn't start for root, as in CI.
const FLAGS: [&str; 14] = [
    "--headless",
    "--remote-debugging-pipe",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--disable-features=MediaRouter,OptimizationHints",
    "--disable-sync",
    "--no-first-run",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-dev-shm-usage",
    "--no-sandbox",
];

/// Dropping it closes the browser.
pub(crate) struct Chromium {
    child: Child,
    messages: Receiver<Value>,
    calls: u64,
    /// The tab's DevTools session, once there is one.
    tab: Option<Value>,
    errors: Vec<String>,
    folder: TempDir,
}

impl Chromium {
    /// With more flags than the usual ones.
    pub(crate) fn start(flags: &[&str]) -> Result<Self> {
        ensure!(cfg!(unix), "this case gives Chromium its pipe through a Unix shell");
        let program = match PROGRAMS.into_iter().find(|program| shell::is_on_path(program)) {
            Some(program) => program,
            None => shell::apt_install(&[PROGRAMS[0]]).map(|()| PROGRAMS[0])?,
        };
        let folder = TempDir::new()?;
        let mut command = Command::new("sh");
        // It reads descriptor 3, and writes 4.
        command
            .args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >&2"#, program])
            .args(FLAGS)
            .args(flags);
        command.arg(format!("--user-data-dir={}", folder.path().display()));
        command.stderr(File::create(folder.path().join("log"))?);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;

        let (sender, messages) = mpsc::channel();
        let texts = BufReader::new(child.stdout.take().context("no pipe")?).split(0);
        thread::spawn(move || {
            let mut parsed = texts.map_while(|text| serde_json::from_slice(&text.ok()?).ok());
            parsed.try_for_each(|message| sender.send(message))
        });
        let mut it = Self { child, messages, calls: 0, tab: None, errors: Vec::new(), folder };
        let downloads = json!({ "behavior": "allow", "downloadPath": it.downloads() });
        it.call("Browser.setDownloadBehavior", downloads)?;
        it.enter_new_tab()?;
        Ok(it)
    }

    /// Acts in a new tab in front, and then closes that.
    pub(super) fn in_another_tab<T>(
        &mut self,
        act: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let first = self.tab.take();
        let second = self.enter_new_tab()?;
        let result = act(self)?;
        self.tab = None;
        self.call("Target.closeTarget", json!({ "targetId": second }))?;
        self.tab = first;
        self.show().map(|()| result)
    }

    /// Puts another tab in front.
    pub(crate) fn hide(&mut self) -> Result<()> {
        self.new_tab()?;
        self.until("a hidden tab", "document.hidden", &|it| it == true).map(drop)
    }

    /// Stops the page's tasks, as a browser does to save power.
    pub(super) fn freeze(&mut self) -> Result<()> {
        self.call("Page.setWebLifecycleState", json!({ "state": "frozen" })).map(drop)
    }

    /// Undoes hiding and freezing.
    pub(super) fn show(&mut self) -> Result<()> {
        self.call("Page.setWebLifecycleState", json!({ "state": "active" }))?;
        self.call("Page.bringToFront", json!({}))?;
        self.until("a visible tab", "document.hidden", &|it| it == false).map(drop)
    }

    /// Has a script run before each page's own, from now on.
    pub(crate) fn prepend(&mut self, script: &str) -> Result<()> {
        self.call("Page.addScriptToEvaluateOnNewDocument", json!({ "source": script })).map(drop)
    }

    /// Calls a method of the DevTools protocol, and gives its result.
    pub(crate) fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        let mut answer = self.ask(method, params)?;
        ensure!(answer["error"].is_null(), "{method} failed: {}", answer["error"]);
        Ok(answer["result"].take())
    }

    /// Gives the whole answer to a call, which has a result or an error.
    fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        self.calls += 1;
        let mut call = json!({ "id": self.calls, "method": method, "params": params });
        if let Some(tab) = &self.tab {
            call["sessionId"] = tab.clone();
        }
        // If it has ended, the missing answer says why.
        let _ = write!(self.child.stdin.as_ref().context("no pipe")?, "{call}\0");
        let start = Instant::now();
        loop {
            let message = self.messages.recv_timeout(PATIENCE.saturating_sub(start.elapsed()));
            let message = message.with_context(|| {
                let log = fs::read_to_string(self.folder.path().join("log")).unwrap_or_default();
                format!("Chromium didn't answer {method}; it said:\n{log}")
            })?;
            let event = &message["params"];
            if message["method"] == "Runtime.exceptionThrown" {
                self.errors.push(event["exceptionDetails"]["exception"]["description"].to_string());
            } else if message["method"] == "Runtime.consoleAPICalled" && event["type"] == "error" {
                self.errors.push(event["args"].to_string());
            } else if message["method"] == "Log.entryAdded"
                && event["entry"]["source"] == "security"
            {
                self.errors.push(event["entry"]["text"].to_string());
            } else if message["id"] == self.calls {
                return Ok(message);
            }
        }
    }

    /// Gives its id.
    fn enter_new_tab(&mut self) -> Result<Value> {
        let id = self.new_tab()?["targetId"].take();
        let tab = json!({ "targetId": id, "flatten": true });
        self.tab = Some(self.call("Target.attachToTarget", tab)?["sessionId"].take());
        let size = json!({ "width": 1280, "height": 720, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", size)?;
        self.call("Log.enable", json!({}))?;
        self.call("Page.enable", json!({}))?;
        self.call("Runtime.enable", json!({}))?;
        Ok(id)
    }

    fn new_tab(&mut self) -> Result<Value> {
        self.call("Target.createTarget", json!({ "url": "about:blank" }))
    }
}

impl Browser for Chromium {
    fn open(&mut self, link: &str) -> Result<()> {
        let failure = &self.call("Page.navigate", json!({ "url": link }))?["errorText"];
        ensure!(failure.is_null(), "Chromium can't open {link}: {failure}");
        Ok(())
    }

    fn replace_tab(&mut self) -> Result<()> {
        let old = self.call("Target.getTargetInfo", json!({}))?["targetInfo"]["targetId"].take();
        self.tab = None;
        self.call("Target.closeTarget", json!({ "targetId": old }))?;
        self.enter_new_tab().map(drop)
    }

    fn evaluate(&mut self, expression: &str) -> Result<Result<Value, Value>> {
        let question =
            json!({ "expression": expression, "returnByValue": true, "awaitPromise": true });
        let mut answer = self.ask("Runtime.evaluate", question)?;
        let has_failed =
            !answer["error"].is_null() || !answer["result"]["exceptionDetails"].is_null();
        Ok(if has_failed { Err(answer) } else { Ok(answer["result"]["result"]["value"].take()) })
    }

    fn click(&mut self, [x, y]: Point) -> Result<()> {
        ["mouseMoved", "mousePressed", "mouseReleased"].into_iter().try_for_each(|kind| {
            let button = if kind == "mouseMoved" { "none" } else { "left" };
            let event = json!({ "type": kind, "x": x, "y": y, "button": button, "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event).map(drop)
        })
    }

    fn picture(&mut self) -> Result<Value> {
        Ok(self.call("Page.captureScreenshot", json!({}))?["data"].take())
    }

    fn errors(&self) -> Vec<String> {
        self.errors.clone()
    }

    fn downloads(&self) -> PathBuf {
        self.folder.path().join("downloads")
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // Closing its pipe lets it end its other processes.
        drop(self.child.stdin.take());
        while self.messages.recv_timeout(Duration::from_secs(10)).is_ok() {}
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
