//! Simple commands and the pipes between them. Each stage leaves its whole output in `data`.

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item};

use super::parameter::name_length;
use super::patch::is_patcher;
use super::print::Content;
use super::streams::{Errors, Input, NULL, OutputFile, Sink, Streams};
use super::text::{Arg, list};
use super::{Refusal, Result, Translator};
use crate::shell::is_python;

const COMMANDS: &str =
    ": apply_patch cat cd chmod cp echo mkdir mv patch perl printf rm rmdir sed tee touch true";

/// A command, with its words expanded.
pub struct Stage {
    /// The name and the arguments.
    pub args: Vec<Arg>,
    pub input: Option<Input>,
    pub streams: Streams,
}

/// The files that a pipeline has open, as the items of lists.
#[derive(Default)]
pub struct InUse {
    pub inputs: Vec<String>,
    outputs: Vec<String>,
}

impl Stage {
    /// A command of redirections alone does what `:` does.
    fn name(&self) -> Result<(&str, &[Arg])> {
        match self.args.split_first() {
            None => Ok((":", &[])),
            Some((name, args)) => match name.known() {
                Some(name) => Ok((name, args)),
                None => Err(Refusal::of("a command whose name is not known beforehand")),
            },
        }
    }
}

fn is_dash(arg: &Arg) -> bool {
    arg.known() == Some("-")
}

fn other_program(name: &str) -> Refusal {
    Refusal::new("another program", format!("`{name}` cannot be translated"))
}

impl Translator<'_> {
    /// Expands a command. `sink` is where its output goes, unless it says otherwise.
    pub(super) fn stage(
        &mut self,
        command: &ast::SimpleCommand,
        input: Option<Input>,
        sink: Sink,
    ) -> Result<Stage> {
        let mut stage = Stage {
            args: Vec::new(),
            input,
            streams: Streams {
                output: sink,
                errors: self.streams.errors,
            },
        };
        let prefix = command.prefix.iter().flat_map(|prefix| &prefix.0);
        if prefix
            .clone()
            .any(|item| !matches!(item, Item::IoRedirect(_)))
        {
            return Err(Refusal::of("a variable that is set for one command"));
        }
        if let Some(name) = &command.word_or_name {
            stage.args = self.arguments(&name.value)?;
        }
        // Whatever else such a command holds, its name is the better reason.
        let next = command.suffix.iter().flat_map(|suffix| &suffix.0).next();
        let applies = matches!(next, Some(Item::Word(word)) if word.value == "apply");
        if let Some(name) = stage.args.first().and_then(Arg::known)
            && !(COMMANDS.split(' ').any(|known| known == name) || is_python(name))
            && !(name == "git" && applies)
        {
            return Err(other_program(name));
        }
        let mut redirects = Vec::new();
        for item in prefix.chain(command.suffix.iter().flat_map(|suffix| &suffix.0)) {
            match item {
                Item::Word(word) | Item::AssignmentWord(_, word) => {
                    // `{name}>file` is a redirection, which the parser does not know.
                    let inside = word
                        .value
                        .strip_prefix('{')
                        .and_then(|rest| rest.strip_suffix('}'));
                    if inside
                        .is_some_and(|name| name_length(name) > 0 && !name.contains([',', '.']))
                    {
                        return Err(Refusal::of("a word in braces"));
                    }
                    stage.args.extend(self.arguments(&word.value)?);
                }
                Item::IoRedirect(redirect) => redirects.push(redirect),
                Item::ProcessSubstitution(..) => return Err(Refusal::of("a process substitution")),
            }
        }
        for redirect in redirects {
            self.redirect(redirect, &mut stage.input, &mut stage.streams)?;
        }
        Ok(stage)
    }

    /// Translates a pipeline. `is_final` says that nothing else runs if it fails.
    pub(super) fn stages(&mut self, mut stages: Vec<Stage>, is_final: bool) -> Result<()> {
        // In `cat <<EOF | patch`, the line holds the patch as much as in `patch <<EOF`.
        if let [first, last] = &mut stages[..]
            && is_patcher(last.name()?.0)
            && let Some(text) = self.constant(first)?.and_then(|it| it.known())
        {
            last.input = Some(Input::Text(text.as_str().into()));
            stages.remove(0);
        }
        if let [only] = &stages[..]
            && self.lone(only, is_final)?
        {
            return Ok(());
        }
        let output = stages
            .last()
            .map(|last| last.streams.output.clone())
            .unwrap_or_default();
        self.after_opening(&output, |this| {
            let mut in_use = InUse::default();
            for stage in &stages {
                this.with_errors(stage.streams.errors, |this| this.filter(stage, &mut in_use))?;
            }
            // One command that reads one file finds it emptied, as it would in the shell.
            let is_in_order = matches!((&stages[..], &in_use.inputs[..], &output), (
                [Stage { args, input: None, .. }],
                [only],
                Sink::File(OutputFile { appends: false, opening: Some(_), .. }),
            ) if !only.starts_with('*') && !args.iter().any(is_dash));
            if let Sink::File(file) = &output {
                in_use.outputs.push(file.path.clone());
            }
            let is_alone = in_use.inputs.is_empty()
                && matches!(&in_use.outputs[..], [only] if !only.starts_with('*'));
            if !in_use.outputs.is_empty() && !is_alone && !is_in_order {
                this.code.run(
                    "sh_apart",
                    format!("{}, {}", list(&in_use.inputs), list(&in_use.outputs)),
                );
            }
            match &output {
                Sink::File(file) => this
                    .code
                    .run("sh_write", format!("{}, data, \">>\"", file.path)),
                Sink::Console => this.code.run("sh_print", "data"),
                Sink::Pipe | Sink::Null => {}
            }
            Ok(())
        })
    }

    /// Translates a command that needs no `data`. Returns whether it is one.
    fn lone(&mut self, stage: &Stage, is_final: bool) -> Result<bool> {
        let (name, args) = stage.name()?;
        if matches!(stage.input, Some(Input::File(_))) {
            return Ok(false);
        }
        if let Some(content) = self.constant(stage)? {
            if let Sink::File(file) = &stage.streams.output {
                match content
                    .known()
                    .filter(|_| !file.appends && file.opening.is_some())
                {
                    Some(text) => self.written.insert(file.path.clone(), text),
                    None => self.written.remove(&file.path),
                };
            }
            let content = content.python()?;
            match &stage.streams.output {
                Sink::File(file) => self.open(file, &content)?,
                Sink::Console if content != "\"\"" => self.code.command("sh_print", content),
                _ => self.code.line("status = 0"),
            }
            return Ok(true);
        }
        let is_verbose = |arg: &Arg| {
            arg.known()
                .is_some_and(|word| word.starts_with('-') && word.contains('v'))
        };
        match stage.streams.output {
            Sink::File(_) => return Ok(false),
            _ if is_python(name) => self.python(stage, is_final)?,
            _ if matches!(name, "cat" | "tee") || is_patcher(name) => return Ok(false),
            _ if matches!(name, "sed" | "perl") => {
                return self.edit_in_place(name, args, stage);
            }
            Sink::Null if args.iter().any(is_verbose) => {
                return Err(Refusal::of("`-v` with `> /dev/null`"));
            }
            _ => self.with_errors(stage.streams.errors, |this| match name {
                "cd" => this.cd(args, is_final),
                _ => this
                    .file_command(name, args)
                    .unwrap_or_else(|| Err(other_program(name))),
            })?,
        }
        Ok(true)
    }

    /// What a command prints, if the line itself holds that.
    fn constant(&mut self, stage: &Stage) -> Result<Option<Content>> {
        let (name, args) = stage.name()?;
        let operands = Vec::from_iter(args.iter().map(Arg::known));
        Ok(Some(match (name, &operands[..], &stage.input) {
            (_, _, Some(Input::Pipe | Input::File(_))) => return Ok(None),
            (":" | "true", ..) | ("cat", [Some(NULL)], _) => Content::default(),
            ("echo", ..) => self.echo(args)?,
            ("printf", ..) => self.printf(args)?,
            ("cat", [] | [Some("-")], Some(Input::Text(text))) => text.clone().into(),
            _ => return Ok(None),
        }))
    }

    /// Sets `status` and `data` as one stage does.
    fn filter(&mut self, stage: &Stage, in_use: &mut InUse) -> Result<()> {
        let (name, args) = stage.name()?;
        if let Some(content) = self.constant(stage)? {
            self.code
                .line(format!("status, data = 0, {}", content.bytes()?));
            return Ok(());
        }
        match name {
            "cat" => self.cat(args, stage, in_use),
            "tee" if !matches!(stage.streams.output, Sink::Pipe) => {
                let options = self.options(name, args, &[("a", "append")])?;
                let items = self.path_items(&options.operands)?;
                self.take_input(stage, in_use)?;
                let how = if options.has('a') { ", \">>\"" } else { "" };
                self.code
                    .command("sh_tee", format!("{}, data{how}", list(&items)));
                in_use.outputs.extend(items);
                Ok(())
            }
            "sed" | "perl" => self.edit_stream(name, args, stage, in_use),
            _ if is_patcher(name) => self.patch(stage, in_use),
            _ => Err(Refusal::of(format!(
                "`{name}` in this place of a pipe, or with a file redirected"
            ))),
        }
    }

    fn cat(&mut self, args: &[Arg], stage: &Stage, in_use: &mut InUse) -> Result<()> {
        let operands = self.options("cat", args, &[])?.operands;
        let call = match Vec::from_iter(operands.split(is_dash))[..] {
            [[]] | [[], []] => return self.take_input(stage, in_use),
            _ if stage.streams.errors == Errors::AmongOutput => {
                return Err(Refusal::of("`cat` of files with `2>&1`"));
            }
            [files] => {
                let items = self.input_files(stage, files, in_use)?;
                self.code.call("sh_cat", list(&items))
            }
            [before, after] => {
                let (before, after) = (self.path_items(before)?, self.path_items(after)?);
                let arguments = format!("{}, data, {}", list(&before), list(&after));
                in_use.inputs.extend(before.into_iter().chain(after));
                self.take_input(stage, in_use)?;
                self.code.call("sh_cat_around", arguments)
            }
            _ => return Err(Refusal::of("`cat` with `-` twice")),
        };
        self.code.line(format!("status, data = {call}"));
        Ok(())
    }

    /// The paths of the files that a stage reads in place of its input.
    pub(super) fn input_files(
        &mut self,
        stage: &Stage,
        files: &[Arg],
        in_use: &mut InUse,
    ) -> Result<Vec<String>> {
        if matches!(stage.input, Some(Input::Pipe | Input::File(_))) {
            return Err(Refusal::of("an input that the command does not read"));
        }
        let items = self.path_items(files)?;
        in_use.inputs.extend(items.clone());
        Ok(items)
    }

    /// Puts a stage's input in `data`.
    pub(super) fn take_input(&mut self, stage: &Stage, in_use: &mut InUse) -> Result<()> {
        let data = match &stage.input {
            Some(Input::Pipe) => "data".to_owned(),
            Some(Input::Text(text)) => Content::from(text.clone()).bytes()?,
            Some(Input::File(path)) => {
                in_use.inputs.push(path.clone());
                self.code.call("sh_read", path)
            }
            None => {
                self.reads_stdin = true;
                "sys.stdin.buffer.read()".to_owned()
            }
        };
        self.code.line(format!("status, data = 0, {data}"));
        Ok(())
    }
}
