//! The [`Checker`]'s calls. A tool's call is matched against its [`Signature`] before the run.

use super::checker::Checker;
use super::tree::{Arguments, Constant, ExprKind, Keyword};
use crate::base::{Diagnostic, Value, suggest};
use crate::kit::{Restriction, Signature, gives_way};
use crate::syntax::ast::{self, Call, Ident};

impl Checker<'_> {
    pub(super) fn call(&mut self, call: &Call) -> ExprKind {
        let name = call.callee.as_name();
        let variable = name.and_then(|ident| self.resolution.variable(ident));
        let tool = name.and_then(|ident| self.tool(&ident.name));
        match (name, tool, variable) {
            (_, Some(tool), None) => {
                self.called[tool] = true;
                self.match_signature(&self.context.tools[tool], call);
                return ExprKind::ToolCall {
                    tool,
                    args: self.arguments(call),
                };
            }
            (Some(ident), ..) if gives_way(&ident.name) => {}
            (Some(ident), Some(_), Some(own)) if !self.survey.functions.contains(&own) => {
                self.hidden_tool(ident)
            }
            _ => {}
        }
        self.allow_callee(&call.callee);
        self.refuse_tree_options(call);
        let callee = Box::new(self.callee(&call.callee));
        self.refuse_reflection(&callee, call);
        ExprKind::Call {
            callee,
            args: self.arguments(call),
        }
    }

    pub(super) fn allow_callee(&mut self, callee: &ast::Expr) {
        let is_known = match &callee.kind {
            ast::ExprKind::Name(ident) => {
                self.resolution.variable(ident).is_none() || self.predefined(&ident.name).is_some()
            }
            other => matches!(other, ast::ExprKind::Attribute(..)),
        };
        let grammar = self.context.grammar;
        if !is_known && grammar.restricts(Restriction::KnownCallees) {
            let message = format!(
                "the `{}` grammar calls only tools, builtins and methods",
                grammar.name()
            );
            self.error(
                "not-in-grammar",
                callee.span,
                message,
                "call one of those by its name",
            );
        }
    }

    /// The options of `ast.parse` that are left out, where the call plainly asks for them.
    fn refuse_tree_options(&mut self, call: &Call) {
        let ast::ExprKind::Attribute(owner, member) = &call.callee.kind else {
            return;
        };
        let is_module = |it: &Ident| &*it.name == "ast" && self.resolution.variable(it).is_none();
        if &*member.name != "parse" || !owner.as_name().is_some_and(is_module) {
            return;
        }
        for (label, value) in &call.keywords {
            if let Some(ast::Label { name, span }) = label
                && let ast::ExprKind::Constant(Constant::Bool(true) | Constant::Int(1..)) =
                    value.kind
                && matches!(&**name, "type_comments" | "optimize")
            {
                let message = format!("`ast.parse` has no `{name}` here");
                let help = "leave it out; `tokenize` gives a text's comments";
                self.error("unsupported", *span, message, help);
            }
        }
    }

    fn hidden_tool(&mut self, Ident { name, span, .. }: &Ident) {
        let message = format!("this calls the program's own variable `{name}`, and not the tool");
        let warning = Diagnostic::warning("hidden-tool", *span, message);
        self.report(warning.with_help("give the variable another name"));
    }

    fn arguments(&mut self, call: &Call) -> Arguments {
        let positional = self.elements(&call.args);
        let keyword = |(label, value): &(Option<ast::Label>, _)| Keyword {
            name: label.as_ref().map(|label| label.name.clone()),
            value: self.expr(value),
        };
        Arguments {
            positional,
            keywords: call.keywords.iter().map(keyword).collect(),
        }
    }

    fn match_signature(&mut self, tool: &Signature, call: &Call) {
        let help = || format!("the tool is `{tool}`");
        let named = || {
            call.keywords
                .iter()
                .filter_map(|(label, value)| Some((label.as_ref()?, value)))
        };
        if call.spreads() {
            for (ast::Label { name, span }, _) in
                named().filter(|(label, _)| tool.position(&label.name).is_none())
            {
                let hint = suggest::hint(name, tool.params.iter().map(|param| &*param.name));
                let message = format!(
                    "{}() got an unexpected keyword argument '{name}'; {hint}",
                    tool.name
                );
                self.error("tool-arguments", *span, message, help());
            }
            return;
        }
        let slots = match tool.bind(
            &call.args,
            named().map(|(label, value)| (&*label.name, value)),
        ) {
            Ok(slots) => slots,
            Err(why) => {
                return self.error("tool-arguments", call.callee.span, why.to_string(), help());
            }
        };
        for (param, argument) in tool.params.iter().zip(slots) {
            if let Some(argument) = argument
                && let Some((sample, given)) = literal_type(argument)
                && !param.accepts(&sample)
            {
                let (tool, name, wanted) = (&tool.name, &param.name, param.kind.name());
                let message = format!("{tool}() argument '{name}' must be {wanted}, not {given}");
                self.error("tool-arguments", argument.span, message, help());
            }
        }
    }
}

/// A value of the type that a literal plainly has, and the type's name.
fn literal_type(expr: &ast::Expr) -> Option<(Value, &'static str)> {
    use ast::ExprKind as Py;
    Some(match &expr.kind {
        Py::Constant(Constant::None) => (Value::None, "None"),
        Py::Constant(Constant::Bool(flag)) => (Value::Bool(*flag), "bool"),
        Py::Constant(Constant::Int(number)) => (Value::Int(*number), "int"),
        Py::Constant(Constant::Float(number)) => (Value::Float(*number), "float"),
        Py::Constant(Constant::Str(_)) | Py::FString(_) => (Value::Str(Default::default()), "str"),
        Py::List(_) => (Value::List(Vec::new()), "list"),
        Py::Tuple(_) => (Value::Tuple(Vec::new()), "tuple"),
        _ => return None,
    })
}
