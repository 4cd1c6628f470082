//! [`Stream`]: what `sed` and `perl` make of their arguments, and the [`Function`] that both write.
//! The files are the translator's business.

use super::python;
use super::regex::Substitution;

/// The name of standard input among [`Stream::reads`]. It is there only if the command edits in place.
pub const STDIN: &str = "/dev/stdin";

/// A command that turns the bytes of a file into other bytes.
#[derive(Debug, Default)]
pub struct Stream {
    /// Which arguments are files. With none, it reads standard input.
    pub files: Vec<usize>,
    /// If each file is replaced by its own output: the suffix of its backup, or nothing.
    pub in_place: Option<String>,
    /// Whether the result is right only if there is just one file.
    pub single: bool,
    /// Other files that it reads, as they were written. One that is missing counts as empty.
    pub reads: Vec<String>,
    /// Statements for the top level. They define a function of a file's bytes, and then of those
    /// of each of `reads`, that returns bytes.
    pub definition: String,
    /// Statements to run after the last file. They print the warnings.
    pub finish: String,
    /// Definitions that the others use. Each is written once, however many commands list it.
    pub helpers: Vec<&'static str>,
}

/// How much of a command a warning shows.
const MAX_SHOWN: usize = 60;

/// The function of a [`Stream`], as it is written.
pub struct Function<'a> {
    name: &'a str,
    helpers: Vec<&'static str>,
    /// The statements that come first.
    pub setup: Vec<String>,
    body: String,
    depth: usize,
    locals: usize,
    /// The substitutions and addresses that are expected to match.
    expected: Vec<String>,
}

impl<'a> Function<'a> {
    pub fn new(name: &'a str) -> Self {
        Self {
            name,
            helpers: Vec::new(),
            setup: Vec::new(),
            body: String::new(),
            depth: 1,
            locals: 0,
            expected: Vec::new(),
        }
    }

    pub fn line(&mut self, line: impl AsRef<str>) {
        self.body += &format!("{}{}\n", "    ".repeat(self.depth), line.as_ref());
    }

    /// A block of one line.
    pub fn line_if(&mut self, test: &str, line: &str) {
        self.open(format!("if {test}:"));
        self.line(line);
        self.close();
    }

    /// Starts a block, such as `if x:`.
    pub fn open(&mut self, header: impl AsRef<str>) {
        self.line(header);
        self.depth += 1;
    }

    pub fn close(&mut self) {
        if self.body.ends_with(":\n") {
            self.line("pass");
        }
        self.depth -= 1;
    }

    /// The name of a helper, which is then defined.
    pub fn helper(&mut self, definition: &'static str) -> &'static str {
        if !self.helpers.contains(&definition) {
            self.helpers.push(definition);
        }
        let header = definition.trim_start_matches("def ");
        header.split('(').next().unwrap_or(header)
    }

    /// A new variable, which has this value at the start of each file.
    pub fn local(&mut self, stem: &str, value: &str) -> String {
        self.locals += 1;
        let name = format!("{stem}_{}", self.locals);
        self.setup.push(format!("{name} = {value}"));
        name
    }

    /// A variable for a compiled pattern.
    pub fn pattern(&mut self, source: &str) -> String {
        self.local("pattern", &format!("re.compile({source})"))
    }

    /// Notes that a part of the script has matched. If that is never reached, there is a warning.
    pub fn matched(&mut self, source: &str) {
        let mut shown: String = source.chars().take(MAX_SHOWN).collect();
        if shown.len() < source.len() {
            shown += "...";
        }
        self.expected.push(shown.replace(char::is_control, " "));
        self.line(format!(
            "{}_matched.add({})",
            self.name,
            self.expected.len()
        ));
    }

    /// Opens the block of a substitution that is only text, and replaces it in the variable `target`.
    pub fn replace_text(
        &mut self,
        substitution: &Substitution,
        target: &str,
        spell: fn(&str) -> String,
    ) -> bool {
        let Some((old, new)) = substitution.literals() else {
            return false;
        };
        let (old, new) = (spell(&old), spell(&new));
        let count = if substitution.global { "" } else { ", 1" };
        self.open(format!("if {old} in {target}:"));
        self.line(format!("{target} = {target}.replace({old}, {new}{count})"));
        true
    }

    /// Completes `stream`. The warning names the command as `program`.
    pub fn finish(self, program: &str, stream: Stream) -> Stream {
        let name = self.name;
        let others: String = (1..=stream.reads.len())
            .map(|n| format!(", file_{n}"))
            .collect();
        let setup: String = (self.setup.iter().map(|line| format!("    {line}\n"))).collect();
        let mut definition = format!("def {name}(data{others}):\n{setup}{}", self.body);
        let warning = format!("warning: {program}: nothing matched ");
        let mut finish = match &self.expected[..] {
            [] => String::new(),
            [only] => {
                let warning = python::string(&(warning + only));
                format!("if not {name}_matched:\n    print({warning}, file=sys.stderr)\n")
            }
            all => {
                let all: Vec<_> = all.iter().map(|source| python::string(source)).collect();
                let (all, warning) = (all.join(", "), python::string(&warning));
                format!(
                    "{name}_missed = [part for n, part in enumerate([{all}], 1) if n not in {name}_matched]\n\
                     if {name}_missed:\n    \
                     print({warning} + \", \".join({name}_missed), file=sys.stderr)\n"
                )
            }
        };
        if !finish.is_empty() {
            definition = format!("{name}_matched = set()\n{definition}");
            finish += &format!("{name}_matched.clear()\n");
        }
        Stream {
            definition,
            finish,
            helpers: self.helpers,
            ..stream
        }
    }
}
