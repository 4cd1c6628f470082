//! [`probe`]: whether the sandbox works on this machine, and if not, the [`Obstacle`].

use std::path::Path;
use std::time::Duration;

use super::bubblewrap::{Bubblewrap, Complaint, RootMount};
use super::outside::Outside;
use super::process;
use crate::base::Budget;
use crate::kit::Sandbox;
use crate::sys;

const PATIENCE: Duration = Duration::from_secs(10);

/// What is wrong with the sandbox. A text is what bubblewrap said. Each message ends with the way out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    #[error(
        "command tools need bubblewrap, which only Linux has; run the command in the shell, or scantpy in a Linux container"
    )]
    NotLinux,
    #[error("bwrap is not on PATH; install bubblewrap (apt install bubblewrap)")]
    Missing,
    #[error(
        "AppArmor keeps user namespaces from bubblewrap ({0}); load the profile bwrap-userns-restrict"
    )]
    AppArmor(String),
    #[error(
        "bubblewrap cannot make its namespaces ({0}); install bubblewrap from your system's packages, and allow unprivileged user namespaces"
    )]
    NoNamespaces(String),
    /// Commands still run, more slowly.
    #[error(
        "bubblewrap cannot mount an overlay ({0}), so each command needs a copy of the root; version 0.11 and later can"
    )]
    NoOverlay(String),
    #[error("bubblewrap failed ({0}); check the kit's [sandbox] and the temporary folder")]
    Other(String),
}

/// A `bwrap` in `root` does not count.
pub(super) fn find_bubblewrap(root: &Path) -> Result<std::path::PathBuf, Obstacle> {
    match sys::IS_MACOS {
        true => Err(Obstacle::NotLinux),
        false => process::find("bwrap", root).ok_or(Obstacle::Missing),
    }
}

/// Runs `true` in the plainest sandbox, and then over an overlay.
pub fn probe(root: &Path) -> Result<(), Obstacle> {
    let program = find_bubblewrap(root)?;
    let scratch = || tempfile::tempdir().map_err(|error| Obstacle::Other(error.to_string()));
    let (empty, layer) = (scratch()?, scratch()?);
    let sandbox = &mut Sandbox::default();
    sandbox.timeout = PATIENCE;
    let bubblewrap = Bubblewrap {
        program,
        sandbox,
        root: empty.path(),
        cwd: empty.path(),
        outside: &Outside::default(),
        words: &["true".to_owned()],
    };
    let complaint = |mount: RootMount| {
        let finished = process::run(bubblewrap.command(mount), sandbox, &Budget::default())
            .map_err(|error| Obstacle::Other(error.to_string()))?;
        match Complaint::of(&finished) {
            Some(Complaint::Setup(said)) => Ok(Some(said)),
            None if finished.code != Some(0) => Err(Obstacle::Other(finished.output.into_text())),
            _ => Ok(None),
        }
    };
    let (root, git, live) = (layer.path(), None, &[]);
    match complaint(RootMount::Copy { root, git, live })? {
        Some(said) if sys::apparmor_restricts_namespaces() => Err(Obstacle::AppArmor(said)),
        Some(said) => Err(Obstacle::NoNamespaces(said)),
        None => complaint(RootMount::Overlay {
            changes: layer.path(),
            written: None,
        })?
        .map_or(Ok(()), |said| Err(Obstacle::NoOverlay(said))),
    }
}
