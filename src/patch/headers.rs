//! The lines above a file's hunks in a unified diff: git's own, and `---` with `+++`.

use super::unified::DiffReader;
use super::{FileDiff, FileOperation, HeaderStyle, Malformed};

const NO_FILE: &str = "/dev/null";
/// Git's id for an empty file.
const EMPTY: &str = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
/// What is done to a file that lacks its old side, and to one that lacks its new side.
const LACKING: [FileOperation; 2] = [FileOperation::Create, FileOperation::Delete];
const DISAGREEING: &str = "a header whose lines do not agree";

/// A name without its first `count` folders, as `-p` gives it.
pub fn strip(name: &str, count: usize) -> Option<&str> {
    (0..count).try_fold(name, |name, _| Some(name.split_once('/')?.1))
}

/// The bytes of a name that git has put in C's quotes, given without the quotes.
pub fn unquote(mut quoted: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    loop {
        let (byte, rest) = match quoted {
            [] => return bytes,
            [
                b'\\',
                a @ b'0'..=b'3',
                b @ b'0'..=b'7',
                c @ b'0'..=b'7',
                rest @ ..,
            ] => ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), rest),
            [b'\\', letter, rest @ ..] => {
                let control = (7..).zip(b"abtnvfr").find(|(_, known)| *known == letter);
                (control.map_or(*letter, |(code, _)| code), rest)
            }
            [byte, rest @ ..] => (*byte, rest),
        };
        bytes.push(byte);
        quoted = rest;
    }
}

/// Where the two names of `diff --git` part. With spaces in them, they are told apart by being alike.
fn halves(names: &str) -> Option<[&str; 2]> {
    let middle = names.len() / 2;
    let at = match names.matches(' ').count() {
        1 => names.find(' '),
        _ if names.as_bytes().get(middle) == Some(&b' ') => Some(middle),
        _ => names.find(" \"").or_else(|| names.find(" b/")),
    }?;
    Some([&names[..at], &names[at + 1..]])
}

/// Where a time starts that has spaces before it in place of a tab.
fn time_in(text: &str) -> Option<usize> {
    let is_a_time = |at: &usize| {
        let shape = text.bytes().skip(*at).take(15);
        let shape = shape.map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
        shape.eq(*b" 0000-00-00 00:")
    };
    text.match_indices(' ').map(|(at, _)| at).find(is_a_time)
}

impl<'a> DiffReader<'_, 'a> {
    fn name(&self, text: &str) -> Result<String, Malformed> {
        match text.strip_prefix('"').and_then(|it| it.strip_suffix('"')) {
            None => Ok(text.to_owned()),
            Some(quoted) => String::from_utf8(unquote(quoted.as_bytes()))
                .map_err(|_| self.malformed("the file's name is not UTF-8; use `git apply`")),
        }
    }

    /// Reads from `diff --git` to the first hunk.
    pub(super) fn git_header(&mut self, names: &str) -> Result<FileDiff<'a>, Malformed> {
        let [old, new] = halves(names.trim_end()).unwrap_or_default();
        let mut diff = FileDiff {
            header: HeaderStyle::Git,
            names: [self.name(old)?, self.name(new)?],
            ..FileDiff::default()
        };
        let given = diff.names.clone();
        self.at += 1;
        let start = self.at;
        while self.git_line(&mut diff)? {
            self.at += 1;
        }
        let (operation, has_names) = (diff.operation, self.has_names());
        let mut agrees = self.is_as_git_writes(start, operation);
        if has_names {
            self.names(&mut diff)?;
        }
        let has_hunks = self.line().starts_with("@@");
        let is_told = has_hunks && !operation.has_two_files();
        self.odd_if(
            !is_told && (old.contains(' ') || new.contains(' ')),
            "a space in a name that only `diff --git` gives",
        );
        // GNU patch takes these two ids for a missing file and an empty one.
        for (id, lacking) in diff
            .ids
            .into_iter()
            .zip(LACKING)
            .filter(|it| !it.0.is_empty())
        {
            agrees &= operation == lacking || !id.trim_matches('0').is_empty();
            agrees &= !(has_hunks && EMPTY.starts_with(id));
        }
        agrees &= diff.names == given && has_names == has_hunks;
        self.odd_if(!agrees, DISAGREEING);
        Ok(diff)
    }

    /// Whether the header's lines since `start` come in their pairs, and `/dev/null` follows where it must.
    fn is_as_git_writes(&self, start: usize, operation: FileOperation) -> bool {
        let count = |word: &str| {
            (start..self.at)
                .filter(|at| self.line_at(*at).starts_with(word))
                .count()
        };
        let pairs = [
            ["old mode", "new mode"],
            ["rename from", "rename to"],
            ["copy from", "copy to"],
        ];
        let operations = ["new file", "deleted file", "rename from", "copy from"];
        let says_so = |side: usize| {
            self.line_at(self.at + side)[4..].starts_with(NO_FILE) == (operation == LACKING[side])
        };
        pairs
            .iter()
            .all(|[first, second]| count(first) == count(second))
            && operations.into_iter().map(count).sum::<usize>() <= 1
            && (!self.has_names() || (0..2).all(says_so))
    }

    /// Takes in the line if it belongs to git's header. Returns whether it does.
    fn git_line(&mut self, diff: &mut FileDiff<'a>) -> Result<bool, Malformed> {
        let line = self.line().trim_end();
        let after = |start: &str| line.strip_prefix(start);
        let mode = |text: &str| match text {
            "120000" | "160000" => Err(self.malformed(
                "links and submodules cannot be patched; leave this file out, or use `git apply`",
            )),
            _ => (u32::from_str_radix(text, 8).ok())
                .filter(|mode| mode & !0o777 == 0o100_000)
                .ok_or_else(|| self.malformed("a mode must be 100644 or 100755")),
        };
        if let Some(text) = after("old mode ") {
            diff.modes[0] = Some(mode(text)?);
        } else if let Some(text) = after("new mode ") {
            diff.modes[1] = Some(mode(text)?);
        } else if let Some(text) = after("new file mode ") {
            (diff.operation, diff.modes[1]) = (FileOperation::Create, Some(mode(text)?));
        } else if let Some(text) = after("deleted file mode ") {
            (diff.operation, diff.modes[0]) = (FileOperation::Delete, Some(mode(text)?));
        } else if let Some(text) = after("index ") {
            let (ids, both) = text.split_once(' ').unwrap_or((text, ""));
            diff.ids = ids.split_once("..").unwrap_or_default().into();
            if !both.is_empty() {
                let both = Some(mode(both)?);
                self.odd_if(diff.modes != [None; 2], "a mode that is given twice");
                diff.modes = diff.modes.map(|own| own.or(both));
            }
            let is_hex = |id: &&str| {
                (1..=40).contains(&id.len())
                    && id.bytes().all(|it| b"0123456789abcdef".contains(&it))
            };
            self.odd_if(!diff.ids.iter().all(is_hex), "an odd `index` line");
        } else {
            let moves = [
                ("rename from ", FileOperation::Rename, 0),
                ("rename to ", FileOperation::Rename, 1),
                ("copy from ", FileOperation::Copy, 0),
                ("copy to ", FileOperation::Copy, 1),
            ];
            let Some((start, operation, side)) = moves.iter().find(|it| line.starts_with(it.0))
            else {
                return Ok(after("similarity index ")
                    .or(after("dissimilarity index "))
                    .is_some());
            };
            diff.operation = *operation;
            diff.names[*side] =
                ["a/", "b/"][*side].to_owned() + &self.name(&line[start.len()..])?;
        }
        Ok(true)
    }

    pub(super) fn has_names(&self) -> bool {
        self.line().starts_with("--- ") && self.line_at(self.at + 1).starts_with("+++ ")
    }

    /// Reads `---` and `+++`.
    pub(super) fn names(&mut self, diff: &mut FileDiff<'a>) -> Result<(), Malformed> {
        let is_moved = diff.operation.has_two_files();
        let mut lacking = None;
        for (side, operation) in LACKING.into_iter().enumerate() {
            let text = &self.line()[4..];
            let end = text.find('\t').or_else(|| time_in(text));
            let (name, stamp) = text.split_at(end.unwrap_or(text.len()));
            let is_spaced = !stamp.starts_with('\t') && text.contains(' ');
            self.odd_if(
                is_spaced || name != name.trim(),
                "a space in a name, with no tab after it",
            );
            let name = self.name(name.trim())?;
            // `diff -N` gives a missing file the time 0, in the local zone.
            let time = stamp.trim();
            let is_epoch = time.starts_with("1970-01-01 ") || time.starts_with("1969-12-31 ");
            let hunk = self.line_at(self.at + 2 - side);
            let is_absent = is_epoch && hunk.contains([" -0,0 ", " +0,0 "][side]);
            let is_utc = time.replace(".000000000", "") == "1970-01-01 00:00:00 +0000";
            let is_near =
                (time.contains("1970") || time.contains("1969")) && !time.starts_with('2');
            self.odd_if(
                is_near && !(is_absent && is_utc) && name != NO_FILE,
                "a time near 1970",
            );
            if name == NO_FILE || is_absent {
                diff.operation = operation;
            }
            match &*name {
                NO_FILE if lacking.is_some() => {
                    return Err(self.malformed("both names are /dev/null"));
                }
                NO_FILE => lacking = Some(side),
                _ if is_moved => self.odd_if(name != diff.names[side], DISAGREEING),
                _ => diff.names[side] = name,
            }
            diff.stamps[side] = stamp;
            self.at += 1;
        }
        if let Some(side) = lacking.filter(|side| diff.names[*side].is_empty()) {
            diff.names[side] = diff.names[1 - side].clone();
        }
        Ok(())
    }
}
