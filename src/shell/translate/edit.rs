//! The files of `sed` and `perl`. What they do to each is a [`Stream`].

use super::pipeline::{InUse, Stage};
use super::text::Arg;
use super::{Refusal, Result, Translator, python};
use crate::shell::stream::{STDIN, Stream};
use crate::shell::{perl, sed};

fn stream_of(tool: &str, args: &[Option<&str>], name: &str) -> Result<Stream> {
    match tool {
        "sed" => sed::translate(args, name),
        _ => perl::translate(args, name),
    }
}

/// A command whose function is yet to be defined.
struct Editor {
    name: String,
    stream: Stream,
    files: Vec<Arg>,
}

impl Translator<'_> {
    fn editor(&mut self, tool: &str, args: &[Arg]) -> Result<Editor> {
        let name = self.code.fresh(tool);
        let stream = stream_of(tool, &Vec::from_iter(args.iter().map(Arg::known)), &name)?;
        let mut files = Vec::from_iter(stream.files.iter().map(|&index| args[index].clone()));
        if files.iter().any(|file| file.known() == Some("-")) || stream.single && files.len() > 1 {
            return Err(Refusal::of(format!(
                "this use of `{tool}` on several files, or on `-`"
            )));
        }
        if let ([only], true) = (&mut files[..], stream.single) {
            *only = Arg::One(self.single(only));
        }
        Ok(Editor {
            name,
            stream,
            files,
        })
    }

    /// Defines the command's function. Returns an expression for it as a function of one file's bytes.
    fn define(&mut self, editor: &Editor, stage: &Stage, in_use: &mut InUse) -> Result<String> {
        let Editor {
            name,
            stream,
            files,
        } = editor;
        self.charge(stream.definition.len())?;
        stream
            .helpers
            .iter()
            .for_each(|helper| self.code.define(helper));
        self.code.define(&stream.definition);
        files.iter().for_each(|file| self.guard_dash(file));
        let mut others = String::new();
        for path in &stream.reads {
            if path == STDIN {
                self.take_input(stage, in_use)?;
                others += ", data";
                continue;
            }
            let path = self.path(&path.as_str().into())?;
            others += &format!(", {}", self.code.call("sh_read_if_any", &path));
            in_use.inputs.push(path);
        }
        Ok(match &*others {
            "" => name.clone(),
            _ => format!("lambda content: {name}(content{others})"),
        })
    }

    /// That a pattern missed is no news after a file was not found.
    fn warn_of_misses(&mut self, stream: &Stream) {
        if !stream.finish.trim().is_empty() {
            let mark = self.code.mark();
            stream.finish.lines().for_each(|line| self.code.line(line));
            self.code.nest(mark, "if not status:");
        }
    }

    /// Translates the command if it has `-i`. Returns whether it has.
    pub(super) fn edit_in_place(
        &mut self,
        tool: &str,
        args: &[Arg],
        stage: &Stage,
    ) -> Result<bool> {
        let editor = self.editor(tool, args)?;
        let Some(suffix) = &editor.stream.in_place else {
            return Ok(false);
        };
        if editor.files.is_empty() || suffix.contains(['/', '*']) {
            return Err(Refusal::of(format!(
                "`{tool} -i` without a file, or with a pattern for its backup"
            )));
        }
        let function = self.define(&editor, stage, &mut InUse::default())?;
        let mut arguments = format!("\"{tool}\", {function}, {}", self.paths(&editor.files)?);
        if !suffix.is_empty() {
            let backup = self.code.call(
                "sh_back_up",
                format!("path, path + {}", python::string(suffix)),
            );
            arguments += &format!(", lambda path: {backup}");
        }
        self.with_errors(stage.streams.errors, |this| {
            this.code.command("sh_in_place", arguments);
            Ok(())
        })?;
        self.warn_of_misses(&editor.stream);
        Ok(true)
    }

    /// Sets `status` and `data` as the command does without `-i`.
    pub(super) fn edit_stream(
        &mut self,
        tool: &str,
        args: &[Arg],
        stage: &Stage,
        in_use: &mut InUse,
    ) -> Result<()> {
        let editor = self.editor(tool, args)?;
        let function = self.define(&editor, stage, in_use)?;
        match (&editor.stream.in_place, &editor.files[..]) {
            (None, []) => {
                self.take_input(stage, in_use)?;
                let call = self.code.call("sh_apply", format!("{function}, data"));
                self.code.line(format!("data = {call}"));
            }
            (None, [Arg::One(_)]) => {
                let path = self.input_files(stage, &editor.files, in_use)?.concat();
                let call = self
                    .code
                    .call("sh_filter", format!("\"{tool}\", {function}, {path}"));
                self.code.line(format!("status, data = {call}"));
            }
            _ => {
                return Err(Refusal::of(format!(
                    "this use of `{tool}` with a pipe or a redirection"
                )));
            }
        }
        self.warn_of_misses(&editor.stream);
        Ok(())
    }
}
