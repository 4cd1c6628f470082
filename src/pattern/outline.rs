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

    /// A group, and whether it takes part in every match.
    fn group(&self, wanted: usize) -> Option<(&Self, bool)> {
        let is_sure = match self {
            _ if wanted == 0 => return Some((self, true)),
            Self::Capture { group, .. } if *group == wanted => return Some((self, true)),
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

fn is_end(node: &Node) -> bool {
    matches!(node, Node::Anchor(Anchor::TextEnd | Anchor::LastLineEnd))
}

impl Pattern {
    fn group(&self, group: usize) -> Option<&Node> {
        Some(self.syntax.root.group(group)?.0)
    }

    /// Whether a group may hold a character. Group 0 is the whole match.
    pub fn may_capture(&self, group: usize, c: char) -> bool {
        self.group(group).is_none_or(|node| node.may_take(c))
    }

    /// Whether a group may hold one or two of a character, and nothing else.
    pub fn may_capture_only(&self, group: usize, c: char) -> bool {
        self.group(group)
            .is_none_or(|node| node.width(&[]).min <= 2 && node.may_take_only(c))
    }

    pub fn may_capture_nothing(&self, group: usize) -> bool {
        self.group(group)
            .is_none_or(|node| node.width(&[]).min == 0)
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

    /// Whether a group starts right after this character, or at the subject's start. `is_anchored`
    /// says that the match does.
    pub fn starts_after(&self, group: usize, c: char, is_anchored: bool) -> bool {
        let items = self.syntax.root.items();
        let is_group =
            |item: &Node| matches!(item, Node::Capture { group: own, .. } if *own == group);
        match items.iter().position(is_group).map(|at| items[..at].last()) {
            Some(Some(Node::Char(before))) => *before == c,
            Some(Some(Node::Anchor(anchor))) => *anchor == Anchor::TextStart,
            Some(None) => is_anchored,
            _ => false,
        }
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
