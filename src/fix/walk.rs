//! [`run`] walks a program with a [`Rewriter`]. Its statements are in `imports` and `loops`, and what
//! each call becomes is in `rules`.

use super::call_site::{Argument, CallSite};
use super::edits::{EditPiece, Edits};
use super::facts::{Callee, Facts};
use super::namesakes::or_namesake;
use super::rewriter::Rewriter;
use super::rules::{self, Rule};
use super::template::{CallTemplate, ValueUse};
use super::{helpers, modules};
use crate::base::{Diagnostic, Help, Span};
use crate::check::modules::{instead_of_module, is_rewritten};
use crate::syntax::ast::{
    self, BlockId, Call, Class, Comprehension, Expr, ExprKind, Function, Ident, Module, Stmt,
    StmtKind,
};
use crate::syntax::visit::{self, Visitor};

pub fn run<'t>(
    text: &'t str,
    module: &'t Module,
    facts: &'t Facts<'t>,
) -> (Edits, Vec<Diagnostic>) {
    let mut rewriter = Rewriter::new(text, module, facts);
    rewriter.block(&module.body);
    rewriter.judge_idle_imports();
    rewriter.rename_hiders();
    rewriter.finish()
}

impl<'t> Rewriter<'t> {
    /// Replaces the expression at `span`, and visits the site's arguments.
    fn rewrite(
        &mut self,
        span: Span,
        site: &CallSite<'t>,
        template: CallTemplate,
        usage: ValueUse,
    ) {
        self.expand(span, site, template, usage);
        let arguments = site.arguments.iter().filter_map(|argument| argument.expr);
        arguments.for_each(|expr| self.expr(expr));
    }

    fn rule_for(&self, call: &'t Call, suffix: &str) -> Option<(&'static Rule, Callee<'t>)> {
        let callee = self.facts.callee(call, suffix)?;
        if self.calls_namesake(call) || !suffix.is_empty() && self.has_namesake(call) {
            return None;
        }
        Some((
            rules::find(&callee.name, self.facts.changes_folder)?,
            callee,
        ))
    }

    fn value(&mut self, expr: &'t Expr, usage: ValueUse) {
        if let Some(meaning) = self.facts.meaning(expr) {
            return self.dotted_name(expr, &meaning);
        }
        if self.chain(expr, usage).is_some() {
            return;
        }
        match &expr.kind {
            ExprKind::Call(call) => return self.call(expr, call, usage),
            ExprKind::FString(pieces) => return self.fields(pieces),
            ExprKind::Conditional(parts) => self.note_choice(parts),
            ExprKind::Attribute(object, label) if &*label.name == "__class__" => {
                let site = CallSite::of(
                    self.facts,
                    vec![Argument {
                        name: "value",
                        expr: Some(object),
                    }],
                );
                return self.rewrite(expr.span, &site, CallTemplate::new("type($value)"), usage);
            }
            _ => {}
        }
        visit::walk_expr(self, expr);
    }

    fn fields(&mut self, pieces: &'t [ast::Piece]) {
        for piece in pieces {
            let ast::Piece::Field(field) = piece else {
                continue;
            };
            let before = self.edits.count();
            self.expr(&field.value);
            if field.echoed && self.edits.count() > before {
                self.refuse_echo(field.value.span);
            } else if field.echoed {
                self.echoes.push(field.value.span);
            }
            self.fields(&field.spec);
        }
    }

    /// A builtin, a module or a member, other than as the callee of a rewritten call.
    fn dotted_name(&mut self, expr: &'t Expr, meaning: &str) {
        let (span, top) = (expr.span, modules::top(meaning));
        self.does_io |= meaning.starts_with("sys.stdin");
        if meaning == "__file__" {
            return self.own_file(span);
        }
        if self.facts.changes_folder && ["os", "os.path"].contains(&meaning) {
            let message =
                format!("`{meaning}` cannot be a value in a program that calls `os.chdir`");
            return self.refuse(span, message, "call its functions by their full names");
        }
        if let Some(rule) = rules::find(meaning, self.facts.changes_folder) {
            return self.function_value(span, meaning, rule);
        }
        if let Some(helper) = helpers::find(meaning) {
            self.include(helper, span);
            if self.source(span) != helper.name {
                self.replace_expr(span, vec![helper.name.into()]);
            }
            return;
        }
        if is_rewritten(top) && !modules::is_value(meaning) {
            let help = match &*rules::members(top).join(", ") {
                "" => instead_of_module(top).unwrap_or_default(),
                known => Help::from(format!("of `{top}`, these work: {known}; or "))
                    .then(instead_of_module(top).unwrap_or_default()),
            };
            return self.refuse(span, format!("`{meaning}` cannot be rewritten"), help);
        }
        let is_own = expr
            .root_name()
            .is_none_or(|root| self.facts.uses_of(root).is_some());
        let differs = self.source(span) != meaning && expr.dotted().as_deref() != Some(meaning);
        if is_own || differs {
            self.need(top, span);
        }
        if differs {
            self.replace_expr(span, vec![meaning.into()]);
        }
    }

    /// `__file__` is taken before any `os.chdir`, as Python takes it.
    fn own_file(&mut self, span: Span) {
        let Some(file) = self.facts.file else {
            let message = "this program is not a file, so it has no `__file__`".to_owned();
            return self.refuse(span, message, "write paths from the current folder");
        };
        // JSON's strings are Python's too.
        let mut path = serde_json::Value::from(file).to_string();
        if !file.starts_with(['/', '<']) {
            path = format!("os.path.join(os.getcwd(), {path})");
            self.needed
                .push((BlockId::default(), "os".to_owned(), span));
        }
        self.edits.prepend(span, format!("this_file = {path}\n"));
        self.need("this_file", span);
        self.replace_expr(span, vec!["this_file".into()]);
    }

    /// The lines of `fileinput` and the entries of `os.scandir` are generators, which `with` cannot take.
    fn close_after(&mut self, context: &'t Expr) {
        let callee = context.as_call().and_then(|it| self.facts.callee(it, ""));
        let generators = ["os.scandir", "fileinput.input", "fileinput.FileInput"];
        if callee.is_some_and(|callee| generators.contains(&&*callee.name)) {
            self.need("contextlib", context.span);
            let (start, call) = ("contextlib.closing(", EditPiece::Copy(context.span));
            (self.edits).replace(context.span, vec![start.into(), call, ")".into()]);
        }
    }

    /// A tool that is called by its name would not know where `os.chdir` has led.
    fn refuse_tool_after_chdir(&mut self, callee: &Expr) {
        let name = (self.facts.meaning(callee)).filter(|_| self.facts.changes_folder);
        if let Some(name) = name.filter(|name| !modules::is_known(name)) {
            let message = format!("`{name}` cannot be called in a program that calls `os.chdir`");
            self.refuse(callee.span, message, rules::STAY);
        }
    }

    /// A function that is passed on, as in `filter(os.path.isfile, paths)`, becomes a `lambda`.
    fn function_value(&mut self, span: Span, name: &str, rule: &Rule) {
        let site = CallSite::unapplied(self.facts, rule.params());
        match (rule.write)(self, &site) {
            Ok(template) => self.rewrite(span, &site, template, ValueUse::Function),
            Err(why) => self.refuse(
                span,
                format!("`{name}` cannot be rewritten {why}"),
                rule.help,
            ),
        }
    }

    fn call(&mut self, expr: &'t Expr, call: &'t Call, usage: ValueUse) {
        let syncs = matches!(&call.args[..], [file] if file.as_call().is_some_and(|it| it.callee.last_name() == "fileno"));
        if syncs
            && self
                .facts
                .meaning(&call.callee)
                .is_some_and(|it| it == "os.fsync")
        {
            // A commit syncs every file.
            return self.replace_expr(expr.span, vec!["None".into()]);
        }
        let Some((rule, Callee { name, receiver, .. })) = self.rule_for(call, "") else {
            self.refuse_tool_after_chdir(&call.callee);
            self.expr(&call.callee);
            call.args.iter().for_each(|it| self.expr(it));
            for (label, value) in &call.keywords {
                let is_key = label.as_ref().is_some_and(|label| &*label.name == "key");
                if !is_key || self.item_key(value).is_none() {
                    self.expr(value);
                }
            }
            return;
        };
        let site = CallSite::bind(self.facts, rule.params(), receiver, call);
        match site.and_then(|site| Ok(((rule.write)(self, &site)?, site))) {
            // The helpers for documents test their receiver themselves.
            Ok((template, site)) if self.has_namesake(call) && !name.ends_with("()") => {
                let template = or_namesake(self.facts, template, &site, call);
                self.rewrite(expr.span, &site, template, usage);
            }
            Ok((template, site)) => self.rewrite(expr.span, &site, template, usage),
            Err(_) if self.has_namesake(call) => visit::walk_expr(self, expr),
            Err(why) => {
                let span = match &call.callee.kind {
                    ExprKind::Attribute(_, label) if receiver.is_some() => label.span,
                    _ => call.callee.span,
                };
                self.refuse(
                    span,
                    format!("`{name}` cannot be rewritten {why}"),
                    rule.help,
                );
                let values = call.keywords.iter().map(|(_, value)| value);
                receiver
                    .into_iter()
                    .chain(&call.args)
                    .chain(values)
                    .for_each(|it| self.expr(it));
            }
        }
    }

    /// `key=itemgetter(1)` becomes a `lambda`, which a grammar without modules has too.
    fn item_key(&mut self, key: &'t Expr) -> Option<()> {
        let call = key.as_call().filter(|call| call.keywords.is_empty())?;
        let [
            item @ Expr {
                kind: ExprKind::Constant(_),
                ..
            },
        ] = &call.args[..]
        else {
            return None;
        };
        (self.facts.meaning(&call.callee)? == "operator.itemgetter").then(|| {
            let pieces = vec![
                "lambda _: _[".into(),
                EditPiece::Copy(item.span),
                "]".into(),
            ];
            self.replace_expr(key.span, pieces);
        })
    }

    /// Rewrites a call together with what follows it, as in `open(path).read()`, if a rule can.
    fn chain(&mut self, expr: &'t Expr, usage: ValueUse) -> Option<()> {
        let outer = expr.as_call();
        let ExprKind::Attribute(object, label) = &outer.map_or(expr, |call| &call.callee).kind
        else {
            return None;
        };
        let inner = object.as_call()?;
        let is_simple = outer.is_none_or(|call| call.keywords.is_empty() && !call.spreads());
        let (suffix, data) = match (&*label.name, outer.map(|call| &call.args[..])) {
            ("read", Some([])) if is_simple => ("().read()", None),
            ("write", Some([data])) if is_simple => ("().write()", Some(data)),
            ("st_size", None) => ("().st_size", None),
            _ => return None,
        };
        let (rule, Callee { receiver, .. }) = self.rule_for(inner, suffix)?;
        let mut site = CallSite::bind(self.facts, rule.params(), receiver, inner).ok()?;
        site.arguments.extend(data.map(|data| Argument {
            name: "data",
            expr: Some(data),
        }));
        let template = (rule.write)(self, &site).ok()?;
        self.rewrite(expr.span, &site, template, usage);
        Some(())
    }

    fn within(&mut self, block: BlockId, walk: impl FnOnce(&mut Self)) {
        let before = self.opened.len();
        let outer = std::mem::replace(&mut self.block, block);
        walk(self);
        self.block = outer;
        self.opened.truncate(before);
    }
}

impl<'t> Visitor<'t> for Rewriter<'t> {
    fn block(&mut self, body: &'t [Stmt]) {
        // A block may be skipped or cut short, so what it opens proves nothing after it.
        let before = self.opened.len();
        let mut is_leading = std::ptr::eq(body, &self.module.body[..]);
        let mut gone = Vec::with_capacity(body.len());
        for stmt in body {
            is_leading &= matches!(stmt.kind, StmtKind::Import(_));
            let is_gone = self.remove_imports(stmt, is_leading);
            if is_gone.is_none() {
                self.stmt(stmt);
            }
            gone.push(is_gone == Some(true));
        }
        self.cut_statements(body, &gone);
        self.opened.truncate(before);
    }

    fn stmt(&mut self, stmt: &'t Stmt) {
        match &stmt.kind {
            StmtKind::Expr(value) => {
                self.statement = value.as_call().filter(|_| value.span == stmt.span);
                return self.value(value, ValueUse::Discarded);
            }
            StmtKind::Loop(it) if it.target.is_none() => self.bound_loop(stmt.span, it),
            StmtKind::Loop(it) => self.follow_growth(it),
            StmtKind::With(items, _) => items.iter().for_each(|(it, _)| self.close_after(it)),
            _ => {}
        }
        visit::walk_stmt(self, stmt);
    }

    fn expr(&mut self, expr: &'t Expr) {
        self.value(expr, ValueUse::Value);
    }

    fn binding(&mut self, ident: &'t Ident) {
        if let Some(is_current) = self.opened.get_mut(&*ident.name) {
            *is_current = false;
        }
    }

    fn function(&mut self, function: &'t Function) {
        self.within(function.block, |rewriter| {
            visit::walk_function(rewriter, function)
        });
    }

    fn class(&mut self, class: &'t Class) {
        self.within(class.block, |rewriter| rewriter.block(&class.body));
    }

    fn comprehension(&mut self, comprehension: &'t Comprehension) {
        self.within(comprehension.block, |rewriter| {
            visit::walk_comprehension(rewriter, comprehension)
        });
    }
}
