//! Matches a call's arguments to the parameters of a function of the program, with CPython's
//! errors.

use std::borrow::Cow;

use crate::runtime::code::Parameters;
use crate::runtime::native::unexpected_keyword;
use crate::runtime::prelude::*;

/// One function, as a call sees it.
pub struct Binding<'a> {
    pub name: &'a Str,
    /// One for each of `Parameters::defaulted`.
    pub defaults: &'a [Value],
    pub parameters: &'a Parameters,
    pub names: &'a [Str],
}

impl Vm<'_> {
    /// Puts a call's arguments in the function's registers. The last of `values` are for
    /// `keywords`.
    #[inline(always)]
    pub(super) fn bind(
        &self,
        function: &Function,
        parameters: &Parameters,
        registers: &mut [Value],
        mut values: impl ExactSizeIterator<Item = Value>,
        keywords: &[Str],
    ) -> Result<()> {
        let given = values.len();
        let names = || &self.program.names[parameters.names as usize][..];
        if !are_in_place(parameters, names, given, keywords) {
            return self.bind_by_name(function, parameters, registers, values, keywords);
        }
        for register in &mut registers[..given] {
            let Some(value) = values.next() else { break };
            register.fill(value);
        }
        if let omitted @ 1.. = parameters.count - given {
            let defaults = &function.defaults[function.defaults.len() - omitted..];
            for (register, default) in registers[given..].iter_mut().zip(defaults) {
                register.fill(default.clone());
            }
        }
        Ok(())
    }

    /// [`Vm::bind`], unless the arguments [`are_in_place`].
    #[inline(never)]
    fn bind_by_name(
        &self,
        function: &Function,
        parameters: &Parameters,
        registers: &mut [Value],
        mut values: impl ExactSizeIterator<Item = Value>,
        keywords: &[Str],
    ) -> Result<()> {
        let given = values.len() - keywords.len();
        for register in &mut registers[..given.min(parameters.positional)] {
            register.fill(values.next().unwrap_or_default());
        }
        let names = &self.program.names[parameters.names as usize][..];
        let binding = || Binding {
            name: &function.name,
            defaults: &function.defaults,
            parameters,
            names,
        };
        if given > parameters.positional || parameters.has_rest || parameters.has_keyword_rest {
            return binding().bind_others(registers, given, values, keywords);
        }
        for keyword in keywords {
            // Nearly always it names a later parameter, by the same literal.
            let mut position = given.max(parameters.positional_only);
            while names.get(position).is_some_and(|name| !name.is(keyword)) {
                position += 1;
            }
            if position == names.len() || !is_missing(&registers[position]) {
                position = binding().free_position(keyword, registers, keywords)?;
            }
            registers[position].fill(values.next().unwrap_or_default());
        }
        if given + keywords.len() == parameters.count {
            return Ok(());
        }
        binding().apply_defaults(registers)
    }
}

/// Whether each of the `given` arguments, by keyword or not, stands in its parameter's position, and
/// the parameters after them have defaults. That is so of most calls.
#[inline(always)]
fn are_in_place<'a>(
    parameters: &Parameters,
    names: impl FnOnce() -> &'a [Str],
    given: usize,
    keywords: &[Str],
) -> bool {
    let first = given - keywords.len();
    parameters.count == parameters.positional
        && parameters.count.wrapping_sub(given) <= parameters.defaulted.len()
        && (keywords.is_empty()
            || first >= parameters.positional_only
                && keywords.iter().zip(&names()[first..]).all(|(a, b)| a.is(b)))
}

impl Binding<'_> {
    /// A value for each parameter, for a function that has no frame. The last may be left to their
    /// defaults.
    pub fn arguments<'v>(&self, args: Args<'v>) -> Result<Cow<'v, [Value]>> {
        if are_in_place(
            self.parameters,
            || self.names,
            args.values.len(),
            args.names,
        ) {
            return Ok(args.values.into());
        }
        let given = args.positional().len();
        let (first, rest) = args.values.split_at(given.min(self.parameters.positional));
        let mut values = super::frame::unbound(self.names.len());
        for (value, argument) in values.iter_mut().zip(first) {
            value.fill(argument.clone());
        }
        self.bind_others(&mut values, given, rest.iter().cloned(), args.names)?;
        Ok(values.into())
    }

    /// The positions of the parameters that can only be given by name.
    fn keyword_only(&self) -> std::ops::Range<usize> {
        let it = self.parameters;
        it.positional + usize::from(it.has_rest)
            ..self.names.len() - usize::from(it.has_keyword_rest)
    }

    /// The positions of the parameters that can be given by name.
    fn nameable(&self) -> impl Iterator<Item = usize> + use<> {
        (self.parameters.positional_only..self.parameters.positional).chain(self.keyword_only())
    }

    #[inline(always)]
    fn position_of(&self, keyword: &Str) -> Option<usize> {
        let position = self.names.iter().position(|name| name == keyword)?;
        let is_ordinary =
            (self.parameters.positional_only..self.parameters.positional).contains(&position);
        (is_ordinary || self.keyword_only().contains(&position)).then_some(position)
    }

    /// The position of the keyword's parameter, which must have no value yet.
    #[inline(never)]
    fn free_position(&self, keyword: &Str, registers: &[Value], keywords: &[Str]) -> Result<usize> {
        match self.position_of(keyword) {
            Some(position) if is_missing(&registers[position]) => Ok(position),
            position => Err(self.refused(keyword, position, keywords)),
        }
    }

    /// `values` are those that found no positional parameter, of `given` in all, and then those of
    /// the keywords.
    #[inline(never)]
    fn bind_others(
        &self,
        registers: &mut [Value],
        given: usize,
        mut values: impl Iterator<Item = Value>,
        keywords: &[Str],
    ) -> Result<()> {
        let it = self.parameters;
        let extra = given.saturating_sub(it.positional);
        if it.has_rest || extra > 0 {
            let rest: Tuple = values.by_ref().take(extra).collect();
            if it.has_rest {
                registers[it.positional] = rest.into();
            }
        }
        let more = it.has_keyword_rest.then(Dict::new);
        for (keyword, value) in keywords.iter().zip(values) {
            match (self.position_of(keyword), &more) {
                (Some(position), _) if is_missing(&registers[position]) => {
                    registers[position].fill(value)
                }
                (None, Some(more)) => more.insert(keyword, value)?,
                (position, _) => return Err(self.refused(keyword, position, keywords)),
            }
        }
        if extra > 0 && !it.has_rest {
            return Err(self.too_many(given, registers));
        }
        if let Some(more) = more {
            registers[self.names.len() - 1] = more.into();
        }
        self.apply_defaults(registers)
    }

    #[inline(always)]
    fn apply_defaults(&self, registers: &mut [Value]) -> Result<()> {
        for (&position, default) in self.parameters.defaulted.iter().zip(self.defaults) {
            if is_missing(&registers[position]) {
                registers[position].fill(default.clone());
            }
        }
        if registers[..self.names.len()].iter().any(is_missing) {
            Err(self.missing(registers))
        } else {
            Ok(())
        }
    }

    #[cold]
    fn error(&self, problem: String) -> Error {
        Error::type_error(format!("{}() {problem}", self.name))
    }

    /// A keyword whose parameter, at `position`, has a value already or does not exist.
    #[cold]
    fn refused(&self, keyword: &str, position: Option<usize>, keywords: &[Str]) -> Error {
        if position.is_some() {
            return self.error(format!("got multiple values for argument '{keyword}'"));
        }
        let misused: Vec<&str> = (self.names[..self.parameters.positional_only].iter())
            .filter(|name| keywords.contains(name))
            .map(Str::as_str)
            .collect();
        if !misused.is_empty() {
            let names = misused.join(", ");
            return self.error(format!(
                "got some positional-only arguments passed as keyword arguments: '{names}'"
            ));
        }
        self.error(unexpected_keyword(
            keyword,
            self.nameable()
                .map(|position| self.names[position].as_str()),
        ))
    }

    #[cold]
    fn too_many(&self, given: usize, registers: &[Value]) -> Error {
        let most = self.parameters.positional;
        let takes = match self
            .parameters
            .defaulted
            .iter()
            .filter(|&&position| position < most)
            .count()
        {
            0 => counted(most, "positional argument"),
            optional => format!("from {} to {most} positional arguments", most - optional),
        };
        let given = match registers[self.keyword_only()]
            .iter()
            .filter(|value| !is_missing(value))
            .count()
        {
            0 if given == 1 => "1 was".to_owned(),
            0 => format!("{given} were"),
            named => {
                format!(
                    "{} (and {}) were",
                    counted(given, "positional argument"),
                    counted(named, "keyword-only argument")
                )
            }
        };
        self.error(format!("takes {takes} but {given} given"))
    }

    #[cold]
    fn missing(&self, registers: &[Value]) -> Error {
        let (kind, positions) = match registers[..self.parameters.positional]
            .iter()
            .any(is_missing)
        {
            true => (
                "required positional argument",
                0..self.parameters.positional,
            ),
            false => ("required keyword-only argument", self.keyword_only()),
        };
        let names: Vec<String> = positions
            .filter(|&at| is_missing(&registers[at]))
            .map(|at| format!("'{}'", self.names[at]))
            .collect();
        let list = match &names[..] {
            [before @ .., last] if before.len() > 1 => format!("{}, and {last}", before.join(", ")),
            _ => names.join(" and "),
        };
        self.error(format!("missing {}: {list}", counted(names.len(), kind)))
    }
}

#[inline(always)]
fn is_missing(value: &Value) -> bool {
    matches!(value, Value::Unbound)
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
