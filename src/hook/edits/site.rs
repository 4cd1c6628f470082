//! [`EditSite`]: an edit in its line, and the forms in which it would mean the same under scantpy.

use std::env;
use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use super::stand_in::StandIn;
use crate::hook::{Blocker, line};
use crate::shell::{
    Command, EditCall, Filler, FutureFile, Layout, Nearness, Redirect, Sampler, Script, Word,
    edit_program,
};

/// What may feed an edit through a pipe. They end at once, so nobody misses the output as it comes.
const FEEDERS: [&str; 6] = ["cat", "echo", "head", "printf", "sed", "tail"];

/// One edit that may move.
pub struct EditSite<'a> {
    /// Of its command in the script.
    pub index: usize,
    /// Of the command that pipes a patch to it, or else the same.
    pub first: usize,
    pub command: &'a Command,
    /// Whether it applies a patch. Much in the files can then call for the real program.
    pub is_patch: bool,
    /// The program's name and arguments.
    pub words: &'a [Word],
    /// The folder that it runs in, if that is known.
    pub folder: Option<PathBuf>,
    /// Whether its text alone says what it does, so that it can be part of a run.
    pub is_plain: bool,
    /// Whether it may share a run with its neighbours.
    pub may_join: bool,
    /// Whether it runs at most once, on the files as they are now.
    pub sees_the_present: bool,
    /// The one file without whose writing it would see the present.
    pub future: Option<FutureFile<'a>>,
    /// How else it can move.
    pub stand_in: Result<StandIn<'a>, Blocker>,
}

impl EditSite<'_> {
    pub fn name(&self) -> Option<&str> {
        self.words.first().map_or(Some(":"), Word::file_name)
    }
}

/// What a line has set in its shell, as far as that bears on edits.
struct Setting {
    redefines: bool,
    /// With `set -e`, a failure within `a && b` or `a; b` does something else than one of the whole.
    stops_at_errors: bool,
    /// With `set -u`, a failed expansion must stop the write, which in a pipeline it would not.
    stops_at_unset: bool,
    /// `$_` is the last word of the command before, which only a stand-in keeps.
    reads_last_word: bool,
}

/// The edits of a line that starts in `cwd`, or why each of them cannot move.
pub fn sites<'a>(line: &str, script: &'a Script, cwd: &Path) -> Vec<Result<EditSite<'a>, Blocker>> {
    let commands = &script.commands[..];
    let mut calls: Vec<_> = commands.iter().map(EditCall::find).collect();
    // `git apply --check` is no edit, but it need not break a chain of them.
    for (index, command) in commands.iter().enumerate() {
        if command.tries_a_patch() && calls[..index].last().is_none_or(Vec::is_empty) {
            calls[index].clear();
        }
    }
    if calls.iter().all(Vec::is_empty) {
        return Vec::new();
    }
    let setting = Setting::of(line, script, cwd);
    let mut sampler = sampler(script);
    let mut sites = Vec::new();
    let (mut has_only_looked, mut has_only_edited) = (!script.has_structure, true);
    let (mut has_made_links, mut future) = (false, None);
    for (index, (calls, folder)) in calls.iter().zip(line::folders(script, cwd)).enumerate() {
        let command = &commands[index];
        for call in calls {
            let (range, filler) = match call {
                EditCall::Other(name) => {
                    sites.push(Err(Blocker::Command(name.clone())));
                    continue;
                }
                EditCall::Program { words, filler } => (words.clone(), *filler),
                EditCall::Print | EditCall::Patch => (0..command.words.len(), Filler::None),
            };
            let words = &command.words[range.clone()];
            let is_patch = matches!(call, EditCall::Patch);
            let is_fed = command.piped && filler == Filler::None;
            if is_fed && !is_fed_at_once(&commands[..=index]) {
                // `make | tee log` is no edit.
                sites.extend((command.name() != Some("tee")).then_some(Err(Blocker::Piped)));
                continue;
            }
            let Some(layout) = command.layout.as_ref().filter(|_| !setting.redefines) else {
                let blocker = if setting.redefines {
                    Blocker::Redefined
                } else {
                    Blocker::Expansion
                };
                sites.push(Err(blocker));
                continue;
            };
            if may_be_open(line, layout) {
                sites.push(Err(Blocker::InUse));
                continue;
            }
            let stand_in = match call {
                _ if is_patch || may_read_its_output(line, layout) => Err(Blocker::Expansion),
                EditCall::Program { .. } => {
                    StandIn::of_program(command, layout, range.start, words, filler, &mut sampler)
                }
                _ => StandIn::of_print(command, layout, setting.stops_at_unset, &mut sampler),
            };
            // A run takes all back if it fails. In `rm a b 2>/dev/null`, the agent counts on the
            // rest being done.
            let may_fail = command.may_fail || layout.redirects_errors;
            // What an earlier command leaves in a tree may be more than a run is allowed, as is a link.
            let needs_a_way_out = (may_fail && !command.writes_a_file())
                || (!has_only_edited && is_recursive(words))
                || has_made_links;
            let feeder = commands[..index].last().filter(|feeder| {
                let is_alike = |it| means_the_same_in_every_shell(feeder, it, &mut sampler);
                is_fed && is_patch && !feeder.piped && feeder.layout.as_ref().is_some_and(is_alike)
            });
            // A patch moves only if its preview succeeds.
            let is_simple = if is_patch {
                is_fed == feeder.is_some()
            } else {
                !(is_fed || needs_a_way_out)
            };
            sites.push(Ok(EditSite {
                index,
                first: index - usize::from(feeder.is_some()),
                command,
                is_patch,
                words,
                folder: folder.clone(),
                is_plain: range.start == 0
                    && is_simple
                    && !setting.reads_last_word
                    && means_the_same_in_every_shell(command, layout, &mut sampler),
                may_join: !may_fail && !is_fed && !setting.stops_at_errors,
                sees_the_present: has_only_looked,
                future,
                stand_in,
            }));
        }
        let only_looks = line::only_looks(command);
        if !only_looks {
            future = line::future_file(command).filter(|_| has_only_looked);
        }
        has_only_looked &= only_looks;
        has_made_links |= matches!(command.name(), Some("ln" | "mkfifo"));
        has_only_edited &= only_looks
            || matches!(
                calls[..],
                [EditCall::Program { .. } | EditCall::Print | EditCall::Patch]
            );
    }
    sites
}

pub fn sampler(script: &Script) -> Sampler {
    Sampler::new(
        script,
        &env::home_dir().unwrap_or_default().to_string_lossy(),
    )
}

fn is_fed_at_once(commands: &[Command]) -> bool {
    let mut pipeline = commands.windows(2).rev().take_while(|pair| pair[1].piped);
    pipeline.all(|pair| pair[0].name().is_some_and(|name| FEEDERS.contains(&name)))
        && !line::follows_a_stream(commands)
}

/// Whether an earlier `exec >` or background job has the output file open. A commit puts a new file in
/// its place, and what they write after that would be lost.
fn may_be_open(line: &str, layout: &Layout) -> bool {
    let opens = |row: &str, file: &str| {
        let starts = row.match_indices(file).map(|(at, _)| at);
        let mut outputs = starts.filter(|&at| row[..at].trim_end().ends_with('>'));
        outputs.next().is_some_and(|first| {
            let (before, after) = (&row[..outputs.last().unwrap_or(first)], &row[first..]);
            before.contains("exec ") || after.replace("&&", "").replace(">&", "").contains('&')
        })
    };
    let mut rows = line[..layout.head.start].lines();
    (layout.output.as_ref()).is_some_and(|target| rows.any(|row| opens(row, &target.file.text)))
}

/// The shell empties the file before it runs a command in the here-document, and a stand-in after.
fn may_read_its_output(line: &str, layout: &Layout) -> bool {
    let rows = layout
        .bodies
        .iter()
        .flat_map(|body| line[body.clone()].lines());
    let mut commands = rows.filter_map(|row| Some(&row[row.find("$(").or(row.find('`'))?..]));
    let target = layout.output.as_ref().filter(|target| !target.appends);
    target.is_some_and(|target| {
        commands.any(|text| text.contains(target.file.text.trim_matches('"')))
    })
}

/// Whether a command may give `rm` or the like another meaning for those after it.
///
/// A `PATH` does not, if the folders before the old one are a toolchain's: known, not the line's to
/// fill, and without such a program.
fn may_redefine(command: &Command, cwd: &Path) -> bool {
    let home = env::home_dir().unwrap_or_default();
    let is_a_toolchain = |folder: &str| {
        let from_home = ["~/", "$HOME/", "${HOME}/"].map(|it| folder.strip_prefix(it));
        let rest = from_home.into_iter().flatten().next();
        let path = rest.map_or_else(|| folder.into(), |rest| home.join(rest));
        let mut names = path.read_dir().into_iter().flatten().flatten();
        let is_fixed = path.is_absolute() && !rest.unwrap_or(folder).contains(['$', '`', '\'']);
        let is_the_lines = path.starts_with(cwd) || folder.starts_with("/tmp");
        let is_an_edit = |it: DirEntry| it.file_name().to_str().and_then(edit_program).is_some();
        matches!(folder, "/bin" | "/usr/bin")
            || (is_fixed && !is_the_lines && !names.any(is_an_edit))
    };
    let redefines = |word: &Word| {
        let text = word.text.replace('"', "").replace("${PATH}", "$PATH");
        match text.split_once('=') {
            Some(("PATH", value)) => !(value.split_once("$PATH"))
                .is_some_and(|(first, _)| first.split_terminator(':').all(is_a_toolchain)),
            Some(("LANG" | "LC_ALL" | "LC_CTYPE", value)) => !value.to_lowercase().contains("utf"),
            _ => false,
        }
    };
    match command.name() {
        Some("alias") => true,
        None | Some("declare" | "export" | "local" | "readonly" | "typeset") => command
            .assignments
            .iter()
            .chain(&command.words)
            .any(redefines),
        Some(_) => false,
    }
}

fn is_recursive(words: &[Word]) -> bool {
    let is_the_flag =
        |word: &Word| word.text.starts_with('-') && word.text.contains(['r', 'R', 'a']);
    matches!(words.first().and_then(Word::file_name), Some("rm" | "cp"))
        && words.iter().any(is_the_flag)
}

fn means_the_same_in_every_shell(
    command: &Command,
    layout: &Layout,
    sampler: &mut Sampler,
) -> bool {
    let target = layout.output.iter().map(|target| &target.file);
    let mut words = command
        .assignments
        .iter()
        .chain(&command.words)
        .chain(target);
    // zsh's `echo` drops a lone `-`, and reads `\n` as a newline without `-e`.
    let has_e = command.words.get(1).is_some_and(|word| word.text == "-e");
    let mut texts = (command.words.iter()).map(|word| word.value().unwrap_or(&word.text));
    let differs = command.name() == Some("echo")
        && texts.any(|text| text == "-" || (!has_e && text.contains('\\')));
    !differs
        && !command.redirects.contains(&Redirect::Text(None))
        && words.all(|word| sampler.of(word).1 == Nearness::Same)
}

impl Setting {
    fn of(line: &str, script: &Script, cwd: &Path) -> Self {
        let commands = || script.commands.iter();
        let sets = |letter: char, name: &str| {
            let setters = commands().filter(|it| matches!(it.name(), Some("set" | "setopt")));
            let mut texts = setters
                .flat_map(|command| &command.words)
                .map(|word| &word.text);
            texts.any(|text| text == name || (text.starts_with('-') && text.contains(letter)))
        };
        let is_ours = |name: &String| {
            edit_program(name).is_some()
                || matches!(
                    &**name,
                    "echo" | "printf" | "xargs" | "find" | "patch" | "git"
                )
        };
        let is_last_word = |(at, _): (usize, &str)| {
            !line[at + 2..].starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        };
        let in_a_word = |at: &(usize, &str)| {
            let mut words = commands().flat_map(|it| it.assignments.iter().chain(&it.words));
            words.any(|word| word.literal.is_none() && word.span.contains(&at.0))
        };
        Setting {
            redefines: script.functions.iter().any(is_ours)
                || commands().any(|command| may_redefine(command, cwd))
                || sets('C', "noclobber"),
            stops_at_errors: sets('e', "errexit") || commands().any(|it| it.name() == Some("trap")),
            stops_at_unset: sets('u', "nounset"),
            reads_last_word: line.match_indices("$_").filter(in_a_word).any(is_last_word),
        }
    }
}
