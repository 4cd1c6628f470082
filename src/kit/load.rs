//! Finds a kit by name or path, follows its `extends`, and gives a [`Definition`].

use std::path::{Path, PathBuf};

use super::Definition;
use super::KitError;
use super::KitErrorKind::{Cycle, Name, NotFound, Unreadable};
use super::file::KitFile;
use crate::base::{suggest, text};

/// Where a project keeps its kits, below the root.
pub const PROJECT_KITS: &str = ".scantpy/kits";

const BUILT_IN: [(&str, &str); 4] = [
    ("pure", include_str!("../../kits/pure.toml")),
    ("read", include_str!("../../kits/read.toml")),
    ("edit", include_str!("../../kits/edit.toml")),
    ("lackpy", include_str!("../../kits/lackpy.toml")),
];

const EXTENSIONS: [&str; 3] = ["toml", "kit", "profile"];

/// Whether this is the name of a built-in kit, which no project can redefine.
pub fn is_built_in(name: &str) -> bool {
    BUILT_IN.iter().any(|(built_in, _)| *built_in == name)
}

/// The names of the built-in kits, then of the project's own.
pub fn names(root: &Path) -> Vec<String> {
    let mut own: Vec<String> = (std::fs::read_dir(root.join(PROJECT_KITS))
        .into_iter()
        .flatten())
    .filter_map(|entry| Some(entry.ok()?.path()))
    .filter(|path| {
        EXTENSIONS
            .iter()
            .any(|known| path.extension() == Some(known.as_ref()))
    })
    .filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned()))
    .filter(|name| !is_built_in(name))
    .collect();
    own.sort();
    own.dedup();
    BUILT_IN
        .iter()
        .map(|(name, _)| (*name).to_owned())
        .chain(own)
        .collect()
}

/// Loads a built-in kit, one of the project's, or a file.
pub fn load(name: &str, root: &Path) -> Result<Definition, KitError> {
    load_unsynced(name, root)?.with_server_tools(root)
}

/// As [`load`], without the tools of its servers.
pub fn load_unsynced(name: &str, root: &Path) -> Result<Definition, KitError> {
    Loader {
        root,
        open: Vec::new(),
    }
    .named(name, Path::new(""))
}

/// Loads a kit from its text. The files that it names are looked for in the root.
pub fn from_text(text: &str, root: &Path) -> Result<Definition, KitError> {
    let file = KitFile::parse(text).map_err(|why| why.in_kit("text"))?;
    let label = file.name.clone();
    Loader {
        root,
        open: Vec::new(),
    }
    .fold(file, &label, None)?
    .with_server_tools(root)
}

struct Loader<'a> {
    root: &'a Path,
    /// The files that are being extended, to find a circle.
    open: Vec<PathBuf>,
}

impl Loader<'_> {
    fn named(&mut self, name: &str, beside: &Path) -> Result<Definition, KitError> {
        if let Some((_, text)) = BUILT_IN.iter().find(|(built_in, _)| *built_in == name) {
            let file = KitFile::parse(text).map_err(|why| why.in_kit(name))?;
            return self.fold(file, name, None);
        }
        let path = self.find(name, beside)?;
        let label = path
            .strip_prefix(self.root)
            .unwrap_or(&path)
            .display()
            .to_string();
        let fail = |why: KitError| why.in_kit(&label);
        let absolute = std::path::absolute(&path).map_err(|why| fail(Unreadable.because(why)))?;
        let identity = absolute.canonicalize().unwrap_or_else(|_| absolute.clone());
        if self.open.contains(&identity) {
            return Err(fail(
                Cycle.because("it extends itself, in a circle; remove one `extends`"),
            ));
        }
        self.open.push(identity);
        let file = parse_file(&path).map_err(fail)?;
        if is_built_in(&file.name) && path.starts_with(self.root.join(PROJECT_KITS)) {
            return Err(fail(Name.because(format!(
                "`{}` is a built-in kit's name; choose another",
                file.name
            ))));
        }
        let mut definition = self.fold(file, &label, Some(&absolute))?;
        definition.sources.push(absolute.clone());
        definition.file = Some(absolute);
        Ok(definition)
    }

    fn fold(
        &mut self,
        file: KitFile,
        label: &str,
        path: Option<&Path>,
    ) -> Result<Definition, KitError> {
        let folder = path.and_then(Path::parent).unwrap_or(self.root);
        let mut definition = match &file.extends {
            Some(parent) => self
                .named(parent, folder)
                .map_err(|why| why.at("`extends`").in_kit(label))?,
            None => Definition::default(),
        };
        definition
            .extend(file, path, folder)
            .map_err(|why| why.in_kit(label))?;
        Ok(definition)
    }

    /// A bare name is the project's kit, or else a kit beside the one that extends it.
    fn find(&self, name: &str, beside: &Path) -> Result<PathBuf, KitError> {
        let folders = [self.root.join(PROJECT_KITS), beside.to_owned()];
        let searched = if self.open.is_empty() {
            &folders[..1]
        } else {
            &folders[..]
        };
        let by_name = (searched.iter().filter(|_| !name.contains('/'))).flat_map(|folder| {
            EXTENSIONS.map(|extension| folder.join(format!("{name}.{extension}")))
        });
        let by_path = [beside.join(name), self.root.join(name)];
        by_name
            .chain(by_path)
            .find(|path| path.exists() && !path.is_dir())
            .ok_or_else(|| {
                let hint = suggest::hint(name, names(self.root).iter().map(String::as_str));
                NotFound.because(format!(
                    "there is no kit `{name}`, built in, in {PROJECT_KITS}/ or as a file; {hint}"
                ))
            })
    }
}

fn parse_file(path: &Path) -> Result<KitFile, KitError> {
    let text = read_text(path)?;
    if super::lackpy::EXTENSIONS
        .iter()
        .any(|known| path.extension() == Some(known.as_ref()))
    {
        return super::lackpy::parse(
            &text,
            &path.file_stem().unwrap_or_default().to_string_lossy(),
        );
    }
    KitFile::parse(&text)
}

/// Reads one of a kit's files, however it was saved.
pub(super) fn read_text(path: &Path) -> Result<String, KitError> {
    let fail = |why: &dyn std::fmt::Display| {
        Unreadable.because(format!("cannot read {}: {why}", path.display()))
    };
    if !std::fs::metadata(path).map_err(|why| fail(&why))?.is_file() {
        return Err(fail(&"it is not a regular file"));
    }
    let bytes = std::fs::read(path).map_err(|why| fail(&why))?;
    text::decode(&bytes)
        .map(Into::into)
        .ok_or_else(|| fail(&"it is binary, not text"))
}
