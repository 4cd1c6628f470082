//! [`MappingProxy`], a dict that can only be read: an enumeration's `__members__`, or a field's `metadata`.

use crate::runtime::prelude::*;

static MAPPING_PROXY: Type = Type::named("mappingproxy");

/// It holds a dict.
pub struct MappingProxy(pub Value);

impl Instance for MappingProxy {
    const NAME: &'static str = "mappingproxy";
}

impl Object for MappingProxy {
    fn class(&self) -> &'static Type {
        &MAPPING_PROXY
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        out.push("mappingproxy(");
        out.value(&self.0)?;
        out.push(")");
        Ok(())
    }

    fn display(&self, out: &mut Repr) -> Result<()> {
        out.display(&self.0)
    }

    fn length(&self) -> Option<usize> {
        self.0.object().length()
    }

    fn hash_code(&self) -> Result<Option<i64>> {
        self.0.hash().map(Some)
    }

    fn compare(&self, op: Comparison, other: &Value) -> Result<Option<bool>> {
        self.0.compare(op, other).map(Some)
    }

    fn has_item(&self, vm: &mut Vm, item: &Value) -> Result<Option<bool>> {
        vm.contains(&self.0, item).map(Some)
    }

    fn get_item(&self, vm: &mut Vm, _: &Value, key: &Value) -> Result<Value> {
        vm.get_item(&self.0, key)
    }

    fn attribute(&self, vm: &mut Vm, _: &Value, name: &str) -> Result<Option<Value>> {
        match name {
            "copy" | "get" | "items" | "keys" | "values" => vm.try_attr(&self.0, name),
            _ => Ok(None),
        }
    }

    fn iterate(&self, _: &Value) -> Result<Option<Iter>> {
        self.0.try_iter()
    }

    fn iterate_back(&self, _: &Value) -> Result<Option<Iter>> {
        self.0.object().iterate_back(&self.0)
    }

    fn collection(&self) -> Option<Collection> {
        Some(Collection::Mapping)
    }
}
