//! [`Root`] gives every path its one spelling, without looking at the disk.
//!
//! A path inside the root is spelt relative to it (`src/a.py`, and `.` for the root itself). Any
//! other path is absolute. Globs, scopes, footprints and the workspace all use this spelling.

use std::borrow::Cow;
use std::path::Path;

/// The bytes of the longest path, as on Linux.
pub const MAX_PATH: usize = 4095;

/// The name of the folder that a program's paths are relative to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Root {
    name: String,
    alias: Option<String>,
}

impl Root {
    /// Names the root by an absolute path.
    pub fn new(path: &Path) -> Self {
        Self {
            name: absolute_name(path),
            alias: None,
        }
    }

    /// Adds a second absolute name, for a root that was reached through a link.
    pub fn with_alias(mut self, path: &Path) -> Self {
        self.alias = Some(absolute_name(path)).filter(|alias| *alias != self.name);
        self
    }

    /// The root's absolute path.
    pub fn as_str(&self) -> &str {
        &self.name
    }

    /// Spells `path` with no `.`, `..` or empty part. The empty path is the root.
    pub fn normalize<'a>(&self, path: &'a str) -> Cow<'a, str> {
        if path.split('/').all(|part| !matches!(part, "" | "." | "..")) {
            return Cow::Borrowed(path);
        }
        let start = if is_outside(path) { "/" } else { &self.name };
        let absolute = resolve(start, path);
        let mut names = std::iter::once(&self.name).chain(&self.alias);
        match names.find_map(|name| strip_folder(&absolute, name)) {
            Some(inside) => Cow::Owned(inside.to_owned()),
            None => Cow::Owned(absolute),
        }
    }
}

/// A program's current folder, where that is not the root.
///
/// The program spells paths as if this folder were the root. In `/repo` with the folder `pkg`, its `a`
/// is `pkg/a` to everything else, and a tool's `top.txt` reaches it as `/repo/top.txt`.
#[derive(Clone, Debug)]
pub struct Cwd {
    /// Normalised.
    folder: String,
    as_root: Root,
    root: Root,
}

impl Cwd {
    /// `folder` is normalised, and below the root.
    pub fn new(root: &Root, folder: &str) -> Self {
        Self {
            folder: folder.to_owned(),
            as_root: Root {
                name: join(&root.name, folder),
                alias: root.alias.as_ref().map(|alias| join(alias, folder)),
            },
            root: root.clone(),
        }
    }

    /// The folder, spelt from the root.
    pub fn as_str(&self) -> &str {
        &self.folder
    }

    /// The folder as the program takes it.
    pub fn as_root(&self) -> &Root {
        &self.as_root
    }

    /// A program's path, spelt from the root and otherwise as it was. The empty path stays empty.
    pub fn to_root(&self, path: &str) -> String {
        if path.is_empty() || is_outside(path) {
            path.to_owned()
        } else {
            join(&self.folder, path)
        }
    }

    /// The inverse of [`Cwd::to_root`], for a normalised path too.
    pub fn to_program(&self, path: &str) -> String {
        match strip_folder(path, &self.folder) {
            Some(inside) => inside.to_owned(),
            None if path.is_empty() || is_outside(path) => path.to_owned(),
            None => resolve(&self.root.name, path),
        }
    }
}

fn absolute_name(path: &Path) -> String {
    resolve("/", &path.to_string_lossy())
}

/// Follows `path` from the absolute folder `start`.
fn resolve(start: &str, path: &str) -> String {
    let mut names: Vec<&str> = parts(start).collect();
    for part in parts(path) {
        if part == ".." {
            names.pop();
        } else {
            names.push(part);
        }
    }
    format!("/{}", names.join("/"))
}

/// Whether a normalised path lies outside the root.
pub fn is_outside(path: &str) -> bool {
    path.starts_with('/')
}

/// The names in a path. The root has none.
pub fn parts(path: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    // A name is short, and a plain loop finds its end sooner than the search behind `split('/')`.
    path.split(['/']).filter(|part| !matches!(*part, "" | "."))
}

/// The normalised path of `name` in the normalised `folder`.
pub fn join(folder: &str, name: &str) -> String {
    match folder {
        "." => name.to_owned(),
        "/" => ["/", name].concat(),
        _ => [folder, "/", name].concat(),
    }
}

/// `path` relative to `folder`, if it is that folder (`.`) or lies under it. Both are normalised.
pub fn strip_folder<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    match folder {
        _ if path == folder => Some("."),
        "." => (!is_outside(path)).then_some(path),
        "/" => path.strip_prefix('/'),
        _ => path.strip_prefix(folder)?.strip_prefix('/'),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_path_has_one_spelling() {
        let root = Root::new(Path::new("/home/repo/")).with_alias(Path::new("/link"));
        for (path, spelling) in [
            ("a/b", "a/b"),
            ("./a//b/", "a/b"),
            ("", "."),
            ("a/..", "."),
            ("../repo/a", "a"),
            ("/home/repo/a", "a"),
            ("/link/a", "a"),
            ("/home/repo-other/a", "/home/repo-other/a"),
            ("../../../..", "/"),
            ("a/../../b", "/home/b"),
        ] {
            assert_eq!(root.normalize(path), spelling, "{path}");
        }
        assert_eq!(Root::new(Path::new("/")).normalize("/etc/../a"), "a");
    }

    #[test]
    fn a_folder_is_stripped_only_at_a_slash() {
        assert_eq!(strip_folder("a/b", "a"), Some("b"));
        assert_eq!(strip_folder("ab", "a"), None);
        assert_eq!(strip_folder("/a", "."), None);
    }
}
