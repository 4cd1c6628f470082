//! [`Format`] writes a tree as XML, as HTML or as its text alone.

use std::cell::RefCell;

use foldhash::HashMap;

use super::element::Element;
use super::is_member;
use super::parse::XML_NAMESPACE;
use super::walk::Walk;
use crate::runtime::prelude::*;
use crate::runtime::types::codecs;

const USUAL_PREFIXES: [(&str, &str); 7] = [
    (XML_NAMESPACE, "xml"),
    ("http://www.w3.org/1999/xhtml", "html"),
    ("http://www.w3.org/1999/02/22-rdf-syntax-ns#", "rdf"),
    ("http://schemas.xmlsoap.org/wsdl/", "wsdl"),
    ("http://www.w3.org/2001/XMLSchema", "xs"),
    ("http://www.w3.org/2001/XMLSchema-instance", "xsi"),
    ("http://purl.org/dc/elements/1.1/", "dc"),
];

/// The elements of HTML that have no end tag.
const VOID: &str =
    "area base basefont br col embed frame hr img input isindex link meta param source track wbr";

/// The run's prefix for each namespace that has one.
struct Registry(RefCell<HashMap<Str, Str>>);

impl Default for Registry {
    fn default() -> Registry {
        let usual = USUAL_PREFIXES.map(|(uri, prefix)| (uri.into(), prefix.into()));
        Registry(RefCell::new(usual.into_iter().collect()))
    }
}

pub fn register_namespace(vm: &mut Vm, prefix: &Str, uri: &Str) -> Result<()> {
    let number = prefix.strip_prefix("ns").filter(|it| !it.is_empty());
    if number.is_some_and(|it| it.bytes().all(|byte| byte.is_ascii_digit())) {
        return Err(Error::value_error(
            "Prefix format reserved for internal use",
        ));
    }
    let registry = vm.state::<Registry>();
    let mut prefixes = registry.0.borrow_mut();
    meter::charge(prefixes.len())?;
    prefixes.retain(|_, known| known != prefix);
    prefixes.insert(uri.clone(), prefix.clone());
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Xml,
    Html,
    Text,
}

#[derive(Clone, Copy)]
pub struct Format<'a> {
    encoding: &'a str,
    dialect: Dialect,
    /// `None` leaves it to the encoding.
    declares: Option<bool>,
    default_namespace: Option<&'a str>,
    /// Whether an empty element is `<a />`.
    shortens: bool,
}

pub fn tostring(
    vm: &mut Vm,
    root: Element,
    encoding: Option<&str>,
    method: Option<&str>,
    declares: Option<bool>,
    default_namespace: Option<&str>,
    shortens: bool,
) -> Result<Value> {
    Format::new(encoding, method, declares, default_namespace, shortens)?.document(vm, &root, None)
}

impl<'a> Format<'a> {
    pub fn new(
        encoding: Option<&'a str>,
        method: Option<&str>,
        declares: Option<bool>,
        default_namespace: Option<&'a str>,
        shortens: bool,
    ) -> Result<Format<'a>> {
        Ok(Format {
            encoding: encoding.filter(|it| !it.is_empty()).unwrap_or("us-ascii"),
            dialect: match method.unwrap_or_default() {
                "" | "xml" => Dialect::Xml,
                "html" => Dialect::Html,
                "text" => Dialect::Text,
                other => return Err(Error::value_error(format!("unknown method '{other}'"))),
            },
            declares,
            default_namespace: default_namespace.filter(|it| !it.is_empty()),
            shortens,
        })
    }

    /// Bytes, or text if the encoding is `unicode`. It is then declared as that of the file that it is for.
    pub fn document(
        self,
        vm: &mut Vm,
        root: &Element,
        file_encoding: Option<&str>,
    ) -> Result<Value> {
        let encoding = self.encoding.to_lowercase();
        let is_usual = matches!(&*encoding, "unicode" | "utf-8" | "us-ascii");
        let mut writer = Writer {
            format: self,
            registry: &vm.state::<Registry>(),
            out: String::new(),
            prefixes: self
                .default_namespace
                .map(|uri| (uri.into(), Str::empty()))
                .into_iter()
                .collect(),
        };
        if self.dialect == Dialect::Xml && self.declares.unwrap_or(!is_usual) {
            let name = if encoding == "unicode" {
                file_encoding.unwrap_or("utf-8")
            } else {
                self.encoding
            };
            writer.out = format!("<?xml version='1.0' encoding='{name}'?>\n");
        }
        match self.dialect {
            Dialect::Text => writer.only_text(root)?,
            _ => writer.root(root)?,
        }
        let text = Str::from(writer.out);
        if encoding == "unicode" {
            return Ok(text.into());
        }
        codecs::encode(&text, self.encoding, "xmlcharrefreplace").map(Value::from)
    }
}

struct Writer<'a> {
    format: Format<'a>,
    registry: &'a Registry,
    out: String,
    /// Of the namespaces that have been met, all of which the root declares.
    prefixes: HashMap<Str, Str>,
}

const IN_TEXT: &str = "&<>";
const IN_ATTRIBUTE: &str = "&<>\"\r\n\t";
const IN_HTML_ATTRIBUTE: &str = "&>\"";

fn text_of(value: &Value) -> Result<&str> {
    match value.as_str() {
        Some(text) => Ok(text),
        None => Err(Error::type_error(format!(
            "cannot serialize {} (type {})",
            value.repr()?,
            value.class().short_name()
        ))),
    }
}

impl Writer<'_> {
    fn put(&mut self, pieces: &[&str]) -> Result<()> {
        let length: usize = pieces.iter().map(|piece| piece.len()).sum();
        meter::charge(1 + length / 16)?;
        meter::reserve(self.out.len() + length)?;
        self.out.extend(pieces.iter().copied());
        Ok(())
    }

    fn escaped(&mut self, mut text: &str, special: &str) -> Result<()> {
        while let Some(at) = text
            .bytes()
            .position(|byte| special.as_bytes().contains(&byte))
        {
            let reference = match text.as_bytes()[at] {
                b'&' => "&amp;",
                b'<' => "&lt;",
                b'>' => "&gt;",
                b'"' => "&quot;",
                b'\r' => "&#13;",
                b'\n' => "&#10;",
                _ => "&#09;",
            };
            self.put(&[&text[..at], reference])?;
            text = &text[at + 1..];
        }
        self.put(&[text])
    }

    fn text(&mut self, text: &Value, special: &str) -> Result<()> {
        if text.truth() {
            self.escaped(text_of(text)?, special)
        } else {
            Ok(())
        }
    }

    fn only_text(&mut self, root: &Element) -> Result<()> {
        let mut walk = Walk::from(root.clone());
        while let Some(text) = walk.text()? {
            self.text(&text, "")?;
        }
        self.text(&root.tail.borrow(), "")
    }

    /// `{uri}name` as `prefix:name`.
    fn name(&mut self, name: &Value) -> Result<Str> {
        let name = text_of(name)?;
        let Some(rest) = name.strip_prefix('{') else {
            return match self.format.default_namespace {
                Some(_) => Err(Error::value_error(
                    "cannot use non-qualified names with default_namespace option",
                )),
                None => Ok(name.into()),
            };
        };
        let Some((uri, local)) = rest.rsplit_once('}') else {
            return Err(Error::value_error(format!(
                "the name '{name}' has no closing brace"
            )));
        };
        let uri = Str::from(uri);
        let known = self
            .prefixes
            .get(&uri)
            .cloned()
            .or_else(|| self.registry.0.borrow().get(&uri).cloned());
        let prefix = known.unwrap_or_else(|| format!("ns{}", self.prefixes.len()).into());
        let name = Str::concat(&[&prefix, if prefix.is_empty() { "" } else { ":" }, local]);
        if prefix.as_str() != "xml" {
            self.prefixes.insert(uri, prefix);
        }
        name
    }

    fn root(&mut self, root: &Element) -> Result<()> {
        let start = self.out.len();
        self.element(root)?;
        let tag = root.tag.borrow();
        if tag.as_str().is_none() {
            return Ok(());
        }
        let name = self.name(&tag)?;
        let rest = self.out.split_off(start + "<".len() + name.len());
        let mut declared: Vec<_> = std::mem::take(&mut self.prefixes).into_iter().collect();
        // The default namespace is met first, and a registered one may have the empty prefix too.
        let default = self.format.default_namespace;
        declared.sort_by_cached_key(|(uri, prefix)| {
            (prefix.to_string(), Some(uri.as_str()) != default)
        });
        for (uri, prefix) in declared {
            self.put(&[
                " xmlns",
                if prefix.is_empty() { "" } else { ":" },
                &prefix,
                "=\"",
            ])?;
            self.escaped(&uri, IN_ATTRIBUTE)?;
            self.put(&["\""])?;
        }
        self.put(&[&rest])
    }

    fn element(&mut self, element: &Element) -> Result<()> {
        let _nested = meter::nest("")?;
        let (tag, text) = (element.tag.borrow(), element.text.borrow());
        let brackets = match () {
            () if is_member(&tag, "Comment") => Some(("<!--", "-->")),
            () if is_member(&tag, "ProcessingInstruction") => Some(("<?", "?>")),
            () => None,
        };
        if let Some((opener, closer)) = brackets {
            self.put(&[opener])?;
            let is_html = self.format.dialect == Dialect::Html;
            self.escaped(&text.to_str()?, if is_html { IN_TEXT } else { "" })?;
            self.put(&[closer])?;
        } else if tag.is_none() {
            self.inside(element, IN_TEXT)?;
        } else {
            let name = self.name(&tag)?;
            self.tagged(element, &name)?;
        }
        self.text(&element.tail.borrow(), IN_TEXT)
    }

    fn tagged(&mut self, element: &Element, name: &str) -> Result<()> {
        let is_html = self.format.dialect == Dialect::Html;
        let is_html_for =
            |names: &str| is_html && names.split(' ').any(|it| it.eq_ignore_ascii_case(name));
        self.put(&["<", name])?;
        for (key, value) in element.attrib().borrow().iter() {
            let key = self.name(key)?;
            self.put(&[" ", &key, "=\""])?;
            self.escaped(
                text_of(value)?,
                if is_html {
                    IN_HTML_ATTRIBUTE
                } else {
                    IN_ATTRIBUTE
                },
            )?;
            self.put(&["\""])?;
        }
        let is_empty = !element.text.borrow().truth() && element.child_count() == 0;
        if is_empty && self.format.shortens && !is_html {
            return self.put(&[" />"]);
        }
        self.put(&[">"])?;
        self.inside(
            element,
            if is_html_for("script style") {
                ""
            } else {
                IN_TEXT
            },
        )?;
        if is_html_for(VOID) {
            Ok(())
        } else {
            self.put(&["</", name, ">"])
        }
    }

    fn inside(&mut self, element: &Element, special: &str) -> Result<()> {
        self.text(&element.text.borrow(), special)?;
        (0..)
            .map_while(|position| element.child(position))
            .try_for_each(|child| self.element(&child))
    }
}
