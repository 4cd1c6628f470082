//! `scantpy check` and `scantpy fix`.

use serde::Serialize;

use super::options::{Bindings, Bounds};
use super::{Exit, code, console, input};
use crate::base::{Diagnostic, Severity};
use crate::engine::{Program, Status};

/// The version of the JSON form.
const SCHEMA: u32 = 1;

#[derive(clap::Args)]
pub struct CheckArgs {
    #[command(flatten)]
    input: input::Many,
    /// Print the verdict as JSON: an object, or a list of them for several programs
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    bindings: Bindings,
    #[command(flatten)]
    bounds: Bounds,
}

#[derive(Serialize)]
struct Verdict<'a> {
    schema: u32,
    program: &'a str,
    valid: bool,
    diagnostics: Vec<&'a Diagnostic>,
}

/// The gate's refusals and the footprint's notes are for `grade` to give.
fn concerns_the_language(program: &Program, found: &Diagnostic) -> bool {
    !program.grade().valid || found.severity == Severity::Warning
}

pub fn check(args: &CheckArgs) -> Exit {
    let builder = args.bindings.builder(&args.bounds.kit()?);
    let programs: Vec<Program> = args
        .input
        .read()?
        .iter()
        .map(|text| text.build(&builder))
        .collect();
    let verdicts: Vec<Verdict> = programs.iter().map(verdict).collect();
    let rejected = verdicts.iter().filter(|verdict| !verdict.valid).count();
    match &verdicts[..] {
        [only] if args.json && args.input.is_single() => console::print_json(only)?,
        all if args.json => console::print_json(&all)?,
        all => {
            programs.iter().for_each(show);
            console::say(&match (all.len(), rejected) {
                (1, 0) => "ok".to_owned(),
                (1, _) => String::new(),
                (count, rejected) => format!("{count} programs checked, {rejected} rejected"),
            });
        }
    }
    Ok(code(if rejected == 0 {
        Status::Ok
    } else {
        Status::Rejected
    }))
}

fn verdict(program: &Program) -> Verdict<'_> {
    let grade = program.grade();
    let diagnostics = grade
        .diagnostics
        .iter()
        .filter(|found| concerns_the_language(program, found))
        .collect();
    Verdict {
        schema: SCHEMA,
        program: program.source().name(),
        valid: grade.valid,
        diagnostics,
    }
}

fn show(program: &Program) {
    console::say(&program.render(
        |found| concerns_the_language(program, found),
        console::is_coloured(),
    ));
}

#[derive(clap::Args)]
pub struct FixArgs {
    #[command(flatten)]
    input: input::One,
    #[command(flatten)]
    bindings: Bindings,
    #[command(flatten)]
    bounds: Bounds,
}

/// Prints as much as could be rewritten, even where the rest is rejected.
pub fn fix(args: &FixArgs) -> Exit {
    if let Some(word) = args.input.first_argument() {
        return Err(super::usage(format!(
            "give either -c or the file {word}, not both"
        )));
    }
    let text = args.input.read()?;
    let builder = text.label(&args.bindings.builder(&args.bounds.kit()?).fix(true));
    let program = text.build(&builder);
    if args.input.language.shell {
        console::print(program.source().text())?;
    } else if !program
        .grade()
        .diagnostics
        .iter()
        .any(|found| matches!(&*found.code, "encoding" | "too-large"))
    {
        console::print(&builder.fixed(program.source().text()))?;
    }
    show(&program);
    Ok(code(if program.grade().valid {
        Status::Ok
    } else {
        Status::Rejected
    }))
}
