//! What may be assigned to or deleted. The parser crate accepts any expression there.

use crate::syntax::Constant;
use crate::syntax::ast::{ComprehensionKind, Expr, ExprKind};
use crate::syntax::error::{Parsed, invalid};

/// What a statement does to its target.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TargetUse {
    Assign,
    Augment,
    Annotate,
    Delete,
}

/// Refuses a target that cannot be used in this way.
pub fn validate(target: &Expr, usage: TargetUse) -> Parsed<()> {
    match (&target.kind, usage) {
        (ExprKind::Name(_) | ExprKind::Attribute(..) | ExprKind::Subscript(..), _) => Ok(()),
        (ExprKind::Starred(inner), TargetUse::Assign) => validate(inner, usage),
        (ExprKind::List(items) | ExprKind::Tuple(items), TargetUse::Assign | TargetUse::Delete) => {
            items.iter().try_for_each(|item| validate(item, usage))
        }
        (kind, _) => {
            let noun = noun(kind);
            let message = match usage {
                TargetUse::Assign => format!("cannot assign to {noun}"),
                TargetUse::Augment => {
                    format!("'{noun}' is an illegal expression for augmented assignment")
                }
                TargetUse::Annotate => "illegal target for annotation".to_owned(),
                TargetUse::Delete => format!("cannot delete {noun}"),
            };
            invalid(target.span, message)
        }
    }
}

fn noun(kind: &ExprKind) -> &'static str {
    match kind {
        ExprKind::Constant(Constant::None) => "None",
        ExprKind::Constant(Constant::Bool(true)) => "True",
        ExprKind::Constant(Constant::Bool(false)) => "False",
        ExprKind::Constant(_) => "literal",
        ExprKind::FString(_) => "f-string expression",
        ExprKind::Call(_) => "function call",
        ExprKind::List(_) => "list",
        ExprKind::Tuple(_) => "tuple",
        ExprKind::Starred(_) => "starred",
        ExprKind::Compare(..) => "comparison",
        ExprKind::Lambda(_) => "lambda",
        ExprKind::Yield(_) | ExprKind::YieldFrom(_) => "yield expression",
        ExprKind::Comprehension(it) if matches!(it.kind, ComprehensionKind::Generator) => {
            "generator expression"
        }
        _ => "expression",
    }
}
