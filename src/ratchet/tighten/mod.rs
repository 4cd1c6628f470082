//! [`Tightened`]: the smallest kit that would have allowed every successful run in the run log.
//!
//! `standing` says which runs count, and each [`Source`] is one kit with its runs. `tools`, `scopes` and
//! `limits` fit those keys to the runs, and `demands` keeps what the kits ask of a program.
//!
//! Invariant: each thing that the new kit allows, one of the old kits allows as it is now.

mod demands;
mod limits;
mod scopes;
mod source;
mod standing;
mod tools;

use std::fmt;
use std::path::Path;

use toml::Table;

use super::Error;
use super::tables::Tables;
use super::terminal::{count, one_line};
use crate::run_log::Run;
use source::Source;
use standing::Standing;

/// What to tighten.
pub struct Tightening<'a> {
    /// The project.
    pub root: &'a Path,
    /// Whether runs in other roots count too.
    pub all_roots: bool,
    /// Only the runs with the kit of this name count.
    pub kit: Option<&'a str>,
    /// The new kit's name.
    pub name: &'a str,
    /// The folder that the new kit is meant for.
    pub folder: &'a Path,
    /// Each limit is this many times the most that a run used.
    pub headroom: f64,
}

/// A kit, and what to know about it.
#[derive(Default)]
pub struct Tightened {
    kit: Table,
    runs: u64,
    /// What was left out.
    pub notes: Vec<String>,
}

impl Tightening<'_> {
    /// Makes the kit.
    pub fn of(&self, tables: &Tables) -> Result<Tightened, Error> {
        let mut tight = Tightened::default();
        let runs = self.runs(tables, &mut tight)?;
        let sources = Source::all(&runs, self, &mut tight);
        tight.runs = runs.len() as u64;
        tight.set("name", self.name);
        tight.set("version", 1);
        tools::fit_built_in(&sources, &mut tight);
        scopes::fit(&sources, self.root, &mut tight);
        let chosen = tables.rows.runs.iter().filter(|run| self.chooses(run));
        let mut own = tools::Own::of(&sources, &mut tight);
        let room =
            limits::fit_commands(&mut own, &Vec::from_iter(chosen), self.headroom, &mut tight);
        limits::fit_runs(&sources, room, self.headroom, &mut tight);
        demands::keep(&sources, &own, &mut tight)?;
        own.add_to(&mut tight);
        Ok(tight)
    }

    fn chooses(&self, run: &Run) -> bool {
        (self.all_roots || Path::new(&run.root) == self.root)
            && self.kit.is_none_or(|name| run.kit == name)
    }

    fn runs<'t>(&self, tables: &'t Tables, tight: &mut Tightened) -> Result<Vec<&'t Run>, Error> {
        let all = Standing::of_each(&tables.rows.runs);
        let with = |wanted| {
            let runs = all
                .iter()
                .filter(|(run, standing)| *standing == wanted && self.chooses(run));
            Vec::from_iter(runs.map(|(run, _)| *run))
        };
        if let number @ 1.. = with(Standing::Previewed).len() as u64 {
            tight.note(format!("left out {}: only previewed", count(number, "run")));
        }
        match (with(Standing::Counts), all.len() as u64) {
            (runs, _) if !runs.is_empty() => Ok(runs),
            (_, 0) => Err(Error::NoRuns),
            _ if !tight.notes.is_empty() => Err(Error::OnlyPreviews),
            (_, others) => Err(Error::NoMatchingRuns {
                root: self.root.to_owned(),
                others,
            }),
        }
    }
}

impl Tightened {
    fn set(&mut self, key: &str, value: impl Into<toml::Value>) {
        self.kit.insert(key.to_owned(), value.into());
    }

    fn note(&mut self, text: impl AsRef<str>) {
        let note = one_line(text.as_ref(), 400);
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

/// The kit's file.
impl fmt::Display for Tightened {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "# The smallest kit that allows {} in the run log.",
            count(self.runs, "successful run")
        )?;
        f.write_str(&toml::to_string_pretty(&self.kit).map_err(|_| fmt::Error)?)
    }
}
