//! [`OwnTool`]: a tool that a kit defines in a `[tool.NAME]` table, a command or a saved program,
//! or that it takes from another MCP server.

use std::path::{Path, PathBuf};

use super::KitErrorKind::Invalid;
use super::tool_table::ToolTable;
use super::{Command, Constraint, Effect, KitError, Origin, Remote, Signature, pin};
use crate::base::{Budget, ToolError, Value};
use crate::syntax::is_usable_name;

/// A kit's own tool.
#[derive(Clone, Debug)]
pub struct OwnTool {
    pub signature: Signature,
    /// One for each parameter of the signature.
    pub constraints: Vec<Constraint>,
    pub action: Action,
    /// Its table, as the kit spells it.
    pub(super) written: toml::Table,
}

/// What an [`OwnTool`] does.
#[derive(Clone, Debug)]
pub enum Action {
    /// Runs this in the sandbox.
    Command(Box<Command>),
    /// Calls another MCP server.
    Server(Remote),
    /// Runs this text, which came from this file.
    Program { file: PathBuf, text: String },
}

impl OwnTool {
    pub(super) fn new(name: &str, table: ToolTable, folder: &Path) -> Result<Self, KitError> {
        if let Some(bad) = std::iter::once(name)
            .chain(table.params.keys().map(String::as_str))
            .find(|name| !is_usable_name(name))
        {
            return Err(KitError::unwritable_name(bad));
        }
        let mut signature = Signature::new(name.to_owned(), "").effect(Effect::Pure);
        let mut constraints = Vec::new();
        for (name, param) in &table.params {
            let in_param = |why: KitError| why.at(format!("the parameter `{name}`"));
            let constraint = Constraint::new(param).map_err(in_param)?;
            signature = constraint
                .add_to(signature, name, param)
                .map_err(in_param)?;
            constraints.push(constraint);
        }
        let mut notes = notes(&signature, &constraints);
        let (action, summary) = match (&table.command, &table.program) {
            (Some(words), None) => {
                let command = Command::new(words, &table, &signature, &constraints)?;
                signature = command.declare(signature, &constraints);
                notes.push_str(&command.describe());
                let words = words.join(" ");
                (
                    Action::Command(Box::new(command)),
                    format!("Runs `{words}` on the pending edits, in a sandbox."),
                )
            }
            (None, Some(program)) => {
                if let Some(key) = key_of_a_command(&table) {
                    return Err(Invalid.because(format!(
                        "`{key}` is for a command, and this is a saved program; remove it"
                    )));
                }
                let file = folder.join(program);
                signature.origin = Origin::Program;
                let text = super::load::read_text(&file)?;
                (
                    Action::Program { file, text },
                    format!("Runs the saved program {program}."),
                )
            }
            _ => {
                return Err(
                    Invalid.because("give either `command = [...]` or `program = \"FILE.py\"`")
                );
            }
        };
        signature.doc = doc(table.description.as_ref().unwrap_or(&summary), &notes).into();
        Ok(Self {
            signature,
            constraints,
            action,
            written: pin::table(&table),
        })
    }

    /// A saved program's file.
    pub fn file(&self) -> Option<&Path> {
        match &self.action {
            Action::Program { file, .. } => Some(file),
            _ => None,
        }
    }

    /// Checks a call's arguments, one for each parameter, against the choices and patterns.
    pub fn admit(&self, args: &[Value], budget: &Budget) -> Result<(), ToolError> {
        for ((param, constraint), value) in self
            .signature
            .params
            .iter()
            .zip(&self.constraints)
            .zip(args)
        {
            if let Some(why) = constraint.fault(value, budget)? {
                let message = format!("{}() argument '{}' {why}", self.signature.name, param.name);
                return Err(ToolError::value(message).with_code("bad-argument"));
            }
        }
        Ok(())
    }
}

fn key_of_a_command(table: &ToolTable) -> Option<&'static str> {
    let keys = [
        ("timeout", table.timeout.is_some()),
        ("max_output", table.max_output.is_some()),
        ("max_memory", table.max_memory.is_some()),
        ("max_cpu", table.max_cpu.is_some()),
        ("enforce", table.enforce.is_some()),
        ("keep", table.keep.is_some()),
        ("env", table.env.is_some()),
        ("cwd", table.cwd.is_some()),
        ("stdin", table.stdin.is_some()),
        (
            "list",
            table.params.values().any(|param| param.list == Some(true)),
        ),
    ];
    keys.into_iter()
        .find_map(|(key, is_set)| is_set.then_some(key))
}

/// A sentence for each parameter that has a note.
pub(super) fn notes(signature: &Signature, constraints: &[Constraint]) -> String {
    (signature.params.iter().zip(constraints))
        .filter_map(|(param, rule)| Some(format!(" {}: {}.", param.name, rule.note.as_ref()?)))
        .collect()
}

/// A tool's documentation, on one line.
pub(super) fn doc(summary: &str, notes: &str) -> String {
    let stop = if notes.is_empty() || summary.ends_with('.') {
        ""
    } else {
        "."
    };
    format!("{}{stop}{notes}", summary.replace('\n', " "))
}
