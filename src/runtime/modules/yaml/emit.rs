//! [`Emitter`] lays out an [`Outline`] exactly as PyYAML does. `quoting` writes its scalars.
//!
//! libyaml's emitter would not do: it folds double-quoted text at other places, escapes emoji in spite
//! of `allow_unicode`, and draws the line for `? key` elsewhere.

use super::dumper::{Indentation, Indents};
use super::is_break;
use super::quoting::Style;
use super::represent::{Item, Outline, Shape};
use super::scalars::Tag;
use crate::base::yaml::Traits;
use crate::runtime::prelude::*;

/// A key this long, with its tag and its anchor, follows a `?`.
const LONG_KEY: usize = 128;

pub struct Layout {
    /// The spaces of one level.
    pub step: usize,
    /// Past this column, a line is folded where it can be.
    pub width: usize,
    pub line_break: &'static str,
    pub indentation: Indentation,
    pub allows_unicode: bool,
    pub marks_start: bool,
    pub marks_end: bool,
}

impl Default for Layout {
    fn default() -> Layout {
        Layout {
            step: 2,
            width: 80,
            line_break: "\n",
            indentation: Indentation::default(),
            allows_unicode: false,
            marks_start: false,
            marks_end: false,
        }
    }
}

pub struct Emitter {
    pub text: String,
    pub(super) layout: Layout,
    pub(super) column: usize,
    /// Whether the next word needs no space before it.
    is_spaced: bool,
    /// Whether the line has only indentation and `-`, `?` or `:`, so that a block may start on it.
    is_in_margin: bool,
    /// Whether a reader could not tell that the last scalar is over, without a `...`.
    pub(super) is_open_ended: bool,
    has_started: bool,
}

/// Where an item stands.
#[derive(Clone, Copy)]
struct Slot<'a> {
    outline: &'a Outline,
    /// That of the collection around it. The root has none.
    indent: Option<usize>,
    in_flow: bool,
    /// Whether it is a key with no `?`, which must stay on one line.
    is_short_key: bool,
}

impl Slot<'_> {
    fn anchor(self, item: &Item) -> Option<String> {
        let number = self.outline.anchors.get(&item.identity?)?;
        Some(format!("id{number:03}"))
    }

    fn fits_before_colon(self, key: &Item) -> bool {
        let anchor = self.anchor(key).map_or(0, |anchor| anchor.len());
        match &key.shape {
            Shape::Alias { .. } => true,
            Shape::Collection { items, .. } => items.is_empty(),
            Shape::Scalar(text, _) => {
                let length = anchor + "!!".len() + key.tag.short_name().len() + text.char_len();
                length < LONG_KEY
                    && !text.is_empty()
                    && !text.contains(|c| c != '\r' && is_break(c))
            }
        }
    }
}

impl Emitter {
    pub fn new(layout: Layout) -> Emitter {
        Emitter {
            text: String::new(),
            layout,
            column: 0,
            is_spaced: true,
            is_in_margin: true,
            is_open_ended: false,
            has_started: false,
        }
    }

    pub fn document(&mut self, outline: &Outline) -> Result<()> {
        if std::mem::replace(&mut self.has_started, true) || self.layout.marks_start {
            self.word("---");
        }
        let slot = Slot {
            outline,
            indent: None,
            in_flow: false,
            is_short_key: false,
        };
        self.item(&outline.root, slot)?;
        self.go_to(0)?;
        self.is_open_ended |= self.layout.marks_end;
        if self.layout.marks_end {
            self.end();
        }
        Ok(())
    }

    pub fn end(&mut self) {
        if self.is_open_ended {
            self.word("...");
            self.end_line('\n');
        }
    }

    /// Writes text that holds no line break, right where the line ends.
    pub(super) fn put(&mut self, text: &str) {
        self.text.push_str(text);
        self.column += text.chars().count();
        (self.is_spaced, self.is_in_margin, self.is_open_ended) = (false, false, false);
    }

    /// [`Emitter::put`], after a space if one is needed.
    pub(super) fn word(&mut self, text: &str) {
        if !self.is_spaced {
            self.put(" ");
        }
        self.put(text);
    }

    pub(super) fn end_line(&mut self, ending: char) {
        match ending {
            '\n' => self.text.push_str(self.layout.line_break),
            other => self.text.push(other),
        }
        (self.column, self.is_spaced, self.is_in_margin) = (0, true, true);
    }

    /// Moves to a column, on a new line unless this one's margin has room.
    pub(super) fn go_to(&mut self, indent: usize) -> Result<()> {
        meter::charge(1 + indent / 16)?;
        meter::reserve(self.text.len() + indent)?;
        if !self.is_in_margin || self.column + usize::from(!self.is_spaced) > indent {
            self.end_line('\n');
        }
        self.text
            .extend(std::iter::repeat_n(' ', indent - self.column));
        (self.column, self.is_spaced) = (indent, true);
        Ok(())
    }

    pub(super) fn is_past_width(&self) -> bool {
        self.column > self.layout.width
    }

    /// Starts an entry of a block with `-`, `?` or `:`.
    fn bullet(&mut self, sign: &str, indent: usize) -> Result<()> {
        self.go_to(indent)?;
        self.put(sign);
        self.is_in_margin = true;
        Ok(())
    }

    fn indent_inside(&self, slot: Slot, indents: Indents) -> usize {
        let is_deeper = slot.indent.map_or(indents.at_root, |_| indents.below_root);
        slot.indent.unwrap_or(0) + if is_deeper { self.layout.step } else { 0 }
    }

    fn item(&mut self, item: &Item, slot: Slot) -> Result<()> {
        self.item_after(item, slot, false)
    }

    /// A list that `follows_key` is usually not indented under it.
    fn item_after(&mut self, item: &Item, slot: Slot, follows_key: bool) -> Result<()> {
        let _nested = meter::nest("")?;
        if let Some(anchor) = slot.anchor(item) {
            let sign = if let Shape::Alias { .. } = item.shape {
                '*'
            } else {
                '&'
            };
            self.word(&format!("{sign}{anchor}"));
        }
        let (items, is_flow) = match &item.shape {
            Shape::Alias { .. } => return Ok(()),
            Shape::Scalar(text, style) => return self.scalar(&item.tag, text, *style, slot),
            Shape::Collection { items, is_flow } => (items, *is_flow),
        };
        if matches!(item.tag, Tag::Set | Tag::Tuple) {
            self.word(&format!("!!{}", item.tag.short_name()));
        }
        let is_mapping = matches!(item.tag, Tag::Map | Tag::Set);
        if is_flow || slot.in_flow || items.is_empty() {
            let deeper = self.indent_inside(slot, self.layout.indentation.flow);
            let inside = Slot {
                indent: Some(deeper),
                in_flow: true,
                is_short_key: false,
                ..slot
            };
            return self.flow(items, is_mapping, inside, deeper);
        }
        let indent = match follows_key && !is_mapping && !self.is_in_margin {
            true => self.indent_inside(slot, self.layout.indentation.keyed_list),
            false => self.indent_inside(slot, self.layout.indentation.block),
        };
        let inside = Slot {
            indent: Some(indent),
            is_short_key: false,
            ..slot
        };
        if !is_mapping {
            return items.iter().try_for_each(|item| {
                self.bullet("-", indent)?;
                self.item(item, inside)
            });
        }
        for [key, value] in items.as_chunks().0 {
            if slot.fits_before_colon(key) {
                self.go_to(indent)?;
                self.item(
                    key,
                    Slot {
                        is_short_key: true,
                        ..inside
                    },
                )?;
                self.put(":");
            } else {
                self.bullet("?", indent)?;
                self.item_after(key, inside, true)?;
                self.bullet(":", indent)?;
            }
            self.item_after(value, inside, true)?;
        }
        Ok(())
    }

    fn flow(
        &mut self,
        items: &[Item],
        is_mapping: bool,
        inside: Slot,
        indent: usize,
    ) -> Result<()> {
        let (opener, closer, size) = if is_mapping {
            ("{", "}", 2)
        } else {
            ("[", "]", 1)
        };
        self.word(opener);
        self.is_spaced = true;
        for (position, entry) in items.chunks(size).enumerate() {
            if position > 0 {
                self.put(",");
            }
            self.fold_if_wide(indent)?;
            match entry {
                [key, _] if inside.fits_before_colon(key) => {
                    self.item(
                        key,
                        Slot {
                            is_short_key: true,
                            ..inside
                        },
                    )?;
                    self.put(":");
                }
                [key, _] => {
                    self.word("?");
                    self.item(key, inside)?;
                    self.fold_if_wide(indent)?;
                    self.word(":");
                }
                _ => {}
            }
            self.item(&entry[size - 1], inside)?;
        }
        self.put(closer);
        Ok(())
    }

    fn fold_if_wide(&mut self, indent: usize) -> Result<()> {
        if self.is_past_width() {
            self.go_to(indent)
        } else {
            Ok(())
        }
    }

    fn scalar(&mut self, tag: &Tag, text: &str, wish: Option<Style>, slot: Slot) -> Result<()> {
        meter::charge(1 + text.len() / 2)?;
        // An escape makes four bytes of one.
        meter::reserve(self.text.len() + 4 * text.len())?;
        let traits = Traits::of(text, self.layout.allows_unicode);
        let style = match wish {
            None if traits.can_be_plain(slot.in_flow) && Tag::of_plain(text) == *tag => {
                Style::Plain
            }
            None | Some(Style::Single) if traits.can_be_single => Style::Single,
            Some(block @ (Style::Literal | Style::Folded))
                if traits.can_be_block && !slot.in_flow && !slot.is_short_key =>
            {
                block
            }
            _ => Style::Double,
        };
        if style != Style::Plain && *tag != Tag::Str {
            self.word(&format!("!!{}", tag.short_name()));
        }
        let indent = self.indent_inside(slot, self.layout.indentation.flow);
        self.styled(text, style, (!slot.is_short_key).then_some(indent))?;
        self.is_open_ended |= style == Style::Plain && slot.indent.is_none();
        Ok(())
    }
}
