//! A Firefox worked through its Marionette socket. It needs a display, as it has no WebGL2 when headless.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, anyhow};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::desktop::Point;
use super::display::Display;
use super::driver::{Browser, PATIENCE};
use crate::child::Running;
use crate::shell;

const PROGRAMS: [&str; 2] = ["firefox-esr", "firefox"];

/// Dropping it closes the browser.
pub(crate) struct Firefox {
    process: Running,
    socket: BufReader<TcpStream>,
    calls: u64,
    profile: TempDir,
    _display: Display,
}

impl Firefox {
    pub(crate) fn start() -> Result<Self> {
        let display = Display::start()?;
        let program = match PROGRAMS.into_iter().find(|program| shell::is_on_path(program)) {
            Some(program) => program,
            None => shell::apt_install(&[PROGRAMS[0], "libpci3"]).map(|()| PROGRAMS[0])?,
        };
        let profile = TempDir::new()?;
        let downloads = profile.path().join("downloads");
        fs::create_dir(&downloads)?;
        let own = format!("user_pref(\"browser.download.dir\", {});\n", json!(downloads));
        fs::write(profile.path().join("user.js"), own + include_str!("firefox.prefs"))?;

        let mut command = Command::new("sh");
        command.args([
            "-c",
            r#"exec "$0" "$@" >&2"#,
            program,
            "--marionette",
            "--no-remote",
            "--profile",
        ]);
        command.arg(profile.path()).env("DISPLAY", &display.name).env("HOME", profile.path());
        command.env("MOZ_CRASHREPORTER_DISABLE", "1").env_remove("WAYLAND_DISPLAY");
        let mut process = Running::start("Firefox", &mut command)?;
        let port_file = profile.path().join("MarionetteActivePort");
        let read_port = || fs::read_to_string(&port_file).ok()?.trim().parse::<u16>().ok();
        let port = process.wait("its port", |_| Ok(read_port()))?;
        let socket = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
        socket.set_read_timeout(Some(PATIENCE))?;

        let mut it =
            Self { process, socket: BufReader::new(socket), calls: 0, profile, _display: display };
        // Its greeting.
        it.receive()?;
        it.call("WebDriver:NewSession", json!({ "acceptInsecureCerts": true }))?;
        it.call(
            "WebDriver:SetWindowRect",
            json!({ "x": 0, "y": 0, "width": 1280, "height": 720 }),
        )?;
        Ok(it)
    }

    fn call(&mut self, command: &str, params: Value) -> Result<Value> {
        self.ask(command, params)?.map_err(|error| anyhow!("{command} failed: {error}"))
    }

    fn ask(&mut self, command: &str, params: Value) -> Result<Result<Value, Value>> {
        self.calls += 1;
        let call = json!([0, self.calls, command, params]).to_string();
        self.socket.get_mut().write_all(format!("{}:{call}", call.len()).as_bytes())?;
        let answer = self.receive();
        let mut answer = answer.with_context(|| {
            format!("Firefox didn't answer {command}; it said:\n{}", self.process.said())
        })?;
        // An answer is [1, the call's number, the error, the result].
        Ok(if answer[2].is_null() {
            Ok(answer[3].take())
        } else {
            Err(answer[2]["message"].take())
        })
    }

    /// A message is its length, a colon, and JSON.
    fn receive(&mut self) -> Result<Value> {
        let mut length = Vec::new();
        self.socket.read_until(b':', &mut length)?;
        let length = str::from_utf8(&length)?.trim_end_matches(':').parse()?;
        Ok(serde_json::from_reader(self.socket.by_ref().take(length))?)
    }
}

impl Browser for Firefox {
    fn open(&mut self, link: &str) -> Result<()> {
        self.call("WebDriver:Navigate", json!({ "url": link })).map(drop)
    }

    fn replace_tab(&mut self) -> Result<()> {
        let new = self.call("WebDriver:NewWindow", json!({ "type": "tab" }))?["handle"].take();
        self.call("WebDriver:CloseWindow", json!({}))?;
        self.call("WebDriver:SwitchToWindow", json!({ "handle": new })).map(drop)
    }

    fn evaluate(&mut self, expression: &str) -> Result<Result<Value, Value>> {
        let script = json!({ "script": format!("return {expression}"), "args": [] });
        Ok(self.ask("WebDriver:ExecuteScript", script)?.map(|mut it| it["value"].take()))
    }

    fn click(&mut self, [x, y]: Point) -> Result<()> {
        let actions = json!([
            { "type": "pointerMove", "x": x as i64, "y": y as i64 },
            { "type": "pointerDown", "button": 0 },
            { "type": "pointerUp", "button": 0 },
        ]);
        let mouse = json!({ "type": "pointer", "id": "mouse", "actions": actions });
        self.call("WebDriver:PerformActions", json!({ "actions": [mouse] })).map(drop)
    }

    fn picture(&mut self) -> Result<Value> {
        Ok(self.call("WebDriver:TakeScreenshot", json!({ "full": false }))?["value"].take())
    }

    fn errors(&self) -> Vec<String> {
        // Firefox's own modules log after their names, and a page in quotes.
        let starts = ["console.error: \"", "JavaScript error: http"];
        let is_error = |line: &&str| starts.iter().any(|start| line.starts_with(start));
        self.process.said().lines().filter(is_error).map(String::from).collect()
    }

    fn downloads(&self) -> PathBuf {
        self.profile.path().join("downloads")
    }
}

impl Drop for Firefox {
    fn drop(&mut self) {
        // Quitting ends its other processes too.
        if self.call("Marionette:Quit", json!({})).is_ok() {
            let _ = self.process.end();
        }
    }
}
