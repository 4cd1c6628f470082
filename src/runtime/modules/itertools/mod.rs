//! `itertools`.
//!
//! Iterators that share their source are in `shared`, those that pick from pools in `choices`, and
//! those with no end of their own in `unending`. A source may ask for an item of the iterator that is
//! drawing on it, so no state is borrowed while one runs.

mod choices;
mod shared;
mod unending;

pub use unending::Turns;

use std::cell::{Cell, RefCell};

use crate::runtime::builtins::filtering;
use crate::runtime::prelude::*;
use crate::runtime::types::sequence;

/// Declares iterator types, each with the signature of its constructor.
macro_rules! iterator_types {
    ($($class:ident: $name:literal => $new:tt $signature:tt,)*) => {$(
        static $class: Type = Type {
            constructor: Some(native!($name => $new $signature)),
            ..Type::named(concat!("itertools.", $name))
        };
    )*};
}

iterator_types! {
    ACCUMULATE: "accumulate" => accumulate(iterable, func = None, *, initial = None),
    BATCHED: "batched" => batched(iterable, n, *, strict = false),
    COMBINATIONS: "combinations" => (choices::combinations)(vm, iterable, r),
    WITH_REPLACEMENT: "combinations_with_replacement" => (choices::with_replacement)(vm, iterable, r),
    COMPRESS: "compress" => compress(data, selectors),
    COUNT: "count" => (unending::count)(start = Value::Int(0), step = Value::Int(1)),
    CYCLE: "cycle" => (unending::cycle)(iterable, /),
    DROPWHILE: "dropwhile" => dropwhile(predicate, iterable, /),
    FILTERFALSE: "filterfalse" => (|test, items| filtering(&FILTERFALSE, test, items, false))(function, iterable, /),
    GROUPBY: "groupby" => (shared::groupby)(iterable, key = None),
    ISLICE: "islice" => islice(iterable, first, stop?, step = &Value::None, /),
    PAIRWISE: "pairwise" => pairwise(iterable, /),
    PERMUTATIONS: "permutations" => (choices::permutations)(vm, iterable, r = None),
    PRODUCT: "product" => (choices::product)(vm, *iterables, repeat = 1),
    REPEAT: "repeat" => (unending::repeat)(object, times?),
    STARMAP: "starmap" => starmap(function, iterable, /),
    TAKEWHILE: "takewhile" => takewhile(predicate, iterable, /),
    ZIP_LONGEST: "zip_longest" => zip_longest(*iterables, fillvalue = Value::None),
}

pub static CHAIN: Type = Type {
    constructor: Some(
        native!("chain" => (|all: &[Value]| Value::tuple(all).iter().map(flatten))(*iterables)),
    ),
    class_methods: natives! { "from_iterable" => (|_: &Value, all| flatten(all))(cls, iterable, /) },
    ..Type::named("itertools.chain")
};

pub static MODULE: Module = Module {
    functions: natives! { "tee" => (shared::tee)(iterable, n = 2, /) },
    types: &[
        &ACCUMULATE,
        &BATCHED,
        &CHAIN,
        &COMBINATIONS,
        &COMPRESS,
        &COUNT,
        &CYCLE,
        &DROPWHILE,
        &FILTERFALSE,
        &GROUPBY,
        &ISLICE,
        &PAIRWISE,
        &PERMUTATIONS,
        &PRODUCT,
        &REPEAT,
        &STARMAP,
        &TAKEWHILE,
        &WITH_REPLACEMENT,
        &ZIP_LONGEST,
    ],
    ..Module::named("itertools")
};

/// The value inside a `Result<Option<_>>`. Without one, the iterator ends.
macro_rules! or_end {
    ($next:expr) => {
        match $next? {
            Some(value) => value,
            None => return Ok(None),
        }
    };
}

fn accumulate(items: Iter, function: Option<Value>, initial: Option<Value>) -> Iter {
    let (initial, total) = (Cell::new(initial), RefCell::new(None));
    Iter::drawing(&ACCUMULATE, move |vm| {
        let item = match initial.take() {
            Some(initial) => initial,
            None => or_end!(items.next(vm)),
        };
        let so_far = total.borrow().clone();
        let sum = match (so_far, &function) {
            (None, _) => item,
            (Some(so_far), None) => vm.binary(BinaryOp::Add, &so_far, &item)?,
            (Some(so_far), Some(function)) => vm.call(function, &[so_far, item])?,
        };
        total.replace(Some(sum.clone()));
        Ok(Some(sum))
    })
}

fn batched(iterable: &Value, size: i64, strict: bool) -> Result<Iter> {
    if size < 1 {
        return Err(Error::value_error("n must be at least one"));
    }
    let (items, size) = (iterable.iter()?, size as usize);
    Ok(Iter::drawing_once(&BATCHED, move |vm| {
        let batch = List::new();
        while batch.len() < size
            && let Some(item) = items.next(vm)?
        {
            batch.push(item)?;
        }
        if strict && (1..size).contains(&batch.len()) {
            return Err(Error::value_error("batched(): incomplete batch"));
        }
        Ok((!batch.is_empty()).then(|| Value::tuple(batch.borrow_mut().drain(..))))
    }))
}

fn flatten(iterables: Iter) -> Iter {
    let (current, has_ended) = (RefCell::new(None::<Iter>), Cell::new(false));
    Iter::drawing(&CHAIN, move |vm| {
        while !has_ended.get() {
            let items = current.borrow().clone();
            if let Some(items) = items
                && let Some(item) = items.next(vm)?
            {
                return Ok(Some(item));
            }
            current.take();
            match (iterables.next(vm)).and_then(|next| next.map(|it| it.iter()).transpose()) {
                Ok(Some(items)) => _ = current.replace(Some(items)),
                failed => {
                    has_ended.set(true);
                    failed?;
                }
            }
        }
        Ok(None)
    })
}

fn compress(data: Iter, selectors: Iter) -> Iter {
    Iter::drawing(&COMPRESS, move |vm| {
        loop {
            let item = or_end!(data.next(vm));
            if or_end!(selectors.next(vm)).truth() {
                return Ok(Some(item));
            }
        }
    })
}

fn dropwhile(predicate: Value, items: Iter) -> Iter {
    let is_dropping = Cell::new(true);
    Iter::drawing(&DROPWHILE, move |vm| {
        loop {
            let item = or_end!(items.next(vm));
            if !is_dropping.get() || !vm.call(&predicate, std::slice::from_ref(&item))?.truth() {
                is_dropping.set(false);
                return Ok(Some(item));
            }
        }
    })
}

fn takewhile(predicate: Value, items: Iter) -> Iter {
    let has_ended = Cell::new(false);
    Iter::drawing(&TAKEWHILE, move |vm| {
        if has_ended.get() {
            return Ok(None);
        }
        let item = or_end!(items.next(vm));
        if vm.call(&predicate, std::slice::from_ref(&item))?.truth() {
            return Ok(Some(item));
        }
        has_ended.set(true);
        Ok(None)
    })
}

fn islice(iterable: &Value, first: &Value, stop: Option<&Value>, step: &Value) -> Result<Iter> {
    let (start, stop) = stop.map_or((&Value::None, first), |stop| (first, stop));
    let or_default = |bound: &Value, default| {
        if bound.is_none() {
            Some(default)
        } else {
            bound.as_int()
        }
    };
    let out_of_range = |subject| {
        Error::value_error(format!(
            "{subject} for islice() must be None or an integer: 0 <= x <= sys.maxsize."
        ))
    };
    let stop = or_default(stop, i64::MAX)
        .filter(|&stop| stop != -1)
        .ok_or_else(|| out_of_range("Stop argument"))?;
    let start = or_default(start, 0).filter(|&start| start >= 0 && stop >= 0);
    let wanted = Cell::new(start.ok_or_else(|| out_of_range("Indices"))?);
    let step = or_default(step, 1).filter(|&step| step > 0);
    let step = step.ok_or_else(|| {
        Error::value_error("Step for islice() must be a positive integer or None.")
    })?;
    let (items, taken) = (iterable.iter()?, Cell::new(0));
    Ok(Iter::drawing_once(&ISLICE, move |vm| {
        while taken.get() < wanted.get() {
            or_end!(items.next(vm));
            taken.set(taken.get() + 1);
        }
        if taken.get() >= stop {
            return Ok(None);
        }
        let item = items.next(vm)?;
        taken.set(taken.get() + 1);
        wanted.set(wanted.get().saturating_add(step).min(stop));
        Ok(item)
    }))
}

fn pairwise(items: Iter) -> Iter {
    let previous = RefCell::new(None);
    Iter::drawing_once(&PAIRWISE, move |vm| {
        let known = previous.borrow().clone();
        let first = match known {
            Some(first) => first,
            None => or_end!(items.next(vm)),
        };
        previous.replace(Some(first.clone()));
        let second = or_end!(items.next(vm));
        previous.replace(Some(second.clone()));
        Ok(Some((first, second).into()))
    })
}

fn starmap(function: Value, rows: Iter) -> Iter {
    Iter::drawing(&STARMAP, move |vm| {
        let row = or_end!(rows.next(vm));
        let args = sequence::items_of(vm, &row)?;
        vm.call(&function, &args).map(Some)
    })
}

fn zip_longest(iterables: &[Value], fill: Value) -> Result<Iter> {
    let sources = iterables
        .iter()
        .map(|it| Ok((it.iter()?, Cell::new(false))))
        .collect::<Result<Vec<_>>>()?;
    let active = Cell::new(sources.len());
    Ok(Iter::drawing_once(&ZIP_LONGEST, move |vm| {
        sequence::afford(sources.len())?;
        let mut row = Vec::with_capacity(sources.len());
        for (source, has_ended) in &sources {
            let item = if has_ended.get() {
                None
            } else {
                source.next(vm)?
            };
            if item.is_none() && !has_ended.replace(true) {
                active.set(active.get() - 1);
            }
            row.push(item.unwrap_or_else(|| fill.clone()));
        }
        Ok((active.get() > 0).then(|| Tuple::from(row).into()))
    }))
}
