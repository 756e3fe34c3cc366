//! A display of a task's own, on Xvfb.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::child::Running;
use crate::shell;

const PACKAGES: [&str; 9] = [
    "xvfb",
    "xdotool",
    "libgl1",
    "libgl1-mesa-dri",
    "libglx-mesa0",
    "libegl1",
    "libxi6",
    "libxkbcommon-x11-0",
    "libxcursor1",
];

pub(super) struct Display {
    /// For `DISPLAY`.
    pub(super) name: String,
    server: Running,
}

impl Display {
    pub(super) fn start() -> Result<Self> {
        ensure!(cfg!(target_os = "linux"), "this case needs Linux, for Xvfb");
        install()?;
        let screen =
            ["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1280x720x24"];
        let mut server = Running::start("display", Command::new("Xvfb").args(screen))?;
        Ok(Self { name: format!(":{}", server.report()?), server })
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        // Killed outright, it would leave its socket behind.
        if self.server.signal("TERM").is_ok() {
            let _ = self.server.succeeds();
        }
    }
}

fn install() -> Result<()> {
    let is_there = if shell::is_on_path("dpkg") {
        Command::new("dpkg").arg("--status").args(PACKAGES).output()?.status.success()
    } else {
        shell::is_on_path("Xvfb") && shell::is_on_path("xdotool")
    };
    if is_there { Ok(()) } else { shell::apt_install(&PACKAGES) }
}
