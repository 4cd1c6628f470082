//! The tools that read files by name.

use std::collections::BTreeMap;

use super::native::FromArg;
use super::{Context, Native, Result};
use crate::base::text::{Codec, endings::line_break};
use crate::base::{Reply, ToolError, Value};
use crate::kit::{Returns, Signature, Type};
use crate::workspace::{ReadPath, TextOptions};

pub(super) fn tools() -> Vec<Native> {
    vec![
        Native::new(
            read_file,
            Signature::native(
                "read_file",
                "A file's text.\n\
                 `start_line` and `end_line` count from 1, and both are included. A binary file is an error. \
                 With `like=\"open\"`, the text is that of `open(path).read()`.",
            )
            .param("path", Type::Path)
            .keyword("start_line", Type::Int, Value::None)
            .keyword("end_line", Type::Int, Value::None)
            .keyword("encoding", Type::Str, Value::None)
            .keyword("like", Type::Str, Value::None)
            .reads("path")
            .returns(Returns::Text),
        ),
        Native::new(
            file_read_batch,
            Signature::native("file_read_batch", "{path: text} for a list of paths.")
                .param("paths", Type::List)
                .reads("paths")
                .returns(Returns::ByPath),
        ),
        Native::new(
            count_lines,
            Signature::native("count_lines", "The number of lines in a file.\nA last line without a newline counts.")
                .param("path", Type::Path)
                .reads("path"),
        ),
    ]
}

fn read_file(
    cx: &mut Context,
    path: ReadPath,
    start_line: Option<i64>,
    end_line: Option<i64>,
    encoding: Option<String>,
    like: Option<String>,
) -> Result<Reply> {
    match (like.as_deref(), start_line.or(end_line)) {
        (None, _) => {
            let encoding = FromArg::from_value(encoding.into(), cx)?;
            read_lines(cx, &path, start_line, end_line, encoding)
                .map(|text| Reply::Value(text.into()))
        }
        (Some("open"), None) => super::open::read_whole(cx, &path, encoding),
        _ => Err(ToolError::value(
            "`like` can only be \"open\", and goes with no range of lines",
        )),
    }
}

fn read_lines(
    cx: &mut Context,
    path: &ReadPath,
    start_line: Option<i64>,
    end_line: Option<i64>,
    encoding: Option<Codec>,
) -> Result<String> {
    let first = start_line.unwrap_or(1);
    if first < 1 || end_line.is_some_and(|last| last < first) {
        return Err(ToolError::value(
            "start_line counts from 1, and end_line cannot come before it",
        ));
    }
    let text = cx.workspace.read_view(path, encoding)?;
    if start_line.is_none() && end_line.is_none() {
        return Ok(text.into_owned());
    }
    let end_of_line = |number: i64| {
        let Ok(index) = usize::try_from(number - 1) else {
            return 0;
        };
        memchr::memchr_iter(line_break(&text), text.as_bytes())
            .nth(index)
            .map_or(text.len(), |at| at + 1)
    };
    Ok(text[end_of_line(first - 1)..end_line.map_or(text.len(), end_of_line)].to_owned())
}

fn file_read_batch(cx: &mut Context, paths: Vec<ReadPath>) -> Result<Value> {
    let (mut texts, mut size) = (BTreeMap::new(), 0);
    for path in paths {
        let text = cx.workspace.read_view(&path, None)?.into_owned();
        size += text.len() as u64;
        cx.budget.fits(size)?;
        cx.budget.check()?;
        texts.insert(path.as_str().to_owned(), text);
    }
    Ok(Value::Dict(
        texts
            .into_iter()
            .map(|(path, text)| (path.into(), text.into()))
            .collect(),
    ))
}

fn count_lines(cx: &mut Context, path: ReadPath) -> Result<usize> {
    let text = cx.workspace.read_text(&path, TextOptions::default())?;
    let (ending, bytes) = (line_break(&text), text.as_bytes());
    let is_unfinished = bytes.last().is_some_and(|last| *last != ending);
    Ok(bytecount::count(bytes, ending) + usize::from(is_unfinished))
}
