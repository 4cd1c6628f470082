//! [`KeptClass`], and what else a [`Group`] can tell of its classes.

use std::collections::BTreeSet;

use super::{Content, Group, Item, Kind, Node};

/// A class that a later run makes again from its statement.
pub struct KeptClass<'g> {
    /// Its position among the group's functions.
    pub number: usize,
    /// The position of the member that has its name.
    pub member: usize,
    /// What the statement read: constants, and classes that come before this one.
    pub inputs: &'g [Item],
    /// The attributes to set once it is made, since they can change or have changed.
    pub state: Vec<(&'g str, &'g Item)>,
}

impl Node {
    /// The items that must exist before it does.
    pub(super) fn parts(&self) -> &[Item] {
        match self.kind {
            Kind::List | Kind::Set | Kind::Dict(_) | Kind::Deque(_) => &[],
            Kind::Class { inputs, .. } => &self.items[..inputs],
            Kind::Instance {
                is_hashed: false, ..
            } => &self.items[..1],
            _ => &self.items,
        }
    }
}

impl Group {
    /// Each comes after those that it needs.
    pub fn classes(&self) -> impl Iterator<Item = KeptClass<'_>> {
        self.nodes.iter().filter_map(|node| {
            let Kind::Class {
                number,
                name,
                inputs,
            } = &node.kind
            else {
                return None;
            };
            let (inputs, state) = node.items.split_at(*inputs);
            let state = state
                .chunks_exact(2)
                .filter_map(|pair| Some((self.text(&pair[0])?, &pair[1])));
            Some(KeptClass {
                number: *number,
                member: self
                    .members
                    .binary_search_by(|(own, _)| (**own).cmp(name))
                    .ok()?,
                inputs,
                state: state.collect(),
            })
        })
    }

    /// If it is a class, its name.
    pub fn class_name(&self, item: &Item) -> Option<&str> {
        match &self.node(item)?.kind {
            Kind::Class { name, .. } => Some(name),
            _ => None,
        }
    }

    /// Whether any of its values can be made only after its classes.
    pub fn waits_for_classes(&self) -> bool {
        let is_alias =
            |(name, item): &(String, Item)| self.class_name(item).is_some_and(|it| it != name);
        let holds_class = |node: &Node| {
            let inputs = if let Kind::Class { inputs, .. } = node.kind {
                inputs
            } else {
                0
            };
            node.items[inputs..]
                .iter()
                .any(|item| self.class_name(item).is_some())
        };
        !self.functions.is_empty()
            && (self.members.iter().any(is_alias) || self.nodes.iter().any(holds_class))
    }

    /// The members that are one of these, or hold one at any depth.
    pub fn holders(&self, members: &[usize]) -> impl Iterator<Item = usize> + use<'_> {
        let index = |item: &Item| match item.0 {
            Content::Node(index) => Some(index),
            _ => None,
        };
        let mut pending =
            Vec::from_iter(members.iter().filter_map(|&it| index(&self.members[it].1)));
        let (mut edges, mut found) = (Vec::new(), foldhash::HashSet::default());
        for (holder, node) in self
            .nodes
            .iter()
            .enumerate()
            .take_while(|_| !pending.is_empty())
        {
            edges.extend(
                node.items
                    .iter()
                    .filter_map(index)
                    .map(|held| (held, holder)),
            );
        }
        edges.sort_unstable();
        while let Some(node) = pending.pop() {
            if found.insert(node) {
                let from = &edges[edges.partition_point(|&(held, _)| held < node)..];
                pending.extend(
                    from.iter()
                        .take_while(|edge| edge.0 == node)
                        .map(|edge| edge.1),
                );
            }
        }
        (0..self.members.len())
            .filter(move |&it| index(&self.members[it].1).is_some_and(|it| found.contains(&it)))
    }

    /// The names of its instances' attributes and of its named tuples' fields.
    pub fn attribute_names(&self) -> BTreeSet<&str> {
        let names = self.nodes.iter().flat_map(|node| match node.kind {
            Kind::Instance { .. } => node.items[1..].iter().step_by(2),
            Kind::Shape(fields) => node.items[1..=fields].iter().step_by(1),
            _ => node.items[..0].iter().step_by(1),
        });
        names.filter_map(|item| self.text(item)).collect()
    }

    fn text<'g>(&'g self, item: &'g Item) -> Option<&'g str> {
        match (&item.0, self.node(item).map(|node| &node.kind)) {
            (Content::Text(text), _) => Some(text),
            (_, Some(Kind::Str(text))) => Some(text),
            _ => None,
        }
    }
}
