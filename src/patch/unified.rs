//! Reads unified diffs, with any text around them.
//!
//! Models miscount, so a hunk's lines say where it ends, and its counts only settle what they leave open:
//!
//! ```text
//! @@ -1,9 +1,9 @@      wrong: the hunk has two lines on each side
//!  a
//! -b
//! +c
//!                      context if the counts ask for it, and otherwise a gap
//! --- a/next           no removed line, since `+++` and `@@` follow
//! +++ b/next
//! @@ -1 +1 @@
//! ```

use super::{
    FileDiff, Hunk, HunkLine, Malformed, PatchSet, STRAY, Sign, UNSIGNED, is_stray, without_cr,
};

/// The line under the last hunk of a mail.
const SIGNATURE: &str = "-- ";

pub struct DiffReader<'l, 'a> {
    lines: &'l [&'a str],
    /// The index of the next line.
    pub at: usize,
    oddity: Option<&'static str>,
}

pub fn parse<'a>(lines: &[&'a str]) -> Result<PatchSet<'a>, Malformed> {
    let mut reader = DiffReader {
        lines,
        at: 0,
        oddity: None,
    };
    let (mut files, mut commit) = (Vec::<FileDiff>::new(), 0);
    while reader.at < lines.len() {
        let (start, line) = (reader.at, reader.line());
        let mut diff = FileDiff::default();
        if let Some(names) = line.strip_prefix("diff --git ") {
            diff = reader.git_header(names)?;
        } else if reader.opens_a_file(start) {
            reader.names(&mut diff)?;
        } else {
            commit += usize::from(opens_a_commit(line));
            reader.pass_over(line)?;
            // Above its first file, a commit's message may say anything.
            if files.last().is_some_and(|last| last.commit == commit) && is_stray(line) {
                return Err(Malformed::at(start, STRAY));
            }
            continue;
        }
        let has_cr = lines[start..reader.at].iter().any(|it| it.ends_with('\r'));
        reader.odd_if(has_cr, "CRLF in a header");
        reader.body(&mut diff)?;
        files.push(FileDiff { commit, ..diff });
    }
    Ok(PatchSet {
        files,
        oddity: reader.oddity,
    })
}

fn opens_a_commit(line: &str) -> bool {
    let rest = line.strip_prefix("From ").or(line.strip_prefix("commit "));
    let id = rest.and_then(|rest| rest.split_whitespace().next());
    id.is_some_and(|id| id.len() >= 7 && id.bytes().all(|it| it.is_ascii_hexdigit()))
}

/// The starts and the counts in `@@ -1,2 +3,4 @@`, and what follows that.
pub fn ranges(line: &str) -> Option<([usize; 2], [usize; 2], &str)> {
    let number = |text: &str| text.parse::<u32>().ok().filter(|_| !text.starts_with('+'));
    let range = |text: &str| {
        let (start, count) = text.split_once(',').unwrap_or((text, "1"));
        Some((number(start)? as usize, number(count)? as usize))
    };
    let (both, heading) = line.strip_prefix("@@ -")?.split_once(" @@")?;
    let (old, new) = both.split_once(" +")?;
    let (old, new) = (range(old)?, range(new)?);
    Some(([old.0, new.0], [old.1, new.1], heading))
}

impl<'a> DiffReader<'_, 'a> {
    pub fn line_at(&self, index: usize) -> &'a str {
        without_cr(self.lines.get(index).unwrap_or(&""))
    }

    pub fn line(&self) -> &'a str {
        self.line_at(self.at)
    }

    pub fn odd_if(&mut self, is_odd: bool, oddity: &'static str) {
        self.oddity = self.oddity.or(is_odd.then_some(oddity));
    }

    pub fn malformed(&self, problem: &str) -> Malformed {
        Malformed::at(self.at, problem)
    }

    fn opens_a_file(&self, index: usize) -> bool {
        let mut starts = (index..).zip(["--- ", "+++ ", "@@"]);
        starts.all(|(index, start)| self.line_at(index).starts_with(start))
    }

    /// Skips a line of other text, unless it is a change that would be lost.
    fn pass_over(&mut self, line: &str) -> Result<(), Malformed> {
        if line.starts_with("@@") {
            let problem =
                "a hunk must follow the lines `--- a/FILE` and `+++ b/FILE`, or another hunk";
            return Err(self.malformed(problem));
        } else if line == "***************" || line.starts_with("diff --cc ") {
            return Err(self.malformed("this diff is not unified; make it with `diff -u`"));
        } else if line.starts_with("Binary files ") && line.ends_with(" differ") {
            let problem =
                "the binary file's content is missing; make the patch with `git diff --binary`";
            return Err(self.malformed(problem));
        } else if self.has_names() {
            return Err(Malformed::at(
                self.at + 2,
                "expected a hunk, which starts with `@@`",
            ));
        }
        // GNU patch also finds diffs that are indented, and those of `diff` and `diff -e`.
        let text = line.trim_start_matches([' ', '\t', 'X']);
        let starts = [
            "*** ",
            "--- ",
            "- --- ",
            "+++ ",
            "@@ ",
            "diff --git ",
            "Index:",
            "Prereq:",
            "index ",
        ];
        let is_a_command = text.starts_with(|c: char| c.is_ascii_digit())
            && text
                .trim_end()
                .chars()
                .all(|c| "0123456789,acdi".contains(c));
        let is_odd = is_a_command || text == "." || starts.iter().any(|it| text.starts_with(it));
        self.odd_if(is_odd, "text that `patch` may take for a diff");
        self.at += 1;
        Ok(())
    }

    fn body(&mut self, diff: &mut FileDiff<'a>) -> Result<(), Malformed> {
        if self.line() == "GIT binary patch" {
            let rest = (self.at + 1..self.lines.len()).map(|index| self.line_at(index));
            let data = Vec::from_iter(rest.take_while(|line| !line.is_empty()));
            self.at += 1 + data.len();
            diff.binary = Some(data);
            self.odd_if(true, "a binary file");
            return Ok(());
        }
        loop {
            let mut rest = self.at..self.lines.len();
            let next = rest.find(|index| !self.line_at(*index).is_empty());
            let Some(next) = next.filter(|index| self.line_at(*index).starts_with("@@")) else {
                break;
            };
            self.odd_if(next > self.at, "an empty line before a hunk");
            self.at = next;
            diff.hunks.push(self.hunk()?);
        }
        if diff.hunks.is_empty() {
            self.expect_no_change(Gap::Ends)?;
            self.odd_if(diff.is_idle(), "a file without a hunk");
        }
        Ok(())
    }

    fn hunk(&mut self) -> Result<Hunk<'a>, Malformed> {
        let numbers = ranges(self.line());
        let is_crlf = self.lines[self.at].ends_with('\r');
        self.odd_if(
            numbers.is_none() || is_crlf,
            "an `@@` without numbers, or with CRLF",
        );
        self.at += 1;
        let mut hunk = Hunk {
            line: self.at,
            starts: numbers.map(|(starts, ..)| starts),
            heading: numbers.map_or("", |(.., heading)| heading),
            ..Hunk::default()
        };
        let (mut found, mut counted) = ([0, 0], None);
        while self.at < self.lines.len() && !self.opens_a_file(self.at) {
            let text = if is_crlf {
                self.line()
            } else {
                self.lines[self.at]
            };
            if let Some(last) = hunk.lines.last_mut().filter(|_| text.starts_with("\\ ")) {
                self.odd_if(text.len() < 12 || last.text.is_empty(), "an odd `\\` line");
                last.is_unended = true;
            } else if let Some(line) = HunkLine::parse(text, self.at) {
                found[0] += usize::from(line.sign != Sign::Added);
                found[1] += usize::from(line.sign != Sign::Removed);
                hunk.lines.push(line);
                if numbers.is_some_and(|(_, counts, _)| counts == found) {
                    counted = Some(hunk.lines.len());
                }
            } else {
                break;
            }
            self.at += 1;
        }
        let has_version = self.line().starts_with(|c: char| c.is_ascii_digit());
        let is_trailer = |line: &&HunkLine| match self.line_at(line.line - 1) {
            SIGNATURE => has_version || counted.is_some(),
            text => text.trim().is_empty() && !line.is_unended,
        };
        let length = hunk.lines.len() - hunk.lines.iter().rev().take_while(is_trailer).count();
        let is_signed = has_version && self.line_at(self.at - 1) == SIGNATURE;
        let counted = counted.filter(|it| *it >= length && !(is_signed && *it == hunk.lines.len()));
        // Without any other old line, an empty one is all that says where the hunk goes.
        let only_adds = hunk.lines[..length].iter().all(|it| it.sign == Sign::Added);
        let is_needed = |line: &HunkLine| {
            only_adds && self.line_at(line.line - 1) == " " && numbers.is_some_and(|it| it.1[0] > 0)
        };
        let kept =
            counted.unwrap_or(length + usize::from(hunk.lines.get(length).is_some_and(is_needed)));
        // Nothing but counts could tell other text from added lines that have lost their `+`.
        let is_adding =
            kept == hunk.lines.len() && hunk.lines.last().is_none_or(|it| it.sign == Sign::Added);
        if counted.is_none() && is_adding && !self.is_at_a_border() {
            return Err(self.malformed(UNSIGNED));
        }
        self.expect_no_change(if counted.is_some() {
            Gap::Ends
        } else {
            Gap::Continues
        })?;
        if let Some(first) = hunk.lines.get(kept) {
            self.at = first.line - 1;
        }
        hunk.lines.truncate(kept);
        hunk.is_miscounted = numbers.is_some() && counted.is_none();
        let is_closed = ["@@ ", "diff "]
            .iter()
            .any(|it| self.line().starts_with(it));
        hunk.needs_counts = self.at < self.lines.len() && !is_closed;
        self.vet(&hunk)?;
        Ok(hunk)
    }

    /// Whether the next line is one that usually follows a hunk.
    fn is_at_a_border(&self) -> bool {
        let starts = [
            "@@", "--- ", "diff ", "Index: ", "Only in ", "```", "~~~", "</", "*** ", "EOF",
        ];
        let line = self.line();
        line.is_empty() || opens_a_commit(line) || starts.iter().any(|it| line.starts_with(it))
    }

    fn vet(&mut self, hunk: &Hunk) -> Result<(), Malformed> {
        let is_idle = hunk.lines.iter().all(|line| line.sign == Sign::Context);
        self.odd_if(is_idle, "a hunk that changes nothing");
        for (side, lines) in [hunk.before(), hunk.after()].iter().enumerate() {
            let starts_at_zero = hunk.starts.is_some_and(|starts| starts[side] == 0);
            self.odd_if(starts_at_zero && !lines.is_empty(), "a hunk at line 0");
            if let Some(early) = lines.iter().rev().skip(1).find(|line| line.is_unended) {
                let problem = "only a file's last line can have no newline";
                return Err(Malformed::at(early.line, problem));
            }
        }
        Ok(())
    }

    /// A line that has lost its sign would end its hunk, and the changes after it would pass for other text.
    fn expect_no_change(&self, gap: Gap) -> Result<(), Malformed> {
        for index in self.at..self.lines.len() {
            let line = self.line_at(index);
            let is_apart = line.is_empty() || self.line_at(index - 1).is_empty();
            if ["diff ", "```"].iter().any(|it| line.starts_with(it))
                || opens_a_commit(line)
                || self.opens_a_file(index)
                || line == SIGNATURE
                || (line.starts_with("@@") && index == self.at)
                || (is_apart && gap == Gap::Ends)
            {
                break;
            }
            if line.starts_with(['+', '-']) || line.starts_with("@@") {
                return Err(self.malformed(match index == self.at {
                    true => "expected a hunk, which starts with `@@`",
                    false => UNSIGNED,
                }));
            }
        }
        Ok(())
    }
}

/// What an empty line does to the text after a hunk.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Gap {
    /// The counts were right, so what comes after it is surely no part of the hunk.
    Ends,
    Continues,
}
