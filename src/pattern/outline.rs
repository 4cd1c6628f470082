//! What a [`Pattern`] can match, on any subject. The grade follows paths through `re` with it.
//!
//! An answer to `may_...` errs towards yes, and every other towards no.

use super::Pattern;
use super::tree::{Anchor, Node};

impl Node {
    fn children(&self) -> Vec<&Self> {
        match self {
            Self::Sequence(items) | Self::Choice(items) => items.iter().collect(),
            Self::Capture { body, .. }
            | Self::Repeat { body, .. }
            | Self::Atomic(body)
            | Self::Look { body, .. } => vec![body],
            Self::Conditional { yes, no, .. } => vec![yes, no],
            _ => Vec::new(),
        }
    }

    /// What a group holds, and whether it takes part in every match.
    fn group(&self, wanted: usize) -> Option<(&Self, bool)> {
        let is_sure = match self {
            _ if wanted == 0 => return Some((self, true)),
            Self::Capture { group, body } if *group == wanted => return Some((body, true)),
            Self::Repeat { repeat, .. } => repeat.min > 0,
            other => matches!(
                other,
                Self::Sequence(_) | Self::Capture { .. } | Self::Atomic(_)
            ),
        };
        let (found, is_always) = self
            .children()
            .into_iter()
            .find_map(|child| child.group(wanted))?;
        Some((found, is_always && is_sure))
    }

    fn may_take(&self, c: char) -> bool {
        match self {
            Self::Char(own) => *own == c,
            Self::Class(class) => class.contains(c),
            Self::Backreference { .. } => true,
            Self::Look { .. } => false,
            _ => self.children().into_iter().any(|child| child.may_take(c)),
        }
    }

    /// Whether it may match a run of one character, or nothing.
    fn may_take_only(&self, c: char) -> bool {
        let mut children = self.children().into_iter();
        match self {
            Self::Char(_) | Self::Class(_) => self.may_take(c),
            Self::Look { .. } => true,
            Self::Repeat { repeat, .. } if repeat.min == 0 => true,
            Self::Choice(_) | Self::Conditional { .. } => {
                children.any(|child| child.may_take_only(c))
            }
            _ => children.all(|child| child.may_take_only(c)),
        }
    }

    /// Whether it matches, and takes this character, wherever the character stands.
    fn always_takes(&self, c: char) -> bool {
        match self {
            Self::Char(_) | Self::Class(_) => self.may_take(c),
            Self::Sequence(items) if let [only] = &items[..] => only.always_takes(c),
            Self::Capture { body, .. } => body.always_takes(c),
            // After an empty match, the search tries for a longer one at the same place.
            Self::Choice(branches) => branches.iter().any(|branch| branch.always_takes(c)),
            Self::Repeat { repeat, body } => {
                repeat.min <= 1
                    && repeat.max >= 1
                    && body.width(&[]).min > 0
                    && body.always_takes(c)
            }
            _ => false,
        }
    }

    fn items(&self) -> &[Self] {
        match self {
            Self::Sequence(items) => items,
            only => std::slice::from_ref(only),
        }
    }
}

/// Some items of a pattern, in a row.
#[derive(Clone, Copy)]
pub struct Stretch<'p>(&'p [Node]);

impl Stretch<'_> {
    pub fn may_hold(self, c: char) -> bool {
        self.0.iter().any(|item| item.may_take(c))
    }

    /// Whether it may be one or two of a character, and nothing else.
    pub fn may_be_only(self, c: char) -> bool {
        self.may_hold(c) && self.least() <= 2 && self.0.iter().all(|item| item.may_take_only(c))
    }

    /// Whether a text has a character for each item that needs one.
    pub fn may_be_in(self, text: &str) -> bool {
        let is_met = |item: &Node| item.width(&[]).min == 0 || text.contains(|c| item.may_take(c));
        self.0.iter().all(is_met)
    }

    pub fn may_be_empty(self) -> bool {
        self.least() == 0
    }

    fn least(self) -> usize {
        let widths = self.0.iter().map(|item| item.width(&[]).min);
        widths.fold(0, usize::saturating_add)
    }

    /// The stretches between the places where it spells out a character.
    pub fn split(self, c: char) -> impl Iterator<Item = Self> {
        let is_separator = move |item: &Node| matches!(item, Node::Char(own) if *own == c);
        self.0.split(is_separator).map(Self)
    }

    /// The text that it is sure to end with, and whether that is all of it.
    pub fn ending(self) -> (String, bool) {
        let mut ending = Vec::new();
        let is_all = self.0.iter().rev().all(|item| match item {
            Node::Char(c) => {
                ending.push(*c);
                true
            }
            _ => matches!(item, Node::Anchor(_) | Node::Look { .. }),
        });
        (ending.into_iter().rev().collect(), is_all)
    }
}

fn is_end(node: &Node) -> bool {
    matches!(node, Node::Anchor(Anchor::TextEnd | Anchor::LastLineEnd))
}

impl Pattern {
    /// What a group holds. Group 0 is the whole match.
    pub fn stretch(&self, group: usize) -> Option<Stretch<'_>> {
        Some(Stretch(self.syntax.root.group(group)?.0.items()))
    }

    /// What stands before and after a group that is in no other part of the pattern.
    pub fn around(&self, group: usize) -> Option<[Stretch<'_>; 2]> {
        let items = self.syntax.root.items();
        let is_group =
            |item: &Node| matches!(item, Node::Capture { group: own, .. } if *own == group);
        let at = items.iter().position(is_group)?;
        Some([&items[..at], &items[at + 1..]].map(Stretch))
    }

    /// Whether a match may leave a group out.
    pub fn may_skip(&self, group: usize) -> bool {
        !matches!(self.syntax.root.group(group), Some((_, true)))
    }

    /// Whether a search for all matches leaves no such character between them.
    pub fn takes_every(&self, c: char) -> bool {
        self.syntax.root.always_takes(c)
    }

    /// Whether every match starts where the subject does.
    pub fn is_at_the_start(&self) -> bool {
        matches!(
            self.syntax.root.items().first(),
            Some(Node::Anchor(Anchor::TextStart))
        )
    }

    /// Whether every match ends where the subject does, or before its final newline.
    pub fn is_at_the_end(&self) -> bool {
        self.syntax.root.items().last().is_some_and(is_end)
    }

    /// The one text that it matches, if so, with whether that must be at the start and at the end.
    pub fn as_literal(&self) -> Option<(bool, String, bool)> {
        let mut items = self.syntax.root.items();
        let is_at_start = self.is_at_the_start();
        items = &items[usize::from(is_at_start)..items.len() - usize::from(self.is_at_the_end())];
        let characters = items.iter().map(|item| match item {
            Node::Char(c) if *c != '\n' => Some(*c),
            _ => None,
        });
        let text: String = characters.collect::<Option<_>>()?;
        (!text.is_empty()).then(|| (is_at_start, text, self.is_at_the_end()))
    }
}
