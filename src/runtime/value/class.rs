//! [`Type`] and [`Module`]: static tables of natives, so that nothing is built when a run starts.

use super::Value;
use crate::runtime::error::Result;
use crate::runtime::native::{Args, Native};

/// A class. Each is a `static`, and is compared by address.
pub struct Type {
    /// As error messages spell it: `list`, `re.Match`, `Counter`.
    pub name: &'static str,
    /// The module that `repr` shows, if `name` does not hold it.
    pub module: Option<&'static str>,
    pub base: Option<&'static Type>,
    /// A second base, which adds no members.
    pub mixin: Option<&'static Type>,
    pub constructor: Option<Native>,
    /// `__init__`. A program can extend a class that has or inherits one. Unless that is an exception
    /// or has a constructor, its instances are `ClassInstance`s.
    pub initializer: Option<Native>,
    /// For one of many classes that a table describes.
    pub family: Option<&'static dyn Family>,
    /// Each takes `self` first.
    pub methods: &'static [Native],
    /// Computed attributes. Each takes only `self`.
    pub getters: &'static [Native],
    /// Each takes the class first, as a `&'static Type`.
    pub class_methods: &'static [Native],
    /// Each takes neither an instance nor the class.
    pub static_methods: &'static [Native],
    /// Attributes of the class, like `timezone.utc`. Each takes no argument, and runs at every use.
    pub constants: &'static [Native],
    /// The names that `Object::attribute` may answer, for the list of all attributes.
    pub attributes: &'static [&'static str],
}

/// The constructor and the attributes of a class, where natives could not tell which class it is.
pub trait Family: Sync {
    fn construct(&self, args: Args) -> Result<Value>;

    fn attribute(&self, name: &str) -> Option<Value>;

    /// Whether `isinstance` holds for a value although its class does not extend this one.
    fn claims(&self, _: &Value) -> bool {
        false
    }
}

impl Type {
    /// A class with no members, to fill the rest of a literal:
    /// `Type { methods: METHODS, ..Type::named("list") }`.
    pub const fn named(name: &'static str) -> Type {
        Type {
            name,
            module: None,
            base: None,
            mixin: None,
            constructor: None,
            initializer: None,
            family: None,
            methods: &[],
            getters: &[],
            class_methods: &[],
            static_methods: &[],
            constants: &[],
            attributes: &[],
        }
    }

    /// A class that adds nothing to `base`. An exception class needs no constructor of its own.
    pub const fn extending(name: &'static str, base: &'static Type) -> Type {
        Type {
            base: Some(base),
            ..Type::named(name)
        }
    }

    /// `__name__`.
    pub fn short_name(&self) -> &'static str {
        self.name
            .rsplit_once('.')
            .map_or(self.name, |(_, name)| name)
    }

    /// The name with its module, as `repr` and tracebacks show it.
    pub fn full_name(&self) -> String {
        self.module.map_or_else(
            || self.name.to_owned(),
            |module| format!("{module}.{}", self.name),
        )
    }

    /// This class, then each that it extends.
    pub fn lineage(&self) -> impl Iterator<Item = &Type> {
        std::iter::successors(Some(self), |class| class.base)
    }

    /// Whether a program's class can extend it.
    pub fn is_extensible(&self) -> bool {
        self.lineage().any(|class| class.initializer.is_some())
    }

    /// See [`Family::claims`].
    #[inline]
    pub fn claims(&self, value: &Value) -> bool {
        self.family.is_some_and(|family| family.claims(value))
    }

    /// `issubclass(self, other)`.
    #[inline]
    pub fn is_subtype(&self, other: &Type) -> bool {
        self == other
            || other == &crate::runtime::types::singleton::OBJECT
            || (self.base.is_some() || self.mixin.is_some()) && self.descends_from(other)
    }

    fn descends_from(&self, other: &Type) -> bool {
        self.lineage().any(|class| class == other)
            || self.mixin.is_some_and(|mixin| mixin.is_subtype(other))
    }
}

impl PartialEq for Type {
    #[inline]
    fn eq(&self, other: &Type) -> bool {
        std::ptr::eq(self, other)
    }
}

/// A preloaded module.
pub struct Module {
    pub name: &'static str,
    pub functions: &'static [Native],
    /// Constants and other computed attributes. Each takes no argument, and runs at every use.
    pub values: &'static [Native],
    /// Classes, each under its short name.
    pub types: &'static [&'static Type],
    /// Finds a class or a number among many, whose table would be relocated at each start.
    pub more: Option<fn(&str) -> Option<Value>>,
}

impl Module {
    /// A module with no members, to fill the rest of a literal.
    pub const fn named(name: &'static str) -> Module {
        Module {
            name,
            functions: &[],
            values: &[],
            types: &[],
            more: None,
        }
    }
}
