//! `ast.parse`, and what `compile` shares with it: from source to a tree, or to a `SyntaxError`.

use super::node::Node;
use super::tree::Unbuilt;
use crate::base::{Limits, Source, Stop};
use crate::runtime::modules::tokenize::encoding;
use crate::runtime::prelude::*;
use crate::syntax::full::{self, LATEST, Mode};
use crate::syntax::{SyntaxError, SyntaxErrorKind};

/// What the parser's tree may take for each byte of source.
const BYTES_PER_BYTE: usize = 64;

pub fn parse(
    source: &Value,
    filename: Value,
    mode: &str,
    type_comments: bool,
    feature_version: Option<&Value>,
    optimize: i64,
) -> Result<Value> {
    let minor = feature_version.and_then(|version| match version.as_tuple().map(|it| &it[..]) {
        Some([Value::Int(3), minor]) => minor.as_int(),
        _ => version.as_int(),
    });
    let minor = match minor {
        _ if feature_version.is_none() => LATEST,
        Some(minor @ 7..=12) => minor as u8,
        Some(..0 | 13..) => LATEST,
        Some(_) => return Err(left_out("feature_version must be (3, 7) or later here")),
        None => return Err(Error::value_error("feature_version must be like (3, 9)")),
    };
    for (is_asked, what) in [(type_comments, "type_comments"), (optimize > 0, "optimize")] {
        if is_asked {
            return Err(left_out(format!(
                "ast.parse gives only the plain tree here; leave out {what}"
            )));
        }
    }
    let (filename, mode) = (name_of(&filename)?, mode_named(mode)?);
    match source.downcast::<Node>() {
        Some(_) => Ok(source.clone()),
        None => tree_of(&text_of(source)?, &filename, mode, minor),
    }
}

/// It is no `ValueError`, which scripts catch to pass over a file that is not Python.
pub fn left_out(message: impl Into<String>) -> Error {
    Error::new(&exc::NOT_IMPLEMENTED_ERROR, message)
}

pub fn mode_named(name: &str) -> Result<Mode> {
    match name {
        "exec" => Ok(Mode::Module),
        "eval" => Ok(Mode::Expression),
        "single" | "func_type" => Err(left_out(format!(
            "the mode '{name}' is left out here; use 'exec' or 'eval'"
        ))),
        _ => Err(Error::value_error(
            "compile() mode must be 'exec', 'eval' or 'single'",
        )),
    }
}

pub fn name_of(filename: &Value) -> Result<Str> {
    filename.path_text().ok_or_else(|| {
        Error::type_error(format!(
            "expected str, bytes or os.PathLike object, not {}",
            filename.type_name()
        ))
    })
}

pub fn text_of(source: &Value) -> Result<Str> {
    match (source, source.as_str()) {
        (Value::Bytes(bytes), _) => encoding::decode(bytes),
        (_, Some(_)) => source.to_str(),
        _ => Err(Error::type_error(
            "compile() arg 1 must be a string, bytes or AST object",
        )),
    }
}

pub fn tree_of(text: &str, filename: &str, mode: Mode, minor: u8) -> Result<Value> {
    if text.contains('\0') {
        return Err(Error::new(
            &exc::SYNTAX_ERROR,
            "source code string cannot contain null bytes",
        ));
    }
    meter::reserve(text.len().saturating_mul(BYTES_PER_BYTE))?;
    meter::charge(4 * text.len())?;
    let source = Source::new(filename, text);
    if text.starts_with('\u{feff}') {
        let message = "invalid non-printable character U+FEFF".to_owned();
        return Err(raise(
            SyntaxError {
                kind: SyntaxErrorKind::Syntax,
                message,
                span: Default::default(),
            },
            &source,
        ));
    }
    let limits = meter::with_budget(|budget| *budget.limits());
    let room = Limits {
        max_memory: meter::room() as u64,
        ..limits
    };
    let by_time = Limits {
        max_memory: u64::MAX,
        ..limits
    }
    .most_tokens();
    match full::parse(source.text(), mode, minor, room.most_tokens()) {
        Ok(items) => Ok(Unbuilt::root(items, source)),
        // The text may well be valid, so this is no exception for a program to catch.
        Err(error) if error.kind == SyntaxErrorKind::TooLarge => {
            Err(match room.most_tokens() < by_time {
                true => meter::out_of_memory(),
                false => Stop::Timeout(limits.timeout).into(),
            })
        }
        Err(error) => Err(raise(error, &source)),
    }
}

fn raise(error: SyntaxError, source: &Source) -> Error {
    let class = match error.kind {
        SyntaxErrorKind::Syntax | SyntaxErrorKind::Unclosed => &exc::SYNTAX_ERROR,
        SyntaxErrorKind::Indentation => &exc::INDENTATION_ERROR,
        SyntaxErrorKind::Tab => &exc::TAB_ERROR,
        SyntaxErrorKind::TooComplex | SyntaxErrorKind::TooLarge => {
            return Error::new(&exc::RECURSION_ERROR, error.message);
        }
    };
    let ((line, column), (end_line, end_column)) = (
        source.locate(error.span.start),
        source.locate(error.span.end),
    );
    let text = format!("{}\n", source.line(line));
    let place: [Value; 6] = [
        source.name().into(),
        line.into(),
        column.into(),
        text.into(),
        end_line.into(),
        end_column.into(),
    ];
    Exception::new(class, [error.message.into(), Value::tuple(place)]).into()
}
