//! [`Rules`]: what a host's settings say about commands and files, in one form for all hosts.

use std::cell::OnceCell;
use std::path::Path;

use regex_automata::meta::Regex;

use super::Host;
use crate::base::glob::{Glob, GlobSet};
use crate::base::paths::Root;
use crate::shell::{Command, Script, Word};

/// How many words may stand before the command that a rule means, as in `timeout 5 env A=1`.
const MOST_WRAPPERS: usize = 6;

/// A host's rules. The default has none.
#[derive(Debug, Default)]
pub struct Rules {
    pub(super) host: Option<Host>,
    /// Whether a rule lets some files be edited unasked, which Claude Code extends to the shell's edits.
    pub(super) allows_edits: bool,
    pub(super) commands: Vec<(Verdict, CommandPattern)>,
    /// Absolute globs of the files that the agent may not read, or not unasked.
    pub(super) unreadable: Vec<String>,
    /// The same for writing. They include the unreadable.
    pub(super) unwritable: Vec<String>,
}

/// What a rule does with a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    /// It spares a prompt.
    Allow,
    /// It denies, or asks.
    Object,
}

/// The commands that a rule is about.
#[derive(Debug)]
pub(super) struct CommandPattern {
    /// What each of them starts with. Of hundreds of rules, this leaves few to compile.
    start: String,
    regex: String,
    compiled: OnceCell<Option<Regex>>,
    /// Whether `regex` is for the tool's arguments as JSON, and not for the command itself.
    is_for_json: bool,
}

/// File rules as the exclusions of a kit's scopes, such as `!**/.env/**`. A list may be empty.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Exclusions {
    /// For [`Kit::with_read_scope`](crate::Kit::with_read_scope).
    pub read: Vec<String>,
    /// For [`Kit::with_write_scope`](crate::Kit::with_write_scope).
    pub write: Vec<String>,
}

impl Rules {
    /// Whether a rule would deny some command of the line, or ask about it.
    pub fn object_to(&self, line: &str) -> bool {
        let Some(script) = Script::parse(line) else {
            return true;
        };
        let mut texts = script.commands.iter().flat_map(spellings);
        self.any(Verdict::Object, line) || texts.any(|text| self.any(Verdict::Object, &text))
    }

    /// How much of the line the rules let through unasked: its commands that they allow, and the whole.
    pub fn allowance(&self, line: &str) -> usize {
        let script = Script::parse(line).unwrap_or_default();
        script.commands.iter().filter(|it| self.allow(it)).count()
            + usize::from(self.any(Verdict::Allow, line))
    }

    /// Whether a run of shell edits is let through unasked.
    pub fn allow_runs(&self) -> bool {
        self.any(Verdict::Allow, "scantpy run --shell")
    }

    /// Whether the host, judging scantpy in the place of this edit, would ask when it asks about the
    /// edit, and only then. A user who allows scantpy has allowed all that `is_confined` to the project.
    pub fn let_move(&self, edit: &Command, is_confined: bool) -> bool {
        let was_allowed = self.allow(edit);
        let is_allowed = match is_confined {
            true => self.allow_runs(),
            false => self.any(Verdict::Allow, "scantpy stand-in --"),
        };
        let is_forced = |word: &Word| word.text.starts_with('-') && word.text.contains('f');
        let mut from_rm = edit
            .words
            .iter()
            .skip_while(|word| word.file_name() != Some("rm"));
        let is_a_forced_removal = from_rm.any(is_forced);
        // These are built into the hosts, and in no file.
        let has_own_rule = match self.host {
            Some(Host::Claude) => self.allows_edits && !is_allowed,
            Some(Host::Codex) => is_a_forced_removal,
            Some(Host::Gemini) => is_allowed && (is_a_forced_removal || !edit.redirects.is_empty()),
            None => false,
        };
        !has_own_rule && (was_allowed == is_allowed || (is_allowed && is_confined))
    }

    fn allow(&self, command: &Command) -> bool {
        let texts = spellings(command);
        texts.iter().any(|text| self.any(Verdict::Allow, text))
    }

    fn any(&self, wanted: Verdict, text: &str) -> bool {
        let mut rules = self.commands.iter();
        rules.any(|(verdict, pattern)| *verdict == wanted && pattern.matches(text))
    }

    /// The deny and ask rules for the files in `root`, which is absolute.
    pub fn exclusions(&self, root: &Path) -> Exclusions {
        let inside = |globs: &[String]| {
            let resolved = resolve(globs, root).filter(|glob| !glob.is_absolute());
            let all: GlobSet = resolved.collect();
            all.to_strings()
                .iter()
                .map(|glob| format!("!{glob}"))
                .collect()
        };
        Exclusions {
            read: inside(&self.unreadable),
            write: inside(&self.unwritable),
        }
    }

    /// Whether a rule bears on reading the absolute `path`, or anything below it.
    pub fn hide(&self, path: &Path) -> bool {
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        [path, &real].into_iter().any(|path| {
            let mut inside = resolve(&self.unreadable, path).filter(|glob| !glob.is_absolute());
            inside.any(|glob| path.is_dir() || glob.is_everything())
        })
    }
}

fn resolve<'a>(globs: &'a [String], root: &Path) -> impl Iterator<Item = Glob> + use<'a> {
    let root = Root::new(root);
    // A rule for a folder covers all below it, and the root may be among that.
    let resolved = globs
        .iter()
        .flat_map(move |glob| Glob::resolve(&root, &format!("{glob}/**")));
    resolved.flatten()
}

/// The ways in which a host might see a command: as written or without its quotes, past any
/// wrappers, and without the folder of its name.
fn spellings(command: &Command) -> Vec<String> {
    let mut texts = Vec::new();
    for (index, first) in command.words.iter().enumerate().take(MOST_WRAPPERS + 1) {
        let words = &command.words[index..];
        let written: Vec<&str> = words.iter().map(|word| &*word.text).collect();
        let mut meant: Vec<&str> = words
            .iter()
            .map(|word| word.value().unwrap_or(&word.text))
            .collect();
        texts.extend([written.join(" "), meant.join(" ")]);
        meant[0] = first.file_name().unwrap_or(meant[0]);
        texts.push(meant.join(" "));
    }
    texts.dedup();
    texts
}

impl CommandPattern {
    fn new(start: &str, regex: String, is_for_json: bool) -> Self {
        Self {
            start: start.to_owned(),
            regex,
            compiled: OnceCell::new(),
            is_for_json,
        }
    }

    /// Every command.
    pub fn everything() -> Self {
        Self::new("", String::new(), false)
    }

    /// Text in which `*` is any text. After a final ` *`, the arguments may be absent.
    pub fn wildcard(text: &str) -> Self {
        let (text, tail) = text
            .strip_suffix(" *")
            .map_or((text, ""), |name| (name, r"(?:\s.*)?"));
        let pieces: Vec<_> = text.split('*').map(regex_syntax::escape).collect();
        let start = text.split('*').next().unwrap_or("");
        Self::new(start, format!("(?s)^{}{tail}$", pieces.join(".*")), false)
    }

    /// The commands that start with one word from each list.
    pub fn words(choices: &[Vec<&str>]) -> Self {
        let one_of = |words: &Vec<&str>| {
            let words: Vec<_> = words.iter().copied().map(regex_syntax::escape).collect();
            format!("(?:{})", words.join("|"))
        };
        let start = match choices.first().map(Vec::as_slice) {
            Some([only]) => only,
            _ => "",
        };
        let choices: Vec<_> = choices.iter().map(one_of).collect();
        Self::new(start, format!(r"^{}(?:\s|$)", choices.join(" ")), false)
    }

    /// A regular expression for the shell tool's arguments, as Gemini CLI writes them in JSON.
    pub fn arguments(regex: String) -> Self {
        Self::new("", regex, true)
    }

    fn matches(&self, text: &str) -> bool {
        if !text.starts_with(&self.start) {
            return false;
        }
        // A host skips a rule whose pattern does not compile.
        let regex = self.compiled.get_or_init(|| Regex::new(&self.regex).ok());
        regex.as_ref().is_some_and(|regex| match self.is_for_json {
            true => regex.is_match(&format!(
                "{{\0\"command\":{}\0}}",
                serde_json::Value::from(text)
            )),
            false => regex.is_match(text),
        })
    }
}
