//! [`Builder`]: the code of one frame in the making, with its labels and temporaries.

use super::Pass;
use super::guards::Guarded;
use crate::base::Span;
use crate::check::{Scope, ScopeId, Slot, VarId};
use crate::runtime::code::{Code, Handler, Op, Operands, Origin, Register, Source, steps_of};

/// A place in the code. Until [`Builder::finish`], an instruction's `target` holds one.
pub type Label = u32;

pub struct Builder<'p, 'a> {
    pub pass: &'p mut Pass<'a>,
    pub scope: ScopeId,
    /// What the qualified names of the functions inside start with.
    pub prefix: String,
    pub code: Code,
    /// What the next instruction is blamed on.
    pub span: Span,
    pub handler: Option<Handler>,
    /// The statements around the current one that a jump out must attend to, outermost first.
    pub blocks: Vec<Guarded>,
    /// Temporaries are a stack, and this is its first free register.
    pub top: Register,
    /// The current statement has used no temporary from this one on.
    pub reach: Register,
    /// Whether a `return` ends a generator.
    pub is_generator: bool,
    labels: Vec<u32>,
    /// The last position that a label means.
    last_placed: usize,
    /// The variables that this frame has marked as bound, in order.
    newly_bound: Vec<VarId>,
}

impl<'p, 'a> Builder<'p, 'a> {
    pub fn new(pass: &'p mut Pass<'a>, scope: ScopeId, name: &str, prefix: String) -> Self {
        let Scope {
            locals,
            cells,
            free,
            ..
        } = pass.checked.scope(scope);
        let first_captured = locals.len() + cells.len();
        let globals = if scope == ScopeId::MODULE {
            pass.checked.globals().len()
        } else {
            0
        };
        let first_temporary = first_captured + free.len() + globals;
        let code = Code {
            name: name.into(),
            first_captured,
            first_temporary,
            registers: first_temporary,
            ..Code::default()
        };
        let mut builder = Builder {
            pass,
            scope,
            prefix,
            code,
            span: Span::default(),
            handler: None,
            blocks: Vec::new(),
            top: first_temporary as Register,
            reach: 0,
            is_generator: false,
            labels: Vec::new(),
            last_placed: 0,
            newly_bound: Vec::new(),
        };
        for cell in 0..cells.len() {
            let to = builder.register(Slot::Cell(cell as u32));
            builder.emit(Op::MakeCell { to, from: to });
        }
        builder
    }

    /// Turns labels into positions, and stores the code in the program.
    pub fn finish(mut self) {
        let handlers = self
            .code
            .origins
            .iter_mut()
            .filter_map(|origin| Some(&mut origin.handler.as_mut()?.target));
        for target in self
            .code
            .ops
            .iter_mut()
            .filter_map(Op::target_mut)
            .chain(handlers)
        {
            *target = self.labels[*target as usize];
        }
        (0..self.code.ops.len()).for_each(|position| self.finish_loop(position));
        self.pass.compiled.codes[self.scope.0 as usize] = self.code;
    }

    /// If a `Next` is at this position, gives it what only the loop's body can tell.
    fn finish_loop(&mut self, position: usize) {
        let Op::Next {
            to,
            iterator,
            target,
            ..
        } = self.code.ops[position]
        else {
            return;
        };
        let steps = u16::try_from(steps_of(position + 1 - target as usize)).unwrap_or(u16::MAX);
        self.code.ops[position] = match self.code.ops[target as usize] {
            Op::Unpack { from, targets }
                if from.0 == to
                    && self.is_temporary(to)
                    && let [first, second] = self.code.operands[targets.range()] =>
            {
                Op::NextPair {
                    steps,
                    to,
                    iterator,
                    target,
                    halves: [first.0, second.0],
                }
            }
            _ => Op::Next {
                steps,
                to,
                iterator,
                target,
            },
        };
    }

    /// Where this frame keeps a variable, or its cell.
    pub fn register(&self, slot: Slot) -> Register {
        match slot {
            Slot::Local(index) => index,
            Slot::Cell(index) => self.pass.checked.scope(self.scope).locals.len() as u32 + index,
            // The module captures nothing, and no other frame holds globals.
            Slot::Free(index) | Slot::Global(index) => self.code.first_captured as u32 + index,
        }
    }

    pub fn emit(&mut self, op: Op) {
        self.code.ops.push(op);
        self.code.origins.push(Origin {
            span: self.span,
            handler: self.handler,
        });
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(0);
        self.labels.len() as Label - 1
    }

    /// Makes the label mean the next instruction.
    pub fn place(&mut self, label: Label) {
        self.last_placed = self.code.ops.len();
        self.labels[label as usize] = self.last_placed as u32;
    }

    /// The last instruction, if no jump leads past it to the next.
    pub fn previous(&mut self) -> Option<&mut Op> {
        let is_only_way = self.last_placed < self.code.ops.len();
        self.code.ops.last_mut().filter(|_| is_only_way)
    }

    pub fn operands(&mut self, sources: impl IntoIterator<Item = Source>) -> Operands {
        let start = self.code.operands.len();
        self.code.operands.extend(sources);
        Operands {
            start: start as u32,
            len: (self.code.operands.len() - start) as u32,
        }
    }

    /// Adds a list of names to the program, and returns its position.
    pub fn names<'n>(&mut self, names: impl Iterator<Item = &'n str>) -> u32 {
        let names: Vec<u32> = names
            .filter_map(|name| self.pass.literals.text(name).literal())
            .collect();
        if names.is_empty() {
            return 0;
        }
        self.pass.compiled.names.push(names);
        self.pass.compiled.names.len() as u32 - 1
    }

    /// Adds a place that uses an attribute.
    pub fn attribute(&mut self, name: &str) -> u32 {
        self.pass.compiled.attributes.push(name.into());
        self.pass.compiled.attributes.len() as u32 - 1
    }

    /// A register that is free until the [`Builder::at`] around this ends.
    pub fn temporary(&mut self) -> Register {
        self.top += 1;
        self.reach = self.reach.max(self.top);
        self.code.registers = self.code.registers.max(self.top as usize);
        self.top - 1
    }

    pub fn is_temporary(&self, register: Register) -> bool {
        register as usize >= self.code.first_temporary
    }

    /// Compiles the node at `span`, and frees the temporaries that it took.
    pub fn at(&mut self, span: Span, compile: impl FnOnce(&mut Self)) {
        let (outer, top) = (std::mem::replace(&mut self.span, span), self.top);
        compile(self);
        (self.span, self.top) = (outer, top);
    }

    /// Compiles code that may not run, or not to its end. What it binds is not certain to be bound
    /// after it.
    pub fn perhaps(&mut self, compile: impl FnOnce(&mut Self)) {
        let certain = self.newly_bound.len();
        compile(self);
        for variable in self.newly_bound.drain(certain..) {
            self.pass.bound[variable.0 as usize] = false;
        }
    }

    pub fn mark_bound(&mut self, variable: VarId) {
        if !std::mem::replace(&mut self.pass.bound[variable.0 as usize], true) {
            self.newly_bound.push(variable);
        }
    }
}
