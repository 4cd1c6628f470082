//! [`Entry`]: one thing that scantpy needs in a host's settings, and how to find, add and remove it.

use std::path::Path;

use serde_json::{Value, json};

use super::json;
use crate::hosts::{Host, Problem};
use crate::shell::{Command, Script, quote};

/// Whatever becomes of scantpy, the hook succeeds: a host shows any other status, and 2 blocks the call.
const NEVER_FAIL: &str = "trap 'exit 0' EXIT; ";
/// In seconds. A hook that hangs holds up the line for this long.
const TIMEOUT: u32 = 10;
/// Commands that may stand around scantpy in a hook, and do no work of their own.
const IDLE: [&str; 8] = [
    ":", "cd", "command", "exit", "export", "test", "trap", "true",
];
const TOML_HEADER: &str = "[mcp_servers.scantpy";

pub struct Entry {
    pub host: Host,
    /// In the project.
    pub file: &'static str,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Server,
    /// The hook that judges each call of this tool, at this event.
    Judge(&'static str, &'static str),
    /// The hook at another event, for one tool or for none. It needs no kit.
    Helper(&'static str, Option<&'static str>),
}

const fn entry(host: Host, file: &'static str, kind: Kind) -> Entry {
    Entry { host, file, kind }
}

pub const ENTRIES: [Entry; 10] = [
    entry(Host::Claude, ".mcp.json", Kind::Server),
    entry(
        Host::Claude,
        ".claude/settings.json",
        Kind::Judge("PreToolUse", "Bash"),
    ),
    entry(
        Host::Claude,
        ".claude/settings.json",
        Kind::Helper("SessionStart", None),
    ),
    entry(
        Host::Claude,
        ".claude/settings.json",
        Kind::Helper("PreToolUse", Some("mcp__scantpy__.*")),
    ),
    entry(Host::Codex, ".codex/config.toml", Kind::Server),
    entry(
        Host::Codex,
        ".codex/hooks.json",
        Kind::Judge("PreToolUse", "Bash"),
    ),
    entry(Host::Gemini, ".gemini/settings.json", Kind::Server),
    entry(
        Host::Gemini,
        ".gemini/settings.json",
        Kind::Judge("BeforeTool", "run_shell_command"),
    ),
    entry(
        Host::Gemini,
        ".gemini/settings.json",
        Kind::Helper("BeforeAgent", None),
    ),
    entry(
        Host::Gemini,
        ".gemini/settings.json",
        Kind::Helper("BeforeTool", Some("mcp_scantpy_.*")),
    ),
];

/// An entry that a file has.
pub struct Found {
    /// The keys and indexes that lead to it.
    place: Vec<String>,
    /// Its command, from the word that names the program.
    pub words: Vec<String>,
    /// Whether its line also does work of the user's own, which would go with it.
    is_shared: bool,
}

/// What a command's words give a flag, as `--flag value` or `--flag=value`.
pub fn flag_value<'a>(words: &'a [String], flag: &str) -> Option<&'a str> {
    let mut pieces = words.iter().flat_map(|word| word.splitn(2, '='));
    pieces.find(|piece| *piece == flag).and(pieces.next())
}

impl Entry {
    pub fn is_toml(&self) -> bool {
        Path::new(self.file)
            .extension()
            .is_some_and(|extension| extension == "toml")
    }

    pub fn event(&self) -> Option<&'static str> {
        match self.kind {
            Kind::Server => None,
            Kind::Judge(event, _) | Kind::Helper(event, _) => Some(event),
        }
    }

    /// Whether it is the hook that tells the MCP server where and when it is called.
    pub fn watches_the_server(&self) -> bool {
        matches!(self.kind, Kind::Helper(_, tool) if is_for_the_server(tool))
    }

    /// The first such entry in a file's settings.
    pub fn find(&self, settings: &Value) -> Option<Found> {
        let Some(event) = self.event() else {
            let table = if self.is_toml() {
                "mcp_servers"
            } else {
                "mcpServers"
            };
            let server = settings.get(table)?.get("scantpy")?;
            let words = [&server["command"]]
                .into_iter()
                .chain(server["args"].as_array().into_iter().flatten());
            return Some(Found {
                place: [table, "scantpy"].map(str::to_owned).into(),
                words: words.filter_map(Value::as_str).map(str::to_owned).collect(),
                is_shared: false,
            });
        };
        let mut groups = settings["hooks"][event].as_array()?.iter().enumerate();
        groups.find_map(|(index, group)| {
            let is_its_own =
                is_for_the_server(group["matcher"].as_str()) == self.watches_the_server();
            let hooks = group["hooks"].as_array().filter(|_| is_its_own)?;
            let (own, (words, is_shared)) = hooks
                .iter()
                .enumerate()
                .find_map(|(own, hook)| Some((own, hook_words(hook["command"].as_str()?)?)))?;
            let mut place = vec!["hooks".to_owned(), event.to_owned(), index.to_string()];
            if hooks.len() > 1 {
                place.extend(["hooks".to_owned(), own.to_string()]);
            }
            Some(Found {
                place,
                words,
                is_shared,
            })
        })
    }

    /// The file's text with the entry. `program` starts scantpy, and `flags` choose the kit.
    pub fn add(
        &self,
        text: Option<&str>,
        program: &str,
        flags: &[&str],
    ) -> Result<String, Problem> {
        let (event, tool, flags) = match self.kind {
            Kind::Server => return self.add_server(text, program, &[&["mcp"], flags].concat()),
            Kind::Judge(event, tool) => (event, Some(tool), flags),
            Kind::Helper(event, tool) => (event, tool, &[][..]),
        };
        let (host, timeout): (&[&str], _) = match self.host {
            Host::Claude => (&[], TIMEOUT),
            Host::Codex => (&["--host", "codex"], TIMEOUT),
            Host::Gemini => (&["--host", "gemini"], TIMEOUT * 1000),
        };
        let words: Vec<_> = [&[program, "hook"], host, flags]
            .concat()
            .into_iter()
            .map(quote)
            .collect();
        let hooks = json!([{"type": "command", "command": NEVER_FAIL.to_owned() + &words.join(" "), "timeout": timeout}]);
        let group = tool.map_or_else(
            || json!({"hooks": hooks}),
            |tool| json!({"matcher": tool, "hooks": hooks}),
        );
        json::add(text, &["hooks", event, json::APPEND], group)
    }

    fn add_server(
        &self,
        text: Option<&str>,
        program: &str,
        args: &[&str],
    ) -> Result<String, Problem> {
        let server = match self.host {
            Host::Claude => json!({"type": "stdio", "command": program, "args": args}),
            Host::Gemini => json!({"command": program, "args": args}),
            Host::Codex => {
                let (command, args) =
                    (toml::Value::from(program), toml::Value::from(args.to_vec()));
                let (old, gap) = text.map_or(("", ""), |old| (old, "\n"));
                let table = format!("{gap}{TOML_HEADER}]\ncommand = {command}\nargs = {args}\n");
                return Ok(old.to_owned() + &table.replace('\n', json::ending(old)));
            }
        };
        json::add(text, &["mcpServers", "scantpy"], server)
    }

    /// The file's text without the entry, or `None` if the file was made for it.
    pub fn remove(&self, text: &str, found: &Found) -> Result<Option<String>, Problem> {
        if found.is_shared {
            return Err(Problem::SharedHook);
        }
        if !self.is_toml() {
            return json::remove(
                text,
                &found.place.iter().map(String::as_str).collect::<Vec<_>>(),
            );
        }
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let is_ours = |line: &&str| {
            line.trim_start()
                .strip_prefix(TOML_HEADER)
                .is_some_and(|rest| rest.starts_with([']', '.']))
        };
        let start = lines
            .iter()
            .position(is_ours)
            .ok_or_else(|| self.misshapen())?;
        let length = 1 + lines[start + 1..]
            .iter()
            .take_while(|line| !line.trim_start().starts_with('['))
            .count();
        // The comments at the end belong to what follows.
        let is_setting =
            |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
        let end = start
            + 1
            + lines[start..start + length]
                .iter()
                .rposition(is_setting)
                .unwrap_or(0);
        let (before, after) = (lines[..start].concat(), lines[end..].concat());
        let gap = json::ending(text);
        let has_gap =
            after.is_empty() || after.starts_with(gap) || before.ends_with(&gap.repeat(2));
        let kept = before
            .strip_suffix(gap)
            .filter(|_| has_gap)
            .unwrap_or(&before);
        Ok((start > 0 || !after.is_empty()).then(|| [kept, &after].concat()))
    }

    /// Why TOML that is sound cannot take the server's table, or give it up.
    pub fn misshapen(&self) -> Problem {
        Problem::Shape {
            place: "an `mcp_servers`".to_owned(),
            shape: "written with a [header] for each server",
        }
    }
}

fn is_for_the_server(matcher: Option<&str>) -> bool {
    matcher.is_some_and(|tools| tools.starts_with("mcp_"))
}

/// The words of `scantpy hook ...` in a shell line, and whether the line does other work too.
fn hook_words(line: &str) -> Option<(Vec<String>, bool)> {
    let commands = Script::parse(line)?.commands;
    let works = |command: &&Command| !command.name().is_some_and(|name| IDLE.contains(&name));
    let is_shared = commands.iter().filter(works).count() > 1;
    commands.iter().find_map(|command| {
        let words: Vec<_> = command
            .words
            .iter()
            .map(|word| word.value().unwrap_or(&word.text).to_owned())
            .collect();
        let is_scantpy = |word: &str| {
            word.trim_matches('"')
                .rsplit('/')
                .next()
                .is_some_and(|name| name.starts_with("scantpy"))
        };
        let start = words
            .windows(2)
            .position(|pair| is_scantpy(&pair[0]) && pair[1] == "hook")?;
        Some((words[start..].to_vec(), is_shared))
    })
}
