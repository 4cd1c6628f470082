//! `find_code`: the matches of a pattern in many files at once. It walks as `search` does.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::file::BYTES_PER_STEP;
use super::matching::{Hit, each_match, span};
use super::nodes::extent;
use super::parse::{Unparsed, parse};
use super::pattern::CodePattern;
use super::{CODE_FIELDS, Language};
use crate::base::text::endings;
use crate::base::{Budget, ToolError, Value};
use crate::sys::OsError;
use crate::tools::search::{MATCH_FIELDS, RESULT_FIELDS, selection};
use crate::tools::{Context, Result};
use crate::workspace::{Found, Kinds, Walk, listed};

pub fn find_code(
    cx: &mut Context,
    pattern: String,
    root: String,
    include: Vec<String>,
    language: Option<Language>,
) -> Result<Value> {
    let start = cx.workspace.policy().root.normalize(&root).into_owned();
    let scan = CodeScan {
        pattern: &pattern,
        start: &start,
        language,
        has_include: !include.is_empty(),
        budget: cx.budget,
        readings: Default::default(),
        searched: AtomicUsize::new(0),
        size: AtomicU64::new(0),
    };
    let walk = Walk {
        selection: &selection(cx, &root, &include)?,
        base: &root,
        ignored: false,
        kinds: Kinds::Files,
    };
    let walked = (cx.workspace).walk(&walk, || |found: &mut Found| scan.file(found))?;
    let searched = scan.searched.load(Relaxed);
    if searched == 0 && cx.workspace.stat(&root, true)?.is_none() {
        return Err(ToolError::os(OsError::NotFound, &root));
    }
    let misread = scan.misreading()?;
    let (mut matches, mut matched, mut skipped) = (Vec::new(), 0_usize, walked.unreadable);
    let (mut unparsed, mut flawed, mut unsure) = (Vec::new(), Vec::new(), Vec::new());
    for (path, finding) in walked.found {
        match finding {
            Finding::Skipped => skipped.push(path),
            Finding::Unparsed(why) => {
                unparsed.push(format!("{path} ({why})"));
                skipped.push(path);
            }
            Finding::Matches {
                found,
                has_error,
                macros,
            } => {
                unsure.extend(macros.iter().map(|line| format!("{path}:{line}")));
                matched += usize::from(!found.is_empty());
                matches.extend(found);
                flawed.extend(has_error.then_some(path));
            }
        }
    }
    skipped.sort_unstable();
    skipped.dedup();
    if !unparsed.is_empty() {
        cx.warn(format!("find_code skipped {}", listed(&unparsed)));
    }
    if !flawed.is_empty() {
        let files = listed(&flawed);
        cx.warn(format!(
            "find_code may miss code in {files}, of which a part was not understood"
        ));
    }
    if !unsure.is_empty() {
        cx.warn(format!(
            "find_code cannot look into macros, so check {}",
            listed(&unsure)
        ));
    }
    if let Some(language) = misread.filter(|_| matches.is_empty()) {
        let name = language.name();
        cx.warn(format!("find_code skipped the {name} files, since the pattern {pattern:?} does not parse as {name}"));
    } else if searched == 0 && skipped.is_empty() {
        let wanted = language.map_or("a known language", Language::name);
        cx.warn(format!("find_code found no file of {wanted} in {start}"));
    }
    let values: [Value; 8] = [
        pattern.as_str().into(),
        start.as_str().into(),
        Value::List(matches),
        searched.into(),
        matched.into(),
        skipped.into(),
        false.into(),
        Value::None,
    ];
    Ok(Value::record(RESULT_FIELDS.into_iter().zip(values)))
}

enum Finding {
    /// It is not text, or the pattern is not in its language.
    Skipped,
    Unparsed(Unparsed),
    Matches {
        found: Vec<Value>,
        has_error: bool,
        macros: Vec<usize>,
    },
}

/// What the threads of one call share.
struct CodeScan<'a> {
    pattern: &'a str,
    start: &'a str,
    language: Option<Language>,
    has_include: bool,
    budget: &'a Budget,
    /// The pattern in each language that has been met.
    readings: [OnceLock<Result<CodePattern>>; Language::ALL.len()],
    searched: AtomicUsize,
    size: AtomicU64,
}

impl CodeScan<'_> {
    fn reading(&self, language: Language) -> &Result<CodePattern> {
        self.readings[language as usize]
            .get_or_init(|| CodePattern::new(self.pattern, language, self.budget))
    }

    /// A language that was met, and in which the pattern does not parse. It is an error if the
    /// pattern parses in none of them.
    fn misreading(&self) -> Result<Option<Language>> {
        let mut met = Vec::from_iter((Language::ALL.into_iter()).filter(|it| {
            self.language == Some(*it) || self.readings[*it as usize].get().is_some()
        }));
        let count = met.len();
        met.retain(|language| self.reading(*language).is_err());
        match met.first().map(|language| self.reading(*language)) {
            Some(Err(error)) if met.len() == count => Err(error.clone()),
            _ => Ok(met.first().copied()),
        }
    }

    /// In a folder, `language=` picks the files of that language. It also names the language of a
    /// file that was asked for by its path, or by an `include` if its name tells none.
    fn language_of(&self, path: &str) -> Result<Option<Language>> {
        let (own, meant) = (
            Language::of_path(path),
            Language::of_file(path, self.language),
        );
        if path == self.start {
            return meant.map(Some).ok_or_else(|| Language::not_told_by(path));
        }
        Ok(meant.filter(|_| own == meant || own.is_none() && self.has_include))
    }

    fn file(&self, found: &mut Found) -> Result<Option<Finding>> {
        let Some(language) = self.language_of(found.path())? else {
            return Ok(None);
        };
        let pattern = match self.reading(language) {
            Ok(pattern) => pattern,
            Err(ToolError::Stop(stop)) => return Err((*stop).into()),
            Err(_) => return Ok(Some(Finding::Skipped)),
        };
        let Some((path, saved)) = found.text()? else {
            return Ok(Some(Finding::Skipped));
        };
        self.searched.fetch_add(1, Relaxed);
        self.budget.fits(2 * saved.len() as u64)?;
        let text = endings::with_lf_breaks(&saved);
        if !pattern.may_match(&text) {
            return Ok(None);
        }
        let tree = match parse(&text, language, self.budget) {
            Ok(tree) => tree,
            Err(Unparsed::Stopped(stop)) => return Err(stop.into()),
            Err(why) => return Ok(Some(Finding::Unparsed(why))),
        };
        let (names, mut found) = (pattern.variables(), Vec::new());
        each_match(pattern, (&text, &tree, language), self.budget, |hit| {
            let record = record(path, &saved, &text, &names, &hit);
            let size = record.weight() as u64;
            (self.budget).fits(self.size.fetch_add(size, Relaxed) + size)?;
            self.budget.charge_steps(size / BYTES_PER_STEP as u64)?;
            found.push(record);
            Ok(())
        })
        .map_err(|error| error.with_note(format!("in {}", crate::base::one_line(path))))?;
        let has_error = tree.root_node().has_error();
        let macros = pattern.macros_to_check(tree.root_node(), &text, language);
        Ok(Some(Finding::Matches {
            found,
            has_error,
            macros,
        }))
    }
}

/// `text` is `saved` with the line breaks that were parsed. A match's line is its first.
fn record(path: &str, saved: &str, text: &str, names: &[&str], hit: &Hit) -> Value {
    let range = extent(hit.node, text);
    let line_start = text[..range.start].rfind('\n').map_or(0, |end| end + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    let [start, end] = [range.start, range.end]
        .map(|at| bytecount::num_chars(&line.as_bytes()[..line.len().min(at - line_start)]));
    let captures = (names.iter().zip(&hit.captures))
        .filter(|(name, _)| !name.starts_with('_'))
        .map(|(name, nodes)| ((*name).into(), saved[span(nodes, text)].into()));
    let values: [Value; 7] = [
        path.into(),
        (hit.node.start_position().row + 1).into(),
        line.into(),
        start.into(),
        end.into(),
        saved[range].into(),
        Value::Dict(captures.collect()),
    ];
    Value::record(MATCH_FIELDS.into_iter().chain(CODE_FIELDS).zip(values))
}
