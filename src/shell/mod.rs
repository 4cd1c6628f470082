//! [`Script`]: a shell line as a flat list of its simple commands, for the ratchet and the hook.
//!
//! `brush-parser` does the parsing, behind the limits of [`guard`]. [`quoting`] tells which words
//! the shell leaves unexpanded, and [`inline`] finds the Python programs among them.
//! [`translate`] makes a program of a line that only edits files.

mod call;
mod flatten;
mod guard;
mod inline;
mod layout;
mod perl;
mod python;
mod quoting;
mod refusal;
mod regex;
mod sample;
mod sed;
mod stream;
mod translate;

use std::ops::Range;

pub use call::{EditCall, Filler, edit_program, holds_no_code, may_edit};
pub use inline::{InlinePython, is_python};
pub use layout::{Layout, Link};
pub use quoting::{here_document, literal, quote};
pub use refusal::Refusal;
pub use sample::{Nearness, Sampler};
pub use translate::{
    FutureFile, LEFT_TO_THE_SHELL, Output, Translation, translate, translate_assuming,
    translate_call,
};

/// A parsed shell line.
#[derive(Debug, Default)]
pub struct Script {
    /// Every simple command, in source order.
    pub commands: Vec<Command>,
    /// The names of the shell functions that the line defines.
    pub functions: Vec<String>,
    /// Whether the line holds more than simple commands and separators: a compound command,
    /// a test, `!`, `time` or `&`.
    pub has_structure: bool,
}

/// A simple command.
#[derive(Debug, Default)]
pub struct Command {
    /// The `NAME=value` words before the command's name.
    pub assignments: Vec<Word>,
    /// The name and the arguments.
    pub words: Vec<Word>,
    /// The command's own redirections, in order.
    pub redirects: Vec<Redirect>,
    /// Whether it reads the output of the command before it.
    pub piped: bool,
    /// Where it stands in the line.
    pub place: Place,
    /// The index of the first command of its chain: those that `&&`, `||` and `|` join.
    pub chain: usize,
    /// How it follows the command before it.
    pub link: Link,
    /// Whether `||` follows it.
    pub may_fail: bool,
    /// Its bytes in the line. One in `$(...)` has none.
    pub layout: Option<Layout>,
}

/// How surely, and in which shell, a command runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Place {
    /// In the line's own shell and in order, so a `cd` here holds for what follows.
    #[default]
    Sequence,
    /// In a branch, a loop, a function, a subshell, a pipeline or the background.
    Nested,
    /// In `$(...)`. Only substitutions that mention Python are looked into.
    Substitution,
}

/// One word of a command.
#[derive(Clone, Debug)]
pub struct Word {
    /// The word as it is written.
    pub text: String,
    /// The one argument that it becomes, if the shell expands nothing in it.
    pub literal: Option<String>,
    /// Its bytes in the line.
    pub span: Range<usize>,
}

/// A redirection, reduced to what its users ask.
#[derive(Debug, PartialEq, Eq)]
pub enum Redirect {
    /// A here-document or here-string on standard input, with its text if none of it is expanded.
    Text(Option<String>),
    /// Any other source for standard input.
    Input,
    /// Standard output goes to a file other than `/dev/null`.
    Output {
        /// The file, if its name is literal and its content is replaced.
        replaces: Option<String>,
    },
    /// Another stream goes to such a file, as with `2> log`.
    SideOutput,
    /// Anything else, such as `2>&1`.
    Other,
}

impl Script {
    /// Parses a line. `None` means that it is not shell, or is too large or too deeply nested.
    pub fn parse(line: &str) -> Option<Script> {
        flatten::script(line)
    }
}

impl Command {
    /// The command's name without its folder, if it is literal.
    pub fn name(&self) -> Option<&str> {
        self.words.first()?.file_name()
    }

    /// Whether its standard output is redirected to a file.
    pub fn writes_a_file(&self) -> bool {
        self.redirects
            .iter()
            .any(|redirect| matches!(redirect, Redirect::Output { .. }))
    }
}

impl Word {
    /// The literal value, if there is one.
    pub fn value(&self) -> Option<&str> {
        self.literal.as_deref()
    }

    /// The value, if the shell expands nothing in the word but a leading `~` or `$HOME`.
    pub fn with_home(&self, home: &str) -> Option<String> {
        self.literal
            .clone()
            .or_else(|| quoting::below_home(&self.text, home))
    }

    /// The literal value after its last `/`.
    pub fn file_name(&self) -> Option<&str> {
        self.value()?.rsplit('/').next()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(line: &str) -> Vec<String> {
        let script = Script::parse(line).unwrap();
        let names = script.commands.iter().filter_map(Command::name);
        names.map(str::to_owned).collect()
    }

    #[test]
    fn commands_are_found_in_every_construct() {
        assert_eq!(names("a && b | /bin/c; d &"), ["a", "b", "c", "d"]);
        assert_eq!(names("if a; then b; elif c; then d; else e; fi").len(), 5);
        assert_eq!(names("for x in 1; do (a); done; f() { b; }"), ["a", "b"]);
        assert_eq!(names("case x in y) a;; esac; b <(c)"), ["a", "c", "b"]);
        assert_eq!(names("echo 'a; b' # c"), ["echo"]);
    }

    #[test]
    fn spans_are_bytes_of_the_line() {
        let line = "é 'ü' && \\\n  x=\"$(python3  -c 'print(\")\")')\" b <<E c\nbody\nE\nd";
        let script = Script::parse(line).unwrap();
        let words = script.commands.iter().flat_map(|command| &command.words);
        let found: Vec<_> = words.map(|word| &line[word.span.clone()]).collect();
        let program = "'print(\")\")'";
        assert_eq!(found, ["é", "'ü'", "python3", "-c", program, "b", "c", "d"]);
    }

    #[test]
    fn here_documents_are_literal_only_when_nothing_expands() {
        let text = |line| Script::parse(line).unwrap().commands.remove(0).redirects;
        let literal = |text: &str| [Redirect::Text(Some(text.to_owned()))];
        assert_eq!(text("a <<'E'\n$x \\\\\nE"), literal("$x \\\\\n"));
        assert_eq!(text("a <<E\n\\$x \\n \"\nE"), literal("$x \\n \"\n"));
        assert_eq!(text("a <<-E\n\tx\n\tE"), literal("x\n"));
        assert_eq!(text("a <<< 'x'"), literal("x\n"));
        assert_eq!(text("a <<E\n$x\nE"), [Redirect::Text(None)]);
        assert_eq!(text("a <<E\nx\\\ny\nE"), [Redirect::Text(None)]);
        assert_eq!(text("a 3<<E\nx\nE"), [Redirect::Other]);
    }

    #[test]
    fn hostile_lines_are_refused() {
        let deep = [
            "(",
            "$(",
            "${",
            "{ ",
            "if ",
            "a <(",
            "case x in y) ",
            "! ",
            "coproc ",
        ];
        for opener in deep {
            for count in [70, 600, 20_000] {
                assert!(Script::parse(&opener.repeat(count)).is_none(), "{opener}");
            }
        }
        for line in ["a 99999999999>b", "a\0b", "'", "a <<E\nx"] {
            assert!(Script::parse(line).is_none(), "{line}");
        }
        assert!(Script::parse(&format!("a{}", "[(".repeat(60))).is_none());
    }

    #[test]
    fn random_lines_end_with_spans_inside_them() {
        const PIECES: &[&str] = &[
            "<<", "<<-", "<<<", "''", "'", "\"", "\\", "\n", " ", " ", "E", "$(", "${", "$((",
            "$[", "(", ")", "}", "{", "]", "a[", "=", "`", "#", ";", ";;", "&", "|", ">", "<", "2",
            "é", "python", "case ", " in ", "esac", "[[ ", " ]]", "\r", "\t", "$", "@(", "!",
        ];
        let mut random = fastrand::Rng::with_seed(8);
        let mut parsed = 0;
        for _ in 0..20_000 {
            let pieces = (0..random.usize(1..12)).map(|_| PIECES[random.usize(..PIECES.len())]);
            let line: String = pieces.collect();
            let Some(script) = Script::parse(&line) else {
                continue;
            };
            parsed += 1;
            let words = script.commands.iter().flat_map(|command| &command.words);
            for word in words.filter(|word| word.literal.is_some()) {
                assert_eq!(line.get(word.span.clone()), Some(&*word.text), "{line:?}");
            }
        }
        assert!(parsed > 1000, "only {parsed} lines parsed");
    }
}
