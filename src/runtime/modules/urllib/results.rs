//! The functions that take URLs apart and put them together, and the named tuples that they give.
//!
//! Each works on text. Given `bytes`, it reads them as ASCII and answers in `bytes`.

use super::address::{Address, Authority, cut};
use crate::runtime::prelude::*;
use crate::runtime::types::sequence;
use crate::runtime::types::text::charge_characters;

/// Which parts a result has.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Defrag,
    Split,
    Parse,
}

const TEXT_METHODS: &[Native] = natives! {
    "encode" => (recode::<true>)(vm, self, encoding = "ascii", errors = "strict"),
    geturl(vm, self),
};
const BYTES_METHODS: &[Native] = natives! {
    "decode" => (recode::<false>)(vm, self, encoding = "ascii", errors = "strict"),
    geturl(vm, self),
};
const HOST_GETTERS: &[Native] = natives! {
    hostname(vm, self),
    "password" => (|vm, result| authority(vm, result, |it| it.password))(vm, self),
    port(vm, self),
    "username" => (|vm, result| authority(vm, result, |it| it.user))(vm, self),
};

const fn members(
    name: &'static str,
    methods: &'static [Native],
    getters: &'static [Native],
) -> Type {
    Type {
        module: Some("urllib.parse"),
        methods,
        getters,
        ..Type::named(name)
    }
}

/// For each [`Form`], what its class for text and its class for bytes add to a named tuple.
static MEMBERS: [[Type; 2]; 3] = [
    [
        members("DefragResult", TEXT_METHODS, &[]),
        members("DefragResultBytes", BYTES_METHODS, &[]),
    ],
    [
        members("SplitResult", TEXT_METHODS, HOST_GETTERS),
        members("SplitResultBytes", BYTES_METHODS, HOST_GETTERS),
    ],
    [
        members("ParseResult", TEXT_METHODS, HOST_GETTERS),
        members("ParseResultBytes", BYTES_METHODS, HOST_GETTERS),
    ],
];

/// One run's classes, laid out as [`MEMBERS`].
struct Classes([[Obj; 2]; 3]);

impl Default for Classes {
    fn default() -> Classes {
        Classes([Form::Defrag, Form::Split, Form::Parse].map(|form| {
            let both = MEMBERS[form as usize].each_ref();
            both.map(|members| Obj::new(NamedTupleClass::native(members, form.fields())))
        }))
    }
}

/// Whether a call was given `bytes`.
#[derive(Clone, Copy)]
struct Spelling {
    is_bytes: bool,
}

impl Spelling {
    /// The text of each argument. The first says which kind they are, and anything false is empty.
    fn read(vm: &mut Vm, given: &[Value]) -> Result<(Spelling, Vec<Str>)> {
        let is_bytes = given.first().is_some_and(|first| first.as_str().is_none());
        if (given.iter()).any(|it| it.truth() && it.as_str().is_none() != is_bytes) {
            return Err(Error::type_error("Cannot mix str and non-str arguments"));
        }
        let text = |value: &Value| match value.as_str() {
            Some(text) => Ok(text.into()),
            None if !value.truth() => Ok(Str::empty()),
            None => vm.call_method(value, "decode", &["ascii".into()])?.to_str(),
        };
        let texts = given.iter().map(text).collect::<Result<_>>()?;
        Ok((Spelling { is_bytes }, texts))
    }

    fn write(self, text: &str) -> Value {
        if self.is_bytes {
            Value::Bytes(text.as_bytes().into())
        } else {
            text.into()
        }
    }
}

impl Form {
    fn fields(self) -> &'static [&'static str] {
        match self {
            Form::Defrag => &["url", "fragment"],
            Form::Split => &["scheme", "netloc", "path", "query", "fragment"],
            Form::Parse => &["scheme", "netloc", "path", "params", "query", "fragment"],
        }
    }

    fn of(result: &Tuple) -> Form {
        match result.len() {
            2 => Form::Defrag,
            5 => Form::Split,
            _ => Form::Parse,
        }
    }

    pub fn class(self, vm: &mut Vm, is_bytes: bool) -> Obj {
        vm.state::<Classes>().0[self as usize][usize::from(is_bytes)].clone()
    }

    fn result(self, vm: &mut Vm, spelling: Spelling, parts: &[&str]) -> Tuple {
        let items = parts.iter().map(|part| spelling.write(part)).collect();
        Tuple::named(self.class(vm, spelling.is_bytes), items)
    }

    /// `urlsplit` or `urlparse`.
    pub fn read(self, vm: &mut Vm, url: Value, scheme: Value, fragments: bool) -> Result<Tuple> {
        let (spelling, texts) = Spelling::read(vm, &[url, scheme])?;
        let it = match self {
            Form::Parse => Address::parse(&texts[0], &texts[1], fragments)?,
            _ => Address::split(&texts[0], &texts[1], fragments)?,
        };
        let mut parts = vec![&*it.scheme, &it.netloc, &it.path];
        parts.extend((self == Form::Parse).then_some(&*it.params));
        parts.extend([&*it.query, &it.fragment]);
        Ok(self.result(vm, spelling, &parts))
    }

    /// `urlunsplit` or `urlunparse`.
    pub fn write(self, vm: &mut Vm, parts: &Value) -> Result<Value> {
        let (parts, wanted) = (sequence::items_of(vm, parts)?, self.fields().len());
        if parts.len() != wanted {
            let given = parts.len();
            return Err(Error::value_error(format!(
                "a URL has {wanted} components here, and {given} were given"
            )));
        }
        let (spelling, texts) = Spelling::read(vm, &parts)?;
        let part = |name| {
            let position = self.fields().iter().position(|field| *field == name);
            position.map_or_else(String::new, |position| texts[position].to_string())
        };
        let address = Address {
            scheme: part("scheme"),
            netloc: part("netloc"),
            path: part("path"),
            params: part("params"),
            query: part("query"),
            fragment: part("fragment"),
        };
        Ok(spelling.write(&address.spell()?))
    }
}

pub fn join(vm: &mut Vm, base: Value, link: Value, fragments: bool) -> Result<Value> {
    if !base.truth() || !link.truth() {
        return Ok(if base.truth() { base } else { link });
    }
    let (spelling, texts) = Spelling::read(vm, &[base, link])?;
    let page = Address::parse(&texts[0], "", fragments)?;
    Ok(spelling.write(&page.follow(&texts[1], fragments)?))
}

pub fn defragment(vm: &mut Vm, url: Value) -> Result<Tuple> {
    let (spelling, texts) = Spelling::read(vm, &[url])?;
    let (mut url, mut fragment) = (texts[0].clone(), String::new());
    if url.contains('#') {
        let mut address = Address::parse(&url, "", true)?;
        fragment = std::mem::take(&mut address.fragment);
        url = address.spell()?;
    }
    Ok(Form::Defrag.result(vm, spelling, &[&url, &fragment]))
}

fn geturl(vm: &mut Vm, result: &Tuple) -> Result<Value> {
    if Form::of(result) != Form::Defrag {
        return Form::of(result).write(vm, &result.clone().into());
    }
    let (spelling, texts) = Spelling::read(vm, result)?;
    let mark = if texts[1].is_empty() { "" } else { "#" };
    Ok(spelling.write(&Str::concat(&[&texts[0], mark, &texts[1]])?))
}

fn recode<const TO_BYTES: bool>(
    vm: &mut Vm,
    result: &Tuple,
    encoding: &str,
    errors: &str,
) -> Result<Tuple> {
    let items = result.iter().map(|item| {
        let method = if TO_BYTES { "encode" } else { "decode" };
        vm.call_method(item, method, &[encoding.into(), errors.into()])
    });
    let items = items.collect::<Result<_>>()?;
    Ok(Tuple::named(Form::of(result).class(vm, TO_BYTES), items))
}

/// One part of a result's netloc.
fn authority(
    vm: &mut Vm,
    result: &Tuple,
    pick: impl for<'a> Fn(Authority<'a>) -> Option<&'a str>,
) -> Result<Option<Value>> {
    let (spelling, texts) = Spelling::read(vm, &result[1..2])?;
    charge_characters(texts[0].len())?;
    Ok(pick(Authority::of(&texts[0])).map(|part| spelling.write(part)))
}

/// The host in lower case, but for the name of an IPv6 zone.
fn hostname(vm: &mut Vm, result: &Tuple) -> Result<Option<Value>> {
    let Some(host) = authority(vm, result, |it| Some(it.host))?.filter(Value::truth) else {
        return Ok(None);
    };
    let (spelling, texts) = Spelling::read(vm, &[host])?;
    let (name, _) = cut(&texts[0], '%');
    let lower = vm.call_method(&name.into(), "lower", &[])?.to_str()?;
    let host = Str::concat(&[&lower, &texts[0][name.len()..]])?;
    Ok(Some(spelling.write(&host)))
}

fn port(vm: &mut Vm, result: &Tuple) -> Result<Option<u32>> {
    let Some(port) = authority(vm, result, |it| it.port)? else {
        return Ok(None);
    };
    let (_, texts) = Spelling::read(vm, std::slice::from_ref(&port))?;
    if !texts[0].bytes().all(|byte| byte.is_ascii_digit()) {
        let shown = port.repr()?;
        return Err(Error::value_error(format!(
            "Port could not be cast to integer value as {shown}"
        )));
    }
    match texts[0].parse::<u16>() {
        Ok(number) => Ok(Some(number.into())),
        Err(_) => Err(Error::value_error("Port out of range 0-65535")),
    }
}
