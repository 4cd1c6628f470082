//! What `git apply` does with a patch.
//!
//! Each hunk is looked for outward from its new line number, in the text that the earlier ones have left,
//! but not in their lines. All of its context must fit. One that starts at line 1 must fit there, and one with
//! no context after it must fit at the end. If any hunk fails, no file changes.

use std::fmt::Write;

use super::search::{self, FileState, Hindrance, RawLine, Transcript};
use super::{FileOperation, HeaderStyle, Hunk, HunkLine, PatchCommand, PatchJob, Sign};
use crate::base::Budget;

/// How many faults of whitespace git shows.
const SHOWN_FAULTS: usize = 5;
/// Git cuts a message that is a little longer.
const LONGEST_ERROR: usize = 4000;
const BLANKS: [char; 3] = [' ', '\t', '\r'];

struct GitApply<'a> {
    command: &'a PatchCommand,
    out: Transcript,
    faults: usize,
    /// The lines of the patch after which git skips a `\ No newline` without counting it.
    uncounted: Vec<usize>,
    budget: &'a Budget,
}

/// `olds` has each job's source, if that exists.
pub fn apply(
    command: &PatchCommand,
    jobs: &[PatchJob],
    olds: &[Option<FileState>],
    budget: &Budget,
) -> Result<Transcript, Hindrance> {
    let hunks = jobs.iter().flat_map(|job| &job.diff.hunks);
    let lasts = hunks.filter_map(|hunk| hunk.lines.last().filter(|line| line.is_unended));
    let mut git = GitApply {
        uncounted: lasts.map(|line| line.line).collect(),
        command,
        out: Transcript::default(),
        faults: 0,
        budget,
    };
    let mut as_written = Vec::from_iter(jobs);
    if command.has("reverse") {
        as_written.reverse();
    }
    as_written
        .into_iter()
        .try_for_each(|job| git.check_whitespace(job))?;
    for (job, old) in jobs.iter().zip(olds) {
        git.tell(format!("Checking patch {}...", git.label(job)?));
        git.file(job, old.as_ref())?;
    }
    if git.out.has_failed {
        (git.out.written, git.out.removed) = Default::default();
        return Ok(git.out);
    }
    for job in jobs.iter().filter(|_| !command.is_trial()) {
        git.tell(format!("Applied patch {} cleanly.", git.label(job)?));
    }
    let said = &mut git.out.stderr;
    let _ = match git.faults.saturating_sub(SHOWN_FAULTS) {
        0 => Ok(()),
        1 => writeln!(said, "warning: squelched 1 whitespace error"),
        more => writeln!(said, "warning: squelched {more} whitespace errors"),
    };
    let _ = match git.faults {
        0 => Ok(()),
        1 => writeln!(said, "warning: 1 line adds whitespace errors."),
        all => writeln!(said, "warning: {all} lines add whitespace errors."),
    };
    Ok(git.out)
}

fn is_blank(line: &HunkLine) -> bool {
    line.text.trim_matches(BLANKS).is_empty()
}

impl GitApply<'_> {
    /// Says what only `-v` shows.
    fn tell(&mut self, line: String) {
        if self.command.has("verbose") {
            self.out.stderr.extend([&*line, "\n"]);
        }
    }

    fn label(&self, job: &PatchJob) -> Result<String, Hindrance> {
        let label = match job.source == job.target {
            true => job.target.clone(),
            false => format!("{} => {}", job.source, job.target),
        };
        if self.command.has("verbose") && (!label.is_ascii() || label.contains('"')) {
            return Err(Hindrance::Unlike(format!("git may put {label} in quotes")));
        }
        Ok(label)
    }

    fn fail(&mut self, message: String) {
        self.out.stderr.extend(["error: ", &*message, "\n"]);
        self.out.has_failed = true;
    }

    fn fault(&mut self, line: usize, what: &str, text: &str) -> Result<(), Hindrance> {
        match (self.command.value("whitespace="), self.command.is_trial()) {
            (Some("nowarn"), _) | (None, true) => return Ok(()),
            (None | Some("warn"), false) => self.faults += 1,
            _ => {
                return Err(Hindrance::Unlike(format!(
                    "line {line} of the patch has {what}"
                )));
            }
        }
        if self.faults <= SHOWN_FAULTS {
            let line = line - self.uncounted.iter().filter(|it| **it < line).count();
            let input = self.command.input.as_deref().unwrap_or("<stdin>");
            let _ = writeln!(self.out.stderr, "{input}:{line}: {what}.\n{text}");
        }
        Ok(())
    }

    fn check_whitespace(&mut self, job: &PatchJob) -> Result<(), Hindrance> {
        let fixes = self.command.value("whitespace=") == Some("fix");
        let mut allows_cr = false;
        for line in job.diff.hunks.iter().flat_map(|hunk| &hunk.lines) {
            allows_cr |= line.sign != Sign::Added && line.text.ends_with('\r');
            if line.sign != Sign::Added && !fixes {
                continue;
            }
            let text = line
                .text
                .strip_suffix('\r')
                .filter(|_| allows_cr)
                .unwrap_or(line.text);
            let solid = text.trim_end_matches(BLANKS);
            let indent = &solid[..solid.len() - solid.trim_start_matches([' ', '\t']).len()];
            let faults = [
                (solid.len() < text.len()).then_some("trailing whitespace"),
                indent
                    .contains(" \t")
                    .then_some("space before tab in indent"),
            ];
            let what = Vec::from_iter(faults.into_iter().flatten()).join(", ");
            if !what.is_empty() {
                self.fault(line.line, &what, line.text)?;
            }
        }
        Ok(())
    }

    fn file(&mut self, job: &PatchJob, old: Option<&FileState>) -> Result<(), Hindrance> {
        let (diff, source) = (&job.diff, &job.source);
        let unlike = |why: &str| Err(Hindrance::Unlike(format!("{source} {why}")));
        let fills = matches!(&diff.hunks[..], [only] if only.before().is_empty());
        let is_new = diff.operation == FileOperation::Create;
        match old {
            Some(_) if is_new => {
                self.fail(format!("{source}: already exists in working directory"))
            }
            None if !(is_new || fills && diff.header == HeaderStyle::Plain) => {
                self.fail(format!("{source}: No such file or directory"));
            }
            Some(old) if diff.modes[0].is_some_and(|mode| (mode ^ old.mode) & 0o100 != 0) => {
                return unlike("has another mode than the patch says");
            }
            _ if is_new && !fills && !diff.hunks.is_empty() => {
                return unlike("is new, and yet has old lines");
            }
            _ => {
                let Some(bytes) = self.content(job, old.map_or(&[][..], |old| &old.bytes))? else {
                    self.fail(format!("{source}: patch does not apply"));
                    return Ok(());
                };
                let is_removed = diff.operation == FileOperation::Delete;
                if bytes.is_empty() != is_removed && (is_removed || !diff.hunks.is_empty()) {
                    return unlike("would be left empty, or not be removed");
                }
                if diff.operation.removes_source() {
                    self.out.removed.push(source.clone());
                }
                // Git knows only two modes, and makes each file anew.
                let runs = diff.modes[1].or(old.map(|old| old.mode)).unwrap_or(0) & 0o100 != 0;
                let mode = if runs { 0o777 } else { 0o666 } & !crate::sys::umask();
                (self.out.written)
                    .extend((!is_removed).then(|| (job.target.clone(), FileState { bytes, mode })));
            }
        }
        Ok(())
    }

    /// The new content, unless a hunk fails.
    fn content(&mut self, job: &PatchJob, old: &[u8]) -> Result<Option<Vec<u8>>, Hindrance> {
        let mut lines = search::split(old, self.budget)?;
        let mut is_patched = vec![false; lines.len()];
        let is_lenient = ["ignore-whitespace", "ignore-space-change"]
            .iter()
            .any(|it| self.command.has(it))
            || self.command.value("whitespace=") == Some("fix");
        for (index, hunk) in job.diff.hunks.iter().enumerate() {
            let [before, after] = [hunk.before(), hunk.after()]
                .map(|it| Vec::from_iter(it.iter().map(RawLine::from)));
            let [start, new_start] = hunk.starts.unwrap_or_default();
            let guess = new_start.saturating_sub(1);
            let needs_context = !self.command.has("unidiff-zero");
            let is_first = start == 0 || (start == 1 && needs_context);
            let is_last = needs_context && hunk.context()[1] == 0;
            let agrees = |at: usize, wanted: &RawLine| {
                // Git compares a last line without a newline only as far as that goes.
                let rest = lines[at]
                    .text
                    .strip_prefix(wanted.text)
                    .filter(|_| wanted.is_unended);
                !is_patched[at]
                    && (lines[at] == *wanted || rest.is_some_and(|it| it.trim_ascii().is_empty()))
            };
            let found = match lines.len().checked_sub(before.len()) {
                None => None,
                Some(last) => {
                    let places = if is_last { last } else { 0 }..=if is_first { 0 } else { last };
                    search::nearest(guess, places, &before, agrees, self.budget)?
                }
            };
            let is_loose = found.is_some_and(|place| !lines[place..].starts_with(&before));
            if is_loose || (is_lenient && found != Some(guess)) {
                let why = format!(
                    "hunk {} of {} may fit but for whitespace",
                    index + 1,
                    job.source
                );
                return Err(Hindrance::Unlike(why));
            }
            let Some(place) = found else {
                let sought = search::join(&before)?;
                let sought = String::from_utf8_lossy(&sought)
                    .replace(|c: char| c.is_ascii_control() && !"\t\n".contains(c), "?");
                if sought.len() > LONGEST_ERROR && self.command.has("verbose") {
                    return Err(Hindrance::Unlike(format!(
                        "a long hunk of {} fails",
                        job.source
                    )));
                }
                self.tell(format!("error: while searching for:\n{sought}"));
                self.fail(format!("patch failed: {}:{start}", job.source));
                return Ok(None);
            };
            if place + before.len() == lines.len() {
                self.check_end(hunk)?;
            }
            if place != guess {
                let offset = place.cast_signed() - guess.cast_signed();
                let offset = if self.command.has("reverse") {
                    -offset
                } else {
                    offset
                };
                let plural = if offset == 1 { "" } else { "s" };
                self.tell(format!(
                    "Hunk #{} succeeded at {} (offset {offset} line{plural}).",
                    index + 1,
                    place + 1
                ));
            }
            self.budget.charge_steps((lines.len() / 64) as u64)?;
            is_patched.splice(place..place + before.len(), after.iter().map(|_| true));
            lines.splice(place..place + before.len(), after);
        }
        search::join(&lines).map(Some)
    }

    /// Looks for empty lines that a hunk adds at the end of its file.
    fn check_end(&mut self, hunk: &Hunk) -> Result<(), Hindrance> {
        let blanks = hunk
            .lines
            .iter()
            .rev()
            .take_while(|it| it.sign != Sign::Removed && is_blank(it));
        let Some(first) = blanks.filter(|line| line.sign == Sign::Added).last() else {
            return Ok(());
        };
        self.fault(first.line, "new blank line at EOF", "+")
    }
}
