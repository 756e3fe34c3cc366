//! A real nginx that ends TLS on loopback, with a CA of its own.

use std::fs;
use std::net::TcpStream;
use std::path::Path;

use anyhow::Result;

use super::rig::{output, system};
use crate::child::Running;

/// `directives` go into its one server. It leaves `ca.pem` in the folder, and `leaf.pem` and
/// `leaf.key`, which are for 127.0.0.1 and serve a client too.
pub(super) fn start(folder: &Path, port: u16, directives: &str) -> Result<Running> {
    let new = "req -x509 -days 1 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256";
    for rest in [
        "-subj /CN=ca -keyout ca.key -out ca.pem -addext keyUsage=keyCertSign",
        "-subj /CN=leaf -keyout leaf.key -out leaf.pem -CA ca.pem -CAkey ca.key
        -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1",
    ] {
        output(&mut system(folder, "openssl", &format!("{new} {rest}"))?)?;
    }
    let scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|kind| format!("{kind}_temp_path nginx-{kind};"))
        .concat();
    // One process, so that nothing outlives it.
    let config = format!(
        "daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
        http {{
            access_log off; {scratch}
            server {{
                listen 127.0.0.1:{port} ssl;
                ssl_protocols TLSv1.3; ssl_certificate leaf.pem; ssl_certificate_key leaf.key;
                {directives}
            }}
        }}"
    );
    fs::write(folder.join("nginx.conf"), config)?;
    let mut command = system(folder, "nginx", "-e stderr -c nginx.conf -p")?;
    let mut nginx = Running::start("nginx", command.arg(folder))?;
    nginx.wait("listening", |_| Ok(TcpStream::connect(("127.0.0.1", port)).ok()))?;
    Ok(nginx)
}
