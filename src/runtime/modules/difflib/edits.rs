//! [`Edit`], which `difflib` calls an opcode, and the hunks that edits are grouped into.

use std::ops::Range;

use super::matching::Block;
use crate::runtime::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Tag {
    Equal,
    Replace,
    Delete,
    Insert,
}

/// What turns a part of the first sequence into a part of the second.
#[derive(Clone)]
pub struct Edit {
    pub tag: Tag,
    pub a: Range<usize>,
    pub b: Range<usize>,
}

impl From<&Edit> for Value {
    fn from(Edit { tag, a, b }: &Edit) -> Value {
        let name = ["equal", "replace", "delete", "insert"][*tag as usize];
        let bounds = [a.start, a.end, b.start, b.end].map(Value::from);
        Value::tuple(std::iter::once(name.into()).chain(bounds))
    }
}

impl Edit {
    /// The edit for two parts that have no block in common, unless both are empty.
    pub fn changing(a: Range<usize>, b: Range<usize>) -> Option<Edit> {
        let tag = match (a.is_empty(), b.is_empty()) {
            (true, true) => return None,
            (true, false) => Tag::Insert,
            (false, true) => Tag::Delete,
            (false, false) => Tag::Replace,
        };
        Some(Edit { tag, a, b })
    }

    /// An equal stretch without its first and its last items, leaving `count`.
    fn cut(&self, skipped: usize, count: usize) -> Edit {
        let part = |whole: &Range<usize>| whole.start + skipped..whole.start + skipped + count;
        Edit {
            tag: self.tag,
            a: part(&self.a),
            b: part(&self.b),
        }
    }

    fn head(&self, most: usize) -> Edit {
        self.cut(0, most.min(self.a.len()))
    }

    fn tail(&self, most: usize) -> Edit {
        self.cut(self.a.len().saturating_sub(most), most.min(self.a.len()))
    }
}

/// The edits that keep these blocks.
pub fn between(blocks: &[Block]) -> Vec<Edit> {
    let (mut edits, mut a, mut b) = (Vec::new(), 0, 0);
    for block in blocks {
        edits.extend(Edit::changing(a..block.a, b..block.b));
        (a, b) = (block.a + block.size, block.b + block.size);
        edits.extend((block.size > 0).then_some(Edit {
            tag: Tag::Equal,
            a: block.a..a,
            b: block.b..b,
        }));
    }
    edits
}

/// The changes, each with up to `context` equal items around it. The first and the last of `edits` are
/// cut down where they lie, which a later `get_opcodes` shows in CPython too.
pub fn hunks(edits: &mut [Edit], context: i64) -> Result<Vec<Vec<Edit>>> {
    let context = usize::try_from(context)
        .map_err(|_| Error::value_error("n, the number of context lines, must not be negative"))?;
    meter::charge(edits.len())?;
    if let Some(first) = edits.first_mut().filter(|edit| edit.tag == Tag::Equal) {
        *first = first.tail(context);
    }
    if let Some(last) = edits.last_mut().filter(|edit| edit.tag == Tag::Equal) {
        *last = last.head(context);
    }
    let (mut hunks, mut hunk) = (Vec::new(), Vec::new());
    for edit in edits {
        if edit.tag == Tag::Equal && edit.a.len() > context.saturating_mul(2) {
            hunk.push(edit.head(context));
            hunks.push(std::mem::replace(&mut hunk, vec![edit.tail(context)]));
        } else {
            hunk.push(edit.clone());
        }
    }
    if hunk.iter().any(|edit| edit.tag != Tag::Equal) {
        hunks.push(hunk);
    }
    Ok(hunks)
}
