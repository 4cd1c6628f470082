//! [`Command`]: what a command tool runs, and which of its writes are kept.

use std::time::Duration;

use indexmap::IndexMap;

use super::KitErrorKind::Invalid;
use super::definition::{scope, seconds};
use super::file::Size;
use super::sandbox::{CeilingKeys, variables};
use super::tool_table::ToolTable;
use super::{Access, Constraint, Effect, KitError, Origin, Reach, Sandbox, Signature, Type, Words};
use crate::base::glob::{Glob, Scope};
use crate::base::paths;

/// The fields of the record that a command returns.
const FIELDS: [&str; 7] = [
    "passed",
    "exit_code",
    "output",
    "timed_out",
    "stdout",
    "stderr",
    "truncated",
];

/// A command tool.
#[derive(Clone, Debug)]
pub struct Command {
    pub words: Words,
    /// The writes that join the run.
    pub keep: Option<Scope>,
    /// The folder that it starts in, normalised, if that is below the root.
    pub cwd: Option<String>,
    env: IndexMap<String, String>,
    timeout: Option<Duration>,
    max_output: Option<u64>,
    ceilings: CeilingKeys,
}

impl Command {
    pub(super) fn new(
        words: &[String],
        table: &ToolTable,
        signature: &Signature,
        constraints: &[Constraint],
    ) -> Result<Self, KitError> {
        let keep = table.keep.clone().filter(|globs| !globs.is_empty());
        Ok(Self {
            words: Words::parse(words, table.stdin.as_deref(), signature, constraints)?,
            keep: scope("keep", keep)?,
            cwd: table.cwd.as_deref().map_or(Ok(None), folder)?,
            env: variables(table.env.iter().flatten())?,
            timeout: table.timeout.map(seconds).transpose()?,
            max_output: table.max_output.as_ref().map(Size::bytes).transpose()?,
            ceilings: CeilingKeys::new(table.max_memory.as_ref(), table.max_cpu, table.enforce)?,
        })
    }

    /// Adds what the command touches and returns.
    pub(super) fn declare(
        &self,
        mut signature: Signature,
        constraints: &[Constraint],
    ) -> Signature {
        signature.origin = Origin::Command;
        signature = signature.touches(Access::Read, "", Reach::Everything);
        // The type of a list does not say that it holds paths, which `--cwd` needs to know.
        for (param, constraint) in signature.params.clone().into_iter().zip(constraints) {
            if constraint.item == Some(Type::Path) {
                signature = signature.touches(Access::Read, param.name, Reach::Everything);
            }
        }
        if let Some(keep) = &self.keep {
            signature.kept = keep.narrow(&Glob::everything());
            signature = signature.touches(Access::Write, "", Reach::Kept);
        }
        signature.effect(Effect::Run).fields(FIELDS)
    }

    /// The sentences that end the tool's documentation.
    pub(super) fn describe(&self) -> String {
        let kept = (self.keep.as_ref()).map(|keep| format!(" Its writes to {keep} join the run."));
        format!(
            "{} Returns {{{}}}.",
            kept.unwrap_or_default(),
            FIELDS.join(", ")
        )
    }

    /// The kit's sandbox, with this command's own settings.
    pub fn sandbox(&self, shared: &Sandbox) -> Sandbox {
        let mut sandbox = shared.clone();
        sandbox.env.extend(self.env.clone());
        sandbox.timeout = self.timeout.unwrap_or(shared.timeout);
        sandbox.max_output = self.max_output.unwrap_or(shared.max_output);
        sandbox.ceilings = self.ceilings.over(shared.ceilings);
        sandbox
    }
}

/// A `cwd`, normalised, if it is below the root.
pub(super) fn folder(cwd: &str) -> Result<Option<String>, KitError> {
    let names = Vec::from_iter(paths::parts(cwd));
    if cwd.starts_with(['/', '~']) || cwd.contains(['{', '\0']) || names.contains(&"..") {
        return Err(Invalid.because(format!(
            "`cwd` is {cwd:?}; name a fixed folder from the root, without `..` or a parameter"
        )));
    }
    Ok((!names.is_empty()).then(|| names.join("/")))
}
