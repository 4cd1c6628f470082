//! [`Facts`]: how each variable is bound and used, and so what a dotted name stands for.

use foldhash::{HashMap, HashSet};

use super::holders::Holders;
use super::params::Params;
use super::{helpers, modules};
use crate::base::Span;
use crate::check::modules::is_rewritten;
use crate::kit::Grammar;
use crate::syntax::ast::{
    Call, Comprehension, Expr, ExprKind, Function, Ident, Module, Stmt, StmtKind, Try,
};
use crate::syntax::visit::{self, Visitor};
use crate::syntax::{Constant, Resolution, VarId};

/// How many assignments are followed to find a value. `a = b` and `b = a` would never end.
const MOST_HOPS: usize = 4;
/// No member has more dots in its name. Each link of a longer chain would spell all before it again.
const MOST_DOTS: usize = 8;

pub struct Facts<'t> {
    pub resolution: &'t Resolution<'t>,
    /// The parameters of each function that has a rule, by its dotted name.
    params_of: fn(&str, bool) -> Option<Params>,
    variables: Vec<Uses<'t>>,
    /// The modules of `from module import *`.
    starred: Vec<&'t str>,
    /// Every name that is read, and so every name that a new variable must avoid.
    pub read_names: HashSet<&'t str>,
    /// The name of every variable.
    pub bound_names: HashSet<&'t str>,
    /// The names that the program's classes bind.
    pub members: HashSet<&'t str>,
    /// Every keyword of a call.
    pub keywords: HashSet<&'t str>,
    /// Whether it spells a byte order mark, and so expects to see a file's.
    pub spells_mark: bool,
    /// Whether it calls `os.chdir`.
    pub changes_folder: bool,
    /// What `__file__` is.
    pub file: Option<&'t str>,
    pub holders: Holders<'t>,
    /// Every call, and how many are of each function that has a rule.
    all_calls: Vec<&'t Call>,
    counts: HashMap<String, usize>,
}

/// What the program does with one variable.
#[derive(Default, Clone)]
pub struct Uses<'t> {
    pub mentions: Vec<Span>,
    pub is_read: bool,
    /// Whether a function's caller binds it.
    pub is_argument: bool,
    /// Whether it is bound before the run.
    pub is_param: bool,
    /// The dotted names that imports bind to it, as far as the second.
    imported: Vec<&'t str>,
    /// How often anything else binds it.
    bindings: usize,
    source: Option<Assigned<'t>>,
}

/// Where a variable that is bound only once gets its value.
#[derive(Clone, Copy)]
pub enum Assigned<'t> {
    Value(&'t Expr),
    ItemOf(&'t Expr),
}

/// A function that has a rule, as one call names it.
pub struct Callee<'t> {
    pub name: String,
    pub params: Params,
    /// The `Path` that it is called on.
    pub receiver: Option<&'t Expr>,
}

impl<'t> Uses<'t> {
    /// The dotted name that it always stands for, if only imports bind it.
    pub fn alias(&self) -> Option<&'t str> {
        match self.imported[..] {
            [meaning] if self.bindings == 0 => Some(meaning),
            _ => None,
        }
    }
}

impl<'t> Facts<'t> {
    pub fn of(
        module: &'t Module,
        resolution: &'t Resolution<'t>,
        param_count: usize,
        params_of: fn(&str, bool) -> Option<Params>,
    ) -> Self {
        let mut facts = Self {
            resolution,
            params_of,
            variables: vec![Uses::default(); resolution.variables.len()],
            starred: Vec::new(),
            read_names: HashSet::default(),
            bound_names: resolution
                .variables
                .iter()
                .map(|variable| &*variable.name)
                .collect(),
            members: (0..)
                .zip(&resolution.variables)
                .filter(|(id, _)| resolution.is_member(VarId(*id)))
                .map(|(_, variable)| &*variable.name)
                .collect(),
            keywords: HashSet::default(),
            spells_mark: false,
            changes_folder: false,
            file: None,
            holders: Holders::of(module),
            all_calls: Vec::new(),
            counts: HashMap::default(),
        };
        for param in &resolution.globals[..param_count] {
            facts.variables[param.0 as usize] = Uses {
                is_param: true,
                bindings: 1,
                ..Uses::default()
            };
        }
        facts.block(&module.body);
        facts.pin_streams();
        for call in std::mem::take(&mut facts.all_calls) {
            if let Some(callee) = facts.callee(call, "") {
                *facts.counts.entry(callee.name).or_default() += 1;
            }
        }
        facts.changes_folder = facts.calls("os.chdir") > 0;
        facts
    }

    /// After `from sys import stdout`, that name does not follow a redirection. So in a program that
    /// has one, it stays a variable.
    fn pin_streams(&mut self) {
        let is_redirection = |call: &&Call| call.callee.last_name().starts_with("redirect_std");
        if self.keywords.contains("inplace") || self.all_calls.iter().any(is_redirection) {
            for uses in &mut self.variables {
                uses.bindings +=
                    usize::from(matches!(uses.imported[..], ["sys.stdout" | "sys.stderr"]));
            }
        }
    }

    /// In how many places the program calls a function that has a rule.
    pub fn calls(&self, name: &str) -> usize {
        self.counts.get(name).copied().unwrap_or(0)
    }

    pub fn uses(&self, variable: VarId) -> &Uses<'t> {
        &self.variables[variable.0 as usize]
    }

    pub fn uses_of(&self, ident: &Ident) -> Option<&Uses<'t>> {
        Some(self.uses(self.resolution.variable(ident)?))
    }

    fn mention(&mut self, ident: &Ident) -> Option<&mut Uses<'t>> {
        let uses = &mut self.variables[self.resolution.variable(ident)?.0 as usize];
        uses.mentions.push(ident.span);
        Some(uses)
    }

    fn note_source(&mut self, target: &Expr, source: Assigned<'t>) {
        if let Some(variable) = target
            .as_name()
            .and_then(|name| self.resolution.variable(name))
        {
            self.variables[variable.0 as usize].source = Some(source);
        }
    }

    /// The one place from which a name gets its value.
    pub fn source(&self, expr: &Expr) -> Option<Assigned<'t>> {
        self.uses_of(expr.as_name()?)
            .filter(|uses| uses.bindings == 1)?
            .source
    }

    /// The expression itself, or the only one that is ever assigned to it.
    pub fn value(&self, mut expr: &'t Expr) -> &'t Expr {
        for _ in 0..MOST_HOPS {
            if let Some(Assigned::Value(value)) = self.source(expr) {
                expr = value;
            }
        }
        expr
    }

    /// The builtin, module or member that an expression names, in its usual spelling.
    pub fn meaning(&self, expr: &Expr) -> Option<String> {
        self.meaning_within(expr, MOST_DOTS)
    }

    fn meaning_within(&self, expr: &Expr, dots: usize) -> Option<String> {
        let dotted = match &expr.kind {
            ExprKind::Name(ident) => match self.uses_of(ident) {
                Some(uses) => uses
                    .alias()
                    .filter(|dotted| modules::is_available(dotted))?
                    .to_owned(),
                None => self
                    .starred_meaning(&ident.name)
                    .unwrap_or_else(|| ident.name.to_string()),
            },
            ExprKind::Attribute(object, label) => {
                format!(
                    "{}.{}",
                    self.meaning_within(object, dots.checked_sub(1)?)?,
                    label.name
                )
            }
            ExprKind::Call(call) => {
                let name = call
                    .callee
                    .as_name()
                    .filter(|name| &*name.name == "__import__")?;
                let module = call
                    .args
                    .first()?
                    .as_str()
                    .filter(|it| modules::is_available(it))?;
                let is_simple = call.args.len() == 1 && call.keywords.is_empty();
                (is_simple && self.uses_of(name).is_none())
                    .then(|| modules::top(module).to_owned())?
            }
            _ => return None,
        };
        Some(modules::usual_spelling(dotted))
    }

    /// What a call calls, if there is a rule for its name with `suffix` after it.
    pub fn callee(&self, call: &'t Call, suffix: &str) -> Option<Callee<'t>> {
        let (name, receiver) = match self.meaning(&call.callee) {
            _ if let Some(document) = self.document_rule(call) => document,
            Some(meaning) => (meaning, None),
            None => self
                .reader_method(call)
                .or_else(|| self.path_method(call))?,
        };
        let name = name + suffix;
        let params = (self.params_of)(&name, self.changes_folder)?;
        Some(Callee {
            name,
            params,
            receiver,
        })
    }

    /// A question to the program's only `FileInput` is one to the module.
    fn reader_method(&self, call: &Call) -> Option<(String, Option<&'t Expr>)> {
        let ExprKind::Attribute(object, label) = &call.callee.kind else {
            return None;
        };
        let is_question =
            ["filename", "lineno", "filelineno", "isfirstline"].contains(&&*label.name);
        (is_question
            && !self.members.contains(&*label.name)
            && object.as_name().is_some()
            && self.calls("fileinput.input") + self.calls("fileinput.FileInput") == 1)
            .then(|| (format!("fileinput.{}", label.name), None))
    }

    fn path_method(&self, call: &'t Call) -> Option<(String, Option<&'t Expr>)> {
        let ExprKind::Attribute(object, label) = &call.callee.kind else {
            return None;
        };
        // Only a `Path` has these methods, apart from `replace`. A `str`'s takes two arguments, and a
        // date's takes other keywords.
        let has_target_alone = call.args.len() + call.keywords.len() == 1
            && !call.spreads()
            && call.argument(0, "target").is_some();
        if &*label.name == "replace" && !has_target_alone {
            return None;
        }
        let root = object.root_name().and_then(|root| self.uses_of(root));
        root.is_none_or(|uses| uses.alias().is_none())
            .then(|| (format!("Path.{}", label.name), Some(&**object)))
    }

    /// Whether a `try` only guards imports that CPython 3.13 has, so that its handlers never run.
    pub fn cannot_fail(&self, it: &Try) -> bool {
        let is_known = |dotted: &str| {
            let usual = modules::usual_spelling(dotted.to_owned());
            modules::is_value(&usual) || is_rewritten(&usual) || self.is_replaced(&usual)
        };
        let is_sure = |stmt: &Stmt| match &stmt.kind {
            StmtKind::Import(import) => {
                !import.aliases.is_empty()
                    && import.aliases.iter().all(|alias| is_known(&alias.path))
            }
            _ => false,
        };
        it.orelse.is_empty() && it.finally.is_empty() && it.body.iter().all(is_sure)
    }

    fn is_replaced(&self, dotted: &str) -> bool {
        (self.params_of)(dotted, false).is_some() || helpers::find(dotted).is_some()
    }

    fn starred_meaning(&self, name: &str) -> Option<String> {
        self.starred.iter().rev().find_map(|module| {
            let dotted = modules::usual_spelling(format!("{module}.{name}"));
            let exists = modules::is_path_class(&dotted) || self.is_replaced(&dotted);
            (exists || Grammar::standard().has_member(module, name)).then_some(dotted)
        })
    }
}

impl<'t> Visitor<'t> for Facts<'t> {
    fn stmt(&mut self, stmt: &'t Stmt) {
        match &stmt.kind {
            StmtKind::Import(import) => {
                let has_members =
                    |module| is_rewritten(module) || Grammar::standard().has_module(module);
                let starred = import.from.as_deref().filter(|_| import.aliases.is_empty());
                self.starred.extend(
                    starred.filter(|module| has_members(module) && !self.starred.contains(module)),
                );
                for alias in &import.aliases {
                    let uses = self.mention(&alias.binding);
                    if let Some(uses) = uses.filter(|uses| {
                        uses.imported.len() < 2 && !uses.imported.contains(&&*alias.meaning)
                    }) {
                        uses.imported.push(&alias.meaning);
                    }
                }
                return;
            }
            StmtKind::Try(it) if self.cannot_fail(it) => return self.block(&it.body),
            StmtKind::Global(names) | StmtKind::Nonlocal(names) => {
                for name in names {
                    self.read_names.insert(&name.name);
                    self.mention(name);
                }
            }
            StmtKind::Assign(targets, value) => {
                targets
                    .iter()
                    .for_each(|target| self.note_source(target, Assigned::Value(value)));
            }
            StmtKind::AugAssign(target, ..) => {
                self.read_names.extend(target.as_name().map(|it| &*it.name))
            }
            StmtKind::Loop(it) => {
                it.target
                    .iter()
                    .for_each(|target| self.note_source(target, Assigned::ItemOf(&it.subject)));
            }
            _ => {}
        }
        visit::walk_stmt(self, stmt);
    }

    fn expr(&mut self, expr: &'t Expr) {
        self.spells_mark |= spells_mark(expr);
        match &expr.kind {
            ExprKind::Name(ident) => {
                self.read_names.insert(&ident.name);
                if let Some(uses) = self.mention(ident) {
                    uses.is_read = true;
                }
            }
            ExprKind::Call(call) => {
                self.all_calls.push(call);
                let labels = call.keywords.iter().filter_map(|(label, _)| label.as_ref());
                self.keywords.extend(labels.map(|label| &*label.name));
            }
            _ => {}
        }
        visit::walk_expr(self, expr);
    }

    fn binding(&mut self, ident: &'t Ident) {
        if let Some(uses) = self.mention(ident) {
            uses.bindings += 1;
        }
    }

    fn function(&mut self, function: &'t Function) {
        let resolution = self.resolution;
        for variable in function
            .params
            .iter()
            .filter_map(|(name, ..)| resolution.variable(name))
        {
            self.variables[variable.0 as usize].is_argument = true;
        }
        visit::walk_function(self, function);
    }

    fn comprehension(&mut self, comprehension: &'t Comprehension) {
        for (target, iter, _) in &comprehension.clauses {
            self.note_source(target, Assigned::ItemOf(iter));
        }
        visit::walk_comprehension(self, comprehension);
    }
}

fn spells_mark(expr: &Expr) -> bool {
    match &expr.kind {
        // In a raw string, the escape is for a regular expression.
        ExprKind::Constant(Constant::Str(text)) => ["\u{feff}", r"\ufeff", r"\uFEFF"]
            .iter()
            .any(|mark| text.contains(mark)),
        ExprKind::Constant(Constant::Bytes(bytes)) => bytes.starts_with("\u{feff}".as_bytes()),
        ExprKind::Constant(Constant::Int(code)) => *code == 0xfeff,
        _ => expr.last_name() == "BOM_UTF8",
    }
}
