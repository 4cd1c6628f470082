//! The [`Verifier`]'s scopes, and the errors of `global`, `nonlocal` and `:=`.

use foldhash::HashMap;

use super::super::node::Node;
use super::{Extent, Verifier, extent};
use crate::runtime::prelude::*;
use crate::syntax::full::Kind;

/// What a scope has done with a name so far, as bits.
pub type Uses = u8;
pub const READ: Uses = 1;
pub const BOUND: Uses = 2;
pub const PARAMETER: Uses = 4;
pub const ANNOTATED: Uses = 8;
pub const GLOBAL: Uses = 16;
pub const NONLOCAL: Uses = 32;
/// Unlike any other binding, it may come before a declaration.
pub const IMPORTED: Uses = 64;
/// A `:=` in this comprehension binds it further out.
pub const LENT: Uses = 128;

/// A module, class, function or comprehension.
pub struct Block {
    pub kind: Kind,
    names: HashMap<Box<str>, Uses>,
    /// The `nonlocal`s of the scopes within, which this one may bind, and its own, which it may not.
    inner_nonlocals: Vec<(Box<str>, Extent)>,
    own_nonlocals: Vec<(Box<str>, Extent)>,
    /// The loops and the `except*` blocks around the current statement.
    pub around: Vec<Kind>,
    /// How many iterables of comprehensions are around the current expression.
    pub iterables: usize,
    /// The type or the annotation around it, in which nothing may yield, await or bind.
    pub typing: Option<&'static str>,
    pub yields: bool,
    /// The first `return` that has a value.
    pub returned: Option<Extent>,
}

impl Block {
    pub fn is_comprehension(&self) -> bool {
        use Kind::{DictComp, GeneratorExp, ListComp, SetComp};
        matches!(self.kind, ListComp | SetComp | DictComp | GeneratorExp)
    }

    pub fn is_function(&self) -> bool {
        use Kind::{AsyncFunctionDef, FunctionDef, Lambda};
        matches!(self.kind, FunctionDef | AsyncFunctionDef | Lambda)
    }

    pub fn uses(&self, name: &str) -> Uses {
        self.names.get(name).copied().unwrap_or(0)
    }

    fn note(&mut self, name: &str, uses: Uses) {
        match self.names.get_mut(name) {
            Some(known) => *known |= uses,
            None => drop(self.names.insert(name.into(), uses)),
        }
    }
}

impl Verifier {
    pub(super) fn block(&mut self) -> &mut Block {
        let last = self.blocks.len() - 1;
        &mut self.blocks[last]
    }

    /// Checks the inside of a scope.
    pub(super) fn within(
        &mut self,
        kind: Kind,
        check: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.blocks.push(Block {
            kind,
            names: HashMap::default(),
            inner_nonlocals: Vec::new(),
            own_nonlocals: Vec::new(),
            around: Vec::new(),
            iterables: self.blocks.last().map_or(0, |outer| outer.iterables),
            typing: None,
            yields: false,
            returned: None,
        });
        check(self)?;
        let Some(mut block) = self.blocks.pop() else {
            return Ok(());
        };
        if let Some(place) = block
            .returned
            .filter(|_| block.yields && kind == Kind::AsyncFunctionDef)
        {
            return self.fail_at(place, "'return' with value in async generator".to_owned());
        }
        let mut unbound = std::mem::take(&mut block.own_nonlocals);
        for (name, place) in std::mem::take(&mut block.inner_nonlocals) {
            meter::charge(1)?;
            let uses = if block.is_function() {
                block.uses(&name)
            } else {
                0
            };
            if self.blocks.is_empty() || uses & GLOBAL != 0 {
                return self.fail_at(place, format!("no binding for nonlocal '{name}' found"));
            }
            let is_implicit = kind == Kind::ClassDef && &*name == "__class__";
            if uses & (BOUND | PARAMETER | IMPORTED) == 0 && !is_implicit {
                unbound.push((name, place));
            }
        }
        if let Some(outer) = self.blocks.last_mut() {
            outer.inner_nonlocals.extend(unbound);
        }
        Ok(())
    }

    /// Notes a use of the name in a field, if that holds one.
    pub(super) fn note(&mut self, node: &Node, field: &str, uses: Uses) -> Result<()> {
        let name = node.field(field)?;
        let Some(name) = name.as_str() else {
            return Ok(());
        };
        if name == "__debug__" && uses != READ {
            return match node.kind_of("ctx") {
                Some(Kind::Del) => self.fail(node, "cannot delete __debug__"),
                _ => self.fail(node, "cannot assign to __debug__"),
            };
        }
        if uses == BOUND && self.block().uses(name) & LENT != 0 {
            let what = format!("assignment expression target '{name}'");
            return self.fail(
                node,
                format!("comprehension inner loop cannot rebind {what}"),
            );
        }
        meter::charge_bytes(name.len())?;
        // `import a.b` binds `a`.
        self.block()
            .note(name.split('.').next().unwrap_or(name), uses);
        Ok(())
    }

    pub(super) fn declare(&mut self, node: &Node) -> Result<()> {
        let (own, word) = match node.kind {
            Kind::Global => (GLOBAL, "global"),
            _ => (NONLOCAL, "nonlocal"),
        };
        for name in node.items("names")? {
            let name = name.to_str()?;
            let uses = self.block().uses(&name);
            let message = match () {
                () if uses & PARAMETER != 0 => format!("name '{name}' is parameter and {word}"),
                () if uses & READ != 0 => {
                    format!("name '{name}' is used prior to {word} declaration")
                }
                () if uses & ANNOTATED != 0 => format!("annotated name '{name}' can't be {word}"),
                () if uses & BOUND != 0 => {
                    format!("name '{name}' is assigned to before {word} declaration")
                }
                () if uses & (GLOBAL | NONLOCAL) & !own != 0 => {
                    format!("name '{name}' is nonlocal and global")
                }
                () if own == NONLOCAL && self.blocks.len() == 1 => {
                    "nonlocal declaration not allowed at module level".to_owned()
                }
                () => {
                    self.block().note(&name, own);
                    let wanted = (own == NONLOCAL).then(|| (name.as_str().into(), extent(node)));
                    self.block().own_nonlocals.extend(wanted);
                    continue;
                }
            };
            return self.fail(node, message);
        }
        Ok(())
    }

    /// `:=` binds in the nearest scope that is no comprehension.
    pub(super) fn walrus(&mut self, node: &Node) -> Result<()> {
        if self.block().iterables > 0 {
            let place = "a comprehension iterable expression";
            return self.fail(
                node,
                format!("assignment expression cannot be used in {place}"),
            );
        }
        let target = node.field("target")?;
        let target = Node::of(&target)?;
        let name = target.field("id")?.to_str()?;
        let home = self.blocks.iter().rposition(|it| !it.is_comprehension());
        let mut passed = self.blocks.split_off(home.unwrap_or(0) + 1);
        if passed.iter().any(|block| block.uses(&name) & BOUND != 0) {
            let what = format!("comprehension iteration variable '{name}'");
            return self.fail(
                target,
                format!("assignment expression cannot rebind {what}"),
            );
        }
        if !passed.is_empty() && self.block().kind == Kind::ClassDef {
            let what = "assignment expression within a comprehension";
            return self.fail(target, format!("{what} cannot be used in a class body"));
        }
        if let Some(place) = self.block().typing {
            return self.fail(
                node,
                format!("named expression cannot be used within {place}"),
            );
        }
        self.note(target, "id", BOUND)?;
        passed
            .last_mut()
            .into_iter()
            .for_each(|it| it.note(&name, LENT));
        self.blocks.extend(passed);
        Ok(())
    }
}
