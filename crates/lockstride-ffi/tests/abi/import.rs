//! Maps from designers' files.

use lockstride_ffi::*;

use crate::calls::{get, items, list, ok, refused, share, sized, text};

const MAP: &str = r#"<map orientation="orthogonal" width="3" height="1" tilewidth="8" tileheight="8">
  <properties><property name="author" value="Ada"/></properties>
  <tileset firstgid="1" tilewidth="8" tileheight="8"><tile id="1" type="rock"/></tileset>
  <layer width="3" height="1"><data encoding="csv">1,2,1</data></layer>
  <objectgroup name="things"><object id="7" name="home" type="start" x="16" y="0" width="8" height="8">
    <properties><property name="seat" type="int" value="1"/></properties></object></objectgroup></map>"#;

fn pairs(first: *const LsNamedText, count: usize) -> Vec<[String; 2]> {
    items(first, count).into_iter().map(|it| [it.name, it.text].map(text)).collect()
}

#[test]
fn a_tiled_map_gives_its_cells_and_its_objects_and_a_refusal_names_the_file() {
    let _handles = share();
    let importer = get!(ls_importer_create());
    ok!(ls_importer_name_kind(importer, c"Rock".as_ptr(), 3, 1));
    refused!(ls_importer_name_kind(importer, c"a".as_ptr(), 256, 0), LS_ERROR_ARGUMENT, "a kind");
    ok!(ls_importer_add_file(importer, c"a.tmx".as_ptr(), MAP.as_ptr(), MAP.len()));
    let level = get!(ls_importer_tiled(importer, c"a.tmx".as_ptr()));
    let map = get!(ls_level_map(level));
    assert_eq!(list!(ls_map_cells(map)), [1, 0, 1]);

    let info = sized!(LsLevelInfo, ls_level_info(level));
    assert_eq!(info.object_count, 1);
    assert_eq!(pairs(info.properties, info.property_count), [["author", "Ada"]]);
    let it = sized!(LsObject, ls_level_object(level, 0));
    assert_eq!(
        (it.id, it.shape, [it.x0, it.y0, it.x1, it.y1]),
        (7, LS_OBJECT_RECTANGLE, [2, 0, 3, 1])
    );
    assert_eq!([it.layer, it.name, it.class_name].map(text), ["things", "home", "start"]);
    assert_eq!(items(it.points, it.point_count)[2], LsVec2 { x: 3 * LS_FX_ONE, y: LS_FX_ONE });
    assert_eq!(pairs(it.properties, it.property_count), [["seat", "1"]]);

    let path = c"a.tmx".as_ptr();
    refused!(
        ls_importer_png(importer, path, &mut 0),
        LS_ERROR_DATA,
        "a.tmx: can't be read as a PNG"
    );
    refused!(ls_importer_png_heights(importer, path, level, &mut 0), LS_ERROR_HANDLE, "LsMap");
}
