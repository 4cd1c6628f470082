//! [`Tuple`], the storage of `tuple` and of named tuples.

use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::rc::Rc;

use super::{Class, Obj, Str, Type, Value, heap};
use crate::runtime::meter;

const HEADER: usize = 48;
/// How many items need no allocation of their own.
const INLINE: usize = 3;

/// An immutable sequence. It dereferences to a slice of values.
#[derive(Clone)]
pub struct Tuple(Rc<TupleData>);

struct TupleData {
    items: Items,
    class: Option<Obj>,
}

enum Items {
    /// With their count. The places after them are unbound.
    Few(u8, ManuallyDrop<[Value; INLINE]>),
    Many(Box<[Value]>),
}

impl Items {
    /// Takes all of at most [`INLINE`] items.
    #[inline(always)]
    fn few(items: &mut [Value]) -> Items {
        let mut few = ManuallyDrop::new([const { Value::Unbound }; INLINE]);
        for (place, item) in few.iter_mut().zip(&mut *items) {
            std::mem::swap(place, item);
        }
        Items::Few(items.len() as u8, few)
    }

    #[inline(always)]
    fn bytes(&self) -> usize {
        let places = match self {
            Items::Few(..) => INLINE,
            Items::Many(items) => items.len(),
        };
        HEADER + places * size_of::<Value>()
    }
}

impl From<Vec<Value>> for Items {
    fn from(mut items: Vec<Value>) -> Items {
        match items.len() {
            ..=INLINE => Items::few(&mut items),
            _ => Items::Many(items.into()),
        }
    }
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
    fn build(items: Items, class: Option<Obj>) -> Tuple {
        meter::allocate(items.bytes());
        Tuple(Rc::new(TupleData { items, class }))
    }

    pub fn empty() -> Tuple {
        Tuple::build(Items::few(&mut []), None)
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

    /// The places of a short tuple that nothing else holds, to move its items out of.
    #[inline(always)]
    pub fn spent_items(&mut self) -> Option<&mut [Value; INLINE]> {
        match &mut Rc::get_mut(&mut self.0)?.items {
            Items::Few(_, items) => Some(items),
            Items::Many(_) => None,
        }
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
        match &self.0.items {
            Items::Few(count, items) => &items[..usize::from(*count).min(INLINE)],
            Items::Many(items) => items,
        }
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
        match N {
            ..=INLINE => Tuple::build(Items::few(&mut *ManuallyDrop::new(items)), None),
            _ => Tuple::build(Items::Many(items.into()), None),
        }
    }
}

impl FromIterator<Value> for Tuple {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Tuple {
        let (mut items, mut few) = (items.into_iter(), [const { Value::Unbound }; INLINE]);
        for count in 0..INLINE {
            match items.next() {
                Some(item) => few[count].fill(item),
                None => return Tuple::build(Items::few(&mut few[..count]), None),
            }
        }
        match items.next() {
            Some(item) => Vec::from_iter(few.into_iter().chain([item]).chain(items)).into(),
            None => few.into(),
        }
    }
}

impl Drop for TupleData {
    #[inline]
    fn drop(&mut self) {
        meter::refund(self.items.bytes());
        match &mut self.items {
            Items::Few(_, items) if items.iter().any(Value::holds_values) => {
                heap::release(std::mem::take(&mut **items))
            }
            Items::Few(_, items) => items.iter_mut().for_each(|it| it.assign(Value::Unbound)),
            Items::Many(items) => heap::release(std::mem::take(items)),
        }
    }
}
