//! [`Composer`] turns events into a [`Document`]: a graph, in which an alias is one more edge and so
//! costs the same however much it stands for.

use foldhash::HashMap;
use libyaml_safer::EventData;

use super::events::Events;
use super::scalars::Tag;
use super::source::{Source, quoted};
use super::{COMPOSER_ERROR, MAX_DEPTH};
use crate::runtime::meter::Held;
use crate::runtime::prelude::*;

/// A position in [`Document::nodes`].
pub type NodeId = usize;

pub struct Document {
    pub source: Source,
    /// The first is the root.
    pub nodes: Vec<Node>,
    pub held: Held,
}

pub struct Node {
    pub tag: Tag,
    /// In bytes.
    pub start: usize,
    pub content: Content,
}

pub enum Content {
    Scalar(Str),
    Sequence(Vec<NodeId>),
    /// Keys and values in turn.
    Mapping(Vec<NodeId>),
}

impl Content {
    pub fn kind(&self) -> &'static str {
        match self {
            Content::Scalar(_) => "scalar",
            Content::Sequence(_) => "sequence",
            Content::Mapping(_) => "mapping",
        }
    }
}

pub struct Composer(Events);

impl Composer {
    pub fn new(source: Source) -> Result<Composer> {
        let mut events = Events::new(source)?;
        events.next(0)?;
        Ok(Composer(events))
    }

    pub fn only_document(mut self) -> Result<Option<Document>> {
        let Some(document) = self.next_document()? else {
            return Ok(None);
        };
        match self.0.next(0)? {
            (EventData::StreamEnd, _) => Ok(Some(document)),
            (_, at) => {
                let first = document.nodes.first().map(|root| root.start);
                let context = Some(("expected a single document in the stream", first));
                let problem = "but found another document";
                Err(document.source.error(&COMPOSER_ERROR, context, problem, at))
            }
        }
    }

    /// It must not be called again after `None` or an error.
    pub fn next_document(&mut self) -> Result<Option<Document>> {
        if self.0.next(0)?.0 == EventData::StreamEnd {
            return Ok(None);
        }
        let mut document = Document {
            source: self.0.source.clone(),
            nodes: Vec::new(),
            held: Held::default(),
        };
        let mut anchors = HashMap::default();
        let mut open: Vec<NodeId> = Vec::new();
        loop {
            let (event, start) = self.0.next(open.len())?;
            let opens = matches!(
                event,
                EventData::SequenceStart { .. } | EventData::MappingStart { .. }
            );
            let id = match event {
                EventData::DocumentEnd { .. } => return Ok(Some(document)),
                EventData::SequenceEnd | EventData::MappingEnd => {
                    open.pop();
                    continue;
                }
                event => document.add(event, start, &mut anchors)?,
            };
            if let Some(Content::Sequence(items) | Content::Mapping(items)) = open
                .last()
                .map(|&parent| &mut document.nodes[parent].content)
            {
                items.push(id);
            }
            open.extend(opens.then_some(id));
            if open.len() > MAX_DEPTH {
                return Err(meter::too_deep(""));
            }
        }
    }
}

impl Document {
    /// The node that an event starts or names.
    fn add(
        &mut self,
        event: EventData,
        start: usize,
        anchors: &mut HashMap<String, NodeId>,
    ) -> Result<NodeId> {
        self.held.grow(2 * size_of::<NodeId>())?;
        let (anchor, tag, usual, content) = match event {
            EventData::Alias { anchor } => {
                return anchors.get(&anchor).copied().ok_or_else(|| {
                    let problem = format!("found undefined alias {}", quoted(&anchor));
                    self.source.error(&COMPOSER_ERROR, None, &problem, start)
                });
            }
            EventData::Scalar {
                anchor,
                tag,
                value,
                plain_implicit,
                ..
            } => {
                meter::charge(value.len() / 8)?;
                let usual = if plain_implicit || tag.as_deref() == Some("!") {
                    Tag::of_plain(&value)
                } else {
                    Tag::Str
                };
                (anchor, tag, usual, Content::Scalar(value.as_str().into()))
            }
            EventData::SequenceStart { anchor, tag, .. } => {
                (anchor, tag, Tag::Seq, Content::Sequence(Vec::new()))
            }
            EventData::MappingStart { anchor, tag, .. } => {
                (anchor, tag, Tag::Map, Content::Mapping(Vec::new()))
            }
            _ => {
                return Err(self
                    .source
                    .error(&COMPOSER_ERROR, None, "expected a node", start));
            }
        };
        let id = self.nodes.len();
        self.held.grow(2 * size_of::<Node>())?;
        if let Some(anchor) = anchor {
            if let Some(&first) = anchors.get(&anchor) {
                let doing = format!(
                    "found duplicate anchor {}; first occurrence",
                    quoted(&anchor)
                );
                let context = Some((&*doing, Some(self.nodes[first].start)));
                return Err(self.source.error(
                    &COMPOSER_ERROR,
                    context,
                    "second occurrence",
                    start,
                ));
            }
            self.held.grow(64 + anchor.len())?;
            anchors.insert(anchor, id);
        }
        let tag = tag
            .filter(|tag| tag != "!")
            .map_or(usual, |tag| Tag::named(&tag));
        self.nodes.push(Node {
            tag,
            start,
            content,
        });
        Ok(id)
    }
}
