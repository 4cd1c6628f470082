//! [`Resolution`]: the variable behind each name, as [`resolve`](super::resolve) has found it.

use foldhash::{HashMap, HashSet};

use super::ast::{BlockId, Ident};
use super::error::SyntaxError;
use super::{Name, Scope, ScopeId, Slot, VarId, Variable};

/// What each name in a module refers to.
pub struct Resolution<'t> {
    pub scopes: Vec<Scope>,
    pub variables: Vec<Variable>,
    /// The parameters, then the other globals.
    pub globals: Vec<VarId>,
    /// Misuses of `global`, `nonlocal` and `:=`.
    pub errors: Vec<SyntaxError>,
    pub(super) blocks: Vec<Block<'t>>,
    pub(super) names: Vec<Option<Name>>,
    /// The variables that class bodies bind.
    pub(super) members: HashSet<VarId>,
    /// The cell that holds its class, for each name `super` in a bare `super()`.
    pub(super) supers: HashMap<usize, Name>,
    /// The position of each variable among those that a frame captures.
    pub(super) captures: HashMap<(ScopeId, VarId), u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Declaration {
    Global,
    Nonlocal,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BlockKind {
    /// Or the module.
    Function,
    Class,
    Comprehension,
}

#[derive(Clone)]
pub(super) struct Block<'t> {
    pub parent: Option<BlockId>,
    pub scope: ScopeId,
    pub kind: BlockKind,
    pub bound: HashMap<&'t str, VarId>,
    pub declared: HashMap<&'t str, Declaration>,
    /// A class's variable for its bare `super()`s.
    pub cell: Option<VarId>,
}

impl Resolution<'_> {
    /// The variable that a mention refers to, unless the program does not bind the name.
    pub fn name(&self, ident: &Ident) -> Option<Name> {
        self.names[ident.index]
    }

    /// The same, without its slot.
    pub fn variable(&self, ident: &Ident) -> Option<VarId> {
        self.name(ident).map(|name| name.variable)
    }

    /// The frame in which a block runs.
    pub fn scope_of(&self, block: BlockId) -> ScopeId {
        self.blocks[block.0].scope
    }

    /// The variables that a block binds, in order.
    pub fn bound_in(&self, block: BlockId) -> Vec<Name> {
        let mut variables: Vec<VarId> = self.blocks[block.0].bound.values().copied().collect();
        variables.sort_unstable();
        variables.into_iter().map(|it| self.at_home(it)).collect()
    }

    fn at_home(&self, variable: VarId) -> Name {
        let slot = self.variables[variable.0 as usize].slot;
        Name { variable, slot }
    }

    /// The global of this name, if the program binds one.
    pub fn global(&self, name: &str) -> Option<Name> {
        Some(self.at_home(*self.blocks[0].bound.get(name)?))
    }

    /// Whether a class body binds it, so that its name is also an attribute's.
    pub fn is_member(&self, variable: VarId) -> bool {
        self.members.contains(&variable)
    }

    /// The cell in which a class is found by its bare `super()`s, if it has any.
    pub fn class_cell(&self, block: BlockId) -> Option<Name> {
        Some(self.at_home(self.blocks[block.0].cell?))
    }

    /// That cell, as it is seen from the name in one such call.
    pub fn class_of_super(&self, ident: &Ident) -> Option<Name> {
        self.supers.get(&ident.index).copied()
    }

    /// A block and those around it.
    pub(super) fn outwards(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(Some(block), |block| self.blocks[block.0].parent)
    }

    /// The blocks whose names are seen from one. A class's are seen only by its own body.
    fn visible(&self, from: BlockId) -> impl Iterator<Item = &Block<'_>> {
        let is_seen = move |id: &BlockId| *id == from || self.blocks[id.0].kind != BlockKind::Class;
        self.outwards(from)
            .filter(is_seen)
            .map(|id| &self.blocks[id.0])
    }

    /// The variable that a name would refer to in a block.
    pub fn lookup(&self, block: BlockId, name: &str) -> Option<VarId> {
        for block in self.visible(block) {
            if block.declared.get(name) == Some(&Declaration::Global) {
                return self.blocks[0].bound.get(name).copied();
            }
            if let Some(&variable) = block.bound.get(name) {
                return Some(variable);
            }
        }
        None
    }

    /// The variables of this name in a block and in those around it.
    pub fn namesakes(&self, block: BlockId, name: &str) -> impl Iterator<Item = VarId> {
        self.visible(block)
            .filter_map(move |block| block.bound.get(name).copied())
    }

    /// Makes a variable reachable from a frame, and gives its slot there.
    pub(super) fn reach(&mut self, variable: VarId, from: ScopeId) -> Slot {
        let Variable {
            scope: home, slot, ..
        } = self.variables[variable.0 as usize];
        let scope = &self.scopes[from.0 as usize];
        let Some(parent) = scope
            .parent
            .filter(|_| from != home && !matches!(slot, Slot::Global(_)))
        else {
            return slot;
        };
        if let Some(&index) = self.captures.get(&(from, variable)) {
            return Slot::Free(index);
        }
        let slot = self.reach(variable, parent);
        let index = append(
            &mut self.scopes[from.0 as usize].free,
            Name { variable, slot },
        );
        self.captures.insert((from, variable), index);
        Slot::Free(index)
    }
}

/// Pushes an item, and gives its index.
pub(super) fn append<T>(list: &mut Vec<T>, item: T) -> u32 {
    list.push(item);
    list.len() as u32 - 1
}
