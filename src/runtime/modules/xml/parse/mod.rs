//! [`parse`] builds elements from `xmlparser`'s tokens, and checks what a tokenizer cannot: that tags
//! match, and that prefixes and entities are declared. Only an entity inside an entity recurses.

mod references;

use foldhash::HashMap;
use xmlparser::{ElementEnd, StrSpan, Token, Tokenizer};

use super::element::Element;
use super::entities::Entities;
use super::fault::{Problem, Region, diagnose};
use crate::runtime::meter::Held;
use crate::runtime::prelude::*;

pub const XML_NAMESPACE: &str = "http://www.w3.org/XML/1998/namespace";
const RESERVED_NAMESPACES: [&str; 2] = [XML_NAMESPACE, "http://www.w3.org/2000/xmlns/"];

/// What becomes an element although it is none.
#[derive(Clone, Copy, Default)]
pub struct Keep {
    pub comments: bool,
    pub instructions: bool,
}

/// It is told each of `iterparse`'s events.
pub type Listener<'a> = &'a mut dyn FnMut(&'static str, Value) -> Result<()>;

pub fn parse(document: &str, keep: Keep, listen: Listener) -> Result<Element> {
    let mut builder = Builder {
        document,
        keep,
        listen,
        root: None,
        open: Vec::new(),
        latest: None,
        text: String::new(),
        namespaces: HashMap::from_iter([("xml".into(), vec![XML_NAMESPACE.into()])]),
        entities: Entities::default(),
        reference: None,
        held: Held::default(),
    };
    builder.read(document, Tokenizer::from(document))?;
    let root = builder.root.filter(|_| builder.open.is_empty());
    root.ok_or_else(|| Problem::NoElement.at(document, document.len()))
}

struct Builder<'a, 'l> {
    document: &'a str,
    keep: Keep,
    listen: Listener<'l>,
    root: Option<Element>,
    open: Vec<Unclosed>,
    /// The last child of the innermost open element. Text is its tail.
    latest: Option<Element>,
    /// What has been read since the last tag.
    text: String,
    /// For each prefix, what it is bound to, innermost last.
    namespaces: HashMap<Str, Vec<Str>>,
    entities: Entities,
    /// The byte of the document at which the entity that is being read was named.
    reference: Option<usize>,
    held: Held,
}

struct Unclosed {
    element: Element,
    /// The prefix and the name, as its end tag must spell them.
    spelling: [Str; 2],
    declared: Vec<Str>,
}

/// A start tag, before its namespaces are known.
struct StartTag<'t> {
    start: usize,
    name: [&'t str; 2],
    /// Each with its prefix and name, its value, and its first byte.
    attributes: Vec<([&'t str; 2], Str, usize)>,
}

impl Builder<'_, '_> {
    fn fault(&self, problem: Problem, at: usize) -> Error {
        problem.at(self.document, self.reference.unwrap_or(at))
    }

    /// Reads the document, or the text of an entity, which must close just the elements that it opens.
    fn read(&mut self, text: &str, tokens: Tokenizer) -> Result<()> {
        let (depth, mut tag, mut subset) = (self.open.len(), None::<StartTag>, 0);
        for token in tokens {
            meter::charge(4)?;
            let token = token.map_err(|error| {
                let region = match (&tag, &self.root) {
                    (Some(tag), _) => Region::StartTag(tag.start),
                    (_, None) => Region::BeforeRoot,
                    _ if self.open.is_empty() => Region::AfterRoot,
                    _ => Region::Content,
                };
                let (problem, at) = diagnose(text, error, region);
                self.fault(problem, at)
            })?;
            let start = token.span().start();
            match token {
                Token::ElementStart { prefix, local, .. } => {
                    let name = self.name(text, prefix, local)?;
                    tag = Some(StartTag {
                        start,
                        name,
                        attributes: Vec::new(),
                    });
                }
                Token::Attribute {
                    prefix,
                    local,
                    value,
                    ..
                } => {
                    let (name, mut expanded) = (self.name(text, prefix, local)?, String::new());
                    let tag_start = tag.as_ref().map_or(start, |tag| tag.start);
                    self.attribute_value(&value, value.start(), tag_start, &mut expanded)?;
                    if let Some(tag) = &mut tag {
                        tag.attributes.push((name, expanded.into(), start));
                    }
                }
                Token::ElementEnd {
                    end: ElementEnd::Close(prefix, local),
                    ..
                } => {
                    let name = self.name(text, prefix, local)?;
                    match self.open[depth..].last() {
                        Some(it) if it.spelling.each_ref().map(Str::as_str) == name => {
                            self.close()?
                        }
                        Some(_) => return Err(self.fault(Problem::MismatchedTag, start + 2)),
                        None => return Err(self.fault(Problem::UnbalancedEntity, start)),
                    }
                }
                Token::ElementEnd { end, .. } => {
                    tag.take().map_or(Ok(()), |tag| self.start(tag))?;
                    if end == ElementEnd::Empty {
                        self.close()?;
                    }
                }
                Token::Text { text } => self.content(&text, start)?,
                Token::Cdata { text, .. } => self.add_text(&text)?,
                Token::Comment { text, .. } => {
                    self.aside(
                        "comment",
                        Element::comment(text.as_str().into()),
                        self.keep.comments,
                    )?;
                }
                Token::ProcessingInstruction { target, .. }
                    if target.eq_ignore_ascii_case("xml") =>
                {
                    if start > 0 || target.as_str() != "xml" {
                        return Err(self.fault(Problem::MisplacedDeclaration, start));
                    }
                }
                Token::ProcessingInstruction {
                    target, content, ..
                } => {
                    let instruction = Element::instruction(&target, content.as_deref())?;
                    self.aside("pi", instruction, self.keep.instructions)?;
                }
                Token::DtdStart { external_id, .. } | Token::EmptyDtd { external_id, .. } => {
                    (self.entities.may_be_more, subset) = (external_id.is_some(), start);
                }
                Token::EntityDeclaration {
                    name, definition, ..
                } => {
                    // A parameter entity is only for the DTD's own use.
                    if !text[start..name.start()].contains('%') {
                        self.declare(&name, definition)?;
                    }
                }
                Token::DtdEnd { .. } => references::refuse_defaults(&text[subset..start])?,
                Token::Declaration { .. } => {}
            }
        }
        match tag {
            Some(tag) => Err(self.fault(Problem::UnclosedToken, tag.start)),
            None if self.reference.is_some() && self.open.len() > depth => {
                Err(self.fault(Problem::UnbalancedEntity, 0))
            }
            None => Ok(()),
        }
    }

    /// The tokenizer takes `:a` for `a`.
    fn name<'t>(
        &self,
        text: &str,
        prefix: StrSpan<'t>,
        local: StrSpan<'t>,
    ) -> Result<[&'t str; 2]> {
        if prefix.is_empty() && text[..local.start()].ends_with(':') {
            return Err(self.fault(Problem::InvalidToken, local.start() - 1));
        }
        Ok([prefix.as_str(), local.as_str()])
    }

    fn start(&mut self, tag: StartTag) -> Result<()> {
        let (mut declared, mut attributes) = (Vec::new(), Vec::new());
        let mut seen = foldhash::HashSet::default();
        for (name, value, at) in tag.attributes {
            let prefix = match name {
                _ if !seen.insert(name) => return Err(self.fault(Problem::DuplicateAttribute, at)),
                ["xmlns", "xml"] if value.as_str() != XML_NAMESPACE => {
                    return Err(self.fault(Problem::ReservedPrefix, tag.start));
                }
                ["xmlns", prefix] | ["", prefix @ "xmlns"]
                    if prefix != "xml" && RESERVED_NAMESPACES.contains(&value.as_str()) =>
                {
                    return Err(self.fault(Problem::ReservedNamespace, tag.start));
                }
                ["xmlns", _] if value.is_empty() => {
                    return Err(self.fault(Problem::UndeclaredPrefix, tag.start));
                }
                ["xmlns", prefix] => Str::from(prefix),
                ["", "xmlns"] => Str::empty(),
                _ => {
                    attributes.push((name, value));
                    continue;
                }
            };
            (self.listen)("start-ns", (&prefix, &value).into())?;
            self.held.grow(128)?;
            self.namespaces
                .entry(prefix.clone())
                .or_default()
                .push(value);
            declared.push(prefix);
        }
        let attrib = Dict::new();
        for (count, (name, value)) in attributes.into_iter().enumerate() {
            match name {
                ["", local] => attrib.insert(local, value)?,
                _ => attrib.insert(self.qualified(name, tag.start)?, value)?,
            }
            if attrib.len() == count {
                return Err(self.fault(Problem::DuplicateAttribute, tag.start));
            }
        }
        let element = Element::new(self.qualified(tag.name, tag.start)?.into(), attrib);
        self.add_child(&element)?;
        self.root.get_or_insert_with(|| element.clone());
        (self.listen)("start", element.clone().into())?;
        self.open.push(Unclosed {
            element,
            spelling: tag.name.map(Str::from),
            declared,
        });
        self.latest = None;
        Ok(())
    }

    /// `{uri}name`, or only the name if it is in no namespace.
    fn qualified(&self, [prefix, local]: [&str; 2], at: usize) -> Result<Str> {
        match self
            .namespaces
            .get(&Str::from(prefix))
            .and_then(|uris| uris.last())
        {
            Some(uri) if !uri.is_empty() => Str::concat(&["{", uri, "}", local]),
            _ if prefix.is_empty() => Ok(local.into()),
            _ => Err(self.fault(Problem::UnboundPrefix, at)),
        }
    }

    fn close(&mut self) -> Result<()> {
        self.store_text();
        if let Some(Unclosed {
            element, declared, ..
        }) = self.open.pop()
        {
            (self.listen)("end", element.clone().into())?;
            self.latest = Some(element);
            for prefix in declared {
                self.namespaces.get_mut(&prefix).and_then(Vec::pop);
                (self.listen)("end-ns", Value::None)?;
            }
        }
        Ok(())
    }

    /// A comment or an instruction.
    fn aside(&mut self, event: &'static str, element: Element, is_kept: bool) -> Result<()> {
        if is_kept {
            self.add_child(&element)?;
        }
        (self.listen)(event, element.into())
    }

    fn add_child(&mut self, child: &Element) -> Result<()> {
        self.store_text();
        self.latest = Some(child.clone());
        self.open
            .last()
            .map_or(Ok(()), |parent| parent.element.append(child))
    }

    fn add_text(&mut self, text: &str) -> Result<()> {
        meter::reserve(2 * (self.text.len() + text.len()))?;
        self.text.push_str(text);
        Ok(())
    }

    fn store_text(&mut self) {
        let slot = match (&self.latest, self.open.last()) {
            _ if self.text.is_empty() => return,
            (Some(sibling), _) => &sibling.tail,
            (None, Some(parent)) => &parent.element.text,
            (None, None) => return,
        };
        slot.replace(self.text.as_str().into());
        self.text.clear();
    }
}
