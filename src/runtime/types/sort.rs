//! Stable sorting, for `sorted`, `list.sort` and `Counter`.
//!
//! A sort orders positions, not values, so a failure leaves the items as they were. There are two ways:
//!
//! - Keys that are all integers, all strings or all floats, or tuples of such columns, have a total
//!   order. Rust's sort takes them a column at a time, and looks at a later column only among ties.
//! - Anything else may fail to compare, or be inconsistent, which Rust's sort answers with a panic.
//!   Our merge sort takes those. Below 64 items it asks the same questions in the same order as
//!   CPython's, so errors name the same types and NaNs land in the same places.

use std::cmp::Ordering;

use super::sequence;
use crate::runtime::meter::Held;
use crate::runtime::modules::functools::Key;
use crate::runtime::prelude::*;

/// The length from which CPython merges.
const SHORT: usize = 64;
/// Bounds the recursion over the columns of tuples.
const MAX_COLUMNS: usize = 16;
/// How many bytes of a text are compared as one number.
const HEAD: usize = 7;
/// Bounds the recursion over the heads of texts. What is left after these is compared as it is.
const MAX_HEADS: usize = 3;
/// The most that a sort needs for one item: its key, its position, and a cell with its scratch copy.
const BYTES_PER_ITEM: usize = 96;

/// `left <op> right`, where the operands may come from `functools.cmp_to_key`.
#[inline]
pub fn compare(vm: &mut Vm, left: &Value, op: Comparison, right: &Value) -> Result<bool> {
    match left.downcast::<Key>() {
        Some(key) => key.compare_with(vm, op, right),
        None => left.compare(op, right),
    }
}

/// `items.sort(key=key, reverse=reverse)`.
pub fn sort(vm: &mut Vm, items: &mut Vec<Value>, key: Option<&Value>, reverse: bool) -> Result<()> {
    let mut held = Held::default();
    held.grow(items.len() * BYTES_PER_ITEM)?;
    let mut keys = Vec::new();
    if let Some(key) = key {
        keys.reserve_exact(items.len());
        for item in items.iter() {
            meter::charge(1)?;
            keys.push(vm.call(key, std::slice::from_ref(item))?);
        }
    }
    let keys = if key.is_some() { &keys } else { &*items };
    let order = order_of(keys, reverse, |left, right| {
        compare(vm, left, Comparison::Lt, right)
    })?;
    *items = order
        .into_iter()
        .map(|at| std::mem::take(&mut items[at]))
        .collect();
    Ok(())
}

/// The positions of the keys in sorted order.
pub fn order_of(
    keys: &[Value],
    reverse: bool,
    mut less: impl FnMut(&Value, &Value) -> Result<bool>,
) -> Result<Vec<usize>> {
    sequence::afford(keys.len())?;
    // Reversing before and after keeps equal items in their first order.
    let flip = |mut order: Vec<usize>| {
        if reverse {
            order.reverse();
        }
        order
    };
    let mut order = flip((0..keys.len()).collect());
    let is_sorted = match keys {
        [] | [_] => true,
        // For so few, making the cells costs more than it saves.
        _ if keys.len() <= 4 => false,
        [Value::Tuple(_), ..] => sort_rows(keys, &mut order, 0)?,
        _ => sort_column(&mut order, |at| Some(&keys[at]), &mut |_| Ok(true))?,
    };
    if !is_sorted {
        order.sort_unstable();
        order = flip(order);
        merge_sort(&mut order, &mut |left, right| {
            meter::charge(1)?;
            less(&keys[left], &keys[right])
        })?;
    }
    Ok(flip(order))
}

/// Sorts tuples that agree before `column`. Returns `false`, in any order, if it cannot.
fn sort_rows(rows: &[Value], order: &mut [usize], column: usize) -> Result<bool> {
    let row = |at: usize| rows[at].as_tuple();
    if order
        .iter()
        .all(|&at| row(at).is_some_and(|row| row.len() == column))
    {
        return Ok(true);
    }
    Ok(column < MAX_COLUMNS
        && sort_column(order, |at| row(at)?.get(column), &mut |ties| {
            sort_rows(rows, ties, column + 1)
        })?)
}

/// What orders the positions whose cells are equal. It returns whether it could.
type TieBreak<'a> = &'a mut dyn FnMut(&mut [usize]) -> Result<bool>;

/// Sorts by one cell of each key. Returns `false`, in any order, unless the cells are of one simple type.
fn sort_column<'a>(
    order: &mut [usize],
    cell: impl Fn(usize) -> Option<&'a Value>,
    tie_break: TieBreak,
) -> Result<bool> {
    let passes = order.len().ilog2() as usize;
    meter::charge(order.len() * passes / 2)?;
    match cell(order[0]) {
        Some(Value::Str(_)) => {
            let text = |at| Some(cell(at)?.as_str()?.as_bytes());
            let (mut bytes, mut are_all_text) = (0, true);
            for &at in order.iter() {
                let text = text(at);
                bytes += text.map_or(0, <[u8]>::len);
                are_all_text &= text.is_some();
            }
            meter::charge_bytes(bytes.saturating_mul(passes))?;
            let text = |at| text(at).unwrap_or_default();
            Ok(are_all_text && sort_texts(order, &text, 0, MAX_HEADS, tie_break)?)
        }
        Some(Value::Float(_)) => sort_cells(order, |at| float_rank(cell(at)?), tie_break),
        _ => sort_cells(order, |at| cell(at)?.as_int(), tie_break),
    }
}

/// Sorts texts that agree in their first `done` bytes.
///
/// `src/api/a.py`, `src/api/b.py` and `src/cli/a.py` share `src/`, so they are sorted by the numbers
/// that `api/a.p`, `api/b.p` and `cli/a.p` spell. Only those that tie are read further.
fn sort_texts<'a>(
    order: &mut [usize],
    text: &impl Fn(usize) -> &'a [u8],
    done: usize,
    heads_left: usize,
    tie_break: TieBreak,
) -> Result<bool> {
    let mut shared = &text(order[0])[done..];
    for &at in &order[1..] {
        let rest = &text(at)[done..];
        if !rest.starts_with(shared) {
            shared = &shared[..shared.iter().zip(rest).take_while(|(a, b)| a == b).count()];
        }
        if shared.is_empty() {
            break;
        }
    }
    let done = done + shared.len();
    if heads_left == 0 {
        return sort_cells(order, |at| Some(&text(at)[done..]), tie_break);
    }
    sort_cells(
        order,
        |at| Some(head(&text(at)[done..])),
        &mut |ties| match text(ties[0]).len() - done {
            ..=HEAD => tie_break(ties),
            _ => sort_texts(ties, text, done + HEAD, heads_left - 1, tie_break),
        },
    )
}

/// A number that sorts as the bytes do, as far as their first [`HEAD`]. Its last byte tells how many
/// of those there are, or that more follow.
#[inline]
fn head(bytes: &[u8]) -> u64 {
    if let Some(&eight) = bytes.first_chunk() {
        return u64::from_be_bytes(eight) | 0xff;
    }
    let mut number = bytes.len() as u64;
    for (position, &byte) in bytes.iter().enumerate() {
        number |= u64::from(byte) << (8 * (HEAD - position));
    }
    number
}

/// An integer that sorts as the float does.
fn float_rank(value: &Value) -> Option<i64> {
    match value {
        Value::Float(float) if !float.get().is_nan() => {
            let magnitude = float.get().abs().to_bits() as i64;
            Some(if float.get() < 0.0 {
                -magnitude
            } else {
                magnitude
            })
        }
        _ => None,
    }
}

fn sort_cells<T: Ord + Copy>(
    order: &mut [usize],
    cell: impl Fn(usize) -> Option<T>,
    tie_break: TieBreak,
) -> Result<bool> {
    let mut cells = Vec::with_capacity(order.len());
    for &at in order.iter() {
        let Some(cell) = cell(at) else {
            return Ok(false);
        };
        cells.push((cell, at));
    }
    cells.sort_by_key(|&(cell, _)| cell);
    order
        .iter_mut()
        .zip(&cells)
        .for_each(|(slot, &(_, at))| *slot = at);
    let mut start = 0;
    for ties in cells.chunk_by(|left, right| left.0 == right.0) {
        if ties.len() > 1 && !tie_break(&mut order[start..start + ties.len()])? {
            return Ok(false);
        }
        start += ties.len();
    }
    Ok(true)
}

/// Whether the key at one position is less than the key at another.
type Less<'a> = &'a mut dyn FnMut(usize, usize) -> Result<bool>;

fn merge_sort(order: &mut [usize], less: Less) -> Result<()> {
    if order.len() < SHORT {
        let sorted = leading_run(order, less)?;
        return insert_rest(order, sorted, less);
    }
    let middle = order.len() / 2;
    merge_sort(&mut order[..middle], less)?;
    merge_sort(&mut order[middle..], less)?;
    if !less(order[middle], order[middle - 1])? {
        return Ok(());
    }
    let (mut right, mut next) = (middle, 0);
    let front = order[..middle].to_vec();
    for left in front {
        while right < order.len() && less(order[right], left)? {
            order[next] = order[right];
            (right, next) = (right + 1, next + 1);
        }
        order[next] = left;
        next += 1;
    }
    Ok(())
}

/// The length of the run at the front, which it turns round if it descends.
fn leading_run(order: &mut [usize], less: Less) -> Result<usize> {
    let rising = ascent(order, 1, less)?;
    if rising == order.len() || rising > 1 && less(order[0], order[rising - 1])? {
        return Ok(rising);
    }
    // Equal items are reversed twice, so that they keep their order.
    order[..rising].reverse();
    let (mut equal_from, mut end) = (rising, rising + 1);
    while end < order.len() {
        match three_way(order[end], order[end - 1], less)? {
            Ordering::Less => order[std::mem::replace(&mut equal_from, end)..end].reverse(),
            Ordering::Equal => {}
            Ordering::Greater => break,
        }
        end += 1;
    }
    order[equal_from..end].reverse();
    order[..end].reverse();
    ascent(order, end, less)
}

fn three_way(left: usize, right: usize, less: Less) -> Result<Ordering> {
    Ok(match () {
        () if less(left, right)? => Ordering::Less,
        () if less(right, left)? => Ordering::Greater,
        () => Ordering::Equal,
    })
}

/// The first position from `end` on whose item is less than the one before it.
fn ascent(order: &[usize], mut end: usize, less: Less) -> Result<usize> {
    while end < order.len() && !less(order[end], order[end - 1])? {
        end += 1;
    }
    Ok(end)
}

/// Binary insertion of all but the first `sorted` items.
fn insert_rest(order: &mut [usize], sorted: usize, less: Less) -> Result<()> {
    for next in sorted..order.len() {
        let (mut low, mut high) = (0, next);
        while low < high {
            let middle = low.midpoint(high);
            if less(order[next], order[middle])? {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        order[low..=next].rotate_right(1);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_merge_sort_is_stable() {
        let mut random = fastrand::Rng::with_seed(1);
        for len in 2..300 {
            let keys: Vec<u8> = (0..len).map(|_| random.u8(..5)).collect();
            let mut order: Vec<usize> = (0..len).collect();
            let mut expected = order.clone();
            expected.sort_by_key(|&at| keys[at]);
            merge_sort(&mut order, &mut |left, right| Ok(keys[left] < keys[right])).unwrap();
            assert_eq!(order, expected);
        }
    }

    #[test]
    fn random_answers_lose_no_item() {
        let mut random = fastrand::Rng::with_seed(2);
        for len in 2..300 {
            let mut order: Vec<usize> = (0..len).collect();
            merge_sort(&mut order, &mut |_, _| Ok(random.bool())).unwrap();
            order.sort_unstable();
            assert!(order.into_iter().eq(0..len));
        }
    }
}
