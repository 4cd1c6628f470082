//! A [`Plan`] as a diff in git's format, which `git apply` accepts.
//!
//! The diff is always UTF-8. A file that is not gets a binary patch, and if it is text in another
//! encoding, its hunks stand above that as comments, for people to read. A deleted file that
//! was never loaded gets a binary patch too, which names the old content by its id alone.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Write;

use super::{ChangeKind, Edit, Plan, binary};
use crate::base::hunks::{self, Patch};
use crate::base::{Budget, Stop, misleads, text};
use crate::workspace::names;
use crate::workspace::node::{Body, Node};

/// A larger file that is not UTF-8 is not decoded for people to read.
const LARGEST_DECODED: usize = 8 << 20;
const LINK_MODE: &str = "120000";

/// One side of a file's diff.
struct Side<'a> {
    path: &'a str,
    mode: &'static str,
    body: Body,
}

impl<'a> Side<'a> {
    fn of(path: &'a str, node: &'a Node) -> Option<Self> {
        let (mode, body) = match node {
            Node::File(file) if file.mode.is_some_and(|mode| mode & 0o100 != 0) => {
                ("100755", file.body.clone())
            }
            Node::File(file) => ("100644", file.body.clone()),
            Node::Link(target) => (
                LINK_MODE,
                names::to_os(target).as_encoded_bytes().to_vec().into(),
            ),
            Node::Absent | Node::Dir(_) => return None,
        };
        Some(Self { path, mode, body })
    }
}

impl Plan {
    /// [`Plan::diff_within`] no limit. Its time and memory are in proportion to the plan's size.
    pub fn diff(&self) -> String {
        self.diff_within(&Budget::unlimited()).unwrap_or_default()
    }

    /// The changes as a diff that `git apply` accepts.
    ///
    /// Git has no form for an empty folder, and the old text of a file outside the read scope must not
    /// be shown, so each of those is only a comment.
    pub fn diff_within(&self, budget: &Budget) -> Result<String, Stop> {
        let renames: BTreeMap<&str, &Edit> = self
            .edits
            .iter()
            .filter_map(|edit| Some((&*self.renamed_from(edit)?.path, edit)))
            .collect();
        let mut out = Patch::new(budget);
        for change in self.changes() {
            budget.check()?;
            let Some(edit) = self.edit(&change.path) else {
                continue;
            };
            let path = edit.path.as_str();
            let source = self
                .renamed_from(edit)
                .filter(|source| renames[&*source.path].path == path)
                .unwrap_or(edit);
            match (
                Side::of(&source.path, &source.before),
                Side::of(path, &edit.after),
            ) {
                _ if renames.contains_key(path) => {}
                (None, None) => note(&mut out, path, &format!("an empty folder, {}", change.kind)),
                (Some(old), new) if !self.policy.may_read(old.path) => {
                    write_blind(&mut out, edit, change.kind, new.as_ref())?
                }
                (Some(old), Some(new)) if (old.mode == LINK_MODE) != (new.mode == LINK_MODE) => {
                    write_file(&mut out, Some(&old), None)?;
                    write_file(&mut out, None, Some(&new))?;
                }
                (Some(old), Some(new))
                    if (old.path, old.mode) == (new.path, new.mode)
                        && old.body.same_as(&new.body) =>
                {
                    note(&mut out, path, &edit.besides_content())
                }
                (old, new) => write_file(&mut out, old.as_ref(), new.as_ref())?,
            }
        }
        Ok(out.text)
    }

    /// The deletion that makes a rename together with this creation.
    fn renamed_from(&self, edit: &Edit) -> Option<&Edit> {
        let source = self.edit(&edit.after.file()?.moved_from(&edit.path)?.path)?;
        (matches!(edit.before, Node::Absent) && matches!(source.after, Node::Absent))
            .then_some(source)
    }
}

impl Edit {
    /// What changes, if git would see no difference.
    fn besides_content(&self) -> String {
        match [&self.before, &self.after].map(|node| node.file().and_then(|file| file.mode)) {
            [Some(old), Some(new)] if old != new => {
                format!("only its permissions change, from {old:o} to {new:o}")
            }
            _ => "only its time changes".to_owned(),
        }
    }
}

fn note(out: &mut Patch, path: &str, what: &str) {
    let _ = writeln!(out.text, "# {}: {what}", quoted("", path));
}

fn write_file(out: &mut Patch, old: Option<&Side<'_>>, new: Option<&Side<'_>>) -> Result<(), Stop> {
    let (Some(first), Some(last)) = (old.or(new), new.or(old)) else {
        return Ok(());
    };
    if old.zip(new).is_some() && first.body.same_as(&last.body) {
        write_header(out, old, new);
        return Ok(());
    }
    let gone = |out: &mut Patch| note(out, last.path, "not shown, since it has changed by now");
    if new.is_none() && first.body.is_unread() {
        match binary::streamed_id(&first.body, out.budget)? {
            Some(id) => {
                write_header(out, old, new);
                binary::write_patch(out, id, None)?;
            }
            None => gone(out),
        }
        return Ok(());
    }
    let unread = old.into_iter().chain(new).filter(|it| it.body.is_unread());
    out.make_room(unread.map(|side| side.body.size() as usize).sum())?;
    let [Ok(before), Ok(after)] = [old, new].map(|side| side.map(|it| it.body.bytes()).transpose())
    else {
        gone(out);
        return Ok(());
    };
    let (before, after) = (&*before.unwrap_or_default(), &*after.unwrap_or_default());
    let texts = as_text(before).zip(as_text(after));
    if texts.is_none() {
        write_comment(out, last.path, before, after)?;
    }
    write_header(out, old, new);
    if before == after {
        return Ok(());
    }
    let Some((before, after)) = texts else {
        let id = binary::blob_id(old.map(|_| before), out.budget)?;
        return binary::write_patch(out, id, new.map(|_| after));
    };
    for (marker, prefix, side) in [("---", "a/", old), ("+++", "b/", new)] {
        let name = side.map_or("/dev/null".into(), |side| quoted(prefix, side.path));
        // The tab tells `patch` where a name with spaces ends.
        let _ = writeln!(
            out.text,
            "{marker} {name}{}",
            if name.contains(' ') { "\t" } else { "" }
        );
    }
    hunks::write(out, "", before, after)
}

fn write_header(out: &mut Patch, old: Option<&Side<'_>>, new: Option<&Side<'_>>) {
    let (Some(first), Some(last)) = (old.or(new), new.or(old)) else {
        return;
    };
    let _ = writeln!(
        out.text,
        "diff --git {} {}",
        quoted("a/", first.path),
        quoted("b/", last.path)
    );
    let _ = match (old, new) {
        (None, _) => writeln!(out.text, "new file mode {}", last.mode),
        (_, None) => writeln!(out.text, "deleted file mode {}", first.mode),
        _ if first.mode != last.mode => {
            writeln!(out.text, "old mode {}\nnew mode {}", first.mode, last.mode)
        }
        _ => Ok(()),
    };
    if first.path != last.path {
        let _ = writeln!(
            out.text,
            "rename from {}\nrename to {}",
            quoted("", first.path),
            quoted("", last.path)
        );
    }
}

fn as_text(bytes: &[u8]) -> Option<&str> {
    simdutf8::basic::from_utf8(bytes)
        .ok()
        .filter(|_| memchr::memchr(0, bytes).is_none())
}

fn write_comment(out: &mut Patch, path: &str, before: &[u8], after: &[u8]) -> Result<(), Stop> {
    if let (Some(before), Some(after)) = (readable(before), readable(after)) {
        note(
            out,
            path,
            "not UTF-8, so the patch below is binary; as text, it is:",
        );
        hunks::write(out, "# ", &before, &after)?;
    }
    Ok(())
}

/// Text in any encoding, for people to read.
fn readable(bytes: &[u8]) -> Option<Cow<'_, str>> {
    match as_text(bytes) {
        None if bytes.len() <= LARGEST_DECODED => text::peek(bytes),
        text => text.map(Cow::Borrowed),
    }
}

/// Shows what the program put in a file outside the read scope, and nothing of what was there.
fn write_blind(
    out: &mut Patch,
    edit: &Edit,
    kind: ChangeKind,
    new: Option<&Side<'_>>,
) -> Result<(), Stop> {
    let appended = edit.appended();
    let content = new.and_then(|new| Some((new.mode, new.body.bytes().ok()?)));
    let (what, bytes) = match (&appended, &content) {
        (Some(more), _) => ("this is added at its end", &more[..]),
        (None, Some((LINK_MODE, bytes))) => ("it becomes a link to this", &**bytes),
        (None, Some((_, bytes))) if edit.after.file().is_some_and(|file| !file.keeps_old) => {
            ("this replaces all of it", &**bytes)
        }
        _ => {
            note(
                out,
                &edit.path,
                &format!("{kind}, and not shown since it is outside the read scope"),
            );
            return Ok(());
        }
    };
    note(
        out,
        &edit.path,
        &format!("{kind}; it is outside the read scope, and {what}:"),
    );
    let binary = || format!("({} bytes that are not text)\n", bytes.len()).into();
    out.lines("# ", "+", &readable(bytes).unwrap_or_else(binary))
        .map(drop)
}

/// A path as git writes it: in C's quotes if it holds a character that would break the line.
fn quoted(prefix: &str, path: &str) -> String {
    let name = names::to_os(path);
    let is_plain = |byte: u8| !byte.is_ascii_control() && !matches!(byte, b'"' | b'\\');
    if let Some(name) = name.to_str().filter(|name| {
        name.bytes().all(is_plain) && !name.contains(|c: char| misleads(c) || c.is_control())
    }) {
        return format!("{prefix}{name}");
    }
    let mut out = format!("\"{prefix}");
    for &byte in name.as_encoded_bytes() {
        if byte.is_ascii() && is_plain(byte) {
            out.push(char::from(byte));
        } else {
            let _ = write!(out, "\\{byte:03o}");
        }
    }
    out + "\""
}
