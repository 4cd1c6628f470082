//! [`Proposal`]: what would become of one line, and the notice that says so in a prompt.

use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{env, fs};

use super::edits::{self, Edits, Form};
use super::judge::{Judge, Move, Moved};
use super::line::{self, Runs};
use super::preview::Preview;
use super::source::Source;
use super::{Blocker, Fault, Hook, ShellCall, lone};
use crate::base::{one_line, printable};
use crate::hosts::Host;
use crate::shell::{self, Script};

/// Claude Code shows about 2,000 characters of a description.
const NOTICE_BYTES: usize = 1_700;
/// So that one long line of a diff leaves room for the others.
const ROW_CHARS: usize = 200;

/// A line of which at least one program or edit can move.
pub struct Proposal {
    /// The line as it would then be.
    pub moved: String,
    /// How `moved` is made from the line.
    pub runs: Runs,
    /// The programs and the edits that move, in the line's order.
    pub moves: Vec<Move>,
    /// The level of the line, if it is one program that stays in the user's project.
    pub lone_level: Option<u8>,
    /// Whether a rule in the host's files would deny the line or ask about it, moved or not.
    pub is_contested: bool,
    /// Whether a rule lets through what the agent wrote, and not what it would become.
    pub loses_an_allowance: bool,
}

impl Hook<'_> {
    pub(super) fn propose(
        &self,
        host: Option<Host>,
        call: &ShellCall,
    ) -> Result<Option<Proposal>, Fault> {
        let text = &*call.command;
        let Some(script) = line::parse(text) else {
            return Ok(None);
        };
        let sites = line::sites(text, &script, &call.cwd);
        let sources: Vec<_> = sites.iter().map(Source::of).collect();
        let edit_sites = edits::sites(text, &script, &call.cwd);
        if sources.iter().all(Option::is_none) && edit_sites.iter().all(Result::is_err) {
            return Ok(None);
        }
        let judge = Judge::new(self, host, call, &script)?;
        let (mut python, mut moves) = (Vec::new(), Vec::new());
        for (site, source) in sites.iter().zip(sources) {
            let found = source.and_then(|source| judge.judge(site, source));
            python.push(found.as_ref().map(|found| found.flags.clone()));
            moves.extend(found.map(|found| (site.index, found)));
        }
        let mut edits = Vec::new();
        for (run, found) in Edits::of(&judge, &script, edit_sites).taken {
            moves.push((run.commands.start, found));
            edits.push(run);
        }
        moves.sort_by_key(|(index, _)| *index);
        let moves: Vec<Move> = moves.into_iter().map(|(_, found)| found).collect();
        let (Some(first), Some(scantpy)) = (moves.first(), own_name(text)) else {
            return Ok(None);
        };
        let runs = Runs { python, edits };
        let spared: usize = runs.edits.iter().map(|run| run.commands.len() - 1).sum();
        let added = (runs.edits.iter())
            .filter(|run| run.form == Form::Printed)
            .count();
        // Quoting may have taken it past what a shell accepts, and then it does not parse.
        let is_sound = |moved: &String| {
            let count = script.commands.len() + added - spared;
            runs.edits.is_empty()
                || Script::parse(moved).is_some_and(|it| it.commands.len() == count)
        };
        let Some(moved) = line::rewrite(text, &script, &sites, &runs, &scantpy).filter(is_sound)
        else {
            return Ok(None);
        };
        let start = match first.moved {
            Moved::Python => Some(sites[0].python.interpreter),
            Moved::Edits => script.commands[0].words.first(),
            Moved::StandIn => None,
        };
        let is_an_edit = first.moved == Moved::Edits;
        let is_lone = first.is_at_home
            && start
                .is_some_and(|word| lone::holds_only(text, &script, word.span.start, is_an_edit));
        let rules = &judge.rules;
        // One run that is allowed counts for each command that it stands for.
        let allowed = rules.allowance(&moved) + if rules.allow_runs() { spared } else { 0 };
        Ok(Some(Proposal {
            lone_level: first.grade.level.filter(|_| is_lone),
            is_contested: rules.object_to(text) || rules.object_to(&moved),
            loses_an_allowance: rules.allowance(text) > allowed,
            moved,
            runs,
            moves,
        }))
    }

    /// Why some shell edits of a line would stay with the shell, or `None` if it has none. No rule of
    /// a host is read, and nothing is tried out.
    pub fn survey(&self, line: &str, cwd: &Path) -> Result<Option<Vec<Blocker>>, Fault> {
        let Some(script) = shell::may_edit(line).then(|| Script::parse(line)).flatten() else {
            return Ok(None);
        };
        if !line::is_short(&script) {
            return Ok(Some(vec![Blocker::Long]));
        }
        let sites = edits::sites(line, &script, cwd);
        if sites.is_empty() || line.contains(line::OPT_OUT) {
            return Ok((!sites.is_empty()).then(|| vec![Blocker::OptedOut]));
        }
        let call = ShellCall {
            command: line.to_owned(),
            cwd: cwd.to_owned(),
            ..ShellCall::default()
        };
        let mut judge = Judge::new(self, None, &call, &script)?;
        (judge.deadline, judge.is_survey) = (Instant::now(), true);
        Ok(Some(Edits::of(&judge, &script, sites).blockers))
    }
}

impl Proposal {
    /// Whether the host's rules say the same of the moved line as of the agent's.
    pub fn keeps_the_rules(&self) -> bool {
        !self.is_contested && !self.loses_an_allowance
    }

    /// The diff of the preview, or nothing. Only a line's first edit can have one.
    pub fn diff(&self) -> String {
        self.moves
            .iter()
            .map(|found| found.preview.diff())
            .collect()
    }

    /// Each program's grade, and then as much of the preview as a prompt has room for.
    pub fn notice(&self) -> String {
        let mut text = String::new();
        for found in &self.moves {
            let what = match found.moved {
                Moved::Python => "runs this Python",
                Moved::Edits => "runs these edits",
                Moved::StandIn => "runs this edit, or leaves it to the real program,",
            };
            text += &format!("scantpy {what} at {}\n", found.grade);
            for (label, place) in &found.places {
                text += &format!("{label:8}{}\n", one_line(place));
            }
        }
        for found in self
            .moves
            .iter()
            .filter(|found| found.grade.level == Some(3))
        {
            text += &match &found.preview {
                Preview::Changes { diff, warnings } => {
                    let warnings = warnings
                        .iter()
                        .map(|warning| format!("warning: {warning}\n"));
                    warnings.collect::<String>()
                        + if diff.is_empty() {
                            "A preview changed no file.\n"
                        } else {
                            diff
                        }
                }
                Preview::Fails(why) | Preview::Breaks(why) => {
                    format!("A preview failed, so nothing would be written: {why}\n")
                }
                Preview::Unknown | Preview::Refused => String::new(),
            };
        }
        fit(&text)
    }
}

fn fit(text: &str) -> String {
    let rows: Vec<_> = text
        .lines()
        .filter(|row| !row.starts_with("index "))
        .collect();
    let mut fitted = String::new();
    for (index, row) in rows.iter().enumerate() {
        let row = shorten(row);
        if fitted.len() + row.len() > NOTICE_BYTES {
            return format!("{fitted}({} more lines are not shown)", rows.len() - index);
        }
        fitted.extend([&row, "\n"]);
    }
    fitted.trim_end().to_owned()
}

/// One short line that cannot steer a terminal.
pub fn shorten(text: &str) -> String {
    let (kept, mark) = match text.char_indices().nth(ROW_CHARS) {
        Some((end, _)) => (&text[..end], "..."),
        None => (text, ""),
    };
    printable(kept).replace('\n', " ") + mark
}

/// The word that starts this very binary: `scantpy` if the shell will find it, or else its path.
fn own_name(line: &str) -> Option<String> {
    let own: PathBuf = env::current_exe().ok()?;
    let path = env::var_os("PATH").unwrap_or_default();
    let found = env::split_paths(&path).find_map(|folder| {
        let real = fs::canonicalize(folder.join("scantpy")).ok()?;
        Some(folder.is_absolute() && real == own)
    });
    if found == Some(true) && !line.contains("PATH") && !line.contains("scantpy") {
        Some("scantpy".to_owned())
    } else {
        own.into_os_string().into_string().ok()
    }
}
