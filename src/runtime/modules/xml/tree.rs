//! [`Tree`], the class `ElementTree`: a root, with the ways to read and write a whole document.

use std::cell::RefCell;

use super::element::Element;
use super::write::Format;
use super::{Parser, open_file, read, select, walk};
use crate::runtime::prelude::*;

pub static TREE: Type = Type {
    module: Some("xml.etree.ElementTree"),
    constructor: Some(native!("ElementTree" => new(vm, element = None, file = None))),
    methods: natives! {
        "getroot" => (|tree: &Tree| tree.0.borrow().clone())(self),
        "_setroot" => (|tree: &Tree, root| drop(tree.0.replace(Some(root))))(self, element),
        parse(vm, self, source, parser = None),
        "iter" => (|tree: &Tree, tag| tree.root().map(|root| walk::iter(root, tag)))(self, tag = None),
        "find" => (|tree: &Tree, path, namespaces| select::find(tree.root()?, &relative(path), namespaces))
            (self, path, namespaces = None),
        "findall" => (|tree: &Tree, path, namespaces| select::findall(tree.root()?, &relative(path), namespaces))
            (self, path, namespaces = None),
        "iterfind" => (|tree: &Tree, path, namespaces| select::iterfind(tree.root()?, &relative(path), namespaces))
            (self, path, namespaces = None),
        "findtext" => (|tree: &Tree, path, default, namespaces| {
            select::findtext(tree.root()?, &relative(path), default, namespaces)
        })(self, path, default = None, namespaces = None),
        "write" => (|vm, tree, file, encoding, declares, default_namespace, method, shortens| {
            write(vm, tree, file, Format::new(encoding, method, declares, default_namespace, shortens)?)
        })(
            vm, self, file_or_filename, encoding = None, xml_declaration = None, default_namespace = None,
            method = None, *, short_empty_elements = true
        ),
    },
    ..Type::named("ElementTree")
};

pub struct Tree(RefCell<Option<Element>>);

impl Tree {
    pub fn of(root: Option<Element>) -> Tree {
        Tree(root.into())
    }

    /// An element itself, or the root of a tree.
    pub fn root_of(value: &Value) -> Result<Element> {
        match value.downcast::<Tree>() {
            Some(tree) => tree.root(),
            None => Element::of(value).ok_or_else(|| {
                Error::type_error(format!("expected an Element, not {}", value.type_name()))
            }),
        }
    }

    fn root(&self) -> Result<Element> {
        let root = self.0.borrow().clone();
        root.ok_or_else(|| Error::attribute_error("this ElementTree has no root"))
    }
}

fn new(vm: &mut Vm, element: Option<Element>, file: Option<&Value>) -> Result<Tree> {
    Ok(Tree::of(match file {
        Some(file) => Some(read(vm, file, None)?),
        None => element,
    }))
}

fn parse(vm: &mut Vm, tree: &Tree, source: &Value, parser: Option<&Parser>) -> Result<Element> {
    let root = read(vm, source, parser)?;
    tree.0.replace(Some(root.clone()));
    Ok(root)
}

/// On a tree, a path that starts with `/` starts at the root.
fn relative(path: &Value) -> Value {
    match path.as_str() {
        Some(text) if text.starts_with('/') => format!(".{text}").into(),
        _ => path.clone(),
    }
}

fn write(vm: &mut Vm, tree: &Tree, file: &Value, format: Format) -> Result<()> {
    let file = open_file(file, r#"tree.write(open_writer(path, "wb"))"#)?;
    let own_encoding = vm.try_attr(file, "encoding")?.unwrap_or_default();
    let document = format.document(vm, &tree.root()?, own_encoding.as_str())?;
    vm.call_method(file, "write", &[document]).map(drop)
}

impl Instance for Tree {
    const NAME: &'static str = "ElementTree";
    const HOLDS_VALUES: bool = true;
}

impl Object for Tree {
    fn class(&self) -> &'static Type {
        &TREE
    }

    fn duplicate(&self, vm: &mut Vm, _: &Value, copier: &mut Copier) -> Result<Value> {
        let root = Value::from(self.0.borrow().clone());
        Ok(Tree::of(Element::of(&copier.part(vm, &root)?)).into())
    }

    fn drop_values(&self) {
        self.0.take();
    }
}
