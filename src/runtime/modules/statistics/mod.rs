//! The `statistics` module. Means and spreads are exact until their one rounding, in `totals`. The
//! rest works through the operators, and so on any values that have them.

mod totals;

use self::totals::Totals;
use super::math::logarithm;
use super::math::sums::{fsum, sumprod};
use crate::runtime::prelude::*;
use crate::runtime::types::{sequence, sort};

pub static MODULE: Module = Module {
    functions: natives! {
        mean(vm, data),
        fmean(vm, data, weights = None),
        geometric_mean(vm, data),
        median(vm, data),
        "median_low" => (|vm, data| middle(vm, data).map(|(low, _)| low))(vm, data),
        "median_high" => (|vm, data| middle(vm, data).map(|(low, high)| high.unwrap_or(low)))(
            vm, data
        ),
        mode(vm, data),
        multimode(vm, data),
        quantiles(vm, data, *, n = 4, method = Value::from("exclusive")),
        "variance" => (|vm, data, mean| spread(vm, "variance", data, mean))(vm, data, xbar = None),
        "stdev" => (|vm, data, mean| spread(vm, "stdev", data, mean))(vm, data, xbar = None),
        "pvariance" => (|vm, data, mean| spread(vm, "pvariance", data, mean))(vm, data, mu = None),
        "pstdev" => (|vm, data, mean| spread(vm, "pstdev", data, mean))(vm, data, mu = None),
    },
    types: &[&ERROR],
    ..Module::named("statistics")
};

static ERROR: Type = Type {
    module: Some("statistics"),
    ..Type::extending("StatisticsError", &exc::VALUE_ERROR)
};

fn complain<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::new(&ERROR, message))
}

fn mean(vm: &mut Vm, data: Iter) -> Result<Value> {
    let mut totals = Totals::default();
    while let Some(item) = data.next(vm)? {
        totals.add(vm, &item)?;
    }
    match totals.count {
        0 => complain("mean requires at least one data point"),
        count => totals.quotient(&totals.sum(count)?),
    }
}

/// `variance` or `stdev`, or with a `p` before the name those of a whole population.
fn spread(vm: &mut Vm, name: &str, data: Iter, center: Option<&Value>) -> Result<Value> {
    let mut totals = Totals::default();
    while let Some(mut item) = data.next(vm)? {
        if let Some(center) = center {
            let distance = vm.binary(BinaryOp::Sub, &item, center)?;
            item = vm.binary(BinaryOp::Mul, &distance, &distance)?;
        }
        totals.add(vm, &item)?;
    }
    let (freedom, least) = match name.starts_with('p') {
        true => (totals.count, "one data point"),
        false => (totals.count - 1, "two data points"),
    };
    if freedom < 1 {
        return complain(format!("{name} requires at least {least}"));
    }
    let variance = match center {
        Some(_) => totals.sum(freedom)?,
        None => totals.squared_deviations(freedom)?,
    };
    match name.ends_with("stdev") {
        true => totals.root(&variance),
        false => totals.quotient(&variance),
    }
}

fn fmean(vm: &mut Vm, data: &Value, weights: Option<&Value>) -> Result<Value> {
    let items = sequence::items_of(vm, data)?;
    let (count, items) = (items.len(), Value::from(items));
    let Some(weights) = weights else {
        return match count {
            0 => complain("fmean requires at least one data point"),
            _ => Ok((fsum(vm, items.iter()?)? / count as f64).into()),
        };
    };
    let weights = Value::from(sequence::items_of(vm, weights)?);
    if weights.length()? != count {
        return complain("data and weights must be the same length");
    }
    let weighted = sumprod(vm, items.iter()?, weights.iter()?)?;
    match fsum(vm, weights.iter()?)? {
        0.0 => complain("sum of weights must be non-zero"),
        total => vm.binary(BinaryOp::Div, &weighted, &total.into()),
    }
}

fn geometric_mean(vm: &mut Vm, data: Iter) -> Result<f64> {
    let (logs, mut has_zero) = (List::new(), false);
    while let Some(item) = data.next(vm)? {
        if item.less_than(&Value::Int(0))? {
            let arguments = ["No negative inputs allowed".into(), item];
            return Err(Exception::new(&ERROR, arguments).into());
        } else if item.truth() {
            logs.push(logarithm(&item, f64::ln)?.into())?;
        } else {
            has_zero = true;
        }
    }
    let count = logs.len() as f64;
    match fsum(vm, Value::from(logs).iter()?)? {
        total if has_zero => Ok(if total.is_finite() { 0.0 } else { f64::NAN }),
        _ if count == 0.0 => complain("Must have a non-empty dataset"),
        total => Ok((total / count).exp()),
    }
}

fn sorted(vm: &mut Vm, data: &Value) -> Result<Vec<Value>> {
    let mut items = sequence::items_of(vm, data)?;
    sort::sort(vm, &mut items, None, false).map(|()| items)
}

/// The item in the middle, or the two.
fn middle(vm: &mut Vm, data: &Value) -> Result<(Value, Option<Value>)> {
    let items = sorted(vm, data)?;
    match items.len() {
        0 => complain("no median for empty data"),
        count => Ok((
            items[(count - 1) / 2].clone(),
            (count % 2 == 0).then(|| items[count / 2].clone()),
        )),
    }
}

fn median(vm: &mut Vm, data: &Value) -> Result<Value> {
    match middle(vm, data)? {
        (only, None) => Ok(only),
        (low, Some(high)) => {
            let both = vm.binary(BinaryOp::Add, &low, &high)?;
            vm.binary(BinaryOp::Div, &both, &Value::Int(2))
        }
    }
}

fn multimode(vm: &mut Vm, data: Iter) -> Result<Vec<Value>> {
    let (counts, mut most) = (Dict::new(), 0);
    while let Some(item) = data.next(vm)? {
        let count = 1 + counts.get(&item)?.and_then(|it| it.as_int()).unwrap_or(0);
        most = count.max(most);
        counts.insert(item, count)?;
    }
    let counts = counts.borrow();
    let commonest = counts.iter().filter(|it| it.1.as_int() == Some(most));
    Ok(commonest.map(|(item, _)| item.clone()).collect())
}

fn mode(vm: &mut Vm, data: Iter) -> Result<Value> {
    let first = multimode(vm, data)?.into_iter().next();
    first.map_or_else(|| complain("no mode for empty data"), Ok)
}

/// Each cut lies between two neighbours in the sorted data, which are weighted in `parts`ths.
fn quantiles(vm: &mut Vm, data: &Value, parts: i64, method: Value) -> Result<List> {
    if parts < 1 {
        return complain("n must be at least 1");
    }
    let items = sorted(vm, data)?;
    let (count, parts) = (items.len() as i128, i128::from(parts));
    // With `exclusive`, the data is taken to have one more item beyond each end.
    let beyond = match (&items[..], method.as_str()) {
        ([], _) => return complain("must have at least one data point"),
        ([_], _) => return Ok(sequence::repeated(&items, parts as usize - 1)?.into()),
        (_, Some("inclusive")) => 0,
        (_, Some("exclusive")) => 1,
        _ => {
            let message = format!("Unknown method: {}", method.repr()?);
            return Err(Error::value_error(message));
        }
    };
    let cuts = List::new();
    for cut in 1..parts {
        meter::charge(4)?;
        let place = cut * (count - 1 + 2 * beyond) - beyond * parts;
        let below = (place / parts).clamp(0, count - 2);
        let weight = place - below * parts;
        let low = vm.binary(
            BinaryOp::Mul,
            &items[below as usize],
            &(parts - weight).into(),
        )?;
        let high = vm.binary(BinaryOp::Mul, &items[below as usize + 1], &weight.into())?;
        let both = vm.binary(BinaryOp::Add, &low, &high)?;
        cuts.push(vm.binary(BinaryOp::Div, &both, &parts.into())?)?;
    }
    Ok(cuts)
}
