//! [`represent`] turns a value into an [`Outline`] to emit. What is met twice gets an anchor, so shared
//! data is written once, as in PyYAML.

use foldhash::HashMap;

use super::dumper::Dumper;
use super::quoting::Style;
use super::scalars::Tag;
use super::{REPRESENTER_ERROR, unsupported};
use crate::runtime::meter::Held;
use crate::runtime::modules::{base64, datetime};
use crate::runtime::prelude::*;
use crate::runtime::types::sort;

pub struct Preferences {
    pub style: Option<Style>,
    /// `None` puts only the innermost collections in brackets.
    pub is_flow: Option<bool>,
    pub sorts_keys: bool,
    pub dumper: Dumper,
}

/// One document.
pub struct Outline {
    pub root: Item,
    /// The numbers of the values that are met twice, by their identities.
    pub anchors: HashMap<usize, usize>,
    _held: Held,
}

pub struct Item {
    pub tag: Tag,
    /// Only what can have an anchor has one.
    pub identity: Option<usize>,
    pub shape: Shape,
}

pub enum Shape {
    /// `is_bare` says that the value is a scalar with no style of its own.
    Alias {
        is_bare: bool,
    },
    Scalar(Str, Option<Style>),
    /// A mapping has its keys and values in turn.
    Collection {
        items: Vec<Item>,
        is_flow: bool,
    },
}

pub fn represent(vm: &mut Vm, data: &Value, preferences: &Preferences) -> Result<Outline> {
    let mut representer = Representer {
        preferences,
        seen: Default::default(),
        anchors: HashMap::default(),
        held: Held::default(),
    };
    Ok(Outline {
        root: representer.item(vm, data, 0)?,
        anchors: representer.anchors,
        _held: representer.held,
    })
}

struct Representer<'a> {
    preferences: &'a Preferences,
    /// The values are kept, since a dumper's code could free one and so its identity.
    seen: HashMap<usize, Value>,
    anchors: HashMap<usize, usize>,
    held: Held,
}

impl Representer<'_> {
    fn item(&mut self, vm: &mut Vm, value: &Value, depth: usize) -> Result<Item> {
        let _nested = meter::nest("")?;
        if depth > super::MAX_DEPTH {
            return Err(meter::too_deep(""));
        }
        meter::charge(4)?;
        self.held.grow(2 * size_of::<Item>())?;
        let (tag, mut style) = (self.tag_of(value)?, self.preferences.style);
        let is_collection = matches!(tag, Tag::Seq | Tag::Tuple | Tag::Map | Tag::Set);
        let is_ignored = self.preferences.dumper.ignores_aliases(vm, value)?;
        let identity = (!is_ignored).then(|| value.id());
        let shape = if let Some(id) =
            identity.filter(|id| self.seen.insert(*id, value.clone()).is_some())
        {
            let number = self.anchors.len() + 1;
            self.anchors.entry(id).or_insert(number);
            Shape::Alias {
                is_bare: !is_collection && style.is_none(),
            }
        } else if is_collection {
            self.collection(vm, value, depth)?
        } else {
            if tag == Tag::Binary {
                style = Some(Style::Literal);
            }
            Shape::Scalar(spelling(vm, value)?, style)
        };
        Ok(Item {
            tag,
            identity,
            shape,
        })
    }

    fn tag_of(&self, value: &Value) -> Result<Tag> {
        let is_safe = self.preferences.dumper.is_safe;
        Ok(match value {
            Value::None => Tag::Null,
            Value::Bool(_) => Tag::Bool,
            Value::Int(_) | Value::Big(_) => Tag::Int,
            Value::Float(_) => Tag::Float,
            Value::Str(_) => Tag::Str,
            Value::Bytes(_) => Tag::Binary,
            Value::List(_) => Tag::Seq,
            Value::Tuple(it) if it.named_class().is_none() && is_safe => Tag::Seq,
            Value::Tuple(it) if it.named_class().is_none() => Tag::Tuple,
            Value::Dict(it) if matches!(it.kind(), DictKind::Plain | DictKind::Record) => Tag::Map,
            Value::Set(it) if !it.is_frozen() => Tag::Set,
            _ if value.is_instance(&datetime::DATE) => Tag::Timestamp,
            _ if is_safe => {
                let args = ["cannot represent an object".into(), value.clone()];
                return Err(Exception::new(&REPRESENTER_ERROR, args).into());
            }
            _ => {
                return Err(unsupported(format!(
                    "yaml dumps only plain data here, where PyYAML would tag this {} as a Python \
                     object; make it a dict, a list or a str first",
                    value.type_name()
                )));
            }
        })
    }

    fn collection(&mut self, vm: &mut Vm, value: &Value, depth: usize) -> Result<Shape> {
        let mut members = value.iter()?.collect(vm)?;
        let is_mapping = matches!(value, Value::Dict(_) | Value::Set(_));
        if is_mapping && self.preferences.sorts_keys {
            let mut sorted = members.clone();
            match sort::sort(vm, &mut sorted, None, false) {
                Ok(()) => members = sorted,
                // Keys that have no order stay as they are.
                Err(error) if error.is(&exc::TYPE_ERROR) => {}
                Err(error) => return Err(error),
            }
        }
        let mut items = Vec::new();
        for member in &members {
            items.push(self.item(vm, member, depth + 1)?);
            let partner = match value {
                Value::Dict(dict) => dict.get(member)?.unwrap_or_default(),
                Value::Set(_) => Value::None,
                _ => continue,
            };
            items.push(self.item(vm, &partner, depth + 1)?);
        }
        let is_bare = |item: &Item| {
            matches!(
                item.shape,
                Shape::Scalar(_, None) | Shape::Alias { is_bare: true }
            )
        };
        let is_flow = self
            .preferences
            .is_flow
            .unwrap_or_else(|| items.iter().all(is_bare));
        Ok(Shape::Collection { items, is_flow })
    }
}

fn spelling(vm: &mut Vm, scalar: &Value) -> Result<Str> {
    Ok(match scalar {
        Value::None => "null".into(),
        Value::Bool(truth) => if truth.get() { "true" } else { "false" }.into(),
        Value::Float(_) => match scalar.repr()? {
            word if word.ends_with(['n', 'f']) => {
                word.replace("inf", ".inf").replace("nan", ".nan")
            }
            digits if digits.contains('.') => digits,
            digits => digits.replace('e', ".0e"),
        }
        .into(),
        Value::Bytes(_) => {
            let module = Value::from(&base64::MODULE);
            let lines = vm.call_method(&module, "encodebytes", std::slice::from_ref(scalar))?;
            vm.call_method(&lines, "decode", &[])?.to_str()?
        }
        _ => scalar.to_str()?,
    })
}
