//! [`freeze`]: a run's values to [`Group`]s.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use super::objects::later_items;
use super::{Content, Group, InputUse, Item, Kept, Kind, Node, Provenance, Same};
use crate::runtime::modules::collections::deque::Deque;
use crate::runtime::modules::datetime::{Delta, Moment, Zone};
use crate::runtime::modules::decimal::Decimal;
use crate::runtime::modules::{path::Path, re};
use crate::runtime::prelude::*;

/// A longer `str` is a node, so that it is copied and counted once however many names hold it.
const SHORT_TEXT: usize = 256;

/// Why a name is not kept.
pub(super) enum Refusal {
    /// What it is or holds, like "a `generator`".
    NotData(String),
    Overfull,
    Failed(Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        match error.exception() {
            Some(_) => Self::NotData("tuples that nest too deeply".to_owned()),
            None => Self::Failed(error),
        }
    }
}

/// One name that was kept.
struct Root<'a> {
    name: &'a str,
    item: Item,
    /// The nodes that it was the first to reach.
    nodes: std::ops::Range<usize>,
    bytes: usize,
    /// An earlier root of its group, or itself.
    leader: usize,
}

/// What each `class` statement that can be repeated has read, by the offset at which it starts.
type ClassInputs<'a> = HashMap<u32, Vec<(&'a Value, InputUse)>>;

pub(super) struct Freezer<'a> {
    pub roots: &'a BTreeMap<&'a str, &'a Value>,
    pub class_inputs: &'a ClassInputs<'a>,
    nodes: Vec<Node>,
    /// The identity of each node's object, and back.
    ids: Vec<usize>,
    known: HashMap<usize, usize>,
    bytes: usize,
    most_bytes: usize,
    /// The rest is about the root in hand, whose nodes start here.
    first: usize,
    texts: HashMap<usize, Arc<str>>,
    /// Mutable containers whose items are still to come. So only tuples need recursion.
    unfilled: Vec<(usize, Value)>,
    /// The nodes of earlier roots that it holds.
    borrowed: Vec<usize>,
}

/// Keeps these values. `provenance` takes the position of a function's code.
pub(super) fn freeze<'a>(
    values: &'a BTreeMap<&'a str, &'a Value>,
    class_inputs: &'a ClassInputs<'a>,
    provenance: &dyn Fn(usize) -> Provenance,
) -> Result<Kept> {
    let most_bytes = meter::with_budget(|budget| budget.limits().max_memory);
    let mut freezer = Freezer {
        most_bytes: most_bytes.try_into().unwrap_or(usize::MAX),
        roots: values,
        class_inputs,
        nodes: Vec::new(),
        ids: Vec::new(),
        known: HashMap::default(),
        bytes: 0,
        first: 0,
        texts: HashMap::default(),
        unfilled: Vec::new(),
        borrowed: Vec::new(),
    };
    let (mut roots, mut kept) = (Vec::<Root>::new(), Kept::default());
    for (&name, &value) in values {
        let bytes = freezer.bytes;
        match freezer.root(value) {
            Ok(item) => {
                let own = roots.len();
                roots.push(Root {
                    name,
                    item,
                    nodes: freezer.first..freezer.nodes.len(),
                    bytes: freezer.bytes - bytes,
                    leader: own,
                });
                for &node in &freezer.borrowed {
                    let owner = roots.partition_point(|root| root.nodes.end <= node);
                    let (theirs, ours) = (leader(&mut roots, owner), leader(&mut roots, own));
                    roots[theirs.max(ours)].leader = theirs.min(ours);
                }
            }
            Err(Refusal::NotData(what)) => {
                let is_whole = match value {
                    Value::Function(function) => flaw(function).is_some(),
                    _ if let Some(class) = value.downcast::<Class>() => {
                        what.starts_with(&format!("the class `{}`", class.name))
                    }
                    Value::Tuple(_) | Value::Set(_) => false,
                    _ => shell(value).is_none() && value.downcast::<ClassInstance>().is_none(),
                };
                let verb = if is_whole { "is" } else { "holds" };
                kept.lost.push((name.to_owned(), format!("{verb} {what}")));
                freezer.take_back(bytes);
            }
            Err(Refusal::Overfull) => {
                kept.is_overfull = true;
                return Ok(kept);
            }
            Err(Refusal::Failed(error)) => return Err(error),
        }
    }
    kept.groups = split(roots, freezer.nodes, provenance);
    Ok(kept)
}

fn leader(roots: &mut [Root], mut root: usize) -> usize {
    while roots[root].leader != root {
        roots[root].leader = roots[roots[root].leader].leader;
        root = roots[root].leader;
    }
    root
}

/// Deals the nodes out to the groups, and numbers them and the functions anew within each.
fn split(
    mut roots: Vec<Root>,
    nodes: Vec<Node>,
    provenance: &dyn Fn(usize) -> Provenance,
) -> Vec<Group> {
    let mut groups: Vec<Group> = roots.iter().map(|_| Group::default()).collect();
    let (mut numbers, mut nodes) = (Vec::with_capacity(nodes.len()), nodes.into_iter());
    for index in 0..roots.len() {
        let group = &mut groups[leader(&mut roots, index)];
        let root = &mut roots[index];
        numbers.extend((group.nodes.len()..).take(root.nodes.len()));
        let renumber = |item: &mut Item| {
            if let Content::Node(node) = &mut item.0 {
                *node = numbers[*node];
            }
        };
        for mut node in nodes.by_ref().take(root.nodes.len()) {
            node.items.iter_mut().for_each(renumber);
            let numbered = match &mut node.kind {
                Kind::Function(code) => Some((provenance(*code), code)),
                Kind::Class { number, .. } => Some((Provenance::Text(*number as u32), number)),
                _ => None,
            };
            if let Some((provenance, number)) = numbered {
                *number = group.functions.len();
                group.functions.push(provenance);
            }
            group.nodes.push(node);
        }
        renumber(&mut root.item);
        group
            .members
            .push((root.name.to_owned(), root.item.clone()));
        group.bytes += root.bytes;
    }
    groups.retain(|group| !group.members.is_empty());
    groups
}

/// What keeps a function from being made again from its text and its defaults.
fn flaw(function: &Function) -> Option<&'static str> {
    if !function.captured.is_empty() {
        return Some("a function that uses a variable of the code around it");
    }
    (!function.attributes().borrow().is_empty()).then_some("a function with attributes")
}

/// The kind of a mutable container.
pub(super) fn shell(value: &Value) -> Option<Kind> {
    Some(match value {
        Value::List(_) => Kind::List,
        Value::Set(set) if !set.is_frozen() => Kind::Set,
        Value::Dict(dict) => Kind::Dict(dict.kind()),
        _ => Kind::Deque(value.downcast::<Deque>()?.maxlen),
    })
}

impl Freezer<'_> {
    fn root(&mut self, value: &Value) -> Result<Item, Refusal> {
        self.first = self.nodes.len();
        self.texts = HashMap::default();
        self.borrowed.clear();
        let item = match value {
            Value::Function(function) => match flaw(function) {
                Some(what) => return Err(Refusal::NotData(what.to_owned())),
                None => Item(self.node(value)?),
            },
            _ => self.item(value)?,
        };
        while let Some((index, container)) = self.unfilled.pop() {
            let items = match later_items(&container)? {
                Some(values) => self.all(&values)?,
                None => self.contents(&container)?,
            };
            match &mut self.nodes[index].items {
                parts if parts.is_empty() => *parts = items,
                parts => parts.extend(items),
            }
        }
        Ok(item)
    }

    fn take_back(&mut self, bytes: usize) {
        self.bytes = bytes;
        self.unfilled.clear();
        self.nodes.truncate(self.first);
        for id in self.ids.drain(self.first..) {
            self.known.remove(&id);
        }
    }

    fn count(&mut self, bytes: usize) -> Result<(), Refusal> {
        meter::charge_bytes(bytes)?;
        self.bytes += bytes;
        match self.bytes > self.most_bytes {
            true => Err(Refusal::Overfull),
            false => Ok(()),
        }
    }

    fn item(&mut self, value: &Value) -> Result<Item, Refusal> {
        meter::charge(1)?;
        self.count(size_of::<Item>())?;
        Ok(Item(match value {
            Value::None => Content::None,
            Value::Ellipsis => Content::Ellipsis,
            Value::Bool(truth) => Content::Bool(truth.get()),
            Value::Int(number) => Content::Int(*number),
            Value::Float(number) => Content::Float(number.get().to_bits()),
            Value::Builtin(native) => Content::Builtin(Same(native)),
            Value::Type(class) => Content::Type(Same(class)),
            Value::Module(module) => Content::Module(Same(module)),
            Value::Str(text) if text.len() <= SHORT_TEXT => {
                if !self.texts.contains_key(&value.id()) {
                    self.count(32 + text.len())?;
                }
                let shared = self.texts.entry(value.id());
                Content::Text(shared.or_insert_with(|| text.as_str().into()).clone())
            }
            Value::Function(_) => return Err(Refusal::NotData("a function".to_owned())),
            _ => match re::flag_bits(value) {
                Some(bits) => Content::RegexFlag(bits),
                None => self.node(value)?,
            },
        }))
    }

    fn node(&mut self, value: &Value) -> Result<Content, Refusal> {
        if let Some(&index) = self.known.get(&value.id()) {
            if index < self.first {
                self.borrowed.push(index);
            }
            return Ok(Content::Node(index));
        }
        let (kind, items) = match shell(value) {
            Some(kind) => {
                self.unfilled.push((self.nodes.len(), value.clone()));
                (kind, Vec::new())
            }
            None if let Some(made) = self.object(value) => {
                let made = made?;
                if matches!(
                    made.0,
                    Kind::Class { .. }
                        | Kind::Instance {
                            is_hashed: false,
                            ..
                        }
                ) {
                    self.unfilled.push((self.nodes.len(), value.clone()));
                }
                made
            }
            None => (self.immutable(value)?, self.contents(value)?),
        };
        self.count(size_of::<Node>())?;
        self.known.insert(value.id(), self.nodes.len());
        self.ids.push(value.id());
        self.nodes.push(Node { kind, items });
        Ok(Content::Node(self.nodes.len() - 1))
    }

    fn immutable(&mut self, value: &Value) -> Result<Kind, Refusal> {
        let (kind, bytes) = match value {
            Value::Str(text) => (Kind::Str(text.as_str().into()), text.len()),
            Value::Bytes(bytes) => (Kind::Bytes((**bytes).into()), bytes.len()),
            Value::Big(number) => (Kind::Big((**number).clone()), number.bits() as usize / 8),
            Value::Range(range) => (Kind::Range([range.start, range.stop, range.step]), 0),
            Value::Tuple(_) => (Kind::Tuple, 0),
            Value::Set(_) => (Kind::FrozenSet, 0),
            Value::Function(function) => (Kind::Function(function.code), 0),
            _ if let Some(moment) = value.downcast::<Moment>() => (Kind::Moment(moment.clone()), 0),
            _ if let Some(delta) = value.downcast::<Delta>() => (Kind::Delta(Box::new(*delta)), 0),
            _ if let Some(zone) = value.downcast::<Zone>() => (Kind::Zone(zone.clone()), 0),
            _ if let Some(Decimal { number, .. }) = value.downcast() => {
                (Kind::Decimal(Box::new(number.clone())), number.size())
            }
            _ if let Some((_, flags)) = re::pattern_parts(value) => (Kind::Pattern(flags), 0),
            _ if let Some((path, text)) = value.downcast::<Path>().zip(value.path_text()) => {
                (Kind::Path(text.as_str().into(), path.is_pure), text.len())
            }
            _ => {
                let what = format!("an object of the type `{}`", value.type_name());
                return Err(Refusal::NotData(what));
            }
        };
        self.count(bytes).map(|()| kind)
    }

    fn contents(&mut self, value: &Value) -> Result<Vec<Item>, Refusal> {
        match value {
            Value::List(list) => self.all(list.borrow().iter()),
            Value::Tuple(tuple) => self.all(tuple.iter()),
            Value::Set(set) => self.all(set.borrow().keys()),
            Value::Function(function) => self.all(&function.defaults),
            Value::Dict(dict) => {
                let (factory, table) = (dict.factory(), dict.borrow());
                let entries = table.iter().flat_map(|(key, value)| [key, value]);
                self.all([&factory].into_iter().chain(entries))
            }
            _ if let Some(deque) = value.downcast::<Deque>() => {
                self.all(deque.items.borrow().iter())
            }
            _ => self.all(&re::pattern_parts(value).map(|(source, _)| source)),
        }
    }

    pub fn all<'v>(
        &mut self,
        values: impl IntoIterator<Item = &'v Value>,
    ) -> Result<Vec<Item>, Refusal> {
        let _nested = meter::nest("")?;
        let items = values.into_iter().map(|value| self.item(value));
        let mut items = items.collect::<Result<Vec<_>, _>>()?;
        items.shrink_to_fit();
        Ok(items)
    }
}
