//! `replace_code`: which text each match replaces, and how nested matches combine.
//!
//! With `f($A)` to `g($A)`, the text `f(f(x))` has two matches. They are rewritten from the last to the
//! first, so the inner one is `g(x)` already when the outer one takes it along in `$A`. A match that
//! lies in no capture that the replacement uses goes with the text around it, and is not counted.

use std::collections::HashSet;
use std::ops::Range;

use tree_sitter::Node;

use super::Language;
use super::block::{shielded, unshielded, with_own_lines};
use super::file::{CodeText, Splice, lines};
use super::matching::{Hit, each_match, span};
use super::nodes::{Preorder, ends_in_line_comment, extent, is_comment, text_of};
use super::pattern::{CodePattern, Part};
use super::replacement::{Capture, Replacement, Rewritten, Target};
use crate::base::{ToolError, one_line};
use crate::tools::{Context, Result};

/// What a match takes in memory, for itself and for each capture.
const PART_BYTES: u64 = 128;

pub fn replace_code(
    cx: &mut Context,
    path: String,
    pattern: String,
    replacement: String,
    language: Option<Language>,
) -> Result<usize> {
    let (target, source) = (cx.workspace.writable(&path)?, cx.workspace.readable(&path)?);
    let code = CodeText::read(cx, &source, language)?;
    let (language, budget) = (code.language, cx.budget);
    let compiled = CodePattern::new(&pattern, language, budget)?;
    let names = compiled.variables();
    let replacement = Replacement::new(&replacement, &names, language, budget)?;
    let no_match = |name: &str, advice: &str| {
        let pattern = one_line(&pattern[..pattern.floor_char_boundary(200)]);
        ToolError::value(format!(
            "replace_code found no match for `{pattern}` in {name}\n{advice}"
        ))
        .with_code("no-match")
    };
    if !compiled.may_match(&code.text) {
        return Err(no_match(
            &code.name,
            "the file lacks one of the pattern's words; find_code lists the files that match",
        ));
    }
    let file = code.parsed(cx)?;
    let (name, text) = (&file.code.name, &*file.code.text);
    let (mut targets, mut surplus) = (Vec::new(), Surplus::default());
    let root = file.tree.root_node();
    surplus.macros = compiled.macros_to_check(root, text, language);
    let bodies = match replacement.is_one_statement {
        true => HashSet::new(),
        false => bare_bodies(root, text, language),
    };
    each_match(&compiled, (text, &file.tree, language), budget, |hit| {
        budget.fits((1 + targets.len() as u64) * (1 + names.len() as u64) * PART_BYTES)?;
        let parts = expected(&compiled.parts, &names, &hit, text);
        budget.charge_steps(parts.len() as u64)?;
        if bodies.contains(&without_semicolon(hit.node, text)) {
            surplus.bodies.push(hit.node.start_position().row + 1);
        } else if let Some(range) = surplus.align(&compiled, &parts, hit.node, text) {
            let captures = Vec::from_iter(hit.captures.iter().map(|nodes| capture(nodes, text)));
            targets.push(Target { range, captures });
        }
        Ok(())
    })?;
    if targets.is_empty() {
        let advice = surplus.left_alone().next().unwrap_or_else(|| {
            "$A is exactly one node and $$$A is any number; quotes count, and strings and comments hold no code".to_owned()
        });
        return Err(no_match(name, &advice));
    }
    let old = shielded(text, &file.tree, language);
    // The first in the file is on top.
    let mut done: Vec<Rewritten> = Vec::new();
    let mut size = 0;
    for target in targets.iter().rev() {
        let outside = done.partition_point(|it| it.range.start >= target.range.end);
        let mut inner = done.split_off(outside);
        inner.reverse();
        let rewritten = replacement.apply(target, &old, &inner, budget)?;
        size += rewritten.code.len();
        size -= inner.iter().map(|it| it.code.len()).sum::<usize>();
        budget.fits(size as u64)?;
        done.push(rewritten);
    }
    let count = done.iter().map(|it| it.count).sum();
    let splices: Vec<Splice> = (done.into_iter().rev())
        .map(|it| match it.code.is_empty() {
            true => (with_own_lines(&old, it.range), String::new()),
            false => (it.range, unshielded(it.code)),
        })
        .collect();
    file.code.write(cx, &target, &splices)?;
    for warning in surplus.warnings() {
        cx.warn(format!("replace_code in {name}: {warning}"));
    }
    Ok(count)
}

/// The statements that are a body without braces, or in Python on the line of their `:`. With no
/// statement there the next would become the body, and of two the second would leave it.
fn bare_bodies(root: Node, text: &str, language: Language) -> HashSet<Range<usize>> {
    let (mut bodies, mut nodes) = (HashSet::new(), Preorder::new(root));
    let mut colon_row = None;
    while let Some(node) = nodes.next() {
        let (kind, row) = (node.kind(), node.start_position().row);
        let parent = nodes.parent().unwrap_or(node);
        let is_body = match parent.kind() {
            outer if language == Language::Python => outer == "block" && colon_row == Some(row),
            "if_statement"
            | "else_clause"
            | "while_statement"
            | "do_statement"
            | "for_statement"
            | "for_in_statement"
            | "enhanced_for_statement" => kind.ends_with("_statement"),
            _ => false,
        };
        if is_body {
            bodies.insert(without_semicolon(node, text));
        } else if kind == ":"
            && ["_statement", "_clause", "_definition"]
                .iter()
                .any(|end| parent.kind().ends_with(end))
        {
            colon_row = Some(row);
        }
    }
    bodies
}

fn without_semicolon(node: Node, text: &str) -> Range<usize> {
    let own = text_of(node, text).trim_end_matches(';').trim_end();
    node.start_byte()..node.start_byte() + own.len()
}

fn capture(nodes: &[Node], text: &str) -> Capture {
    let last_of_code = nodes.iter().rfind(|node| !is_comment(**node));
    Capture {
        range: span(nodes, text),
        code_start: (nodes
            .iter()
            .find(|node| !is_comment(**node))
            .or(nodes.first()))
        .map_or(0, Node::start_byte),
        has_statements: nodes.iter().any(|node| {
            let kind = node.kind();
            matches!(kind, "block" | "statement_list")
                || kind.ends_with("_statement")
                || kind.ends_with("_definition")
        }),
        ends_in_comma: last_of_code.is_some_and(|node| node.kind() == ","),
        ends_in_comment: (nodes.last()).is_some_and(|node| ends_in_line_comment(*node, text)),
    }
}

/// What the pattern accounts for in a match.
enum Expected<'a> {
    Token(&'a str),
    Captured(Range<usize>),
}

/// Separators, which a match may have more or fewer of than its pattern.
fn is_separator(token: &str) -> bool {
    matches!(token.trim(), "," | ";" | "")
}

/// Only the last place of a repeated variable is known. At the others, its tokens are expected.
fn expected<'a>(parts: &'a [Part], names: &[&str], hit: &Hit, text: &'a str) -> Vec<Expected<'a>> {
    let mut all = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        let name = match part {
            Part::Token(token) => {
                all.push(Expected::Token(token));
                continue;
            }
            Part::Variable(name) => name,
        };
        let place = names.iter().position(|known| known == name);
        let nodes = place.map_or(&[][..], |place| &hit.captures[place]);
        if parts[index + 1..].contains(part) {
            let leaves = (nodes.iter().flat_map(|node| Preorder::new(*node)))
                .filter(|node| node.child_count() == 0);
            all.extend(leaves.map(|leaf| Expected::Token(text_of(leaf, text))));
        } else if !span(nodes, text).is_empty() {
            all.push(Expected::Captured(span(nodes, text)));
        }
    }
    all.retain(|part| !matches!(part, Expected::Token(token) if is_separator(token)));
    all
}

/// ast-grep lets a match hold more than its pattern: `def $F()` matches an `async def`, and
/// `assert $A` one with a message. These are the lines of such matches.
#[derive(Default)]
struct Surplus {
    /// A token in the middle, which would be lost.
    inside: Vec<usize>,
    first_inside: String,
    comments: Vec<usize>,
    /// More code after the pattern's end.
    after: Vec<usize>,
    /// The whole of a bare body, which the replacement cannot be.
    bodies: Vec<usize>,
    /// Macros that may hide a match.
    macros: Vec<usize>,
}

impl Surplus {
    /// The part of a match that the pattern spells out, unless that holds code which it does not.
    fn align(
        &mut self,
        pattern: &CodePattern,
        parts: &[Expected],
        top: Node,
        text: &str,
    ) -> Option<Range<usize>> {
        let last_separator = match pattern.parts.last() {
            Some(Part::Token(token)) if is_separator(token) => Some(&**token),
            _ => None,
        };
        let (mut parts, mut nodes) = (parts.iter().peekable(), Preorder::new(top));
        let (mut range, mut comments) = (None::<Range<usize>>, Vec::new());
        let mut extra = None;
        while let Some(node) = nodes.next() {
            let (own, place) = (text_of(node, text), extent(node, text));
            let line = node.start_position().row + 1;
            let is_accounted = match parts.peek() {
                Some(Expected::Token(token)) => parts.next_if(|_| *token == own).is_some(),
                Some(Expected::Captured(all))
                    if all.start <= place.start && place.end <= all.end =>
                {
                    parts.next_if(|_| place.end == all.end);
                    true
                }
                Some(Expected::Captured(_)) => false,
                None => last_separator == Some(own),
            };
            if is_accounted {
                nodes.skip_children();
                range = Some(range.map_or(place.start, |range| range.start)..place.end);
            } else if is_comment(node) || node.kind() == "line_continuation" {
                nodes.skip_children();
                let is_dropped = is_comment(node) && range.is_some() && parts.peek().is_some();
                comments.extend(is_dropped.then_some(line));
            } else if node.child_count() > 0 || is_separator(own) {
                // It is looked into, or does not count.
            } else if parts.peek().is_none() {
                self.after.extend((!pattern.is_header).then_some(line));
                break;
            } else if range.is_some() {
                extra = Some(own);
                break;
            }
        }
        if parts.peek().is_some() {
            if self.inside.is_empty() {
                let extra = extra.unwrap_or_else(|| text_of(top, text));
                self.first_inside = one_line(&extra[..extra.floor_char_boundary(40)]).into_owned();
            }
            self.inside.push(top.start_position().row + 1);
            return None;
        }
        self.comments.extend(comments);
        range
    }

    fn left_alone(&self) -> impl Iterator<Item = String> {
        let bodies = (!self.bodies.is_empty()).then(|| {
            format!(
                "left {} alone, since a body that is no block of its own must stay one statement; use edit_file there",
                lines(&self.bodies)
            )
        });
        let macros = (!self.macros.is_empty()).then(|| {
            format!(
                "macros cannot be looked into, so check {}",
                lines(&self.macros)
            )
        });
        let inside = (!self.inside.is_empty()).then(|| {
            format!(
                "left {} alone, where `{}` would be lost; put it in the pattern",
                lines(&self.inside),
                self.first_inside
            )
        });
        [inside, bodies, macros].into_iter().flatten()
    }

    fn warnings(&self) -> impl Iterator<Item = String> {
        let comments = (!self.comments.is_empty()).then(|| {
            format!(
                "dropped a comment that was in no capture, at {}",
                lines(&self.comments)
            )
        });
        let after = (!self.after.is_empty()).then(|| {
            format!(
                "at {} the match goes on after the pattern's end, and that part stays",
                lines(&self.after)
            )
        });
        self.left_alone().chain(comments).chain(after)
    }
}
