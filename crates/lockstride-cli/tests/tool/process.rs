//! `lockstride relay` as a process of a test.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use lockstride_net::waiting::eventually;
use lockstride_net::{Carrier, Client, RelayUrl};
use lockstride_proto::{Transport, TransportEvent};

/// A relay's process, killed on drop.
pub(crate) struct Running {
    pub(crate) child: Child,
    pub(crate) url: RelayUrl,
}

impl Running {
    pub(crate) fn start(command: &mut Command) -> Self {
        Self::logging_to(Stdio::null(), command)
    }

    pub(crate) fn logging_to(log: impl Into<Stdio>, command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let json: serde_json::Value = serde_json::from_str(&line).unwrap();
        Self { child, url: json["url"].as_str().unwrap().parse().unwrap() }
    }

    pub(crate) fn get(&self, path: &str) -> String {
        let mut tcp = TcpStream::connect((self.url.host(), self.url.port())).unwrap();
        tcp.write_all(format!("GET {path} HTTP/1.1\r\n\r\n").as_bytes()).unwrap();
        let mut response = String::new();
        tcp.read_to_string(&mut response).unwrap();
        response
    }

    pub(crate) fn metric(&self, name: &str) -> u64 {
        let (page, start) = (self.get("/metrics"), format!("lockstride_relay_{name} "));
        page.lines().find_map(|line| line.strip_prefix(&start)).unwrap().parse().unwrap()
    }

    pub(crate) fn client(&self, carrier: Carrier) -> Client {
        let mut client = Client::new(self.url.clone()).only(carrier);
        client.connect();
        assert_eq!(eventually(|| client.poll()), TransportEvent::Connected);
        client
    }

    #[cfg(unix)]
    pub(crate) fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub(crate) fn exit_code(&mut self) -> Option<i32> {
        eventually(|| self.child.try_wait().unwrap()).code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A relay on a free port, set up by its environment so that a test's flags win.
pub(crate) fn relay(state: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lockstride"));
    command.arg("relay").env("LOCKSTRIDE_STATE", state);
    command.env("LOCKSTRIDE_LISTEN", "127.0.0.1:0").env("LOCKSTRIDE_JSON", "1");
    command.env_remove("AGONES_SDK_HTTP_PORT");
    command
}
