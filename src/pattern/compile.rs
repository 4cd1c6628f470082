//! [`MatchProgram`]: a pattern's `tree` as instructions for the backtracking `matcher`.
//!
//! Beside each instruction it records which bytes can come next if a match is to succeed from
//! there. The matcher never starts, branches or backtracks into a place where they rule it out.

use super::class::{Alphabet, Class};
use super::parse::Syntax;
use super::set::{ByteSet, CharSet, RunSet};
use super::tree::{Anchor, Encoding, Greed, Node, Repeat, UNBOUNDED};

/// An index into [`MatchProgram::code`].
pub(super) type Pc = usize;
/// An index into the matcher's slots: two for each group, then `lastindex`, then registers.
pub(super) type Slot = usize;

#[derive(Debug)]
#[repr(u8)]
pub(super) enum Inst {
    Match,
    Byte(u8),
    Literal(Box<[u8]>),
    One(Box<CharSet>),
    /// A repeat of one character.
    Run(Box<RunSet>, Repeat),
    Anchor(Anchor),
    Open {
        group: usize,
    },
    Close {
        group: usize,
    },
    Jump(Pc),
    /// Goes to `first`, and to `second` if that fails.
    Split {
        first: Pc,
        second: Pc,
    },
    /// Begins a general repeat. `state` holds its count, and the next slot where a turn last began.
    LoopStart {
        state: Slot,
    },
    /// Chooses between another turn and `exit`. A `LoopTurn` and the body follow.
    LoopHead {
        state: Slot,
        repeat: Repeat,
        exit: Pc,
    },
    LoopTurn {
        state: Slot,
    },
    /// Notes in `state` how many choices are open, and in the next slot the position.
    Mark {
        state: Slot,
    },
    /// Drops the choices made since the `Mark`.
    Cut {
        state: Slot,
    },
    /// Begins a lookaround as `Mark` does, and steps `behind` characters back.
    LookStart {
        state: Slot,
        behind: usize,
        negated: bool,
        exit: Pc,
    },
    /// The body of a lookaround has matched.
    LookEnd {
        state: Slot,
        negated: bool,
    },
    Backreference {
        group: usize,
        fold: Option<Alphabet>,
    },
    /// Goes to `otherwise` unless the group has matched.
    IfGroup {
        group: usize,
        otherwise: Pc,
    },
}

#[derive(Debug)]
pub(super) struct MatchProgram {
    pub code: Vec<Inst>,
    /// For each instruction, the bytes that may come next there. The text's end always may.
    pub next_bytes: Vec<ByteSet>,
    pub encoding: Encoding,
    /// The slot of `lastindex`, which is the last that a match reports.
    pub last_index: Slot,
    pub slots: usize,
    /// An unbounded `Run` that begins every match. If a match fails from some place, it fails
    /// from the rest of that run too, since those tries would go on from the same places.
    pub leading_run: Option<Pc>,
}

impl MatchProgram {
    pub fn new(syntax: &Syntax) -> Self {
        let last_index = 2 * (syntax.groups + 1);
        let mut program = Self {
            code: Vec::new(),
            next_bytes: Vec::new(),
            encoding: syntax.encoding,
            last_index,
            slots: last_index + 1,
            leading_run: None,
        };
        program.node(&syntax.root);
        program.code.push(Inst::Match);
        program.find_next_bytes();
        program.settle_runs();
        if !syntax.reads_captures {
            program.leading_run = program.find_leading_run();
        }
        program
    }

    /// Whether a match can possibly succeed from `pc` with the subject at `at`.
    #[inline]
    pub fn viable(&self, pc: Pc, text: &[u8], at: usize) -> bool {
        text.get(at)
            .is_none_or(|&byte| self.next_bytes[pc].contains(byte))
    }

    fn node(&mut self, node: &Node) {
        match node {
            Node::Char(_) => self.sequence(std::slice::from_ref(node)),
            Node::Class(class) => self.code.push(Inst::One(Box::new(self.set(class)))),
            Node::Anchor(anchor) => self.code.push(Inst::Anchor(*anchor)),
            Node::Sequence(items) => self.sequence(items),
            Node::Choice(branches) => self.choice(branches),
            Node::Capture { group, body } => {
                self.code.push(Inst::Open { group: *group });
                self.node(body);
                self.code.push(Inst::Close { group: *group });
            }
            Node::Repeat { repeat, body } => self.repeat(*repeat, body),
            Node::Atomic(body) => self.atomic(|program| program.node(body)),
            Node::Look {
                behind,
                negated,
                body,
            } => self.look(*behind, *negated, body),
            &Node::Backreference { group, fold } => {
                self.code.push(Inst::Backreference { group, fold });
            }
            Node::Conditional { group, yes, no } => self.conditional(*group, yes, no),
        }
    }

    fn set(&self, class: &Class) -> CharSet {
        CharSet::new(class, self.encoding)
    }

    fn run(&mut self, class: &Class, repeat: Repeat) {
        let run = Box::new(RunSet::new(self.set(class)));
        self.code.push(Inst::Run(run, repeat));
    }

    /// Leaves room for an instruction whose target is not known yet.
    fn reserve(&mut self) -> Pc {
        self.code.push(Inst::Match);
        self.code.len() - 1
    }

    fn two_registers(&mut self) -> Slot {
        self.slots += 2;
        self.slots - 2
    }

    fn sequence(&mut self, items: &[Node]) {
        for chunk in items.chunk_by(|a, b| matches!((a, b), (Node::Char(_), Node::Char(_)))) {
            let mut bytes = Vec::new();
            for item in chunk {
                match item {
                    Node::Char(c) => self.encoding.push(*c, &mut bytes),
                    other => self.node(other),
                }
            }
            match bytes[..] {
                [] => {}
                [byte] => self.code.push(Inst::Byte(byte)),
                _ => self.code.push(Inst::Literal(bytes.into())),
            }
        }
    }

    fn choice(&mut self, branches: &[Node]) {
        let Some((last, others)) = branches.split_last() else {
            return;
        };
        let mut exits = Vec::new();
        for branch in others {
            let split = self.reserve();
            self.node(branch);
            exits.push(self.reserve());
            self.code[split] = Inst::Split {
                first: split + 1,
                second: self.code.len(),
            };
        }
        self.node(last);
        for exit in exits {
            self.code[exit] = Inst::Jump(self.code.len());
        }
    }

    fn repeat(&mut self, repeat: Repeat, body: &Node) {
        match body {
            Node::Class(class) => self.run(class, repeat),
            Node::Char(c) => {
                let class = Class {
                    ranges: [(*c, *c)][..].into(),
                    ..Class::default()
                };
                self.run(&class, repeat);
            }
            // CPython never goes back into a finished turn of a possessive repeat either.
            _ if repeat.greed == Greed::Possessive => self.atomic(|program| {
                program.counted_loop(repeat, |program| {
                    program.atomic(|program| program.node(body));
                });
            }),
            _ if (repeat.min, repeat.max) == (0, 1) => {
                let split = self.reserve();
                self.node(body);
                self.code[split] = turn_or_exit(split + 1, self.code.len(), repeat);
            }
            _ if repeat.min <= 1 && repeat.max == UNBOUNDED && body.width(&[]).min > 0 => {
                self.plain_loop(repeat, body);
            }
            _ => self.counted_loop(repeat, |program| program.node(body)),
        }
    }

    /// `*` or `+` of a body that always moves on, and so needs neither a count nor a guard.
    fn plain_loop(&mut self, repeat: Repeat, body: &Node) {
        let skip = (repeat.min == 0).then(|| self.reserve());
        let turn = self.code.len();
        self.node(body);
        let exit = self.code.len() + 1;
        self.code.push(turn_or_exit(turn, exit, repeat));
        if let Some(skip) = skip {
            self.code[skip] = turn_or_exit(turn, exit, repeat);
        }
    }

    fn counted_loop(&mut self, repeat: Repeat, body: impl FnOnce(&mut Self)) {
        let state = self.two_registers();
        self.code.push(Inst::LoopStart { state });
        let head = self.reserve();
        self.code.push(Inst::LoopTurn { state });
        body(self);
        self.code.push(Inst::Jump(head));
        self.code[head] = Inst::LoopHead {
            state,
            repeat,
            exit: self.code.len(),
        };
    }

    fn atomic(&mut self, body: impl FnOnce(&mut Self)) {
        let state = self.two_registers();
        self.code.push(Inst::Mark { state });
        body(self);
        self.code.push(Inst::Cut { state });
    }

    fn look(&mut self, behind: usize, negated: bool, body: &Node) {
        let state = self.two_registers();
        let start = self.reserve();
        self.node(body);
        self.code.push(Inst::LookEnd { state, negated });
        self.code[start] = Inst::LookStart {
            state,
            behind,
            negated,
            exit: self.code.len(),
        };
    }

    fn conditional(&mut self, group: usize, yes: &Node, no: &Node) {
        let test = self.reserve();
        self.node(yes);
        let exit = self.reserve();
        self.node(no);
        self.code[test] = Inst::IfGroup {
            group,
            otherwise: exit + 1,
        };
        self.code[exit] = Inst::Jump(self.code.len());
    }

    /// Starts from "any byte" and only narrows, so every pass is sound. The second pass sees
    /// through the backward jumps of loops.
    fn find_next_bytes(&mut self) {
        self.next_bytes = vec![ByteSet::starts(self.encoding); self.code.len()];
        for _ in 0..2 {
            for pc in (0..self.code.len()).rev() {
                self.next_bytes[pc] = self.next_bytes_at(pc);
            }
        }
    }

    fn next_bytes_at(&self, pc: Pc) -> ByteSet {
        let at = |pc: Pc| self.next_bytes[pc];
        match &self.code[pc] {
            // What follows a cut must not steer the choices before it.
            Inst::Match | Inst::Cut { .. } | Inst::LookEnd { .. } | Inst::Backreference { .. } => {
                ByteSet::starts(self.encoding)
            }
            Inst::Byte(byte) => ByteSet::of(*byte),
            Inst::Literal(bytes) => ByteSet::of(bytes[0]),
            Inst::Run(run, Repeat { min: 0, .. }) => run.set.first_bytes().union(at(pc + 1)),
            Inst::Run(run, _) => run.set.first_bytes(),
            Inst::One(set) => set.first_bytes(),
            Inst::Anchor(Anchor::TextEnd) => ByteSet::EMPTY,
            Inst::Anchor(Anchor::LineEnd | Anchor::LastLineEnd) => {
                ByteSet::of(b'\n').intersection(at(pc + 1))
            }
            Inst::Jump(target) | Inst::LookStart { exit: target, .. } => at(*target),
            Inst::Split { first, second } => at(*first).union(at(*second)),
            Inst::LoopHead { exit: other, .. }
            | Inst::IfGroup {
                otherwise: other, ..
            } => at(pc + 1).union(at(*other)),
            Inst::LoopStart { .. } => match self.code[pc + 1] {
                Inst::LoopHead {
                    repeat: Repeat { min: 1.., .. },
                    ..
                } => at(pc + 2),
                _ => at(pc + 1),
            },
            Inst::Anchor(_)
            | Inst::Open { .. }
            | Inst::Close { .. }
            | Inst::LoopTurn { .. }
            | Inst::Mark { .. } => at(pc + 1),
        }
    }

    /// A run that cannot be followed by one of its own characters has only one place to stop.
    fn settle_runs(&mut self) {
        for (inst, follow) in self.code.iter_mut().zip(&self.next_bytes[1..]) {
            if let Inst::Run(run, repeat) = inst
                && run.set.first_bytes().intersection(*follow) == ByteSet::EMPTY
            {
                repeat.greed = Greed::Possessive;
            }
        }
    }

    fn find_leading_run(&self) -> Option<Pc> {
        let pc = self
            .code
            .iter()
            .position(|inst| !matches!(inst, Inst::Open { .. }))?;
        matches!(self.code[pc], Inst::Run(_, Repeat { max: UNBOUNDED, .. })).then_some(pc)
    }
}

fn turn_or_exit(turn: Pc, exit: Pc, repeat: Repeat) -> Inst {
    match repeat.greed {
        Greed::Lazy => Inst::Split {
            first: exit,
            second: turn,
        },
        _ => Inst::Split {
            first: turn,
            second: exit,
        },
    }
}
