//! Kinds and heights from PNG files.

use lockstride_import::Importer;
use png::{BitDepth, ColorType, Encoder};

use crate::drawing::cells;

const PALETTE: [u8; 9] = [0, 160, 0, 200, 160, 96, 0, 0, 255];

/// Of one row.
fn picture(width: u32, colours: ColorType, depth: BitDepth, bytes: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, width, 1);
    encoder.set_color(colours);
    encoder.set_depth(depth);
    if colours == ColorType::Indexed {
        encoder.set_palette(&PALETTE[..]);
    }
    encoder.write_header().unwrap().write_image_data(bytes).unwrap();
    file
}

fn coloured() -> Importer {
    Importer::new().ground("#00A000", 0).ground("#c8a060", 1).wall("#0000ff", 3)
}

#[test]
fn colours_are_kinds_however_the_picture_stores_them() {
    let with_alpha = [9, 9, 9, 0, 200, 160, 96, 255, 0, 0, 255, 255];
    for file in [
        picture(3, ColorType::Rgb, BitDepth::Eight, &PALETTE),
        picture(3, ColorType::Rgb, BitDepth::Sixteen, PALETTE.map(|it| [it; 2]).as_flattened()),
        picture(3, ColorType::Rgba, BitDepth::Eight, &with_alpha),
        picture(3, ColorType::Indexed, BitDepth::Two, &[0b0001_1000]),
    ] {
        assert_eq!(cells(&coloured().file("a.png", file).png("a.png").unwrap()), "01#");
    }
}

#[test]
fn grey_levels_are_kinds_where_no_colour_is_named_and_heights_on_any_map() {
    let importer = Importer::new()
        .wall("rock", 2)
        .file("kinds.png", picture(3, ColorType::Grayscale, BitDepth::Eight, &[5, 2, 0]))
        .file(
            "hills.png",
            picture(3, ColorType::Grayscale, BitDepth::Sixteen, &[0, 9, 7, 1, 255, 0]),
        );
    let map = importer.png_heights("hills.png", &importer.png("kinds.png").unwrap()).unwrap();
    assert_eq!(cells(&map), "5#0");
    assert_eq!([0, 1, 2].map(|x| map.elevation(x, 0)), [0, 7, 255]);
}

#[test]
fn a_picture_that_is_no_map_is_refused_with_the_cause() {
    let good = picture(3, ColorType::Rgb, BitDepth::Eight, &PALETTE);
    let kinds = |file: &[u8]| coloured().file("a.png", file).png("a.png");
    let heights =
        |file: &[u8]| coloured().file("a.png", file).png_heights("a.png", &kinds(&good).unwrap());
    for (refused, cause) in [
        (
            kinds(&picture(2, ColorType::Rgb, BitDepth::Eight, &[0, 0, 255, 0, 1, 254])),
            "#0001fe, at 1,0, is no kind's",
        ),
        (
            kinds(&picture(4097, ColorType::Grayscale, BitDepth::One, &[0; 513])),
            "has 4097 x 1 pixels",
        ),
        (kinds(&good[..good.len() - 20]), "can't be read as a PNG"),
        (heights(&good), "#00a000, at 0,0, is not grey"),
        (
            heights(&picture(1, ColorType::Grayscale, BitDepth::Eight, &[0])),
            "has 1 x 1 pixels, and the map 3 x 1",
        ),
    ] {
        let message = refused.unwrap_err().to_string();
        assert!(message.starts_with(&format!("a.png: {cause}")), "{message}");
    }
}
