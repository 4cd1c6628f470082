//! What a [`ClassInstance`] does as a value. Most only have an identity. A data class and a
//! `SimpleNamespace` go by their attributes, and a member of an enumeration may be a `str` or an `int`.

use super::generated;
use super::lookup::{self, Holder};
use crate::runtime::modules::{enums, namespace};
use crate::runtime::prelude::*;
use crate::runtime::types::format;

impl ClassInstance {
    fn is_namespace(&self) -> bool {
        self.native == &namespace::NAMESPACE
    }

    /// The instance's identity while it is borrowed.
    pub fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

impl Instance for ClassInstance {
    const NAME: &'static str = "an instance";
    const HOLDS_VALUES: bool = true;
}

impl Object for ClassInstance {
    fn class(&self) -> &'static Type {
        self.native
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        match &self.own_class {
            Some(class) if enums::is_enum(self.native) => return enums::repr(class, self, out),
            _ if generated::repr(Holder::Instance(self), out)? => {}
            _ if self.is_namespace() => return namespace::repr(self, out),
            Some(class) => write!(out, "<__main__.{} object>", class.qualified),
            None => write!(out, "<{} object>", self.native.full_name()),
        }
        Ok(())
    }

    fn display(&self, out: &mut Repr) -> Result<()> {
        match enums::shown(self)? {
            Some(shown) => out.display(&shown),
            None => self.repr(out),
        }
    }

    fn format(&self, spec: &str) -> Result<Option<String>> {
        let Some(shown) = enums::shown(self)? else {
            return Ok(None);
        };
        let mut text = String::new();
        format::write(&mut text, &shown, spec).map(|()| Some(text))
    }

    fn numeric(&self, op: Numeric) -> Result<Option<Value>> {
        Ok(match (op, self.integer()) {
            (Numeric::Float, Some(number)) => Some((number as f64).into()),
            _ => None,
        })
    }

    fn length(&self) -> Option<usize> {
        self.plain.as_ref()?.object().length()
    }

    fn truth(&self) -> bool {
        self.plain.as_ref().is_none_or(Value::truth)
    }

    fn integer(&self) -> Option<i64> {
        self.plain.as_ref()?.as_int()
    }

    fn path_text(&self) -> Option<Str> {
        self.plain.as_ref()?.path_text()
    }

    fn hash_code(&self) -> Result<Option<i64>> {
        if enums::is_enum(self.native) {
            let key = self.plain.clone().or_else(|| self.get(enums::NAME));
            return key.as_ref().map(Value::hash).transpose();
        }
        match generated::hash(Holder::Instance(self))? {
            None if self.is_namespace() => Err(Error::unhashable(self.native.name)),
            hash => Ok(hash),
        }
    }

    fn compare(&self, op: Comparison, other: &Value) -> Result<Option<bool>> {
        if let Some(plain) = &self.plain {
            return match plain.compare(op, other.plain()) {
                // The caller words the error with the names of the real classes.
                Err(error) if error.is(&exc::TYPE_ERROR) => Ok(None),
                answer => answer.map(Some),
            };
        }
        match generated::compare(Holder::Instance(self), op, other)? {
            None if self.is_namespace() && op == Comparison::Eq => namespace::equals(self, other),
            answer => Ok(answer),
        }
    }

    fn unary(&self, op: UnaryOp) -> Result<Option<Value>> {
        self.plain
            .as_ref()
            .map_or(Ok(None), |it| it.object().unary(op))
    }

    fn binary(
        &self,
        vm: &mut Vm,
        op: BinaryOp,
        left: &Value,
        right: &Value,
    ) -> Result<Option<Value>> {
        if self.plain.is_none() {
            return Ok(None);
        }
        let is_formatting = op == BinaryOp::Mod && left.as_str().is_some();
        let right = if is_formatting { right } else { right.plain() };
        vm.try_binary(op, left.plain(), right)
    }

    fn has_item(&self, vm: &mut Vm, item: &Value) -> Result<Option<bool>> {
        self.plain
            .as_ref()
            .map_or(Ok(None), |it| it.object().has_item(vm, item))
    }

    fn get_item(&self, vm: &mut Vm, this: &Value, key: &Value) -> Result<Value> {
        match &self.plain {
            Some(text @ Value::Str(_)) => vm.get_item(text, key),
            _ => Err(Error::type_error(format!(
                "'{}' object is not subscriptable",
                this.type_name()
            ))),
        }
    }

    fn iterate(&self, _: &Value) -> Result<Option<Iter>> {
        self.plain.as_ref().map_or(Ok(None), Value::try_iter)
    }

    fn iterate_back(&self, _: &Value) -> Result<Option<Iter>> {
        self.plain
            .as_ref()
            .map_or(Ok(None), |it| it.object().iterate_back(it))
    }

    fn attribute(&self, vm: &mut Vm, _: &Value, name: &str) -> Result<Option<Value>> {
        self.plain
            .as_ref()
            .map_or(Ok(None), |it| vm.try_attr(it, name))
    }

    fn duplicate(&self, vm: &mut Vm, this: &Value, copier: &mut Copier) -> Result<Value> {
        if enums::is_enum(self.native) {
            return Ok(this.clone());
        }
        let twin = ClassInstance::new(self.native, self.own_class.clone());
        lookup::fill_copy(vm, copier, this, twin.into(), self.entries()?)
    }

    fn drop_values(&self) {
        heap::release(self.attributes.take());
    }
}
