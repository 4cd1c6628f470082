//! [`Node`], an instance of any of `ast`'s classes, and those classes.

use std::cell::{Cell, RefCell, RefMut};
use std::sync::OnceLock;

use super::tree::Unbuilt;
use crate::runtime::meter::Held;
use crate::runtime::prelude::*;
use crate::syntax::full::{Arity, Kind, Shape};

/// The attributes of a node that has a place. The last two may be `None`.
pub const PLACE: [&str; 4] = ["lineno", "col_offset", "end_lineno", "end_col_offset"];

/// Each class is made at its first use, so that a run that uses none pays for none.
pub fn class_of(kind: Kind) -> &'static Type {
    static CLASSES: [OnceLock<Box<Type>>; Kind::COUNT] = [const { OnceLock::new() }; Kind::COUNT];
    CLASSES[kind as usize].get_or_init(|| {
        let shape = kind.shape();
        Box::new(Type {
            module: Some("ast"),
            base: shape.base.map(class_of),
            family: Some(shape),
            ..Type::named(shape.name)
        })
    })
}

impl Shape {
    fn place(&self) -> &'static [&'static str] {
        if self.is_placed { &PLACE } else { &[] }
    }

    /// The fields, then the place: one for each slot of a node.
    pub(super) fn slots(&self) -> impl Iterator<Item = (&'static str, Arity)> {
        let arities = [Arity::One, Arity::One, Arity::Optional, Arity::Optional];
        let place = self.place().iter().copied().zip(arities);
        self.fields.iter().copied().chain(place)
    }

    fn slot(&self, name: &str) -> Option<usize> {
        // These are older names, which CPython 3.13 still has.
        if self.kind == Kind::Constant && matches!(name, "s" | "n") {
            return Some(0);
        }
        self.slots().position(|(own, _)| own == name)
    }
}

impl Family for Shape {
    fn construct(&self, args: Args) -> Result<Value> {
        let (name, most) = (self.name, self.fields.len());
        if args.positional().len() > most {
            let plural = if most == 1 { "" } else { "s" };
            return Err(Error::type_error(format!(
                "{name} constructor takes at most {most} positional argument{plural}"
            )));
        }
        let mut slots = args.positional().to_vec();
        let omitted = self.slots().skip(slots.len());
        slots.extend(omitted.map(|slot| match slot {
            (_, Arity::Many) => List::new().into(),
            ("ctx", _) => Node::new(Kind::Load, Vec::new()).into(),
            _ => Value::Unbound,
        }));
        let node = Node::new(self.kind, slots);
        for (keyword, value) in args.keywords() {
            meter::charge(args.names.len())?;
            if self
                .slot(keyword)
                .is_some_and(|at| at < args.positional().len())
            {
                return Err(Error::type_error(format!(
                    "{name} got multiple values for argument '{keyword}'"
                )));
            }
            node.set(keyword, value.clone());
        }
        Ok(node.into())
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        match name {
            "_fields" | "__match_args__" => Some(Value::tuple(self.fields.iter().map(|it| it.0))),
            "_attributes" => Some(Value::tuple(self.place().iter().copied())),
            _ => (self.slots().any(|slot| slot == (name, Arity::Optional))).then_some(Value::None),
        }
    }
}

pub struct Node {
    pub kind: Kind,
    state: RefCell<NodeState>,
    /// A parsed tree is built when its root is first looked into, so a syntax check builds none.
    unbuilt: Cell<Option<Box<Unbuilt>>>,
}

#[derive(Default)]
struct NodeState {
    /// One that is absent is unbound.
    slots: Box<[Value]>,
    /// Those of the program's own, like `parent`.
    others: Attributes,
    held: Held,
}

impl Node {
    pub fn new(kind: Kind, slots: Vec<Value>) -> Node {
        let state = NodeState {
            held: Held::new(size_of_val(&slots[..])),
            slots: slots.into(),
            others: Attributes::default(),
        };
        Node {
            kind,
            state: RefCell::new(state),
            unbuilt: Cell::new(None),
        }
    }

    pub fn root(kind: Kind, unbuilt: Unbuilt) -> Node {
        let node = Node::new(kind, Vec::new());
        node.unbuilt.set(Some(Box::new(unbuilt)));
        node
    }

    /// The node in a value, with the error that CPython's helpers give for anything else.
    pub fn of(value: &Value) -> Result<&Node> {
        value
            .downcast()
            .ok_or_else(|| absent(value.type_name(), "_fields"))
    }

    /// The node in a value, if it is of this kind.
    pub fn of_kind(value: &Value, kind: Kind) -> Option<&Node> {
        value.downcast::<Node>().filter(|node| node.kind == kind)
    }

    pub fn shape(&self) -> &'static Shape {
        self.kind.shape()
    }

    fn state(&self) -> RefMut<'_, NodeState> {
        let mut state = self.state.borrow_mut();
        if let Some(unbuilt) = self.unbuilt.take() {
            state.slots = unbuilt.build().into();
        }
        state
    }

    /// Each of the shape's slots that has a value. An optional one always has.
    pub fn entries(&self) -> impl Iterator<Item = (&'static str, Arity, Value)> {
        let slots = self.shape().slots().enumerate();
        slots.filter_map(|(at, (name, arity))| match self.state().slots.get(at)? {
            Value::Unbound => (arity == Arity::Optional).then_some((name, arity, Value::None)),
            value => Some((name, arity, value.clone())),
        })
    }

    /// The nodes in its fields, in order.
    pub fn children(&self) -> Result<Vec<Value>> {
        let (state, mut children) = (self.state(), Vec::new());
        let is_node = |value: &&Value| value.downcast::<Node>().is_some();
        for field in state.slots.iter().take(self.shape().fields.len()) {
            match field {
                Value::List(list) => {
                    meter::charge(list.len())?;
                    children.extend(list.borrow().iter().filter(is_node).cloned());
                }
                _ => children.extend(Some(field).filter(is_node).cloned()),
            }
        }
        Ok(children)
    }

    pub fn get(&self, name: &str) -> Option<Value> {
        let (state, shape) = (self.state(), self.shape());
        let own = match shape.slot(name) {
            Some(at) => state.slots.get(at).cloned(),
            None => state.others.get(name),
        };
        own.filter(|value| !matches!(value, Value::Unbound))
            .or_else(|| shape.attribute(name))
    }

    /// `node.name`.
    pub fn field(&self, name: &str) -> Result<Value> {
        self.get(name)
            .ok_or_else(|| absent(self.shape().name, name))
    }

    /// A copy of a field that is a list. A tuple does too.
    pub fn items(&self, name: &str) -> Result<Vec<Value>> {
        let items = match self.field(name)? {
            Value::List(list) => list.to_vec()?,
            Value::Tuple(tuple) => tuple.to_vec(),
            other => {
                return Err(Error::type_error(format!(
                    "{} field \"{name}\" must be a list, not a {}",
                    self.shape().name,
                    other.type_name()
                )));
            }
        };
        meter::charge(items.len())?;
        Ok(items)
    }

    /// The kind of the node in a field.
    pub fn kind_of(&self, name: &str) -> Option<Kind> {
        Some(self.get(name)?.downcast::<Node>()?.kind)
    }

    pub fn set(&self, name: &str, value: Value) {
        let mut state = self.state();
        match self.shape().slot(name) {
            Some(at) => state.slots[at] = value,
            None => {
                if state.others.get(name).is_none() {
                    state.held = Held::new(state.held.bytes() + 128 + name.len());
                }
                state.others.set(name, value);
            }
        }
    }

    /// Returns whether it was there.
    pub fn remove(&self, name: &str) -> bool {
        let mut state = self.state();
        match self.shape().slot(name) {
            Some(at) => !matches!(
                std::mem::replace(&mut state.slots[at], Value::Unbound),
                Value::Unbound
            ),
            None => state.others.remove(name),
        }
    }
}

pub fn absent(type_name: &str, name: &str) -> Error {
    Error::attribute_error(format!("'{type_name}' object has no attribute '{name}'"))
}

impl Instance for Node {
    const NAME: &'static str = "AST";
    const HOLDS_VALUES: bool = true;
}

impl Object for Node {
    fn class(&self) -> &'static Type {
        class_of(self.kind)
    }

    fn attribute(&self, _: &mut Vm, _: &Value, name: &str) -> Result<Option<Value>> {
        Ok(self.get(name))
    }

    fn set_attr(&self, name: &str, value: Value) -> Result<bool> {
        // The helpers read the table, and would not see the change.
        if matches!(name, "_fields" | "_attributes") {
            return Err(Error::attribute_error(format!(
                "a node's '{name}' cannot be changed here"
            )));
        }
        self.set(name, value);
        Ok(true)
    }

    fn del_attr(&self, name: &str) -> Result<bool> {
        match self.remove(name) {
            true => Ok(true),
            false => Err(absent(self.shape().name, name)),
        }
    }

    fn duplicate(&self, vm: &mut Vm, this: &Value, copier: &mut Copier) -> Result<Value> {
        let (slots, others) = {
            let state = self.state();
            (state.slots.clone(), state.others.entries())
        };
        let twin = Value::from(Node::new(self.kind, vec![Value::Unbound; slots.len()]));
        copier.remember(vm, this, &twin)?;
        let node = Node::of(&twin)?;
        let parts = copier.parts(vm, &slots)?;
        node.state().slots = parts.into();
        for (name, value) in others {
            node.set(&name, copier.part(vm, &value)?);
        }
        Ok(twin)
    }

    fn drop_values(&self) {
        self.state.take();
    }
}
