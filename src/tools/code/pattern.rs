//! [`CodePattern`]: the text of a pattern, read in one language.
//!
//! A pattern is a piece of a program, and a grammar expects a whole one. Alone in a file, Go's
//! `fmt.Println($A)` is a conversion and C's `free($P)` declares a type, so neither would ever match.
//! So the text is tried in each of its language's [`settings`], such as `var _ = fmt.Println($A)`,
//! and the first that has a sound node just where the text stands gives the pattern. A variable may
//! stand where no name can, as in `struct $S { $$$FIELDS }`, but a reading with fewer of those wins.

use ast_grep_core::matcher::PatternNode;
use ast_grep_core::meta_var::MetaVariable;
use ast_grep_core::{Language as _, Pattern};
use tree_sitter::Node;

use super::Language;
use super::block::{dedented, tidied, unshielded};
use super::file::tree_of;
use super::nodes::{Preorder, children, extent, has_word, is_token, kind_to_match, text_of};
use super::parse::grammar;
use crate::base::{Budget, ToolError, one_line};
use crate::syntax::with_stack;
use crate::tools::Result;

const LONGEST: usize = 16 << 10;

/// How deep a pattern's tree may be. Matching recurses that far.
pub const DEEPEST: usize = 64;

pub struct CodePattern {
    pub pattern: Pattern,
    /// Its tokens and variables, in order.
    pub parts: Vec<Part>,
    /// Whether it stops where a body would start, like `class $NAME`.
    pub is_header: bool,
    /// Names that a file must have as whole words, and other text that it must hold.
    words: Vec<String>,
    pieces: Vec<String>,
}

#[derive(PartialEq)]
pub enum Part {
    Token(String),
    /// `$A` or `$$$A`. A `$_` or `$$$` gets a name that starts with `_`, which no other can.
    Variable(String),
}

/// What may stand before and after a pattern to make a file of it.
fn settings(language: Language) -> &'static [(&'static str, &'static str)] {
    match language {
        Language::Python => &[("", ""), ("", ": pass"), ("", "\ndef _(): pass")],
        Language::JavaScript | Language::TypeScript | Language::Tsx => {
            &[("", ""), ("", " {}"), ("(", ")"), ("class _ {\n", "\n}")]
        }
        Language::Rust => &[("", ""), ("", " {}"), ("", ";"), ("type _T = ", ";")],
        Language::Go => &[
            ("var _ = ", "\n"),
            ("func _() {\n", "\n}"),
            ("", "\n"),
            ("func _() {\n", " {}\n}"),
        ],
        Language::Java => &[
            ("", ""),
            ("int v = ", ";"),
            ("", ";"),
            ("", " {}"),
            ("class C {\n", "\n}"),
            ("", "\nclass C {}"),
        ],
        Language::C => &[
            ("int v = ", ";"),
            ("", "\n"),
            ("void f() {\n", "\n}"),
            ("void f() {\n", ";\n}"),
            ("void f() {\n", " {}\n}"),
        ],
    }
}

fn example(language: Language) -> &'static str {
    match language {
        Language::Python => "def $NAME($$$PARAMS): $$$BODY",
        Language::Rust | Language::Go => "if $TEST { $$$BODY }",
        _ => "if ($TEST) { $$$BODY }",
    }
}

fn bad_pattern(message: String) -> ToolError {
    ToolError::value(message).with_code("bad-pattern")
}

impl CodePattern {
    pub fn new(text: &str, language: Language, budget: &Budget) -> Result<Self> {
        if text.len() > LONGEST {
            return Err(bad_pattern(format!(
                "the pattern is longer than {LONGEST} bytes\nwrite $$$ for the parts that do not matter"
            )));
        }
        let text = unshielded(dedented(tidied(text).as_bytes()));
        let spelt = grammar(language).pre_process_pattern(&text);
        let mut best: Option<(usize, Self)> = None;
        for (before, after) in settings(language).iter().filter(|_| !text.is_empty()) {
            let file = format!("{before}{spelt}{after}");
            let tree = tree_of("the pattern", &file, language, budget)?;
            let mut reader = Reader {
                file: &file,
                language,
                stand_in: Some(grammar(language).expando_char()).filter(|it| !text.contains(*it)),
                end: before.len() + spelt.len(),
                parts: Vec::new(),
                words: Vec::new(),
                pieces: Vec::new(),
                misplaced: 0,
            };
            let Some(top) = reader.top(tree.root_node(), before.len()) else {
                continue;
            };
            match with_stack(DEEPEST, || reader.read(top, 0)) {
                Ok(node) if is_list(&node) => break,
                Ok(_) if best.as_ref().is_some_and(|it| it.0 <= reader.misplaced) => {}
                Ok(node) => {
                    // ast-grep makes a pattern only from text, and this one has been read already.
                    let mut pattern = Pattern::try_new("x", grammar(language))
                        .map_err(|why| bad_pattern(why.to_string()))?;
                    pattern.node = node;
                    let read = Self {
                        pattern,
                        is_header: extent(top, &file).end > reader.end && has_body(top),
                        parts: reader.parts,
                        words: reader.words,
                        pieces: reader.pieces,
                    };
                    if reader.misplaced == 0 {
                        return Ok(read);
                    }
                    best = Some((reader.misplaced, read));
                }
                Err(Flaw::Unsound) => {}
                Err(Flaw::TooDeep) => {
                    return Err(bad_pattern(format!(
                        "the pattern nests more than {DEEPEST} deep\nwrite $A for an inner part"
                    )));
                }
            }
        }
        if let Some((_, read)) = best {
            return Ok(read);
        }
        Err(bad_pattern(format!(
            "the pattern `{}` does not parse as {}\n\
             write one whole expression, statement or definition, with $NAME in capitals for one node \
             and $$$NAME for several: `send($A, $$$REST)`, or `{}`",
            one_line(&text[..text.floor_char_boundary(200)]),
            language.name(),
            example(language)
        )))
    }

    /// False only for a text that has no match. It is far cheaper than a parse.
    pub fn may_match(&self, text: &str) -> bool {
        self.words.iter().all(|word| has_word(text, word))
            && self.pieces.iter().all(|piece| text.contains(piece))
    }

    /// The lines of the macros that have all its words. What is in them is not parsed as code.
    pub fn macros_to_check(&self, root: Node, text: &str, language: Language) -> Vec<usize> {
        let (mut lines, mut nodes) = (Vec::new(), Preorder::new(root));
        let is_hidden = matches!(language, Language::Rust | Language::C)
            && !self.words.is_empty()
            && self.parts.len() > 1;
        while let Some(node) = nodes.next().filter(|_| is_hidden) {
            if matches!(node.kind(), "token_tree" | "preproc_arg") {
                nodes.skip_children();
                let line = node.start_position().row + 1;
                lines.extend(self.may_match(text_of(node, text)).then_some(line));
            }
        }
        lines.dedup();
        lines
    }

    /// The names of its variables, each once.
    pub fn variables(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for part in &self.parts {
            match part {
                Part::Variable(name) if !names.contains(&&**name) => names.push(name),
                _ => {}
            }
        }
        names
    }
}

fn is_list(node: &PatternNode) -> bool {
    matches!(
        node,
        PatternNode::MetaVar {
            meta_var: MetaVariable::MultiCapture(_)
        }
    )
}

fn has_body(node: Node) -> bool {
    ["body", "consequence"]
        .iter()
        .any(|field| node.child_by_field_name(field).is_some())
}

enum Flaw {
    Unsound,
    TooDeep,
}

/// Reads a pattern out of the tree of one setting.
struct Reader<'a> {
    file: &'a str,
    language: Language,
    /// The letter that stands for `$` where names cannot hold one, unless the pattern has it too.
    stand_in: Option<char>,
    /// Where the pattern ends in the file.
    end: usize,
    parts: Vec<Part>,
    words: Vec<String>,
    pieces: Vec<String>,
    /// How many variables stand where the grammar allows no name.
    misplaced: usize,
}

impl Reader<'_> {
    /// The innermost node that is the pattern, or that only adds a body or a `;` to it.
    fn top<'t>(&self, root: Node<'t>, start: usize) -> Option<Node<'t>> {
        let covers = |node: &Node| node.start_byte() <= start && node.end_byte() >= self.end;
        let mut top = children(root).into_iter().find(covers)?;
        while let Some(child) = children(top).into_iter().find(covers) {
            top = child;
        }
        let rest = self.file.get(self.end..top.end_byte())?.trim();
        let is_cut_cleanly = children(top).iter().any(|it| it.end_byte() == self.end);
        let fits = rest.is_empty() || is_cut_cleanly && (rest == ";" || has_body(top));
        // `fn f()` is meant to match every such function, and not only one that has no body.
        let wants_body = matches!(top.kind(), "function_signature" | "function_signature_item")
            && !self.file[..self.end].ends_with(';');
        // An error around a mere token says that it is no code, and around more only that it is no file.
        let is_stray = !top.is_named() && root.has_error();
        let is_several = top.kind() == "statement_list";
        (top.start_byte() == start && fits && !wants_body && !is_stray && !is_several)
            .then_some(top)
    }

    fn read(&mut self, node: Node, depth: usize) -> std::result::Result<PatternNode, Flaw> {
        let text = &self.file[extent(node, self.file)];
        if let Some(variable) = grammar(self.language).extract_meta_var(text) {
            // It may stand for the items of a list that has no bare names, and for nothing else.
            let before = self.file[..node.start_byte()].trim_end();
            if node.is_error()
                && !before.ends_with(['(', '[', '{', '<', ',', ';', '}'])
                && !matches!(
                    variable,
                    MetaVariable::Multiple | MetaVariable::MultiCapture(_)
                )
            {
                return Err(Flaw::Unsound);
            }
            self.misplaced += usize::from(node.is_error());
            return Ok(self.variable(variable));
        } else if depth > DEEPEST {
            return Err(Flaw::TooDeep);
        } else if node.is_error() {
            return Err(Flaw::Unsound);
        }
        if is_token(node) {
            return Ok(self.token(node));
        }
        let (mut read, mut follows_list) = (Vec::new(), false);
        for child in children(node) {
            if child.is_missing() && child.kind() != ";" {
                return Err(Flaw::Unsound);
            } else if child.start_byte() >= self.end || text_of(child, self.file).is_empty() {
                continue;
            }
            let needed = self.pieces.len();
            let kind = kind_to_match(child, node);
            let mut child = self.read(child, depth + 1)?;
            if let PatternNode::Internal { kind_id, .. } = &mut child {
                *kind_id = kind;
            }
            // ast-grep does not look for the keywords that follow a `$$$`.
            follows_list = is_list(&child) || follows_list && child.is_trivial();
            if follows_list {
                self.pieces.truncate(needed);
            }
            read.push(child);
        }
        Ok(PatternNode::Internal {
            kind_id: node.kind_id(),
            children: read,
        })
    }

    fn variable(&mut self, variable: MetaVariable) -> PatternNode {
        let unnamed = || format!("_{}", self.parts.len());
        let (name, is_named_only) = match variable {
            MetaVariable::Capture(name, is_named_only) => (name, Some(is_named_only)),
            MetaVariable::Dropped(is_named_only) => (unnamed(), Some(is_named_only)),
            MetaVariable::MultiCapture(name) => (name, None),
            MetaVariable::Multiple => (unnamed(), None),
        };
        self.parts.push(Part::Variable(name.clone()));
        let meta_var = match is_named_only {
            Some(is_named_only) => MetaVariable::Capture(name, is_named_only),
            None => MetaVariable::MultiCapture(name),
        };
        PatternNode::MetaVar { meta_var }
    }

    fn token(&mut self, node: Node) -> PatternNode {
        // A `$` that is part of a string, as in "cost: $USD", is itself.
        let text = match self.stand_in {
            Some(letter) => text_of(node, self.file).replace(letter, "$"),
            None => text_of(node, self.file).to_owned(),
        };
        if node.kind().ends_with("identifier") {
            self.words.push(text.clone());
        } else if node.is_named() || text.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            self.pieces.push(text.clone());
        }
        self.parts.push(Part::Token(text.clone()));
        PatternNode::Terminal {
            text,
            is_named: node.is_named(),
            kind_id: node.kind_id(),
        }
    }
}
