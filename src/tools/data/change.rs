//! [`Editor`] turns `set_key` and `delete_key` into the fewest splices, and says what the document should then hold.
//!
//! A new collection is compared with the old one. To make `{a: 1, b: [x, y]}` into `{a: 1, b: [y, z]}`, `a` and `y` are
//! left as they are written, with their comments, `x` is removed and `z` is added.

use std::time::{Duration, Instant};

use foldhash::HashSet;
use similar::DiffTag;

use super::DataFormat;
use super::lookup::{Entries, Walk};
use super::sheet::{Addition, Alteration, Notation, Sheet};
use super::tree::{Form, Node, Shape, Step};
use super::values::{canonical, each_scalar, is_collection, same, shown, shown_keys};
use crate::base::{ToolError, Value, hunks};
use crate::tools::Result;

/// After this, two lists are matched more coarsely.
const MATCHING_TIME: Duration = Duration::from_secs(1);

pub struct Editor<'e, 'a> {
    pub format: DataFormat,
    pub notation: &'e dyn Notation,
    pub sheet: &'e mut Sheet<'a>,
    pub warnings: &'e mut Vec<String>,
}

impl Editor<'_, '_> {
    /// Gives the value that the document is meant to have.
    pub fn set(&mut self, root: &Node, keys: &[Value], mut new: Value) -> Result<Value> {
        let (text, tally) = (self.sheet.text, self.sheet.tally);
        let mut walk = Walk::new(text, root, keys, tally)?;
        let mut meant = root.value(tally)?;
        if walk.trail.len() == keys.len() {
            let old = part(&mut meant, &walk.trail);
            restore_dates(old, &mut new);
            if same(old, &new) && is_in_order(old, &new) {
                return Ok(meant);
            }
            match walk.trail.pop_if(|last| last.index.is_none()) {
                // A key that a merge brings is overridden.
                Some(step) => {
                    self.ensure_unshared(&walk.trail, keys)?;
                    self.append(
                        &walk.trail,
                        step.parent,
                        Some(step.key.clone()),
                        new.clone(),
                    )?;
                    walk.trail.push(step);
                }
                None => {
                    self.ensure_unshared(&walk.trail[..keys.len().saturating_sub(1)], keys)?;
                    self.warn_of_twins(&walk.trail, keys)?;
                    let node = walk.reached();
                    self.update(&mut walk.trail, node, &mut new)?;
                }
            }
            *part(&mut meant, &walk.trail) = new;
            return Ok(meant);
        }
        let (node, depth) = (walk.reached(), walk.trail.len());
        let is_vacant = node.span.is_empty() || self.format == DataFormat::Yaml;
        let old = part(&mut meant, &walk.trail);
        match (old, &keys[depth]) {
            (old @ Value::None, _) if is_vacant => {
                self.ensure_unshared(&walk.trail, keys)?;
                *old = nested(keys, depth, new)?;
                self.notation.replace(self.sheet, &walk.trail, node, old)?;
            }
            (Value::Dict(pairs), key) => {
                self.ensure_unshared(&walk.trail, keys)?;
                let new = nested(keys, depth + 1, new)?;
                pairs.push((key.clone(), new.clone()));
                self.append(&walk.trail, node, Some(key.clone()), new)?;
            }
            (Value::List(items), key) if *key == items.len().into() => {
                self.ensure_unshared(&walk.trail, keys)?;
                let new = nested(keys, depth + 1, new)?;
                items.push(new.clone());
                self.append(&walk.trail, node, None, new)?;
            }
            (Value::List(items), _) => {
                let note = format!("to append, use the index {}", items.len());
                return Err(walk.missing(keys, tally)?.with_note(note));
            }
            _ => return Err(walk.missing(keys, tally)?),
        }
        Ok(meant)
    }

    /// Gives the value that the document is meant to have. There is at least one key.
    pub fn delete(&mut self, root: &Node, keys: &[Value]) -> Result<Value> {
        let tally = self.sheet.tally;
        let walk = Walk::new(self.sheet.text, root, keys, tally)?;
        walk.found(keys, tally)?;
        let (trail, last) = (&walk.trail[..keys.len() - 1], &walk.trail[keys.len() - 1]);
        self.ensure_unshared(trail, keys)?;
        let Some(index) = last.index else {
            return Err(self.shared(keys, last.member.start));
        };
        let (mut meant, mut change) = (root.value(tally)?, Alteration::of(last.parent));
        match part(&mut meant, trail) {
            Value::List(items) => {
                items.remove(index);
                change.removed[index] = true;
            }
            Value::Dict(pairs) => {
                pairs.retain(|(key, _)| !same(key, &last.key));
                change.removed = self.twins(last)?;
            }
            _ => {}
        }
        self.notation
            .alter(self.sheet, trail, last.parent, &change)?;
        Ok(meant)
    }

    /// Fails if the trail goes through an alias or a merge, to text that is another place's.
    fn ensure_unshared(&self, trail: &[Step], keys: &[Value]) -> Result<()> {
        for (depth, Step { member, index, .. }) in trail.iter().enumerate() {
            match &member.node.shape {
                _ if index.is_none() => return Err(self.shared(&keys[..=depth], member.start)),
                Shape::Alias(target) => return Err(self.shared(&keys[..=depth], target.span.start)),
                _ => {}
            }
        }
        Ok(())
    }

    fn shared(&self, keys: &[Value], at: usize) -> ToolError {
        let (keys, line) = (
            shown_keys(keys),
            self.sheet.text[..at].matches('\n').count() + 1,
        );
        ToolError::value(format!(
            "{keys} comes from line {line} through an alias, so a change in it would show in other places\n\
             to change only this place, set a whole value that holds it; to change them all, use edit_file"
        ))
        .with_code("shared-key")
    }

    /// Which members of a map have the key of this step.
    fn twins(&self, step: &Step) -> Result<Vec<bool>> {
        let keys = step
            .parent
            .members()
            .iter()
            .map(|member| member.key.as_ref());
        keys.map(|key| match key {
            Some(key) => Ok(same(&key.value(self.sheet.tally)?, &step.key)),
            None => Ok(false),
        })
        .collect()
    }

    fn warn_of_twins(&mut self, trail: &[Step], keys: &[Value]) -> Result<()> {
        if let Some(last) = trail.last()
            && self
                .twins(last)?
                .into_iter()
                .filter(|is_twin| *is_twin)
                .count()
                > 1
        {
            let keys = shown_keys(keys);
            self.warnings.push(format!(
                "{keys} is written more than once, and only the last, which counts, was changed"
            ));
        }
        Ok(())
    }

    fn append(
        &mut self,
        trail: &[Step],
        node: &Node,
        key: Option<Value>,
        value: Value,
    ) -> Result<()> {
        let mut change = Alteration::of(node);
        let before = change.removed.len();
        change.added.push(Addition { before, key, value });
        self.alter(trail, node, change)
    }

    fn alter(&mut self, trail: &[Step], node: &Node, change: Alteration) -> Result<()> {
        if change.added.is_empty() && !change.removed.contains(&true) {
            return Ok(());
        }
        let is_bare = node.form == Form::Inline
            && node.members().is_empty()
            && self.sheet.text[node.content + 1..node.span.end - 1]
                .trim()
                .is_empty();
        if !is_bare {
            return self.notation.alter(self.sheet, trail, node, &change);
        }
        let added = change.added.into_iter();
        let new = match node.is_map() {
            true => Value::Dict(
                added
                    .map(|it| (it.key.unwrap_or_default(), it.value))
                    .collect(),
            ),
            false => Value::List(added.map(|it| it.value).collect()),
        };
        self.notation.replace(self.sheet, trail, node, &new)
    }

    /// Makes `node` hold `new`, whose keys and dates take the types that they have in the file.
    fn update<'t>(
        &mut self,
        trail: &mut Vec<Step<'t>>,
        node: &'t Node,
        new: &mut Value,
    ) -> Result<()> {
        if let (Shape::Scalar(Value::Opaque(_)), Value::Str(text)) = (&node.shape, &*new)
            && self.notation.is_date(text)
        {
            *new = Value::Opaque(text.clone());
        }
        let can_alter = self.notation.can_alter(trail, node, new);
        let is_done = match (&node.shape, &mut *new) {
            (Shape::Map(_), Value::Dict(pairs)) if can_alter => {
                self.update_map(trail, node, pairs)?
            }
            (Shape::List(_), Value::List(items)) if can_alter => {
                self.update_list(trail, node, items)?
            }
            (_, new) => same(&node.value(self.sheet.tally)?, new),
        };
        match is_done {
            true => Ok(()),
            false => self.notation.replace(self.sheet, trail, node, new),
        }
    }

    fn descend<'t>(
        &mut self,
        trail: &mut Vec<Step<'t>>,
        step: Step<'t>,
        new: &mut Value,
    ) -> Result<()> {
        let member = step.member;
        trail.push(step);
        self.update(trail, &member.node, new)?;
        trail.pop();
        Ok(())
    }

    /// Does nothing and gives false if the map must be written anew: if no key stays, if their order
    /// changes, or if one that a merge brings is to go.
    fn update_map<'t>(
        &mut self,
        trail: &mut Vec<Step<'t>>,
        node: &'t Node,
        pairs: &mut [(Value, Value)],
    ) -> Result<bool> {
        let tally = self.sheet.tally;
        let entries = Entries::of(self.sheet.text, node, tally)?;
        let places = Vec::from_iter(pairs.iter().map(|(key, _)| entries.place(key)));
        let kept = HashSet::from_iter(places.iter().flatten().copied());
        let has_merges = node.members().iter().any(|member| member.is_merge);
        let merged = node
            .members()
            .iter()
            .filter(|it| it.is_merge)
            .flat_map(|it| it.merged());
        for map in merged {
            let is_kept = |step: &Step| {
                entries
                    .place(&step.key)
                    .is_some_and(|place| kept.contains(&place))
            };
            if !map.entries(tally)?.iter().all(is_kept) {
                return Ok(false);
            }
        }
        if kept.is_empty() && !node.members().is_empty()
            || !has_merges && !places.iter().flatten().is_sorted()
        {
            return Ok(false);
        }
        let mut change = Alteration::of(node);
        for (member, is_removed) in node.members().iter().zip(&mut change.removed) {
            if let Some(key) = member.key.as_ref().filter(|_| !member.is_merge) {
                *is_removed = entries
                    .place(&key.value(tally)?)
                    .is_none_or(|place| !kept.contains(&place));
            }
        }
        let mut before = if has_merges { change.removed.len() } else { 0 };
        for ((key, value), place) in pairs.iter_mut().zip(places) {
            if let Some(step) = place.map(|place| &entries.steps[place]) {
                key.clone_from(&step.key);
                match step.index {
                    Some(index) if !self.notation.can_replace(&step.member.node, value) => {
                        change.removed[index] = true
                    }
                    Some(index) => {
                        before = before.max(index + 1);
                        self.descend(trail, step.clone(), value)?;
                        continue;
                    }
                    None if same(&step.member.node.value(tally)?, value) => continue,
                    None => {}
                }
            }
            let (key, value) = (Some(key.clone()), value.clone());
            change.added.push(Addition { before, key, value });
        }
        self.alter(trail, node, change).map(|()| true)
    }

    /// Does nothing and gives false if the list must be written anew.
    fn update_list<'t>(
        &mut self,
        trail: &mut Vec<Step<'t>>,
        node: &'t Node,
        items: &mut [Value],
    ) -> Result<bool> {
        if items.is_empty() && !node.members().is_empty() {
            return Ok(false);
        }
        let tally = self.sheet.tally;
        let old = node
            .members()
            .iter()
            .map(|it| Ok(canonical(&it.node.value(tally)?)));
        let (old, new) = (
            old.collect::<Result<Vec<_>>>()?,
            Vec::from_iter(items.iter().map(canonical)),
        );
        let [old, new] = [&old, &new].map(|all| Vec::from_iter(all.iter().map(Vec::as_slice)));
        let deadline = Instant::now() + MATCHING_TIME;
        let deadline = tally
            .budget
            .deadline()
            .map_or(deadline, |end| end.min(deadline));
        let mut change = Alteration::of(node);
        let (mut from, mut to) = (0, 0);
        let steps = hunks::compare(&old, &new, deadline)
            .into_iter()
            .map(|step| step.as_tag_tuple());
        let matches = steps
            .filter(|(tag, ..)| *tag == DiffTag::Equal)
            .flat_map(|(_, old, new)| old.zip(new));
        // Between two matches, old and new items pair up as far as they go.
        for (old_end, new_end) in matches.chain([(old.len(), new.len())]) {
            let paired = (old_end - from).min(new_end - to);
            for offset in 0..paired {
                self.descend(trail, node.item(from + offset), &mut items[to + offset])?;
            }
            change.removed[from + paired..old_end].fill(true);
            change
                .added
                .extend(items[to + paired..new_end].iter().map(|value| Addition {
                    before: old_end,
                    key: None,
                    value: value.clone(),
                }));
            if let Some(item) = items.get_mut(new_end) {
                self.descend(trail, node.item(old_end), item)?;
            }
            (from, to) = (old_end + 1, new_end + 1);
        }
        self.alter(trail, node, change).map(|()| true)
    }
}

/// Whether two equal values also have their keys in the same order.
fn is_in_order(old: &Value, new: &Value) -> bool {
    let mut pairs = old.parts().zip(new.parts());
    pairs.all(|(old, new)| {
        if is_collection(old) {
            is_in_order(old, new)
        } else {
            same(old, new)
        }
    })
}

/// The part of a document's value that a trail leads to.
fn part<'v>(value: &'v mut Value, trail: &[Step]) -> &'v mut Value {
    trail.iter().fold(value, |value, step| {
        let place = match &*value {
            Value::Dict(pairs) => pairs.iter().position(|(key, _)| same(key, &step.key)),
            _ => step.index,
        };
        match (value, place) {
            (Value::Dict(pairs), Some(place)) => &mut pairs[place].1,
            (Value::List(items), Some(place)) => &mut items[place],
            (value, _) => value,
        }
    })
}

/// A value inside the missing parents that the keys from `depth` on name.
fn nested(keys: &[Value], depth: usize, value: Value) -> Result<Value> {
    (depth..keys.len()).rev().try_fold(value, |value, at| match &keys[at] {
        Value::Int(0) => Ok(Value::List(vec![value])),
        index @ Value::Int(_) => {
            let (place, index) = (shown_keys(&keys[..at]), shown(index));
            let message = format!("there is no list at {place}, so it has no index {index}; the index 0 would start one");
            Err(ToolError::raise("IndexError", message).with_code("no-key"))
        }
        key => Ok(Value::Dict(vec![(key.clone(), value)])),
    })
}

/// `get_key` gives a date as text. When that comes back it is a date again, wherever it was moved to.
fn restore_dates(old: &mut Value, new: &mut Value) {
    let mut dates = HashSet::default();
    each_scalar(old, &mut |scalar| {
        if let Value::Opaque(date) = scalar {
            dates.insert(date.clone());
        }
    });
    each_scalar(old, &mut |scalar| {
        if let Value::Str(text) = scalar {
            dates.remove(text);
        }
    });
    each_scalar(new, &mut |scalar| {
        if let Value::Str(text) = scalar
            && dates.contains(text)
        {
            *scalar = Value::Opaque(std::mem::take(text));
        }
    });
}
