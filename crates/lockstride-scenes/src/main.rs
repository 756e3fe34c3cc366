//! Runs and judges every scene in every variant: `cargo run --release -p lockstride-scenes`.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::{Write, stdout};
use std::path::Path;
use std::process::ExitCode;
use std::str::FromStr;
use std::sync::{Mutex, PoisonError};
use std::{panic, thread};

use lockstride_scenes::{Case, Run, SceneError, Town, Trip, Variant, draw_town, judge_town};
use lockstride_world::map::{Map, Scenario};

const USAGE: &str = "usage: lockstride-scenes [WORD...]
       lockstride-scenes --png DIR [WORD...]
       lockstride-scenes --write DIR [WORD...]
       lockstride-scenes --towns COUNT [--from SEED]
       lockstride-scenes --town SEED [--png FILE]
       lockstride-scenes --clicks MAP [X0 Y0 X1 Y1]

Judges the scenes in every variant, or those with any WORD in SET/SCENE-VARIANT, such as `choke-`,
`-plain` or `towns/`. The word `towns+plain` asks for both parts.
  --png    also draws their tracks into DIR
  --write  saves them in DIR for `lockstride crowd` instead
  --towns  judges random towns, and lists those that fail
  --town   prints one of them, judges it and draws its tracks
  --clicks compares one click with many, on long ways of MAP.scen and between two given cells";

type Failure = Box<dyn Error + Send + Sync>;

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    let passed = match args[..] {
        ["--write", folder, ref words @ ..] => write_scenes(words, folder.as_ref()),
        ["--png", folder, ref words @ ..] => judge_scenes(words, Some(folder.as_ref())),
        ["--towns", count] => judge_towns(count, "0"),
        ["--towns", count, "--from", first] => judge_towns(count, first),
        ["--town", seed] => show_town(seed, None),
        ["--town", seed, "--png", file] => show_town(seed, Some(file.as_ref())),
        ["--clicks", map, ref cells @ ..] => judge_clicks(map.as_ref(), cells),
        [flag, ..] if flag.starts_with("--") => Err(USAGE.into()),
        _ => judge_scenes(&args, None),
    };
    match passed {
        Ok(passed) => ExitCode::from(u8::from(!passed)),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn write_scenes(words: &[&str], folder: &Path) -> Result<bool, Failure> {
    Case::save(&cases(words)?, folder)?;
    Ok(true)
}

fn judge_scenes(words: &[&str], pictures: Option<&Path>) -> Result<bool, Failure> {
    let cases = cases(words)?;
    if let Some(folder) = pictures {
        std::fs::create_dir_all(folder)
            .map_err(|cause| SceneError::Write { path: folder.into(), cause })?;
    }
    let passed = count_in_parallel(cases.iter(), |case| {
        let verdict = case.check();
        writeln!(stdout(), "{}: {verdict}", case.name)?;
        if let Some(folder) = pictures {
            let mut run = Run::new(&case.scene);
            let mut tracks = run.tracks();
            while run.step() {
                tracks.sample(&run.world);
            }
            tracks.finish(&run.world).save(&folder.join(format!("{}.png", case.name)))?;
        }
        Ok(verdict.passed())
    })?;
    writeln!(stdout(), "{passed} of {} scenes pass", cases.len())?;
    Ok(passed == cases.len())
}

fn cases(words: &[&str]) -> Result<Vec<Case>, Failure> {
    let mut cases = Vec::new();
    for (set, folder) in Case::sets() {
        for case in Case::load(&folder, |_| true)? {
            let is_wanted = |variant: &&Variant| {
                let name = format!("{set}/{}-{}", case.name, variant.name());
                let matches = |word: &&str| word.split('+').all(|part| name.contains(part));
                words.is_empty() || words.iter().any(matches)
            };
            cases.extend(Variant::ALL.iter().filter(is_wanted).filter_map(|it| it.of(&case)));
        }
    }
    if cases.is_empty() {
        return Err(format!("no scene matches\n{USAGE}").into());
    }
    Ok(cases)
}

fn judge_towns(count: &str, first: &str) -> Result<bool, Failure> {
    let (count, first): (u64, u64) = (number(count)?, number(first)?);
    let causes = Mutex::new(BTreeMap::<_, u64>::new());
    let passed = count_in_parallel((0..count).map(|it| first.wrapping_add(it)), |seed| {
        let (cause, text) = match panic::catch_unwind(|| judge_town(&Town::random(seed))) {
            Ok(Ok(())) => return Ok(true),
            Ok(Err(fault)) => (fault.cause, fault.to_string()),
            Err(_) => ("panicked", "panicked".into()),
        };
        writeln!(stdout(), "town {seed}: {text}")?;
        *causes.lock().unwrap_or_else(PoisonError::into_inner).entry(cause).or_default() += 1;
        Ok(false)
    })?;
    for (cause, towns) in causes.into_inner()? {
        writeln!(stdout(), "{towns} x {cause}")?;
    }
    writeln!(stdout(), "{passed} of {count} towns pass")?;
    Ok(passed as u64 == count)
}

fn show_town(seed: &str, picture: Option<&Path>) -> Result<bool, Failure> {
    let town = Town::random(number(seed)?);
    let (log, drawn, verdict) = draw_town(&town);
    writeln!(stdout(), "{town}\n{log}")?;
    picture.map(|file| drawn.save(file)).transpose()?;
    match &verdict {
        Ok(()) => writeln!(stdout(), "it passes")?,
        Err(fault) => writeln!(stdout(), "{fault}")?,
    }
    Ok(verdict.is_ok())
}

fn judge_clicks(file: &Path, cells: &[&str]) -> Result<bool, Failure> {
    let map = Map::load(file)?;
    let mut trips =
        Trip::among(&map, Scenario::load(file.with_added_extension("scen"), &map)?.queries());
    match cells.iter().map(|it| number::<u16>(it).map(i32::from)).collect::<Result<Vec<_>, _>>()?[..]
    {
        [] => {}
        [x0, y0, x1, y1] => trips.extend(Trip::between([x0, y0], [x1, y1])),
        _ => return Err(USAGE.into()),
    }
    if trips.is_empty() {
        return Err(format!("{} has no query that is long enough", file.display()).into());
    }
    let passed = count_in_parallel(trips.iter(), |trip| {
        let progress = trip.measure(&map);
        writeln!(stdout(), "{progress}")?;
        Ok(progress.passed())
    })?;
    writeln!(stdout(), "{passed} of {} trips pass", trips.len())?;
    Ok(passed == trips.len())
}

fn number<T: FromStr>(text: &str) -> Result<T, Failure> {
    text.parse().map_err(|_| format!("`{text}` is not a whole number in range\n{USAGE}").into())
}

/// Checks each item, on every core, and counts those that pass.
fn count_in_parallel<T>(
    items: impl Iterator<Item = T> + Send,
    passes: impl Fn(T) -> Result<bool, Failure> + Sync,
) -> Result<usize, Failure> {
    let items = Mutex::new(items);
    let work = || -> Result<usize, Failure> {
        let next = || items.lock().ok()?.next();
        std::iter::from_fn(next).map(|item| passes(item).map(usize::from)).sum()
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().map(|it| it.join().map_err(|_| "a check has panicked")?).sum()
    })
}
