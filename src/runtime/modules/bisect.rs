//! The `bisect` module.

use crate::runtime::prelude::*;
use crate::runtime::types::sort;

/// Where a value goes among those that equal it.
const BEFORE: bool = false;
const AFTER: bool = true;

pub static MODULE: Module = Module {
    functions: natives! {
        "bisect_left" => (place::<BEFORE>)(vm, a, x, lo = 0, hi = None, *, key = None),
        "bisect_right" => (place::<AFTER>)(vm, a, x, lo = 0, hi = None, *, key = None),
        "insort_left" => (insert::<BEFORE>)(vm, a, x, lo = 0, hi = None, *, key = None),
        "insort_right" => (insert::<AFTER>)(vm, a, x, lo = 0, hi = None, *, key = None),
    },
    values: natives! {
        "bisect" => (|| MODULE.fixed_member("bisect_right"))(),
        "insort" => (|| MODULE.fixed_member("insort_right"))(),
    },
    ..Module::named("bisect")
};

fn place<const IS_AFTER: bool>(
    vm: &mut Vm,
    items: &Value,
    wanted: &Value,
    mut low: i64,
    high: Option<i64>,
    key: Option<&Value>,
) -> Result<i64> {
    if low < 0 {
        return Err(Error::value_error("lo must be non-negative"));
    }
    if let Value::Dict(_) = items {
        let name = items.type_name();
        return Err(Error::type_error(format!("{name} is not a sequence")));
    }
    let mut high = match high {
        None | Some(-1) => items.length()? as i64,
        Some(high) => high,
    };
    while low < high {
        meter::charge(1)?;
        let middle = low.midpoint(high);
        let mut met = vm.get_item(items, &middle.into())?;
        if let Some(key) = key {
            met = vm.call(key, &[met])?;
        }
        let goes_later = if IS_AFTER {
            !sort::compare(vm, wanted, Comparison::Lt, &met)?
        } else {
            sort::compare(vm, &met, Comparison::Lt, wanted)?
        };
        if goes_later {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    Ok(low)
}

fn insert<const IS_AFTER: bool>(
    vm: &mut Vm,
    items: &Value,
    item: &Value,
    low: i64,
    high: Option<i64>,
    key: Option<&Value>,
) -> Result<()> {
    let wanted = match key {
        Some(key) => vm.call(key, std::slice::from_ref(item))?,
        None => item.clone(),
    };
    let position = place::<IS_AFTER>(vm, items, &wanted, low, high, key)?;
    vm.call_method(items, "insert", &[position.into(), item.clone()])
        .map(drop)
}
