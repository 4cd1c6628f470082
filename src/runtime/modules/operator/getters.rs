//! [`Getter`]: what `itemgetter`, `attrgetter` and `methodcaller` make.
//!
//! The last two name attributes at run time, where the checker cannot see them. So they refuse special
//! names here, and a grammar that takes any attribute away loses both.

use crate::check::is_dunder;
use crate::runtime::prelude::*;

pub static ITEM_GETTER: Type = Type {
    constructor: Some(native!("itemgetter" => item_getter(*items))),
    ..Type::named("operator.itemgetter")
};

pub static ATTRIBUTE_GETTER: Type = Type {
    constructor: Some(native!("attrgetter" => attribute_getter(*names))),
    ..Type::named("operator.attrgetter")
};

pub static METHOD_CALLER: Type = Type {
    constructor: Some(native!("methodcaller" => method_caller(*args, **kwargs))),
    ..Type::named("operator.methodcaller")
};

/// The special attributes that a program may also read with a dot.
const READABLE: [&str; 4] = ["__doc__", "__members__", "__name__", "__qualname__"];

/// A function of one value.
struct Getter {
    class: &'static Type,
    /// The arguments that made it, the values of the keywords last. There is at least one.
    arguments: Tuple,
    keywords: Vec<Str>,
}

fn needs_one(class: &Type, given: usize) -> Error {
    Error::type_error(format!(
        "{} expected 1 argument, got {given}",
        class.short_name()
    ))
}

fn ensure_ordinary(name: &str) -> Result<()> {
    meter::charge(1 + name.len() / 8)?;
    if is_dunder(name) && !READABLE.contains(&name) {
        return Err(Error::value_error(format!(
            "the attribute '{name}' is not in the language; write a lambda that does without it"
        )));
    }
    Ok(())
}

fn getter(class: &'static Type, arguments: &[Value]) -> Result<Getter> {
    if arguments.is_empty() {
        return Err(needs_one(class, 0));
    }
    Ok(Getter {
        class,
        arguments: arguments.into(),
        keywords: Vec::new(),
    })
}

fn item_getter(keys: &[Value]) -> Result<Getter> {
    getter(&ITEM_GETTER, keys)
}

fn attribute_getter(names: &[Value]) -> Result<Getter> {
    for name in names {
        name.as_str()
            .ok_or_else(|| Error::type_error("attribute name must be a string"))?
            .split('.')
            .try_for_each(ensure_ordinary)?;
    }
    getter(&ATTRIBUTE_GETTER, names)
}

fn method_caller(args: &[Value], keywords: Keywords) -> Result<Getter> {
    let name = args.first().ok_or_else(|| {
        Error::type_error("methodcaller needs at least one argument, the method name")
    })?;
    ensure_ordinary(
        name.as_str()
            .ok_or_else(|| Error::type_error("method name must be a string"))?,
    )?;
    let (keywords, named): (Vec<Str>, Vec<Value>) = keywords.into_iter().unzip();
    Ok(Getter {
        class: &METHOD_CALLER,
        arguments: [args, &named].concat().into(),
        keywords,
    })
}

impl Getter {
    /// One item or attribute of `subject`.
    fn pick(&self, vm: &mut Vm, subject: &Value, key: &Value) -> Result<Value> {
        if self.class == &ITEM_GETTER {
            return vm.get_item(subject, key);
        }
        let mut names = key.as_str().unwrap_or_default().split('.');
        names.try_fold(subject.clone(), |value, name| {
            meter::charge(1 + name.len() / 8)?;
            vm.get_attr(&value, name)
        })
    }
}

impl Instance for Getter {
    const NAME: &'static str = "operator.itemgetter";
}

impl Object for Getter {
    fn class(&self) -> &'static Type {
        self.class
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        let args = Args {
            values: &self.arguments,
            names: &self.keywords,
        };
        let placeholder = format!("{}(...)", self.class.name);
        out.container(self.arguments.id(), &placeholder, |out| {
            write!(out, "{}(", self.class.name);
            out.items(args.positional())?;
            for (name, value) in args.keywords() {
                write!(out, ", {name}=");
                out.value(value)?;
            }
            out.push(")");
            Ok(())
        })
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, vm: &mut Vm, _: &Value, args: Args) -> Result<Value> {
        let subject = match (args.values, args.names) {
            ([subject], []) => subject,
            (values, []) => return Err(needs_one(self.class, values.len())),
            _ => {
                let name = self.class.short_name();
                return Err(Error::type_error(format!(
                    "{name}() takes no keyword arguments"
                )));
            }
        };
        meter::charge(self.arguments.len())?;
        match &self.arguments[..] {
            [name, values @ ..] if self.class == &METHOD_CALLER => {
                let method = vm.get_attr(subject, name.as_str().unwrap_or_default())?;
                let names = &self.keywords;
                vm.call_with(&method, Args { values, names })
            }
            [key] => self.pick(vm, subject, key),
            keys => {
                let picked = keys.iter().map(|key| self.pick(vm, subject, key));
                picked.collect::<Result<Tuple>>().map(Value::from)
            }
        }
    }

    fn duplicate(&self, vm: &mut Vm, _: &Value, copier: &mut Copier) -> Result<Value> {
        Ok(Value::from(Getter {
            class: self.class,
            arguments: copier.parts(vm, &self.arguments)?.into(),
            keywords: self.keywords.clone(),
        }))
    }
}
