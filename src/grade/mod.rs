//! [`grade`] says what a checked program can touch, and whether the gate lets it run.
//!
//! `effects` sums the tools that it names. `flow` follows its paths, over the strings of `text`, and
//! `footprint` turns them into globs. `gate` holds those against the scopes, and `notes` says why one is wide.

mod effects;
mod flow;
mod footprint;
mod gate;
mod notes;
mod report;
mod text;

pub use report::Grade;

use std::collections::BTreeSet;

use crate::base::glob::{GlobSet, Scope};
use crate::base::paths::{Cwd, Root};
use crate::base::{Denial, Diagnostic, Help, Remedy, Value};
use crate::check::Checked;
use crate::kit::{Access, Signature};
use effects::Effects;
use footprint::{Footprint, Half};
use gate::Bounds;

/// A checked program with the tools that it was checked against.
pub trait Unit {
    /// The program. A saved program's parameters are those of its signature, in order.
    fn checked(&self) -> &Checked;
    /// The tools that its calls index.
    fn tools(&self) -> &[Signature];
    /// The program behind a saved-program tool.
    fn saved(&self, tool: usize) -> Option<&dyn Unit>;
}

/// What a grade depends on, besides the program.
pub struct Setting<'a> {
    pub root: &'a Root,
    pub cwd: Option<&'a Cwd>,
    /// The values of `Checked::params`, in order. No two share a container.
    /// An opaque one is the `Path` that it spells, or anything if it is empty.
    pub params: &'a [&'a Value],
    pub read: &'a Scope,
    pub write: &'a Scope,
    /// More folders that may be read, as absolute, normalised paths.
    pub read_roots: &'a [String],
    pub max_level: u8,
    /// Whether the kit's mode takes away the tool of this name.
    pub is_withheld: &'a dyn Fn(&str) -> bool,
    /// Says why a normalised path in the root may not be written, whatever the scope.
    pub check_unprotected: &'a dyn Fn(&str) -> Result<(), Denial>,
}

/// A [`Grade`], and its footprint in the form that the run checks.
#[derive(Clone, Debug)]
pub struct Graded {
    /// Its diagnostics have spans, and are still to be located. The gate's refusals are the errors.
    pub grade: Grade,
    /// Not narrowed to the scope, which the run checks by itself.
    pub reads: GlobSet,
    pub writes: GlobSet,
    /// The literal paths that the gate held against the scopes, normalised. A glob may hide them.
    pub named_reads: Vec<String>,
    pub named_writes: Vec<String>,
}

/// Grades a program and puts it through the gate.
pub fn grade(program: &dyn Unit, setting: &Setting) -> Graded {
    let effects = Effects::of(program);
    let (footprint, conduct) = Footprint::of(program, setting);
    let Footprint {
        reads,
        writes,
        calls,
        ..
    } = footprint;
    let level = match effects.d {
        _ if !effects.calls_a_tool => 0,
        0 | 1 if conduct.is_fixed => 1,
        d => d.max(2),
    };

    let (read_bounds, write_bounds) = (
        Bounds::new(Access::Read, setting),
        Bounds::new(Access::Write, setting),
    );
    let mut diagnostics = Vec::new();
    if level > setting.max_level {
        let culprit = calls.iter().find(|call| call.level > setting.max_level);
        diagnostics.push(gate::level_refusal(
            level,
            setting.max_level,
            culprit.map(|call| (call.tool, call.span)),
        ));
    }
    for &tool in program.checked().tools() {
        let name = program.tools()[tool].name();
        if (setting.is_withheld)(name) {
            let call = calls.iter().find(|call| call.tool == name);
            diagnostics.push(gate::tool_refusal(name, call.map(|call| call.span)));
        }
    }
    diagnostics.extend(write_bounds.refusals(&writes));
    diagnostics.extend(gate::protected(&writes, setting));
    diagnostics.extend(read_bounds.refusals(&reads));
    diagnostics.extend(conduct.executes_written.map(|span| {
        Diagnostic::warning(
            "runs-own-text",
            span,
            "this command sees the program's writes, so it can run text that the program wrote",
        )
        .with_help(Help::with(
            "it runs in a sandbox, which drops all but the writes that the tool's `keep` names; ",
            Remedy::SeeSandbox,
        ))
    }));
    let mut notes = Vec::new();
    let (shown_reads, shown_writes) = (read_bounds.narrow(&reads), write_bounds.narrow(&writes));
    notes::add(&write_bounds, &writes, &shown_writes, &mut notes);
    notes::add(&read_bounds, &reads, &shown_reads, &mut notes);
    diagnostics.extend(notes);

    let mut tools: Vec<String> = program
        .checked()
        .tools()
        .iter()
        .map(|&tool| program.tools()[tool].name.to_string())
        .collect();
    tools.sort_unstable();
    let owned = |names: &BTreeSet<&str>| names.iter().map(|&name| name.to_owned()).collect();
    let grade = Grade {
        valid: true,
        level: Some(level),
        w: effects.w,
        d: effects.d,
        tools,
        reads: shown_reads,
        writes: shown_writes,
        executes: owned(&effects.executes),
        external: owned(&effects.external),
        ..Grade::invalid(diagnostics)
    };
    let names = |half: &Half| {
        half.literals
            .iter()
            .map(|literal| literal.path.clone())
            .collect()
    };
    Graded {
        grade,
        named_reads: names(&reads),
        named_writes: names(&writes),
        reads: reads.globs,
        writes: writes.globs,
    }
}
