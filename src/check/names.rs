//! The [`Checker`]'s names and attributes: each must be the program's own, or in the grammar.

use super::advice;
use super::checker::{Checker, REFUSED};
use super::tree::{Constant, Expr, ExprKind, Name, Predefined, Slot, VarId};
use crate::base::suggest;
use crate::base::{Help, Remedy};
use crate::kit::Restriction;
use crate::syntax::ast::{self, Ident, Label};

/// How many variables a misspelt name is compared with, so that a huge program is refused quickly.
const MOST_CANDIDATES: usize = 300;

fn is_dunder(name: &str) -> bool {
    name.len() > 4 && name.starts_with("__") && name.ends_with("__")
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
        self.is_spelling_allowed(ident);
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
        if let Some(name) = self.resolution.name(ident) {
            return ExprKind::Name(name);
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

    /// The object of an attribute that is read.
    pub(super) fn attribute(&mut self, object: &ast::Expr, label: &Label) -> Box<Expr> {
        let checked = self.boxed(object);
        let is_type_name = &*label.name == "__name__"
            && matches!(&checked.kind, ExprKind::Call { callee, .. }
                if callee.predefined_path().as_deref() == Some("type"));
        if !is_type_name {
            self.label(object, &checked, label);
        }
        checked
    }

    /// The object of an attribute that is assigned to or deleted.
    pub(super) fn stored_attribute(&mut self, object: &ast::Expr, label: &Label) -> Box<Expr> {
        let checked = self.boxed(object);
        match checked.predefined_path() {
            Some(owner) if !is_dunder(&label.name) => {
                let message = format!("`{owner}.{}` cannot be changed", label.name);
                self.error(
                    "read-only-attribute",
                    label.span,
                    message,
                    "use a variable of your own",
                );
            }
            _ => self.label(object, &checked, label),
        }
        checked
    }

    fn label(&mut self, object: &ast::Expr, checked: &Expr, Label { name, span }: &Label) {
        let grammar = self.context.grammar;
        if is_dunder(name) {
            let message = format!("the attribute `{name}` is not in the language");
            return self.error("dunder", *span, message, advice::dunder(name));
        }
        if name.starts_with('_') && grammar.restricts(Restriction::NoPrivateAttributes) {
            let message = format!(
                "the `{}` grammar has no attributes that start with `_`",
                grammar.name()
            );
            return self.error("not-in-grammar", *span, message, advice::OTHER_GRAMMAR);
        }
        let module = checked
            .predefined_path()
            .filter(|path| grammar.has_module(path));
        let exists = match &module {
            Some(module) => grammar.has_member(module, name),
            None => grammar.has_attribute(name) || self.is_field(name) || self.is_foreign(object),
        };
        if exists || self.is_full() {
            return;
        }
        let (message, known) = match &module {
            Some(module) => (
                format!("`{module}.{name}` is not in the language"),
                grammar.members(module).collect(),
            ),
            None => (
                format!("no value has the attribute `{name}`"),
                self.attributes(),
            ),
        };
        let help = match (advice::attribute(module.as_deref(), name), module) {
            (Some((help, true)), _) => self.or_fix(help),
            (Some((help, false)), _) => help,
            (None, Some(_)) => suggest::hint(name, known).into(),
            (None, None) => match suggest::closest(name, known) {
                Some(nearest) => format!("did you mean `{nearest}`?").into(),
                None => format!("for a dict's key, write `[\"{name}\"]`").into(),
            },
        };
        self.error("unknown-attribute", *span, message, help);
    }

    fn fields(&self) -> impl Iterator<Item = &str> {
        self.context
            .tools
            .iter()
            .flat_map(|tool| &tool.fields)
            .map(|field| &**field)
    }

    fn is_field(&self, name: &str) -> bool {
        self.survey.may_have_field(name) || self.fields().any(|field| field == name)
    }

    fn attributes(&self) -> Vec<&str> {
        self.context
            .grammar
            .methods()
            .map(|(_, name)| name)
            .chain(self.fields())
            .collect()
    }

    /// Whether a value comes from a name that has been refused already.
    fn is_foreign(&self, mut expr: &ast::Expr) -> bool {
        loop {
            expr = match &expr.kind {
                ast::ExprKind::Attribute(object, _) | ast::ExprKind::Subscript(object, _) => object,
                ast::ExprKind::Call(call) => &call.callee,
                ast::ExprKind::Name(ident) => {
                    let name = &*ident.name;
                    return match self.resolution.variable(ident) {
                        Some(variable) => self.survey.foreign.contains(&variable),
                        None => {
                            name != "__name__"
                                && self.predefined(name).is_none()
                                && self.tool(name).is_none()
                        }
                    };
                }
                _ => return false,
            };
        }
    }
}
