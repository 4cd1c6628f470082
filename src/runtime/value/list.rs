//! [`List`], the storage of `list`.

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use super::Value;
use super::heap::{self, Clear};
use crate::runtime::error::Result;
use crate::runtime::meter;

const HEADER: usize = 80;

/// A shared, mutable sequence.
///
/// Never hold a borrow across a call that takes the VM: the program's code may reach the same list.
#[derive(Clone)]
pub struct List(Rc<ListData>);

struct ListData {
    items: RefCell<Vec<Value>>,
    /// The capacity that has been charged for.
    charged: Cell<usize>,
    tracked: Cell<bool>,
}

impl List {
    pub fn new() -> List {
        Vec::new().into()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.borrow().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, position: usize) -> Option<Value> {
        self.borrow().get(position).cloned()
    }

    #[inline(always)]
    pub fn push(&self, item: Value) -> Result<()> {
        if item.holds_values() {
            heap::track_once(&self.0, &self.0.tracked);
        }
        let mut items = self.0.items.borrow_mut();
        if items.len() == items.capacity() {
            self.grow(&mut items)?;
        }
        items.push(item);
        Ok(())
    }

    /// Sets an item that exists, and returns what it was.
    #[inline(always)]
    pub fn replace(&self, position: usize, item: Value) -> Value {
        if item.holds_values() {
            heap::track_once(&self.0, &self.0.tracked);
        }
        std::mem::replace(&mut self.0.items.borrow_mut()[position], item)
    }

    #[inline(never)]
    fn grow(&self, items: &mut Vec<Value>) -> Result<()> {
        let more = items.len().max(4);
        meter::reserve_values(more)?;
        items.reserve_exact(more);
        meter::refund(self.0.charged.replace(items.capacity()) * size_of::<Value>());
        meter::allocate(items.capacity() * size_of::<Value>());
        Ok(())
    }

    /// A copy of the items.
    pub fn to_vec(&self) -> Result<Vec<Value>> {
        meter::reserve_values(self.len())?;
        Ok(self.borrow().clone())
    }

    #[inline]
    pub fn borrow(&self) -> Ref<'_, Vec<Value>> {
        self.0.items.borrow()
    }

    /// The items, to change. Growth is charged afterwards, so call `meter::reserve_values` before
    /// adding many.
    #[inline]
    pub fn borrow_mut(&self) -> ItemsMut<'_> {
        heap::track_once(&self.0, &self.0.tracked);
        ItemsMut {
            items: self.0.items.borrow_mut(),
            charged: &self.0.charged,
        }
    }

    #[inline(always)]
    pub(super) fn is_shared(&self) -> bool {
        Rc::strong_count(&self.0) > 1
    }

    /// The list's identity.
    pub fn id(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }
}

impl Default for List {
    fn default() -> List {
        List::new()
    }
}

impl From<Vec<Value>> for List {
    fn from(items: Vec<Value>) -> List {
        meter::allocate(HEADER + items.capacity() * size_of::<Value>());
        List(Rc::new(ListData {
            charged: Cell::new(items.capacity()),
            items: RefCell::new(items),
            tracked: Cell::new(false),
        }))
    }
}

/// Drops a list's items quicker than a `Vec` would.
struct Items(Vec<Value>);

impl Drop for Items {
    fn drop(&mut self) {
        super::discard_all(std::mem::take(&mut self.0));
    }
}

impl Clear for ListData {
    fn clear(&self) {
        heap::release(Items(self.items.take()));
    }
}

impl Drop for ListData {
    fn drop(&mut self) {
        meter::refund(HEADER + self.charged.get() * size_of::<Value>());
        self.clear();
    }
}

/// A list's items, borrowed for a change.
pub struct ItemsMut<'a> {
    items: RefMut<'a, Vec<Value>>,
    charged: &'a Cell<usize>,
}

impl Deref for ItemsMut<'_> {
    type Target = Vec<Value>;

    #[inline]
    fn deref(&self) -> &Vec<Value> {
        &self.items
    }
}

impl DerefMut for ItemsMut<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<Value> {
        &mut self.items
    }
}

impl Drop for ItemsMut<'_> {
    #[inline]
    fn drop(&mut self) {
        let capacity = self.items.capacity();
        if capacity != self.charged.get() {
            meter::refund(self.charged.replace(capacity) * size_of::<Value>());
            meter::allocate(capacity * size_of::<Value>());
        }
    }
}
