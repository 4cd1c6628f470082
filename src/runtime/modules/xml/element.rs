//! [`Element`]: a tag, attributes, text and a list of children.

use std::cell::RefCell;
use std::ops::Deref;

use super::{member, select, walk};
use crate::runtime::prelude::*;
use crate::runtime::types::sequence;

pub static ELEMENT: Type = Type {
    constructor: Some(native!("Element" => new(tag, /, attrib?, **extra))),
    methods: natives! {
        "append" => (|it: &Node, child: Element| it.children.push(child.into()))(self, subelement, /),
        insert(vm, self, index, subelement, /),
        extend(vm, self, elements, /),
        remove(self, subelement, /),
        "clear" => (Node::clear)(self),
        "makeelement" => (|_: &Node, tag, attrib| new(tag, Some(attrib), Vec::new()))(self, tag, attrib, /),
        get(self, key, default = None),
        "set" => (|it: &Node, key: &Value, value: &Value| it.attrib().insert(key, value))(self, key, value, /),
        "keys" => (|vm, it| listed(vm, it, DictPart::Keys))(vm, self),
        "items" => (|vm, it| listed(vm, it, DictPart::Items))(vm, self),
        "find" => (select::find)(self, path, namespaces = None),
        "findall" => (select::findall)(self, path, namespaces = None),
        "findtext" => (select::findtext)(self, path, default = None, namespaces = None),
        "iterfind" => (select::iterfind)(self, path, namespaces = None),
        "iter" => (walk::iter)(self, tag = None),
        "itertext" => (walk::itertext)(self),
    },
    attributes: &["attrib", "tag", "tail", "text"],
    ..Type::named("xml.etree.ElementTree.Element")
};

/// What an [`Element`] holds. A program may put any value in the first three.
pub struct Node {
    pub tag: RefCell<Value>,
    pub text: RefCell<Value>,
    pub tail: RefCell<Value>,
    attrib: RefCell<Dict>,
    /// Only elements, since the program never gets the list itself.
    children: List,
}

/// A value that is known to be a [`Node`].
#[derive(Clone)]
pub struct Element(Obj);

impl Deref for Element {
    type Target = Node;

    fn deref(&self) -> &Node {
        self.0
            .downcast()
            .expect("an element is only made of a node")
    }
}

impl From<Element> for Value {
    fn from(element: Element) -> Value {
        element.0.into()
    }
}

impl FromArg<'_> for Element {
    fn from_arg(value: &Value, place: Place) -> Result<Element> {
        Element::of(value).ok_or_else(|| place.mismatch(ELEMENT.name, value))
    }
}

impl Element {
    pub fn new(tag: Value, attrib: Dict) -> Element {
        Element(Obj::new(Node {
            tag: tag.into(),
            text: RefCell::default(),
            tail: RefCell::default(),
            attrib: attrib.into(),
            children: List::new(),
        }))
    }

    pub fn of(value: &Value) -> Option<Element> {
        match value {
            Value::Object(it) if it.downcast::<Node>().is_some() => Some(Element(it.clone())),
            _ => None,
        }
    }

    pub fn comment(text: Value) -> Element {
        let comment = Element::new(member("Comment"), Dict::new());
        comment.text.replace(text);
        comment
    }

    pub fn instruction(target: &str, text: Option<&str>) -> Result<Element> {
        let instruction = Element::new(member("ProcessingInstruction"), Dict::new());
        instruction.text.replace(match text {
            None | Some("") => target.into(),
            Some(text) => Str::concat(&[target, " ", text])?.into(),
        });
        Ok(instruction)
    }

    pub fn id(&self) -> usize {
        self.0.id()
    }
}

impl Node {
    pub fn attrib(&self) -> Dict {
        self.attrib.borrow().clone()
    }

    pub fn child_count(&self) -> usize {
        self.children.len()
    }

    pub fn child(&self, position: usize) -> Option<Element> {
        Element::of(self.children.borrow().get(position)?)
    }

    pub fn append(&self, child: &Element) -> Result<()> {
        self.children.push(child.clone().into())
    }

    fn clear(&self) {
        self.attrib.replace(Dict::new());
        self.text.take();
        self.tail.take();
        self.children.borrow_mut().clear();
    }

    /// Fails unless the key is a slice or the position of a child.
    fn check_key(&self, key: &Value, doing: &str) -> Result<()> {
        match key {
            Value::Slice(_) => Ok(()),
            _ if sequence::index_of_key(key)?.is_none() => {
                Err(Error::type_error("element indices must be integers"))
            }
            _ => sequence::position_of_key(key, self.child_count())
                .map(drop)
                .ok_or_else(|| Error::index_error(format!("child {doing} out of range"))),
        }
    }
}

fn new(tag: Value, attrib: Option<&Dict>, extra: Keywords) -> Result<Element> {
    let table = attrib.map(|given| given.borrow().try_clone()).transpose()?;
    let attrib = table.map(Dict::from).unwrap_or_default();
    for (name, value) in extra {
        attrib.insert(name, value)?;
    }
    Ok(Element::new(tag, attrib))
}

pub fn new_child(
    parent: Element,
    tag: Value,
    attrib: Option<&Dict>,
    extra: Keywords,
) -> Result<Element> {
    let child = new(tag, attrib, extra)?;
    parent.append(&child)?;
    Ok(child)
}

fn insert(vm: &mut Vm, node: &Node, index: i64, child: Element) -> Result<Value> {
    vm.call_method(
        &node.children.clone().into(),
        "insert",
        &[index.into(), child.into()],
    )
}

fn checked(value: &Value) -> Result<Element> {
    Element::of(value)
        .ok_or_else(|| Error::type_error(format!("expected an Element, not {}", value.type_name())))
}

fn extend(vm: &mut Vm, node: &Node, elements: Iter) -> Result<()> {
    let elements = elements.collect(vm)?;
    elements
        .iter()
        .try_for_each(|child| node.append(&checked(child)?))
}

fn remove(node: &Node, child: Element) -> Result<()> {
    meter::charge(node.child_count() / 8)?;
    let child = Value::from(child);
    let position = node.children.borrow().iter().position(|it| it.is(&child));
    let position = position.ok_or_else(|| Error::value_error("list.remove(x): x not in list"))?;
    node.children.borrow_mut().remove(position);
    Ok(())
}

fn get(node: &Node, key: &Value, default: Option<&Value>) -> Result<Value> {
    Ok(node.attrib().get(key)?.unwrap_or_else(|| default.into()))
}

fn listed(vm: &mut Vm, node: &Node, part: DictPart) -> Result<Vec<Value>> {
    Iter::over_dict(&node.attrib(), part).collect(vm)
}

impl Instance for Node {
    const NAME: &'static str = "Element";
    const HOLDS_VALUES: bool = true;
}

impl Object for Node {
    fn class(&self) -> &'static Type {
        &ELEMENT
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        out.push("<Element ");
        out.value(&self.tag.borrow())?;
        out.push(">");
        Ok(())
    }

    fn length(&self) -> Option<usize> {
        Some(self.child_count())
    }

    fn get_item(&self, vm: &mut Vm, this: &Value, key: &Value) -> Result<Value> {
        self.check_key(key, "index")?;
        self.children.get_item(vm, this, key)
    }

    fn set_item(&self, vm: &mut Vm, this: &Value, key: &Value, mut value: Value) -> Result<()> {
        self.check_key(key, "assignment index")?;
        if let Value::Slice(_) = key {
            let children = value.iter()?.collect(vm)?;
            children
                .iter()
                .try_for_each(|child| checked(child).map(drop))?;
            value = children.into();
        } else {
            checked(&value)?;
        }
        self.children.set_item(vm, this, key, value)
    }

    fn del_item(&self, vm: &mut Vm, this: &Value, key: &Value) -> Result<()> {
        self.check_key(key, "assignment index")?;
        self.children.del_item(vm, this, key)
    }

    fn attribute(&self, _: &mut Vm, _: &Value, name: &str) -> Result<Option<Value>> {
        Ok(Some(match name {
            "tag" => self.tag.borrow().clone(),
            "text" => self.text.borrow().clone(),
            "tail" => self.tail.borrow().clone(),
            "attrib" => self.attrib().into(),
            _ => return Ok(None),
        }))
    }

    fn set_attr(&self, name: &str, value: Value) -> Result<bool> {
        match (name, value) {
            ("tag", value) => drop(self.tag.replace(value)),
            ("text", value) => drop(self.text.replace(value)),
            ("tail", value) => drop(self.tail.replace(value)),
            ("attrib", Value::Dict(attrib)) => drop(self.attrib.replace(attrib)),
            ("attrib", other) => {
                let given = other.type_name();
                return Err(Error::type_error(format!(
                    "attrib must be dict, not {given}"
                )));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Unlike a loop over a list, this one goes on to children that are added on the way. Each costs memory.
    fn iterate(&self, _: &Value) -> Result<Option<Iter>> {
        let (children, mut positions) = (self.children.clone(), 0..);
        Ok(Some(Iter::from_fn(&walk::ITERATOR, move |_| {
            Ok(positions.next().and_then(|position| children.get(position)))
        })))
    }

    fn iterate_back(&self, this: &Value) -> Result<Option<Iter>> {
        self.children.iterate_back(this)
    }

    /// As in CPython, a shallow copy shares the dict of attributes, unless that is empty.
    fn duplicate(&self, vm: &mut Vm, this: &Value, copier: &mut Copier) -> Result<Value> {
        let twin = Element::new(Value::None, Dict::new());
        copier.remember(vm, this, &twin.clone().into())?;
        for name in ELEMENT.attributes {
            let part = vm.get_attr(this, name)?;
            if *name != "attrib" || part.truth() {
                twin.set_attr(name, copier.part(vm, &part)?)?;
            }
        }
        for child in copier.parts(vm, &self.children.to_vec()?)? {
            twin.append(&checked(&child)?)?;
        }
        Ok(twin.into())
    }

    fn drop_values(&self) {
        self.tag.take();
        self.clear();
    }
}
