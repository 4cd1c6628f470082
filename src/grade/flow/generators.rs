//! Generator functions. The body is analysed at the call, as code that may run at any later time,
//! and the generator is a container of all that it yields.

use super::arguments::Args;
use super::heap::{Birthplace, Kind};
use super::value::{Atom, Value};
use super::{At, Flow};
use crate::base::Span;

const SENT: &str = "sent";
const RETURNED: &str = "returned";

impl Flow<'_> {
    /// The generators whose body runs in a frame.
    fn generator(&mut self, frame: usize) -> usize {
        let site = Birthplace {
            frame,
            expression: u32::MAX,
            part: 0,
        };
        self.heap.object(site, Kind::Generator, None)
    }

    /// What the call gives, once the body has been analysed in this frame.
    pub(super) fn finish_generator(&mut self, frame: usize, returned: &Value, span: Span) -> Value {
        let generator = self.generator(frame);
        self.heap.fill(generator, RETURNED, returned, span);
        // It is the `value` of a `StopIteration`.
        self.throw(returned, span);
        Atom::Object(generator).into()
    }

    /// `yield value`.
    pub(super) fn yield_value(&mut self, value: &Value, span: Span) -> Value {
        let generator = self.generator(self.frame);
        self.heap.add(generator, value, span);
        let sent = self.heap.slot(generator, SENT).or(&Value::NONE);
        sent.or(&self.heap.exposure(generator))
    }

    /// `yield from source`.
    pub(super) fn yield_from(&mut self, source: &Value, at: At) -> Value {
        let elements = self.elements(source, at);
        let sent = self.yield_value(&elements, at.span);
        let finish = |atom: &Atom| match *atom {
            Atom::Object(inner) if self.heap.kind(inner) == Kind::Generator => {
                self.heap.fill(inner, SENT, &sent, at.span);
                self.heap.slot(inner, RETURNED)
            }
            Atom::Unknown(_) => {
                self.heap.escape(&sent, at.span);
                atom.clone().into()
            }
            _ => Value::NONE,
        };
        source.atoms().iter().map(finish).collect()
    }

    pub(super) fn generator_method(
        &mut self,
        generator: usize,
        name: &str,
        args: &Args,
        at: At,
    ) -> Option<Value> {
        match name {
            "send" => self.heap.fill(generator, SENT, &args.all_from(0), at.span),
            "throw" if args.positional.len() == 1 && args.is_plain() => {
                self.raise(&args.positional[0], at)
            }
            "close" => return Some(self.heap.slot(generator, RETURNED).or(&Value::NONE)),
            "throw" => _ = self.call_unknown(args, at),
            _ => return None,
        }
        Some(self.heap.values(generator))
    }
}
