//! `types`, of which there is only `SimpleNamespace`: a [`ClassInstance`] that goes by its attributes.

use crate::runtime::prelude::*;
use crate::runtime::types::classes::generated;
use crate::runtime::types::dict;

pub static MODULE: Module = Module {
    types: &[&NAMESPACE],
    ..Module::named("types")
};

pub static NAMESPACE: Type = Type {
    initializer: Some(native!("SimpleNamespace" => fill(vm, self, source?, /, **kwargs))),
    ..Type::named("types.SimpleNamespace")
};

fn fill(vm: &mut Vm, this: &ClassInstance, source: Option<&Value>, more: Keywords) -> Result<()> {
    let given = dict::new(vm, DictKind::Plain, source, more)?;
    for (name, value) in given.borrow().iter() {
        let Some(name) = name.as_text() else {
            return Err(Error::type_error("keywords must be strings"));
        };
        this.set(name, value)?;
    }
    Ok(())
}

pub fn repr(this: &ClassInstance, out: &mut Repr) -> Result<()> {
    let name = this.own_class.as_ref().map_or("namespace", |it| &it.name);
    out.container(this.address(), &format!("{name}(...)"), |out| {
        generated::write_call(out, name, &this.entries()?)
    })
}

pub fn equals(this: &ClassInstance, other: &Value) -> Result<Option<bool>> {
    let other = other.downcast::<ClassInstance>();
    let Some(other) = other.filter(|other| other.native == &NAMESPACE) else {
        return Ok(None);
    };
    let (left, right) = (this.attributes.borrow(), other.attributes.borrow());
    for (name, value) in left.iter() {
        meter::charge(1)?;
        match right.get(name)? {
            Some(theirs) if value.same_or_equal(theirs)? => {}
            _ => return Ok(Some(false)),
        }
    }
    Ok(Some(left.len() == right.len()))
}
