//! [`FilePatch`]: `git diff`'s output, split by file so that each can be held to the read scope.

use std::path::PathBuf;

use super::repository;
use crate::patch::unquote;

/// The part of a diff that is about one file.
#[derive(Debug, PartialEq, Eq)]
pub struct FilePatch {
    pub path: PathBuf,
    pub kind: &'static str,
    pub added: usize,
    pub removed: usize,
    pub patch: String,
}

/// Splits a diff that was made without renames. A line of content starts with a space, `+` or `-`,
/// so it cannot pass for a header.
pub fn split(diff: &[u8]) -> Vec<FilePatch> {
    let mut files: Vec<FilePatch> = Vec::new();
    let mut in_hunks = false;
    for line in diff
        .split_inclusive(|byte| *byte == b'\n')
        .filter(|line| !line.starts_with(b"* Unmerged path "))
    {
        if let Some(names) = line.strip_prefix(b"diff --git ") {
            let path = path_of(names.strip_suffix(b"\n").unwrap_or(names));
            files.push(FilePatch {
                path,
                kind: "modified",
                added: 0,
                removed: 0,
                patch: String::new(),
            });
            in_hunks = false;
        }
        let Some(file) = files.last_mut() else {
            continue;
        };
        file.patch.push_str(&String::from_utf8_lossy(line));
        match line {
            [b'@', ..] => in_hunks = true,
            [b'+', ..] if in_hunks => file.added += 1,
            [b'-', ..] if in_hunks => file.removed += 1,
            _ if line.starts_with(b"new file mode") => file.kind = "created",
            _ if line.starts_with(b"deleted file mode") => file.kind = "deleted",
            _ => {}
        }
    }
    files
}

/// A header names the same path twice, as `a/x b/x` or `"a/x" "b/x"`.
fn path_of(names: &[u8]) -> PathBuf {
    let first = &names[..names.len() / 2];
    let bytes = match first {
        [b'"', _, b'/', quoted @ .., b'"'] => unquote(quoted),
        _ => first.get(2..).unwrap_or_default().to_vec(),
    };
    repository::path(&bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_names_are_read_back() {
        assert_eq!(path_of("a/x b/y é b/x b/y é".as_bytes()), *"x b/y é");
        assert_eq!(path_of(br#""a/t\t\"\001" "b/t\t\"\001""#), *"t\t\"\u{1}");
    }

    #[test]
    fn content_that_looks_like_a_header_is_counted() {
        let files = split(
            b"diff --git a/f b/f\nnew file mode 100644\n--- /dev/null\n+++ b/f\n@@ -0,0 +1,2 @@\n+++ x\n+diff --git a/g b/g\n",
        );
        let found: Vec<_> = files
            .iter()
            .map(|file| {
                (
                    file.path.to_str().unwrap(),
                    file.kind,
                    file.added,
                    file.removed,
                )
            })
            .collect();
        assert_eq!(found, [("f", "created", 2, 0)]);
    }
}
