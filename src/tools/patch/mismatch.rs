//! The error for a hunk that has no one place.

use crate::base::{Budget, Stop, ToolError, one_line};
use crate::patch::fit::Mismatch;
use crate::patch::{FileDiff, Hunk};
use crate::tools::edit::NearMisses;

/// How many places of an ambiguous hunk are listed.
const LISTED_PLACES: usize = 5;

pub fn error(
    path: &str,
    text: &str,
    diff: &FileDiff,
    (index, mismatch): (usize, Mismatch),
    near_misses: &mut NearMisses,
    budget: &Budget,
) -> ToolError {
    let (code, problem) = match mismatch {
        Mismatch::Stopped(stop) => return stop.into(),
        Mismatch::Nowhere => match nearest(text, &diff.hunks[index], near_misses, budget) {
            Ok(advice) => ("no-match", format!("fits nowhere\n{advice}")),
            Err(stop) => return stop.into(),
        },
        Mismatch::Several(lines) => {
            let listed = Vec::from_iter(lines.iter().take(LISTED_PLACES).map(usize::to_string));
            let more = if lines.len() > listed.len() {
                ", ..."
            } else {
                ""
            };
            let advice = "give it more lines of context, until it fits only once";
            (
                "ambiguous-match",
                format!("fits at lines {}{more}\n{advice}", listed.join(", ")),
            )
        }
        Mismatch::Applied(line) => (
            "no-match",
            format!(
                "seems to be applied already, at line {line}\nif it is not, compare it with the file, and give it more context on both sides"
            ),
        ),
        Mismatch::Overlaps(other) => (
            "bad-patch",
            format!("overlaps hunk {}\nmake one hunk of the two", other + 1),
        ),
        Mismatch::NoAnchor(anchor) => (
            "no-match",
            format!(
                "is under {anchor:?}, and no such line is there\nafter `@@`, copy a line of the file, or put nothing"
            ),
        ),
        Mismatch::Unplaced => (
            "no-match",
            "only adds lines, and has no place in the file\ngive it a line of context".to_owned(),
        ),
    };
    let (number, name, line) = (index + 1, one_line(path), diff.hunks[index].line);
    ToolError::value(format!(
        "apply_patch: hunk {number} of {name}, at line {line} of the patch, {problem}"
    ))
    .with_code(code)
}

fn nearest(
    text: &str,
    hunk: &Hunk,
    near_misses: &mut NearMisses,
    budget: &Budget,
) -> Result<String, Stop> {
    if text.contains('\r') && !text.contains('\n') {
        return Ok(
            "the file's lines end in CR alone, which a patch cannot spell; use edit_file"
                .to_owned(),
        );
    }
    let lines = hunk.before();
    let old = String::from_iter(
        lines
            .iter()
            .flat_map(|line| [line.text.trim_end_matches('\r'), "\n"]),
    );
    if hunk.is_last() && text.contains(&old) {
        return Ok(
            "its lines are in the file, but not at the end, where the patch has them".to_owned(),
        );
    }
    let start = hunk.starts.map(|[start, _]| start.saturating_sub(1));
    let advice = near_misses.explain_hunk(text, &old, start, budget)?;
    Ok(match advice.is_empty() {
        true => "no text in the file is like it; read the file again".to_owned(),
        false => advice.join("\n"),
    })
}
