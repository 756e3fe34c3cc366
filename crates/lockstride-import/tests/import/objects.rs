//! What a game is told of object layers.

use lockstride_import::{Object, Shape};
use lockstride_math::{Angle, Vec2, fx};

use crate::drawing::*;

fn texts(object: &Object) -> Vec<String> {
    object.properties.iter().map(|(name, text)| format!("{name}={text}")).collect()
}

#[test]
fn objects_come_in_cells_with_their_properties_from_xml_and_json_alike() {
    let xml = r#"<objectgroup name="things" offsetx="32">
      <object id="4" name="R&amp;D" type="mine" x="32" y="64" width="96" height="32" rotation="90"><properties>
        <property name="depth" type="float" value="1.5"/>
        <property name="loot" type="class"><properties><property name="gold" type="int" value="9"/></properties></property>
        <property name="note">a
b</property>
        <property name="seats" type="list"><item type="bool" value="true"/></property>
        <property name="tint" type="color" value=""/>
      </properties></object>
      <object id="5" x="16" y="16"><polyline points="0,0 32,-16"/></object></objectgroup>"#;
    let json = r#"{"orientation": "orthogonal", "width": 8, "height": 8, "tilewidth": 32, "tileheight": 32,
      "layers": [{"type": "objectgroup", "name": "things", "offsetx": 32, "objects": [
        {"id": 4, "name": "R&D", "class": "mine", "x": 32, "y": 64, "width": 96, "height": 32, "rotation": 90,
         "properties": [{"name": "depth", "type": "float", "value": 1.5},
           {"name": "loot", "type": "class", "value": {"gold": 9}}, {"name": "note", "value": "a\nb"},
           {"name": "seats", "type": "list", "value": [{"type": "bool", "value": true}]},
           {"name": "tint", "type": "color", "value": ""}]},
        {"id": 5, "x": 16, "y": 16, "polyline": [{"x": 0, "y": 0}, {"x": 32, "y": -16}]}]}]}"#;
    let level = import(map([8, 8], xml).replace('\n', "\r\n")).unwrap();
    assert_eq!(level, import(json).unwrap());
    let [mine, line] = level.objects() else { panic!("{level:?}") };
    assert_eq!((mine.id, [&*mine.layer, &mine.name, &mine.class]), (4, ["things", "R&D", "mine"]));
    assert_eq!((mine.area(), mine.rotation), ([1, 2, 2, 5], Angle::QUARTER_TURN));
    assert_eq!(texts(mine), ["depth=1.5", "loot.gold=9", "note=a\nb", "seats.0=true", "tint="]);
    assert_eq!(line.shape, Shape::Polyline);
    assert_eq!(line.points, [Vec2::new(fx!(1.5), fx!(0.5)), Vec2::new(fx!(2.5), fx!(0))]);
}

#[test]
fn an_object_has_what_its_template_and_its_tile_say_unless_it_says_otherwise() {
    let tower = r#"<tile id="0" type="tower"><properties>
        <property name="seat" value="0"/><property name="range" value="5"/></properties></tile>"#;
    let template = format!(
        r#"<template><tileset firstgid="1" source="../land.tsx"/>
           <object name="north" gid="1" width="64" height="64">{}</object></template>"#,
        property("seat", "1")
    );
    let objects = format!(
        r#"<objectgroup><object template="parts/t.tx" x="32" y="96"/>
           <object template="parts/t.tx" class="ruin" x="0" y="64">{}</object></objectgroup>"#,
        property("range", "0")
    );
    let importer = importer().file("land.tsx", tileset(tower)).file("parts/t.tx", template);
    let level = importer.file("a.tmx", map([8, 8], &objects)).tiled("a.tmx").unwrap();
    let [tower, ruin] = level.objects() else { panic!("{level:?}") };
    // A tile object is placed by its bottom left.
    assert_eq!((&*tower.class, &*tower.name, tower.area()), ("tower", "north", [1, 1, 3, 3]));
    assert_eq!(texts(tower), ["range=5", "seat=1"]);
    assert_eq!((&*ruin.class, texts(ruin)), ("ruin", vec!["range=0".into(), "seat=1".into()]));
}

#[test]
fn an_isometric_maps_objects_are_in_cells_too() {
    let objects = r#"<objectgroup><object x="64" y="32" width="32" height="96"/></objectgroup>
        <objectgroup offsetx="32" offsety="16"><object x="16" y="16"><point/></object></objectgroup>"#;
    let file = map([8, 8], objects).replace("orthogonal", "isometric");
    let level = import(file.replace(r#"tilewidth="32""#, r#"tilewidth="64""#)).unwrap();
    assert_eq!(level.objects()[0].area(), [2, 1, 3, 4]);
    assert_eq!(level.objects()[1].centre(), Vec2::new(fx!(1.5), fx!(0.5)));
}
