//! [`Dict`], the storage of `dict` and of the types that extend it.

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::rc::Rc;

use super::heap::{self, Clear};
use super::{Str, Table, Value};
use crate::runtime::error::Result;
use crate::runtime::meter;

const HEADER: usize = 144;

/// Which type a [`Dict`] is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum DictKind {
    Plain,
    /// A `dict` from a tool, whose keys are also its attributes.
    Record,
    Default,
    Counter,
    Ordered,
}

/// What an iterator over a [`Dict`] yields.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum DictPart {
    Keys,
    Values,
    Items,
}

impl DictPart {
    /// This part of an entry.
    #[inline]
    pub fn of(self, key: &Value, value: &Value) -> Value {
        match self {
            DictPart::Keys => key.clone(),
            DictPart::Values => value.clone(),
            DictPart::Items => (key.clone(), value.clone()).into(),
        }
    }
}

/// A shared, mutable mapping.
///
/// Never hold a borrow across a call that takes the VM: the program's code may reach the same dict.
#[derive(Clone)]
pub struct Dict(Rc<DictData>);

struct DictData {
    table: RefCell<Table<Value>>,
    factory: RefCell<Value>,
    kind: DictKind,
    tracked: Cell<bool>,
}

impl Dict {
    pub fn new() -> Dict {
        Table::new().into()
    }

    pub fn of_kind(kind: DictKind, table: Table<Value>) -> Dict {
        meter::allocate(HEADER);
        Dict(Rc::new(DictData {
            table: RefCell::new(table),
            factory: RefCell::default(),
            kind,
            tracked: Cell::new(false),
        }))
    }

    #[inline]
    pub fn kind(&self) -> DictKind {
        self.0.kind
    }

    /// A `defaultdict`'s `default_factory`. It starts as `None`.
    pub fn factory(&self) -> Value {
        self.0.factory.borrow().clone()
    }

    pub fn set_factory(&self, factory: Value) {
        heap::track_once(&self.0, &self.0.tracked);
        self.0.factory.replace(factory);
    }

    pub fn len(&self) -> usize {
        self.borrow().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, key: &Value) -> Result<Option<Value>> {
        Ok(self.borrow().get(key)?.cloned())
    }

    #[inline(never)]
    pub fn get_text(&self, key: &Str) -> Option<Value> {
        Some(self.borrow().get_text(key)?.clone())
    }

    #[inline(never)]
    pub fn has_text(&self, key: &Str) -> bool {
        self.borrow().get_text(key).is_some()
    }

    /// [`Dict::insert`], which copies the key only if it is new.
    #[inline(never)]
    pub fn set(&self, key: &Value, value: Value) -> Result<()> {
        self.borrow_mut().set(key, value)
    }

    pub fn get_str(&self, key: &str) -> Option<Value> {
        self.borrow().get_str(key).cloned()
    }

    #[inline]
    pub fn insert(&self, key: impl Into<Value>, value: impl Into<Value>) -> Result<()> {
        self.borrow_mut().insert(key.into(), value.into()).map(drop)
    }

    #[inline]
    pub fn borrow(&self) -> Ref<'_, Table<Value>> {
        self.0.table.borrow()
    }

    #[inline]
    pub fn borrow_mut(&self) -> RefMut<'_, Table<Value>> {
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

    /// The dict's identity.
    pub fn id(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }
}

impl Default for Dict {
    fn default() -> Dict {
        Dict::new()
    }
}

impl From<Table<Value>> for Dict {
    fn from(table: Table<Value>) -> Dict {
        Dict::of_kind(DictKind::Plain, table)
    }
}

impl Clear for DictData {
    fn clear(&self) {
        heap::release((self.table.take(), self.factory.take()));
    }
}

impl Drop for DictData {
    fn drop(&mut self) {
        meter::refund(HEADER);
        self.clear();
    }
}
