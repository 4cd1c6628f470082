//! What to write in place of the modules of Python's library that the language lacks.

use std::collections::BTreeSet;

use crate::base::{Help, Remedy};
use crate::kit::Grammar;

pub const NO_NETWORK: &str =
    "a program cannot reach the network; fetch the data outside it, into a file";

/// The modules whose uses `fix` rewrites.
const REWRITTEN: &str =
    "__future__ codecs fileinput glob inspect pathlib posixpath shutil stat tempfile time typing";

pub fn is_rewritten(name: &str) -> bool {
    REWRITTEN.split(' ').any(|module| module == name)
}

/// The module that an import of this dotted name needs. That is its first part, except in the packages
/// of which the language has only a piece: for `urllib.request.urlopen` it is `urllib.request`.
pub fn module_of(dotted: &str) -> &str {
    let mut prefixes = dotted.match_indices('.').map(|(end, _)| &dotted[..end]);
    let is_package = |name: &str| matches!(name, "urllib" | "xml" | "xml.etree");
    prefixes.find(|name| !is_package(name)).unwrap_or(dotted)
}

/// What to write in place of a module that is not preloaded.
pub fn instead_of_module(name: &str) -> Option<Help> {
    let passed = |text: &str| Some(Help::with(text, Remedy::Params));
    Some(Help::from(match name {
        "pathlib" => {
            "`Path` is preloaded, and files are read and written with `read_file` and `write_file`"
        }
        "fileinput" => "loop over `read_file(path).splitlines(True)`, and `write_file` the result",
        "stat" => "write the mode in octal, as in `set_mode(path, 0o755)`",
        "glob" => "use `find_files(pattern, like=\"glob\")`, or `like=\"recursive-glob\"` for `**`",
        "shutil" => "use `copy_file`, `move_file` and `delete_dir`",
        "typing" | "__future__" => {
            "it works only in annotations: remove the type alias, `TypeVar`, `cast` or base like `Generic[T]` that uses it"
        }
        "codecs" => {
            "use `str.encode`, `bytes.decode`, or the `encoding=` of `read_file` and `write_file`"
        }
        "posixpath" => "use `os.path`",
        "subprocess" => return Some(instead_of_process()),
        "time" => "use `now()` and `datetime`; a run has one time, and cannot wait",
        "random" | "secrets" | "uuid" => {
            return passed("a run has no randomness; pass a value in with ");
        }
        "tempfile" => "write the file itself, since a run's writes land together or not at all",
        "requests" | "httpx" | "http" | "socket" | "urllib3" | "urllib.error"
        | "urllib.request" => NO_NETWORK,
        "logging" | "warnings" | "traceback" => "write `print(message, file=sys.stderr)`",
        "abc" => "write a plain base class, whose methods raise `NotImplementedError`",
        "asyncio" | "concurrent" | "multiprocessing" | "threading" => "do the work in a plain loop",
        "importlib" | "inspect" | "pkgutil" | "runpy" => {
            "a program cannot run the project's code; read it with `ast.parse(read_file(path))`"
        }
        "tomli" => "use `tomllib`",
        "argparse" => return Some(Remedy::Arguments.into()),
        _ => return None,
    }))
}

/// What to write in place of `subprocess.run` or `os.system`.
pub fn instead_of_process() -> Help {
    Help::with("a program starts no process of its own; ", Remedy::Commands)
}

/// The help for any other module.
pub fn no_such_module(name: &str, grammar: &Grammar, is_fixed: bool) -> String {
    let rewritten = REWRITTEN
        .split(' ')
        .filter(|it| is_fixed && !matches!(*it, "__future__" | "inspect" | "posixpath"));
    let known = BTreeSet::from_iter(grammar.main_modules().chain(rewritten));
    if known.is_empty() {
        return format!("`{name}` needs real Python; use the kit's tools");
    }
    let known = Vec::from_iter(known).join(", ");
    format!("`{name}` needs real Python; the modules here are {known}")
}
