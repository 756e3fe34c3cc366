//! Reads `.tmx`, `.tsx` and `.tx` into a tree.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::budget::{Budget, check_depth};
use super::element::Element;
use crate::error::Fallible;

pub(super) fn read(text: &str, budget: &mut Budget) -> Fallible<Element> {
    let mut reader = Reader::from_str(text);
    reader.expand_empty_elements(true);
    root(&mut reader, budget).map_err(|cause| {
        let before = text.bytes().take(reader.buffer_position());
        format!("line {}: {cause}", 1 + before.filter(|&byte| byte == b'\n').count())
    })
}

fn root(reader: &mut Reader<&[u8]>, budget: &mut Budget) -> Fallible<Element> {
    let mut open: Vec<Element> = Vec::new();
    loop {
        match (reader.read_event().map_err(malformed)?, open.last_mut()) {
            (Event::Start(tag), _) => {
                open.push(begin(&tag)?);
                check_depth(open.len())?;
            }
            (Event::End(_), _) => match (open.pop(), open.last_mut()) {
                (Some(child), Some(parent)) => adopt(parent, child, budget)?,
                (root, _) => return root.ok_or_else(|| malformed("it starts with an end tag")),
            },
            (Event::Text(text), Some(it)) => it.text += &text.unescape().map_err(malformed)?,
            (Event::CData(text), Some(it)) => it.text += &String::from_utf8_lossy(&text),
            (Event::Eof, Some(it)) => return Err(format!("it ends within a {}", it.name)),
            (Event::Eof, None) => return Err(malformed("it has no element")),
            _ => {}
        }
    }
}

fn begin(tag: &BytesStart<'_>) -> Fallible<Element> {
    let mut element = Element::new(&String::from_utf8_lossy(tag.name().as_ref()));
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(malformed)?;
        let value = attribute.unescape_value().map_err(malformed)?;
        element.add(&String::from_utf8_lossy(attribute.key.as_ref()), value)?;
    }
    Ok(element)
}

/// The oldest encoding has an element for each tile, which would be far too many. They become CSV.
fn adopt(parent: &mut Element, child: Element, budget: &mut Budget) -> Fallible {
    if child.name == "tile" && ["data", "chunk"].contains(&parent.name.as_str()) {
        parent.text.extend([child.get("gid").unwrap_or("0"), ","]);
        return Ok(());
    }
    parent.children.push(child);
    budget.elements.spend(1)
}

fn malformed(error: impl std::fmt::Display) -> String {
    format!("it is not well-formed XML: {error}")
}
