//! Adds and removes the members of a collection in brackets, which all three formats write alike.
//!
//! Each member owns the comma after it, and its line if it is alone there. So to add `c` here, `b` is given a
//! comma, and the new line goes after the comment. It has no comma of its own, since `b` had none.
//!
//! ```text
//! [                 [
//!   a,                a,
//!   b // why          b, // why
//! ]                   c
//!                   ]
//! ```

use std::ops::Range;

use super::sheet::{Addition, Alteration, Sheet};
use super::tree::Node;
use crate::tools::Result;

#[derive(Clone, Copy, PartialEq)]
pub enum Comments {
    /// `//` and `/* */`.
    Slashes,
    Hash,
}

impl Comments {
    /// The length of the comment that starts the text.
    fn length(self, text: &str) -> Option<usize> {
        match self {
            Self::Slashes if text.starts_with("/*") => text[2..].find("*/").map(|end| end + 4),
            Self::Slashes if !text.starts_with("//") => None,
            Self::Hash if !text.starts_with('#') => None,
            _ => Some(text.find('\n').unwrap_or(text.len())),
        }
    }

    /// The first byte from `at` on that is neither white space nor in a comment.
    pub fn skip(self, text: &str, at: usize) -> usize {
        let mut rest = text[at..].trim_start();
        while let Some(length) = self.length(rest) {
            rest = rest[length..].trim_start();
        }
        text.len() - rest.len()
    }

    /// The end of the line, if only comments come between it and `at`.
    fn line_end(self, sheet: &Sheet, mut at: usize) -> Option<usize> {
        loop {
            at = sheet.after_blanks(at);
            match self.length(&sheet.text[at..]) {
                Some(length) => at += length,
                None => return sheet.text[at..].starts_with('\n').then_some(at),
            }
        }
    }
}

pub struct Brackets {
    /// From the opening bracket to after the closing one.
    pub span: Range<usize>,
    pub members: Vec<Range<usize>>,
    pub comments: Comments,
    /// What goes between members on one line, if these do not show it.
    pub comma: &'static str,
}

/// The text of an addition, from the member that it is next to and its indentation if it starts a line.
pub type Render<'r> = dyn Fn(&Sheet, &Addition, Option<usize>, Option<&str>) -> Result<String> + 'r;

impl Brackets {
    pub fn of(node: &Node, comments: Comments) -> Self {
        Self {
            span: node.content..node.span.end,
            members: node.members().iter().map(|member| member.span()).collect(),
            comments,
            comma: ", ",
        }
    }

    fn comma_after(&self, text: &str, member: usize) -> Option<usize> {
        let next = self.comments.skip(text, self.members[member].end);
        text[next..].starts_with(',').then_some(next)
    }

    /// Where a member ends, with its comma if that is on the same line.
    fn end_of(&self, text: &str, member: usize) -> usize {
        let end = self.members[member].end;
        let comma = self.comma_after(text, member);
        comma
            .filter(|&comma| !text[end..comma].contains('\n'))
            .map_or(end, |comma| comma + 1)
    }

    pub fn alter(&self, sheet: &mut Sheet, change: &Alteration, render: &Render) -> Result<()> {
        let text = sheet.text;
        self.remove(sheet, change);
        let Some(first) = change.first_kept() else {
            return self.fill(sheet, &change.added, render);
        };
        let count = self.members.len();
        let last = change.kept_before(count).unwrap_or(first);
        let has_last_comma = self.comma_after(text, count - 1).is_some();
        let comma = match &self.members[..] {
            [one, two, ..] if &text[one.end..two.start] == "," => ",",
            [_, _, ..] => ", ",
            _ => self.comma,
        };
        // Whether the last member that stays must end in a comma.
        let mut needs_comma = has_last_comma;
        let mut lines = Vec::new();
        for (previous, run) in change.runs() {
            let neighbour = previous.unwrap_or(first);
            let span = &self.members[neighbour];
            let indent = sheet
                .starts_line(span.start)
                .then(|| sheet.indent(span.start));
            let after = previous.map_or(self.span.start + 1, |it| self.end_of(text, it));
            let line_end = indent.and_then(|_| self.comments.line_end(sheet, after));
            for (index, addition) in run.iter().enumerate() {
                let new = render(sheet, addition, Some(neighbour), indent)?;
                let gap = match indent {
                    Some(indent) => sheet.new_line(indent)?,
                    None => comma[1..].to_owned(),
                };
                let is_last = previous == Some(last)
                    && index + 1 == run.len()
                    && change
                        .added
                        .last()
                        .is_some_and(|it| it.before == addition.before);
                match (line_end, previous) {
                    (Some(at), _) => {
                        needs_comma |= previous == Some(last);
                        let comma = if is_last && !has_last_comma { "" } else { "," };
                        lines.push((at, format!("{gap}{new}{comma}")));
                    }
                    (None, Some(_)) => sheet.insert(span.end, format!(",{gap}{new}")),
                    (None, None) => sheet.insert(span.start, format!("{new},{gap}")),
                }
            }
        }
        match self.comma_after(text, last) {
            Some(comma) if !needs_comma => sheet.delete(comma..comma + 1),
            None if needs_comma => sheet.insert(self.members[last].end, ","),
            _ => {}
        }
        lines
            .into_iter()
            .for_each(|(at, line)| sheet.insert(at, line));
        Ok(())
    }

    /// Adds lines after the comments of a collection that has nothing else.
    fn fill(&self, sheet: &mut Sheet, added: &[Addition], render: &Render) -> Result<()> {
        let at = sheet.text[..self.span.end - 1].trim_end().len();
        let (outer, last) = (sheet.indent(self.span.start), sheet.indent(at));
        let indent = if last.len() > outer.len() {
            last.to_owned()
        } else {
            format!("{outer}  ")
        };
        let at = self.comments.line_end(sheet, at).unwrap_or(at);
        for (index, addition) in added.iter().enumerate() {
            let comma = if index == 0 { "" } else { "," };
            let new = render(sheet, addition, None, Some(&indent))?;
            sheet.insert(at, format!("{comma}{}{new}", sheet.new_line(&indent)?));
        }
        Ok(())
    }

    fn remove(&self, sheet: &mut Sheet, change: &Alteration) {
        let (text, count) = (sheet.text, self.members.len());
        let mut deletions = Vec::new();
        let mut next = 0;
        while let Some(skipped) = change.removed[next..]
            .iter()
            .position(|is_removed| *is_removed)
        {
            // Neighbours on one line go together.
            let mut last = next + skipped;
            let start = self.members[last].start;
            while last + 1 < count
                && change.removed[last + 1]
                && !text[self.members[last].end..self.members[last + 1].start].contains('\n')
            {
                last += 1;
            }
            next = last + 1;
            let end = self.end_of(text, last);
            let (before, after) = (sheet.before_blanks(start), sheet.after_blanks(end));
            deletions.push(match self.comments.line_end(sheet, end) {
                Some(line_end) if sheet.starts_line(start) => before..line_end + 1,
                None if next < count || sheet.starts_line(start) => start..after,
                _ => before..end,
            });
            if let Some(comma) = self.comma_after(text, last).filter(|comma| *comma >= end) {
                deletions.push(comma..comma + 1);
            }
        }
        let inside = self.span.start + 1..self.span.end - 1;
        let gap_starts = [inside.start]
            .into_iter()
            .chain(deletions.iter().map(|it| it.end));
        let gap_ends = deletions.iter().map(|it| it.start).chain([inside.end]);
        let is_blank = |(start, end): (usize, usize)| {
            text.get(start..end).is_none_or(|gap| gap.trim().is_empty())
        };
        if gap_starts.zip(gap_ends).all(is_blank) {
            return sheet.delete(inside);
        }
        deletions.into_iter().for_each(|range| sheet.delete(range));
        // A line that the bracket or another member shares does not go.
        let goes_whole = |index: usize| {
            let end = self.end_of(text, index);
            !change.removed[index] || self.comments.line_end(sheet, end).is_some()
        };
        if (0..count).all(goes_whole) {
            sheet.close_gaps(&self.members, &change.removed);
        }
    }
}
