//! The [`Checker`]'s attributes: each must be one that the program defines, or in the grammar.

use super::advice;
use super::checker::Checker;
use super::classes::INITIALISERS;
use super::names::{MOST_CANDIDATES, is_dunder};
use super::tree::{Arguments, Expr, ExprKind, Predefined};
use crate::base::{Diagnostic, Span, suggest};
use crate::kit::{Grammar, Restriction};
use crate::syntax::ast::{self, Label};

impl Checker<'_> {
    /// What is called. Only there can an attribute be `__init__`.
    pub(super) fn callee(&mut self, callee: &ast::Expr) -> Expr {
        let ast::ExprKind::Attribute(object, label) = &callee.kind else {
            return self.expr(callee);
        };
        self.allow("Attribute", callee.span);
        let kind = self.attribute(object, label, true);
        self.node(callee.span, kind)
    }

    /// An attribute that is read.
    pub(super) fn attribute(
        &mut self,
        object: &ast::Expr,
        label: &Label,
        is_called: bool,
    ) -> ExprKind {
        let name = label.name.clone();
        let is_initialiser = is_called && INITIALISERS.contains(&&*name);
        if let Some([class, receiver]) = self.super_operands(object) {
            if !is_initialiser {
                self.label(None, false, label);
            }
            return ExprKind::Super {
                class,
                receiver,
                name,
            };
        }
        let grammar = self.context.grammar;
        let has_classes = grammar.allows_node("ClassDef");
        let checked = match &object.kind {
            ast::ExprKind::Attribute(value, inner)
                if (&*inner.name, &*name) == ("__class__", "__name__")
                    && grammar.has_builtin("type") =>
            {
                self.type_of(value, object.span)
            }
            _ => self.boxed(object),
        };
        let owner = checked.predefined_path();
        self.survey.lacks_module |= self.is_missing_module(object, owner.as_deref());
        if &*name == "__doc__" && self.survey.undocumented.contains(object.last_name()) {
            let message = "this class has no docstring, and none is made of its fields here";
            self.error("dunder", label.span, message, "give the class a docstring");
        }
        let is_special = match &*name {
            "__name__" if is_type_call(&checked) => true,
            "__name__" | "__qualname__" => has_classes && self.module(owner.as_deref()).is_none(),
            "__doc__" | "__members__" => has_classes && owner.is_none(),
            _ => is_initialiser && self.survey.can_initialise(object),
        };
        if !is_special {
            self.label(owner.as_deref(), self.is_foreign(object), label);
        }
        ExprKind::Attribute {
            object: checked,
            name,
        }
    }

    /// Whether an attribute's object is like `subprocess` or `html.parser`, and has just been refused.
    fn is_missing_module(&self, object: &ast::Expr, path: Option<&str>) -> bool {
        let grammar = self.context.grammar;
        match path.map(|path| path.rsplit_once('.')) {
            Some(Some((module, member))) => {
                grammar.has_module(module) && !grammar.has_member(module, member)
            }
            Some(None) => false,
            None => {
                object
                    .as_name()
                    .is_some_and(|it| self.resolution.name(it).is_none())
                    && self.is_foreign(object)
            }
        }
    }

    /// `type(value)`
    fn type_of(&mut self, value: &ast::Expr, span: Span) -> Box<Expr> {
        let callee = ExprKind::Predefined(Predefined::Builtin("type".into()));
        let callee = Box::new(self.node(span, callee));
        let args = Arguments {
            positional: self.elements(std::slice::from_ref(value)),
            keywords: Vec::new(),
        };
        Box::new(self.node(span, ExprKind::Call { callee, args }))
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
            owner => self.label(owner.as_deref(), self.is_foreign(object), label),
        }
        checked
    }

    fn module<'p>(&self, path: Option<&'p str>) -> Option<&'p str> {
        path.filter(|path| self.context.grammar.has_module(path))
    }

    /// `owner` is the object's dotted name, if it is predefined.
    pub(super) fn label(&mut self, owner: Option<&str>, is_foreign: bool, label: &Label) {
        let Label { name, span } = label;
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
        let module = self.module(owner);
        let exists = match module {
            Some(module) => grammar.has_member(module, name),
            None => {
                grammar.has_attribute(name)
                    || self.is_field(name)
                    || self.is_own(name)
                    || is_foreign
            }
        };
        if exists || self.is_full() {
            return;
        }
        let advice = advice::attribute(module, name);
        let is_doubtful = module.is_none() && advice.is_none();
        if is_doubtful && !self.has_room_for_doubt() {
            return;
        }
        // A class that a module lacks.
        self.survey.lacks_module |= module.is_some() && name.starts_with(char::is_uppercase);
        let (message, known) = match module {
            Some(module) => (
                format!("`{module}.{name}` is not in the language"),
                self.members(module),
            ),
            None => (
                format!("no value has the attribute `{name}`"),
                self.attributes(),
            ),
        };
        let help = match (advice, module) {
            (Some((help, true)), _) => self.or_fix(help),
            (Some((help, false)), _) => help,
            (None, Some(_)) => suggest::hint(name, known).into(),
            (None, None) => {
                match suggest::closest(name, known.into_iter().filter(|it| *it != &**name)) {
                    Some(nearest) => format!("did you mean `{nearest}`?").into(),
                    None => format!("for a dict's key, write `[\"{name}\"]`").into(),
                }
            }
        };
        let error = Diagnostic::error("unknown-attribute", *span, message).with_help(help);
        match is_doubtful {
            true => self.doubt(error),
            false => self.report(error),
        }
    }

    /// All of a module that the author can use.
    fn members(&self, module: &str) -> Vec<&str> {
        let mut members: Vec<&str> = self
            .rewriting
            .map(|it| it.members(module))
            .unwrap_or_default();
        members.extend(self.context.grammar.members(module));
        members.sort_unstable();
        members.dedup();
        members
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

    /// Whether the program defines it. That brings back no method that the grammar has taken away.
    fn is_own(&self, name: &str) -> bool {
        self.survey.may_define(name)
            && self.context.grammar.allows_node("ClassDef")
            && !Grammar::standard().has_method(name)
    }

    fn attributes(&self) -> Vec<&str> {
        self.context
            .grammar
            .methods()
            .map(|(_, name)| name)
            .chain(self.fields())
            .chain(self.survey.attributes.iter().copied().take(MOST_CANDIDATES))
            .collect()
    }

    /// Whether a value comes from a name that has been refused already.
    pub(super) fn is_foreign(&self, mut expr: &ast::Expr) -> bool {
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

fn is_type_call(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Call { callee, .. }
        if callee.predefined_path().as_deref() == Some("type"))
}
