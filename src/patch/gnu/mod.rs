//! What GNU patch prints, and which files it leaves. `hunks` has what it does within one file.

mod hunks;

use std::fmt::Write;

use self::hunks::HunkTally;
use super::{FileOperation, FileState, HeaderStyle, Hindrance, PatchCommand, PatchJob, Transcript};
use crate::base::Budget;

/// `olds` has each job's source, if that exists.
pub fn apply(
    command: &PatchCommand,
    jobs: &[PatchJob],
    olds: &[Option<FileState>],
    budget: &Budget,
) -> Result<Transcript, Hindrance> {
    let mut out = Transcript::default();
    for (index, (job, old)) in jobs.iter().zip(olds).enumerate() {
        let content = old.as_ref().map_or(&[][..], |old| &old.bytes);
        let (bytes, tally) = hunks::apply(command, &job.diff.hunks, content, budget)?;
        // Patch puts off such a backup, and then skips it if a later file has reused an inode.
        let is_chancy =
            tally.has_only_rejects && job.diff.header == HeaderStyle::Git && index + 1 < jobs.len();
        let doubt = doubt(command, job, old.is_some(), &bytes, &tally);
        if let Some(why) = doubt.or(is_chancy.then_some("fails, and may or may not get a backup")) {
            return Err(Hindrance::Unlike(format!("{} {why}", job.source)));
        }
        report(command, job, &tally, &mut out)?;
        if !tally.is_skipped {
            save(job, old.as_ref(), bytes, &tally, &mut out);
        }
    }
    Ok(out)
}

/// Why the real program might end otherwise with this file, whose new content is `bytes`.
fn doubt(
    command: &PatchCommand,
    job: &PatchJob,
    exists: bool,
    bytes: &[u8],
    tally: &HunkTally,
) -> Option<&'static str> {
    let diff = &job.diff;
    let fills = diff
        .hunks
        .first()
        .and_then(|hunk| hunk.starts)
        .is_some_and(|it| it[0] == 0);
    let is_plain = diff.operation == FileOperation::Change && exists;
    let may_be_empty = diff.hunks.is_empty() && !command.has("remove-empty-files");
    let doubts = [
        (
            exists == (fills || diff.operation == FileOperation::Create),
            "is missing, or is there though the patch makes it",
        ),
        (
            tally.is_skipped && !command.has("forward"),
            "seems to be patched already, and patch would ask what to do",
        ),
        (
            tally.is_mismatch && command.has("ignore-whitespace"),
            "may fit otherwise under `patch -l`",
        ),
        (
            !is_plain && tally.backs_up,
            "is made, moved or removed, and gets a backup",
        ),
        (
            !(tally.rejects.is_empty() || is_plain && diff.new_mode().is_none()),
            "has a hunk that fails, and other changes too",
        ),
        (
            match diff.operation {
                FileOperation::Delete => !bytes.is_empty(),
                _ => bytes.is_empty() && !may_be_empty,
            },
            "would be left empty, or not be removed",
        ),
    ];
    doubts
        .into_iter()
        .find_map(|(holds, why)| holds.then_some(why))
}

fn report(
    command: &PatchCommand,
    job: &PatchJob,
    tally: &HunkTally,
    out: &mut Transcript,
) -> Result<(), Hindrance> {
    let verb = if command.is_trial() {
        "checking"
    } else {
        "patching"
    };
    let origin = match job.diff.operation {
        FileOperation::Rename => format!(" (renamed from {})", job.source),
        FileOperation::Copy => format!(" (copied from {})", job.source),
        _ => String::new(),
    };
    if !command.has("silent") && !command.has("quiet") {
        out.stdout += &format!(
            "{verb} file {}{origin}\n{}",
            quoted(&job.target)?,
            tally.said
        );
    }
    if tally.is_skipped {
        let what = match command.has("reverse") {
            true => "Unreversed",
            false => "Reversed (or previously applied)",
        };
        let _ = writeln!(out.stdout, "{what} patch detected!  Skipping patch.");
    }
    if tally.rejects.is_empty() {
        return Ok(());
    }
    let fate = if tally.is_skipped {
        "ignored"
    } else {
        "FAILED"
    };
    reject(command, job, &tally.rejects, fate, out)
}

fn save(
    job: &PatchJob,
    old: Option<&FileState>,
    bytes: Vec<u8>,
    tally: &HunkTally,
    out: &mut Transcript,
) {
    if let Some(mut backup) = old.filter(|_| tally.backs_up).cloned() {
        // A file that no hunk changes stays, and its backup is a copy, on which the umask bears.
        if tally.has_only_rejects {
            backup.mode &= !crate::sys::umask();
        }
        out.written.push((format!("{}.orig", job.target), backup));
    }
    if job.diff.operation.removes_source() {
        out.removed.push(job.source.clone());
    }
    if job.diff.operation != FileOperation::Delete {
        let mode = job.diff.new_mode().or(old.map(|old| old.mode));
        let mode = mode.map_or_else(usual_mode, |mode| mode & 0o777);
        out.written
            .push((job.target.clone(), FileState { bytes, mode }));
    }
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
