//! The `py_compile` module, which is only its exception: `fix` writes `py_compile.compile` with
//! a tool and the builtin `compile`.

use crate::runtime::prelude::*;

pub static MODULE: Module = Module {
    types: &[&ERROR],
    ..Module::named("py_compile")
};

static ERROR: Type = Type {
    module: Some("py_compile"),
    constructor: Some(native!("PyCompileError" => new(exc_type, exc_value, file, msg = ""))),
    attributes: &["exc_type_name", "exc_value", "file", "msg"],
    ..Type::extending("PyCompileError", &exc::EXCEPTION)
};

fn new(class: &'static Type, cause: &Value, file: &Value, message: &str) -> Result<Exception> {
    let message = match cause {
        _ if !message.is_empty() => message.to_owned(),
        Value::Exception(cause) if class == &exc::SYNTAX_ERROR => excerpt(cause, file)?,
        _ => format!("Sorry: {}: {}", class.short_name(), cause.to_str()?),
    };
    let message = Value::from(message);
    Ok(Exception::new(&ERROR, [message.clone()])
        .with("exc_type_name", class.short_name())
        .with("exc_value", cause)
        .with("file", file)
        .with("msg", message))
}

/// The end of a traceback: the file, the line, a mark below it, and the message.
fn excerpt(error: &Exception, file: &Value) -> Result<String> {
    let field = |name| error.field(name).unwrap_or_default();
    let (mut out, line) = (String::new(), field("lineno"));
    if !line.is_none() {
        out += &format!("  File \"{}\", line {}\n", file.to_str()?, line.to_str()?);
    }
    if let Some(text) = field("text").as_str().map(|it| it.trim_end_matches('\n')) {
        let shown = text.trim_start_matches([' ', '\x0c']);
        out += &format!("    {shown}\n");
        let width = shown.chars().count();
        let column = |name| {
            let offset = usize::try_from(field(name).as_int()?).ok()?;
            Some(offset.checked_sub(1 + text.len() - shown.len())?.min(width))
        };
        if let Some(start) = column("offset") {
            let is_one_line = field("end_lineno").equals(&line)?;
            let end = column("end_offset")
                .filter(|_| is_one_line)
                .unwrap_or(width);
            let blank = |it: char| if it.is_whitespace() { it } else { ' ' };
            let margin: String = shown.chars().take(start).map(blank).collect();
            out += &format!(
                "    {margin}{}\n",
                "^".repeat(end.saturating_sub(start).max(1))
            );
        }
    }
    Ok(out + &format!("SyntaxError: {}\n", field("msg").to_str()?))
}
