//! The types with nothing inside: `NoneType`, `ellipsis` and `object`.

use crate::runtime::prelude::*;

pub static NONE: Type = Type {
    constructor: Some(native!("NoneType" => (|| ())())),
    ..Type::named("NoneType")
};
pub static ELLIPSIS: Type = Type::named("ellipsis");
pub static OBJECT: Type = Type {
    constructor: Some(native!("object" => (|| Plain)())),
    initializer: Some(NO_ARGUMENTS),
    ..Type::named("object")
};

/// The `__init__` of a class that needs none.
pub const NO_ARGUMENTS: Native = Native {
    name: "__init__",
    run: |_, args| match args.values {
        [] | [_] => Ok(Value::None),
        [this, ..] => Err(Error::type_error(
            match this.own_class().and_then(|it| it.inherited("__init__")) {
                Some(_) => {
                    "object.__init__() takes exactly one argument (the instance to initialize)"
                        .into()
                }
                None => format!("{}() takes no arguments", this.short_type_name()),
            },
        )),
    },
};

/// The behaviour of `None`.
pub struct NoneObject;

impl Object for NoneObject {
    fn class(&self) -> &'static Type {
        &NONE
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        out.push("None");
        Ok(())
    }

    fn truth(&self) -> bool {
        false
    }
}

/// The behaviour of `...`.
pub struct EllipsisObject;

impl Object for EllipsisObject {
    fn class(&self) -> &'static Type {
        &ELLIPSIS
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        out.push("Ellipsis");
        Ok(())
    }
}

/// What `object()` makes: something that equals only itself.
struct Plain;

impl Instance for Plain {
    const NAME: &'static str = "object";
}

impl Object for Plain {
    fn class(&self) -> &'static Type {
        &OBJECT
    }

    fn duplicate(&self, _: &mut Vm, _: &Value, _: &mut Copier) -> Result<Value> {
        Ok(Plain.into())
    }
}
