//! Reads Codex's format, which has no line numbers:
//!
//! ```text
//! *** Begin Patch
//! *** Update File: cart.py
//! *** Move to: basket.py
//! @@ class Cart:
//! -    limit = 10
//! +    limit = 20
//! *** Delete File: old.py
//! *** End Patch
//! ```

use super::{
    FileDiff, FileOperation, HeaderStyle, Hunk, HunkLine, Malformed, PatchSet, STRAY, UNSIGNED,
    is_stray, unified, without_cr,
};

pub const BEGIN: &str = "*** Begin Patch";
const END: &str = "*** End Patch";
const OPERATIONS: [(&str, FileOperation); 3] = [
    ("*** Add File:", FileOperation::Create),
    ("*** Update File:", FileOperation::Change),
    ("*** Delete File:", FileOperation::Delete),
];

/// Whether a patch in this format starts at the line.
pub fn opens(line: &str) -> bool {
    line.trim_end() == BEGIN || diff(line).is_some()
}

fn diff<'a>(line: &str) -> Option<FileDiff<'a>> {
    OPERATIONS.iter().find_map(|(start, operation)| {
        let name = line.strip_prefix(start)?.trim();
        Some(FileDiff {
            header: HeaderStyle::Codex,
            operation: *operation,
            names: [name; 2].map(str::to_owned),
            ..FileDiff::default()
        })
    })
}

pub fn parse<'a>(lines: &[&'a str], first: usize) -> Result<PatchSet<'a>, Malformed> {
    let mut files: Vec<FileDiff> = Vec::new();
    let mut is_open = false;
    let last = lines.iter().rposition(|line| !line.trim().is_empty());
    for (index, line) in lines.iter().enumerate().skip(first) {
        let line = without_cr(line);
        if let Some(next) = diff(line) {
            files.push(next);
            is_open = true;
        } else if matches!(line.trim_end(), BEGIN | END)
            || (Some(index) == last && line.trim() == END)
        {
            is_open = line.starts_with(BEGIN);
        } else if !is_open && is_stray(line) {
            return Err(Malformed::at(index, STRAY));
        } else if is_open && !(line.is_empty() && pads(&lines[index..])) {
            let problem = "expected `*** Add File:`, `*** Update File:` or `*** Delete File:`";
            (files.last_mut().ok_or(problem))
                .and_then(|diff| take(diff, line, index))
                .map_err(|problem| Malformed::at(index, problem))?;
        }
    }
    // Without counts, nothing else shows that a patch was cut short.
    if is_open {
        return Err(Malformed::at(lines.len(), format!("expected `{END}`")));
    }
    Ok(PatchSet {
        files,
        oddity: Some("Codex's format"),
    })
}

/// Whether these lines start with a few empty ones that only set a marker apart.
fn pads(lines: &[&str]) -> bool {
    let mut near = lines.iter().take(4).map(|line| without_cr(line));
    let next = near.find(|line| !line.is_empty());
    next.is_some_and(|line| line.starts_with("*** ") || line.starts_with("@@"))
}

fn take<'a>(diff: &mut FileDiff<'a>, line: &'a str, index: usize) -> Result<(), &'static str> {
    let hunks = &mut diff.hunks;
    let fresh = || Hunk {
        is_codex: true,
        line: index + 1,
        ..Hunk::default()
    };
    if let Some(name) = line.strip_prefix("*** Move to:") {
        if diff.operation != FileOperation::Change {
            return Err("`*** Move to:` must follow `*** Update File:`");
        }
        name.trim().clone_into(&mut diff.names[1]);
        diff.operation = FileOperation::Rename;
    } else if diff.operation == FileOperation::Delete {
        return Err("no lines may follow `*** Delete File:`");
    } else if line.trim_end() == "*** End of File" {
        hunks
            .last_mut()
            .into_iter()
            .for_each(|it| it.is_at_end = true);
    } else if let Some(anchor) = line.strip_prefix("@@") {
        if hunks.last().is_none_or(|hunk| !hunk.lines.is_empty()) {
            hunks.push(fresh());
        }
        // Models mix in the `@@ -1,2 +1,2 @@` of a unified diff.
        let anchor = match anchor.strip_prefix(" -") {
            Some(rest) => rest.split_once("@@").map_or(anchor, |(_, after)| after),
            None => anchor.trim_end().trim_end_matches("@@"),
        };
        let anchor = Some(anchor.trim()).filter(|anchor| !anchor.is_empty());
        if let Some(hunk) = hunks.last_mut() {
            hunk.anchors.extend(anchor);
            let numbers = unified::ranges(line).filter(|_| hunk.anchors.is_empty());
            hunk.starts = numbers.map(|(starts, ..)| starts);
        }
    } else {
        let line = HunkLine::parse(line, index).ok_or(UNSIGNED)?;
        if hunks.last().is_none_or(|hunk| hunk.is_at_end) {
            hunks.push(fresh());
        }
        hunks
            .last_mut()
            .into_iter()
            .for_each(|it| it.lines.push(line));
    }
    Ok(())
}
