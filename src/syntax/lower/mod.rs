//! [`lower`] turns the parser crate's tree into ours, and refuses what CPython's parser would.

mod class;
mod expr;
mod pattern;
mod stmt;
mod targets;

use rustpython_parser::ast::{self as py, Ranged};

use super::ast::{BlockId, Ident, Module};
use super::error::{MAX_DEPTH, Parsed, too_deep};
use super::lex::Tokens;
use crate::base::Span;

pub fn lower(body: Vec<py::Stmt>, tokens: Tokens) -> Parsed<Module> {
    let mut lower = Lower {
        tokens,
        ident_count: 0,
        block_count: 1,
        level: 0,
        depth: 0,
        owner: String::new(),
        class_body: None,
    };
    let body = lower.block(body)?;
    let Lower {
        ident_count,
        block_count,
        depth,
        ..
    } = lower;
    Ok(Module {
        body,
        comments: lower.tokens.comments,
        depth,
        ident_count,
        block_count,
    })
}

struct Lower {
    tokens: Tokens,
    ident_count: usize,
    block_count: usize,
    level: usize,
    depth: usize,
    /// What goes before a private name: `_C` anywhere within `class C`.
    owner: String,
    /// The class whose own body this is.
    class_body: Option<class::Body>,
}

fn span_of(node: &impl Ranged) -> Span {
    Span {
        start: node.start().into(),
        end: node.end().into(),
    }
}

impl Lower {
    /// Builds a node one level further down.
    fn nested<T>(&mut self, span: Span, build: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.level > MAX_DEPTH {
            return too_deep(span);
        }
        self.level += 1;
        self.depth = self.depth.max(self.level);
        let node = build(self);
        self.level -= 1;
        node
    }

    fn new_block(&mut self) -> BlockId {
        self.block_count += 1;
        BlockId(self.block_count - 1)
    }

    fn ident(&mut self, name: impl Into<String>, span: Span) -> Ident {
        self.ident_count += 1;
        Ident {
            name: self.respelt(name.into()),
            span,
            index: self.ident_count - 1,
        }
    }

    /// The place of the first name at or after an offset. The crate keeps few names' places.
    fn name_after(&self, offset: u32) -> Span {
        let names = &self.tokens.names;
        let index = names.partition_point(|name| name.start < offset);
        names.get(index).copied().unwrap_or_default()
    }

    /// The place of the last name before an offset.
    fn name_before(&self, offset: u32) -> Span {
        let names = &self.tokens.names;
        let count = names.partition_point(|name| name.start < offset);
        names[..count].last().copied().unwrap_or_default()
    }

    fn ident_after(&mut self, name: py::Identifier, offset: u32) -> Ident {
        self.ident(name, self.name_after(offset))
    }
}
