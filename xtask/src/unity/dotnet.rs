//! Builds the C# tests, and starts them on .NET or on Mono.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::package;
use crate::conda;
use crate::shell::{self, Run};

/// Later ones would fetch .NET Standard's reference assemblies from NuGet.
const SDK: &str = "8.0.408";

#[derive(Clone, Copy)]
pub(crate) enum Runtime {
    Net,
    Mono,
}

/// A project of tests, the package that it is built on, and where it is built.
pub(crate) struct Project {
    name: &'static str,
    /// The package whose `Dotnet~` folder has it.
    home: PathBuf,
    package: PathBuf,
    artifacts: PathBuf,
}

impl Project {
    /// The package as it is in a player.
    pub(crate) fn tests() -> Self {
        Self {
            name: "Tests",
            home: package::folder(),
            package: package::folder(),
            artifacts: shell::target_dir().join("dotnet"),
        }
    }

    /// The tests that another copy of the package has itself.
    pub(crate) fn tests_of(package: &Path, artifacts: &Path) -> Self {
        Self { home: package.into(), ..Self::tests().on_package(package, artifacts) }
    }

    pub(super) fn editor_tests() -> Self {
        Self { name: "EditorTests", ..Self::tests() }
    }

    /// The same tests on the sources of another copy of the package.
    pub(crate) fn on_package(self, package: &Path, artifacts: &Path) -> Self {
        Self { package: package.into(), artifacts: artifacts.into(), ..self }
    }
}

/// One assembly, which both runtimes run.
pub(crate) struct TestProgram {
    project: Project,
    dotnet: PathBuf,
    library_path: OsString,
}

impl TestProgram {
    /// Compiles all the C#, which lints it too. It will load the native library in that folder.
    pub(crate) fn build(library_folder: PathBuf) -> Result<Self> {
        // Debian's smaller Mono packages lack the .NET Standard facade.
        if !shell::is_on_path("mono") || !shell::is_on_path("mcs") {
            shell::apt_install(&["mono-devel"])?;
        }
        Self::build_project(Project::tests(), library_folder)
    }

    /// This needs no Mono.
    pub(crate) fn build_project(project: Project, library_folder: PathBuf) -> Result<Self> {
        let dotnet = find_dotnet().context("this needs the .NET 8 SDK: install it first")?;
        let inherited = env::var_os(LIBRARY_PATH).map(|path| env::split_paths(&path).collect());
        let library_path =
            env::join_paths([vec![library_folder], inherited.unwrap_or_default()].concat())?;
        let program = Self { project, dotnet, library_path };
        Command::new(&program.dotnet)
            .args(["build", "--nologo", "--verbosity=quiet", "--disable-build-servers"])
            .args(["-maxcpucount:1", "--artifacts-path"])
            .arg(&program.project.artifacts)
            .arg(format!("-property:PackageFolder={}/", program.project.package.display()))
            .arg(program.project.home.join("Dotnet~").join(program.project.name))
            .envs(program.environment())
            .env("DOTNET_CLI_HOME", shell::cache_dir()?.join("dotnet-home"))
            .run()?;
        Ok(program)
    }

    pub(crate) fn path(&self) -> PathBuf {
        let Project { name, artifacts, .. } = &self.project;
        artifacts.join(format!("bin/Lockstride.{name}/debug/Lockstride.{name}.dll"))
    }

    /// Starts it at the top of the checkout.
    pub(crate) fn on(&self, runtime: Runtime) -> Command {
        let mut command = Command::new(match runtime {
            Runtime::Net => &self.dotnet,
            Runtime::Mono => Path::new("mono"),
        });
        command.arg(self.path()).envs(self.environment()).current_dir(shell::root());
        command
    }

    /// Where the native library is, and that nothing may reach out or linger.
    pub(crate) fn environment(&self) -> impl Iterator<Item = (&'static str, OsString)> {
        let switches = [
            ("DOTNET_CLI_TELEMETRY_OPTOUT", "1"),
            ("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "true"),
            ("DOTNET_GENERATE_ASPNET_CERTIFICATE", "false"),
            ("DOTNET_NOLOGO", "1"),
            ("DOTNET_EnableDiagnostics", "0"),
            ("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1"),
            // The compiler doesn't run for long enough to gain from a profile.
            ("DOTNET_TieredPGO", "0"),
        ];
        let switches = switches.into_iter().map(|(name, value)| (name, value.into()));
        switches.chain([(LIBRARY_PATH, self.library_path.clone())])
    }
}

const LIBRARY_PATH: &str = if cfg!(windows) {
    "PATH"
} else if cfg!(target_os = "macos") {
    "DYLD_LIBRARY_PATH"
} else {
    "LD_LIBRARY_PATH"
};

fn find_dotnet() -> Result<PathBuf> {
    if shell::is_on_path("dotnet")
        && Command::new("dotnet").arg("--version").capture()?.stdout.starts_with(b"8.")
    {
        return Ok("dotnet".into());
    }
    let prefix = conda::prefix(&format!("dotnet-{SDK}"), &[format!("dotnet-sdk={SDK}")])?;
    Ok(prefix.join("lib/dotnet/dotnet"))
}
