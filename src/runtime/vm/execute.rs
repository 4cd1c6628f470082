//! The interpreter's loop. The common instructions are in [`Vm::execute`] itself, and the rest in
//! [`Vm::perform`].

use std::hint::cold_path;

use super::{Absorber, Frame, arithmetic, collections, shortcuts, text};
use crate::runtime::code::{Code, Op, Source, steps_of};
use crate::runtime::prelude::*;

/// How many frames may run at once, as in CPython.
const MAX_DEPTH: usize = 1000;

impl Vm<'_> {
    /// Runs the code with this number from `position` until it returns or yields. After a yield,
    /// `position` is where to go on.
    #[inline(always)]
    pub(super) fn run_frame(
        &mut self,
        number: usize,
        code: &Code,
        registers: &mut [Value],
        position: &mut usize,
        absorber: Option<&mut Absorber>,
    ) -> Result<Value> {
        if self.depth > 8 && (self.depth >= MAX_DEPTH || meter::stack_is_low()) {
            return Err(meter::too_deep(""));
        }
        meter::charge(steps_of(code.ops.len()))?;
        let frame = &mut Frame {
            code,
            registers,
            literals: &self.program.literals,
        };
        self.depth += 1;
        let result = match self.execute(frame, position, absorber) {
            Ok(value) => Ok(value),
            Err(error) => self.recover(frame, number, position, error),
        };
        self.depth -= 1;
        result
    }

    /// Goes on at the handler of each error, until the frame ends or an error has none.
    #[cold]
    #[inline(never)]
    fn recover(
        &mut self,
        frame: &mut Frame,
        number: usize,
        position: &mut usize,
        mut error: Error,
    ) -> Result<Value> {
        loop {
            *position = self.catch(frame, number, *position - 1, error)?;
            error = match self.execute(frame, position, None) {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
        }
    }

    /// Runs until the code ends, yields or fails. After the last two, `position` is just past the
    /// instruction that did.
    #[inline(never)]
    fn execute(
        &mut self,
        frame: &mut Frame,
        position: &mut usize,
        mut absorber: Option<&mut Absorber>,
    ) -> Result<Value> {
        let ops = &frame.code.ops[..];
        let mut rest = ops[*position..].iter();
        macro_rules! attempt {
            ($result:expr) => {
                match $result {
                    Ok(value) => value,
                    Err(error) => {
                        cold_path();
                        break error;
                    }
                }
            };
        }
        macro_rules! jump_if {
            ($condition:expr, $target:expr) => {
                if $condition {
                    rest = ops[$target as usize..].iter();
                }
            };
        }
        macro_rules! iterator {
            ($register:expr) => {
                match frame.get(Source($register)) {
                    Value::Iter(iterator) => iterator,
                    _ => unreachable!("a loop's register holds an iterator"),
                }
            };
        }
        let error = loop {
            let Some(op) = rest.next() else {
                unreachable!("code ends with an instruction that leaves it");
            };
            match *op {
                Op::Move { to, from } => {
                    let value = frame.take(from);
                    frame.set(to, value);
                }
                Op::Copy { to, from } => frame.set(to, frame.get(from).clone()),
                Op::CheckBound {
                    is_global,
                    register,
                    variable,
                } => {
                    if let Value::Unbound = frame.slot(register) {
                        break self.unbound(variable, is_global);
                    }
                }
                Op::Unbind { register } => frame.set(register, Value::Unbound),
                Op::MakeCell { to, from } => frame.make_cell(to, from),
                Op::Load { to, from, variable } => attempt!(self.load(frame, to, from, variable)),
                Op::Store { to, from } => {
                    let value = frame.take(from);
                    self.replace(frame, to, value).discard();
                }
                Op::Release {
                    shared,
                    left,
                    right,
                } => self.release(frame, shared, left, right),

                Op::Add {
                    in_place,
                    to,
                    left,
                    right,
                    unused,
                } => match arithmetic::of_ints(frame, left, right, i64::checked_add) {
                    Some(sum) => frame.set(to, Value::Int(sum)),
                    None => attempt!(self.add(frame, in_place, to, left, right, unused)),
                },
                Op::Offset {
                    op,
                    in_place,
                    to,
                    left,
                    right,
                    amount,
                } => match *frame.get(left) {
                    Value::Int(number) if let Some(sum) = number.checked_add(amount.into()) => {
                        frame.set(to, Value::Int(sum))
                    }
                    _ => {
                        cold_path();
                        attempt!(self.calculate(frame, op, in_place, to, left, right))
                    }
                },
                Op::Sub {
                    in_place,
                    to,
                    left,
                    right,
                } => match arithmetic::of_ints(frame, left, right, i64::checked_sub) {
                    Some(difference) => frame.set(to, Value::Int(difference)),
                    None => {
                        attempt!(self.calculate(frame, BinaryOp::Sub, in_place, to, left, right))
                    }
                },
                Op::Binary {
                    op,
                    in_place,
                    to,
                    left,
                    right,
                } => match arithmetic::of_ints(frame, left, right, |a, b| {
                    arithmetic::of_small(op, a, b)
                }) {
                    Some(result) => frame.set(to, Value::Int(result)),
                    None => attempt!(self.calculate(frame, op, in_place, to, left, right)),
                },
                Op::Not { to, operand } => frame.set(to, Value::from(!frame.get(operand).truth())),
                Op::Compare {
                    op,
                    to,
                    left,
                    right,
                } => {
                    attempt!(frame.store(to, arithmetic::compare(frame, op, left, right)));
                }
                Op::Length { to, operand } => {
                    let length = attempt!(frame.get(operand).length());
                    frame.set(to, Value::Int(length as i64));
                }

                Op::Jump { target } => jump_if!(true, target),
                Op::JumpIf { when, test, target } => {
                    jump_if!(frame.get(test).truth() == when, target)
                }
                Op::JumpIfCompare {
                    when,
                    op,
                    left,
                    right,
                    target,
                } => {
                    jump_if!(
                        attempt!(arithmetic::compare(frame, op, left, right)) == when,
                        target
                    );
                }
                Op::JumpIfNumber {
                    when,
                    op,
                    jumps,
                    left,
                    right,
                    number,
                    target,
                } => match frame.get(left) {
                    Value::Int(left) => jump_if!(jumps.holds(left.cmp(&number.into())), target),
                    left => {
                        cold_path();
                        let holds = arithmetic::compare_others(left, op, frame.get(right));
                        jump_if!(attempt!(holds) == when, target)
                    }
                },
                Op::JumpIfEqual {
                    when,
                    left,
                    right,
                    target,
                } => {
                    let equal = arithmetic::compare(frame, Comparison::Eq, left, right);
                    jump_if!(attempt!(equal) == when, target)
                }
                Op::JumpIfIs {
                    when,
                    left,
                    right,
                    target,
                } => {
                    jump_if!(frame.get(left).is(frame.get(right)) == when, target);
                }
                Op::JumpIfIn {
                    when,
                    item,
                    container,
                    target,
                } => {
                    jump_if!(
                        attempt!(self.contains(frame.get(container), frame.get(item))) == when,
                        target
                    );
                }
                Op::Iterate { to, iterable } => attempt!(collections::iterate(frame, to, iterable)),
                Op::NextPair {
                    steps,
                    iterator,
                    target,
                    halves,
                    ..
                } if iterator!(iterator).has_pairs() => {
                    attempt!(meter::charge(steps.into()));
                    jump_if!(
                        attempt!(self.unpack_next(frame, Source(iterator), halves)),
                        target + 1
                    );
                }
                Op::Next {
                    steps,
                    to,
                    iterator,
                    target,
                }
                | Op::NextPair {
                    steps,
                    to,
                    iterator,
                    target,
                    ..
                } => {
                    let iterator = iterator!(iterator);
                    attempt!(meter::charge(steps.into()));
                    if let Some(number) = iterator.next_of_range() {
                        frame.set(to, Value::Int(number));
                    } else if let Some(item) = iterator.next_of_list() {
                        frame.set(to, item);
                    } else if let Some(item) = attempt!(iterator.next_of_other(self)) {
                        frame.set(to, item);
                    } else {
                        continue;
                    }
                    jump_if!(true, target);
                }

                Op::GetItem { to, object, key } => attempt!(self.read_item(frame, to, object, key)),
                Op::GetSlice {
                    to,
                    object,
                    start,
                    stop,
                } => attempt!(self.read_slice(frame, to, object, start, stop)),
                Op::SetItem { object, key, value } => {
                    attempt!(self.write_item(frame, object, key, value))
                }
                Op::GetAttribute {
                    to,
                    object,
                    attribute,
                } => {
                    attempt!(self.get_attribute(frame, to, object, attribute))
                }
                Op::SetAttribute {
                    object,
                    attribute,
                    value,
                } => {
                    attempt!(self.set_attribute(frame, object, attribute, value))
                }
                Op::Unpack { from, targets } => attempt!(self.unpack(frame, from, targets)),
                Op::Push { collection, item } => {
                    attempt!(collections::push(frame, Source(collection), item))
                }
                Op::MakeList { to, items } => collections::make_list(frame, to, items),
                Op::MakeTuple { to, items } => collections::make_tuple(frame, to, items),
                Op::StartText {
                    capacity,
                    to,
                    field,
                    value,
                } => {
                    frame.set(to, Str::with_capacity(capacity.into()).into());
                    attempt!(text::write_field(frame, to, field, value));
                }
                Op::WriteField { text, field, value } => {
                    attempt!(text::write_field(frame, text, field, value))
                }

                Op::Call { callee, ref call } => attempt!(self.call_operands(frame, callee, call)),
                Op::CheckMethod {
                    receiver,
                    attribute,
                    found,
                } => attempt!(self.check_method(frame, receiver, attribute, found)),
                Op::CallMethod {
                    is_checked,
                    attribute,
                    ref call,
                } => attempt!(self.call_attribute(frame, is_checked, attribute, call)),
                Op::Append { to, receiver, item } => {
                    if let Value::List(_) = frame.get(receiver) {
                        attempt!(collections::push(frame, receiver, item));
                        frame.set(to, Value::None);
                        rest.next();
                    }
                }
                Op::Shortcut {
                    shortcut,
                    to,
                    operands: [a, b, c],
                } => {
                    let shortcut = shortcuts::at(shortcut);
                    if let Some(result) = shortcut(frame.get(a), frame.get(b), frame.get(c)) {
                        frame.set(to, result);
                        rest.next();
                    }
                }
                Op::JumpIfShortcut {
                    when,
                    skipped,
                    shortcut,
                    operands: [a, b, c],
                    target,
                } => {
                    let shortcut = shortcuts::at(shortcut);
                    if let Some(result) = shortcut(frame.get(a), frame.get(b), frame.get(c)) {
                        rest.nth(usize::from(skipped) - 1);
                        jump_if!(result.into_truth() == when, target);
                    }
                }
                Op::Return { value } => return Ok(frame.take(value)),
                Op::Yield { value } => {
                    let item = match &mut absorber {
                        Some(absorb) => absorb(frame.take(value)),
                        None => Some(frame.take(value)),
                    };
                    if let Some(item) = item {
                        *position = ops.len() - rest.len();
                        return Ok(item);
                    }
                }
                Op::Finish { .. } | Op::Delegate { .. } => {
                    *position = ops.len() - rest.len();
                    return Ok(Value::Unbound);
                }
                Op::Tidy { from, to } => attempt!(self.tidy(frame, from, to)),
                // With a `_` here, each instruction would first be checked against the table's end.
                Op::Delete { .. }
                | Op::ReleaseItem { .. }
                | Op::Unary { .. }
                | Op::Is { .. }
                | Op::In { .. }
                | Op::JumpUnlessCollection { .. }
                | Op::MatchKeys { .. }
                | Op::MatchClass { .. }
                | Op::DeleteItem { .. }
                | Op::DeleteAttribute { .. }
                | Op::UnpackStarred { .. }
                | Op::MakeSet { .. }
                | Op::MakeDict { .. }
                | Op::MakeSlice { .. }
                | Op::MakeFunction { .. }
                | Op::MakeGenerator { .. }
                | Op::Extend { .. }
                | Op::Merge { .. }
                | Op::ListToTuple { .. }
                | Op::MergeKeywords { .. }
                | Op::CallSpread { .. }
                | Op::StartGenerator { .. }
                | Op::Receive { .. }
                | Op::Raise { .. }
                | Op::RaiseFrom { .. }
                | Op::RaiseAgain
                | Op::BeginHandling { .. }
                | Op::EndHandling { .. }
                | Op::GuardDecoding { .. }
                | Op::JumpUnlessCaught { .. }
                | Op::RunFinally { .. }
                | Op::Resume { .. }
                | Op::Enter { .. }
                | Op::Exit { .. }
                | Op::ExitRaising { .. } => {
                    if let Some(target) = attempt!(self.perform(frame, op, ops.len() - rest.len()))
                    {
                        jump_if!(true, target);
                    }
                }
            }
        };
        *position = ops.len() - rest.len();
        Err(error)
    }
}
