//! What to write in place of the modules of Python's library that the language lacks.

use crate::base::{Help, Remedy};
use crate::kit::Grammar;

/// Whether `fix` rewrites the uses of this module, which is not preloaded.
pub fn is_rewritten(name: &str) -> bool {
    matches!(
        name,
        "pathlib"
            | "glob"
            | "shutil"
            | "stat"
            | "tempfile"
            | "fileinput"
            | "codecs"
            | "posixpath"
            | "time"
            | "typing"
            | "__future__"
    )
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
        "glob" => "use `find_files(pattern)`",
        "shutil" => "use `copy_file`, `move_file` and `delete_dir`",
        "typing" | "__future__" => "remove it, since annotations are ignored",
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
        "argparse" => return Some(Remedy::Arguments.into()),
        _ => return None,
    }))
}

/// What to write in place of `subprocess.run` or `os.system`.
pub fn instead_of_process() -> Help {
    Help::with("a program starts no process of its own; ", Remedy::Commands)
}

/// The help for any other module.
pub fn no_such_module(name: &str, grammar: &Grammar) -> String {
    let preloaded: Vec<&str> = grammar
        .modules()
        .filter(|module| !module.contains('.'))
        .collect();
    if preloaded.is_empty() {
        return format!("`{name}` needs real Python; use the kit's tools");
    }
    format!(
        "`{name}` needs real Python; the preloaded modules are {}",
        preloaded.join(", ")
    )
}
