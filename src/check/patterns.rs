//! The [`Checker`]'s `match`, with the errors that CPython's compiler finds in a pattern.

use foldhash::HashSet;
use num_bigint::BigInt;
use num_traits::FromPrimitive;

use super::checker::Checker;
use super::tree::{Case, Constant, Name, Pattern, PatternKind, StmtKind, UnaryOp};
use crate::base::Span;
use crate::syntax::ast::{self, Ident, PatternKind as Py};

/// The names that a pattern has bound so far.
type Captures<'p> = indexmap::IndexMap<&'p str, &'p Ident>;

impl Checker<'_> {
    pub(super) fn matching(&mut self, subject: &ast::Expr, written: &[ast::Case]) -> StmtKind {
        let subject = self.expr(subject);
        let mut cases = Vec::new();
        for (index, case) in written.iter().enumerate() {
            if case.guard.is_none() && index + 1 < written.len() {
                self.refuse_catch_all(&case.pattern);
            }
            cases.push(Case {
                pattern: self.pattern(&case.pattern, &mut Captures::new()),
                guard: self.optional(&case.guard),
                body: self.block(&case.body),
            });
        }
        StmtKind::Match { subject, cases }
    }

    /// For a pattern that others follow.
    fn refuse_catch_all(&mut self, pattern: &ast::Pattern) {
        let (what, help) = match &pattern.kind {
            Py::As(None, None) => ("wildcard".to_owned(), "move it to the end"),
            Py::As(None, Some(Ident { name, .. })) => (
                format!("name capture '{name}'"),
                "a bare name matches anything; to compare with a variable, write `case x if x == variable:`",
            ),
            Py::As(Some(inner), _) => return self.refuse_catch_all(inner),
            Py::Or(choices) => {
                return choices
                    .last()
                    .into_iter()
                    .for_each(|it| self.refuse_catch_all(it));
            }
            _ => return,
        };
        let message = format!("{what} makes remaining patterns unreachable");
        self.error("syntax", pattern.span, message, help);
    }

    fn pattern<'p>(&mut self, pattern: &'p ast::Pattern, captures: &mut Captures<'p>) -> Pattern {
        let kind = match &pattern.kind {
            Py::Value(value) => PatternKind::Value(self.expr(value)),
            Py::Singleton(constant) => PatternKind::Singleton(constant.clone()),
            Py::As(inner, name) => PatternKind::As {
                pattern: inner
                    .as_ref()
                    .map(|it| Box::new(self.pattern(it, captures))),
                name: self.capture(name, captures),
            },
            Py::Star(_) => {
                let help = "put it in brackets: `[*rest]`";
                self.error("syntax", pattern.span, "invalid syntax", help);
                PatternKind::Singleton(Constant::None)
            }
            Py::Or(choices) => self.alternatives(choices, captures),
            Py::Sequence(items) => self.sequence(items, captures),
            Py::Mapping(written, rest) => {
                self.refuse_equal_keys(written);
                let entry = |(key, value): &'p _| (self.expr(key), self.pattern(value, captures));
                PatternKind::Mapping {
                    entries: written.iter().map(entry).collect(),
                    rest: self.capture(rest, captures),
                }
            }
            Py::Class(class, positional, keywords) => {
                self.class_pattern(class, positional, keywords, captures)
            }
        };
        Pattern {
            span: self.place(pattern.span),
            kind,
        }
    }

    fn capture<'p>(
        &mut self,
        name: &'p Option<Ident>,
        captures: &mut Captures<'p>,
    ) -> Option<Name> {
        let ident = name.as_ref()?;
        self.note_capture(ident, captures);
        Some(self.binding(ident))
    }

    fn note_capture<'p>(&mut self, ident: &'p Ident, captures: &mut Captures<'p>) {
        if captures.insert(&ident.name, ident).is_some() {
            let message = format!("multiple assignments to name '{}' in pattern", ident.name);
            let help = "use two names, and compare them in a guard: `case a, b if a == b:`";
            self.error("syntax", ident.span, message, help);
        }
    }

    fn alternatives<'p>(
        &mut self,
        written: &'p [ast::Pattern],
        captures: &mut Captures<'p>,
    ) -> PatternKind {
        let (mut choices, mut first) = (Vec::new(), None::<Captures>);
        for (index, choice) in written.iter().enumerate() {
            if index + 1 < written.len() {
                self.refuse_catch_all(choice);
            }
            let mut own = Captures::new();
            choices.push(self.pattern(choice, &mut own));
            match &first {
                Some(first)
                    if own.len() != first.len() || own.keys().any(|it| !first.contains_key(it)) =>
                {
                    let message = "alternative patterns bind different names";
                    self.error(
                        "syntax",
                        choice.span,
                        message,
                        "give each a `case` of its own",
                    );
                }
                Some(_) => {}
                None => first = Some(own),
            }
        }
        for ident in first.unwrap_or_default().into_values() {
            self.note_capture(ident, captures);
        }
        PatternKind::Or(choices)
    }

    fn sequence<'p>(
        &mut self,
        written: &'p [ast::Pattern],
        captures: &mut Captures<'p>,
    ) -> PatternKind {
        let (mut items, mut star) = (Vec::new(), None);
        for (index, item) in written.iter().enumerate() {
            let Py::Star(name) = &item.kind else {
                items.push(self.pattern(item, captures));
                continue;
            };
            if star.replace(index).is_some() {
                let message = "multiple starred names in sequence pattern";
                self.error("syntax", item.span, message, "star only one name");
            }
            let name = self.capture(name, captures);
            let kind = PatternKind::As {
                pattern: None,
                name,
            };
            items.push(Pattern {
                span: self.place(item.span),
                kind,
            });
        }
        PatternKind::Sequence { items, star }
    }

    fn class_pattern<'p>(
        &mut self,
        class: &ast::Expr,
        positional: &'p [ast::Pattern],
        keywords: &'p [(ast::Label, ast::Pattern)],
        captures: &mut Captures<'p>,
    ) -> PatternKind {
        let (is_foreign, mut seen) = (self.is_foreign(class), HashSet::default());
        for (label, _) in keywords {
            self.allow("Attribute", label.span);
            self.label(None, is_foreign, label);
            if !seen.insert(&label.name) {
                let message = format!("attribute name repeated in class pattern: {}", label.name);
                self.repeated(label.span, message);
            }
        }
        PatternKind::Class {
            class: self.expr(class),
            positional: positional
                .iter()
                .map(|it| self.pattern(it, captures))
                .collect(),
            keywords: (keywords.iter())
                .map(|(label, it)| (label.name.clone(), self.pattern(it, captures)))
                .collect(),
        }
    }

    fn refuse_equal_keys(&mut self, entries: &[(ast::Expr, ast::Pattern)]) {
        let mut seen = HashSet::default();
        for (key, _) in entries {
            if spelling(key, false).is_some_and(|it| !seen.insert(it)) {
                self.repeated(key.span, "mapping pattern checks duplicate key".to_owned());
            }
        }
    }

    fn repeated(&mut self, span: Span, message: String) {
        self.error("syntax", span, message, "keep only one of them");
    }
}

/// A text that equal literals share, as `1`, `1.0` and `True` do.
fn spelling(key: &ast::Expr, is_negated: bool) -> Option<String> {
    let whole = match &key.kind {
        ast::ExprKind::Unary(UnaryOp::Neg, number) => return spelling(number, true),
        ast::ExprKind::Constant(constant) => match constant {
            Constant::Bool(truth) => BigInt::from(u8::from(*truth)),
            Constant::Int(number) => BigInt::from(*number),
            Constant::BigInt(number) => (**number).clone(),
            Constant::Float(number) if number.fract() == 0.0 => BigInt::from_f64(*number)?,
            other => return Some(format!("{is_negated} {other:?}")),
        },
        _ => return None,
    };
    Some(format!("{:x}", if is_negated { -whole } else { whole }))
}
