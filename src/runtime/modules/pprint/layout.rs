//! [`Layout`] breaks a value that does not fit its line into its items, one below another.
//!
//! At a width of 16, `{'key': [100, 200]}` is too long, so its value gets a [`Slot`] of its own. That
//! starts at column 8, and one `}` is still to follow. The list needs 10 of the 7 columns between, so it
//! is broken too:
//!
//! ```text
//! {'key': [100,
//!          200]}
//! ```

use super::flat::{self, Flattener};
use super::{Settings, strings};
use crate::runtime::modules::collections::{counter, deque::Deque};
use crate::runtime::modules::{dataclasses, namespace};
use crate::runtime::prelude::*;
use crate::runtime::types::sequence;

/// Where a value is written.
#[derive(Clone, Copy)]
struct Slot {
    /// The column of its first character.
    start: i64,
    /// How many characters follow it on its last line.
    tail: i64,
}

impl Slot {
    /// The slot between two texts within this one.
    fn between(self, before: &str, after: &str) -> Slot {
        Slot {
            start: self.start + columns(before),
            tail: self.tail + columns(after),
        }
    }

    /// The slot of one of several items, each of which but the last is followed by a comma.
    fn of_item(self, is_last: bool) -> Slot {
        let tail = if is_last { self.tail } else { 1 };
        Slot { tail, ..self }
    }
}

pub fn columns(text: &str) -> i64 {
    bytecount::num_chars(text.as_bytes()) as i64
}

pub struct Layout<'a, 'v> {
    vm: &'a mut Vm<'v>,
    flat: Flattener,
    out: Str,
}

impl Layout<'_, '_> {
    pub fn text(settings: Settings, vm: &mut Vm, value: &Value) -> Result<Str> {
        let mut layout = Layout {
            vm,
            flat: Flattener::new(settings),
            out: Str::empty(),
        };
        layout.value(value, Slot { start: 0, tail: 0 })?;
        Ok(layout.out)
    }

    fn push(&mut self, text: &str) -> Result<()> {
        self.out.append(&text.into())
    }

    /// Writes `text`, and then this many spaces.
    fn pad(&mut self, text: &str, spaces: i64) -> Result<()> {
        let spaces = spaces.max(0) as usize;
        meter::reserve(spaces)?;
        self.push(&(text.to_owned() + &" ".repeat(spaces)))
    }

    fn value(&mut self, value: &Value, slot: Slot) -> Result<()> {
        if self.flat.is_open(value) {
            let text = self.flat.recursion(self.vm, value)?;
            return self.push(&text);
        }
        let line = Str::from(self.flat.text(self.vm, value)?);
        let end = slot.start + line.char_len() as i64 + slot.tail;
        if end > self.flat.settings.width && !value.is_plain() {
            let _nested = meter::nest("")?;
            self.flat.open.insert(value.id());
            let is_written = self.broken(value, slot)?;
            self.flat.open.remove(&value.id());
            if is_written {
                return Ok(());
            }
        }
        self.out.append(&line)
    }

    /// Writes a value over several lines, and says whether it is of a kind that can be.
    fn broken(&mut self, value: &Value, slot: Slot) -> Result<bool> {
        let name = value.short_type_name();
        match value {
            Value::Str(_) | Value::Bytes(_) => return self.literal(value, slot),
            Value::List(list) => self.items(["[", "]"], &list.to_vec()?, slot)?,
            Value::Tuple(tuple) if tuple.named_class().is_none() => {
                self.items(
                    ["(", if tuple.len() == 1 { ",)" } else { ")" }],
                    tuple,
                    slot,
                )?;
            }
            Value::Dict(dict) if matches!(dict.kind(), DictKind::Plain | DictKind::Record) => {
                self.entries(self.flat.entries(dict)?, slot)?;
            }
            _ if value.object().length() == Some(0) => return Ok(false),
            Value::Set(set) => {
                let items = sequence::items_of(self.vm, value)?;
                let order = flat::order(&items)?;
                let items: Vec<Value> = order.into_iter().map(|at| items[at].clone()).collect();
                if set.is_frozen() {
                    self.call(name, slot, |it, slot| it.items(["{", "}"], &items, slot))?;
                } else {
                    self.items(["{", "}"], &items, slot)?;
                }
            }
            Value::Dict(dict) => self.call(name, slot, |it, slot| it.special(dict, slot))?,
            _ if let Some(deque) = value.downcast::<Deque>() => {
                let items = sequence::items_of(self.vm, value)?;
                self.call(name, slot, |it, slot| {
                    it.items(["[", "]"], &items, slot.of_item(deque.maxlen.is_none()))?;
                    let Some(maxlen) = deque.maxlen else {
                        return Ok(());
                    };
                    it.pad(",\n", slot.start)?;
                    it.push("maxlen=")?;
                    it.value(&maxlen.into(), slot)
                })?;
            }
            _ if let Some(fields) = dataclasses::shown_fields(value)? => {
                self.call(name, slot, |it, slot| it.fields(&fields, slot))?;
            }
            _ if let Some(instance) = value.downcast::<ClassInstance>()
                && instance.native == &namespace::NAMESPACE =>
            {
                let name = value.own_class().map_or("namespace", |_| name);
                self.call(name, slot, |it, slot| it.fields(&instance.entries()?, slot))?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Writes `name(...)`.
    fn call(
        &mut self,
        name: &str,
        slot: Slot,
        arguments: impl FnOnce(&mut Self, Slot) -> Result<()>,
    ) -> Result<()> {
        let opening = format!("{name}(");
        self.push(&opening)?;
        arguments(self, slot.between(&opening, ")"))?;
        self.push(")")
    }

    /// The arguments that would make a dict of the `collections` module.
    fn special(&mut self, dict: &Dict, slot: Slot) -> Result<()> {
        match dict.kind() {
            DictKind::Ordered => {
                let pairs = Iter::over_dict(dict, DictPart::Items).collect(self.vm)?;
                self.value(&pairs.into(), slot)
            }
            DictKind::Counter => self.entries(counter::ranked(dict)?, slot),
            _ => {
                self.value(&dict.factory(), slot)?;
                self.pad(",\n", slot.start)?;
                self.entries(self.flat.entries(dict)?, slot)
            }
        }
    }

    /// Writes an opening bracket, and gives the slot for the items after it.
    fn open(&mut self, [opening, closing]: [&str; 2], slot: Slot) -> Result<Slot> {
        let indent = self.flat.settings.indent;
        self.pad(opening, indent - 1)?;
        Ok(Slot {
            start: slot.start + indent,
            tail: slot.tail + columns(closing),
        })
    }

    fn entries(&mut self, entries: Vec<(Value, Value)>, slot: Slot) -> Result<()> {
        let slot = self.open(["{", "}"], slot)?;
        for (position, (key, value)) in entries.iter().enumerate() {
            if position > 0 {
                self.pad(",\n", slot.start)?;
            }
            let label = self.flat.text(self.vm, key)? + ": ";
            self.push(&label)?;
            let slot = slot.of_item(position + 1 == entries.len());
            self.value(value, slot.between(&label, ""))?;
        }
        self.push("}")
    }

    /// Writes `name=value` on each line. CPython leaves no column for the bracket after the last.
    fn fields(&mut self, fields: &[(Str, Value)], slot: Slot) -> Result<()> {
        let slot = Slot {
            tail: slot.tail - 1,
            ..slot
        };
        for (position, (name, value)) in fields.iter().enumerate() {
            if position > 0 {
                self.pad(",\n", slot.start)?;
            }
            let label = format!("{name}=");
            self.push(&label)?;
            if self.flat.is_open(value) {
                self.push("...")?;
            } else {
                let slot = slot.of_item(position + 1 == fields.len());
                self.value(value, slot.between(&label, ""))?;
            }
        }
        Ok(())
    }

    fn items(&mut self, brackets: [&str; 2], items: &[Value], slot: Slot) -> Result<()> {
        let slot = self.open(brackets, slot)?;
        // Each item counts with its `, `, and the space may hang over the edge.
        let room = self.flat.settings.width - slot.start + 1;
        // What is taken of the line by items that were written flat, and whether another may follow.
        let (mut taken, mut may_share) = (0, false);
        for (position, item) in items.iter().enumerate() {
            let is_last = position + 1 == items.len();
            let mut line = None;
            if self.flat.settings.is_compact {
                let text = self.flat.text(self.vm, item)?;
                let (needs, room) = (columns(&text) + 2, room - slot.tail * i64::from(is_last));
                if taken + needs > room {
                    (taken, may_share) = (0, false);
                }
                if needs <= room {
                    (taken, line) = (taken + needs, Some(text));
                }
            }
            if std::mem::replace(&mut may_share, line.is_some()) {
                self.push(", ")?;
            } else if position > 0 {
                self.pad(",\n", slot.start)?;
            }
            match line {
                Some(text) => self.push(&text)?,
                None => self.value(item, slot.of_item(is_last))?,
            }
        }
        self.push(brackets[1])
    }

    /// Writes a `str` or a `bytes` as literals one below another, in brackets if nothing else holds it.
    fn literal(&mut self, value: &Value, slot: Slot) -> Result<bool> {
        let [opening, closing] = match self.flat.open.len() {
            1 => ["(", ")"],
            _ => ["", ""],
        };
        let slot = slot.between(opening, closing);
        let room = self.flat.settings.width - slot.start;
        let Some(pieces) = strings::pieces(value, room, slot.tail)? else {
            return Ok(false);
        };
        self.push(opening)?;
        for (position, piece) in pieces.iter().enumerate() {
            if position > 0 {
                self.pad("\n", slot.start)?;
            }
            self.push(piece)?;
        }
        self.push(closing).map(|()| true)
    }
}
