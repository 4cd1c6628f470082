//! [`Deed`]: what a call did, in a kit's terms, whichever host made it and whatever it calls its tools.
//!
//! Claude Code's `Grep`, Codex's `rg -n x` and a program that calls `search` are all a search, which
//! stands for the tool `search`. Calibration counts deeds, and the replay feeds them to the controller.

use super::Error;
use super::pattern::{Advice, listed};
use super::tables::{Call, Channel, Ending, Tables};
use crate::engine::Kit;
use crate::engine::steering::Activity;

/// Hosts' tools in lower case, after the built-in tool that does their work.
const HOST_TOOLS: [(&str, &str); 8] = [
    ("read_file", "read view file_read notebookread"),
    ("file_read_batch", "read_many_files read_multiple_files"),
    (
        "search",
        "grep grep_search grep_files search_file_content codebase_search file_search",
    ),
    ("find_files", "glob file_glob"),
    ("list_dir", "ls list_directory file_list"),
    (
        "edit_file",
        "edit replace str_replace file_edit notebookedit",
    ),
    ("file_edit_batch", "multiedit"),
    ("write_file", "write file_write create_file"),
];
/// The built-in tools that find where to look. Any other that cannot write is a read.
const SEARCHES: &str = "search find_files find_code list_dir walk";
/// The tools with which a host only waits for an earlier call.
const WAITS: &str = "write_stdin wait bashoutput taskoutput";
/// scantpy's tools that change files by an edit that was made earlier.
const LANDINGS: &str = "undo apply_plan";
/// The subcommands of git that do so.
const GIT_LANDINGS: &str = "checkout reset restore revert stash switch";
/// A pattern with one of these among its words runs tests.
const TEST_WORDS: &str = "test tests runtests pytest unittest tox nox jest vitest mocha playwright \
    rspec phpunit nextest gotestsum ctest bats";
/// How hosts and harnesses say, in lower case, that they could not make a call as it was written.
const MALFORMED: [&str; 9] = [
    "inputvalidationerror",
    "no such tool",
    "unknown tool",
    "not found in registry",
    "unsupported call",
    "unsupported custom tool call",
    "failed to parse function arguments",
    "invalid parameters",
    "params must",
];

/// What one call did. A shell line or a program may have done several things.
#[derive(Debug, Default)]
pub struct Deed {
    /// The built-in tools that it called, or that would do its work, each once.
    pub tools: Vec<&'static str>,
    /// The weightiest of their kinds: an edit, then a read, then a search.
    pub activity: Activity,
    /// Whether it ran tests.
    pub runs_tests: bool,
    /// Whether it also ran a command that no built-in tool replaces, which may be what failed.
    pub runs_commands: bool,
    /// Whether it changed files without an edit of its own, as an undo does.
    pub restores: bool,
    /// Whether it only waited for an earlier call.
    pub waits: bool,
}

impl Deed {
    /// Classifies a call. The kit says which of its own tools run tests.
    pub fn of(call: &Call, tables: &Tables, kit: &Kit) -> Deed {
        let mut deed = Deed::default();
        let own_name = tables.tool_name(call).to_ascii_lowercase();
        deed.waits = listed(WAITS, &own_name);
        let host_tool = HOST_TOOLS.iter().find(|row| listed(row.1, &own_name));
        for name in (host_tool.map(|row| row.0).into_iter())
            .chain(tables.tools(call).skip(usize::from(host_tool.is_some())))
        {
            deed.runs_tests |= kit.is_test_tool(name);
            deed.restores |= listed(LANDINGS, name);
            deed.add(name);
        }
        for pattern in tables.patterns(call) {
            let verb = pattern.strip_prefix("git ");
            deed.restores |= verb.is_some_and(|verb| listed(GIT_LANDINGS, verb));
            match Advice::of(pattern) {
                Advice::Query(call) | Advice::Edit(call) => {
                    let mut names = call.split(['(', ' ']);
                    names.any(|name| deed.add(name));
                }
                Advice::Program | Advice::Fix => {}
                _ => {
                    deed.runs_commands = true;
                    deed.runs_tests |= runs_tests(pattern);
                }
            }
        }
        deed
    }

    /// Adds a tool, and tells whether it is a built-in one.
    fn add(&mut self, name: &str) -> bool {
        let Some(tool) = Kit::built_in_tool(name) else {
            return false;
        };
        if !self.tools.contains(&tool.name()) {
            self.tools.push(tool.name());
        }
        self.activity = match self.activity {
            _ if tool.d == 3 => Activity::Edit,
            Activity::Edit | Activity::Read => self.activity,
            _ if listed(SEARCHES, tool.name()) => Activity::Search,
            _ => Activity::Read,
        };
        true
    }

    /// Whether the call failed for the way in which it was written: the host could not make it, or
    /// a file tool or a program failed. A command's failure, a denial and a timeout have other causes.
    /// It needs the texts of calls.
    pub fn is_wrong(&self, call: &Call, tables: &Tables) -> Result<bool, Error> {
        if call.ending != Ending::Failed {
            return Ok(false);
        }
        let is_tool = match call.channel {
            Channel::Shell | Channel::Moved => false,
            Channel::ScantpyProgram => true,
            Channel::ScantpyCommand | Channel::Structured => !self.tools.is_empty(),
        };
        if is_tool && !self.runs_tests {
            return Ok(true);
        }
        // Further down, a command's own output may say anything.
        let result = tables.texts.get(call.preview).map_err(Error::Spool)?;
        let opening = result.lines().next().unwrap_or("").to_ascii_lowercase();
        Ok(MALFORMED.iter().any(|words| opening.contains(words)))
    }
}

/// Whether a pattern's words suggest that it runs tests.
pub(super) fn runs_tests(pattern: &str) -> bool {
    let mut words = pattern.split(|c: char| !c.is_ascii_alphanumeric());
    pattern == "make check" || words.any(|word| listed(TEST_WORDS, word))
}

impl Tables {
    /// The name of a call's tool, without that of its MCP server.
    fn tool_name(&self, call: &Call) -> &str {
        let name = self.names.get(call.tool);
        match name.strip_prefix("mcp_scantpy_") {
            Some(bare) => bare,
            None if name.starts_with("mcp__") => name.rsplit("__").next().unwrap_or(name),
            None => name,
        }
    }

    /// The tool of a call, and then the functions that its programs call.
    pub(super) fn tools(&self, call: &Call) -> impl Iterator<Item = &str> {
        std::iter::once(self.tool_name(call)).chain(self.names.get(call.callees).lines())
    }
}
