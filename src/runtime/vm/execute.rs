//! The interpreter's loop. The common instructions are in [`Vm::execute`] itself, and the rest in
//! [`Vm::perform`].

use super::{Frame, arithmetic, collections, text};
use crate::runtime::code::{Code, Op, Source};
use crate::runtime::prelude::*;

/// How many frames may run at once, as in CPython.
const MAX_DEPTH: usize = 1000;
/// A call or a turn of a loop costs a step, and more if its body is very long, so that the clock is
/// read in time.
const OPS_PER_STEP: usize = 256;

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
    ) -> Result<Value> {
        if self.depth > 8 && (self.depth >= MAX_DEPTH || meter::stack_is_low()) {
            return Err(meter::too_deep(""));
        }
        meter::charge(1 + code.ops.len() / OPS_PER_STEP)?;
        let frame = &mut Frame {
            code,
            registers,
            literals: &self.program.literals,
        };
        self.depth += 1;
        loop {
            match self.execute(frame, position) {
                Ok(value) => {
                    self.depth -= 1;
                    return Ok(value);
                }
                Err(error) => {
                    *position = self
                        .catch(frame, number, *position - 1, error)
                        .inspect_err(|_| self.depth -= 1)?
                }
            }
        }
    }

    /// Runs until the code ends, yields or fails. After the last two, `position` is just past the
    /// instruction that did.
    #[inline(never)]
    fn execute(&mut self, frame: &mut Frame, position: &mut usize) -> Result<Value> {
        let ops = &frame.code.ops[..];
        let mut next = *position;
        macro_rules! attempt {
            ($result:expr) => {
                match $result {
                    Ok(value) => value,
                    Err(error) => break error,
                }
            };
        }
        macro_rules! jump_if {
            ($condition:expr, $target:expr) => {
                if $condition {
                    // Keeps this a branch, which the processor can predict, and not a conditional
                    // move.
                    std::hint::black_box(());
                    next = $target as usize;
                }
            };
        }
        let error = loop {
            let op = &ops[next];
            next += 1;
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
                Op::Load { to, from, variable } => attempt!(self.load(frame, to, from, variable)),
                Op::Store { to, from } => {
                    let value = frame.take(from);
                    self.replace(frame, to, value).discard();
                }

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
                } => {
                    attempt!(self.calculate(frame, op, in_place, to, left, right));
                }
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
                    frame.set(
                        to,
                        i64::try_from(length).map_or_else(|_| length.into(), Value::Int),
                    );
                }

                Op::Jump { target } => next = target as usize,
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
                Op::Next {
                    to,
                    iterator,
                    target,
                } => {
                    let source = Source(iterator);
                    let Value::Iter(iterator) = frame.get(source) else {
                        unreachable!("a loop's register holds an iterator");
                    };
                    attempt!(meter::charge(1 + (next - target as usize) / OPS_PER_STEP));
                    if let Some(number) = iterator.next_of_range() {
                        frame.set(to, Value::Int(number));
                    } else if iterator.has_pairs()
                        && let Some(halves) = collections::halves(frame.code, to, target)
                    {
                        if attempt!(self.unpack_next(frame, source, halves)) {
                            next = target as usize + 1;
                        }
                        continue;
                    } else if let Some(item) = attempt!(iterator.advance(self)) {
                        frame.set(to, item);
                    } else {
                        continue;
                    }
                    next = target as usize;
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
                Op::Unpack { from, targets } => attempt!(self.unpack(frame, from, targets)),
                Op::Push { collection, item } => {
                    attempt!(collections::push(frame, collection, item))
                }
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
                    jump_if!(
                        attempt!(collections::append(frame, to, receiver, item)),
                        next + 1
                    );
                }
                Op::Return { value } | Op::Yield { value } => {
                    *position = next;
                    return Ok(frame.take(value));
                }
                Op::Finish { .. } | Op::Delegate { .. } => {
                    *position = next;
                    return Ok(Value::Unbound);
                }
                Op::Tidy { from, to } => attempt!(self.tidy(frame, from, to)),
                _ => {
                    if let Some(target) = attempt!(self.perform(frame, op, next)) {
                        next = target as usize;
                    }
                }
            }
        };
        *position = next;
        Err(error)
    }
}
