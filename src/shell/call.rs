//! [`EditCall`]: a [`Command`] of a line that edits files, as far as its words show.

use std::ops::Range;

use super::{Command, Translation, Word, perl, sed};
use crate::patch::PatchCommand;

/// The programs that edit whatever their words are.
const FILE_PROGRAMS: [&str; 7] = ["chmod", "cp", "mkdir", "mv", "rm", "rmdir", "touch"];
/// What else scantpy can stand in for, given `-i`, a file or a `>`.
const TEXT_PROGRAMS: [&str; 4] = ["cat", "perl", "sed", "tee"];
/// What the shell itself prints with.
const PRINTERS: [&str; 4] = ["echo", "printf", ":", "true"];
/// Edits for which there is no translation.
const OTHER_PROGRAMS: [&str; 4] = ["install", "ln", "truncate", "unlink"];
/// Codex takes this out of a line by itself, to show it in its own prompt, and other hosts lack it.
const HOSTS_PATCHER: &str = "apply_patch";
/// Under a `>`, these make a file's new text too, where most programs make a log.
const OTHER_FILTERS: [&str; 9] = [
    "awk", "cut", "grep", "head", "jq", "perl", "sort", "tail", "tr",
];
/// How far behind `sudo` or the like an edit is looked for.
const MOST_WRAPPING_WORDS: usize = 100;

/// One edit in a command.
#[derive(Debug)]
pub enum EditCall<'a> {
    /// A program that gets its words from the shell, or from `xargs` or `find`.
    Program {
        /// The indexes of its name and its arguments.
        words: Range<usize>,
        /// Who adds to them.
        filler: Filler<'a>,
    },
    /// `patch` or `git apply`. No stand-in takes them, since the real ones can start other programs.
    Patch,
    /// `echo`, `printf` or nothing at all, under a `>`.
    Print,
    /// An edit by these words, which stays with the shell.
    Other(String),
}

/// What becomes of a program's words after the shell has expanded them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filler<'a> {
    /// Nothing.
    None,
    /// More are added at the end.
    Appends,
    /// This text is replaced in each.
    Replaces(&'a str),
}

/// Whether a line is worth parsing for edits.
pub fn may_edit(line: &str) -> bool {
    let may_be_in_place = |word: &str| {
        let letters = word.trim_start_matches(['"', '\'']).strip_prefix('-');
        letters
            .is_some_and(|it| it.starts_with("-in-") || (!it.starts_with('-') && it.contains('i')))
    };
    let is_an_edit = |word: &str| {
        FILE_PROGRAMS.contains(&word)
            || OTHER_PROGRAMS.contains(&word)
            || matches!(word, "tee" | "patch" | "apply" | "delete" | HOSTS_PATCHER)
    };
    let mut words = line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let has_an_editor = words.clone().any(|word| matches!(word, "sed" | "perl"));
    let is_a_file = |rest: &str| !rest.starts_with(['&', '>']) && !is_a_device(rest.trim_start());
    words.any(is_an_edit)
        || (has_an_editor && line.split_whitespace().any(may_be_in_place))
        || line
            .match_indices('>')
            .any(|(at, _)| is_a_file(&line[at + 1..]))
}

fn is_a_device(path: &str) -> bool {
    path.starts_with("/dev/")
}

/// The name of a program that scantpy can stand in for, if `word` is one.
pub fn edit_program(word: &str) -> Option<&str> {
    let name = (word
        .strip_prefix("/usr/bin/")
        .or(word.strip_prefix("/bin/")))
    .unwrap_or(word);
    (FILE_PROGRAMS.contains(&name) || TEXT_PROGRAMS.contains(&name)).then_some(name)
}

/// Whether a call of an [`edit_program`] is known to run no code. `None` is a word that is not known.
pub fn holds_no_code(name: &str, arguments: &[Option<&str>]) -> bool {
    // `xargs` has yet to add the files, or had none to add.
    let arguments = &[arguments, &[None]].concat();
    match name {
        "sed" => sed::translate(arguments, name).is_ok(),
        // Without `-i`, perl takes a file's name that ends in `|` for a command.
        "perl" => perl::translate(arguments, name).is_ok_and(|it| it.in_place.is_some()),
        _ => true,
    }
}

impl Command {
    /// The words of `patch` or `git apply`, if they are literal and can be translated.
    fn patch_command(&self) -> Option<PatchCommand> {
        let words: Vec<_> = self.words.iter().map(Word::value).collect::<Option<_>>()?;
        PatchCommand::parse(&words).ok()
    }

    /// Whether it only tries a patch, as `git apply --check` does.
    pub fn tries_a_patch(&self) -> bool {
        self.patch_command().is_some_and(|it| it.is_trial())
    }
}

impl Translation {
    /// The same with the status as its result, so that a failure takes nothing back.
    pub fn with_status_as_result(mut self) -> Self {
        if let Some(body) = self.text.trim_end().strip_suffix("sys.exit(status)") {
            self.text = format!("{body}status\n");
        }
        self
    }
}

impl<'a> EditCall<'a> {
    /// The edits of a command. Only `find` can have several.
    pub fn find(command: &'a Command) -> Vec<Self> {
        let words = &command.words[..];
        let start = match command.name() {
            Some("command" | "nohup") => 1,
            Some("timeout") => 2,
            _ => 0,
        };
        let rest = words.get(start..).unwrap_or_default();
        let name = rest
            .first()
            .map_or(Some(":"), Word::file_name)
            .unwrap_or("");
        let is_to_a_device = (command.layout.iter().flat_map(|layout| &layout.output))
            .any(|target| target.file.value().is_some_and(is_a_device));
        let writes = command.writes_a_file() && !is_to_a_device;
        let program = || Self::Program {
            words: start..words.len(),
            filler: Filler::None,
        };
        let has = |choices: &[&str]| {
            rest.get(1)
                .is_some_and(|word| choices.contains(&&*word.text))
        };
        Vec::from_iter(match name {
            "find" => return Self::in_find(words),
            "xargs" => Self::in_xargs(words, start + 1),
            "sudo" | "env" | "parallel" => (start + 1..words.len())
                .take(MOST_WRAPPING_WORDS)
                .any(|at| edits(&words[at..]))
                .then(|| Self::Other(name.to_owned())),
            "patch" => Some(Self::Patch),
            "git" if has(&["apply"]) => Some(Self::Patch),
            HOSTS_PATCHER => Some(Self::Other(name.to_owned())),
            "git" if has(&["mv", "rm"]) => Some(Self::Other(format!("git {}", rest[1].text))),
            _ if edits(rest) || (writes && matches!(name, "cat" | "sed")) => Some(program()),
            _ if writes && PRINTERS.contains(&name) => Some(Self::Print),
            _ if writes && OTHER_FILTERS.contains(&name) => Some(Self::Other(format!("{name} >"))),
            _ => OTHER_PROGRAMS
                .contains(&name)
                .then(|| Self::Other(name.to_owned())),
        })
    }

    fn in_find(words: &'a [Word]) -> Vec<Self> {
        let (mut calls, mut at) = (Vec::new(), 0);
        while let Some(word) = words.get(at) {
            at += 1;
            match &*word.text {
                "-delete" => calls.push(Self::Other("find -delete".to_owned())),
                "-exec" | "-execdir" => {
                    let is_the_end = |word: &Word| matches!(word.value(), Some(";" | "+"));
                    let Some(length) = words[at..].iter().position(is_the_end) else {
                        break;
                    };
                    calls.extend(edits(&words[at..at + length]).then_some(Self::Program {
                        words: at..at + length,
                        filler: Filler::Replaces("{}"),
                    }));
                    at += length;
                }
                _ => {}
            }
        }
        calls
    }

    fn in_xargs(words: &'a [Word], mut at: usize) -> Option<Self> {
        let text = |at: usize| words.get(at).map(|word| word.value().unwrap_or(&word.text));
        let (mut filler, mut is_plain) = (Filler::Appends, true);
        while let Some(letters) = text(at)?.strip_prefix('-') {
            at += 1;
            if letters.starts_with('-') {
                is_plain &= matches!(letters, "-" | "-null" | "-no-run-if-empty");
                continue;
            }
            let valued = letters.trim_start_matches(['0', 'r']);
            let Some((letter, mut value)) = valued.split_at_checked(1) else {
                continue;
            };
            if value.is_empty() && "IJLPadns".contains(letter) {
                (value, at) = (text(at)?, at + 1);
            }
            match letter {
                "I" | "J" => filler = Filler::Replaces(value),
                // The others print the command, or ask about it.
                _ => is_plain &= "LPadns".contains(letter),
            }
        }
        edits(&words[at..]).then(|| match is_plain {
            true => Self::Program {
                words: at..words.len(),
                filler,
            },
            false => Self::Other("an option of xargs".to_owned()),
        })
    }
}

/// Whether these words call a program that changes the files that it is given.
fn edits(words: &[Word]) -> bool {
    let Some(name) = words.first().and_then(Word::value).and_then(edit_program) else {
        return false;
    };
    let mut texts = words[1..]
        .iter()
        .map(|word| word.value().unwrap_or(&word.text));
    let has_i = |text: &str, others: &str| {
        let letters = text.strip_prefix('-').unwrap_or("");
        letters
            .trim_start_matches(|c| others.contains(c))
            .starts_with('i')
    };
    match name {
        "cat" => false,
        "sed" => texts.any(|text| has_i(text, "Enrsuz") || text.starts_with("--in-place")),
        "perl" => texts.any(|text| has_i(text, "01234567alnpw")),
        "tee" => texts.any(|text| !text.starts_with('-') && !is_a_device(text)),
        _ => true,
    }
}
