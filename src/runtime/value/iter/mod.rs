//! [`Iter`], the iteration protocol.
//!
//! No iterator is endless: one over a container raises if it would pass the length that the
//! container started with, and one like `itertools.cycle` runs out of turns.

mod computed;
mod pairs;

pub use computed::Generator;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use self::computed::Draw;
use super::heap::Clear;
use super::{Bytes, Dict, DictKind, DictPart, List, Obj, Set, Str, Tuple, Type, Value};
use crate::runtime::builtins::{ENUMERATE, ZIP};
use crate::runtime::error::{Error, Result};
use crate::runtime::meter::{self, Held};
use crate::runtime::types::iterator as classes;
use crate::runtime::vm::{Absorber, Resumable, Vm};

/// A shared iterator. As a native's parameter it takes any iterable.
#[derive(Clone)]
pub struct Iter(Rc<Cursor>);

struct Cursor {
    source: Source,
    /// The next index, byte offset, table position or number of a range.
    position: Cell<i64>,
    /// How many more items may come. It is [`FINISHED`] once the end was met.
    remaining: Cell<u64>,
    _held: Held,
}

const FINISHED: u64 = u64::MAX;

enum Source {
    Range {
        step: i64,
    },
    List(List),
    Tuple(Tuple),
    Str(Str),
    Bytes(Bytes),
    Dict {
        dict: Dict,
        part: DictPart,
        len: usize,
        removals: u32,
    },
    Set {
        set: Set,
        len: usize,
    },
    Numbered(Iter),
    Zipped(Iter, Iter),
    Object(Obj),
    Computed {
        class: &'static Type,
        generator: RefCell<Option<Box<dyn Generator>>>,
    },
    Drawing {
        class: &'static Type,
        next: RefCell<Option<Draw>>,
        /// Whether anything but an item ends it for good.
        stops: bool,
    },
    Program(Rc<Resumable>),
}

impl Value {
    /// `iter(value)`.
    pub fn iter(&self) -> Result<Iter> {
        self.try_iter()?.ok_or_else(|| {
            Error::type_error(format!("'{}' object is not iterable", self.type_name()))
        })
    }

    /// `iter(value)`, or `None` if the type cannot be iterated.
    pub fn try_iter(&self) -> Result<Option<Iter>> {
        Ok(Some(match self {
            Value::Iter(iter) => iter.clone(),
            Value::Range(range) => Iter::counting(range.start, range.step, range.count()),
            Value::List(list) => Iter::over(Source::List(list.clone()), 0),
            Value::Tuple(tuple) => Iter::over(Source::Tuple(tuple.clone()), tuple.len()),
            Value::Str(text) => Iter::over(Source::Str(text.clone()), text.char_len()),
            Value::Bytes(bytes) => Iter::over(Source::Bytes(bytes.clone()), bytes.len()),
            Value::Dict(dict) => Iter::over_dict(dict, DictPart::Keys),
            Value::Set(set) => Iter::over(
                Source::Set {
                    set: set.clone(),
                    len: set.len(),
                },
                set.len(),
            ),
            Value::Object(object) if object.is_iterator() => {
                Iter::over(Source::Object(object.clone()), 0)
            }
            _ => return self.object().iterate(self),
        }))
    }

    /// Whether `next(value)` works.
    pub fn is_iterator(&self) -> bool {
        matches!(self, Value::Iter(_)) || self.object().is_iterator()
    }
}

impl Iter {
    #[inline(always)]
    fn start(source: Source, position: i64, remaining: u64) -> Iter {
        let held = Held::new(
            if let Source::Computed { .. } | Source::Drawing { .. } = source {
                256
            } else {
                96
            },
        );
        Iter(Rc::new(Cursor {
            source,
            position: Cell::new(position),
            remaining: Cell::new(remaining),
            _held: held,
        }))
    }

    #[inline(always)]
    fn over(source: Source, len: usize) -> Iter {
        Iter::start(source, 0, len as u64)
    }

    /// `count` integers from `start`, `step` apart.
    pub fn counting(start: i64, step: i64, count: u64) -> Iter {
        Iter::start(Source::Range { step }, start, count)
    }

    /// The keys, values or items of a dict.
    pub fn over_dict(dict: &Dict, part: DictPart) -> Iter {
        Iter::over(
            Source::Dict {
                dict: dict.clone(),
                part,
                len: dict.len(),
                removals: dict.borrow().removals(),
            },
            dict.len(),
        )
    }

    /// The next item. Each costs a step.
    #[inline]
    pub fn next(&self, vm: &mut Vm) -> Result<Option<Value>> {
        meter::charge(1)?;
        self.advance(vm)
    }

    /// Offers items to `absorb`, up to the first that it gives back. It may be asked twice for that one.
    #[inline]
    pub fn next_unabsorbed(
        &self,
        vm: &mut Vm,
        mut absorb: impl FnMut(Value) -> Option<Value>,
    ) -> Result<Option<Value>> {
        loop {
            meter::charge(1)?;
            let item = match self.resumable() {
                Some(generator) => generator.advance(vm, Some(&mut (&mut absorb as Absorber)))?,
                None => self.advance(vm)?,
            };
            match item.map(&mut absorb) {
                Some(None) => {}
                last => return Ok(last.flatten()),
            }
        }
    }

    /// [`Iter::next`], for a caller that has charged the step.
    #[inline(always)]
    pub fn advance(&self, vm: &mut Vm) -> Result<Option<Value>> {
        match self.next_of_list() {
            Some(item) => Ok(Some(item)),
            None => self.next_of_other(vm),
        }
    }

    /// The next item, if this is an iterator over a list that has one. It charges nothing.
    #[inline(always)]
    pub fn next_of_list(&self) -> Option<Value> {
        let Cursor {
            source,
            position,
            remaining,
            ..
        } = &*self.0;
        if let Source::List(list) = source
            && (!matches!(remaining.get(), 0 | FINISHED) || self.0.begin(list))
            && let Some(item) = list.borrow().get(position.get() as usize)
        {
            position.set(position.get() + 1);
            remaining.set(remaining.get() - 1);
            return Some(item.clone());
        }
        None
    }

    /// [`Iter::advance`], after [`Iter::next_of_list`] has had no item.
    #[inline(always)]
    pub fn next_of_other(&self, vm: &mut Vm) -> Result<Option<Value>> {
        match &self.0.source {
            Source::Program(generator) => generator.advance(vm, None),
            _ => self.0.next_of_other(vm),
        }
    }

    /// The next number, if this is an iterator over a range that has one. It charges nothing.
    #[inline(always)]
    pub fn next_of_range(&self) -> Option<i64> {
        self.0.next_of_range()
    }

    /// How many items are likely to come, or 0 if that is not known.
    pub fn size_hint(&self) -> usize {
        match (&self.0.source, self.0.remaining.get()) {
            (Source::Range { .. }, count) => count as usize,
            (_, FINISHED) => 0,
            (Source::List(list), _) if self.0.position.get() == 0 => list.len(),
            (_, count) => count as usize,
        }
    }

    /// All the remaining items.
    pub fn collect(&self, vm: &mut Vm) -> Result<Vec<Value>> {
        meter::reserve_values(self.size_hint())?;
        let mut items = Vec::with_capacity(self.size_hint());
        loop {
            let keep = |item| {
                if items.len() == items.capacity() {
                    return Some(item);
                }
                items.push(item);
                None
            };
            let Some(item) = self.next_unabsorbed(vm, keep)? else {
                return Ok(items);
            };
            meter::reserve_values(items.len() * 2)?;
            items.push(item);
        }
    }

    /// Ends a computed iterator early.
    pub fn close(&self) {
        self.0.clear();
    }

    /// The iterator's type.
    pub fn kind(&self) -> &'static Type {
        match &self.0.source {
            Source::Range { .. } => &classes::RANGE,
            Source::List(_) => &classes::LIST,
            Source::Tuple(_) => &classes::TUPLE,
            Source::Str(text) if text.is_ascii() => &classes::ASCII,
            Source::Str(_) => &classes::STR,
            Source::Bytes(_) => &classes::BYTES,
            Source::Dict { part, .. } => &classes::DICT[*part as usize],
            Source::Set { .. } => &classes::SET,
            Source::Numbered(_) => &ENUMERATE,
            Source::Zipped(..) => &ZIP,
            Source::Object(object) => object.class(),
            Source::Computed { class, .. } | Source::Drawing { class, .. } => class,
            Source::Program(_) => &classes::GENERATOR,
        }
    }

    /// An object that is its own iterator comes back as itself, so that `iter(file) is file`.
    pub(super) fn into_value(self) -> Value {
        match &self.0.source {
            Source::Object(object) => Value::Object(object.clone()),
            _ => Value::Iter(self),
        }
    }

    pub(super) fn id(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }
}

impl Cursor {
    /// Takes a list's bound, if this is the first item. Till then the list may grow.
    #[inline(always)]
    fn begin(&self, list: &List) -> bool {
        let is_first = self.position.get() == 0 && self.remaining.get() == 0;
        if is_first {
            self.remaining.set(list.len() as u64);
        }
        is_first
    }

    #[inline(always)]
    fn next_of_range(&self) -> Option<i64> {
        let Source::Range { step } = self.source else {
            return None;
        };
        self.remaining.set(self.remaining.get().checked_sub(1)?);
        Some(
            self.position
                .replace(self.position.get().wrapping_add(step)),
        )
    }

    fn next_of_other(&self, vm: &mut Vm) -> Result<Option<Value>> {
        if self.remaining.get() == FINISHED && !matches!(self.source, Source::Range { .. }) {
            return Ok(None);
        }
        let at = self.position.get() as usize;
        let found = match &self.source {
            Source::Range { .. } => return Ok(self.next_of_range().map(Value::Int)),
            Source::List(list) => list.get(at).map(|item| (at + 1, item)),
            Source::Tuple(tuple) => tuple.get(at).map(|item| (at + 1, item.clone())),
            Source::Str(text) => text[at..]
                .chars()
                .next()
                .map(|it| (at + it.len_utf8(), it.into())),
            Source::Bytes(bytes) => bytes.get(at).map(|&byte| (at + 1, Value::Int(byte.into()))),
            Source::Dict { part, .. } => return self.next_entry(|key, value| part.of(key, value)),
            Source::Numbered(_) | Source::Zipped(..) => {
                return Ok(self.next_pair(vm)?.map(|pair| Tuple::from(pair).into()));
            }
            Source::Set { set, len } if set.len() != *len => return Err(self.resized()),
            Source::Set { set, .. } => set
                .borrow()
                .entry_from(at)
                .map(|(at, key, ())| (at + 1, key.clone())),
            Source::Object(object) => return self.next_of_object(object, vm),
            Source::Computed { class, generator } => return computed::resume(class, generator, vm),
            Source::Drawing { next, stops, .. } => return self.draw(next, *stops, vm),
            Source::Program(generator) => return generator.advance(vm, None),
        };
        self.step_to(found)
    }

    /// What `pick` takes from a dict's next entry.
    #[inline(always)]
    fn next_entry<T>(&self, pick: impl FnOnce(&Value, &Value) -> T) -> Result<Option<T>> {
        let Source::Dict {
            dict,
            len,
            removals,
            ..
        } = &self.source
        else {
            return Ok(None);
        };
        let table = dict.borrow();
        match () {
            () if self.remaining.get() == FINISHED => Ok(None),
            () if table.len() != *len => Err(self.resized()),
            // Positions mean nothing after a removal, so going on could skip keys.
            () if table.removals() != *removals => Err(self.overrun()),
            () => {
                let entry = table.entry_from(self.position.get() as usize);
                self.step_to(entry.map(|(at, key, value)| (at + 1, pick(key, value))))
            }
        }
    }

    /// Moves past an item that was found with the position after it, or else to the end.
    #[inline(always)]
    fn step_to<T>(&self, found: Option<(usize, T)>) -> Result<Option<T>> {
        let Some((next, item)) = found else {
            self.remaining.set(FINISHED);
            return Ok(None);
        };
        self.remaining.set(
            self.remaining
                .get()
                .checked_sub(1)
                .ok_or_else(|| self.overrun())?,
        );
        self.position.set(next as i64);
        Ok(Some(item))
    }

    /// `position` counts the items since the last end, and `remaining` is their bound.
    fn next_of_object(&self, object: &Obj, vm: &mut Vm) -> Result<Option<Value>> {
        let _nested = meter::nest("")?;
        let item = object.advance(vm)?;
        let count = self.position.get();
        if count == 0 {
            self.remaining
                .set(object.most_items().unwrap_or(FINISHED - 1));
        }
        if item.is_some() && count as u64 >= self.remaining.get() {
            return Err(Error::runtime_error(
                "file was rewound or grew during iteration: loop over `file.readlines()`",
            ));
        }
        self.position
            .set(if item.is_some() { count + 1 } else { 0 });
        Ok(item)
    }

    #[cold]
    fn resized(&self) -> Error {
        Error::runtime_error(match &self.source {
            Source::Dict { dict, .. } if dict.kind() == DictKind::Ordered => {
                "OrderedDict mutated during iteration"
            }
            Source::Dict { .. } => "dictionary changed size during iteration",
            _ => "Set changed size during iteration",
        })
    }

    #[cold]
    fn overrun(&self) -> Error {
        match &self.source {
            Source::List(_) => Error::runtime_error(
                "list grew during iteration: to reach the new items too, count with `for i in range(10**9)`, and `break` when `i == len(items)`",
            ),
            Source::Dict { dict, .. } if dict.kind() != DictKind::Ordered => {
                Error::runtime_error("dictionary keys changed during iteration")
            }
            _ => self.resized(),
        }
    }
}

impl Drop for Cursor {
    fn drop(&mut self) {
        self.clear();
    }
}
