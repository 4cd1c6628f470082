//! What the [`Setting`] makes of a footprint: the gate's refusals, and the narrowing to the scope.

use super::Setting;
use super::flow::Extent;
use super::footprint::{Half, Literal};
use super::report::level_name;
use crate::base::glob::{Glob, GlobSet, Scope};
use crate::base::{Diagnostic, Help, Remedy, Span, one_line, paths};
use crate::kit::Access;

/// The most refusals of one kind, for the reads or for the writes.
const MAX_REFUSALS: usize = 20;

/// Where reads, or writes, are allowed.
pub(super) struct Bounds<'a> {
    access: Access,
    pub(super) scope: &'a Scope,
    /// The folders outside the root that are open too.
    outside: GlobSet,
}

impl<'a> Bounds<'a> {
    pub(super) fn new(access: Access, setting: &Setting<'a>) -> Self {
        let (scope, folders) = match access {
            Access::Read => (setting.read, setting.read_roots),
            Access::Write => (setting.write, &[][..]),
        };
        let trees = folders
            .iter()
            .map(|folder| Glob::literal(&setting.root.normalize(folder)).with_descendants());
        Self {
            access,
            scope,
            outside: trees.filter(Glob::is_absolute).collect(),
        }
    }

    pub(super) fn verb(&self) -> &'static str {
        if self.access == Access::Read {
            "read"
        } else {
            "write"
        }
    }

    fn admits(&self, Literal { path, extent, .. }: &Literal) -> bool {
        self.scope.allows(path)
            || self.outside.matches(path)
            || (*extent != Extent::File && self.scope.may_allow_under(path))
    }

    /// The part of a footprint that a run is allowed, erring wide.
    pub(super) fn narrow(&self, half: &Half) -> Vec<String> {
        let mut narrowed = GlobSet::default();
        for glob in half.globs.iter() {
            narrowed.extend(self.scope.narrow(glob));
            narrowed.extend(self.outside.iter().flat_map(|tree| glob.intersect(tree)));
        }
        let on_the_way = half
            .literals
            .iter()
            .filter(|literal| literal.extent == Extent::Entry && self.admits(literal));
        narrowed.extend(on_the_way.map(|literal| Glob::literal(&literal.path)));
        narrowed.to_strings()
    }

    /// An error for each path that the program spells out and may not touch.
    pub(super) fn refusals(&self, half: &Half) -> Vec<Diagnostic> {
        let verb = self.verb();
        let refuse = |Literal { path, span, .. }: &Literal| {
            let (code, place, help) = match (paths::is_outside(path), self.access) {
                (true, Access::Read) => {
                    ("outside-root", "the root".to_owned(), Remedy::ReadOutside)
                }
                (true, Access::Write) => {
                    ("outside-root", "the root".to_owned(), Remedy::WriteOutside)
                }
                (false, _) => (
                    "outside-scope",
                    format!("the {verb} scope ({})", self.scope),
                    Remedy::WiderScope,
                ),
            };
            let message = format!("cannot {verb} {}: it is outside {place}", one_line(path));
            Diagnostic::error(code, *span, message).with_help(help)
        };
        half.literals
            .iter()
            .filter(|literal| !self.admits(literal))
            .take(MAX_REFUSALS)
            .map(refuse)
            .collect()
    }
}

/// An error for each protected path that the program spells out and writes.
pub(super) fn protected(writes: &Half, setting: &Setting) -> Vec<Diagnostic> {
    let refuse = |Literal { path, span, .. }: &Literal| {
        let why = (setting.check_unprotected)(path).err()?.to_string();
        Some(
            Diagnostic::error("protected-path", *span, one_line(&why))
                .with_help("leave it alone, or ask a person to change it"),
        )
    };
    let inside = writes
        .literals
        .iter()
        .filter(|literal| !paths::is_outside(&literal.path));
    inside.filter_map(refuse).take(MAX_REFUSALS).collect()
}

/// The refusal of a tool that the kit has, and its mode has not.
pub(super) fn tool_refusal(tool: &str, call: Option<Span>) -> Diagnostic {
    let message = format!("the tool `{tool}` cannot be called");
    Diagnostic::error("tool-not-in-mode", call.unwrap_or_default(), message)
        .with_help("do without it")
}

/// The refusal of a level. `culprit` is the call of a tool that needs it.
pub(super) fn level_refusal(level: u8, max_level: u8, culprit: Option<(&str, Span)>) -> Diagnostic {
    let because = culprit.map_or(String::new(), |(tool, _)| {
        format!(", since it calls `{tool}`")
    });
    let message = format!(
        "the program is level {level} ({}){because}, and the highest allowed is {max_level} ({})",
        level_name(level),
        level_name(max_level)
    );
    let help = match max_level {
        0 => "call no tool",
        1 => {
            "call only tools that read, outside any loop or function, with arguments that are known before the run"
        }
        _ => "call no tool that writes",
    };
    Diagnostic::error(
        "level-too-high",
        culprit.map(|(_, span)| span).unwrap_or_default(),
        message,
    )
    .with_help(Help::with(format!("{help}, or "), Remedy::HigherLevel))
}
