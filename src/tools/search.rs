//! `search`: the lines that match a pattern, in many files at once.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::find::{bad_glob, compile};
use super::native::Defaulted;
use super::{Context, Native, Result};
use crate::base::glob::Selection;
use crate::base::text::endings;
use crate::base::{Budget, ToolError, Value};
use crate::kit::{Access, Reach, Returns, Signature, Type};
use crate::pattern::{Flags, LineMatch, Pattern};
use crate::sys::OsError;
use crate::workspace::{Found, Kinds, Walk};

pub(super) const RESULT_FIELDS: [&str; 8] = [
    "pattern",
    "root",
    "matches",
    "files_searched",
    "files_matched",
    "files_skipped",
    "truncated",
    "error",
];
pub(super) const MATCH_FIELDS: [&str; 5] = [
    "file",
    "line_number",
    "line_content",
    "match_start",
    "match_end",
];

/// What a match takes in memory, besides its two strings.
const MATCH_BYTES: usize = size_of::<Value>() * 11;

pub(super) fn tools() -> Vec<Native> {
    let signature = Signature::native(
        "search",
        "Greps for a regex. `.matches` has {file, line_number, line_content, match_start, match_end} for each line.\n\
         The result is `{pattern, root, matches, files_searched, files_matched, files_skipped, truncated, error}`. \
         Offsets are in characters. `root` may be a file. `include` is a glob as for `grep --include`, or a list \
         of them. Binary and unreadable files are in `files_skipped`. `max_results=None` is all, and truncation \
         warns. A bad pattern or a missing root is reported in `error`. In a program that can write there is no \
         default cap, and errors are raised.",
    )
    .param("pattern", Type::Str)
    .optional("root", Type::Path, ".")
    .keyword("include", Type::Strs, Value::None)
    .keyword("max_results", Type::Int, 200_i64)
    .or_none()
    .keyword("case_sensitive", Type::Bool, true)
    .touches(Access::Read, "root", Reach::Grep { include: "include" })
    .returns(Returns::Matches)
    .fields(RESULT_FIELDS.into_iter().chain(MATCH_FIELDS));
    vec![Native::new(search, signature)]
}

#[derive(Default)]
struct Findings {
    matches: Vec<Value>,
    searched: usize,
    matched: usize,
    skipped: Vec<String>,
    truncated: bool,
}

fn search(
    cx: &mut Context,
    pattern: String,
    root: String,
    include: Vec<String>,
    Defaulted(max_results, is_default): Defaulted<Option<usize>>,
    case_sensitive: bool,
) -> Result<Value> {
    let cap = max_results.filter(|_| !(is_default && cx.can_write));
    let flags = if case_sensitive {
        Flags::NONE
    } else {
        Flags::IGNORECASE
    };
    let (found, error) = match compile(&pattern, flags, cx.budget)
        .and_then(|compiled| find(cx, &compiled, &root, &include, cap))
    {
        Ok(found) => (found, None),
        Err(error @ ToolError::Raise(_)) if !cx.can_write => {
            cx.workspace
                .warn(format!("search for {pattern:?} failed: {error}"));
            (Findings::default(), Some(error.to_string()))
        }
        Err(error) => return Err(error),
    };
    if found.truncated {
        let count = found.matches.len();
        cx.workspace.warn(format!("search for {pattern:?} stopped at {count} matches; for all of them, pass max_results=None"));
    }
    let root = cx.workspace.policy().root.normalize(&root).into_owned();
    let values: [Value; 8] = [
        pattern.into(),
        root.into(),
        Value::List(found.matches),
        found.searched.into(),
        found.matched.into(),
        found.skipped.into(),
        found.truncated.into(),
        error.into(),
    ];
    Ok(Value::record(RESULT_FIELDS.into_iter().zip(values)))
}

/// The files at or below `start` that any of the globs admits.
pub(super) fn selection(cx: &Context, start: &str, include: &[String]) -> Result<Selection> {
    let select =
        |glob| Selection::search(&cx.workspace.policy().root, start, glob).map_err(bad_glob);
    let mut selection = select(include.first().map(String::as_str))?;
    let mut bytes = 0;
    for glob in include.iter().skip(1) {
        cx.budget.check()?;
        let more = select(Some(glob))?;
        bytes += more.weight();
        cx.budget.fits(bytes)?;
        selection.merge(more);
    }
    Ok(selection)
}

fn find(
    cx: &mut Context,
    pattern: &Pattern,
    start: &str,
    include: &[String],
    cap: Option<usize>,
) -> Result<Findings> {
    let selection = selection(cx, start, include)?;
    let scan = Scan {
        pattern,
        budget: cx.budget,
        cap,
        searched: AtomicUsize::new(0),
        size: AtomicU64::new(0),
        leaders: Mutex::default(),
    };
    let walk = Walk {
        selection: &selection,
        base: start,
        ignored: false,
        kinds: Kinds::Files,
    };
    let walked = cx
        .workspace
        .walk(&walk, || |found: &mut Found| scan.file(found))?;
    let mut findings = Findings {
        searched: scan.searched.into_inner(),
        skipped: walked.unreadable,
        ..Findings::default()
    };
    if findings.searched == 0 && cx.workspace.stat(start, true)?.is_none() {
        return Err(ToolError::os(OsError::NotFound, start));
    }
    for (path, seen) in walked.found {
        match seen {
            Seen::NotText => findings.skipped.push(path),
            Seen::Matches(matches) => {
                findings.matched += 1;
                findings.matches.extend(matches);
            }
        }
    }
    findings.skipped.sort_unstable();
    findings.skipped.dedup();
    if let Some(cap) = cap {
        findings.truncated = findings.matches.len() > cap;
        findings.matches.truncate(cap);
    }
    Ok(findings)
}

enum Seen {
    NotText,
    /// It is empty for a file that matches, but lies past the cap.
    Matches(Vec<Value>),
}

/// What the threads of one search share.
struct Scan<'a> {
    pattern: &'a Pattern,
    budget: &'a Budget,
    cap: Option<usize>,
    searched: AtomicUsize,
    size: AtomicU64,
    leaders: Mutex<Leaders>,
}

/// The first files, in the order of paths, that between them have more matches than the cap. Files
/// arrive in any order, and one that sorts after all of these need not keep its matches.
#[derive(Default)]
struct Leaders {
    counts: BTreeMap<String, usize>,
    total: usize,
}

impl Leaders {
    fn leave_room_for(&self, path: &str, cap: usize) -> bool {
        self.total <= cap
            || self
                .counts
                .last_key_value()
                .is_some_and(|(last, _)| path < last.as_str())
    }

    fn add(&mut self, path: &str, count: usize, cap: usize) {
        self.counts.insert(path.to_owned(), count);
        self.total += count;
        while let Some(last) = self
            .counts
            .last_entry()
            .filter(|last| self.total - last.get() > cap)
        {
            self.total -= last.remove();
        }
    }
}

impl Scan<'_> {
    fn file(&self, found: &mut Found) -> Result<Option<Seen>> {
        let Some((path, text)) = found.text()? else {
            return Ok(Some(Seen::NotText));
        };
        self.searched.fetch_add(1, Relaxed);
        if endings::line_break(&text) != b'\n' {
            // It is searched as a copy.
            self.budget.fits(2 * text.len() as u64)?;
        }
        let text = endings::with_lf_breaks(&text);
        let mut lines = self.pattern.matching_lines(&text, self.budget);
        let Some(first) = lines.next().transpose()? else {
            return Ok(None);
        };
        let leaders = || self.leaders.lock().unwrap_or_else(PoisonError::into_inner);
        let wanted = match self.cap {
            Some(cap) if !leaders().leave_room_for(path, cap) => {
                return Ok(Some(Seen::Matches(Vec::new())));
            }
            cap => cap.unwrap_or(usize::MAX),
        };
        let lines = std::iter::once(Ok(first)).chain(lines.take(wanted));
        let matches = lines
            .map(|line| self.record(path, line?))
            .collect::<Result<Vec<_>>>()?;
        if let Some(cap) = self.cap {
            leaders().add(path, matches.len(), cap);
        }
        Ok(Some(Seen::Matches(matches)))
    }

    fn record(&self, path: &str, found: LineMatch) -> Result<Value> {
        let size = (MATCH_BYTES + path.len() + found.line.len()) as u64;
        self.budget
            .fits(self.size.fetch_add(size, Relaxed) + size)?;
        let [start, end] = [found.span.start, found.span.end]
            .map(|at| bytecount::num_chars(&found.line.as_bytes()[..at]));
        let values: [Value; 5] = [
            path.into(),
            found.number.into(),
            found.line.into(),
            start.into(),
            end.into(),
        ];
        Ok(Value::record(MATCH_FIELDS.into_iter().zip(values)))
    }
}
