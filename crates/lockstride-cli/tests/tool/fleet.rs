//! What a fleet needs of a relay. `cargo xtask fleet` takes real ones through a whole life.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::sync::{Arc, Mutex};

use lockstride_net::waiting::eventually;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::process::{Running, relay};

#[test]
fn relays_that_share_read_only_keys_have_one_pin() {
    let state = tempdir().unwrap();
    let make = || {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_lockstride"));
        let output = command.arg("keys").arg(state.path()).assert().success();
        fs::read(str::from_utf8(&output.get_output().stdout).unwrap().trim_end()).unwrap()
    };
    assert_eq!(make(), make());

    // Root may write anywhere, so the folder's time is what shows that nothing was written.
    let before = fs::metadata(state.path()).unwrap().modified().unwrap();
    let [first, second] =
        [(); 2].map(|()| Running::start(&mut relay(state.path())).url.to_string());
    assert_eq!(first.split_once("/key/").unwrap().1, second.split_once("/key/").unwrap().1);
    assert_eq!(fs::metadata(state.path()).unwrap().modified().unwrap(), before);
}

#[test]
fn every_metric_that_the_alerts_and_the_dashboard_name_exists() {
    let names = |text: &str| -> BTreeSet<String> {
        let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
        words.filter(|word| word.starts_with("lockstride_")).map(String::from).collect()
    };
    let state = tempdir().unwrap();
    let page = Running::start(&mut relay(state.path())).get("/metrics");
    let samples: Vec<_> = page.lines().filter(|line| !line.starts_with('#')).collect();
    let served = names(&samples.join("\n"));

    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../deploy/chart/monitoring");
    for file in ["alerts.yaml", "dashboard.json"] {
        let named = names(&fs::read_to_string(folder.join(file)).unwrap());
        assert!(named.len() >= 5, "{file} names {named:?}");
        assert_eq!(named.difference(&served).next(), None, "{file}");
    }
}

/// A sidecar that fails its first requests, and then keeps `record`. It gives its port.
fn start_sidecar(record: Arc<Mutex<Value>>) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for (number, tcp) in listener.incoming().flatten().enumerate() {
            let mut reader = BufReader::new(&tcp);
            let lines = (&mut reader).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let length = head.iter().find_map(|line| line.strip_prefix("content-length: "));
            let body = reader.take(length.map_or(0, |length| length.parse().unwrap()));
            let body: Value = serde_json::from_reader(body).unwrap_or_default();
            if number == 0 {
                continue;
            }
            let mut record = record.lock().unwrap();
            match head.first().and_then(|line| line.split(' ').nth(1)) {
                Some("/ready") => record["status"]["state"] = "Ready".into(),
                Some("/shutdown") => record["status"]["state"] = "Shutdown".into(),
                Some("/metadata/annotation") => {
                    let key = format!("agones.dev/sdk-{}", body["key"].as_str().unwrap());
                    record["object_meta"]["annotations"][key] = body["value"].clone();
                }
                _ => {}
            }
            let status = if number == 1 { "503 Unavailable" } else { "200 OK" };
            let _ = write!(&tcp, "HTTP/1.1 {status}\r\nConnection: close\r\n\r\n{record}");
        }
    });
    port
}

#[test]
fn a_relay_takes_its_address_from_a_stumbling_sidecar_and_ends_when_it_is_deleted() {
    let ports = json!([{ "name": "relay-tcp", "port": 7003 }]);
    let status = json!({ "state": "Scheduled", "address": "relay.test", "ports": ports });
    let record = Arc::new(Mutex::new(json!({ "object_meta": {}, "status": status })));
    let (state, port) = (tempdir().unwrap(), start_sidecar(record.clone()));
    let mut command = relay(state.path());
    command.arg("--agones").env("AGONES_SDK_HTTP_PORT", port.to_string());
    let mut running = Running::start(&mut command);
    assert_eq!((running.url.host(), running.url.port()), ("relay.test", 7003));

    let read = |pointer| record.lock().unwrap().pointer(pointer).cloned().unwrap();
    eventually(|| (read("/status/state") == "Ready").then_some(()));
    assert_eq!(read("/object_meta/annotations/agones.dev~1sdk-url"), running.url.to_string());
    record.lock().unwrap()["object_meta"]["deletion_timestamp"] = "1700000000".into();
    assert_eq!(running.exit_code(), Some(0));
    assert_eq!(read("/status/state"), "Shutdown");
}
