//! Query strings, like `a=1&b=x+y`: `parse_qsl`, `parse_qs` and `urlencode`.

use memchr::memmem;

use super::quoting::{self, Codec};
use crate::runtime::prelude::*;
use crate::runtime::types::codecs;
use crate::runtime::types::text::{charge_characters, not_bytes};

/// How a query is read.
pub struct Options<'a> {
    pub keeps_blanks: bool,
    pub is_strict: bool,
    pub codec: Codec<'a>,
    pub most_fields: Option<i64>,
    pub separator: Value,
}

impl Options<'_> {
    /// The name and value of each field: text for a query that is text, and otherwise bytes.
    pub fn pairs(&self, query: &Value) -> Result<List> {
        let separator = quoting::raw(&self.separator)
            .filter(|separator| !separator.is_empty())
            .ok_or_else(|| Error::value_error("Separator must be of type string or bytes."))?;
        let pairs = List::new();
        if !query.truth() {
            return Ok(pairs);
        }
        let bytes = quoting::raw(query).ok_or_else(|| not_bytes(query))?;
        // A separator of the other type must be ASCII.
        match (query, &self.separator) {
            (Value::Bytes(_), Value::Str(text)) => drop(codecs::encode(text, "ascii", "strict")?),
            (Value::Str(_), Value::Bytes(bytes)) => drop(codecs::decode(bytes, "ascii", "strict")?),
            _ => {}
        }
        charge_characters(bytes.len() + separator.len())?;
        let ends = || memmem::find_iter(bytes, separator).chain([bytes.len()]);
        if (self.most_fields).is_some_and(|most| most < ends().count() as i64) {
            return Err(Error::value_error("Max number of fields exceeded"));
        }
        let (is_text, mut start) = (query.as_str().is_some(), 0);
        for end in ends() {
            meter::charge(1)?;
            let field = &bytes[std::mem::replace(&mut start, end + separator.len())..end];
            let (name, value) = match memchr::memchr(b'=', field) {
                Some(mark) => (&field[..mark], &field[mark + 1..]),
                None if self.is_strict => return Err(bad_field(field, is_text)),
                None => (field, &[][..]),
            };
            if !value.is_empty() || self.keeps_blanks && !field.is_empty() {
                let pair = (self.unquote(name, is_text)?, self.unquote(value, is_text)?);
                pairs.push(pair.into())?;
            }
        }
        Ok(pairs)
    }

    fn unquote(&self, part: &[u8], is_text: bool) -> Result<Value> {
        let space = |&byte| if byte == b'+' { b' ' } else { byte };
        let part: Vec<u8> = part.iter().map(space).collect();
        Ok(if is_text {
            self.codec.unquote(&String::from_utf8_lossy(&part))?.into()
        } else {
            quoting::unescaped(&part)?.into()
        })
    }
}

fn bad_field(field: &[u8], is_text: bool) -> Error {
    let field = if is_text {
        Value::from(&*String::from_utf8_lossy(field))
    } else {
        Value::Bytes(field.into())
    };
    Error::value_error(format!("bad query field: {field:?}"))
}

/// The list of the values of each name.
pub fn by_name(pairs: List) -> Result<Dict> {
    let fields = Dict::new();
    for pair in pairs.borrow().iter().filter_map(Value::as_tuple) {
        let mut table = fields.borrow_mut();
        if let Value::List(values) = table.get_or_insert_with(&pair[0], || List::new().into())? {
            values.push(pair[1].clone())?;
        }
    }
    Ok(fields)
}

/// The pairs of a mapping, or of a sequence of tuples.
fn fields_of(vm: &mut Vm, query: &Value) -> Result<Iter> {
    if let Some(items) = vm.try_attr(query, "items")? {
        return vm.call(&items, &[])?.iter();
    }
    let is_pairs = match query.object().length() {
        None => false,
        Some(0) => true,
        Some(_) => match vm.get_item(query, &Value::Int(0)) {
            Err(error) if error.is(&exc::TYPE_ERROR) => false,
            first => first?.as_tuple().is_some(),
        },
    };
    if !is_pairs {
        return Err(Error::type_error(
            "not a valid non-string sequence or mapping object",
        ));
    }
    query.iter()
}

pub fn encode(
    vm: &mut Vm,
    query: &Value,
    spreads_sequences: bool,
    safe: Value,
    encoding: Value,
    errors: Value,
    quoter: Value,
) -> Result<Value> {
    let quote = |vm: &mut Vm, part: &Value| match part {
        Value::Bytes(_) => vm.call(&quoter, &[part.clone(), safe.clone()]),
        _ => {
            let text = part.to_str()?.into();
            vm.call(
                &quoter,
                &[text, safe.clone(), encoding.clone(), errors.clone()],
            )
        }
    };
    let (fields, written) = (fields_of(vm, query)?, List::new());
    while let Some(field) = fields.next(vm)? {
        let [name, value] = &field.iter()?.collect(vm)?[..] else {
            return Err(Error::value_error(
                "each field of a query must be a name and a value",
            ));
        };
        let is_sequence = quoting::raw(value).is_none() && value.object().length().is_some();
        let name = quote(vm, name)?;
        let values = if spreads_sequences && is_sequence {
            value.iter()?
        } else {
            Value::tuple([value]).iter()?
        };
        while let Some(value) = values.next(vm)? {
            let pair = Value::from((&name, quote(vm, &value)?));
            written.push(vm.call_method(&'='.into(), "join", &[pair])?)?;
        }
    }
    vm.call_method(&'&'.into(), "join", &[written.into()])
}
