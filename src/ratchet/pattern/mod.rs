//! Patterns: the names under which similar calls are counted together.
//!
//! A shell line has one for each [`Step`] that does its work, such as `git status` or `sed -i`. A
//! program has one for its [`Shape`]. [`Advice`] says what can take a pattern's place.

mod advice;
pub mod launch;
mod shape;
mod step;
mod tally;

pub use advice::Advice;
pub use shape::{Hole, Shape, Value};
pub use step::{Step, listed, steps};
pub use tally::Tally;

use super::tables::Channel;
use crate::shell::is_python;

/// The pattern of every Python program that is written into a shell line.
pub const INLINE_PYTHON: &str = "inline python";
/// The pattern of a line that the shell parser refused.
pub const NOT_PARSED: &str = "(not parsed)";
/// The level of what runs in the shell, where effects escape.
pub const SHELL_LEVEL: u8 = 4;
/// How the patterns of programs start.
const PROGRAM: &str = "program-";

/// What counting needs to know of a call's arguments.
pub struct Summary {
    /// Its patterns, each once.
    pub patterns: Vec<String>,
    /// The tools that its programs call, each once.
    pub callees: Vec<String>,
    /// The kind of call.
    pub channel: Channel,
    /// Whether scantpy may have run under it, perhaps through the hook.
    pub may_run_scantpy: bool,
    /// The fewest runs in which the hook could do all its work, or zero if it cannot.
    pub runs_if_moved: u8,
}

impl Summary {
    /// The summary of a call that takes neither a command nor a program.
    pub fn structured() -> Summary {
        Summary {
            patterns: Vec::new(),
            callees: Vec::new(),
            channel: Channel::Structured,
            may_run_scantpy: false,
            runs_if_moved: 0,
        }
    }
}

/// Summarises a shell line.
pub fn of_line(line: &str) -> Summary {
    let Some(steps) = steps(line) else {
        let may_run_scantpy = line.contains("scantpy");
        return Summary {
            patterns: vec![NOT_PARSED.to_owned()],
            callees: Vec::new(),
            channel: Channel::Shell,
            may_run_scantpy,
            runs_if_moved: 0,
        };
    };
    let (mut patterns, mut callees) = (Vec::new(), Vec::new());
    for step in &steps {
        let shape = step.program.as_deref().and_then(Shape::of);
        if step.is_scantpy() {
            patterns.extend(shape.as_ref().and_then(ad_hoc_pattern));
            callees.extend(shape.into_iter().flat_map(Shape::tools));
            callees.extend(landing(step).map(str::to_owned));
        } else {
            patterns.extend(step.pattern.clone());
            // Under Python, a function is no tool, whatever its name.
            if let Some(shape) = shape {
                patterns.push(shape.pattern);
                callees.extend(shape.file_tools.into_iter().map(str::to_owned));
            }
        }
    }
    for list in [&mut patterns, &mut callees] {
        list.sort_unstable();
        list.dedup();
    }
    let runs_scantpy = steps.iter().any(Step::is_scantpy);
    let runs_no_more = steps
        .iter()
        .all(|step| step.is_scantpy() || step.name() == Some("cd"));
    Summary {
        channel: if runs_scantpy && runs_no_more {
            Channel::ScantpyCommand
        } else {
            Channel::Shell
        },
        may_run_scantpy: runs_scantpy
            || steps.iter().any(|step| {
                step.program.is_some() || step.edits || step.name().is_some_and(is_python)
            }),
        runs_if_moved: runs_if_moved(&steps),
        patterns,
        callees,
    }
}

/// The MCP tool that a command of scantpy's is like, if it changes files without a program.
fn landing(step: &Step) -> Option<&'static str> {
    let mut words = step.words.iter().map(|word| &*word.text);
    words.find(|word| word.contains("scantpy"))?;
    match words.next()? {
        "undo" | "redo" => Some("undo"),
        "apply" => Some("apply_plan"),
        _ => None,
    }
}

/// Each Python program is a run, and all edits may share one.
fn runs_if_moved(steps: &[Step]) -> u8 {
    let (mut programs, mut edits) = (0_u8, false);
    for step in steps.iter().filter(|step| step.name() != Some("cd")) {
        if step.name().is_some_and(is_python) {
            programs = programs.saturating_add(1);
        } else if step.edits {
            edits = true;
        } else {
            return 0;
        }
    }
    programs.saturating_add(edits.into())
}

/// Summarises a program that was given to scantpy's MCP server.
pub fn of_program(text: &str) -> Summary {
    let shape = Shape::of(text);
    Summary {
        patterns: shape.iter().filter_map(ad_hoc_pattern).collect(),
        callees: shape.into_iter().flat_map(Shape::tools).collect(),
        channel: Channel::ScantpyProgram,
        may_run_scantpy: true,
        runs_if_moved: 0,
    }
}

/// Summarises a run of the run log in an export, where its arguments are its tools.
pub fn of_exported_run(tools: &str) -> Summary {
    Summary {
        callees: tools.split_whitespace().map(str::to_owned).collect(),
        ..Summary::structured()
    }
}

/// A program of one line under scantpy is a tool call already, and gains nothing from promotion.
fn ad_hoc_pattern(shape: &Shape) -> Option<String> {
    (shape.text.trim().contains(['\n', ';'])).then(|| shape.pattern.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_has_the_patterns_of_its_working_commands() {
        let cases: [(&str, &[&str]); 16] = [
            (
                "cd a && FOO=1 go test ./... 2>&1 | grep -v ok | tail -5",
                &["go test"],
            ),
            (
                "env A=1 timeout -s KILL 5 /usr/bin/git -C x status -s; echo done",
                &["git status"],
            ),
            (
                "sed -n '1,5p' a; sed -E -i.bak s/a/b/ a; sed s/a/b/ a",
                &["sed", "sed -i", "sed -n"],
            ),
            (
                "rg -l x | xargs -n 1 perl -pi -e s/a/b/",
                &["perl -i", "rg"],
            ),
            ("cat > a <<'E'\nrm x\nE\necho x >> b", &["cat >", "echo >"]),
            ("uv run --with x pytest -q a.py", &["uv run pytest"]),
            (".venv/bin/python -u -m pytest -q", &["python -m pytest"]),
            ("python3 tools/gen.py -m x", &["python gen.py"]),
            (
                "npm run test:unit -- a; cargo +nightly test a",
                &["cargo test", "npm run test:unit"],
            ),
            (
                "gh pr view 3; make -C a lint; go run ./x",
                &["gh pr view", "go run", "make lint"],
            ),
            ("bash -lc 'ls && pwd'", &["ls"]),
            ("for f in *; do wc -l \"$f\"; done", &["wc"]),
            ("poetry run python -c \"print($x)\"", &[INLINE_PYTHON]),
            ("$TOOL a", &[]),
            ("command -v x", &["which"]),
            ("echo 'a", &[NOT_PARSED]),
        ];
        for (line, patterns) in cases {
            assert_eq!(of_line(line).patterns, patterns, "{line}");
        }
    }

    #[test]
    fn only_a_line_that_runs_nothing_else_is_structured() {
        for line in [
            "scantpy run a.py",
            "cd x && uvx scantpy run - <<'E'\nf(1)\nE",
        ] {
            assert_eq!(of_line(line).channel, Channel::ScantpyCommand, "{line}");
        }
        for line in [
            "scantpy run a.py; rm a.py",
            "echo scantpy run",
            "cd scantpy",
        ] {
            assert_eq!(of_line(line).channel, Channel::Shell, "{line}");
        }
    }

    #[test]
    fn a_program_has_one_pattern_however_it_is_run() {
        let pattern = &of_program("a = 1\nprint(a)").patterns[0];
        assert_eq!(
            of_line("scantpy run --fix -c 'a = 2\nprint(a)'").patterns,
            [&**pattern]
        );
        assert_eq!(
            of_line("python3 <<E\na=3\nprint(a)\nE").patterns,
            [INLINE_PYTHON, pattern]
        );
        assert!(of_program("bump('1.2')\n").patterns.is_empty());
    }
}
