//! The workspace's packages, as cargo describes them.

use anyhow::{Context, Result};
use cargo_metadata::{MetadataCommand, Package};

use crate::shell;

pub(crate) fn packages() -> Result<Vec<Package>> {
    let metadata = MetadataCommand::new().current_dir(shell::root()).no_deps().exec();
    Ok(metadata.context("cargo metadata")?.packages)
}

pub(super) fn is_published(package: &Package) -> bool {
    package.publish.is_none()
}
