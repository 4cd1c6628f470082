//! The builtins that consume an iterable: `all`, `any`, `min`, `max`, `sum` and `sorted`.

use crate::runtime::prelude::*;
use crate::runtime::types::{sequence, sort};

pub fn all(vm: &mut Vm, items: Iter) -> Result<bool> {
    Ok(!has_truth(vm, &items, false)?)
}

pub fn any(vm: &mut Vm, items: Iter) -> Result<bool> {
    has_truth(vm, &items, true)
}

fn has_truth(vm: &mut Vm, items: &Iter, wanted: bool) -> Result<bool> {
    let found = items.next_unabsorbed(vm, |item| {
        (item.into_truth() == wanted).then(|| wanted.into())
    })?;
    Ok(found.is_some())
}

#[inline]
pub fn min(
    vm: &mut Vm,
    args: &[Value],
    key: Option<&Value>,
    default: Option<&Value>,
) -> Result<Value> {
    extreme(vm, Comparison::Lt, args, key, default)
}

#[inline]
pub fn max(
    vm: &mut Vm,
    args: &[Value],
    key: Option<&Value>,
    default: Option<&Value>,
) -> Result<Value> {
    extreme(vm, Comparison::Gt, args, key, default)
}

/// The first item that no later one `beats`.
#[inline]
fn extreme(
    vm: &mut Vm,
    beats: Comparison,
    args: &[Value],
    key: Option<&Value>,
    default: Option<&Value>,
) -> Result<Value> {
    if let ([Value::Int(first), rest @ ..], None, None, 2..=8) = (args, key, default, args.len()) {
        let best = rest.iter().try_fold(*first, |best, item| match item {
            Value::Int(item) if beats == Comparison::Lt => Some(best.min(*item)),
            Value::Int(item) => Some(best.max(*item)),
            _ => None,
        });
        if let Some(best) = best {
            return Ok(Value::Int(best));
        }
    }
    extreme_of_any(vm, beats, args, key, default)
}

fn extreme_of_any(
    vm: &mut Vm,
    beats: Comparison,
    args: &[Value],
    key: Option<&Value>,
    default: Option<&Value>,
) -> Result<Value> {
    let name = if beats == Comparison::Lt {
        "min"
    } else {
        "max"
    };
    if let ([Value::List(list)], None) = (args, key)
        && let [
            first @ (Value::Int(_) | Value::Float(_) | Value::Str(_) | Value::Tuple(_)),
            rest @ ..,
        ] = &list.borrow()[..]
    {
        // No comparison here runs the program's code, so the items are read in place.
        let better = |best, item| {
            let is_better = match (item, best) {
                (&Value::Int(item), &Value::Int(best)) => beats.holds(item.cmp(&best)),
                _ => Value::compare(item, beats, best)?,
            };
            Ok::<_, Error>(if is_better { item } else { best })
        };
        meter::charge(rest.len())?;
        return rest.iter().try_fold(first, better).cloned();
    }
    let empty = || Error::value_error(format!("{name}() iterable argument is empty"));
    if let ([iterable], None) = (args, key) {
        let items = iterable.iter()?;
        let Some(mut best) = items.next(vm)? else {
            return default.cloned().ok_or_else(empty);
        };
        loop {
            let among_integers = |item| match (&mut best, &item) {
                (Value::Int(best), &Value::Int(number)) => {
                    if beats.holds(number.cmp(best)) {
                        *best = number;
                    }
                    item.discard();
                    None
                }
                _ => Some(item),
            };
            let Some(item) = items.next_unabsorbed(vm, among_integers)? else {
                return Ok(best);
            };
            if sort::compare(vm, &item, beats, &best)? {
                best = item;
            }
        }
    }
    let mut best: Option<(Value, Value)> = None;
    let mut consider = |vm: &mut Vm, item: Value| -> Result<()> {
        let rank = match key {
            Some(key) => vm.call(key, std::slice::from_ref(&item))?,
            None => item.clone(),
        };
        match &best {
            Some((_, to_beat)) if !sort::compare(vm, &rank, beats, to_beat)? => {}
            _ => best = Some((item, rank)),
        }
        Ok(())
    };
    match args {
        [] => {
            return Err(Error::type_error(format!(
                "{name} expected at least 1 argument, got 0"
            )));
        }
        [iterable] => {
            let items = iterable.iter()?;
            while let Some(item) = items.next(vm)? {
                consider(vm, item)?;
            }
        }
        _ if default.is_some() => {
            return Err(Error::type_error(format!(
                "Cannot specify a default for {name}() with multiple positional arguments"
            )));
        }
        _ => {
            meter::charge(args.len())?;
            args.iter()
                .try_for_each(|item| consider(vm, item.clone()))?;
        }
    }
    let best = best.map(|(item, _)| item).or_else(|| default.cloned());
    best.ok_or_else(empty)
}

pub fn sorted(
    vm: &mut Vm,
    iterable: &Value,
    key: Option<&Value>,
    reverse: bool,
) -> Result<Vec<Value>> {
    let mut items = sequence::items_of(vm, iterable)?;
    sort::sort(vm, &mut items, key, reverse)?;
    Ok(items)
}

/// Like CPython, it adds small integers, then floats, then anything, and never goes back. That
/// decides which additions have their rounding error carried along.
pub fn sum(vm: &mut Vm, iterable: &Value, mut total: Value) -> Result<Value> {
    if let (Value::List(list), &Value::Int(start)) = (iterable, &total) {
        meter::charge(list.len() / 4)?;
        let add = |sum: i64, item: &Value| sum.checked_add(item.as_int()?);
        if let Some(sum) = list.borrow().iter().try_fold(start, add) {
            return Ok(Value::Int(sum));
        }
    }
    let items = iterable.iter()?;
    match total.plain() {
        Value::Str(_) => {
            return Err(Error::type_error(
                "sum() can't sum strings [use ''.join(seq) instead]",
            ));
        }
        Value::Bytes(_) => {
            return Err(Error::type_error(
                "sum() can't sum bytes [use b''.join(seq) instead]",
            ));
        }
        _ => {}
    }
    if let Value::Int(mut small) = total {
        let add = |item: Value| {
            let Some(sum) = item.as_int().and_then(|item| small.checked_add(item)) else {
                return Some(item);
            };
            small = sum;
            item.discard();
            None
        };
        let Some(item) = items.next_unabsorbed(vm, add)? else {
            return Ok(Value::Int(small));
        };
        total = vm.binary(BinaryOp::Add, &Value::Int(small), &item)?;
    }
    if let Value::Float(rounded) = total {
        let mut floats = FloatSum {
            rounded: rounded.get(),
            lost: 0.0,
        };
        total = loop {
            let Some(item) = items.next(vm)? else {
                return Ok(floats.total());
            };
            match (&item, item.as_int()) {
                (Value::Float(float), _) => floats.add(float.get()),
                (_, Some(small)) => floats.rounded += small as f64,
                _ => break vm.binary(BinaryOp::Add, &floats.total(), &item)?,
            }
        };
    }
    while let Some(item) = items.next(vm)? {
        total = vm.binary(BinaryOp::Add, &total, &item)?;
    }
    Ok(total)
}

/// Neumaier's compensated sum.
struct FloatSum {
    rounded: f64,
    lost: f64,
}

impl FloatSum {
    fn add(&mut self, term: f64) {
        let (large, small) = if self.rounded.abs() >= term.abs() {
            (self.rounded, term)
        } else {
            (term, self.rounded)
        };
        self.rounded += term;
        self.lost += (large - self.rounded) + small;
    }

    fn total(&self) -> Value {
        let is_usable = self.lost != 0.0 && self.lost.is_finite();
        Value::from(if is_usable {
            self.rounded + self.lost
        } else {
            self.rounded
        })
    }
}
