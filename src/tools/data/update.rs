//! Compares a new collection with the old one, so that only what differs is written.
//!
//! To make `{a: 1, b: [x, y]}` into `{a: 1, b: [y, z]}`, `a` and `y` are left as they are, with their comments,
//! `x` is removed and `z` is added. Items that changed are matched by name, so from `[a, b]` to `[b>=2]` it is `a`
//! that goes, and `b` keeps its comment.

use std::time::{Duration, Instant};

use foldhash::HashSet;
use similar::DiffTag;

use super::change::Editor;
use super::lookup::Entries;
use super::sheet::{Addition, Alteration};
use super::tree::{Node, Shape, Step};
use super::values::{canonical, same, shown_keys};
use crate::base::{Value, hunks};
use crate::tools::Result;

/// After this, two lists are matched more coarsely.
const MATCHING_TIME: Duration = Duration::from_secs(1);

impl Editor<'_, '_> {
    /// Makes `node` hold `new`, whose keys and dates take the types that they have in the file.
    pub(super) fn update<'t>(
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

    /// A member that moves is written anew, so comments among these may be lost or end up beside another.
    fn warn_of_move(&mut self, trail: &[Step], node: &Node) {
        let end = (node.members().iter()).fold(node.span.end, |end, it| end.max(it.node.span.end));
        let text = &self.sheet.text[node.span.start..end];
        let has_comments = [" #", "\n#", "\t#", " //", "\t//", " /*"]
            .iter()
            .any(|it| text.contains(it));
        if has_comments {
            let keys = shown_keys(trail.iter().map(|step| &step.key));
            self.warnings.push(format!(
                "the order in {keys} changed, and comments do not move with their members; check the diff"
            ));
        }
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
        if !has_merges && !places.iter().flatten().is_sorted() {
            self.warn_of_move(trail, node);
            return Ok(false);
        }
        if kept.is_empty() && !node.members().is_empty() {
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
        let old = node.members().iter().map(|it| Ok(it.node.value(tally)?));
        let old = old.collect::<Result<Vec<_>>>()?;
        let deadline = Instant::now() + MATCHING_TIME;
        let deadline = tally
            .budget
            .deadline()
            .map_or(deadline, |end| end.min(deadline));
        let mut matches = Vec::new();
        let (mut from, mut to) = (0, 0);
        let equal = matching(&old, items, canonical, deadline);
        let [had, has] = [&*old, &*items].map(|all| HashSet::from_iter(all.iter().map(canonical)));
        if had.intersection(&has).count() > equal.len() {
            self.warn_of_move(trail, node);
        }
        for (old_end, new_end) in equal.into_iter().chain([(old.len(), items.len())]) {
            let alike = matching(&old[from..old_end], &items[to..new_end], name, deadline);
            matches.extend(alike.into_iter().map(|(old, new)| (from + old, to + new)));
            matches.push((old_end, new_end));
            (from, to) = (old_end + 1, new_end + 1);
        }
        let mut change = Alteration::of(node);
        (from, to) = (0, 0);
        // Between two matches, old and new items pair up as far as they go.
        for (old_end, new_end) in matches {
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

/// The places of the items that two lists share, when each stands for its `mark`.
fn matching(
    old: &[Value],
    new: &[Value],
    mark: fn(&Value) -> Vec<u8>,
    deadline: Instant,
) -> Vec<(usize, usize)> {
    let [old, new] = [old, new].map(|items| Vec::from_iter(items.iter().map(mark)));
    let [old, new] = [&old, &new].map(|all| Vec::from_iter(all.iter().map(Vec::as_slice)));
    let steps = hunks::compare(&old, &new, deadline).into_iter();
    (steps.map(|step| step.as_tag_tuple()))
        .filter(|(tag, ..)| *tag == DiffTag::Equal)
        .flat_map(|(_, old, new)| old.zip(new))
        .collect()
}

/// What an item is still known by after a change: `numpy` for `numpy>=2`, and for a dict the name of its first value.
fn name(item: &Value) -> Vec<u8> {
    match item {
        Value::Str(text) => {
            let mut parts = text.split(['<', '>', '=', '!', '~', '@', ':', '[', ';']);
            parts
                .find(|part| !part.is_empty())
                .unwrap_or_default()
                .trim()
                .into()
        }
        Value::Dict(pairs) if !pairs.is_empty() => name(&pairs[0].1),
        _ => canonical(item),
    }
}
