//! [`Source`]: a site's program, unless a look at it shows that it stays with Python.
//!
//! Most scripts end here, before a kit is loaded, a rule is read or the gate parses them.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::line::Site;
use crate::base::text;
use crate::engine::is_module_available;

/// A larger file is no edit program, and grading it would hold up the prompt.
const MOST_FILE_BYTES: u64 = 128 << 10;

/// A program that is worth grading.
pub struct Source {
    pub bytes: Vec<u8>,
    pub text: String,
    /// The file that it was read from.
    pub file: Option<PathBuf>,
    /// The real path of the folder that it runs in, if that is known.
    pub folder: Option<PathBuf>,
}

impl Source {
    pub fn of(site: &Site) -> Option<Source> {
        let folder = site.folder.as_ref().and_then(|it| it.canonicalize().ok());
        let (bytes, file) = match site.text {
            Some(text) => (text.into(), None),
            None => {
                let file = folder.as_ref()?.join(site.file?);
                let found = file.metadata().ok();
                found.filter(|found| found.is_file() && found.len() <= MOST_FILE_BYTES)?;
                (fs::read(&file).ok()?, Some(file))
            }
        };
        let text = text::decode(&bytes)?.into_owned();
        let source = Source {
            bytes,
            text,
            file,
            folder,
        };
        let is_plain = source.has_a_plain_python(site) && !source.needs_its_compiler(site);
        (is_plain && !source.imports_too_much(site)).then_some(source)
    }

    /// Whether the line's Python is no virtual environment's. One that it picks by its path or its
    /// version must exist, since the line may be asking just that.
    fn has_a_plain_python(&self, site: &Site) -> bool {
        let name = site.python.interpreter.value().unwrap_or("");
        if !name.contains('/') {
            let path = env::var_os("PATH").unwrap_or_default();
            return !name.contains('.') || env::split_paths(&path).any(|it| it.join(name).exists());
        }
        let path = match &self.folder {
            Some(folder) => folder.join(name),
            None if Path::new(name).starts_with("/usr") => name.into(),
            None => return false,
        };
        let top = path.ancestors().nth(2);
        path.exists() && !top.is_some_and(|top| top.join("pyvenv.cfg").exists())
    }

    /// Whether it wants a `.pyc`, or asks what the version that the line names makes of some code.
    fn needs_its_compiler(&self, site: &Site) -> bool {
        let has = |word| self.text.contains(word);
        let name = site.python.interpreter.value().unwrap_or("");
        let version = name.rsplit_once("python3.").map(|(_, minor)| minor);
        let parses = || {
            let mut modules = self.text.split(['\n', ';']).flat_map(imports);
            modules.any(|(module, _)| matches!(module, "ast" | "py_compile" | "tokenize"))
                || self.text.replace(".compile(", "").contains("compile(")
        };
        (has("py_compile") && (has(".pyc") || has("cfile")))
            || (version.is_some_and(|minor| minor != "13") && parses())
    }

    /// Whether it imports a file beside it, which may have the name of a standard module, or is a
    /// script that uses a module which the language lacks.
    fn imports_too_much(&self, site: &Site) -> bool {
        let beside = (self.folder.as_ref())
            .map(|folder| folder.join(site.file.unwrap_or("-")).with_file_name(""));
        let is_beside = |(module, _): (&str, &str)| {
            let files = [format!("{module}.py"), format!("{module}/__init__.py")];
            (beside.as_ref()).is_some_and(|it| files.iter().any(|file| it.join(file).exists()))
        };
        // An edit program holds other programs' imports in its long strings.
        let code = || {
            let pieces = self.text.split(r#"""""#).step_by(2);
            pieces.flat_map(|piece| piece.split("'''").step_by(2))
        };
        let is_used = |name: &str| {
            let uses = [format!("{name}."), format!("{name}(")];
            code().any(|piece| uses.iter().any(|it| piece.contains(it)))
        };
        let is_lacking = |(module, name)| !is_module_available(module) && is_used(name);
        (self.file.is_some()
            && code()
                .flat_map(str::lines)
                .flat_map(imports)
                .any(is_lacking))
            || (self.text.split(['\n', ';']).flat_map(imports)).any(is_beside)
    }
}

/// Whether a program imports `yaml` only to learn if that package is installed.
pub fn probes_for_yaml(text: &str) -> bool {
    let is_used = |name| text.contains(&format!("{name}.")) || text.contains(&format!("{name}("));
    let rows = text.split(['\n', ';', ':']);
    (rows.flat_map(imports)).any(|(module, name)| module == "yaml" && !is_used(name))
}

/// Whether a program may look at the time of day more than once, and so see that it stands still.
pub fn may_watch_the_clock(text: &str) -> bool {
    let looks = |row: &str| row.matches("time()").count() + row.matches("now(").count();
    let may_repeat = |row: &str| {
        row.starts_with([' ', '\t'])
            || ["for ", "while ", "def ", "lambda"]
                .iter()
                .any(|it| row.contains(it))
    };
    let rows = text
        .lines()
        .map(|row| looks(row) * if may_repeat(row) { 2 } else { 1 });
    rows.sum::<usize>() > 1
}

/// The top module and the bound name of each import in a row, such as `a` and `c` for `import a.b as c`.
fn imports(row: &str) -> impl Iterator<Item = (&str, &str)> {
    let row = row.split('#').next().unwrap_or("").trim_start();
    let (from, names) = match row.strip_prefix("from ") {
        Some(rest) => (rest.split_once(" import")).map_or((None, ""), |(a, b)| (Some(a), b)),
        None => (None, row.strip_prefix("import ").unwrap_or("")),
    };
    names.split(',').filter_map(move |name| {
        let module = from.unwrap_or(name).trim().split([' ', '.']).next()?;
        Some((module, name.split_whitespace().last()?)).filter(|_| !module.is_empty())
    })
}
