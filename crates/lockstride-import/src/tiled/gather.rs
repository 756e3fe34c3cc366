//! Reads a map and all that it names, and makes each file safe for the `tiled` crate.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use tiled::Loader;

use super::budget::Budget;
use super::element::Element;
use super::tiles::{self, Block};
use super::{json, tileset, xml};
use crate::ImportError;
use crate::error::Fallible;
use crate::files::{Files, MAX_BYTES, tidy};

#[derive(Default)]
pub(super) struct Gathered {
    /// They name each other by their indexes. Each comes after those that it names, so the map is last.
    documents: Vec<Document>,
    /// The tiles of each tile layer, whose id is its index here.
    pub(super) layers: Vec<Vec<Block>>,
    /// The first global id of each of the map's tilesets.
    pub(super) first_gids: Vec<u32>,
}

/// Before a document's name, it names the map that loads it.
const AS_MAP: &str = "map";

struct Document {
    file: PathBuf,
    role: Role,
    xml: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Map,
    Tileset,
    Template,
    /// The template of a tile's collision shape.
    Shape,
}

impl Role {
    fn root(self) -> &'static str {
        match self {
            Self::Map => "map",
            Self::Tileset => "tileset",
            Self::Template | Self::Shape => "template",
        }
    }
}

impl Gathered {
    pub(super) fn from(
        map: &Path,
        files: &Files,
        budget: &mut Budget,
    ) -> Result<Self, ImportError> {
        let (found, known) = Default::default();
        let mut gatherer = Gatherer { files, budget, bytes_left: MAX_BYTES, found, known };
        gatherer.file(map, Role::Map).map(|_| gatherer.found)
    }

    pub(super) fn load(&self) -> Result<tiled::Map, ImportError> {
        // One loader for all tries, so that its cache parses each file once.
        let mut loader = Loader::with_reader(|path: &Path| self.read(path).map(io::Cursor::new));
        let mut load = |index: usize| loader.load_tmx_map(format!("{AS_MAP}{index}"));
        let last = self.documents.len() - 1;
        load(last).map_err(|error| {
            // The crate's errors don't say which file they are about.
            let first = (0..last).find_map(|index| Some((index, load(index).err()?)));
            let (index, error) = first.unwrap_or((last, error));
            ImportError::new(&self.documents[index].file, error)
        })
    }

    /// A document is named by its index.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let name = path.to_str().unwrap_or_default();
        let index =
            name.trim_start_matches(AS_MAP).parse().ok().filter(|&it| it < self.documents.len());
        let index: usize = index.ok_or(io::ErrorKind::NotFound)?;
        Ok(if name.starts_with(AS_MAP) {
            self.as_map(index)
        } else {
            self.documents[index].xml.clone()
        }
        .into_bytes())
    }

    /// A tileset or a template is loaded by a map that holds nothing else.
    fn as_map(&self, index: usize) -> String {
        let holding = |content: String| {
            let size = r#"width="1" height="1" tilewidth="1" tileheight="1""#;
            format!(r#"<map version="1" orientation="orthogonal" {size}>{content}</map>"#)
        };
        let document = &self.documents[index];
        match document.role {
            Role::Map => document.xml.clone(),
            Role::Tileset => holding(format!(r#"<tileset firstgid="1" source="{index}"/>"#)),
            Role::Template | Role::Shape => {
                holding(format!(r#"<objectgroup><object template="{index}"/></objectgroup>"#))
            }
        }
    }
}

struct Gatherer<'a> {
    files: &'a Files,
    budget: &'a mut Budget,
    bytes_left: usize,
    found: Gathered,
    known: BTreeMap<(PathBuf, Role), usize>,
}

impl Gatherer<'_> {
    /// Gives the index of its document.
    fn file(&mut self, file: &Path, role: Role) -> Result<usize, ImportError> {
        if let Some(&index) = self.known.get(&(file.into(), role)) {
            return Ok(index);
        }
        let root = self.parse(file, role).map_err(|cause| ImportError::new(file, cause))?;
        let index = self.document(root, file, role)?;
        self.known.insert((file.into(), role), index);
        Ok(index)
    }

    fn parse(&mut self, file: &Path, role: Role) -> Fallible<Element> {
        let bytes = self.files.read(file, self.bytes_left)?;
        self.bytes_left -= bytes.len();
        // A byte order mark overrides the encoding.
        let text = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n");
        let root = match text.trim_start().chars().next() {
            Some('<') => xml::read(&text, self.budget)?,
            Some('{') => json::read(&text, role.root(), self.budget)?,
            _ => return Err(format!("it is no Tiled {}: it is neither XML nor JSON", role.root())),
        };
        if root.name != role.root() {
            return Err(format!("it holds a {:?}, and not a Tiled {}", root.name, role.root()));
        }
        Ok(root)
    }

    fn document(
        &mut self,
        mut root: Element,
        file: &Path,
        role: Role,
    ) -> Result<usize, ImportError> {
        let refuse = |cause| ImportError::new(file, cause);
        self.budget.files.spend(1).map_err(refuse)?;
        match role {
            Role::Map => check_map(&mut root).map_err(refuse)?,
            Role::Tileset => tileset::simplify(&mut root),
            Role::Template => {}
            Role::Shape => drop(root.take_children("tileset")),
        }
        // The crate needs a tileset before what uses it.
        root.children.sort_by_key(|child| child.name != "tileset");
        for tileset in &mut root.children {
            if tileset.name == "tileset" && role != Role::Tileset {
                self.refer_to_tileset(tileset, file, role)?;
            }
        }
        self.check_within(&mut root, file, role)?;
        let mut xml = String::new();
        root.write(&mut xml);
        self.found.documents.push(Document { file: file.into(), role, xml });
        Ok(self.found.documents.len() - 1)
    }

    /// One that is embedded becomes a document too.
    fn refer_to_tileset(
        &mut self,
        tileset: &mut Element,
        file: &Path,
        role: Role,
    ) -> Result<(), ImportError> {
        let refuse = |cause| ImportError::new(file, cause);
        let first_gid: u32 = tileset.number("firstgid").map_err(refuse)?;
        let index = match tileset.get("source") {
            Some(source) => {
                self.budget.files.spend(1).map_err(refuse)?;
                self.file(&beside(file, source).map_err(refuse)?, Role::Tileset)?
            }
            None => self.document(std::mem::take(tileset), file, Role::Tileset)?,
        };
        *tileset = Element::new("tileset").with("firstgid", first_gid).with("source", index);
        self.found.first_gids.extend((role == Role::Map).then_some(first_gid));
        Ok(())
    }

    fn check_within(
        &mut self,
        parent: &mut Element,
        file: &Path,
        role: Role,
    ) -> Result<(), ImportError> {
        let refuse = |cause| ImportError::new(file, cause);
        let has_size = |image: &Element| image.get("width").and(image.get("height")).is_some();
        let is_tile = parent.name == "tile";
        parent.children.retain(|child| match child.name.as_str() {
            "image" => is_tile && has_size(child),
            name => !["imagelayer", "animation", "text"].contains(&name),
        });
        for child in &mut parent.children {
            match child.name.as_str() {
                "image" => child.set("source", ""),
                "layer" => self.take_tiles(child).map_err(refuse)?,
                "object" => self.refer_to_template(child, file, role)?,
                // A game gets each value as it is written, and the crate would refuse an empty colour.
                "property" | "item" if !matches!(child.get("type"), Some("class" | "list")) => {
                    child.take("type");
                }
                _ => {}
            }
            self.check_within(child, file, role)?;
        }
        Ok(())
    }

    fn take_tiles(&mut self, layer: &mut Element) -> Fallible {
        let blocks = tiles::take(layer, self.budget).map_err(|cause| {
            format!("the layer {:?}: {cause}", layer.get("name").unwrap_or_default())
        })?;
        layer.set("id", self.found.layers.len());
        self.found.layers.push(blocks);
        Ok(())
    }

    fn refer_to_template(
        &mut self,
        object: &mut Element,
        file: &Path,
        role: Role,
    ) -> Result<(), ImportError> {
        let refuse = |cause| ImportError::new(file, cause);
        // Tiled 1.9 alone writes `class`, over which the crate would put a template's `type`.
        if let Some(class) = object.take("class") {
            object.set("type", class);
        }
        let Some(template) = object.take("template") else { return Ok(()) };
        // So no files can name each other in a circle.
        let role = match role {
            Role::Map => Role::Template,
            Role::Tileset => Role::Shape,
            _ => return Err(refuse("a template within a template is not supported".into())),
        };
        let index = self.file(&beside(file, &template).map_err(refuse)?, role)?;
        object.set("template", index);
        self.budget.copied_bytes.spend(self.found.documents[index].xml.len() as u64).map_err(refuse)
    }
}

fn beside(file: &Path, name: &str) -> Fallible<PathBuf> {
    let name = name.replace('\\', "/");
    // Windows would sign in to that machine.
    if name.starts_with("//") || name.starts_with("/??/") {
        return Err(format!("it names {name:?}, which is on another machine: copy that beside it"));
    }
    Ok(tidy(&file.with_file_name(name)))
}

fn check_map(map: &mut Element) -> Fallible {
    map.set("version", 1);
    match map.get("orientation") {
        Some("orthogonal" | "isometric") => Ok(()),
        Some(other) => Err(format!(
            "its orientation is {other}: only orthogonal and isometric maps are supported"
        )),
        None => Err("it is no Tiled map: it has no orientation".into()),
    }
}
