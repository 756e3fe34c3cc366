//! What isn't supported, what is damaged, and what would take all memory or time.

use std::io::Write;

use base64::Engine;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use lockstride_import::{ImportError, Level};

use crate::drawing::*;

#[track_caller]
fn assert_refused(result: Result<Level, ImportError>, file: &str, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.starts_with(&format!("{file}: ")) && message.contains(cause), "{message}");
}

#[test]
fn what_is_not_supported_or_is_damaged_is_refused_with_the_cause() {
    let with = |content: &str| map([2, 1], &(tileset(TILESET) + content));
    let good = with(&layer("Floor", [2, 1], "1,3"));
    for (file, cause) in [
        (good.replace("orthogonal", "hexagonal"), "its orientation is hexagonal"),
        (good.replace("orthogonal", "staggered"), "its orientation is staggered"),
        (good.replace("1,3", "1"), r#"the layer "Floor": it should have 2 x 1 tiles, and has 1"#),
        (good.replace("1,3", "1,x"), r#""x" is no tile's number"#),
        (good.replace("csv", "rle"), r#"the encoding "rle" is not supported"#),
        (good.replace(r#""csv">1,3"#, r#""base64" compression="lz4">AAAA"#), r#""lz4" is not"#),
        (good.replace(r#""csv">1,3"#, r#""base64" compression="zstd">AAAA"#), "zstd is damaged"),
        (good.replace(r#"firstgid="1""#, r#"firstgid="2""#), "the tile 1 is in no tileset"),
        (good.replace("water", "watter"), r#"tile 2 of the tileset "land": its kind is "watter""#),
        (good.replace("</layer>", &(property("height", "256") + "</layer>")), "from 0 to 255"),
        (good.replace("</layer>", "</layr>"), "line 7: it is not well-formed XML"),
        (good.replace("</map>", ""), "it ends within a map"),
        (good.replace(r#"tileheight="32">"#, r#"tileheight="0">"#), "can't be 32 x 0 pixels"),
        (map([4097, 1], ""), "it has 4097 x 1 cells"),
        (with("<objectgroup><object x='1e30'/></objectgroup>"), "is not within"),
        (tileset(""), r#"it holds a "tileset", and not a Tiled map"#),
        ("{\"width\": 3,\n}".into(), "at line 2 column 1"),
        (r#"{"tilesets": [{"tiles": {"0": {}}}]}"#.into(), "Tiled before 1.2"),
        (String::new(), "neither XML nor JSON"),
    ] {
        assert_refused(import(file), "a.tmx", cause);
    }
    let file = good.replace("water", "watter");
    let level = importer().skip_unknown_kinds().file("a.tmx", file).tiled("a.tmx");
    assert_eq!(cells(level.unwrap().map()), "00");
}

#[test]
fn a_fault_in_a_tileset_or_a_template_names_that_file() {
    let content = r#"<tileset firstgid="1" source="b.tsx"/><objectgroup><object template="c.tx"/></objectgroup>"#;
    let with = |tileset: &str, template: &str| {
        let importer = importer().file("b.tsx", tileset).file("c.tx", template);
        importer.file("a.tmx", map([1, 1], content)).tiled("a.tmx")
    };
    let template = "<template><object/></template>";
    with(&tileset(""), template).unwrap();
    assert_refused(import(map([1, 1], content)), "b.tsx", "not among the files");
    assert_refused(with(&tileset("<tile/>"), template), "b.tsx", "Missing attribute: id");
    assert_refused(with(&tileset(""), "<template/>"), "c.tx", "no object");
    let circle = "<template><object template='c.tx'/></template>";
    assert_refused(with(&tileset(""), circle), "c.tx", "a template within a template");
    let remote = map([1, 1], r#"<tileset firstgid="1" source="\\nowhere.invalid\b.tsx"/>"#);
    assert_refused(import(remote), "a.tmx", "on another machine");
    let folder = tempfile::tempdir().unwrap();
    assert_refused(
        importer().tiled(folder.path()),
        folder.path().to_str().unwrap(),
        "no regular file",
    );
}

#[test]
fn a_small_file_cannot_ask_for_much_memory_stack_or_time() {
    let mut packer = ZlibEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(&[0; 1 << 16]).unwrap();
    // Cut short, so that inflating all of it would fail in another way.
    let packed = packer.finish().unwrap();
    let bomb = base64::prelude::BASE64_STANDARD.encode(&packed[..packed.len() - 8]);
    let bomb = layer("a", [1, 1], &bomb).replace(r#""csv""#, r#""base64" compression="zlib""#);
    let nested = |open: &str, close: &str| open.repeat(10_000) + &close.repeat(10_000);
    let walls =
        |shape: &str| format!("<objectgroup name='walls'><object>{shape}</object></objectgroup>");
    let zigzag = walls(&format!("<polygon points='{}0,0'/>", "0,0 32,200000 ".repeat(20_000)));
    for (file, cause) in [
        (map([1, 1], &bomb), "should have 1 x 1 tiles, and has more"),
        (map([1, 1], &layer("a", [4_000_000_000; 2], "1")), "more than 67108864 tiles"),
        (map([1, 1], &nested("<group>", "</group>")), "nested more than 32 deep"),
        (nested(r#"{"layers": ["#, "]}"), "nested more than 32 deep"),
        (map([1, 1], &tileset("").repeat(1025)), "more than 1024 files"),
        (map([1, 4096], &zigzag), "cells to paint"),
        (" ".repeat((32 << 20) + 1), "32 MiB in all"),
    ] {
        assert_refused(import(file), "a.tmx", cause);
    }

    let template =
        format!("<template><object>{}</object></template>", property("a", &"x".repeat(1 << 16)));
    let copies = format!("<objectgroup>{}</objectgroup>", "<object template='t.tx'/>".repeat(1100));
    let importer = importer().file("t.tx", template).file("a.tmx", map([1, 1], &copies));
    assert_refused(importer.tiled("a.tmx"), "a.tmx", "bytes of objects and properties");

    // Only what is on the map is followed.
    let endless = walls("<polyline points='-15000000,40 15000000,40'/>").repeat(100);
    assert_eq!(drawn(map([2, 2], &endless)), "00 ##");

    let vast = tileset("<image source='a.png' width='1' height='1'/>")
        .replace("name=", "tilecount='4000000000' name=");
    assert_eq!(drawn(map([1, 1], &(vast + &layer("a", [1, 1], "99999")))), "0");
}
