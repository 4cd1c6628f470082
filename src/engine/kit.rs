//! [`Kit`]: a kit's [`Definition`], joined to its [`Toolbox`] and to the root that it works on.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::modes::{self, Narrowed};
use super::toolbox::{Body, Toolbox};
use crate::base::glob::Scope;
use crate::base::paths::{self, Cwd, Root};
use crate::base::{Audience, Limits};
use crate::kit::KitErrorKind::{Invalid, Name, Unreadable};
use crate::kit::{self, Definition, KitError, Origin, Signature};
use crate::tools::{NOW, Native, Tool};
use crate::workspace::Policy;

/// The tools, scopes and limits that programs get, in one root folder. It is cheap to clone.
///
/// ```
/// use scantpy::{Kit, Program};
///
/// let kit = Kit::load("edit", ".")?.with_write_scope(&["docs/**"])?;
/// assert!(Program::new(&kit, "write_file('docs/a.md', '')").grade().is_allowed());
/// assert!(!Program::new(&kit, "write_file('src/a.rs', '')").grade().is_allowed());
/// # Ok::<(), scantpy::KitError>(())
/// ```
#[derive(Clone)]
pub struct Kit(Arc<Parts>);

#[derive(Clone)]
struct Parts {
    /// These two are the whole kit's, whatever the mode.
    definition: Definition,
    toolbox: Toolbox,
    /// What the mode leaves of them, from the first use until the next change.
    narrowed: OnceLock<Box<Narrowed>>,
    /// With every link resolved.
    folder: PathBuf,
    root: Root,
    cwd: Option<Cwd>,
    /// As given and, where that differs, with every link resolved.
    read_roots: Vec<String>,
    audience: Audience,
}

impl Kit {
    /// Loads `pure`, `read`, `edit` or `lackpy`, a kit in the root's `.scantpy/kits/`, or a file.
    pub fn load(name: &str, root: impl AsRef<Path>) -> Result<Self, KitError> {
        Self::new(root.as_ref(), |folder| kit::load(name, folder))
    }

    /// Reads a kit from its TOML. The files that it names are looked for in the root.
    pub fn from_toml(text: &str, root: impl AsRef<Path>) -> Result<Self, KitError> {
        Self::new(root.as_ref(), |folder| kit::from_text(text, folder))
    }

    pub(crate) fn new(
        given: &Path,
        define: impl FnOnce(&Path) -> Result<Definition, KitError>,
    ) -> Result<Self, KitError> {
        let (folder, alias) = find_folder(given, "the root")?;
        let definition = define(&folder)?;
        let toolbox = Toolbox::new(&definition)
            .and_then(|toolbox| modes::validate(&definition, &toolbox).map(|()| toolbox))
            .map_err(|why| why.in_kit(&definition.name))?;
        let listed = definition.read_roots.clone();
        let root = Policy::name_root(&folder, &alias);
        let mut kit = Self(Arc::new(Parts {
            definition,
            toolbox,
            narrowed: OnceLock::new(),
            folder,
            root,
            cwd: None,
            read_roots: Vec::new(),
            audience: Audience::default(),
        }));
        for read_root in listed {
            let path = kit.root().join(read_root);
            // A kit is shared between machines, and not each of them has every folder.
            if path.exists() {
                kit = kit.with_read_root(path)?;
            }
        }
        Ok(kit)
    }

    /// Adds a tool of your own.
    pub fn with_tool(mut self, tool: impl Tool + 'static) -> Result<Self, KitError> {
        let native = Native::of_host(tool)?;
        let name = native.signature.name();
        let stays = |known: &Signature| known.origin != Origin::Native || !kit::gives_way(name);
        let mut known = self.all_tools().signatures.iter();
        if known.any(|known| known.answers_to(name) && stays(known)) {
            let why = format!("there is a tool `{name}` already; choose another name");
            return Err(Name.because(why).in_kit(self.name()));
        }
        let toolbox = &mut self.parts().toolbox;
        toolbox.put(native.signature.clone(), Body::Host(Arc::new(native)));
        Ok(self)
    }

    /// Puts the kit in one of its modes, in place of the one that it is in. What else has narrowed it stays.
    ///
    /// ```
    /// use scantpy::{Kit, Program};
    ///
    /// let toml = "name = 'k'\nextends = 'edit'\n[modes.review]\nmax_level = 2";
    /// let kit = Kit::from_toml(toml, ".")?.with_mode("review")?;
    /// assert!(Program::new(&kit, "write_file('a', '')").explain().contains("the mode `review`"));
    /// # Ok::<(), scantpy::KitError>(())
    /// ```
    pub fn with_mode(self, mode: &str) -> Result<Self, KitError> {
        modes::ensure_known(&self.0.definition, mode).map_err(|why| why.in_kit(self.name()))?;
        Ok(self.in_mode(Some(mode)))
    }

    /// The whole kit, which no mode narrows.
    pub(crate) fn without_mode(self) -> Self {
        self.in_mode(None)
    }

    pub(super) fn in_mode(mut self, mode: Option<&str>) -> Self {
        if self.mode() != mode {
            self.parts().definition.mode = mode.map(Into::into);
        }
        self
    }

    /// The mode that the kit is in, if any.
    pub fn mode(&self) -> Option<&str> {
        self.0.definition.mode.as_deref()
    }

    /// The names of its modes.
    pub fn modes(&self) -> impl Iterator<Item = &str> {
        self.0.definition.modes.keys().map(String::as_str)
    }

    /// Lowers the highest level that may run. It never raises it.
    pub fn with_max_level(mut self, level: u8) -> Self {
        let definition = &mut self.parts().definition;
        definition.max_level = definition.max_level.min(level);
        self
    }

    /// Narrows what may be read to these globs. A leading `!` excludes.
    pub fn with_read_scope(mut self, globs: &[impl AsRef<str>]) -> Result<Self, KitError> {
        self.parts().definition.read.restrict(Scope::parse(globs)?);
        Ok(self)
    }

    /// Narrows what may be written to these globs. A leading `!` excludes.
    pub fn with_write_scope(mut self, globs: &[impl AsRef<str>]) -> Result<Self, KitError> {
        self.parts().definition.write.restrict(Scope::parse(globs)?);
        Ok(self)
    }

    /// Opens a folder outside the root for reading, or a single file.
    pub fn with_read_root(mut self, folder: impl AsRef<Path>) -> Result<Self, KitError> {
        let (real, alias) = find(folder.as_ref(), "the read root")?;
        let names = &mut self.parts().read_roots;
        for name in [real, alias].map(|path| Root::new(&path).as_str().to_owned()) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        Ok(self)
    }

    /// Sets the folder that programs' relative paths start from. It lies in the root, from which a
    /// relative `folder` starts. Grades, scopes and changes are still spelt from the root.
    pub fn with_cwd(mut self, folder: impl AsRef<Path>) -> Result<Self, KitError> {
        let (real, _) = find_folder(&self.root().join(folder), "the current folder")?;
        let named = Policy::name_root(&real, &real);
        let folder = self.0.root.normalize(named.as_str());
        if paths::is_outside(&folder) {
            return Err(Invalid.because(format!(
                "the current folder {folder} is outside the root, {}; choose a root that holds it",
                self.root().display()
            )));
        }
        self.parts().cwd = (folder != ".").then(|| Cwd::new(&self.0.root, &folder));
        Ok(self)
    }

    /// Replaces the limits.
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.parts().definition.limits = limits;
        self
    }

    /// The kit's name.
    pub fn name(&self) -> &str {
        &self.0.definition.name
    }

    /// The folder that programs work in, as an absolute path.
    pub fn root(&self) -> &Path {
        &self.0.folder
    }

    /// The bounds on each run.
    pub fn limits(&self) -> Limits {
        self.0.definition.limits
    }

    /// The short text that teaches a model this kit.
    pub fn prompt(&self) -> String {
        super::prompt::prompt(self, self.definition().strategy.as_deref())
    }

    /// Has every program go through [`crate::ProgramBuilder::fix`], and the prompt say so.
    pub fn with_fix(mut self) -> Self {
        self.parts().definition.fix = true;
        self
    }

    /// Has errors name the ways out that this audience has.
    pub(crate) fn for_audience(mut self, audience: Audience) -> Self {
        self.parts().audience = audience;
        self
    }

    /// The same kit in another checkout. `from` is a real path at or above the root.
    pub(crate) fn moved(mut self, from: &Path, to: &Path) -> Result<Self, KitError> {
        let twin = |path: &Path| Some(to.join(path.strip_prefix(from).ok()?));
        let given = twin(self.root()).unwrap_or_else(|| to.to_owned());
        let (folder, alias) = find_folder(&given, "the root")?;
        if !folder.starts_with(to) {
            return Err(unusable(
                &given,
                "the root",
                "a link leads out of the checkout",
            ));
        }
        let parts = self.parts();
        let sources = &mut parts.definition.sources;
        sources.extend(Vec::from_iter(sources.iter().filter_map(|file| twin(file))));
        (parts.root, parts.cwd) = (Policy::name_root(&folder, &alias), None);
        parts.folder = folder;
        Ok(self)
    }

    /// Closes a read root, by one of the names in [`Kit::read_roots`].
    pub(crate) fn without_read_root(mut self, name: &str) -> Self {
        self.parts().read_roots.retain(|open| open != name);
        self
    }

    pub(super) fn audience(&self) -> Audience {
        self.0.audience
    }

    fn narrowed(&self) -> Option<&Narrowed> {
        let parts = &*self.0;
        let mode = parts.definition.modes.get(self.mode()?)?;
        let narrow = || Box::new(Narrowed::of(mode, &parts.definition, &parts.toolbox));
        Some(parts.narrowed.get_or_init(narrow))
    }

    /// As it is in its mode.
    pub(crate) fn definition(&self) -> &Definition {
        (self.narrowed()).map_or(&self.0.definition, |it| &it.definition)
    }

    pub(crate) fn signatures(&self) -> &[Signature] {
        &self.toolbox().signatures
    }

    /// The highest level that a program can run at.
    pub(crate) fn reach(&self) -> u8 {
        let by_tools = self.signatures().iter().map(|tool| tool.d.max(2)).max();
        by_tools.unwrap_or(0).min(self.definition().max_level)
    }

    pub(crate) fn root_name(&self) -> &Root {
        &self.0.root
    }

    pub(crate) fn cwd(&self) -> Option<&Cwd> {
        self.0.cwd.as_ref()
    }

    pub(crate) fn read_roots(&self) -> &[String] {
        &self.0.read_roots
    }

    /// Whether it has scantpy's own `now`.
    pub(super) fn has_clock(&self) -> bool {
        (self.signatures().iter()).any(|tool| tool.name == NOW && tool.origin == Origin::Native)
    }

    /// The tools that its mode leaves.
    pub(super) fn toolbox(&self) -> &Toolbox {
        self.narrowed().map_or(&self.0.toolbox, |it| &it.toolbox)
    }

    pub(super) fn all_tools(&self) -> &Toolbox {
        &self.0.toolbox
    }

    fn parts(&mut self) -> &mut Parts {
        let parts = Arc::make_mut(&mut self.0);
        parts.narrowed.take();
        parts
    }
}

impl fmt::Debug for Kit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kit")
            .field("name", &self.name())
            .field("root", &self.root())
            .finish_non_exhaustive()
    }
}

fn unusable(given: &Path, what: &str, why: impl fmt::Display) -> KitError {
    Unreadable.because(format!(
        "cannot use {} as {what}: {why}; name a folder that exists",
        given.display()
    ))
}

fn find_folder(given: &Path, what: &str) -> Result<(PathBuf, PathBuf), KitError> {
    let found = find(given, what)?;
    match found.0.is_dir() {
        true => Ok(found),
        false => Err(unusable(given, what, "it is not a folder")),
    }
}

/// A real path, and the absolute path that the user knows it by.
fn find(given: &Path, what: &str) -> Result<(PathBuf, PathBuf), KitError> {
    let real = given
        .canonicalize()
        .map_err(|why| unusable(given, what, why))?;
    // A shell remembers the links that it came through, and an agent's absolute paths follow the shell.
    let spelt = std::env::var_os("PWD")
        .map_or_else(|| given.to_owned(), |here| Path::new(&here).join(given));
    let spelt = PathBuf::from(Root::new(&spelt).as_str());
    let is_alias = spelt != real && spelt.canonicalize().is_ok_and(|target| target == real);
    let alias = if is_alias { spelt } else { real.clone() };
    Ok((real, alias))
}
