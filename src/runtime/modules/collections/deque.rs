//! [`Deque`], which is `collections.deque`.

use std::cell::{Cell, RefCell, RefMut};
use std::collections::VecDeque;

use crate::runtime::meter::Held;
use crate::runtime::prelude::*;
use crate::runtime::types::sequence::{self, Bound};

pub static DEQUE: Type = Type {
    constructor: Some(native!("deque" => new(vm, iterable?, maxlen = None))),
    methods: natives! {
        "append" => (|deque: &Deque, item| deque.push(End::Back, item))(self, item, /),
        "appendleft" => (|deque: &Deque, item| deque.push(End::Front, item))(self, item, /),
        "clear" => (|deque: &Deque| deque.resize().clear())(self),
        "copy" => (|deque: &Deque| deque.with_items(deque.to_vec()?))(self),
        "count" => (|deque: &Deque, value| sequence::count(&*deque.items.borrow(), value))(self, value, /),
        "extend" => (|vm, deque: &Deque, items| deque.extend(vm, End::Back, items))(vm, self, iterable, /),
        "extendleft" => (|vm, deque: &Deque, items| deque.extend(vm, End::Front, items))(vm, self, iterable, /),
        index(self, value, start = Bound::START, stop = Bound::END, /),
        insert(self, index, value, /),
        "pop" => (|deque: &Deque| deque.resize().pop_back().ok_or_else(empty))(self),
        "popleft" => (|deque: &Deque| deque.resize().pop_front().ok_or_else(empty))(self),
        remove(self, value, /),
        reverse(self),
        rotate(self, n = 1, /),
    },
    getters: natives! { "maxlen" => (|deque: &Deque| deque.maxlen)(self) },
    ..Type::named("collections.deque")
};

static FORWARDS: Type = Type::named("collections._deque_iterator");
static BACKWARDS: Type = Type::named("collections._deque_reverse_iterator");

#[derive(Default)]
pub struct Deque {
    pub items: RefCell<VecDeque<Value>>,
    pub maxlen: Option<usize>,
    /// Counts the changes that an iterator cannot survive.
    version: Cell<u64>,
    held: RefCell<Held>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Front,
    Back,
}

fn empty() -> Error {
    Error::index_error("pop from an empty deque")
}

fn new(vm: &mut Vm, iterable: Option<&Value>, maxlen: Option<&Value>) -> Result<Deque> {
    let maxlen = match maxlen {
        None => None,
        Some(given @ (Value::Int(_) | Value::Bool(_) | Value::Big(_))) => Some(
            usize::try_from(given.to_index()?)
                .map_err(|_| Error::value_error("maxlen must be non-negative"))?,
        ),
        Some(_) => return Err(Error::type_error("an integer is required")),
    };
    let deque = Deque::bounded(maxlen);
    if let Some(iterable) = iterable {
        deque.extend(vm, End::Back, iterable)?;
    }
    Ok(deque)
}

impl Deque {
    pub fn bounded(maxlen: Option<usize>) -> Deque {
        Deque {
            maxlen,
            ..Deque::default()
        }
    }

    fn len(&self) -> usize {
        self.items.borrow().len()
    }

    /// The items, for a change that ends every iterator.
    fn resize(&self) -> RefMut<'_, VecDeque<Value>> {
        self.version.set(self.version.get() + 1);
        self.items.borrow_mut()
    }

    /// Like `resize`, with room for one more item.
    fn grow(&self) -> Result<RefMut<'_, VecDeque<Value>>> {
        let mut items = self.resize();
        if items.len() == items.capacity() {
            let more = items.len().max(4);
            self.held
                .borrow_mut()
                .resize((items.len() + more) * size_of::<Value>())?;
            items.reserve_exact(more);
        }
        Ok(items)
    }

    fn push(&self, end: End, item: Value) -> Result<()> {
        let mut items = self.grow()?;
        match end {
            End::Front => items.push_front(item),
            End::Back => items.push_back(item),
        }
        if self.maxlen.is_some_and(|maxlen| items.len() > maxlen) {
            drop(if end == End::Back {
                items.pop_front()
            } else {
                items.pop_back()
            });
        }
        Ok(())
    }

    pub fn push_all(&self, end: End, items: Vec<Value>) -> Result<()> {
        items.into_iter().try_for_each(|item| self.push(end, item))
    }

    fn extend(&self, vm: &mut Vm, end: End, iterable: &Value) -> Result<()> {
        if let Some(other) = iterable.downcast::<Deque>() {
            return self.push_all(end, other.to_vec()?);
        }
        let items = iterable.iter()?;
        meter::reserve_values(items.size_hint().min(self.maxlen.unwrap_or(usize::MAX)))?;
        while let Some(item) = items.next(vm)? {
            self.push(end, item)?;
        }
        Ok(())
    }

    fn to_vec(&self) -> Result<Vec<Value>> {
        let items = self.items.borrow();
        let (front, back) = items.as_slices();
        sequence::joined(front, back)
    }

    /// A new deque with the same `maxlen`.
    fn with_items(&self, items: Vec<Value>) -> Result<Deque> {
        let deque = Deque::bounded(self.maxlen);
        deque.push_all(End::Back, items).map(|()| deque)
    }

    /// The items of `self * operand`, or at least the last `maxlen` of them.
    fn repeated(&self, operand: &Value) -> Result<Option<Vec<Value>>> {
        let Some(times) = sequence::repetitions(operand)? else {
            return Ok(None);
        };
        let enough = self
            .maxlen
            .map_or(times, |maxlen| maxlen.div_ceil(self.len().max(1)));
        sequence::repeated(&self.to_vec()?, times.min(enough)).map(Some)
    }

    fn position(&self, key: &Value) -> Result<usize> {
        let index = sequence::index_of_key(key)?.ok_or_else(|| {
            Error::type_error(format!(
                "sequence index must be integer, not '{}'",
                key.type_name()
            ))
        })?;
        sequence::position(index, self.len())
            .ok_or_else(|| Error::index_error("deque index out of range"))
    }

    /// Charges for moving the items between `position` and the nearer end.
    fn charge_shift(&self, position: usize) -> Result<()> {
        meter::charge(position.min(self.len() - position) / 16)
    }

    fn walk(&self, this: &Value, from: End) -> Iter {
        let (this, version, len) = (this.clone(), self.version.get(), self.len());
        let mut positions = 0..len;
        Iter::from_fn(
            if from == End::Front {
                &FORWARDS
            } else {
                &BACKWARDS
            },
            move |_| {
                let deque = this
                    .downcast::<Deque>()
                    .filter(|deque| deque.version.get() == version);
                let deque =
                    deque.ok_or_else(|| Error::runtime_error("deque mutated during iteration"))?;
                let position = if from == End::Front {
                    positions.next()
                } else {
                    positions.next_back()
                };
                Ok(position.and_then(|at| deque.items.borrow().get(at).cloned()))
            },
        )
    }
}

fn index(deque: &Deque, value: &Value, start: Bound, stop: Bound) -> Result<usize> {
    let span = start.until(stop, deque.len());
    match sequence::find(deque.items.borrow().range(span.clone()), value)? {
        Some(offset) => Ok(span.start + offset),
        None => Err(Error::value_error(format!(
            "{} is not in deque",
            value.repr()?
        ))),
    }
}

fn insert(deque: &Deque, index: i64, value: Value) -> Result<()> {
    let len = deque.len();
    if deque.maxlen == Some(len) {
        return Err(Error::index_error("deque already at its maximum size"));
    }
    let position = sequence::position(index, len).unwrap_or(if index < 0 { 0 } else { len });
    deque.charge_shift(position)?;
    deque.grow()?.insert(position, value);
    Ok(())
}

fn remove(deque: &Deque, value: &Value) -> Result<()> {
    let position = index(deque, value, Bound::START, Bound::END)?;
    deque.resize().remove(position);
    Ok(())
}

fn reverse(deque: &Deque) -> Result<()> {
    meter::charge(deque.len() / 4)?;
    deque.resize().make_contiguous().reverse();
    Ok(())
}

fn rotate(deque: &Deque, steps: i64) -> Result<()> {
    if deque.len() > 1 {
        let steps = steps.rem_euclid(deque.len() as i64) as usize;
        deque.charge_shift(steps)?;
        deque.resize().rotate_right(steps);
    }
    Ok(())
}

impl Instance for Deque {
    const NAME: &'static str = "collections.deque";
    const HOLDS_VALUES: bool = true;
}

impl Object for Deque {
    fn class(&self) -> &'static Type {
        &DEQUE
    }

    fn collection(&self) -> Option<Collection> {
        Some(Collection::Sequence)
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        out.container(std::ptr::from_ref(self).addr(), "[...]", |out| {
            out.push("deque([");
            out.items(&*self.items.borrow())?;
            match self.maxlen {
                Some(maxlen) => write!(out, "], maxlen={maxlen})"),
                None => out.push("])"),
            }
            Ok(())
        })
    }

    fn length(&self) -> Option<usize> {
        Some(self.len())
    }

    fn hash_code(&self) -> Result<Option<i64>> {
        Err(Error::unhashable(Self::NAME))
    }

    fn compare(&self, op: Comparison, other: &Value) -> Result<Option<bool>> {
        let other = other.downcast::<Deque>();
        other
            .map(|other| op.of_sequences(&self.to_vec()?, &other.to_vec()?))
            .transpose()
    }

    fn binary(
        &self,
        _: &mut Vm,
        op: BinaryOp,
        left: &Value,
        right: &Value,
    ) -> Result<Option<Value>> {
        let items = match (op, left.downcast::<Deque>(), right.downcast::<Deque>()) {
            (BinaryOp::Add, Some(left), Some(right)) => {
                Some(sequence::joined(&left.to_vec()?, &right.to_vec()?)?)
            }
            (BinaryOp::Mul, Some(_), _) => self.repeated(right)?,
            (BinaryOp::Mul, None, _) => self.repeated(left)?,
            _ => None,
        };
        items
            .map(|items| self.with_items(items).map(Value::from))
            .transpose()
    }

    fn in_place(&self, vm: &mut Vm, op: BinaryOp, right: &Value) -> Result<bool> {
        match op {
            BinaryOp::Add => self.extend(vm, End::Back, right)?,
            BinaryOp::Mul => {
                let Some(items) = self.repeated(right)? else {
                    return Ok(false);
                };
                self.resize().clear();
                self.push_all(End::Back, items)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn has_item(&self, _: &mut Vm, item: &Value) -> Result<Option<bool>> {
        Ok(Some(sequence::find(&*self.items.borrow(), item)?.is_some()))
    }

    fn get_item(&self, _: &mut Vm, _: &Value, key: &Value) -> Result<Value> {
        Ok(self.items.borrow()[self.position(key)?].clone())
    }

    fn set_item(&self, _: &mut Vm, _: &Value, key: &Value, value: Value) -> Result<()> {
        let position = self.position(key)?;
        self.items.borrow_mut()[position] = value;
        Ok(())
    }

    fn del_item(&self, _: &mut Vm, _: &Value, key: &Value) -> Result<()> {
        let position = self.position(key)?;
        self.charge_shift(position)?;
        self.resize().remove(position);
        Ok(())
    }

    fn iterate(&self, this: &Value) -> Result<Option<Iter>> {
        Ok(Some(self.walk(this, End::Front)))
    }

    fn iterate_back(&self, this: &Value) -> Result<Option<Iter>> {
        Ok(Some(self.walk(this, End::Back)))
    }

    fn drop_values(&self) {
        self.items.take();
    }

    fn duplicate(&self, vm: &mut Vm, this: &Value, copier: &mut Copier) -> Result<Value> {
        let twin = Value::from(Deque::bounded(self.maxlen));
        copier.remember(vm, this, &twin)?;
        let items = copier.parts(vm, &self.to_vec()?)?;
        vm.call_method(&twin, "extend", &[items.into()])?;
        Ok(twin)
    }
}
