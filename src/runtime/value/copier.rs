//! [`Copier`], one call of `copy.copy` or `copy.deepcopy`. Native objects join in through
//! [`Object::duplicate`](super::Object::duplicate).

use std::collections::HashMap;

use crate::runtime::builtins;
use crate::runtime::meter::Held;
use crate::runtime::prelude::*;
use crate::runtime::types::sequence;

/// What an entry of [`Twins::Own`] takes, with the slack of its table.
const BYTES_PER_TWIN: usize = 96;

/// Copies values. A deep one copies each once, so shared and cyclic data keep their shape.
pub struct Copier(Option<Twins>);

/// The copy of each value that has been met.
enum Twins {
    /// By identity. The original is kept too, so that its address is not used again.
    Own(HashMap<usize, [Value; 2]>, Held),
    /// The program's `memo`, by `id()`. Under its own, it has the list of the originals.
    Given(Dict),
}

impl Copier {
    pub fn shallow() -> Copier {
        Copier(None)
    }

    pub fn deep(memo: Option<&Dict>) -> Copier {
        Copier(Some(match memo {
            Some(memo) => Twins::Given(memo.clone()),
            None => Twins::Own(HashMap::new(), Held::default()),
        }))
    }

    pub fn is_deep(&self) -> bool {
        self.0.is_some()
    }

    /// What a copy holds in place of `value`: for a shallow one, the value itself.
    pub fn part(&mut self, vm: &mut Vm, value: &Value) -> Result<Value> {
        meter::charge(1)?;
        if self.is_deep() {
            self.copy(vm, value)
        } else {
            Ok(value.clone())
        }
    }

    /// [`Copier::part`] of each.
    pub fn parts(&mut self, vm: &mut Vm, values: &[Value]) -> Result<Vec<Value>> {
        let mut held = Held::default();
        held.grow(size_of_val(values))?;
        values.iter().map(|value| self.part(vm, value)).collect()
    }

    /// Notes a copy before it is filled, since its parts may lead back to it.
    pub fn remember(&mut self, vm: &mut Vm, original: &Value, twin: &Value) -> Result<()> {
        match &mut self.0 {
            None => Ok(()),
            Some(Twins::Own(twins, held)) => {
                twins.insert(original.id(), [original.clone(), twin.clone()]);
                held.resize(twins.len() * BYTES_PER_TWIN)
            }
            Some(Twins::Given(memo)) => {
                let (key, own) = (
                    builtins::id(vm, original)?.into(),
                    builtins::id(vm, &memo.clone().into())?.into(),
                );
                let mut entries = memo.borrow_mut();
                if entries.insert(key, twin.clone())?.is_none()
                    && let Value::List(originals) =
                        entries.get_or_insert_with(&own, || List::new().into())?
                {
                    originals.push(original.clone())?;
                }
                Ok(())
            }
        }
    }

    fn twin_of(&self, vm: &mut Vm, value: &Value) -> Result<Option<Value>> {
        match &self.0 {
            None => Ok(None),
            Some(Twins::Own(twins, _)) => Ok(twins.get(&value.id()).map(|[_, twin]| twin.clone())),
            Some(Twins::Given(memo)) => memo.get(&builtins::id(vm, value)?.into()),
        }
    }

    /// The copy of a value.
    pub fn copy(&mut self, vm: &mut Vm, value: &Value) -> Result<Value> {
        match value {
            Value::Module(_) | Value::Iter(_) => return Err(Copier::refuse(value)),
            Value::Range(_) | Value::Function(_) | Value::Method(_) => return Ok(value.clone()),
            _ if !value.holds_values() => return Ok(value.clone()),
            _ => {}
        }
        if let Some(twin) = self.twin_of(vm, value)? {
            return Ok(twin);
        }
        let _nested = meter::nest("")?;
        let twin = match value {
            Value::List(list) => return self.list(vm, value, list),
            Value::Dict(dict) => return self.dict(vm, value, dict),
            Value::Tuple(tuple) => self.tuple(vm, tuple)?,
            Value::Set(set) => self.set(vm, set)?,
            Value::Slice(slice) if self.is_deep() => Value::from(Slice {
                start: self.part(vm, &slice.start)?,
                stop: self.part(vm, &slice.stop)?,
                step: self.part(vm, &slice.step)?,
            }),
            Value::Slice(_) => value.clone(),
            _ => value.object().duplicate(vm, value, self)?,
        };
        // What is made from its parts may have been reached, and so copied, through one of them.
        if let Some(first) = self.twin_of(vm, value)? {
            return Ok(first);
        }
        if !twin.is(value) {
            self.remember(vm, value, &twin)?;
        }
        Ok(twin)
    }

    /// The error for a value that has no copy, in the words of CPython, which copies by pickling.
    #[cold]
    pub fn refuse(value: &Value) -> Error {
        Error::type_error(format!("cannot pickle '{}' object", value.type_name()))
    }

    fn list(&mut self, vm: &mut Vm, original: &Value, list: &List) -> Result<Value> {
        let twin = List::new();
        self.remember(vm, original, &twin.clone().into())?;
        for position in 0..list.len() {
            if let Some(item) = list.get(position) {
                twin.push(self.part(vm, &item)?)?;
            }
        }
        Ok(twin.into())
    }

    fn dict(&mut self, vm: &mut Vm, original: &Value, dict: &Dict) -> Result<Value> {
        sequence::afford(dict.len())?;
        let (entries, twin) = (
            dict.borrow().try_clone()?,
            Dict::of_kind(dict.kind(), Table::new()),
        );
        self.remember(vm, original, &twin.clone().into())?;
        if dict.kind() == DictKind::Default {
            twin.set_factory(self.part(vm, &dict.factory())?);
        }
        for (key, value) in entries.iter() {
            twin.insert(self.part(vm, key)?, self.part(vm, value)?)?;
        }
        Ok(twin.into())
    }

    /// A plain tuple of parts that need no copy needs none itself.
    fn tuple(&mut self, vm: &mut Vm, tuple: &Tuple) -> Result<Value> {
        let items = self.parts(vm, tuple)?;
        Ok(Value::Tuple(match tuple.named_class() {
            Some(class) => Tuple::named(class.clone(), items),
            None if items.iter().zip(tuple.iter()).all(|(new, old)| new.is(old)) => tuple.clone(),
            None => items.into(),
        }))
    }

    fn set(&mut self, vm: &mut Vm, set: &Set) -> Result<Value> {
        if set.is_frozen() && !self.is_deep() {
            return Ok(set.clone().into());
        }
        let (items, mut table) = (set.borrow().try_clone()?, Table::new());
        for item in items.keys() {
            table.insert(self.part(vm, item)?, ())?;
        }
        Ok(Set::new(table, set.is_frozen()).into())
    }
}
