//! [`Script`]: a program's text as its author wrote it, with what a session must know of it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use crate::base::{Source, Span};
use crate::runtime::InputUse;
use crate::syntax::ast::{Class, Expr, ExprKind, Function, Ident, Import, Module, Stmt, StmtKind};
use crate::syntax::visit::{self, Visitor};
use crate::syntax::{self, Resolution, Slot, Symbol};

pub struct Script {
    pub source: Source,
    /// Whether it went through `fix`, as its functions and imports then must again.
    pub is_fixed: bool,
    /// Those of globals, and of names that it does not bind. A function's are together.
    pub mentions: Vec<Mention>,
    /// Those that use no variable of the code around them, by the offsets at which they start.
    pub definitions: HashMap<u32, Definition>,
}

pub struct Mention {
    pub name: Symbol,
    pub span: Span,
    pub role: Role,
    /// Whether the script is sure to have bound the name by then.
    pub is_own: bool,
    /// Or in a class body.
    pub is_in_function: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Read,
    Bind,
    /// An import binds it to the first thing that the script imports by that name.
    Import,
    /// `del`, or the end of an `except`.
    Unbind,
}

/// A `def`, a `lambda` or a `class`.
pub struct Definition {
    /// Of the decorators, only a class's are in it.
    pub span: Span,
    /// A `def`'s.
    pub name: Option<Span>,
    pub defaults: Vec<Span>,
    /// Those of its body.
    pub mentions: Range<usize>,
    /// The globals that a `class` statement itself reads.
    pub reads: Vec<Read>,
}

pub struct Read {
    pub name: Symbol,
    pub span: Span,
    pub usage: InputUse,
}

/// What matters only while a script is the session's next program.
#[derive(Default)]
pub struct Agenda {
    /// The names that the top level binds outside any block, with the count of mentions before that.
    pub rebound: HashMap<Symbol, usize>,
    /// Each global that an import binds, with the first such statement, cut down to that name.
    /// `from a import *` binds the name `*a`.
    pub imports: BTreeMap<String, Arc<str>>,
    /// The `global` statements outside any function.
    pub declarations: Vec<Span>,
    /// The classes among the script's definitions.
    pub classes: Vec<u32>,
}

impl Script {
    pub fn of(source: Source, module: &Module, is_fixed: bool) -> (Self, Agenda) {
        syntax::with_stack(module.depth, || {
            let mut reader = Reader {
                resolution: syntax::resolve(module, &[]),
                script: Self {
                    source,
                    is_fixed,
                    mentions: Vec::new(),
                    definitions: HashMap::default(),
                },
                agenda: Agenda::default(),
                sure: Default::default(),
                meanings: HashMap::default(),
                role: Role::Bind,
                depth: 0,
                is_in_function: false,
                is_in_class: false,
                loops: 0,
            };
            module.body.iter().for_each(|stmt| reader.stmt(stmt));
            (reader.script, reader.agenda)
        })
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        2 * self.source.text().len() + 2 * size_of::<Mention>() * self.mentions.len()
    }
}

struct Reader<'t> {
    resolution: Resolution<'t>,
    script: Script,
    agenda: Agenda,
    /// The globals that are sure to have been bound, in the order in which they became so.
    sure: indexmap::IndexSet<&'t str>,
    /// What the first import of each global stands for.
    meanings: HashMap<&'t str, &'t str>,
    /// What the targets in hand are for.
    role: Role,
    /// How many blocks are open.
    depth: usize,
    is_in_function: bool,
    is_in_class: bool,
    /// How many loops are open.
    loops: usize,
}

impl<'t> Reader<'t> {
    fn is_global(&self, ident: &Ident) -> bool {
        (self.resolution.name(ident)).is_none_or(|name| matches!(name.slot, Slot::Global(_)))
    }

    fn mention(&mut self, ident: &Ident, role: Role) {
        if self.is_global(ident) {
            self.script.mentions.push(Mention {
                name: ident.name.clone(),
                span: ident.span,
                role,
                is_own: self.sure.contains(&*ident.name),
                is_in_function: self.is_in_function,
            });
        }
    }

    fn assure(&mut self, ident: &'t Ident) {
        if !self.is_in_function && self.sure.insert(&ident.name) && self.depth == 0 {
            (self.agenda.rebound).insert(ident.name.clone(), self.script.mentions.len());
        }
    }

    fn assure_target(&mut self, target: &'t Expr) {
        match &target.kind {
            ExprKind::Name(ident) => self.assure(ident),
            ExprKind::Starred(inner) => self.assure_target(inner),
            ExprKind::List(items) | ExprKind::Tuple(items) => {
                items.iter().for_each(|item| self.assure_target(item));
            }
            _ => {}
        }
    }

    /// A block that starts with these targets bound. What it binds is not sure after it.
    fn block_with(&mut self, targets: impl IntoIterator<Item = &'t Expr>, body: &'t [Stmt]) {
        let before = self.sure.len();
        self.depth += 1;
        targets.into_iter().for_each(|it| self.assure_target(it));
        body.iter().for_each(|stmt| self.stmt(stmt));
        self.depth -= 1;
        self.sure.truncate(before);
    }

    fn define(&mut self, span: Span, name: Option<&'t Ident>, function: &'t Function) {
        let defaults = || function.params.iter().flat_map(|(_, _, default)| default);
        (function.decorators.iter().chain(defaults())).for_each(|it| self.expr(it));
        if let Some(name) = name {
            self.binding(name);
            self.assure(name);
        }
        let first = self.script.mentions.len();
        let was_in_function = std::mem::replace(&mut self.is_in_function, true);
        self.function(function);
        self.is_in_function = was_in_function;
        // If that variable is an import, `fix` writes it out, and the run's function looks free of it.
        let scope = self.resolution.scope_of(function.block);
        if self.is_in_class || !self.resolution.scopes[scope.0 as usize].free.is_empty() {
            return;
        }
        let definition = Definition {
            span,
            name: name.map(|name| name.span),
            defaults: defaults().map(|default| default.span).collect(),
            mentions: first..self.script.mentions.len(),
            reads: Vec::new(),
        };
        self.script.definitions.insert(span.start, definition);
    }

    fn define_class(&mut self, span: Span, name: &'t Ident, class: &'t Class) {
        let first = self.script.mentions.len();
        (class.decorators.iter().chain(&class.bases)).for_each(|it| self.expr(it));
        let outside = (self.is_in_function, self.is_in_class);
        // The methods that name the class mean this one, and not one that it replaces.
        let is_new = !self.is_in_function && self.sure.insert(&name.name);
        (self.is_in_function, self.is_in_class) = (true, true);
        self.block(&class.body);
        (self.is_in_function, self.is_in_class) = outside;
        self.sure.truncate(self.sure.len() - usize::from(is_new));
        let mentions = first..self.script.mentions.len();
        self.binding(name);
        self.assure(name);
        let is_run_once = !self.is_in_function && self.loops == 0;
        let Some(reads) = super::classes::reads(class).filter(|_| is_run_once) else {
            return;
        };
        let reads = reads.into_iter().filter(|(it, _)| self.is_global(it));
        let read = |(it, usage): (&Ident, _)| Read {
            name: it.name.clone(),
            span: it.span,
            usage,
        };
        let before = |it: &Expr| self.script.source.text()[..it.span.start as usize].rfind('@');
        let start = class.decorators.first().and_then(before);
        let mut definition = Definition {
            span: Span {
                start: start.map_or(span.start, |at| at as u32),
                ..span
            },
            name: None,
            defaults: Vec::new(),
            mentions,
            reads: reads.map(read).collect(),
        };
        definition.reads.sort_by_key(|read| read.span.start);
        self.script.definitions.insert(span.start, definition);
        self.agenda.classes.push(span.start);
    }

    fn import(&mut self, import: &'t Import) {
        if let Some(module) = import.from.as_ref().filter(|_| import.aliases.is_empty()) {
            let statement = format!("from {module} import *");
            (self.agenda.imports).insert(format!("*{module}"), statement.into());
        }
        for alias in &import.aliases {
            let name = &*alias.binding.name;
            if !self.is_global(&alias.binding) {
                continue;
            }
            let is_first = *self.meanings.entry(name).or_insert(&alias.meaning) == &*alias.meaning;
            self.mention(
                &alias.binding,
                if is_first { Role::Import } else { Role::Bind },
            );
            self.assure(&alias.binding);
            let text = &self.script.source.text()[alias.span.range()];
            let statement = match &import.from {
                Some(module) => format!("from {module} import ({text})"),
                None => format!("import {text}"),
            };
            (self.agenda.imports.entry(name.to_owned())).or_insert(statement.into());
        }
    }
}

impl<'t> Visitor<'t> for Reader<'t> {
    fn block(&mut self, body: &'t [Stmt]) {
        self.block_with([], body);
    }

    fn stmt(&mut self, stmt: &'t Stmt) {
        match &stmt.kind {
            StmtKind::Def(name, function) => self.define(stmt.span, Some(name), function),
            StmtKind::Class(name, class) => self.define_class(stmt.span, name, class),
            StmtKind::Import(import) => self.import(import),
            StmtKind::Global(_) if !self.is_in_function => self.agenda.declarations.push(stmt.span),
            StmtKind::Assign(targets, _) => {
                visit::walk_stmt(self, stmt);
                targets.iter().for_each(|it| self.assure_target(it));
            }
            StmtKind::AnnAssign(target, Some(_)) => {
                visit::walk_stmt(self, stmt);
                self.assure_target(target);
            }
            StmtKind::AugAssign(target, ..) => {
                (target.as_name().into_iter()).for_each(|name| self.mention(name, Role::Read));
                visit::walk_stmt(self, stmt);
            }
            StmtKind::Delete(_) => {
                self.role = Role::Unbind;
                visit::walk_stmt(self, stmt);
                self.role = Role::Bind;
            }
            StmtKind::Try(it) => {
                let names = it.handlers.iter().flat_map(|handler| &handler.name);
                names.for_each(|name| self.mention(name, Role::Unbind));
                visit::walk_stmt(self, stmt);
            }
            StmtKind::Loop(it) => {
                self.expr(&it.subject);
                it.target.iter().for_each(|target| self.target(target));
                self.loops += 1;
                self.block_with(&it.target, &it.body);
                self.loops -= 1;
                self.block(&it.orelse);
            }
            StmtKind::With(items, body) => {
                for (context, target) in items {
                    self.expr(context);
                    target.iter().for_each(|target| self.target(target));
                }
                self.block_with(items.iter().flat_map(|(_, target)| target), body);
            }
            _ => visit::walk_stmt(self, stmt),
        }
    }

    fn expr(&mut self, expr: &'t Expr) {
        match &expr.kind {
            ExprKind::Name(ident) => self.mention(ident, Role::Read),
            ExprKind::Lambda(function) => self.define(expr.span, None, function),
            _ => visit::walk_expr(self, expr),
        }
    }

    fn binding(&mut self, ident: &'t Ident) {
        self.mention(ident, self.role);
    }
}
