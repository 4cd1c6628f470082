//! [`CsvDialect`]: the characters and the quoting that a `reader` or a `writer` uses.

use crate::runtime::prelude::*;

static DIALECT: Type = Type {
    getters: natives! {
        "delimiter" => (|it: &CsvDialect| it.delimiter)(self),
        "quotechar" => (|it: &CsvDialect| it.quote)(self),
        "escapechar" => (|it: &CsvDialect| it.escape)(self),
        "doublequote" => (|it: &CsvDialect| it.doubles_quotes)(self),
        "skipinitialspace" => (|it: &CsvDialect| it.skips_space)(self),
        "strict" => (|it: &CsvDialect| it.is_strict)(self),
        "lineterminator" => (|it: &CsvDialect| it.terminator.clone())(self),
        "quoting" => (|it: &CsvDialect| it.quoting as i64)(self),
    },
    ..Type::named("_csv.Dialect")
};

/// The `QUOTE_` constants, in the order of their values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quoting {
    Minimal,
    All,
    NonNumeric,
    None,
    Strings,
    NotNull,
}

impl Quoting {
    fn from_value(value: &Value) -> Result<Quoting> {
        let Value::Int(number) = value else {
            return Err(Error::type_error("\"quoting\" must be an integer"));
        };
        let all = [
            Self::Minimal,
            Self::All,
            Self::NonNumeric,
            Self::None,
            Self::Strings,
            Self::NotNull,
        ];
        all.into_iter()
            .find(|it| *it as i64 == *number)
            .ok_or_else(|| Error::type_error("bad \"quoting\" value"))
    }

    /// Whether an empty field without quotes stands for `None`.
    pub fn has_null(self) -> bool {
        matches!(self, Quoting::Strings | Quoting::NotNull)
    }
}

#[derive(Clone)]
pub(super) struct CsvDialect {
    pub delimiter: char,
    pub quote: Option<char>,
    pub escape: Option<char>,
    pub doubles_quotes: bool,
    pub skips_space: bool,
    pub is_strict: bool,
    pub terminator: Str,
    pub quoting: Quoting,
}

/// `csv.excel`.
impl Default for CsvDialect {
    fn default() -> CsvDialect {
        CsvDialect {
            delimiter: ',',
            quote: Some('"'),
            escape: None,
            doubles_quotes: true,
            skips_space: false,
            is_strict: false,
            terminator: "\r\n".into(),
            quoting: Quoting::Minimal,
        }
    }
}

impl CsvDialect {
    pub fn excel_tab() -> CsvDialect {
        CsvDialect {
            delimiter: '\t',
            ..CsvDialect::default()
        }
    }

    pub fn unix() -> CsvDialect {
        CsvDialect {
            terminator: "\n".into(),
            quoting: Quoting::All,
            ..CsvDialect::default()
        }
    }

    /// The dialect that `base` is or names, changed by `options`.
    pub fn new(vm: &mut Vm, base: Option<&Value>, options: Keywords) -> Result<CsvDialect> {
        let base = match base {
            Some(name @ Value::Str(_)) => Some(super::get_dialect(vm, name)?),
            other => other.and_then(Value::downcast).cloned(),
        };
        let has_quoting =
            base.is_some() || options.iter().any(|(name, _)| name.as_str() == "quoting");
        let mut dialect = base.unwrap_or_default();
        options
            .iter()
            .try_for_each(|(name, value)| dialect.set(name, value))?;
        if dialect.quote.is_none() && dialect.quoting != Quoting::None {
            if has_quoting {
                return Err(Error::type_error(
                    "quotechar must be set if quoting enabled",
                ));
            }
            dialect.quoting = Quoting::None;
        }
        dialect.check()?;
        Ok(dialect)
    }

    fn set(&mut self, name: &str, value: &Value) -> Result<()> {
        let optional = || {
            (!value.is_none())
                .then(|| character(name, value, "string or None"))
                .transpose()
        };
        match (name, value) {
            ("delimiter", _) => self.delimiter = character(name, value, "string")?,
            ("quotechar", _) => self.quote = optional()?,
            ("escapechar", _) => self.escape = optional()?,
            ("doublequote", _) => self.doubles_quotes = value.truth(),
            ("skipinitialspace", _) => self.skips_space = value.truth(),
            ("strict", _) => self.is_strict = value.truth(),
            ("quoting", _) => self.quoting = Quoting::from_value(value)?,
            ("lineterminator", Value::Str(text)) => self.terminator = text.clone(),
            ("lineterminator", Value::None) => {
                return Err(Error::type_error("lineterminator must be set"));
            }
            ("lineterminator", _) => {
                return Err(Error::type_error("\"lineterminator\" must be a string"));
            }
            _ => {
                return Err(Error::type_error(format!(
                    "this function got an unexpected keyword argument '{name}'"
                )));
            }
        }
        Ok(())
    }

    /// Refuses settings whose characters could not be told apart.
    fn check(&self) -> Result<()> {
        let bad = |what: &str| Err(Error::value_error(format!("bad {what} value")));
        let roles = [
            ("delimiter", Some(self.delimiter)),
            ("escapechar", self.escape),
            ("quotechar", self.quote),
        ];
        let roles: Vec<(&str, char)> = roles
            .into_iter()
            .filter_map(|(name, c)| Some((name, c?)))
            .collect();
        for &(name, c) in &roles {
            if matches!(c, '\r' | '\n') || c == ' ' && self.skips_space && name != "delimiter" {
                return bad(name);
            }
            if self.terminator.contains(c) {
                return bad(&format!("{name} or lineterminator"));
            }
        }
        for (at, (name, c)) in roles.iter().enumerate() {
            if let Some((other, _)) = roles[at + 1..].iter().find(|other| other.1 == *c) {
                return bad(&format!("{name} or {other}"));
            }
        }
        Ok(())
    }
}

fn character(name: &str, value: &Value, expected: &str) -> Result<char> {
    let Some(text) = value.as_str() else {
        return Err(Error::type_error(format!(
            "\"{name}\" must be {expected}, not {}",
            value.type_name()
        )));
    };
    text.parse()
        .map_err(|_| Error::type_error(format!("\"{name}\" must be a 1-character string")))
}

impl Instance for CsvDialect {
    const NAME: &'static str = "Dialect";
}

impl Object for CsvDialect {
    fn class(&self) -> &'static Type {
        &DIALECT
    }

    /// In CPython `csv.excel` is a class, and serves as a dialect whether or not it is called.
    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, _: &mut Vm, this: &Value, _: Args) -> Result<Value> {
        Ok(this.clone())
    }

    fn duplicate(&self, _: &mut Vm, this: &Value, _: &mut Copier) -> Result<Value> {
        Ok(this.clone())
    }
}
