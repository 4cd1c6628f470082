//! The [`Checker`]'s names: each must be the program's own, or in the grammar.

use super::advice;
use super::checker::{Checker, REFUSED};
use super::tree::{Constant, ExprKind, Name, Predefined, Slot, VarId};
use crate::base::suggest;
use crate::base::{Help, Remedy};
use crate::syntax::ast::Ident;

/// How many variables a misspelt name is compared with, so that a huge program is refused quickly.
pub(super) const MOST_CANDIDATES: usize = 300;

/// Whether a name is like `__x__`.
pub fn is_dunder(name: &str) -> bool {
    name.len() > 4 && has_dunder_ends(name)
}

/// The same, or two to four underscores alone.
pub fn has_dunder_ends(name: &str) -> bool {
    name.starts_with("__") && name.ends_with("__")
}

impl Checker<'_> {
    /// What a name means when the program does not bind it.
    pub(super) fn predefined(&self, name: &str) -> Option<Predefined> {
        let grammar = self.context.grammar;
        if grammar.has_module(name) {
            return Some(Predefined::Module(name.into()));
        }
        grammar
            .has_builtin(name)
            .then(|| Predefined::Builtin(name.into()))
    }

    /// The index of the kit's tool with this name. A kit's own come last, and so win.
    pub(super) fn tool(&self, name: &str) -> Option<usize> {
        self.context
            .tools
            .iter()
            .rposition(|tool| tool.answers_to(name))
    }

    /// A name that is assigned to or deleted.
    pub(super) fn binding(&mut self, ident: &Ident) -> Name {
        if !self.is_special_member(ident) {
            self.is_spelling_allowed(ident);
        }
        // Only a `nonlocal` that was refused leaves a binding without a variable.
        let stand_in = Name {
            variable: VarId(0),
            slot: Slot::Global(0),
        };
        self.resolution.name(ident).unwrap_or(stand_in)
    }

    /// A name that is read.
    pub(super) fn name(&mut self, ident: &Ident) -> ExprKind {
        if &*ident.name == "__name__" {
            return ExprKind::Constant(Constant::Str("__main__".into()));
        }
        if !self.is_spelling_allowed(ident) {
            return REFUSED;
        }
        match self.resolution.name(ident) {
            Some(name) if self.resolution.is_member(name.variable) => {
                return self.member(ident, name);
            }
            Some(name) => return ExprKind::Name(name),
            None => {}
        }
        if let Some(predefined) = self.predefined(&ident.name) {
            return ExprKind::Predefined(predefined);
        }
        if !self.is_full() {
            let (code, message, help) = self.unknown_name(&ident.name);
            self.error(code, ident.span, message, help);
        }
        REFUSED
    }

    fn is_spelling_allowed(&mut self, Ident { name, span, .. }: &Ident) -> bool {
        let grammar = self.context.grammar;
        if is_dunder(name) {
            self.error(
                "dunder",
                *span,
                format!("`{name}` is not in the language"),
                advice::dunder(name),
            );
        } else if grammar.reserves(name) {
            let message = format!(
                "the `{}` grammar reserves the name `{name}`",
                grammar.name()
            );
            let help = advice::builtin(name).map_or("choose another name".into(), |(help, _)| help);
            self.error("forbidden-name", *span, message, help);
        } else {
            return true;
        }
        false
    }

    fn unknown_name(&self, name: &str) -> (&'static str, String, Help) {
        let (context, kit) = (self.context, self.context.kit_name);
        let tools = || context.tools.iter().map(|tool| tool.name());
        if self.tool(name).is_some() {
            let help = format!("call it by its name, or wrap it: `lambda x: {name}(x)`");
            return (
                "tool-as-value",
                format!("the tool `{name}` is not a value"),
                help.into(),
            );
        }
        if context.other_tools.contains(&name) {
            let help = match tools().collect::<Vec<_>>().join(", ") {
                all if all.is_empty() => "this kit has no tools".to_owned(),
                all => format!("this kit's tools are {all}"),
            };
            return (
                "tool-not-in-kit",
                format!("`{name}` is not in the kit `{kit}`"),
                help.into(),
            );
        }
        if let Some((help, is_fixable)) = advice::builtin(name) {
            let help = if is_fixable { self.or_fix(help) } else { help };
            return (
                "forbidden-name",
                format!("`{name}` is not in the language"),
                help,
            );
        }
        if advice::is_standard(name) {
            let message = format!(
                "`{name}` is not in the `{}` grammar",
                context.grammar.name()
            );
            return ("not-in-grammar", message, advice::OTHER_GRAMMAR.into());
        }
        let variables = self
            .resolution
            .variables
            .iter()
            .take(MOST_CANDIDATES)
            .map(|variable| &*variable.name);
        let known = tools()
            .chain(variables)
            .chain(context.grammar.builtins())
            .chain(context.grammar.modules());
        let help = advice::unimported(name, context.grammar).unwrap_or_else(|| {
            match suggest::closest(name, known.filter(|known| *known != name)) {
                Some(nearest) => format!("did you mean `{nearest}`?").into(),
                None => Help::with("assign it first, or ", Remedy::Bind(name.to_owned())),
            }
        });
        ("unknown-name", format!("`{name}` is not defined"), help)
    }
}
