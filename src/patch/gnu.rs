//! What GNU patch does with one file's diff.
//!
//! A hunk is looked for outward from its line. If it is nowhere, that is tried again with a fuzz of 1 and
//! of 2, which is how many lines of context are ignored at each end. Take three lines before a change and
//! one after. Since `diff` gives the same number on both sides, the file must end there, until a fuzz of 2
//! has made the sides even.

use std::fmt::Write;

use super::search::{self, FileState, Hindrance, RawLine, Transcript};
use super::{FileOperation, Hunk, PatchCommand, PatchJob, Sign};
use crate::base::{Budget, Stop};

const USUAL_FUZZ: usize = 2;

/// One file, part of the way through its hunks. Places count from 0.
struct Patching<'a> {
    lines: Vec<RawLine<'a>>,
    output: Vec<RawLine<'a>>,
    /// How many lines have been copied or dropped.
    done: usize,
    /// How far the last hunk was from its line.
    offset: isize,
    /// How many lines the hunks have added.
    growth: isize,
    budget: &'a Budget,
}

/// `old` is the job's source, if that exists.
pub fn apply(
    command: &PatchCommand,
    job: &PatchJob,
    old: Option<&FileState>,
    out: &mut Transcript,
    budget: &Budget,
) -> Result<(), Hindrance> {
    let (diff, name) = (&job.diff, quoted(&job.target)?);
    let unlike = |why: &str| Hindrance::Unlike(format!("{} {why}", job.source));
    let fills = diff
        .hunks
        .first()
        .is_some_and(|hunk| hunk.starts.is_some_and(|it| it[0] == 0));
    if old.is_none() != (fills || diff.operation == FileOperation::Create) {
        return Err(unlike("is missing, or is there though the patch makes it"));
    }
    let verb = if command.is_trial() {
        "checking"
    } else {
        "patching"
    };
    let origin = match diff.operation {
        FileOperation::Rename => format!(" (renamed from {})", job.source),
        FileOperation::Copy => format!(" (copied from {})", job.source),
        _ => String::new(),
    };
    let mut said = format!("{verb} file {name}{origin}\n");
    let mut file = Patching {
        lines: search::split(old.map_or(&[][..], |old| &old.bytes), budget)?,
        output: Vec::new(),
        done: 0,
        offset: 0,
        growth: 0,
        budget,
    };
    let (mut rejects, mut is_mismatch, mut is_skipped) = (Vec::new(), false, false);
    for (index, hunk) in diff.hunks.iter().enumerate() {
        let most = command.number("fuzz=").unwrap_or(USUAL_FUZZ);
        let context = hunk.context().into_iter().max().unwrap_or(0);
        let mut found = None;
        for fuzz in 0..=most.min(context) {
            if is_skipped || found.is_some() {
                break;
            }
            found = file.locate(hunk, fuzz)?.map(|place| (place, fuzz));
            if found.is_none() && index == 0 && !command.has("force") {
                let mut reversed = hunk.clone();
                reversed.reverse();
                is_skipped = file.locate(&reversed, fuzz)?.is_some();
            }
        }
        let at = (found.map_or(stated(hunk), |it| it.0) + 1).cast_signed() + file.growth;
        let Some((place, fuzz)) = found else {
            rejects.push(rejected(hunk, file.growth));
            if !is_skipped {
                let why = if file.ends_otherwise(hunk, at) {
                    " (different line endings)"
                } else {
                    ""
                };
                let _ = writeln!(said, "Hunk #{} FAILED at {at}{why}.", index + 1);
            }
            continue;
        };
        file.take(hunk, place)?;
        if fuzz > 0 || file.offset != 0 {
            is_mismatch = true;
            let _ = write!(said, "Hunk #{} succeeded at {at}", index + 1);
            said.extend((fuzz > 0).then(|| format!(" with fuzz {fuzz}")));
            let plural = if file.offset == 1 { "" } else { "s" };
            said.extend(
                (file.offset != 0).then(|| format!(" (offset {} line{plural})", file.offset)),
            );
            said += ".\n";
        }
    }
    is_mismatch |= !rejects.is_empty();
    if is_skipped && !command.has("forward") {
        return Err(unlike(
            "seems to be patched already, and patch would ask what to do",
        ));
    }
    if is_mismatch && command.has("ignore-whitespace") {
        return Err(unlike("may fit otherwise under `patch -l`"));
    }
    file.output.extend(&file.lines[file.done..]);
    let bytes = search::join(&file.output)?;
    let backs_up = command.has("backup") || (is_mismatch && !command.has("no-backup-if-mismatch"));
    let is_plain = diff.operation == FileOperation::Change && old.is_some();
    let changes_mode = diff.modes[1].filter(|_| diff.modes[0] != diff.modes[1]);
    if (!is_plain && backs_up) || ((!is_plain || changes_mode.is_some()) && !rejects.is_empty()) {
        return Err(unlike(
            "is made, moved or removed, and gets a backup or has a hunk that fails",
        ));
    }
    if bytes.is_empty() != (diff.operation == FileOperation::Delete)
        && (!bytes.is_empty() || !diff.hunks.is_empty() || command.has("remove-empty-files"))
    {
        return Err(unlike("would be left empty, or not be removed"));
    }
    if !command.has("silent") && !command.has("quiet") {
        out.stdout += &said;
    }
    if is_skipped {
        let what = if command.has("reverse") {
            "Unreversed"
        } else {
            "Reversed (or previously applied)"
        };
        let _ = writeln!(out.stdout, "{what} patch detected!  Skipping patch.");
    }
    if !rejects.is_empty() {
        reject(
            command,
            job,
            &rejects,
            if is_skipped { "ignored" } else { "FAILED" },
            out,
        )?;
    }
    if is_skipped {
        return Ok(());
    }
    // A file that no hunk changes stays, and its backup is a copy, which the umask bears on.
    let stays = !rejects.is_empty() && rejects.len() == diff.hunks.len();
    if let Some(mut backup) = old.filter(|_| backs_up).cloned() {
        backup.mode &= if stays { !crate::sys::umask() } else { !0 };
        out.written.push((format!("{}.orig", job.target), backup));
    }
    if diff.operation.removes_source() {
        out.removed.push(job.source.clone());
    }
    if diff.operation != FileOperation::Delete {
        let mode = changes_mode
            .or(old.map(|old| old.mode))
            .map_or_else(usual_mode, |mode| mode & 0o777);
        out.written
            .push((job.target.clone(), FileState { bytes, mode }));
    }
    Ok(())
}

fn usual_mode() -> u32 {
    0o666 & !crate::sys::umask()
}

/// Tells of the hunks that were not applied, and saves them.
fn reject(
    command: &PatchCommand,
    job: &PatchJob,
    hunks: &[String],
    fate: &str,
    out: &mut Transcript,
) -> Result<(), Hindrance> {
    let (path, total) = (format!("{}.rej", job.target), job.diff.hunks.len());
    let plural = if total == 1 { "" } else { "s" };
    let _ = write!(
        out.stdout,
        "{} out of {total} hunk{plural} {fate}",
        hunks.len()
    );
    if !command.is_trial() {
        out.stdout += &format!(" -- saving rejects to file {}", quoted(&path)?);
    }
    out.stdout.push('\n');
    out.has_failed = true;
    let mut text = String::new();
    for (side, marker) in ["---", "+++"].into_iter().enumerate() {
        let name = command
            .stripped(&job.diff.names[side])
            .filter(|it| !it.contains("//"));
        let name = name.ok_or_else(|| Hindrance::Unlike(format!("{path} would name no file")))?;
        let _ = writeln!(text, "{marker} {name}{}", job.diff.stamps[side]);
    }
    let (bytes, mode) = ((text + &hunks.concat()).into_bytes(), usual_mode());
    out.written.push((path, FileState { bytes, mode }));
    Ok(())
}

/// A hunk as it stands in a `.rej`.
fn rejected(hunk: &Hunk, growth: isize) -> String {
    let range = |side: usize, count: usize| {
        let start = hunk.starts.unwrap_or_default()[side].cast_signed() + growth;
        if count == 1 {
            start.to_string()
        } else {
            format!("{start},{count}")
        }
    };
    let (old, new) = (range(0, hunk.before().len()), range(1, hunk.after().len()));
    let heading = Some(hunk.heading).filter(|it| it.starts_with(' '));
    let mut text = format!("@@ -{old} +{new} @@{}\n", heading.unwrap_or(""));
    let mut lines = hunk.lines.clone();
    for run in lines.split_mut(|line| line.sign == Sign::Context) {
        run.sort_by_key(|line| line.sign);
    }
    for line in lines {
        let ending = if line.is_unended { "" } else { "\n" };
        text.extend([[" ", "-", "+"][line.sign as usize], line.text, ending]);
    }
    text
}

/// A name as patch prints it.
fn quoted(name: &str) -> Result<String, Hindrance> {
    if name.contains(['\'', '{', '}']) || name.starts_with(['#', '~']) || name.ends_with('~') {
        return Err(Hindrance::Unlike(format!(
            "patch would spell {name} in its own way"
        )));
    }
    Ok(
        match name.contains(|c| " !\"$&()*;<=>?[\\^`|".contains(c)) {
            true => format!("'{name}'"),
            false => name.to_owned(),
        },
    )
}

fn stated(hunk: &Hunk) -> usize {
    hunk.stated().unwrap_or(0)
}

impl<'a> Patching<'a> {
    fn locate(&self, hunk: &Hunk, fuzz: usize) -> Result<Option<usize>, Hindrance> {
        let wanted = Vec::from_iter(hunk.before().iter().map(RawLine::from));
        let guess = stated(hunk).checked_add_signed(self.offset);
        let guess = guess
            .filter(|guess| *guess >= self.done)
            .ok_or_else(misordered)?;
        match wanted.is_empty() {
            true => Ok(Some(guess)),
            false => Ok(self.search(hunk, &wanted, guess, fuzz)?),
        }
    }

    fn search(
        &self,
        hunk: &Hunk,
        wanted: &[RawLine],
        guess: usize,
        fuzz: usize,
    ) -> Result<Option<usize>, Stop> {
        let [leading, trailing] = hunk.context();
        // How many lines are ignored at an end, unless its context is still the shorter.
        let [head, tail] =
            [leading, trailing].map(|own| (fuzz + own).checked_sub(leading.max(trailing)));
        let compared = &wanted[head.unwrap_or(0)..wanted.len() - tail.unwrap_or(0)];
        let Some(last) = (self.lines.len() + tail.unwrap_or(0)).checked_sub(wanted.len()) else {
            return Ok(None);
        };
        let first = self.done.saturating_sub(leading);
        let places = match (head, tail) {
            (None, _) if stated(hunk) == 0 => first..=0,
            (_, None) => last.max(first)..=last,
            _ => first..=last,
        };
        let agrees =
            |at: usize, line: &RawLine| self.lines.get(at + head.unwrap_or(0)) == Some(line);
        search::nearest(guess, places, compared, agrees, self.budget)
    }

    fn take(&mut self, hunk: &Hunk<'a>, place: usize) -> Result<(), Hindrance> {
        if place < self.done {
            return Err(misordered());
        }
        let mut at = place;
        for line in &hunk.lines {
            if line.sign != Sign::Context {
                self.output
                    .extend(self.lines.get(self.done..at).ok_or_else(misordered)?);
                self.done = at + usize::from(line.sign == Sign::Removed);
                self.output
                    .extend((line.sign == Sign::Added).then(|| RawLine::from(line)));
            }
            at += usize::from(line.sign != Sign::Added);
        }
        self.offset = place.cast_signed() - stated(hunk).cast_signed();
        self.growth += hunk.after().len().cast_signed() - hunk.before().len().cast_signed();
        Ok(())
    }

    /// Whether just one of the hunk's first line and the file's line with this number ends in CRLF.
    fn ends_otherwise(&self, hunk: &Hunk, number: isize) -> bool {
        let is_crlf = |line: &RawLine| !line.is_unended && line.text.ends_with(b"\r");
        let index = usize::try_from(number)
            .unwrap_or(0)
            .min(self.lines.len())
            .checked_sub(1);
        let own = hunk.before().first().map(|line| is_crlf(&line.into()));
        index
            .zip(own)
            .is_some_and(|(index, own)| is_crlf(&self.lines[index]) != own)
    }
}

fn misordered() -> Hindrance {
    Hindrance::Unlike(
        "the patch has hunks that overlap, are out of order or lie past the end".into(),
    )
}
