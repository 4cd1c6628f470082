//! [`Rewriter`] holds the [`Edits`] and the diagnostics of one program, as they are collected.

use indexmap::IndexMap;

use super::edits::{EditPiece, Edits};
use super::facts::Facts;
use super::growth::Growth;
use super::helpers::Helper;
use crate::base::{Diagnostic, Help, Span};
use crate::syntax::ast::{BlockId, Call, Module};

/// More problems than this are not listed.
const MOST_PROBLEMS: usize = 1000;
/// After this many, a new name is told apart by a number.
const MOST_UNDERSCORES: usize = 8;
const WIDEST_MARGIN: usize = 120;

pub struct Rewriter<'t> {
    pub text: &'t str,
    pub module: &'t Module,
    pub facts: &'t Facts<'t>,
    pub growth: Growth<'t>,
    pub edits: Edits,
    pub block: BlockId,
    /// The last call that was all of a statement.
    pub statement: Option<&'t Call>,
    /// The names that new text uses, which no variable may hide in that block.
    pub needed: Vec<(BlockId, String, Span)>,
    /// The `{value=}` fields, which print their own source.
    pub echoes: Vec<Span>,
    /// The names and literals that have been opened as files, and whether they are still bound so.
    pub opened: IndexMap<&'t str, bool>,
    /// The leading imports of other people's packages that nothing uses.
    pub idle_imports: Vec<(Span, &'t str)>,
    /// Whether the program touches files or standard input.
    pub does_io: bool,
    /// The methods that are called on what has been tested to be no `Path`.
    pub not_on_paths: foldhash::HashSet<Span>,
    pub loops_with_else: usize,
    unused_names: foldhash::HashMap<(String, bool), String>,
    diagnostics: Vec<Diagnostic>,
}

impl<'t> Rewriter<'t> {
    pub fn new(text: &'t str, module: &'t Module, facts: &'t Facts<'t>) -> Self {
        Self {
            text,
            module,
            facts,
            growth: Growth::of(module),
            edits: Edits::default(),
            block: BlockId::default(),
            statement: None,
            needed: Vec::new(),
            echoes: Vec::new(),
            opened: IndexMap::new(),
            idle_imports: Vec::new(),
            does_io: false,
            not_on_paths: Default::default(),
            loops_with_else: 0,
            unused_names: Default::default(),
            diagnostics: Vec::new(),
        }
    }

    pub fn finish(mut self) -> (Edits, Vec<Diagnostic>) {
        self.diagnostics
            .sort_by_key(|diagnostic| diagnostic.span.start);
        (self.edits, self.diagnostics)
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        if self.diagnostics.len() < MOST_PROBLEMS / if diagnostic.is_error() { 1 } else { 2 } {
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn refuse(&mut self, span: Span, message: String, help: impl Into<Help>) {
        self.report(Diagnostic::error("cannot-fix", span, message).with_help(help));
    }

    pub fn source(&self, span: Span) -> &'t str {
        &self.text[span.range()]
    }

    pub fn need(&mut self, name: &str, span: Span) {
        self.needed.push((self.block, name.to_owned(), span));
    }

    /// `wanted`, or a name like it that the program never reads.
    pub fn fresh(&mut self, wanted: &str) -> String {
        self.unused(wanted, false)
    }

    /// The same, or with `is_unbound` one that the program does not bind either.
    pub fn unused(&mut self, wanted: &str, is_unbound: bool) -> String {
        let facts = self.facts;
        let is_taken = |name: &str| {
            facts.read_names.contains(name) || is_unbound && facts.bound_names.contains(name)
        };
        let spell = |attempt: usize| match attempt {
            ..MOST_UNDERSCORES => wanted.to_owned() + &"_".repeat(attempt),
            _ => format!("{wanted}{attempt}_"),
        };
        let find = || {
            (0..)
                .map(spell)
                .find(|name| !is_taken(name))
                .unwrap_or_default()
        };
        let key = (wanted.to_owned(), is_unbound);
        self.unused_names.entry(key).or_insert_with(find).clone()
    }

    /// The margin for a comment that is moved. It is repeated, so a huge one is cut.
    pub fn comment_margin(&self, offset: u32) -> &'t str {
        let margin = self.margin(offset);
        &margin[..margin.floor_char_boundary(WIDEST_MARGIN)]
    }

    pub fn comments_in(&self, span: Span) -> &'t [Span] {
        let comments = &self.module.comments;
        let first = |offset| comments.partition_point(|comment| comment.start < offset);
        &comments[first(span.start)..first(span.end)]
    }

    pub fn line_start(&self, offset: u32) -> u32 {
        self.text[..offset as usize]
            .rfind('\n')
            .map_or(0, |at| at as u32 + 1)
    }

    /// The end of the logical line, from an offset that no token but `;` or a colon's body follows.
    pub fn line_end(&self, offset: u32) -> u32 {
        let mut end = offset as usize;
        for line in self.text[end..].split('\n') {
            end += line.len();
            if line.contains('#') || !line.ends_with('\\') {
                break;
            }
            end += 1;
        }
        end.min(self.text.len()) as u32
    }

    /// The white space that starts the line of an offset.
    pub fn margin(&self, offset: u32) -> &'t str {
        let line = &self.text[self.line_start(offset) as usize..offset as usize];
        &line[..line.len() - line.trim_start().len()]
    }

    /// Replaces an expression, keeping the comments that lie outside the parts that are copied.
    pub fn replace_expr(&mut self, span: Span, mut pieces: Vec<EditPiece>) {
        let is_copied = |comment: &Span| {
            pieces.iter().any(
                |piece| matches!(piece, EditPiece::Copy(part) if part.cover(*comment) == *part),
            )
        };
        let lost: Vec<Span> = self
            .comments_in(span)
            .iter()
            .copied()
            .filter(|it| !is_copied(it))
            .collect();
        if !lost.is_empty() {
            let margin = self.comment_margin(span.start);
            let lines: String = lost
                .iter()
                .map(|it| format!("\n{margin}    {}", self.source(*it)))
                .collect();
            pieces.insert(0, format!("({lines}\n{margin}    ").into());
            pieces.push(format!("\n{margin})").into());
        }
        self.edits.replace(span, pieces);
    }

    pub fn refuse_echo(&mut self, span: Span) {
        let message = "rewriting this field would change the text that its `=` prints".to_owned();
        self.refuse(
            span,
            message,
            "write the label out, as in `f\"label={value}\"`",
        );
    }

    /// Defines a helper before the program, for a use at `span`.
    pub fn include(&mut self, helper: &Helper, span: Span) {
        self.edits.prepend(span, helper.source.to_owned());
        let at_top = |name: &&str| (BlockId::default(), (*name).to_owned(), span);
        self.needed.extend(helper.needs.iter().map(at_top));
        self.need(helper.name, span);
    }
}
