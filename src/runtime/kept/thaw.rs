//! [`Thawed`]: a run's own copy of a [`Group`].

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::{Content, Group, Item, Kind, Node};
use crate::runtime::modules::collections::deque::{Deque, End};
use crate::runtime::modules::{path::Path, re};
use crate::runtime::prelude::*;

#[derive(Default)]
pub(super) struct Thawed {
    /// One for each node.
    objects: Vec<Value>,
    texts: RefCell<HashMap<usize, Str>>,
}

impl Thawed {
    /// The functions get codes from `first_code` on, which no program has: they cannot be called.
    pub fn of(group: &Group, first_code: usize) -> Result<Self> {
        let mut thawed = Self::default();
        for node in &group.nodes {
            meter::charge(1)?;
            let object = thawed.make(node, first_code)?;
            thawed.objects.push(object);
        }
        for (node, object) in group.nodes.iter().zip(&thawed.objects) {
            thawed.fill(node, object)?;
        }
        Ok(thawed)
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
    fn make(&self, node: &Node, first_code: usize) -> Result<Value> {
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
                let (code, defaults) = (first_code + number, self.all(node)?);
                Value::Function(Rc::new(Function::new(
                    code,
                    Str::empty(),
                    defaults,
                    Vec::new(),
                )))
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
            _ => {}
        }
        Ok(())
    }
}
