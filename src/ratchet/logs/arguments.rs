//! The [`essence`] of a call's arguments: its command or its program, however the host wraps it.

use std::borrow::Cow;

use serde::Deserialize;

use super::batch::Request;
use super::json::{Field, Object};
use crate::ratchet::pattern::{self, Summary};
use crate::shell::quote;

/// The arguments that matter, with the function that finds their patterns. A description or a
/// timeout beside a command does not make it another command.
pub fn essence<'a>(request: &Request<'a>, is_shell: bool) -> (Cow<'a, str>, fn(&str) -> Summary) {
    #[derive(Default, Deserialize)]
    #[serde(default, bound(deserialize = "'de: 'a"))]
    struct Arguments<'a> {
        command: Field<'a>,
        cmd: Field<'a>,
        program: Field<'a>,
    }
    let whole = Cow::from(request.arguments);
    let named = |pick: fn(Arguments<'a>) -> Field<'a>| {
        let arguments = serde_json::from_str::<Object<Arguments>>(request.arguments).ok()?;
        arguments.0.map(pick).filter(|field| field.is_present())
    };
    if is_shell {
        let command = named(|arguments| arguments.command.or(arguments.cmd));
        (command.map_or(whole, command_line), pattern::of_line)
    } else if ["run_program", "query_program"]
        .iter()
        .any(|name| request.tool.ends_with(name))
    {
        (
            named(|arguments| arguments.program).map_or(whole, Field::text),
            pattern::of_program,
        )
    } else if request.tool == "scantpy" {
        (whole, pattern::of_exported_run)
    } else {
        (whole, |_| Summary::structured())
    }
}

/// A command that is a string, or a list of words such as `["bash", "-lc", "ls"]`.
fn command_line(command: Field<'_>) -> Cow<'_, str> {
    match command.items::<String>().as_deref() {
        None => command.text(),
        Some([shell, option, line])
            if shell.ends_with("sh") && matches!(&**option, "-c" | "-lc") =>
        {
            line.clone().into()
        }
        Some(words) => words
            .iter()
            .map(|word| quote(word))
            .collect::<Vec<_>>()
            .join(" ")
            .into(),
    }
}
