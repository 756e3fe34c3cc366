//! Checks requests and answers against the Swagger files of Agones' REST APIs.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::rig::items;

pub(super) struct Schemas(Vec<Value>);

/// One method of one path.
pub(super) struct Operation<'a> {
    document: &'a Value,
    operation: &'a Value,
}

impl Schemas {
    pub(super) fn read(folder: &Path) -> Result<Self> {
        let read = |name| -> Result<Value> {
            let path = folder.join(format!("{name}.swagger.json"));
            let parse = || anyhow::Ok(serde_json::from_slice(&std::fs::read(&path)?)?);
            parse().with_context(|| format!("cannot read {}", path.display()))
        };
        ["sdk", "beta", "allocation"].into_iter().map(read).collect::<Result<_>>().map(Self)
    }

    pub(super) fn operation(&self, method: &str, path: &str) -> Result<Operation<'_>> {
        for document in &self.0 {
            for (template, methods) in document["paths"].as_object().into_iter().flatten() {
                if let Some(operation) = methods.get(method.to_lowercase())
                    && fits(template, path)
                {
                    return Ok(Operation { document, operation });
                }
            }
        }
        bail!("Agones has no such call")
    }
}

impl Operation<'_> {
    pub(super) fn check_request(&self, body: &Value) -> Result<()> {
        match items(&self.operation["parameters"]).iter().find(|it| it["in"] == "body") {
            Some(parameter) => check(self.document, &parameter["schema"], body),
            None if body.is_null() => Ok(()),
            None => bail!("it takes no body"),
        }
    }

    pub(super) fn check_answer(&self, body: &Value) -> Result<()> {
        check(self.document, &self.operation["responses"]["200"]["schema"], body)
    }
}

fn fits(template: &str, path: &str) -> bool {
    let is_alike = |(wanted, part): (&str, &str)| wanted == part || wanted.ends_with('}');
    template.matches('/').count() == path.matches('/').count()
        && template.split('/').zip(path.split('/')).all(is_alike)
}

/// Stricter than Agones, which ignores a field that it doesn't know. `required` is not checked: on
/// counters it names the body itself.
fn check(document: &Value, schema: &Value, value: &Value) -> Result<()> {
    if let Some(pointer) = schema["$ref"].as_str().and_then(|it| it.strip_prefix('#')) {
        return check(document, document.pointer(pointer).context("a $ref leads nowhere")?, value);
    }
    match (schema["type"].as_str().unwrap_or_default(), value) {
        ("object", Value::Object(fields)) => {
            for (name, field) in fields {
                let known = schema["properties"].get(name).or(schema.get("additionalProperties"));
                let known = known.with_context(|| format!("there is no field {name}"))?;
                check(document, known, field).with_context(|| format!("in {name}"))?;
            }
        }
        ("array", Value::Array(list)) => {
            list.iter().try_for_each(|item| check(document, &schema["items"], item))?;
        }
        ("string", Value::String(text)) => {
            ensure!(
                schema["format"] != "int64" || text.parse::<i64>().is_ok(),
                "{value} is no int64"
            );
            let choices = items(&schema["enum"]);
            ensure!(choices.is_empty() || choices.contains(value), "{value} is not in {choices:?}");
        }
        ("integer", _) if value.is_i64() => {}
        ("boolean", Value::Bool(_)) => {}
        (kind, _) => bail!("{value} is no {kind}"),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_a_schema_does_not_allow_is_refused() {
        let body = json!({ "in": "body", "schema": { "$ref": "#/definitions/lamp" } });
        let schemas = Schemas(vec![json!({
            "paths": { "/lamps/{name}": { "put": { "parameters": [body] } } },
            "definitions": { "lamp": { "type": "object", "properties": {
                "watts": { "type": "string", "format": "int64" },
                "modes": { "type": "array", "items": { "type": "string", "enum": ["ON"] } },
            } } },
        })]);
        assert!(schemas.operation("GET", "/lamps/a").is_err());
        assert!(schemas.operation("PUT", "/lamps/a/b").is_err());
        let put = schemas.operation("PUT", "/lamps/a").unwrap();
        put.check_request(&json!({ "watts": "-1", "modes": ["ON"] })).unwrap();
        for wrong in [
            json!({ "watts": 1 }),
            json!({ "watts": "many" }),
            json!({ "volts": "1" }),
            json!({ "modes": ["On"] }),
            Value::Null,
        ] {
            assert!(put.check_request(&wrong).is_err(), "{wrong}");
        }
    }
}
