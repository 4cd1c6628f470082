//! The [`Rewriter`]'s loops. A `while`, or a `for` over a list that grows, raises when it runs out of turns.

use super::edits::EditPiece;
use super::helpers::Helper;
use super::rewriter::Rewriter;
use crate::base::Span;
use crate::syntax::Constant;
use crate::syntax::ast::{ExprKind, Loop, Stmt};

const TURNS: &str = "10**9";
const OUT_OF_TURNS: &str = r#"raise RuntimeError("this while loop did not end in 10**9 turns")"#;

/// With `yield from`, a `break` would close the file or the generator that the loop is over.
const GROWING: &Helper = &Helper::new(
    "growing",
    &["isinstance", "list", "range", "len", "RuntimeError"],
    r#"def growing(items):
    if not isinstance(items, list):
        for item in items:
            yield item
        return
    for index in range(10**9):
        if index >= len(items):
            return
        yield items[index]
    raise RuntimeError("this loop over a growing list did not end in 10**9 turns")


"#,
);

impl Rewriter<'_> {
    pub fn follow_growth(&mut self, it: &Loop) {
        let list = match it.subject.as_call() {
            Some(call) if call.callee.last_name() == "enumerate" => call.args.first(),
            _ => Some(&it.subject),
        };
        let (Some(list), Some(first), Some(last)) = (list, it.body.first(), it.body.last()) else {
            return;
        };
        if (self.growth).grows_in(list.last_name(), first.span.cover(last.span)) {
            self.include(GROWING, list.span);
            let pieces = vec!["growing(".into(), EditPiece::Copy(list.span), ")".into()];
            self.edits.replace(list.span, pieces);
        }
    }

    pub fn bound_loop(&mut self, span: Span, it: &Loop) {
        let (Some(first), Some(last)) = (it.body.first(), it.body.last()) else {
            return;
        };
        let colon = self.next_colon(it.subject.span.end);
        let header = Span {
            end: colon + 1,
            ..span
        };
        ["range", "RuntimeError"]
            .iter()
            .for_each(|name| self.need(name, header));
        let outer = self.margin(span.start);
        let header_end = self.line_end(colon);
        let is_one_line = first.span.start < header_end;
        let inner = if is_one_line {
            format!("{outer}    ")
        } else {
            self.margin(first.span.start).to_owned()
        };
        let step = inner.strip_prefix(outer).unwrap_or("    ");

        let mut pieces: Vec<EditPiece> =
            vec![format!("for {} in range({TURNS}):", self.fresh("_")).into()];
        if !is_one_line {
            pieces.push(EditPiece::Copy(Span {
                start: colon + 1,
                end: header_end,
            }));
        }
        let ended = (!it.orelse.is_empty()).then(|| self.flag_name());
        if ended.is_some() || !matches!(it.subject.kind, ExprKind::Constant(Constant::Bool(true))) {
            let assign = ended
                .as_ref()
                .map(|flag| format!("{flag} := "))
                .unwrap_or_default();
            pieces.push(format!("\n{inner}if {assign}not ").into());
            pieces.extend(self.test(
                it,
                Span {
                    start: span.start + "while".len() as u32,
                    end: colon,
                },
            ));
            pieces.push(format!(":\n{inner}{step}break").into());
        }
        if is_one_line {
            pieces.push(format!("\n{inner}").into());
        }
        let body_start = if is_one_line {
            first.span.start
        } else {
            header_end
        };
        let body_end = self.statement_end(last);
        pieces.push(EditPiece::Copy(Span {
            start: body_start,
            end: body_end,
        }));
        pieces.push(format!("\n{outer}else:\n{inner}{OUT_OF_TURNS}").into());

        let mut end = body_end;
        if let Some((flag, last)) = ended.zip(it.orelse.last()) {
            let colon = self.next_colon(body_end);
            let word = body_end
                + self.text[body_end as usize..colon as usize]
                    .rfind("else")
                    .unwrap_or(0) as u32;
            end = self.statement_end(last);
            pieces.push(EditPiece::Copy(Span {
                start: body_end,
                end: word,
            }));
            pieces.push(format!("if {flag}").into());
            pieces.push(EditPiece::Copy(Span { start: colon, end }));
        }
        self.edits.replace_for(Span { end, ..span }, header, pieces);
    }

    /// The test as written between `while` and its colon, ready to follow `not`.
    fn test(&self, it: &Loop, written: Span) -> Vec<EditPiece> {
        let text = self.source(written);
        let start = written.start + (text.len() - text.trim_start().len()) as u32;
        let copy = EditPiece::Copy(Span { start, ..written });
        let is_tight = matches!(
            it.subject.kind,
            ExprKind::Name(_)
                | ExprKind::Constant(_)
                | ExprKind::Call(_)
                | ExprKind::Attribute(..)
                | ExprKind::Subscript(..)
        );
        let is_bracketed = self.text[start as usize..it.subject.span.start as usize].contains('(');
        if is_tight || is_bracketed {
            vec![copy]
        } else {
            vec!["(".into(), copy, ")".into()]
        }
    }

    /// A variable for "the test failed". Each loop has its own, since they may nest.
    fn flag_name(&mut self) -> String {
        self.loops_with_else += 1;
        match self.loops_with_else {
            1 => self.fresh("loop_ended"),
            number => self.fresh(&format!("loop_{number}_ended")),
        }
    }

    /// The next colon that is in no comment.
    fn next_colon(&self, mut offset: u32) -> u32 {
        loop {
            let rest = &self.text[offset as usize..];
            offset += rest.find([':', '#']).unwrap_or(rest.len()) as u32;
            if !self.text[offset as usize..].starts_with('#') {
                return offset;
            }
            offset = self.line_end(offset);
        }
    }

    fn statement_end(&self, stmt: &Stmt) -> u32 {
        self.line_end(stmt.span.end)
    }
}
