//! Values that outlive their run, as plain data that any thread can hold: [`freeze`] makes them from a
//! run's globals, and `thaw` gives a later run its own copy.
//!
//! Objects become numbered [`Node`]s, so what is shared stays shared, and a cycle is no trouble. Names
//! that share an object form one [`Group`]. After `a = [1]; b = {"k": a}; c = 2` there are two:
//!
//! ```text
//! a -> node 0, b -> node 1      node 0 = list [1], node 1 = dict ["k", node 0]
//! c -> 2
//! ```
//!
//! A run thaws only the groups that it reads, so its cost does not grow with the rest.

mod carry;
mod classes;
mod freeze;
mod objects;
mod outline;
mod thaw;

pub use carry::{Carry, ClassSite, InputUse, Parcel};
pub use classes::KeptClass;

use std::sync::Arc;

use num_bigint::BigInt;

use super::modules::datetime::{Delta, Moment, Zone};
use super::modules::decimal::Number;
use super::prelude::*;
use super::session::{boundary, enclosed};
use crate::base::{self, Budget};

/// Names whose values share objects, and those objects.
#[derive(Default)]
pub struct Group {
    /// Sorted by name.
    pub members: Vec<(String, Item)>,
    /// Where each function and class comes from, by its number.
    pub functions: Vec<Provenance>,
    /// About how much memory it takes.
    pub bytes: usize,
    /// An immutable object comes after all that it holds.
    nodes: Vec<Node>,
}

/// A group holds no code, so whoever keeps a function must know its text.
#[derive(Clone, Copy)]
pub enum Provenance {
    /// The run made it, from the `def`, `lambda` or `class` at this offset.
    Text(u32),
    /// It only passed through the run: it has this number among all those of [`Carry::groups`].
    Carried(usize),
}

/// A kept value.
#[derive(Clone, PartialEq)]
pub struct Item(Content);

#[derive(Clone, PartialEq)]
enum Content {
    None,
    Ellipsis,
    Bool(bool),
    Int(i64),
    /// Its bits, so that a NaN equals itself.
    Float(u64),
    /// A short `str`, which ties no names together.
    Text(Arc<str>),
    RegexFlag(u32),
    Builtin(Same<Native>),
    Type(Same<Type>),
    Module(Same<Module>),
    Node(usize),
}

struct Same<T: 'static>(&'static T);

impl<T> Clone for Same<T> {
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

#[derive(PartialEq)]
struct Node {
    kind: Kind,
    items: Vec<Item>,
}

#[derive(PartialEq)]
enum Kind {
    Str(Box<str>),
    Bytes(Box<[u8]>),
    Big(BigInt),
    Range([i64; 3]),
    Moment(Moment),
    Delta(Box<Delta>),
    Zone(Zone),
    Decimal(Box<Number>),
    /// With whether it is a `PurePath`.
    Path(Box<str>, bool),
    /// With its flags. Its one item is its source.
    Pattern(u32),
    Tuple,
    FrozenSet,
    /// With its number. Its items are its defaults.
    Function(usize),
    /// With its number. Its items are those of a [`KeptClass`]: the inputs, then each name and value.
    Class {
        number: usize,
        name: Box<str>,
        inputs: usize,
    },
    /// Its items are its class and its name.
    EnumMember,
    /// What `namedtuple` returns, with its count of fields. Its items are its name, those, and the defaults.
    Shape(usize),
    /// Its items are its class, and then its own.
    NamedTuple,
    /// Its items are its class or `None`, and then each attribute's name and value. One that is hashed by
    /// those counts as immutable.
    Instance {
        native: Same<Type>,
        is_hashed: bool,
    },
    List,
    Set,
    /// Its items are the `default_factory`, and then each key and its value.
    Dict(DictKind),
    /// With its `maxlen`.
    Deque(Option<usize>),
}

impl Group {
    /// Whether both bind the same names to the same data. The functions' texts are not compared.
    pub fn is_like(&self, other: &Self) -> bool {
        self.members == other.members && self.nodes == other.nodes
    }

    /// If it is a function, its number and its defaults.
    pub fn function(&self, item: &Item) -> Option<(usize, &[Item])> {
        let node = self.node(item)?;
        match node.kind {
            Kind::Function(number) => Some((number, &node.items)),
            _ => None,
        }
    }

    fn node(&self, item: &Item) -> Option<&Node> {
        match item.0 {
            Content::Node(index) => Some(&self.nodes[index]),
            _ => None,
        }
    }

    /// The host's copy of a member that is no function, as a run's result would be. There is none of
    /// what needs a class, since only a run has the code.
    pub fn export(&self, item: &Item, budget: Arc<Budget>) -> Option<base::Value> {
        let classes = Vec::from_iter(self.classes().map(|class| class.member));
        if self
            .holders(&classes)
            .any(|member| self.members[member].1 == *item)
        {
            return None;
        }
        let copy = || boundary::export_result(&thaw::Thawed::of(self, 0)?.value(item));
        enclosed(budget, || meter::settle().and_then(|()| copy()).ok()).ok()?
    }
}

/// The names that were bound when a run ended.
#[derive(Default)]
pub struct Kept {
    pub groups: Vec<Group>,
    /// Those that could not be kept, each with the reason, like "is a `generator`".
    pub lost: Vec<(String, String)>,
    /// Whether they would take more than `max_memory`. Then none is here.
    pub is_overfull: bool,
}

impl Kept {
    /// A host's value, under a name. The error says why it is no Python value.
    pub fn of(name: &str, value: base::Value, budget: Arc<Budget>) -> Result<Self, String> {
        let keep = || {
            meter::settle()?;
            let value = boundary::import(value)?;
            freeze::freeze(&[(name, &value)].into(), &Default::default(), &|_| {
                Provenance::Carried(0)
            })
        };
        let kept = enclosed(budget, || keep().map_err(|error| format!("{error:?}")));
        kept.map_err(|stop| stop.to_string())?
    }
}
