//! The relay's metrics in Prometheus's text format.

use std::fmt::Display;

use lockstride_proto::LatenessHistogram;

use super::hub::Hub;
use crate::Carrier;

pub(super) const CONTENT_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

const PREFIX: &str = "lockstride_relay_";

#[derive(Default)]
struct Text(String);

pub(super) fn render(hub: &Hub) -> String {
    let (relay, counts) = (hub.metrics(), hub.counts());
    let mut text = Text::default();
    for (name, value, help) in [
        ("rooms", relay.rooms, "Rooms, lobbies included."),
        ("matches", relay.matches, "Rooms whose match is being played."),
        ("connections", relay.connections, "Open connections."),
        ("draining", hub.is_draining().into(), "1 while new rooms are refused."),
    ] {
        text.describe(name, "gauge", help);
        text.sample(name, value);
    }
    text.describe("carrier_connections", "gauge", "Connections by what they run over.");
    for (carrier, label) in [
        (Some(Carrier::WebTransport), "webtransport"),
        (Some(Carrier::WebSocket), "websocket"),
        (None, "local"),
    ] {
        let guests = counts.guests.get(&carrier).unwrap_or(&0);
        text.sample(&format!("carrier_connections{{carrier=\"{label}\"}}"), guests);
    }
    for (name, value, help) in [
        ("connections_opened_total", counts.admitted, "Connections that finished a handshake."),
        ("turns_sealed_total", relay.turns_sealed, "Turns sealed."),
        ("commands_sealed_total", relay.commands_sealed, "Commands sealed."),
        ("received_bytes_total", relay.bytes_received, "Protocol bytes received."),
        ("sent_bytes_total", relay.bytes_sent, "Protocol bytes sent."),
        ("refusals_total", relay.refusals, "Connections refused or thrown out."),
        ("desyncs_total", relay.desyncs, "Peers with another hash than the majority."),
        ("disputes_total", relay.disputes, "Matches that have become disputed."),
        ("moves_total", relay.moves, "Matches handed on to a fallback."),
        ("rebuilds_total", relay.rebuilds, "Matches rebuilt from their peers."),
        ("handshakes_failed_total", counts.failed_handshakes, "Handshakes that were not finished."),
        (
            "handshakes_refused_total",
            hub.gate().refused(),
            "Handshakes beyond those allowed at once.",
        ),
        ("backlog_closes_total", counts.overflows, "Connections closed for not reading."),
    ] {
        text.describe(name, "counter", help);
        text.sample(name, value);
    }
    text.lateness(&relay.turn_lateness);
    text.0
}

impl Text {
    fn lateness(&mut self, histogram: &LatenessHistogram) {
        let name = "turn_lateness_seconds";
        self.describe(name, "histogram", "How long after its time each realtime turn was sealed.");
        for (bound, turns) in histogram.buckets() {
            self.sample(&format!("{name}_bucket{{le=\"{}\"}}", bound.as_secs_f64()), turns);
        }
        self.sample(&format!("{name}_bucket{{le=\"+Inf\"}}"), histogram.count());
        self.sample(&format!("{name}_sum"), histogram.sum().as_secs_f64());
        self.sample(&format!("{name}_count"), histogram.count());
    }

    fn describe(&mut self, name: &str, kind: &str, help: &str) {
        self.0 += &format!("# HELP {PREFIX}{name} {help}\n# TYPE {PREFIX}{name} {kind}\n");
    }

    fn sample(&mut self, series: &str, value: impl Display) {
        self.0 += &format!("{PREFIX}{series} {value}\n");
    }
}
