//! `scantpy grade`: of the programs that it names, of a [`stream`] of them, or against a [`snapshot`].

mod snapshot;
mod stream;

use std::path::PathBuf;

use serde::Serialize;

use super::options::{Bindings, Bounds};
use super::{Exit, code, console, input};
use crate::base::one_line;
use crate::engine::Status;
use crate::grade::Grade;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: input::Many,
    /// Print the grade as JSON: an object, or a list of them for several programs
    #[arg(long, conflicts_with_all = ["jsonl", "snapshot"])]
    json: bool,
    /// Answer each {"id", "program", "params"} line of standard input with a line
    #[arg(long, conflicts_with_all = ["paths", "text", "snapshot", "shell"])]
    jsonl: bool,
    /// Compare the grades with those in this file, and exit with 1 if they differ
    #[arg(long, value_name = "FILE", conflicts_with = "text")]
    snapshot: Option<PathBuf>,
    /// Also grade every program that the snapshot lists, as is done when none is named
    #[arg(long, requires = "snapshot")]
    all: bool,
    /// Store these grades in the snapshot, and drop the programs whose files are gone
    #[arg(long, requires = "snapshot")]
    update: bool,
    #[command(flatten)]
    bindings: Bindings,
    #[command(flatten)]
    bounds: Bounds,
}

#[derive(Serialize)]
struct Named<'a> {
    program: &'a str,
    #[serde(flatten)]
    grade: &'a Grade,
}

pub fn run(args: &Args) -> Exit {
    let kit = args.bounds.kit()?;
    let builder = args.bindings.builder(&kit);
    if args.jsonl {
        return stream::serve(&builder);
    }
    let is_named = !args.input.paths.is_empty();
    let texts = match args.snapshot {
        Some(_) if !is_named => Vec::new(),
        _ => args.input.read()?,
    };
    let mut programs = Vec::from_iter(texts.iter().map(|text| text.build(&builder)));
    if let Some(file) = &args.snapshot {
        let stored = snapshot::Stored::open(file, args.update, args.update && is_named)?;
        if args.all || !is_named {
            for other in stored.others(&programs) {
                programs.push(args.input.read_also(&other)?.build(&builder));
            }
        }
        return stored.compare(&programs, &kit);
    }
    match (&programs[..], args.json, args.input.is_single()) {
        ([only], true, true) => console::print_json(only.grade())?,
        (all, true, _) => {
            let named = all.iter().map(|program| Named {
                program: program.source().name(),
                grade: program.grade(),
            });
            console::print_json(&named.collect::<Vec<_>>())?;
        }
        (all, false, is_single) => {
            for (index, program) in all.iter().enumerate() {
                let gap = if index == 0 { "" } else { "\n" };
                let title = if is_single {
                    String::new()
                } else {
                    format!("{gap}{}\n", one_line(program.source().name()))
                };
                console::print(&format!("{title}{}\n", program.grade()))?;
                console::say(&program.render(|_| true, console::is_coloured()));
            }
        }
    }
    let is_found = |status: &Status| {
        programs
            .iter()
            .any(|program| Status::of_grade(program.grade()) == *status)
    };
    Ok(code(
        [Status::Rejected, Status::Denied]
            .into_iter()
            .find(is_found)
            .unwrap_or(Status::Ok),
    ))
}
