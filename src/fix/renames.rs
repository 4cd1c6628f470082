//! The [`Rewriter`]'s last step: a variable that would hide what new text needs gets another name.

use std::collections::BTreeMap;

use super::rewriter::Rewriter;
use crate::base::Span;
use crate::kit::Grammar;
use crate::syntax::{Slot, VarId};

impl Rewriter<'_> {
    pub fn rename_hiders(&mut self) {
        let resolution = self.facts.resolution;
        let mut hiders = BTreeMap::new();
        for (block, name, span) in &self.needed {
            for variable in resolution.namesakes(*block, name) {
                // Until a class body binds a name, it reads the global: `re = re.compile(text)`.
                let first = self.facts.uses(variable).mentions.first();
                let is_later = || first.is_some_and(|it| it.start >= self.line_start(span.start));
                if !(resolution.is_member(variable) && is_later()) {
                    hiders.entry(variable).or_insert(*span);
                }
            }
        }
        self.echoes.sort_unstable();
        for (variable, span) in hiders {
            if self.facts.uses(variable).alias().is_none() {
                self.rename(variable, span);
            }
        }
    }

    fn rename(&mut self, id: VarId, needed_at: Span) {
        let (uses, variables) = (self.facts.uses(id), &self.facts.resolution.variables);
        let name = &*variables[id.0 as usize].name;
        if uses.is_param || (uses.is_argument && self.facts.keywords.contains(name)) {
            let message =
                format!("rewriting this needs `{name}`, which a parameter of that name hides");
            return self.refuse(needed_at, message, "give the parameter another name");
        }
        if self.facts.resolution.is_member(id) {
            let message = format!("rewriting this needs `{name}`, which the class's own hides");
            return self.refuse(needed_at, message, "move this above the class");
        }
        let new_name = self.unused(&format!("{name}_"), true);
        let grammar = Grammar::standard();
        let is_global = matches!(variables[id.0 as usize].slot, Slot::Global(_));
        if is_global {
            self.edits.renamed.push((name.to_owned(), new_name.clone()));
        }
        if is_global && (grammar.has_builtin(name) || grammar.has_module(name)) {
            // Until the program binds it, the old name gave the builtin.
            self.edits
                .prepend(needed_at, format!("{new_name} = {name}\n"));
        }
        for &mention in &uses.mentions {
            let before = self
                .echoes
                .partition_point(|echo| echo.start <= mention.start);
            if self.echoes[..before]
                .last()
                .is_some_and(|echo| echo.end >= mention.end)
            {
                self.refuse_echo(mention);
            }
            self.edits.replace(mention, vec![new_name.clone().into()]);
        }
    }
}
