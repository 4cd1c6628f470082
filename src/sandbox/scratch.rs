//! [`Scratch`]: a private folder outside the root, which goes when it is dropped.

use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::base::ToolError;
use crate::sys::layers::{self, Fitness};
use crate::sys::{self, Dir, DirAccess, Kind, Watchdog};

/// It gives the sandbox a moment to end.
const CLEAN_UP: &str = r#"sleep 1; chmod -R u+rwx "$1"; rm -rf "$1""#;

pub struct Scratch {
    folder: TempDir,
    _watchdog: Option<Watchdog>,
}

impl Scratch {
    /// One in the usual place. An overlay's layers may not lie inside each other.
    pub fn outside(root: &Path) -> io::Result<Self> {
        Self::within(&places(root).next().ok_or(io::ErrorKind::NotFound)?)
    }

    /// One in the best place for a layer that is written, if there is a place as good as `least`.
    pub fn for_writes(root: &Path, least: Fitness) -> Option<Self> {
        let mut rated = Vec::from_iter(places(root).map(|place| (layers::fitness(&place), place)));
        rated.retain(|(fitness, _)| *fitness <= least);
        rated.sort_by_key(|(fitness, _)| *fitness);
        let mut scratch = rated
            .iter()
            .find_map(|(_, place)| Self::within(place).ok())?;
        // A build that is left behind could fill the memory.
        scratch._watchdog = Watchdog::start(CLEAN_UP, scratch.path()).ok();
        Some(scratch)
    }

    fn within(place: &Path) -> io::Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("scantpy-")
            .tempdir_in(place)?;
        // The project may be in a folder that other users cannot enter.
        sys::set_mode(folder.path(), 0o700).map(|()| Self {
            folder,
            _watchdog: None,
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// The kernel, and some commands, leave folders that even their owner must open up before deleting.
impl Drop for Scratch {
    fn drop(&mut self) {
        let top = self.path();
        let (Err(_), Ok(handle)) = (std::fs::remove_dir_all(top), Dir::open(top)) else {
            return;
        };
        let mut folders = vec![PathBuf::from(".")];
        while let Some(folder) = folders.pop() {
            let _ = sys::set_mode(&top.join(&folder), 0o700);
            let _ = handle.below(&folder, DirAccess::Whole).and_then(|opened| {
                opened.list(|name, kind| {
                    let path = || folder.join(sys::name_from_bytes(name.to_vec()));
                    folders.extend((kind == Kind::Dir).then(path));
                })
            });
        }
    }
}

fn places(root: &Path) -> impl Iterator<Item = PathBuf> {
    [std::env::temp_dir(), "/var/tmp".into(), "/dev/shm".into()]
        .into_iter()
        .filter_map(|place| place.canonicalize().ok())
        .filter(move |place| !place.starts_with(root))
}

pub fn unstaged(error: io::Error) -> ToolError {
    ToolError::os(error, "the sandbox's temporary folder")
}
