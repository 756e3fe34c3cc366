//! Renders the Helm chart.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use super::rig::{command, output};
use crate::{conda, shell};

pub(super) const RELEASE: &str = "relays";

const PACKAGES: [&str; 4] = [
    "etcd=3.4.16",
    "kubernetes-client=1.34.3",
    "kubernetes-helm=4.2.0",
    "kubernetes-server=1.34.3",
];

/// One of Kubernetes' programs. It knows nothing of the user's own clusters.
pub(super) fn tool(folder: &Path, name: &str, words: &str) -> Result<Command> {
    let program = conda::prefix("kubernetes-1.34.3", &PACKAGES)?.join("bin").join(name);
    let mut command = command(folder, program, words);
    command.env_clear().env("HOME", folder).env("KUBECONFIG", folder.join("kubeconfig"));
    Ok(command)
}

pub(super) fn folder() -> PathBuf {
    shell::root().join("deploy/chart")
}

/// Its resources, with these `NAME=VALUE,…` set.
pub(super) fn render(work: &Path, values: &str) -> Result<Vec<Value>> {
    let words = format!("template {RELEASE} --set image.repository=lockstride,{values}");
    let yaml = output(tool(work, "helm", &words)?.arg(folder()))?;
    std::fs::write(work.join("rendered.yaml"), yaml)?;
    // Changing nothing, and without a server, this turns YAML into JSON.
    let words = "patch --local --filename rendered.yaml --type merge --patch {} --output json";
    let json = output(&mut tool(work, "kubectl", words)?)?;
    Ok(serde_json::Deserializer::from_str(&json).into_iter().collect::<Result<_, _>>()?)
}

pub(super) fn resource<'a>(resources: &'a [Value], kind: &str) -> Result<&'a Value> {
    let found = resources.iter().find(|resource| resource["kind"] == kind);
    found.with_context(|| format!("the chart has no {kind}"))
}
