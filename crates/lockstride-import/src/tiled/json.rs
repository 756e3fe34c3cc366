//! Reads `.tmj`, `.tsj` and `.tj` into the tree that the same file in XML would give.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::budget::{Budget, check_depth};
use super::element::Element;
use crate::error::Fallible;

/// Their values are not parsed yet, so that a layer's tiles stay text.
type Fields<'a> = BTreeMap<String, &'a RawValue>;

/// Tiled before 1.0 doesn't say what a file holds, so it is taken to be what is `expected`.
pub(super) fn read(text: &str, expected: &str, budget: &mut Budget) -> Fallible<Element> {
    let whole = serde_json::from_str(text).map_err(|error| format!("it is not JSON: {error}"))?;
    let mut root = Reader { budget, depth: 0 }.element(expected, whole)?;
    root.name = root.take("type").unwrap_or(root.name);
    Ok(root)
}

struct Reader<'a> {
    budget: &'a mut Budget,
    depth: usize,
}

impl Reader<'_> {
    fn element(&mut self, name: &str, value: &RawValue) -> Fallible<Element> {
        self.within(|reader| {
            let mut element = Element::new(name);
            for (key, value) in fields(value, name)? {
                reader.field(&mut element, &key, value)?;
            }
            match name {
                "layer" => finish_layer(&mut element),
                "tile" => finish_tile(&mut element),
                _ => {}
            }
            Ok(element)
        })
    }

    fn within(&mut self, read: impl FnOnce(&mut Self) -> Fallible<Element>) -> Fallible<Element> {
        self.depth += 1;
        check_depth(self.depth)?;
        self.budget.elements.spend(1)?;
        let element = read(self);
        self.depth -= 1;
        element
    }

    fn field(&mut self, element: &mut Element, key: &str, value: &RawValue) -> Fallible {
        let text = value.get();
        let mut each = |name: &str| -> Fallible<Vec<Element>> {
            items(value, key)?.into_iter().map(|item| self.element(name, item)).collect()
        };
        let children = match key {
            _ if text == "null" => Vec::new(),
            "tiles" | "tileproperties" if text.starts_with('{') => {
                let hint =
                    "its tileset is in the JSON of Tiled before 1.2: open it in Tiled, and save it";
                return if fields(value, key)?.is_empty() { Ok(()) } else { Err(hint.into()) };
            }
            "layers" | "tilesets" | "tiles" | "objects" | "chunks" => each(&key[..key.len() - 1])?,
            "colors" => each("wangcolor")?,
            "edgecolors" => each("wangedgecolor")?,
            "cornercolors" => each("wangcornercolor")?,
            "wangtiles" => each("wangtile")?,
            "wangsets" => vec![Element::new(key).holding(each("wangset")?)],
            "terrains" => vec![Element::new("terraintypes").holding(each("terrain")?)],
            "tileset" | "object" | "objectgroup" | "grid" | "tileoffset" => {
                vec![self.element(key, value)?]
            }
            "properties" => vec![self.properties(value)?],
            "ellipse" | "point" if text == "true" => vec![Element::new(key)],
            "polygon" | "polyline" => {
                let pair = |it: &Element| {
                    [it.get("x"), it.get("y")].map(Option::unwrap_or_default).join(",")
                };
                let points: Vec<_> = each("point")?.iter().map(pair).collect();
                vec![Element::new(key).with("points", points.join(" "))]
            }
            "data" => {
                element.text =
                    scalar(value).unwrap_or_else(|| text.trim_matches(['[', ']']).into());
                Vec::new()
            }
            "wangid" | "terrain" => {
                return element.add(key, text.replace(|it: char| !"0123456789,-".contains(it), ""));
            }
            _ if text == "true" || text == "false" => {
                return element.add(key, u8::from(text == "true"));
            }
            _ => return scalar(value).map_or(Ok(()), |value| element.add(key, value)),
        };
        element.children.extend(children);
        Ok(())
    }

    /// A list of them, or as a class and old files have them, an object.
    fn properties(&mut self, value: &RawValue) -> Fallible<Element> {
        let mut all = Element::new("properties");
        let named: Vec<_> = if value.get().starts_with('{') {
            fields(value, "class")?.into_iter().collect()
        } else {
            items(value, "properties")?.into_iter().map(name_and_value).collect::<Fallible<_>>()?
        };
        for (name, value) in named {
            all.children.push(self.property("property", value)?.with("name", name));
        }
        Ok(all)
    }

    fn property(&mut self, tag: &str, value: &RawValue) -> Fallible<Element> {
        self.within(|reader| {
            let element = Element::new(tag);
            if let Some(text) = scalar(value) {
                return Ok(element.with("value", text));
            }
            if value.get().starts_with('{') {
                return Ok(element.with("type", "class").holding(vec![reader.properties(value)?]));
            }
            let list = items(value, "list")?.into_iter();
            let list = list.map(|item| reader.property("item", name_and_value(item)?.1));
            Ok(element.with("type", "list").holding(list.collect::<Fallible<_>>()?))
        })
    }
}

fn finish_layer(layer: &mut Element) {
    match layer.take("type").filter(|kind| kind != "tilelayer") {
        Some(kind) => layer.name = kind,
        None => {
            let mut data = Element::new("data").holding(layer.take_children("chunk"));
            data.text = std::mem::take(&mut layer.text);
            for key in ["encoding", "compression"] {
                data.set(key, layer.take(key).unwrap_or_default());
            }
            layer.children.push(data);
        }
    }
}

fn finish_tile(tile: &mut Element) {
    if let Some((width, height)) = tile.take("imagewidth").zip(tile.take("imageheight")) {
        tile.children.push(Element::new("image").with("width", width).with("height", height));
    }
}

fn name_and_value(property: &RawValue) -> Fallible<(String, &RawValue)> {
    let fields = fields(property, "property")?;
    let name = fields.get("name").and_then(|name| scalar(name)).unwrap_or_default();
    let value = fields.get("value").ok_or_else(|| format!("the property {name:?} has no value"))?;
    Ok((name, value))
}

fn fields<'a>(value: &'a RawValue, what: &str) -> Fallible<Fields<'a>> {
    serde_json::from_str(value.get()).map_err(|_| format!("a {what} must be a JSON object"))
}

fn items<'a>(value: &'a RawValue, what: &str) -> Fallible<Vec<&'a RawValue>> {
    serde_json::from_str(value.get()).map_err(|_| format!("{what:?} must be a JSON array"))
}

/// A string's text, or a number or a truth as it is written.
fn scalar(value: &RawValue) -> Option<String> {
    let text = value.get();
    let is_compound = text.starts_with(['[', '{']);
    (!is_compound).then(|| serde_json::from_str(text).unwrap_or_else(|_| text.into()))
}
