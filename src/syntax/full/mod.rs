//! [`parse`] gives all that CPython's `ast` says of a text, as a flat list of [`Item`]s.
//!
//! The list is in postfix order, so nothing that reads or drops it recurses. `f(1)` is:
//!
//! ```text
//! Str("f") Node(Load) Node(Name)   Int(1) None Node(Constant) List(1)   List(0)   Node(Call)
//! ```
//!
//! The parser crate's tree is close to CPython's. Where its places differ, the text between two
//! nodes settles it: only brackets, punctuation and comments lie there.

mod expr;
mod kinds;
mod refusals;
mod stmt;
mod strings;

use rustpython_parser::ast::{self as py, Ranged};

use super::error::{Parsed, SyntaxError, SyntaxErrorKind, invalid};
use super::lex::Tokens;
use super::parse::parse_then;
use super::{Constant, lower};
use crate::base::Span;
pub use kinds::{Arity, Kind, Shape};

/// One step in building a tree on a stack.
pub enum Item {
    Constant(Constant),
    Imaginary(f64),
    /// The code points of a string that holds a lone surrogate.
    Surrogates(Box<[u32]>),
    /// Takes this many values.
    List(usize),
    /// Takes one value for each of its fields.
    Node(Kind, Span),
}

/// What a text must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Module,
    Expression,
}

/// The minor version of the Python that is read, unless an older one is asked for.
pub const LATEST: u8 = 13;

/// Reads a text as Python 3.`minor` would, from 3.7 on. The last item is the root.
pub fn parse(text: &str, mode: Mode, minor: u8, most_tokens: usize) -> Parsed<Vec<Item>> {
    parse_then(text, most_tokens, |body, tokens| {
        let mut flat = Flattener {
            text: text.as_bytes(),
            tokens: &tokens,
            minor,
            items: Vec::new(),
            refusal: None,
        };
        match mode {
            Mode::Module => {
                flat.block(&body);
                flat.items.push(Item::List(0));
                flat.mark(Kind::Module);
            }
            Mode::Expression => flat.sole_expression(&body)?,
        }
        let (items, refusal) = (flat.items, flat.refusal);
        lower::lower(body, tokens)?;
        refusal.map_or(Ok(items), Err)
    })
}

struct Flattener<'t> {
    text: &'t [u8],
    tokens: &'t Tokens,
    minor: u8,
    items: Vec<Item>,
    refusal: Option<SyntaxError>,
}

fn span_of(node: &impl Ranged) -> Span {
    Span {
        start: node.start().into(),
        end: node.end().into(),
    }
}

impl Flattener<'_> {
    fn sole_expression(&mut self, body: &[py::Stmt]) -> Parsed<()> {
        let [py::Stmt::Expr(stmt), ..] = body else {
            let span = body.first().map(span_of).unwrap_or_default();
            return invalid(span, "invalid syntax");
        };
        let (span, value) = (span_of(stmt), &*stmt.value);
        if let Some((at, _)) = self.marks_from(span.end).next() {
            return invalid(Span { start: at, end: at }, "invalid syntax");
        }
        // These are statements unless they are in brackets.
        let is_bare = match value {
            py::Expr::Yield(_) | py::Expr::YieldFrom(_) => span_of(value) == span,
            py::Expr::Tuple(it) => {
                it.elts.iter().any(py::Expr::is_starred_expr)
                    && !self.is_enclosed(span_of(it), &it.elts[0])
            }
            _ => value.is_starred_expr(),
        };
        if is_bare {
            return invalid(span, "invalid syntax");
        }
        if let Some(margin) = self.last_margin() {
            return Err(SyntaxErrorKind::Indentation.at(margin, "unexpected indent"));
        }
        self.expr(value);
        self.mark(Kind::Expression);
        Ok(())
    }

    /// A last line of only blanks. CPython adds no line ending to an expression, so that is an indent.
    fn last_margin(&self) -> Option<Span> {
        let end = memchr::memrchr(b'\n', self.text)?;
        let (before, line) = (&self.text[..end], &self.text[end + 1..]);
        let last_comment = self.tokens.comments.last();
        let is_joined =
            before.ends_with(b"\\") && last_comment.is_none_or(|it| it.end as usize != end);
        let is_margin = line.trim_ascii().is_empty() && matches!(line, [.., b' ' | b'\t']);
        (is_margin && !is_joined).then(|| Span::new(end + 1, self.text.len()))
    }

    fn node(&mut self, kind: Kind, span: Span) {
        self.check_version(kind, span);
        self.items.push(Item::Node(kind, span));
    }

    /// A node that has no place.
    fn mark(&mut self, kind: Kind) {
        self.node(kind, Span::default());
    }

    fn constant(&mut self, constant: Constant) {
        self.items.push(Item::Constant(constant));
    }

    fn none(&mut self) {
        self.constant(Constant::None);
    }

    fn name(&mut self, name: &str) {
        self.constant(Constant::Str(name.into()));
    }

    fn optional_name(&mut self, name: &Option<py::Identifier>) {
        match name {
            Some(name) => self.name(name),
            None => self.none(),
        }
    }

    fn list<T>(&mut self, all: impl IntoIterator<Item = T>, mut each: impl FnMut(&mut Self, T)) {
        let count = all.into_iter().map(|one| each(self, one)).count();
        self.items.push(Item::List(count));
    }

    /// The bytes from an offset on that are no space or comment. It must not be led into a string.
    fn marks_from(&self, offset: u32) -> impl Iterator<Item = (u32, u8)> {
        let mut in_comment = false;
        let bytes = (offset..).zip(self.text[offset as usize..].iter().copied());
        bytes.filter(move |&(_, byte)| {
            in_comment = byte == b'#' || in_comment && byte != b'\n';
            !in_comment && !byte.is_ascii_whitespace() && byte != b'\\'
        })
    }

    /// How many `(` lie between an offset and a node.
    fn openers(&self, offset: u32, node: &py::Expr) -> usize {
        let before = self.marks_from(offset);
        let before = before.take_while(|&(at, _)| at < node.start().to_u32());
        before.filter(|&(_, byte)| byte == b'(').count()
    }

    /// The end of each `)` that directly follows a node.
    fn closers(&self, node: &py::Expr) -> impl Iterator<Item = u32> {
        let after = self.marks_from(self.end_of(node));
        after.map_while(|(at, byte)| (byte == b')').then_some(at + 1))
    }

    /// Whether a tuple or a generator has brackets of its own, and not just those of its first part.
    fn is_enclosed(&self, span: Span, first: &py::Expr) -> bool {
        let inside = self.closers(first).filter(|&end| end <= span.end);
        self.openers(span.start, first) > inside.count()
    }

    /// The crate ends `a := (b)` before the bracket.
    fn end_of(&self, expr: &py::Expr) -> u32 {
        let py::Expr::NamedExpr(it) = expr else {
            return expr.end().into();
        };
        let openers = self.openers(it.target.end().into(), &it.value);
        let last = self.closers(&it.value).take(openers).last();
        last.unwrap_or(it.value.end().into())
    }
}
