//! `patch`, `git apply` and `apply_patch`. Where the line holds the patch, the translation names its files.

use super::pipeline::{InUse, Stage};
use super::streams::{Input, Sink};
use super::text::{Arg, Text};
use super::{Refusal, Result, Translator, python};
use crate::patch::PatchCommand;

pub fn is_patcher(name: &str) -> bool {
    matches!(name, "patch" | "git" | "apply_patch")
}

fn list<S: AsRef<str>>(items: impl IntoIterator<Item = S>) -> String {
    let items = items.into_iter().map(|item| python::string(item.as_ref()));
    format!("[{}]", Vec::from_iter(items).join(", "))
}

impl Translator<'_> {
    /// Sets `status` and `data` as the command does.
    pub(super) fn patch(&mut self, stage: &Stage, in_use: &mut InUse) -> Result<()> {
        let words: Option<Vec<&str>> = stage.args.iter().map(Arg::known).collect();
        let mut words =
            words.ok_or_else(|| Refusal::of("a patch with a glob or a loop's variable"))?;
        if matches!(stage.streams.output, Sink::File(_) | Sink::Pipe) {
            return Err(Refusal::of("a patch whose output goes to a file or a pipe"));
        }
        let argument = matches!(words[..], ["apply_patch", _]).then(|| words.remove(1));
        let command = PatchCommand::parse(&words).map_err(Refusal::of)?;
        let inside = |path: &str| match command.value("directory=") {
            Some(folder) if !path.starts_with('/') => format!("{folder}/{path}"),
            _ => path.to_owned(),
        };
        if command.has("directory=") {
            self.guard_path(&self.rooted(&inside(".")))?;
        }
        let mut file = match (&command.input, &stage.input) {
            (None, Some(Input::File(path))) => Some(path.clone()),
            (None, _) => None,
            (Some(name), None) => Some(self.path(&inside(name).as_str().into())?),
            (Some(_), Some(_)) => {
                return Err(Refusal::of("an input that the command does not read"));
            }
        };
        let mut given = argument;
        if let Some(future) = self.future {
            let path = file
                .take()
                .filter(|path| *path == python::string(future.path));
            path.ok_or_else(|| Refusal::of("a patch from another file than the line has written"))?;
            given = Some(future.text);
        }
        let text = match (given, &file, &stage.input) {
            (Some(text), ..) => Some(text.to_owned()),
            (_, Some(path), _) => self.written.get(path).cloned(),
            (_, _, Some(Input::Text(text))) => text.known().map(str::to_owned),
            _ => None,
        };
        let paths = command.footprint(text.as_deref());
        let paths = paths.map_err(|why| {
            Refusal::new("this patch", format!("{why}, so it cannot be translated"))
        })?;
        let patch = match (&file, text) {
            (Some(path), None) => self.code.call("sh_read", path),
            // The line may have changed the file again, or not have come to write it.
            (Some(path), Some(text)) => {
                self.charge(text.len())?;
                let text = Text::from(&*text).python();
                self.code.call("sh_as_written", format!("{path}, {text}"))
            }
            (None, Some(text)) => Text::from(&*text).python(),
            (None, None) => {
                self.take_input(stage, in_use)?;
                "data".to_owned()
            }
        };
        let anywhere = if paths.is_none() {
            ", anywhere=True"
        } else {
            ""
        };
        if let Some(file) = &command.file {
            self.path(&inside(file).as_str().into())?;
        }
        let paths = list(
            paths
                .iter()
                .flatten()
                .map(|path| self.rooted(&inside(path))),
        );
        self.charge(paths.len())?;
        let (words, folder) = (list(words), python::string(&self.rooted(&inside("."))));
        self.code.need("sh_fail");
        let done = format!("shell_patch({words}, {folder}, {paths}, {patch}{anywhere})");
        let call = self.code.call("sh_patched", done);
        self.code.line(format!("status, data = {call}"));
        Ok(())
    }
}
