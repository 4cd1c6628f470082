//! [`Differ`] and `ndiff`, which also point out the changes within a line.
//!
//! In a stretch of replaced lines, the two that are most alike are shown as a pair, and the lines before
//! and after them are stretches of their own:
//!
//! ```text
//! - one
//! ?  ^
//! + ore
//! ?  ^
//! ```

use super::edits::{self, Edit, Tag};
use super::matching::Index;
use super::{LineWriter, Sides};
use crate::base::unicode::is_space;
use crate::runtime::prelude::*;

/// The ratio from which two lines are shown as a pair.
const ALIKE: f64 = 0.75;

pub static DIFFER: Type = Type {
    module: Some("difflib"),
    constructor: Some(native!(
        "Differ" => (Differ::new)(linejunk = Value::None, charjunk = Value::None)
    )),
    methods: natives! { "compare" => (Differ::compare_lines)(self, a, b) },
    ..Type::named("Differ")
};

#[derive(Clone)]
pub struct Differ {
    line_junk: Value,
    character_junk: Value,
}

/// What is still to be written.
enum Piece {
    Stretch(Edit),
    /// A line of each side.
    Pair(usize, usize),
}

impl Differ {
    pub fn new(line_junk: Value, character_junk: Value) -> Differ {
        Differ {
            line_junk,
            character_junk,
        }
    }

    pub fn compare_lines(&self, a: Value, b: Value) -> Iter {
        let differ = self.clone();
        super::lazily(move |vm, lines| differ.write(vm, &[a, b], &LineWriter(lines)))
    }

    fn write(&self, vm: &mut Vm, files: &[Value; 2], out: &LineWriter) -> Result<()> {
        let (sides, edits) = Sides::compare(vm, files, &self.line_junk)?;
        let mut pending: Vec<Piece> = edits.into_iter().rev().map(Piece::Stretch).collect();
        while let Some(piece) = pending.pop() {
            match piece {
                Piece::Pair(a, b) => self.write_pair(vm, &sides.a[a], &sides.b[b], out)?,
                Piece::Stretch(edit) => match self.best_pair(vm, &sides, &edit)? {
                    None => write_stretch(&sides, edit, out)?,
                    Some((a, b)) => {
                        let after = Edit::changing(a + 1..edit.a.end, b + 1..edit.b.end);
                        let before = Edit::changing(edit.a.start..a, edit.b.start..b);
                        pending.extend(after.map(Piece::Stretch));
                        pending.push(Piece::Pair(a, b));
                        pending.extend(before.map(Piece::Stretch));
                    }
                },
            }
        }
        Ok(())
    }

    fn index(&self, vm: &mut Vm, line: &Value) -> Result<Index> {
        Index::new(vm, line, &self.character_junk, true)
    }

    /// The two replaced lines that are most alike, or else the first two that are equal, as junk can be.
    fn best_pair(&self, vm: &mut Vm, sides: &Sides, edit: &Edit) -> Result<Option<(usize, usize)>> {
        if edit.tag != Tag::Replace {
            return Ok(None);
        }
        let (mut best, mut highest, mut equal) = (None, 0.0, None);
        for b in edit.b.clone() {
            let index = self.index(vm, &sides.b[b])?;
            for a in edit.a.clone() {
                meter::charge(1)?;
                let is_better = |ratio| ratio >= ALIKE && ratio > highest;
                if sides.a[a].equals(&sides.b[b])? {
                    equal.get_or_insert((a, b));
                } else if let Some(ratio) = index.likeness(vm, &sides.a[a], is_better)? {
                    (best, highest) = (Some((a, b)), ratio);
                }
            }
        }
        Ok(best.or(equal))
    }

    fn write_pair(&self, vm: &mut Vm, old: &Value, new: &Value, out: &LineWriter) -> Result<()> {
        if old.equals(new)? {
            return out.marked("  ", std::slice::from_ref(old));
        }
        let edits = edits::between(&self.index(vm, new)?.against(vm, old)?.blocks()?);
        for (mark, line, is_old) in [("- ", old, true), ("+ ", new, false)] {
            out.marked(mark, std::slice::from_ref(line))?;
            let signs = edits.iter().flat_map(|edit| {
                let count = if is_old { &edit.a } else { &edit.b }.len();
                std::iter::repeat_n([' ', '^', '-', '+'][edit.tag as usize], count)
            });
            // A tab stays a tab, so that the signs after it stand in their columns.
            let characters = line.as_str().unwrap_or_default().chars();
            let guide: String = (signs.zip(characters))
                .map(|(sign, it)| {
                    if sign == ' ' && is_space(it) {
                        it
                    } else {
                        sign
                    }
                })
                .collect();
            match guide.trim_end_matches(is_space) {
                "" => {}
                guide => out.line(&["? ", guide, "\n"])?,
            }
        }
        Ok(())
    }
}

/// Writes lines that have no pair. The shorter side comes first.
fn write_stretch(sides: &Sides, Edit { tag, a, b }: Edit, out: &LineWriter) -> Result<()> {
    let mut halves = [("- ", &sides.a[a]), ("+ ", &sides.b[b])];
    if tag == Tag::Equal {
        halves = [("  ", halves[0].1), ("", &[])];
    }
    halves.sort_by_key(|(_, lines)| lines.len());
    for (mark, lines) in halves {
        for line in lines {
            out.line(&[mark, &line.to_str()?])?;
        }
    }
    Ok(())
}

impl Instance for Differ {
    const NAME: &'static str = "Differ";
}

impl Object for Differ {
    fn class(&self) -> &'static Type {
        &DIFFER
    }

    fn duplicate(&self, _: &mut Vm, _: &Value, _: &mut Copier) -> Result<Value> {
        Ok(self.clone().into())
    }
}
