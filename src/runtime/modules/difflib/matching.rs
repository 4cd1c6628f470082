//! Ratcliff and Obershelp's matching, as `difflib` does it: take the longest common block, and then do
//! the same on each side of it.
//!
//! For `qabxcd` against `abycdf`, the longest blocks are `ab` and `cd`, and the earlier one is taken.
//! Left of it, `q` has nothing to match. Right of it, `xcd` against `ycdf` gives `cd`. So the edits are:
//! delete `q`, keep `ab`, replace `x` by `y`, keep `cd`, insert `f`.
//!
//! Items are numbered by the second sequence, its [`Index`], so the search compares only numbers. A block
//! is grown from items that are neither junk nor popular, and takes those in only at its ends.

use std::ops::Range;

use crate::runtime::meter::Held;
use crate::runtime::prelude::*;

/// The kind of an item that the second sequence lacks.
const ABSENT: usize = usize::MAX;
/// From this length on, an item that makes up over a hundredth of the sequence is popular.
const LONG: usize = 200;
/// The most that an index and a search need for one item of either sequence.
const BYTES_PER_ITEM: usize = 96;

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Ordinary,
    Junk,
    Popular,
}

/// The items of the second sequence that equal each other.
pub struct Kind {
    pub places: Vec<usize>,
    pub standing: Standing,
}

/// The second sequence, prepared for any number of first ones.
#[derive(Default)]
pub struct Index {
    numbers: Table<usize>,
    kinds: Vec<Kind>,
    /// The kind of each item.
    items: Vec<usize>,
    held: Held,
}

/// The items of a sequence. An iterator or a set is refused, as in CPython.
pub fn sequence(vm: &mut Vm, value: &Value) -> Result<Iter> {
    if value.length()? > 0 {
        vm.get_item(value, &Value::Int(0))?;
    }
    value.iter()
}

impl Index {
    pub fn new(vm: &mut Vm, second: &Value, is_junk: &Value, autojunk: bool) -> Result<Index> {
        let (mut index, items) = (Index::default(), sequence(vm, second)?);
        while let Some(item) = items.next(vm)? {
            index.held.grow(BYTES_PER_ITEM)?;
            let next = index.kinds.len();
            let number = *index.numbers.get_or_insert_with(&item, || next)?;
            if number == next {
                index.kinds.push(Kind {
                    places: Vec::new(),
                    standing: Standing::Ordinary,
                });
            }
            index.kinds[number].places.push(index.items.len());
            index.items.push(number);
        }
        let len = index.items.len();
        for (item, kind) in index.numbers.keys().zip(&mut index.kinds) {
            if is_junk.truth() && vm.call(is_junk, std::slice::from_ref(item))?.truth() {
                kind.standing = Standing::Junk;
            } else if autojunk && len >= LONG && kind.places.len() > len / 100 + 1 {
                kind.standing = Standing::Popular;
            }
        }
        Ok(index)
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// One item of each kind, in the order that they first appear.
    pub fn kinds(&self) -> impl Iterator<Item = (&Value, &Kind)> {
        self.numbers.keys().zip(&self.kinds)
    }

    /// Puts a first sequence beside this one.
    pub fn against(&self, vm: &mut Vm, first: &Value) -> Result<Pair<'_>> {
        let (items, mut kinds, mut held) = (sequence(vm, first)?, Vec::new(), Held::default());
        while let Some(item) = items.next(vm)? {
            held.grow(BYTES_PER_ITEM)?;
            kinds.push(self.numbers.get(&item)?.copied().unwrap_or(ABSENT));
        }
        meter::charge(self.len() / 8)?;
        Ok(Pair {
            first: kinds,
            second: self,
            streaks: Vec::new(),
            row: 0,
            _held: held,
        })
    }

    /// How alike `first` is to this sequence, if `is_enough` accepts that. Cheaper bounds are tried first.
    pub fn likeness(
        &self,
        vm: &mut Vm,
        first: &Value,
        is_enough: impl Fn(f64) -> bool,
    ) -> Result<Option<f64>> {
        if !is_enough(ratio_by_length(first.length()?, self.len())) {
            return Ok(None);
        }
        let mut pair = self.against(vm, first)?;
        if !is_enough(pair.ratio_in_any_order()) {
            return Ok(None);
        }
        Ok(Some(ratio_of(&pair.blocks()?)).filter(|&ratio| is_enough(ratio)))
    }
}

fn ratio(matched: usize, total: usize) -> f64 {
    if total == 0 {
        1.0
    } else {
        2.0 * matched as f64 / total as f64
    }
}

/// The ratio if all of the shorter sequence matched.
pub fn ratio_by_length(first: usize, second: usize) -> f64 {
    ratio(first.min(second), first + second)
}

/// The ratio of what [`Pair::blocks`] found.
pub fn ratio_of(blocks: &[Block]) -> f64 {
    let total = blocks.last().map_or(0, |end| end.a + end.b);
    ratio(blocks.iter().map(|block| block.size).sum(), total)
}

/// Where both sequences have the same items.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Block {
    pub a: usize,
    pub b: usize,
    pub size: usize,
}

/// Two sequences that are being matched.
pub struct Pair<'a> {
    first: Vec<usize>,
    second: &'a Index,
    /// For each end in the second sequence: the last row that had a block end there, and its size.
    streaks: Vec<(u64, usize)>,
    /// Counts the items of the first sequence that were tried, so that `streaks` is never cleared.
    row: u64,
    _held: Held,
}

impl Pair<'_> {
    pub fn lengths(&self) -> (usize, usize) {
        (self.first.len(), self.second.len())
    }

    /// The ratio if order did not count.
    pub fn ratio_in_any_order(&self) -> f64 {
        let kinds = self.second.kinds.iter();
        let mut unused: Vec<usize> = kinds.map(|kind| kind.places.len()).collect();
        let mut matched = 0;
        for &kind in &self.first {
            if let Some(left @ 1..) = unused.get_mut(kind) {
                *left -= 1;
                matched += 1;
            }
        }
        ratio(matched, self.first.len() + self.second.len())
    }

    /// The longest block within these parts. Of equals, it starts earliest in `a`, and then in `b`.
    pub fn longest(&mut self, a: Range<usize>, b: Range<usize>) -> Result<Block> {
        let mut best = Block {
            a: a.start,
            b: b.start,
            size: 0,
        };
        self.streaks.resize(self.second.len() + 1, (0, 0));
        self.row += 1;
        for at in a.clone() {
            self.row += 1;
            let places = match self.second.kinds.get(self.first[at]) {
                Some(kind) if kind.standing == Standing::Ordinary => &kind.places[..],
                _ => &[],
            };
            let places = &places[..places.partition_point(|&place| place < b.end)];
            let places = &places[places.partition_point(|&place| place < b.start)..];
            meter::charge(1 + places.len())?;
            let earlier = best.size;
            // Backwards, so that each streak of the row before is read before it is replaced.
            for &place in places.iter().rev() {
                let (row, size) = self.streaks[place];
                let size = if row + 1 == self.row { size + 1 } else { 1 };
                self.streaks[place + 1] = (self.row, size);
                if size > earlier && size >= best.size {
                    let (a, b) = (at + 1 - size, place + 1 - size);
                    best = Block { a, b, size };
                }
            }
        }
        for takes_junk in [false, true] {
            let joins = |&(at, place): &(usize, usize)| {
                let kind = self.second.items[place];
                self.first[at] == kind
                    && (self.second.kinds[kind].standing == Standing::Junk) == takes_junk
            };
            let before = (a.start..best.a).rev().zip((b.start..best.b).rev());
            let after = (best.a + best.size..a.end).zip(best.b + best.size..b.end);
            let before = before.take_while(joins).count();
            best.size += before + after.take_while(joins).count();
            (best.a, best.b) = (best.a - before, best.b - before);
        }
        Ok(best)
    }

    /// Every block, in order, and last an empty one at the end of both sequences.
    pub fn blocks(&mut self) -> Result<Vec<Block>> {
        let (a, b) = self.lengths();
        let (mut found, mut gaps) = (Vec::new(), vec![(0..a, 0..b)]);
        while let Some((a, b)) = gaps.pop() {
            if a.is_empty() || b.is_empty() {
                continue;
            }
            let block = self.longest(a.clone(), b.clone())?;
            if block.size > 0 {
                found.push(block);
                gaps.push((a.start..block.a, b.start..block.b));
                gaps.push((block.a + block.size..a.end, block.b + block.size..b.end));
            }
        }
        found.sort_unstable();
        found.dedup_by(|next, last| {
            let touches = (last.a + last.size, last.b + last.size) == (next.a, next.b);
            last.size += if touches { next.size } else { 0 };
            touches
        });
        found.push(Block { a, b, size: 0 });
        Ok(found)
    }
}
