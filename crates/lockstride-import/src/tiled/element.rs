//! A file of Tiled's as a tree, in the terms of its XML format.

use std::fmt::Write;
use std::str::FromStr;

use quick_xml::escape::escape;

use crate::error::Fallible;

/// Tiled's own have under 20.
const MAX_ATTRIBUTES: usize = 64;

#[derive(Default)]
pub(super) struct Element {
    pub(super) name: String,
    attributes: Vec<(String, String)>,
    pub(super) children: Vec<Element>,
    pub(super) text: String,
}

impl Element {
    pub(super) fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub(super) fn with(mut self, key: &str, value: impl ToString) -> Self {
        self.set(key, value);
        self
    }

    pub(super) fn holding(self, children: Vec<Self>) -> Self {
        Self { children, ..self }
    }

    pub(super) fn get(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    pub(super) fn number<T: FromStr>(&self, key: &str) -> Fallible<T> {
        let text = self.get(key).ok_or_else(|| format!("a {} has no {key}", self.name))?;
        let wrong = |_| format!("the {key} of a {} can't be {text:?}", self.name);
        text.trim().parse().map_err(wrong)
    }

    pub(super) fn take(&mut self, key: &str) -> Option<String> {
        let index = self.attributes.iter().position(|(name, _)| name == key)?;
        Some(self.attributes.swap_remove(index).1)
    }

    pub(super) fn set(&mut self, key: &str, value: impl ToString) {
        self.take(key);
        self.attributes.push((key.into(), value.to_string()));
    }

    /// Sets an attribute whose name comes from a file.
    pub(super) fn add(&mut self, key: &str, value: impl ToString) -> Fallible {
        if self.attributes.len() >= MAX_ATTRIBUTES {
            return Err(format!("a {} has more than {MAX_ATTRIBUTES} attributes", self.name));
        }
        self.set(key, value);
        Ok(())
    }

    pub(super) fn take_children(&mut self, name: &str) -> Vec<Self> {
        self.children.extract_if(.., |child| child.name == name).collect()
    }

    /// Appends it as XML. A name with more than letters is none of Tiled's, and is left out: a
    /// reader might take `x:group` for a `group` that has not been checked.
    pub(super) fn write(&self, xml: &mut String) {
        let is_plain =
            |name: &str| !name.is_empty() && name.bytes().all(|it| it.is_ascii_alphabetic());
        if !is_plain(&self.name) {
            return;
        }
        let _ = write!(xml, "<{}", self.name);
        for (key, value) in self.attributes.iter().filter(|(key, _)| is_plain(key)) {
            let _ = write!(xml, " {key}=\"{}\"", escape(value));
        }
        if self.children.is_empty() && self.text.is_empty() {
            return xml.push_str("/>");
        }
        let _ = write!(xml, ">{}", escape(&self.text));
        self.children.iter().for_each(|child| child.write(xml));
        let _ = write!(xml, "</{}>", self.name);
    }
}
