//! A headless Chromium with one tab at a time, worked through its DevTools pipe.

#![allow(clippy::disallowed_methods, reason = "a browser runs in real time")]

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;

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

const PATIENCE: Duration = Duration::from_secs(75);
const POLL: Duration = Duration::from_millis(100);

/// Dropping it closes the browser.
pub(super) struct Chromium {
    child: Child,
    messages: Receiver<Value>,
    calls: u64,
    /// The tab's DevTools session, once there is one.
    tab: Option<Value>,
    /// The exceptions that the page hasn't caught, and what it has logged as errors.
    pub(super) errors: Vec<String>,
    folder: TempDir,
}

impl Chromium {
    pub(super) fn start() -> Result<Self> {
        ensure!(cfg!(unix), "this case gives Chromium its pipe through a Unix shell");
        let program = match PROGRAMS.into_iter().find(|program| shell::is_on_path(program)) {
            Some(program) => program,
            None => shell::apt_install(&[PROGRAMS[0]]).map(|()| PROGRAMS[0])?,
        };
        let folder = TempDir::new()?;
        let mut command = Command::new("sh");
        // It reads descriptor 3, and writes 4.
        command.args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >&2"#, program]).args(FLAGS);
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

    pub(super) fn open(&mut self, link: &str) -> Result<()> {
        let failure = &self.call("Page.navigate", json!({ "url": link }))?["errorText"];
        ensure!(failure.is_null(), "Chromium can't open {link}: {failure}");
        Ok(())
    }

    /// Puts another tab in front.
    pub(super) fn hide(&mut self) -> Result<()> {
        self.new_tab()?;
        self.until("a hidden tab", "document.hidden", |it| it == true).map(drop)
    }

    /// Stops the page's tasks, as a browser does to save power.
    pub(super) fn freeze(&mut self) -> Result<()> {
        self.call("Page.setWebLifecycleState", json!({ "state": "frozen" })).map(drop)
    }

    /// Undoes hiding and freezing.
    pub(super) fn show(&mut self) -> Result<()> {
        self.call("Page.setWebLifecycleState", json!({ "state": "active" }))?;
        self.call("Page.bringToFront", json!({}))?;
        self.until("a visible tab", "document.hidden", |it| it == false).map(drop)
    }

    pub(super) fn screenshot(&mut self, path: &Path) -> Result<()> {
        let picture = self.call("Page.captureScreenshot", json!({}))?;
        let png = BASE64_STANDARD.decode(picture["data"].as_str().unwrap_or_default())?;
        fs::write(path, png).with_context(|| format!("cannot write {}", path.display()))
    }

    /// Waits until a JavaScript expression has a value that `is_reached` accepts, and gives it.
    pub(super) fn until(
        &mut self,
        what: &str,
        expression: &str,
        is_reached: impl Fn(&Value) -> bool,
    ) -> Result<Value> {
        let (start, question) =
            (Instant::now(), json!({ "expression": expression, "returnByValue": true }));
        loop {
            // A question that a reload overtakes fails, and is put again to the new page.
            let answer = self.ask("Runtime.evaluate", question.clone())?;
            let value = &answer["result"]["result"]["value"];
            if answer["error"].is_null() && is_reached(value) {
                return Ok(value.clone());
            }
            let errors = &self.errors;
            ensure!(start.elapsed() < PATIENCE, "waited in vain for {what}: {answer} {errors:#?}");
            thread::sleep(POLL);
        }
    }

    /// Calls a method of the DevTools protocol, and gives its result.
    pub(super) fn call(&mut self, method: &str, params: Value) -> Result<Value> {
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
        self.call("Page.enable", json!({}))?;
        self.call("Runtime.enable", json!({}))?;
        Ok(id)
    }

    fn new_tab(&mut self) -> Result<Value> {
        self.call("Target.createTarget", json!({ "url": "about:blank" }))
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
