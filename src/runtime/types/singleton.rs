//! The types with nothing inside: `NoneType`, `ellipsis` and `object`.

use crate::runtime::prelude::*;

pub static NONE: Type = Type {
    constructor: Some(native!("NoneType" => (|| ())())),
    ..Type::named("NoneType")
};
pub static ELLIPSIS: Type = Type::named("ellipsis");
pub static OBJECT: Type = Type {
    constructor: Some(native!("object" => (|| Plain)())),
    ..Type::named("object")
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
