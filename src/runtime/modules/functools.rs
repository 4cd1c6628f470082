//! `functools`: `reduce`, `wraps`, [`Partial`], the [`Key`] of `cmp_to_key`, and [`CachedFunction`] functions.

use std::cell::Cell;

use crate::runtime::prelude::*;
use crate::runtime::types::classes::descriptors;
use crate::runtime::types::{dict, sequence};

const DEFAULT_CACHE_SIZE: i64 = 128;

pub static MODULE: Module = Module {
    functions: natives! {
        "cache" => (|function| CachedFunction::new(function, None, false))(user_function, /),
        "cmp_to_key" => (|function| Key { function, object: None })(mycmp),
        lru_cache(maxsize = &Value::Int(DEFAULT_CACHE_SIZE), typed = false),
        reduce(vm, function, iterable, initial?, /),
        update_wrapper(vm, wrapper, wrapped),
        wraps(vm, wrapped),
    },
    types: &[&descriptors::CACHED_PROPERTY, &PARTIAL],
    ..Module::named("functools")
};

fn reduce(
    vm: &mut Vm,
    function: &Value,
    iterable: &Value,
    initial: Option<Value>,
) -> Result<Value> {
    let items = iterable
        .try_iter()?
        .ok_or_else(|| Error::type_error("reduce() arg 2 must support iteration"))?;
    let first = if initial.is_some() {
        initial
    } else {
        items.next(vm)?
    };
    let mut total = first
        .ok_or_else(|| Error::type_error("reduce() of empty iterable with no initial value"))?;
    while let Some(item) = items.next(vm)? {
        total = vm.call(function, &[total, item])?;
    }
    Ok(total)
}

/// Gives a function the name, the docstring and the attributes of another.
fn update_wrapper(vm: &mut Vm, wrapper: &Value, wrapped: &Value) -> Result<Value> {
    for name in ["__name__", "__qualname__", "__doc__"] {
        if let Some(value) = vm.try_attr(wrapped, name)? {
            vm.set_attr(wrapper, name, value)?;
        }
    }
    for (name, value) in attributes_of(wrapped) {
        vm.set_attr(wrapper, &name, value)?;
    }
    Ok(wrapper.clone())
}

/// What the program has set on a function, cached or not.
fn attributes_of(function: &Value) -> Vec<(Str, Value)> {
    match (function, function.downcast::<CachedFunction>()) {
        (Value::Function(function), _) => function.attributes().borrow().entries(),
        (_, Some(cached)) => (cached.attributes.borrow().iter())
            .filter_map(|(name, value)| Some((name.as_text()?.clone(), value.clone())))
            .collect(),
        _ => Vec::new(),
    }
}

fn wraps(vm: &mut Vm, wrapped: Value) -> Result<Value> {
    let update = MODULE.fixed_member("update_wrapper").into();
    partial(vm, &[update], vec![("wrapped".into(), wrapped)])
}

/// `functools.partial(*args, **keywords)`.
pub fn partial(vm: &mut Vm, args: &[Value], keywords: Keywords) -> Result<Value> {
    Partial::new(vm, args, keywords).map(Value::from)
}

static PARTIAL: Type = Type {
    constructor: Some(native!("partial" => (Partial::new)(vm, *args, **keywords))),
    getters: natives! {
        "args" => (|partial: &Partial| partial.args.clone())(self),
        "func" => (|partial: &Partial| partial.function.clone())(self),
        "keywords" => (|partial: &Partial| partial.keywords.clone())(self),
    },
    ..Type::named("functools.partial")
};

/// A function with some of its arguments.
struct Partial {
    function: Value,
    args: Tuple,
    keywords: Dict,
}

impl Partial {
    fn new(vm: &mut Vm, args: &[Value], keywords: Keywords) -> Result<Partial> {
        let Some((function, args)) = args.split_first() else {
            return Err(Error::type_error(
                "type 'partial' takes at least one argument",
            ));
        };
        if !function.is_callable() {
            return Err(Error::type_error("the first argument must be callable"));
        }
        let inner = function.downcast::<Partial>();
        let earlier = inner.map(|inner| Value::from(inner.keywords.clone()));
        Ok(Partial {
            function: inner.map_or(function, |inner| &inner.function).clone(),
            args: sequence::joined(inner.map_or(&[], |inner| &inner.args), args)?.into(),
            keywords: dict::new(vm, DictKind::Plain, earlier.as_ref(), keywords)?,
        })
    }
}

impl Instance for Partial {
    const NAME: &'static str = "functools.partial";
}

impl Object for Partial {
    fn class(&self) -> &'static Type {
        &PARTIAL
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        out.container(std::ptr::from_ref(self).addr(), "...", |out| {
            out.push("functools.partial(");
            out.items(std::iter::once(&self.function).chain(self.args.iter()))?;
            for (name, value) in self.keywords.borrow().iter() {
                write!(out, ", {}=", name.to_str()?);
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
        let mut values = sequence::joined(&self.args, args.positional())?;
        let mut keywords = self.keywords.borrow().try_clone()?;
        for (name, value) in args.keywords() {
            keywords.insert(name.into(), value.clone())?;
        }
        let mut names = Vec::new();
        for (name, value) in keywords.iter() {
            let Value::Str(name) = name else {
                return Err(Error::type_error("keywords must be strings"));
            };
            names.push(name.clone());
            values.push(value.clone());
        }
        vm.call_with(
            &self.function,
            Args {
                values: &values,
                names: &names,
            },
        )
    }

    fn duplicate(&self, vm: &mut Vm, _: &Value, copier: &mut Copier) -> Result<Value> {
        let keywords = copier.part(vm, &self.keywords.clone().into())?;
        Ok(Value::from(Partial {
            function: copier.part(vm, &self.function)?,
            args: copier.parts(vm, &self.args)?.into(),
            keywords: dict::new(vm, DictKind::Plain, Some(&keywords), Keywords::new())?,
        }))
    }
}

pub static KEY: Type = Type {
    getters: natives! { "obj" => (|key: &Key| key.object.clone())(self) },
    ..Type::named("functools.KeyWrapper")
};

/// What `cmp_to_key` returns, and, with an object, what calling that returns.
pub struct Key {
    function: Value,
    object: Option<Value>,
}

impl Key {
    /// `self <op> other`. It runs the program's code, so it cannot be `Object::compare`.
    pub fn compare_with(&self, vm: &mut Vm, op: Comparison, other: &Value) -> Result<bool> {
        let other = other
            .downcast::<Key>()
            .ok_or_else(|| Error::type_error("other argument must be K instance"))?;
        let (Some(left), Some(right)) = (&self.object, &other.object) else {
            return Err(Error::attribute_error("object"));
        };
        vm.call(&self.function, &[left.clone(), right.clone()])?
            .compare(op, &Value::Int(0))
    }
}

impl Instance for Key {
    const NAME: &'static str = "functools.KeyWrapper";
}

impl Object for Key {
    fn class(&self) -> &'static Type {
        &KEY
    }

    fn hash_code(&self) -> Result<Option<i64>> {
        Err(Error::unhashable(Self::NAME))
    }

    fn compare(&self, _: Comparison, _: &Value) -> Result<Option<bool>> {
        Err(Error::type_error(
            "cmp_to_key() works here only as the whole `key=` of sorted, sort, min or max; \
             call the comparison function itself",
        ))
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, _: &mut Vm, _: &Value, args: Args) -> Result<Value> {
        match args.values {
            [object] if args.names.iter().all(|name| name.as_str() == "obj") => Ok(Key {
                function: self.function.clone(),
                object: Some(object.clone()),
            }
            .into()),
            [] | [_] => Err(Error::type_error(
                "K() missing required argument 'obj' (pos 1)",
            )),
            many => Err(Error::type_error(format!(
                "K() takes at most 1 argument ({} given)",
                many.len()
            ))),
        }
    }
}

pub static CACHED: Type = Type {
    methods: natives! {
        "cache_clear" => (CachedFunction::clear)(self),
        "cache_info" => (CachedFunction::info)(vm, self),
        "cache_parameters" => (CachedFunction::parameters)(self),
    },
    attributes: &CACHE_INFO_FIELDS,
    ..Type::named("functools._lru_cache_wrapper")
};

const CACHE_INFO_FIELDS: [&str; 4] = ["hits", "misses", "maxsize", "currsize"];

static DECORATOR: Native = native!("decorating_function" => (CachedFunction::new_with_function_last)(maxsize, typed, user_function));

fn lru_cache(maxsize: &Value, typed: bool) -> Result<Value> {
    let maxsize = match (maxsize.as_int(), maxsize) {
        (Some(size), _) => Some(size.max(0)),
        (_, Value::None) => None,
        (_, function) if function.is_callable() => {
            return CachedFunction::new(function.clone(), Some(DEFAULT_CACHE_SIZE), typed)
                .map(Value::from);
        }
        _ => {
            return Err(Error::type_error(
                "Expected first argument to be an integer, a callable, or None",
            ));
        }
    };
    let args = [maxsize.into(), typed.into()].into();
    Ok(Partial {
        function: Value::Builtin(&DECORATOR),
        args,
        keywords: Dict::new(),
    }
    .into())
}

/// A function that remembers its results.
struct CachedFunction {
    function: Value,
    maxsize: Option<i64>,
    typed: bool,
    /// The least recently used comes first.
    results: Dict,
    attributes: Dict,
    hits: Cell<i64>,
    misses: Cell<i64>,
}

/// The class of what `cache_info` returns.
struct InfoClass(Obj);

impl Default for InfoClass {
    fn default() -> InfoClass {
        static INFO: Type = Type {
            module: Some("functools"),
            ..Type::named("CacheInfo")
        };
        InfoClass(Obj::new(NamedTupleClass::native(&INFO, &CACHE_INFO_FIELDS)))
    }
}

impl CachedFunction {
    fn new(function: Value, maxsize: Option<i64>, typed: bool) -> Result<CachedFunction> {
        if !function.is_callable() {
            return Err(Error::type_error("the first argument must be callable"));
        }
        let attributes = Dict::new();
        for (name, value) in attributes_of(&function) {
            attributes.insert(name, value)?;
        }
        Ok(CachedFunction {
            function,
            maxsize,
            typed,
            results: Dict::new(),
            attributes,
            hits: Cell::new(0),
            misses: Cell::new(0),
        })
    }

    fn new_with_function_last(
        maxsize: Option<i64>,
        typed: bool,
        function: Value,
    ) -> Result<CachedFunction> {
        CachedFunction::new(function, maxsize, typed)
    }

    fn clear(&self) {
        self.results.borrow_mut().clear();
        self.hits.set(0);
        self.misses.set(0);
    }

    fn info(vm: &mut Vm, this: &CachedFunction) -> Tuple {
        let figures = vec![
            this.hits.get().into(),
            this.misses.get().into(),
            this.maxsize.into(),
            this.results.len().into(),
        ];
        Tuple::named(vm.state::<InfoClass>().0.clone(), figures)
    }

    fn parameters(&self) -> Result<Dict> {
        let parameters = Dict::new();
        parameters.insert("maxsize", self.maxsize)?;
        parameters.insert("typed", self.typed)?;
        Ok(parameters)
    }

    /// As in CPython, a lone `int` or `str` is its own key, so `f(1)` and `f(1.0)` are kept apart.
    fn key(&self, args: Args) -> Value {
        if let ([only @ (Value::Int(_) | Value::Big(_) | Value::Str(_))], []) =
            (args.values, args.names)
        {
            return only.clone();
        }
        let types = args
            .values
            .iter()
            .filter(|_| self.typed)
            .map(Value::type_of);
        Value::tuple(
            args.values
                .iter()
                .cloned()
                .chain(types)
                .chain([Value::tuple(args.names)]),
        )
    }
}

impl Instance for CachedFunction {
    const NAME: &'static str = "functools._lru_cache_wrapper";
}

impl Object for CachedFunction {
    fn class(&self) -> &'static Type {
        &CACHED
    }

    fn attribute(&self, vm: &mut Vm, _: &Value, name: &str) -> Result<Option<Value>> {
        match self.attributes.get_str(name) {
            None => descriptors::described_by(vm, &self.function, name),
            own => Ok(own),
        }
    }

    fn set_attr(&self, name: &str, value: Value) -> Result<bool> {
        self.attributes.insert(name, value).map(|()| true)
    }

    fn binds_receiver(&self) -> bool {
        true
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, vm: &mut Vm, _: &Value, args: Args) -> Result<Value> {
        let key = (self.maxsize != Some(0)).then(|| self.key(args));
        if let Some(key) = &key
            && let Some(result) = self.results.get(key)?
        {
            self.hits.update(|hits| hits + 1);
            if self.maxsize.is_some() {
                self.results.borrow_mut().move_to_end(key, true)?;
            }
            return Ok(result);
        }
        self.misses.update(|misses| misses + 1);
        let result = vm.call_with(&self.function, args)?;
        if let Some(key) = key {
            self.results.insert(key, &result)?;
            if self
                .maxsize
                .is_some_and(|maxsize| self.results.len() as i64 > maxsize)
            {
                self.results.borrow_mut().pop_first();
            }
        }
        Ok(result)
    }

    fn duplicate(&self, _: &mut Vm, this: &Value, _: &mut Copier) -> Result<Value> {
        Ok(this.clone())
    }
}
