//! `lockstride crowd`, as a script would use it.

use std::fs;

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

const SCENE: &str = "map = 'yard.map'
rate = 20
ticks = 100

[[group]]
count = 12
columns = 4
origin = [2, 2.5]
spacing = 1.0
radius = 0.4
speed = 3.0
team = 0
goal = [12.0, 4.0]
";

fn folder(scene: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    let rows = "................\n".repeat(8);
    fs::write(
        folder.path().join("yard.map"),
        format!("type octile\nheight 8\nwidth 16\nmap\n{rows}"),
    )
    .unwrap();
    fs::write(folder.path().join("yard.toml"), scene).unwrap();
    folder
}

fn crowd(folder: &TempDir) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lockstride"));
    command.current_dir(folder).args(["crowd", "yard.toml"]);
    command
}

fn report(command: &mut Command) -> Value {
    serde_json::from_slice(&command.arg("--json").assert().success().get_output().stdout).unwrap()
}

fn refusal(command: &mut Command) -> String {
    String::from_utf8(command.assert().code(2).stdout("").get_output().stderr.clone()).unwrap()
}

#[test]
fn a_trace_holds_the_start_every_nth_tick_and_the_last() {
    let folder = folder(SCENE);
    let report =
        report(crowd(&folder).args(["--trace", "yard.csv", "--every", "40", "--png", "yard.png"]));
    assert_eq!((&report["units"], &report["moving"]), (&12.into(), &0.into()));
    assert!(report["ns_per_unit_tick"].is_number());

    let trace = fs::read_to_string(folder.path().join("yard.csv")).unwrap();
    assert!(trace.starts_with("tick,unit,x,y\n0,0,2,2.5\n0,1,3,2.5\n"), "{trace}");
    let ticks: Vec<_> =
        trace.lines().skip(1).step_by(12).map(|row| row.split(',').next().unwrap()).collect();
    assert_eq!(ticks, ["0", "40", "80", "100"]);
    assert!(fs::read(folder.path().join("yard.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn the_scalar_kernels_give_the_same_hash_and_another_scene_gives_another() {
    let usual = report(&mut crowd(&folder(SCENE)));
    let scalar = report(crowd(&folder(SCENE)).env("LOCKSTRIDE_SIMD", "scalar"));
    assert_eq!((&scalar["simd"], &scalar["hash"]), (&"scalar".into(), &usual["hash"]));
    assert_ne!(report(&mut crowd(&folder(&SCENE.replace("12.0", "12.5"))))["hash"], usual["hash"]);
}

#[test]
fn a_scene_saved_on_windows_reads_the_same() {
    let saved = format!("\u{feff}{}", SCENE.replace('\n', "\r\n"));
    assert_eq!(
        report(&mut crowd(&folder(&saved)))["hash"],
        report(&mut crowd(&folder(SCENE)))["hash"]
    );
}

#[test]
fn a_bad_scene_is_refused_with_its_line_and_the_cause() {
    for (from, to, expected) in [
        ("rate = 20", "rate = 0", "yard.toml:2: "),
        ("goal", "gaol", "yard.toml:13: unknown field `gaol`"),
        ("speed = 3.0", "speed = 'fast'", "yard.toml:11: "),
        ("columns = 4", "columns = 0", "yard.toml:5: group 0: columns is 0"),
        ("radius = 0.4", "radius = nan", "radius is NaN"),
        ("count = 12", "count = 4000000000", "at most 2097152 units"),
        ("count = 12", "count = 400", "off the 16 x 8 map"),
        (
            "4.0]",
            "4.0]\n[[order]]\ntick = 0\ngroups = [1]\ngoal = [1, 1]",
            ":14: there is no group 1",
        ),
        ("4.0]", "4.0]\n[[order]]\ntick = 0\ngroups = [0]\ngoal = [1, 1]\nevery = 0", "every is 0"),
        ("4.0]", "4.0]\n[[order]]\nformation = 'ring'", "unknown variant `ring`"),
        ("4.0]", "4.0]\n[[block]]\ntick = 5\nuntil = 5\narea = [0, 0, 1, 1]", "until is 5"),
        ("team = 0", "team = 0\nclass = 'boat'", "yard.toml:5: group 0: there is no [class.boat]"),
        ("4.0]", "4.0]\n[class.boat]\nW = 2", ":14: the share of `W` is 2"),
        ("4.0]", "4.0]\n[class.boat]\nwater = 1", "`water` is neither one letter"),
        ("4.0]", "4.0]\n[[gate]]\narea = [1, 1, 2, 2]\nteam = 64", ":14: team is 64"),
        ("yard.map", "lost.map", "lost.map"),
    ] {
        let message = refusal(&mut crowd(&folder(&SCENE.replace(from, to))));
        assert!(message.contains(expected), "{to}: {message}");
    }
}

#[test]
fn a_trace_that_cannot_be_written_is_refused_by_name() {
    assert!(
        refusal(crowd(&folder(SCENE)).args(["--trace", "nowhere/yard.csv"]))
            .contains("nowhere/yard.csv")
    );
    assert!(refusal(crowd(&folder(SCENE)).args(["--every", "0"])).contains("--every"));
}

#[test]
fn an_output_never_replaces_the_scene_or_its_map() {
    let folder = folder(SCENE);
    for (flag, file) in
        [("--trace", "yard.toml"), ("--png", "./yard.toml"), ("--trace", "yard.map")]
    {
        let before = fs::read(folder.path().join(file)).unwrap();
        assert!(refusal(crowd(&folder).args([flag, file])).contains("would replace the input"));
        assert_eq!(fs::read(folder.path().join(file)).unwrap(), before);
    }
}
