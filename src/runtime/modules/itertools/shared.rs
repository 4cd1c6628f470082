//! `groupby` and `tee`, whose several iterators draw on one source.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::{GROUPBY, Turns};
use crate::runtime::prelude::*;

static GROUP: Type = Type::named("itertools._grouper");
static TEE: Type = Type::named("itertools._tee");

struct Grouping {
    source: Iter,
    key: Option<Value>,
    /// The key and the item that were read and that no group has yielded yet.
    pending: RefCell<Option<(Value, Value)>>,
    /// The number of the only group that may still yield.
    current: Cell<u64>,
}

impl Grouping {
    /// The key of the next item, which stays pending.
    fn peek(&self, vm: &mut Vm) -> Result<Option<Value>> {
        if let Some((key, _)) = &*self.pending.borrow() {
            return Ok(Some(key.clone()));
        }
        let Some(item) = self.source.next(vm)? else {
            return Ok(None);
        };
        let key = match &self.key {
            Some(function) => vm.call(function, std::slice::from_ref(&item))?,
            None => item.clone(),
        };
        self.pending.replace(Some((key.clone(), item)));
        Ok(Some(key))
    }

    /// The next item, if it has this key.
    fn next_with(&self, vm: &mut Vm, wanted: &Value) -> Result<Option<Value>> {
        match self.peek(vm)? {
            Some(key) if wanted.same_or_equal(&key)? => {
                Ok(self.pending.take().map(|(_, item)| item))
            }
            _ => Ok(None),
        }
    }
}

pub fn groupby(source: Iter, key: Option<Value>) -> Iter {
    let grouping = Rc::new(Grouping {
        source,
        key,
        pending: RefCell::default(),
        current: Cell::new(0),
    });
    let previous = RefCell::new(None);
    Iter::drawing(&GROUPBY, move |vm| {
        grouping.current.set(grouping.current.get() + 1);
        let last = previous.borrow().clone();
        if let Some(last) = last {
            while grouping.next_with(vm, &last)?.is_some() {}
        }
        let Some(key) = grouping.peek(vm)? else {
            return Ok(None);
        };
        previous.replace(Some(key.clone()));
        // The source or the key may have asked for groups too, and this one is the newest.
        let number = grouping.current.get() + 1;
        grouping.current.set(number);
        let (grouping, wanted) = (grouping.clone(), key.clone());
        let group = Iter::drawing(&GROUP, move |vm| {
            if grouping.current.get() == number {
                grouping.next_with(vm, &wanted)
            } else {
                Ok(None)
            }
        });
        Ok(Some((key, group).into()))
    })
}

struct Replay {
    source: Iter,
    /// Every item that the source has given.
    seen: List,
    is_reading: Cell<bool>,
    turns: Turns,
}

impl Replay {
    fn get(&self, vm: &mut Vm, position: usize) -> Result<Option<Value>> {
        if self.is_reading.get() {
            if position == self.seen.len() {
                return Err(Error::runtime_error("cannot re-enter the tee iterator"));
            }
            // A source that feeds on its own copies has no end of its own.
            self.turns.take("tee()")?;
        }
        if position == self.seen.len() {
            self.is_reading.set(true);
            let next = self.source.next(vm);
            self.is_reading.set(false);
            if let Some(item) = next? {
                self.seen.push(item)?;
            }
        }
        Ok(self.seen.get(position))
    }
}

pub fn tee(iterable: &Value, copies: i64) -> Result<Tuple> {
    let copies = usize::try_from(copies).map_err(|_| Error::value_error("n must be >= 0"))?;
    if copies == 0 {
        return Ok(Tuple::empty());
    }
    meter::reserve(copies.saturating_mul(256))?;
    meter::charge(copies)?;
    let replay = Rc::new(Replay {
        source: iterable.iter()?,
        seen: List::new(),
        is_reading: Cell::new(false),
        turns: Turns::new(Turns::OF_WHILE),
    });
    let copy = |_| {
        let (replay, position) = (replay.clone(), Cell::new(0));
        Value::from(Iter::drawing(&TEE, move |vm| {
            let item = replay.get(vm, position.get())?;
            position.set(position.get() + usize::from(item.is_some()));
            Ok(item)
        }))
    };
    Ok((0..copies).map(copy).collect())
}
