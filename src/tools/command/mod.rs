//! A kit's command as a tool: its arguments become words, the `sandbox` runs them, and `keep` takes
//! the writes that the kit asks for.

mod cuts;
mod keep;
mod usage;

use std::time::SystemTime;

pub use cuts::Cuts;
pub use usage::CommandUse;

use super::{Context, Result};
use crate::base::{ToolError, Value, paths};
use crate::kit::{self, Action, Command, OwnTool, Sandbox, Type};
use crate::sandbox::process::{Finished, Kept};
use crate::sandbox::{self, Job, SandboxError};
use crate::workspace::Policy;

/// The code that a shell gives a killed command.
const KILLED: i32 = 137;

/// The codes by which bubblewrap and shells report a death by signal.
const SIGNALLED: std::ops::Range<i32> = 129..160;

/// Bubblewrap takes 9,000 words, its own included.
const MOST_WORDS: usize = 8000;

/// Linux's bound.
const LONGEST_WORD: usize = (128 << 10) - 1;

/// Runs one call of a command tool. It never runs the command outside a sandbox.
pub fn run(
    cx: &mut Context,
    sandbox: &Sandbox,
    tool: &OwnTool,
    args: &[Value],
    cuts: &mut Cuts,
    uses: &mut Vec<CommandUse>,
) -> Result<Value> {
    let name = tool.signature.name();
    let Action::Command(command) = &tool.action else {
        return Err(ToolError::raise(
            "TypeError",
            format!("{name} is not a command"),
        ));
    };
    let args = placed(cx, tool, command, args)?;
    let words = command
        .words
        .fill(&tool.signature, &tool.constraints, &args)?;
    if words.len() > MOST_WORDS || words.iter().any(|word| word.len() > LONGEST_WORD) {
        return Err(ToolError::value(format!(
            "{name}() would pass more than {MOST_WORDS} words, or one of over {LONGEST_WORD} bytes; split a list over several calls, and give long text as the tool's `stdin`"
        ))
        .with_code("bad-argument"));
    }
    let stdin = command.words.stdin(&tool.constraints, &args);
    let job = Job {
        sandbox: &command.sandbox(sandbox),
        words: &words,
        cwd: command.cwd.as_deref(),
        stdin: stdin.as_deref(),
        keep: command.keep.as_ref(),
    };
    let started = SystemTime::now();
    let (finished, written) =
        sandbox::run(cx.workspace, &job).map_err(|error| explained(name, &job, error))?;
    let code = finished.code.unwrap_or(KILLED);
    let used = CommandUse::among(uses, name);
    used.add_call(&finished, job.sandbox.ceilings);
    if let Some(written) = written {
        let call = keep::Call {
            tool: name,
            keep: command.keep.as_ref(),
            started,
            was_killed: finished.timed_out || finished.stop.is_some() || SIGNALLED.contains(&code),
        };
        used.add_dropped(keep::take(cx.workspace, &written, &call)?);
    }
    hold_to_limits(cx, name, job.sandbox, &finished)?;
    let (passed, truncated) = (finished.passed(), finished.output.cut().is_some());
    let Finished {
        output,
        streams: [stdout, stderr],
        timed_out,
        ..
    } = finished;
    for line in [&output, &stdout, &stderr]
        .into_iter()
        .filter_map(Kept::cut)
    {
        cuts.0.insert(line, (name.to_owned(), passed));
    }
    // Even in a run that cannot write: it may count the lines, or leave the text to a session.
    if passed && truncated {
        cx.warn(format!(
            "{name}'s output was truncated in the middle; its `max_output` in the kit allows more"
        ));
    }
    if passed && stdout.is_binary() {
        cx.warn(format!("{name}'s output is not UTF-8, so do not write it to a file; have the command write the file, and name that in `keep`"));
    }
    let output = output.into_text();
    if misses_git(cx.workspace.policy(), &words, &output, passed) {
        cx.warn(format!("{name} cannot see the repository: a narrowed read scope hides .git, whose history holds every file"));
    }
    Ok(Value::record([
        ("passed", passed.into()),
        ("exit_code", i64::from(code).into()),
        ("output", output.into()),
        ("timed_out", timed_out.into()),
        ("stdout", stdout.into_text().into()),
        ("stderr", stderr.into_text().into()),
        ("truncated", truncated.into()),
    ]))
}

/// A command that ran out of time only fails, since a test that hangs is a result.
fn hold_to_limits(
    cx: &mut Context,
    name: &str,
    sandbox: &Sandbox,
    finished: &Finished,
) -> Result<()> {
    if let Some(stop) = finished.stop {
        return Err(ToolError::Stop(stop));
    }
    if finished.timed_out {
        let seconds = sandbox.timeout.as_secs_f64();
        cx.warn(format!(
            "{name} reached its limit timeout ({seconds} s); `timeout` in the kit's [tool.{name}] allows more"
        ));
    }
    let ceilings = sandbox.ceilings;
    let is_bounded = ceilings.max_memory.is_some() || ceilings.max_cpu.is_some();
    if finished.consumed.is_none() && ceilings.enforce && is_bounded {
        cx.warn(format!(
            "{name} was not held to `max_memory` or `max_cpu`, since /proc hides the sandbox's processes; use a bubblewrap that is not setuid"
        ));
    }
    Ok(())
}

/// The arguments, with each path checked, and spelt from the folder that the command starts in.
fn placed(
    cx: &mut Context,
    tool: &OwnTool,
    command: &Command,
    args: &[Value],
) -> Result<Vec<Value>> {
    let (name, mut args) = (tool.signature.name(), args.to_vec());
    for ((param, constraint), arg) in
        (tool.signature.params.iter().zip(&tool.constraints)).zip(&mut args)
    {
        if kit::items(arg).is_empty() && param.default.is_none() {
            cx.warn(format!(
                "{name}() got an empty list for '{}', so the command ran without those words",
                param.name
            ));
        }
        if constraint.kind(param) != Type::Path {
            continue;
        }
        let is_default = param.default.as_ref() == Some(arg);
        let values = match arg {
            Value::List(items) => &mut items[..],
            one => std::slice::from_mut(one),
        };
        for value in values {
            let Value::Str(path) = value else { continue };
            let plain = cx.workspace.policy().root.normalize(path).into_owned();
            match &command.cwd {
                _ if !is_default && paths::is_outside(&plain) => {
                    return Err(ToolError::Denied(format!(
                        "{name}() argument '{}' is {path}, which is outside the root",
                        param.name
                    )));
                }
                Some(cwd) if !path.is_empty() && !paths::is_outside(&plain) => {
                    let up = || {
                        paths::join(
                            &Vec::from_iter(paths::parts(cwd).map(|_| "..")).join("/"),
                            &plain,
                        )
                    };
                    *path = paths::strip_folder(&plain, cwd).map_or_else(up, str::to_owned);
                }
                _ => {}
            }
        }
    }
    Ok(args)
}

/// Whether the command seems to have wanted a repository that the read scope hid from it.
fn misses_git(policy: &Policy, words: &[String], output: &str, passed: bool) -> bool {
    let names_git = |text: &str| {
        let mut names = text.split(|c: char| !c.is_alphanumeric());
        names.any(|name| name.eq_ignore_ascii_case("git"))
    };
    !policy.read.is_everything()
        && (words.iter().any(|word| names_git(word))
            || output.contains("git repository")
            || !passed && names_git(output))
        && policy
            .folder()
            .ancestors()
            .any(|folder| folder.join(".git").exists())
}

fn explained(name: &str, job: &Job, error: SandboxError) -> ToolError {
    const ADVICE: &str = "the sandbox shows only the system and the read scope; add the program's \
                          folder to `folders`, and to PATH in `env`, in the kit's [sandbox]";
    match error {
        SandboxError::Unavailable(obstacle) => ToolError::Denied(format!(
            "{name} did not run, since there is no working sandbox: {obstacle}"
        )),
        SandboxError::NoCommand(said) => ToolError::raise(
            "FileNotFoundError",
            format!("{name} could not start: {said}"),
        )
        .with_code("no-command")
        .with_note(ADVICE),
        SandboxError::NoFolder => ToolError::raise(
            "FileNotFoundError",
            format!(
                "{name} could not start: its `cwd`, {}, is not a folder in the read scope",
                job.cwd.unwrap_or(".")
            ),
        ),
        SandboxError::Other(error) => error,
    }
}
