//! Restricted Python for agents' edit programs: graded before it runs, committed all or nothing.
//!
//! This crate is for a *harness*: a program that takes a model's Python, decides on it, and runs it.
//! This page goes through its parts. `docs/guide-rust.md` in the repository builds a harness from them.
//!
//! # A kit and a program
//!
//! ```
//! use scantpy::{Kit, Program};
//!
//! let root = tempfile::tempdir()?;
//! std::fs::write(root.path().join("notes.md"), "colour\n")?;
//!
//! let kit = Kit::load("edit", root.path())?;
//! let outcome = Program::new(&kit, r#"
//! for path in find_files("*.md", containing="colour"):
//!     edit_file(path, "colour", "color")
//! "#).run();
//! assert!(outcome.diff.ends_with("-colour\n+color\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Kit`] says what programs may do in one folder, its *root*. A [`Program`] reaches the world only
//! by calling the kit's *tools*, such as `find_files`. Its writes wait in memory until it ends well,
//! and then land together as one *commit*, which [`Kit::undo`] takes back.
//!
//! The kit `edit` has all the built-in tools, `read` has those that change nothing, and `pure` has
//! none. [`Kit::from_toml`] reads one of your own, and [`Kit::prompt`] teaches a kit to a model.
//!
//! [`Program::builder`] has the options: [`value`](ProgramBuilder::value) binds a global variable to
//! any data, up to 100 levels deep, and [`fix`](ProgramBuilder::fix) accepts ordinary Python, by
//! rewriting its imports and `open()` to tools.
//!
//! # Grades
//!
//! ```
//! # use scantpy::{Kit, Program};
//! let kit = Kit::load("edit", ".")?.with_write_scope(&["docs/**"])?;
//! let text = "write_file(f'{folder}/VERSION', '2.0')";
//!
//! let program = Program::builder(&kit).value("folder", "docs").build(text);
//! assert_eq!(program.grade().level, Some(3));
//! assert_eq!(program.grade().writes, ["docs/VERSION"]);
//!
//! let program = Program::builder(&kit).value("folder", "src").build(text);
//! assert!(!program.grade().is_allowed());
//! assert!(program.explain().contains("outside the write scope"));
//! # Ok::<(), scantpy::KitError>(())
//! ```
//!
//! A [`Grade`] says the most that a program can do, without running it. Its `reads` and `writes` are
//! globs that cover every path that a run can touch, and the run is held to them. Its `level` is 0 if
//! it calls no tool, 1 for a fixed list of reads, 2 for anything else that cannot write, and 3 if it can.
//!
//! A kit's *scopes* are the globs that programs may read and write. A path outside them is refused at
//! once if the grade can tell, and otherwise when the run reaches it.
//!
//! # Outcomes and errors
//!
//! ```
//! # use scantpy::{Kit, Program, Status, Value};
//! # let root = tempfile::tempdir()?;
//! # let kit = Kit::load("edit", root.path())?;
//! let outcome = Program::new(&kit, "print('hello')\n6 * 7").run();
//! assert_eq!((outcome.stdout.as_str(), outcome.result), ("hello\n", Value::Int(42)));
//!
//! let outcome = Program::new(&kit, "write_file('a.txt', 'one')\n1 / 0").run();
//! assert_eq!(outcome.status, Status::Error);
//! let error = outcome.error.unwrap();
//! assert_eq!((error.kind.as_str(), error.line), ("ZeroDivisionError", Some(2)));
//! assert!(!root.path().join("a.txt").exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A model's mistakes are expected, so neither making a program nor running it gives an `Err`. The
//! [`Outcome`] has a [`Status`], and a [`RunError`] whose `report` is written for the model's next try.
//! A kit that cannot be used is a [`KitError`].
//!
//! # Plans
//!
//! ```
//! # use scantpy::{Kit, Program, RunOptions, Status};
//! # let root = tempfile::tempdir()?;
//! # let kit = Kit::load("edit", root.path())?;
//! let program = Program::new(&kit, "write_file('a.txt', 'from the model')");
//! let outcome = program.run_with(RunOptions::default().dry_run(true));
//! let plan = outcome.plan().unwrap();
//! assert!(plan.diff().contains("+from the model"));
//!
//! std::fs::write(root.path().join("a.txt"), "from someone else")?;
//! assert_eq!(plan.apply().unwrap_err().status, Status::Conflict);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A dry run writes nothing, and gives a [`Plan`]. Applying it does not run the program again: it
//! lands the diff that was shown, or nothing if a file that the program read or wrote has changed
//! since. [`Plan::to_json`] stores one while its approval takes time.
//!
//! # Tools of your own
//!
//! ```
//! use scantpy::{Context, Effect, ErrorClass, Signature, Tool, ToolError, Type, Value};
//! # use scantpy::{Kit, Program};
//!
//! struct Ticket;
//!
//! impl Tool for Ticket {
//!     fn signature(&self) -> Signature {
//!         Signature::new("ticket", "A ticket's title.").param("number", Type::Int).effect(Effect::Read)
//!     }
//!
//!     fn call_with(&self, _: &mut Context, args: Vec<Value>) -> Result<Value, ToolError> {
//!         match args[0] {
//!             Value::Int(7) => Ok("Prices are rounded twice".into()),
//!             _ => Err(ToolError::new(ErrorClass::LookupError, "there is no such ticket")),
//!         }
//!     }
//! }
//!
//! let kit = Kit::load("read", ".")?.with_tool(Ticket)?;
//! assert_eq!(Program::new(&kit, "print(ticket(7))").run().stdout, "Prices are rounded twice\n");
//! assert_eq!(Program::new(&kit, "ticket(8)").run().error.unwrap().kind, "LookupError");
//! # Ok::<(), scantpy::KitError>(())
//! ```
//!
//! A [`Tool`] is a [`Signature`] and a function. scantpy checks the arguments, and takes your word for
//! the [`Effect`]. What the tool writes through its [`Context`] lands with the run or not at all. One
//! that cannot be rolled back, such as posting a comment, can [wait for the commit](DeferredCall).
//!
//! | the function gives | the program sees |
//! |---|---|
//! | `Ok(value)` | That value. |
//! | [`ToolError::new`] | That standard exception. [`ErrorClass::named`] finds a class by its name. |
//! | [`ToolError::denied`] | Nothing: the run ends as [`Status::Denied`]. |
//! | [`ToolError::finish`] | Nothing: the run ends well with that result, and its writes land. No `except` or `finally` runs. [`Outcome::finished_by`] names the tool. |
//! | a panic | A `RuntimeError`. |
//!
//! # Sessions
//!
//! ```
//! # use scantpy::{Kit, Value};
//! # let root = tempfile::tempdir()?;
//! # let kit = Kit::load("edit", root.path())?;
//! let session = kit.session();
//! session.run("folder = 'notes'\ndef note(name):\n    write_file(f'{folder}/{name}.md', '')");
//!
//! assert_eq!(session.program("note('today')").grade().writes, ["notes/today.md"]);
//! assert_eq!(session.get("folder"), Some(Value::from("notes")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each program starts from nothing, unless it is in a [`Session`]. That keeps the variables, functions
//! and classes of its successful programs, and grades each new one with those that it can reach.
//!
//! # Limits and cancelling
//!
//! ```
//! # use scantpy::{Cancel, Kit, Limits, Program, RunOptions, Status};
//! let mut limits = Limits::default();
//! limits.max_steps = 10_000;
//! let kit = Kit::load("pure", ".")?.with_limits(limits);
//! let program = Program::new(&kit, "for n in range(10**12): pass");
//! assert_eq!(program.run().status, Status::Limit);
//!
//! let cancel = Cancel::default();
//! let options = RunOptions::default().cancel(cancel.clone());
//! cancel.cancel();
//! assert_eq!(program.run_with(options).error.unwrap().kind, "Cancelled");
//! # Ok::<(), scantpy::KitError>(())
//! ```
//!
//! [`Limits`] bound a run's steps, memory, output, tool calls and time. A [`Cancel`] stops it from any
//! thread. A program can catch neither, and changes nothing then. They cannot interrupt a tool of
//! yours, so a slow one should call [`Context::check`] now and then, and wait no longer than
//! [`Context::deadline`].
//!
//! # Threads
//!
//! Kits, programs, plans and sessions can be shared between threads. A tool is called on the thread
//! that runs the program or applies the plan, with no lock held, so it may run programs itself, even
//! in the same session.
//!
//! A run needs room for 128 MiB of stack, of which only the part that it uses takes memory. Unless its
//! thread has that much left, each run maps a stack and unmaps it, which is the largest fixed cost of
//! a small run. For many small runs, use a thread from
//! `std::thread::Builder::new().stack_size(136 << 20)`.
//!
//! # Features
//!
//! All three are on by default.
//!
//! | feature | what it adds |
//! |---|---|
//! | `code` | The parsers behind `find_code` and the other tools that edit code by its syntax. |
//! | `shell` | The translation of shell lines, for the command line and the Python package. |
//! | `cli` | The command line, with the MCP server, the hook and the ratchet. A harness needs none of it. |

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

#[cfg(doctest)]
#[doc = include_str!("../docs/guide-rust.md")]
mod guide {}
