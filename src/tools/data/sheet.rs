//! [`Sheet`]: a file's text, and the splices that an edit makes in it.
//!
//! The formats see every line end as `\n`, the last one included. [`Sheet::spliced`] goes back to the text as
//! it was, in which a new line ends as its neighbour does.

use std::borrow::Cow;
use std::ops::Range;

use super::tree::{Member, Node, Step, Tally};
use crate::base::{ToolError, Value};
use crate::tools::Result;

/// How a format writes. `trail` leads from the root to `node`.
pub trait Notation {
    /// Writes `new` in the place of `node`.
    fn replace(&self, sheet: &mut Sheet, trail: &[Step], node: &Node, new: &Value) -> Result<()>;

    /// Adds members to a collection, and removes some.
    fn alter(
        &self,
        sheet: &mut Sheet,
        trail: &[Step],
        node: &Node,
        change: &Alteration,
    ) -> Result<()>;

    /// Whether this text, without quotes, is a date.
    fn is_date(&self, text: &str) -> bool;

    /// Whether `new` can be written where `node` is. If not, its key is better removed and added again, along with
    /// the other changes to its table.
    fn can_replace(&self, _node: &Node, _new: &Value) -> bool {
        true
    }

    /// Whether the members of this collection can be made those of `new` one by one.
    fn can_alter(&self, _trail: &[Step], _node: &Node, _new: &Value) -> bool {
        true
    }
}

/// If it adds anything to a collection that has members, it keeps one of them, but in a TOML table of lines.
pub struct Alteration {
    /// For each member.
    pub removed: Vec<bool>,
    /// In order.
    pub added: Vec<Addition>,
}

#[derive(Clone)]
pub struct Addition {
    /// The member before which it goes, or their count.
    pub before: usize,
    pub key: Option<Value>,
    pub value: Value,
}

impl Alteration {
    pub fn of(node: &Node) -> Self {
        Self {
            removed: vec![false; node.members().len()],
            added: Vec::new(),
        }
    }

    /// The members of `node` that are removed.
    pub fn gone<'t>(&self, node: &'t Node) -> impl Iterator<Item = &'t Member> {
        let members = node.members().iter().zip(&self.removed);
        members.filter_map(|(member, is_removed)| is_removed.then_some(member))
    }

    /// The nearest member before this place that stays.
    pub fn kept_before(&self, place: usize) -> Option<usize> {
        self.removed[..place]
            .iter()
            .rposition(|is_removed| !is_removed)
    }

    pub fn first_kept(&self) -> Option<usize> {
        self.removed.iter().position(|is_removed| !is_removed)
    }

    /// The additions that go to one place, with the member that they follow.
    pub fn runs(&self) -> impl Iterator<Item = (Option<usize>, &[Addition])> {
        (self.added.chunk_by(|a, b| a.before == b.before))
            .map(|run| (self.kept_before(run[0].before), run))
    }
}

pub struct Sheet<'a> {
    pub text: &'a str,
    pub tally: &'a Tally<'a>,
    splices: Vec<(Range<usize>, String)>,
    last: Vec<(Range<usize>, String)>,
}

/// The text with `\n` for each CRLF and lone CR.
pub fn with_newlines(text: &str) -> Cow<'_, str> {
    match text.contains('\r') {
        true => text.replace("\r\n", "\n").replace('\r', "\n").into(),
        false => text.into(),
    }
}

/// The first line end from `at` on, or else the last one.
pub fn ending_near(text: &str, at: usize) -> &'static str {
    let next = text[at..].find(['\r', '\n']).map(|found| at + found);
    match next.or_else(|| text.rfind(['\r', '\n'])) {
        Some(at) if text[at..].starts_with("\r\n") || text[..=at].ends_with("\r\n") => "\r\n",
        Some(at) if text[at..].starts_with('\r') => "\r",
        _ => "\n",
    }
}

pub const BLANKS: [char; 2] = [' ', '\t'];

/// Whether a line looks like a comment, in any of the formats.
fn is_comment(line: &str) -> bool {
    line.trim_start_matches(BLANKS).starts_with(['#', '/', '*'])
}

impl<'a> Sheet<'a> {
    pub fn new(text: &'a str, tally: &'a Tally<'a>) -> Self {
        Self {
            text,
            tally,
            splices: Vec::new(),
            last: Vec::new(),
        }
    }

    pub fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |end| end + 1)
    }

    /// Where the line's `\n` is.
    pub fn line_end(&self, at: usize) -> usize {
        self.text[at..]
            .find('\n')
            .map_or(self.text.len(), |length| at + length)
    }

    pub fn next_line(&self, at: usize) -> usize {
        self.text.len().min(self.line_end(at) + 1)
    }

    pub fn column(&self, at: usize) -> usize {
        at - self.line_start(at)
    }

    /// Where the blanks before `at` start.
    pub fn before_blanks(&self, at: usize) -> usize {
        self.text[..at].trim_end_matches(BLANKS).len()
    }

    /// Where the blanks from `at` on end.
    pub fn after_blanks(&self, at: usize) -> usize {
        self.text.len() - self.text[at..].trim_start_matches(BLANKS).len()
    }

    /// Whether only blanks come before `at` on its line.
    pub fn starts_line(&self, at: usize) -> bool {
        let before = &self.text[..self.before_blanks(at)];
        before.is_empty() || before.ends_with('\n')
    }

    /// The blanks that start the line of `at`.
    pub fn indent(&self, at: usize) -> &'a str {
        let start = self.line_start(at);
        &self.text[start..self.after_blanks(start)]
    }

    /// A line end and an indentation. They are charged, since they make a text far larger than its value.
    pub fn new_line(&self, indent: &str) -> Result<String> {
        self.tally.keep(4 * indent.len())?;
        Ok(format!("\n{indent}"))
    }

    /// Splices at one place apply in the order in which they were made.
    pub fn splice(&mut self, range: Range<usize>, new: impl Into<String>) {
        self.splices.push((range, new.into()));
    }

    pub fn insert(&mut self, at: usize, new: impl Into<String>) {
        self.splice(at..at, new);
    }

    /// As [`Sheet::insert`], but after all that that puts in the same place. A TOML header must not take in
    /// the pairs that are added to the table before it.
    pub fn insert_last(&mut self, at: usize, new: String) {
        self.last.push((at..at, new));
    }

    pub fn delete(&mut self, range: Range<usize>) {
        self.splice(range, "");
    }

    /// Deletes every line that the range touches.
    pub fn delete_lines(&mut self, range: Range<usize>) {
        self.delete(self.line_start(range.start)..self.next_line(range.end));
    }

    /// Deletes the empty lines that parted removed members from the others, so that none is left doubled, first
    /// or last. Those beside a comment stay, or it would seem to be about another member.
    pub fn close_gaps(&mut self, members: &[Range<usize>], removed: &[bool]) {
        let text = self.text;
        let mut next = 0;
        for run in removed.chunk_by(|a, b| a == b) {
            let (first, own) = (next, &members[next..next + run.len()]);
            next += run.len();
            if !run[0] || !own.iter().all(|it| self.starts_line(it.start)) {
                continue;
            }
            for pair in own.windows(2) {
                let gap = self.next_line(pair[0].end)..self.line_start(pair[1].start);
                if text.get(gap.clone()).is_some_and(|it| it.trim().is_empty()) {
                    self.delete(gap);
                }
            }
            let start = self.line_start(own[0].start);
            let end = self.next_line(own[own.len() - 1].end);
            let (above, below) = (&text[..start], &text[end..]);
            let is_last = next == members.len();
            if first > 0 {
                // Empty lines can be the end of YAML's `|+` text.
                let floor = self.next_line(members[first - 1].end);
                let gap = floor.max(above.trim_end_matches('\n').len() + 1)..start;
                let is_spare = below.starts_with('\n') || is_last && !is_comment(below);
                if is_spare && !gap.is_empty() {
                    self.delete(gap);
                }
            } else if (start == 0 || !is_last) && !above.lines().next_back().is_some_and(is_comment)
            {
                self.delete(end..text.len() - below.trim_start_matches('\n').len());
            }
        }
    }

    pub fn is_untouched(&self) -> bool {
        self.splices.is_empty() && self.last.is_empty()
    }

    /// The new text, from the one that has the file's own line ends. Deletions may overlap.
    pub fn spliced(mut self, saved: &str) -> Result<String> {
        let crlfs = saved.match_indices("\r\n").enumerate();
        let crlfs = Vec::from_iter(crlfs.map(|(earlier, (at, _))| at - earlier));
        let in_saved = |at: usize| at + crlfs.partition_point(|crlf| *crlf < at);
        self.splices.append(&mut self.last);
        self.splices
            .sort_by_key(|(range, _)| (range.start, range.end));
        let (mut out, mut done) = (String::new(), 0);
        for (range, new) in &self.splices {
            self.tally.keep(4 * new.len())?;
            let start = in_saved(range.start).max(done);
            out += &saved[done..start];
            // Lines that are put between two others take after the one above.
            let is_between = range.is_empty() && saved[..start].ends_with(['\n', '\r']);
            match new.contains('\n') {
                true => {
                    out += &new.replace('\n', ending_near(saved, start - usize::from(is_between)))
                }
                false => out += new,
            }
            done = in_saved(range.end).max(start);
        }
        Ok(out + &saved[done..])
    }
}

/// The error for a layout that no splice suits.
pub fn unwritable() -> ToolError {
    ToolError::value(
        "the text there is laid out in a way that cannot be changed by key; use edit_file",
    )
    .with_code("unsafe-edit")
}
