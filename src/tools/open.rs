//! `open_reader` and `open_writer`. The VM has the file objects, and [`OpenFiles`] stores what they write.

use std::sync::Arc;

use super::native::FromArg;
use super::{Context, Native, Result};
use crate::base::text::{Codec, Errors, Newline};
use crate::base::{Budget, Flush, OpenFile, Reply, ToolError, Value};
use crate::kit::{Condition, Returns, Signature, Type};
use crate::sys::OsError;
use crate::workspace::{Kind, Opened, ReadPath, TextOptions, Workspace, WritePath};

pub(super) fn tools() -> Vec<Native> {
    let like_open = |name, doc, mode: &str| {
        Signature::native(name, doc)
            .param("path", Type::Path)
            .optional("mode", Type::Str, mode)
            .optional("buffering", Type::Int, -1_i64)
            .optional("encoding", Type::Str, Value::None)
            .optional("errors", Type::Str, Value::None)
            .optional("newline", Type::Str, Value::None)
            .keyword("bom", Type::Bool, false)
            .returns(Returns::File)
    };
    let reader = like_open(
        "open_reader",
        "As `open`, in the modes `r` and `rb`.\nA kit with `read_file` has it too. With `bom`, a byte order mark is read as U+FEFF.",
        "r",
    );
    let writer = like_open(
        "open_writer",
        "As `open`, in the modes that write.\nWrites count without `close`. A kit with `write_file` has it too. \
         Folders are made as by `write_file`.",
        "w",
    )
    .keyword("parents", Type::Bool, true);
    vec![
        Native::new(open_reader, reader.reads("path")),
        Native::new(
            open_writer,
            writer
                .writes("path")
                .reads("path")
                .only_if(Condition::ModeReads("mode")),
        ),
    ]
}

/// The files that a run has opened for writing.
#[derive(Default)]
pub struct OpenFiles(Vec<OpenTarget>);

struct OpenTarget {
    path: WritePath,
    /// `None` for a binary file.
    text: Option<TextOptions>,
    /// The bytes that it holds of this budget, since it is kept until its program ends.
    held: (u64, Arc<Budget>),
}

impl Drop for OpenTarget {
    fn drop(&mut self) {
        self.held.1.release(self.held.0);
    }
}

impl OpenFiles {
    pub fn flush(&self, workspace: &mut Workspace, handle: usize, flush: Flush) -> Result<()> {
        let target = self
            .0
            .get(handle)
            .ok_or_else(|| ToolError::raise("OSError", "not writable"))?;
        target.store(workspace, flush)
    }
}

impl OpenTarget {
    fn store(&self, workspace: &mut Workspace, flush: Flush) -> Result<()> {
        let text = |bytes| {
            str::from_utf8(bytes).map_err(|_| {
                ToolError::value(
                    "a write cut a character in two; seek only to a place that tell() gave",
                )
            })
        };
        match (flush, self.text) {
            (Flush::Append(bytes), None) => workspace.append_bytes(&self.path, bytes),
            (Flush::Replace(bytes), None) => workspace.write_bytes(&self.path, bytes),
            (Flush::Append(bytes), Some(options)) => {
                workspace.append_text(&self.path, text(bytes)?, options)
            }
            (Flush::Replace(bytes), Some(options)) => {
                workspace.write_text(&self.path, text(bytes)?, options)
            }
        }
    }
}

/// A valid mode of `open`.
struct OpenMode {
    spelling: String,
    /// `r`, `w`, `a` or `x`.
    action: char,
    updates: bool,
    is_binary: bool,
}

impl FromArg for OpenMode {
    fn from_value(value: Value, cx: &mut Context) -> Result<Self> {
        let spelling = String::from_value(value, cx)?;
        if spelling
            .chars()
            .any(|letter| !"rwaxbt+".contains(letter) || spelling.matches(letter).count() > 1)
        {
            return Err(ToolError::value(format!("invalid mode: '{spelling}'")));
        }
        let (updates, is_binary) = (spelling.contains('+'), spelling.contains('b'));
        let actions: Vec<char> = spelling
            .chars()
            .filter(|letter| "rwax".contains(*letter))
            .collect();
        match actions[..] {
            _ if is_binary && spelling.contains('t') => {
                Err(ToolError::value("can't have text and binary mode at once"))
            }
            [action] => Ok(Self {
                spelling,
                action,
                updates,
                is_binary,
            }),
            _ => Err(ToolError::value(
                "must have exactly one of create/read/write/append mode",
            )),
        }
    }
}

/// A file that is about to be opened.
struct OpenRequest {
    file: OpenFile,
    /// `None` for a binary file.
    text: Option<TextOptions>,
}

impl OpenRequest {
    fn new(
        cx: &mut Context,
        name: String,
        mode: &OpenMode,
        [encoding, errors, newline]: [Option<String>; 3],
    ) -> Result<Self> {
        let given = [
            (&encoding, "an encoding"),
            (&errors, "an errors"),
            (&newline, "a newline"),
        ];
        if let Some((_, what)) = given
            .iter()
            .find(|(argument, _)| mode.is_binary && argument.is_some())
        {
            return Err(ToolError::value(format!(
                "binary mode doesn't take {what} argument"
            )));
        }
        let options = TextOptions {
            encoding: FromArg::from_value(encoding.clone().into(), cx)?,
            errors: Errors::from_value(errors.clone().into(), cx)?,
            newline: Newline::from_value(newline.clone().into(), cx)?,
        };
        Ok(Self {
            file: OpenFile {
                encoding,
                errors,
                newline,
                ..unopened(name, &mode.spelling)
            },
            text: (!mode.is_binary).then_some(options),
        })
    }

    fn load(&mut self, workspace: &mut Workspace, bom: bool) -> Result<()> {
        let path = workspace.readable(&self.file.name)?;
        match self.text {
            Some(options) => fill(&mut self.file, workspace.open_text(&path, options, bom)?),
            None => self.file.content = workspace.read_bytes(&path)?.into_owned(),
        }
        self.file.size = self.file.content.len();
        Ok(())
    }
}

fn unopened(name: String, mode: &str) -> OpenFile {
    OpenFile {
        handle: usize::MAX,
        path: name.clone(),
        name,
        mode: mode.to_owned(),
        encoding: None,
        errors: None,
        newline: None,
        content: Vec::new(),
        is_undecoded: false,
        is_flushed_whole: false,
        size: 0,
    }
}

fn fill(file: &mut OpenFile, opened: Opened) {
    (file.content, file.is_undecoded) = match opened {
        Opened::Text(text) => (text.into_bytes(), false),
        Opened::Undecoded(bytes) => (bytes, true),
    };
}

/// `read_file(like="open")`.
pub(super) fn read_whole(
    cx: &mut Context,
    path: &ReadPath,
    encoding: Option<String>,
) -> Result<Reply> {
    let options = TextOptions {
        encoding: FromArg::from_value(encoding.clone().into(), cx)?,
        ..TextOptions::default()
    };
    Ok(match cx.workspace.open_text(path, options, false)? {
        Opened::Text(text) => Reply::Value(text.into()),
        undecoded => {
            let mut file = OpenFile {
                encoding,
                ..unopened(path.as_str().to_owned(), "r")
            };
            fill(&mut file, undecoded);
            Reply::TextOf(file)
        }
    })
}

/// The text of a file that was opened undecoded, now that the program reads it.
pub fn guess_text(workspace: &mut Workspace, file: &OpenFile) -> Result<String> {
    // The names were found valid when the file was opened.
    let options = TextOptions {
        encoding: file.encoding.as_deref().and_then(Codec::lookup),
        errors: file
            .errors
            .as_deref()
            .and_then(Errors::lookup)
            .unwrap_or_default(),
        newline: file
            .newline
            .as_deref()
            .and_then(Newline::lookup)
            .unwrap_or_default(),
    };
    let path = workspace.readable(&file.path)?;
    workspace.guess_text(&path, file.content.clone(), options)
}

#[expect(
    clippy::too_many_arguments,
    reason = "one for each parameter of the tool"
)]
fn open_reader(
    cx: &mut Context,
    path: String,
    mode: OpenMode,
    _buffering: i64,
    encoding: Option<String>,
    errors: Option<String>,
    newline: Option<String>,
    bom: bool,
) -> Result<Reply> {
    if mode.action != 'r' || mode.updates {
        return Err(ToolError::value(format!(
            "the mode '{}' writes; use open_writer",
            mode.spelling
        )));
    }
    let mut request = OpenRequest::new(cx, path, &mode, [encoding, errors, newline])?;
    request.load(cx.workspace, bom)?;
    Ok(Reply::File(request.file))
}

#[expect(
    clippy::too_many_arguments,
    reason = "one for each parameter of the tool"
)]
fn open_writer(
    cx: &mut Context,
    path: String,
    mode: OpenMode,
    _buffering: i64,
    encoding: Option<String>,
    errors: Option<String>,
    newline: Option<String>,
    bom: bool,
    parents: bool,
) -> Result<Reply> {
    let mut request = OpenRequest::new(cx, path, &mode, [encoding, errors, newline])?;
    if mode.action == 'r' && !mode.updates {
        return Err(ToolError::value(format!(
            "the mode '{}' only reads; use open_reader",
            mode.spelling
        )));
    }
    // A checked path has three spellings.
    let weight = (size_of::<OpenTarget>() + 3 * request.file.name.len()) as u64;
    cx.budget.hold(weight)?;
    let target = OpenTarget {
        held: (weight, Arc::clone(cx.workspace.budget())),
        path: cx.workspace.rewritable(&request.file.name)?,
        text: request.text,
    };
    if !parents {
        cx.workspace.expect_parent(&target.path)?;
    }
    match (mode.action, cx.workspace.replaced_by(&target.path)?) {
        ('x', Some(_)) => return Err(ToolError::os(OsError::Exists, &request.file.name)),
        ('r', _) => request.load(cx.workspace, bom)?,
        ('a', Some(_)) if mode.updates => request.load(cx.workspace, bom)?,
        ('a', Some(info)) if info.kind != Kind::Dir => {
            request.file.size = usize::try_from(info.size).unwrap_or(usize::MAX);
        }
        _ => target.store(cx.workspace, Flush::Replace(&[]))?,
    }
    let restores = |options| cx.workspace.restores_endings(&target.path, options);
    request.file.is_flushed_whole = mode.action != 'a' && target.text.is_some_and(restores);
    request.file.handle = cx.state.files.0.len();
    cx.state.files.0.push(target);
    Ok(Reply::File(request.file))
}
