//! [`Table`], the insertion-ordered hash table inside `Dict` and `Set`.
//!
//! Entries sit in a vector, in order. Removal leaves a hole, and holes are squeezed out when the
//! vector would grow, so every operation takes constant time on average. A small table has no index
//! and is searched from end to end.

use std::cell::Cell;

use hashbrown::HashTable;

use super::{Str, Value};
use crate::runtime::error::Result;
use crate::runtime::meter::{self, Held};

const MAX_UNINDEXED: usize = 8;

#[derive(Clone)]
struct Entry<V> {
    hash: i64,
    /// `Unbound` in a hole.
    key: Value,
    value: V,
}

impl<V: Default> Entry<V> {
    fn hole() -> Self {
        Entry {
            hash: 0,
            key: Value::Unbound,
            value: V::default(),
        }
    }

    fn is_live(&self) -> bool {
        !matches!(self.key, Value::Unbound)
    }
}

/// A map from hashable values to `V`. A method that takes a key fails if the key cannot be hashed.
#[derive(Clone, Default)]
pub struct Table<V> {
    entries: Vec<Entry<V>>,
    /// The positions of the live entries. It is in use when it has any capacity.
    index: HashTable<u32>,
    /// All entries before this one are holes.
    first: usize,
    len: usize,
    removals: u32,
    /// Where the last text was found. It is tried first, since `counts[key] += 1` asks twice.
    recent: Cell<u32>,
    held: Held,
}

/// Python's hashes of small integers are the integers themselves, and the index wants its high bits
/// mixed.
#[inline]
fn spread(hash: i64) -> u64 {
    let product = u128::from(hash as u64) * 0x9e37_79b9_7f4a_7c15;
    (product as u64) ^ ((product >> 64) as u64)
}

impl<V: Default + Clone> Table<V> {
    pub fn new() -> Self {
        Self::default()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    fn search(&self, hash: i64, mut matches: impl FnMut(&Value) -> bool) -> Option<usize> {
        let mut is_it = |entry: &Entry<V>| entry.hash == hash && matches(&entry.key);
        if self.index.capacity() == 0 {
            return self.entries.iter().position(is_it);
        }
        self.index
            .find(spread(hash), |&position| {
                is_it(&self.entries[position as usize])
            })
            .map(|&found| found as usize)
    }

    #[inline(always)]
    fn find(&self, key: &Value) -> Result<(i64, Option<usize>)> {
        match key {
            Value::Str(text) => {
                let found = self.find_text(text);
                Ok((text.hash_code(), found))
            }
            _ => self.find_other(key),
        }
    }

    /// An instance's attributes and a record's fields are few, and are mostly asked for by the very
    /// string that named them.
    #[inline(always)]
    fn find_text(&self, text: &Str) -> Option<usize> {
        if self.entries.len() <= MAX_UNINDEXED {
            let is_it = |entry: &Entry<V>| matches!(&entry.key, Value::Str(key) if key.is(text));
            if let Some(position) = self.entries.iter().position(is_it) {
                return Some(position);
            }
        }
        self.find_equal_text(text, text.hash_code())
    }

    /// A key with the same hash is nearly always the one, so the loop compares nothing else.
    #[inline(never)]
    fn find_equal_text(&self, text: &Str, hash: i64) -> Option<usize> {
        let recent = self.recent.get() as usize;
        let position = match self.entries.get(recent) {
            _ if self.entries.len() <= MAX_UNINDEXED => {
                self.entries.iter().position(|entry| entry.hash == hash)?
            }
            Some(entry) if entry.hash == hash => recent,
            _ => {
                let position = self.search(hash, |_| true)?;
                self.recent.set(position as u32);
                position
            }
        };
        match &self.entries[position].key {
            Value::Str(key) if key == text => Some(position),
            _ => self.find_among_colliding(text),
        }
    }

    #[cold]
    fn find_among_colliding(&self, text: &Str) -> Option<usize> {
        self.search(text.hash_code(), |key| key.as_text() == Some(text))
    }

    #[inline(never)]
    fn find_other(&self, key: &Value) -> Result<(i64, Option<usize>)> {
        let hash = key.hash()?;
        let mut failure = None;
        let found = self.search(hash, |other| {
            // Keys can be chosen to collide, so each comparison is a step.
            meter::charge(1)
                .and_then(|()| other.same_or_equal(key))
                .unwrap_or_else(|error| {
                    failure = Some(error);
                    true
                })
        });
        failure.map_or(Ok((hash, found)), Err)
    }

    #[inline]
    pub fn get(&self, key: &Value) -> Result<Option<&V>> {
        Ok(self
            .find(key)?
            .1
            .map(|position| &self.entries[position].value))
    }

    /// [`Table::get`] for a key that cannot fail.
    #[inline(always)]
    pub fn get_text(&self, key: &Str) -> Option<&V> {
        Some(&self.entries[self.find_text(key)?].value)
    }

    /// Looks up a `str` key without making a value of it.
    pub fn get_str(&self, key: &str) -> Option<&V> {
        let position = self.search(Str::hash_of(key), |other| other.as_str() == Some(key))?;
        Some(&self.entries[position].value)
    }

    pub fn contains(&self, key: &Value) -> Result<bool> {
        Ok(self.find(key)?.1.is_some())
    }

    /// Sets a key's value and returns the old one. A key that is present keeps its place.
    #[inline]
    pub fn insert(&mut self, key: Value, value: V) -> Result<Option<V>> {
        match self.find(&key)? {
            (_, Some(position)) => Ok(Some(std::mem::replace(
                &mut self.entries[position].value,
                value,
            ))),
            (hash, None) => self.push(Entry { hash, key, value }).map(|()| None),
        }
    }

    /// The value of `key`, which is first set to `default()` if it is absent.
    pub fn get_or_insert_with(
        &mut self,
        key: &Value,
        default: impl FnOnce() -> V,
    ) -> Result<&mut V> {
        let position = match self.find(key)? {
            (_, Some(position)) => position,
            (hash, None) => {
                self.push(Entry {
                    hash,
                    key: key.clone(),
                    value: default(),
                })?;
                self.entries.len() - 1
            }
        };
        Ok(&mut self.entries[position].value)
    }

    fn push(&mut self, entry: Entry<V>) -> Result<()> {
        if self.entries.len() == self.entries.capacity() {
            self.rebuild(0, (self.len * 2).max(4))?;
        }
        self.entries.push(entry);
        self.len += 1;
        self.add_to_index(self.entries.len() - 1);
        Ok(())
    }

    #[inline(always)]
    fn add_to_index(&mut self, position: usize) {
        if self.entries.capacity() > MAX_UNINDEXED {
            let entries = &self.entries;
            let hash_at = |&position: &u32| spread(entries[position as usize].hash);
            self.index
                .insert_unique(hash_at(&(position as u32)), position as u32, hash_at);
        }
    }

    /// Squeezes out the holes, leaves `front` new ones before the first entry, and makes room for
    /// `capacity` entries.
    #[inline(never)]
    fn rebuild(&mut self, front: usize, capacity: usize) -> Result<()> {
        // Positions are 32 bits wide, so more entries than that count as more memory than there is.
        let bytes = if capacity > u32::MAX as usize {
            usize::MAX
        } else {
            capacity * (size_of::<Entry<V>>() + 8)
        };
        self.held.resize(bytes)?;
        if self.entries.capacity() == 0 && capacity <= MAX_UNINDEXED && front == 0 {
            self.entries = Vec::with_capacity(capacity);
            return Ok(());
        }
        self.entries.retain(Entry::is_live);
        self.entries.shrink_to(capacity);
        self.entries.reserve_exact(capacity - self.entries.len());
        if front > 0 {
            self.entries
                .splice(..0, std::iter::repeat_with(Entry::hole).take(front));
        }
        self.first = front;
        self.index = HashTable::with_capacity(if capacity > MAX_UNINDEXED {
            capacity
        } else {
            0
        });
        (front..self.entries.len()).for_each(|position| self.add_to_index(position));
        Ok(())
    }

    /// Makes room for `more` entries.
    pub fn reserve(&mut self, more: usize) -> Result<()> {
        if more > self.entries.capacity() - self.entries.len() {
            self.rebuild(0, self.len.saturating_add(more).max(self.len * 2))?;
        }
        Ok(())
    }

    fn take(&mut self, position: usize) -> Entry<V> {
        let entry = std::mem::replace(&mut self.entries[position], Entry::hole());
        if let Ok(slot) = self
            .index
            .find_entry(spread(entry.hash), |&other| other as usize == position)
        {
            slot.remove();
        }
        self.len -= 1;
        self.removals = self.removals.wrapping_add(1);
        while self.entries.last().is_some_and(|last| !last.is_live()) {
            self.entries.pop();
        }
        self.first = self.first.min(self.entries.len());
        while self
            .entries
            .get(self.first)
            .is_some_and(|first| !first.is_live())
        {
            self.first += 1;
        }
        entry
    }

    pub fn remove(&mut self, key: &Value) -> Result<Option<V>> {
        Ok(self.find(key)?.1.map(|position| self.take(position).value))
    }

    pub fn pop_first(&mut self) -> Option<(Value, V)> {
        (self.len > 0)
            .then(|| self.take(self.first))
            .map(|entry| (entry.key, entry.value))
    }

    pub fn pop_last(&mut self) -> Option<(Value, V)> {
        (self.len > 0)
            .then(|| self.take(self.entries.len() - 1))
            .map(|entry| (entry.key, entry.value))
    }

    /// Moves a key to the last place, or to the first. Returns whether it was there.
    pub fn move_to_end(&mut self, key: &Value, last: bool) -> Result<bool> {
        let Some(position) = self.find(key)?.1 else {
            return Ok(false);
        };
        if position
            == if last {
                self.entries.len() - 1
            } else {
                self.first
            }
        {
            return Ok(true);
        }
        let entry = self.take(position);
        if last {
            return self.push(entry).map(|()| true);
        }
        if self.first == 0 {
            self.rebuild(self.len, self.len * 3)?;
        }
        self.first -= 1;
        self.entries[self.first] = entry;
        self.len += 1;
        self.add_to_index(self.first);
        Ok(true)
    }

    pub fn clear(&mut self) {
        *self = Table {
            removals: self.removals.wrapping_add(1),
            ..Self::default()
        };
    }

    /// With the length, it tells an iterator whether the keys have changed.
    #[inline]
    pub fn removals(&self) -> u32 {
        self.removals
    }

    /// A copy, if there is memory for one.
    pub fn try_clone(&self) -> Result<Self> {
        meter::reserve(self.held.bytes())?;
        let mut copy = self.clone();
        if self.len <= MAX_UNINDEXED || self.len < self.entries.len() {
            copy.rebuild(0, self.len)?;
        }
        Ok(copy)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Value, &V)> {
        self.entries[self.first..]
            .iter()
            .filter(|entry| entry.is_live())
            .map(|entry| (&entry.key, &entry.value))
    }

    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &Value> {
        self.iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = &V> {
        self.iter().map(|(_, value)| value)
    }

    /// The first entry at or after `position`, with its position: a cursor that holds no borrow
    /// between steps.
    #[inline]
    pub fn entry_from(&self, position: usize) -> Option<(usize, &Value, &V)> {
        let found = (position.max(self.first)..self.entries.len())
            .find(|&at| self.entries[at].is_live())?;
        Some((found, &self.entries[found].key, &self.entries[found].value))
    }

    /// The last entry before `position`, with its position. Start from `usize::MAX`.
    pub fn entry_before(&self, position: usize) -> Option<(usize, &Value, &V)> {
        let found = (self.first..position.min(self.entries.len()))
            .rfind(|&at| self.entries[at].is_live())?;
        Some((found, &self.entries[found].key, &self.entries[found].value))
    }
}

impl Table<Value> {
    /// [`Table::set`] for a key that is text.
    #[inline]
    pub fn set_text(&mut self, key: &Str, value: Value) -> Result<()> {
        match self.find_text(key) {
            Some(position) => self.entries[position].value.assign(value),
            None => self.push(Entry {
                hash: key.hash_code(),
                key: key.into(),
                value,
            })?,
        }
        Ok(())
    }

    /// [`Table::insert`] that copies the key only if it is new.
    #[inline]
    pub fn set(&mut self, key: &Value, value: Value) -> Result<()> {
        if let Value::Str(key) = key {
            return self.set_text(key, value);
        }
        match self.find_other(key)? {
            (_, Some(position)) => self.entries[position].value.assign(value),
            (hash, None) => self.push(Entry {
                hash,
                key: key.clone(),
                value,
            })?,
        }
        Ok(())
    }
}
