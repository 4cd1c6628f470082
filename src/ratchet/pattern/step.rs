//! [`Step`]: one command of a shell line, without its wrappers, and the name of its pattern.

use super::INLINE_PYTHON;
use crate::shell::{Command, EditCall, InlinePython, Script, Word, is_python};

/// Commands that only hold a line together.
const GLUE: &str = ". : [ break cd continue echo exit export false local popd printf pushd pwd read return set \
    shift sleep source trap true unset wait";
/// Commands that, after a pipe, only trim another command's output.
const FILTERS: &str =
    "awk cat column cut egrep grep head jq less nl rg sed sort tail tee tr uniq wc";
/// Commands that run the rest of their words, with the options of theirs that take a value.
const WRAPPERS: [(&str, &str); 9] = [
    ("command", ""),
    ("env", "-u -C"),
    ("exec", ""),
    ("nice", "-n"),
    ("nohup", ""),
    ("sudo", "-u -g"),
    ("time", "-f -o"),
    ("timeout", "-s -k"),
    ("xargs", "-I -n -P -L -d"),
];
/// Commands whose first operand chooses what they do.
const FAMILIES: &str = "apt apt-get aws az bazel brew bun bundle bunx cargo composer conda dart deno docker dotnet \
    flutter gcloud gem gh git glab go golangci-lint gradle gradlew hatch helm just kubectl make mise mix mvn npm \
    npx pdm pip pip3 pipenv pipx pixi pnpm podman poetry pre-commit rails rake ruff rustup swift systemctl task \
    terraform uv uvx yarn zig";
/// Families, and subcommands, whose next operand chooses too.
const DEEPER: &str = "aws az compose dlx exec gcloud gh glab mod nextest pip run tool";
/// The options of families that take a value.
const VALUED: &str = "-C -c -f -F -j -n -p -R --cwd --dir --directory --extra --filter --from --git-dir --group \
    --manifest-path --prefix --project --python --repo --with";
/// The families whose `clean` may come before the real target.
const BUILDERS: &str = "gradle gradlew make mvn";
const MAX_SHELL_DEPTH: usize = 2;

/// Whether a list of words that are set apart by spaces holds `word`.
pub fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

/// A command of a line.
#[derive(Debug)]
pub struct Step {
    /// Its pattern. Glue, filters and commands of unknown name have none.
    pub pattern: Option<String>,
    /// Its words, after any wrappers.
    pub words: Vec<Word>,
    /// The names of the environment variables that are set for it.
    pub variables: Vec<String>,
    /// The program that it gives to Python or to scantpy, unless the shell expands some of it.
    pub program: Option<String>,
    /// Whether it is a shell edit, which the hook may take.
    pub edits: bool,
}

/// The steps of a line, unless it cannot be parsed.
pub fn steps(line: &str) -> Option<Vec<Step>> {
    steps_at(line, 0)
}

fn steps_at(line: &str, depth: usize) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    for command in Script::parse(line)?.commands {
        let step = Step::new(command);
        let inner = step.shell_script().filter(|_| depth < MAX_SHELL_DEPTH);
        match inner.and_then(|script| steps_at(script, depth + 1)) {
            Some(inner) => steps.extend(inner),
            None => steps.push(step),
        }
    }
    Some(steps)
}

impl Step {
    fn new(mut command: Command) -> Step {
        let edits = !EditCall::find(&command).is_empty();
        let wrappers: Vec<Word> = command
            .words
            .drain(..wrapper_length(&command.words))
            .collect();
        let assigned = command
            .assignments
            .iter()
            .chain(&wrappers)
            .filter_map(variable);
        let variables = assigned.map(str::to_owned).collect();
        command.piped &= !wrappers
            .iter()
            .any(|word| word.file_name() == Some("xargs"));
        let mut pattern = pattern(&command);
        let program = match inline_python(&command) {
            Some(python) => {
                pattern = Some(INLINE_PYTHON.to_owned());
                python.text
            }
            None if pattern.as_deref().is_some_and(names_scantpy) => scantpy_program(&command),
            None => None,
        };
        Step {
            pattern,
            edits,
            variables,
            program: program.map(str::to_owned),
            words: command.words,
        }
    }

    /// The command's name, without its folder.
    pub fn name(&self) -> Option<&str> {
        self.words.first()?.file_name()
    }

    /// Whether it runs scantpy.
    pub fn is_scantpy(&self) -> bool {
        self.pattern.as_deref().is_some_and(names_scantpy)
    }

    /// The script of a command like `bash -lc SCRIPT`.
    fn shell_script(&self) -> Option<&str> {
        self.name()
            .filter(|name| listed("bash sh zsh dash", name))?;
        let letters = self.words.get(1)?.value()?.strip_prefix('-')?;
        self.words
            .get(2)?
            .value()
            .filter(|_| letters.ends_with('c'))
    }
}

fn names_scantpy(pattern: &str) -> bool {
    matches!(
        pattern,
        "scantpy" | "uvx scantpy" | "uv run scantpy" | "pipx run scantpy" | "poetry run scantpy"
    )
}

/// The name that a word like `NAME=value` sets.
fn variable(word: &Word) -> Option<&str> {
    let (name, _) = word.text.split_once('=')?;
    name.chars()
        .all(|c| c.is_ascii_alphanumeric() || c == '_')
        .then_some(name)
}

/// How many of the first words belong to wrappers. A wrapper that wraps nothing is the command.
fn wrapper_length(words: &[Word]) -> usize {
    let mut start = 0;
    while let Some(name) = words.get(start).and_then(Word::file_name) {
        let Some((_, valued)) = WRAPPERS.iter().find(|(wrapper, _)| *wrapper == name) else {
            break;
        };
        let mut next = start + 1;
        while let Some(word) = words
            .get(next)
            .filter(|word| word.text.starts_with('-') || variable(word).is_some())
        {
            next += 1 + usize::from(listed(valued, &word.text));
        }
        next += usize::from(name == "timeout");
        if next >= words.len() || (name == "command" && next > start + 1) {
            break;
        }
        start = next;
    }
    start
}

/// Finds Python as the command itself, or behind a runner such as `uv run`.
fn inline_python(command: &Command) -> Option<InlinePython<'_>> {
    let is_runner = command.words.get(1).is_some_and(|word| word.text == "run")
        && listed("conda hatch pdm pipenv pixi poetry uv", command.name()?);
    let reach = if is_runner { command.words.len() } else { 1 };
    (0..reach).find_map(|start| InlinePython::find(command, start))
}

fn scantpy_program(command: &Command) -> Option<&str> {
    let mut words = command.words.iter().skip_while(|word| word.text != "run");
    words.next()?;
    match words.find(|word| word.text == "-c") {
        Some(_) => words.next()?.value(),
        None => command.input_text()?,
    }
}

fn pattern(command: &Command) -> Option<String> {
    let name = command
        .name()
        .filter(|name| !name.is_empty() && !name.contains(char::is_control))?;
    let rest = &command.words[1..];
    let has_letter = |letter: char| {
        let options = rest.iter().filter_map(|word| word.text.strip_prefix('-'));
        options
            .map(|text| {
                text.split(|c: char| !c.is_ascii_alphanumeric())
                    .next()
                    .unwrap_or("")
            })
            .any(|letters| letters.len() <= 4 && letters.contains(letter))
    };
    let in_place =
        || has_letter('i') || rest.iter().any(|word| word.text.starts_with("--in-place"));
    Some(match name {
        "cat" | "echo" | "printf" if command.writes_a_file() => {
            format!("{name} >")
        }
        _ if listed(GLUE, name) || (command.piped && listed(FILTERS, name)) => return None,
        "sed" | "perl" if in_place() => format!("{name} -i"),
        "sed" if has_letter('n') => "sed -n".to_owned(),
        "command" | "type" => "which".to_owned(),
        _ if is_python(name) => with_script("python", rest),
        "node" if rest.first().is_some_and(|word| word.text == "--test") => {
            "node --test".to_owned()
        }
        "node" | "ruby" | "php" | "bash" | "sh" => with_script(name, rest),
        _ if listed(FAMILIES, name) => with_subcommands(name, rest),
        _ => name.to_owned(),
    })
}

/// Whether an operand is a name, rather than a path or data.
fn is_name(text: &str) -> bool {
    text.len() <= 40
        && text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-:.".contains(c))
}

fn with_script(name: &str, rest: &[Word]) -> String {
    let telling = if listed("bash sh", name) {
        "-c -"
    } else {
        "-m -c -e -"
    };
    let mut words = rest
        .iter()
        .skip_while(|word| word.text.starts_with('-') && !listed(telling, &word.text));
    let (option, script) = match words.next() {
        Some(word) if word.text == "-m" => (" -m", words.next()),
        Some(word) if word.text == "-e" => (" -e", None),
        other => ("", other),
    };
    match script
        .and_then(Word::file_name)
        .filter(|script| is_name(script))
    {
        Some("pip") => with_subcommands("python -m pip", &words.cloned().collect::<Vec<_>>()),
        Some(script) => format!("{name}{option} {script}"),
        None => format!("{name}{option}"),
    }
}

fn with_subcommands(name: &str, rest: &[Word]) -> String {
    let mut pattern = name.to_owned();
    let mut words = rest.iter();
    let mut taken = 0;
    while let Some(word) = words.next() {
        let text = &*word.text;
        if text.starts_with(['-', '+']) {
            if listed(VALUED, text) {
                words.next();
            }
            continue;
        }
        if !is_name(text) {
            break;
        }
        if is_python(text) {
            return format!("{pattern} {}", with_script("python", words.as_slice()));
        }
        pattern = format!("{pattern} {text}");
        taken += 1;
        let chooses = listed(DEEPER, text)
            || (text == "clean" && listed(BUILDERS, name))
            || (listed(DEEPER, name) && !name.starts_with("pip"));
        // These run a file, an image or a target, which differs from call to call.
        let runs_an_operand =
            listed("cargo docker go golangci-lint podman", name) && listed("run exec", text);
        if taken == 2 || !chooses || runs_an_operand {
            break;
        }
    }
    pattern
}
