//! [`Draft`]: a tool that has no name yet, as a kit's table and as a program that calls it.

use std::fmt::Write as _;

use super::values::Domain;
use crate::ratchet::names::numbered;
use crate::syntax::is_usable_name;

/// A longer value is left out of a saved program's example call.
const MAX_EXAMPLE_BYTES: usize = 60;

/// A tool without a name.
pub(super) struct Draft {
    pub(super) action: Action,
    pub(super) params: Vec<Param>,
    pub(super) notes: Vec<String>,
}

pub(super) enum Action {
    Command(Vec<String>),
    Program(String),
}

pub(super) struct Param {
    pub(super) name: String,
    pub(super) domain: Domain,
    pub(super) optional: bool,
    /// A value that it had.
    pub(super) example: String,
}

pub(super) fn snake_case(text: &str) -> String {
    let words = text
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

/// A name like `wanted` that a program can write, and that is not taken.
pub(super) fn free_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut stem = snake_case(wanted);
    if !is_usable_name(&stem) {
        stem = "value".to_owned();
    }
    numbered(&stem, '_', is_taken)
}

impl Draft {
    pub(super) fn table(&self, name: &str) -> String {
        let mut table = format!("[tool.{}]\n", toml_key(name));
        // Writing to a `String` cannot fail.
        let _ = match &self.action {
            Action::Command(words) => {
                writeln!(table, "command = {}", toml::Value::from(words.clone()))
            }
            Action::Program(_) => writeln!(table, "program = \"{name}.py\""),
        };
        for Param {
            name,
            domain,
            optional,
            ..
        } in &self.params
        {
            let optional = if *optional { ", optional = true" } else { "" };
            let _ = writeln!(
                table,
                "params.{} = {{ {}{optional} }}",
                toml_key(name),
                domain.keys()
            );
        }
        table
    }

    /// A program that does what the shell line did. A command's failure is a value, not an exception, so
    /// a bare call would print nothing and succeed.
    pub(super) fn example_program(&self, name: &str) -> String {
        let call = self.example_call(name);
        let Action::Command(_) = self.action else {
            return call;
        };
        let ran = if name == "r" { "ran" } else { "r" };
        format!("{ran} = {call}; print({ran}.output); assert {ran}.passed")
    }

    pub(super) fn example_call(&self, name: &str) -> String {
        let literal = |param: &Param| match &param.example {
            number if param.domain == Domain::Int => number.clone(),
            // A command's example must run as it stands.
            text if text.len() > MAX_EXAMPLE_BYTES && matches!(self.action, Action::Program(_)) => {
                "\"...\"".to_owned()
            }
            text => serde_json::Value::from(&**text).to_string(),
        };
        format!(
            "{name}({})",
            self.params
                .iter()
                .map(literal)
                .collect::<Vec<_>>()
                .join(", ")
        )
    }
}

fn toml_key(name: &str) -> String {
    if name.is_ascii() {
        name.to_owned()
    } else {
        format!("\"{name}\"")
    }
}
