//! `unified_diff` and `context_diff`.

use std::ops::Range;

use super::edits::{self, Edit, Tag};
use super::{LineWriter, Sides};
use crate::runtime::prelude::*;

/// How one kind of diff is written.
pub struct Style {
    /// What stands before the name of each file.
    marks: [&'static str; 2],
    hunk: fn(&LineWriter, &Sides, &[Edit], &str) -> Result<()>,
}

pub static UNIFIED: Style = Style {
    marks: ["--- ", "+++ "],
    hunk: unified_hunk,
};

pub static CONTEXT: Style = Style {
    marks: ["*** ", "--- "],
    hunk: context_hunk,
};

/// A diff of two lists of lines. `labels` are two names, two dates and the end of a heading's line.
pub fn diff(style: &'static Style, files: [Value; 2], labels: [Value; 5], context: i64) -> Iter {
    super::lazily(move |vm, lines| {
        for file in files.iter().filter(|file| file.truth()) {
            let first = vm.get_item(file, &Value::Int(0))?;
            if first.as_str().is_none() {
                let (kind, shown) = (first.type_name(), first.repr()?);
                return Err(Error::type_error(format!(
                    "lines to compare must be str, not {kind} ({shown})"
                )));
            }
        }
        if let Some(label) = labels.iter().find(|label| label.as_str().is_none()) {
            let shown = label.repr()?;
            return Err(Error::type_error(format!(
                "all arguments must be str, not: {shown}"
            )));
        }
        let labels = labels.each_ref().map(|it| it.as_str().unwrap_or_default());
        let (sides, mut edits) = Sides::compare(vm, &files, &Value::None)?;
        let (out, end) = (LineWriter(lines), labels[4]);
        let hunks = edits::hunks(&mut edits, context)?;
        for (side, mark) in style.marks.iter().enumerate().filter(|_| !hunks.is_empty()) {
            let (name, date) = (labels[side], labels[2 + side]);
            out.line(&[
                mark,
                name,
                if date.is_empty() { "" } else { "\t" },
                date,
                end,
            ])?;
        }
        hunks
            .iter()
            .try_for_each(|hunk| (style.hunk)(&out, &sides, hunk, end))
    })
}

/// The lines of each file that a hunk covers.
fn extent(hunk: &[Edit]) -> [Range<usize>; 2] {
    let (first, last) = (&hunk[0], &hunk[hunk.len() - 1]);
    [first.a.start..last.a.end, first.b.start..last.b.end]
}

fn unified_hunk(out: &LineWriter, sides: &Sides, hunk: &[Edit], end: &str) -> Result<()> {
    let [old, new] = extent(hunk).map(|lines| match lines.len() {
        0 => format!("{},0", lines.start),
        1 => lines.end.to_string(),
        count => format!("{},{count}", lines.start + 1),
    });
    out.line(&["@@ -", &old, " +", &new, " @@", end])?;
    for Edit { tag, a, b } in hunk {
        if *tag == Tag::Equal {
            out.marked(" ", &sides.a[a.clone()])?;
        } else {
            out.marked("-", &sides.a[a.clone()])?;
            out.marked("+", &sides.b[b.clone()])?;
        }
    }
    Ok(())
}

fn context_hunk(out: &LineWriter, sides: &Sides, hunk: &[Edit], end: &str) -> Result<()> {
    let [old, new] = extent(hunk).map(|lines| match lines.len() {
        0 | 1 => lines.end.to_string(),
        _ => format!("{},{}", lines.start + 1, lines.end),
    });
    let mark = |edit: &Edit| ["  ", "! ", "- ", "+ "][edit.tag as usize];
    let has_changes_besides = |other: Tag| {
        let mut tags = hunk.iter().map(|edit| edit.tag);
        tags.any(|tag| tag != Tag::Equal && tag != other)
    };
    out.line(&["***************", end])?;
    out.line(&["*** ", &old, " ****", end])?;
    if has_changes_besides(Tag::Insert) {
        for edit in hunk {
            out.marked(mark(edit), &sides.a[edit.a.clone()])?;
        }
    }
    out.line(&["--- ", &new, " ----", end])?;
    if has_changes_besides(Tag::Delete) {
        for edit in hunk {
            out.marked(mark(edit), &sides.b[edit.b.clone()])?;
        }
    }
    Ok(())
}
