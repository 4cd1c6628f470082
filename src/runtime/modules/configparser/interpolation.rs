//! [`Interpolation`]: `%(name)s` and `${section:name}` in values.

use super::errors;
use super::parser::Parser;
use super::values::Scope;
use crate::runtime::prelude::*;

/// How many references may lead from one to the next.
pub const MAX_DEPTH: i64 = 10;

pub static PLAIN: Type = Type {
    module: Some("configparser"),
    constructor: Some(native!("Interpolation" => (|| Interpolation::Plain)())),
    ..Type::named("Interpolation")
};
pub static BASIC: Type = Type {
    module: Some("configparser"),
    constructor: Some(native!("BasicInterpolation" => (|| Interpolation::Basic)())),
    ..Type::extending("BasicInterpolation", &PLAIN)
};
pub static EXTENDED: Type = Type {
    module: Some("configparser"),
    constructor: Some(native!("ExtendedInterpolation" => (|| Interpolation::Extended)())),
    ..Type::extending("ExtendedInterpolation", &PLAIN)
};

#[derive(Clone, Copy, PartialEq)]
pub enum Interpolation {
    Plain,
    Basic,
    Extended,
}

/// How a reference is written.
#[derive(Clone, Copy)]
struct Syntax {
    sign: char,
    opener: char,
    closer: char,
    suffix: &'static str,
}

impl Syntax {
    /// The name in the reference that starts a text, and what follows it.
    fn reference(self, text: &str) -> Option<(&str, &str)> {
        let inside = text.strip_prefix(self.sign)?.strip_prefix(self.opener)?;
        let (name, rest) = inside.split_once(self.closer)?;
        Some((name, rest.strip_prefix(self.suffix)?)).filter(|_| !name.is_empty())
    }
}

impl Interpolation {
    fn syntax(self) -> Option<Syntax> {
        match self {
            Interpolation::Plain => None,
            Interpolation::Basic => Some(Syntax {
                sign: '%',
                opener: '(',
                closer: ')',
                suffix: "s",
            }),
            Interpolation::Extended => Some(Syntax {
                sign: '$',
                opener: '{',
                closer: '}',
                suffix: "",
            }),
        }
    }

    /// Whether a stored value may read as something else.
    pub fn affects(self, value: &Value) -> bool {
        self.syntax()
            .zip(value.as_str())
            .is_some_and(|(syntax, text)| text.contains(syntax.sign))
    }

    /// Refuses to store a value that could not be read.
    pub fn check(self, value: &Value) -> Result<()> {
        let Some(syntax) = self.syntax().filter(|_| value.truth()) else {
            return Ok(());
        };
        let text = value
            .as_str()
            .ok_or_else(|| super::lacks(value, "replace"))?;
        meter::charge(text.len() / 8)?;
        let text = text.replace(&String::from_iter([syntax.sign; 2]), "");
        // The position that CPython reports counts neither escapes nor references.
        let (mut rest, mut position) = (&*text, 0);
        while let Some(at) = rest.find(syntax.sign) {
            position += rest[..at].chars().count();
            let Some((_, after)) = syntax.reference(&rest[at..]) else {
                let value = value.repr()?;
                return Err(Error::value_error(format!(
                    "invalid interpolation syntax in {value} at position {position}"
                )));
            };
            rest = after;
        }
        Ok(())
    }
}

/// The value that an option of the scope stores, with its references replaced.
pub fn expand(
    vm: &mut Vm,
    parser: &Parser,
    scope: &Scope,
    option: &Value,
    stored: Value,
) -> Result<Value> {
    let Some(syntax) = parser.interpolation.syntax().filter(|_| !stored.is_none()) else {
        return Ok(stored);
    };
    let mut expansion = Expansion {
        parser,
        syntax,
        out: String::new(),
    };
    expansion.add(vm, scope, option, &stored, 1)?;
    Ok(expansion.out.into())
}

struct Expansion<'a> {
    parser: &'a Parser,
    syntax: Syntax,
    out: String,
}

impl Expansion<'_> {
    fn add(
        &mut self,
        vm: &mut Vm,
        scope: &Scope,
        option: &Value,
        value: &Value,
        depth: i64,
    ) -> Result<()> {
        let Syntax { sign, opener, .. } = self.syntax;
        let mut rest = value.as_str().ok_or_else(|| {
            Error::type_error(format!(
                "argument of type '{}' is not iterable",
                value.type_name()
            ))
        })?;
        meter::charge(4 + rest.len() / 16)?;
        let fault = Fault {
            scope,
            option,
            value,
        };
        if depth > MAX_DEPTH && rest.contains(sign) {
            return Err(fault.too_deep()?.into());
        }
        loop {
            let text;
            (text, rest) = rest.split_at(rest.find(sign).unwrap_or(rest.len()));
            meter::reserve(2 * (self.out.len() + text.len()))?;
            self.out.push_str(text);
            let shown = |text: &str| Value::from(text).repr();
            let (name, after) = match (rest.chars().nth(1), self.syntax.reference(rest)) {
                _ if rest.is_empty() => return Ok(()),
                (_, Some(reference)) => reference,
                (Some(next), _) if next == sign => {
                    self.out.push(sign);
                    rest = &rest[2..];
                    continue;
                }
                (Some(next), _) if next == opener => {
                    return Err(fault.syntax(format!(
                        "bad interpolation variable reference {}",
                        shown(rest)?
                    )));
                }
                _ => {
                    let found = shown(rest)?;
                    return Err(fault.syntax(format!(
                        "'{sign}' must be followed by '{sign}' or '{opener}', found: {found}"
                    )));
                }
            };
            if self.parser.interpolation == Interpolation::Basic {
                let name = self.parser.key(vm, &name.into())?;
                match scope.get(&name)? {
                    Some(found) => self.add(vm, scope, option, &found, depth + 1)?,
                    None => return Err(fault.missing(&name)?.into()),
                }
            } else if name.matches(':').count() > 1 {
                return Err(fault.syntax(format!("More than one ':' found: {}", shown(after)?)));
            } else {
                self.add_extended(vm, fault, name, depth)?;
            }
            rest = after;
        }
    }

    /// What the value refers to is looked up in its own section, without the caller's `vars`.
    fn add_extended(&mut self, vm: &mut Vm, fault: Fault, path: &str, depth: i64) -> Result<()> {
        let (section, name) = match path.split_once(':') {
            Some((section, name)) => (section.into(), name),
            None => (fault.scope.section.clone(), path),
        };
        let (home, name) = (
            self.parser.scope(&section)?,
            self.parser.key(vm, &name.into())?,
        );
        let searched = if path.contains(':') {
            home.as_ref()
        } else {
            Some(fault.scope)
        };
        match (
            searched
                .map(|scope| scope.get(&name))
                .transpose()?
                .flatten(),
            &home,
        ) {
            (Some(Value::None), _) => Ok(()),
            (Some(found), Some(home)) => self.add(vm, home, &name, &found, depth + 1),
            _ => Err(fault.missing(&path.into())?.into()),
        }
    }
}

/// What an error says of the option that is being expanded.
#[derive(Clone, Copy)]
struct Fault<'a> {
    scope: &'a Scope,
    option: &'a Value,
    value: &'a Value,
}

impl Fault<'_> {
    fn syntax(self, message: String) -> Error {
        errors::bad_reference(self.option, &self.scope.section, &message).into()
    }

    fn stored(self) -> Result<Value> {
        Ok(self
            .scope
            .stored(self.option)?
            .unwrap_or_else(|| self.value.clone()))
    }

    fn too_deep(self) -> Result<Exception> {
        errors::too_deep(self.option, &self.scope.section, &self.stored()?)
    }

    fn missing(self, name: &Value) -> Result<Exception> {
        errors::missing(self.option, &self.scope.section, &self.stored()?, name)
    }
}

impl Instance for Interpolation {
    const NAME: &'static str = "Interpolation";
}

impl Object for Interpolation {
    fn class(&self) -> &'static Type {
        match self {
            Interpolation::Plain => &PLAIN,
            Interpolation::Basic => &BASIC,
            Interpolation::Extended => &EXTENDED,
        }
    }
}
