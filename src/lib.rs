//! Restricted Python for agents' edit programs: graded before it runs, committed all or nothing.
//!
//! A [`Kit`] says what programs may do in one folder. A [`Program`] is checked against it, and has a
//! [`Grade`] at once: its level, and globs that cover every path it can touch. Running it gives an
//! [`Outcome`], and its writes land all together or not at all.
//!
//! ```
//! use scantpy::{Kit, Program, Status};
//!
//! let root = tempfile::tempdir()?;
//! std::fs::write(root.path().join("notes.md"), "colour\n")?;
//!
//! let kit = Kit::load("edit", root.path())?;
//! let program = Program::new(&kit, r#"
//! for path in find_files("*.md", containing="colour"):
//!     edit_file(path, "colour", "color", replace_all=True)
//! "#);
//! assert_eq!(program.grade().writes, ["*.md"]);
//!
//! let outcome = program.run();
//! assert_eq!(outcome.status, Status::Ok);
//! assert_eq!(outcome.changes[0].path, "notes.md");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | to | see |
//! |---|---|
//! | approve a change before it lands | [`Plan`] |
//! | give a program data | [`ProgramBuilder::value`] |
//! | add a tool of your own | [`Tool`] |
//! | hold a tool's calls back until the commit | [`DeferredCall`] |
//! | keep variables and functions between programs | [`Session`] |
//! | narrow a kit for one kind of work | [`Kit::with_mode`] |
//! | stop a run | [`Cancel`] |
//!
//! Without the default feature `cli`, the crate builds without the command line and the servers.

#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, reason = "the front ends use them")
)]

mod base;
mod check;
mod engine;
mod fix;
mod grade;
mod kit;
mod patch;
mod pattern;
mod runtime;
mod sandbox;
mod syntax;
mod sys;
mod tools;
mod workspace;

#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod hook;
#[cfg(feature = "cli")]
mod hosts;
#[cfg(feature = "cli")]
mod mcp;
#[cfg(feature = "cli")]
mod ratchet;
#[cfg(feature = "cli")]
mod run_log;
#[cfg(feature = "shell")]
mod shell;

pub use base::{Cancel, Diagnostic, ErrorClass, Limits, Severity, ToolError, Value};
pub use engine::steering::{ModeSwitch, Trigger};
pub use engine::{
    Applied, CallState, Commit, DeferredCall, History, Kit, Outcome, Plan, Program, ProgramBuilder,
    RunError, RunOptions, Session, ShownCommit, Status, ToolCall, UndoOptions, Usage,
};
pub use grade::Grade;
pub use kit::{Effect, KitError, KitErrorKind, Signature, Type};
pub use tools::{Context, Now, Tool};
pub use workspace::{Change, ChangeKind};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use {cli::main, sys::Allocator};

// For the fuzzer of shell lines.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use {hook::Hook, shell::translate as translate_shell};

// For the Python package, whose keywords and declarations are read as the command line's are.
#[doc(hidden)]
pub use {base::parse_size, kit::Param, kit::seconds};
