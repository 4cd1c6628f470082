//! Lowering of `match`.

use rustpython_parser::ast as py;

use super::{Lower, span_of};
use crate::base::Span;
use crate::syntax::Constant;
use crate::syntax::ast::{Case, Expr, ExprKind, Ident, Label, Pattern, PatternKind, StmtKind};
use crate::syntax::error::{Parsed, invalid};

impl Lower {
    pub(super) fn matching(&mut self, stmt: py::StmtMatch, span: Span) -> Parsed<StmtKind> {
        let subject = self.subject(*stmt.subject, span)?;
        let mut cases = Vec::new();
        for case in stmt.cases {
            cases.push(Case {
                pattern: self.pattern(case.pattern)?,
                guard: self.optional(case.guard)?,
                body: self.block(case.body)?,
            });
        }
        Ok(StmtKind::Match(subject, cases))
    }

    /// The crate takes `match x,:` for `match x:`, and gives `x, y` the place of the whole statement.
    fn subject(&mut self, subject: py::Expr, stmt: Span) -> Parsed<Expr> {
        let mut subject = self.expr(subject)?;
        match &subject.kind {
            ExprKind::Tuple(items) if subject.span == stmt => {
                let places = items.iter().map(|item| item.span);
                subject.span = places.reduce(Span::cover).unwrap_or(stmt);
            }
            _ if self.tokens.comma_matches.binary_search(&stmt.start).is_ok() => {
                subject = Expr {
                    span: subject.span,
                    kind: ExprKind::Tuple(vec![subject]),
                };
            }
            _ => {}
        }
        Ok(subject)
    }

    fn pattern(&mut self, pattern: py::Pattern) -> Parsed<Pattern> {
        let span = span_of(&pattern);
        let kind = self.nested(span, |lower| lower.pattern_kind(pattern, span))?;
        Ok(Pattern { span, kind })
    }

    fn patterns(&mut self, patterns: Vec<py::Pattern>) -> Parsed<Vec<Pattern>> {
        patterns.into_iter().map(|it| self.pattern(it)).collect()
    }

    fn pattern_kind(&mut self, pattern: py::Pattern, span: Span) -> Parsed<PatternKind> {
        Ok(match pattern {
            py::Pattern::MatchValue(it) => PatternKind::Value(self.literal(*it.value)?),
            py::Pattern::MatchSingleton(it) => PatternKind::Singleton(match it.value {
                py::Constant::Bool(truth) => Constant::Bool(truth),
                _ => Constant::None,
            }),
            py::Pattern::MatchSequence(it) => PatternKind::Sequence(self.patterns(it.patterns)?),
            py::Pattern::MatchOr(it) => PatternKind::Or(self.patterns(it.patterns)?),
            py::Pattern::MatchStar(it) => PatternKind::Star(self.capture(it.name, span)?),
            py::Pattern::MatchAs(it) => {
                let inner = it.pattern.map(|inner| self.pattern(*inner)).transpose()?;
                PatternKind::As(inner.map(Box::new), self.capture(it.name, span)?)
            }
            py::Pattern::MatchMapping(it) => {
                let mut entries = Vec::new();
                for (key, value) in it.keys.into_iter().zip(it.patterns) {
                    entries.push((self.literal(key)?, self.pattern(value)?));
                }
                PatternKind::Mapping(entries, self.capture(it.rest, span)?)
            }
            py::Pattern::MatchClass(it) => {
                let (class, positional) = (self.expr(*it.cls)?, self.patterns(it.patterns)?);
                let mut keywords = Vec::new();
                for (name, value) in it.kwd_attrs.into_iter().zip(it.kwd_patterns) {
                    let label = Label {
                        name: String::from(name).into(),
                        span: self.name_before(span_of(&value).start),
                    };
                    keywords.push((label, self.pattern(value)?));
                }
                PatternKind::Class(class, positional, keywords)
            }
        })
    }

    /// The value of a pattern, or a key in one. The crate takes any sum of two numbers there.
    fn literal(&mut self, value: py::Expr) -> Parsed<Expr> {
        let value = self.expr(value)?;
        match &value.kind {
            ExprKind::Binary(_, _, right) if !matches!(right.kind, ExprKind::Foreign(..)) => {
                invalid(right.span, "imaginary number required in complex literal")
            }
            ExprKind::FString(_) => invalid(
                value.span,
                "patterns may only match literals and attribute lookups",
            ),
            _ => Ok(value),
        }
    }

    /// The name at the end of a pattern.
    fn capture(&mut self, name: Option<py::Identifier>, pattern: Span) -> Parsed<Option<Ident>> {
        let span = self.name_before(pattern.end);
        match name {
            Some(name) if name.as_str() == "_" => invalid(span, "cannot use '_' as a target"),
            name => Ok(name.map(|name| self.ident(name, span))),
        }
    }
}
