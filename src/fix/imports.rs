//! The [`Rewriter`]'s imports. They go, and `walk` writes out what each name stood for.

use super::edits::EditPiece;
use super::modules;
use super::rewriter::Rewriter;
use crate::base::{Diagnostic, Span};
use crate::check::modules::{instead_of_module, module_of, no_such_module};
use crate::kit::Grammar;
use crate::syntax::Slot;
use crate::syntax::ast::{Alias, Import, Stmt, StmtKind};

impl<'t> Rewriter<'t> {
    /// Cuts out the statements of a block of which nothing is left.
    pub fn cut_statements(&mut self, body: &'t [Stmt], gone: &[bool]) {
        let mut needs_pass = !gone.contains(&false);
        let (mut first, mut cut) = (0, None);
        while first < body.len() {
            let joined = |index: usize| {
                index > 0 && index < body.len() && self.share_line(&body[index - 1], &body[index])
            };
            let last = (first..)
                .find(|&index| !(gone[index] && joined(index + 1) && gone[index + 1]))
                .unwrap_or(first);
            let span = body[first].span.cover(body[last].span);
            if !gone[first] {
                cut = None;
            } else if joined(last + 1) {
                self.edits.replace(
                    Span {
                        end: body[last + 1].span.start,
                        ..span
                    },
                    Vec::new(),
                );
            } else if joined(first) {
                self.edits.replace(
                    Span {
                        start: body[first - 1].span.end,
                        ..span
                    },
                    Vec::new(),
                );
            } else {
                cut = Some(self.cut_lines(span, std::mem::take(&mut needs_pass), cut));
            }
            first = last + 1;
        }
    }

    fn share_line(&self, before: &Stmt, after: &Stmt) -> bool {
        let gap = &self.text[before.span.end as usize..after.span.start as usize];
        !gap.replace("\\\n", "").contains(['\n', '#'])
    }

    /// Removes statements that have their lines to themselves, but not their comments.
    /// It takes and gives the lines that were removed just before.
    fn cut_lines(&mut self, span: Span, needs_pass: bool, earlier: Option<Span>) -> Span {
        let (start, end) = (self.line_start(span.start), self.line_end(span.end));
        let margin = self.comment_margin(span.start);
        let comments = self
            .comments_in(Span { end, ..span })
            .iter()
            .map(|comment| self.source(*comment));
        let lines: Vec<&str> = needs_pass
            .then_some("pass")
            .into_iter()
            .chain(comments)
            .collect();
        if !lines.is_empty() {
            self.edits.replace(
                Span { end, ..span },
                vec![lines.join(&format!("\n{margin}")).into()],
            );
            return span;
        }
        let top = earlier
            .filter(|earlier| earlier.end == start)
            .map_or(start, |earlier| earlier.start);
        let follows_blank = top == 0 || self.text[..top as usize].ends_with("\n\n");
        let rest = &self.text[end as usize..];
        let blanks = rest.len() - rest.trim_start_matches('\n').len();
        let end = end + if follows_blank { blanks } else { blanks.min(1) } as u32;
        self.edits.replace(Span { start, end }, Vec::new());
        Span { start: top, end }
    }

    /// Rewrites a statement that only imports, and says whether nothing is left of it.
    pub fn remove_imports(&mut self, stmt: &'t Stmt, is_leading: bool) -> Option<bool> {
        let imports = match &stmt.kind {
            StmtKind::Import(_) => std::slice::from_ref(stmt),
            StmtKind::Try(it) if self.facts.cannot_fail(it) => &it.body,
            _ => return None,
        };
        let mut left = Vec::new();
        for import in imports {
            if let StmtKind::Import(it) = &import.kind {
                left.extend(self.import(it, import.span, is_leading));
            }
        }
        let is_gone = left.is_empty();
        if !is_gone {
            let pieces = left
                .into_iter()
                .flat_map(|pieces| std::iter::once("; ".into()).chain(pieces));
            self.edits.replace(stmt.span, pieces.skip(1).collect());
        }
        Some(is_gone)
    }

    /// The statements that are left of an import.
    fn import(&mut self, import: &'t Import, span: Span, is_leading: bool) -> Vec<Vec<EditPiece>> {
        let as_written = || vec![vec![EditPiece::Copy(span)]];
        if let Some(module) = import.from.as_deref().filter(|_| import.aliases.is_empty()) {
            if module == "os" {
                let message = "`from os import *` hides `open`".to_owned();
                self.refuse(span, message, "write `import os`");
            } else if !modules::is_available(module) {
                self.refuse_module(span, module);
            } else {
                return Vec::new();
            }
            return as_written();
        }
        let mut left = Vec::new();
        for alias in &import.aliases {
            match self.alias(alias, span, is_leading) {
                Ok(assignment) => left.extend(assignment),
                Err(Refused) if import.from.is_some() => return as_written(),
                Err(Refused) => left.push(vec!["import ".into(), EditPiece::Copy(alias.span)]),
            }
        }
        left
    }

    /// The assignment that has to stand for one imported name, if any.
    fn alias(
        &mut self,
        alias: &'t Alias,
        span: Span,
        is_leading: bool,
    ) -> Result<Option<Vec<EditPiece>>, Refused> {
        let (name, path) = (&*alias.binding.name, &*alias.path);
        let uses = self.facts.uses_of(&alias.binding);
        let is_read = uses.is_some_and(|uses| uses.is_read);
        if !modules::is_available(path) {
            if !is_read && self.is_for_annotations(span) {
                return Ok(None);
            }
            if is_read || !(modules::is_harmless(path) || is_leading) {
                self.refuse_module(span, path);
                return Err(Refused);
            }
            if !modules::is_harmless(path) {
                self.idle_imports.push((span, path));
            }
            return Ok(None);
        }
        let own_name = path.rsplit('.').next().unwrap_or_default();
        if own_name != name && matches!(own_name, "ClassVar" | "InitVar" | "KW_ONLY") {
            let message = format!("an annotation is known as `{own_name}` only by that name");
            self.refuse(span, message, "import it without `as`");
            return Err(Refused);
        }
        let meaning = modules::usual_spelling(alias.meaning.to_string());
        let slot = self
            .facts
            .resolution
            .name(&alias.binding)
            .map(|name| name.slot);
        // A global falls back on the module of its own name until the program binds it.
        let is_first = uses.is_some_and(|uses| uses.mentions.first() == Some(&alias.binding.span));
        let falls_back = is_first
            && modules::is_value(&meaning)
            && meaning == name
            && matches!(slot, Some(Slot::Global(_)));
        if !is_read || falls_back || uses.is_some_and(|uses| uses.alias().is_some()) {
            return Ok(None);
        }
        if !modules::is_value(&meaning) {
            let message = format!("`{name}` is imported, and also bound to something else");
            self.refuse(span, message, "give the variable another name");
            return Err(Refused);
        }
        self.need(modules::top(&meaning), span);
        Ok(Some(vec![
            EditPiece::Copy(alias.binding.span),
            format!(" = {meaning}").into(),
        ]))
    }

    /// Whether a statement lies under an `if TYPE_CHECKING:` at the top level, and so never runs.
    fn is_for_annotations(&self, span: Span) -> bool {
        let body = &self.module.body;
        let before = &body[..body.partition_point(|it| it.span.start <= span.start)];
        let Some(StmtKind::If(arms, _)) = before.last().map(|it| &it.kind) else {
            return false;
        };
        // `False` is the usual spelling of that name.
        arms.first().is_some_and(|(test, body)| {
            body.last().is_some_and(|it| span.start < it.span.end)
                && self.facts.meaning(test).as_deref() == Some("False")
        })
    }

    fn refuse_module(&mut self, span: Span, path: &str) {
        let module = if path.starts_with('.') {
            path
        } else {
            module_of(path)
        };
        let help = instead_of_module(module)
            .unwrap_or_else(|| no_such_module(module, Grammar::standard(), true).into());
        let message = format!("the module `{module}` is not in the language");
        self.report(Diagnostic::error("import", span, message).with_help(help));
    }

    /// An unused import of a package is a habit in a program that works on files. In any other it
    /// may be the point, as in `import app; print("ok")`, and dropping it would give a false answer.
    pub fn judge_idle_imports(&mut self) {
        for (span, path) in std::mem::take(&mut self.idle_imports) {
            if self.does_io {
                let message = format!("`{path}` is never used, so it is not imported");
                self.report(
                    Diagnostic::warning("unused-import", span, message).with_help("remove it"),
                );
            } else {
                self.refuse_module(span, path);
            }
        }
    }
}

/// An import that stays, and has been reported.
struct Refused;
