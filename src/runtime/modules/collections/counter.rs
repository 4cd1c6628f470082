//! `collections.Counter`: its methods, and the operators that `types::dict` hands over.

use crate::runtime::modules::itertools;
use crate::runtime::prelude::*;
use crate::runtime::types::dict::{self, DICT};
use crate::runtime::types::{sequence, sort};

const ZERO: Value = Value::Int(0);

pub static COUNTER: Type = Type {
    module: Some("collections"),
    constructor: Some(native!("Counter" => new(vm, iterable = None, /, **kwargs))),
    methods: natives! {
        elements(self),
        most_common(self, n = None),
        subtract(vm, self, iterable = None, /, **kwargs),
        total(vm, self),
        update(vm, self, iterable = None, /, **kwargs),
    },
    class_methods: natives! { fromkeys(cls, iterable, v?) },
    ..Type::extending("Counter", &DICT)
};

fn new(vm: &mut Vm, source: Option<&Value>, keywords: Keywords) -> Result<Dict> {
    let counter = Dict::of_kind(DictKind::Counter, Table::new());
    update(vm, &counter, source, keywords)?;
    Ok(counter)
}

fn fromkeys(_: &Value, _: &Value, _: Option<&Value>) -> Result<()> {
    let message = "Counter.fromkeys() is undefined.  Use Counter(iterable) instead.";
    Err(Error::new(&exc::NOT_IMPLEMENTED_ERROR, message))
}

/// A copy of the entries, which stays valid while the dict changes.
fn entries(dict: &Dict) -> Result<Vec<(Value, Value)>> {
    sequence::afford(dict.len() * 2)?;
    Ok(dict
        .borrow()
        .iter()
        .map(|(key, count)| (key.clone(), count.clone()))
        .collect())
}

fn count_of(counter: &Dict, key: &Value) -> Result<Value> {
    Ok(counter.get(key)?.unwrap_or(ZERO))
}

/// `counter[key] <op>= amount`.
fn adjust(vm: &mut Vm, counter: &Dict, key: &Value, op: BinaryOp, amount: &Value) -> Result<()> {
    if let (BinaryOp::Add, Value::Int(amount)) = (op, amount)
        && let Value::Int(count) = counter.borrow_mut().get_or_insert_with(key, || ZERO)?
        && let Some(sum) = count.checked_add(*amount)
    {
        *count = sum;
        return Ok(());
    }
    let count = vm.binary(op, &count_of(counter, key)?, amount)?;
    counter.insert(key, count)
}

/// Adds or subtracts the counts of a mapping, or one for each item of an iterable.
fn tally(vm: &mut Vm, counter: &Dict, op: BinaryOp, source: &Value) -> Result<()> {
    if let Value::Dict(counts) = source {
        if counter.is_empty() && op == BinaryOp::Add {
            return dict::update(vm, counter, Some(source), Vec::new());
        }
        return entries(counts)?
            .iter()
            .try_for_each(|(key, count)| adjust(vm, counter, key, op, count));
    }
    let items = source.iter()?;
    while let Some(item) = items.next(vm)? {
        adjust(vm, counter, &item, op, &Value::Int(1))?;
    }
    Ok(())
}

fn tally_both(
    vm: &mut Vm,
    counter: &Dict,
    op: BinaryOp,
    source: Option<&Value>,
    keywords: Keywords,
) -> Result<()> {
    if let Some(source) = source {
        tally(vm, counter, op, source)?;
    }
    if !keywords.is_empty() {
        let counts = dict::new(vm, DictKind::Plain, None, keywords)?;
        tally(vm, counter, op, &counts.into())?;
    }
    Ok(())
}

fn update(vm: &mut Vm, counter: &Dict, source: Option<&Value>, keywords: Keywords) -> Result<()> {
    tally_both(vm, counter, BinaryOp::Add, source, keywords)
}

fn subtract(vm: &mut Vm, counter: &Dict, source: Option<&Value>, keywords: Keywords) -> Result<()> {
    tally_both(vm, counter, BinaryOp::Sub, source, keywords)
}

fn total(vm: &mut Vm, counter: &Dict) -> Result<Value> {
    crate::runtime::builtins::sum(vm, &Iter::over_dict(counter, DictPart::Values).into(), ZERO)
}

fn elements(counter: &Dict) -> Iter {
    let entries = Iter::over_dict(counter, DictPart::Items);
    let (mut key, mut remaining) = (Value::None, 0);
    Iter::from_fn(&itertools::CHAIN, move |vm| {
        while remaining <= 0 {
            let Some(Value::Tuple(entry)) = entries.next(vm)? else {
                return Ok(None);
            };
            (key, remaining) = (entry[0].clone(), entry[1].to_index()?);
        }
        remaining -= 1;
        Ok(Some(key.clone()))
    })
}

/// The entries, largest count first.
pub fn ranked(counter: &Dict) -> Result<Vec<(Value, Value)>> {
    let (keys, counts): (Vec<Value>, Vec<Value>) = entries(counter)?.into_iter().unzip();
    let order = sort::order_of(&counts, true, Value::less_than)?;
    Ok(order
        .into_iter()
        .map(|at| (keys[at].clone(), counts[at].clone()))
        .collect())
}

fn most_common(counter: &Dict, n: Option<i64>) -> Result<Value> {
    let wanted = n.map_or(usize::MAX, |n| n.max(0) as usize);
    Ok(Value::list(ranked(counter)?.into_iter().take(wanted)))
}

pub fn repr(counter: &Dict, out: &mut Repr) -> Result<()> {
    out.push("Counter(");
    if !counter.is_empty() {
        let entries = match ranked(counter) {
            Err(error) if error.is(&exc::TYPE_ERROR) => entries(counter)?,
            ranked => ranked?,
        };
        dict::write_entries(out, entries.iter().map(|(key, count)| (key, count)))?;
    }
    out.push(")");
    Ok(())
}

pub fn are_both(left: &Dict, right: &Dict) -> bool {
    left.kind() == DictKind::Counter && right.kind() == DictKind::Counter
}

/// Counters compare as multisets, where a missing key counts zero.
pub fn compare(left: &Dict, op: Comparison, right: &Dict) -> Result<bool> {
    let holds_for_all = |op| -> Result<bool> {
        for key in left.borrow().keys().chain(right.borrow().keys()) {
            meter::charge(1)?;
            if !count_of(left, key)?.compare(op, &count_of(right, key)?)? {
                return Ok(false);
            }
        }
        Ok(true)
    };
    Ok(match op {
        Comparison::Lt => holds_for_all(Comparison::Le)? && !holds_for_all(Comparison::Eq)?,
        Comparison::Gt => holds_for_all(Comparison::Ge)? && !holds_for_all(Comparison::Eq)?,
        _ => holds_for_all(op)?,
    })
}

/// `+counter` keeps the positive counts, and `-counter` the negative ones, negated.
pub fn unary(counter: &Dict, op: UnaryOp) -> Result<Option<Value>> {
    let side = match op {
        UnaryOp::Pos => Comparison::Gt,
        UnaryOp::Neg => Comparison::Lt,
        UnaryOp::Invert | UnaryOp::Not => return Ok(None),
    };
    let result = Dict::of_kind(DictKind::Counter, Table::new());
    for (key, count) in entries(counter)? {
        if count.compare(side, &ZERO)? {
            result.insert(key, count.object().unary(op)?)?;
        }
    }
    Ok(Some(result.into()))
}

/// `counter <op>= other`, which keeps only positive counts. Returns whether there is such an operator.
pub fn combine(vm: &mut Vm, counter: &Dict, op: BinaryOp, other: &Value) -> Result<bool> {
    let counts = || match other {
        Value::Dict(other) => entries(other),
        _ => Err(Error::attribute_error(format!(
            "'{}' object has no attribute 'items'",
            other.type_name()
        ))),
    };
    match op {
        BinaryOp::Add | BinaryOp::Sub => {
            counts()?
                .iter()
                .try_for_each(|(key, count)| adjust(vm, counter, key, op, count))?;
        }
        BinaryOp::BitOr => {
            for (key, count) in counts()? {
                if count_of(counter, &key)?.less_than(&count)? {
                    counter.insert(key, count)?;
                }
            }
        }
        BinaryOp::BitAnd => {
            for (key, count) in entries(counter)? {
                let limit = vm.get_item(other, &key)?;
                if limit.less_than(&count)? {
                    counter.insert(key, limit)?;
                }
            }
        }
        _ => return Ok(false),
    }
    for (key, count) in entries(counter)? {
        if !count.compare(Comparison::Gt, &ZERO)? {
            counter.borrow_mut().remove(&key)?;
        }
    }
    Ok(true)
}
