//! Redirections: where a command's input comes from, and where its [`Streams`] go.

use brush_parser::ast::{IoFileRedirectKind as Kind, IoFileRedirectTarget as Target, IoRedirect};

use super::text::Text;
use super::{Refusal, Result, Translator};

pub const NULL: &str = "/dev/null";

#[derive(Clone, Default)]
pub struct Streams {
    pub output: Sink,
    pub errors: Errors,
}

#[derive(Clone, Default)]
pub enum Sink {
    #[default]
    Console,
    Pipe,
    Null,
    File(OutputFile),
}

#[derive(Clone)]
pub struct OutputFile {
    /// An expression for its path.
    pub path: String,
    pub appends: bool,
    /// Where a failure to open it is told. There is none once an enclosing loop or group has opened it.
    pub opening: Option<Errors>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Errors {
    #[default]
    Shown,
    Dropped,
    AmongOutput,
}

pub enum Input {
    Text(Text),
    /// An expression for its path.
    File(String),
    Pipe,
}

fn odd() -> Refusal {
    Refusal::of("a redirection of this form")
}

/// Whether the parser ends a here-document at the line at which bash does.
fn is_plain_tag(tag: &str) -> bool {
    let tag = tag.strip_prefix('\\').unwrap_or(tag);
    !(tag.contains(['$', '\\', '`']) || tag.contains('"') && tag.contains('\''))
}

impl Translator<'_> {
    /// Applies one redirection.
    pub(super) fn redirect(
        &mut self,
        redirect: &IoRedirect,
        input: &mut Option<Input>,
        streams: &mut Streams,
    ) -> Result<()> {
        let source = match redirect {
            IoRedirect::HereDocument(_, here) if !is_plain_tag(&here.here_end.value) => {
                return Err(Refusal::of("a here-document's tag of this form"));
            }
            IoRedirect::HereDocument(None | Some(0), here) if here.requires_expansion => {
                Input::Text(self.here_document(&here.doc.value)?)
            }
            IoRedirect::HereDocument(None | Some(0), here) => {
                self.charge(here.doc.value.len())?;
                Input::Text(here.doc.value.as_str().into())
            }
            IoRedirect::HereString(None | Some(0), word) => {
                let mut text = self.value(&word.value)?;
                text.push_str("\n");
                Input::Text(text)
            }
            IoRedirect::File(None | Some(0), Kind::Read, Target::Filename(word)) => {
                match self.redirected_path(&word.value)? {
                    Some(path) => Input::File(path),
                    None => Input::Text(Text::default()),
                }
            }
            _ => return self.redirect_output(redirect, streams),
        };
        input
            .replace(source)
            .map_or(Ok(()), |_| Err(Refusal::of("two inputs for one command")))
    }

    fn redirect_output(&mut self, redirect: &IoRedirect, streams: &mut Streams) -> Result<()> {
        let is_to_file = matches!(streams.output, Sink::File(_));
        match redirect {
            IoRedirect::File(
                None | Some(1),
                kind @ (Kind::Write | Kind::Append | Kind::Clobber),
                Target::Filename(word),
            ) if !is_to_file && !matches!(streams.output, Sink::Pipe) => {
                streams.output = match self.redirected_path(&word.value)? {
                    None => Sink::Null,
                    Some(path) => Sink::File(OutputFile {
                        path,
                        appends: matches!(kind, Kind::Append),
                        opening: Some(streams.errors),
                    }),
                };
            }
            IoRedirect::File(Some(2), Kind::Write | Kind::Append, Target::Filename(word))
                if word.value == NULL =>
            {
                streams.errors = Errors::Dropped;
            }
            IoRedirect::OutputAndError(word, _)
                if word.value == NULL && !is_to_file && !matches!(streams.output, Sink::Pipe) =>
            {
                (streams.output, streams.errors) = (Sink::Null, Errors::Dropped);
            }
            IoRedirect::File(Some(2), Kind::DuplicateOutput, Target::Duplicate(word))
                if word.value == "1" =>
            {
                streams.errors = match streams.output {
                    Sink::Console => Errors::AmongOutput,
                    Sink::Null => Errors::Dropped,
                    Sink::Pipe | Sink::File(_) => {
                        return Err(Refusal::of("`2>&1` into a file or a pipe"));
                    }
                };
            }
            _ => return Err(odd()),
        }
        Ok(())
    }

    /// An expression for the path in a redirection, unless it is `/dev/null`.
    fn redirected_path(&mut self, word: &str) -> Result<Option<String>> {
        let args = self.arguments(word)?;
        let [only] = &args[..] else {
            return Err(odd());
        };
        let text = self.single(only);
        match text.known() {
            Some(NULL) => Ok(None),
            _ => self.path(&text).map(Some),
        }
    }

    /// Translates something whose errors go to this place.
    pub(super) fn with_errors(
        &mut self,
        errors: Errors,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let stream = match errors {
            Errors::Shown => return work(self),
            Errors::Dropped => "None",
            Errors::AmongOutput => "sys.stdout",
        };
        self.code.line(format!("sh_errors = {stream}"));
        work(self)?;
        self.code.line("sh_errors = sys.stderr");
        Ok(())
    }

    /// Writes to a file that the shell opens for this command.
    pub(super) fn open(&mut self, file: &OutputFile, content: &str) -> Result<()> {
        let how = if file.appends || file.opening.is_none() {
            ", \">>\""
        } else {
            ""
        };
        self.with_errors(file.opening.unwrap_or_default(), |this| {
            this.code
                .command("sh_write", format!("{}, {content}{how}", file.path));
            Ok(())
        })
    }

    /// Translates something that runs only once its output is open. The shell empties a file first.
    pub(super) fn after_opening(
        &mut self,
        output: &Sink,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let Sink::File(
            file @ OutputFile {
                opening: Some(_), ..
            },
        ) = output
        else {
            return work(self);
        };
        self.open(file, "\"\"")?;
        let mark = self.code.mark();
        work(self)?;
        self.code.only_after(mark, true);
        Ok(())
    }
}
