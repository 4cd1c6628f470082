//! [`Thawed`]: a run's own copy of a [`Group`].

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::{Content, Group, Item, Kind, Node};
use crate::runtime::modules::collections::deque::{Deque, End};
use crate::runtime::modules::{path::Path, re};
use crate::runtime::prelude::*;

pub(super) struct Thawed {
    /// One for each node. What needs a class that is not there is `Unbound`.
    objects: Vec<Value>,
    first_code: usize,
    texts: RefCell<HashMap<usize, Str>>,
}

impl Thawed {
    /// All that needs no class.
    pub fn of(group: &Group, first_code: usize) -> Result<Self> {
        let mut thawed = Self::begin(group, first_code)?;
        thawed.finish(group, []).map(|()| thawed)
    }

    /// The same, with the mutable containers still empty. The functions get codes from `first_code` on,
    /// which no program has: they cannot be called.
    pub fn begin(group: &Group, first_code: usize) -> Result<Self> {
        let mut thawed = Self {
            objects: vec![Value::Unbound; group.nodes.len()],
            first_code,
            texts: RefCell::default(),
        };
        thawed.make_missing(group).map(|()| thawed)
    }

    /// Takes the classes, makes what waited for them, and fills the containers.
    pub fn finish<'a>(
        &mut self,
        group: &Group,
        classes: impl IntoIterator<Item = (&'a Item, &'a Value)>,
    ) -> Result<()> {
        for (item, class) in classes {
            if let Content::Node(index) = item.0 {
                self.objects[index] = class.clone();
            }
        }
        self.make_missing(group)?;
        for (node, object) in group.nodes.iter().zip(&self.objects) {
            if node.parts().len() < node.items.len() && self.has_all(&node.items) {
                self.fill(node, object)?;
            }
        }
        Ok(())
    }

    fn make_missing(&mut self, group: &Group) -> Result<()> {
        for (index, node) in group.nodes.iter().enumerate() {
            if matches!(self.objects[index], Value::Unbound) && self.has_all(node.parts()) {
                meter::charge(1)?;
                self.objects[index] = self.make(node)?;
            }
        }
        Ok(())
    }

    fn has_all(&self, items: &[Item]) -> bool {
        let is_missing = |item: &Item| matches!(item.0, Content::Node(it) if matches!(self.objects[it], Value::Unbound));
        !items.iter().any(is_missing)
    }

    pub fn value(&self, item: &Item) -> Value {
        match &item.0 {
            Content::None => Value::None,
            Content::Ellipsis => Value::Ellipsis,
            Content::Bool(truth) => (*truth).into(),
            Content::Int(number) => Value::Int(*number),
            Content::Float(bits) => f64::from_bits(*bits).into(),
            Content::Text(text) if Arc::strong_count(text) == 1 => (**text).into(),
            Content::Text(text) => {
                let mut texts = self.texts.borrow_mut();
                let shared = texts.entry(text.as_ptr().addr());
                shared.or_insert_with(|| (**text).into()).clone().into()
            }
            Content::RegexFlag(bits) => re::flag_of(*bits),
            Content::Builtin(native) => Value::Builtin(native.0),
            Content::Type(class) => Value::Type(class.0),
            Content::Module(module) => Value::Module(module.0),
            Content::Node(index) => self.objects[*index].clone(),
        }
    }

    fn all(&self, node: &Node) -> Result<Vec<Value>> {
        meter::reserve_values(node.items.len())?;
        let mut values = Vec::with_capacity(node.items.len());
        for item in &node.items {
            meter::charge(1)?;
            values.push(self.value(item));
        }
        Ok(values)
    }

    /// An immutable object, or an empty container.
    fn make(&self, node: &Node) -> Result<Value> {
        Ok(match &node.kind {
            Kind::Str(text) => meter::reserve(text.len()).map(|()| (**text).into())?,
            Kind::Bytes(bytes) => {
                meter::reserve(bytes.len()).map(|()| Value::Bytes((**bytes).into()))?
            }
            Kind::Big(number) => number.clone().into(),
            &Kind::Range([start, stop, step]) => {
                Value::Range(Counted::new(Range { start, stop, step }))
            }
            Kind::Moment(moment) => moment.clone().into(),
            Kind::Delta(delta) => (**delta).into(),
            Kind::Zone(zone) => zone.clone().into(),
            Kind::Decimal(number) => (**number).clone().into(),
            Kind::Path(text, is_pure) => Path::parse(text).with_purity(*is_pure).into(),
            Kind::Pattern(flags) => re::pattern_of(&self.value(&node.items[0]), *flags)?,
            Kind::Tuple => Value::Tuple(self.all(node)?.into()),
            Kind::FrozenSet => {
                let set = Set::new(Table::new(), true);
                self.all(node)?
                    .into_iter()
                    .try_for_each(|item| set.add(item))?;
                Value::Set(set)
            }
            Kind::Function(number) => {
                let (code, defaults) = (self.first_code + number, self.all(node)?);
                Value::Function(Rc::new(Function::new(
                    code,
                    Str::empty(),
                    defaults,
                    Vec::new(),
                )))
            }
            Kind::Class { .. } => Value::Unbound,
            Kind::EnumMember => {
                let (class, name) = (
                    self.value(&node.items[0]),
                    self.value(&node.items[1]).to_str()?,
                );
                class
                    .downcast::<Class>()
                    .and_then(|class| class.own(&name))
                    .into()
            }
            Kind::Shape(count) => {
                let mut items = self.all(node)?;
                let shape = NamedTupleClass {
                    defaults: items.split_off(1 + count),
                    name: items[0].to_str()?,
                    fields: items[1..]
                        .iter()
                        .map(Value::to_str)
                        .collect::<Result<_>>()?,
                    members: None,
                };
                shape.into()
            }
            Kind::NamedTuple => {
                let mut items = self.all(node)?;
                match items.remove(0) {
                    Value::Object(class) => Tuple::named(class, items).into(),
                    _ => Value::Unbound,
                }
            }
            Kind::Instance { native, is_hashed } => {
                let class = self.value(&node.items[0]).downcast().cloned();
                let instance = ClassInstance::new(native.0, class).into();
                if *is_hashed {
                    self.fill(node, &instance)?;
                }
                instance
            }
            Kind::List => List::new().into(),
            Kind::Set => Value::Set(Set::new(Table::new(), false)),
            Kind::Dict(kind) => Dict::of_kind(*kind, Table::new()).into(),
            Kind::Deque(maxlen) => Deque::bounded(*maxlen).into(),
        })
    }

    fn fill(&self, node: &Node, object: &Value) -> Result<()> {
        match object {
            Value::List(list) => *list.borrow_mut() = self.all(node)?,
            Value::Set(set) if !set.is_frozen() => {
                self.all(node)?
                    .into_iter()
                    .try_for_each(|item| set.add(item))?;
            }
            Value::Dict(dict) => {
                dict.set_factory(self.value(&node.items[0]));
                for pair in node.items[1..].chunks_exact(2) {
                    meter::charge(1)?;
                    dict.insert(self.value(&pair[0]), self.value(&pair[1]))?;
                }
            }
            _ if let Some(deque) = object.downcast::<Deque>() => {
                deque.push_all(End::Back, self.all(node)?)?;
            }
            _ if let Some(instance) = object.downcast::<ClassInstance>() => {
                for pair in self.all(node)?[1..].chunks_exact(2) {
                    instance.set(&pair[0], &pair[1])?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}
