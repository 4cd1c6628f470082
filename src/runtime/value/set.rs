//! [`Set`], the storage of `set` and `frozenset`.

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::rc::Rc;

use super::heap::{self, Clear};
use super::{Table, Value};
use crate::runtime::error::Result;
use crate::runtime::meter;

const HEADER: usize = 128;

/// A shared set, which iterates in insertion order.
///
/// Never hold a borrow across a call that takes the VM: the program's code may reach the same set.
#[derive(Clone)]
pub struct Set(Rc<SetData>);

struct SetData {
    table: RefCell<Table<()>>,
    frozen: bool,
    tracked: Cell<bool>,
}

impl Set {
    pub fn new(table: Table<()>, frozen: bool) -> Set {
        meter::allocate(HEADER);
        Set(Rc::new(SetData {
            table: RefCell::new(table),
            frozen,
            tracked: Cell::new(false),
        }))
    }

    pub fn is_frozen(&self) -> bool {
        self.0.frozen
    }

    pub fn len(&self) -> usize {
        self.borrow().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn add(&self, item: Value) -> Result<()> {
        self.borrow_mut().insert(item, ()).map(drop)
    }

    pub fn borrow(&self) -> Ref<'_, Table<()>> {
        self.0.table.borrow()
    }

    pub fn borrow_mut(&self) -> RefMut<'_, Table<()>> {
        heap::track_once(&self.0, &self.0.tracked);
        self.0.table.borrow_mut()
    }

    /// Whether it is borrowed for a change.
    pub(super) fn is_changing(&self) -> bool {
        self.0.table.try_borrow().is_err()
    }

    #[inline(always)]
    pub(super) fn is_shared(&self) -> bool {
        Rc::strong_count(&self.0) > 1
    }

    /// The set's identity.
    pub fn id(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }
}

impl Clear for SetData {
    fn clear(&self) {
        heap::release(self.table.take());
    }
}

impl Drop for SetData {
    fn drop(&mut self) {
        meter::refund(HEADER);
        self.clear();
    }
}
