//! [`Holders`] tells which calls hand a file's name to `xml.etree.ElementTree` or `configparser`.
//!
//! `tree.write(x)` and `log.write(x)` look alike, so this guesses from what is assigned to each name. No
//! guess can change what a program does: what `rules::documents` writes tests the receiver as it runs,
//! and a call that is missed raises an error that says what to write.

use foldhash::HashSet;

use super::facts::Facts;
use crate::syntax::Constant;
use crate::syntax::ast::{Call, Expr, ExprKind, Module, Stmt, StmtKind};
use crate::syntax::visit::{self, Visitor};

const ETREE: &str = "xml.etree.ElementTree";

/// The last names of the functions that give an open file, and of the standard streams.
const FILES: &str =
    "open open_reader open_writer open_xml StringIO BytesIO stdin stdout stderr buffer";
const TREES: &str = "parse ElementTree";
const PARSERS: &str = "ConfigParser RawConfigParser";

/// Each variable or attribute that is ever assigned a call, with the last name of the function.
#[derive(Default)]
pub struct Holders<'t> {
    assigned: HashSet<(&'t str, &'t str)>,
    uses_xml: bool,
    uses_configparser: bool,
}

impl<'t> Holders<'t> {
    pub fn of(module: &'t Module) -> Self {
        let mut holders = Self::default();
        holders.block(&module.body);
        holders
    }

    /// Whether an expression is a call of one of these functions, or has a name that is assigned one.
    fn comes_from(&self, expr: &Expr, makers: &str) -> bool {
        let name = expr.as_call().map_or(expr, |call| &call.callee).last_name();
        let mut makers = makers.split(' ');
        makers.any(|maker| maker == name || self.assigned.contains(&(name, maker)))
    }

    /// The name of the rule for a call that may be given a file's name, and its receiver.
    pub fn rule(&self, facts: &Facts<'t>, call: &'t Call) -> Option<(String, Option<&'t Expr>)> {
        if !(self.uses_xml || self.uses_configparser) || call.spreads() {
            return None;
        }
        let is_name = |position, keyword| {
            call.argument(position, keyword).is_some_and(|it| {
                let is_size = matches!(facts.value(it).kind, ExprKind::Constant(Constant::Int(_)));
                !is_size && !self.comes_from(it, FILES)
            })
        };
        if let Some(meaning) = facts.meaning(&call.callee) {
            let takes_name = match meaning.strip_prefix(ETREE)? {
                ".parse" | ".iterparse" => is_name(0, "source"),
                ".ElementTree" => is_name(1, "file"),
                _ => false,
            };
            return takes_name.then(|| (format!("{meaning}()"), None));
        }
        let ExprKind::Attribute(object, label) = &call.callee.kind else {
            return None;
        };
        // The helpers pass one argument on to a class of the program as it was given, but not more.
        let has_options = call.args.len() != 1 || !call.keywords.is_empty();
        let is_likely = !(self.comes_from(object, FILES)
            || has_options && facts.members.contains(&*label.name));
        let is_tree = self.uses_xml
            && (self.comes_from(object, TREES)
                || is_likely
                    && (has_options
                        || ["tree", "doc", "xml"]
                            .iter()
                            .any(|it| object.last_name().ends_with(it))));
        let is_parser = self.uses_configparser && (is_likely || self.comes_from(object, PARSERS));
        let rule = match &*label.name {
            "write" if is_tree && is_name(0, "file_or_filename") => "ElementTree.write()",
            "parse" if is_tree && !facts.members.contains("parse") && is_name(0, "source") => {
                "ElementTree.parse()"
            }
            "read" if is_parser && is_name(0, "filenames") => "ConfigParser.read()",
            _ => return None,
        };
        Some((rule.to_owned(), Some(object)))
    }

    fn assign(&mut self, target: &'t Expr, value: &'t Expr) {
        if let Some(call) = value.as_call().filter(|_| !target.last_name().is_empty()) {
            self.assigned
                .insert((target.last_name(), call.callee.last_name()));
        }
    }

    fn mention(&mut self, dotted: &str) {
        self.uses_xml |= super::modules::top(dotted) == "xml";
        self.uses_configparser |= super::modules::top(dotted) == "configparser";
    }
}

impl<'t> Visitor<'t> for Holders<'t> {
    fn stmt(&mut self, stmt: &'t Stmt) {
        match &stmt.kind {
            StmtKind::Import(import) => {
                import.from.iter().for_each(|module| self.mention(module));
                import
                    .aliases
                    .iter()
                    .for_each(|alias| self.mention(&alias.path));
            }
            StmtKind::Assign(targets, value) => {
                targets.iter().for_each(|it| self.assign(it, value))
            }
            StmtKind::AnnAssign(target, Some(value)) => self.assign(target, value),
            StmtKind::With(items, _) => {
                for (value, target) in items {
                    target.iter().for_each(|target| self.assign(target, value));
                }
            }
            _ => {}
        }
        visit::walk_stmt(self, stmt);
    }

    fn expr(&mut self, expr: &'t Expr) {
        // A preloaded module needs no import.
        if let ExprKind::Attribute(object, label) = &expr.kind
            && (&*label.name == "etree" || label.name.ends_with("ConfigParser"))
        {
            self.mention(object.last_name());
        }
        visit::walk_expr(self, expr);
    }
}
