//! What crosses between a run and its host: tool calls, and values copied in and out.

use num_bigint::BigInt;

use crate::base::{Reply, Value as Owned};
use crate::kit;
use crate::runtime::meter::Held;
use crate::runtime::modules;
use crate::runtime::prelude::*;

const MAX_DEPTH: usize = Owned::MAX_DEPTH;

/// Calls the kit's tool with this index.
pub fn call_tool(vm: &mut Vm, tool: usize, args: Args) -> Result<Value> {
    let signature = &vm.tools[tool];
    let keywords = args.keywords().map(|(name, value)| (name.as_str(), value));
    let slots = signature
        .bind(args.positional(), keywords)
        .map_err(|why| Error::type_error(why.to_string()))?;
    let mut exporter = Exporter {
        abridges: false,
        open: Vec::new(),
        held: Held::default(),
    };
    let mut export = |(slot, param): (Option<&Value>, &kit::Param)| {
        let Some(value) = slot else { return Ok(None) };
        let is_drained = matches!(param.kind, kit::Type::List | kit::Type::Strs)
            && !matches!(value, Value::Str(_) | Value::Bytes(_) | Value::List(_));
        match if is_drained { value.try_iter()? } else { None } {
            Some(items) => exporter.export(&items.collect(vm)?.into()).map(Some),
            None => exporter.export(value).map(Some),
        }
    };
    let slots = slots
        .into_iter()
        .zip(&signature.params)
        .map(&mut export)
        .collect::<Result<_>>()?;
    // The host charges for what it keeps of the copies.
    drop(exporter);
    modules::io::flush_all(vm)?;
    meter::settle()?;
    let reply = vm.host.call_tool(tool, slots);
    meter::settle()?;
    let reply = match reply {
        Err(crate::base::ToolError::Raise(mut raise)) => {
            let argument = raise.argument.take().map(import).transpose()?;
            return Err(crate::runtime::error::from_tool(*raise, argument).into());
        }
        other => other?,
    };
    match reply {
        Reply::Value(value) => import(value),
        Reply::File(file) => modules::io::open(vm, file),
        Reply::TextOf(file) => modules::io::read_whole(vm, file),
        Reply::Time(time) => modules::datetime::local_moment(vm, time).map(Value::from),
        Reply::Walk(top) => Ok(super::walk::from(top)),
    }
}

/// The program's copy of a value from outside.
pub fn import(value: Owned) -> Result<Value> {
    let _nested = meter::nest(" while receiving a value")?;
    meter::charge(1)?;
    let all = |items: Vec<Owned>| items.into_iter().map(import).collect::<Result<Vec<_>>>();
    Ok(match value {
        Owned::None => Value::None,
        Owned::Bool(truth) => truth.into(),
        Owned::Int(number) => number.into(),
        Owned::BigInt(digits) => match digits.parse::<BigInt>() {
            Ok(number) => number.into(),
            Err(_) => {
                return Err(Error::value_error(format!(
                    "the host gave '{digits}' as an integer"
                )));
            }
        },
        Owned::Float(number) => number.into(),
        Owned::Str(text) | Owned::Opaque(text) => {
            meter::reserve(text.len()).map(|()| text.into())?
        }
        Owned::Bytes(bytes) => meter::reserve(bytes.len()).map(|()| Value::Bytes(bytes.into()))?,
        Owned::List(items) => all(items)?.into(),
        Owned::Tuple(items) => Value::Tuple(all(items)?.into()),
        Owned::Dict(entries) => import_dict(DictKind::Plain, entries.into_iter())?,
        Owned::Record(fields) => import_dict(
            DictKind::Record,
            fields
                .into_iter()
                .map(|(name, value)| (Owned::Str(name.into()), value)),
        )?,
    })
}

fn import_dict(
    kind: DictKind,
    entries: impl ExactSizeIterator<Item = (Owned, Owned)>,
) -> Result<Value> {
    let mut table = Table::new();
    table.reserve(entries.len())?;
    for (key, value) in entries {
        table.insert(import(key)?, import(value)?)?;
    }
    Ok(Dict::of_kind(kind, table).into())
}

/// The host's copy of a run's result. A part that is too deep, inside itself or unprintable becomes
/// `...`.
pub fn export_result(value: &Value) -> Result<Owned> {
    Exporter {
        abridges: true,
        open: Vec::new(),
        held: Held::default(),
    }
    .export(value)
}

struct Exporter {
    /// Whether a part that cannot be copied is left out, and not an error.
    abridges: bool,
    /// The containers that are being copied.
    open: Vec<usize>,
    /// A value that holds the same list many times has a much larger copy.
    held: Held,
}

impl Exporter {
    fn export(&mut self, value: &Value) -> Result<Owned> {
        meter::charge(1)?;
        self.held.grow(size_of::<Owned>())?;
        Ok(match value.plain() {
            Value::None => Owned::None,
            Value::Bool(truth) => Owned::Bool(truth.get()),
            Value::Int(number) => Owned::Int(*number),
            Value::Big(_) => self.printed(value, Owned::BigInt)?,
            Value::Float(number) => Owned::Float(number.get()),
            Value::Bytes(bytes) => self
                .held
                .grow(bytes.len())
                .map(|()| Owned::Bytes(bytes.to_vec()))?,
            Value::List(_) | Value::Tuple(_) | Value::Dict(_) | Value::Set(_) | Value::Range(_) => {
                if self.open.len() >= MAX_DEPTH || self.open.contains(&value.id()) {
                    let problem = format!(
                        "a tool cannot take data that holds itself or is over {MAX_DEPTH} levels deep"
                    );
                    return if self.abridges {
                        Ok(Owned::Opaque("...".into()))
                    } else {
                        Err(Error::value_error(problem))
                    };
                }
                self.open.push(value.id());
                let copy = self.container(value);
                self.open.pop();
                copy?
            }
            _ => match value.path_text() {
                Some(text) => Owned::Str(self.text(&text)?),
                None => self.printed(value, Owned::Opaque)?,
            },
        })
    }

    /// A value that crosses as its `repr`.
    fn printed(&mut self, value: &Value, wrap: fn(String) -> Owned) -> Result<Owned> {
        match value.repr() {
            Err(error) if self.abridges && error.exception().is_some() => {
                Ok(Owned::Opaque("...".into()))
            }
            text => self.text(&text?).map(wrap),
        }
    }

    fn text(&mut self, text: &str) -> Result<String> {
        self.held.grow(text.len()).map(|()| text.to_owned())
    }

    fn all<'v>(&mut self, items: impl Iterator<Item = &'v Value>) -> Result<Vec<Owned>> {
        items.map(|item| self.export(item)).collect()
    }

    fn container(&mut self, value: &Value) -> Result<Owned> {
        Ok(match value {
            Value::List(list) => Owned::List(self.all(list.borrow().iter())?),
            Value::Tuple(tuple) => Owned::Tuple(self.all(tuple.iter())?),
            Value::Set(set) => Owned::List(self.all(set.borrow().keys())?),
            Value::Range(range) => {
                self.held
                    .grow((range.count() as usize).saturating_mul(size_of::<Owned>()))?;
                Owned::List(
                    (0..range.count())
                        .map(|position| Owned::Int(range.at(position)))
                        .collect(),
                )
            }
            Value::Dict(dict) => {
                let table = dict.borrow();
                let values = self.all(table.values())?;
                let names: Option<Vec<&str>> = table.keys().map(Value::as_str).collect();
                match names.filter(|_| dict.kind() == DictKind::Record) {
                    Some(names) => {
                        let names = names
                            .into_iter()
                            .map(|name| self.text(name).map(Into::into));
                        Owned::Record(
                            names
                                .collect::<Result<Vec<_>>>()?
                                .into_iter()
                                .zip(values)
                                .collect(),
                        )
                    }
                    None => Owned::Dict(self.all(table.keys())?.into_iter().zip(values).collect()),
                }
            }
            _ => Owned::None,
        })
    }
}
