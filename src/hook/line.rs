//! [`Site`]: a place in a shell line where scantpy could stand in for Python, and [`rewrite`],
//! which puts it there, and in the place of the line's edits.

use std::env;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::edits::EditRun;
use crate::base::paths::Root;
use crate::shell::{
    Command, FutureFile, InlinePython, Place, Redirect, Script, Word, is_python, may_edit, quote,
};

/// A line that holds this comment is left as it is.
pub const OPT_OUT: &str = "# scantpy: off";

/// Each command is held against those before it, so a longer line would hold up the prompt.
const MOST_COMMANDS: usize = 1_000;

/// Python's variables that change nothing for a program without imports of its own.
const HARMLESS_VARIABLES: [&str; 4] = [
    "PYTHONPATH",
    "PYTHONUNBUFFERED",
    "PYTHONDONTWRITEBYTECODE",
    "PYTHONUTF8=1",
];
/// Commands that change no file unless they are redirected.
const ONLOOKERS: [&str; 12] = [
    "cat", "cd", "echo", "exit", "grep", "head", "ls", "pwd", "set", "tail", "test", "wc",
];
/// Commands whose output has no end under a flag such as `-f` or `--watch`.
const FOLLOWERS: [&str; 4] = ["docker", "journalctl", "kubectl", "tail"];

/// A call of Python whose program can be known before the line runs.
pub struct Site<'a> {
    /// Of its command in the script.
    pub index: usize,
    /// Its call.
    pub python: InlinePython<'a>,
    /// The program's file, if the line does not hold the program itself.
    pub file: Option<&'a str>,
    /// The program. Without it, that is what `file` holds now.
    pub text: Option<&'a str>,
    /// The folder that it runs in, if that is known.
    pub folder: Option<PathBuf>,
    /// Whether it runs at most once, on the files as they are now.
    pub sees_the_present: bool,
}

/// How the moved line is made from the agent's.
#[derive(Clone, Deserialize, Serialize)]
pub struct Runs {
    /// The arguments of `scantpy run` for each of the line's sites, or `None` for one that stays.
    #[serde(rename = "runs")]
    pub python: Vec<Option<Vec<String>>>,
    #[serde(default)]
    pub edits: Vec<EditRun>,
}

/// Some bytes of a line, and what takes their place.
pub type Replacement = (Range<usize>, String);

/// Parses a line, unless a glance shows that nothing in it can move. Most lines end here.
pub fn parse(line: &str) -> Option<Script> {
    ((line.contains("python") || may_edit(line)) && !line.contains(OPT_OUT))
        .then(|| Script::parse(line))?
        .filter(is_short)
}

/// Whether a line has few enough commands to be looked into.
pub fn is_short(script: &Script) -> bool {
    script.commands.len() <= MOST_COMMANDS
}

/// The programs of a line that starts in `cwd`. It looks at no file, so the list is the same later.
pub fn sites<'a>(line: &str, script: &'a Script, cwd: &Path) -> Vec<Site<'a>> {
    let redefines = script.functions.iter().any(|name| is_python(name));
    if redefines || steers_python(line) || script.commands.iter().any(chooses_python) {
        return Vec::new();
    }
    let folders = folders(script, cwd).into_iter().enumerate();
    folders
        .filter_map(|(index, folder)| site(script, index, folder))
        .collect()
}

/// The folder that each command runs in, where that is known.
pub fn folders(script: &Script, cwd: &Path) -> Vec<Option<PathBuf>> {
    // In a branch or a loop, a move may or may not have happened by the time of any other command.
    let is_erratic = |command: &Command| {
        moves(command) && (command.place != Place::Sequence || !script.functions.is_empty())
    };
    let mut folder = Some(cwd.to_owned()).filter(|_| !script.commands.iter().any(is_erratic));
    let mut folders = Vec::new();
    // After `make && cd src`, only what follows an `&&` of the same chain is sure to be there.
    let mut sure_in = None;
    for (index, command) in script.commands.iter().enumerate() {
        if sure_in.is_some_and(|chain| chain != command.chain || command.place != Place::Sequence) {
            folder = None;
        }
        folders.push(folder.clone());
        if moves(command) {
            folder = folder.and_then(|from| destination(command, &from));
            if !script.commands[command.chain..index].iter().all(moves) {
                sure_in = Some(command.chain);
            }
        }
    }
    folders
}

fn site(script: &Script, index: usize, folder: Option<PathBuf>) -> Option<Site<'_>> {
    let (before, command) = (&script.commands[..index], &script.commands[index]);
    let start = wrapper_length(&command.words);
    let (python, file, text, writer) = match InlinePython::find(command, start) {
        Some(python) => {
            let text = python.text?;
            (python, None, Some(text), None)
        }
        None => {
            let python = InlinePython::in_file(command, start)?;
            let file = python.text_word?.value()?;
            let last = before.iter().rposition(|it| may_change(it, file));
            let text = match last {
                Some(at) if file.starts_with('/') || !before[at..].iter().any(moves) => {
                    Some(written_by(&before[at], file)?)
                }
                None if !script.has_structure => None,
                _ => return None,
            };
            (python, Some(file), text, last)
        }
    };
    // The run cannot open the pipe of a `<(...)`, and takes its input all at once.
    let is_a_pipe = |word: &Word| word.text.starts_with("<(");
    if python.arguments.iter().any(is_a_pipe) || follows_a_stream(&script.commands[..=index]) {
        return None;
    }
    let mut earlier = before.iter().enumerate();
    let sees_the_present =
        !script.has_structure && earlier.all(|(at, it)| Some(at) == writer || only_looks(it));
    Some(Site {
        index,
        python,
        file,
        text,
        folder,
        sees_the_present,
    })
}

/// Whether the last command's input is piped from one that is known to go on until it is stopped.
pub fn follows_a_stream(commands: &[Command]) -> bool {
    let pipeline = commands.windows(2).rev().take_while(|pair| pair[1].piped);
    pipeline.map(|pair| &pair[0]).any(|command| {
        let mut flags = command.words.iter().map(|word| &word.text);
        let follows = flags.any(|flag| flag.starts_with('-') && flag.contains(['f', 'F', 'w']));
        let mut names = command.words.iter().filter_map(Word::file_name);
        matches!(command.name(), Some("yes" | "watch" | "ping"))
            || (follows && names.any(|name| FOLLOWERS.contains(&name)))
    })
}

/// Whether a command may change what `file` holds. An edit does not, if it names each of its files
/// and this is none of them.
fn may_change(command: &Command, file: &str) -> bool {
    let name = file.rsplit('/').next().unwrap_or(file);
    let is_another = |word: &Word| word.value().is_some_and(|text| !text.contains(name));
    let mut targets = (command.layout.iter()).flat_map(|layout| &layout.output);
    let writes_another = !command.writes_a_file() || targets.any(|it| is_another(&it.file));
    let is_no_option = |word: &Word| !word.text.starts_with('-');
    let words = || command.words.iter();
    let names_others = match command.name() {
        Some("chmod" | "mkdir" | "touch") => words().all(|word| word.literal.is_some()),
        Some("cat" | "echo" | "printf" | "sed") => words().all(is_another),
        Some("cp") => words().all(|word| is_another(word) && is_no_option(word)),
        _ => false,
    };
    !(only_looks(command) || (names_others && writes_another))
}

/// The text that `cat > FILE <<'EOF'` puts in `file`.
fn written_by<'a>(command: &'a Command, file: &str) -> Option<&'a str> {
    let is_plain_cat = command.name() == Some("cat")
        && command.words.len() == 1
        && command.place == Place::Sequence;
    let replaces = Redirect::Output {
        replaces: Some(file.to_owned()),
    };
    (is_plain_cat && command.redirects.len() == 2 && command.redirects.contains(&replaces))
        .then(|| command.input_text()?)?
}

/// The file that `cat > FILE <<'EOF'` writes.
pub fn future_file(command: &Command) -> Option<FutureFile<'_>> {
    let path = command.layout.as_ref()?.output.as_ref()?.file.value()?;
    let text = written_by(command, path)?;
    Some(FutureFile { path, text })
}

/// Whether a command is sure to change no file.
pub fn only_looks(command: &Command) -> bool {
    let is_known =
        command.name().is_some_and(|name| ONLOOKERS.contains(&name)) || command.tries_a_patch();
    let substitutes = |word: &Word| word.literal.is_none() && word.text.contains(['(', '`']);
    let may_write = |redirect: &Redirect| {
        matches!(
            redirect,
            Redirect::Output { .. } | Redirect::SideOutput | Redirect::Text(None)
        )
    };
    is_known
        && !command.redirects.iter().any(may_write)
        && !command
            .assignments
            .iter()
            .chain(&command.words)
            .any(substitutes)
}

/// Whether the line sets a variable, such as `PYTHONOPTIMIZE`, that changes what programs do.
fn steers_python(line: &str) -> bool {
    line.match_indices("PYTHON")
        .map(|(at, _)| &line[at..])
        .any(|rest| {
            let after_name = rest.trim_start_matches(|c: char| c.is_ascii_uppercase());
            after_name.starts_with('=')
                && !rest.starts_with("PYTHON=")
                && !HARMLESS_VARIABLES.iter().any(|name| rest.starts_with(name))
        })
}

/// Whether a command may change what `python` means, as a virtual environment's `activate` does.
fn chooses_python(command: &Command) -> bool {
    let mut first_two = command.words.iter().take(2);
    let mut words = command.assignments.iter().chain(&command.words);
    command.name() == Some("alias")
        || words.any(|word| word.text.starts_with("PATH="))
        || first_two.any(|word| {
            word.text
                .trim_end_matches(['"', '\''])
                .ends_with("activate")
        })
}

/// Whether a command can change the shell's folder.
pub fn moves(command: &Command) -> bool {
    let name = command.words.first().and_then(Word::value);
    matches!(
        name,
        Some("cd" | "pushd" | "popd" | "eval" | "builtin" | "source" | ".")
    )
}

fn destination(command: &Command, from: &Path) -> Option<PathBuf> {
    let [name, target] = &command.words[..] else {
        return None;
    };
    let target = target.with_home(&env::home_dir().unwrap_or_default().to_string_lossy());
    let target = target.filter(|target| name.text == "cd" && !target.starts_with('-'))?;
    // The shell follows `..` in the path as it is spelt, not through links.
    Some(Root::new(&from.join(target)).as_str().into())
}

/// How many words are `timeout N` or `env A=B`, which run the rest as it is and where it is.
pub fn wrapper_length(words: &[Word]) -> usize {
    let is_operand = |word: &&Word| word.value().is_some_and(|text| !text.starts_with('-'));
    let length = match words.first().and_then(Word::file_name) {
        Some("timeout") if words.get(1).filter(is_operand).is_some() => 2,
        Some("env") => {
            1 + words[1..]
                .iter()
                .take_while(|word| is_operand(word) && word.text.contains('='))
                .count()
        }
        _ => return 0,
    };
    length + wrapper_length(&words[length..])
}

/// Whether standard error may end up among the line's data, where scantpy's summary must not.
pub fn redirects_errors(line: &str) -> bool {
    ["2>", "&>", ">&", "|&"]
        .iter()
        .any(|operator| line.contains(operator))
}

/// The line with scantpy in each place that has a run. `scantpy` is the word that starts it.
pub fn rewrite(
    line: &str,
    script: &Script,
    sites: &[Site],
    runs: &Runs,
    scantpy: &str,
) -> Option<String> {
    let mut edits = Vec::new();
    for run in &runs.edits {
        edits.extend(run.replacements(line, script, scantpy)?);
    }
    for (site, flags) in sites.iter().zip(&runs.python) {
        let Some(flags) = flags else { continue };
        let words = [scantpy, "run"]
            .into_iter()
            .chain(flags.iter().map(String::as_str));
        edits.extend(site.edits(&words.map(quote).collect::<Vec<_>>().join(" ")));
    }
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    if edits.windows(2).any(|pair| pair[0].0.end > pair[1].0.start) {
        return None;
    }
    let mut rewritten = line.to_owned();
    for (span, text) in edits.into_iter().rev() {
        rewritten.replace_range(span, &text);
    }
    Some(rewritten)
}

impl Site<'_> {
    /// The edits that put `command` in Python's place. The program's own spelling stays.
    fn edits(&self, command: &str) -> Vec<Replacement> {
        let python = &self.python;
        let source = match (self.file, python.text_word) {
            (Some(_), _) => "",
            (None, Some(_)) => "-c",
            (None, None) => "-",
        };
        let dropped = python
            .options
            .iter()
            .map(|option| (option.span.clone(), String::new()));
        let mut edits = vec![(python.interpreter.span.clone(), command.to_owned())];
        edits.extend(dropped);
        if let Some((_, last)) = edits.last_mut() {
            *last = format!("{last} {source}").trim().to_owned();
        }
        let before_arguments = python
            .text_word
            .or(python.options.last())
            .filter(|_| !python.arguments.is_empty());
        edits.extend(before_arguments.map(|word| (word.span.end..word.span.end, " --".to_owned())));
        edits
    }
}
