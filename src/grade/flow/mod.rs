//! [`analyse`] follows paths through a program, by running it on sets of values.
//!
//! **The invariant.** Whatever an expression gives in any run is covered by the [`Value`] that the
//! last pass gave it. It holds for three reasons.
//!
//! - *Variables* are followed statement by statement. Both arms of a branch are joined. A jump lands
//!   at the head or the end of a loop, in a handler or in a `finally`, and there a variable may hold
//!   anything that the loop or the `try` assigns to it. So a jump carries no state.
//! - *The heap* has no notion of time. A container holds all that is ever put in any container made
//!   at the same place in the same call, so aliases and lazy iterators come for free. The same goes
//!   for what a loop carries round, and for a variable seen by code that may run later. A pass in
//!   which something grew after it was read is repeated, so the last pass read only final contents.
//! - *What has no model* gives [`Atom::Unknown`], and its arguments escape: such a container may
//!   hold anything, and such a function is called with anything, as are the methods of such an
//!   instance. `Unknown` therefore never stands for an object that is still being followed, and using
//!   it can harm none.
//!
//! Time is linear in the program's size, since budgets bound the values, the calls that are followed
//! apart, the passes and the work. Past the last two there is no result. The analysis is then made once
//! more without its work on computed text, and failing that the footprint is `**`.

mod arguments;
mod builtins;
mod calls;
mod classes;
mod conditions;
mod containers;
mod data;
mod exceptions;
mod expressions;
mod formats;
mod generators;
mod heap;
mod instances;
mod library;
mod loss;
mod matches;
mod methods;
mod modelled;
mod operators;
mod patches;
mod pathlib;
mod patterns;
mod pieces;
mod regex;
mod results;
mod stamps;
mod statements;
mod strings;
mod substitution;
mod tools;
mod value;
mod variables;
mod wrappers;

pub use data::Params;
pub use loss::{Cause, Loss};
pub use tools::{Extent, Place, Reached, ToolCall};
pub use value::Value;

use super::Unit;
use crate::base::Span;
use crate::base::paths::{Cwd, Root};
use crate::check::{Checked, Expr};
use calls::{Calls, MODULE};
use classes::Classes;
use heap::{Birthplace, Heap};
use loss::Sort;
use regex::Regexes;
use variables::Variables;

const MAX_PASSES: u32 = 32;
/// The work that one pass may spend on precision: a floor, and a share for each expression.
const ALLOWANCE: (usize, usize) = (40_000, 48);
/// The work of all passes together, in allowances.
const MAX_ALLOWANCES: usize = 24;
/// The work and the toil of all passes together: a floor, and a share for each expression. A unit is
/// some 50 ns and 32 bytes at most, so the grade costs about what parsing the program did.
const MAX_EFFORT: (usize, usize) = (4_000_000, 12);
/// How deep expressions, blocks and calls may nest, all counted together.
const MAX_DEPTH: usize = 10_000;

/// The place that an operation is modelled for.
#[derive(Clone, Copy)]
struct At {
    expression: u32,
    span: Span,
}

impl From<&Expr> for At {
    fn from(expr: &Expr) -> Self {
        Self {
            expression: expr.id.0,
            span: expr.span,
        }
    }
}

impl At {
    fn unmodelled(self) -> Value {
        Value::unknown(self.span, Cause::Unmodelled)
    }

    fn unmodelled_text(self) -> Value {
        Loss::new(self.span, Cause::Unmodelled).giving(Sort::Text)
    }

    fn input_text(self) -> Value {
        Loss::new(self.span, Cause::Input).giving(Sort::Text)
    }

    fn input(self) -> Value {
        Value::unknown(self.span, Cause::Input)
    }
}

/// The state of the analysis. Each file of this folder adds the methods for one part of the language.
struct Flow<'a> {
    unit: &'a dyn Unit,
    checked: &'a Checked,
    /// The folder that the program takes for the root, which is `cwd` if there is one.
    root: &'a Root,
    cwd: Option<&'a Cwd>,
    heap: Heap,
    variables: Variables,
    calls: Calls<'a>,
    classes: Classes,
    /// The `with` statements, by their starts, that may swallow an exception.
    swallowers: foldhash::HashSet<u32>,
    /// The frame that is running, and what it returns.
    frame: usize,
    returned: Value,
    /// Whether this code may really run at some later time, as a generator's or a callback's may.
    is_deferred: bool,
    /// Whether tests, regular expressions and the methods of computed text are left out.
    is_coarse: bool,
    /// How many loops are around this code, and the product of the cases that they were split into.
    loops: usize,
    cases: usize,
    depth: usize,
    allowance: usize,
    max_effort: usize,
    /// Long string constants by their expressions, so that each is copied once.
    long_texts: foldhash::HashMap<u32, Value>,
    /// What each test compared its subject with, by its frame and its expression.
    operands: foldhash::HashMap<(usize, u32), Value>,
    regexes: Regexes,
    /// The work that had been done when this pass began.
    pass_start: usize,
    /// Where the work ran out.
    exhausted: Option<Span>,
    tool_calls: Vec<ToolCall>,
}

/// The tool calls that a run with these parameters can make, or the place where a budget ran out.
pub fn analyse(
    unit: &dyn Unit,
    params: Params,
    root: &Root,
    cwd: Option<&Cwd>,
) -> Result<Vec<ToolCall>, Span> {
    // What is done to a file's content must not cost a program its plain paths.
    attempt(unit, params, root, cwd, false).or_else(|_| attempt(unit, params, root, cwd, true))
}

fn attempt(
    unit: &dyn Unit,
    params: Params,
    root: &Root,
    cwd: Option<&Cwd>,
    is_coarse: bool,
) -> Result<Vec<ToolCall>, Span> {
    let checked = unit.checked();
    let mut heap = Heap::new();
    let max_effort = MAX_EFFORT.0 + MAX_EFFORT.1 * checked.expression_count();
    let mut flow = Flow {
        unit,
        checked,
        root,
        cwd,
        variables: Variables::new(checked, &mut heap),
        calls: Calls::new(),
        classes: Classes::default(),
        swallowers: Default::default(),
        heap,
        frame: MODULE,
        returned: Value::Empty,
        is_deferred: false,
        is_coarse,
        loops: 0,
        cases: 1,
        depth: 0,
        allowance: (ALLOWANCE.0 + ALLOWANCE.1 * checked.expression_count()).min(max_effort / 2),
        max_effort,
        long_texts: Default::default(),
        operands: Default::default(),
        regexes: Regexes::default(),
        pass_start: 0,
        exhausted: None,
        tool_calls: Vec::new(),
    };
    let params = flow.params(params);
    for pass in 1..=MAX_PASSES {
        (flow.heap.pass, flow.heap.is_stale, flow.pass_start) = (pass, false, flow.heap.work);
        flow.tool_calls.clear();
        flow.bind_globals(&params);
        flow.block(checked.body());
        flow.call_escaped();
        if let Some(span) = flow.exhausted {
            return Err(span);
        }
        if !flow.heap.is_stale {
            return Ok(flow.tool_calls);
        }
    }
    Err(flow
        .tool_calls
        .first()
        .map(|call| call.span)
        .unwrap_or_default())
}

impl Flow<'_> {
    fn site(&self, at: At, part: usize) -> Birthplace {
        Birthplace {
            frame: self.frame,
            expression: at.expression,
            part,
        }
    }

    /// Whether this pass has spent less than one `share`-th of its allowance.
    fn can_afford(&self, share: usize) -> bool {
        self.heap.work - self.pass_start < self.allowance / share
    }

    /// Counts what an operation will cost, and says whether the analysis goes on. If not, it has no
    /// result, so the caller may give any value.
    fn toil(&mut self, units: usize, span: Span) -> bool {
        self.heap.toil += units;
        if self.heap.work + self.heap.toil > self.max_effort {
            self.exhausted.get_or_insert(span);
        }
        self.exhausted.is_none()
    }

    /// Takes one step down the tree or into a call, unless a budget has run out.
    fn descend<T: Default>(&mut self, span: Span, step: impl FnOnce(&mut Self) -> T) -> T {
        self.heap.work += 1;
        if self.depth > MAX_DEPTH || self.heap.work > self.allowance * MAX_ALLOWANCES {
            self.exhausted.get_or_insert(span);
        }
        if !self.toil(0, span) {
            return T::default();
        }
        self.depth += 1;
        // The first look at the stack costs more than grading a small program does.
        let result = match self.depth >= 32 && self.depth.is_multiple_of(8) {
            true => stacker::maybe_grow(256 << 10, 2 << 20, || step(self)),
            false => step(self),
        };
        self.depth -= 1;
        result
    }

    /// Models code that may run at any later time, and more than once.
    fn deferred<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.is_deferred, true);
        let result = step(self);
        self.is_deferred = before;
        result
    }
}
