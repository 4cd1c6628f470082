//! [`Node`]: a pattern of `sed` or `perl` as a tree.
//!
//! Each of the two has its own parser. `spell` writes a tree for Python's `re`, `longest` proves that
//! Python then finds the match that POSIX asks for, and `substitution` writes a whole `s` command.

mod longest;
mod set;
mod spell;
mod substitution;

pub use set::{Set, is_stand_in};
pub use spell::{Subject, Unit};
pub use substitution::{Replacement, Substitution};

use super::Refusal;

/// How deep groups and blocks may nest.
pub const MAX_DEPTH: usize = 16;
/// The largest count of a repeat.
const MAX_COUNT: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// One character.
    Set(Set),
    Edge(Edge),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Group(usize, Box<Node>),
    Repeat(Count, Box<Node>),
    /// A lookahead or a lookbehind, with how it opens.
    Look(&'static str, Box<Node>),
    Backreference(usize),
    /// All up to a newline, even bytes that no set takes.
    RestOfLine,
}

/// A place between characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Start,
    End,
    LineStart,
    LineEnd,
    Word,
    NotWord,
    WordStart,
    WordEnd,
    /// One of Perl's own, as Python spells it.
    Perl(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count {
    pub min: usize,
    pub max: Option<usize>,
    pub lazy: bool,
}

impl Count {
    /// The count that `*`, `+` or `?` stands for.
    pub fn of(sign: char) -> Self {
        Self {
            min: usize::from(sign == '+'),
            max: (sign == '?').then_some(1),
            lazy: false,
        }
    }

    /// Reads `2`, `2,` or `2,5`.
    pub fn parse(text: &str) -> Option<Self> {
        let number = |digits: &str| {
            let number = digits
                .parse::<usize>()
                .ok()
                .filter(|&number| number <= MAX_COUNT);
            number.filter(|_| !digits.starts_with('+'))
        };
        let (min, max) = match text.split_once(',') {
            None => (number(text)?, number(text)),
            Some((min, "")) => (number(min)?, None),
            Some((min, max)) => (number(min)?, Some(number(max)?)),
        };
        let lazy = false;
        (max.is_none_or(|max| max >= min.max(1))).then_some(Self { min, max, lazy })
    }
}

impl Node {
    pub fn char(c: char) -> Self {
        Self::Set(Set::of([c]))
    }

    /// A choice between sequences, without the levels that hold just one thing.
    pub fn choice(branches: Vec<Vec<Self>>) -> Self {
        let unwrapped = |mut nodes: Vec<Self>, wrap: fn(Vec<Self>) -> Self| match nodes.len() {
            1 => nodes.remove(0),
            _ => wrap(nodes),
        };
        let sequence = |items| unwrapped(items, Self::Sequence);
        unwrapped(branches.into_iter().map(sequence).collect(), Self::Choice)
    }

    /// Engines differ in how often they repeat what is empty.
    pub fn repeated(self, count: Count) -> Result<Self, Refusal> {
        let is_optional_group = count.max == Some(1) && matches!(self, Self::Group(..));
        if self.may_be_empty() && !is_optional_group {
            return Err(Refusal::of("a repeat of what may be empty"));
        }
        Ok(Self::Repeat(count, Box::new(self)))
    }

    pub fn children(&self) -> &[Self] {
        match self {
            Self::Sequence(nodes) | Self::Choice(nodes) => nodes,
            Self::Group(_, body) | Self::Repeat(_, body) | Self::Look(_, body) => {
                std::slice::from_ref(body)
            }
            Self::Set(_) | Self::Edge(_) | Self::Backreference(_) | Self::RestOfLine => &[],
        }
    }

    /// This node and all below it.
    pub fn all(&self) -> Vec<&Self> {
        let below = self.children().iter().flat_map(Self::all);
        std::iter::once(self).chain(below).collect()
    }

    pub fn has(&self, test: impl Fn(&Self) -> bool) -> bool {
        self.all().into_iter().any(test)
    }

    pub fn groups(&self) -> usize {
        let is_group = |node: &&Self| matches!(node, Self::Group(..));
        self.all().into_iter().filter(is_group).count()
    }

    /// The fewest and the most characters in a match.
    pub fn width(&self) -> (usize, usize) {
        let widths = self.children().iter().map(Self::width);
        match self {
            Self::Set(_) => (1, 1),
            Self::Edge(_) | Self::Look(..) => (0, 0),
            Self::Backreference(_) | Self::RestOfLine => (0, usize::MAX),
            Self::Choice(_) => widths.fold((usize::MAX, 0), |a, b| (a.0.min(b.0), a.1.max(b.1))),
            Self::Sequence(_) | Self::Group(..) => widths.fold((0, 0), |a, b| {
                (a.0.saturating_add(b.0), a.1.saturating_add(b.1))
            }),
            Self::Repeat(count, body) => {
                let ((min, max), most) = (body.width(), count.max.unwrap_or(usize::MAX));
                (min.saturating_mul(count.min), max.saturating_mul(most))
            }
        }
    }

    pub fn may_be_empty(&self) -> bool {
        self.width().0 == 0
    }

    /// Whether every match touches [`Edge::Start`], or [`Edge::End`].
    pub fn is_tied_to(&self, edge: Edge) -> bool {
        let is_tied = |node: &Self| node.is_tied_to(edge);
        match self {
            Self::Edge(own) => *own == edge,
            Self::Sequence(nodes) => nodes.iter().any(is_tied),
            Self::Choice(_) | Self::Group(..) => self.children().iter().all(is_tied),
            _ => false,
        }
    }

    /// The text, if the pattern is no more than that.
    pub fn literal(&self) -> Option<String> {
        match self {
            Self::Set(set) => set.single().map(String::from),
            Self::Sequence(nodes) => nodes.iter().map(Self::literal).collect(),
            _ => None,
        }
    }

    /// The longest text that plainly is in every match. It may be empty.
    pub fn required(&self) -> String {
        let Self::Sequence(nodes) = self else {
            return self.literal().unwrap_or_default();
        };
        let runs = nodes.split(|node| node.literal().is_none());
        let runs = runs.map(|run| run.iter().filter_map(Self::literal).collect::<String>());
        runs.max_by_key(String::len).unwrap_or_default()
    }

    /// Whether it depends on which characters past ASCII are letters.
    pub fn needs_letters(&self) -> bool {
        use Edge::{NotWord, Word, WordEnd, WordStart};
        self.has(|node| match node {
            Self::Set(set) => set.letters,
            node => matches!(node, Self::Edge(Word | NotWord | WordStart | WordEnd)),
        })
    }

    /// The nodes from this one down to a group. All is in group 0.
    fn path_to(&self, group: usize) -> Option<Vec<&Self>> {
        if group == 0 || matches!(self, Self::Group(own, _) if *own == group) {
            return Some(vec![self]);
        }
        let mut path = (self.children().iter()).find_map(|node| node.path_to(group))?;
        path.insert(0, self);
        Some(path)
    }

    /// What a group holds, if it takes part exactly once in every match.
    pub fn certain_group(&self, group: usize) -> Option<&Self> {
        let mut path = self.path_to(group)?;
        let found = path.pop();
        let is_plain = |node: &&Self| matches!(node, Self::Sequence(_) | Self::Group(..));
        found.filter(|_| path.iter().all(is_plain))
    }

    /// Refuses a reference to a group unless all engines agree on what it holds.
    pub fn check_group(&self, group: usize) -> Result<(), Refusal> {
        let Some(path) = self.path_to(group) else {
            return Err(Refusal::of("a reference to a group that is not there"));
        };
        let is_unsure = |pair: &[&Self]| match pair {
            [Self::Repeat(count, _), Self::Group(own, _)] if *own == group => count.lazy,
            [Self::Repeat(count, _), _] => count.max != Some(1),
            _ => matches!(pair[0], Self::Look(..)),
        };
        match path.windows(2).any(is_unsure) {
            true => Err(Refusal::of("a reference to a group inside a repeat")),
            false => Ok(()),
        }
    }

    /// Refuses a back-reference unless its group is sure to be set.
    pub fn check_backreferences(&self) -> Result<(), Refusal> {
        let is_unsure = |node: &Self| match node {
            Self::Backreference(group) => self.certain_group(*group).is_none(),
            _ => false,
        };
        match self.has(is_unsure) {
            true => Err(Refusal::of("a back-reference to an optional group")),
            false => Ok(()),
        }
    }
}
