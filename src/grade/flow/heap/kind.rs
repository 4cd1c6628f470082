//! [`Kind`]: the families of objects in the heap.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A list, set, deque, view or iterator.
    List,
    /// It has a class if it is a named one.
    Tuple,
    Dict,
    /// A dict that gains each key that is looked up.
    DefaultDict,
    /// A tool's record, in which only these fields are known.
    Record(&'static [&'static str]),
    /// A record of which every field is known.
    Fields,
    /// An instance of one of the program's classes. Without a class it is a bare set of attributes.
    Instance,
    /// An enum's member that is also a `str` or an `int`.
    Mixed,
    /// Its elements are its members, if it is an enum.
    Class,
    /// Its elements are what it yields.
    Generator,
    Wrapper(Role),
    /// What can be reached through a built-in exception that a handler names.
    Caught {
        /// Whether it may be an `AttributeError`.
        has_obj: bool,
    },
}

/// The small objects that the library puts around a function or a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    BoundMethod,
    StaticMethod,
    ClassMethod,
    Property,
    CachedProperty,
    /// A property's `setter` and its like, before it is called.
    Accessor,
    Partial,
    /// What `functools.cache` makes.
    Memo,
    /// What `contextlib.contextmanager` makes.
    Manager,
    /// A context manager that lets exceptions through, and one that may not.
    Context,
    Suppressor,
    /// What `dataclasses.field` makes.
    Field,
    /// The `__init__` that `dataclass` writes.
    Init,
    ItemGetter,
    AttrGetter,
}

impl Kind {
    pub fn is_mapping(self) -> bool {
        matches!(
            self,
            Self::Dict | Self::DefaultDict | Self::Record(_) | Self::Fields
        )
    }

    pub fn is_sequence(self) -> bool {
        matches!(self, Self::List | Self::Tuple)
    }

    pub fn is_container(self) -> bool {
        self.is_sequence() || self.is_mapping()
    }
}
