//! [`Op`], one instruction, and the kinds of its operands.
//!
//! An instruction writes `to` last, so `to` may be one of its operands, and is untouched if it
//! fails. One that stores or passes on an operand moves it if it is a temporary, and otherwise
//! copies it.

use std::ops::Range;

use crate::runtime::value::{BinaryOp, Collection, Comparison, UnaryOp};

/// A position in a frame.
pub type Register = u32;

/// A register or a literal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Source(pub u32);

impl Source {
    /// Literals lie beyond any frame, so that the check of a register's bounds also tells the two
    /// apart.
    pub const FIRST_LITERAL: u32 = 1 << 31;

    /// Its position among the literals, if it is one.
    pub fn literal(self) -> Option<u32> {
        self.0.checked_sub(Source::FIRST_LITERAL)
    }
}

/// A run of `Code::operands`.
#[derive(Clone, Copy)]
pub struct Operands {
    pub start: u32,
    pub len: u32,
}

impl Operands {
    pub const NONE: Operands = Operands { start: 0, len: 0 };

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// A variable that more than one frame can reach.
#[derive(Clone, Copy)]
pub enum Shared {
    Global(u32),
    Cell(Register),
}

/// The arguments of a call, and where its result goes.
#[derive(Clone, Copy)]
pub struct Call {
    pub to: Register,
    pub args: Operands,
    /// The names of the last of `args`, as a position in `Compiled::names`.
    pub keywords: u32,
}

/// What a call with `*` or `**` calls.
#[derive(Clone, Copy)]
pub enum Callee {
    Value(Source),
    Tool(u32),
}

/// An instruction. `target` is a position in the code, `variable` one in `Compiled::variables`, and
/// `attribute` one in `Compiled::attributes`.
#[derive(Clone, Copy)]
#[repr(u8)]
#[rustfmt::skip]
pub enum Op {
    Move { to: Register, from: Source },
    /// `Move` that leaves a temporary as it is.
    Copy { to: Register, from: Source },
    CheckBound { is_global: bool, register: Register, variable: u32 },
    Unbind { register: Register },
    /// Moves the value of `from`, which may be unbound, into a new cell.
    MakeCell { to: Register, from: Register },
    Load { to: Register, from: Shared, variable: u32 },
    Store { to: Shared, from: Source },
    Delete { shared: Shared, variable: u32 },
    /// Comes before `shared += right`, and lets go of the old text so that `left` can grow in
    /// place.
    Release { shared: Shared, left: Register, right: Source },
    /// `Release` for `object[key] += right`.
    ReleaseItem { object: Source, key: Source, left: Register, right: Source },

    /// No temporary from `unused` on is needed any more.
    Add { in_place: bool, to: Register, left: Source, right: Source, unused: Register },
    /// `Add` or `Sub` of the literal `right`. For an integer it adds `amount`.
    Offset { op: BinaryOp, in_place: bool, to: Register, left: Source, right: Source, amount: i32 },
    Sub { in_place: bool, to: Register, left: Source, right: Source },
    Binary { op: BinaryOp, in_place: bool, to: Register, left: Source, right: Source },
    Unary { op: UnaryOp, to: Register, operand: Source },
    Not { to: Register, operand: Source },
    Compare { op: Comparison, to: Register, left: Source, right: Source },
    Is { negated: bool, to: Register, left: Source, right: Source },
    In { negated: bool, to: Register, item: Source, container: Source },
    Length { to: Register, operand: Source },

    Jump { target: u32 },
    JumpIf { when: bool, test: Source, target: u32 },
    JumpIfCompare { when: bool, op: Comparison, left: Source, right: Source, target: u32 },
    /// `JumpIfCompare` whose `right` is the literal `number`. An integer jumps if `jumps` holds.
    JumpIfNumber { when: bool, op: Comparison, jumps: Comparison, left: Source, right: Source, number: i32, target: u32 },
    /// `JumpIfCompare` for `==`.
    JumpIfEqual { when: bool, left: Source, right: Source, target: u32 },
    JumpIfIs { when: bool, left: Source, right: Source, target: u32 },
    JumpIfIn { when: bool, item: Source, container: Source, target: u32 },
    Iterate { to: Register, iterable: Source },
    /// Jumps if there is another item. It is the only way back, and costs `steps`.
    Next { steps: u16, to: Register, iterator: Register, target: u32 },
    /// `Next` for a loop that starts by unpacking `to` into `halves`. If the iterator has pairs, it
    /// fills those itself and jumps past the `Unpack`.
    NextPair { steps: u16, to: Register, iterator: Register, target: u32, halves: [Register; 2] },

    /// Jumps unless the subject is of this kind, with `least` items, or more unless `is_exact`.
    JumpUnlessCollection { kind: Collection, is_exact: bool, subject: Register, least: u32, target: u32 },
    /// Puts the subject's value for each key in the registers from `first` on, or else jumps.
    MatchKeys { first: Register, subject: Register, keys: Operands, target: u32 },
    /// The same for the attributes of a class pattern, which go in the registers after `class`.
    /// `names` are its keywords, as a position in `Compiled::names`.
    MatchClass { class: Register, subject: Register, positional: u32, names: u32, target: u32 },

    GetItem { to: Register, object: Source, key: Source },
    /// `object[start:stop]`
    GetSlice { to: Register, object: Source, start: Source, stop: Source },
    SetItem { object: Source, key: Source, value: Source },
    DeleteItem { object: Source, key: Source },
    GetAttribute { to: Register, object: Source, attribute: u32 },
    SetAttribute { object: Source, attribute: u32, value: Source },
    DeleteAttribute { object: Source, attribute: u32 },
    /// `targets` are registers.
    Unpack { from: Source, targets: Operands },
    UnpackStarred { from: Source, targets: Operands, star: u32 },

    MakeList { to: Register, items: Operands },
    MakeTuple { to: Register, items: Operands },
    MakeSet { to: Register, items: Operands },
    /// Keys and values alternate.
    MakeDict { to: Register, items: Operands },
    MakeSlice { to: Register, start: Source, stop: Source, step: Source },
    MakeFunction { to: Register, code: u32, name: Source, defaults: Operands },
    MakeGenerator { to: Register, code: u32, name: Source, iterator: Register },
    /// Adds to a list or a set.
    Push { collection: Register, item: Source },
    Extend { collection: Register, items: Source },
    Merge { dict: Register, from: Source },
    ListToTuple { to: Register, list: Register },
    /// Starts an f-string with its first field.
    StartText { capacity: u16, to: Register, field: u32, value: Source },
    WriteField { text: Register, field: u32, value: Source },

    Call { callee: Source, call: Call },
    /// Fails as the call would, before the arguments are evaluated. Unless the method is native,
    /// `found` gets it, and the register after that whether it takes the receiver.
    CheckMethod { receiver: Source, attribute: u32, found: Register },
    /// The receiver is the first argument. If it `is_checked`, the operand before that is `found`.
    CallMethod { is_checked: bool, attribute: u32, call: Call },
    /// `receiver.append(item)`, for a list. For anything else the `CallMethod` after it runs.
    Append { to: Register, receiver: Source, item: Source },
    /// Tries the shortcut at this position. If that has no answer, the call after it runs.
    Shortcut { shortcut: u8, to: Register, operands: [Source; 3] },
    /// The same for a call that is followed by a `JumpIf`. An answer takes the place of the
    /// `skipped` instructions, of which that is the last.
    JumpIfShortcut { when: bool, skipped: u8, shortcut: u8, operands: [Source; 3], target: u32 },
    /// `callee(**from)`, gathered in `dict`.
    MergeKeywords { dict: Register, from: Source, callee: Callee },
    /// `args` is any iterable, and `keywords` a dict or `None`.
    CallSpread { to: Register, callee: Callee, args: Source, keywords: Source },
    Return { value: Source },

    /// Moves this frame into a generator, which goes on after the `Return` that follows.
    StartGenerator { to: Register, code: u32, name: Source },
    Yield { value: Source },
    /// `yield from`
    Delegate { iterator: Register },
    /// Follows those two, for their value. It gives `None`, unless a value is sent in its place.
    Receive { to: Register },
    /// Ends a generator.
    Finish { value: Source },
    /// Empties these spent temporaries, and closes the generators that nothing holds any more.
    Tidy { from: Register, to: Register },

    Raise { exception: Source },
    RaiseFrom { exception: Source, cause: Source },
    /// A bare `raise`.
    RaiseAgain,
    /// Saves the exception that is being handled. If `pending` holds another, that one is handled
    /// now.
    BeginHandling { pending: Register, saved: Register },
    EndHandling { saved: Register },
    /// Enters (1) or leaves (-1) the body of a `try` that would catch a `UnicodeDecodeError`.
    GuardDecoding { change: i8 },
    JumpUnlessCaught { exception: Register, class: Source, target: u32 },
    /// Runs a `finally` block, with the place to come back to in `pending`.
    RunFinally { pending: Register, target: u32 },
    /// Goes back to the place in `pending`, or raises the exception in it again.
    Resume { pending: Register },
    Enter { to: Register, context: Register },
    Exit { context: Register },
    /// Jumps if the context swallows the exception.
    ExitRaising { context: Register, exception: Register, target: u32 },
}

const _: () = assert!(size_of::<Op>() == 24);

impl Op {
    /// Where it may jump.
    pub fn target_mut(&mut self) -> Option<&mut u32> {
        match self {
            Op::Jump { target }
            | Op::JumpIf { target, .. }
            | Op::JumpIfCompare { target, .. }
            | Op::JumpIfNumber { target, .. }
            | Op::JumpIfEqual { target, .. }
            | Op::JumpIfShortcut { target, .. }
            | Op::JumpIfIs { target, .. }
            | Op::JumpIfIn { target, .. }
            | Op::Next { target, .. }
            | Op::JumpUnlessCollection { target, .. }
            | Op::MatchKeys { target, .. }
            | Op::MatchClass { target, .. }
            | Op::JumpUnlessCaught { target, .. }
            | Op::RunFinally { target, .. }
            | Op::ExitRaising { target, .. } => Some(target),
            _ => None,
        }
    }
}
