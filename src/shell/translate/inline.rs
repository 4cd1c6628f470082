//! A Python program within a line. It is fixed by itself, and then stands at the translation's top level,
//! where its names mean what they would in a file of its own.

use super::pipeline::Stage;
use super::streams::{Errors, Input, Sink};
use super::{Refusal, Result, Translator, python};
use crate::base::Span;
use crate::shell::{Command, InlinePython, Redirect, Word};
use crate::syntax::ast::{Expr, ExprKind, Ident};
use crate::syntax::visit::{Visitor, walk_expr};
use crate::{fix, syntax};

pub const AFTER_CD: &str = "Python after a `cd` that does not start the line";

/// How the translation's own names start.
const RESERVED: [&str; 5] = ["sh_", "sed_", "perl_", "names_", "each_"];

/// What matters of a program that is put beside another.
struct Survey {
    globals: Vec<String>,
    /// The builtins, modules and tools that it names.
    unbound: Vec<String>,
    literals: Vec<Span>,
}

#[derive(Default)]
struct Finder<'t> {
    names: Vec<&'t Ident>,
    literals: Vec<Span>,
}

impl<'t> Visitor<'t> for Finder<'t> {
    fn expr(&mut self, expr: &'t Expr) {
        match &expr.kind {
            ExprKind::Name(name) => self.names.push(name),
            ExprKind::Constant(_) | ExprKind::FString(_) => self.literals.push(expr.span),
            _ => {}
        }
        walk_expr(self, expr);
    }
}

impl Survey {
    fn of(text: &str) -> Result<Self> {
        let module = syntax::parse(text).map_err(|_| Refusal::of("Python that does not parse"))?;
        Ok(syntax::with_stack(module.depth, || {
            let (resolution, mut finder) = (syntax::resolve(&module, &[]), Finder::default());
            finder.block(&module.body);
            let globals = resolution.globals.iter();
            let unbound = finder
                .names
                .iter()
                .filter(|name| resolution.name(name).is_none());
            Self {
                globals: globals
                    .map(|id| resolution.variables[id.0 as usize].name.to_string())
                    .collect(),
                unbound: unbound.map(|name| name.name.to_string()).collect(),
                literals: finder.literals,
            }
        }))
    }

    /// The text, cut at each line break that is not in a string.
    fn lines(&self, text: &str) -> Vec<String> {
        let mut is_in_string = vec![false; text.len()];
        for span in &self.literals {
            is_in_string[span.start as usize..span.end as usize].fill(true);
        }
        let breaks = text.match_indices('\n').map(|(at, _)| at);
        let ends = breaks.filter(|&at| !is_in_string[at]).chain([text.len()]);
        let cut = |start: &mut usize, end: usize| {
            Some(text[std::mem::replace(start, end + 1)..end].to_owned())
        };
        ends.scan(0, cut).collect()
    }
}

impl Translator<'_> {
    pub(super) fn python(&mut self, stage: &Stage, is_final: bool) -> Result<()> {
        let (text, argv) = self.program_of(stage)?;
        let fixed = fix::fix(&text, &[]);
        if let Some(problem) = fixed.diagnostics.iter().find(|found| found.is_error()) {
            let message = format!("its Python is not in the language: {}", problem.message);
            return Err(Refusal::new("Python that is not in the language", message));
        }
        let survey = Survey::of(&fixed.text)?;
        if fixed.text.contains("argv") {
            self.code
                .line(format!("sys.argv[:] = [{}]", argv.join(", ")));
        }
        let reads_stdin = fixed.text.contains("stdin");
        if reads_stdin && stage.input.is_some() {
            return Err(Refusal::of("Python that reads a redirected input"));
        }
        self.reads_stdin |= reads_stdin;
        let mark = self.code.mark();
        survey
            .lines(&fixed.text)
            .into_iter()
            .for_each(|line| self.code.quote(line));
        self.code.nest(mark, "try:");
        let mut handler = |header: &str, lines: &[&str]| {
            let mark = self.code.mark();
            lines.iter().for_each(|line| self.code.line(*line));
            self.code.nest(mark, header);
        };
        handler(
            "except SystemExit as sh_stop:",
            &["status = sh_exit_status(sh_stop.code)"],
        );
        // Where the line ends with it, an exception is better shown with its traceback.
        if !is_final || self.subshells > 0 {
            let report = "print(f\"{type(sh_stop).__name__}: {sh_stop}\", file=sys.stderr)";
            handler("except Exception as sh_stop:", &[report, "status = 1"]);
        }
        handler("else:", &["status = 0"]);
        self.code.need("sh_exit_status");
        self.python_names = Some(survey.globals);
        Ok(())
    }

    /// The program of a call of Python, and its `sys.argv` as literals.
    fn program_of(&self, stage: &Stage) -> Result<(String, Vec<String>)> {
        if self.python_names.is_some() || self.loops > 0 {
            return Err(Refusal::of("a line that runs Python more than once"));
        }
        if !self.shell.here.is_empty() {
            return Err(Refusal::of(AFTER_CD));
        }
        if !matches!(stage.streams.output, Sink::Console) || stage.streams.errors != Errors::Shown {
            return Err(Refusal::of("Python whose output is redirected"));
        }
        let words = stage.args.iter().map(|arg| Word {
            text: String::new(),
            literal: arg.known().map(str::to_owned),
            span: 0..0,
        });
        let redirects = stage.input.iter().map(|input| match input {
            Input::Text(text) => Redirect::Text(text.known().map(str::to_owned)),
            Input::File(_) | Input::Pipe => Redirect::Input,
        });
        let command = Command {
            words: words.collect(),
            redirects: redirects.collect(),
            ..Command::default()
        };
        let found = InlinePython::find(&command, 0).and_then(|call| {
            let own_name = match call.options.last().and_then(Word::value) {
                _ if call.text_word.is_some() => "-c",
                Some("-") => "-",
                _ => "",
            };
            let argv =
                std::iter::once(Some(own_name)).chain(call.arguments.iter().map(Word::value));
            let argv = argv
                .map(|word| word.map(python::string))
                .collect::<Option<_>>()?;
            Some((call.text?.replace("\r\n", "\n"), argv))
        });
        let found = found.filter(|(text, _)| !text.contains(['\r', '\x0c']));
        found.ok_or_else(|| {
            Refusal::of("Python whose program and arguments are not all in the line")
        })
    }

    /// Refuses a Python program that would take over a name on which the rest relies.
    pub(super) fn ensure_python_is_apart(&self) -> Result<()> {
        let Some(names) = &self.python_names else {
            return Ok(());
        };
        let rest = Survey::of(&self.code.render(false))?;
        let is_own = |name: &String| {
            RESERVED.iter().any(|start| name.starts_with(start)) && rest.globals.contains(name)
        };
        match names
            .iter()
            .find(|name| rest.unbound.contains(name) || is_own(name))
        {
            Some(name) => {
                let message =
                    format!("its Python binds `{name}`, which the translation needs; rename that");
                Err(Refusal::new(
                    "Python that binds a name of the translation",
                    message,
                ))
            }
            None => Ok(()),
        }
    }
}
