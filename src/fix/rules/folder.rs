//! The rules for a program that calls `os.chdir`. A run has one current folder, so the program keeps
//! its own in `cwd`, and each path that it gives to a tool is joined to that.
//!
//! `os.chdir("pkg"); open("a")` is `cwd = entered(cwd, "pkg"); open_reader(within(cwd, "a"))`.
//! The helpers take `cwd` as an argument, so that the grade sees what it holds at that line.

use super::rule::{Rule, Written};
use crate::fix::call_site::{CallSite, Obstacle};
use crate::fix::helpers::{self, Helper};
use crate::fix::rewriter::Rewriter;
use crate::fix::template::CallTemplate;
use crate::syntax::ast::BlockId;

pub const STAY: &str = "write paths from the first folder, without `os.chdir`";

pub const CHDIR: &[Rule] = &[Rule {
    names: "os.chdir",
    params: "path",
    help: STAY,
    write: change_folder,
}];

/// For the functions that need no rule while the folder stays.
pub const AFTER_CHDIR: &[Rule] = &[
    Rule {
        names: "os.getcwd",
        params: "",
        help: STAY,
        write: |_, _| Ok(CallTemplate::new("cwd")),
    },
    Rule {
        names: "Path.cwd",
        params: "",
        help: STAY,
        write: |_, _| Ok(CallTemplate::new("Path(cwd)")),
    },
    Rule {
        names: "Path.absolute",
        params: "path",
        help: STAY,
        write: |_, _| Ok(CallTemplate::new("Path(cwd, $=path)")),
    },
    Rule {
        names: "os.path.abspath",
        params: "path",
        help: STAY,
        write: |_, _| {
            Ok(CallTemplate::new(
                "os.path.abspath(os.path.join(cwd, $=path))",
            ))
        },
    },
    Rule {
        names: "os.path.relpath",
        params: "path start?",
        help: STAY,
        write: |_, site| {
            let start = match site.is_set("start") {
                true => "os.path.join(cwd, $start)",
                false => "cwd",
            };
            Ok(CallTemplate::new(format!(
                "os.path.relpath($path, {start})"
            )))
        },
    },
];

const CWD: &Helper = &Helper::new("cwd", &["os"], "cwd = os.getcwd()\n\n\n");

const WITHIN: &Helper = &Helper::new(
    "within",
    &["os"],
    "def within(folder, path):
    return os.path.join(folder, path) if path else \"\"


",
);

const AS_GIVEN: &Helper = &Helper::new(
    "as_given",
    &["os"],
    "def as_given(folder, given, found):
    return found if os.path.isabs(given) else found.removeprefix(folder + \"/\")


",
);

const ENTERED: &Helper = &Helper::new(
    "entered",
    &["Path", "str", "exists", "list_dir"],
    "def entered(folder, path):
    if not exists(within(folder, path), kind=\"dir\"):
        list_dir(within(folder, path))  # raises
    return str(resolve(Path(folder, path)))


",
);

const CHANGE_FOLDER: &Helper = &Helper::new(
    "change_folder",
    &[],
    "def change_folder(path):
    global cwd
    cwd = entered(cwd, path)


",
);

fn change_folder<'t>(rewriter: &mut Rewriter<'t>, site: &CallSite<'t>) -> Written {
    let path = site.get("path").ok_or(Obstacle::NotCalled)?;
    let alone = rewriter.statement.and_then(|call| call.argument(0, "path"));
    let is_statement = alone.is_some_and(|it| it.span == path.span);
    let template = if is_statement && rewriter.block == BlockId::default() {
        CallTemplate::assigning("cwd", "entered(cwd, $=path)")
    } else {
        CallTemplate::new("change_folder($=path)").with(CHANGE_FOLDER)
    };
    Ok(template.with(WITHIN).with(helpers::RESOLVE).with(ENTERED))
}

impl Rewriter<'_> {
    /// A template's path, as a tool must be given it.
    pub fn for_tool(&self, path: &str) -> String {
        match self.facts.changes_folder {
            true => format!("within(cwd, {path})"),
            false => path.to_owned(),
        }
    }

    /// A path that a tool has found from the argument `given`, as Python would spell it.
    pub(super) fn for_program(&self, given: &str, found: &str) -> String {
        match self.facts.changes_folder {
            true => format!("as_given(cwd, $={given}, {found})"),
            false => found.to_owned(),
        }
    }

    /// What a template's text needs, of the helpers here.
    pub fn folder_helpers(&self, text: &str) -> Vec<&'static Helper> {
        let is_used = |it: &&Helper| it.name == CWD.name || text.contains(it.name);
        match self.facts.changes_folder {
            true => [CWD, WITHIN, AS_GIVEN]
                .into_iter()
                .filter(is_used)
                .collect(),
            false => Vec::new(),
        }
    }
}
