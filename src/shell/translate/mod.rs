//! A shell line as a program. [`translate`] gives text, which is then checked like any other.
//!
//! All that does not depend on the files is worked out here: quotes, variables, braces, options, the
//! current folder, and loops over literal words. So `cd src && mv *.txt old` becomes
//!
//! ```python
//! status = sh_cd("src", "src/")
//! if not status:
//!     names_1 = sh_glob("src/*.txt", "src/") or ["*.txt"]
//!     sh_no_option(names_1)
//!     status = sh_mv(sh_to("mv", ["src/" + name for name in names_1], "src/old"))
//! sys.exit(status)
//! ```
//!
//! after the `helpers` that it calls. What cannot be done exactly is a [`Refusal`]. If only the files
//! can tell, as for a name that would be read as an option, the program ends in `sh_leave`.
//!
//! `glue` follows lists and loops, and `pipeline` the redirections of each command. `words` expands
//! its arguments into `text`. `files`, `print`, `edit`, `patch` and `inline` know the commands, and all write `code`.

mod braces;
mod code;
mod edit;
mod escapes;
mod files;
mod glob;
mod glue;
mod helpers;
mod inline;
mod options;
mod parameter;
mod patch;
mod pipeline;
mod print;
mod streams;
mod text;
mod words;

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Refusal, guard, python};
use code::Code;
use pipeline::Stage;
use streams::{OutputFile, Sink, Streams};
use text::{Arg, Text};

pub use helpers::LEFT_TO_THE_SHELL;

type Result<T> = std::result::Result<T, Refusal>;

/// Loops, braces and variables multiply a line. Past this many bytes of words, it is refused.
const MOST_WORK: usize = 4 << 20;
/// A word can take much more code than it has bytes, as does each `..` of a path.
const MOST_CODE: usize = 8 << 20;
/// How much of its line a translation quotes.
const QUOTED_CHARACTERS: usize = 200;

/// A program that does what a line does.
#[derive(Clone, Debug)]
pub struct Translation {
    /// Its source.
    pub text: String,
    /// The folder that it must be run in, as the `cd` before a Python program spelt it.
    pub folder: Option<String>,
    /// Whether it reads its own standard input.
    pub reads_stdin: bool,
}

/// Translates a line. `home` is what `~` and `$HOME` stand for.
pub fn translate(line: &str, home: Option<&str>) -> Result<Translation> {
    translate_assuming(line, home, None)
}

/// A file that is yet to be written, with its text.
#[derive(Clone, Copy)]
pub struct FutureFile<'a> {
    /// Its absolute path.
    pub path: &'a str,
    /// What it will hold.
    pub text: &'a str,
}

/// The same for a preview, in which every patch that comes from a file must come from `future`.
pub fn translate_assuming(
    line: &str,
    home: Option<&str>,
    future: Option<FutureFile>,
) -> Result<Translation> {
    // bash would take a last backslash for text, where the parser joins a line to it.
    let parsed = guard::parse(line).filter(|_| !line.ends_with('\\'));
    let program = parsed.ok_or_else(|| {
        let message =
            "the line is not whole shell syntax, is over 128 KiB, or is nested too deeply";
        Refusal::new("syntax", message)
    })?;
    let attempt = |starts_elsewhere| {
        let mut translator = Translator {
            home,
            starts_elsewhere,
            future,
            ..Translator::default()
        };
        translator.line(&program)?;
        translator.finish(line)
    };
    match attempt(false) {
        Err(refusal) if refusal.reason == inline::AFTER_CD => attempt(true),
        other => other,
    }
}

/// The `>` or `>>` of a call.
#[derive(Clone, Copy)]
pub struct Output<'a> {
    /// The file.
    pub path: &'a str,
    /// Whether it is `>>`.
    pub appends: bool,
}

/// Translates one command whose words the shell has expanded already.
pub fn translate_call(words: &[&str], output: Option<Output>) -> Result<Translation> {
    let mut translator = Translator::default();
    let mut stage = Stage {
        args: words.iter().map(|word| Arg::One((*word).into())).collect(),
        input: None,
        streams: Streams::default(),
    };
    let mut line = words.join(" ");
    if let Some(Output { path, appends }) = output {
        line.extend([if appends { " >> " } else { " > " }, path]);
        stage.streams.output = Sink::File(OutputFile {
            path: translator.path(&path.into())?,
            appends,
            opening: Some(stage.streams.errors),
        });
    }
    translator.stages(vec![stage], true)?;
    translator.finish(&line)
}

/// What is known of the shell at one point of the line.
#[derive(Clone, Default)]
struct Shell {
    /// The current folder with its last slash, from where the line started. At first it is empty.
    here: String,
    variables: BTreeMap<String, Rc<Text>>,
}

#[derive(Default)]
struct Translator<'a> {
    code: Code,
    shell: Shell,
    home: Option<&'a str>,
    /// Where the output of the enclosing loop or group goes.
    streams: Streams,
    /// How many loops over a glob stand around this point, and how many subshells.
    loops: usize,
    subshells: usize,
    work: usize,
    /// Whether a first `cd` is to become the program's own folder.
    starts_elsewhere: bool,
    folder: Option<String>,
    reads_stdin: bool,
    /// The text that the line last put in each file, by the expression for its path, where that is known.
    written: BTreeMap<String, String>,
    future: Option<FutureFile<'a>>,
    /// The global names of the line's Python program, if it has one.
    python_names: Option<Vec<String>>,
}

impl Translator<'_> {
    fn charge(&mut self, bytes: usize) -> Result<()> {
        self.work += bytes + 32;
        if self.work > MOST_WORK {
            return Err(Refusal::of("a line that expands to over 4 MiB"));
        }
        if self.code.bytes > MOST_CODE {
            return Err(Refusal::of("a line that takes over 8 MiB of Python"));
        }
        Ok(())
    }

    fn writes_a_file(&self) -> bool {
        matches!(self.streams.output, Sink::File(_))
    }

    /// The start of the line is the program's docstring, since `log` tells programs apart by how they start.
    fn finish(mut self, line: &str) -> Result<Translation> {
        self.code.line("sys.exit(status)");
        self.charge(0)?;
        self.ensure_python_is_apart()?;
        let mut heading = match line.char_indices().nth(QUOTED_CHARACTERS) {
            Some((end, _)) => python::string(&format!("{}...", &line[..end])),
            None => python::string(line),
        } + "\n\n";
        if let Some(folder) = &self.folder {
            heading += &format!("# To be run with --cwd {}\n", python::string(folder));
        }
        Ok(Translation {
            text: heading + &self.code.render(true),
            folder: self.folder,
            reads_stdin: self.reads_stdin,
        })
    }
}
