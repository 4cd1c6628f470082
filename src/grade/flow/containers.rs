//! What the language's syntax does to containers: iteration, unpacking, subscripts and merging.

use super::arguments::Args;
use super::heap::Kind;
use super::loss::Cause;
use super::strings::Subject;
use super::value::{Atom, Value};
use super::{At, Flow};
use crate::grade::text::pieces;

/// The longest sequence of whose slices the positions are followed.
const MAX_SLICED: usize = 64;

impl Flow<'_> {
    /// A new list, set or iterator of these elements.
    pub(super) fn collection(&mut self, elements: &Value, at: At) -> Value {
        self.heap.collection(self.site(at, 0), elements, at.span)
    }

    pub(super) fn tuple(&mut self, items: &[Value], at: At) -> Value {
        self.heap
            .sequence(self.site(at, 0), Kind::Tuple, items, at.span)
    }

    /// What iterating over a value gives.
    pub(super) fn elements(&mut self, iterable: &Value, at: At) -> Value {
        let of_one = |atom: &Atom| match atom {
            Atom::Object(object) => self.heap.elements(*object),
            Atom::Unknown(_) => atom.clone().into(),
            Atom::Str(text) => Value::of_texts(pieces::characters(text), Atom::Str, at.span),
            Atom::File(_) => at.input_text(),
            _ => Value::Empty,
        };
        let elements = iterable.atoms().iter().map(of_one).collect();
        self.heap.bounded(elements, at.span)
    }

    /// The items by position, if the value is sure to be a sequence of one known length.
    pub(super) fn common_items(&mut self, value: &Value) -> Option<Vec<Value>> {
        let mut common: Option<Vec<Value>> = None;
        for atom in value.atoms() {
            let Atom::Object(object) = atom else {
                return None;
            };
            let items = self.heap.items(*object)?;
            match &mut common {
                None => common = Some(items),
                Some(common) if common.len() != items.len() => return None,
                Some(common) => common
                    .iter_mut()
                    .zip(&items)
                    .for_each(|(all, item)| _ = all.join(item)),
            }
        }
        Some(common.unwrap_or_default())
    }

    /// The values of `count` targets, of which the one at `star` takes a list.
    pub(super) fn unpack(
        &mut self,
        value: &Value,
        count: usize,
        star: Option<usize>,
        at: At,
    ) -> Vec<Value> {
        let mut values = vec![Value::Empty; count];
        for atom in value.atoms() {
            let items = match atom {
                Atom::Object(object) => self.heap.items(*object),
                _ => None,
            };
            let items = match (items, star) {
                (None, _) => vec![self.elements(&atom.clone().into(), at); count],
                (Some(items), None) if items.len() == count => items,
                (Some(mut items), Some(star)) if items.len() + 1 >= count => {
                    let middle = items.drain(star..star + items.len() + 1 - count).collect();
                    items.insert(star, middle);
                    items
                }
                _ => continue,
            };
            self.heap.work += count;
            values
                .iter_mut()
                .zip(&items)
                .for_each(|(all, item)| _ = all.join(item));
        }
        if let Some(star) = star {
            values[star] = self.heap.collection(
                self.site(at, at.span.start as usize + 1),
                &values[star],
                at.span,
            );
        }
        values
            .into_iter()
            .map(|value| self.heap.bounded(value, at.span))
            .collect()
    }

    /// `container[key]`. A key that is not known may be a slice.
    pub(super) fn get_item(&mut self, container: &Value, key: &Value, at: At) -> Value {
        self.throw(key, at.span);
        let mut results = Vec::new();
        for atom in container.atoms() {
            results.push(match *atom {
                Atom::Object(object) if self.heap.kind(object).is_mapping() => {
                    if self.heap.kind(object) == Kind::DefaultDict {
                        self.heap.store(object, key, &Value::Empty, at.span);
                    }
                    self.heap.lookup(object, key, at.span)
                }
                Atom::Object(class) if self.heap.kind(class) == Kind::Class => {
                    self.class_item(class, key, at)
                }
                Atom::Object(object) if self.heap.kind(object).is_sequence() => {
                    self.item_at(object, key, at)
                }
                Atom::Unknown(_) => {
                    self.heap.escape(key, at.span);
                    atom.clone().into()
                }
                Atom::Str(ref text) => {
                    let cost = key.loss().map_or(text.weight(), |_| text.cutting_weight());
                    if !self.toil(cost, at.span) {
                        return Value::Empty;
                    }
                    let texts = match key.loss() {
                        Some(_) => pieces::slice(text, None, None),
                        None => pieces::character(text, key.as_int()),
                    };
                    Subject::Known(text).gives(texts, Cause::Cut, at)
                }
                Atom::Match(ref found) => found.get(key),
                Atom::Builtin(_) => at.unmodelled(),
                _ => continue,
            });
        }
        results.into_iter().collect()
    }

    fn item_at(&mut self, sequence: usize, index: &Value, at: At) -> Value {
        if let Some(index) = index.as_int()
            && let Some(cells) = self.heap.positions(sequence)
        {
            let from_start = if index < 0 {
                index + cells.len() as i64
            } else {
                index
            };
            let cell = usize::try_from(from_start)
                .ok()
                .and_then(|index| cells.get(index));
            return cell.map_or(Value::Empty, |&cell| self.heap.read(cell));
        }
        if let Some(index) = index.as_int()
            && let Some(piece) =
                self.with_whole(sequence, |text, at| pieces::piece(text, at, index), at)
        {
            return piece;
        }
        let elements = self.heap.values(sequence);
        match index.loss() {
            Some(_) => self.collection(&elements, at).or(&elements),
            None => elements,
        }
    }

    /// `container[start:end:step]`.
    pub(super) fn slice(
        &mut self,
        container: &Value,
        [start, end, step]: &[Value; 3],
        at: At,
    ) -> Value {
        let bound = |value: &Value| {
            if *value == Value::NONE {
                Some(None)
            } else {
                value.as_int().map(Some)
            }
        };
        let [start, end] = [start, end].map(|value| bound(value).filter(|_| *step == Value::NONE));
        let slice_one = |atom: &Atom| match atom {
            Atom::Str(text) if self.is_coarse && text.as_literal().is_none() => {
                at.unmodelled_text()
            }
            Atom::Str(text) => {
                if !self.toil(text.cutting_weight(), at.span) {
                    return Value::Empty;
                }
                Subject::Known(text).gives(pieces::slice(text, start, end), Cause::Cut, at)
            }
            &Atom::Object(object) if self.heap.kind(object).is_sequence() => {
                let bounds = start.zip(end).filter(|_| !self.heap.is_derived(object));
                let slice = bounds.and_then(|bounds| self.known_slice(object, bounds, at));
                let slice = slice.unwrap_or_else(|| {
                    let elements = self.heap.values(object);
                    self.collection(&elements, at)
                });
                slice
                    .objects()
                    .for_each(|slice| self.heap.mark_derived(slice));
                slice
            }
            _ => self.get_item(&atom.clone().into(), &at.unmodelled(), at),
        };
        container.atoms().iter().map(slice_one).collect()
    }

    fn known_slice(
        &mut self,
        sequence: usize,
        (start, end): (Option<i64>, Option<i64>),
        at: At,
    ) -> Option<Value> {
        let kind = self.heap.kind(sequence);
        if let Some(cells) = self
            .heap
            .positions(sequence)
            .filter(|cells| cells.len() <= MAX_SLICED)
        {
            let taken = &cells[pieces::bounds(cells.len(), start, end)];
            let items = Vec::from_iter(taken.iter().map(|&cell| self.heap.read(cell)));
            return Some(self.heap.sequence(self.site(at, 0), kind, &items, at.span));
        }
        let (separator, _) = self.heap.whole(sequence)?;
        let section = self.with_whole(
            sequence,
            |text, at| pieces::section(text, at, start, end),
            at,
        )?;
        let (site, elements) = (
            self.site(at, separator as usize),
            self.heap.values(sequence),
        );
        Some(
            self.heap
                .pieces(site, kind, (separator, &section), &elements, at.span),
        )
    }

    /// `container[key] = value`.
    pub(super) fn set_item(
        &mut self,
        container: &Value,
        key: &Value,
        is_slice: bool,
        value: &Value,
        at: At,
    ) {
        if container.loss().is_some() {
            self.heap.escape(&key.clone().or(value), at.span);
        }
        for object in container.objects() {
            match self.heap.kind(object) {
                Kind::List => {
                    let mut added = if is_slice {
                        Value::Empty
                    } else {
                        value.clone()
                    };
                    if key.loss().is_some() {
                        added.join(&self.elements(value, at));
                    }
                    self.heap.add(object, &added, at.span);
                }
                kind if kind.is_mapping() && !value.is_empty() => {
                    self.heap.store(object, key, value, at.span)
                }
                _ => {}
            }
        }
    }

    /// A value where a mapping is wanted. Python takes anything with a method `keys` for one.
    pub(super) fn as_mappings(&mut self, value: &Value, at: At) -> Value {
        let mut mappings = value.clone();
        for object in value.objects() {
            if self.heap.has_attributes(object) && !self.member(object, "keys", None, at).is_empty()
            {
                mappings.join(&self.call_unknown(&Args::of(vec![Atom::Object(object).into()]), at));
            }
        }
        mappings
    }

    /// `dict.update(source)`, where the source is a mapping or holds pairs.
    pub(super) fn merge(&mut self, dict: usize, source: &Value, at: At) {
        for atom in self.as_mappings(source, at).atoms() {
            if let Atom::Object(object) = *atom
                && self.heap.kind(object).is_mapping()
            {
                for (_, key, value) in self.heap.entries(object, at.span) {
                    self.heap.store(dict, &key, &value, at.span);
                }
                continue;
            }
            for pair in self.elements(&atom.clone().into(), at).atoms() {
                let pair = self.unpack(&pair.clone().into(), 2, None, at);
                self.heap.store(dict, &pair[0], &pair[1], at.span);
            }
        }
    }

    /// `dict.update(**keywords)`.
    pub(super) fn merge_keywords(&mut self, dict: usize, args: &Args, at: At) {
        for (name, value) in &args.keywords {
            self.heap.store(dict, &Value::from(*name), value, at.span);
        }
        if let Some(mappings) = &args.mappings {
            self.merge(dict, mappings, at);
        }
    }

    /// A new dict with the entries of these mappings. It has a default if one of them does.
    pub(super) fn merged(&mut self, mappings: &Value, at: At) -> Value {
        let has_default = mappings
            .objects()
            .any(|object| self.heap.kind(object) == Kind::DefaultDict);
        let dict = self.heap.object(
            self.site(at, 0),
            if has_default {
                Kind::DefaultDict
            } else {
                Kind::Dict
            },
            None,
        );
        self.merge(dict, mappings, at);
        if has_default {
            let defaults = mappings
                .objects()
                .map(|object| self.heap.values(object))
                .collect();
            self.heap.store_default(dict, &defaults, at.span);
        }
        Atom::Object(dict).into()
    }
}
