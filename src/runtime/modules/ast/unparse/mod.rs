//! `ast.unparse`. Most kinds of node are written from a template, like this one for `raise`:
//!
//! ```text
//! \nraise` $exc`` from $cause`
//! ```
//!
//! `\n` starts a line, `\r` leaves one blank, and `$exc` is a field. Text in backticks is left out
//! if its field is empty.
//! `$value@atom` says how a field is written: how tightly it must bind, or how a list is laid out.
//! The kinds that need more than that are in `special`.

mod special;
mod strings;
mod templates;

use super::literal::lone_string;
use super::node::Node;
use crate::runtime::prelude::*;
use crate::syntax::full::Kind;
use templates::{Binding, TEST};

#[derive(Default)]
struct Unparser {
    out: String,
    depth: usize,
    /// Whether the innermost `try` has `except*`.
    is_starred: bool,
}

pub fn unparse(tree: &Value) -> Result<String> {
    let mut unparser = Unparser::default();
    match tree {
        Value::List(list) => unparser.joined(&list.to_vec()?, "", TEST)?,
        _ => unparser.node(tree, TEST)?,
    }
    Ok(unparser.out)
}

impl Unparser {
    /// Writes a node, in brackets unless it binds as tightly as is `needed`.
    fn node(&mut self, value: &Value, needed: Binding) -> Result<()> {
        let _nested = meter::nest("")?;
        meter::charge(8)?;
        meter::reserve(self.out.len())?;
        if let Value::List(list) = value {
            return self.joined(&list.to_vec()?, "", TEST);
        }
        let node = Node::of(value)?;
        let is_enclosed = templates::binding(node).is_some_and(|own| own < needed);
        self.out.extend(is_enclosed.then_some('('));
        match templates::template(node.kind) {
            Some(template) => self.fill(node, template)?,
            None => self.special(node)?,
        }
        self.out.extend(is_enclosed.then_some(')'));
        Ok(())
    }

    /// Writes a node or a name.
    fn item(&mut self, value: &Value, needed: Binding) -> Result<()> {
        match value {
            Value::Str(_) => value.write_str(&mut self.out),
            _ => self.node(value, needed),
        }
    }

    fn joined(&mut self, items: &[Value], separator: &str, needed: Binding) -> Result<()> {
        for (position, item) in items.iter().enumerate() {
            self.out.push_str(if position > 0 { separator } else { "" });
            self.item(item, needed)?;
        }
        Ok(())
    }

    fn text(&mut self, text: &str) {
        for character in text.chars() {
            match character {
                '\n' | '\r' if self.out.is_empty() => {}
                '\r' => self.out.push('\n'),
                '\n' => self.out.extend(["\n", &"    ".repeat(self.depth)]),
                _ => self.out.push(character),
            }
        }
    }

    fn fill(&mut self, node: &Node, template: &str) -> Result<()> {
        for (position, section) in template.split('`').enumerate() {
            let mut pieces = section.split('$');
            let lead = pieces.next().unwrap_or_default();
            let mut holes = pieces.map(split_hole).peekable();
            if let Some((name, ..)) = holes.peek().filter(|_| position % 2 == 1)
                && !node.field(name)?.truth()
            {
                continue;
            }
            self.text(lead);
            for (name, style, text) in holes {
                self.hole(node, name, style)?;
                self.text(text);
            }
        }
        Ok(())
    }

    fn hole(&mut self, node: &Node, name: &str, style: &str) -> Result<()> {
        match style {
            "block" | "suite" => {
                self.depth += 1;
                self.hole(node, name, if style == "suite" { "top" } else { "tight" })?;
                self.depth -= 1;
                Ok(())
            }
            "top" => {
                let body = node.items(name)?;
                let doc = body.first().and_then(lone_string);
                doc.iter()
                    .try_for_each(|it| self.docstring(Node::of(it)?))?;
                self.joined(&body[usize::from(doc.is_some())..], "", TEST)
            }
            "tight" => self.node(&node.field(name)?, TEST),
            "decorators" => node.items(name)?.iter().try_for_each(|decorator| {
                self.text("\n@");
                self.node(decorator, TEST)
            }),
            "targets" => self.joined(&node.items(name)?, " = ", templates::TUPLE),
            "conditions" => self.joined(&node.items(name)?, " if ", TEST + 1),
            "choices" => self.joined(&node.items(name)?, " | ", templates::BIT_OR + 1),
            "symbol" => {
                self.out
                    .push_str(templates::operator(&node.field(name)?)?.0);
                Ok(())
            }
            _ => match node.field(name)? {
                Value::List(_) | Value::Tuple(_) => self.joined(&node.items(name)?, ", ", TEST),
                value => self.item(&value, templates::binding_named(style)),
            },
        }
    }

    /// What `write` would write, without writing it.
    fn aside(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<String> {
        let _held = meter::Held::new(self.out.len());
        let before = std::mem::take(&mut self.out);
        write(self)?;
        Ok(std::mem::replace(&mut self.out, before))
    }

    /// Writes `, ` unless the list that began at `start` is still empty.
    fn comma_since(&mut self, start: usize) {
        self.out
            .push_str(if self.out.len() > start { ", " } else { "" });
    }

    fn guarded(&mut self, node: &Node) -> Result<()> {
        let outer = std::mem::replace(&mut self.is_starred, node.kind == Kind::TryStar);
        self.fill(node, "\ntry:$body@block$handlers@tight")?;
        self.fill(node, "`\nelse:$orelse@block``\nfinally:$finalbody@block`")?;
        self.is_starred = outer;
        Ok(())
    }
}

/// Splits what follows a `$` into the field's name, its style and the text after them.
fn split_hole(piece: &str) -> (&str, &str, &str) {
    let end = piece.find(|it: char| !matches!(it, 'a'..='z' | '_' | '@'));
    let (hole, text) = piece.split_at(end.unwrap_or(piece.len()));
    let (name, style) = hole.split_once('@').unwrap_or((hole, ""));
    (name, style, text)
}
