//! [`View`]: what a dict's `keys`, `values` and `items` return. Those of keys and items act as sets.

use super::set;
use crate::runtime::prelude::*;

const SET_METHODS: &[Native] = natives! { isdisjoint(vm, self, other, /) };

/// In the order of `DictPart`.
pub static VIEWS: [Type; 3] = [
    Type {
        methods: SET_METHODS,
        ..Type::named("dict_keys")
    },
    Type::named("dict_values"),
    Type {
        methods: SET_METHODS,
        ..Type::named("dict_items")
    },
];
static ORDERED_VIEWS: [Type; 3] = [
    Type::extending("odict_keys", &VIEWS[0]),
    Type::extending("odict_values", &VIEWS[1]),
    Type::extending("odict_items", &VIEWS[2]),
];
static REVERSED: [Type; 3] = [
    Type::named("dict_reversekeyiterator"),
    Type::named("dict_reversevalueiterator"),
    Type::named("dict_reverseitemiterator"),
];

/// One part of each entry of a dict, as the dict is now.
pub struct View {
    dict: Dict,
    part: DictPart,
}

impl View {
    pub fn new(dict: &Dict, part: DictPart) -> View {
        View {
            dict: dict.clone(),
            part,
        }
    }

    fn is_like_set(&self) -> bool {
        self.part != DictPart::Values
    }

    /// `item in self`, for keys and items.
    fn has(&self, item: &Value) -> Result<bool> {
        let table = self.dict.borrow();
        match (self.part, item.as_tuple().map(|pair| &pair[..])) {
            (DictPart::Keys, _) => table.contains(item),
            (_, Some([key, value])) => table
                .get(key)?
                .map_or(Ok(false), |own| own.same_or_equal(value)),
            _ => Ok(false),
        }
    }

    fn all(&self, mut test: impl FnMut(&Value) -> Result<bool>) -> Result<bool> {
        for (key, value) in self.dict.borrow().iter() {
            meter::charge(1)?;
            if !test(&self.part.of(key, value))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The items of `other` that are in the view. Only those need a hash.
    fn shared_with(&self, vm: &mut Vm, other: &Value) -> Result<Set> {
        let (shared, items) = (Set::new(Table::new(), false), other.iter()?);
        while let Some(item) = items.next(vm)? {
            if self.has(&item)? {
                shared.add(item)?;
            }
        }
        Ok(shared)
    }

    /// The items that are not in `other`. Only those need a hash.
    fn add_missing_from(&self, other: &View, result: &Set) -> Result<()> {
        self.all(|item| Ok(other.has(item)? || result.add(item.clone()).map(|()| true)?))
            .map(drop)
    }
}

fn isdisjoint(vm: &mut Vm, view: &View, other: Iter) -> Result<bool> {
    while let Some(item) = other.next(vm)? {
        if view.has(&item)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// `reversed` of a dict or a view.
pub fn backwards(dict: &Dict, part: DictPart) -> Iter {
    let shape = |dict: &Dict| (dict.len(), dict.borrow().removals());
    let (dict, before) = (dict.clone(), shape(dict));
    let mut position = usize::MAX;
    Iter::from_fn(&REVERSED[part as usize], move |_| {
        if shape(&dict) != before {
            return Err(Error::runtime_error(match dict.kind() {
                DictKind::Ordered => "OrderedDict mutated during iteration",
                _ => "dictionary changed size during iteration",
            }));
        }
        Ok(dict
            .borrow()
            .entry_before(position)
            .map(|(at, key, value)| {
                position = at;
                part.of(key, value)
            }))
    })
}

impl Instance for View {
    const NAME: &'static str = "a dict view";
}

impl Object for View {
    fn class(&self) -> &'static Type {
        let classes = if self.dict.kind() == DictKind::Ordered {
            &ORDERED_VIEWS
        } else {
            &VIEWS
        };
        &classes[self.part as usize]
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        out.container(std::ptr::from_ref(self).addr(), "...", |out| {
            write!(out, "{}([", self.class().name);
            let mut separator = "";
            self.all(|item| {
                out.push(std::mem::replace(&mut separator, ", "));
                out.value(item).map(|()| true)
            })?;
            out.push("])");
            Ok(())
        })
    }

    fn length(&self) -> Option<usize> {
        Some(self.dict.len())
    }

    fn hash_code(&self) -> Result<Option<i64>> {
        if self.is_like_set() {
            Err(Error::unhashable(self.class().name))
        } else {
            Ok(None)
        }
    }

    fn compare(&self, op: Comparison, other: &Value) -> Result<Option<bool>> {
        let other_view = other.downcast::<View>().filter(|view| view.is_like_set());
        if !self.is_like_set() || other_view.is_none() && !matches!(other, Value::Set(_)) {
            return Ok(None);
        }
        let is_changing = |view: &View| Value::from(view.dict.clone()).is_changing();
        if is_changing(self) || other_view.is_some_and(is_changing) {
            return Err(Value::held_by_key());
        }
        let sizes = self.dict.len().cmp(&other.length()?);
        let is_inner = !matches!(op, Comparison::Gt | Comparison::Ge);
        Ok(Some(
            op.holds(sizes)
                && match (other, other_view) {
                    (_, Some(other)) if is_inner => self.all(|item| other.has(item))?,
                    (_, Some(other)) => other.all(|item| self.has(item))?,
                    (Value::Set(set), _) if is_inner => {
                        self.all(|item| set.borrow().contains(item))?
                    }
                    (Value::Set(set), _) => set::all(set, |item| self.has(item))?,
                    _ => false,
                },
        ))
    }

    fn binary(
        &self,
        vm: &mut Vm,
        op: BinaryOp,
        left: &Value,
        right: &Value,
    ) -> Result<Option<Value>> {
        if !self.is_like_set() || !set::is_operator(op) {
            return Ok(None);
        }
        let views = (left.downcast::<View>(), right.downcast::<View>());
        let result = match (op, views) {
            (BinaryOp::BitAnd, (_, Some(view))) if view.is_like_set() => {
                view.shared_with(vm, left)?
            }
            (BinaryOp::BitAnd, _) => self.shared_with(vm, right)?,
            (BinaryOp::BitXor, (Some(left), Some(right)))
                if [left.part, right.part] == [DictPart::Items; 2] =>
            {
                let result = Set::new(Table::new(), false);
                left.add_missing_from(right, &result)?;
                right.add_missing_from(left, &result)?;
                result
            }
            _ => {
                let result = Set::new(set::table_of(vm, left)?, false);
                set::apply(vm, &result, op, right)?;
                result
            }
        };
        Ok(Some(result.into()))
    }

    fn has_item(&self, _: &mut Vm, item: &Value) -> Result<Option<bool>> {
        self.is_like_set().then(|| self.has(item)).transpose()
    }

    fn iterate(&self, _: &Value) -> Result<Option<Iter>> {
        Ok(Some(Iter::over_dict(&self.dict, self.part)))
    }

    fn iterate_back(&self, _: &Value) -> Result<Option<Iter>> {
        Ok(Some(backwards(&self.dict, self.part)))
    }
}
