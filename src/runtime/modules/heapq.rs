//! The `heapq` module.
//!
//! A heap is a list that the program can see, so equal items must end where CPython puts them. To sink
//! the 5 in `[5, 1, 2, 3]`, it is swapped with its smaller child all the way down, giving `[1, 3, 2, 5]`,
//! and only then rises as far as it should.

use crate::runtime::meter::Held;
use crate::runtime::prelude::*;
use crate::runtime::types::iterator::GENERATOR;
use crate::runtime::types::{sequence, sort};

pub static MODULE: Module = Module {
    functions: natives! {
        "heapify" => (|mut heap: &List| heap.arrange())(heap, /),
        heappop(heap, /),
        heappush(heap, item, /),
        heappushpop(heap, item, /),
        heapreplace(heap, item, /),
        merge(*iterables, key = None, reverse = false),
        "nlargest" => (best::<true>)(vm, n, iterable, key = None),
        "nsmallest" => (best::<false>)(vm, n, iterable, key = None),
    },
    ..Module::named("heapq")
};

/// Items in a row, each of which is to be above those at `2 * position + 1` and `+ 2`.
trait Heap {
    fn size(&self) -> usize;
    fn is_above(&mut self, one: usize, other: usize) -> Result<bool>;
    fn exchange(&mut self, one: usize, other: usize);

    fn rise(&mut self, mut position: usize, top: usize) -> Result<()> {
        while position > top && self.is_above(position, (position - 1) / 2)? {
            self.exchange(position, (position - 1) / 2);
            position = (position - 1) / 2;
        }
        Ok(())
    }

    fn sink(&mut self, top: usize) -> Result<()> {
        let mut position = top;
        while position < self.size() / 2 {
            let (left, right) = (2 * position + 1, 2 * position + 2);
            let goes_left = right == self.size() || self.is_above(left, right)?;
            let child = if goes_left { left } else { right };
            self.exchange(position, child);
            position = child;
        }
        self.rise(position, top)
    }

    fn arrange(&mut self) -> Result<()> {
        (0..self.size() / 2)
            .rev()
            .try_for_each(|top| self.sink(top))
    }
}

/// No borrow for a change lasts across a comparison, since an item may hold the list.
impl Heap for &List {
    fn size(&self) -> usize {
        self.len()
    }

    fn is_above(&mut self, one: usize, other: usize) -> Result<bool> {
        meter::charge(1)?;
        let items = self.borrow();
        items[one].less_than(&items[other])
    }

    fn exchange(&mut self, one: usize, other: usize) {
        self.borrow_mut().swap(one, other);
    }
}

fn empty() -> Error {
    Error::index_error("index out of range")
}

fn heappush(mut heap: &List, item: Value) -> Result<()> {
    heap.push(item)?;
    heap.rise(heap.len() - 1, 0)
}

fn heappop(heap: &List) -> Result<Value> {
    let last = heap.borrow_mut().pop().ok_or_else(empty)?;
    if heap.is_empty() {
        Ok(last)
    } else {
        heapreplace(heap, last)
    }
}

fn heapreplace(mut heap: &List, item: Value) -> Result<Value> {
    let least = std::mem::replace(heap.borrow_mut().first_mut().ok_or_else(empty)?, item);
    heap.sink(0).map(|()| least)
}

fn heappushpop(heap: &List, item: Value) -> Result<Value> {
    match heap.get(0) {
        Some(least) if least.less_than(&item)? => heapreplace(heap, item),
        _ => Ok(item),
    }
}

/// An item with what orders it. Of two with equal keys, the lower rank comes first.
struct Ranked {
    key: Value,
    rank: usize,
    item: Value,
    _held: Held,
}

impl Ranked {
    fn new(vm: &mut Vm, item: Value, rank: usize, key: Option<&Value>) -> Result<Ranked> {
        let key = match key {
            Some(key) => vm.call(key, std::slice::from_ref(&item))?,
            None => item.clone(),
        };
        Ok(Ranked {
            key,
            rank,
            item,
            _held: Held::new(2 * size_of::<Ranked>()),
        })
    }

    /// Whether its key alone puts it first.
    fn beats(&self, vm: &mut Vm, other: &Ranked, largest_first: bool) -> Result<bool> {
        if largest_first {
            sort::compare(vm, &other.key, Comparison::Lt, &self.key)
        } else {
            sort::compare(vm, &self.key, Comparison::Lt, &other.key)
        }
    }
}

/// A heap of [`Ranked`] items, which no program can reach.
struct Queue<'a, 'v> {
    vm: &'a mut Vm<'v>,
    items: &'a mut Vec<Ranked>,
    largest_first: bool,
    /// Whether the top is the item that comes last.
    is_inverted: bool,
}

impl Queue<'_, '_> {
    fn pop(&mut self) -> Result<Value> {
        let top = self.items.swap_remove(0);
        self.sink(0).map(|()| top.item)
    }
}

impl Heap for Queue<'_, '_> {
    fn size(&self) -> usize {
        self.items.len()
    }

    fn is_above(&mut self, mut one: usize, mut other: usize) -> Result<bool> {
        meter::charge(1)?;
        if self.is_inverted {
            std::mem::swap(&mut one, &mut other);
        }
        let (one, other) = (&self.items[one], &self.items[other]);
        if one.key.is(&other.key) || sort::compare(self.vm, &one.key, Comparison::Eq, &other.key)? {
            return Ok(one.rank < other.rank);
        }
        one.beats(self.vm, other, self.largest_first)
    }

    fn exchange(&mut self, one: usize, other: usize) {
        self.items.swap(one, other);
    }
}

/// The first `count` items in sorted order. A newcomer is compared only with the worst of those kept.
fn best<const LARGEST: bool>(
    vm: &mut Vm,
    count: i64,
    iterable: &Value,
    key: Option<&Value>,
) -> Result<Vec<Value>> {
    let count = count.max(0) as usize;
    if iterable.object().length().is_some_and(|len| len <= count) {
        let mut items = sequence::items_of(vm, iterable)?;
        return sort::sort(vm, &mut items, key, LARGEST).map(|()| items);
    }
    let (source, mut seen) = (iterable.iter()?, 0);
    let mut kept = Queue {
        vm,
        items: &mut Vec::new(),
        largest_first: LARGEST,
        is_inverted: true,
    };
    while count > 0
        && let Some(item) = source.next(kept.vm)?
    {
        let newcomer = Ranked::new(kept.vm, item, seen, key)?;
        if seen < count {
            kept.items.push(newcomer);
            kept.rise(seen, 0)?;
        } else if newcomer.beats(kept.vm, &kept.items[0], LARGEST)? {
            kept.items[0] = newcomer;
            kept.sink(0)?;
        }
        seen += 1;
    }
    let mut items = (0..kept.size())
        .map(|_| kept.pop())
        .collect::<Result<Vec<_>>>()?;
    items.reverse();
    Ok(items)
}

/// What `merge` returns. The rank of each waiting item is the position of its source.
struct Merge {
    iterables: Tuple,
    key: Option<Value>,
    reverse: bool,
    sources: Vec<Iter>,
    waiting: Vec<Ranked>,
}

fn merge(iterables: &[Value], key: Option<Value>, reverse: bool) -> Iter {
    let merge = Merge {
        iterables: iterables.into(),
        key,
        reverse,
        sources: Vec::new(),
        waiting: Vec::new(),
    };
    Iter::from_generator(&GENERATOR, merge)
}

impl Generator for Merge {
    fn resume(&mut self, vm: &mut Vm) -> Result<Option<Value>> {
        let advanced = self.advance(vm);
        if advanced.is_err() {
            // As in any generator, an exception is the end.
            self.iterables = Tuple::empty();
            self.waiting.clear();
        }
        advanced.map(|()| self.waiting.first().map(|first| first.item.clone()))
    }
}

impl Merge {
    /// Brings the next item to the top. A source is read only once its last item has been given.
    fn advance(&mut self, vm: &mut Vm) -> Result<()> {
        let mut queue = Queue {
            vm,
            items: &mut self.waiting,
            largest_first: self.reverse,
            is_inverted: false,
        };
        let Some(rank) = queue.items.first().map(|given| given.rank) else {
            for iterable in self.iterables.iter().skip(self.sources.len()) {
                let (source, rank) = (iterable.iter()?, self.sources.len());
                if let Some(item) = source.next(queue.vm)? {
                    let first = Ranked::new(queue.vm, item, rank, self.key.as_ref())?;
                    queue.items.push(first);
                }
                self.sources.push(source);
            }
            return queue.arrange();
        };
        let Some(item) = self.sources[rank].next(queue.vm)? else {
            return queue.pop().map(drop);
        };
        let key = self.key.as_ref().filter(|_| queue.size() > 1);
        queue.items[0] = Ranked::new(queue.vm, item, rank, key)?;
        queue.sink(0)
    }
}
