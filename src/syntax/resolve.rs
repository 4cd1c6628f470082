//! [`resolve`] finds the variable behind each name, and lays the variables out in frames.
//!
//! It takes two passes, because a name that is bound anywhere in a block is that block's own
//! throughout, even above the binding. The first pass walks the tree and records each block's
//! bindings, declarations and mentions. The second looks each mention up through the enclosing
//! blocks. A variable found from another frame is captured: it becomes a cell where it lives, and a
//! free variable of each frame between. Slots are numbered last, once all captures are known.
//!
//! A class body is the exception. The blocks within it do not see its names, and until it binds one, it
//! reads the global of that name. So in `class A: re = re.compile("a")`, the second `re` is the module.

use foldhash::{HashMap, HashSet};

use super::ast::{
    BlockId, Class, Comprehension, ComprehensionKind, Expr, ExprKind, Function, Ident, Module,
    Stmt, StmtKind,
};
use super::error::SyntaxErrorKind;
use super::resolution::{Block, BlockKind, Declaration, Resolution, append};
use super::visit::{self, Visitor};
use super::{Name, Scope, ScopeId, Slot, VarId, Variable};

/// Resolves a module in which `params` are bound before it runs.
pub fn resolve<'t>(module: &'t Module, params: &[&'t str]) -> Resolution<'t> {
    let top = Block {
        parent: None,
        scope: ScopeId::MODULE,
        kind: BlockKind::Function,
        cell: None,
        bound: HashMap::default(),
        declared: HashMap::default(),
    };
    let mut resolver = Resolver {
        result: Resolution {
            scopes: vec![Scope::default()],
            variables: Vec::new(),
            globals: Vec::new(),
            errors: Vec::new(),
            blocks: vec![top; module.block_count],
            names: vec![None; module.ident_count],
            members: HashSet::default(),
            supers: HashMap::default(),
            captures: HashMap::default(),
        },
        current: BlockId::default(),
        mentions: Vec::with_capacity(module.ident_count),
        nonlocals: Vec::new(),
        function_params: HashSet::default(),
        used: HashSet::default(),
        early: HashSet::default(),
        supers: Vec::new(),
        loops: 0,
    };
    params
        .iter()
        .for_each(|param| resolver.bind_in(BlockId::default(), param));
    resolver.block(&module.body);
    resolver.finish()
}

struct Resolver<'t> {
    result: Resolution<'t>,
    current: BlockId,
    mentions: Vec<(BlockId, &'t Ident)>,
    nonlocals: Vec<(BlockId, &'t Ident)>,
    function_params: HashSet<VarId>,
    /// The names mentioned so far in each block, which it is too late to declare.
    used: HashSet<(usize, &'t str)>,
    /// The mentions in class bodies that are sure to come before the body binds their names.
    early: HashSet<usize>,
    /// The name in each bare `super()`.
    supers: Vec<(BlockId, &'t Ident)>,
    /// How many loops of the nearest class body are open.
    loops: usize,
}

impl<'t> Resolver<'t> {
    fn error(&mut self, ident: &Ident, message: String) {
        self.result
            .errors
            .push(SyntaxErrorKind::Syntax.at(ident.span, message));
    }

    fn bind_in(&mut self, id: BlockId, name: &'t str) {
        let Resolution {
            blocks,
            variables,
            globals,
            members,
            ..
        } = &mut self.result;
        let id = match blocks[id.0].declared.get(name) {
            Some(Declaration::Nonlocal) => return,
            Some(Declaration::Global) => BlockId::default(),
            None => id,
        };
        let block = &mut blocks[id.0];
        block.bound.entry(name).or_insert_with(|| {
            let variable = VarId(variables.len() as u32);
            members.extend((block.kind == BlockKind::Class).then_some(variable));
            // A local's real slot is known only at the end.
            let slot = match block.parent {
                None => Slot::Global(append(globals, variable)),
                Some(_) => Slot::Local(0),
            };
            variables.push(Variable {
                name: name.into(),
                scope: block.scope,
                slot,
            });
            variable
        });
    }

    fn mention(&mut self, ident: &'t Ident) {
        self.used.insert((self.current.0, &ident.name));
        self.mentions.push((self.current, ident));
    }

    fn is_in_class(&self) -> bool {
        self.result.blocks[self.current.0].kind == BlockKind::Class
    }

    fn read(&mut self, ident: &'t Ident) {
        let bound = &self.result.blocks[self.current.0].bound;
        if self.is_in_class() && self.loops == 0 && !bound.contains_key(&*ident.name) {
            self.early.insert(ident.index);
        }
        self.mention(ident);
    }

    fn variable(&self, block: BlockId, ident: &Ident) -> Option<VarId> {
        let found = self.result.lookup(block, &ident.name)?;
        match self.result.is_member(found) && self.early.contains(&ident.index) {
            true => self.result.lookup(BlockId::default(), &ident.name),
            false => Some(found),
        }
    }

    /// The variable that holds the class around a block, which is made when it is first needed.
    fn class_cell(&mut self, within: BlockId) -> Option<VarId> {
        let is_class = |id: &BlockId| self.result.blocks[id.0].kind == BlockKind::Class;
        let class = self.result.outwards(within).skip(1).find(is_class)?;
        let block = &mut self.result.blocks[class.0];
        let variable = Variable {
            name: "__class__".into(),
            scope: block.scope,
            slot: Slot::Local(0),
        };
        let variables = &mut self.result.variables;
        Some(
            *block
                .cell
                .get_or_insert_with(|| VarId(append(variables, variable))),
        )
    }

    fn declare(&mut self, ident: &'t Ident, declaration: Declaration) {
        let (current, name) = (self.current, &*ident.name);
        let word = if declaration == Declaration::Global {
            "global"
        } else {
            "nonlocal"
        };
        let block = &mut self.result.blocks[current.0];
        if *block.declared.entry(name).or_insert(declaration) != declaration {
            self.error(ident, format!("name '{name}' is nonlocal and global"));
        } else if self.used.contains(&(current.0, name)) {
            self.error(
                ident,
                format!("name '{name}' is used prior to {word} declaration"),
            );
        } else if declaration == Declaration::Nonlocal {
            self.nonlocals.push((current, ident));
        }
        self.mentions.push((current, ident));
    }

    /// `:=` binds in the nearest block that is no comprehension.
    fn walrus(&mut self, ident: &'t Ident) {
        let mut id = self.current;
        while let Block {
            kind: BlockKind::Comprehension,
            parent: Some(parent),
            bound,
            ..
        } = &self.result.blocks[id.0]
        {
            id = *parent;
            if bound.contains_key(&*ident.name) {
                let what = format!("comprehension iteration variable '{}'", ident.name);
                self.error(ident, format!("assignment expression cannot rebind {what}"));
            }
        }
        if id != self.current && self.result.blocks[id.0].kind == BlockKind::Class {
            let what = "assignment expression within a comprehension";
            self.error(ident, format!("{what} cannot be used in a class body"));
        }
        self.bind_in(id, &ident.name);
        self.mention(ident);
    }

    fn enter(&mut self, id: BlockId, has_frame: bool, kind: BlockKind) -> BlockId {
        let outer = std::mem::replace(&mut self.current, id);
        let mut scope = self.result.scope_of(outer);
        if has_frame {
            let frame = Scope {
                parent: Some(scope),
                ..Scope::default()
            };
            scope = ScopeId(append(&mut self.result.scopes, frame));
        }
        let block = &mut self.result.blocks[id.0];
        (block.parent, block.scope, block.kind) = (Some(outer), scope, kind);
        outer
    }

    fn finish(mut self) -> Resolution<'t> {
        for (block, ident) in std::mem::take(&mut self.nonlocals) {
            let found = self.result.lookup(block, &ident.name);
            let slot = found.map(|variable| self.result.variables[variable.0 as usize].slot);
            if matches!(slot, None | Some(Slot::Global(_))) {
                self.error(
                    ident,
                    format!("no binding for nonlocal '{}' found", ident.name),
                );
            }
        }
        let mut supers = Vec::new();
        for (block, ident) in std::mem::take(&mut self.supers) {
            if self.variable(block, ident).is_none()
                && let Some(cell) = self.class_cell(block)
            {
                supers.push((ident.index, cell, self.result.scope_of(block)));
            }
        }
        let uses: Vec<(usize, VarId, ScopeId)> = (self.mentions.iter())
            .filter_map(|&(block, ident)| {
                Some((
                    ident.index,
                    self.variable(block, ident)?,
                    self.result.scope_of(block),
                ))
            })
            .collect();
        let mut result = self.result;
        let mut captured = vec![false; result.variables.len()];
        for &(_, VarId(index), from) in uses.iter().chain(&supers) {
            captured[index as usize] |= result.variables[index as usize].scope != from;
        }
        for (index, variable) in result.variables.iter_mut().enumerate() {
            let (id, scope) = (
                VarId(index as u32),
                &mut result.scopes[variable.scope.0 as usize],
            );
            if matches!(variable.slot, Slot::Global(_)) {
                continue;
            }
            if !captured[index] || self.function_params.contains(&id) {
                variable.slot = Slot::Local(append(&mut scope.locals, id));
            }
            if captured[index] {
                variable.slot = Slot::Cell(append(&mut scope.cells, id));
            }
        }
        for (index, variable, from) in uses {
            result.names[index] = Some(Name {
                variable,
                slot: result.reach(variable, from),
            });
        }
        for (index, variable, from) in supers {
            let slot = result.reach(variable, from);
            result.supers.insert(index, Name { variable, slot });
        }
        result
    }
}

impl<'t> Visitor<'t> for Resolver<'t> {
    fn stmt(&mut self, stmt: &'t Stmt) {
        match &stmt.kind {
            StmtKind::Global(names) => {
                names
                    .iter()
                    .for_each(|name| self.declare(name, Declaration::Global));
            }
            StmtKind::Nonlocal(names) => {
                names
                    .iter()
                    .for_each(|name| self.declare(name, Declaration::Nonlocal));
            }
            StmtKind::Assign(targets, value) if self.is_in_class() => {
                self.expr(value);
                targets.iter().for_each(|target| self.target(target));
            }
            StmtKind::AnnAssign(target, Some(value)) if self.is_in_class() => {
                self.expr(value);
                self.target(target);
            }
            StmtKind::Loop(_) => {
                self.loops += 1;
                visit::walk_stmt(self, stmt);
                self.loops -= 1;
            }
            _ => visit::walk_stmt(self, stmt),
        }
    }

    fn expr(&mut self, expr: &'t Expr) {
        if let Some((ident, _)) = expr.as_super().filter(|(_, call)| call.args.is_empty()) {
            self.supers.push((self.current, ident));
        }
        match &expr.kind {
            ExprKind::Name(ident) => self.read(ident),
            ExprKind::Walrus(ident, value) => {
                self.walrus(ident);
                self.expr(value);
            }
            _ => visit::walk_expr(self, expr),
        }
    }

    fn binding(&mut self, ident: &'t Ident) {
        self.bind_in(self.current, &ident.name);
        self.mention(ident);
    }

    fn function(&mut self, function: &'t Function) {
        let outer = self.enter(function.block, true, BlockKind::Function);
        function
            .params
            .iter()
            .for_each(|(name, ..)| self.binding(name));
        self.function_params
            .extend(self.result.blocks[function.block.0].bound.values());
        self.block(&function.body);
        self.current = outer;
    }

    fn class(&mut self, class: &'t Class) {
        let outer = self.enter(class.block, true, BlockKind::Class);
        let loops = std::mem::take(&mut self.loops);
        self.block(&class.body);
        (self.current, self.loops) = (outer, loops);
    }

    fn comprehension(&mut self, comprehension: &'t Comprehension) {
        let is_lazy = matches!(comprehension.kind, ComprehensionKind::Generator);
        let outer = self.enter(comprehension.block, is_lazy, BlockKind::Comprehension);
        visit::walk_comprehension(self, comprehension);
        self.current = outer;
    }
}
