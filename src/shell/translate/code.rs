//! [`Code`]: the lines of a translation, and the definitions that they need.

use indexmap::IndexSet;

use super::helpers;

const INDENT: &str = "    ";

/// One statement, or the header of a block. Only its first line is indented, so it may hold a long string.
pub struct Line {
    depth: usize,
    text: String,
    /// Whether it belongs to a Python program that the shell line holds.
    is_quoted: bool,
}

#[derive(Default)]
pub struct Code {
    lines: Vec<Line>,
    definitions: IndexSet<String>,
    names: usize,
    /// Of its lines and definitions.
    pub bytes: usize,
}

impl Code {
    pub fn line(&mut self, text: impl Into<String>) {
        self.push(text.into(), false);
    }

    /// Adds a line of the user's own Python.
    pub fn quote(&mut self, text: String) {
        self.push(text, true);
    }

    fn push(&mut self, text: String, is_quoted: bool) {
        self.bytes += text.len();
        self.lines.push(Line {
            depth: 0,
            text,
            is_quoted,
        });
    }

    /// The call of a helper, which is then defined.
    pub fn call(&mut self, helper: &str, arguments: impl AsRef<str>) -> String {
        self.need(helper);
        format!("{helper}({})", arguments.as_ref())
    }

    /// Adds the call of a helper whose result is not used.
    pub fn run(&mut self, helper: &str, arguments: impl AsRef<str>) {
        let call = self.call(helper, arguments);
        self.line(call);
    }

    /// Adds the call of a helper that returns a status.
    pub fn command(&mut self, helper: &str, arguments: impl AsRef<str>) {
        let call = self.call(helper, arguments);
        self.line(format!("status = {call}"));
    }

    pub fn need(&mut self, helper: &str) {
        let text = helpers::named(helper);
        if !self.definitions.contains(text) {
            helpers::called_by(helper).for_each(|other| self.need(other));
            self.define(text);
        }
    }

    /// Adds statements to the top of the program, unless they are there.
    pub fn define(&mut self, text: &str) {
        if self.definitions.insert(text.to_owned()) {
            self.bytes += text.len();
        }
    }

    /// A name that nothing else in the program has.
    pub fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}_{}", self.names)
    }

    /// Where the next line goes.
    pub fn mark(&self) -> usize {
        self.lines.len()
    }

    /// Makes a block of the lines since `mark`.
    pub fn nest(&mut self, mark: usize, header: impl Into<String>) {
        if self.lines[mark..].iter().all(|line| line.is_quoted) {
            self.line("pass");
        }
        self.lines[mark..]
            .iter_mut()
            .for_each(|line| line.depth += 1);
        self.line(header);
        self.lines[mark..].rotate_right(1);
    }

    /// Runs the lines since `mark` only after a success, or only after a failure.
    pub fn only_after(&mut self, mark: usize, success: bool) {
        if let [only] = &mut self.lines[mark..]
            && let Some(call) = only.text.strip_prefix("status = ")
        {
            only.text = match success {
                true => format!("status = status or {call}"),
                false => format!("status = status and ({call})"),
            };
            return;
        }
        self.nest(
            mark,
            if success {
                "if not status:"
            } else {
                "if status:"
            },
        );
    }

    pub fn render(&self, with_quoted: bool) -> String {
        let mut text = String::new();
        for definition in self.definitions.iter().filter(|text| !text.is_empty()) {
            text.extend([definition.trim(), "\n\n\n"]);
        }
        for line in &self.lines {
            if with_quoted || !line.is_quoted {
                text.extend([&INDENT.repeat(line.depth), &*line.text, "\n"]);
            }
        }
        text
    }
}
