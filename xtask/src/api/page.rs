//! Reads declarations out of rustdoc's HTML.

/// The compiler's own, and those of bytemuck, with which a `Column` copies its values.
const UNPROMISED_TRAITS: [&str; 3] = ["StructuralPartialEq", "NoUninit", "TransparentWrapper"];

/// Every item's path and page, from `all.html`.
pub(super) fn index(html: &str) -> Vec<(String, String)> {
    let lists = between(html, r#"<ul class="all-items">"#, "</ul>");
    let links = lists.flat_map(|list| between(list, r#"<a href=""#, "</a>"));
    let links = links.filter_map(|link| link.split_once(r#"">"#));
    links.map(|(file, path)| (text(path), file.to_owned())).collect()
}

/// The `pub use` lines of a module's page.
pub(super) fn re_exports(html: &str) -> Vec<String> {
    let tables = between(html, r#"<dl class="item-table reexports">"#, "</dl>");
    tables.flat_map(|table| between(table, "<code>", "</code>")).map(text).collect()
}

/// The crate whose source the page's item links to, if that was documented too.
pub(super) fn defining_crate(html: &str) -> Option<&str> {
    let heading = between(html, r#"<span class="sub-heading">"#, "</span>").next()?;
    between(heading, "../src/", "/").next()
}

/// An item's declaration, its methods, its traits, and whether it is `Send` and `Sync`.
pub(super) fn members(html: &str) -> Vec<String> {
    let declaration = between(html, r#"<pre class="rust item-decl">"#, "</pre>");
    let mut lines: Vec<String> = declaration.map(without_toggles).flat_map(statements).collect();
    let headers = |id: &str, level: &str| -> Vec<String> {
        let section = html.split_once(&format!(r#"<h2 id="{id}""#)).map_or("", |(_, rest)| rest);
        let section = section.split(r#"<h2 id=""#).next().unwrap_or_default();
        let (open, close) = (format!(r#"<{level} class="code-header">"#), format!("</{level}>"));
        between(section, &open, &close).map(text).collect()
    };
    lines.extend(headers("implementations", "h4"));
    let traits = ["trait-implementations", "foreign-impls", "implementors"];
    let traits = traits.into_iter().flat_map(|id| headers(id, "h3"));
    lines.extend(traits.filter(|line| !UNPROMISED_TRAITS.iter().any(|name| line.contains(name))));
    // Their bounds spell out private fields, which may change.
    let automatic = headers("synthetic-implementations", "h3");
    let automatic = automatic.iter().filter_map(|line| line.split(" where ").next());
    let promised = |line: &&str| line.contains(" Send for ") || line.contains(" Sync for ");
    lines.extend(automatic.filter(promised).map(str::to_owned));
    lines
}

/// Long declarations are folded behind a line like "Show 14 variants".
fn without_toggles(html: &str) -> String {
    let toggles = between(html, "<summary", "</summary>");
    toggles.fold(html.to_owned(), |html, toggle| html.replace(&format!("<summary{toggle}"), ""))
}

/// Splits a declaration so that each field, variant and method has a line.
fn statements(html: String) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for line in html.lines() {
        let (line, depth) = (text(line), unmarked(line).bytes().take_while(|&b| b == b' ').count());
        match lines.last_mut() {
            _ if line.is_empty() || line.starts_with("// ") || depth == 0 && line == "}" => {}
            Some(last) if depth > 4 || line.starts_with(['}', ')']) => *last += &format!(" {line}"),
            _ => lines.push(line),
        }
    }
    lines
}

fn between<'a>(html: &'a str, open: &str, close: &str) -> impl Iterator<Item = &'a str> {
    html.split(open).skip(1).filter_map(move |rest| Some(rest.split_once(close)?.0))
}

/// The words that a reader sees, on one line.
fn text(html: &str) -> String {
    let spaced = unmarked(&html.replace("<div", " <div").replace("</div>", " "));
    let line = spaced.split_whitespace().collect::<Vec<_>>().join(" ");
    line.replace("( ", "(").replace(", )", ")").replace(" ⓘ", "")
}

fn unmarked(html: &str) -> String {
    let mut pieces = html.split('<');
    let first = pieces.next().into_iter();
    let rest = pieces.map(|piece| piece.split_once('>').map_or("", |(_, words)| words));
    let words: String = first.chain(rest).collect();
    [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#39;", "'"), ("&amp;", "&")]
        .iter()
        .fold(words, |words, (entity, character)| words.replace(entity, character))
}
