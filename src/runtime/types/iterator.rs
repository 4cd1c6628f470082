//! The types of the built-in iterators. Iteration itself is in `value::iter`.

pub use super::generator::GENERATOR;
use crate::runtime::prelude::*;

pub static RANGE: Type = Type::named("range_iterator");
pub static LIST: Type = Type::named("list_iterator");
pub static TUPLE: Type = Type::named("tuple_iterator");
pub static ASCII: Type = Type::named("str_ascii_iterator");
pub static STR: Type = Type::named("str_iterator");
pub static BYTES: Type = Type::named("bytes_iterator");
pub static SET: Type = Type::named("set_iterator");
/// In the order of `DictPart`.
pub static DICT: [Type; 3] = [
    Type::named("dict_keyiterator"),
    Type::named("dict_valueiterator"),
    Type::named("dict_itemiterator"),
];

impl Object for Iter {
    fn class(&self) -> &'static Type {
        self.kind()
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        match self.resumable() {
            Some(generator) => write!(out, "<generator object {}>", generator.name),
            None => write!(out, "<{} object>", self.kind().full_name()),
        }
        Ok(())
    }

    fn attribute(&self, _: &mut Vm, _: &Value, name: &str) -> Result<Option<Value>> {
        let generator = self.resumable().filter(|_| name == "__name__");
        Ok(generator.and_then(|it| it.name.rsplit('.').next().map(Value::from)))
    }
}
