//! [`Tuple`], the storage of `tuple` and of named tuples.

use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::rc::Rc;

use smallvec::SmallVec;

use super::{Class, Obj, Str, Type, Value, heap};
use crate::runtime::meter;

const HEADER: usize = 48;
/// How many items need no allocation of their own.
const INLINE: usize = 3;

/// An immutable sequence. It dereferences to a slice of values.
#[derive(Clone)]
pub struct Tuple(Rc<TupleData>);

struct TupleData {
    items: SmallVec<[Value; INLINE]>,
    class: Option<Obj>,
}

/// A class that `collections.namedtuple` made.
pub struct NamedTupleClass {
    pub name: Str,
    pub fields: Vec<Str>,
    /// The defaults of the last fields.
    pub defaults: Vec<Value>,
    /// For a class of the library: its module, and the methods and getters that it adds.
    pub members: Option<&'static Type>,
}

impl NamedTupleClass {
    /// A class of the library, named as `members` is.
    pub fn native(members: &'static Type, fields: &[&str]) -> NamedTupleClass {
        NamedTupleClass {
            name: members.name.into(),
            fields: fields.iter().map(|&field| field.into()).collect(),
            defaults: Vec::new(),
            members: Some(members),
        }
    }

    /// The one that `class` is or extends.
    pub fn of(class: &Obj) -> Option<&NamedTupleClass> {
        match class.downcast::<Class>() {
            Some(own) => own.ancestry.shape.as_ref()?.downcast(),
            None => class.downcast(),
        }
    }
}

impl Tuple {
    #[inline(always)]
    fn build(items: SmallVec<[Value; INLINE]>, class: Option<Obj>) -> Tuple {
        meter::allocate(HEADER + items.capacity() * size_of::<Value>());
        Tuple(Rc::new(TupleData { items, class }))
    }

    pub fn empty() -> Tuple {
        Tuple::build(SmallVec::new(), None)
    }

    /// An instance of `class`, which holds a [`NamedTupleClass`] or a [`Class`] that extends one.
    pub fn named(class: Obj, items: Vec<Value>) -> Tuple {
        Tuple::build(items.into(), Some(class))
    }

    /// The class of a named tuple, as a value.
    pub fn named_class(&self) -> Option<&Obj> {
        self.0.class.as_ref()
    }

    /// The name and fields of a named tuple.
    pub fn shape(&self) -> Option<&NamedTupleClass> {
        NamedTupleClass::of(self.named_class()?)
    }

    #[inline(always)]
    pub(super) fn is_shared(&self) -> bool {
        Rc::strong_count(&self.0) > 1
    }

    /// The tuple's identity.
    pub fn id(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }
}

impl Deref for Tuple {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        &self.0.items
    }
}

impl From<Vec<Value>> for Tuple {
    fn from(items: Vec<Value>) -> Tuple {
        Tuple::build(items.into(), None)
    }
}

impl From<&[Value]> for Tuple {
    fn from(items: &[Value]) -> Tuple {
        items.iter().cloned().collect()
    }
}

impl<const N: usize> From<[Value; N]> for Tuple {
    #[inline(always)]
    fn from(items: [Value; N]) -> Tuple {
        if N > INLINE {
            return items.into_iter().collect();
        }
        let (mut items, mut inline) =
            (ManuallyDrop::new(items), [const { Value::Unbound }; INLINE]);
        for (place, item) in inline.iter_mut().zip(items.iter_mut()) {
            std::mem::swap(place, item);
        }
        Tuple::build(SmallVec::from_buf_and_len(inline, N), None)
    }
}

impl FromIterator<Value> for Tuple {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Tuple {
        Tuple::build(items.into_iter().collect(), None)
    }
}

impl Drop for TupleData {
    fn drop(&mut self) {
        meter::refund(HEADER + self.items.capacity() * size_of::<Value>());
        if self.items.iter().any(Value::holds_values) {
            return heap::release(std::mem::take(&mut self.items));
        }
        while let Some(item) = self.items.pop() {
            item.discard();
        }
    }
}
