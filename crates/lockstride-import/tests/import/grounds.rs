//! What tiles and layers make of cells, in every form that Tiled saves.

use std::fs;

use crate::drawing::*;

/// The tiles 1, 2, 3, then 2 flipped, none, and 3 turned.
const CSV: &str = "1,2,3,\n2147483650,0,1610612739";
const BASE64: [(&str, &str); 4] = [
    ("", "AQAAAAIAAAADAAAAAgAAgAAAAAADAABg"),
    ("zlib", "eJxjZGBgYAJiZgjdwABhJwAABYwA7A=="),
    ("gzip", "H4sIAAAAAAACA2NkYGBgAmJmCN3AAGEnAAAfPYsUGAAAAA=="),
    ("zstd", "KLUv/QRYwQAAAQAAAAIAAAADAAAAAgAAgAAAAAADAABgU8fTtA=="),
];
const CELLS: &str = "01# 10#";

fn with_data(data: &str) -> String {
    map(
        [3, 2],
        &format!(r#"{}<layer name="a" width="3" height="2">{data}</layer>"#, tileset(TILESET)),
    )
}

fn in_json(data: &str) -> String {
    format!(
        r#"{{"type": "map", "orientation": "orthogonal", "width": 3, "height": 2, "infinite": false,
        "layers": [{{"type": "tilelayer", "name": "a", "width": 3, "height": 2, "visible": true, {data}}}],
        "tilewidth": 32, "tileheight": 32,
        "tilesets": [{{"firstgid": 1, "name": "land", "tilewidth": 32, "tileheight": 32, "tiles": [
            {{"id": 1, "type": "road"}},
            {{"id": 2, "properties": [{{"name": "wall", "type": "bool", "value": true}}]}}]}}]}}"#
    )
}

#[test]
fn every_encoding_gives_the_same_cells_in_xml_and_in_json() {
    assert_eq!(drawn(with_data(&format!(r#"<data encoding="csv">{CSV}</data>"#))), CELLS);
    let tiles: String =
        CSV.split(',').map(|gid| format!("<tile gid='{}'/>\n", gid.trim())).collect();
    assert_eq!(drawn(with_data(&format!("<data>{}</data>", tiles.replace(" gid='0'", "")))), CELLS);
    assert_eq!(drawn(in_json(&format!(r#""data": [{CSV}]"#))), CELLS);
    for (how, text) in BASE64 {
        let data = format!("<data encoding='base64' compression='{how}'>\n  {text}\n</data>");
        assert_eq!(drawn(with_data(&data)), CELLS, "{how}");
        let text = text.replace('/', "\\/");
        let data = format!(r#""encoding": "base64", "compression": "{how}", "data": "{text}""#);
        assert_eq!(drawn(in_json(&data)), CELLS, "{how}");
    }
}

#[test]
fn files_as_windows_saves_them_read_the_same() {
    for clean in [
        with_data(&format!("<data encoding='csv'>{CSV}</data>")),
        in_json(&format!(r#""data": [{CSV}]"#)),
    ] {
        let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        assert_eq!(
            drawn(marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
            CELLS
        );
        assert_eq!(drawn(marked), CELLS);
    }
}

#[test]
fn external_tilesets_of_either_format_are_found_beside_the_map_on_a_disk() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().join(name);
    fs::create_dir(at("maps")).unwrap();
    fs::write(at("land.tsx"), tileset(TILESET)).unwrap();
    let swamp = r#"{"type": "tileset", "tilewidth": 32, "tileheight": 32, "tiles": [{"id": 1, "class": "swamp"}]}"#;
    fs::write(at("maps/bog.tsj"), swamp).unwrap();
    let sets = r#"<tileset firstgid="1" source="..\land.tsx"/><tileset firstgid="9" source="./bog.tsj"></tileset>"#;
    fs::write(at("maps/a.tmx"), map([3, 1], &(sets.to_owned() + &layer("a", [3, 1], "2,10,3"))))
        .unwrap();
    assert_eq!(cells(importer().tiled(at("maps/a.tmx")).unwrap().map()), "12#");
}

#[test]
fn a_higher_layer_changes_only_what_it_says() {
    let size = [5, 1];
    let layers = [
        layer("Swamp", size, "4,4,3,3,2"),
        layer("bridges", size, "0,0,2,4,5"),
        format!("<group name='Collision' visible='0'>{}</group>", layer("b", size, "0,2,0,0,0")),
        format!("<group>{}{}</group>", property("ignore", "true"), layer("c", size, "3,3,3,3,3")),
    ];
    let level = import(map(size, &(tileset(TILESET) + &layers.concat()))).unwrap();
    assert_eq!(cells(level.map()), "2#1#1");
    assert_eq!(
        [3, 4].map(|x| (level.map().kind(x, 0), level.map().elevation(x, 0))),
        [(3, 0), (1, 7)]
    );
}

#[test]
fn collision_shapes_turn_and_flip_with_their_tile() {
    let corner = r#"<tile id="0"><objectgroup><object x="16" y="0" width="16" height="16"/></objectgroup></tile>"#;
    let tiles = [0, 4, 2, 1, 5].map(|flips: u32| (flips << 29 | 1).to_string()).join(",");
    let content = property("cells_per_tile", "2") + &tileset(corner) + &layer("a", [5, 1], &tiles);
    // As drawn, mirrored, upside down, transposed, and a quarter turn clockwise.
    assert_eq!(drawn(map([5, 1], &content)), "0##0000000 00000##00#");
}

#[test]
fn a_fence_at_the_side_of_a_tile_and_the_crown_of_a_tall_one_are_walls() {
    let tiles = r#"
        <tile id="0"><objectgroup><object x="0" y="0" width="3" height="32"/></objectgroup></tile>
        <tile id="1"><image source="tree.png" width="32" height="64"/>
          <objectgroup><object x="2" y="2" width="28" height="28"><ellipse/></object></objectgroup></tile>"#;
    assert_eq!(
        drawn(map([3, 2], &(tileset(tiles) + &layer("a", [3, 2], "0,0,0,1,0,2")))),
        "00# #00"
    );
}

#[test]
fn a_collision_shape_may_come_from_a_template() {
    let set = tileset("<tile id='0'><objectgroup><object template='t.tx'/></objectgroup></tile>");
    let template = "<template><tileset firstgid='1' source='b.tsx'/><object width='32' height='32'/></template>";
    let content = format!("<tileset firstgid='1' source='b.tsx'/>{}", layer("a", [2, 1], "1,2"));
    let importer = importer().file("b.tsx", set).file("t.tx", template);
    assert_eq!(
        cells(importer.file("a.tmx", map([2, 1], &content)).tiled("a.tmx").unwrap().map()),
        "#0"
    );
}

#[test]
fn terrains_of_any_age_paint_the_corners_that_they_hold() {
    let wang = r##"<wangsets><wangset name="a" type="corner" tile="-1">
        <wangcolor name="Road" color="#ff0000" tile="-1" probability="1"/>
        <wangcolor name="Water" color="#0000ff" tile="-1" probability="1"/>
        <wangtile tileid="0" wangid="0,2,0,1,0,1,0,1"/></wangset></wangsets>"##;
    let old = r#"<terraintypes><terrain name="Road" tile="0"/><terrain name="Water" tile="0"/></terraintypes>
        <tile id="0" terrain="0,1,0,0"/>"#;
    let early = r#"<wangsets><wangset name="a" tile="-1"><wangedgecolor name="Swamp"/>
        <wangcornercolor name="Road"/><wangcornercolor name="Water"/>
        <wangtile tileid="0" wangid="0x10101020"/></wangset></wangsets>"#;
    for terrains in [wang, old, early] {
        let content = tileset(terrains) + &layer("a", [2, 1], "1,1073741825");
        assert_eq!(drawn(map([2, 1], &content)), "11");
        assert_eq!(drawn(map([2, 1], &(property("cells_per_tile", "2") + &content))), "1#11 111#");
    }
}

#[test]
fn an_isometric_tile_is_flipped_on_the_screen() {
    // The right quarter of the diamond, which is at the end of the first row.
    let shape = r#"<objectgroup><object x="48" y="8"><polygon points="0,0 16,8 0,16 -16,8"/></object></objectgroup>"#;
    let on_grid = r#"<objectgroup><object x="16" y="0" width="16" height="16"/></objectgroup>"#;
    let grid = r#"<grid orientation="isometric" width="64" height="32"/>"#;
    for (grid, shape) in [("", shape), (grid, on_grid)] {
        let set = tileset(&format!(r#"{grid}<tile id="0">{shape}</tile>"#));
        let content = property("cells_per_tile", "2") + &set + &layer("a", [2, 1], "1,2147483649");
        let file = map([2, 1], &content).replace("orthogonal", "isometric");
        assert_eq!(drawn(file.replace(r#"tilewidth="32""#, r#"tilewidth="64""#)), "0#00 00#0");
    }
}

#[test]
fn an_infinite_map_is_cut_to_its_tiles_and_its_objects_move_with_them() {
    let chunks = r#"<layer name="a" width="9" height="9"><data encoding="csv">
        <chunk x="-2" y="-2" width="2" height="2">0,0,0,3</chunk>
        <chunk x="0" y="0" width="2" height="2">0,2,0,0</chunk></data></layer>
        <objectgroup><object x="16" y="0"><point/></object></objectgroup>"#;
    let file = map([9, 9], &(tileset(TILESET) + chunks)).replace("<map ", "<map infinite='1' ");
    let level = import(file).unwrap();
    assert_eq!((cells(level.map()).as_str(), level.origin()), ("#00 001", [-1, -1]));
    assert_eq!(level.objects()[0].area(), [1, 1, 2, 2]);
}

#[test]
fn an_object_layer_with_a_kind_paints_under_its_shapes() {
    let layers = r#"
        <objectgroup name="swamp"><object x="0" y="0"><polygon points="0,0 120,0 0,120"/></object></objectgroup>
        <objectgroup name="road"><object x="0" y="96"><polyline points="0,0 200,0"/></object></objectgroup>
        <objectgroup name="walls"><object x="127" y="-1" width="34" height="66"/></objectgroup>
        <objectgroup name="starts"><object type="wall" x="0" y="0" width="32" height="32"/></objectgroup>"#;
    assert_eq!(drawn(map([6, 4], layers)), "2222#0 2220#0 220000 111111");
}
