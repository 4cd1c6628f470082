//! `count`, `cycle` and `repeat`, which CPython lets go on for ever. Here a limit stops them, or else
//! they run out of [`Turns`] as a `while` loop does.

use std::cell::{Cell, RefCell};

use super::{COUNT, CYCLE, REPEAT};
use crate::runtime::prelude::*;

/// How many more items an iterator with no end of its own may give.
pub struct Turns {
    most: u64,
    taken: Cell<u64>,
}

impl Turns {
    /// What `fix` gives a `while` loop.
    pub const OF_WHILE: u64 = 1_000_000_000;

    pub fn new(most: u64) -> Turns {
        let taken = Cell::new(0);
        Turns { most, taken }
    }

    pub fn take(&self, iterator: &str) -> Result<()> {
        if self.taken.get() == self.most {
            return Err(Error::runtime_error(format!(
                "{iterator} did not end in {} items; leave the loop with `break`",
                self.most
            )));
        }
        self.taken.set(self.taken.get() + 1);
        Ok(())
    }
}

pub struct Count {
    next: RefCell<Value>,
    step: Value,
    turns: Turns,
}

pub fn count(start: Value, step: Value) -> Result<Count> {
    let is_number = |value: &Value| {
        matches!(value, Value::Float(_) | Value::Big(_))
            || value.as_int().is_some()
            || value.class().name == "decimal.Decimal"
    };
    if !is_number(&start) || !is_number(&step) {
        return Err(Error::type_error("a number is required"));
    }
    // CPython keeps a plain count in a C integer, so `True` becomes 1.
    let start = match (start.as_int(), step.as_int()) {
        (Some(number), Some(1)) => number.into(),
        _ => start,
    };
    Ok(Count {
        next: RefCell::new(start),
        step,
        // As many as the longest `range` that has a length.
        turns: Turns::new(i64::MAX as u64),
    })
}

impl Instance for Count {
    const NAME: &'static str = "itertools.count";
}

impl Object for Count {
    fn class(&self) -> &'static Type {
        &COUNT
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        let step = Some(&self.step).filter(|step| step.as_int() != Some(1));
        out.push("count(");
        out.items(std::iter::once(&*self.next.borrow()).chain(step))?;
        out.push(")");
        Ok(())
    }

    fn is_iterator(&self) -> bool {
        true
    }

    fn advance(&self, vm: &mut Vm) -> Result<Option<Value>> {
        self.turns.take("count()")?;
        let following = match (&*self.next.borrow(), &self.step) {
            (Value::Int(now), Value::Int(step)) if let Some(sum) = now.checked_add(*step) => {
                Value::Int(sum)
            }
            (now, step) => vm.binary(BinaryOp::Add, now, step)?,
        };
        Ok(Some(self.next.replace(following)))
    }
}

pub fn cycle(items: Iter) -> Iter {
    let (seen, turns) = (List::new(), Turns::new(Turns::OF_WHILE));
    // The position in `seen`, once `items` has ended.
    let position = Cell::new(None);
    Iter::drawing(&CYCLE, move |vm| {
        turns.take("cycle()")?;
        if position.get().is_none()
            && let Some(item) = items.next(vm)?
        {
            seen.push(item.clone())?;
            return Ok(Some(item));
        }
        let at = position.get().filter(|&at| at < seen.len()).unwrap_or(0);
        position.set(Some(at + 1));
        Ok(seen.get(at))
    })
}

pub struct Repeat {
    object: Value,
    left: Option<Cell<i64>>,
    turns: Turns,
}

pub fn repeat(object: Value, times: Option<i64>) -> Repeat {
    Repeat {
        object,
        left: times.map(|times| Cell::new(times.max(0))),
        turns: Turns::new(Turns::OF_WHILE),
    }
}

impl Instance for Repeat {
    const NAME: &'static str = "itertools.repeat";
}

impl Object for Repeat {
    fn class(&self) -> &'static Type {
        &REPEAT
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        let left = self.left.as_ref().map(|left| Value::Int(left.get()));
        out.push("repeat(");
        out.items(std::iter::once(&self.object).chain(&left))?;
        out.push(")");
        Ok(())
    }

    fn is_iterator(&self) -> bool {
        true
    }

    fn advance(&self, _: &mut Vm) -> Result<Option<Value>> {
        match &self.left {
            Some(left) if left.get() == 0 => return Ok(None),
            Some(left) => left.set(left.get() - 1),
            None => self.turns.take("repeat()")?,
        }
        Ok(Some(self.object.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_run_out_for_good() {
        let turns = Turns::new(2);
        let taken = [(); 4].map(|()| turns.take("cycle()").is_ok());
        assert_eq!(taken, [true, true, false, false]);
    }
}
