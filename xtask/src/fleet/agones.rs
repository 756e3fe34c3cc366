//! A stand-in for Agones: a sidecar for each relay, and the allocator, each on a port of its own.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value, json};

use super::rig::{items, text};
use super::schemas::Schemas;

#[derive(Clone)]
pub(super) struct Agones {
    schemas: Arc<Schemas>,
    cluster: Arc<Mutex<Cluster>>,
}

#[derive(Default)]
pub(super) struct Cluster {
    pub(super) servers: Vec<GameServer>,
    /// How many calls have been checked against the schemas, and what was wrong with any.
    pub(super) calls: u32,
    pub(super) faults: Vec<String>,
}

pub(super) struct GameServer {
    pub(super) sidecar: Sidecar,
    /// Each that it has been in.
    pub(super) states: Vec<&'static str>,
    pub(super) count: i64,
    pub(super) capacity: i64,
    pub(super) pings: u32,
    pub(super) annotations: Map<String, Value>,
    labels: Value,
    port_name: String,
    port: u16,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sidecar {
    /// It closes each connection unanswered.
    Gone,
    Failing,
    Working,
}

struct Request {
    method: String,
    path: String,
    body: Value,
}

/// A status and a body, or nothing at all.
type Answer = Option<(u16, Value)>;

impl Agones {
    pub(super) fn new(schemas: Schemas) -> Self {
        Self { schemas: Arc::new(schemas), cluster: Arc::default() }
    }

    pub(super) fn cluster(&self) -> MutexGuard<'_, Cluster> {
        self.cluster.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds a game server of this Fleet on `port`, and gives the port of its sidecar.
    pub(super) fn add_server(&self, fleet: &Value, port: u16) -> Result<u16> {
        let template = &fleet["spec"]["template"];
        let mut labels = template["metadata"]["labels"].clone();
        labels["agones.dev/fleet"] = fleet["metadata"]["name"].clone();
        let capacity = template["spec"]["counters"]["rooms"]["capacity"].as_i64();
        let mut cluster = self.cluster();
        let index = cluster.servers.len();
        cluster.servers.push(GameServer {
            sidecar: Sidecar::Gone,
            states: vec!["Scheduled"],
            count: 0,
            capacity: capacity.context("the Fleet has no counter of rooms")?,
            pings: 0,
            annotations: Map::new(),
            labels,
            port_name: text(&template["spec"]["ports"][0]["name"])?.into(),
            port,
        });
        self.listen(move |cluster, request| cluster.servers[index].answer(request))
    }

    pub(super) fn start_allocator(&self) -> Result<u16> {
        self.listen(|cluster, request| {
            ensure!(request.path == "/gameserverallocation", "that is for a sidecar");
            cluster.allocate(&request.body)
        })
    }

    fn listen(
        &self,
        answer: impl Fn(&mut Cluster, &Request) -> Result<Answer> + Send + 'static,
    ) -> Result<u16> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let (agones, port) = (self.clone(), listener.local_addr()?.port());
        std::thread::spawn(move || {
            for mut tcp in listener.incoming().flatten() {
                let Ok(request) = read_request(&tcp) else { continue };
                let mut cluster = agones.cluster();
                cluster.calls += 1;
                match agones.checked(&request, || answer(&mut cluster, &request)) {
                    Ok(Some((status, body))) => {
                        let _ =
                            write!(tcp, "HTTP/1.1 {status} -\r\nConnection: close\r\n\r\n{body}");
                    }
                    Ok(None) => {}
                    Err(fault) => {
                        cluster
                            .faults
                            .push(format!("{} {}: {fault:#}", request.method, request.path));
                    }
                }
            }
        });
        Ok(port)
    }

    /// The stand-in's own answers have to fit the schemas too.
    fn checked(
        &self,
        request: &Request,
        answer: impl FnOnce() -> Result<Answer>,
    ) -> Result<Answer> {
        let operation = self.schemas.operation(&request.method, &request.path)?;
        operation.check_request(&request.body)?;
        let answer = answer()?;
        if let Some((200, body)) = &answer {
            operation.check_answer(body).context("the stand-in's answer")?;
        }
        Ok(answer)
    }
}

impl Cluster {
    /// The fullest game server that the first selector with any match has.
    fn allocate(&mut self, request: &Value) -> Result<Answer> {
        let chosen = items(&request["gameServerSelectors"]).iter().find_map(|selector| {
            let fitting = self.servers.iter().enumerate().filter(|(_, it)| it.fits(selector));
            fitting.min_by_key(|(_, it)| it.capacity - it.count).map(|(index, _)| index)
        });
        let Some(index) = chosen else { return Ok(Some((429, json!({ "code": 8 })))) };
        let server = &mut self.servers[index];
        let action = &request["counters"]["rooms"];
        ensure!(action["action"] == "Increment", "an allocation must count its room");
        server.count = server.capacity.min(server.count + number(&action["amount"]).unwrap_or(0));
        server.enter("Allocated");
        server
            .annotations
            .insert("agones.dev/last-allocated".into(), self.calls.to_string().into());
        let answer = json!({
            "gameServerName": format!("relay-{index}"),
            "address": "127.0.0.1",
            "ports": server.ports(),
            "metadata": { "labels": server.labels, "annotations": server.annotations },
        });
        Ok(Some((200, answer)))
    }
}

impl GameServer {
    pub(super) fn state(&self) -> &'static str {
        self.states[self.states.len() - 1]
    }

    fn enter(&mut self, state: &'static str) {
        self.states.push(state);
        self.states.dedup();
    }

    fn fits(&self, selector: &Value) -> bool {
        let state = selector["gameServerState"].as_str().unwrap_or("READY");
        let mut labels = selector["matchLabels"].as_object().into_iter().flatten();
        let wanted = number(&selector["counters"]["rooms"]["minAvailable"]).unwrap_or(0);
        self.state().eq_ignore_ascii_case(state)
            && labels.all(|(key, value)| self.labels[key] == *value)
            && self.capacity - self.count >= wanted
    }

    fn answer(&mut self, request: &Request) -> Result<Answer> {
        match self.sidecar {
            Sidecar::Gone => return Ok(None),
            Sidecar::Failing => return Ok(Some((503, json!({ "code": 14 })))),
            Sidecar::Working => {}
        }
        let body = &request.body;
        match request.path.as_str() {
            "/health" => self.pings += 1,
            "/ready" => self.enter("Ready"),
            "/shutdown" => self.enter("Shutdown"),
            "/metadata/annotation" => {
                let key = format!("agones.dev/sdk-{}", text(&body["key"])?);
                self.annotations.insert(key, body["value"].clone());
            }
            "/gameserver" => return Ok(Some((200, self.record()))),
            "/v1beta1/counters/rooms" => {
                self.capacity = number(&body["capacity"]).unwrap_or(self.capacity);
                let count = number(&body["count"]).unwrap_or(self.count.min(self.capacity));
                let count = count + number(&body["countDiff"]).unwrap_or(0);
                ensure!((0..=self.capacity).contains(&count), "the count {count} is out of range");
                self.count = count;
                return Ok(Some((200, self.counter())));
            }
            _ => bail!("the stand-in doesn't know that call"),
        }
        Ok(Some((200, json!({}))))
    }

    fn record(&self) -> Value {
        json!({
            "object_meta": { "deletion_timestamp": "0", "annotations": self.annotations },
            "status": {
                "state": self.state(),
                "address": "127.0.0.1",
                "ports": self.ports(),
                "counters": { "rooms": self.counter() },
            },
        })
    }

    fn ports(&self) -> Value {
        let port =
            |kind| json!({ "name": format!("{}-{kind}", self.port_name), "port": self.port });
        json!([port("tcp"), port("udp")])
    }

    fn counter(&self) -> Value {
        json!({ "count": self.count.to_string(), "capacity": self.capacity.to_string() })
    }
}

fn number(value: &Value) -> Option<i64> {
    value.as_str()?.parse().ok()
}

fn read_request(tcp: &TcpStream) -> Result<Request> {
    tcp.set_read_timeout(Some(Duration::from_secs(5)))?;
    let mut reader = BufReader::new(tcp.take(64 * 1024));
    let lines = (&mut reader).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let mut words = head.first().context("there is no request")?.split(' ').map(String::from);
    let (method, path) = words.next().zip(words.next()).context("there is no path")?;
    let length = head
        .iter()
        .find_map(|line| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok());
    let body = serde_json::from_reader(reader.take(length.unwrap_or(0))).unwrap_or_default();
    Ok(Request { method, path, body })
}
