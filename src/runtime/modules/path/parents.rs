//! [`Parents`]: the sequence `Path.parents`, whose items are made when they are asked for.

use super::Path;
use crate::runtime::prelude::*;
use crate::runtime::types::generator::GENERATOR;

static PARENTS: Type = Type {
    module: Some("pathlib._local"),
    methods: natives! {
        "count" => (|parents: &Parents, value| {
            usize::from(parents.position(value).is_some())
        })(self, value),
        index(self, value),
    },
    ..Type::named("_PathParents")
};

pub(super) struct Parents {
    path: Path,
    count: usize,
}

impl Parents {
    pub fn of(path: &Path) -> Parents {
        Parents {
            path: path.clone(),
            count: path.names().count(),
        }
    }

    fn position(&self, value: &Value) -> Option<usize> {
        let folder = value
            .downcast::<Path>()
            .filter(|folder| self.path.is_within(folder))?;
        self.count.checked_sub(folder.names().count() + 1)
    }

    fn at(&self, mut positions: impl Iterator<Item = usize> + 'static) -> Iter {
        let path = self.path.clone();
        Iter::from_fn(&GENERATOR, move |_| {
            Ok(positions
                .next()
                .map(|position| path.ancestor(position + 1).into()))
        })
    }
}

fn index(parents: &Parents, value: &Value) -> Result<usize> {
    parents
        .position(value)
        .ok_or_else(|| Exception::new(&exc::VALUE_ERROR, []).into())
}

impl Instance for Parents {
    const NAME: &'static str = "_PathParents";
}

impl Object for Parents {
    fn class(&self) -> &'static Type {
        &PARENTS
    }

    fn collection(&self) -> Option<Collection> {
        Some(Collection::Sequence)
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        write!(out, "<{}.parents>", self.path.class().name);
        Ok(())
    }

    fn length(&self) -> Option<usize> {
        Some(self.count)
    }

    fn get_item(&self, vm: &mut Vm, this: &Value, key: &Value) -> Result<Value> {
        if let Value::Slice(_) = key {
            let all = Value::tuple(this.iter()?.collect(vm)?);
            return vm.get_item(&all, key);
        }
        let (index, count) = (key.to_index()?, self.count as i64);
        if !(-count..count).contains(&index) {
            return Err(Exception::new(&exc::INDEX_ERROR, [key.clone()]).into());
        }
        Ok(self
            .path
            .ancestor(index.rem_euclid(count) as usize + 1)
            .into())
    }

    fn iterate(&self, _: &Value) -> Result<Option<Iter>> {
        Ok(Some(self.at(0..self.count)))
    }

    fn iterate_back(&self, _: &Value) -> Result<Option<Iter>> {
        Ok(Some(self.at((0..self.count).rev())))
    }

    fn duplicate(&self, _: &mut Vm, this: &Value, _: &mut Copier) -> Result<Value> {
        Ok(this.clone())
    }
}
