//! Runs ast-grep's matcher over a tree, within bounds.
//!
//! The matcher cannot be interrupted, and takes time that doubles with each nested `$$$`. So it is given
//! nodes that burn fuel as they are visited or copied, and that have no children once it is gone.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;

use ast_grep_core::matcher::{MatcherExt, PatternNode};
use ast_grep_core::source::{Edit, SgNode};
use ast_grep_core::{AstGrep, Doc, Position};
use ast_grep_language::SupportLang;
use tree_sitter::{Node, Tree};

use super::Language;
use super::file::BYTES_PER_STEP;
use super::nodes::{Preorder, children, extent, is_token, kind_to_match, text_of};
use super::parse::grammar;
use super::pattern::{CodePattern, DEEPEST};
use crate::base::{Budget, ToolError};
use crate::syntax::with_stack;
use crate::tools::Result;

/// What the attempt at one node may burn.
const FUEL: u64 = 10_000_000;

/// How much is burnt between two charges.
const BATCH: u64 = 10_000;

/// One match. It does not outlive the search.
pub struct Hit<'t> {
    pub node: Node<'t>,
    /// The nodes of each of the pattern's variables, in the order of [`CodePattern::variables`].
    pub captures: Vec<Vec<Node<'t>>>,
}

/// Where the nodes of a capture are. It is empty if there are none.
pub fn span(nodes: &[Node], text: &str) -> Range<usize> {
    match (nodes.first(), nodes.last()) {
        (Some(first), Some(last)) => first.start_byte()..extent(*last, text).end,
        _ => 0..0,
    }
}

/// Calls `found` for each match, nested ones too, an outer one before those inside it.
pub fn each_match(
    pattern: &CodePattern,
    (text, tree, language): (&str, &Tree, Language),
    budget: &Budget,
    mut found: impl FnMut(Hit) -> Result<()>,
) -> Result<()> {
    let document = AstGrep::doc(Metered {
        text: text.to_owned(),
        tree: tree.clone(),
        grammar: grammar(language),
        burnt: Cell::new(0),
    });
    let root = document.root();
    let burnt = &root.get_doc().burnt;
    let kind = match pattern.pattern.node {
        PatternNode::Terminal { kind_id, .. } | PatternNode::Internal { kind_id, .. } => {
            Some(kind_id)
        }
        PatternNode::MetaVar { .. } => None,
    };
    let (names, mut owed) = (pattern.variables(), 0);
    with_stack(DEEPEST, || {
        for node in (root.dfs()).filter(|node| kind.is_none_or(|kind| kind == node.kind_id())) {
            let start = node.start_pos();
            let matched = pattern.pattern.match_node(node);
            if burnt.get() >= FUEL {
                return Err(too_costly(start.line() + 1));
            }
            owed += 1 + burnt.take();
            if owed > BATCH {
                budget.charge_steps(std::mem::take(&mut owed))?;
            }
            let Some(matched) = matched else { continue };
            let nodes_of = |name: &&str| match matched.get_env().get_match(name) {
                Some(one) => vec![one.get_inner_node().node],
                None => (matched.get_env().get_multiple_matches(name).iter())
                    .map(|one| one.get_inner_node().node)
                    .collect(),
            };
            found(Hit {
                node: matched.get_inner_node().node,
                captures: names.iter().map(nodes_of).collect(),
            })?;
            owed += burnt.take();
        }
        Ok(budget.charge_steps(owed)?)
    })
}

fn too_costly(line: usize) -> ToolError {
    ToolError::value(format!(
        "the pattern takes too long to match at line {line}\nuse fewer $$$, and test the captures in the program"
    ))
    .with_code("bad-pattern")
}

#[derive(Clone)]
struct Metered {
    text: String,
    tree: Tree,
    grammar: SupportLang,
    burnt: Cell<u64>,
}

impl Doc for Metered {
    type Source = String;
    type Lang = SupportLang;
    type Node<'r> = MeteredNode<'r>;

    fn get_lang(&self) -> &SupportLang {
        &self.grammar
    }

    fn get_source(&self) -> &String {
        &self.text
    }

    fn do_edit(&mut self, _: &Edit<String>) -> std::result::Result<(), String> {
        Err("edits go through the workspace".to_owned())
    }

    fn root_node(&self) -> MeteredNode<'_> {
        MeteredNode {
            node: self.tree.root_node(),
            kind: self.tree.root_node().kind_id(),
            burnt: &self.burnt,
            depth: 0,
        }
    }

    fn get_node_text<'a>(&'a self, node: &MeteredNode<'a>) -> Cow<'a, str> {
        node.burn(node.range().len() / BYTES_PER_STEP);
        text_of(node.node, &self.text).into()
    }
}

struct MeteredNode<'r> {
    node: Node<'r>,
    kind: u16,
    burnt: &'r Cell<u64>,
    /// How far below the node at which the attempt began.
    depth: usize,
}

impl<'r> MeteredNode<'r> {
    /// Returns whether there is fuel left.
    fn burn(&self, amount: usize) -> bool {
        self.burnt.set(self.burnt.get() + amount as u64);
        self.burnt.get() < FUEL
    }

    fn position(&self, point: tree_sitter::Point, offset: usize) -> Position {
        Position::new(point.row, point.column, offset)
    }
}

impl Clone for MeteredNode<'_> {
    fn clone(&self) -> Self {
        self.burn(1);
        Self { ..*self }
    }
}

/// The children of a node, which end early when the fuel does.
struct Rationed<'r>(MeteredNode<'r>, std::vec::IntoIter<Node<'r>>);

impl<'r> Iterator for Rationed<'r> {
    type Item = MeteredNode<'r>;

    fn next(&mut self) -> Option<Self::Item> {
        let Self(parent, rest) = self;
        let next = rest.next().filter(|_| parent.burn(0));
        next.map(|node| MeteredNode {
            node,
            kind: kind_to_match(node, parent.node),
            burnt: parent.burnt,
            depth: parent.depth + 1,
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.1.size_hint()
    }
}

impl ExactSizeIterator for Rationed<'_> {}

impl<'r> SgNode<'r> for MeteredNode<'r> {
    fn children(&self) -> impl ExactSizeIterator<Item = Self> {
        let all = match self.burn(self.node.child_count() as usize) {
            true => children(self.node),
            false => Vec::new(),
        };
        Rationed(self.clone(), all.into_iter())
    }

    fn dfs(&self) -> impl Iterator<Item = Self> {
        let burnt = self.burnt;
        Preorder::new(self.node).map(move |node| Self {
            node,
            kind: node.kind_id(),
            burnt,
            depth: 0,
        })
    }

    /// The two places of a repeated variable are compared by recursion, down to the leaves, which
    /// are compared as text. So whatever lies very deep passes for a leaf.
    fn is_named_leaf(&self) -> bool {
        self.depth > 2 * DEEPEST || self.node.named_child_count() == 0 || is_token(self.node)
    }

    fn is_leaf(&self) -> bool {
        self.node.child_count() == 0
    }

    fn is_named(&self) -> bool {
        self.node.is_named()
    }

    fn is_extra(&self) -> bool {
        self.node.is_extra()
    }

    fn kind(&self) -> Cow<'_, str> {
        self.node.kind().into()
    }

    fn kind_id(&self) -> u16 {
        self.kind
    }

    fn node_id(&self) -> usize {
        self.node.id()
    }

    fn range(&self) -> Range<usize> {
        self.node.byte_range()
    }

    fn start_pos(&self) -> Position {
        self.position(self.node.start_position(), self.node.start_byte())
    }

    fn end_pos(&self) -> Position {
        self.position(self.node.end_position(), self.node.end_byte())
    }

    // Only ast-grep's rules ask for parents and fields. A pattern never does.

    fn parent(&self) -> Option<Self> {
        None
    }

    fn field(&self, _: &str) -> Option<Self> {
        None
    }

    fn field_children(&self, _: Option<u16>) -> impl Iterator<Item = Self> {
        std::iter::empty()
    }

    fn child_by_field_id(&self, _: u16) -> Option<Self> {
        None
    }
}
