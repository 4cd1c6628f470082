//! [`construct`] makes the values of a [`Document`].
//!
//! A container is made empty and filled later, in its turn. So `&a [*a]` holds itself, nothing recurses
//! but merges, and of two faults the one that PyYAML reports is met first.

use std::collections::VecDeque;

use super::compose::{Content, Document, NodeId};
use super::scalars::{self, Tag};
use super::source::quoted;
use super::{CONSTRUCTOR_ERROR, unsupported};
use crate::runtime::prelude::*;

/// Which tags mean something.
#[derive(Clone, Copy, PartialEq)]
pub enum Schema {
    /// None: every scalar is a string.
    Text,
    Safe,
    /// Also those of Python's own types, of which only tuples are made here.
    Python,
}

pub fn construct(vm: &mut Vm, document: Document, schema: Schema) -> Result<Value> {
    let mut constructor = Constructor {
        made: vec![None; document.nodes.len()],
        document,
        schema,
        unfilled: VecDeque::new(),
    };
    let root = constructor.value(vm, 0)?;
    while let Some((id, container)) = constructor.unfilled.pop_front() {
        constructor.fill(vm, id, &container)?;
    }
    Ok(root)
}

struct Constructor {
    document: Document,
    schema: Schema,
    made: Vec<Option<Value>>,
    unfilled: VecDeque<(NodeId, Value)>,
}

const IN_MAPPING: &str = "while constructing a mapping";

impl Constructor {
    /// `within` is what is being done, and to which node.
    fn error(&self, within: Option<(&str, NodeId)>, problem: &str, id: NodeId) -> Error {
        let Document { source, nodes, .. } = &self.document;
        let context = within.map(|(doing, outer)| (doing, Some(nodes[outer].start)));
        source.error(&CONSTRUCTOR_ERROR, context, problem, nodes[id].start)
    }

    fn mismatch(&self, within: Option<(&str, NodeId)>, expected: &str, id: NodeId) -> Error {
        let found = self.document.nodes[id].content.kind();
        self.error(
            within,
            &format!("expected {expected}, but found {found}"),
            id,
        )
    }

    fn value(&mut self, vm: &mut Vm, id: NodeId) -> Result<Value> {
        meter::charge(1)?;
        if let Some(value) = &self.made[id] {
            return Ok(value.clone());
        }
        let node = &self.document.nodes[id];
        let value: Value = match (&node.tag, &node.content, self.schema) {
            (_, Content::Scalar(text), Schema::Text) => text.into(),
            (_, Content::Sequence(_), Schema::Text) => List::new().into(),
            (_, Content::Mapping(_), Schema::Text) | (Tag::Map, ..) => Dict::new().into(),
            (Tag::Seq | Tag::Omap | Tag::Pairs, ..) => List::new().into(),
            (Tag::Set, ..) => Set::new(Table::new(), false).into(),
            (Tag::Tuple, _, Schema::Python) => {
                let _nested = meter::nest("")?;
                let items = self.items(id)?.into_iter().map(|item| self.value(vm, item));
                Value::tuple(items.collect::<Result<Vec<_>>>()?)
            }
            (Tag::Other(tag), _, Schema::Python) if tag.contains(":python/") => {
                return Err(unsupported(format!(
                    "yaml loads only plain data here, and so not the tag {}",
                    quoted(tag)
                )));
            }
            (tag @ (Tag::Other(_) | Tag::Tuple | Tag::Merge | Tag::Value), ..) => {
                let tag = quoted(&tag.full_name());
                let problem = format!("could not determine a constructor for the tag {tag}");
                return Err(self.error(None, &problem, id));
            }
            (tag, Content::Scalar(text), _) => scalars::value(vm, tag, text)?,
            _ => return Err(self.mismatch(None, "a scalar node", id)),
        };
        if matches!(value, Value::List(_) | Value::Dict(_) | Value::Set(_)) {
            self.unfilled.push_back((id, value.clone()));
        }
        self.made[id] = Some(value.clone());
        Ok(value)
    }

    fn items(&self, id: NodeId) -> Result<Vec<NodeId>> {
        match &self.document.nodes[id].content {
            Content::Sequence(items) => meter::charge(items.len()).map(|()| items.clone()),
            _ => Err(self.mismatch(None, "a sequence node", id)),
        }
    }

    fn fill(&mut self, vm: &mut Vm, id: NodeId, container: &Value) -> Result<()> {
        if let Value::List(list) = container {
            let doing = match self.document.nodes[id].tag {
                _ if self.schema == Schema::Text => None,
                Tag::Omap => Some("while constructing an ordered map"),
                Tag::Pairs => Some("while constructing pairs"),
                _ => None,
            };
            return self.items(id)?.into_iter().try_for_each(|item| {
                list.push(match doing {
                    Some(doing) => self.pair(vm, (doing, id), item)?,
                    None => self.value(vm, item)?,
                })
            });
        }
        let Some(entries) = self.entries(id)? else {
            return Err(self.mismatch(None, "a mapping node", id));
        };
        for &[key_id, value_id] in entries.as_chunks().0 {
            let key = self.value(vm, key_id)?;
            if matches!(key, Value::List(_) | Value::Dict(_) | Value::Set(_)) {
                return Err(self.error(Some((IN_MAPPING, id)), "found unhashable key", key_id));
            }
            let value = self.value(vm, value_id)?;
            match container {
                Value::Set(set) => set.add(key)?,
                _ => vm.set_item(container, &key, value)?,
            }
        }
        Ok(())
    }

    /// An item of `!!omap` or `!!pairs`.
    fn pair(&mut self, vm: &mut Vm, within: (&str, NodeId), id: NodeId) -> Result<Value> {
        let Content::Mapping(entries) = &self.document.nodes[id].content else {
            return Err(self.mismatch(Some(within), "a mapping of length 1", id));
        };
        let &[key, value] = &entries[..] else {
            let count = entries.len() / 2;
            let problem = format!("expected a single mapping item, but found {count} items");
            return Err(self.error(Some(within), &problem, id));
        };
        Ok((self.value(vm, key)?, self.value(vm, value)?).into())
    }

    /// The keys and values of a mapping, after those that its `<<` keys bring. Of equal keys the last wins.
    fn entries(&mut self, id: NodeId) -> Result<Option<Vec<NodeId>>> {
        let _nested = meter::nest("")?;
        let Content::Mapping(written) = &self.document.nodes[id].content else {
            return Ok(None);
        };
        meter::charge(1 + written.len())?;
        let written = written.clone();
        if self.schema == Schema::Text {
            return Ok(Some(written));
        }
        let (mut own, mut merges) = (Vec::new(), Vec::new());
        for &[key, value] in written.as_chunks().0 {
            match &mut self.document.nodes[key].tag {
                Tag::Merge => merges.push(value),
                tag => {
                    // `=` is refused as a value, but is an ordinary key.
                    if *tag == Tag::Value {
                        *tag = Tag::Str;
                    }
                    own.extend([key, value]);
                }
            }
        }
        if merges.is_empty() {
            return Ok(Some(own));
        }
        // A mapping that merges itself finds no `<<` the second time.
        self.document.nodes[id].content = Content::Mapping(own.clone());
        let mut all = Vec::new();
        for merge in merges {
            let (mappings, expected) = match &self.document.nodes[merge].content {
                Content::Sequence(_) => (self.items(merge)?, "a mapping for merging"),
                _ => (vec![merge], "a mapping or list of mappings for merging"),
            };
            for mapping in mappings.into_iter().rev() {
                let Some(entries) = self.entries(mapping)? else {
                    return Err(self.mismatch(Some((IN_MAPPING, id)), expected, mapping));
                };
                // Merges of merges double at each level. They are kept, copied and grown into.
                self.document.held.grow(4 * size_of_val(&entries[..]))?;
                all.extend(entries);
            }
        }
        all.extend(own);
        self.document.nodes[id].content = Content::Mapping(all.clone());
        Ok(Some(all))
    }
}
