//! [`Replacement`]: the text that `replace_code` puts in the place of a match, laid out to fit.
//!
//! Say `if $A: $$$BODY` becomes `while $A: $$$BODY`, in a method. The replacement's own lines get the
//! indentation of the match's line. The body started a line after its `:`, so it does so again, one
//! level deeper than the line with the `:`. All code here is shielded, as `block` describes.

use std::ops::Range;

use super::Language;
use super::block::{
    count_lines, dedented, ends_line, line_start, margin, push_shifted, shielded, tidied,
};
use super::file::{BYTES_PER_STEP, tree_of};
use super::nodes::{children, ends_in_line_comment, is_comment};
use crate::base::{Budget, ToolError};
use crate::tools::Result;

/// A match that is to be replaced.
pub struct Target {
    pub range: Range<usize>,
    /// One for each of the pattern's variables.
    pub captures: Vec<Capture>,
}

pub struct Capture {
    pub range: Range<usize>,
    /// Where it starts, if comments do not count.
    pub code_start: usize,
    pub has_statements: bool,
    pub ends_in_comma: bool,
    pub ends_in_comment: bool,
}

/// The new code for a range, and how many matches it stands for.
pub struct Rewritten {
    pub range: Range<usize>,
    pub code: Vec<u8>,
    pub count: usize,
}

pub struct Replacement {
    first: Vec<u8>,
    /// Each variable, with the code that follows it.
    slots: Vec<Placeholder>,
    ends_in_comment: bool,
    /// Whether it is neither empty nor several statements.
    pub is_one_statement: bool,
}

struct Placeholder {
    capture: usize,
    is_list: bool,
    after: Vec<u8>,
}

impl Replacement {
    pub fn new(text: &str, names: &[&str], language: Language, budget: &Budget) -> Result<Self> {
        let text = tidied(text);
        // With names for its variables it is code, in which strings and comments can be told.
        let tree = tree_of("the replacement", &text.replace('$', "_"), language, budget)?;
        let code = dedented(&shielded(&text, &tree, language));
        let top = children(tree.root_node());
        let statements = top
            .iter()
            .filter(|it| it.is_named() && !is_comment(**it))
            .count();
        let mut made = Self {
            // A piece of a statement may be read as several, but has no break.
            is_one_statement: statements == 1
                || statements > 1 && !text.trim_end_matches(';').contains(['\n', ';']),
            first: Vec::new(),
            slots: Vec::new(),
            ends_in_comment: ends_in_line_comment(tree.root_node(), &text),
        };
        let mut rest = &code[..];
        while let Some((&byte, tail)) = rest.split_first() {
            let literal = made
                .slots
                .last_mut()
                .map_or(&mut made.first, |it| &mut it.after);
            if let Some((dollars, name)) = variable(tail).filter(|_| byte == b'\\') {
                literal.extend(&tail[..dollars + name.len()]);
                rest = &tail[dollars + name.len()..];
            } else if let Some((dollars, spelt)) = variable(rest) {
                // In `$NAME_v2` the name ends before the underscore.
                let known = |name: &str| {
                    let is_it = |known: &&str| *known == name && !name.starts_with('_');
                    names.iter().position(is_it)
                };
                let capture = (known(&spelt).or_else(|| known(spelt.trim_end_matches('_'))))
                    .ok_or_else(|| unknown_variable(&("$".repeat(dollars) + &spelt), names))?;
                made.slots.push(Placeholder {
                    capture,
                    is_list: dollars == 3,
                    after: Vec::new(),
                });
                rest = &rest[dollars + names[capture].len()..];
            } else {
                literal.push(byte);
                rest = tail;
            }
        }
        Ok(made)
    }

    /// The new code for a match in `old`. `inner` are the rewritten matches within it, in order.
    pub fn apply(
        &self,
        target: &Target,
        old: &[u8],
        inner: &[Rewritten],
        budget: &Budget,
    ) -> Result<Rewritten> {
        let mut writer = Layout {
            old,
            start: target.range.start,
            budget,
            out: Vec::new(),
            own_line: 0,
        };
        let mut is_kept = vec![false; inner.len()];
        budget.charge_steps((inner.len() * self.slots.len()) as u64)?;
        writer.literal(&self.first)?;
        let line_goes_on = !ends_line(&old[target.range.end..]);
        for (index, slot) in self.slots.iter().enumerate() {
            let (capture, mut after) = (&target.captures[slot.capture], &slot.after[..]);
            let after_comma = after.trim_ascii_start().strip_prefix(b",");
            if capture.range.is_empty() {
                after = writer.close_gap(after, after_comma);
                writer.literal(after)?;
                continue;
            } else if capture.ends_in_comma {
                after = after_comma.unwrap_or(after);
            }
            let code = with_inner(old, &capture.range, inner, &mut is_kept);
            after = writer.capture(capture, &code, slot.is_list, after)?;
            let is_followed = match after.trim_ascii_start() {
                _ if after.contains(&b'\n') => !ends_line(after),
                [] => line_goes_on || index + 1 < self.slots.len(),
                _ => true,
            };
            if capture.ends_in_comment && is_followed && !writer.is_at_line_start() {
                writer.literal(b"\n")?;
            }
            writer.literal(after)?;
        }
        if self.ends_in_comment && line_goes_on {
            writer.literal(b"\n")?;
        }
        let kept = inner.iter().zip(is_kept).filter(|(_, is_kept)| *is_kept);
        Ok(Rewritten {
            range: target.range.clone(),
            code: writer.out,
            count: 1 + kept.map(|(it, _)| it.count).sum::<usize>(),
        })
    }
}

/// The count of `$`s and the name, if the code starts with a variable.
fn variable(code: &[u8]) -> Option<(usize, String)> {
    let dollars = code
        .iter()
        .take(3)
        .take_while(|byte| **byte == b'$')
        .count();
    let is_in_name = |byte: &&u8| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_');
    let name = match code.get(dollars) {
        _ if dollars == 0 => return None,
        Some(b'A'..=b'Z' | b'_') => code[dollars..].iter().take_while(is_in_name),
        _ => return (dollars == 3).then(|| (dollars, String::new())),
    };
    Some((dollars, name.map(|byte| char::from(*byte)).collect()))
}

fn unknown_variable(spelt: &str, names: &[&str]) -> ToolError {
    let spelt = &spelt[..spelt.len().min(80)];
    let named = names.iter().filter(|name| !name.starts_with('_'));
    let known = match Vec::from_iter(named.copied()).join(", ") {
        all if all.is_empty() => "the pattern names none".to_owned(),
        all => format!("the pattern names {all}"),
    };
    ToolError::value(format!(
        "the replacement has {spelt}, which the pattern does not capture\n{known}; for that very text, write \\{spelt}"
    ))
    .with_code("unknown-capture")
}

/// A range of the old code, with the rewritten matches that lie wholly in it, which are marked as kept.
fn with_inner(old: &[u8], range: &Range<usize>, inner: &[Rewritten], kept: &mut [bool]) -> Vec<u8> {
    let (mut code, mut done) = (Vec::new(), range.start);
    for (match_, is_kept) in inner.iter().zip(kept) {
        if range.start <= match_.range.start && match_.range.end <= range.end {
            code.extend(&old[done..match_.range.start]);
            code.extend(&match_.code);
            (done, *is_kept) = (match_.range.end, true);
        }
    }
    code.extend(&old[done..range.end]);
    code
}

/// Writes the new code of one match.
struct Layout<'a> {
    old: &'a [u8],
    /// Where the match starts.
    start: usize,
    budget: &'a Budget,
    out: Vec<u8>,
    /// Where the last line starts that the replacement itself began, and not a capture.
    own_line: usize,
}

impl<'a> Layout<'a> {
    fn charge(&self, bytes: usize) -> Result<()> {
        Ok(self.budget.charge_steps((bytes / BYTES_PER_STEP) as u64)?)
    }

    /// The indentation of an old line. In minified code that is a long way back.
    fn old_margin(&self, at: usize) -> Result<&'a [u8]> {
        let start = line_start(self.old, at);
        self.charge(at - start)?;
        Ok(margin(&self.old[start..]))
    }

    /// The indentation of the written line that starts here.
    fn new_margin(&self, line: usize) -> Result<Vec<u8>> {
        Ok(match line {
            0 => self.old_margin(self.start)?.to_vec(),
            _ => margin(&self.out[line.min(self.out.len())..]).to_vec(),
        })
    }

    fn last_line(&self) -> usize {
        line_start(&self.out, self.out.len())
    }

    fn is_at_line_start(&self) -> bool {
        self.out[self.last_line()..].trim_ascii().is_empty()
    }

    fn push(&mut self, code: &[u8], from: &[u8], to: &[u8]) -> Result<()> {
        let added = code.len() + count_lines(code) * to.len();
        self.budget.fits((self.out.len() + added) as u64)?;
        self.charge(self.out.len() + added)?;
        push_shifted(&mut self.out, code, from, to);
        Ok(())
    }

    fn literal(&mut self, code: &[u8]) -> Result<()> {
        if !code.contains(&b'\n') {
            return self.push(code, b"", b"");
        }
        self.push(code, b"", self.old_margin(self.start)?)?;
        self.own_line = self.last_line();
        Ok(())
    }

    /// Takes out the comma beside a list that is empty, and returns what is left of `after`.
    fn close_gap<'c>(&mut self, after: &'c [u8], after_comma: Option<&'c [u8]>) -> &'c [u8] {
        if let Some(rest) = after_comma {
            return rest.trim_ascii_start();
        }
        if let Some(before) = self.out.trim_ascii_end().strip_suffix(b",")
            && matches!(
                after.trim_ascii_start().first(),
                Some(b')' | b']' | b'}' | b'>')
            )
        {
            self.out.truncate(before.len());
        }
        after
    }

    /// Writes a capture's code, and returns what is left of `after`. Where the replacement has on one
    /// line what the old code had on several, a line break stays after a `:`, inside the brackets of
    /// a list, and before the `.` of a chain of calls.
    fn capture<'c>(
        &mut self,
        capture: &Capture,
        code: &[u8],
        is_list: bool,
        after: &'c [u8],
    ) -> Result<&'c [u8]> {
        let (old, Range { start, end }) = (self.old, capture.range.clone());
        let opener_end = old[..start].trim_ascii_end().len();
        let closer = old.len() - old[end..].trim_ascii_start().len();
        let written = self.out.trim_ascii_end().len();
        let may_open = old[opener_end..capture.code_start].contains(&b'\n')
            && !self.out[written..].contains(&b'\n');
        let opener = self.out[..written].last().copied().filter(|_| may_open);
        if opener == Some(b':') && capture.has_statements {
            self.out.truncate(written);
            self.body(capture, code, &old[opener_end..start])?;
            return Ok(after);
        }
        let opens = (is_list || capture.has_statements)
            && matches!(opener, Some(b'(' | b'[' | b'{'))
            && opener.as_ref() == old[..opener_end].last();
        let rest = &after[margin(after).len()..];
        let closes = old[end..closer].contains(&b'\n')
            && rest.first() == old.get(closer)
            && match rest.first() {
                Some(b')' | b']' | b'}') => opens,
                Some(b'.') => start == self.start,
                _ => false,
            };
        let whole = [
            &old[if opens { opener_end } else { start }..start],
            code,
            &old[end..if closes { closer } else { end }],
        ]
        .concat();
        if opens {
            self.out.truncate(written);
        }
        if whole.contains(&b'\n') {
            let from = self.old_margin(if opens {
                opener_end
            } else {
                capture.code_start
            })?;
            self.push(&whole, from, &self.new_margin(self.last_line())?)?;
        } else {
            self.push(&whole, b"", b"")?;
        }
        Ok(if closes { rest } else { after })
    }

    /// Writes statements below a `:`. In Python their depth is their meaning, so it is one level more
    /// than the line that the `:` belongs to, even if that line has been continued.
    fn body(&mut self, capture: &Capture, code: &[u8], gap: &[u8]) -> Result<()> {
        let from = self.old_margin(capture.code_start)?;
        let above = &self.old[line_start(self.old, self.start)..capture.code_start];
        self.charge(above.len())?;
        let margins = (above.rsplit(|byte| *byte == b'\n'))
            .filter(|line| !ends_line(line))
            .map(margin);
        let level = margins
            .filter_map(|outer| from.strip_prefix(outer))
            .find(|it| !it.is_empty());
        let to = [&self.new_margin(self.own_line)?, level.unwrap_or(b"    ")].concat();
        self.push(&[gap, code].concat(), from, &to)
    }
}
