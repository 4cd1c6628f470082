//! The [`Flattener`]'s string literals, from what the lexer decoded.

use std::slice::Iter;

use rustpython_parser::ast as py;

use super::{Flattener, Item, Kind};
use crate::syntax::lex::{Literal, Part, Stretch};
use crate::syntax::{Constant, Conversion};

impl Flattener<'_> {
    /// Flattens the fields of a literal's node, and gives its kind.
    pub(super) fn literal(&mut self, literal: &Literal, fields: &[py::Expr]) -> Kind {
        match &literal.parts[..] {
            [Part::Text(it)] if literal.is_bytes => {
                let bytes = it.text.chars().map(|byte| byte as u8).collect();
                self.constant(Constant::Bytes(bytes));
                self.none();
            }
            [Part::Text(it)] if !literal.is_formatted => self.stretch(it),
            parts => {
                self.parts(parts, &mut fields.iter());
                return Kind::JoinedStr;
            }
        }
        Kind::Constant
    }

    fn stretch(&mut self, stretch: &Stretch) {
        if stretch.surrogates.is_empty() {
            self.name(&stretch.text);
        } else {
            let (mut codes, mut done) = (Vec::new(), 0);
            for &(at, surrogate) in &stretch.surrogates {
                codes.extend(stretch.text[done..at].chars().map(u32::from));
                codes.push(surrogate);
                done = at;
            }
            codes.extend(stretch.text[done..].chars().map(u32::from));
            self.items.push(Item::Surrogates(codes.into()));
        }
        match stretch.has_u {
            true => self.name("u"),
            false => self.none(),
        }
    }

    fn parts(&mut self, parts: &[Part], fields: &mut Iter<py::Expr>) {
        let is_shown = |part: &&Part| !matches!(part, Part::Text(it) if it.is_empty());
        self.list(parts.iter().filter(is_shown), |flat, part| match part {
            Part::Text(it) => {
                flat.stretch(it);
                flat.node(Kind::Constant, it.span);
            }
            Part::Field {
                span,
                conversion,
                spec,
                spec_span,
                ..
            } => {
                match fields.next() {
                    Some(value) => flat.expr(value),
                    None => flat.none(),
                }
                flat.constant(Constant::Int(match conversion {
                    None => -1,
                    Some(Conversion::Str) => b's'.into(),
                    Some(Conversion::Repr) => b'r'.into(),
                    Some(Conversion::Ascii) => b'a'.into(),
                }));
                match spec_span {
                    Some(span) => {
                        flat.parts(spec, fields);
                        flat.node(Kind::JoinedStr, *span);
                    }
                    None => flat.none(),
                }
                flat.node(Kind::FormattedValue, *span);
            }
        });
    }
}
