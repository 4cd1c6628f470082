//! Valid patterns that are refused, because GNU's matcher departs from POSIX on them.

use crate::shell::Refusal;
use crate::shell::regex::{Edge, Node, Set};

pub fn check(node: &Node) -> Result<(), Refusal> {
    node.check_backreferences()?;
    check_anchors(node, true, true)?;
    let refers_back = node.has(|node| matches!(node, Node::Backreference(_)));
    if (node.may_be_empty() || refers_back) && node.has(is_word_edge) {
        return Err(Refusal::of(
            "a word boundary beside an empty match or a back-reference",
        ));
    }
    if node.groups() > 0 && last_kinds(node, NOTHING).is_none() {
        return Err(Refusal::of(
            "groups beside a word boundary after a wildcard",
        ));
    }
    if refers_back {
        check_groups(node)?;
    }
    Ok(())
}

// What a match may have taken last, as bits.
const NOTHING: u8 = 1;
const WORD: u8 = 2;
const OTHER: u8 = 4;

/// The kinds that can be last after `node`. `None` if more than one can come before a word boundary.
/// With groups, GNU then at times forgets which it was, so `(a|b*).\>` can end with a space.
fn last_kinds(node: &Node, before: u8) -> Option<u8> {
    let mut nodes = node.children().iter();
    match node {
        Node::Set(set) => Some(kinds(set)),
        Node::Edge(_) if is_word_edge(node) => before.is_power_of_two().then_some(before),
        Node::Choice(_) => nodes.try_fold(0, |all, node| Some(all | last_kinds(node, before)?)),
        Node::Repeat(count, body) => {
            Some(last_kinds(body, before)? | if count.min == 0 { before } else { 0 })
        }
        _ => nodes.try_fold(before, |before, node| last_kinds(node, before)),
    }
}

fn kinds(set: &Set) -> u8 {
    let kind = |c: &char| {
        if c.is_alphanumeric() || *c == '_' {
            WORD
        } else {
            OTHER
        }
    };
    let is_no_word =
        set.letters && Set::ascii("word").is_some_and(|w| w.chars.is_subset(&set.chars));
    match set.negated {
        true if is_no_word => OTHER,
        true => WORD | OTHER,
        false => set.chars.iter().map(kind).fold(0, |all, kind| all | kind),
    }
}

fn is_word_edge(node: &Node) -> bool {
    matches!(node, Node::Edge(_)) && node.needs_letters()
}

/// For a pattern whose groups are used. GNU fills them in another order than Python
/// if a count such as `{0,2}` repeats something of more than one length.
pub fn check_groups(pattern: &Node) -> Result<(), Refusal> {
    let is_unsure = |node: &Node| match node {
        Node::Repeat(count, body) => {
            let (shortest, longest) = body.width();
            shortest != longest && count.max.is_some_and(|max| max > count.min.max(1))
        }
        _ => false,
    };
    match pattern.has(is_unsure) {
        true => Err(Refusal::of(
            "groups beside a counted repeat of varying length",
        )),
        false => Ok(()),
    }
}

/// GNU lets an anchor in the middle of a pattern match beside a newline, and loses one that is repeated.
fn check_anchors(node: &Node, is_first: bool, is_last: bool) -> Result<(), Refusal> {
    let is_misplaced = match node {
        Node::Edge(Edge::Start | Edge::LineStart) => !is_first,
        Node::Edge(Edge::End | Edge::LineEnd) => !is_last,
        Node::Repeat(_, body) => body.has(|n| matches!(n, Node::Edge(_) | Node::Backreference(_))),
        _ => false,
    };
    if is_misplaced {
        return Err(Refusal::of(
            "an anchor or a back-reference in an unusual place",
        ));
    }
    let (nodes, in_row) = (node.children(), matches!(node, Node::Sequence(_)));
    nodes.iter().enumerate().try_for_each(|(index, node)| {
        let is_first = is_first && (!in_row || index == 0);
        let is_last = is_last && (!in_row || index + 1 == nodes.len());
        check_anchors(node, is_first, is_last)
    })
}
