//! [`Editor`] turns `set_key` and `delete_key` into the fewest splices, and says what the document should then hold.

use foldhash::HashSet;

use super::DataFormat;
use super::lookup::Walk;
use super::sheet::{Addition, Alteration, Notation, Sheet};
use super::tree::{Form, Node, Shape, Step};
use super::values::{each_scalar, is_collection, same, shown, shown_keys};
use crate::base::{ToolError, Value};
use crate::tools::Result;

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
        self.ensure_unshared(&walk.trail, keys)?;
        let is_vacant = node.span.is_empty() || self.format == DataFormat::Yaml;
        let old = part(&mut meant, &walk.trail);
        match (old, &keys[depth]) {
            (old @ Value::None, _) if is_vacant => {
                *old = nested(keys, depth, new)?;
                self.notation.replace(self.sheet, &walk.trail, node, old)?;
            }
            (Value::Dict(pairs), key) => {
                let new = nested(keys, depth + 1, new)?;
                pairs.push((key.clone(), new.clone()));
                self.append(&walk.trail, node, Some(key.clone()), new)?;
            }
            (Value::List(items), key) if *key == items.len().into() => {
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
            && self.twins(last)?.iter().filter(|it| **it).count() > 1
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

    pub(super) fn alter(&mut self, trail: &[Step], node: &Node, change: Alteration) -> Result<()> {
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
