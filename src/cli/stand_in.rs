//! `scantpy stand-in`: does what a call of `mv`, `sed` or the like would, or else becomes that program.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, thread};

use super::options::{KitFlags, Root};
use super::{Exit, code, console, usage};
use crate::base::Value;
use crate::engine::{RunError, Status};
use crate::hook::{self, OPT_OUT};
use crate::run_log::{Request, log_run};
use crate::shell::{self, Output, Translation};
use crate::sys::{self, Interrupt};

/// Longer input goes to the real program.
const MOST_INPUT_BYTES: u64 = 64 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// Put the program's output in FILE, as `>` does
    #[arg(long, value_name = "FILE", num_args = 0..)]
    replace: Option<Vec<OsString>>,
    /// Add the program's output to FILE, as `>>` does
    #[arg(long, value_name = "FILE", num_args = 0.., conflicts_with = "replace")]
    append: Option<Vec<OsString>>,
    /// Leave out the warning that a pattern matched nothing
    #[arg(long, short)]
    quiet: bool,
    /// cat, chmod, cp, mkdir, mv, perl, rm, rmdir, sed, tee or touch, and its arguments
    #[arg(last = true, required = true, value_name = "PROGRAM")]
    words: Vec<OsString>,
    #[command(flatten)]
    labels: super::apply::Labels,
    #[command(flatten)]
    root: Root,
    #[command(flatten)]
    flags: KitFlags,
}

pub fn run(mut args: Args) -> Exit {
    let program = args.words[0].clone();
    let name = program.to_str().and_then(shell::edit_program);
    let name = name.ok_or_else(|| {
        usage(format!(
            "scantpy cannot stand in for {}; run that by itself",
            program.display()
        ))
    })?;
    // The shell may have made any number of words of the one after `>`.
    if args
        .replace
        .iter()
        .chain(&args.append)
        .any(|files| files.len() != 1)
    {
        console::say(
            "ambiguous redirect: the word after `>` is empty, or is several; put it in quotes",
        );
        return Ok(ExitCode::FAILURE);
    }
    if !args.spare_the_history(name) {
        return Ok(ExitCode::SUCCESS);
    }
    let mut input = None;
    match args.attempt(name, &mut input) {
        Some(exit) => exit,
        None => args.become_real(name, input),
    }
}

impl Args {
    fn arguments(&self) -> Vec<Option<&str>> {
        self.words[1..].iter().map(|word| word.to_str()).collect()
    }

    fn output(&self) -> Option<&OsString> {
        self.replace.as_ref().or(self.append.as_ref())?.first()
    }

    /// Drops the files of scantpy's history, which `grep -r` and `find` come upon, and which would not
    /// be there without scantpy. Returns whether anything is left to do.
    fn spare_the_history(&mut self, name: &str) -> bool {
        let is_history = |word: &OsString| {
            let mut above = Path::new(word).ancestors();
            above.any(|folder| folder.ends_with(".scantpy/state") && folder.is_dir())
        };
        if !self.words.iter().any(is_history) {
            return true;
        }
        let is_whole = |args: &Args| {
            let words: Vec<_> = [name]
                .into_iter()
                .chain(args.arguments().into_iter().flatten())
                .collect();
            shell::translate_call(&words, None).is_ok()
        };
        let was_whole = is_whole(self);
        // Without its target, the last source would be taken for one.
        let loses_target = matches!(name, "cp" | "mv")
            && self.words.last().is_some_and(is_history)
            && !self.words.iter().any(|word| word == "-t");
        self.words.retain(|word| !is_history(word));
        let has_work = !loses_target && (!was_whole || is_whole(self));
        if !has_work {
            console::note("scantpy left its own history, in .scantpy/state, as it is");
        }
        has_work
    }

    /// `None` means that nothing has changed or been printed. What was read is left in `input`.
    fn attempt(&self, name: &str, input: &mut Option<Vec<u8>>) -> Option<Exit> {
        let (here, arguments) = (env::current_dir().ok()?, self.arguments());
        hook::weigh(name, &arguments, &here).ok()?;
        let mut words: Vec<&str> = [Some(name)]
            .into_iter()
            .chain(arguments)
            .collect::<Option<_>>()?;
        let path = self
            .output()
            .map_or(Some(None), |path| path.to_str().map(Some))?;
        let appends = self.append.is_some();
        let kit = self
            .flags
            .kit_in(&self.root.root)
            .ok()?
            .with_cwd(here)
            .ok()?;
        let comes_from_outside = |[source, _]: &[&str; 2]| {
            fs::symlink_metadata(source).is_ok_and(|found| found.is_file())
                && fs::canonicalize(source).is_ok_and(|real| !real.starts_with(kit.root()))
        };
        let brought_in = hook::lone_move(&words).filter(comes_from_outside);
        if let Some([source, target]) = brought_in {
            words = vec!["cp", "-p", source, target];
        }
        let translation = shell::translate_call(&words, path.map(|path| Output { path, appends }));
        let reads_input = translation.as_ref().ok()?.reads_stdin;
        // A failed copy is left to the real `mv`, whose message it lacks.
        let translation = match brought_in {
            None => translation.map(Translation::with_status_as_result),
            Some(_) => translation,
        };
        let program = hook::admit(&kit, Some(name), translation).ok()?.program;
        let mut options = self.labels.options().without_diff(true);
        if reads_input {
            let bytes = input.insert(Vec::new());
            io::stdin().take(MOST_INPUT_BYTES).read_to_end(bytes).ok()?;
            // What a run prints is kept as text.
            let may_be_garbled = name == "tee" && str::from_utf8(bytes).is_err();
            if may_be_garbled || bytes.len() as u64 == MOST_INPUT_BYTES {
                return None;
            }
            options = options.stdin(bytes.clone());
        }
        let interrupt = Interrupt::catch();
        let outcome = program.run_shell(options.cancel(interrupt.cancel.clone()));
        (outcome.recovered.iter().chain(&outcome.breakages))
            .for_each(|warning| console::warn(warning));
        if let Some(error) = &outcome.error {
            interrupt.pass_on();
            if !outcome.committed && error.left.is_empty() && !error.is_breakage() {
                return None;
            }
            console::failure(&error.report);
            console::note(&outcome.aftermath());
        }
        log_run(&program, &outcome, Request::Program);
        let is_shown = |row: &&str| !(self.quiet && row.starts_with("warning: "));
        outcome
            .stderr
            .lines()
            .filter(is_shown)
            .for_each(console::say);
        let status = match (&outcome.error, &outcome.result, brought_in) {
            (None, _, Some([source, _])) => match fs::remove_file(source) {
                Ok(()) => ExitCode::SUCCESS,
                Err(why) => complain(&format!("mv: cannot remove '{source}'").into(), &why, 1),
            },
            (None, Value::Int(status), None) => u8::try_from(*status).unwrap_or(1).into(),
            _ => code(outcome.status),
        };
        Some(console::print(&outcome.stdout).map(|()| status))
    }

    fn become_real(&self, name: &str, input: Option<Vec<u8>>) -> Exit {
        let mut real = Command::new(&self.words[0]);
        // Whoever allows scantpy does not thereby allow any command that a script may hold.
        if !shell::holds_no_code(name, &self.arguments()) {
            if name == "perl" {
                return Err(RunError::new(
                    Status::Rejected,
                    format!(
                        "scantpy stood in for perl, and does not run this code; to run the real \
                         one, send the command again with `{OPT_OUT}` as its first line"
                    ),
                ));
            }
            // Only GNU's sed can start commands.
            let version = Command::new(&self.words[0]).arg("--version").output();
            let is_gnu = |text: &str| text.contains("(GNU sed)") || text.starts_with("GNU sed");
            if version.is_ok_and(|it| is_gnu(&String::from_utf8_lossy(&it.stdout))) {
                real.arg("--sandbox");
            }
        }
        real.args(&self.words[1..]);
        if let Some(path) = self.output().map(PathBuf::from) {
            let mut options = File::options();
            options.create(true).write(true);
            options
                .append(self.append.is_some())
                .truncate(self.append.is_none());
            match options.open(&path) {
                Ok(file) => real.stdout(file),
                Err(why) => return Ok(complain(&path.into(), &why, 1)),
            };
        }
        let ended = match input {
            None => Err(sys::become_program(real)),
            Some(bytes) => feed(real, bytes),
        };
        Ok(ended.unwrap_or_else(|why| complain(&self.words[0], &why, 127)))
    }
}

/// Runs a program on `bytes`, and then on the rest of standard input.
fn feed(mut program: Command, bytes: Vec<u8>) -> io::Result<ExitCode> {
    let mut child = program.stdin(Stdio::piped()).spawn()?;
    if let Some(mut pipe) = child.stdin.take() {
        thread::spawn(move || io::copy(&mut bytes.as_slice().chain(io::stdin()), &mut pipe));
    }
    let status = child
        .wait()?
        .code()
        .and_then(|code| u8::try_from(code).ok());
    Ok(status.map_or(ExitCode::FAILURE, ExitCode::from))
}

/// Fails as a shell does.
fn complain(name: &OsString, why: &io::Error, status: u8) -> ExitCode {
    let why = why.to_string();
    let why = why.split(" (os error").next().unwrap_or_default();
    console::say(&format!("{}: {why}", name.display()));
    status.into()
}
