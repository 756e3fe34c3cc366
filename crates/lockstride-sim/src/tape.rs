//! Recording into memory, and playing back without waiting.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use lockstride::{Game, Session, SessionError, Status};

/// Bytes that a session records into. Clones share them.
#[derive(Clone, Default)]
pub struct Tape(Arc<Mutex<Vec<u8>>>);

impl Tape {
    /// What has been written so far.
    pub fn bytes(&self) -> Vec<u8> {
        self.0.lock().expect("no writer panics").clone()
    }
}

impl Write for Tape {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().expect("no writer panics").write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Updates a replay, with no time passing, until it is where it was sent.
pub fn arrive<G: Game>(session: &mut Session<G>) -> Result<(), SessionError> {
    while matches!(session.update(Duration::ZERO)?.status(), Status::Seeking { .. }) {}
    Ok(())
}

/// Plays a replay to its end as a viewer would: every tick that it has, and across its gaps.
pub fn watch<G: Game>(session: &mut Session<G>) -> Result<(), SessionError> {
    let mut now = Duration::ZERO;
    while !session.update(now)?.status().is_over() {
        now += Duration::from_millis(200);
    }
    Ok(())
}
