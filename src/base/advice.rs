//! [`Audience`]: who reads an error, and so which way out they have.
//!
//! A message never spells a flag or a command itself. It names a [`Remedy`], which is worded here.

use std::borrow::Cow;

/// The front end through which a kit is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Audience {
    /// Also the library, whose methods are named after the flags.
    #[default]
    CommandLine,
    /// An agent, which cannot change the server's root, kit or limits.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    Mcp,
    /// An agent whose shell command the hook has moved, and which cannot change the flags.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    Moved,
}

/// A way out of an error, whose words depend on the [`Audience`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// What parameters are passed with.
    Params,
    /// Binding the variable of this name.
    Bind(String),
    /// What stands for `argparse`.
    Arguments,
    /// What stands for `input`.
    Input,
    Fix,
    /// What stands for `subprocess`. The checker, which knows the kit, puts its tools in its place.
    Commands,
    ReadOutside,
    WriteOutside,
    WiderScope,
    /// Bounding what a program may `read`, or `write`.
    NarrowerScope(&'static str),
    HigherLevel,
    OtherMode,
    /// With the limit's name in a kit.
    HigherLimit(&'static str),
    SeeSandbox,
    SeeLog,
    /// Undoing with this folder as the root.
    UndoFrom(String),
    /// Undoing what cannot be undone cleanly. With what force would do.
    Force(String),
    /// Changing a file on another mount than the root.
    OtherMount,
}

/// Advice that has yet to be worded for its reader.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Help(Vec<Clause>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Clause {
    Text(String),
    Remedy(Remedy),
}

impl Help {
    /// Text that leads up to a remedy.
    pub fn with(text: impl Into<String>, remedy: Remedy) -> Self {
        Self::from(text.into()).then(remedy)
    }

    pub fn then(mut self, more: impl Into<Help>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    /// Puts a text in the place of a remedy.
    pub fn spell_out(&mut self, remedy: &Remedy, text: impl Fn() -> String) {
        for clause in &mut self.0 {
            if matches!(clause, Clause::Remedy(it) if it == remedy) {
                *clause = Clause::Text(text());
            }
        }
    }

    pub fn worded(&self, audience: Audience) -> String {
        let words = self.0.iter().map(|clause| match clause {
            Clause::Text(text) => Cow::Borrowed(&**text),
            Clause::Remedy(remedy) => audience.word(remedy),
        });
        words.collect()
    }
}

impl From<String> for Help {
    fn from(text: String) -> Self {
        Self(vec![Clause::Text(text)])
    }
}

impl From<&str> for Help {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Remedy> for Help {
    fn from(remedy: Remedy) -> Self {
        Self(vec![Clause::Remedy(remedy)])
    }
}

impl Audience {
    /// A remedy as a part of a sentence.
    pub fn word(self, remedy: &Remedy) -> Cow<'static, str> {
        match self {
            Self::CommandLine => on_command_line(remedy),
            Self::Mcp => over_mcp(remedy),
            Self::Moved => after_a_move(remedy),
        }
    }
}

fn on_command_line(remedy: &Remedy) -> Cow<'static, str> {
    match remedy {
        Remedy::Params => "`--param`".into(),
        Remedy::Bind(name) => format!("pass it in with `--param {name}=...`").into(),
        Remedy::Arguments => "read `sys.argv`, or pass values in with `--param`".into(),
        Remedy::Input => "read `sys.stdin`".into(),
        Remedy::ReadOutside => "`--read-root` opens another folder for reading".into(),
        Remedy::WriteOutside => "write below the root, or choose another with `--root`".into(),
        Remedy::WiderScope => "name a path in the scope, or use a kit with a wider one".into(),
        Remedy::NarrowerScope(verb) => {
            format!("a scope such as `--{verb} 'docs/**'` gives the bound").into()
        }
        Remedy::HigherLevel => "raise the limit (`--max-level`, or the kit's `max_level`)".into(),
        Remedy::OtherMode => "pick another mode with `--mode`".into(),
        Remedy::HigherLimit(name) => format!("raise --{}", name.replace('_', "-")).into(),
        Remedy::Fix => "pass `--fix` to have it rewritten".into(),
        Remedy::Commands => "call one of the kit's commands or git tools".into(),
        Remedy::SeeSandbox => "`scantpy kit show` says what that can see".into(),
        Remedy::SeeLog => "`scantpy log` lists those that it has".into(),
        Remedy::UndoFrom(folder) => format!("use --root {folder}").into(),
        Remedy::Force(effect) => format!("--force {effect}").into(),
        Remedy::OtherMount => "choose a --root inside that mount".into(),
    }
}

fn after_a_move(remedy: &Remedy) -> Cow<'static, str> {
    match remedy {
        Remedy::ReadOutside
        | Remedy::WriteOutside
        | Remedy::WiderScope
        | Remedy::HigherLevel
        | Remedy::HigherLimit(_) => "run it without scantpy".into(),
        _ => on_command_line(remedy),
    }
}

fn over_mcp(remedy: &Remedy) -> Cow<'static, str> {
    match remedy {
        Remedy::Params => "`params`".into(),
        Remedy::Bind(name) => format!("pass it in `params`, as {{\"{name}\": \"...\"}}").into(),
        Remedy::Arguments | Remedy::Input => {
            "a call has no command line and no input; pass values in with `params`".into()
        }
        Remedy::ReadOutside => "read it with the host's own tools".into(),
        Remedy::WriteOutside => "write below the root, or with the host's own tools".into(),
        Remedy::WiderScope => "name a path in the scope, which only the user can widen".into(),
        Remedy::NarrowerScope(verb) => {
            format!("only a narrower {verb} scope, which the user sets, gives a bound").into()
        }
        Remedy::HigherLevel => "use another tool for that part".into(),
        Remedy::OtherMode => "ask for another mode with change_mode".into(),
        Remedy::HigherLimit(_) => "split the work into several calls".into(),
        Remedy::Fix => "ask the user for a server that takes ordinary Python".into(),
        Remedy::Commands => on_command_line(remedy),
        Remedy::SeeSandbox => "it sees what the kit's [sandbox] lists".into(),
        Remedy::SeeLog => "`log` lists those that it has".into(),
        Remedy::UndoFrom(folder) => format!("ask the user to undo it from {folder}").into(),
        Remedy::Force(_) => "see the diff with `log` and its `commit`, and edit it back".into(),
        Remedy::OtherMount => "edit that file with the host's own tools".into(),
    }
}
