//! The log on standard error. A thread of its own writes it, so a slow reader delays no turn.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Level {
    Off,
    Error,
    Warn,
    Info,
    Debug,
}

/// Dropping it writes out the lines that are still waiting, if standard error takes them soon.
pub(super) struct Log {
    queue: Queue,
    finished: Receiver<()>,
}

/// Each write is one line; `None` ends the log.
#[derive(Clone)]
struct Queue {
    lines: SyncSender<Option<Vec<u8>>>,
    dropped: Arc<AtomicU64>,
}

const MAX_WAITING_LINES: usize = 4096;
const FINISH_TIME: Duration = Duration::from_millis(500);

pub(super) fn start(level: Level) -> io::Result<Log> {
    let (lines, waiting) = mpsc::sync_channel(MAX_WAITING_LINES);
    let (running, finished) = mpsc::channel();
    let queue = Queue { lines, dropped: Arc::default() };
    let dropped = queue.dropped.clone();
    std::thread::Builder::new().name("log".into()).spawn(move || {
        while let Ok(Some(line)) = waiting.recv() {
            let _ = io::stderr().write_all(&line);
            if let count @ 1.. = dropped.swap(0, Ordering::Relaxed) {
                let _ =
                    writeln!(io::stderr(), "{count} lines were dropped: the log's reader is slow");
            }
        }
        drop(running);
    })?;

    let level = match level {
        Level::Off => LevelFilter::OFF,
        Level::Error => LevelFilter::ERROR,
        Level::Warn => LevelFilter::WARN,
        Level::Info => LevelFilter::INFO,
        Level::Debug => LevelFilter::DEBUG,
    };
    // The libraries warn about strangers' packets, which anyone could fill the log with.
    let targets =
        Targets::new().with_target("lockstride", level).with_default(level.min(LevelFilter::ERROR));
    let writer = queue.clone();
    let format = tracing_subscriber::fmt::layer()
        .with_target(false)
        .with_ansi(io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none())
        .with_writer(move || writer.clone());
    tracing_subscriber::registry().with(targets).with(format).init();
    Ok(Log { queue, finished })
}

impl Drop for Log {
    fn drop(&mut self) {
        let _ = self.queue.lines.try_send(None);
        let _ = self.finished.recv_timeout(FINISH_TIME);
    }
}

impl Write for Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.lines.try_send(Some(line.to_vec())).is_err() {
            self.dropped.fetch_add(1, Ordering::Relaxed);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
