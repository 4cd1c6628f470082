//! [`Class`] and [`ClassInstance`], the storage of a program's own classes and of their instances.
//! What they do is in `types::classes`.

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::rc::Rc;

use super::heap::{self, Clear};
use super::{Obj, Str, Table, Type, Value};
use crate::runtime::error::Result;
use crate::runtime::meter::{self, Held};

/// A search for a member is not charged, so the chain of classes that it walks must be short.
const MAX_LINEAGE: usize = 200;

/// A class that the program made.
#[derive(Clone)]
pub struct Class(Rc<ClassData>);

/// What a [`Class`] extends.
#[derive(Clone)]
pub struct Ancestry {
    /// Its base, if the program made that too.
    pub parent: Option<Class>,
    /// The nearest built-in class: `object`, an exception, `tuple`, `Enum` and so on.
    pub native: &'static Type,
    /// The `NamedTupleClass` that gives a tuple its fields.
    pub shape: Option<Obj>,
}

pub struct ClassData {
    /// Like `outer.<locals>.Inner`.
    pub qualified: Str,
    pub name: Str,
    pub ancestry: Ancestry,
    /// What its body bound. What `dataclass` and `Enum` know of it is here too, under names like
    /// `__x__`, so that subclasses inherit it.
    members: RefCell<Table<Value>>,
    /// The [`mark`] of each name whose member has ever been an object, as a `property` is.
    object_marks: Cell<u64>,
    /// Whether it is frozen or has slots, and so must be asked before an attribute is set.
    pub is_guarded: Cell<bool>,
    /// For a session: where its `class` statement starts, and the members that were set or deleted since.
    pub start: Cell<Option<u32>>,
    pub changed: RefCell<Table<Value>>,
    _held: Held,
}

impl Ancestry {
    pub fn of_native(native: &'static Type) -> Ancestry {
        Ancestry {
            parent: None,
            native,
            shape: None,
        }
    }
}

impl Class {
    pub fn new(name: Str, qualified: Str, ancestry: Ancestry) -> Result<Class> {
        let above = ancestry.parent.iter().flat_map(Class::lineage);
        if above.count() >= MAX_LINEAGE {
            return Err(meter::too_deep(&format!(
                ": a chain of classes can be {MAX_LINEAGE} long"
            )));
        }
        let data = Rc::new(ClassData {
            qualified,
            name,
            ancestry,
            members: RefCell::default(),
            object_marks: Cell::new(0),
            is_guarded: Cell::new(false),
            start: Cell::new(None),
            changed: RefCell::default(),
            _held: Held::new(32 + size_of::<ClassData>()),
        });
        heap::track(&data);
        Ok(Class(data))
    }

    /// This class, then each of the program's that it extends.
    #[inline]
    pub fn lineage(&self) -> impl Iterator<Item = &Class> {
        std::iter::successors(Some(self), |class| class.ancestry.parent.as_ref())
    }

    /// `issubclass(self, other)`.
    pub fn extends(&self, other: &Class) -> bool {
        self.lineage().any(|class| class == other)
    }

    /// A member of this class or of one that it extends, as it is stored.
    #[inline]
    pub fn find(&self, name: &Str) -> Option<Value> {
        let mut class = self;
        loop {
            if let Some(member) = class.members.borrow().get_text(name) {
                return Some(member.clone());
            }
            class = class.ancestry.parent.as_ref()?;
        }
    }

    /// Whether [`Class::find`] may give an object. It is much quicker, and errs only towards `true`.
    #[inline(always)]
    pub fn may_hold_object(&self, name: &Str) -> bool {
        let (mut marks, mut class) = (self.object_marks.get(), self);
        while let Some(parent) = &class.ancestry.parent {
            (marks, class) = (marks | parent.object_marks.get(), parent);
        }
        marks & mark(name) != 0
    }

    fn note_member(&self, name: &Value, member: &Value) {
        if let (Some(name), Value::Object(_)) = (name.as_text(), member) {
            self.object_marks.update(|marks| marks | mark(name));
        }
    }

    /// Gives a new class its members.
    pub fn fill(&self, members: Table<Value>) {
        for (name, member) in members.iter() {
            self.note_member(name, member);
        }
        self.members.replace(members);
    }

    pub fn copy_of_members(&self) -> Result<Table<Value>> {
        self.members.borrow().try_clone()
    }

    /// [`Class::find`], for a name that the runtime itself asks for.
    pub fn inherited(&self, name: &str) -> Option<Value> {
        self.lineage().find_map(|class| class.own(name))
    }

    /// A member of this very class.
    pub fn own(&self, name: &str) -> Option<Value> {
        self.members.borrow().get_str(name).cloned()
    }

    pub fn set(&self, name: impl Into<Value>, value: impl Into<Value>) -> Result<()> {
        let (name, value) = (name.into(), value.into());
        self.note_member(&name, &value);
        self.members.borrow_mut().set(&name, value)
    }

    pub fn note_change(&self, name: &str) -> Result<()> {
        self.changed.borrow_mut().set(&name.into(), Value::None)
    }

    /// Returns what the member was.
    pub fn remove(&self, name: &Str) -> Result<Option<Value>> {
        self.members.borrow_mut().remove(&name.into())
    }

    /// The members of this very class, in order.
    pub fn entries(&self) -> Result<Vec<(Str, Value)>> {
        entries_of(&self.members.borrow())
    }

    /// The class's identity.
    pub fn id(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }
}

/// One bit, which the name's hash picks.
#[inline(always)]
fn mark(name: &Str) -> u64 {
    1 << (name.hash_code() & 63)
}

impl PartialEq for Class {
    fn eq(&self, other: &Class) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Deref for Class {
    type Target = ClassData;

    #[inline]
    fn deref(&self) -> &ClassData {
        &self.0
    }
}

impl Clear for ClassData {
    fn clear(&self) {
        heap::release(self.members.take());
    }
}

impl Drop for ClassData {
    fn drop(&mut self) {
        heap::release((self.members.take(), self.ancestry.parent.take()));
    }
}

/// An object that takes any attributes: an instance of a [`Class`], or of a [`Type`] with an
/// `initializer`. Exceptions and tuples keep their own storage, and only point to their class.
pub struct ClassInstance {
    pub native: &'static Type,
    pub own_class: Option<Class>,
    pub attributes: RefCell<Table<Value>>,
    /// The `str` or the `int` that a member of an enumeration also is.
    pub plain: Option<Value>,
}

impl ClassInstance {
    pub fn new(native: &'static Type, own_class: Option<Class>) -> ClassInstance {
        ClassInstance {
            native,
            own_class,
            attributes: RefCell::default(),
            plain: None,
        }
    }

    /// An attribute that is stored in the instance itself.
    pub fn get(&self, name: &str) -> Option<Value> {
        self.attributes.borrow().get_str(name).cloned()
    }

    /// Stores an attribute, without asking the class.
    #[inline]
    pub fn set(&self, name: impl Into<Value>, value: impl Into<Value>) -> Result<()> {
        self.attributes.borrow_mut().set(&name.into(), value.into())
    }

    /// [`ClassInstance::set`], which copies the name only if it is new.
    #[inline]
    pub fn set_text(&self, name: &Str, value: Value) -> Result<()> {
        self.attributes.borrow_mut().set_text(name, value)
    }

    /// The stored attributes, in order.
    pub fn entries(&self) -> Result<Vec<(Str, Value)>> {
        entries_of(&self.attributes.borrow())
    }
}

fn entries_of(table: &Table<Value>) -> Result<Vec<(Str, Value)>> {
    meter::charge(table.len())?;
    meter::reserve_values(2 * table.len())?;
    Ok(table
        .iter()
        .filter_map(|(name, value)| Some((name.as_text()?.clone(), value.clone())))
        .collect())
}

impl Value {
    /// The program's class that this is an instance of.
    #[inline]
    pub fn own_class(&self) -> Option<&Class> {
        match self {
            Value::Object(object) => object.downcast::<ClassInstance>()?.own_class.as_ref(),
            Value::Exception(exception) => exception.own_class(),
            Value::Tuple(tuple) => tuple.named_class()?.downcast(),
            _ => None,
        }
    }

    /// `isinstance(value, type)`.
    pub fn is_class(&self) -> bool {
        self.is_instance(&crate::runtime::types::class::TYPE)
    }

    /// The `str` or `int` that a member of an enumeration also is, or else the value itself.
    #[inline]
    pub fn plain(&self) -> &Value {
        self.downcast::<ClassInstance>()
            .and_then(|instance| instance.plain.as_ref())
            .unwrap_or(self)
    }
}
