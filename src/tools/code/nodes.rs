//! What the tools ask of any tree: [`Preorder`], a walk that needs no stack, and which nodes are
//! comments and strings. The grammars agree closely enough on those names.

use std::ops::Range;

use tree_sitter::{Node, TreeCursor};

/// A node and all below it, each parent before its children.
pub struct Preorder<'t> {
    cursor: TreeCursor<'t>,
    above: Vec<Node<'t>>,
    last: Option<Node<'t>>,
    enters_last: bool,
}

impl<'t> Preorder<'t> {
    pub fn new(top: Node<'t>) -> Self {
        Self {
            cursor: top.walk(),
            above: Vec::new(),
            last: None,
            enters_last: true,
        }
    }

    /// Passes over all that is below the node that was last given.
    pub fn skip_children(&mut self) {
        self.enters_last = false;
    }

    /// The parent of the node that was last given. `Node::parent` would search from the root.
    pub fn parent(&self) -> Option<Node<'t>> {
        self.above.last().copied()
    }
}

impl<'t> Iterator for Preorder<'t> {
    type Item = Node<'t>;

    fn next(&mut self) -> Option<Node<'t>> {
        if let Some(last) = self.last {
            if self.enters_last && self.cursor.goto_first_child() {
                self.above.push(last);
            } else {
                self.enters_last = false;
                while self.above.is_empty() || !self.cursor.goto_next_sibling() {
                    self.above.pop()?;
                    self.cursor.goto_parent();
                }
            }
        }
        (self.last, self.enters_last) = (Some(self.cursor.node()), true);
        self.last
    }
}

pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

pub fn text_of<'a>(node: Node, text: &'a str) -> &'a str {
    text.get(node.byte_range()).unwrap_or_default()
}

pub fn is_comment(node: Node) -> bool {
    node.kind().ends_with("comment")
}

/// Whether its line breaks and indentation are part of a value.
pub fn is_string(node: Node) -> bool {
    let kind = node.kind();
    node.is_named()
        && (kind.ends_with("string_literal")
            || matches!(kind, "string" | "template_string" | "template_literal_type"))
}

/// The kind that a child has for a pattern. Python's `f(x for x in y)` has no list of arguments, but
/// `f($$$ARGS)` is meant to match it.
pub fn kind_to_match(node: Node, parent: Node) -> u16 {
    match node.kind() == "generator_expression" && parent.kind() == "call" {
        true => node.language().id_for_node_kind("argument_list", true),
        false => node.kind_id(),
    }
}

/// Whether its text is all that counts. The children of Python's `string_content` are only its escapes.
pub fn is_token(node: Node) -> bool {
    node.child_count() == 0 || node.kind() == "string_content"
}

/// Where a node is, without the line break that some take in, such as C's directives.
pub fn extent(node: Node, text: &str) -> Range<usize> {
    let own = text_of(node, text);
    let length = match node.kind().contains("string") {
        true => own.len(),
        false => own.trim_end_matches(['\r', '\n']).len(),
    };
    node.start_byte()..node.start_byte() + length
}

/// Whether code that followed it on its line would be commented out.
pub fn ends_in_line_comment(node: Node, text: &str) -> bool {
    let mut cursor = node.walk();
    while !is_comment(cursor.node()) {
        if !cursor.goto_last_child() {
            return false;
        }
    }
    !text_of(cursor.node(), text).starts_with("/*")
}

/// Whether a word stands in a text, and not only as a part of a longer one.
pub fn has_word(text: &str, word: &str) -> bool {
    let bytes = text.as_bytes();
    let is_letter = |at: Option<usize>| {
        (at.and_then(|at| bytes.get(at))).is_some_and(|it| it.is_ascii_alphabetic() || *it == b'_')
    };
    memchr::memmem::find_iter(bytes, word)
        .any(|at| !is_letter(at.checked_sub(1)) && !is_letter(Some(at + word.len())))
}
