//! The case `monitoring`: a real Prometheus runs the alert rules and the dashboard's queries.

use std::fs;

use anyhow::Result;
use serde_json::{Value, json};

use super::chart;
use super::rig::{Rig, command, free_ports, items, output, system, text};
use crate::archers::card::Card;
use crate::child::Running;
use crate::conda;

pub(super) fn run(rig: &Rig) -> Result<Card> {
    let mut card = Card::new("monitoring: Prometheus scrapes a relay");
    let (work, files) = (rig.folder.path(), chart::folder().join("monitoring"));
    let program =
        conda::prefix("prometheus-2.34.0", &["prometheus=2.34.0"])?.join("bin/prometheus");
    let [relay_port, port] = free_ports()?;
    let (relay, _) = rig.relay(relay_port, "")?;
    let targets = json!([{ "targets": [format!("127.0.0.1:{relay_port}")] }]);
    let config = json!({
        "global": { "scrape_interval": "1s", "evaluation_interval": "1s" },
        "rule_files": [files.join("alerts.yaml")],
        "scrape_configs": [{ "job_name": "relays", "static_configs": targets }],
    });
    fs::write(rig.path("prometheus.yml"), config.to_string())?;
    let words = format!("--web.listen-address 127.0.0.1:{port}");
    let mut prometheus = Running::start("Prometheus", &mut command(work, program, &words))?;
    prometheus.wait_for("ready to receive web requests")?;

    let ask = |path: &str, query: &str| -> Result<Value> {
        let words =
            format!("--silent --get http://127.0.0.1:{port}/api/v1/{path} --data-urlencode");
        let answer = output(system(work, "curl", &words)?.arg(format!("query={query}")))?;
        Ok(answer.parse::<Value>()?["data"].take())
    };
    let has_series = |query: &str| anyhow::Ok(!items(&ask("query", query)?["result"]).is_empty());
    prometheus.wait("two scrapes", |_| {
        Ok(has_series("rate(lockstride_relay_turns_sealed_total[1m])")?.then_some(()))
    })?;

    let dashboard: Value = fs::read_to_string(files.join("dashboard.json"))?.parse()?;
    let (mut answered, mut empty) = (0, 0);
    for target in items(&dashboard["panels"]).iter().flat_map(|panel| items(&panel["targets"])) {
        let query = text(&target["expr"])?.replace("$instance", ".*");
        if has_series(&query.replace("$__rate_interval", "1m"))? {
            answered += 1;
        } else {
            eprintln!("there is no answer to {query}");
            empty += 1;
        }
    }
    card.at_least("the dashboard's queries with an answer", f64::from(answered), 1.0);
    card.at_most("and without", f64::from(empty), 0.0);

    let rules = ask("rules", "")?["groups"][0]["rules"].take();
    let is_quiet = |rule: &&Value| rule["health"] == "ok" && rule["state"] == "inactive";
    let quiet = items(&rules).iter().filter(is_quiet).count();
    card.at_least(
        "alerts that run, and are quiet",
        quiet as f64,
        items(&rules).len().max(1) as f64,
    );
    drop(relay);
    let noticed = prometheus.wait("an alert", |_| {
        Ok(has_series(r#"ALERTS{alertname="LockstrideNoRelays"}"#)?.then_some(()))
    });
    card.holds("one notices when the relay is gone", noticed.is_ok());
    Ok(card)
}
