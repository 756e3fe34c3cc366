//! `lockstride path`, as a user runs it.

use std::fs;
use std::io::Cursor;

use assert_cmd::Command;
use serde_json::{Value, json};
use tempfile::TempDir;

/// A gate one cell wide at (2, 2), and a closed cell at (6, 0).
const MAP: &str = "type octile\nheight 3\nwidth 7\nmap\n..@..@.\n..@..@@\n.......\n";

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("a.map", MAP);
        folder
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    fn write_scenario(&self, queries: &[&str]) {
        let rows: String = queries.iter().map(|query| format!("0 a.map 7 3 {query}\n")).collect();
        self.write("a.scen", format!("version 1\n{rows}"));
    }

    /// Checks the exit status, and gives standard output, or standard error for status 2.
    fn run(&self, args: &str, status: i32) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lockstride"));
        let run = command.current_dir(self.0.path()).arg("path").args(args.split(' ')).assert();
        let output = run.code(status).get_output().clone();
        String::from_utf8(if status == 2 { output.stderr } else { output.stdout }).unwrap()
    }

    fn json(&self, args: &str, status: i32) -> Value {
        serde_json::from_str(&self.run(&format!("{args} --json"), status)).unwrap()
    }
}

#[test]
fn a_scenario_is_answered_and_a_blocked_end_is_no_mismatch() {
    let folder = Folder::new();
    folder.write_scenario(&["1 0 3 0 6.01", "0 0 0 0 0", "0 0 2 0 2"]);
    let report = folder.json("a.map --scen a.scen", 0);
    assert_eq!((&report["lengths"], &report["mismatches"]), (&json!([6.0, 0.0, null]), &json!(0)));
    assert!(report["us_per_query"].is_f64());
}

#[test]
fn a_wrong_length_or_a_missing_path_fails_and_is_named() {
    let folder = Folder::new();
    folder.write_scenario(&["1 0 3 0 6", "1 0 3 0 6.03", "0 0 6 0 6"]);
    assert_eq!(folder.json("a.map --scen a.scen", 1)["mismatches"], 2);
    let table = folder.run("a.map --scen a.scen", 1);
    assert!(table.contains("line 3: found 6.00, but the file says 6.03"), "{table}");
    assert!(table.contains("line 4: found no path"), "{table}");
}

#[test]
fn a_length_of_zero_between_two_cells_means_no_path() {
    let folder = Folder::new();
    folder.write_scenario(&["0 0 6 0 0"]);
    let report = folder.json("a.map --scen a.scen", 0);
    assert_eq!((&report["lengths"], &report["mismatches"]), (&json!([null]), &json!(0)));
    folder.write_scenario(&["1 0 3 0 0"]);
    assert_eq!(folder.json("a.map --scen a.scen", 1)["mismatches"], 1);
}

#[test]
fn one_query_respects_the_radius() {
    let folder = Folder::new();
    assert_eq!(folder.json("a.map --from 0,0 --to 3,0 --radius 1", 0)["lengths"], json!([null]));
    assert!(folder.run("a.map --from 1,0 --to 3,0", 0).starts_with("shortest  6.00\n"));
    assert!(folder.run("a.map --from 0,0 --to 6,0", 0).contains("nearest spot"));
}

#[test]
fn speeds_make_the_lengths_least_costs() {
    let folder = Folder::new();
    folder.write("a.map", "type octile\nheight 3\nwidth 7\nmap\n.SSSSS.\n.@@W@@.\n.......\n");
    folder.write_scenario(&["0 0 6 0 6", "3 0 3 2 10"]);
    let lengths =
        |speeds| folder.json(&format!("a.map --scen a.scen {speeds}"), 0)["lengths"].clone();
    assert_eq!(lengths("--speed S=1"), json!([6.0, 8.0]));
    assert_eq!(lengths("--speed S=0.25 --speed w=0.5"), json!([10.0, 4.5]));
    assert_eq!(lengths("--speed S=0"), json!([10.0, null]));
    assert_eq!(lengths("--speed 46=0.5 --speed S=0.5"), json!([12.0, 16.0]));
}

#[test]
fn the_picture_shows_walls_ground_and_the_path() {
    let folder = Folder::new();
    folder.run("a.map --from 0,2 --to 6,2 --png a.png --field", 0);
    let file = Cursor::new(fs::read(folder.0.path().join("a.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut pixels).unwrap().width as usize;
    let scale = width / 7;
    let at = |x: usize, y: usize| &pixels[(y * width + x) * 3..][..3];
    let (ground, wall, path) = (at(0, 0), at(2 * scale, 0), at(3 * scale, 5 * scale / 2));
    assert!(ground.iter().all(|&part| part > 200) && wall.iter().all(|&part| part < 100));
    assert!(path[0] > 200 && path[2] < 50, "{path:?}");
}

#[test]
fn a_map_saved_as_utf16_is_read() {
    let folder = Folder::new();
    let text = format!("\u{feff}{MAP}");
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        folder.write("b.map", text.encode_utf16().flat_map(bytes).collect::<Vec<_>>());
        assert_eq!(folder.json("b.map --from 1,0 --to 3,0", 0)["lengths"], json!([6.0]));
    }
}

#[test]
fn bad_input_gets_one_message_that_names_it() {
    let folder = Folder::new();
    folder.write("short.map", MAP.replace("..@..@@", "..@"));
    folder.write_scenario(&["0 0 9 9 1"]);
    fs::File::create(folder.0.path().join("huge.map")).unwrap().set_len(65 << 20).unwrap();
    for (args, message) in [
        ("none.map --from 0,0 --to 1,1", "none.map: can't be read"),
        ("short.map --from 0,0 --to 1,1", "short.map, line 6: the row has 3 cells"),
        ("huge.map --from 0,0 --to 1,1", "huge.map: is larger than the limit of 64 MiB"),
        ("a.map --scen a.scen", "a.scen, line 2: the cell 9,9 is outside the map"),
        ("a.map --from -1,0 --to 1,1", "the cell -1,0 is outside the map"),
        ("a.map --from 0 --to 1,1", "expected a column and a row"),
        ("a.map --from 0,0 --to 1,1 --radius 9", "expected a number from 0 to 8"),
        ("a.map --from 0,0 --to 1,1 --png none/a.png", "can't write none/a.png"),
        ("a.map --from 0,0 --to 1,1 --speed S", "expected a letter and a share"),
        ("a.map --from 0,0 --to 1,1 --speed S=2", "expected a share of 0, or from"),
        ("a.map --from 0,0 --to 1,1 --speed swamp=1", "`swamp` is neither one letter"),
        ("a.map", "--scen"),
    ] {
        let error = folder.run(args, 2);
        assert!(error.contains(message) && error.matches("error:").count() == 1, "{error}");
    }
}

#[test]
fn a_picture_never_replaces_the_map_or_the_scenario() {
    let folder = Folder::new();
    folder.write_scenario(&["0 0 1 0 1"]);
    for file in ["./a.map", "a.scen"] {
        let before = fs::read(folder.0.path().join(file)).unwrap();
        let error = folder.run(&format!("a.map --scen a.scen --png {file}"), 2);
        assert!(error.contains("would replace the input"), "{error}");
        assert_eq!(fs::read(folder.0.path().join(file)).unwrap(), before);
    }
}

#[test]
fn a_tiled_map_gives_walls_and_kinds_and_is_refused_by_name() {
    let tmx = r#"<map orientation="orthogonal" width="5" height="1" tilewidth="8" tileheight="8">
        <tileset firstgid="1" tilewidth="8" tileheight="8"><tile id="1" type="S"/><tile id="2" type="wall"/></tileset>
        <layer width="5" height="1"><data encoding="csv">1,2,1,3,1</data></layer></map>"#;
    let folder = Folder::new();
    folder.write("a.tmx", tmx);
    let length =
        |flags: &str| folder.json(&format!("a.tmx --from 0,0 {flags}"), 0)["lengths"][0].clone();
    assert_eq!(
        ["--to 2,0", "--to 2,0 --speed S=0.25", "--to 4,0"].map(length),
        [json!(2.0), json!(5.0), Value::Null]
    );
    folder.write("a.tmx", tmx.replace("orthogonal", "hexagonal"));
    assert!(
        folder.run("a.tmx --from 0,0 --to 2,0", 2).contains("a.tmx: its orientation is hexagonal")
    );
}
