//! Runs and judges every scene in every variant: `cargo run --release -p lockstride-scenes`.

use std::path::PathBuf;
use std::process::ExitCode;

use lockstride_scenes::{Case, SceneError, Variant};

const USAGE: &str = "usage: lockstride-scenes [--write DIR] [WORD...]
Judges the scenes and their variants, or those with any WORD in their name, such as `choke-` or `-plain`.
With --write, saves them in DIR for `lockstride crowd` instead.";

fn main() -> ExitCode {
    let mut words: Vec<String> = std::env::args().skip(1).collect();
    let folder = match &words[..] {
        [flag, folder, ..] if flag == "--write" => Some(PathBuf::from(folder)),
        _ => None,
    };
    words.drain(..if folder.is_some() { 2 } else { 0 });
    let cases = match cases(&words) {
        Ok(cases) if !cases.is_empty() => cases,
        Ok(_) => return refuse(&format!("no scene matches\n{USAGE}")),
        Err(error) => return refuse(&error),
    };
    if let Some(folder) = folder {
        return Case::save(&cases, &folder)
            .map_or_else(|error| refuse(&error), |()| ExitCode::SUCCESS);
    }
    let mut passed = 0;
    for case in &cases {
        let verdict = case.check();
        println!("{}: {verdict}", case.name);
        passed += usize::from(verdict.passed());
    }
    println!("{passed} of {} scenes pass", cases.len());
    ExitCode::from(u8::from(passed < cases.len()))
}

fn cases(words: &[String]) -> Result<Vec<Case>, SceneError> {
    let scenes = Case::load(&Case::folder(), |_| true)?;
    let all =
        scenes.iter().flat_map(|case| Variant::ALL.iter().filter_map(|variant| variant.of(case)));
    Ok(all
        .filter(|case| words.is_empty() || words.iter().any(|word| case.name.contains(word)))
        .collect())
}

fn refuse(error: &dyn std::fmt::Display) -> ExitCode {
    eprintln!("error: {error}");
    ExitCode::from(2)
}
