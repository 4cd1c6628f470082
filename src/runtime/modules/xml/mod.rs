//! The `xml.etree.ElementTree` module.
//!
//! `input` decodes a document, `parse` builds its `element`s with the help of `entities`, and `fault` words
//! its errors. `path` reads a search path, and `select` follows it with a `walk`. `write` gives text again.

mod element;
mod entities;
mod events;
mod fault;
mod input;
mod parse;
mod path;
mod select;
mod tree;
mod walk;
mod write;

use self::element::Element;
use self::parse::Keep;
use self::tree::Tree;
use crate::runtime::prelude::*;

pub static MODULE: Module = Module {
    values: natives! { "etree" => (|| &ETREE)() },
    ..Module::named("xml")
};

static ETREE: Module = Module {
    values: natives! { "ElementTree" => (|| &ELEMENT_TREE)() },
    ..Module::named("xml.etree")
};

static ELEMENT_TREE: Module = Module {
    functions: natives! {
        "parse" => (|vm, source, parser| read(vm, source, parser).map(|root| Tree::of(Some(root))))
            (vm, source, parser = None),
        fromstring(text, parser = None),
        "iterparse" => (events::iterparse)(vm, source, events = None, parser = None),
        "tostring" => (write::tostring)(
            vm, element, encoding = None, method = None, *, xml_declaration = None,
            default_namespace = None, short_empty_elements = true
        ),
        dump(vm, elem),
        "SubElement" => (element::new_child)(parent, tag, /, attrib?, **extra),
        "Comment" => (|text: Option<&Value>| Element::comment(text.into()))(text = None),
        "ProcessingInstruction" => (Element::instruction)(target, text = None),
        "indent" => (walk::indent)(tree, space = "  ", level = 0),
        "iselement" => (|value: &Value| Element::of(value).is_some())(element),
        "register_namespace" => (write::register_namespace)(vm, prefix, uri),
    },
    values: natives! {
        "PI" => (|| member("ProcessingInstruction"))(),
        "XML" => (|| member("fromstring"))(),
    },
    types: &[
        &element::ELEMENT,
        &tree::TREE,
        &fault::PARSE_ERROR,
        &BUILDER,
        &PARSER,
    ],
    ..Module::named("xml.etree.ElementTree")
};

/// One of the module's functions. Those that make comments and instructions are also their tags.
fn member(name: &str) -> Value {
    ELEMENT_TREE.fixed_member(name).unwrap_or_default()
}

fn is_member(value: &Value, name: &str) -> bool {
    matches!(value, Value::Builtin(_)) && value.is(&member(name))
}

static BUILDER: Type = Type {
    constructor: Some(native!("TreeBuilder" => (|comments, instructions| {
        Builder(Keep { comments, instructions })
    })(*, insert_comments = false, insert_pis = false))),
    ..Type::named("xml.etree.ElementTree.TreeBuilder")
};

static PARSER: Type = Type {
    constructor: Some(
        native!("XMLParser" => (|target: Option<&Builder>, encoding: Option<&Str>| {
        Parser { keep: target.map(|it| it.0).unwrap_or_default(), encoding: encoding.cloned() }
    })(*, target = None, encoding = None)),
    ),
    getters: natives! { "target" => (|parser: &Parser| Builder(parser.keep))(self) },
    ..Type::named("xml.etree.ElementTree.XMLParser")
};

/// A `TreeBuilder`, which only holds options here.
struct Builder(Keep);

/// An `XMLParser`, which only holds options here.
struct Parser {
    keep: Keep,
    /// It overrides the document's own.
    encoding: Option<Str>,
}

impl Instance for Builder {
    const NAME: &'static str = "TreeBuilder";
}

impl Object for Builder {
    fn class(&self) -> &'static Type {
        &BUILDER
    }
}

impl Instance for Parser {
    const NAME: &'static str = "XMLParser";
}

impl Object for Parser {
    fn class(&self) -> &'static Type {
        &PARSER
    }
}

/// A module does no IO, so a file's name must have been opened by what `fix` wrote.
fn open_file<'a>(file: &'a Value, instead: &str) -> Result<&'a Value> {
    match file.path_text() {
        Some(name) => Err(Error::new(
            &exc::NOT_IMPLEMENTED_ERROR,
            format!("this call takes an open file here, not the name '{name}'; write `{instead}`"),
        )),
        None => Ok(file),
    }
}

fn content(vm: &mut Vm, source: &Value) -> Result<Value> {
    let file = open_file(source, r#"parse(open_reader(path, "rb"))"#)?;
    vm.call_method(file, "read", &[Value::Int(-1)])
}

/// The root of a file's document.
fn read(vm: &mut Vm, source: &Value, parser: Option<&Parser>) -> Result<Element> {
    fromstring(&content(vm, source)?, parser)
}

fn fromstring(text: &Value, parser: Option<&Parser>) -> Result<Element> {
    build(text, parser, &mut |_, _| Ok(()))
}

fn build(text: &Value, parser: Option<&Parser>, listen: parse::Listener) -> Result<Element> {
    let text = input::text_of(text, parser.and_then(|it| it.encoding.as_deref()))?;
    parse::parse(&text, parser.map(|it| it.keep).unwrap_or_default(), listen)
}

fn dump(vm: &mut Vm, subject: &Value) -> Result<()> {
    let root = Tree::root_of(subject)?;
    let text = write::tostring(vm, root, Some("unicode"), None, None, None, true)?.to_str()?;
    let end = if text.ends_with('\n') { "" } else { "\n" };
    let stdout = vm.get_attr(&(&super::sys::MODULE).into(), "stdout")?;
    vm.call_method(&stdout, "write", &[Str::concat(&[&text, end])?.into()])
        .map(drop)
}
