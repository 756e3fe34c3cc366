//! The case `chart`: a real API server judges what the chart renders. It has no node, and none of
//! Agones' controllers or webhooks.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::chart::{self, RELEASE, tool};
use super::rig::{free_ports, items, output, system};
use crate::archers::card::Card;
use crate::child::Running;

struct Cluster<'a> {
    folder: &'a Path,
    _servers: [Running; 2],
}

pub(super) fn run(schemas: &Path) -> Result<Card> {
    let mut card = Card::new("chart: a Kubernetes API server with Agones' resources");
    let folder = TempDir::new()?;
    let folder = folder.path();
    fs::copy(schemas.join("crds.yaml"), folder.join("crds.yaml"))?;
    let lint = "lint --strict --set image.repository=lockstride";
    output(tool(folder, "helm", lint)?.arg(chart::folder()))?;
    let cluster = Cluster::start(folder)?;
    cluster.kubectl("create --filename crds.yaml")?;
    cluster.kubectl("wait --for condition=Established --timeout 60s crd --all")?;
    cluster.kubectl("label namespace default pod-security.kubernetes.io/enforce=restricted")?;

    let plain = chart::render(folder, "monitoring.dashboard=true")?;
    for kind in ["Fleet", "FleetAutoscaler", "ConfigMap"] {
        card.holds(
            &format!("it accepts the {kind}"),
            cluster.accepts(chart::resource(&plain, kind)?),
        );
    }
    let fleet = chart::resource(&plain, "Fleet")?;
    let template = &fleet["spec"]["template"]["spec"]["template"];
    let mut pod = json!({ "apiVersion": "v1", "kind": "Pod", "spec": template["spec"] });
    pod["metadata"] = template["metadata"].clone();
    pod["metadata"]["name"] = "relay".into();
    card.holds("and its pod, as a restricted one", cluster.accepts(&pod));

    let mut wrong = fleet.clone();
    wrong["spec"]["template"]["spec"]["ports"][0]["protocol"] = "QUIC".into();
    let refusal = cluster.create(&wrong).err().map(|error| error.to_string());
    card.holds("it refuses a wrong protocol", refusal.is_some_and(|why| why.contains("QUIC")));

    let values = "image.repository=lockstride,nodeSelector.pool=relays,tolerations[0].operator=Exists,\
        image.pullSecrets[0].name=registry,relay.extraArgs={--idle-time=30s}";
    let mut install = tool(folder, "helm", &format!("install {RELEASE} --set {values}"))?;
    output(install.arg(chart::folder()))?;
    let stored: Value = cluster.kubectl("get fleets,fleetautoscalers --output json")?.parse()?;
    card.holds("helm installs it, with other values", items(&stored["items"]).len() == 2);

    // The Prometheus operator's resources are not in this cluster.
    let operated = chart::render(folder, "monitoring.operator=true,monitoring.labels.team=games")?;
    let rules = &chart::resource(&operated, "PrometheusRule")?["spec"]["groups"][0]["rules"];
    card.at_least("alerts in the PrometheusRule", items(rules).len() as f64, 1.0);
    let selected = &chart::resource(&operated, "PodMonitor")?["spec"]["selector"]["matchLabels"];
    card.holds("the PodMonitor selects the pod", *selected == template["metadata"]["labels"]);
    Ok(card)
}

impl<'a> Cluster<'a> {
    fn start(folder: &'a Path) -> Result<Self> {
        let [client, peer, api] = free_ports()?;
        let [client, peer] = [client, peer].map(|port| format!("http://127.0.0.1:{port}"));
        let words = format!(
            "--data-dir etcd --listen-client-urls {client} --advertise-client-urls {client}
            --listen-peer-urls {peer} --initial-advertise-peer-urls {peer}
            --initial-cluster default={peer}"
        );
        let mut etcd = Running::start("etcd", &mut tool(folder, "etcd", &words)?)?;
        etcd.wait_for("ready to serve client requests")?;

        output(&mut system(folder, "openssl", "genrsa -out accounts.key 2048")?)?;
        let token = output(&mut system(folder, "openssl", "rand -hex 16")?)?.trim().to_owned();
        fs::write(folder.join("tokens.csv"), format!("{token},xtask,xtask,system:masters\n"))?;
        let words = format!(
            "--etcd-servers {client} --bind-address 127.0.0.1 --advertise-address 127.0.0.1
            --secure-port {api} --cert-dir . --endpoint-reconciler-type none
            --service-cluster-ip-range 192.0.2.0/24 --service-account-issuer https://issuer.test
            --service-account-key-file accounts.key --service-account-signing-key-file accounts.key
            --token-auth-file tokens.csv --authorization-mode RBAC
            --disable-admission-plugins ServiceAccount"
        );
        let mut server =
            Running::start("API server", &mut tool(folder, "kube-apiserver", &words)?)?;
        server.wait_for("Serving securely")?;

        let address = format!("https://127.0.0.1:{api}");
        let cluster = json!({ "server": address, "certificate-authority": "apiserver.crt" });
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "own",
            "contexts": [{ "name": "own", "context": { "cluster": "own", "user": "own" } }],
            "clusters": [{ "name": "own", "cluster": cluster }],
            "users": [{ "name": "own", "user": { "token": token } }],
        });
        fs::write(folder.join("kubeconfig"), config.to_string())?;
        server.wait("being ready", |_| {
            let ask = |words| output(&mut tool(folder, "kubectl", words)?);
            Ok(ask("get --raw /readyz").and_then(|_| ask("get namespace default")).ok())
        })?;
        Ok(Self { folder, _servers: [server, etcd] })
    }

    fn kubectl(&self, words: &str) -> Result<String> {
        output(&mut tool(self.folder, "kubectl", words)?)
    }

    /// An unknown field is an error too.
    fn create(&self, resource: &Value) -> Result<String> {
        fs::write(self.folder.join("resource.json"), resource.to_string())?;
        self.kubectl("create --dry-run=server --validate=strict --filename resource.json")
    }

    fn accepts(&self, resource: &Value) -> bool {
        self.create(resource).inspect_err(|error| eprintln!("{error}")).is_ok()
    }
}
