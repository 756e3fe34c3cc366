//! The REST API of the sidecar that Agones runs beside a game server.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use ureq::Agent;
use ureq::http::{Method, Request};

const PORT_VARIABLE: &str = "AGONES_SDK_HTTP_PORT";
const COUNTER: &str = "rooms";
const COUNTER_PATH: &str = "/v1beta1/counters/rooms";
/// Agones puts `agones.dev/sdk-` before the key.
const URL_KEY: &str = "url";
const URL_ANNOTATION: &str = "agones.dev/sdk-url";
const ALLOCATION_ANNOTATION: &str = "agones.dev/last-allocated";

/// Short, so that a round of slow calls still ends within Agones' 5 s between health pings.
const CALL_TIME: Duration = Duration::from_millis(900);
const MAX_ANSWER_BYTES: u64 = 1024 * 1024;

/// What the relay asks of the sidecar. Tests put a model of Agones in its place.
pub(super) trait Sidecar {
    fn health(&self) -> Result<()>;
    fn ready(&self) -> Result<()>;
    fn shutdown(&self) -> Result<()>;
    fn game_server(&self) -> Result<GameServer>;
    fn publish_url(&self, url: &str) -> Result<()>;
    /// Unlike the `GameServer`, this includes the changes that the sidecar has yet to pass on.
    fn counter(&self) -> Result<Counter>;
    /// By a difference, as the allocator may be adding to it at the same time.
    fn add_to_count(&self, difference: i64) -> Result<()>;
    fn remove_capacity(&self) -> Result<()>;
}

/// What the relay needs of its record in Kubernetes.
#[derive(Clone, Debug, Default)]
pub(super) struct GameServer {
    pub(super) state: State,
    /// Empty until its pod has a node.
    pub(super) address: String,
    pub(super) port: Option<u16>,
    pub(super) url: Option<String>,
    /// Changes with each allocation.
    pub(super) last_allocated: Option<String>,
    pub(super) has_counter: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum State {
    #[default]
    Starting,
    /// Ready, about to be, reserved or unhealthy: nothing for the relay to change.
    Waiting,
    Allocated,
    Ending,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Counter {
    pub(super) count: u32,
    pub(super) capacity: u32,
}

pub(super) struct Rest {
    agent: Agent,
    port: u16,
}

impl Rest {
    /// Agones always sets the variable, so without it there is no sidecar to look for.
    pub(super) fn from_environment() -> Result<Self> {
        let text = std::env::var(PORT_VARIABLE).ok().with_context(|| {
            format!("--agones is for a pod of Agones, which sets {PORT_VARIABLE}; it is not set")
        })?;
        let port = text.trim().parse().ok().filter(|&port| port != 0);
        let port = port.with_context(|| format!("{PORT_VARIABLE} is {text:?}, not a port"))?;
        let config = Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_global(Some(CALL_TIME));
        Ok(Self { agent: config.build().into(), port })
    }

    fn call(&self, method: Method, path: &str, body: Option<Value>) -> Result<Vec<u8>> {
        let request = Request::builder()
            .method(&method)
            .uri(format!("http://127.0.0.1:{}{path}", self.port))
            .header("Content-Type", "application/json");
        let exchange = || {
            let mut response = match body {
                Some(body) => self.agent.run(request.body(body.to_string())?)?,
                None => self.agent.run(request.body(())?)?,
            };
            let answer = response.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_to_vec()?;
            let start = String::from_utf8_lossy(&answer[..answer.len().min(200)]);
            ensure!(response.status().is_success(), "HTTP {}: {start:?}", response.status());
            Ok(answer)
        };
        exchange().with_context(|| format!("{method} {path}"))
    }

    fn tell(&self, method: Method, path: &str, body: Value) -> Result<()> {
        self.call(method, path, Some(body)).map(drop)
    }
}

impl Sidecar for Rest {
    fn health(&self) -> Result<()> {
        self.tell(Method::POST, "/health", json!({}))
    }

    fn ready(&self) -> Result<()> {
        self.tell(Method::POST, "/ready", json!({}))
    }

    fn shutdown(&self) -> Result<()> {
        self.tell(Method::POST, "/shutdown", json!({}))
    }

    fn game_server(&self) -> Result<GameServer> {
        let answer = self.call(Method::GET, "/gameserver", None)?;
        parse_game_server(&answer).context("the answer is no GameServer")
    }

    fn publish_url(&self, url: &str) -> Result<()> {
        self.tell(Method::PUT, "/metadata/annotation", json!({ "key": URL_KEY, "value": url }))
    }

    fn counter(&self) -> Result<Counter> {
        let answer = self.call(Method::GET, COUNTER_PATH, None)?;
        parse_counter(&answer).context("the answer is no counter")
    }

    fn add_to_count(&self, difference: i64) -> Result<()> {
        self.tell(Method::PATCH, COUNTER_PATH, json!({ "countDiff": difference.to_string() }))
    }

    fn remove_capacity(&self) -> Result<()> {
        self.tell(Method::PATCH, COUNTER_PATH, json!({ "capacity": "0" }))
    }
}

// Protobuf's JSON has 64-bit numbers as strings, and may leave out whatever is zero or empty.

#[derive(Deserialize)]
struct Record {
    object_meta: Meta,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Meta {
    deletion_timestamp: Option<String>,
    annotations: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    state: String,
    address: String,
    ports: Vec<Port>,
    counters: BTreeMap<String, IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Port {
    name: String,
    port: u16,
}

#[derive(Deserialize)]
struct CounterRecord {
    count: Option<String>,
    capacity: Option<String>,
}

fn parse_game_server(json: &[u8]) -> Result<GameServer> {
    let Record { object_meta: mut meta, status } = serde_json::from_slice(json)?;
    let state = match status.state.as_str() {
        _ if meta.deletion_timestamp.is_some_and(|time| time != "0") => State::Ending,
        "Shutdown" => State::Ending,
        "" | "PortAllocation" | "Creating" | "Starting" | "Scheduled" => State::Starting,
        "Allocated" => State::Allocated,
        _ => State::Waiting,
    };
    // Agones splits a TCPUDP port into NAME-tcp and NAME-udp, with one number.
    let named = status.ports.iter().find(|port| matches!(&*port.name, "relay" | "relay-udp"));
    Ok(GameServer {
        state,
        port: named.or(status.ports.first()).map(|port| port.port).filter(|&port| port != 0),
        address: status.address,
        url: meta.annotations.remove(URL_ANNOTATION),
        last_allocated: meta.annotations.remove(ALLOCATION_ANNOTATION),
        has_counter: status.counters.contains_key(COUNTER),
    })
}

fn parse_counter(json: &[u8]) -> Result<Counter> {
    let record: CounterRecord = serde_json::from_slice(json)?;
    let number = |text: Option<String>| -> Result<u32> {
        let number: u64 = text.map_or(Ok(0), |text| text.parse())?;
        Ok(number.try_into().unwrap_or(u32::MAX))
    };
    Ok(Counter { count: number(record.count)?, capacity: number(record.capacity)? })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_game_server_is_read_with_or_without_its_empty_fields() {
        let parse = |json: Value| parse_game_server(json.to_string().as_bytes());
        let bare = parse(json!({ "object_meta": {}, "status": {} })).unwrap();
        assert_eq!((bare.state, bare.port, bare.has_counter), (State::Starting, None, false));

        let mut full = json!({
            "object_meta": { "deletion_timestamp": "0", "annotations": { URL_ANNOTATION: "u" } },
            "status": {
                "state": "Allocated", "players": null, "counters": { "rooms": { "count": "1" } },
                "ports": [{ "name": "debug", "port": 1 }, { "name": "relay-udp", "port": 7003 }],
            },
        });
        let read = parse(full.clone()).unwrap();
        assert_eq!((read.state, read.port, read.has_counter), (State::Allocated, Some(7003), true));
        assert_eq!(read.url.as_deref(), Some("u"));
        full["object_meta"]["deletion_timestamp"] = "1700000000".into();
        assert_eq!(parse(full).unwrap().state, State::Ending);
        assert!(parse(json!({ "code": 14 })).is_err());
    }

    #[test]
    fn a_counter_may_be_as_large_as_agones_allows() {
        let counter = parse_counter(br#"{"capacity":"9223372036854775807"}"#).unwrap();
        assert_eq!(counter, Counter { count: 0, capacity: u32::MAX });
        assert!(parse_counter(br#"{"count":"-1"}"#).is_err());
    }
}
