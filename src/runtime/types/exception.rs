//! The behaviour of exceptions: their construction, attributes and messages. The classes are in
//! `exc`.

use super::classes::generated;
use super::classes::lookup::{self, Holder};
use super::codecs;
use crate::runtime::modules::configparser;
use crate::runtime::prelude::*;

pub const METHODS: &[Native] = natives! { add_note(self, note, /) };

pub const ATTRIBUTES: &[&str] = &[
    "args",
    "code",
    "encoding",
    "end",
    "end_lineno",
    "end_offset",
    "errno",
    "filename",
    "filename2",
    "lineno",
    "msg",
    "name",
    "obj",
    "object",
    "offset",
    "path",
    "reason",
    "start",
    "strerror",
    "text",
    "value",
];

const UNICODE_FIELDS: [&str; 5] = ["encoding", "object", "start", "end", "reason"];
const SYNTAX_FIELDS: [&str; 6] = [
    "filename",
    "lineno",
    "offset",
    "text",
    "end_lineno",
    "end_offset",
];

fn add_note(exception: &Exception, note: &Value) -> Result<()> {
    let Some(note) = note.as_str() else {
        return Err(Error::type_error(format!(
            "note must be a str, not '{}'",
            note.type_name()
        )));
    };
    exception.add_note(note)
}

/// `__init__`: it makes the built-in exception, and takes over its arguments and attributes.
pub const INITIALIZER: Native = Native {
    name: "__init__",
    run: |vm, args| {
        let [Value::Exception(this), ..] = args.positional() else {
            return Err(Error::type_error("__init__() needs an exception"));
        };
        let (values, names) = (&args.values[1..], args.names);
        let made = match &this.kind().constructor {
            Some(constructor) => (constructor.run)(vm, Args { values, names })?,
            None => new(this.kind(), this.class_name(), Args { values, names })?.into(),
        };
        if let Value::Exception(made) = made {
            this.state_mut().args = Some(made.args());
            for (name, value) in made.state().attributes.entries() {
                this.set_attribute(&name, value);
            }
        }
        Ok(Value::None)
    },
};

/// `class(*args)`. `shown` is its name in errors.
pub fn new(class: &'static Type, shown: &str, args: Args) -> Result<Exception> {
    let is = |base| class.is_subtype(base);
    let keywords: &[&str] = match () {
        () if is(&exc::IMPORT_ERROR) => &["name", "path"],
        () if is(&exc::NAME_ERROR) => &["name"],
        () if is(&exc::ATTRIBUTE_ERROR) => &["name", "obj"],
        () => &[],
    };
    if let Some(name) = args
        .names
        .iter()
        .find(|name| !keywords.contains(&name.as_str()))
    {
        return Err(Error::type_error(match keywords {
            [] => format!("{shown}() takes no keyword arguments"),
            _ => format!(
                "{}() got an unexpected keyword argument '{name}'",
                class.name
            ),
        }));
    }
    let exception = match args.positional() {
        values @ [_, _, ..] if is(&exc::OS_ERROR) && values.len() <= 5 => {
            new_os_error(class, values)
        }
        values if has_unicode_fields(class) && values.len() != UNICODE_FIELDS.len() => {
            return Err(wrong_count("exactly 5", values.len()));
        }
        [_, Value::Tuple(place)] if is(&exc::SYNTAX_ERROR) && !(4..=6).contains(&place.len()) => {
            return Err(wrong_count(
                if place.len() < 4 {
                    "at least 4"
                } else {
                    "at most 6"
                },
                place.len(),
            ));
        }
        values => Exception::new(class, values),
    };
    Ok(args.keywords().fold(exception, |exception, (name, value)| {
        exception.with(name, value)
    }))
}

fn wrong_count(expected: &str, given: usize) -> Error {
    Error::type_error(format!(
        "function takes {expected} arguments ({given} given)"
    ))
}

fn has_unicode_fields(class: &Type) -> bool {
    class == &exc::UNICODE_ENCODE_ERROR || class == &exc::UNICODE_DECODE_ERROR
}

/// `OSError(errno, strerror, filename, winerror, filename2)`, where the number may pick a subclass.
fn new_os_error(class: &'static Type, values: &[Value]) -> Exception {
    let class = match values[0].as_int().filter(|_| class == &exc::OS_ERROR) {
        Some(1 | 13) => &exc::PERMISSION_ERROR,
        Some(2) => &exc::FILE_NOT_FOUND_ERROR,
        Some(3) => &exc::PROCESS_LOOKUP_ERROR,
        Some(4) => &exc::INTERRUPTED_ERROR,
        Some(10) => &exc::CHILD_PROCESS_ERROR,
        Some(11 | 114 | 115) => &exc::BLOCKING_IO_ERROR,
        Some(17) => &exc::FILE_EXISTS_ERROR,
        Some(20) => &exc::NOT_A_DIRECTORY_ERROR,
        Some(21) => &exc::IS_A_DIRECTORY_ERROR,
        Some(32 | 108) => &exc::BROKEN_PIPE_ERROR,
        Some(103) => &exc::CONNECTION_ABORTED_ERROR,
        Some(104) => &exc::CONNECTION_RESET_ERROR,
        Some(110) => &exc::TIMEOUT_ERROR,
        Some(111) => &exc::CONNECTION_REFUSED_ERROR,
        _ => class,
    };
    let filename = values.get(2).filter(|filename| !filename.is_none());
    Exception::new(
        class,
        if filename.is_some() {
            &values[..2]
        } else {
            values
        },
    )
    .with("errno", &values[0])
    .with("strerror", &values[1])
    .with("filename", filename)
    .with("filename2", filename.and(values.get(4)))
}

impl Exception {
    /// An attribute that was set, or else one that the class derives from the arguments.
    pub fn field(&self, name: &str) -> Option<Value> {
        self.own_attribute(name)
            .or_else(|| self.derived_field(name))
    }

    fn derived_field(&self, name: &str) -> Option<Value> {
        let args = self.args();
        let is = |base| self.kind().is_subtype(base);
        let position = |fields: &[&str]| fields.iter().position(|field| *field == name);
        let value = match name {
            "args" => return Some(args.into()),
            "code" if is(&exc::SYSTEM_EXIT) && args.len() > 1 => return Some(args.into()),
            "code" if is(&exc::SYSTEM_EXIT) => args.first(),
            "value" if is(&exc::STOP_ITERATION) => args.first(),
            "msg" if is(&exc::SYNTAX_ERROR) || is(&exc::IMPORT_ERROR) => args.first(),
            "name" | "path" if is(&exc::IMPORT_ERROR) => None,
            "name" if is(&exc::NAME_ERROR) || is(&exc::ATTRIBUTE_ERROR) => None,
            "obj" if is(&exc::ATTRIBUTE_ERROR) => None,
            "errno" | "strerror" | "filename" | "filename2" if is(&exc::OS_ERROR) => None,
            _ if has_unicode_fields(self.kind()) => args.get(position(&UNICODE_FIELDS)?),
            _ if is(&exc::SYNTAX_ERROR) => {
                let position = position(&SYNTAX_FIELDS)?;
                args.get(1)
                    .and_then(Value::as_tuple)
                    .and_then(|details| details.get(position))
            }
            _ => return None,
        };
        Some(value.into())
    }

    fn given_field(&self, name: &str) -> Option<Value> {
        self.field(name).filter(|value| !value.is_none())
    }

    fn display_os_error(&self, out: &mut Repr) -> Result<()> {
        let [errno, strerror] =
            ["errno", "strerror"].map(|name| self.field(name).unwrap_or_default().to_str());
        write!(out, "[Errno {}] {}", errno?, strerror?);
        for (separator, name) in [(": ", "filename"), (" -> ", "filename2")] {
            let Some(filename) = self.given_field(name) else {
                break;
            };
            out.push(separator);
            out.value(&filename)?;
        }
        Ok(())
    }

    fn display_syntax_error(&self, out: &mut Repr) -> Result<()> {
        out.display(&self.field("msg").unwrap_or_default())?;
        let filename = self.field("filename").unwrap_or_default();
        let basename = filename.as_str().and_then(|path| path.rsplit('/').next());
        match (
            basename,
            self.field("lineno").and_then(|line| line.as_int()),
        ) {
            (Some(name), Some(line)) => write!(out, " ({name}, line {line})"),
            (Some(name), None) => write!(out, " ({name})"),
            (None, Some(line)) => write!(out, " (line {line})"),
            (None, None) => {}
        }
        Ok(())
    }
}

impl Object for Exception {
    fn class(&self) -> &'static Type {
        self.kind()
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        if let Some(message) = configparser::message(self) {
            return out.display(&message);
        }
        if generated::repr(Holder::Exception(self), out)? {
            return Ok(());
        }
        write!(out, "{}(", self.class_name());
        out.items(self.args().iter())?;
        out.push(")");
        Ok(())
    }

    fn display(&self, out: &mut Repr) -> Result<()> {
        let args = self.args();
        let is = |base| self.kind().is_subtype(base);
        match &args[..] {
            _ if is(&exc::OS_ERROR) && self.own_attribute("strerror").is_some() => {
                self.display_os_error(out)
            }
            _ if is(&exc::SYNTAX_ERROR) => self.display_syntax_error(out),
            _ if configparser::message(self).is_some() => self.repr(out),
            [] => Ok(()),
            [key] if is(&exc::KEY_ERROR) => out.value(key),
            [message] => out.display(message),
            _ => match codecs::error_message(
                self.kind(),
                &UNICODE_FIELDS.map(|name| self.field(name).into()),
            ) {
                Some(message) => out.display(&message.into()),
                None => out.value(&args.into()),
            },
        }
    }

    fn hash_code(&self) -> Result<Option<i64>> {
        generated::hash(Holder::Exception(self))
    }

    fn compare(&self, op: Comparison, other: &Value) -> Result<Option<bool>> {
        generated::compare(Holder::Exception(self), op, other)
    }

    /// As in CPython, a program's class is called again, with `args`.
    fn duplicate(&self, vm: &mut Vm, this: &Value, copier: &mut Copier) -> Result<Value> {
        let args = copier.parts(vm, &self.args())?;
        let twin = match self.own_class() {
            Some(class) => vm.call(&class.clone().into(), &args)?,
            None => Exception::new(self.kind(), args).into(),
        };
        let attributes = self.state().attributes.entries();
        lookup::fill_copy(vm, copier, this, twin, attributes)
    }

    fn attribute(&self, _: &mut Vm, _: &Value, name: &str) -> Result<Option<Value>> {
        Ok(self.field(name))
    }

    fn set_attr(&self, name: &str, value: Value) -> Result<bool> {
        match (name, value) {
            ("args", Value::Tuple(args)) => self.state_mut().args = Some(args),
            ("args", Value::List(args)) => self.state_mut().args = Some(args.to_vec()?.into()),
            ("args", other) => {
                return Err(Error::type_error(format!(
                    "args must be a tuple, not {}",
                    other.type_name()
                )));
            }
            (_, value) => self.set_attribute(name, value),
        }
        Ok(true)
    }
}
