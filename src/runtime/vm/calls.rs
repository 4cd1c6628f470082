//! The instructions that call: values, methods, and anything with `*` or `**`.

use std::mem::ManuallyDrop;
use std::rc::Rc;

use super::attributes::{Member, find_member, has_own_names};
use super::{Frame, lending};
use crate::runtime::code::{Call, Callee, Register, Source};
use crate::runtime::prelude::*;
use crate::runtime::session;
use crate::runtime::types::classes::lookup;

impl<'a> Vm<'a> {
    #[inline(always)]
    fn keywords(&self, call: &Call) -> &'a [Str] {
        if call.keywords == 0 {
            &[]
        } else {
            &self.program.names[call.keywords as usize]
        }
    }

    pub(super) fn attribute_name(&self, attribute: u32) -> &'a str {
        &self.program.compiled.attributes[attribute as usize]
    }

    #[inline(always)]
    pub(super) fn call_operands(
        &mut self,
        frame: &mut Frame,
        callee: Source,
        call: &Call,
    ) -> Result<()> {
        match frame.get(callee) {
            &Value::Builtin(native)
            | &Value::Type(Type {
                constructor: Some(native),
                ..
            }) => self.call_native(frame, native, call),
            _ => match frame.take(callee) {
                Value::Function(function) => self.call_function(frame, function, call),
                other => self.call_other(frame, other, call, 0),
            },
        }
    }

    #[inline(never)]
    fn call_function(
        &mut self,
        frame: &mut Frame,
        function: Rc<Function>,
        call: &Call,
    ) -> Result<()> {
        let result =
            self.run_function(&function, frame.take_all(call.args), self.keywords(call))?;
        frame.set(call.to, result);
        Ok(())
    }

    /// The usual few arguments need no allocation, and one needs no copy.
    #[inline(always)]
    fn call_native(
        &mut self,
        frame: &mut Frame,
        native: &'static Native,
        call: &Call,
    ) -> Result<()> {
        match frame.sources(call.args) {
            &[only] => {
                let args = Args {
                    values: std::slice::from_ref(frame.get(only)),
                    names: self.keywords(call),
                };
                let result = (native.run)(self, args)?;
                frame.set(call.to, result);
                Ok(())
            }
            sources if let Some(two) = sources.as_array() => {
                self.lend::<2>(frame, native, call, two)
            }
            sources if let Some(three) = sources.as_array() => {
                self.lend::<3>(frame, native, call, three)
            }
            _ => self.call_other(frame, Value::Builtin(native), call, 0),
        }
    }

    #[inline(never)]
    fn lend<const N: usize>(
        &mut self,
        frame: &mut Frame,
        native: &Native,
        call: &Call,
        sources: &[Source; N],
    ) -> Result<()> {
        let mut values = ManuallyDrop::new([const { Value::Unbound }; N]);
        for position in 0..N {
            values[position].fill(frame.take(sources[position]));
        }
        let args = Args {
            values: &*values,
            names: self.keywords(call),
        };
        let result = ManuallyDrop::new((native.run)(self, args));
        for value in values.iter_mut() {
            std::mem::replace(value, Value::Unbound).discard();
        }
        frame.store(call.to, ManuallyDrop::into_inner(result))
    }

    /// Calls anything, without the first `skip` arguments.
    #[inline(never)]
    fn call_other(
        &mut self,
        frame: &mut Frame,
        callee: Value,
        call: &Call,
        skip: usize,
    ) -> Result<()> {
        let (values, names) = (frame.take_all(call.args), self.keywords(call));
        let result = lending(values, |values| {
            let values = &values[skip..];
            self.call_with(&callee, Args { values, names })
        });
        callee.discard();
        frame.store(call.to, result)
    }

    /// The native that this place last called, if it is the receiver's too.
    #[inline(always)]
    fn known_method(&self, receiver: &Value, attribute: u32) -> Option<&'static Native> {
        let (class, native) = self.program.methods[attribute as usize].get()?;
        (class == receiver.class()).then_some(native)
    }

    /// The native behind `receiver.name`, if that is a plain method.
    #[inline(always)]
    fn find_method(&self, receiver: &Value, attribute: u32) -> Option<&'static Native> {
        match has_own_names(receiver) {
            true => None,
            false => self.learn_method(receiver, attribute),
        }
    }

    #[inline(never)]
    fn learn_method(&self, receiver: &Value, attribute: u32) -> Option<&'static Native> {
        let class = receiver.class();
        let (Member::Method, native, _) = find_member(class, self.attribute_name(attribute))?
        else {
            return None;
        };
        // A named tuple has the class of a plain one, and may have a field of this name. So may a
        // program's exception.
        if !matches!(receiver, Value::Tuple(_) | Value::Exception(_)) {
            self.program.methods[attribute as usize].set(Some((class, native)));
        }
        Some(native)
    }

    /// What `receiver.name(...)` calls if that is no native method, and whether it takes the receiver.
    #[inline(always)]
    fn other_method(&mut self, receiver: &Value, attribute: u32) -> Result<(Value, bool)> {
        if has_own_names(receiver)
            && let Some(function) = lookup::method(receiver, self.attribute_key(attribute))
        {
            return Ok((Value::Function(function), true));
        }
        Ok((self.read_attribute(receiver, attribute)?, false))
    }

    #[inline(always)]
    pub(super) fn check_method(
        &mut self,
        frame: &mut Frame,
        receiver: Source,
        attribute: u32,
        found: Register,
    ) -> Result<()> {
        match self.known_method(frame.get(receiver), attribute) {
            Some(_) => Ok(()),
            None => self.keep_method(frame, receiver, attribute, found),
        }
    }

    /// Reading it may run a property, which must happen once, and before the arguments.
    #[inline(never)]
    fn keep_method(
        &mut self,
        frame: &mut Frame,
        receiver: Source,
        attribute: u32,
        found: Register,
    ) -> Result<()> {
        if self.find_method(frame.get(receiver), attribute).is_some() {
            return Ok(());
        }
        let (callee, takes_receiver) = self.other_method(frame.get(receiver), attribute)?;
        frame.set(found, callee);
        frame.set(found + 1, takes_receiver.into());
        Ok(())
    }

    #[inline(always)]
    pub(super) fn call_attribute(
        &mut self,
        frame: &mut Frame,
        is_checked: bool,
        attribute: u32,
        call: &Call,
    ) -> Result<()> {
        let receiver = frame.get(frame.code.operands[call.args.start as usize]);
        match self.known_method(receiver, attribute) {
            Some(native) => self.call_native(frame, native, call),
            None => self.call_other_method(frame, is_checked, attribute, call),
        }
    }

    #[inline(never)]
    fn call_other_method(
        &mut self,
        frame: &mut Frame,
        is_checked: bool,
        attribute: u32,
        call: &Call,
    ) -> Result<()> {
        let (operands, first) = (&frame.code.operands, call.args.start as usize);
        if let Some(native) = self.find_method(frame.get(operands[first]), attribute) {
            return self.call_native(frame, native, call);
        }
        let (callee, takes_receiver) = if is_checked {
            let found = operands[first - 1];
            (frame.take(found), frame.get(Source(found.0 + 1)).truth())
        } else {
            self.other_method(frame.get(operands[first]), attribute)?
        };
        match callee {
            Value::Function(function) if takes_receiver => {
                self.call_function(frame, function, call)
            }
            callee => self.call_other(frame, callee, call, 1),
        }
    }

    pub(super) fn call_spread(
        &mut self,
        frame: &mut Frame,
        callee: Callee,
        args: Source,
        keywords: Source,
    ) -> Result<Value> {
        let (args, keywords) = (frame.take(args), frame.take(keywords));
        let Some(positional) = args.try_iter()? else {
            let problem = format!(
                "argument after * must be an iterable, not {}",
                args.type_name()
            );
            return Err(self.bad_call(frame, callee, &problem));
        };
        let (mut values, mut names) = (positional.collect(self)?, Vec::new());
        if let Value::Dict(keywords) = &keywords {
            for (name, value) in keywords.borrow().iter() {
                let Some(name) = name.as_text() else {
                    return Err(Error::type_error("keywords must be strings"));
                };
                names.push(name.clone());
                values.push(value.clone());
            }
        }
        let args = Args {
            values: &values,
            names: &names,
        };
        match callee {
            Callee::Value(callee) => self.call_with(frame.get(callee), args),
            Callee::Tool(tool) => session::call_tool(self, tool as usize, args),
        }
    }

    pub(super) fn merge_keywords(
        &mut self,
        frame: &Frame,
        dict: Register,
        from: Source,
        callee: Callee,
    ) -> Result<()> {
        let (Value::Dict(dict), from) = (frame.get(Source(dict)), frame.get(from)) else {
            unreachable!("keywords are gathered in a dict");
        };
        let Some(entries) = self.entries(from)? else {
            let problem = format!(
                "argument after ** must be a mapping, not {}",
                from.type_name()
            );
            return Err(self.bad_call(frame, callee, &problem));
        };
        for (name, value) in entries {
            if dict.borrow_mut().insert(name.clone(), value)?.is_some() {
                let problem = format!(
                    "got multiple values for keyword argument '{}'",
                    name.to_str()?
                );
                return Err(self.bad_call(frame, callee, &problem));
            }
        }
        Ok(())
    }

    #[cold]
    fn bad_call(&self, frame: &Frame, callee: Callee, problem: &str) -> Error {
        let name = match callee {
            Callee::Tool(tool) => format!("{}()", self.tools[tool as usize].name()),
            Callee::Value(callee) => match frame.get(callee) {
                Value::Function(function) => format!("__main__.{}()", function.name),
                Value::Builtin(native) => format!("{}()", native.name),
                Value::Type(class) => format!("{}()", class.full_name()),
                Value::Method(method) => {
                    format!("{}.{}()", method.owner.short_name(), method.native.name)
                }
                other if let Some(class) = other.downcast::<Class>() => {
                    format!("__main__.{}()", class.qualified)
                }
                other => other
                    .to_str()
                    .map_or_else(|_| other.type_name().to_owned(), |text| text.to_string()),
            },
        };
        Error::type_error(format!("{name} {problem}"))
    }
}
