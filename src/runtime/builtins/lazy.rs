//! The builtins that make or advance an iterator. `modules::itertools` has more of their kind.

use std::cell::{Cell, RefCell};

use smallvec::SmallVec;

use crate::runtime::modules::itertools::Turns;
use crate::runtime::prelude::*;
use crate::runtime::types::generator;

pub static ENUMERATE: Type = Type {
    constructor: Some(native!(enumerate(iterable, start = Value::Int(0)))),
    ..Type::named("enumerate")
};
pub static FILTER: Type = Type {
    constructor: Some(
        native!("filter" => (|test, items| filtering(&FILTER, test, items, true))(function, iterable, /)),
    ),
    ..Type::named("filter")
};
pub static MAP: Type = Type {
    constructor: Some(native!(map(*args))),
    ..Type::named("map")
};
pub static REVERSED: Type = Type {
    constructor: Some(native!(reversed(sequence, /))),
    ..Type::named("reversed")
};
pub static ZIP: Type = Type {
    constructor: Some(native!(zip(*iterables, strict = false))),
    ..Type::named("zip")
};

static CALLABLE_ITERATOR: Type = Type::named("callable_iterator");

pub fn iter(source: &Value, sentinel: Option<&Value>) -> Result<Iter> {
    let Some(sentinel) = sentinel.cloned() else {
        return source.iter();
    };
    if !source.is_callable() {
        return Err(Error::type_error("iter(v, w): v must be callable"));
    }
    let (function, has_ended) = (source.clone(), Cell::new(false));
    let turns = Turns::new(Turns::OF_WHILE);
    Ok(Iter::drawing(&CALLABLE_ITERATOR, move |vm| {
        if has_ended.get() {
            return Ok(None);
        }
        turns.take("iter()")?;
        let item = match vm.call(&function, &[]) {
            Err(error) if error.is(&exc::STOP_ITERATION) => None,
            item => Some(item?),
        };
        if item
            .as_ref()
            .map_or(Ok(true), |item| sentinel.same_or_equal(item))?
        {
            has_ended.set(true);
        }
        Ok(item.filter(|_| !has_ended.get()))
    }))
}

pub fn next(vm: &mut Vm, iterator: &Value, default: Option<&Value>) -> Result<Value> {
    if !iterator.is_iterator() {
        return Err(Error::type_error(format!(
            "'{}' object is not an iterator",
            iterator.type_name()
        )));
    }
    match default {
        Some(default) => Ok(iterator
            .iter()?
            .next(vm)?
            .unwrap_or_else(|| default.clone())),
        None => generator::send(vm, iterator.iter()?, Value::None),
    }
}

fn enumerate(iterable: &Value, start: Value) -> Result<Iter> {
    let number = start.to_integer()?;
    let items = iterable.iter()?;
    if let Some(numbered) = number
        .as_int()
        .and_then(|start| Iter::numbered(&items, start))
    {
        return Ok(numbered);
    }
    let number = RefCell::new(number);
    Ok(Iter::drawing(&ENUMERATE, move |vm| {
        let Some(item) = items.next(vm)? else {
            return Ok(None);
        };
        let following = vm.binary(BinaryOp::Add, &number.borrow(), &Value::Int(1))?;
        Ok(Some((number.replace(following), item).into()))
    }))
}

/// The items for which the truth of `test(item)`, or of the item itself, is `wanted`.
pub fn filtering(class: &'static Type, test: Option<Value>, items: Iter, wanted: bool) -> Iter {
    Iter::drawing(class, move |vm| {
        while let Some(item) = items.next(vm)? {
            let truth = match &test {
                Some(test) => vm.call(test, std::slice::from_ref(&item))?.truth(),
                None => item.truth(),
            };
            if truth == wanted {
                return Ok(Some(item));
            }
        }
        Ok(None)
    })
}

fn iterators(iterables: &[Value]) -> Result<Vec<Iter>> {
    iterables.iter().map(Value::iter).collect()
}

/// The next item of each iterator, up to the first that has none.
#[inline]
fn next_of_each(vm: &mut Vm, sources: &[Iter]) -> Result<SmallVec<[Value; 3]>> {
    let mut row = SmallVec::new();
    for source in sources {
        let Some(item) = source.next(vm)? else { break };
        row.push(item);
    }
    Ok(row)
}

fn map(args: &[Value]) -> Result<Iter> {
    let [function, _, ..] = args else {
        return Err(Error::type_error("map() must have at least two arguments."));
    };
    let (function, sources) = (function.clone(), iterators(&args[1..])?);
    Ok(Iter::drawing(&MAP, move |vm| {
        if let [source] = &sources[..] {
            let item = source.advance(vm)?;
            return item.map(|item| vm.call(&function, &[item])).transpose();
        }
        let row = next_of_each(vm, &sources)?;
        if row.len() < sources.len() {
            Ok(None)
        } else {
            vm.call(&function, &row).map(Some)
        }
    }))
}

fn reversed(sequence: &Value) -> Result<Iter> {
    let backwards = sequence.object().iterate_back(sequence)?;
    backwards.ok_or_else(|| {
        Error::type_error(format!(
            "'{}' object is not reversible",
            sequence.type_name()
        ))
    })
}

fn zip(iterables: &[Value], strict: bool) -> Result<Iter> {
    let sources = iterators(iterables)?;
    if let ([left, right], false) = (&sources[..], strict)
        && let Some(zipped) = Iter::zipped(left, right)
    {
        return Ok(zipped);
    }
    Ok(Iter::drawing(&ZIP, move |vm| {
        let row = next_of_each(vm, &sources)?;
        if row.len() == sources.len() && !row.is_empty() {
            return Ok(Some(Value::tuple(row)));
        }
        if strict {
            ensure_all_ended(vm, &sources, row.len())?;
        }
        Ok(None)
    }))
}

/// `ended` is the position of the first iterator that had no item.
fn ensure_all_ended(vm: &mut Vm, sources: &[Iter], ended: usize) -> Result<()> {
    let mismatch = |position: usize, how: &str| {
        let earlier = if position == 1 { " " } else { "s 1-" };
        let number = position + 1;
        Err(Error::value_error(format!(
            "zip() argument {number} is {how} than argument{earlier}{position}"
        )))
    };
    if ended > 0 {
        return mismatch(ended, "shorter");
    }
    for (position, source) in sources.iter().enumerate().skip(1) {
        if source.next(vm)?.is_some() {
            return mismatch(position, "longer");
        }
    }
    Ok(())
}
