//! Lowering of `class`: its private names, and the annotations that make fields.

use rustpython_parser::ast as py;

use super::{Lower, expr};
use crate::base::Span;
use crate::syntax::ast::{Annotated, Class, Expr, ExprKind, Label, StmtKind};
use crate::syntax::error::{Parsed, invalid};
use crate::syntax::{FieldKind, Symbol};

/// Each private name repeats its class's, of which more than this could fill the memory.
const LONGEST_OWNER: usize = 100;

/// What is collected from the statements of a class.
pub(super) struct Body {
    /// That of the statements that are in no further block.
    level: usize,
    annotated: Vec<Annotated>,
}

impl Lower {
    pub(super) fn class(&mut self, class: py::StmtClassDef, span: Span) -> Parsed<StmtKind> {
        let name = Symbol::from(class.name.as_str());
        let ident = self.ident_after(class.name, span.start);
        let decorators = self.exprs(class.decorator_list)?;
        let bases = self.exprs(class.bases)?;
        if let Some(base) = bases.iter().find(|base| expr::is_bare_generator(base)) {
            return invalid(base.span, "invalid syntax");
        }
        let keywords = self.exprs(class.keywords.into_iter().map(|keyword| keyword.value))?;
        let owner = match name.trim_start_matches('_') {
            "" => String::new(),
            stem => format!("_{}", &stem[..stem.floor_char_boundary(LONGEST_OWNER)]),
        };
        let inside = Body {
            level: self.level + 1,
            annotated: Vec::new(),
        };
        let outer_owner = std::mem::replace(&mut self.owner, owner);
        let outer_body = self.class_body.replace(inside);
        let body = self.block(class.body)?;
        self.owner = outer_owner;
        let inside = std::mem::replace(&mut self.class_body, outer_body);
        let class = Class {
            block: self.new_block(),
            name,
            decorators,
            bases,
            keywords,
            body,
            annotated: inside.map(|it| it.annotated).unwrap_or_default(),
        };
        Ok(StmtKind::Class(ident, Box::new(class)))
    }

    /// The name that a variable or an attribute has, by CPython's rule for private names.
    pub(super) fn respelt(&self, name: String) -> Symbol {
        match name.starts_with("__") && !name.ends_with("__") {
            true => format!("{}{name}", self.owner).into(),
            false => name.into(),
        }
    }

    pub(super) fn note_annotation(&mut self, target: &Expr, annotation: &Expr) {
        if let (Some(body), Some(ident)) = (&mut self.class_body, target.as_name()) {
            body.annotated.push(Annotated {
                label: Label {
                    name: ident.name.clone(),
                    span: ident.span,
                },
                kind: field_kind(annotation),
                is_nested: self.level != body.level,
            });
        }
    }
}

fn field_kind(annotation: &Expr) -> FieldKind {
    let name = match (&annotation.kind, annotation.as_str()) {
        (ExprKind::Subscript(generic, _), _) => generic.last_name(),
        (_, Some(text)) => {
            let dotted = text.split('[').next().unwrap_or_default();
            dotted.rsplit('.').next().unwrap_or_default().trim()
        }
        _ => annotation.last_name(),
    };
    match name {
        "ClassVar" => FieldKind::ClassVar,
        "InitVar" => FieldKind::InitVar,
        "KW_ONLY" => FieldKind::KwOnly,
        _ => FieldKind::Plain,
    }
}
