//! `scantpy ratchet`: the arguments of each [`Step`], and where its result goes.

use std::fmt::Display;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Subcommand;
use serde::Serialize;

use super::{Exit, console, usage};
use crate::engine::{Kit, RunError};
use crate::hook::Hook;
use crate::kit::PROJECT_KITS;
use crate::ratchet::{
    self, Calibration, Detail, Discovery, Error, Grouping, Logs, Proposal, Report, ShellTools,
    Tables, Tightening, Time,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    step: Step,
    /// The project, which holds the kits and the record of promotions
    #[arg(long, global = true, value_name = "DIR", default_value = ".")]
    root: PathBuf,
}

#[derive(Subcommand)]
enum Step {
    /// Rank the patterns in agents' shell calls, each with the tool that replaces it
    Discover(Discover),
    /// Turn a pattern into a tool of a kit
    Promote(Promote),
    /// Show the six metrics by week
    Report(ReportArgs),
    /// Print the smallest kit that would have allowed every successful run
    Tighten(Tighten),
    /// Print a kit for each model, fitted to how it works
    Calibrate(Calibrate),
    /// Write the tables, and SQL for DuckDB
    Export(Export),
}

#[derive(clap::Args)]
struct Sources {
    /// Logs, or folders of them [default: the transcripts of Claude Code, Codex and Gemini CLI, and the run log]
    #[arg(value_name = "LOG")]
    logs: Vec<PathBuf>,
    #[command(flatten)]
    window: Window,
    /// Count this tool as a shell, besides the usual ones. May be repeated
    #[arg(long, value_name = "NAME")]
    shell_tool: Vec<String>,
}

#[derive(clap::Args)]
struct Window {
    /// Leave out what happened before a date, like 2026-03-01, or a span ago, like 7d
    #[arg(long, value_name = "WHEN", value_parser = start)]
    since: Option<Time>,
}

#[derive(clap::Args)]
struct Discover {
    #[command(flatten)]
    sources: Sources,
    /// List this many patterns
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
    /// Leave out patterns with fewer calls
    #[arg(long, value_name = "N", default_value_t = 2)]
    min_calls: u64,
    /// The kit that inline Python is graded against
    #[arg(long, default_value = "edit")]
    kit: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
struct Promote {
    /// A pattern, as `discover` names it
    pattern: String,
    #[command(flatten)]
    sources: Sources,
    /// The tool's name [default: made from the pattern]
    #[arg(long)]
    name: Option<String>,
    /// The kit that gets the tool. A new one extends `edit`
    #[arg(long, default_value = "project")]
    kit: String,
    /// Show and check the change, but do not make it
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
struct ReportArgs {
    #[command(flatten)]
    sources: Sources,
    /// Print JSON
    #[arg(long, conflicts_with = "html")]
    json: bool,
    /// Make a page with charts, in this file or on standard output
    #[arg(long, value_name = "FILE.html", num_args = 0..=1, default_missing_value = "-", value_parser = page_name)]
    html: Option<PathBuf>,
    /// Also show the numbers of each host, or of each model
    #[arg(long, value_name = "WHAT")]
    by: Option<Grouping>,
    /// Also show what this kit's controller would have done
    #[arg(long, value_name = "KIT")]
    replay: Option<String>,
}

#[derive(clap::Args)]
struct Calibrate {
    #[command(flatten)]
    sources: Sources,
    /// Also write each kit to a new file in this folder, such as .scantpy/kits
    #[arg(long, short, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
struct Tighten {
    /// Run logs, or folders of them [default: the run log]
    #[arg(value_name = "LOG")]
    logs: Vec<PathBuf>,
    #[command(flatten)]
    window: Window,
    /// Count only the runs with the kit of this name
    #[arg(long)]
    kit: Option<String>,
    /// Count the runs in every root, not only in this one
    #[arg(long)]
    all_roots: bool,
    /// Set each limit to this many times the most that a run used
    #[arg(long, value_name = "FACTOR", default_value_t = 2.0, value_parser = factor)]
    headroom: f64,
    /// Write the kit to this new file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(clap::Args)]
struct Export {
    #[command(flatten)]
    sources: Sources,
    /// A new folder, or that of an earlier export
    #[arg(long, short, value_name = "DIR", default_value = "ratchet-export")]
    output: PathBuf,
}

/// Why a flag's value cannot be used.
#[derive(Debug, thiserror::Error)]
enum BadFlag {
    #[error("the page's name must end in .html; name the logs before --html")]
    PageName,
    #[error("give a number from 1 up")]
    Factor,
    #[error(
        "give a date like 2026-03-01, a time like 2026-03-01T09:00Z, or a span like 12h, 7d or 4w"
    )]
    Start,
}

fn start(text: &str) -> Result<Time, BadFlag> {
    let start = Time::now().and_then(|now| Time::parse_start(text, now));
    start.ok_or(BadFlag::Start)
}

/// `--html LOG` must not overwrite the log.
fn page_name(text: &str) -> Result<PathBuf, BadFlag> {
    let is_page = text == "-" || text.ends_with(".html") || text.ends_with(".htm");
    is_page.then(|| text.into()).ok_or(BadFlag::PageName)
}

fn factor(text: &str) -> Result<f64, BadFlag> {
    text.parse()
        .ok()
        .filter(|factor| (1.0..=1e6).contains(factor))
        .ok_or(BadFlag::Factor)
}

type Done = Result<(), RunError>;

pub fn run(args: Args) -> Exit {
    let root = &args
        .root
        .canonicalize()
        .map_err(Error::io("use the root", &args.root))?;
    match args.step {
        Step::Discover(step) => step.run(root),
        Step::Promote(step) => step.run(root),
        Step::Report(step) => step.run(root),
        Step::Tighten(step) => step.run(root),
        Step::Calibrate(step) => step.run(root),
        Step::Export(step) => step.run(root),
    }?;
    Ok(ExitCode::SUCCESS)
}

impl Sources {
    fn read(&self, root: &Path, detail: Detail) -> Result<Tables, Error> {
        let mut logs = Logs::named_or_default(&self.logs)?.and(ratchet::record_file(root));
        logs.shell_tools = ShellTools::with(&self.shell_tool);
        let tables = self.window.read(&logs, detail)?;
        for name in &self.shell_tool {
            let mut tools = tables.calls.iter().map(|call| tables.names.get(call.tool));
            if !tools.any(|tool| tool.eq_ignore_ascii_case(name)) {
                console::warn(&format!("--shell-tool: no call uses a tool named `{name}`"));
            }
        }
        Ok(tables)
    }
}

impl Window {
    fn read(&self, logs: &Logs, detail: Detail) -> Result<Tables, Error> {
        let mut tables = logs.read(detail)?;
        if let Some(start) = self.since {
            tables.keep_since(start);
        }
        for note in tables.input.notes() {
            console::warn(&note);
        }
        Ok(tables)
    }
}

impl Discover {
    fn run(self, root: &Path) -> Done {
        let kit = Kit::load(&self.kit, root)?;
        let tables = self.sources.read(root, Detail::Texts)?;
        let hook = Hook {
            load: &|root| Kit::new(root, |_| Ok(kit.definition().clone())),
            scope_words: Vec::new(),
            root: None,
            allow_level: None,
        };
        let survey = |line: &str, folder: &Path| match hook.survey(line, folder) {
            Ok(blockers) => {
                blockers.map(|all| all.iter().map(|it| (it.code(), it.to_string())).collect())
            }
            Err(fault) => Some(vec![("fault", fault.to_string())]),
        };
        show(
            &Discovery::of(&tables, &kit, &survey, self.top, self.min_calls)?,
            self.json,
        )
    }
}

impl Promote {
    fn run(self, root: &Path) -> Done {
        let tables = self.sources.read(root, Detail::Texts)?;
        let proposal = Proposal::new(
            &tables,
            &self.pattern,
            self.name.as_deref(),
            &self.kit,
            root,
        )?;
        if !self.dry_run {
            proposal.apply()?;
        }
        console::print(&proposal.to_string())?;
        console::say(if self.dry_run {
            "dry run: nothing was changed"
        } else {
            "the kit is changed, and the promotion recorded"
        });
        Ok(())
    }
}

impl ReportArgs {
    fn run(self, root: &Path) -> Done {
        let kit = self.replay.map(|kit| Kit::load(&kit, root)).transpose()?;
        let tables = self.sources.read(root, Detail::Counts)?;
        let mut report = Report::of(&tables);
        if let Some(kit) = &kit {
            report.replay(&tables, kit)?;
        }
        if let Some(by) = self.by {
            report.split(&tables, by);
        }
        match self.html {
            None => show(&report, self.json),
            Some(file) if file == Path::new("-") => console::print(&report.html()),
            Some(file) => Ok(crate::sys::replace_file(&file, report.html())
                .map_err(Error::io("write", &file))?),
        }
    }
}

impl Tighten {
    fn run(self, root: &Path) -> Done {
        let tables = self
            .window
            .read(&Logs::named_or_runs(&self.logs)?, Detail::Counts)?;
        let file = self
            .output
            .clone()
            .unwrap_or_else(|| root.join(PROJECT_KITS).join("tight.toml"));
        let file = std::path::absolute(&file).map_err(Error::io("write", &file))?;
        let folder = file.parent().unwrap_or(root);
        let tightening = Tightening {
            root,
            all_roots: self.all_roots,
            kit: self.kit.as_deref(),
            name: &file.file_stem().unwrap_or_default().to_string_lossy(),
            folder,
            headroom: self.headroom,
        };
        let kit = tightening.of(&tables)?;
        kit.notes.iter().for_each(|note| console::warn(note));
        if self.output.is_none() {
            return console::print(&kit.to_string());
        }
        let created =
            std::fs::create_dir_all(folder).and_then(|()| std::fs::File::create_new(&file));
        let written = created.and_then(|mut new| new.write_all(kit.to_string().as_bytes()));
        Ok(written.map_err(Error::io("write the new file", &file))?)
    }
}

impl Calibrate {
    fn run(self, root: &Path) -> Done {
        let tables = self.sources.read(root, Detail::Texts)?;
        let calibration = Calibration::of(&tables, root)?;
        show(&calibration, self.json)?;
        if let Some(folder) = &self.output {
            calibration.write(folder, |file| {
                console::say(&format!("wrote {}", file.display()))
            })?;
        }
        Ok(())
    }
}

impl Export {
    fn run(self, root: &Path) -> Done {
        let written = ratchet::export(&self.sources.read(root, Detail::Texts)?, &self.output)?;
        written
            .iter()
            .for_each(|(table, rows)| console::say(&format!("{rows:>9}  {table}")));
        console::say(&format!(
            "in {}, run: duckdb -init ratchet.sql",
            self.output.display()
        ));
        Ok(())
    }
}

fn show(result: &(impl Display + Serialize), json: bool) -> Done {
    if json {
        console::print_json(result)
    } else {
        console::print(&result.to_string())
    }
}

impl From<Error> for RunError {
    fn from(error: Error) -> Self {
        usage(error)
    }
}
