//! The native tools, over a `Workspace`. Each is a [`Native`]: its one declaration beside a typed
//! function. The engine binds a call with [`bind`], and runs a kit's commands through [`command`] and
//! other MCP servers' tools through [`servers`].

mod clock;
pub mod code;
pub mod command;
mod context;
mod cwd;
pub mod data;
mod edit;
mod files;
mod find;
mod folders;
mod git;
mod host;
mod lackpy;
mod like_shell;
mod native;
mod open;
mod patch;
mod python_glob;
mod read;
mod search;
pub mod servers;
pub mod syntax_check;

use std::sync::LazyLock;

pub use clock::{NOW, Now};
pub use context::{Context, State};
pub use cwd::{respell_args, respell_reply};
pub use folders::list_folder;
pub use host::{Tool, admit_paths};
pub use native::{Arg, Native, bind};
pub use open::guess_text;

use crate::kit::{Origin, Signature};

type Result<T> = std::result::Result<T, crate::base::ToolError>;

/// The usual name of a command tool. No kit has it until it gives the command.
pub const RUN_TESTS: &str = "run_tests";

/// The tools that a kit gets along with another.
pub const COMPANIONS: [(&str, &str); 7] = [
    ("read_file", "open_reader"),
    ("write_file", "open_writer"),
    ("exists", "shell_stat"),
    ("write_file", "shell_write"),
    ("write_file", "shell_touch"),
    ("copy_file", "shell_copy"),
    ("apply_patch", "shell_patch"),
];

/// Every native tool, in the manual's order.
pub fn all() -> &'static [Native] {
    static ALL: LazyLock<Vec<Native>> = LazyLock::new(|| {
        let groups = [
            read::tools,
            find::tools,
            search::tools,
            code::tools,
            folders::tools,
            git::tools,
            clock::tools,
            edit::tools,
            data::tools,
            patch::tools,
            files::tools,
            open::tools,
            like_shell::tools,
        ];
        groups.into_iter().flat_map(|group| group()).collect()
    });
    &ALL
}

/// The names that a program might expect to be tools.
pub fn names() -> &'static [&'static str] {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let names = all()
            .iter()
            .flat_map(|tool| [Some(tool.signature.name()), tool.signature.alias]);
        names.flatten().chain([RUN_TESTS]).collect()
    });
    &NAMES
}

/// What one entry of a kit's `tools` stands for. It is empty for an unknown name.
pub fn named(name: &str) -> Vec<&'static Native> {
    if let Some(name) = name.strip_prefix(crate::kit::LACKPY_PREFIX) {
        return Vec::from_iter(lackpy::named(name));
    }
    let is_meant =
        |tool: &Signature| tool.answers_to(name) || COMPANIONS.contains(&(name, tool.name()));
    all()
        .iter()
        .filter(|tool| is_meant(&tool.signature))
        .collect()
}

/// Whether a tool is there only for what `fix` and `--shell` write.
pub fn is_companion(tool: &Signature) -> bool {
    tool.origin == Origin::Native && COMPANIONS.iter().any(|(_, name)| *name == tool.name())
}
