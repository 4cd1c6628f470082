//! Finds the Python behind a virtual environment, so that a kit need not list it.
//!
//! A program or a cloned repository can write a `pyvenv.cfg`, so what it names is shown only if that is
//! a Python installation, and then only the folders of its code.

use std::path::{Path, PathBuf};

use super::outside::Shown;
use crate::base::paths::Root;

const PARTS: [&str; 4] = ["bin", "include", "lib", "lib64"];

/// As on Linux.
const MAX_LINKS: usize = 40;

/// What makes one environment's `bin/python` work.
#[derive(Default)]
pub struct BasePython {
    pub folders: Vec<Shown>,
    /// The links on the way to it that lie elsewhere, each with the interpreter's real path.
    pub links: Vec<(PathBuf, PathBuf)>,
}

impl BasePython {
    /// `None` unless `environment` is a virtual environment whose Python is installed.
    pub fn of(environment: &Path) -> Option<Self> {
        let settings = environment.join("pyvenv.cfg");
        let is_small = |found: std::fs::Metadata| found.is_file() && found.len() < 1 << 16;
        settings.metadata().is_ok_and(is_small).then_some(())?;
        let settings = std::fs::read_to_string(settings).ok()?;
        let mut pairs = settings.lines().filter_map(|line| line.split_once('='));
        let home = pairs.find(|(key, _)| key.trim() == "home")?.1.trim();

        // The interpreter is a chain of links, or else a copy that finds its library through `home`.
        let follow = |link: &PathBuf| Some(plain(&link.parent()?.join(link.read_link().ok()?)));
        let chain = std::iter::successors(Some(environment.join("bin/python")), follow);
        let mut ways = Vec::from_iter(chain.take(MAX_LINKS).skip(1));
        let at_home = plain(&Path::new(home).join("python3"));
        let real = ways.last().unwrap_or(&at_home).canonicalize().ok()?;
        let prefix = real.parent()?.parent().filter(|prefix| is_python(prefix))?;
        let is_in_prefix = |way: &Path| {
            way.parent()
                .and_then(|bin| bin.canonicalize().ok())
                .as_deref()
                == real.parent()
        };
        ways.extend(is_in_prefix(&at_home).then_some(at_home));
        ways.push(real.clone());

        let mut base = Self::default();
        for way in ways {
            let Some(spelt) = way.parent()?.parent().filter(|_| is_in_prefix(&way)) else {
                base.links.push((way, real.clone()));
                continue;
            };
            base.folders.extend(PARTS.iter().filter_map(|part| {
                let (at, real) = (spelt.join(part), prefix.join(part).canonicalize().ok()?);
                let is_part = PARTS.iter().any(|part| real == prefix.join(part));
                (is_part && real.is_dir()).then_some(Shown { at, real })
            }));
        }
        Some(base)
    }
}

/// Python knows its own prefix by the same landmark.
fn is_python(prefix: &Path) -> bool {
    let libraries = ["lib", "lib64"]
        .iter()
        .flat_map(|lib| prefix.join(lib).read_dir());
    libraries.flatten().flatten().any(|entry| {
        entry.file_name().as_encoded_bytes().starts_with(b"py")
            && entry.path().join("os.py").is_file()
    })
}

/// Without `.` and `..`.
fn plain(path: &Path) -> PathBuf {
    Root::new(path).as_str().into()
}
