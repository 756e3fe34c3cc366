//! Brings a tileset of any age into the form that the `tiled` crate reads.

use super::element::Element;

/// The class that marks a tileset whose collision shapes were drawn on an isometric grid.
pub(super) const ISOMETRIC_GRID: &str = "isometric";

pub(super) fn simplify(tileset: &mut Element) {
    // Only the tiles that say something are needed.
    tileset.set("tilecount", 0);
    tileset.set("columns", 1);
    let grids = tileset.take_children("grid");
    let is_isometric = grids.iter().any(|grid| grid.get("orientation") == Some("isometric"));
    tileset.set("type", if is_isometric { ISOMETRIC_GRID } else { "" });

    let lists = tileset.children.iter_mut().filter(|child| child.name == "wangsets");
    lists
        .flat_map(|list| &mut list.children)
        .filter(|set| set.get("type").is_none())
        .for_each(renew);
    let terrains = tileset.take_children("terraintypes").into_iter().flat_map(|it| it.children);
    let mut set: Vec<_> = terrains.map(as_wang_colour).collect();
    if !set.is_empty() {
        set.extend(tileset.children.iter().filter_map(as_wang_tile));
        let set = Element::new("wangset").holding(set).with("type", "corner");
        let set = set.with("name", "").with("tile", -1);
        tileset.children.push(Element::new("wangsets").holding(vec![set]));
    }
}

/// Tiled before 1.5 has terrains in place of Wang sets, and the crate doesn't read those.
fn as_wang_colour(mut terrain: Element) -> Element {
    terrain.name = "wangcolor".into();
    terrain.with("color", "#000000").with("tile", -1).with("probability", 1)
}

fn as_wang_tile(tile: &Element) -> Option<Element> {
    let colour = |index: &str| index.parse::<u8>().map_or(0, |index| index.saturating_add(1));
    let corners: Vec<_> = tile.get("terrain")?.split(',').map(colour).collect();
    let [top_left, top_right, bottom_left, bottom_right] = corners[..] else { return None };
    let id = format!("0,{top_right},0,{bottom_right},0,{bottom_left},0,{top_left}");
    Some(Element::new("wangtile").with("tileid", tile.get("id")?).with("wangid", id))
}

/// A Wang set from before 1.5 counts the colours of sides and of corners apart, and in XML writes a
/// tile's as hexadecimal digits, from the last.
fn renew(set: &mut Element) {
    let (sides, corners) =
        (set.take_children("wangedgecolor"), set.take_children("wangcornercolor"));
    set.children.retain(|tile| {
        ["hflip", "vflip", "dflip"].iter().all(|flip| matches!(tile.get(flip), None | Some("0")))
    });
    for tile in &mut set.children {
        let Some(id) = tile.take("wangid") else { continue };
        let colours: Vec<usize> = match id.strip_prefix("0x") {
            Some(hex) => format!("{hex:0>8}")
                .chars()
                .rev()
                .take(8)
                .filter_map(|it| Some(it.to_digit(16)? as usize))
                .collect(),
            None => id
                .split(',')
                .take(8)
                .filter_map(|it| it.parse::<u8>().ok().map(usize::from))
                .collect(),
        };
        let shifts = [0, sides.len()].into_iter().cycle();
        let renumbered =
            colours.into_iter().zip(shifts).map(|(it, shift)| if it == 0 { 0 } else { it + shift });
        tile.set("wangid", renumbered.map(|it| it.to_string()).collect::<Vec<_>>().join(","));
    }
    set.children.extend(sides.into_iter().chain(corners).map(as_wang_colour));
    set.set("type", "mixed");
}
