//! [`Program`]: source text, checked and graded against a [`Kit`], and ready to run.

use std::fmt;

use super::session::Step;
use super::toolbox::Unit;
use super::{Kit, Outcome, RunOptions, Session, encoding};
use crate::base::glob::Glob;
use crate::base::paths::{self, Cwd};
use crate::base::{Diagnostic, Source, Span, Value};
use crate::grade::{self, Grade, Graded};
use crate::{check, tools};

/// A program, with its grade. Making one never fails: a rejected program has an invalid grade, and
/// running it gives a rejected outcome. It can be shared between threads, and run many times.
///
/// ```
/// use scantpy::{Kit, Program, Status};
///
/// let root = tempfile::tempdir()?;
/// let kit = Kit::load("edit", root.path())?;
/// let program = Program::builder(&kit).param("version", "2.0").build("write_file('VERSION', version)");
/// assert_eq!(program.grade().writes, ["VERSION"]);
///
/// assert_eq!(program.run().status, Status::Ok);
/// assert_eq!(std::fs::read_to_string(root.path().join("VERSION"))?, "2.0");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Program {
    pub(super) kit: Kit,
    pub(super) params: Vec<Value>,
    pub(super) state: State,
    session: Option<Session>,
}

pub(super) enum State {
    Rejected(Source, Grade),
    Graded(Box<Unit>, Graded),
}

/// What a [`Program`] is made with, besides its text.
#[derive(Clone, Debug)]
pub struct ProgramBuilder {
    pub(super) kit: Kit,
    pub(super) name: String,
    file: Option<String>,
    params: Vec<(String, Value)>,
    fix: bool,
    session: Option<Session>,
}

impl Program {
    /// Checks and grades a program that has no parameters.
    pub fn new(kit: &Kit, text: &str) -> Self {
        Self::builder(kit).build(text)
    }

    /// Starts a program that has a name or parameters, or that is ordinary Python.
    pub fn builder(kit: &Kit) -> ProgramBuilder {
        ProgramBuilder {
            kit: kit.clone(),
            name: "<string>".to_owned(),
            file: None,
            params: Vec::new(),
            fix: false,
            session: None,
        }
    }

    /// What any run can do, and whether the kit allows it.
    pub fn grade(&self) -> &Grade {
        match &self.state {
            State::Rejected(_, grade) | State::Graded(_, Graded { grade, .. }) => grade,
        }
    }

    /// The grade's diagnostics, each with an excerpt of the source. It is empty if there are none.
    pub fn explain(&self) -> String {
        self.render(|_| true, false)
    }

    /// Runs the program with no input, and commits its writes if it succeeds.
    pub fn run(&self) -> Outcome {
        self.run_with(RunOptions::default())
    }

    /// Runs the program.
    pub fn run_with(&self, options: RunOptions) -> Outcome {
        let mut outcome = super::run::run(self, options);
        if let Some(session) = &self.session {
            session.observe(self, &mut outcome);
        }
        outcome
    }

    pub(crate) fn kit(&self) -> &Kit {
        &self.kit
    }

    /// What it would read and what it would write if the kit let it. A grade shows only what is allowed.
    pub(crate) fn intentions(&self) -> [Vec<Glob>; 2] {
        let State::Graded(_, graded) = &self.state else {
            return Default::default();
        };
        let halves = [
            (&graded.reads, &graded.named_reads),
            (&graded.writes, &graded.named_writes),
        ];
        halves.map(|(globs, named)| {
            globs
                .iter()
                .cloned()
                .chain(named.iter().map(|path| Glob::literal(path)))
                .collect()
        })
    }

    /// Whether a run can start a process, or do anything else that a dry run does not hold back.
    pub(crate) fn starts_commands(&self) -> bool {
        let (grade, mut tools) = (self.grade(), self.kit.signatures().iter());
        !grade.executes.is_empty()
            || !grade.external.is_empty()
            || tools.any(|tool| tool.d == 2 && grade.tools.iter().any(|name| name == tool.name()))
    }

    pub(crate) fn reads_clock(&self) -> bool {
        self.grade().tools.iter().any(|name| name == tools::NOW)
    }

    pub(crate) fn source(&self) -> &Source {
        match &self.state {
            State::Rejected(source, _) => source,
            State::Graded(unit, _) => &unit.source,
        }
    }

    /// The chosen diagnostics, with a blank line between them.
    pub(crate) fn render(&self, chosen: impl Fn(&Diagnostic) -> bool, colour: bool) -> String {
        let shown = self
            .grade()
            .diagnostics
            .iter()
            .filter(|found| chosen(found));
        shown
            .map(|found| found.render(self.source(), &[], colour))
            .collect::<Vec<_>>()
            .join("\n\n")
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("name", &self.source().name())
            .field("grade", self.grade())
            .finish_non_exhaustive()
    }
}

impl ProgramBuilder {
    /// The name in excerpts and tracebacks, and in `sys.argv[0]`.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// The file that holds the program, for `__file__`.
    pub(crate) fn file(mut self, path: &str) -> Self {
        let here = self.kit.cwd().map_or(self.kit.root_name(), Cwd::as_root);
        let inside = paths::strip_folder(path, here.as_str());
        self.file = Some(inside.unwrap_or(path).to_owned());
        self
    }

    /// The text as `fix` rewrites it, also where the rest is rejected.
    pub(crate) fn fixed(&self, text: &str) -> String {
        let params: Vec<&str> = self.params.iter().map(|(name, _)| &**name).collect();
        crate::fix::fix_file(text, &params, self.file.as_deref()).text
    }

    /// Binds a global variable to a string. The grade depends on its value.
    pub fn param(self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.value(name, value.into())
    }

    /// Binds a global variable to any data, such as JSON. The grade follows the paths in it, and each
    /// run gets a copy of its own.
    ///
    /// ```
    /// use scantpy::{Kit, Program};
    ///
    /// let copies = serde_json::json!([{"from": "a.txt", "to": "b.txt"}]);
    /// let builder = Program::builder(&Kit::load("edit", ".")?).value("copies", copies);
    /// let program = builder.build("for it in copies:\n    write_file(it['to'], read_file(it['from']))");
    /// assert_eq!(program.grade().writes, ["b.txt"]);
    /// # Ok::<(), scantpy::KitError>(())
    /// ```
    pub fn value(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        let name = name.into();
        self.params.retain(|(old, _)| *old != name);
        self.params.push((name, value.into()));
        self
    }

    /// Whether to rewrite ordinary Python, with its imports, `open` and `while`, into the language first.
    pub fn fix(mut self, fix: bool) -> Self {
        self.fix = fix;
        self
    }

    pub(super) fn within(mut self, session: &Session) -> Self {
        self.session = Some(session.clone());
        self
    }

    /// Checks and grades the text.
    pub fn build(&self, text: &str) -> Program {
        let source = Source::new(&self.name, text);
        let (kit, definition) = (&self.kit, self.kit.definition());
        let (mut names, mut values): (Vec<&str>, Vec<&Value>) = self
            .params
            .iter()
            .map(|(name, value)| (&**name, value))
            .unzip();
        let unfit = self.params.iter().find_map(|(name, it)| unfit(name, it));
        if let Some(problem) = unfit {
            return self.reject(source, vec![problem]);
        }
        let fix = self.fix || definition.fix;
        let step = (self.session.as_ref()).map(|it| Step::new(it, &source, &names, fix, kit));
        let step = match step.transpose() {
            Ok(step) => step,
            Err(problems) => return self.reject(source, problems),
        };
        let kept = step.as_ref().map_or(&[][..], Step::params);
        names.extend(kept.iter().map(|(name, _)| &**name));
        values.extend(kept.iter().map(|(_, value)| value));
        let relocate = |found: &mut Diagnostic| step.iter().for_each(|step| step.relocate(found));
        let context = check::Context {
            grammar: &definition.grammar,
            rules: &definition.rules,
            kit_name: &definition.name,
            tools: &kit.all_tools().signatures,
            other_tools: tools::names(),
            params: &names,
            attributes: step.as_ref().map_or(&[], Step::attributes),
        };
        let check = |text: &str, fix| {
            super::checking::check(text, &context, fix, self.file.as_deref(), definition.limits)
        };
        let checked = match &step {
            Some(step) => check(&step.text(), step.is_fixed()),
            None => check(source.text(), fix),
        };
        let mut unit = match checked {
            Ok(checked) => kit.all_tools().join(source, checked),
            Err(mut problems) => {
                problems.iter_mut().for_each(relocate);
                return self.reject(source, problems);
            }
        };
        let policy = std::cell::LazyCell::new(|| super::plan::unchecked_policy(kit));
        let setting = grade::Setting {
            root: kit.root_name(),
            cwd: kit.cwd(),
            params: &values,
            read: &definition.read,
            write: &definition.write,
            read_roots: kit.read_roots(),
            max_level: definition.max_level,
            is_withheld: &|tool| kit.withholds(tool),
            check_unprotected: &|path| policy.check_unprotected(path),
        };
        let mut graded = grade::grade(&unit, &setting);
        let diagnostics = &mut graded.grade.diagnostics;
        for warning in unit.checked.warnings() {
            if !diagnostics.contains(warning) {
                diagnostics.push(warning.clone());
            }
        }
        for found in diagnostics {
            relocate(found);
            found.locate(&unit.source);
        }
        unit.step = step;
        self.finish(State::Graded(Box::new(unit), graded))
    }

    /// Checks and grades a file's content, which is decoded as CPython would, or from UTF-16.
    pub fn build_from_bytes(&self, bytes: &[u8]) -> Program {
        match encoding::decode(bytes) {
            Ok(text) => self.build(&text),
            Err((shown, problem)) => self.reject(Source::new(&self.name, &shown), vec![*problem]),
        }
    }

    pub(super) fn reject(&self, source: Source, mut problems: Vec<Diagnostic>) -> Program {
        problems
            .iter_mut()
            .for_each(|problem| problem.locate(&source));
        self.finish(State::Rejected(source, Grade::invalid(problems)))
    }

    fn finish(&self, mut state: State) -> Program {
        let (State::Rejected(_, grade) | State::Graded(_, Graded { grade, .. })) = &mut state;
        for found in &mut grade.diagnostics {
            found.word_for(self.kit.audience());
        }
        self.kit.name_mode_in(grade);
        Program {
            session: self.session.clone(),
            kit: self.kit.clone(),
            params: self.params.iter().map(|(_, value)| value.clone()).collect(),
            state,
        }
    }
}

/// Why a variable of this name cannot be bound to this value, if it cannot.
pub(super) fn unfit(name: &str, value: &Value) -> Option<Diagnostic> {
    let (message, help) = if crate::syntax::is_usable_name(name) {
        let message = format!("`{name}` cannot be bound: {}", value.flaw()?);
        (message, "pass plain data, such as JSON")
    } else {
        let message = format!("`{name}` cannot name a parameter");
        (message, "use letters, digits and `_`")
    };
    Some(Diagnostic::error("bad-param", Span::default(), message).with_help(help))
}
