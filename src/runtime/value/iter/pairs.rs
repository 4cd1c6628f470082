//! The iterators whose items are pairs: `enumerate`, `zip` of two, and a dict's items. A loop that
//! unpacks them takes the halves with [`Iter::next_pair`], and no tuple is made.

use super::{Cursor, DictPart, Iter, Source, Value};
use crate::runtime::error::Result;
use crate::runtime::vm::Vm;

impl Iter {
    /// `enumerate(items, start)`, unless it needs the general form.
    pub fn numbered(items: &Iter, start: i64) -> Option<Iter> {
        // No run has the steps to count from here to an overflow.
        let is_simple = start < i64::MAX / 2 && !items.holds_iterators();
        is_simple.then(|| Iter::start(Source::Numbered(items.clone()), start, 0))
    }

    /// `zip(left, right)`, unless it needs the general form.
    pub fn zipped(left: &Iter, right: &Iter) -> Option<Iter> {
        let is_simple = !left.holds_iterators() && !right.holds_iterators();
        is_simple.then(|| Iter::over(Source::Zipped(left.clone(), right.clone()), 0))
    }

    /// These two never hold one another, so advancing and dropping them need no guard on depth.
    #[inline(always)]
    fn holds_iterators(&self) -> bool {
        matches!(self.0.source, Source::Numbered(_) | Source::Zipped(..))
    }

    /// Whether [`Iter::next_pair`] works.
    #[inline(always)]
    pub fn has_pairs(&self) -> bool {
        self.holds_iterators()
            || matches!(
                self.0.source,
                Source::Dict {
                    part: DictPart::Items,
                    ..
                }
            )
    }

    /// The halves of the next item, for a caller that has charged the step.
    #[inline(always)]
    pub fn next_pair(&self, vm: &mut Vm) -> Result<Option<[Value; 2]>> {
        self.0.next_pair(vm)
    }
}

impl Cursor {
    #[inline(always)]
    pub(super) fn next_pair(&self, vm: &mut Vm) -> Result<Option<[Value; 2]>> {
        match &self.source {
            Source::Numbered(items) => Ok(items.advance(vm)?.map(|item| {
                [
                    Value::Int(self.position.replace(self.position.get() + 1)),
                    item,
                ]
            })),
            Source::Zipped(left, right) => match left.advance(vm)? {
                Some(first) => Ok(right.advance(vm)?.map(|second| [first, second])),
                None => Ok(None),
            },
            _ => self.next_entry(|key, value| [key.clone(), value.clone()]),
        }
    }
}
