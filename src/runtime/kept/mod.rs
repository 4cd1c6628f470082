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

mod freeze;
mod outline;
mod thaw;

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
    /// Where each function comes from, by its number.
    pub functions: Vec<Provenance>,
    /// About how much memory it takes.
    pub bytes: usize,
    /// An immutable object comes after all that it holds.
    nodes: Vec<Node>,
}

/// A group holds no code, so whoever keeps a function must know its text.
#[derive(Clone, Copy)]
pub enum Provenance {
    /// The run made it, from the `def` or `lambda` at this offset.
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

    /// The host's copy of a member that is no function, as a run's result would be.
    pub fn export(&self, item: &Item, budget: Arc<Budget>) -> Option<base::Value> {
        let copy = || boundary::export_result(&thaw::Thawed::of(self, 0)?.value(item));
        enclosed(budget, || meter::settle().and_then(|()| copy()).ok()).ok()?
    }
}

/// What a run takes from earlier ones, and leaves for later ones.
pub struct Carry<'a> {
    pub groups: Vec<&'a Group>,
    /// The values of the last parameters, each with the position of its group.
    pub params: &'a [(usize, Item)],
    /// The members of those groups that the program does not read. It may still change what they hold.
    pub passengers: &'a [(String, usize, Item)],
    /// The globals to keep, with their positions.
    pub wanted: Vec<(&'a str, usize)>,
    pub kept: Kept,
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
            freeze::freeze([(name, &boundary::import(value)?)], &|_| {
                Provenance::Carried(0)
            })
        };
        let kept = enclosed(budget, || keep().map_err(|error| format!("{error:?}")));
        kept.map_err(|stop| stop.to_string())?
    }
}

impl<'a> Carry<'a> {
    /// Adds the last parameters, and returns the passengers. `codes` counts the program's.
    pub(super) fn unpack(
        &self,
        codes: usize,
        params: &mut Vec<Value>,
    ) -> Result<Vec<(&'a str, Value)>> {
        let (mut thawed, mut next_code) = (Vec::new(), codes);
        for group in &self.groups {
            thawed.push(thaw::Thawed::of(group, next_code)?);
            next_code += group.functions.len();
        }
        params.extend((self.params.iter()).map(|(group, item)| thawed[*group].value(item)));
        let passengers = self.passengers.iter();
        Ok(passengers
            .map(|(name, group, item)| (&**name, thawed[*group].value(item)))
            .collect())
    }

    /// Keeps the globals that are bound, and the passengers that none of them replaces.
    pub(super) fn pack(&mut self, vm: &Vm, passengers: &[(&'a str, Value)]) -> Result<()> {
        let globals = (self.wanted.iter()).map(|&(name, position)| (name, &vm.globals()[position]));
        let mut roots = std::collections::BTreeMap::new();
        roots.extend(passengers.iter().map(|(name, value)| (*name, value)));
        roots.extend(globals.filter(|(_, value)| !matches!(value, Value::Unbound)));
        let codes = &vm.compiled().codes;
        self.kept = freeze::freeze(roots, &|code| match codes.get(code) {
            Some(code) => Provenance::Text(code.start),
            None => Provenance::Carried(code - codes.len()),
        })?;
        Ok(())
    }
}
