//! A code block under the line `<!-- from PATH -->` quotes that file, which is compiled where it lies.
//! Indentation doesn't count, and a line of `// …` stands for any number of lines.

use std::fs;

use crate::tests::{pages, root};

pub(crate) struct Block<'a> {
    pub(crate) language: &'a str,
    /// From the top of the checkout.
    pub(crate) source: Option<&'a str>,
    lines: Vec<&'a str>,
}

pub(crate) fn blocks(page: &str) -> Vec<Block<'_>> {
    let (mut blocks, mut above, mut lines) = (Vec::new(), "", page.lines().map(str::trim));
    while let Some(line) = lines.next() {
        if let Some(language) = line.strip_prefix("```") {
            let source = above.strip_prefix("<!-- from ").and_then(|it| it.strip_suffix(" -->"));
            let lines = lines.by_ref().take_while(|&line| line != "```").collect();
            blocks.push(Block { language, source, lines });
        }
        above = line;
    }
    blocks
}

impl Block<'_> {
    /// The first run of its lines that the file lacks, or has in another order.
    fn misquote(&self, file: &str) -> Option<String> {
        let file: Vec<&str> = file.lines().map(str::trim).collect();
        let mut rest = &file[..];
        for run in self.lines.split(|&line| line == "// …").filter(|run| !run.is_empty()) {
            let Some(start) = rest.windows(run.len()).position(|lines| lines == run) else {
                return Some(run.join("\n"));
            };
            rest = &rest[start + run.len()..];
        }
        None
    }
}

#[test]
fn every_excerpt_is_in_its_file() {
    for (path, text) in pages() {
        for block in blocks(&text) {
            let Some(source) = block.source else { continue };
            let file = fs::read_to_string(root().join(source));
            let file = file.unwrap_or_else(|error| panic!("{path} quotes {source}: {error}"));
            if let Some(lines) = block.misquote(&file) {
                panic!("{path} quotes what {source} doesn't say:\n{lines}");
            }
        }
    }
}

#[test]
fn a_changed_or_reordered_excerpt_is_noticed() {
    let misquote = |quoted: &str| {
        let page = format!("Text.\n<!-- from a.rs -->\n```rust\n{quoted}\n```\n");
        let [block] = &blocks(&page)[..] else { panic!("not one block") };
        assert_eq!((block.language, block.source), ("rust", Some("a.rs")));
        block.misquote("one\n    two\n    three\nfour\n")
    };
    assert_eq!(misquote("two\nthree"), None);
    assert_eq!(misquote("one\n// …\nfour"), None);
    assert_eq!(misquote("one\nthree").as_deref(), Some("one\nthree"));
    assert_eq!(misquote("four\n// …\none").as_deref(), Some("one"));
}
