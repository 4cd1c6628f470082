//! [`EditStudy`]: how many of the shell calls that edit files the hook would take whole.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use serde::Serialize;

use super::Error;
use super::tables::{Channel, Tables, share};
use super::terminal::{count, list_blockers, percent};
use crate::shell::quote;

/// The hook's own decision on a line in a folder: a code and a message for each edit that would stay
/// with the shell, or `None` if the line has no edit. The hook comes later in the layout, so it is handed in.
pub type Survey<'a> = &'a dyn Fn(&str, &Path) -> Option<Vec<(&'static str, String)>>;

/// The calls that hold a shell edit.
#[derive(Default, Serialize)]
pub struct EditStudy {
    calls: u64,
    /// Those that would leave no edit with the shell.
    taken: u64,
    taken_share: Option<f64>,
    blockers: Vec<EditBlocker>,
}

#[derive(Serialize)]
struct EditBlocker {
    code: &'static str,
    message: String,
    calls: u64,
}

impl EditStudy {
    /// A call whose folder is not on this machine is judged as if its project were `root`.
    pub fn of(tables: &Tables, root: &Path, survey: Survey) -> Result<Self, Error> {
        let mut lines = HashMap::default();
        for task in tables.tasks() {
            let project = task[0].folder;
            for call in task
                .iter()
                .filter(|call| matches!(call.channel, Channel::Shell | Channel::Moved))
                .filter(|call| call.may_run_scantpy)
            {
                let key = (call.fingerprint, call.folder, project);
                lines.entry(key).or_insert((0, call)).0 += 1;
            }
        }
        let (mut study, mut blockers) = (EditStudy::default(), BTreeMap::new());
        for ((_, folder, project), (times, call)) in lines {
            let line = tables.arguments(call)?;
            let [folder, project] = [folder, project].map(|name| tables.names.get(name));
            let (line, folder) = replay(&line, folder, project, root);
            let Some(found) = survey(&line, &folder) else {
                continue;
            };
            study.calls += times;
            study.taken += times * u64::from(found.is_empty());
            for why in BTreeSet::from_iter(found) {
                *blockers.entry(why).or_default() += times;
            }
        }
        study.taken_share = share(study.taken, study.calls);
        let listed = |((code, message), calls)| EditBlocker {
            code,
            message,
            calls,
        };
        study.blockers = blockers.into_iter().map(listed).collect();
        study
            .blockers
            .sort_by_key(|blocker| std::cmp::Reverse(blocker.calls));
        Ok(study)
    }
}

/// The line and the folder that stand for a call here. `project` is where its session began.
fn replay<'a>(line: &'a str, folder: &str, project: &str, root: &Path) -> (Cow<'a, str>, PathBuf) {
    let logged = Path::new(folder);
    if logged.is_absolute() && logged.is_dir() {
        return (line.into(), logged.to_owned());
    }
    let is_within = !project.is_empty() && logged.starts_with(project);
    let project = if is_within { project } else { folder };
    if !project.starts_with('/') {
        return (line.into(), root.to_owned());
    }
    let root_name = root.to_string_lossy();
    // Where the logged name has no quotes around it, neither can this one need any.
    let here = if quote(&root_name) == root_name {
        &*root_name
    } else {
        "."
    };
    let mut line = line.replace(project, here);
    if let ["", "home" | "Users", _, rest] = project.splitn(4, '/').collect::<Vec<_>>()[..] {
        line = line.replace(&format!("~/{rest}"), here);
    }
    (line.into(), root.to_owned())
}

impl fmt::Display for EditStudy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(share) = self.taken_share else {
            return writeln!(f, "\nShell edits: none.");
        };
        let (calls, share) = (count(self.calls, "call"), percent(share));
        writeln!(
            f,
            "\nShell edits: the hook would take all of them in {} of {calls} ({share}).",
            self.taken
        )?;
        list_blockers(f, self.blockers.iter().map(|it| (it.calls, &*it.message)))
    }
}
