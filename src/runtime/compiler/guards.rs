//! `try` and `with`, and the jumps that leave them.
//!
//! Each instruction knows its handler, so entering a `try` costs nothing, unless a file that is read
//! there must know of it. A `finally` block is compiled once, as a subroutine, so nesting cannot multiply the code.

use super::Builder;
use super::builder::Label;
use crate::check::{self, Expr, ExprKind, Name, Stmt, WithItem};
use crate::runtime::code::{Handler, Op, Register, Source};
use crate::runtime::exc;

/// A statement around the code that is being compiled.
#[derive(Clone, Copy)]
pub struct Guarded {
    kind: BlockKind,
    /// The handler outside it.
    outer: Option<Handler>,
}

/// What it takes to leave a [`Guarded`].
#[derive(Clone, Copy)]
pub enum BlockKind {
    Loop {
        iterator: Register,
        next: Label,
        end: Label,
    },
    /// The body of a `try` with `except` clauses.
    Tried {
        guards_decoding: bool,
    },
    /// What a `finally` block guards. `kept` holds a value that is being returned while it runs.
    Guarded {
        finally: Label,
        pending: Register,
        kept: Register,
    },
    /// An `except` clause or a `finally` block.
    Handling {
        saved: Register,
    },
    /// The body of `except ... as name`.
    Named(Name),
    With {
        context: Register,
    },
}

/// A jump out of blocks.
#[derive(Clone, Copy)]
pub enum Leaving {
    Break,
    Continue,
    Return(Source),
}

impl Builder<'_, '_> {
    /// Compiles the body of a block, whose exceptions go to `handler` if it has one.
    pub fn within(
        &mut self,
        kind: BlockKind,
        handler: Option<Handler>,
        body: impl FnOnce(&mut Self),
    ) {
        let outer = self.handler;
        self.blocks.push(Guarded { kind, outer });
        self.handler = handler.or(outer);
        self.perhaps(body);
        self.handler = outer;
        self.blocks.pop();
    }

    fn new_handler(&mut self, register: Register) -> Handler {
        Handler {
            target: self.label(),
            register,
        }
    }

    /// What must run when a block is left without an exception.
    fn clean_up(&mut self, kind: BlockKind) {
        match kind {
            BlockKind::Tried {
                guards_decoding: true,
            } => self.emit(Op::GuardDecoding { change: -1 }),
            BlockKind::Loop { iterator, .. } => self.let_go(iterator),
            BlockKind::Tried { .. } => {}
            BlockKind::Guarded {
                finally, pending, ..
            } => self.emit(Op::RunFinally {
                pending,
                target: finally,
            }),
            BlockKind::Handling { saved } => self.emit(Op::EndHandling { saved }),
            BlockKind::With { context } => self.emit(Op::Exit { context }),
            BlockKind::Named(name) => {
                // The body may have deleted it already.
                let none = self.pass.literals.none();
                self.bind(name, none);
                self.unbind(name);
            }
        }
    }

    pub fn return_statement(&mut self, value: Option<&Expr>) {
        let cleans_up = self
            .blocks
            .iter()
            .any(|block| !matches!(block.kind, BlockKind::Loop { .. } | BlockKind::Tried { .. }));
        let value = match value {
            // Cleaning up may change a variable that is being returned.
            Some(value) if cleans_up => Source(self.computed(value)),
            Some(value) => self.operand(value),
            None => self.pass.literals.none(),
        };
        self.leave(Leaving::Return(value));
    }

    pub fn leave(&mut self, mut how: Leaving) {
        let inner = self.handler;
        for position in (0..self.blocks.len()).rev() {
            let Guarded { kind, outer } = self.blocks[position];
            self.handler = outer;
            match (kind, how) {
                (BlockKind::Loop { end: target, .. }, Leaving::Break)
                | (BlockKind::Loop { next: target, .. }, Leaving::Continue) => {
                    self.emit(Op::Jump { target });
                    break;
                }
                (BlockKind::Guarded { kept, .. }, Leaving::Return(from)) => {
                    self.emit(Op::Move { to: kept, from });
                    how = Leaving::Return(Source(kept));
                }
                _ => {}
            }
            self.clean_up(kind);
        }
        if let Leaving::Return(value) = how {
            self.emit(match self.is_generator {
                true => Op::Finish { value },
                false => Op::Return { value },
            });
        }
        self.handler = inner;
    }

    pub fn try_statement(
        &mut self,
        body: &[Stmt],
        clauses: &[check::Handler],
        orelse: &[Stmt],
        finally: &[Stmt],
    ) {
        if finally.is_empty() {
            return self.try_except(body, clauses, orelse);
        }
        let (pending, kept, saved, end) = (
            self.temporary(),
            self.temporary(),
            self.temporary(),
            self.label(),
        );
        let (start, done) = (self.new_handler(pending), self.new_handler(pending));
        let guarded = BlockKind::Guarded {
            finally: start.target,
            pending,
            kept,
        };
        self.within(guarded, Some(start), |this| {
            this.try_except(body, clauses, orelse)
        });
        self.clean_up(guarded);
        self.emit(Op::Jump { target: end });

        self.place(start.target);
        self.emit(Op::BeginHandling { pending, saved });
        self.within(BlockKind::Handling { saved }, Some(done), |this| {
            this.statements(finally)
        });
        self.stop_handling(done, saved);
        self.place(end);
    }

    /// The common end of a handler that runs out and of one that raises.
    fn stop_handling(&mut self, done: Handler, saved: Register) {
        self.place(done.target);
        self.emit(Op::EndHandling { saved });
        self.emit(Op::Resume {
            pending: done.register,
        });
    }

    fn try_except(&mut self, body: &[Stmt], clauses: &[check::Handler], orelse: &[Stmt]) {
        if clauses.is_empty() {
            return self.statements(body);
        }
        let (pending, saved, end) = (self.temporary(), self.temporary(), self.label());
        let (start, done) = (self.new_handler(pending), self.new_handler(pending));
        let catches =
            |clause: &check::Handler| clause.class.as_ref().is_none_or(may_catch_decoding);
        let guards_decoding = !self.pass.checked.tools().is_empty() && clauses.iter().any(catches);
        if guards_decoding {
            self.emit(Op::GuardDecoding { change: 1 });
        }
        let tried = BlockKind::Tried { guards_decoding };
        self.within(tried, Some(start), |this| this.statements(body));
        self.clean_up(tried);
        self.perhaps(|this| this.statements(orelse));
        self.emit(Op::Jump { target: end });

        self.place(start.target);
        self.clean_up(tried);
        self.emit(Op::BeginHandling { pending, saved });
        self.within(BlockKind::Handling { saved }, Some(done), |this| {
            for clause in clauses {
                this.at(clause.span, |this| {
                    this.except_clause(clause, done, saved, end)
                });
            }
        });
        self.stop_handling(done, saved);
        self.place(end);
    }

    fn except_clause(
        &mut self,
        clause: &check::Handler,
        done: Handler,
        saved: Register,
        end: Label,
    ) {
        let (exception, otherwise) = (done.register, self.label());
        if let Some(class) = &clause.class {
            self.at(class.span, |this| {
                let class = this.operand(class);
                this.emit(Op::JumpUnlessCaught {
                    exception,
                    class,
                    target: otherwise,
                });
            });
        }
        let named = clause.name.map(|name| (name, self.new_handler(exception)));
        match named {
            Some((name, failed)) => {
                self.within(BlockKind::Named(name), Some(failed), |this| {
                    this.bind(name, Source(exception));
                    this.statements(&clause.body);
                });
                self.clean_up(BlockKind::Named(name));
            }
            None => self.perhaps(|this| this.statements(&clause.body)),
        }
        self.emit(Op::EndHandling { saved });
        self.emit(Op::Jump { target: end });
        if let Some((name, failed)) = named {
            self.place(failed.target);
            self.clean_up(BlockKind::Named(name));
            self.emit(Op::Jump {
                target: done.target,
            });
        }
        self.place(otherwise);
    }

    pub fn with_statement(&mut self, items: &[WithItem], body: &[Stmt]) {
        // A loop, since the items are as deep as nested statements but the tree does not count them
        // so.
        let mut entered = Vec::new();
        self.perhaps(|this| {
            for item in items {
                this.span = item.context.span;
                let (context, value) = (this.computed(&item.context), this.temporary());
                this.emit(Op::Enter { to: value, context });
                let failed = this.new_handler(value);
                this.blocks.push(Guarded {
                    kind: BlockKind::With { context },
                    outer: this.handler,
                });
                entered.push((
                    item.context.span,
                    context,
                    failed,
                    this.handler.replace(failed),
                ));
                if let Some(target) = &item.target {
                    this.assign(target, Source(value));
                }
            }
            this.statements(body);
        });
        for (span, context, failed, outer) in entered.into_iter().rev() {
            self.blocks.pop();
            (self.span, self.handler) = (span, outer);
            let end = self.label();
            self.emit(Op::Exit { context });
            self.emit(Op::Jump { target: end });
            self.place(failed.target);
            self.tidy();
            self.emit(Op::ExitRaising {
                context,
                exception: failed.register,
                target: end,
            });
            self.emit(Op::Resume {
                pending: failed.register,
            });
            self.place(end);
        }
    }
}

/// Whether `except classes` may take a `UnicodeDecodeError`. A class that is computed may.
fn may_catch_decoding(classes: &Expr) -> bool {
    match (&classes.kind, classes.predefined_path()) {
        (_, Some(name)) => {
            exc::named(&name).is_some_and(|class| exc::UNICODE_DECODE_ERROR.is_subtype(class))
        }
        (ExprKind::Tuple(items), _) => items.iter().any(|item| may_catch_decoding(&item.value)),
        _ => true,
    }
}
