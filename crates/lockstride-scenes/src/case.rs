//! Scenes with their rules, and the project's own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::scene::{read_text, write_text};
use crate::{Expect, Run, Scene, SceneError, Trace, Verdict, judge};

/// A scene with its rules.
#[derive(Clone, Debug)]
pub struct Case {
    /// The scene file's stem.
    pub name: String,
    /// What is run.
    pub scene: Scene,
    /// What it is judged by.
    pub expect: Expect,
}

impl Case {
    /// The repository's `scenes` folder.
    pub fn folder() -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../scenes")
    }

    /// The sets of scenes, by name and folder.
    pub fn sets() -> [(&'static str, PathBuf); 3] {
        let below = |name| (name, Self::folder().join(name));
        [("armies", Self::folder()), below("towns"), below("terrain")]
    }

    /// Reads the scenes that `expect.json` in `folder` names and that are `wanted`.
    ///
    /// # Errors
    /// A file is missing or malformed.
    pub fn load(folder: &Path, wanted: impl Fn(&str) -> bool) -> Result<Vec<Self>, SceneError> {
        let path = folder.join("expect.json");
        let all: BTreeMap<String, Expect> =
            serde_json::from_str(&read_text(&path)?).map_err(|error| SceneError::Invalid {
                path,
                line: error.line(),
                message: error.to_string(),
            })?;
        let load = |(name, expect)| {
            Ok(Self { scene: Scene::load(&folder.join(format!("{name}.toml")))?, name, expect })
        };
        all.into_iter().filter(|(name, _)| wanted(name)).map(load).collect()
    }

    /// Writes `cases` as a folder that [`load`](Self::load) can read.
    ///
    /// # Errors
    /// A file can't be written.
    pub fn save(cases: &[Self], folder: &Path) -> Result<(), SceneError> {
        std::fs::create_dir_all(folder)
            .map_err(|cause| SceneError::Write { path: folder.into(), cause })?;
        for case in cases {
            case.scene.save(&folder.join(format!("{}.toml", case.name)))?;
        }
        let all: BTreeMap<_, _> = cases.iter().map(|case| (&case.name, &case.expect)).collect();
        write_text(
            &folder.join("expect.json"),
            serde_json::to_string_pretty(&all).map_err(Into::into),
        )
    }

    /// Runs the scene and judges it.
    pub fn check(&self) -> Verdict {
        judge(&self.scene, &self.expect, &Run::new(&self.scene).trace(Trace::LONGEST_GAP))
    }
}
