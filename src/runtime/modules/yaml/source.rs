//! [`Source`], the text that is being loaded, and the errors that point into it.

use super::{READER_ERROR, is_break};
use crate::base::yaml::is_control;
use crate::runtime::prelude::*;
use crate::runtime::types::codecs;

/// On each side of a mark, a line of this many characters is cut.
const LONG_SIDE: usize = 37;
const CUT: &str = " ... ";

#[derive(Clone)]
pub struct Source {
    /// Without a byte order mark.
    pub text: Str,
    name: Value,
    /// Whether errors quote the line, which PyYAML cannot do for a file.
    is_quoted: bool,
}

/// What was being read when a problem was found, and at which byte it began.
pub type Context<'a> = Option<(&'a str, Option<usize>)>;

impl Source {
    /// `stream` is text, bytes or a file.
    pub fn read(vm: &mut Vm, stream: &Value) -> Result<Source> {
        let (content, name, is_quoted) = match stream {
            Value::Bytes(_) => (stream.clone(), "<byte string>".into(), true),
            _ if stream.as_str().is_some() => (stream.clone(), "<unicode string>".into(), true),
            _ => {
                let name = vm.try_attr(stream, "name")?;
                let content = vm.call_method(stream, "read", &[])?;
                (content, name.unwrap_or_else(|| "<file>".into()), false)
            }
        };
        let text = match &content {
            Value::Bytes(bytes) => decode(bytes, &name)?,
            _ => content.as_str().map(Str::from).ok_or_else(|| {
                Error::type_error(format!("read() gave {}, not text", content.type_name()))
            })?,
        };
        meter::charge(text.len() / 8)?;
        if let Some((position, c)) = text.chars().enumerate().find(|(_, c)| is_control(*c)) {
            let reason = "special characters are not allowed";
            return Err(unreadable(&name, position, c.into(), reason)?);
        }
        Ok(Source {
            text: text.part(text.strip_prefix('\u{feff}').unwrap_or(&text)),
            name,
            is_quoted,
        })
    }

    /// The character at a byte, as PyYAML's messages show it.
    pub fn shown_at(&self, at: usize) -> String {
        let rest = self.text.get(at..).unwrap_or_default();
        quoted(rest.chars().next().unwrap_or('\0').encode_utf8(&mut [0; 4]))
    }

    fn mark(&self, at: usize) -> Mark {
        let (before, after) = self.text.split_at(self.text.floor_char_boundary(at));
        let line = before.rsplit(is_break).next().unwrap_or_default();
        Mark {
            name: self.name.clone(),
            index: before.chars().count(),
            line: before.matches(is_break).count() - before.matches("\r\n").count(),
            column: line.chars().count(),
            snippet: self
                .is_quoted
                .then(|| snippet(line, after.split(is_break).next().unwrap_or_default())),
        }
    }

    /// A `MarkedYAMLError` about the byte `at`.
    pub fn error(&self, class: &'static Type, context: Context, problem: &str, at: usize) -> Error {
        meter::charge_later(self.text.len() * 8);
        let (doing, start) = context.map_or((None, None), |(doing, start)| (Some(doing), start));
        let (start, mark) = (start.map(|start| self.mark(start)), self.mark(at));
        let elsewhere = start.as_ref().filter(|start| start.index != mark.index);
        let lines = [
            doing.map(str::to_owned),
            elsewhere.map(Mark::described),
            Some(problem.to_owned()),
            Some(mark.described()),
        ];
        let message = lines.into_iter().flatten().collect::<Vec<_>>().join("\n");
        Exception::new(class, [message.into()])
            .with("context", doing)
            .with("context_mark", start)
            .with("problem", problem)
            .with("problem_mark", mark)
            .with("note", ())
            .into()
    }
}

/// `repr(text)`.
pub fn quoted(text: &str) -> String {
    Value::from(text).repr().unwrap_or_default()
}

fn decode(bytes: &Bytes, name: &Value) -> Result<Str> {
    let encoding = match bytes[..] {
        [0xff, 0xfe, ..] => "utf-16-le",
        [0xfe, 0xff, ..] => "utf-16-be",
        _ => "utf-8",
    };
    codecs::decode(bytes, encoding, "strict").or_else(|error| {
        let failure = error.into_exception()?;
        let field = |name| failure.field(name).unwrap_or_default();
        let start = field("start").to_index()? as usize;
        let byte = bytes.get(start).copied().unwrap_or_default();
        Err(unreadable(
            name,
            start,
            byte.into(),
            &field("reason").to_str()?,
        )?)
    })
}

fn unreadable(name: &Value, position: usize, code: u32, reason: &str) -> Result<Error> {
    let message = format!(
        "unacceptable character #x{code:04x}: {reason}\n  in \"{}\", position {position}",
        name.to_str()?
    );
    let error = Exception::new(&READER_ERROR, [message.into()]);
    Ok(error
        .with("name", name)
        .with("position", position)
        .with("reason", reason)
        .into())
}

/// A line, with a caret below the place between its two parts.
fn snippet(before: &str, after: &str) -> String {
    let kept = LONG_SIDE - CUT.len();
    let head = match before.chars().count() {
        ..LONG_SIDE => before.to_owned(),
        count => CUT
            .chars()
            .chain(before.chars().skip(count - kept))
            .collect(),
    };
    let tail = match after.chars().count() {
        ..LONG_SIDE => after.to_owned(),
        _ => after.chars().take(kept).chain(CUT.chars()).collect(),
    };
    format!(
        "    {head}{tail}\n    {}^",
        " ".repeat(head.chars().count())
    )
}

/// A place in a source. Everything counts from 0, in characters.
struct Mark {
    name: Value,
    index: usize,
    line: usize,
    column: usize,
    snippet: Option<String>,
}

static MARK: Type = Type {
    module: Some("yaml.error"),
    methods: natives! { "get_snippet" => (|mark: &Mark| mark.snippet.clone())(self) },
    getters: natives! {
        "name" => (|mark: &Mark| mark.name.clone())(self),
        "index" => (|mark: &Mark| mark.index)(self),
        "line" => (|mark: &Mark| mark.line)(self),
        "column" => (|mark: &Mark| mark.column)(self),
    },
    ..Type::named("Mark")
};

impl Mark {
    fn described(&self) -> String {
        let name = self.name.to_str().unwrap_or_else(|_| Str::empty());
        let (line, column) = (self.line + 1, self.column + 1);
        let place = format!("  in \"{name}\", line {line}, column {column}");
        match &self.snippet {
            Some(snippet) => format!("{place}:\n{snippet}"),
            None => place,
        }
    }
}

impl Instance for Mark {
    const NAME: &'static str = "Mark";
}

impl Object for Mark {
    fn class(&self) -> &'static Type {
        &MARK
    }

    fn display(&self, out: &mut Repr) -> Result<()> {
        out.push(&self.described());
        Ok(())
    }
}
