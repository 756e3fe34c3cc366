//! A file's description as a web page that stands alone.

use lockstride_replay::{FileError, MatchFile};
use lockstride_session::Desync;

use super::facts::{self, SIDES};
use super::signature::Finding;

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 64em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; margin: 1.5em 0 }
th, td { padding: .25em 1.5em .25em 0; text-align: left; vertical-align: top; overflow-wrap: anywhere }
th { white-space: nowrap }
.fields { width: 100% }
.fields td { font-family: ui-monospace, monospace; border-top: 1px solid #8884 }
.fields td:last-child { color: light-dark(#b3261e, #ff8a80) }
</style>
"#;

pub(super) fn html(file: &MatchFile, problem: Option<&FileError>, signed: &Finding) -> String {
    let kind = file.header().map_or("file".into(), |header| header.kind.to_string());
    let game = file.identity().map_or("Lockstride", |identity| &identity.game);
    let title = escape(&format!("{game}: {kind}"));
    let rows = facts::rows(file, problem, signed).into_iter();
    let rows: String =
        rows.map(|(name, value)| format!("<tr><th>{name}<td>{}\n", escape(&value))).collect();
    let desync = Desync::of(file).as_ref().map(differences).unwrap_or_default();
    format!(
        "{HEAD}<title>{title}</title>\n<h1>{title}</h1>\n{desync}<table>\n{rows}</table>\n</html>\n"
    )
}

fn differences(desync: &Desync) -> String {
    let [kept, repaired] = SIDES.map(|side| desync.side(side));
    let tick = *desync.range().end();
    let rows = desync.differences().iter().map(|field| {
        let [kept, repaired] = SIDES.map(|side| escape(field.value(side)));
        format!("<tr><td>{tick}<td>{}<td>{kept}<td>{repaired}\n", escape(field.path()))
    });
    let remarks =
        desync.remarks().into_iter().map(|remark| format!("<p>{}</p>\n", escape(&remark)));
    format!(
        "{}<table class=\"fields\">\n<tr><th>tick<th>field<th>kept ({kept})<th>repaired ({repaired})\n{}</table>\n",
        remarks.collect::<String>(),
        rows.collect::<String>()
    )
}

/// For an element's content. No text of a file goes into an attribute.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
