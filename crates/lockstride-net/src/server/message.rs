//! How the process that runs a relay reaches its thread.

use std::sync::mpsc;

use lockstride_proto::RelayMetrics;

use crate::line::FarEnd;

/// Nothing from the network comes this way.
pub(super) enum ThreadMessage {
    Connect(FarEnd),
    Drain,
    Metrics(mpsc::Sender<RelayMetrics>),
    Stop,
    Quit,
}
