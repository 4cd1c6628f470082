//! [`Vm::perform`]: the instructions that are too rare to have a place in the interpreter's loop.

use super::{Frame, collections};
use crate::runtime::code::{Op, Source};
use crate::runtime::prelude::*;

impl Vm<'_> {
    /// Carries out an instruction that comes before `next`, and returns where to go if it jumps.
    #[inline(never)]
    pub(super) fn perform(
        &mut self,
        frame: &mut Frame,
        op: &Op,
        next: usize,
    ) -> Result<Option<u32>> {
        let (to, value): (_, Value) = match *op {
            Op::Unary { op, to, operand } => match (op, frame.get(operand)) {
                (UnaryOp::Neg, Value::Int(number)) if let Some(negative) = number.checked_neg() => {
                    (to, negative.into())
                }
                (_, operand) => (to, self.unary(op, operand)?),
            },
            Op::Is {
                negated,
                to,
                left,
                right,
            } => (to, (frame.get(left).is(frame.get(right)) != negated).into()),
            Op::In {
                negated,
                to,
                item,
                container,
            } => (
                to,
                (self.contains(frame.get(container), frame.get(item))? != negated).into(),
            ),
            Op::MakeSet { to, items } => (to, collections::make_set(frame, items)?.into()),
            Op::MakeDict { to, items } => (to, collections::make_dict(frame, items)?.into()),
            Op::MakeSlice {
                to,
                start,
                stop,
                step,
            } => {
                let [start, stop, step] = [start, stop, step].map(|bound| frame.take(bound));
                (to, Slice { start, stop, step }.into())
            }
            Op::MakeFunction {
                to,
                code,
                name,
                defaults,
            } => (to, self.make_function(frame, code, name, defaults)?),
            Op::MakeGenerator {
                to,
                code,
                name,
                iterator,
            } => (to, self.make_generator(frame, code, name, iterator)?.into()),
            Op::StartGenerator { to, code, name } => (
                to,
                self.start_generator(frame, code, name, next + 1)?.into(),
            ),
            Op::Receive { to } => (to, Value::None),
            Op::ListToTuple { to, list } => (
                to,
                Value::Tuple(frame.take(Source(list)).iter()?.collect(self)?.into()),
            ),
            Op::CallSpread {
                to,
                callee,
                args,
                keywords,
            } => (to, self.call_spread(frame, callee, args, keywords)?),
            Op::Enter { to, context } => {
                let context = frame.get(Source(context));
                (to, context.object().enter(self, context)?)
            }
            _ => return self.perform_effect(frame, op, next),
        };
        frame.set(to, value);
        Ok(None)
    }

    /// [`Vm::perform`] for the instructions that make no value.
    fn perform_effect(&mut self, frame: &mut Frame, op: &Op, next: usize) -> Result<Option<u32>> {
        match *op {
            Op::Delete { shared, variable } => self.delete(frame, shared, variable)?,
            Op::ReleaseItem {
                object,
                key,
                left,
                right,
            } => self.release_item(frame, object, key, left, right)?,
            Op::DeleteItem { object, key } => self.del_item(frame.get(object), frame.get(key))?,
            Op::DeleteAttribute { object, attribute } => {
                self.del_attr(frame.get(object), self.attribute_name(attribute))?;
            }
            Op::UnpackStarred {
                from,
                targets,
                star,
            } => self.unpack_starred(frame, from, targets, star as usize)?,
            Op::Extend { collection, items } => {
                self.extend(frame.get(Source(collection)), frame.get(items))?
            }
            Op::Merge { dict, from } => self.merge(frame.get(Source(dict)), frame.get(from))?,
            Op::MergeKeywords { dict, from, callee } => {
                self.merge_keywords(frame, dict, from, callee)?
            }
            Op::Exit { context } => _ = frame.take(Source(context)).object().exit(self, None)?,
            Op::JumpUnlessCollection { .. } | Op::MatchKeys { .. } | Op::MatchClass { .. } => {
                return self.perform_match(frame, op);
            }
            _ => return self.perform_unwinding(frame, op, next),
        }
        Ok(None)
    }
}
