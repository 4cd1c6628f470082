//! [`Lead`]: what stands before a definition and belongs to it.
//!
//! The grammars disagree on where that is. A decorator is a definition's child in JavaScript, its
//! sibling in Rust and a child of its modifiers in Java. But in the order of the text they all agree,
//! so a [`LeadReader`] is shown the nodes in that order, and minds no parent.

use std::ops::Range;

use tree_sitter::Node;

use super::nodes::{extent, is_comment, text_of};

/// Where each part starts. One that is absent starts where the next does.
#[derive(Clone, Copy, Default)]
pub struct Lead {
    pub comment: usize,
    pub decorators: usize,
    /// `export`, `export default` or `declare`.
    pub export: usize,
    /// The definition itself.
    pub core: usize,
    /// The line of `decorators`.
    pub line: usize,
}

impl Lead {
    pub fn parts(&self) -> [Range<usize>; 3] {
        [
            self.comment..self.decorators,
            self.decorators..self.export,
            self.export..self.core,
        ]
    }
}

pub enum LeadStep {
    /// The node is a part of a lead, with all that is below it.
    Taken,
    /// It is the first token after a lead, which may be empty.
    Ended(Lead),
    Inner,
}

#[derive(Default)]
pub struct LeadReader<'t> {
    comment: Option<Node<'t>>,
    decorator: Option<Node<'t>>,
    export: Option<Node<'t>>,
    /// Where the last token or part ended.
    done: usize,
}

impl<'t> LeadReader<'t> {
    pub fn read(&mut self, node: Node<'t>, text: &str) -> LeadStep {
        let is_decorator = matches!(
            node.kind(),
            "decorator" | "attribute_item" | "annotation" | "marker_annotation"
        );
        let is_token = node.child_count() == 0 && !text_of(node, text).trim().is_empty();
        if !is_token && !is_decorator && !is_comment(node) {
            return LeadStep::Inner;
        }
        let breaks = text
            .get(self.done..node.start_byte())
            .map_or(0, |gap| gap.matches('\n').count());
        let starts_line = breaks > 0 || self.done == 0;
        let is_in_comment = self.decorator.is_none() && self.export.is_none();
        self.done = extent(node, text).end;
        if breaks > 1 && is_in_comment {
            self.comment = None;
        }
        match node.kind() {
            _ if is_comment(node) => {
                let own = text_of(node, text);
                if ["#!", "//!", "/*!"]
                    .iter()
                    .any(|mark| own.starts_with(mark))
                {
                    // It is about the file.
                    self.comment = None;
                } else if starts_line && is_in_comment {
                    self.comment = self.comment_for(node, text).or(Some(node));
                }
            }
            _ if is_decorator && self.export.is_none() => {
                self.decorator.get_or_insert(node);
            }
            "export" | "declare" => {
                self.export.get_or_insert(node);
            }
            "default" if self.export.is_some() => {}
            _ => return LeadStep::Ended(self.end(node, text)),
        }
        LeadStep::Taken
    }

    /// Takes the comment so far, unless it is Python's and deeper than this node: then it ends a body.
    fn comment_for(&mut self, node: Node, text: &str) -> Option<Node<'t>> {
        self.comment.take().filter(|it| {
            !text_of(*it, text).starts_with('#')
                || it.start_position().column <= node.start_position().column
        })
    }

    fn end(&mut self, core: Node<'t>, text: &str) -> Lead {
        let export = self.export.take().unwrap_or(core);
        let decorator = self.decorator.take().unwrap_or(export);
        Lead {
            comment: self
                .comment_for(decorator, text)
                .unwrap_or(decorator)
                .start_byte(),
            decorators: decorator.start_byte(),
            export: export.start_byte(),
            core: core.start_byte(),
            line: decorator.start_position().row + 1,
        }
    }
}
