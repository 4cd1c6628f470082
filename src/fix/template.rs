//! [`CallTemplate`]: what a rule writes for a call, and its expansion with a [`CallSite`]'s arguments.
//!
//! Python evaluates each argument once, from left to right. A template that would not keep that
//! becomes the body of a `lambda`, unless the arguments are too plain for it to matter.

use super::call_site::CallSite;
use super::edits::EditPiece;
use super::helpers::Helper;
use super::rewriter::Rewriter;
use crate::base::Span;
use crate::kit::Grammar;
use crate::syntax::Constant;
use crate::syntax::ast::{self, ComprehensionKind, Expr, ExprKind};

/// The parameters that are paths, which a tool must be given from the run's folder.
const PATHS: [&str; 7] = ["file", "path", "src", "dst", "target", "top", "filename"];

/// Source text in which `$name` is an argument where a call takes one, and `$(name)` as an operand.
/// A path in the first form is for a tool, and `$=name` is that path as the program spelt it.
pub struct CallTemplate {
    /// It binds as tightly as a call does.
    text: String,
    /// What is written where the value is used, if the tool does not return what Python's function does.
    valued: Option<String>,
    /// The functions that the text calls.
    helpers: Vec<&'static Helper>,
    /// The variable that is given the text's value. Only for a call that is all of a statement.
    assigns: Option<&'static str>,
    does_io: bool,
}

/// What becomes of an expression's value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ValueUse {
    Discarded,
    Value,
    /// The expression is the function itself, and not a call of it.
    Function,
}

impl CallTemplate {
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            valued: None,
            helpers: Vec::new(),
            assigns: None,
            does_io: true,
        }
    }

    pub fn assigning(variable: &'static str, text: &str) -> Self {
        Self {
            assigns: Some(variable),
            ..Self::new(text)
        }
    }

    /// For a function that touches no file.
    pub fn pure(self) -> Self {
        Self {
            does_io: false,
            ..self
        }
    }

    /// For a tool that returns `True` where Python returns `result`.
    pub fn returning(text: String, result: &str) -> Self {
        let valued = format!("({text} and {result})");
        Self::new(text).or_for_value(valued)
    }

    pub fn with(mut self, helper: &'static Helper) -> Self {
        self.helpers.push(helper);
        self
    }

    pub fn map(self, change: impl Fn(&str) -> String) -> Self {
        Self {
            text: change(&self.text),
            valued: self.valued.as_deref().map(change),
            ..self
        }
    }

    pub fn or_for_value(self, valued: String) -> Self {
        Self {
            valued: Some(valued),
            ..self
        }
    }
}

enum Section<'a> {
    Text(&'a str),
    /// An argument's position at the site, and whether it is an operand.
    Hole(usize, bool),
}

fn is_word(c: char) -> bool {
    c == '_' || c.is_ascii_alphanumeric()
}

fn parse<'a>(template: &'a str, site: &CallSite<'_>) -> Vec<Section<'a>> {
    let mut sections = template.split('$');
    let mut parts = vec![Section::Text(sections.next().unwrap_or_default())];
    for section in sections {
        let section = section.strip_prefix('=').unwrap_or(section);
        let (name, rest) = match section
            .strip_prefix('(')
            .and_then(|inner| inner.split_once(')'))
        {
            Some(split) => split,
            None => section.split_at(section.find(|c| !is_word(c)).unwrap_or(section.len())),
        };
        let position = site
            .arguments
            .iter()
            .position(|argument| argument.name == name);
        debug_assert!(
            position.is_some(),
            "a rule writes only the arguments that are given"
        );
        parts.extend(position.map(|position| Section::Hole(position, section.starts_with('('))));
        parts.push(Section::Text(rest));
    }
    parts
}

/// A template in which the word `_` is `name`, outside its strings.
fn with_variable(template: &str, name: &str) -> String {
    let mut in_string = false;
    let rename = |word: &str| {
        let is_variable = !in_string && word.trim_end_matches(|c| !is_word(c)) == "_";
        in_string ^= word.ends_with('"');
        if is_variable {
            word.replacen('_', name, 1)
        } else {
            word.to_owned()
        }
    };
    template
        .split_inclusive(|c| !is_word(c))
        .map(rename)
        .collect()
}

/// The variables that a piece of a template reads. It may name more.
fn free_names(text: &str) -> impl Iterator<Item = &str> {
    let code = text.split('"').step_by(2);
    let words = code.flat_map(|code| code.split(|c| !is_word(c) && c != '.' && c != '='));
    let values = words.filter_map(|word| word.rsplit('=').next()?.split('.').next());
    values.filter(|name| name.starts_with(|c: char| c.is_ascii_alphabetic()))
}

impl<'t> Rewriter<'t> {
    /// Replaces the expression at `span`.
    pub fn expand(
        &mut self,
        span: Span,
        site: &CallSite<'t>,
        template: CallTemplate,
        usage: ValueUse,
    ) {
        let text = template
            .valued
            .filter(|_| usage != ValueUse::Discarded)
            .unwrap_or(template.text);
        let text = match self.facts.changes_folder {
            true => self.with_paths_for_tools(&text),
            false => text,
        };
        for helper in self
            .folder_helpers(&text)
            .into_iter()
            .chain(template.helpers)
        {
            self.include(helper, span);
        }
        // A template's own variable is `_`, which must not hide the program's.
        let text = match self.fresh("_") {
            own if own == "_" => text,
            own => with_variable(&text, &own),
        };
        let parts = parse(&text, site);
        let is_closed = usage == ValueUse::Function || !self.keeps_order(&text, &parts, site);
        let is_passed = |expr: Option<&Expr>| {
            is_closed && !expr.is_some_and(|it| matches!(it.kind, ExprKind::Constant(_)))
        };
        let mut pieces = Vec::new();
        for part in parts {
            match part {
                Section::Text(text) => {
                    free_names(text).for_each(|name| self.need(name, span));
                    pieces.push(text.into());
                }
                Section::Hole(position, is_operand) => match &site.arguments[position] {
                    argument if is_passed(argument.expr) => pieces.push(argument.name.into()),
                    argument => argument
                        .expr
                        .iter()
                        .for_each(|expr| self.copy(expr, is_operand, &mut pieces)),
                },
            }
        }
        if is_closed {
            let passed = || {
                site.arguments
                    .iter()
                    .filter(|argument| is_passed(argument.expr))
            };
            let names: Vec<&str> = passed().map(|argument| argument.name).collect();
            let gap = if names.is_empty() { "" } else { " " };
            pieces.insert(0, format!("(lambda{gap}{}: ", names.join(", ")).into());
            for (index, expr) in passed().filter_map(|argument| argument.expr).enumerate() {
                pieces.push(if index == 0 { ")(" } else { ", " }.into());
                self.copy(expr, false, &mut pieces);
            }
            pieces.push(")".into());
        }
        if let Some(variable) = template.assigns {
            let assignment = vec![format!("{variable} = ").into(), EditPiece::Copy(span)];
            self.edits.replace(span, assignment);
        }
        // A keyword may follow the call's bracket with no space.
        if self.text[span.end as usize..].starts_with(is_word) {
            pieces.push(" ".into());
        }
        self.does_io |= template.does_io;
        self.replace_expr(span, pieces);
    }

    fn with_paths_for_tools(&self, template: &str) -> String {
        let mut sections = template.split('$');
        let mut text = sections.next().unwrap_or_default().to_owned();
        for section in sections {
            let (name, rest) =
                section.split_at(section.find(|c| !is_word(c)).unwrap_or(section.len()));
            let hole = format!("${name}");
            text += &if PATHS.contains(&name) {
                self.for_tool(&hole)
            } else {
                hole
            };
            text += rest;
        }
        text
    }

    fn copy(&self, expr: &Expr, is_operand: bool, pieces: &mut Vec<EditPiece>) {
        let is_tight = match &expr.kind {
            ExprKind::Walrus(..) | ExprKind::Foreign(..) => false,
            ExprKind::Yield(_) | ExprKind::YieldFrom(_) => false,
            // Its lines may be joined only by the brackets of the call that is replaced.
            _ if is_operand && self.source(expr.span).contains(['\n', '\r']) => false,
            // In an f-string's field, a leading `{` would read as `{{`.
            ExprKind::Comprehension(it) => {
                !is_operand && !matches!(it.kind, ComprehensionKind::Generator)
            }
            // `1.real` would start with the float `1.`.
            ExprKind::Constant(Constant::Int(_) | Constant::BigInt(_)) => !is_operand,
            ExprKind::Name(_) | ExprKind::Constant(_) | ExprKind::FString(_) => true,
            ExprKind::Call(_) | ExprKind::Attribute(..) | ExprKind::Subscript(..) => true,
            _ => !is_operand,
        };
        if is_tight {
            pieces.push(EditPiece::Copy(expr.span));
        } else {
            pieces.extend(["(".into(), EditPiece::Copy(expr.span), ")".into()]);
        }
    }

    fn keeps_order(&self, text: &str, parts: &[Section<'_>], site: &CallSite<'t>) -> bool {
        let matters = |position: &usize| {
            site.arguments[*position]
                .expr
                .is_some_and(|it| !self.is_plain(it))
        };
        let holes = parts.iter().filter_map(|part| match part {
            Section::Hole(position, _) => Some(*position),
            Section::Text(_) => None,
        });
        let mut written = holes.filter(matters).peekable();
        let branches = [" if ", " for ", "lambda "]
            .iter()
            .any(|word| text.contains(word));
        !(branches && written.peek().is_some())
            && written.eq((0..site.arguments.len()).filter(matters))
    }

    /// Whether evaluating an expression again, or never, changes nothing.
    fn is_plain(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Constant(_) => true,
            // A comprehension or a `lambda` in a class's body does not see the class's names.
            ExprKind::Name(ident) => {
                let resolution = self.facts.resolution;
                !(resolution.variable(ident)).is_some_and(|it| resolution.is_member(it))
            }
            ExprKind::Attribute(_, label)
                if self.facts.read_names.contains("property")
                    && self.facts.members.contains(&*label.name) =>
            {
                false
            }
            ExprKind::Attribute(inner, _) | ExprKind::Unary(_, inner) => self.is_plain(inner),
            ExprKind::Binary(left, _, right) | ExprKind::Subscript(left, right) => {
                self.is_plain(left) && self.is_plain(right)
            }
            ExprKind::FString(pieces) => pieces.iter().all(|piece| match piece {
                ast::Piece::Text(_) => true,
                ast::Piece::Field(field) => field.spec.is_empty() && self.is_plain(&field.value),
            }),
            ExprKind::Call(call) => {
                let is_pure = |name: String| match name.strip_prefix("os.path.") {
                    Some(member) => Grammar::standard().has_member("os.path", member),
                    None => name == "Path" || name == "str",
                };
                call.keywords.is_empty()
                    && self.facts.meaning(&call.callee).is_some_and(is_pure)
                    && call.args.iter().all(|arg| self.is_plain(arg))
            }
            _ => false,
        }
    }
}
