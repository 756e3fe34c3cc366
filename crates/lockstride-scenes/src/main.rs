//! Runs and judges every scene in every variant: `cargo run --release -p lockstride-scenes`.

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Mutex;
use std::thread;

use lockstride_scenes::{Case, Run, SceneError, Variant};

const USAGE: &str = "usage: lockstride-scenes [WORD...]
       lockstride-scenes --png DIR [WORD...]
       lockstride-scenes --write DIR [WORD...]

Judges the scenes in every variant, or those with any WORD in SET/SCENE-VARIANT, such as `choke-`,
`-plain` or `towns/`. The word `towns+plain` asks for both parts.
  --png    also draws their tracks into DIR
  --write  saves them in DIR for `lockstride crowd` instead";

type Failure = Box<dyn Error + Send + Sync>;

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    let passed = match args[..] {
        ["--write", folder, ref words @ ..] => write_scenes(words, folder.as_ref()),
        ["--png", folder, ref words @ ..] => judge_scenes(words, Some(folder.as_ref())),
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
        println!("{}: {verdict}", case.name);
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
    println!("{passed} of {} scenes pass", cases.len());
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
