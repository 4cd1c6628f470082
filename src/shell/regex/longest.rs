//! Proves that a pattern's first match, which Python takes, is always its longest, which POSIX takes.
//!
//! `a|ab` is the plainest pattern for which that fails, but `a*(ab)?` has no alternative and fails too.
//!
//! The pattern becomes an automaton, which is run on all texts at once, with two lists of threads.
//! One keeps every thread. The other is in the order in which Python tries them, and drops those behind
//! a thread that has matched. After `a`, the first list of `a|ab` still waits for `b`, and the second
//! is empty. So after `ab` only the first matches, and the proof fails. If no state like that can be
//! reached, it holds.
//!
//! A back-reference is loosened to a copy of its group. The order of threads then means nothing,
//! so a match drops them all: there must be no second place where a match can end.

use std::collections::HashSet;

use super::{Edge, Node, Set};

const MAX_STEPS: usize = 1000;
/// How many threads the proof may move before it gives up.
const MAX_WORK: usize = 2_000_000;
/// One of each kind of character that a pattern can take without naming it.
const UNNAMED: [char; 4] = ['\u{2fa1d}', '\u{f0000}', '\u{312e9}', '\u{10ff80}'];

impl Node {
    /// This pattern, or one with the same matches, for which Python finds the longest.
    /// `uses_groups` says whether what the groups hold must stay the same too.
    pub fn longest_first(mut self, uses_groups: bool) -> Option<Self> {
        if self.first_is_longest() {
            return Some(self);
        }
        // If a choice is the last thing to be decided, the length of the match decides it, in any order.
        let is_choice = |node: &Self| matches!(node, Self::Choice(_));
        let is_repeat = |node: &Self| matches!(node, Self::Repeat(..));
        let mut later = self
            .all()
            .into_iter()
            .skip_while(|node| !is_choice(node))
            .skip(1);
        let is_last = !later.any(|node| is_choice(node) || is_repeat(node))
            && !self.has(|node| is_repeat(node) && node.has(is_choice));
        if uses_groups && !is_last {
            return None;
        }
        self.sort_choices();
        self.first_is_longest().then_some(self)
    }

    fn sort_choices(&mut self) {
        match self {
            Self::Sequence(nodes) => nodes.iter_mut().for_each(Self::sort_choices),
            Self::Group(_, body) | Self::Repeat(_, body) => body.sort_choices(),
            // Python numbers groups by where they stand.
            Self::Choice(nodes) if nodes.iter().all(|node| node.groups() == 0) => {
                nodes.sort_by_key(|node| std::cmp::Reverse(node.width().1));
            }
            _ => {}
        }
    }

    fn first_is_longest(&self) -> bool {
        let (min, max) = self.width();
        if min == max || self.is_tied_to(Edge::End) {
            return true;
        }
        let mut automaton = Automaton {
            root: self,
            steps: vec![Step::Match],
            is_loose: self.has(|node| matches!(node, Self::Backreference(_))),
        };
        (automaton.add(self, 0, false)).is_some_and(|start| automaton.agrees(start))
    }
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Match,
    Take(&'a Set, usize),
    Check(Edge, usize),
    /// Go on at the first, or else at the second.
    Fork(usize, usize),
}

/// What is on one side of a place in the text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Nothing,
    Newline,
    Word,
    Other,
}

impl Side {
    fn of(c: Option<char>) -> Self {
        match c {
            None => Self::Nothing,
            Some('\n') => Self::Newline,
            Some(c) if c.is_alphanumeric() || c == '_' => Self::Word,
            Some(_) => Self::Other,
        }
    }
}

struct Automaton<'a> {
    root: &'a Node,
    steps: Vec<Step<'a>>,
    is_loose: bool,
}

impl<'a> Automaton<'a> {
    /// Adds the steps of a node that is followed by the step `next`, and returns the first.
    fn add(&mut self, node: &'a Node, mut next: usize, is_copy: bool) -> Option<usize> {
        match node {
            Node::Set(set) => next = self.push(Step::Take(set, next))?,
            Node::Edge(_) if is_copy => {}
            Node::Edge(edge) => next = self.push(Step::Check(*edge, next))?,
            Node::Sequence(_) | Node::Group(..) => {
                for node in node.children().iter().rev() {
                    next = self.add(node, next, is_copy)?;
                }
            }
            Node::Choice(nodes) => {
                let (after, (last, others)) = (next, nodes.split_last()?);
                next = self.add(last, after, is_copy)?;
                for node in others.iter().rev() {
                    let first = self.add(node, after, is_copy)?;
                    next = self.push(Step::Fork(first, next))?;
                }
            }
            Node::Repeat(count, body) => {
                let after = next;
                if count.max.is_none() {
                    next = self.push(Step::Match)?;
                    self.steps[next] = Step::Fork(self.add(body, next, is_copy)?, after);
                }
                for _ in count.min..count.max.unwrap_or(0) {
                    let turn = self.add(body, next, is_copy)?;
                    next = self.push(Step::Fork(turn, after))?;
                }
                for _ in 0..count.min {
                    next = self.add(body, next, is_copy)?;
                }
            }
            Node::Backreference(group) if !is_copy => {
                next = self.add(self.root.certain_group(*group)?, next, true)?;
            }
            Node::Backreference(_) | Node::Look(..) | Node::RestOfLine => return None,
        }
        Some(next)
    }

    fn push(&mut self, step: Step<'a>) -> Option<usize> {
        self.steps.push(step);
        (self.steps.len() <= MAX_STEPS).then_some(self.steps.len() - 1)
    }

    /// One character of each kind that the pattern tells apart, and the end of the text.
    fn samples(&self) -> Vec<Option<char>> {
        let sets = self.steps.iter().filter_map(|step| match step {
            Step::Take(set, _) => Some(*set),
            _ => None,
        });
        let sets: Vec<_> = sets.collect();
        let named = Set::of(sets.iter().flat_map(|set| set.chars.iter().copied()));
        let mut kinds = HashSet::new();
        let is_new = |&c: &char| {
            let takers: Vec<_> = sets.iter().map(|set| set.contains(c)).collect();
            kinds.insert((takers, Side::of(Some(c))))
        };
        let all = ('\0'..='\x7f').chain(named.chars).chain(UNNAMED);
        all.filter(is_new).map(Some).chain([None]).collect()
    }

    fn agrees(&self, start: usize) -> bool {
        let samples = self.samples();
        let sides = [Side::Nothing, Side::Newline, Side::Word, Side::Other];
        let mut open = Vec::from(sides.map(|side| (side, vec![start], vec![start])));
        let (mut seen, mut work) = (HashSet::new(), 0);
        while let Some((before, tried, all)) = open.pop() {
            for &c in &samples {
                let (mut tried, python_matches) = self.advance(&tried, before, c, true);
                let (mut all, posix_matches) = self.advance(&all, before, c, false);
                work += self.steps.len();
                if (posix_matches && !python_matches) || work > MAX_WORK {
                    return false;
                }
                if python_matches && self.is_loose {
                    tried.clear();
                }
                all.sort_unstable();
                let state = (Side::of(c), tried, all);
                if !state.2.is_empty() && seen.insert(state.clone()) {
                    open.push(state);
                }
            }
        }
        true
    }

    /// The threads after `c`, and whether one matched before it.
    fn advance(
        &self,
        threads: &[usize],
        before: Side,
        c: Option<char>,
        stops_at_match: bool,
    ) -> (Vec<usize>, bool) {
        let mut stack: Vec<_> = threads.iter().rev().copied().collect();
        let mut visited = vec![false; self.steps.len()];
        let (mut moved, mut matched) = (Vec::new(), false);
        while let Some(at) = stack.pop().filter(|_| !(matched && stops_at_match)) {
            match self.steps[at] {
                _ if std::mem::replace(&mut visited[at], true) => {}
                Step::Match => matched = true,
                Step::Fork(first, second) => stack.extend([second, first]),
                Step::Check(edge, next) if holds(edge, before, Side::of(c)) => stack.push(next),
                Step::Take(set, next) if c.is_some_and(|c| set.contains(c)) => moved.push(next),
                Step::Check(..) | Step::Take(..) => {}
            }
        }
        (moved, matched)
    }
}

fn holds(edge: Edge, before: Side, after: Side) -> bool {
    let words = (before == Side::Word, after == Side::Word);
    match edge {
        Edge::Start => before == Side::Nothing,
        Edge::End => after == Side::Nothing,
        Edge::LineStart => matches!(before, Side::Nothing | Side::Newline),
        Edge::LineEnd => matches!(after, Side::Nothing | Side::Newline),
        Edge::Word => words.0 != words.1,
        Edge::NotWord => words.0 == words.1,
        Edge::WordStart => words == (false, true),
        Edge::WordEnd => words == (true, false),
        Edge::Perl(_) => true,
    }
}
